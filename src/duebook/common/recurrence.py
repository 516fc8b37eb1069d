"""Recurrence rules (RFC 5545, section 3.3.10), on a wall clock that knows no zone.

Days, weeks, months and years are numbered, so a window is reached by arithmetic however long ago
the series began, and the work is bounded by the window even for a rule that never matches.
"""

import re
from calendar import isleap, monthrange
from collections.abc import Iterator
from datetime import date, datetime, time
from functools import lru_cache
from itertools import product

from msgspec import Struct

from duebook.common.errors import Code, Refusal
from duebook.common.text import quote

WORDS = ("daily", "weekly", "monthly", "yearly")
DAY_CODES = ("MO", "TU", "WE", "TH", "FR", "SA", "SU")
MINUTES_IN = {"HOURLY": 60, "MINUTELY": 1}
RANGES = {
    "INTERVAL": (1, 100_000),
    "COUNT": (1, 100_000),
    "BYMONTH": (1, 12),
    "BYWEEKNO": (-53, 53),
    "BYYEARDAY": (-366, 366),
    "BYMONTHDAY": (-31, 31),
    "BYSETPOS": (-366, 366),
    "BYHOUR": (0, 23),
    "BYMINUTE": (0, 59),
    "BYSECOND": (0, 59),
}
Numbers = tuple[int, ...]


class Days(Struct, frozen=True, cache_hash=True):
    """Which days of each period a rule picks. An empty filter lets all pass."""

    period: str
    week_start: int
    months: Numbers
    weeks: Numbers
    year_days: Numbers
    month_days: Numbers
    weekdays: frozenset[tuple[int, int]]
    """Each with its rank in the month or year, or 0 for all of them."""


class Rule(Struct, frozen=True):
    days: Days
    interval: int
    step: int
    """Minutes, for an hourly or minutely rule."""
    hours: Numbers
    minutes: Numbers
    second: int | None
    positions: Numbers
    count: int | None
    until: datetime | None


def bad_rule(text: str, cause: str) -> Refusal:
    return Refusal(
        Code.BAD_RECURRENCE,
        f"The recurrence {quote(text)} {cause}. Write {', '.join(WORDS)}, or a rule such as "
        "FREQ=WEEKLY;INTERVAL=2;BYDAY=FR;COUNT=10.",
    )


def tidy(text: str) -> str:
    """A word in lower case, or a rule in upper case."""
    text = "".join(text.split()).upper().removeprefix("RRULE:").strip(";")
    return text.lower() if text.lower() in WORDS else text


def as_rule(recurrence: str, start: date) -> str:
    """What a word means. Unlike a bare rule, it falls on the last day of a month too short."""
    if recurrence == "monthly" and start.day > 28:
        days = ",".join(map(str, range(28, start.day + 1)))
        return f"FREQ=MONTHLY;BYMONTHDAY={'-1' if start.day == 31 else f'{days};BYSETPOS=-1'}"
    if recurrence == "yearly" and (start.month, start.day) == (2, 29):
        return "FREQ=YEARLY;BYMONTH=2;BYMONTHDAY=-1"
    return f"FREQ={recurrence.upper()}" if recurrence in WORDS else recurrence


def with_month(recurrence: str, start: date) -> str:
    """Calendars disagree on a yearly BYMONTHDAY with no month, so the start's is spelt out."""
    is_open = "FREQ=YEARLY" in recurrence and "BYMONTHDAY=" in recurrence
    if not is_open or re.search("BYMONTH=|BYYEARDAY|BYWEEKNO", recurrence):
        return recurrence
    if re.search(rf"\d({'|'.join(DAY_CODES)})", recurrence):
        raise bad_rule(recurrence, "needs BYMONTH, to have both BYMONTHDAY and a numbered BYDAY")
    return f"{recurrence};BYMONTH={start.month}"


def read_rule(recurrence: str, start: date) -> Rule:
    try:
        return _read(as_rule(recurrence, start), start.month, start.day, start.weekday())
    except ValueError as error:
        raise bad_rule(recurrence, str(error)) from None


