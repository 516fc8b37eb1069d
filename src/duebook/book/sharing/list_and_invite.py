"""A listing in a clone whose remote may have a shared backlog."""

from typing import ClassVar

from duebook.book.core.transaction import Transaction
from duebook.book.sharing.invitation import invitation
from duebook.book.tasks.queries.search import ListTasks, Page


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
