"""Repeating tasks: completing one files the next, and reopening it takes that back.

`schedule.py` and `turns.py` have the dates. They are loaded only for a task that repeats.
"""

from collections.abc import Callable, Sequence
from typing import Any

from msgspec import Struct, structs

from duebook.book.core.positions import END
from duebook.book.core.records import Note, Task
from duebook.book.core.steps import position_after, positions_before, step_at
from duebook.book.core.tables import rows_among
from duebook.book.core.transaction import Transaction
from duebook.book.invariants.families import in_families
from duebook.book.tasks.boxes import unticked
from duebook.book.tasks.fields import FIELDS, show_moment
from duebook.book.tasks.recurring.series import Series, series_of
from duebook.common.dates import from_iso, with_weekday
from duebook.common.errors import Refusal

REPEATED = "repeated"
"""The history's word for filing the next task."""
SERIES_DIGITS = 16
"""The uids of a series all end in the same digits, so a task names its series in any book.

The copies of a repeating task's subtask are such a series too.
"""
TIMING = ("recurrence", "due", "start")


def scheduled(
    tx: Transaction,
    fields: dict[str, Any],
    old: Task | None = None,
    typed: dict[str, Any] | None = None,
) -> dict[str, Any]:
    """The stored fields of a new task or of an edit, with their recurrence read and checked.

    `typed` has the fields as they were given. A new series keeps the caller's wall clock.
    """
    if fields.keys().isdisjoint(TIMING):
        return fields
    if not fields.get("recurrence", old and old.recurrence):
        return fields | {"series": None} if old and old.series and not old.done else fields
    from duebook.book.tasks.recurring.schedule import schedule

    return fields | schedule(tx, fields, old, typed or {})


def snoozed_series(tx: Transaction, task: Task, due: str) -> str:
    """The `series` that lets a snooze push a task's due date and leave the later ones alone."""
    current = scheduled(tx, {"recurrence": task.recurrence}, task)["series"]
    return structs.replace(Series.from_text(current) or Series(), snoozed_due=due).text()


class Sequel(Struct):
    """What completing or reopening a task does about the next one."""

    words: str = ""
    """What a reply adds."""
    fields: dict[str, Any] = {}
    """To be saved with the task itself."""
    new_tasks: Sequence[Task] = ()


def plan_next(tx: Transaction, task: Task) -> Sequel:
    """For a task that is becoming done. The new tasks are to be inserted as `REPEATED`."""
    if not task.recurrence or task.archived:
        return Sequel()
    if successor := _successor(tx, task):
        is_shown = tx.visible.shows(successor)
        return Sequel(f"; the next is still {successor.public_id}" if is_shown else "")
    from duebook.book.tasks.recurring import turns

    try:
        turn = turns.next_turn(tx, task)
    except Refusal as refusal:  # a rule that came by import must not keep the task from closing
        return Sequel(f"; it was not repeated: {str(refusal).rstrip('.')}")
    if not turn:
        return Sequel("; that was its last time")
    own_date: str = turn.fields["due"] or turn.fields["start"]
    uid, successor = _uid_of_turn(tx, task, own_date)
    new_tasks: list[Task] = []
    if not successor:
        successor = _placed_after(tx, task, _copy(tx, task, uid, **turn.fields))
        subtasks = _copy_subtasks(tx, task, successor, turn.shift)
        new_tasks = in_families(tx, [successor, *subtasks])
    when = with_weekday(from_iso(show_moment(tx, own_date) or own_date))
    words = f"; the next is {successor.public_id}, {'due' if task.due else 'from'} {when}"
    return Sequel(words, _with_next(task, uid), new_tasks)


def _successor(tx: Transaction, task: Task) -> Task | None:
    series = series_of(task)
    # An imported copy of a task has a uid of its own, and so is another series.
    if series and series.next and series.next.endswith(series_key(task)):
        return tx.first(Task, "uid = ?", series.next)
    return None


def _with_next(task: Task, uid: str | None) -> dict[str, Any]:
    series = structs.replace(series_of(task) or Series(), next=uid)
    return {"series": None if series == Series() else series.text()}


def series_key(task: Task) -> str:
    return task.uid[-SERIES_DIGITS:]


def _uid_in_series(task: Task, seed: str) -> str:
    from hashlib import sha256

    key = series_key(task)
    return sha256(f"{key} {seed}".encode()).hexdigest()[: 32 - SERIES_DIGITS] + key


