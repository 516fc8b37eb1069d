"""Putting a task off, together with a due date that would come before its new start."""

from datetime import datetime

from msgspec import structs

from duebook.book.core.records import Task
from duebook.book.core.transaction import Transaction
from duebook.book.tasks.changes.operations import Edit, TaskOp
from duebook.book.tasks.fields import read_fields, show_moment, starts_after_due
from duebook.book.tasks.recurring.repeats import snoozed_series
from duebook.common.dates import day_of, from_iso, stored
from duebook.common.errors import Code, Refusal


class Snooze(TaskOp, tag="snooze"):
    until: str

    def change(self, tx: Transaction, task: Task) -> tuple[str, str]:
        fields, _ = read_fields(tx, {"start": self.until.strip()})
        if not (start := fields["start"]):
            raise Refusal(Code.BAD_DATE, "Give a date to put it off until, or someday.")
        if task.due and starts_after_due(tx, start, task.due):
            fields["due"] = _due_on_day_of(tx, start, task.due)
            if task.recurrence:
                tx.update("edited", task, series=snoozed_series(tx, task, fields["due"]), **fields)
                return "edited", ": changed due, start, for this time only"
        return structs.replace(Edit(self.task), **fields).change(tx, task)


def _due_on_day_of(tx: Transaction, start: str, due: str) -> str:
    """It keeps its hour, unless that is before the start's."""
    day = day_of(from_iso(show_moment(tx, start) or start))
    if not isinstance(old := from_iso(due), datetime):
        return stored(day)
    moved = stored(datetime.combine(day, old.astimezone(tx.zone).time(), tx.zone))
    return start if starts_after_due(tx, start, moved) else moved
