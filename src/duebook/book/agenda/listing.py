"""Listing each event once, with its next occurrence and its exceptions."""

from datetime import UTC, timedelta

from msgspec import Struct, field, to_builtins

from duebook.book.agenda.calendars import (
    CalendarInfo,
    all_calendars,
    describe_calendar,
    with_calendar,
    without_twins,
)
from duebook.book.agenda.fields import FIELDS
from duebook.book.agenda.info import DAY, EventInfo, Occurrence
from duebook.book.agenda.read import (
    GetAgenda,
    due_in_sight,
    due_tasks,
    events_between,
    first_occurrence,
    window_of,
)
from duebook.book.agenda.replies import repeats_in_words
from duebook.book.agenda.series import FOREVER, lasts_to, occurrence_at, planned_occurrence
from duebook.book.core.command import Command, Result, needs
from duebook.book.core.records import Calendar, Event
from duebook.book.core.transaction import Transaction
from duebook.common.caller import AGENDA_READ
from duebook.common.dates import Moment, day_of, from_iso, from_seconds, read_moment
from duebook.common.errors import Code, Refusal

CHANGES_SHOWN = (
    "start",
    "end",
    *(each.name for each in FIELDS if each.per_occurrence and not each.is_timing),
)
"""The fields that `EventInfo.changed` can hold. A new zone shows in the start and the end."""
_SERIES = "SELECT id FROM events WHERE recurrence IS NOT NULL OR extra <> '[]'"
"""As its index spells it."""
_SHARED_UIDS = "SELECT uid FROM events GROUP BY uid HAVING count(*) > 1"
_TWINS = f"SELECT id FROM events WHERE uid IN ({_SHARED_UIDS})"


def _info_from(occurrence: Occurrence) -> EventInfo:
    names = EventInfo.__struct_fields__
    values = to_builtins(occurrence)
    return EventInfo(**{name: value for name, value in values.items() if name in names})


def describe_event(tx: Transaction, event: Event, since: float = FOREVER) -> EventInfo:
    """An event as callers get it, with the exceptions to its rule that are not over at `since`."""
    calendar = tx.get(Calendar, event.calendar_id) if tx.caller.may(AGENDA_READ) else None
    info = _info_from(with_calendar(occurrence_at(event, None, tx.zone), event, calendar))
    info.repeats = repeats_in_words(tx, event)
    if coming := first_occurrence(tx, event, tx.now / 1000):
        info.next = to_builtins(coming.start)
    if event.until:
        info.until = to_builtins(planned_occurrence(event, event.until, tx.zone).start)
    for key in sorted({*event.extra, *event.skipped, *event.changed}):
        planned = planned_occurrence(event, key, tx.zone)
        actual = occurrence_at(event, key, tx.zone)
        if not lasts_to(planned, since, tx.zone) and not lasts_to(actual, since, tx.zone):
            continue
        planned_start = to_builtins(planned.start)
        if key in event.skipped:
            info.skipped.append(planned_start)
        elif key in event.changed:
            info.changed[planned_start] = {
                name: to_builtins(getattr(actual, name))
                for name in CHANGES_SHOWN
                if getattr(actual, name) != getattr(planned, name)
            }
        else:
            info.extra.append(planned_start)
    return info


class _Row(Struct, gc=False):
    """An event or a due task that matches. Only the rows on the page are described in full."""

    occurrence: Occurrence
    """Its first in the window or, for an event that is over, its start."""
    event: Event | None = None
    """None for a task."""
    in_window: bool = True

    def sort_key(self) -> tuple[float, int]:
        return self.occurrence.at, self.event.id if self.event else 0

    def describe(self, tx: Transaction, since: float) -> EventInfo:
        info = describe_event(tx, self.event, since) if self.event else _info_from(self.occurrence)
        if self.in_window:
            info.in_window = to_builtins(self.occurrence.start)
        return info


