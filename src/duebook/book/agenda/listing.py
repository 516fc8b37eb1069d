"""Listing each event once, with its next occurrence and its exceptions."""

from msgspec import field, to_builtins

from duebook.book.agenda.info import EventInfo, Occurrence
from duebook.book.agenda.read import (
    GetAgenda,
    as_planned,
    due_tasks,
    events_between,
    first_occurrence,
    window_of,
)
from duebook.book.agenda.series import FOREVER, lasts_to, occurrence_at
from duebook.book.core.command import Command, Result, needs
from duebook.book.core.records import Event
from duebook.book.core.transaction import Transaction
from duebook.common.caller import AGENDA_READ
from duebook.common.dates import day_of, read_moment
from duebook.common.errors import Code, Refusal

OWN_SHOWN = ("start", "end", "title", "location", "description", "alarm_minutes_before")


def _shown(first: Occurrence) -> EventInfo:
    names = EventInfo.__struct_fields__
    return EventInfo(**{name: it for name, it in to_builtins(first).items() if name in names})


def describe_event(tx: Transaction, event: Event, since: float = FOREVER) -> EventInfo:
    """With the exceptions to its rule that are not over at `since`."""
    shown = _shown(occurrence_at(event, None, tx.zone))
    coming = first_occurrence(tx, event, tx.now / 1000)
    shown.next = coming and to_builtins(coming.start)
    if event.until:
        shown.until = to_builtins(as_planned(tx, event, event.until).start)
    for key in sorted({*event.extra, *event.skipped, *event.changed}):
        plain, own = as_planned(tx, event, key), occurrence_at(event, key, tx.zone)
        if not any(lasts_to(it, since, tx.zone) for it in (plain, own)):
            continue
        start = to_builtins(plain.start)
        if key in event.skipped:
            shown.skipped.append(start)
        elif key in event.changed:
            names = [name for name in OWN_SHOWN if getattr(own, name) != getattr(plain, name)]
            shown.changed[start] = {name: to_builtins(getattr(own, name)) for name in names}
        else:
            shown.extra.append(start)
    return shown


class Events(Result):
    events: list[EventInfo]
    total: int
    """How many match, on all pages."""
    outside: int
    """How many of the book's events do not."""
    timezone: str


class ListEvents(Command[Events]):
    access = needs(AGENDA_READ)
    example = GetAgenda.example

    start: str | None = field(name="from", default=None)
    """By default now."""
    to: str | None = None
    include_past: bool = False
    """Add the events that have no occurrence left, and the late tasks."""
    limit: int | None = None
    offset: int = 0
    tasks: bool = True

    def apply(self, tx: Transaction) -> Events:
        if self.limit == 0:
            raise Refusal(Code.BAD_ARGUMENT, "limit must be 1 or more.")
        now = tx.local(tx.now)
        end = read_moment(self.to, now) if self.to else None
        start = read_moment(self.start, now) if self.start else now
        if end and self.include_past and not self.start and day_of(end) <= now.date():
            start = day_of(end)
        low, high = window_of(tx, start, end)
        rows: list[tuple[float, Event | None, Occurrence | None]] = []
        for event in events_between(tx, -FOREVER if self.include_past else low, high):
            if found := first_occurrence(tx, event, low, high):
                rows.append((found.at, event, found))
            elif self.include_past and not first_occurrence(tx, event, now.timestamp()):
                rows.append((occurrence_at(event, None, tx.zone).at, event, None))
        rows = [row for row in rows if row[0] <= high]
        outside = tx.db.value("SELECT count(*) FROM events") - len(rows)
        if self.tasks:
            rows += [(it.at, None, it) for it in due_tasks(tx, low, high, self.include_past)]
        rows.sort(key=lambda row: (row[0], row[1].id if row[1] else 0))
        page: list[EventInfo] = []
        for _, event, found in rows[self.offset :][: self.limit]:
            if shown := describe_event(tx, event, low) if event else found and _shown(found):
                shown.in_window = found and to_builtins(found.start)
                page.append(shown)
        return Events(page, len(rows), outside, tx.zone.key)
