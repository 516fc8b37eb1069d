"""Changes to lists that reach all the tasks of a list or of a step."""

from collections.abc import Sequence

from msgspec import field, structs

from duebook.book.core.command import Op, Outcome, Retryable, needs, quote_subject
from duebook.book.core.records import Task, TaskList
from duebook.book.core.transaction import Transaction
from duebook.book.invariants.batch import apply_each
from duebook.book.tasks.changes.operations import Remove
from duebook.book.tasks.changes.subtasks import settle_families
from duebook.book.tasks.fields import STEP_LENGTH, step_name
from duebook.book.tasks.lists import CreateList, EditList, ListsChanged, RemoveList
from duebook.book.tasks.work.claims import check_may_take
from duebook.common.caller import TODO_WRITE
from duebook.common.errors import Code, Refusal
from duebook.common.text import one_line, plural, quote


class RemoveListWithTasks(RemoveList, tag="list.remove"):
    archive_tasks: bool = False

    def apply(self, tx: Transaction) -> Outcome:
        found = tx.visible.require_list(self.list_name)
        count = _archive_all(tx, found) if self.archive_tasks and not found.builtin else 0
        outcome = super().apply(tx)
        if count:
            outcome.message += f", and archived its {plural(count, 'task')}"
            outcome.details = {"count": count}
        return outcome


def _archive_all(tx: Transaction, task_list: TaskList) -> int:
    """All or none: one that the caller may not take refuses before any is written."""
    tasks = tx.find(Task, "list_id = ? AND NOT archived ORDER BY position", task_list.id)
    with tx.saving_together() as kept_back:
        for task in tasks:
            if not task.parent:
                Remove(task.public_id).change(tx, task)
            elif task.holder:
                check_may_take(tx, task)
    settle_families(tx, [pair for _, pair in kept_back])
    return len(tasks)


class RenameStep(Op, tag="step.rename"):
    """Done and archived tasks are renamed too, so that none brings the old name back."""

    list_name: str = field(name="list")
    step: str
    name: str

    def apply(self, tx: Transaction) -> Outcome:
        found = tx.visible.require_list(self.list_name)
        old, new = step_name(self.step), step_name(self.name)
        if new != one_line(self.name):
            raise Refusal(
                Code.TOO_LONG,
                f"A step's name has at most {STEP_LENGTH} characters.",
                field="name",
                limit=STEP_LENGTH,
            )
        tasks = tx.find(Task, 'list_id = ? AND "group" = ? ORDER BY position', found.id, old)
        if not tasks:
            raise Refusal(
                Code.NOT_FOUND, f"That list has no step {quote(old)}. Read it again.", name=old
            )
        if new == old:
            raise Refusal(Code.NO_CHANGE, "The step already has that name.")
        tx.save("edited", [(task, structs.replace(task, group=new)) for task in tasks])
        return Outcome(
            message=f"renamed the step {quote(old)} to {quote_subject(new)}",
            id=found.public_id,
            subject=new,
            details={"count": len(tasks)},
        )


class UpdateListsAndSteps(Retryable[ListsChanged]):
    """The operations of `UpdateLists`, and those that are not worth a model's attention."""

    access = needs(TODO_WRITE)
    example = '{"ops": [{"op": "step.rename", "list": "Sprint", "step": "Build", "name": "Make"}]}'

    ops: list[CreateList | EditList | RemoveListWithTasks | RenameStep]

    def operations(self) -> Sequence[Op]:
        return self.ops

    def answer_again(self, tx: Transaction, first: ListsChanged) -> ListsChanged:
        first.lists = tx.visible.list_names()  # some may have left the caller's project
        return first

    def apply(self, tx: Transaction) -> ListsChanged:
        return ListsChanged(apply_each(tx, self.ops), tx.visible.list_names())
