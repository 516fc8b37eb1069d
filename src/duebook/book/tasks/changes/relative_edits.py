"""Edits that start from what a task has, so that one operation suits many different tasks."""

from datetime import datetime

from msgspec import UNSET, structs

from duebook.book.core.records import Task
from duebook.book.core.transaction import Transaction
from duebook.book.tasks.changes.completion import Approve, Complete, Reject, Reopen
from duebook.book.tasks.changes.links import read_after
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
from duebook.book.tasks.changes.snooze import Snooze
from duebook.book.tasks.changes.tick import Tick
from duebook.book.tasks.fields import read_fields
from duebook.common.dates import Moment, day_of, from_iso, read_moment
from duebook.common.errors import Code, Refusal
from duebook.common.text import name_key


class RelativeEdit(Edit, tag="edit"):
    due_day: str | None = None
    """The day on which the task is due, at the hour that it has."""
    untag: list[str] = []

    def change(self, tx: Transaction, task: Task) -> tuple[str, str]:
        if self.untag:
            return self._without_tags(task).change(tx, task)
        if not self.due_day:
            return super().change(tx, task)
        if self.due is not UNSET:  # pyright: ignore
            raise Refusal(Code.BAD_ARGUMENT, "Give due or due_day, not both.", field="due")
        due: Moment = day_of(read_moment(self.due_day, tx.local(tx.now)))
        if task.due and isinstance(old := from_iso(task.due), datetime):
            due = datetime.combine(due, old.astimezone(tx.zone).time(), tx.zone)
        return structs.replace(self, due=due.isoformat(), due_day=None).change(tx, task)

    def _without_tags(self, task: Task) -> "RelativeEdit":
        tags: list[str] = getattr(self, "tags", None) or task.tags
        keys = {name_key(form[:200]) for tag in self.untag for form in (tag, tag.removeprefix("#"))}
        kept = [tag for tag in tags if name_key(tag) not in keys]
        return structs.replace(self, tags=kept, untag=[])


class AddTag(TaskOp, tag="tag"):
    tag: str

    def change(self, tx: Transaction, task: Task) -> tuple[str, str]:
        fields, _ = read_fields(tx, {"tags": [*task.tags, self.tag]})
        tx.update("edited", task, **fields)
        return "tagged", ""


class AddWait(TaskOp, tag="wait"):
    after: str

    def change(self, tx: Transaction, task: Task) -> tuple[str, str]:
        (other,) = read_after(tx, [self.after], {})
        if other not in task.after:
            tx.update("edited", task, after=[*task.after, other])
        return "made", f" wait for {Task.prefix}{other}"


AnyTaskOp = (
    RelativeEdit
    | Complete
    | Move
    | Remove
    | Restore
    | AddNote
    | Claim
    | Release
    | Reopen
    | Ask
    | Answer
    | Approve
    | Reject
    | AddTag
    | AddWait
    | Tick
    | Snooze
)
"""The tools' operations, and those that are not worth a model's attention."""
