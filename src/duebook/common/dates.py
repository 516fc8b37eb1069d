"""Reading the dates that people and models type, and the forms in which they are kept."""

import os
import re
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from functools import cache, lru_cache
from pathlib import Path
from zoneinfo import ZoneInfo

from duebook.common.errors import Code, Refusal
from duebook.common.text import quote, search_key

Moment = date | datetime
"""A day, which is the same everywhere, or an instant."""

WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
MONTHS = (
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
)
FRENCH_WEEKDAYS = ("lundi", "mardi", "mercredi", "jeudi", "vendredi", "samedi", "dimanche")
FRENCH_MONTHS = (
    "janvier",
    "février",
    "mars",
    "avril",
    "mai",
    "juin",
    "juillet",
    "août",
    "septembre",
    "octobre",
    "novembre",
    "décembre",
)
EXAMPLES = "Write it as 2027-05-04, 2027-05-04T16:00, friday, tomorrow 9:30 or +3d."
FIRST_YEAR, LAST_YEAR = 1000, 9000
SYSTEM_ZONE = Path("/etc/localtime")
SOMEDAY = "9999-12-31"
"""The start of a task that is put off with no date."""

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_DAYS_AHEAD = {
    "yesterday": -1,
    "today": 0,
    "tomorrow": 1,
    "hier": -1,
    "aujourd'hui": 0,
    "aujourd\N{RIGHT SINGLE QUOTATION MARK}hui": 0,
    "demain": 1,
    "昨天": -1,
    "今天": 0,
    "明天": 1,
    "后天": 2,
}
_WEEKDAY_NAMES = {
    name: number
    for names in (
        WEEKDAYS,
        [day[:3] for day in WEEKDAYS],
        FRENCH_WEEKDAYS,
        [f"周{day}" for day in "一二三四五六日"],
        [f"星期{day}" for day in "一二三四五六日"],
    )
    for number, name in enumerate(names)
}
_NEXT_WEEK = ("next week", "la semaine prochaine", "semaine prochaine", "下周", "下星期")
_NEXT_MONTH = ("next month", "le mois prochain", "mois prochain", "下个月", "下月")
_UNITS = {
    name: unit
    for unit, names in {
        "minute": "min mins minute minutes 分钟",
        "hour": "h hr hrs hour hours heure heures 小时",
        "day": "d day days j jour jours 天",
        "week": "w week weeks semaine semaines 周 星期",
        "month": "m mo month months mois 月",
        "year": "y year years an ans 年",
    }.items()
    for name in names.split()
}
_SECONDS_IN = {"minute": 60, "hour": 3600}
_DAYS_IN = {"day": 1, "week": 7}
_MONTHS_IN = {"month": 1, "year": 12}
_CLOCK = (
    r"(?:^|[ ,]+|(?<=\d)t)(?:at? )?"
    r"(?P<hour>\d{1,2})(?:[:h](?P<minute>\d\d)(?::00)?|h|(?= ?[ap]m)) ?(?P<half>[ap]m)?$"
)
_CHINESE_CLOCK = r" ?(?P<half>上午|下午)? ?(?<![\d:])(?P<hour>\d\d?)[点:](?P<minute>半|\d\d)?分?$"
_ISO_TIME = (
    r"\d{4}-?\d\d-?\d\d(?P<join>[t ])(?P<hour>\d\d)(:?\d\d(?P<seconds>:?\d\d([.,]\d+)?)?)?"
    r" ?(z|(?P<offset>[+-]\d\d)(:?\d\d){0,2})?"
)


def read_moment(text: str, now: datetime, day: date | None = None) -> Moment:
    """The day or instant that `text` names.

    A time with no offset is in the zone of `now`, and one with no day is on `day`, or else today.
    """
    try:
        normalized = " ".join(search_key(text[:100]).split())
        moment = _read_day_or_time(normalized, now, day or now.date())
        if not FIRST_YEAR <= moment.year <= LAST_YEAR:
            raise ValueError
    except (ValueError, OverflowError, OSError):
        raise Refusal(
            Code.BAD_DATE, f"{quote(text)} could not be read as a date. {EXAMPLES}"
        ) from None
    if isinstance(moment, datetime) and moment.tzinfo is None:
        return moment.replace(tzinfo=now.tzinfo)
    return moment


def read_start(text: str, now: datetime) -> str:
    """A task's start in its stored form."""
    if search_key(text[:100]).strip() in (SOMEDAY, "someday", "un jour", "以后", "将来"):
        return SOMEDAY
    return stored(read_moment(text, now))


def read_zone(name: str) -> ZoneInfo:
    """The IANA zone with this name, in upper or lower case."""
    if zone := zone_names().get(name.strip().lower().replace(" ", "_")):
        return ZoneInfo(zone)
    raise Refusal(
        Code.BAD_ZONE,
        f"{quote(name)} is not a time zone. Write it as Europe/Paris, Asia/Tokyo or UTC.",
    )


