"""How each background job last went, and which process has the turn to run it."""

import os
from typing import ClassVar

from msgspec import Struct

from duebook.book.core import processes
from duebook.book.core.command import Command, Result, Write
from duebook.book.core.records import Presence
from duebook.book.core.transaction import Transaction

TURN_LEASE = 90_000
"""In milliseconds. A turn that is not renewed ends, since a process on another machine, or in
another container, cannot be seen to have died."""
COLUMNS = "key, process, tried_at, worked_at, error, failures"


class JobStatus(Struct):
    table: ClassVar[str] = "jobs"

    key: str
    process: str | None
    tried_at: int
    worked_at: int | None
    error: str | None
    """Why the last try failed, as a sentence."""
    failures: int
    """In a row."""

    def is_running(self, now: int) -> bool:
        if self.process is None or abs(now - self.tried_at) > TURN_LEASE:
            return False
        holder = Presence(0, "", "", "", self.process, None, self.tried_at, self.tried_at)
        return processes.process_state(holder) != "ended"


def job_status(tx: Transaction, key: str) -> JobStatus | None:
    rows = tx.db.rows(f"SELECT {COLUMNS} FROM jobs WHERE key = ?", key)
    return JobStatus(*rows[0]) if rows else None


def forget_job(tx: Transaction, key: str) -> None:
    tx.db.run("DELETE FROM jobs WHERE key = ?", key)


def _record_try(tx: Transaction, key: str, process: str | None) -> None:
    tx.db.run(
        "INSERT INTO jobs (key, process, tried_at, failures) VALUES (?, ?, ?, 0) ON CONFLICT (key) "
        "DO UPDATE SET process = excluded.process, tried_at = excluded.tried_at",
        *(key, process, tx.now),
    )


class Jobs(Result):
    statuses: dict[str, JobStatus]
    now: int
    as_of: int
    """The latest revision."""


class GetJobs(Command[Jobs]):
    def apply(self, tx: Transaction) -> Jobs:
        rows = tx.db.rows(f"SELECT {COLUMNS} FROM jobs")
        return Jobs({row[0]: JobStatus(*row) for row in rows}, tx.now, tx.latest_revision())


class Granted(Result):
    granted: bool


class ReserveJob(Write[Granted]):
    """Of the servers that find a job due at the same moment, only one gets to start it."""

    key: str
    seen: JobStatus | None

    def apply(self, tx: Transaction) -> Granted:
        if is_unchanged := job_status(tx, self.key) == self.seen:
            _record_try(tx, self.key, None)
        return Granted(is_unchanged)


class TakeTurn(Write[Granted]):
    key: str

    def apply(self, tx: Transaction) -> Granted:
        status = job_status(tx, self.key)
        if is_free := not (status and status.is_running(tx.now)):
            _record_try(tx, self.key, processes.process_name(os.getpid()))
        return Granted(is_free)


class RenewTurn(Write[Result]):
    key: str

    def apply(self, tx: Transaction) -> Result:
        renew = "UPDATE jobs SET tried_at = ? WHERE key = ? AND process = ?"
        tx.db.run(renew, tx.now, self.key, processes.process_name(os.getpid()))
        return Result()


class EndTurn(Write[Result]):
    key: str
    error: str | None = None
    is_partial: bool = False
    """The job worked, but for what `error` says."""

    def apply(self, tx: Transaction) -> Result:
        outcome, values = "worked_at = ?, error = ?, failures = 0", (tx.now, self.error)
        if self.error and not self.is_partial:
            outcome, values = "error = ?, failures = failures + 1", (self.error,)
        tx.db.run(
            f"UPDATE jobs SET process = NULL, {outcome} WHERE key = ? AND process = ?",
            *(*values, self.key, processes.process_name(os.getpid())),
        )
        return Result()
