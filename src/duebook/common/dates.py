"""Reading the dates that people and models type, and the forms in which they are kept."""

import re
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from functools import cache, lru_cache
from zoneinfo import ZoneInfo

from duebook.common.errors import Code, Refusal
from duebook.common.text import quote, search_key

Moment = date | datetime
"""A day, which is the same everywhere, or an instant."""

WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
MONTHS = (
    *("january", "february", "march", "april", "may", "june"),
    *("july", "august", "september", "october", "november", "december"),
)
_FRENCH_MONTHS = (
    *("janvier", "fevrier", "mars", "avril", "mai", "juin"),
    *("juillet", "aout", "septembre", "octobre", "novembre", "decembre"),
)
EXAMPLES = "Write it as 2027-05-04, 2027-05-04T16:00, friday, tomorrow 9:30 or +3d."
FIRST_YEAR, LAST_YEAR = 1000, 9000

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
        ("lundi", "mardi", "mercredi", "jeudi", "vendredi", "samedi", "dimanche"),
        *([prefix + day for day in "一二三四五六日"] for prefix in ("周", "星期")),
    )
    for number, name in enumerate(names)
}
_CLOCK = re.compile(
    r"(?:^|[ ,]+|(?<=\d)t)(?:at? )?(\d{1,2})(?:[:h](\d\d)(?::00)?|h|(?= ?[ap]m)) ?([ap]m)?$"
)
_CHINESE_CLOCK = re.compile(r" ?(上午|下午)? ?(?<![\d:])(\d\d?)[点:](半|\d\d)?分?$")
_ISO_TIME = re.compile(
    r"\d{4}-?\d\d-?\d\d(?P<join>[t ])(?P<hour>\d\d)(:?\d\d(?P<seconds>:?\d\d([.,]\d+)?)?)?"
    r" ?(z|(?P<offset>[+-]\d\d)(:?\d\d){0,2})?"
)


def read_moment(text: str, now: datetime, day: date | None = None) -> Moment:
    """The day or instant that `text` names.

    A time with no offset is in the zone of `now`, and one with no day is on `day`, or else today.
    """
    try:
        moment = _read(" ".join(search_key(text[:100]).split()), now, day or now.date())
        if not FIRST_YEAR <= moment.year <= LAST_YEAR:
            raise ValueError
    except (ValueError, OverflowError, OSError):
        raise Refusal(
            Code.BAD_DATE, f"{quote(text)} could not be read as a date. {EXAMPLES}"
        ) from None
    if isinstance(moment, datetime) and moment.tzinfo is None:
        return moment.replace(tzinfo=now.tzinfo)
    return moment


def read_zone(name: str) -> ZoneInfo:
    """An IANA zone, in any case."""
    if zone := zone_names().get(name.strip().lower().replace(" ", "_")):
        return ZoneInfo(zone)
    raise Refusal(
        Code.BAD_ZONE,
        f"{quote(name)} is no time zone. Write it as Europe/Paris, Asia/Tokyo or UTC.",
    )


def local_zone() -> ZoneInfo:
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
    """`Tue 2027-01-05 16:00`: the weekday lets a reader notice a slip."""
    clock = f" {moment:%H:%M}" if isinstance(moment, datetime) else ""
    return f"{WEEKDAYS[moment.weekday()][:3].title()} {moment:%Y-%m-%d}{clock}"


def span(start: Moment, end: Moment | None) -> str:
    """`Tue 2027-01-05 16:00-17:00`, with the end's day only where it differs."""
    if isinstance(end, datetime) and end.date() == day_of(start):
        return f"{with_weekday(start)}-{end:%H:%M}"
    return with_weekday(start) + (f" to {with_weekday(end)}" if end else "")


