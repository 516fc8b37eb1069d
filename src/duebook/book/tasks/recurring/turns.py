"""When a repeating task's next turn is. It loads the engine, so import it only when needed."""

from datetime import date, datetime, time, timedelta
from typing import Any, NamedTuple

from duebook.book.core.records import Task
from duebook.book.core.transaction import Transaction
from duebook.book.tasks.recurring.schedule import (
    dated,
    read_recurrence,
    schedule,
    times_from,
    timing_of,
    undated,
)
from duebook.book.tasks.recurring.series import Series, series_of
from duebook.book.tasks.recurring.wall_clock import Clock, as_time, midnight, shifted
from duebook.common.dates import SOMEDAY, Moment, stored
from duebook.common.effort import limited_effort
from duebook.common.recurrence import Rule
from duebook.common.rule_edits import restarted, with_end
from duebook.common.rule_times import count_before

CLOCK_CHANGE = timedelta(hours=2)
"""A wall this far behind the present one may still be to come."""


class Turn(NamedTuple):
    fields: dict[str, Any]
    """The next task's `recurrence`, `due`, `start` and `series`."""
    clock: Clock
    old: Moment
    new: Moment

    def shift(self, value: str | None) -> str | None:
        """A subtask's stored date, as far from the new turn as it was from the old."""
        if not value or value == SOMEDAY:
            return value
        return self.clock.stored(shifted(self.clock.wall(value), self.old, self.new))


def next_turn(tx: Transaction, task: Task) -> Turn | None:
    """The first turn after both the task's own and the present. None once the rule has ended."""
    own_date = task.due or dated(task.start)
    if not (task.recurrence and own_date):
        raise undated()
    series = series_of(task) or Series()
    if not series.anchor():  # it came by import
        series = Series.from_text(schedule(tx, timing_of(task), None, {})["series"]) or series
    clock = series.clock(tx.zone)
    old = series.own_turn(clock, own_date)
    recurrence, rule = read_recurrence(task.recurrence, old)
    with limited_effort():
        new = _following(tx, rule, old, clock)
        left = new and rule.count and rule.count - _turns_used(rule, old, new)
    if not new or (rule.count and (left or 0) <= 0):
        return None
    recurrence = restarted(recurrence, old, new)
    if left:
        recurrence = with_end(recurrence, new, count=left)
    return Turn({"recurrence": recurrence, **_dates(tx, task, series, new)}, clock, old, new)


def _following(tx: Transaction, rule: Rule, old: Moment, clock: Clock) -> Moment | None:
    now = tx.local(tx.now)
    if not isinstance(old, datetime):
        low = midnight(max(old, now.date())) + timedelta(days=1)
        found = next(times_from(rule, old, low, rule.until_in(None)), None)
        return found and found.date()
    low = max(old, now.astimezone(clock.zone).replace(tzinfo=None) - CLOCK_CHANGE)
    passed = max(clock.stored(old), stored(now))
    walls = times_from(rule, old, low, rule.until_in(clock.zone))
    return next((wall for wall in walls if clock.stored(wall) > passed), None)


def _turns_used(rule: Rule, old: Moment, new: Moment) -> int:
    """The task's own, on the rule's days or not, and those that went by before `new`."""
    first = as_time(old)
    up_to_own = count_before(rule, first, first + timedelta(seconds=1))
    return 1 + count_before(rule, first, as_time(new)) - up_to_own


def _dates(tx: Transaction, task: Task, series: Series, new: Moment) -> dict[str, Any]:
    clock = series.clock(tx.zone)
    if not task.due:
        following = Series(series.zone, start=new.isoformat())
        return {"due": None, "start": clock.stored(new), "series": following.text()}
    planned = series.start_for(new)
    if planned and as_time(planned) <= (new if isinstance(new, datetime) else _day_ends(new)):
        start = clock.stored(planned)
    elif isinstance(new, datetime) and clock.day_begins(new) <= stored(tx.local(tx.now)):
        start = clock.stored(new)
    else:
        start = clock.day_begins(new)
    following = Series(series.zone, new.isoformat(), planned and planned.isoformat())
    return {"due": clock.stored(new), "start": start, "series": following.text()}


def _day_ends(day: date) -> datetime:
    return datetime.combine(day, time.max)
