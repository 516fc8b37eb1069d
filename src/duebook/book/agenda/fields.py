"""Checking what callers give for an event's fields, and putting it in its stored form."""

from typing import Any

from msgspec import Struct, structs

from duebook.book.agenda.timing import read_timing
from duebook.book.core.records import Event
from duebook.book.core.transaction import Transaction
from duebook.book.tasks.fields import read_fields
from duebook.common import recurrence
from duebook.common.errors import Code, Refusal
from duebook.common.text import one_line, paragraphs

TIMES = ("start", "end", "all_day", "timezone")
CLEARABLE = ("end", "location", "description", "recurrence", "alarm_minutes_before")
FIELDS = ("title", "start", "all_day", "timezone", *CLEARABLE)


def with_fields(tx: Transaction, event: Event, given: dict[str, Any], notes: list[str]) -> Event:
    """`event` with the given fields, where None clears one. What may surprise goes in `notes`."""
    # An event's title, description and reminder have the limits of a task's.
    names = given.keys() & {"title", "description", "alarm_minutes_before"}
    shared = {"text" if name == "title" else name: given[name] for name in names}
    fields, was_cut = read_fields(tx, shared, event.description)
    if was_cut:
        notes.append("the title was too long, and is whole in the description")
    if "text" in fields:
        fields["name"] = fields.pop("text")
    if not fields.get("name", event.name):
        raise Refusal(Code.TITLE_EMPTY, "An event needs a title.")
    if "location" in given:
        fields["location"] = one_line(paragraphs(given["location"] or "", "location"))
    if "recurrence" in given:
        fields["recurrence"] = recurrence.tidy(given["recurrence"] or "") or None
    if given.keys() & TIMES:
        fields |= read_timing(tx, event, given, notes)
    return structs.replace(event, **fields)


class NewEvent(Struct):
    title: str
    start: str
    end: str | None = None
    all_day: bool | None = None
    """By default, whether `start` is a bare day."""
    timezone: str | None = None
    location: str | None = None
    description: str | None = None
    recurrence: str | None = None
    alarm_minutes_before: int | None = None
