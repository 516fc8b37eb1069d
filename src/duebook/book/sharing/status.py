"""How each shared project's sync is going, for the board, `doctor`, `prime` and Python."""

from datetime import datetime

from msgspec import Struct

from duebook.book.core.command import Command, Result, needs
from duebook.book.core.transaction import Transaction
from duebook.book.sharing.invitation import invitation
from duebook.book.sharing.shares import ListShares, Shared
from duebook.common.caller import TODO_READ
from duebook.common.text import plural


class SyncStatus(Struct):
    project: str | None
    """None for the person's own lists."""
    worked_at: datetime | None
    has_unsent: bool
    is_failing: bool
    remote: str | None = None
    """This and the rest name folders and hosts of the owner's, so a token is not shown them."""
    error: str | None = None
    damaged: list[str] = []
    """The branch's files that are skipped."""
    conflicts: list[str] = []
    """Those that were settled since the last `duebook sync`."""

    def sentence(self) -> str:
        worked = f"last worked {self.worked_at:%Y-%m-%d %H:%M}" if self.worked_at else None
        state = "is failing, and " if self.is_failing else ""
        unsent = " Changes made here wait to go out." if self.has_unsent else ""
        settled = f" It settled {plural(len(self.conflicts), 'conflict')}: see `duebook sync`."
        told = settled if self.conflicts else ""
        return f"Sync {state}{worked or 'has not worked yet'}.{unsent}{told}"


def sync_statuses(tx: Transaction) -> list[SyncStatus]:
    if not tx.caller.may(TODO_READ):
        return []
    return [_describe(tx, each) for each in ListShares().apply(tx).shares]


def _describe(tx: Transaction, shared: Shared) -> SyncStatus:
    job = shared.status
    worked_at = tx.local(job.worked_at) if job and job.worked_at else None
    status = SyncStatus(shared.project, worked_at, shared.has_unsent, bool(job and job.error))
    if tx.caller.grant is None:
        status.remote, status.error = shared.share.address, job and job.error
        status.damaged, status.conflicts = sorted(shared.share.damaged), shared.share.conflicts
    return status


class SyncStatuses(Result):
    statuses: list[SyncStatus]
    invitation: str | None


class GetSyncStatuses(Command[SyncStatuses]):
    access = needs(TODO_READ)
    renews_session = False

    def apply(self, tx: Transaction) -> SyncStatuses:
        return SyncStatuses(sync_statuses(tx), invitation(tx))
