"""The table of an event's fields, and putting what callers give into its stored form.

A new stored field needs a migration, an attribute of `Event`, a row of `FIELDS`, an argument in
`NewEvent` and `EventEdit`, and its place in `info.py`. A test fails for each one that is missing.
"""

from collections.abc import Callable
from typing import Any, ClassVar

from msgspec import UNSET, Struct, UnsetType, structs

from duebook.book.agenda.remarks import Remark
from duebook.book.agenda.timing import about_field, read_timing
from duebook.book.core.command import Op
from duebook.book.core.records import Event
from duebook.book.core.transaction import Transaction
from duebook.book.tasks.fields import read_fields
from duebook.common import recurrence
from duebook.common.errors import Code, Refusal
from duebook.common.text import one_line, paragraphs


class EventField(Struct, frozen=True):
    """One thing that a caller can set. It has one of `read`, `task_field` and `is_timing`."""

    name: str
    """What callers call it."""
    column: str | None
    """The attribute of `Event` that stores it, unless it follows from the others."""
    read: Callable[[Any], Any] | None = None
    """Checks a given value, and returns its stored form."""
    task_field: str | None = None
    """The field of a task whose checks and limits it shares."""
    is_timing: bool = False
    """These depend on each other, so `read_timing` reads them together."""
    clearable: bool = True
    per_occurrence: bool = True
    """One occurrence of a series may have its own value."""


def _read_location(text: str) -> str:
    return one_line(paragraphs(text, "location"))


def _read_recurrence(text: str) -> str | None:
    return recurrence.tidy(text) or None


FIELDS = (
    EventField("title", "name", task_field="text", clearable=False),
    EventField("start", "start", is_timing=True, clearable=False),
    EventField("end", "length", is_timing=True),
    EventField("all_day", None, is_timing=True, clearable=False),
    EventField("timezone", "zone", is_timing=True, clearable=False),
    EventField("location", "location", read=_read_location),
    EventField("description", "description", task_field="description"),
    EventField("recurrence", "recurrence", read=_read_recurrence, per_occurrence=False),
    EventField("alarm_minutes_before", "alarm_minutes_before", task_field="alarm_minutes_before"),
)

NAMES = tuple(field.name for field in FIELDS)
CLEARABLE = tuple(field.name for field in FIELDS if field.clearable)
TIMING_NAMES = tuple(field.name for field in FIELDS if field.is_timing)
TIMING_COLUMNS = tuple(field.column for field in FIELDS if field.column and field.is_timing)
OCCURRENCE_COLUMNS = (
    *(field.column for field in FIELDS if field.column and field.per_occurrence),
    "free",
)
"""The columns in which one occurrence may differ from its series."""
EXCEPTION_COLUMNS = ("extra", "skipped", "changed")
LABELS: dict[str, str] = {
    **{field.column: field.name for field in FIELDS if field.column},
    **dict.fromkeys(EXCEPTION_COLUMNS, "occurrences"),
    "calendar_id": "calendar",
    "read_only": "read-only",
}
"""By column, the word that the log uses for it."""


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
    calendar: str | None = None
    """A calendar's name, or `none`. By default the default calendar."""


class EventEdit(Op):
    """Which event to change, and its new values. Null clears a field."""

    aliases: ClassVar[dict[str, str]] = {"id": "event_id"}

    event_id: str
    occurrence: str | None = None
    """Change only the one with this key, or on this day."""
    title: str | UnsetType | None = UNSET
    start: str | UnsetType | None = UNSET
    end: str | UnsetType | None = UNSET
    all_day: bool | UnsetType | None = UNSET
    timezone: str | UnsetType | None = UNSET
    location: str | UnsetType | None = UNSET
    description: str | UnsetType | None = UNSET
    recurrence: str | UnsetType | None = UNSET
    alarm_minutes_before: int | UnsetType | None = UNSET
    calendar: str | None = None
    """Move it to this calendar, or with `none` out of any. Null does not: it may be padding."""
    clear: list[str] = []


def blank_event(event_id: int = 0, uid: str = "") -> Event:
    """An event with every field empty, for `with_fields` to fill."""
    return Event(event_id, uid, name="", start="")


def with_fields(
    tx: Transaction, event: Event, given: dict[str, Any], remarks: list[Remark]
) -> Event:
    """`event` with the given fields, where None clears one. Warnings are added to `remarks`."""
    columns = _read_task_fields(tx, event, given, remarks)
    if not columns.get("name", event.name):
        raise Refusal(Code.TITLE_EMPTY, "An event needs a title.", field="title")
    for field in FIELDS:
        if field.read and field.column and field.name in given:
            value = given[field.name]
            empty = getattr(blank_event(), field.column)
            with about_field(field.name):
                columns[field.column] = empty if value is None else field.read(value)
    if given.keys() & TIMING_NAMES:
        columns |= read_timing(tx, event, given, remarks)
    return structs.replace(event, **columns)


def _read_task_fields(
    tx: Transaction, event: Event, given: dict[str, Any], remarks: list[Remark]
) -> dict[str, Any]:
    """By column, the stored form of the given fields that a task has too."""
    shared = {field.task_field: field for field in FIELDS if field.task_field}
    as_task = {name: given[field.name] for name, field in shared.items() if field.name in given}
    stored, was_cut = read_fields(tx, as_task, event.description)
    if was_cut:
        remarks.append(
            Remark("TITLE_CUT", "the title was too long, and is whole in the description")
        )
    return {
        field.column: stored[name]
        for name, field in shared.items()
        if field.column and name in stored
    }