@lru_cache(4096)
def _parts(text: str) -> dict[str, str]:
    if len(text) > 4000 or not re.fullmatch(r"[A-Z]+=[^;=]+(;[A-Z]+=[^;=]+)*", text):
        raise ValueError("could not be read")
    parts = dict(part.split("=") for part in text.split(";"))
    if len(parts) <= text.count(";"):
        raise ValueError("has a part twice")
    for name in parts.keys() - {*RANGES, "FREQ", "UNTIL", "BYDAY", "WKST"}:
        raise ValueError(f"has the unknown part {quote(name, 20)}")
    frequency = parts.get("FREQ", "")
    if frequency == "SECONDLY" or "," in parts.get("BYSECOND", ""):
        raise ValueError("repeats within a minute (SECONDLY or BYSECOND), which is too often")
    if frequency.lower() not in WORDS and frequency not in MINUTES_IN:
        raise ValueError("needs a FREQ from MINUTELY to YEARLY")
    if parts.get("WKST", "MO") not in DAY_CODES:
        raise ValueError("has a WKST that is no day")
    if "COUNT" in parts and "UNTIL" in parts:
        raise ValueError("has both COUNT and UNTIL")
    if "BYWEEKNO" in parts and frequency != "YEARLY":
        raise ValueError("has BYWEEKNO, which needs FREQ=YEARLY")
    if "BYSETPOS" in parts and frequency in MINUTES_IN:
        raise ValueError("has BYSETPOS, which needs FREQ=DAILY or longer")
    return parts


def _numbers(name: str, text: str) -> Numbers:
    low, high = RANGES[name]
    items = text.split(",") if name.startswith("BY") else [text]
    found = {int(it) if re.fullmatch(r"[+-]?[0-9]{1,6}", it) else high + 1 for it in items}
    if min(found) < low or max(found) > high or (low and 0 in found):
        raise ValueError(f"has a {name} that is not from {low} to {high:,}{', less 0' * (low < 0)}")
    return tuple(sorted(found))


def _weekday(code: str, may_rank: bool) -> tuple[int, int]:
    match = re.fullmatch(rf"([+-]?[1-9][0-9]?)?({'|'.join(DAY_CODES)})", code)
    if not match:
        raise ValueError(f"has the BYDAY {quote(code, 20)}, which is no day like MO or -1FR")
    if match[1] and not may_rank:
        raise ValueError("has a numbered BYDAY, which needs MONTHLY, or YEARLY without BYWEEKNO")
    return DAY_CODES.index(match[2]), int(match[1] or 0)


def _until(text: str) -> datetime:
    try:
        return datetime.fromisoformat(text if "T" in text else f"{text}T235959")
    except ValueError:
        raise ValueError("has an UNTIL that is no date like 20271231") from None


@lru_cache(4096)
def _read(text: str, month: int, day: int, weekday: int) -> Rule:
    """What the rule leaves open comes from the day on which the series starts."""
    parts = _parts(text)
    numbers = {name: _numbers(name, parts[name]) for name in parts if name in RANGES}
    frequency, weeks = parts["FREQ"], numbers.get("BYWEEKNO", ())
    may_rank = frequency in ("MONTHLY", "YEARLY") and not weeks
    weekdays = {_weekday(it, may_rank) for it in parts.get("BYDAY", "").split(",") if it}
    if not (weekdays or "BYMONTHDAY" in numbers or "BYYEARDAY" in numbers):
        if frequency == "WEEKLY" or weeks:
            weekdays = {(weekday, 0)}
        elif may_rank:
            numbers["BYMONTHDAY"] = (day,)
            numbers.setdefault("BYMONTH", (month,) if frequency == "YEARLY" else ())
    days = Days(
        "DAILY" if frequency in MINUTES_IN else frequency,
        DAY_CODES.index(parts.get("WKST", "MO")),
        numbers.get("BYMONTH", ()),
        weeks,
        numbers.get("BYYEARDAY", ()),
        numbers.get("BYMONTHDAY", ()),
        frozenset(weekdays),
    )
    return Rule(
        days,
        interval=numbers.get("INTERVAL", (1,))[0],
        step=MINUTES_IN.get(frequency, 0),
        hours=numbers.get("BYHOUR", ()),
        minutes=numbers.get("BYMINUTE", ()),
        second=numbers.get("BYSECOND", (None,))[0],
        positions=numbers.get("BYSETPOS", ()),
        count=numbers.get("COUNT", (None,))[0],
        until=_until(parts["UNTIL"]) if "UNTIL" in parts else None,
    )


