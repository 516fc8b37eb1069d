"""Writing iCalendar (RFC 5545): the agenda's events, and tasks as VTODOs."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from datetime import UTC, date, datetime, timedelta, tzinfo
from functools import lru_cache
from importlib.metadata import version
from itertools import pairwise
from typing import Any, cast
from zoneinfo import ZoneInfo

import icalendar

from duebook.book.agenda.info import DAY
from duebook.book.agenda.series import instance
from duebook.book.core.projects import NO_PROJECT
from duebook.book.core.records import Event
from duebook.book.tasks.info import TaskInfo
from duebook.book.transfer.event_import import ListStoredEvents, StoredEvents
from duebook.common.dates import Moment, from_iso, from_seconds
from duebook.common.recurrence import as_rule
from duebook.formats.exporting import Run, tasks_to_export
from duebook.formats.ical_todo_dates import EXACT_START, todo_dates

PRIORITIES = {"high": 1, "medium": 5, "low": 9}
YEARS_DEFINED = 30
"""How far ahead clock changes are listed, for readers that do not know the zone's name."""


def write(run: Run, project: str) -> str:
    """Write a calendar. Events belong to no project, so a project's calendar has only tasks."""
    stored: StoredEvents = run(ListStoredEvents())
    events = stored.events if project == NO_PROJECT else []
    components = [component for event in events for component in _series(event)]
    tasks, zone = tasks_to_export(run, project), stored.now.tzinfo or UTC
    uids: dict[str | None, str] = {task.id: task.uid for task in tasks}
    components += (_vtodo(task, uids.get(task.parent), zone) for task in tasks)
    return _calendar(components, _first_year_by_zone(events, tasks, stored.now), stored.now)


def event_text(event: Event) -> str:
    """One event, for a CalDAV server."""
    now, components = datetime.now(UTC), list(_series(event))
    for component in components:
        if "dtend" not in component:  # iCloud needs an end, and Xandikos fails on a DURATION of 0
            component["dtend"] = component["dtstart"]
    return _calendar(components, _first_year_by_zone([event], [], now), now)


def _calendar(components: list[Any], zones: dict[str, int], now: datetime) -> str:
    calendar = _component(
        "VCALENDAR", version="2.0", prodid=f"-//duebook//duebook {version('duebook')}//EN"
    )
    for name, year in zones.items():
        calendar.add_component(_vtimezone(name, year, now.year + YEARS_DEFINED))
    for component in components:
        component.add("dtstamp", now.astimezone(UTC))
        calendar.add_component(component)
    return calendar.to_ical().decode().replace("\0", "")


def _first_year_by_zone(
    events: list[Event], tasks: list[TaskInfo], now: datetime
) -> dict[str, int]:
    """The zones that need a VTIMEZONE, each with the first year that it must cover."""
    years: dict[str, int] = {}
    for event in events:
        exceptions = [instance(event, key) for key in (*event.extra, *event.changed)]
        for occurrence in (event, *exceptions):
            zone = occurrence.zone
            if zone and zone != "UTC":
                years[zone] = min(years.get(zone, now.year), int(occurrence.start[:4]))
    zone = str(now.tzinfo)
    for task in tasks:
        times = [each for each in (task.start, task.due) if each and "T" in each]
        if task.recurrence and times and zone != "UTC":
            years[zone] = min(years.get(zone, now.year), int(times[0][:4]))
    return years


def _component(kind: str, **properties: Any) -> Any:
    component: Any = icalendar.ComponentFactory().get_component_class(kind)()
    for name, value in properties.items():
        if value not in (None, "", []):
            component.add(name, _protect_backslashes(value))
    return component


def _protect_backslashes(value: Any) -> Any:
    """Keep icalendar from taking the `\\N` of `C:\\Notes` for a line break.

    A NUL goes between the two characters, and `write` removes it at the end.
    """
    if isinstance(value, list):
        return [_protect_backslashes(each) for each in cast(list[Any], value)]
    return value.replace("\\N", "\\\0N") if isinstance(value, str) else value


