"""A batch as people and programs send it: with every operation, and safe to send again."""

from collections.abc import Sequence

from duebook.book.core.command import Op, Retryable
from duebook.book.core.transaction import Transaction
from duebook.book.tasks.decisions import EditDecision, Forget, Remember
from duebook.book.tasks.relative_edits import AnyTaskOp
from duebook.book.tasks.update import TasksChanged, UpdateTasks, update_tasks


class SaveTasks(Retryable[TasksChanged]):
    access = UpdateTasks.access
    example = UpdateTasks.example

    ops: list[AnyTaskOp | Remember | Forget | EditDecision]
    session: str | None = None

    def session_name(self) -> str | None:
        return self.session

    def operations(self) -> Sequence[Op]:
        return self.ops

    def apply(self, tx: Transaction) -> TasksChanged:
        return update_tasks(tx, self.ops)
