"""Checking an imported task and putting it in its stored form, before it has a place."""

from datetime import datetime, time

from msgspec import Struct

from duebook.book.core.records import Note, Task
from duebook.book.core.transaction import Transaction
from duebook.book.tasks.fields import EMPTY, read_fields
from duebook.book.transfer.imported_task import ImportedTask, about, describe
from duebook.common.dates import Moment, read_moment, stored
from duebook.common.errors import Refusal
from duebook.common.text import one_line, paragraphs, shorten

READ_APART = ("due", "after", "parent")
"""Unlike other fields, these never refuse an import: what is wrong with them is left out."""


class Draft(Struct, gc=False):
    task: Task
    """With no id, uid, list, position or links."""
    notes: tuple[Note, ...]


def draft_of(tx: Transaction, entry: ImportedTask, step: str) -> Draft:
    """A due date that cannot be read goes into the description."""
    due = _moment(tx, entry.due)
    extra = {**entry.extra, "due": entry.due} if entry.due and not due else entry.extra
    given = {
        name: value
        for name, empty in EMPTY.items()
        if (value := getattr(entry, name)) != empty and name not in READ_APART
    }
    given |= {"text": entry.text, "group": step, "description": describe(entry.description, extra)}
    with about(entry):
        fields, _ = read_fields(tx, given)
        notes = tuple(_notes(tx, entry))
    task = Task(
        id=0,
        uid="",
        list_id=0,
        position="",
        due=due and stored(due),
        done=entry.done,
        archived=entry.archived,
        done_by=entry.done_by and one_line(entry.done_by),
        created_at=_instant(tx, entry.created_at),
        done_at=_instant(tx, entry.done_at) if entry.done else None,
        **fields,
    )
    return Draft(task, notes)


def _notes(tx: Transaction, entry: ImportedTask) -> list[Note]:
    notes: list[Note] = []
    for note in entry.notes:
        if text := paragraphs(note.text, "note"):
            author = shorten(one_line(note.author or ""), 80) or tx.caller.who
            notes.append(Note(0, 0, author, _instant(tx, note.at), text))
    return notes


def _moment(tx: Transaction, text: str | None) -> Moment | None:
    try:
        return read_moment(text, tx.local(tx.now)) if text else None
    except Refusal:
        return None


def _instant(tx: Transaction, text: str | None) -> int:
    """In epoch milliseconds. What the source does not date happens now."""
    moment = _moment(tx, text)
    if moment is None:
        return tx.now
    if not isinstance(moment, datetime):
        moment = datetime.combine(moment, time(), tx.zone)
    return max(0, round(moment.timestamp() * 1000))
