"""Conversations, and whether the agent behind one is still there."""

import os
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Literal

from msgspec import structs

from duebook.book.core.command import Result, Write
from duebook.book.core.records import Session
from duebook.book.core.tables import table_of
from duebook.book.core.transaction import Transaction
from duebook.common.caller import Caller, author
from duebook.common.errors import Code, Refusal
from duebook.common.repository import host_name
from duebook.common.text import one_line

SILENCE_LIMIT = 2 * 3600 * 1000
NAME_LIMIT = 200
PERSON_SESSION = ""


def new_handle() -> str:
    return f"s-{os.urandom(5).hex()}"


@cache
def _machine() -> str:
    """This host and container, outside which a process id means nothing."""
    with suppress(OSError):
        return f"{host_name()}/{Path('/proc/self/ns/pid').stat().st_ino}"
    return host_name()


def process_name(pid: int) -> str:
    return f"{_machine()}:{pid}"


def in_session(caller: Caller, asked: str | None) -> Caller:
    """The caller in the session that a call names, else in its own. Only agents have one."""
    name = one_line(asked or "") or one_line(caller.session or "")
    if len(name) > NAME_LIMIT:
        raise Refusal(Code.TOO_LONG, f"A session's name has at most {NAME_LIMIT} characters.")
    return structs.replace(caller, session=name or None, agent=caller.agent or bool(name))


def _name(tx: Transaction) -> str | None:
    return tx.caller.session if tx.caller.agent else PERSON_SESSION


def named(tx: Transaction, name: str) -> Session | None:
    return tx.first(Session, "who = ? AND name = ?", tx.caller.who, name)


def _as_of_now(tx: Transaction, session_id: int, name: str) -> Session:
    caller = tx.caller
    lease = int(caller.lease * 1000) if caller.agent else None
    return Session(
        session_id, caller.who, name, caller.client, caller.process, lease, tx.now, tx.now
    )


def renew_session(tx: Transaction) -> bool:
    """Look up the caller's session, and record this call as a sign of life.

    A read cannot write, so it returns True on the rare call that should be followed by a write.
    """
    name = _name(tx)
    known = None if name is None else named(tx, name)
    if known is None or known.lease is None:
        tx.session = known
        return False
    tx.session = _as_of_now(tx, known.id, known.name)
    if tx.writes:
        columns = ["client", "process", "lease", "seen_at", "called_at"]
        table_of(Session).update(tx.db, tx.session, columns)
        return False
    stale = abs(tx.now - known.called_at) > min(known.lease // 4, 60_000)
    return stale or known.process != tx.caller.process


def ensure_session(tx: Transaction) -> Session:
    """The caller's session. It is first stored here, when it gets a claim or a checklist."""
    if tx.session is None:
        name = _name(tx)
        if name is None:
            name = new_handle()
            tx.caller = structs.replace(tx.caller, session=name)
        tx.session = _as_of_now(tx, tx.new_id(Session), name)
        table_of(Session).insert(tx.db, [tx.session])
    return tx.session


def is_own(tx: Transaction, session_id: int | None) -> bool:
    return tx.session is not None and tx.session.id == session_id


def name_of(session: Session) -> str:
    return author(session.who, session.client, agent=session.lease is not None)


def has_lapsed(tx: Transaction, session: Session) -> bool:
    """Whether others may take this session's claims."""
    if session.lease is None or is_own(tx, session.id):
        return False
    silence_limit = max(SILENCE_LIMIT, session.lease)
    unseen_for = tx.now - session.seen_at
    if unseen_for < -session.lease:  # the clock was ahead, and no heartbeat has come since
        return True
    if unseen_for <= session.lease:
        return tx.now - session.called_at > silence_limit
    # The heartbeats have stopped. If the process is still there, its machine has just woken.
    if session.seen_at - session.called_at > silence_limit:
        return True
    state = _process_state(session)
    if state == "suspended":
        return tx.now - session.called_at > silence_limit
    return state != "running"


def lapsed_holders(tx: Transaction) -> list[Session]:
    """The sessions whose claims have lapsed. Those that called within their lease are not read."""
    holds = "id IN (SELECT holder FROM tasks WHERE holder IS NOT NULL)"
    is_quiet = "(called_at + lease < ? OR seen_at - lease > ?)"
    quiet = tx.find(Session, f"{is_quiet} AND {holds}", tx.now, tx.now)
    return [session for session in quiet if has_lapsed(tx, session)]


def has_departed(tx: Transaction, session: Session) -> bool:
    """Whether its claims have lapsed, or its process is known to have ended."""
    return has_lapsed(tx, session) or _process_state(session) == "ended"


def local_pid(session: Session) -> int | None:
    """Its server's process id, if that is on this machine."""
    machine, _, pid = (session.process or "").rpartition(":")
    return int(pid) if machine == _machine() else None


def _process_state(session: Session) -> Literal["running", "suspended", "ended", "unknown"]:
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


class KeepAlive(Write[Result]):
    """The heartbeat of a server process, for all the sessions that it serves.

    A gap between two that is longer than the lease, or negative, is a sleep or a change of the
    clock. The last call is moved by as much, so that only waking time counts as silence.
    """

    renews_session = False

    def apply(self, tx: Transaction) -> Result:
        tx.db.run(
            "UPDATE sessions SET seen_at = ?, called_at = called_at + "
            "CASE WHEN ? - seen_at BETWEEN 0 AND lease THEN 0 ELSE ? - seen_at END "
            "WHERE process = ?",
            *(tx.now, tx.now, tx.now, tx.caller.process),
        )
        return Result()