def _read(text: str, now: datetime, day: date) -> Moment:
    if re.fullmatch(r"\d{11,13}(\.0+)?", text):
        return from_epoch(int(float(text)), UTC).astimezone(now.tzinfo)
    if iso := _ISO_TIME.fullmatch(text):
        behind = -int(iso["offset"] or 0)
        if not iso["seconds"] and (
            behind > 12 or (iso["join"] == " " and behind > int(iso["hour"]))
        ):
            raise Refusal(
                Code.BAD_DATE, f"{quote(text)} looks like two times. Give start and end apart."
            )
        return datetime.fromisoformat(re.sub(" (?=[z+-])", "", text).upper())
    if not text.isascii() and (said := _CHINESE_CLOCK.search(text)):
        minutes = "30" if said[3] == "半" else said[3] or "00"
        half = {"上午": "am", "下午": "pm"}.get(said[1], "")
        text = f"{text[: said.start()]} {said[2]}:{minutes}{half}"
    clock = _CLOCK.search(text)
    if not clock:
        return _read_day(text, now.date())
    hour, minute = int(clock[1]), int(clock[2] or 0)
    if clock[3]:
        if not 1 <= hour <= 12:
            raise ValueError
        hour = hour % 12 + (12 if clock[3] == "pm" else 0)
    if clock.start():
        day = _read_day(text[: clock.start()], now.date())
    return datetime.combine(day, time(hour, minute))


def _read_day(text: str, today: date) -> date:
    if text in _DAYS_AHEAD:
        return today + timedelta(_DAYS_AHEAD[text])
    if (weekday := _WEEKDAY_NAMES.get(re.sub("^(next|this) ", "", text))) is not None:
        first = today + timedelta(text.startswith("next "))
        return first + timedelta((weekday - first.weekday()) % 7)
    name, _, rest = text.partition(" ")
    if (weekday := _WEEKDAY_NAMES.get(name.rstrip(","))) is not None:
        if (day := _read_day(rest, today)).weekday() != weekday:
            raise Refusal(
                Code.BAD_DATE, f"{quote(text)} has the wrong weekday: that is {with_weekday(day)}."
            )
        return day
    if match := re.fullmatch(r"(?:\+|in )(\d+) ?(d|days?|w|weeks?)", text):
        return today + timedelta(int(match[1]) * (7 if match[2][0] == "w" else 1))
    if match := re.fullmatch(r"(\d{4})[-/.年](\d\d?)[-/.月](\d\d?)日?", text):
        return date(*map(int, match.groups()))
    if match := re.fullmatch(r"(\d\d?)[-/.](\d\d?)[-/.](\d{4})", text):
        smaller, larger = sorted(map(int, match.group(1, 2)))
        if 0 < smaller < larger <= 12:
            one, other = (
                f"{match[3]}-{a:02}-{b:02}" for a, b in [(smaller, larger), (larger, smaller)]
            )
            raise Refusal(Code.BAD_DATE, f"{quote(text)} is ambiguous. Write {one} or {other}.")
        return date(int(match[3]), smaller, larger)
    if re.fullmatch(r"\d{8}", text):
        return date.fromisoformat(text)
    return _read_named_month(text, today)


def _read_named_month(text: str, today: date) -> date:
    """`5 jan`, `January 5th, 2027`, `1er mars` or `3月1日`. With no year, the next such day."""
    day = r"(?P<day>\d\d?)(?:st|nd|rd|th|er)?"
    month, year = r"(?P<month>[a-z]{3,})\.?", r"(,? \d{4})?"
    if chinese := re.fullmatch(r"0?([1-9]|1[0-2])月(\d\d?)[日号]", text):
        text = f"{chinese[2]} {MONTHS[int(chinese[1]) - 1]}"
    match = re.fullmatch(f"{day} {month}{year}", text) or re.fullmatch(f"{month} {day}{year}", text)
    if not match:
        raise ValueError
    is_named = [name.startswith(match["month"]) for name in MONTHS]
    is_named += [name == match["month"] for name in _FRENCH_MONTHS]
    number = is_named.index(True) % 12 + 1
    has_passed = (number, int(match["day"])) < (today.month, today.day)
    return date(
        int(match[3][-4:]) if match[3] else today.year + has_passed, number, int(match["day"])
    )
