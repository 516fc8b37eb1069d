"""Changing tasks: a batch of operations, each with its own outcome."""

from collections.abc import Iterable, Sequence
from functools import partial
from typing import Self

from msgspec import structs

from duebook.book.core.command import Batch, Op, Write, needs
from duebook.book.core.transaction import Transaction
from duebook.book.invariants.batch import apply_each
from duebook.book.tasks.changes.completion import Approve, Complete, Reopen
from duebook.book.tasks.changes.loose_ends import mention_loose_ends
from duebook.book.tasks.changes.now_ready import NowReady
from duebook.book.tasks.changes.operations import (
    AddNote,
    Claim,
    Edit,
    Move,
    Release,
    Remove,
    Restore,
    TaskOp,
)
from duebook.book.tasks.changes.questions import Answer, Ask
from duebook.book.tasks.changes.relative_edits import AnyTaskOp
from duebook.book.tasks.decisions import EditDecision, Forget, Remember
from duebook.book.tasks.info import TaskInfo
from duebook.book.tasks.work.context import Context, context_of_batch
from duebook.common.caller import TODO_WRITE

Closing = Complete | Approve | Remove


class TasksChanged(Batch):
    ready: list[TaskInfo]
    """The tasks that are ready because this batch closed others: the first 200."""
    context: Context | None = None
    """What comes with the batch's claims."""

    def without_words(self) -> Self:
        return structs.replace(super().without_words(), ready=[], context=None)


class UpdateTasks(Write[TasksChanged]):
    access = needs(TODO_WRITE)
    example = '{"ops": [{"op": "complete", "task": "t12"}]}'

    ops: list[
        Edit
        | Complete
        | Reopen
        | Move
        | Remove
        | Restore
        | AddNote
        | Claim
        | Release
        | Ask
        | Answer
        | Remember
        | Forget
    ]
    session: str | None = None

    def session_name(self) -> str | None:
        return self.session

    def operations(self) -> Sequence[Op]:
        return self.ops

    def apply(self, tx: Transaction) -> TasksChanged:
        if self.ops and isinstance(first := self.ops[0], TaskOp):
            tx.db.read_ahead(partial(tx.visible.require_task, first.task))
        now_ready = watch_closing(tx, (op.task for op in self.ops if isinstance(op, Closing)))
        outcomes = apply_each(tx, self.ops)
        tx.db.read_ahead(now_ready.tasks)
        mention_loose_ends(tx, outcomes)
        return TasksChanged(outcomes, now_ready.tasks(), context_of_batch(tx, outcomes))


class SaveTasks(UpdateTasks, kw_only=True):
    """A batch as people and programs send it: with every operation, and safe to send again."""

    ops: list[AnyTaskOp | Remember | Forget | EditDecision]  # pyright: ignore[reportIncompatibleVariableOverride]
    request_id: str | None = None

    def retry_id(self) -> str | None:
        return self.request_id


def watch_closing(tx: Transaction, task_ids: Iterable[str]) -> NowReady:
    return NowReady(tx, set(filter(None, map(tx.visible.number_of, task_ids))))
