"""Telling someone in a clone that its remote has a shared backlog."""

from typing import ClassVar

from duebook.book.core.transaction import Transaction
from duebook.book.tasks.queries.search import ListTasks, Page
from duebook.common.shared_branch import invitation_in


def invitation(tx: Transaction) -> str | None:
    """Nothing once the person has agreed to share the project, even if they have turned it off."""
    repository = tx.visible.named_repository or tx.caller.repository
    words = repository and invitation_in(repository, has_tasks=_has_tasks(tx))
    if not words or not tx.visible.own_repository():
        return None
    was_shared = tx.db.rows("SELECT 1 FROM shares WHERE project_id = ?", tx.visible.project_id)
    return None if was_shared else words


def _has_tasks(tx: Transaction) -> bool:
    own = (each for each in tx.visible.lists.values() if each.project_id == tx.visible.project_id)
    return any(each.open_count or each.done_count for each in own)


class ListAndInvite(ListTasks):
    only_if_empty: ClassVar[bool] = False

    def apply(self, tx: Transaction) -> Page:
        page, visible = super().apply(tx), tx.visible
        own = (each for each in visible.lists.values() if each.project_id == visible.project_id)
        if not (self.only_if_empty and any(each.open_count for each in own)):
            page.invitation = invitation(tx)
        return page


class ListOrInvite(ListAndInvite):
    """For agents, who would pay for the invitation at every call."""

    only_if_empty = True
