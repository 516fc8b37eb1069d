"""Reading the agenda: each occurrence and due task in a window."""

from collections.abc import Iterator
from datetime import UTC, datetime, time, timedelta
from itertools import chain, islice
from operator import attrgetter

from msgspec import field

from duebook.book.agenda.calendars import (
    CalendarInfo,
    calendars_by_id,
    describe_calendar,
    with_calendar,
    without_twins,
)
from duebook.book.agenda.info import DAY, Occurrence
from duebook.book.agenda.series import (
    FOREVER,
    HORIZON,
    by_start,
    occurrences_of,
    overlaps,
)
from duebook.book.core.command import Command, Result, needs
from duebook.book.core.records import OPEN, Calendar, Event, Task
from duebook.book.core.tables import placeholders
from duebook.book.core.transaction import Transaction
from duebook.book.tasks.state import Sql, States, is_overdue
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

WINDOW_LIMIT = 100_000


def events_between(tx: Transaction, low: float, high: float, where: str = "TRUE") -> list[Event]:
    """The events that may have an occurrence in a window of epoch seconds."""
    bounds = (int(low * 1000), int(high * 1000))
    return tx.find(Event, f"last_at >= ? AND first_at <= ? AND {where}", *bounds)


def first_occurrence(
    tx: Transaction, event: Event, low: float, high: float = FOREVER
) -> Occurrence | None:
    return next(occurrences_of(event, low, high, tx.zone), None)


def _occurrences(
    tx: Transaction, low: float, high: float, calendars: dict[int | None, Calendar]
) -> list[Occurrence]:
    """The occurrences that overlap a window of epoch seconds, both ends included."""

    def of_event(event: Event) -> Iterator[Occurrence]:
        found = occurrences_of(event, low, high, tx.zone)
        calendar = calendars.get(event.calendar_id)
        return (with_calendar(each, event, calendar) for each in found) if calendar else found

    per_event = map(of_event, without_twins(tx, events_between(tx, low, high)))
    found = list(islice(chain.from_iterable(per_event), WINDOW_LIMIT + 1))
    if len(found) > WINDOW_LIMIT:
        raise Refusal(
            Code.TOO_MANY,
            f"That window has over {WINDOW_LIMIT:,} occurrences. Ask for a shorter one.",
        )
    return found


def due_in_sight(tx: Transaction) -> Sql:
    """The condition for the caller's open tasks that have a due date."""
    lists = tuple(tx.visible.lists) if tx.caller.may(TODO_READ) else ()
    # `+ 0` keeps SQLite on the index of due dates.
    return Sql(f"due IS NOT NULL AND {OPEN} AND list_id + 0 IN ({placeholders(lists)})", lists)


def due_tasks(
    tx: Transaction,
    low: float,
    high: float,
    overdue: bool = False,
    where: str = "TRUE",
    later: bool = True,
) -> list[Occurrence]:
    """The caller's open tasks that are due in a window and, with `overdue`, the late ones."""
    if not tx.caller.may(TODO_READ):
        return []
    # SQL narrows the tasks with a margin, since a due day's instant depends on the zone.
    latest = stored(from_seconds(min(max(high, tx.now / 1000) + DAY, FOREVER), UTC))
    earliest = "" if overdue else stored(from_seconds(low - 2 * DAY, UTC))
    in_sight, values = due_in_sight(tx)
    where = f"{in_sight} AND due BETWEEN ? AND ? AND {where}"
    # By id, so that tasks that are due together come in one order, whichever index found them.
    tasks = sorted(tx.find(Task, where, *values, earliest, latest), key=attrgetter("id"))
    left_out = () if later else States(tx).later_among([task.id for task in tasks])
    found = [_due(tx, task) for task in tasks if task.id not in left_out]
    return [due for due in found if (overdue and due.overdue) or overlaps(due, low, high, tx.zone)]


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
    found.overdue = is_overdue(task, tx)
    return found


def _instant(tx: Transaction, moment: Moment, time_of_day: time = time.min) -> float:
    """A moment in epoch seconds. A day is taken at `time_of_day`, in the caller's zone."""
    if not isinstance(moment, datetime):
        moment = datetime.combine(moment, time_of_day, tx.zone)
    return moment.timestamp()


def window_of(tx: Transaction, start: Moment, end: Moment | None) -> tuple[float, float]:
    """A window's bounds in epoch seconds. An end that is a day includes that day."""
    low = _instant(tx, start)
    high = _instant(tx, end, time(23, 59, 59)) if end else FOREVER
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
    calendars: list[CalendarInfo]
    hidden: int
    """How many occurrences were left out, for being in hidden calendars."""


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
    later: bool = True
    """Whether to give the due tasks that are put off. A view of today leaves them out."""
    hidden: bool = True
    """Whether to give the events of hidden calendars. Only a person's own views leave them out."""

    def apply(self, tx: Transaction) -> Agenda:
        now = tx.local(tx.now)
        start = read_moment(self.start or "today", now)
        if self.to:
            end = read_moment(self.to, now)
        else:
            end = day_of(start) + timedelta(days=min(self.days, HORIZON.days) - 1)
        low, high = window_of(tx, start, end)
        calendars = calendars_by_id(tx)
        found, left_out = _occurrences(tx, low, high, calendars), 0
        if not self.hidden and (names := {each.name for each in calendars.values() if each.hidden}):
            shown = [each for each in found if each.calendar not in names]
            found, left_out = shown, len(found) - len(shown)
        if self.tasks:
            found += due_tasks(tx, low, high, self.overdue, later=self.later)
        described = [describe_calendar(tx, each) for each in calendars.values()]
        return Agenda(sorted(found, key=by_start), start, end, tx.zone.key, described, left_out)
