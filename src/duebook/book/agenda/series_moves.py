"""Changing a whole series through one of its occurrences.

The series changes only in what was changed in that occurrence: its day, its time of day, its
length or another field. The occurrence itself ends up as it was given.
"""

from datetime import datetime, timedelta
from itertools import islice
from typing import Any

from msgspec import structs

from duebook.book.agenda.fields import TIMING_NAMES, with_fields
from duebook.book.agenda.remarks import Remark
from duebook.book.agenda.series import (
    HORIZON,
    has_key,
    instance,
    occurrence_at,
    planned,
    rule_times,
    start_text,
    wall_of,
    with_bounds,
    with_extent,
    with_until,
)
from duebook.book.agenda.series_changes import (
    carry_exceptions,
    dropped_remark,
    off_the_rule,
    ready_to_store,
    time_near,
    until_as_day,
    with_instance,
)
from duebook.book.core.records import Event
from duebook.book.core.transaction import Transaction
from duebook.common.dates import day_of
from duebook.common.recurrence import read_rule, with_month
from duebook.common.rule_edits import ending_at, moved, restarted, with_end
from duebook.common.rule_times import count_before, nth_time, times_around

MOST_IN_A_WEEK = 7


def with_series_fields(
    tx: Transaction, event: Event, key: str, given: dict[str, Any], remarks: list[Remark]
) -> tuple[Event, str | None]:
    """The series, ready to store, and the key that the occurrence has in it, if any."""
    before = instance(event, key)
    after = with_fields(tx, before, given, remarks)
    after = structs.replace(after, recurrence=None)
    untimed = {name: value for name, value in given.items() if name not in TIMING_NAMES}
    series = with_fields(tx, event, untimed, [])
    if event.recurrence and not series.recurrence:
        remarks += dropped_remark(len({*event.skipped, *event.changed} - {key}))
        return with_bounds(after), None

    target = _planned_after(tx, planned(event, key), before, after)
    old_wall, new_wall = wall_of(key), wall_of(target.start)
    others = {each: own for each, own in event.changed.items() if each != key}
    series = structs.replace(series, zone=target.zone, length=target.length, changed=others)
    if (old_wall, event.zone, event.recurrence) != (new_wall, series.zone, series.recurrence):
        series = _moved(structs.replace(event, changed=others), series, old_wall, new_wall, remarks)
    if not has_key(series, new_wall):  # a new rule leaves it out
        return with_extent(series), None
    new_key = new_wall.isoformat()
    if new_key in series.skipped or new_key in series.changed:
        remarks += dropped_remark(1)
    series = structs.replace(series, skipped=[each for each in series.skipped if each != new_key])
    return with_extent(with_instance(series, new_key, after)), new_key


def _planned_after(tx: Transaction, plan: Event, before: Event, after: Event) -> Event:
    """Where the series should put an occurrence, which was planned as `plan` and may have moved."""
    was, becomes = wall_of(before.start), wall_of(after.start)
    days_seen = {day_of(occurrence_at(each, None, tx.zone).start) for each in (before, after)}
    # A new hour may cross midnight in the event's zone alone, and a new zone in the caller's alone.
    has_new_day = len(days_seen) > 1 and was.date() != becomes.date()
    day = (
        becomes.date()
        if has_new_day
        else wall_of(plan.start).date() + (becomes.date() - was.date())
    )
    clock = after if (was.time(), before.zone) != (becomes.time(), after.zone) else plan
    if before.length != after.length and bool(after.zone) != bool(plan.zone):
        clock = after  # hours and whole days do not mix
    keeps_length = before.length == after.length and bool(clock.zone) == bool(plan.zone)
    start = start_text(clock, datetime.combine(day, wall_of(clock.start).time()))
    length = plan.length if keeps_length else after.length
    return structs.replace(plan, start=start, zone=clock.zone, length=length)


def _moved(
    old: Event, new: Event, old_wall: datetime, new_wall: datetime, remarks: list[Remark]
) -> Event:
    """`new`, with a start and a rule that give `new_wall` where `old` gave `old_wall`."""
    is_on_rule = old.recurrence and any(rule_times(old, old_wall, old_wall))
    if new.recurrence and new.recurrence != old.recurrence:
        new = _with_new_rule(old, new, new.recurrence, old_wall, new_wall)
        return ready_to_store(old, new, remarks)
    if not is_on_rule or not old.recurrence:
        return _moved_by_extra(old, new, old_wall, new_wall, remarks)
    new = _with_moved_rule(old, new, old.recurrence, old_wall, new_wall)
    if _count_listed_days(new) < _count_listed_days(old):
        text = "the series already fell on that day, so it has fewer occurrences"
        remarks.append(Remark("DAYS_MERGED", text))
    return with_bounds(carry_exceptions(old, with_until(new), new_wall - old_wall, remarks))


