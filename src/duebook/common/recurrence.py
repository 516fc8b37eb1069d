"""Reading recurrence rules (RFC 5545, section 3.3.10)."""

import re
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from functools import lru_cache

from msgspec import Struct

from duebook.common.dates import LAST_YEAR
from duebook.common.effort import spend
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
WORKING_DAYS = frozenset((weekday, 0) for weekday in range(5))
Numbers = tuple[int, ...]


class Days(Struct, frozen=True, cache_hash=True):
    """Which days of each period a rule picks. An empty filter excludes nothing."""

    period: str
    week_start: int
    months: Numbers
    weeks: Numbers
    year_days: Numbers
    month_days: Numbers
    weekdays: frozenset[tuple[int, int]]
    """Each with its rank in the month or year, or 0 for all of them."""

    @property
    def is_every_day(self) -> bool:
        has_filter = self.months or self.year_days or self.month_days or self.weekdays
        return self.period == "DAILY" and not has_filter


class Rule(Struct, frozen=True, cache_hash=True):
    days: Days
    interval: int
    step_minutes: int
    """60 for an hourly rule, 1 for a minutely one, and otherwise 0."""
    hours: Numbers
    minutes: Numbers
    second: int | None
    positions: Numbers
    """BYSETPOS: which of each period's times to keep."""
    count: int | None
    until: datetime | None
    steps_per_period: int
    """What one period costs of a call's effort. Long lists of numbers cost more."""

    @property
    def is_once_a_day(self) -> bool:
        return not self.step_minutes and len(self.hours) <= 1 and len(self.minutes) <= 1

    def until_in(self, zone: tzinfo | None) -> datetime | None:
        """UNTIL on the clock of a zone. One in the far future is no end."""
        until = self.until
        if until is None or until.year >= LAST_YEAR:
            return None
        if until.tzinfo and until.year > 1:  # converting year 1 can overflow
            until = until.astimezone(zone or UTC)
        return until.replace(tzinfo=None)

    def last_day(self, zone: tzinfo | None, time_of_day: time) -> date | None:
        """The last day that UNTIL leaves to a series which starts at this time of day."""
        until = self.until_in(zone)
        if until and self.is_once_a_day and until.time() < time_of_day and until.year > 1:
            until -= timedelta(days=1)
        return until.date() if until else None


def bad_rule(text: str, cause: str) -> Refusal:
    return Refusal(
        Code.BAD_RECURRENCE,
        f"The recurrence {quote(text)} {cause}. Write {', '.join(WORDS)}, or a rule such as "
        "FREQ=WEEKLY;INTERVAL=2;BYDAY=FR;COUNT=10.",
        field="recurrence",
    )


def tidy(text: str) -> str:
    """Normalise a recurrence: a word goes into lower case, and a rule into upper case."""
    rule = "".join(text.split()).upper().removeprefix("RRULE:").strip(";")
    if rule.lower() in WORDS:
        return rule.lower()
    # What is no rule at all stays as it was typed, for the refusal to quote.
    return text.strip() if rule and "=" not in rule else rule


def as_rule(recurrence: str, start: date) -> str:
    """A recurrence as an RFC 5545 rule.

    In a month too short for its day, `monthly` falls on the last day. FREQ=MONTHLY would skip it.
    """
    if recurrence == "monthly" and start.day == 31:
        return "FREQ=MONTHLY;BYMONTHDAY=-1"
    if recurrence == "monthly" and start.day > 28:
        days = ",".join(map(str, range(28, start.day + 1)))
        return f"FREQ=MONTHLY;BYMONTHDAY={days};BYSETPOS=-1"
    if recurrence == "yearly" and (start.month, start.day) == (2, 29):
        return "FREQ=YEARLY;BYMONTH=2;BYMONTHDAY=-1"
    return f"FREQ={recurrence.upper()}" if recurrence in WORDS else recurrence


def with_month(recurrence: str, start: date) -> str:
    """Add the start's month to a yearly BYMONTHDAY with none, which calendars read differently."""
    is_yearly_by_day = "FREQ=YEARLY" in recurrence and "BYMONTHDAY=" in recurrence
    if not is_yearly_by_day or re.search("BYMONTH=|BYYEARDAY|BYWEEKNO", recurrence):
        return recurrence
    if re.search(rf"\d({'|'.join(DAY_CODES)})", recurrence):
        raise bad_rule(recurrence, "needs BYMONTH, to have both BYMONTHDAY and a numbered BYDAY")
    return f"{recurrence};BYMONTH={start.month}"


def read_rule(recurrence: str, start: date) -> Rule:
    try:
        return _parse(as_rule(recurrence, start), start.month, start.day, start.weekday())
    except ValueError as error:
        raise bad_rule(recurrence, str(error)) from None