class Events(Result):
    events: list[EventInfo]
    total: int
    """How many match, on all pages."""
    outside: int
    """How many of the book's events do not match."""
    timezone: str
    calendars: list[CalendarInfo]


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
        low, high = window_of(tx, *self._start_and_end(tx))
        calendars = all_calendars(tx)
        after_page, unread = self._events_after_the_page(tx, low, high, bool(calendars))
        rows = self._event_rows(tx, low, high, f"NOT ({after_page})")
        outside = tx.db.value("SELECT count(*) FROM events") - len(rows) - unread
        once = {event.id for event in without_twins(tx, [row.event for row in rows if row.event])}
        rows = [row for row in rows if row.event and row.event.id in once]
        if self.tasks:
            after_page, unread_tasks = self._tasks_after_the_page(tx, low, high)
            rows += map(_Row, due_tasks(tx, low, high, self.include_past, f"NOT ({after_page})"))
            unread += unread_tasks
        rows.sort(key=_Row.sort_key)
        page = [row.describe(tx, since=low) for row in rows[self.offset :][: self.limit]]
        described = [describe_calendar(tx, each) for each in calendars]
        return Events(page, len(rows) + unread, outside, tx.zone.key, described)

    def _start_and_end(self, tx: Transaction) -> tuple[Moment, Moment | None]:
        now = tx.local(tx.now)
        end = read_moment(self.to, now) if self.to else None
        if self.start:
            return read_moment(self.start, now), end
        if end and self.include_past and day_of(end) <= now.date():
            return day_of(end), end  # a window from now would end before it starts
        return now, end

    def _events_after_the_page(
        self, tx: Transaction, low: float, high: float, may_have_twins: bool
    ) -> tuple[str, int]:
        """The condition for events that surely match and surely follow the page, and their number.

        A calendar may have thousands of these, so they are counted in an index and never read.
        """
        if self.limit is None:
            return "FALSE", 0
        # A single event starts within two days after its `first_at`, in any zone.
        earliest, latest = int(low * 1000), int((high - 2 * DAY) * 1000)
        sure = f"last_at >= {earliest} AND first_at BETWEEN {earliest} AND {latest}"
        sure += f" AND id NOT IN ({_SERIES})" + f" AND id NOT IN ({_TWINS})" * may_have_twins
        query = f"SELECT last_at FROM events WHERE {sure} ORDER BY last_at LIMIT 1 OFFSET ?"
        page_end = tx.db.value(query, self.offset + self.limit)
        if page_end is None:
            return "FALSE", 0
        after = f"first_at > {page_end} AND {sure}"
        return after, tx.db.value(f"SELECT count(*) FROM events WHERE {after}")

    def _tasks_after_the_page(self, tx: Transaction, low: float, high: float) -> tuple[str, int]:
        """The same for due tasks. Their margins are for the zone, on which a due day depends."""
        if self.limit is None:
            return "FALSE", 0
        first, last = (from_seconds(each, UTC).date() for each in (low + 2 * DAY, high - 2 * DAY))
        in_sight, values = due_in_sight(tx)
        query = f"SELECT due FROM tasks WHERE {in_sight} AND due > '{first}' ORDER BY due"
        due = tx.db.value(f"{query} LIMIT 1 OFFSET ?", *values, self.offset + self.limit)
        if due is None:
            return "FALSE", 0
        page_end = min(day_of(from_iso(due)), last) + timedelta(days=3)
        after = f"due > '{page_end}' AND due < '{last}'"
        return after, tx.db.value(
            f"SELECT count(*) FROM tasks WHERE {in_sight} AND {after}", *values
        )

    def _event_rows(self, tx: Transaction, low: float, high: float, where: str) -> list[_Row]:
        now = tx.local(tx.now).timestamp()
        rows: list[_Row] = []
        for event in events_between(tx, -FOREVER if self.include_past else low, high, where):
            if first := first_occurrence(tx, event, low, high):
                rows.append(_Row(first, event))
            elif self.include_past and not first_occurrence(tx, event, now):
                rows.append(_Row(occurrence_at(event, None, tx.zone), event, in_window=False))
        return [row for row in rows if row.occurrence.at <= high]
