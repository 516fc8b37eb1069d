"""Running a program, and ending it together with every process that it started."""

import os
import subprocess
import sys
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import IO, TYPE_CHECKING

from msgspec import Struct, field

if TYPE_CHECKING:
    import psutil

GRACE_SECONDS = 3
"""Between asking a process to end, and killing it."""

Stream = int | IO[bytes]


class Identity(Struct):
    """What finds a program's processes again, even after the one that started it has died."""

    mark: str = field(default_factory=lambda: f"DUEBOOK_MARK_{os.urandom(8).hex().upper()}")
    """A variable that descendants inherit, which still finds those that have left the tree."""
    pid: int | None = None
    created: float = field(default_factory=time.time)
    """With `pid`: when that process began, since its number may be given to another."""


class Program:
    """A running program, apart from the terminal and its Ctrl+C. A string runs in the shell.

    Leaving its `with` block ends whatever is left of it.
    """

    def __init__(
        self,
        command: Sequence[str] | str,
        *,
        cwd: str | Path | None = None,
        env: Mapping[str, str] | None = None,
        stdin: Stream = subprocess.DEVNULL,
        stdout: Stream = subprocess.PIPE,
        stderr: Stream = subprocess.PIPE,
        identity: Identity | None = None,
    ) -> None:
        self.identity = identity or Identity()
        self.process = subprocess.Popen(
            command,
            shell=isinstance(command, str),
            cwd=cwd,
            env={**(os.environ if env is None else env), self.identity.mark: "1"},
            stdin=stdin,
            stdout=stdout,
            stderr=stderr,
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        )

    def identify(self) -> Identity:
        import psutil

        if self.identity.pid is None and self.process.returncode is None:
            with suppress(psutil.Error):
                self.identity.created = psutil.Process(self.process.pid).create_time()
                self.identity.pid = self.process.pid
        return self.identity

    def end(self) -> None:
        end_processes(self.identify(), session=self.process.pid)
        self.process.wait()

    def __enter__(self) -> "Program":
        return self

    def __exit__(self, *_: object) -> None:
        self.end()


def run_program(
    command: Sequence[str] | str,
    *,
    seconds: float,
    cwd: str | Path | None = None,
    env: Mapping[str, str] | None = None,
    stdin: bytes = b"",
) -> subprocess.CompletedProcess[bytes]:
    """Like `subprocess.run`, but the time limit and Ctrl+C end the program's descendants too.

    Raises `subprocess.TimeoutExpired`, or `OSError` if it cannot start. What a program leaves
    running when it exits in time, such as ssh's shared connection, stays.
    """
    program = Program(command, cwd=cwd, env=env, stdin=subprocess.PIPE)
    with program.process as process:
        try:
            stdout, stderr = process.communicate(stdin, seconds)
        except BaseException:
            program.end()
            raise
    return subprocess.CompletedProcess(command, process.returncode, stdout, stderr)


def end_processes(identity: Identity, session: int | None = None) -> int:
    """End a program and its descendants, and give their number."""
    import psutil

    ended: set[psutil.Process] = set()
    deadline = time.monotonic() + GRACE_SECONDS
    while found := _find(identity, session) - ended:  # some start others as they end
        ended |= found
        for send in (psutil.Process.terminate, psutil.Process.kill):
            # Parents first, or a shell would go on to its next command.
            for process in sorted(found, key=lambda each: (each.create_time(), each.pid)):
                with suppress(psutil.Error):
                    send(process)
            until = max(deadline, time.monotonic() + 0.2)
            while (found := set(filter(_is_alive, found))) and time.monotonic() < until:
                time.sleep(0.01)
    return len(ended)


def _find(identity: Identity, session: int | None) -> "set[psutil.Process]":
    import psutil

    found: set[psutil.Process] = set()
    for pid in psutil.pids():
        with suppress(psutil.Error, OSError):
            process = psutil.Process(pid)
            created = process.create_time()
            if created < identity.created - 2 or pid == os.getpid():
                continue
            if (
                (pid, created) == (identity.pid, identity.created)
                or (sys.platform != "win32" and os.getsid(pid) == session)
                or identity.mark in process.environ()
            ):
                found.add(process)
    for process in list(found):
        with suppress(psutil.Error):
            found.update(process.children(recursive=True))
    return set(filter(_is_alive, found))


def _is_alive(process: "psutil.Process") -> bool:
    import psutil

    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.Error:
        return False