def local_zone() -> ZoneInfo:
    # Importing tzlocal slows a short command by 8%, so it is left for all but the plain cases.
    with suppress(OSError, LookupError, ValueError):
        if name := os.environ.get("TZ"):
            return ZoneInfo(name)
        name = str(SYSTEM_ZONE.readlink()).rpartition("/zoneinfo/")[2]
        if str(SYSTEM_ZONE.resolve()).endswith(f"/zoneinfo/{name}"):  # no alias, and no `posix/`
            return ZoneInfo(name)
    import tzlocal

    try:
        return tzlocal.get_localzone()
    except (LookupError, ValueError) as error:
        raise Refusal(
            Code.BAD_SETTING, "This machine's time zone is unknown. Set TZ, as in TZ=Europe/Paris."
        ) from error


@cache
def zone_names() -> dict[str, str]:
    from importlib.resources import files

    # The package's list is the same on every machine that shares the book.
    return {name.lower(): name for name in (files("tzdata") / "zones").read_text("utf-8").split()}


def zone_or_none(name: str) -> ZoneInfo | None:
    """A browser may know a zone that is newer than our list. It then gets the book's."""
    known = zone_names().get(name.lower())
    return ZoneInfo(known) if known else None


def stored(moment: Moment) -> str:
    """A day as 2027-05-04 and an instant in UTC, so that both sort as text."""
    if isinstance(moment, datetime):
        return moment.astimezone(UTC).isoformat(timespec="seconds").replace("+00:00", "Z")
    return moment.isoformat()


def from_iso(text: str) -> Moment:
    return datetime.fromisoformat(text) if "T" in text else date.fromisoformat(text)


def day_of(moment: Moment) -> date:
    return moment.date() if isinstance(moment, datetime) else moment


