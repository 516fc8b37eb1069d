"""The times that a recurrence rule gives, on a wall clock that knows no zone.

Days, weeks, months and years are numbered, so a window is reached by arithmetic however long ago
the series began, and the work is bounded by the window even for a rule that never matches.
"""

from bisect import bisect_left
from calendar import isleap, monthrange
from collections.abc import Iterable, Iterator, Sequence
from datetime import date, datetime, time, timedelta
from functools import lru_cache
from math import gcd, lcm

from msgspec import Struct

from duebook.common.effort import spend
from duebook.common.recurrence import Days, Numbers, Rule

MINUTES_IN_DAY = 24 * 60


class _Period(Struct, gc=False):
    """What a rule gives in one day, week, month or year."""

    days: Sequence[date]
    times: Sequence[time]
    kept: Sequence[int]
    """Which of the pairs of a day and a time BYSETPOS keeps, counted from 0."""

    def wall(self, pair: int) -> datetime:
        day, time_of_day = divmod(pair, len(self.times))
        return datetime.combine(self.days[day], self.times[time_of_day])

    def count_before(self, wall: datetime) -> int:
        return bisect_left(self.kept, wall, key=self.wall)


_EMPTY = _Period((), (), ())


def expand(rule: Rule, start: datetime, low: datetime, high: datetime) -> Iterator[datetime]:
    """The rule's times from `low` to `high`, in order. COUNT and UNTIL are left to the caller."""
    return times_around(rule, start, max(low, start), high)


def times_around(rule: Rule, start: datetime, low: datetime, high: datetime) -> Iterator[datetime]:
    """As `expand`, with the times before `start` too."""
    numbers = _period_numbers(rule, start, low, high)
    if rule.is_once_a_day and not rule.positions:  # most rules, so they have a faster way
        (time_of_day,) = _times_of_day(rule, start.time(), 0)
        if rule.days.is_every_day:
            return _daily_times(numbers, time_of_day, low, high)
        days = (day for number in numbers for day in _picked_days(rule, number))
        walls = (datetime.combine(day, time_of_day) for day in days)
        return (wall for wall in walls if low <= wall <= high)
    return _times_in(rule, start, numbers, low, high)


def _daily_times(
    ordinals: range, time_of_day: time, low: datetime, high: datetime
) -> Iterator[datetime]:
    """No day is tried in vain, so this spends no effort."""
    if not ordinals:
        return
    first = datetime.combine(date.fromordinal(ordinals.start), time_of_day)
    for days in range(0, ordinals.stop - ordinals.start, ordinals.step):
        if low <= (wall := first + timedelta(days)) <= high:
            yield wall


def _times_in(
    rule: Rule, start: datetime, numbers: range, low: datetime, high: datetime
) -> Iterator[datetime]:
    for number in numbers:
        period = _period(rule, start, number)
        too_early = period.count_before(low) if number == numbers.start else 0
        for pair in period.kept[too_early:]:
            wall = period.wall(pair)
            if wall > high:
                return
            yield wall


@lru_cache(1024)
def nth_time(rule: Rule, start: datetime, place: int, high: datetime) -> datetime | None:
    """The rule's time at this place, where 1 is the first. None if that is after `high`."""
    most_in_a_day = len(rule.hours or [0]) * len(rule.minutes or [0])
    if not rule.step_minutes and place > ((high - start).days + 2) * most_in_a_day:
        return None
    numbers = _period_numbers(rule, start, start, high)
    to_pass = place - 1 + _period(rule, start, numbers.start).count_before(start)
    cycle = _cycle(rule)
    if cycle and cycle < min(place, len(numbers)):
        in_cycle = _count(rule, start, numbers[:cycle])
        if not in_cycle:
            return None
        cycles, to_pass = divmod(to_pass, in_cycle)
        numbers = numbers[cycles * cycle :]
    for number in numbers:
        period = _period(rule, start, number)
        if to_pass < len(period.kept):
            wall = period.wall(period.kept[to_pass])
            return wall if wall <= high else None
        to_pass -= len(period.kept)
    return None


