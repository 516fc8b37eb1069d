"""Changes to tasks and to lists in one batch, as apps send them."""

from duebook.book.core.command import Outcome, Write, apply_each
from duebook.book.core.transaction import Work
from duebook.book.tasks.lists import CreateList, EditList, ListsChanged, RemoveList
from duebook.book.tasks.update import Complete, Edit, Move, Remove


class MoveToList(Move, tag="move"):
    """A move whose outcome names the list that the task is in afterwards."""

    def apply(self, work: Work) -> Outcome:
        outcome, view = super().apply(work), work.view
        outcome.details = {"list": view.address(view.lists[view.require_task(self.task).list_id])}
        return outcome


class ChangeBacklog(Write[ListsChanged]):
    ops: list[Edit | Complete | MoveToList | Remove | CreateList | EditList | RemoveList]

    def apply(self, work: Work) -> ListsChanged:
        return ListsChanged(apply_each(work, self.ops), work.view.list_names())