def expand(rule: Rule, start: datetime, low: datetime, high: datetime) -> Iterator[datetime]:
    """The rule's times from `low` to `high`, in order. COUNT and UNTIL are left to the caller."""
    low = max(low, start)
    days, stride = rule.days, 1 if rule.step else rule.interval
    origin, first = _period(days, start), _period(days, low)
    second = start.second if rule.second is None else rule.second
    minutes = rule.minutes or (start.minute,)
    times = [time(h, m, second) for h in rule.hours or (start.hour,) for m in minutes]
    for period in range(first + (origin - first) % stride, _period(days, high) + 1, stride):
        picked = _days_of(days, period)
        if not picked:
            continue
        if rule.step:
            since = ((origin - period) * 1440 + start.hour * 60 + start.minute) // rule.step
            times = _times_of(rule, since % rule.interval, minutes, second)
        if rule.positions:
            size = len(picked) * len(times)
            places = sorted({(n - (n > 0)) % size for n in rule.positions if abs(n) <= size})
            pairs = [(picked[n // len(times)], times[n % len(times)]) for n in places]
        else:
            pairs = product(picked, times)
        for day, clock in pairs:
            if (wall := datetime.combine(day, clock)) > high:
                return
            if wall >= low:
                yield wall


@lru_cache(2048)
def _times_of(rule: Rule, phase: int, minutes: Numbers, second: int) -> list[time]:
    """One day of an hourly or minutely rule, which first falls `phase` steps after midnight."""
    steps = range(phase, 1440 // rule.step, rule.interval)
    if rule.step == 60:
        found = [(hour, minute) for hour in steps for minute in minutes]
    else:
        found = [divmod(n, 60) for n in steps if not rule.minutes or n % 60 in rule.minutes]
    return [time(h, m, second) for h, m in found if not rule.hours or h in rule.hours]


def _first_week(year: int, week_start: int) -> int:
    """The ordinal of the day that opens week 1, which is the week of 4 January."""
    fourth = date(year, 1, 4)
    return fourth.toordinal() - (fourth.weekday() - week_start) % 7


def _period(days: Days, day: date) -> int:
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
    if days.period == "DAILY":
        spans = [(period, 1)]
    elif days.period == "WEEKLY":
        spans = [(period * 7 + 1 + days.week_start, 7)]
    elif days.weeks:
        first, after = (_first_week(year, days.week_start) for year in (period, period + 1))
        count = (after - first) // 7
        weeks = {(n - (n > 0)) % count for n in days.weeks if abs(n) <= count}
        spans = [(first + 7 * week, 7) for week in sorted(weeks)]
    else:
        is_month = days.period == "MONTHLY"
        year = period // 12 if is_month else period
        months = [period % 12 + 1] if is_month else days.months or range(1, 13)
        spans = [(date(year, m, 1).toordinal(), monthrange(year, m)[1]) for m in months]
    every = (date.fromordinal(first + n) for first, size in spans for n in range(size))
    return [day for day in every if _passes(days, day)]


def _passes(days: Days, day: date) -> bool:
    if days.months and day.month not in days.months:
        return False
    # Each place is counted from the start, and from the end.
    in_month = (day.day, day.day - monthrange(day.year, day.month)[1] - 1)
    if days.month_days and not any(n in days.month_days for n in in_month):
        return False
    number = day.toordinal() - date(day.year, 1, 1).toordinal() + 1
    in_year = (number, number - 366 - isleap(day.year))
    if days.year_days and not any(n in days.year_days for n in in_year):
        return False
    forwards, backwards = in_month if days.period == "MONTHLY" or days.months else in_year
    ranks = (0, (forwards + 6) // 7, backwards // 7)
    return not days.weekdays or any((day.weekday(), rank) in days.weekdays for rank in ranks)
