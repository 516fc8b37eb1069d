"""An iCalendar file as nested parts that know their lines, and the zones that it names."""

import re
from collections.abc import Iterator
from datetime import UTC, date, datetime, timedelta, timezone, tzinfo
from itertools import islice
from zoneinfo import ZoneInfo

from icalendar.parser import Contentline, split_on_unescaped_comma
from icalendar.timezone.windows_to_olson import WINDOWS_TO_OLSON
from msgspec import Struct

from duebook.common.dates import Moment, zone_names
from duebook.common.recurrence import expand, read_rule, tidy
from duebook.common.text import quote
from duebook.formats.reading import damaged

DEEPEST = 10


class Line(Struct):
    value: str
    parameters: dict[str, str]


class Part(Struct):
    """A component. icalendar's own tree has no line numbers, and shares zones between files."""

    kind: str
    line: int
    lines: dict[str, list[Line]] = {}
    parts: "list[Part]" = []

    def all(self, name: str) -> list[Line]:
        return self.lines.get(name, [])

    def text(self, name: str) -> str:
        return next((line.value for line in self.all(name)), "")


def read_parts(text: str) -> list[Part]:
    """The file's calendars."""
    path, number = [Part("", 0)], 1
    for folded in re.split(r"\n(?![ \t\n])", text):
        line = re.sub(r"\n[ \t]?", "", folded)
        if line.strip() and (len(path) > 1 or line.strip().upper() == "BEGIN:VCALENDAR"):
            _take(path, line, number)
        number += folded.count("\n") + 1
    if len(path) > 1:
        raise damaged(path[-1].line, f"a {quote(path[-1].kind)} begins that has no END")
    if not path[0].parts:
        raise damaged(1, "there is no BEGIN:VCALENDAR")
    return path[0].parts


def _take(path: list[Part], line: str, number: int) -> None:
    try:
        name, parameters, value = Contentline(line).parts()
    except ValueError:
        raise damaged(number, f"{quote(line, 40)} is no NAME:VALUE line") from None
    name = name.upper()
    if name == "BEGIN":
        if len(path) > DEEPEST:
            raise damaged(number, f"parts are nested more than {DEEPEST} deep")
        path.append(Part(value.strip().upper(), number))
        path[-2].parts.append(path[-1])
    elif name != "END":
        given: dict[str, str | list[str]] = dict(parameters)
        texts = {key: it if isinstance(it, str) else ",".join(it) for key, it in given.items()}
        is_list = name == "CATEGORIES"  # split before unescaping, so that a name keeps its comma
        values = split_on_unescaped_comma(Contentline(line).raw_parts()[2]) if is_list else [value]
        path[-1].lines.setdefault(name, []).extend(Line(each, texts) for each in values)
    elif (part := path.pop()).kind != value.strip().upper():
        raise damaged(number, f"{quote(line, 40)} does not end the part of line {part.line}")


def read_time(text: str) -> Moment:
    text = text.strip().upper()
    return datetime.fromisoformat(text) if "T" in text else date.fromisoformat(text)


def named_zone(name: str) -> ZoneInfo | None:
    """By its IANA or Windows name, even behind a vendor's prefix."""
    words = WINDOWS_TO_OLSON.get(name.strip(), name).strip().lower().split("/")
    found = (zone_names().get("/".join(words[-n:])) for n in (3, 2, 1))
    return next((ZoneInfo(it) for it in found if it), None)


def _labelled_zone(label: str) -> ZoneInfo | None:
    """As in `(UTC+10:00) Canberra, Melbourne` or `(GMT-05:00) Eastern Time (US & Canada)`."""
    match = re.match(r"\((?:UTC|GMT)(?:([+-]\d\d)[:.](\d\d))?\)([^(]*)", label)
    if not match:
        return None
    cities = {name.rpartition("/")[2]: zone for name, zone in zone_names().items()}
    for place in map(str.strip, re.split(r"[,:/]", match[3])):
        windows = WINDOWS_TO_OLSON.get(f"{place.removesuffix(' Time')} Standard Time")
        if name := windows or cities.get(place.lower().replace(" ", "_")):
            offsets = {f"{datetime(2025, month, 1, tzinfo=ZoneInfo(name)):%z}" for month in (1, 7)}
            if f"{match[1] or '+00'}{match[2] or '00'}" in offsets:
                return ZoneInfo(name)
    return None


def _offset(text: str) -> timedelta:
    return datetime.strptime(text.strip(), "%z").utcoffset() or timedelta()


def _changes(definition: Part, year: int) -> Iterator[tuple[datetime, timedelta]]:
    """A VTIMEZONE's clock changes, as an instant and the offset from then on."""
    for part in definition.parts:
        dates = [it for line in part.all("RDATE") for it in line.value.split(",")]
        walls = [datetime.fromisoformat(it.strip()) for it in (part.text("DTSTART"), *dates)]
        walls = [wall.replace(tzinfo=None) for wall in walls]
        if text := part.text("RRULE"):
            rule = read_rule(tidy(text), walls[0])
            high = min(datetime(year + 2, 1, 1), (rule.until or datetime.max).replace(tzinfo=None))
            walls += islice(expand(rule, walls[0], datetime(year - 1, 1, 1), high), 10)
        before, after = (_offset(part.text(name)) for name in ("TZOFFSETFROM", "TZOFFSETTO"))
        yield from ((wall.replace(tzinfo=UTC) - before, after) for wall in walls)


def likely_zone(name: str, definition: Part | None, year: int) -> tzinfo | None:
    """For a name of a program's own making, a zone whose clocks agree with it over that year."""
    labelled = _labelled_zone(name)
    changes = sorted(_changes(definition, year)) if definition else []
    if not changes:
        return labelled
    days = (datetime(year, 1, 1, 12, tzinfo=UTC) + timedelta(n) for n in range(365))
    recent = [it for it in changes if it[0].year < year][-1:]
    recent += [it for it in changes if it[0].year == year][:10] or changes[: 0 if recent else 1]
    wanted = {
        day: next((offset for at, offset in reversed(recent) if at <= day), recent[0][1])
        for day in days
    }
    usual = ("UTC", "Europe/Berlin", "Europe/London", "America/New_York")
    for zone in filter(None, [labelled, *map(ZoneInfo, (*usual, *WINDOWS_TO_OLSON.values()))]):
        if all(day.astimezone(zone).utcoffset() == offset for day, offset in wanted.items()):
            return zone
    offsets = set(wanted.values())
    return timezone(offsets.pop()) if len(offsets) == 1 else None
