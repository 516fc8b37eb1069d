"""The one table of a task's fields: how each is given, checked, stored and shown.

Adding, editing, clearing, showing, importing and exporting all go by it. ARCHITECTURE.md has the
recipe for a new field.
"""

import re
from collections.abc import Callable, Iterable
from datetime import datetime
from typing import Any, Literal, NamedTuple, get_args

from msgspec import Struct, structs

from duebook.book.core.list_names import read_color
from duebook.book.core.records import Task
from duebook.book.core.transaction import Transaction
from duebook.common.dates import (
    SOMEDAY,
    day_of,
    from_iso,
    read_moment,
    read_start,
    stored,
    with_weekday,
)
from duebook.common.errors import Code, Refusal
from duebook.common.text import cut, name_key, one_line, paragraphs, quote, word_key

Priority = Literal["high", "medium", "low"]
Convert = Callable[[Transaction, Any], Any]

TEXT_LENGTH, STEP_LENGTH = 300, 80
TAG_LIMIT, TAG_LENGTH = 50, 80
ASSIGNEE_LENGTH, URL_LENGTH = 80, 2000
THE_PERSON, NOBODY = "me", "none"
"""As an assignee. The second stands for having none."""
ALARM_LIMIT = 366 * 24 * 60
ALIASES = {"dueAt": "due"}
"""Mnemosyne's names."""


class TaskFields(Struct):
    """The fields as callers give and get them. A default is what clearing the field leaves."""

    text: str
    group: str = ""
    description: str = ""
    priority: Priority | None = None
    tags: list[str] = []
    due: str | None = None
    """Given in any form that people type. Shown as a day, or an instant in the reader's zone."""
    after: list[str] = []
    """The tasks that it waits for."""
    alarm_minutes_before: int | None = None
    color: str | None = None
    pinned: bool = False
    parent: str | None = None
    start: str | None = None
    """As `due`, or `someday`. Until then the task is `later`."""
    recurrence: str | None = None
    assignee: str | None = None
    """A client's or token's name, or `me` for the person."""
    url: str | None = None


class Field(NamedTuple):
    """How a field differs between callers and the store. By default it does not."""

    read: Convert | None = None
    """Checks a given value that is not empty, and gives its stored form."""
    show: Convert | None = None
    """Gives a stored value as callers see it. They see an empty one as None."""
    cut_at: int | None = None
    """Longer text is cut to this length, and kept whole in the description."""


def _read_line(_: Transaction, given: str) -> str:
    return one_line(given)


def _show_step(_: Transaction, name: str) -> str | None:
    return name or None


def _read_description(_: Transaction, given: str) -> str:
    return paragraphs(given, "description")


def _read_color(_: Transaction, given: str) -> str:
    return read_color(given)


def _read_priority(_: Transaction, given: str) -> str:
    if given not in get_args(Priority):
        raise Refusal(Code.BAD_ARGUMENT, "A priority is high, medium or low.")
    return given


def _read_tags(_: Transaction, given: list[str]) -> list[str]:
    tags: dict[str, str] = {}
    for tag in filter(None, map(one_line, given)):
        if len(tag) > TAG_LENGTH:
            raise Refusal(
                Code.TOO_LONG,
                f"The tag {quote(tag, 20)} is over {TAG_LENGTH} characters.",
                limit=TAG_LENGTH,
            )
        tags.setdefault(name_key(tag), tag)
        if len(tags) > TAG_LIMIT:
            raise Refusal(Code.TOO_MANY, f"A task has at most {TAG_LIMIT} tags.", limit=TAG_LIMIT)
    return list(tags.values())


def _read_due(tx: Transaction, given: str) -> str:
    return stored(read_moment(given, tx.local(tx.now)))


def due_on_same_day(tx: Transaction, given: str, old: str) -> str:
    """A new due date in its stored form, where an hour alone keeps the day of the old one."""
    day = day_of(from_iso(show_moment(tx, old) or old))
    return stored(read_moment(given, tx.local(tx.now), day))


def show_moment(tx: Transaction, moment: str | None) -> str | None:
    if moment and "T" in moment:
        return datetime.fromisoformat(moment).astimezone(tx.zone).isoformat()
    return moment


def _read_start(tx: Transaction, given: str) -> str:
    return read_start(given, tx.local(tx.now))


def starts_after_due(tx: Transaction, start: str, due: str) -> bool:
    if start == SOMEDAY:
        return False
    begins, ends = (from_iso(show_moment(tx, each) or each) for each in (start, due))
    return start > due if "T" in start and "T" in due else day_of(begins) > day_of(ends)