@lru_cache(4096)
def _split_parts(text: str) -> dict[str, str]:
    """A rule's values by name. A ValueError's message goes on from "The recurrence ..."."""
    if len(text) > 4000 or not re.fullmatch(r"[A-Z]+=[^;=]+(;[A-Z]+=[^;=]+)*", text):
        raise ValueError("could not be read")
    parts = dict(part.split("=") for part in text.split(";"))
    if len(parts) <= text.count(";"):
        raise ValueError("has a part twice")
    if unknown := parts.keys() - {*RANGES, "FREQ", "UNTIL", "BYDAY", "WKST"}:
        raise ValueError(f"has the unknown part {quote(min(unknown), 20)}")
    frequency = parts.get("FREQ", "")
    if frequency == "SECONDLY" or "," in parts.get("BYSECOND", ""):
        raise ValueError("repeats within a minute (SECONDLY or BYSECOND), which is too often")
    if frequency.lower() not in WORDS and frequency not in MINUTES_IN:
        raise ValueError("needs a FREQ from MINUTELY to YEARLY")
    if parts.get("WKST", "MO") not in DAY_CODES:
        raise ValueError("has a WKST that is not a day like MO")
    if "COUNT" in parts and "UNTIL" in parts:
        raise ValueError("has both COUNT and UNTIL")
    if "BYWEEKNO" in parts and frequency != "YEARLY":
        raise ValueError("has BYWEEKNO, which needs FREQ=YEARLY")
    if "BYSETPOS" in parts and frequency in MINUTES_IN:
        raise ValueError("has BYSETPOS, which needs FREQ=DAILY or longer")
    return parts


def _read_numbers(name: str, text: str) -> Numbers:
    low, high = RANGES[name]
    items = text.split(",") if name.startswith("BY") else [text]
    numbers: set[int] = set()
    for item in items:
        number = int(item) if re.fullmatch(r"[+-]?[0-9]{1,6}", item) else None
        if number is None or not low <= number <= high or (low < 0 and number == 0):
            except_zero = ", except 0" if low < 0 else ""
            raise ValueError(f"has a {name} that is not from {low} to {high:,}{except_zero}")
        numbers.add(number)
    return tuple(sorted(numbers))


def _read_weekday(code: str, may_rank: bool) -> tuple[int, int]:
    """`-1FR` as (4, -1): the weekday, and its rank or 0."""
    match = re.fullmatch(rf"([+-]?[1-9][0-9]?)?({'|'.join(DAY_CODES)})", code)
    if not match:
        raise ValueError(f"has the BYDAY {quote(code, 20)}, which is not a day like MO or -1FR")
    if match[1] and not may_rank:
        raise ValueError("has a numbered BYDAY, which needs MONTHLY, or YEARLY without BYWEEKNO")
    return DAY_CODES.index(match[2]), int(match[1] or 0)


def _read_until(text: str) -> datetime:
    try:
        return datetime.fromisoformat(text if "T" in text else f"{text}T235959")
    except ValueError:
        raise ValueError("has an UNTIL that is not a date like 20271231") from None


@lru_cache(4096)
def _parse(text: str, month: int, day: int, weekday: int) -> Rule:
    """Parse a rule. What it leaves open comes from the start's month, day and weekday."""
    spend(len(text) // 4)
    parts = _split_parts(text)
    numbers = {name: _read_numbers(name, parts[name]) for name in parts if name in RANGES}
    frequency, weeks = parts["FREQ"], numbers.get("BYWEEKNO", ())
    may_rank = frequency in ("MONTHLY", "YEARLY") and not weeks
    weekdays = {_read_weekday(code, may_rank) for code in parts.get("BYDAY", "").split(",") if code}
    if not (weekdays or "BYMONTHDAY" in numbers or "BYYEARDAY" in numbers):
        if frequency == "WEEKLY" or weeks:
            weekdays = {(weekday, 0)}
        elif may_rank:
            numbers["BYMONTHDAY"] = (day,)
            numbers.setdefault("BYMONTH", (month,) if frequency == "YEARLY" else ())
    days = Days(
        period="DAILY" if frequency in MINUTES_IN else frequency,
        week_start=DAY_CODES.index(parts.get("WKST", "MO")),
        months=numbers.get("BYMONTH", ()),
        weeks=weeks,
        year_days=numbers.get("BYYEARDAY", ()),
        month_days=numbers.get("BYMONTHDAY", ()),
        weekdays=frozenset(weekdays),
    )
    return Rule(
        days,
        interval=numbers.get("INTERVAL", (1,))[0],
        step_minutes=MINUTES_IN.get(frequency, 0),
        hours=numbers.get("BYHOUR", ()),
        minutes=numbers.get("BYMINUTE", ()),
        second=numbers.get("BYSECOND", (None,))[0],
        positions=numbers.get("BYSETPOS", ()),
        count=numbers.get("COUNT", (None,))[0],
        until=_read_until(parts["UNTIL"]) if "UNTIL" in parts else None,
        steps_per_period=1 + len(text) // 200,
    )