def _clock_changes(
    zone: ZoneInfo, first_year: int, last_year: int
) -> dict[tuple[timedelta, timedelta], list[int]]:
    """The instants at which the clocks change, by the UTC offsets before and after."""

    def offset(at: int) -> timedelta:
        return from_seconds(at, zone).utcoffset() or timedelta()

    def instant_of_change(day: int, new_offset: timedelta) -> int:
        seconds = range(day, day + DAY)
        return day + bisect_left(seconds, True, key=lambda at: offset(at) == new_offset)

    low = int(datetime(first_year - 1, 1, 1, tzinfo=UTC).timestamp())
    high = int(datetime(last_year, 1, 1, tzinfo=UTC).timestamp())
    changes = {(offset(low), offset(low)): [low]}  # states the offset at the start
    days = range(low, high + DAY, DAY)
    for day, (before, after) in zip(days, pairwise(map(offset, days)), strict=False):
        if after != before:
            changes.setdefault((before, after), []).append(instant_of_change(day, after))
    return changes


@lru_cache(64)
def _vtimezone(name: str, first_year: int, last_year: int) -> Any:
    """Build a VTIMEZONE. The one that icalendar builds puts the clocks forward an hour late."""
    changes = _clock_changes(ZoneInfo(name), first_year, last_year)
    definition = _component("VTIMEZONE", tzid=name)
    for (before, after), instants in changes.items():
        first, *later = (from_seconds(at, UTC).replace(tzinfo=None) + before for at in instants)
        component = _component(
            "DAYLIGHT" if after > before else "STANDARD", dtstart=first, rdate=later
        )
        component.add("tzoffsetfrom", before)
        component.add("tzoffsetto", after)
        definition.add_component(component)
    return definition


def _moment(event: Event, text: str) -> Moment:
    if not event.zone:
        return date.fromisoformat(text[:10])
    moment = datetime.fromisoformat(text)
    return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=ZoneInfo(event.zone))


def _vevent(event: Event) -> Any:
    start = _moment(event, event.start)
    end = start + timedelta(seconds=event.length)
    if isinstance(start, datetime):
        end = from_seconds(start.timestamp() + event.length, start.tzinfo or UTC)
        if end.fold:  # in the repeated hour when clocks go back, a local time means the first
            end = end.astimezone(UTC)
    component = _component(
        "VEVENT",
        uid=event.uid,
        summary=event.name,
        dtstart=start,
        dtend=end if event.length else None,
        location=event.location,
        description=event.description,
        transp="TRANSPARENT" if event.free else None,
    )
    _add_alarm(component, event.alarm_minutes_before, event.name, "START")
    return component


def _until_clause(event: Event) -> str:
    """UNTIL as RFC 5545 requires it: a date for an all-day event, and otherwise a time in UTC."""
    if not event.until:
        return ""
    last = _moment(event, event.until)
    if isinstance(last, datetime):
        return f"UNTIL={last.astimezone(UTC):%Y%m%dT%H%M%SZ}"
    return f"UNTIL={last.isoformat().replace('-', '')}"


def _series(event: Event) -> Iterator[Any]:
    """The event's VEVENT, then one for each occurrence that was changed."""
    component = _vevent(event)
    if event.recurrence:
        rule = as_rule(event.recurrence, from_iso(event.start))
        rule = re.sub("UNTIL=[^;]*", _until_clause(event), rule)
        component.add("rrule", icalendar.vRecur.from_ical(rule))
    for name, keys in (("rdate", event.extra), ("exdate", event.skipped)):
        for key in keys:
            component.add(name, _moment(event, key))
    yield component
    for key in event.changed:
        changed = _vevent(instance(event, key))
        changed.add("recurrence-id", _moment(event, key))
        yield changed


def _vtodo(task: TaskInfo, parent_uid: str | None, zone: tzinfo) -> Any:
    # A repeat keeps its time on the clock, which only a named zone says.
    dates = todo_dates(task.start, task.due, task.recurrence, zone if task.recurrence else UTC)
    component = _component(
        "VTODO",
        uid=task.uid,
        summary=task.text,
        description=task.description,
        dtstart=dates.start,
        due=dates.due,
        rrule=dates.rule and icalendar.vRecur.from_ical(dates.rule),
        status="COMPLETED" if task.done else "NEEDS-ACTION",
        priority=PRIORITIES.get(task.priority or ""),
        categories=task.tags,
        url=task.url,
    )
    if dates.exact_start:
        component.add(EXACT_START, dates.exact_start)
    if parent_uid:
        component.add("related-to", parent_uid, parameters={"RELTYPE": "PARENT"})
    _add_alarm(component, task.alarm_minutes_before if task.due else None, task.text, "END")
    return component


def _add_alarm(component: Any, minutes: int | None, title: str, related: str) -> None:
    if minutes is not None:
        alarm = _component("VALARM", action="DISPLAY", description=title)
        alarm.add("trigger", timedelta(minutes=-minutes), parameters={"RELATED": related})
        component.add_component(alarm)
