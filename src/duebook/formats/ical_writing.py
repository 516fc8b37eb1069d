"""Writing iCalendar (RFC 5545): the agenda's events, and tasks as VTODOs."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from datetime import UTC, date, datetime, timedelta
from typing import Any, cast
from zoneinfo import ZoneInfo

import icalendar

from duebook import __version__
from duebook.book.agenda.info import DAY
from duebook.book.agenda.series import instance
from duebook.book.core.projects import NO_PROJECT
from duebook.book.core.records import Event
from duebook.book.tasks.info import TaskInfo
from duebook.book.transfer.event_import import ListStoredEvents, StoredEvents
from duebook.common.dates import Moment, from_iso, from_seconds
from duebook.common.recurrence import as_rule
from duebook.formats.exporting import Run, tasks_of

PRIORITIES = {"high": 1, "medium": 5, "low": 9}
YEARS_DEFINED = 30
"""How far ahead clock changes are spelt out, for readers that do not know the zone's name."""


def write(run: Run, project: str) -> str:
    """The agenda belongs to the book, so a project's calendar has only its tasks."""
    stored: StoredEvents = run(ListStoredEvents())
    events = stored.events if project == NO_PROJECT else []
    parts = [part for event in events for part in _series(event)]
    parts += map(_task, tasks_of(run, project))
    calendar = _part("VCALENDAR", version="2.0", prodid=f"-//duebook//duebook {__version__}//EN")
    years: dict[str, int] = {}
    for event in events:
        for one in (event, *(instance(event, key) for key in (*event.extra, *event.changed))):
            if one.zone and one.zone != "UTC":
                years[one.zone] = min(years.get(one.zone, stored.now.year), int(one.start[:4]))
    for name, year in years.items():
        calendar.add_component(_zone(name, year, stored.now.year + YEARS_DEFINED))
    for part in parts:
        part.add("dtstamp", stored.now.astimezone(UTC))
        calendar.add_component(part)
    return calendar.to_ical().decode().replace("\0", "")


def _part(kind: str, **properties: Any) -> Any:
    part: Any = icalendar.ComponentFactory().get_component_class(kind)()
    for name, value in properties.items():
        if value not in (None, "", []):
            part.add(name, _shielded(value))
    return part


def _shielded(value: Any) -> Any:
    """icalendar takes the `\\N` of `C:\\Notes` for a line break. A NUL parts them until the end."""
    if isinstance(value, list):
        return [_shielded(each) for each in cast(list[Any], value)]
    return value.replace("\\N", "\\\0N") if isinstance(value, str) else value


def _zone(name: str, first_year: int, last_year: int) -> Any:
    """icalendar's own VTIMEZONE has the clocks go forward an hour late."""
    zone = ZoneInfo(name)

    def offset(at: int) -> timedelta:
        return from_seconds(at, zone).utcoffset() or timedelta()

    low, high = (
        int(datetime(it, 1, 1, tzinfo=UTC).timestamp()) for it in (first_year - 1, last_year)
    )
    changes = {(offset(low), offset(low)): [low]}
    for day in range(low, high, DAY):
        if (after := offset(day + DAY)) != offset(day):
            at = day + bisect_left(
                range(day, day + DAY), True, key=lambda it, after=after: offset(it) == after
            )
            changes.setdefault((offset(day), after), []).append(at)
    definition = _part("VTIMEZONE", tzid=name)
    for (before, after), instants in changes.items():
        first, *later = (from_seconds(at, UTC).replace(tzinfo=None) + before for at in instants)
        part = _part("DAYLIGHT" if after > before else "STANDARD", dtstart=first, rdate=later)
        part.add("tzoffsetfrom", before)
        part.add("tzoffsetto", after)
        definition.add_component(part)
    return definition


def _moment(event: Event, text: str) -> Moment:
    if not event.zone:
        return date.fromisoformat(text[:10])
    moment = datetime.fromisoformat(text)
    return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=ZoneInfo(event.zone))


def _single(event: Event) -> Any:
    start = _moment(event, event.start)
    end = start + timedelta(seconds=event.length)
    if isinstance(start, datetime):
        end = from_seconds(start.timestamp() + event.length, start.tzinfo or UTC)
        end = end.astimezone(UTC) if end.fold else end  # a zone's name means the first passing
    part = _part(
        "VEVENT",
        uid=event.uid,
        summary=event.name,
        dtstart=start,
        dtend=end if event.length else None,
        location=event.location,
        description=event.description,
    )
    _add_alarm(part, event.alarm_minutes_before, event.name, "START")
    return part


def _series(event: Event) -> Iterator[Any]:
    part = _single(event)
    if event.recurrence:
        rule = as_rule(event.recurrence, from_iso(event.start))
        last = event.until and _moment(event, event.until)
        until = f"{last.astimezone(UTC):%Y%m%dT%H%M%SZ}" if isinstance(last, datetime) else last
        # Whatever was typed, UNTIL must be a day for an all-day event, and else in UTC.
        ending = f"UNTIL={str(until).replace('-', '')}" if until else ""
        part.add("rrule", icalendar.vRecur.from_ical(re.sub("UNTIL=[^;]*", ending, rule)))
    for name, keys in (("rdate", event.extra), ("exdate", event.skipped)):
        for key in keys:
            part.add(name, _moment(event, key))
    yield part
    for key in event.changed:
        one = _single(instance(event, key))
        one.add("recurrence-id", _moment(event, key))
        yield one


def _task(task: TaskInfo) -> Any:
    due = task.due and from_iso(task.due)
    part = _part(
        "VTODO",
        uid=task.uid,
        summary=task.text,
        description=task.description,
        due=due.astimezone(UTC) if isinstance(due, datetime) else due,
        status="COMPLETED" if task.done else "NEEDS-ACTION",
        priority=PRIORITIES.get(task.priority or ""),
        categories=task.tags,
    )
    _add_alarm(part, task.alarm_minutes_before if due else None, task.text, "END")
    return part


def _add_alarm(part: Any, minutes: int | None, title: str, related: str) -> None:
    if minutes is not None:
        alarm = _part("VALARM", action="DISPLAY", description=title)
        alarm.add("trigger", timedelta(minutes=-minutes), parameters={"RELATED": related})
        part.add_component(alarm)
