"""Checking an imported task and putting it in its stored form, before it has a place."""

from datetime import date, datetime, time
from typing import Any

from msgspec import Struct, structs

from duebook.book.core.records import Note, Task
from duebook.book.core.transaction import Transaction
from duebook.book.tasks.changes.questions import read_options
from duebook.book.tasks.fields import EMPTY, check_dates, read_fields
from duebook.book.tasks.recurring.repeats import TIMING, scheduled
from duebook.book.transfer.imported_task import (
    ImportedQuestion,
    ImportedTask,
    describe,
    naming,
    valid_uid,
)
from duebook.book.transfer.names import name_in
from duebook.book.transfer.portable_evidence import stored_evidence
from duebook.book.transfer.reasons import Reason
from duebook.common.dates import read_moment
from duebook.common.errors import Refusal
from duebook.common.text import one_line, paragraphs, quote

LENIENT = (*TIMING, "assignee", "url")
"""These never refuse an import: a value that they cannot take goes into the description."""
STRICT = [
    (name, empty) for name, empty in EMPTY.items() if name not in (*LENIENT, "after", "parent")
]
BLANK = Task(0, "", 0, "", "", 0)
"""Drafts share its empty lists, which would take up a third of their memory."""
NOTE_KINDS = ("question", "answer", "summary", "rejection")
SERIES_LENGTH = 300


class Draft(Struct, gc=False):
    task: Task
    """With no id, uid, list, position or links, and no `done_at` unless the source has one."""
    notes: tuple[Note, ...]
    remarks: tuple[tuple[str, str], ...]


def draft_of(tx: Transaction, entry: ImportedTask, step: str) -> Draft:
    fields, refused = _lenient_fields(tx, entry)
    extra = entry.extra | {name: getattr(entry, name) for name in refused}
    given = {name: value for name, empty in STRICT if (value := getattr(entry, name)) != empty}
    given |= {"text": entry.text, "group": step, "description": describe(entry.description, extra)}
    try:
        fields |= read_fields(tx, given)[0] | _state(tx, entry)
        notes = tuple(_notes(tx, entry)) if entry.notes else ()
    except Refusal as refusal:
        raise naming(entry, refusal) from None
    task = structs.replace(BLANK, created_at=instant(tx, entry.created_at), **fields)
    remarks = tuple(_remark(entry, name, reason) for name, reason in refused.items())
    return Draft(task, notes, remarks)


def _remark(entry: ImportedTask, name: str, reason: str) -> tuple[str, str]:
    value = f"{quote(getattr(entry, name), 40)} ({entry.where})"
    return reason, value if reason == Reason.BAD_DATE else f"{name} {value}"


def _lenient_fields(tx: Transaction, entry: ImportedTask) -> tuple[dict[str, Any], dict[str, str]]:
    """The stored form of those that can be read, and why each of the others cannot."""
    fields: dict[str, Any] = {}
    refused: dict[str, str] = {}
    for name in LENIENT:
        if value := getattr(entry, name):
            try:
                fields |= read_fields(tx, {name: value})[0]
            except Refusal:
                refused[name] = Reason.BAD_DATE if name in ("due", "start") else Reason.BAD_FIELD
    if not dates_fit(tx, fields.get("start"), fields.get("due")):
        del fields["due"]  # the start holds the task back, as its source would
        refused["due"] = Reason.BAD_FIELD
    if entry.series and len(entry.series) <= SERIES_LENGTH:
        fields["series"] = one_line(entry.series)
    elif fields.get("recurrence"):
        try:
            fields = scheduled(tx, fields, typed={"due": entry.due, "start": entry.start})
        except Refusal:
            del fields["recurrence"]
            refused["recurrence"] = Reason.BAD_FIELD
    return fields, refused


def dates_fit(tx: Transaction, start: str | None, due: str | None) -> bool:
    try:
        check_dates(tx, start, due)
    except Refusal:
        return tx.is_refresh and _fit_in_another_zone(start or "", due or "")
    return True


def _fit_in_another_zone(start: str, due: str) -> bool:
    """A day and an instant that a sync brings were checked on their own book's wall clock."""
    if ("T" in start) == ("T" in due):
        return False
    begins, ends = (date.fromisoformat(each[:10]) for each in (start, due))
    return (begins - ends).days <= 1


def _state(tx: Transaction, entry: ImportedTask) -> dict[str, Any]:
    """A task that is done waits for nobody's answer or approval."""
    fields: dict[str, Any] = {"done": entry.done, "archived": entry.archived}
    if entry.done or entry.in_review:
        fields["in_review"] = not entry.done
        fields["done_at"] = instant(tx, entry.done_at) if entry.done_at else None
        fields["done_by"] = (entry.done_by and name_in(entry.done_by)) or None
    elif entry.question:
        fields["question"] = _question(tx, entry.question)
    if entry.returned and not entry.done:
        fields["returned"] = True
    if entry.summary:
        fields["summary"] = paragraphs(entry.summary, "summary")
    if entry.archive_reason and entry.archived:
        fields["archive_reason"] = paragraphs(entry.archive_reason, "reason")
    if entry.evidence:
        fields["evidence"] = stored_evidence(entry.evidence)
    return fields


def _question(tx: Transaction, asked: ImportedQuestion) -> dict[str, Any]:
    if not (text := paragraphs(asked.text, "question")):
        return {}
    author = name_in(asked.author) or tx.caller.who
    at = instant(tx, asked.at)
    return {"text": text, "options": read_options(asked.options), "author": author, "at": at}


def _notes(tx: Transaction, entry: ImportedTask) -> list[Note]:
    notes: list[Note] = []
    for note in entry.notes:
        if text := paragraphs(note.text, "note"):
            author = name_in(note.author) or tx.caller.who
            kind = note.kind if note.kind in NOTE_KINDS else ""
            at = instant(tx, note.at)
            notes.append(Note(0, 0, author, at, text, kind, uid=valid_uid(note.uid)))
    return notes


def instant(tx: Transaction, text: str | None) -> int:
    """In epoch milliseconds. What the source does not date happens now."""
    if not text:
        return tx.now
    try:
        moment = read_moment(text, tx.local(tx.now))
    except Refusal:
        return tx.now
    if not isinstance(moment, datetime):
        moment = datetime.combine(moment, time(), tx.zone)
    return max(0, round(moment.timestamp() * 1000))