def _count_listed_days(event: Event) -> int:
    """On how many days of a week or a month a series' rule falls."""
    rule = read_rule(event.recurrence or "", wall_of(event.start))
    return len(rule.positions or rule.days.month_days or rule.days.weekdays)


def _with_new_rule(
    old: Event, new: Event, recurrence: str, old_wall: datetime, new_wall: datetime
) -> Event:
    """The rule is read from the occurrence's day, and reaches back to where the series began."""
    recurrence = with_month(recurrence, new_wall)
    earliest = min(wall_of(old.start) + (new_wall - old_wall), new_wall)
    if old_wall.date() != new_wall.date() and old_wall != wall_of(old.start):
        earliest = min(earliest, datetime.combine(wall_of(old.start), new_wall.time()))
    times = times_around(read_rule(recurrence, new_wall), new_wall, earliest, new_wall)
    start = next(times, new_wall)
    recurrence = restarted(recurrence, new_wall, start)
    return structs.replace(new, start=start_text(new, start), recurrence=recurrence)


def _moved_by_extra(
    old: Event, new: Event, old_wall: datetime, new_wall: datetime, remarks: list[Remark]
) -> Event:
    """An occurrence that no rule gives says nothing of the rule's days, so those stay."""
    start = wall_of(old.start) + (new_wall - old_wall)
    if old.recurrence:
        start = datetime.combine(wall_of(old.start), new_wall.time())
        new = structs.replace(new, extra=[key for key in new.extra if wall_of(key) != old_wall])
    new = ready_to_store(old, structs.replace(new, start=start_text(new, start)), remarks)
    if has_key(new, new_wall):
        return new
    return structs.replace(new, extra=sorted([*new.extra, new_wall.isoformat()]))


def _with_moved_rule(
    old: Event, new: Event, recurrence: str, old_wall: datetime, new_wall: datetime
) -> Event:
    old_start, shift = wall_of(old.start), new_wall - old_wall
    if old_wall.date() == new_wall.date():
        recurrence = restarted(recurrence, old_start, old_wall)
    # What a rule leaves open comes from its start, so it is read from the occurrence first.
    text = moved(recurrence, old_wall, new_wall, in_lists=True)
    rule = read_rule(text, new_wall)
    if not any(times_around(rule, new_wall, new_wall, new_wall)):
        raise off_the_rule(old.recurrence or "", new_wall)

    def place_of(wall: datetime) -> datetime:
        """Where one of the old times goes. In a list of days or hours, the others stay."""
        shifts = [timedelta(), _time_shift(old_wall, new_wall)] if text != recurrence else []
        stays = (
            wall + each
            for each in shifts
            if any(times_around(rule, new_wall, wall + each, wall + each))
        )
        return next(stays, None) or time_near(rule, new_wall, wall + shift) or new_wall

    first_times = islice(rule_times(old, old_start, old_start + HORIZON), MOST_IN_A_WEEK)
    start = min(new_wall, *map(place_of, first_times))
    text = restarted(text, new_wall, start)
    if (
        old_wall.date() == new_wall.date()
        and start.date() == old_start.date()
        and recurrence != old.recurrence
    ):
        text = old.recurrence or text  # it was spelled out only to be read from the occurrence
    text = _with_same_number(old, text, start, old_wall, new_wall)
    return structs.replace(new, start=start_text(new, start), recurrence=text)


def _time_shift(old_wall: datetime, new_wall: datetime) -> timedelta:
    return datetime.combine(old_wall, new_wall.time()) - old_wall


def _with_same_number(
    old: Event, recurrence: str, start: datetime, old_wall: datetime, new_wall: datetime
) -> str:
    """The moved rule, with an end that leaves as many occurrences after the moved one as before."""
    if not old.until or not old.recurrence:
        return recurrence
    old_start, rule = wall_of(old.start), read_rule(recurrence, start)
    if old_wall.date() == new_wall.date() and rule.is_once_a_day:
        return until_as_day(old, recurrence)
    old_rule = read_rule(old.recurrence, old_start)
    place = count_before(rule, start, new_wall) + 1
    if rule.count:
        return recurrence if place <= rule.count else with_end(recurrence, start, count=place)
    if len(rule.days.weekdays) < len(old_rule.days.weekdays):  # two weekdays have become one
        last = max(new_wall, wall_of(old.until))
    else:
        total = count_before(old_rule, old_start, wall_of(old.until).replace(microsecond=1))
        later = total - count_before(old_rule, old_start, old_wall) - 1
        last = nth_time(rule, start, place + later, start + HORIZON) or wall_of(old.until)
    return ending_at(recurrence, start, last)
