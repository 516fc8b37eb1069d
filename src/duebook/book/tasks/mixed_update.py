"""Changes to tasks and to lists in one batch, as apps send them."""

from duebook.book.core.command import Outcome, Write, apply_each
from duebook.book.core.transaction import Transaction
from duebook.book.tasks.lists import CreateList, EditList, ListsChanged, RemoveList
from duebook.book.tasks.update import Complete, Edit, Move, Remove


class MoveToList(Move, tag="move"):
    """A move whose outcome names the list that the task is in afterwards."""

    def apply(self, tx: Transaction) -> Outcome:
        outcome, visible = super().apply(tx), tx.visible
        outcome.details = {
            "list": visible.address(visible.lists[visible.require_task(self.task).list_id])
        }
        return outcome


class UpdateBacklog(Write[ListsChanged]):
    ops: list[Edit | Complete | MoveToList | Remove | CreateList | EditList | RemoveList]

    def apply(self, tx: Transaction) -> ListsChanged:
        return ListsChanged(apply_each(tx, self.ops), tx.visible.list_names())
