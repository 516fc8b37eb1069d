"""The process behind a session, a server or a job, and whether it still runs."""

import os
import sys
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Literal

from duebook.book.core.records import Presence, Session
from duebook.common.repository import host_name


@cache
def _machine() -> str:
    """This host and container, outside which a process id means nothing."""
    with suppress(OSError):
        return f"{host_name()}/{Path('/proc/self/ns/pid').stat().st_ino}"
    return host_name()


def process_name(pid: int) -> str:
    return f"{_machine()}:{pid}"


def local_pid(session: Presence) -> int | None:
    """Its server's process id, if that is on this machine."""
    machine, _, pid = (session.process or "").rpartition(":")
    return int(pid) if machine == _machine() else None


def has_exited(session: Session) -> bool:
    """Asked of every holder in every listing, so on Linux it does without the cost of psutil."""
    if sys.platform != "linux":
        return process_state(session) == "ended"
    pid = local_pid(session)
    if pid is None:
        return False
    try:
        os.readlink(f"/proc/{pid}/exe")  # noqa: PTH115  # a zombie has none
    except OSError as error:
        return isinstance(error, FileNotFoundError | ProcessLookupError)
    return False


def process_state(session: Presence) -> Literal["running", "suspended", "ended", "unknown"]:
    pid = local_pid(session)
    if pid is None:
        return "unknown"
    if pid == os.getpid():
        return "running"
    import psutil

    try:
        process = psutil.Process(pid)
        # A process that began after the last sign of life merely has the same number.
        is_same = process.create_time() < session.seen_at / 1000 + 2
        status = process.status()
    except psutil.NoSuchProcess:
        return "ended"
    except psutil.Error:
        return "unknown"
    if not is_same or status == psutil.STATUS_ZOMBIE:
        return "ended"
    return "suspended" if status == psutil.STATUS_STOPPED else "running"