def _uid_of_turn(tx: Transaction, task: Task, date: str) -> tuple[str, Task | None]:
    """Also gives the task that has that uid, if another book's has come here already."""
    seed = date
    while True:
        uid = _uid_in_series(task, seed)
        twin = tx.first(Task, "uid = ?", uid)
        if twin and _filing_order(twin) > _filing_order(task) and tx.visible.shows(twin):
            return uid, twin
        # A series can come to a date again, and imports leave out a uid that was erased.
        if not (twin or tx.db.rows("SELECT 1 FROM erased WHERE uid = ?", uid)):
            return uid, None
        seed = uid


def _filing_order(task: Task) -> tuple[int, int]:
    """Ids alone would not do, since a task from another book may keep a lower number."""
    return task.created_at // 1000, task.filed_as or task.id


def _copy(tx: Transaction, task: Task, uid: str, **changes: Any) -> Task:
    """What callers can give is kept, except the links, which were for that one time."""
    fields = {name: getattr(task, name) for name in FIELDS}
    fields |= {"after": [], "description": unticked(task.description)} | changes
    return Task(tx.new_id(Task), uid, task.list_id, "", created_at=tx.now, **fields)


def _placed_after(tx: Transaction, task: Task, successor: Task) -> Task:
    """Where later steps wait for its step, it goes last, or they would never begin."""
    if task.parent:
        return structs.replace(successor, parent=task.id)  # which makes it the next sibling
    before, group = position_after(tx, task.list_id, task.position), task.group
    if tx.visible.lists[task.list_id].steps_in_order:
        step = step_at(tx, task.list_id, task.position)
        if step and step.end != END:
            before, group = END, ""
    (position,) = positions_before(tx, task.list_id, before, [successor.id])
    return structs.replace(successor, position=position, group=group)


def _copy_subtasks(
    tx: Transaction, task: Task, successor: Task, shift: Callable[[str | None], str | None]
) -> list[Task]:
    """They keep their links to each other. Of one that itself repeats, only the latest comes."""
    subtasks = tx.find(Task, "parent = ? AND NOT archived ORDER BY position", task.id)
    uids = {each.id: _uid_in_series(each, successor.uid + each.uid) for each in subtasks}
    # One that was taken out of an earlier copy of the family is still there.
    filed = {each.uid for each in tx.among(Task, uids.values(), "uid")}
    latest = [each for each in subtasks if uids[each.id] not in filed and not _successor(tx, each)]
    copies: dict[int, Task] = {}
    for each in latest:
        timing = {"due": shift(each.due), "start": shift(each.start)} | _with_next(each, None)
        copies[each.id] = _copy(tx, each, uids[each.id], parent=successor.id, **timing)
    return [
        structs.replace(
            copies[each.id], after=[copies[other].id for other in each.after if other in copies]
        )
        for each in latest
    ]


def take_back(tx: Transaction, task: Task) -> Sequel:
    """For a task that is being reopened: delete the next one, if it is untouched and granted."""
    successor = _successor(tx, task)
    if not (successor and tx.visible.shows(successor)):
        return Sequel()
    family = [successor, *tx.find(Task, "parent = ?", successor.id)]
    if not _is_untouched(tx, {each.id for each in family}):
        return Sequel(f"; the next, {successor.public_id}, has been changed and so stays")
    tx.delete("removed", family)
    return Sequel(f"; the next, {successor.public_id}, is taken back", _with_next(task, None))


def _is_untouched(tx: Transaction, task_ids: set[int]) -> bool:
    """Whether no write that still stands has changed these tasks, or linked to them."""
    for saved in tx.saved:
        if saved.kind in (Task, Note) and saved.action != REPEATED:
            records = (old or new for old, new in saved.pairs)
            if any(getattr(each, "task_id", each.id) in task_ids for each in records):
                return False
    changes = (
        "SELECT 1 FROM changes JOIN revisions ON revisions.id = revision "
        "WHERE undone_by IS NULL AND undoes IS NULL AND kind IN (?, ?) AND action <> ? "
        "AND task_id IN ({}) LIMIT 1"
    )
    if any(rows_among(tx.db, changes, task_ids, Task.table, Note.table, REPEATED)):
        return False
    waiters = rows_among(tx.db, "SELECT task_id FROM waits WHERE on_id IN ({})", task_ids)
    return all(task_id in task_ids for (task_id,) in waiters)