def count_before(rule: Rule, start: datetime, wall: datetime) -> int:
    """How many times the rule gives from its start to just before `wall`."""
    numbers = _period_numbers(rule, start, start, wall)
    count = _period(rule, start, numbers[-1]).count_before(wall)
    count -= _period(rule, start, numbers[0]).count_before(start)
    whole = numbers[:-1]
    cycle = _cycle(rule)
    if cycle and cycle < len(whole):
        cycles, rest = divmod(len(whole), cycle)
        count += cycles * _count(rule, start, whole[:cycle])
        whole = whole[:rest]
    return count + _count(rule, start, whole)


def _count(rule: Rule, start: datetime, numbers: range) -> int:
    return sum(len(_period(rule, start, number).kept) for number in numbers)


def _cycle(rule: Rule) -> int | None:
    """After how many of its periods a rule repeats itself. None if months or years matter."""
    days = rule.days
    if days.period in ("MONTHLY", "YEARLY") or days.months or days.month_days or days.year_days:
        return None
    cycle = 7 if days.period == "DAILY" and days.weekdays else 1
    if rule.step_minutes:
        steps_in_day = MINUTES_IN_DAY // rule.step_minutes
        return lcm(cycle, rule.interval // gcd(rule.interval, steps_in_day))
    return cycle


def _period_numbers(rule: Rule, start: datetime, low: datetime, high: datetime) -> range:
    """The periods from `low` to `high` in which the rule's interval lets it fall."""
    # The period of an hourly or minutely rule is the day, and its interval counts steps.
    stride = 1 if rule.step_minutes else rule.interval
    origin, first = _period_number(rule.days, start), _period_number(rule.days, low)
    return range(first + (origin - first) % stride, _period_number(rule.days, high) + 1, stride)


def _picked_days(rule: Rule, number: int) -> Sequence[date]:
    spend(rule.steps_per_period)
    if rule.days.period != "DAILY":
        return _days_of(rule.days, number)
    day = date.fromordinal(number)
    return (day,) if _passes_filters(rule.days, day) else ()


def _period(rule: Rule, start: datetime, number: int) -> _Period:
    days = _picked_days(rule, number)
    if not days:
        return _EMPTY
    first_step = 0
    if rule.step_minutes:
        to_start = (start.toordinal() - number) * MINUTES_IN_DAY + start.hour * 60 + start.minute
        first_step = to_start // rule.step_minutes % rule.interval
        if first_step * rule.step_minutes >= MINUTES_IN_DAY:
            return _EMPTY
    times = _times_of_day(rule, start.time(), first_step)
    pairs = len(days) * len(times)
    return _Period(days, times, _indexes(rule.positions, pairs) if rule.positions else range(pairs))


@lru_cache(1024)
def _indexes(positions: Numbers, size: int) -> list[int]:
    """Positions among `size` things (1 is the first, -1 the last), as sorted indexes from 0."""
    spend(len(positions) // 10)
    in_range = [position for position in positions if abs(position) <= size]
    return sorted({position - 1 if position > 0 else size + position for position in in_range})


@lru_cache(2048)
def _times_of_day(rule: Rule, start: time, first_step: int) -> list[time]:
    """One day of a rule. An hourly or minutely one begins `first_step` steps after midnight."""
    minutes = rule.minutes or (start.minute,)
    if rule.step_minutes == 1:
        of_day = range(first_step, MINUTES_IN_DAY, rule.interval)
    else:
        hours = range(first_step, 24, rule.interval) if rule.step_minutes else rule.hours
        of_day = [hour * 60 + minute for hour in hours or (start.hour,) for minute in minutes]
    spend(len(of_day) // 20)
    clock = _every_minute(start.second if rule.second is None else rule.second)
    hours, minutes = set(rule.hours or range(24)), set(rule.minutes or range(60))
    return [clock[each] for each in of_day if each // 60 in hours and each % 60 in minutes]


@lru_cache(60)
def _every_minute(second: int) -> list[time]:
    return [time(*divmod(minute, 60), second) for minute in range(MINUTES_IN_DAY)]


def _first_week(year: int, week_start: int) -> int:
    """The ordinal of the day that opens week 1, which is the week of 4 January."""
    fourth = date(year, 1, 4)
    return fourth.toordinal() - (fourth.weekday() - week_start) % 7


def _period_number(days: Days, day: date) -> int:
    """The running number of the day, week, month or year that holds `day`."""
    if days.period == "DAILY":
        return day.toordinal()
    if days.period == "WEEKLY":
        return (day.toordinal() - 1 - days.week_start) // 7
    if days.period == "MONTHLY":
        return day.year * 12 + day.month - 1
    if days.weeks:  # a week belongs to the year of its fourth day
        fourth = day.toordinal() - (day.weekday() - days.week_start) % 7 + 3
        return date.fromordinal(fourth).year
    return day.year


@lru_cache(8192)
def _days_of(days: Days, period: int) -> list[date]:
    """The days that a rule picks in one week, month or year."""
    candidates = [date.fromordinal(ordinal) for ordinal in _candidates(days, period)]
    spend(1 + len(candidates))
    return [day for day in candidates if _passes_filters(days, day)]


def _candidates(days: Days, period: int) -> Iterable[int]:
    """The ordinals of the days worth trying in one week, month or year, in order."""
    if days.period == "WEEKLY":
        return _on_weekdays(days, period * 7 + 1 + days.week_start, 7)
    if days.period == "MONTHLY":
        return _in_month(days, period // 12, period % 12 + 1)
    if days.weeks:
        first = _first_week(period, days.week_start)
        weeks = _indexes(days.weeks, (_first_week(period + 1, days.week_start) - first) // 7)
        return (day for week in weeks for day in _on_weekdays(days, first + 7 * week, 7))
    return (day for month in days.months or range(1, 13) for day in _in_month(days, period, month))


def _in_month(days: Days, year: int, month: int) -> Iterable[int]:
    first, length = date(year, month, 1).toordinal(), _days_in_month(year, month)
    if days.month_days:
        return [first + index for index in _indexes(days.month_days, length)]
    return _on_weekdays(days, first, length)


def _on_weekdays(days: Days, first: int, length: int) -> list[int]:
    """Of a run of ordinals, those on the rule's weekdays. Ordinal 1 is a Monday."""
    weekdays = {weekday for weekday, _ in days.weekdays} or range(7)
    return [day for day in range(first, first + length) if (day - 1) % 7 in weekdays]


@lru_cache(2048)
def _days_in_month(year: int, month: int) -> int:
    return monthrange(year, month)[1]


def _passes_filters(days: Days, day: date) -> bool:
    if days.months and day.month not in days.months:
        return False
    if days.month_days and not _is_among(_place_in_month(day), days.month_days):
        return False
    if days.year_days and not _is_among(_place_in_year(day), days.year_days):
        return False
    if not days.weekdays:
        return True
    weekday = day.weekday()
    if (weekday, 0) in days.weekdays:
        return True
    if days.period in ("DAILY", "WEEKLY"):
        return False
    ranks_in_month = days.period == "MONTHLY" or days.months
    forwards, backwards = _place_in_month(day) if ranks_in_month else _place_in_year(day)
    return not days.weekdays.isdisjoint([(weekday, (forwards + 6) // 7), (weekday, backwards // 7)])


def _is_among(place: tuple[int, int], numbers: Numbers) -> bool:
    return place[0] in numbers or place[1] in numbers


def _place_in_month(day: date) -> tuple[int, int]:
    """Counted both ways: the last of January is 31, and also -1."""
    return day.day, day.day - _days_in_month(day.year, day.month) - 1


def _place_in_year(day: date) -> tuple[int, int]:
    place = day.toordinal() - date(day.year, 1, 1).toordinal() + 1
    return place, place - (367 if isleap(day.year) else 366)
