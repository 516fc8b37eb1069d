"""`next` in a clone whose remote may have a shared backlog."""

from duebook.book.core.transaction import Transaction
from duebook.book.sharing.invitation import invitation
from duebook.book.tasks.work.next_task import GetNextTask, Next


class NextOrInvite(GetNextTask):
    """Or a fresh clone would say that all tasks are done."""

    def apply(self, tx: Transaction) -> Next:
        found = super().apply(tx)
        if not (found.task or found.open):
            found.invitation = invitation(tx)
        return found
