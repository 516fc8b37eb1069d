"""Reading the agenda: each occurrence in a window, or each event once."""

from collections.abc import Iterator
from datetime import UTC, datetime, time, timedelta
from itertools import chain, islice
from typing import Any

from msgspec import Struct, field, to_builtins

from duebook.book.agenda.series import (
    DAY,
    FOREVER,
    HORIZON,
    Occurrence,
    by_start,
    lasts_to,
    occurrence_at,
    occurrences_of,
    planned,
)
from duebook.book.core.command import Command, Result, needs
from duebook.book.core.records import Event, Task
from duebook.book.core.tables import placeholders
from duebook.book.core.transaction import Transaction
from duebook.book.tasks.dependencies import OPEN
from duebook.common.caller import AGENDA_READ, TODO_READ
from duebook.common.dates import (
    Moment,
    day_of,
    from_iso,
    from_seconds,
    read_moment,
    stored,
    with_weekday,
)
from duebook.common.errors import Code, Refusal
from duebook.common.text import shorten

WINDOW_LIMIT = 100_000
OWN_SHOWN = ("start", "end", "title", "location", "description", "alarm_minutes_before")


def _events(tx: Transaction, low: float, high: float, where: str = "TRUE") -> list[Event]:
    bounds = (int(low * 1000), int(high * 1000))
    return tx.find(Event, f"last_at >= ? AND first_at <= ? AND {where}", *bounds)


def first_occurrences(tx: Transaction, low: float, high: float) -> list[Occurrence]:
    """Each event's first in a window."""
    found = (_first(tx, event, low, high) for event in _events(tx, low, high))
    return sorted(filter(None, found), key=by_start)


def _occurrences(tx: Transaction, low: float, high: float) -> list[Occurrence]:
    """All that touch a window of epoch seconds, both ends included."""
    each = (occurrences_of(event, low, high, tx.zone) for event in _events(tx, low, high))
    found = list(islice(chain.from_iterable(each), WINDOW_LIMIT + 1))
    if len(found) > WINDOW_LIMIT:
        raise Refusal(
            Code.TOO_MANY,
            f"That window has over {WINDOW_LIMIT:,} occurrences. Ask for a shorter one.",
        )
    return found


def due_tasks(tx: Transaction, low: float, high: float, overdue: bool = False) -> list[Occurrence]:
    """The caller's open tasks that are due in a window and, with `overdue`, the late ones."""
    if not tx.caller.may(TODO_READ):
        return []
    latest = stored(from_seconds(min(max(high, tx.now / 1000) + DAY, FOREVER), UTC))
    earliest = "" if overdue else stored(from_seconds(low - 2 * DAY, UTC))
    lists = tx.visible.lists
    # `+ 0` keeps SQLite on the index of due dates.
    in_sight = f"list_id + 0 IN ({placeholders(lists)})"
    where = f"due IS NOT NULL AND {OPEN} AND due BETWEEN ? AND ? AND {in_sight}"
    found = [_due(tx, task) for task in tx.find(Task, where, earliest, latest, *lists)]
    return [
        it
        for it in found
        if (overdue and it.overdue) or (it.at <= high and lasts_to(it, low, tx.zone))
    ]


def _due(tx: Transaction, task: Task) -> Occurrence:
    due = from_iso(task.due or "")
    found = Occurrence(
        task.public_id,
        task.text,
        start=due.astimezone(tx.zone) if isinstance(due, datetime) else due,
        end=None,
        all_day=not isinstance(due, datetime),
        at=_instant(tx, due),
        description=task.description,
        alarm_minutes_before=task.alarm_minutes_before,
        kind="task",
    )
    found.overdue = not lasts_to(found, tx.now / 1000, tx.zone)
    return found


def reminders(tx: Transaction, low: float, high: float) -> Iterator[tuple[float, Occurrence]]:
    """The reminders of events and tasks that ring after `low` and by `high`, with their times."""
    found = due_tasks(tx, low, FOREVER)
    for event in _events(tx, low, FOREVER, "(alarm_minutes_before >= 0 OR changed <> '{}')"):
        own = (it.get("alarm_minutes_before") for it in event.changed.values())
        lead = max(minutes or 0 for minutes in (event.alarm_minutes_before, *own)) * 60
        found += occurrences_of(event, low, high + lead, tx.zone)
    for each in found:
        minutes = each.alarm_minutes_before
        if minutes is not None and low < (rings := each.at - minutes * 60) <= high:
            yield rings, each


def _instant(tx: Transaction, moment: Moment, clock: time = time.min) -> float:
    if not isinstance(moment, datetime):
        moment = datetime.combine(moment, clock, tx.zone)
    return moment.timestamp()


def _window(tx: Transaction, start: Moment, end: Moment | None) -> tuple[float, float]:
    """An end that is a day includes that day."""
    low, high = _instant(tx, start), _instant(tx, end, time(23, 59, 59)) if end else FOREVER
    if end and high < low:
        raise Refusal(
            Code.BAD_DATE,
            f"The window ends ({with_weekday(end)}) before it starts ({with_weekday(start)}). "
            "Give from and to, as in 2027-05-01 and 2027-05-31.",
        )
    return low, high


class Agenda(Result):
    occurrences: list[Occurrence]
    """By start."""
    start: Moment
    end: Moment
    timezone: str


class GetAgenda(Command[Agenda]):
    access = needs(AGENDA_READ)
    example = '{"from": "2027-05-01", "to": "2027-05-31"}'

    start: str | None = field(name="from", default=None)
    """By default today."""
    to: str | None = None
    days: int = 7
    """The length of a window that has no `to`."""
    tasks: bool = True
    overdue: bool = False
    """Add the late tasks, whenever they were due."""

    def apply(self, tx: Transaction) -> Agenda:
        now = tx.local(tx.now)
        start = read_moment(self.start or "today", now)
        end = day_of(start) + timedelta(min(self.days, HORIZON.days) - 1)
        end = read_moment(self.to, now) if self.to else end
        low, high = _window(tx, start, end)
        found = _occurrences(tx, low, high)
        if self.tasks:
            found += due_tasks(tx, low, high, self.overdue)
        return Agenda(sorted(found, key=by_start), start, end, tx.zone.key)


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


def _shown(first: Occurrence) -> EventInfo:
    names = EventInfo.__struct_fields__
    return EventInfo(**{name: it for name, it in to_builtins(first).items() if name in names})


def _first(tx: Transaction, event: Event, low: float, high: float = FOREVER) -> Occurrence | None:
    return next(occurrences_of(event, low, high, tx.zone), None)


def as_planned(tx: Transaction, event: Event, key: str) -> Occurrence:
    return occurrence_at(planned(event, key), None, tx.zone)


def describe_event(tx: Transaction, event: Event, since: float = FOREVER) -> EventInfo:
    """With the exceptions to its rule that are not over at `since`."""
    shown = _shown(occurrence_at(event, None, tx.zone))
    coming = _first(tx, event, tx.now / 1000)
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
        low, high = _window(tx, start, end)
        rows: list[tuple[float, Event | None, Occurrence | None]] = []
        for event in _events(tx, -FOREVER if self.include_past else low, high):
            if found := _first(tx, event, low, high):
                rows.append((found.at, event, found))
            elif self.include_past and not _first(tx, event, now.timestamp()):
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
