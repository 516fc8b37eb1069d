"""Changes to tasks and to lists in one batch, as apps send them."""

from collections.abc import Sequence

from duebook.book.core.command import Op, Outcome, Write, needs
from duebook.book.core.transaction import Transaction
from duebook.book.invariants.batch import apply_each
from duebook.book.tasks.changes.completion import Complete
from duebook.book.tasks.changes.operations import Edit, Move, Remove
from duebook.book.tasks.lists import CreateList, EditList, ListsChanged, RemoveList
from duebook.common.caller import TODO_WRITE


class MoveToList(Move, tag="move"):
    """A move whose outcome names the list that the task is in afterwards."""

    def apply(self, tx: Transaction) -> Outcome:
        outcome, visible = super().apply(tx), tx.visible
        task_list = visible.lists[visible.require_task(self.task).list_id]
        outcome.details = {"list": visible.address(task_list)}
        return outcome


class UpdateBacklog(Write[ListsChanged]):
    access = needs(TODO_WRITE)

    ops: list[Edit | Complete | MoveToList | Remove | CreateList | EditList | RemoveList]

    def operations(self) -> Sequence[Op]:
        return self.ops

    def apply(self, tx: Transaction) -> ListsChanged:
        return ListsChanged(apply_each(tx, self.ops), tx.visible.list_names())
