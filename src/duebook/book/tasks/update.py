"""Changing tasks: a batch of operations, each with its own outcome."""

from collections.abc import Sequence

from duebook.book.core.command import Batch, Op, Write, needs
from duebook.book.core.transaction import Transaction
from duebook.book.core.visibility import task_number
from duebook.book.invariants.batch import apply_each
from duebook.book.tasks.info import TaskInfo
from duebook.book.tasks.now_ready import NowReady
from duebook.book.tasks.operations import (
    AddNote,
    Claim,
    Complete,
    Edit,
    Move,
    Release,
    Remove,
    Restore,
)
from duebook.common.caller import TODO_WRITE


class TasksChanged(Batch):
    ready: list[TaskInfo]
    """The tasks that are ready because this batch closed others: the first 200."""


class UpdateTasks(Write[TasksChanged]):
    access = needs(TODO_WRITE)
    example = '{"ops": [{"op": "complete", "task": "t12"}]}'

    ops: list[Edit | Complete | Move | Remove | Restore | AddNote | Claim | Release]
    session: str | None = None

    def session_name(self) -> str | None:
        return self.session

    def operations(self) -> Sequence[Op]:
        return self.ops

    def apply(self, tx: Transaction) -> TasksChanged:
        closing = (task_number(op.task) for op in self.ops if isinstance(op, Complete | Remove))
        now_ready = NowReady(tx, set(filter(None, closing)))
        outcomes = apply_each(tx, self.ops)
        return TasksChanged(outcomes, now_ready.tasks())
