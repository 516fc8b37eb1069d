"""Finding the IANA time zone that an iCalendar file means, by name or by clock changes."""

import re
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from itertools import islice
from zoneinfo import ZoneInfo

from icalendar.timezone.windows_to_olson import WINDOWS_TO_OLSON

from duebook.common.dates import zone_names
from duebook.common.recurrence import read_rule, tidy
from duebook.common.rule_times import expand
from duebook.formats.ical_components import Component

CHANGE_LIMIT = 10
"""The most clock changes taken from one rule, or in one year."""
PREFERRED_ZONES = ("UTC", "Europe/Berlin", "Europe/London", "America/New_York")
"""Tried first, since many zones have the same clock changes."""

ClockChange = tuple[datetime, timedelta]
"""An instant, and the UTC offset from then on."""


def named_zone(name: str) -> ZoneInfo | None:
    """Look a zone up by its IANA or Windows name, ignoring a vendor's prefix."""
    segments = WINDOWS_TO_OLSON.get(name.strip(), name).strip().lower().split("/")
    for length in (3, 2, 1):
        if found := zone_names().get("/".join(segments[-length:])):
            return ZoneInfo(found)
    return None


def guess_zone(name: str, definition: Component | None, year: int) -> tzinfo | None:
    """For an unknown name, find a zone that agrees with its VTIMEZONE throughout `year`."""
    labelled = _labelled_zone(name)
    changes = sorted(_clock_changes(definition, year)) if definition else []
    if not changes:
        return labelled
    wanted = _daily_offsets(changes, year)
    candidates = [ZoneInfo(key) for key in (*PREFERRED_ZONES, *WINDOWS_TO_OLSON.values())]
    if labelled:
        candidates.insert(0, labelled)
    for zone in candidates:
        if all(day.astimezone(zone).utcoffset() == offset for day, offset in wanted.items()):
            return zone
    offsets = set(wanted.values())
    return timezone(offsets.pop()) if len(offsets) == 1 else None


def _labelled_zone(label: str) -> ZoneInfo | None:
    """Read `(UTC+10:00) Canberra, Melbourne` or `(GMT-05:00) Eastern Time (US & Canada)`."""
    match = re.match(r"\((?:UTC|GMT)(?:([+-]\d\d)[:.](\d\d))?\)([^(]*)", label)
    if not match:
        return None
    hours, minutes, places = match.groups()
    stated_offset = f"{hours}{minutes}" if hours else "+0000"
    cities = {name.rpartition("/")[2]: zone for name, zone in zone_names().items()}
    for place in map(str.strip, re.split(r"[,:/]", places)):
        windows = WINDOWS_TO_OLSON.get(f"{place.removesuffix(' Time')} Standard Time")
        if name := windows or cities.get(place.lower().replace(" ", "_")):
            zone = ZoneInfo(name)
            winter_and_summer = {f"{datetime(2025, month, 1, tzinfo=zone):%z}" for month in (1, 7)}
            if stated_offset in winter_and_summer:
                return zone
    return None


def _read_offset(text: str) -> timedelta:
    return datetime.strptime(text.strip(), "%z").utcoffset() or timedelta()


def _clock_changes(definition: Component, year: int) -> Iterator[ClockChange]:
    """The changes that a VTIMEZONE lists, and those that its rules give around `year`."""
    for observance in definition.children:
        listed = [observance.text("DTSTART")]
        for dates in observance.all("RDATE"):
            listed += dates.value.split(",")
        local_times = [datetime.fromisoformat(text.strip()).replace(tzinfo=None) for text in listed]
        if rule_text := observance.text("RRULE"):
            first = local_times[0]
            rule = read_rule(tidy(rule_text), first)
            until = (rule.until or datetime.max).replace(tzinfo=None)
            high = min(datetime(year + 2, 1, 1), until)
            local_times += islice(expand(rule, first, datetime(year - 1, 1, 1), high), CHANGE_LIMIT)
        before = _read_offset(observance.text("TZOFFSETFROM"))
        after = _read_offset(observance.text("TZOFFSETTO"))
        for local_time in local_times:
            yield local_time.replace(tzinfo=UTC) - before, after


def _daily_offsets(changes: list[ClockChange], year: int) -> dict[datetime, timedelta]:
    """The offset at noon UTC on each day of `year`, given the changes in order."""
    earlier = [(at, offset) for at, offset in changes if at.year < year]
    during = [(at, offset) for at, offset in changes if at.year == year][:CHANGE_LIMIT]
    _, offset = earlier[-1] if earlier else changes[0]
    offsets: dict[datetime, timedelta] = {}
    for number in range(365):
        day = datetime(year, 1, 1, 12, tzinfo=UTC) + timedelta(days=number)
        while during and during[0][0] <= day:
            _, offset = during.pop(0)
        offsets[day] = offset
    return offsets