def check_dates(tx: Transaction, start: str | None, due: str | None) -> None:
    if start and due and starts_after_due(tx, start, due):
        begins, ends = (from_iso(show_moment(tx, each) or each) for each in (start, due))
        raise Refusal(
            Code.START_AFTER_DUE,
            f"It would start on {with_weekday(begins)}, after it is due on {with_weekday(ends)}. "
            "Give an earlier start or a later due date, or clear one of them.",
            field="start",
        )


def _read_assignee(_: Transaction, given: str) -> str | None:
    if len(name := one_line(given).removeprefix("@")) > ASSIGNEE_LENGTH:
        message = f"An assignee's name has at most {ASSIGNEE_LENGTH} characters."
        raise Refusal(Code.TOO_LONG, message, limit=ASSIGNEE_LENGTH)
    special = {"": None, NOBODY: None, THE_PERSON: THE_PERSON}
    return special.get(word_key(name), name)


def _read_url(_: Transaction, given: str) -> str:
    if len(url := one_line(given)) > URL_LENGTH:
        message = f"A url has at most {URL_LENGTH:,} characters."
        raise Refusal(Code.TOO_LONG, message, limit=URL_LENGTH)
    if not re.fullmatch(r"https?://[^\s/]\S*", url, re.IGNORECASE):
        raise Refusal(
            Code.BAD_URL,
            f"{quote(url)} is not a web address. Give one that begins with https:// or http:// "
            "and has no space, or put it in the description.",
        )
    return url


def _show_task_id(_: Transaction, task_id: int | None) -> str | None:
    return f"{Task.prefix}{task_id}" if task_id else None


def _read_alarm(_: Transaction, minutes: int) -> int:
    if minutes < 0:
        raise Refusal(Code.BAD_ARGUMENT, "A reminder is 0 or more minutes ahead.")
    if minutes > ALARM_LIMIT:
        raise Refusal(Code.BAD_ARGUMENT, f"A reminder is at most {ALARM_LIMIT:,} minutes ahead.")
    return minutes


FIELDS: dict[str, Field] = {
    "text": Field(_read_line, cut_at=TEXT_LENGTH),
    "group": Field(_read_line, _show_step, STEP_LENGTH),
    "description": Field(_read_description),
    "priority": Field(_read_priority),
    "tags": Field(_read_tags),
    "due": Field(_read_due, show_moment),
    "after": Field(),  # it names tasks, so `changes/links.py` reads it and `info.py` shows it
    "alarm_minutes_before": Field(_read_alarm),
    "color": Field(_read_color),
    "pinned": Field(),
    "parent": Field(show=_show_task_id),  # `changes/links.py` reads it
    "start": Field(_read_start, show_moment),
    "recurrence": Field(_read_line),
    "assignee": Field(_read_assignee),
    "url": Field(_read_url),
}

EMPTY = {name: value for name, value in structs.asdict(TaskFields("")).items() if name != "text"}
"""The fields that can be cleared, and what that leaves."""


def read_fields(
    tx: Transaction, given: dict[str, Any], description: str = ""
) -> tuple[dict[str, Any], bool]:
    """The stored form of the given fields, and whether text had to be cut.

    What is cut is kept whole at the top of the description: the given one, else `description`.
    """
    fields: dict[str, Any] = {}
    uncut: list[str] = []
    for name, value in given.items():
        field = FIELDS[name]
        if value in (None, "", []):
            fields[name] = EMPTY.get(name, "")
            continue
        try:
            fields[name] = field.read(tx, value) if field.read else value
        except Refusal as refusal:
            refusal.details["field"] = name
            raise
        if field.cut_at and (start := cut(fields[name], field.cut_at)) != fields[name]:
            fields[name] = start.rstrip()
            uncut.append(f"Step: {value}" if name == "group" else value)
    if uncut:
        kept = "\n\n".join([*uncut, fields.get("description", description)])
        fields["description"] = paragraphs(kept, "text, with its description,")
    return fields, bool(uncut)


def describe_edit(old: Struct, new: Struct, names: Iterable[str]) -> str:
    """Those of a record's fields that differ, as in `changed text; emptied due, tags`."""
    by_verb: dict[str, list[str]] = {"changed": [], "emptied": []}
    for name in names:
        if (value := getattr(new, name)) != getattr(old, name):
            by_verb["emptied" if value in (None, "", []) else "changed"].append(name)
    return "; ".join(f"{verb} {', '.join(fields)}" for verb, fields in by_verb.items() if fields)


def step_name(given: str) -> str:
    """A step's name as `read_fields` would store it."""
    return cut(one_line(given), STEP_LENGTH).rstrip()
