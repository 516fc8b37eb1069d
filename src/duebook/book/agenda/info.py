"""Events as callers get them: each occurrence, or a whole series."""

from datetime import datetime, timedelta, tzinfo
from typing import Any

from msgspec import Struct

from duebook.book.core.records import Event
from duebook.common.dates import Moment, day_of, from_iso, from_seconds, with_weekday
from duebook.common.text import shorten

DAY = 86400


class Occurrence(Struct, gc=False):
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
    kind: str = "event"
    overdue: bool = False


def build_occurrence(event: Event, at: float, key: datetime | None, reader: tzinfo) -> Occurrence:
    start: Moment = from_seconds(at, reader)
    if event.zone:
        end = from_seconds(at + event.length, reader) if event.length else None
    else:
        start = start.date()
        end = start + timedelta(0, event.length - DAY) if event.length > DAY else None
    # Positional, since a window builds many.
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
    """By its planned start, what a coming occurrence has of its own."""

    def facts(self) -> list[str]:
        """What is set besides its title and time, in words."""
        until = f" until {with_weekday(day_of(from_iso(self.until)))}" if self.until else ""
        alarm = self.alarm_minutes_before
        facts = {
            f"repeats {shorten(self.recurrence or '', 120)}{until}": self.recurrence,
            f"at {shorten(self.location, 120)}": self.location,
            f"reminder {alarm} min before": alarm is not None,
        }
        return [fact for fact, is_set in facts.items() if is_set]