def from_epoch(milliseconds: int, zone: tzinfo) -> datetime:
    return from_seconds(milliseconds // 1000, zone)


@lru_cache(4096)  # the occurrences in a window mostly share a few round hours
def from_seconds(seconds: float, zone: tzinfo) -> datetime:
    # On Windows, `fromtimestamp` fails before 1970.
    return (_EPOCH + timedelta(0, seconds)).astimezone(zone)


def with_weekday(moment: Moment) -> str:
    """`Tue 2027-01-05 16:00`: the weekday lets a reader notice a mistake."""
    clock = f" {moment:%H:%M}" if isinstance(moment, datetime) else ""
    return f"{WEEKDAYS[moment.weekday()][:3].title()} {moment:%Y-%m-%d}{clock}"


def span(start: Moment, end: Moment | None) -> str:
    """`Tue 2027-01-05 16:00-17:00`, with the end's day only where it differs."""
    if isinstance(end, datetime) and end.date() == day_of(start):
        return f"{with_weekday(start)}-{end:%H:%M}"
    return with_weekday(start) + (f" to {with_weekday(end)}" if end else "")


def _read_day_or_time(text: str, now: datetime, day: date) -> Moment:
    """Like the readers below, it raises ValueError for what it cannot read."""
    if re.fullmatch(r"\d{11,13}(\.0+)?", text):  # epoch milliseconds
        return from_epoch(int(float(text)), UTC).astimezone(now.tzinfo)
    if iso := re.fullmatch(_ISO_TIME, text):
        return _read_iso_time(iso)
    if (ahead := _read_span(text)) and ahead[1] in _SECONDS_IN:
        # In UTC, so that two hours are two hours when the clocks change.
        later = now.astimezone(UTC) + timedelta(seconds=ahead[0] * _SECONDS_IN[ahead[1]])
        return later.astimezone(now.tzinfo).replace(second=0, microsecond=0)
    if not text.isascii():
        text = _translate_chinese_clock(text)
    clock = re.search(_CLOCK, text)
    if not clock:
        return _read_day(text, now.date())
    hour, minute = int(clock["hour"]), int(clock["minute"] or 0)
    if clock["half"]:
        if not 1 <= hour <= 12:
            raise ValueError
        hour = hour % 12 + (12 if clock["half"] == "pm" else 0)
    if day_text := text[: clock.start()]:
        day = _read_day(day_text, now.date())
    return datetime.combine(day, time(hour, minute))


def _read_iso_time(iso: re.Match[str]) -> datetime:
    """Refuses `2027-05-04 09:00-10:00`, whose offset is more likely an end time."""
    text = iso.string
    hours_behind = -int(iso["offset"] or 0)
    is_impossible_offset = hours_behind > 12
    could_be_end = iso["join"] == " " and hours_behind > int(iso["hour"])
    if not iso["seconds"] and (is_impossible_offset or could_be_end):
        raise Refusal(
            Code.BAD_DATE,
            f"{quote(text)} looks like two times. Give the start and the end separately.",
        )
    return datetime.fromisoformat(re.sub(" (?=[z+-])", "", text).upper())


def _translate_chinese_clock(text: str) -> str:
    """`text`, with a final `下午3点半` written as `3:30pm`."""
    clock = re.search(_CHINESE_CLOCK, text)
    if not clock:
        return text
    minute = "30" if clock["minute"] == "半" else clock["minute"] or "00"
    half = {"上午": "am", "下午": "pm"}.get(clock["half"], "")
    return f"{text[: clock.start()]} {clock['hour']}:{minute}{half}"


def _read_day(text: str, today: date) -> date:
    if text in _DAYS_AHEAD:
        return today + timedelta(days=_DAYS_AHEAD[text])
    weekday = _WEEKDAY_NAMES.get(re.sub("^(next|this) ", "", text))
    if weekday is not None:
        earliest = today + timedelta(days=1) if text.startswith("next ") else today
        return earliest + timedelta(days=(weekday - earliest.weekday()) % 7)
    first_word, _, rest = text.partition(" ")
    weekday = _WEEKDAY_NAMES.get(first_word.rstrip(","))
    if weekday is not None:
        day = _read_day(rest, today)
        if day.weekday() != weekday:
            raise Refusal(
                Code.BAD_DATE, f"{quote(text)} has the wrong weekday: that is {with_weekday(day)}."
            )
        return day
    if text in _NEXT_WEEK:
        return today + timedelta(days=7 - today.weekday())
    if text in _NEXT_MONTH:
        return _months_later(today.replace(day=1), 1)
    if ahead := _read_span(text):
        return _days_later(today, *ahead)
    return _read_numeric_day(text) or _read_named_month(text, today)


def _read_span(text: str) -> tuple[int, str] | None:
    """The count and the unit of `+3d`, `in an hour`, `dans 2 mois` or `3天后`."""
    span = re.fullmatch(r"(?:\+|in |dans )(\d+|an? |une? ) ?([a-z]+)|(\d+) ?个?(\D+)后", text)
    if not span or (unit := _UNITS.get(span[2] or span[4])) is None:
        return None
    count = span[1] or span[3]
    return int(count) if count.isdecimal() else 1, unit


def _days_later(today: date, count: int, unit: str) -> date:
    if unit in _DAYS_IN:
        return today + timedelta(days=count * _DAYS_IN[unit])
    if unit in _MONTHS_IN:
        return _months_later(today, count * _MONTHS_IN[unit])
    raise ValueError


def _months_later(day: date, months: int) -> date:
    """The same day of the month, or the last one where that month is shorter."""
    year, month = divmod(day.year * 12 + day.month + months, 12)
    last = date(year, month + 1, 1) - timedelta(days=1)
    return last.replace(day=min(day.day, last.day))


def _read_numeric_day(text: str) -> date | None:
    """`2027/5/4`, `20270504`, or `25.12.2027` with its day and month in either order."""
    if year_first := re.fullmatch(r"(\d{4})[-/.年](\d\d?)[-/.月](\d\d?)日?", text):
        return date(*map(int, year_first.groups()))
    if year_last := re.fullmatch(r"(\d\d?)[-/.](\d\d?)[-/.](\d{4})", text):
        year = year_last[3]
        smaller, larger = sorted(map(int, year_last.group(1, 2)))
        if 0 < smaller < larger <= 12:
            one, other = f"{year}-{smaller:02}-{larger:02}", f"{year}-{larger:02}-{smaller:02}"
            raise Refusal(Code.BAD_DATE, f"{quote(text)} is ambiguous. Write {one} or {other}.")
        return date(int(year), smaller, larger)
    if re.fullmatch(r"\d{8}", text):
        return date.fromisoformat(text)
    return None


def _read_named_month(text: str, today: date) -> date:
    """`5 jan`, `January 5th, 2027`, `1er mars` or `3月1日`. With no year, the next such day."""
    if chinese := re.fullmatch(r"0?(?P<month>[1-9]|1[0-2])月(?P<day>\d\d?)[日号]", text):
        text = f"{chinese['day']} {MONTHS[int(chinese['month']) - 1]}"
    day_form = r"(?P<day>\d\d?)(?:st|nd|rd|th|er)?"
    month_form = r"(?P<month>[a-z]{3,})\.?"
    year_form = r"(?:,? (?P<year>\d{4}))?"
    day_first = re.fullmatch(f"{day_form} {month_form}{year_form}", text)
    match = day_first or re.fullmatch(f"{month_form} {day_form}{year_form}", text)
    if not match:
        raise ValueError
    month, day = _month_number(match["month"]), int(match["day"])
    if match["year"]:
        return date(int(match["year"]), month, day)
    has_passed = (month, day) < (today.month, today.day)
    return date(today.year + 1 if has_passed else today.year, month, day)


def _month_number(name: str) -> int:
    """The month with this English name, which may be cut short, or this French name."""
    for number, english in enumerate(MONTHS, 1):
        if english.startswith(name):
            return number
    return [search_key(french) for french in FRENCH_MONTHS].index(name) + 1
