"""Events as callers get them: each occurrence, or a whole series."""

from datetime import datetime, timedelta, tzinfo
from typing import Any

from msgspec import Struct

from duebook.book.core.records import Event
from duebook.common.dates import Moment, day_of, from_iso, from_seconds, with_weekday
from duebook.common.text import quote, shorten

DAY = 86400
"""In seconds."""


class Occurrence(Struct, gc=False):
    """One time that an event happens, or a task on its due date."""

    id: str
    title: str
    start: Moment
    """A day, or an instant in the reader's zone."""
    end: Moment | None
    """For an all-day event, its last day. None for a single day or a point in time."""
    all_day: bool
    at: float
    """The start in epoch seconds. A day starts at the reader's midnight."""
    occurrence: datetime | None = None
    """Its key, if it is one of a series."""
    recurrence: str | None = None
    timezone: str | None = None
    location: str = ""
    description: str = ""
    alarm_minutes_before: int | None = None
    free: bool = False
    kind: str = "event"
    overdue: bool = False
    calendar: str | None = None
    read_only: str | None = None
    """Why only its calendar can change it: `subscription`, `attendees` or `server`."""


def build_occurrence(
    event: Event, at: float, key: datetime | None, reader_zone: tzinfo
) -> Occurrence:
    """The occurrence of `event` that starts at the epoch second `at`."""
    start: Moment = from_seconds(at, reader_zone)
    if event.zone:
        end = from_seconds(at + event.length, reader_zone) if event.length else None
    else:
        start = start.date()
        end = start + timedelta(0, event.length - DAY) if event.length > DAY else None
    # Positional arguments are faster, and a window builds thousands.
    return Occurrence(
        f"e{event.id}",
        event.name,
        start,
        end,
        not event.zone,
        at,
        key,
        event.recurrence,
        event.zone,
        event.location,
        event.description,
        event.alarm_minutes_before,
        event.free,
    )


class EventInfo(Struct):
    """An event, a whole series or a due task. Times are ISO 8601, in the reader's zone."""

    id: str
    kind: str
    title: str
    start: str
    end: str | None
    all_day: bool
    timezone: str | None
    location: str
    description: str
    alarm_minutes_before: int | None
    recurrence: str | None
    repeats: str | None = None
    """The recurrence in words, in the book's language."""
    until: str | None = None
    """When a series ends."""
    next: str | None = None
    """The first occurrence that is not over."""
    in_window: str | None = None
    """The first occurrence in the window that was asked for."""
    extra: list[str] = []
    """The starts of coming occurrences besides those of the rule."""
    skipped: list[str] = []
    changed: dict[str, dict[str, Any]] = {}
    """By its planned start, the fields in which a coming occurrence differs from the series."""
    free: bool = False
    calendar: str | None = None
    read_only: str | None = None

    def facts(self, in_words: bool = False) -> list[str]:
        """What is set besides its title and time. A rule is spelled out only with `in_words`."""
        facts: list[str] = []
        if in_words and self.repeats:
            facts.append(self.repeats)
        elif self.recurrence:
            until = f" until {with_weekday(day_of(from_iso(self.until)))}" if self.until else ""
            facts.append(f"repeats {shorten(self.recurrence, 120)}{until}")
        if self.location:
            facts.append(f"at {shorten(self.location, 120)}")
        if self.alarm_minutes_before is not None:
            facts.append(f"reminder {self.alarm_minutes_before} min before")
        return facts + calendar_facts(self)


def calendar_facts(shown: Occurrence | EventInfo) -> list[str]:
    facts = ["shown as free"] if shown.free else []
    if shown.calendar:
        facts.append(f"in {quote(shown.calendar, 40)}{', read-only' if shown.read_only else ''}")
    return facts
