"""How the agenda looks: a block of lines for each day."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import date, datetime, time, timedelta
from functools import cache
from typing import Any
from zoneinfo import ZoneInfo

import click

from duebook.book.agenda.calendars import calendar_warnings
from duebook.book.agenda.info import Occurrence, calendar_facts
from duebook.book.agenda.read import Agenda, GetAgenda
from duebook.cli.common import (
    call,
    in_terminal,
    now,
    painter,
    settings,
)
from duebook.cli.rendering import Paint, in_words
from duebook.common.dates import day_of
from duebook.common.rule_words import rule_in_words
from duebook.common.text import plural


def _time_column(occurrence: Occurrence, day: date) -> str:
    """The start and end on one day, with an ellipsis for one that falls on another day."""
    if not isinstance(occurrence.start, datetime):
        return "all day"
    start = f"{occurrence.start:%H:%M}" if occurrence.start.date() == day else "…"
    if not isinstance(occurrence.end, datetime):
        return start
    end = f"{occurrence.end:%H:%M}" if _last_day(occurrence) == day else "…"
    return f"{start}-{end}"


def _last_day(occurrence: Occurrence) -> date:
    """The last day that an occurrence covers. Ending at midnight does not cover the next one."""
    if isinstance(occurrence.end, datetime):
        return (occurrence.end - timedelta(seconds=1)).date()
    return occurrence.end or day_of(occurrence.start)


@cache
def _repeats(recurrence: str | None, zone: str | None, time_of_day: time, language: str) -> str:
    """The line is under its day, so the days that a rule takes from its start go unsaid."""
    if not recurrence:
        return "repeats"
    return rule_in_words(recurrence, None, language, ZoneInfo(zone) if zone else None, time_of_day)


def agenda_line(occurrence: Occurrence, hours: str, paint: Paint) -> str:
    facts: list[str] = []
    if occurrence.kind == "task":
        facts.append(paint("task", fg="red" if occurrence.overdue else "yellow"))
    if occurrence.location:
        facts.append(f"at {occurrence.location}")
    if occurrence.occurrence:
        planned, language = occurrence.occurrence.time(), settings().language
        facts.append(_repeats(occurrence.recurrence, occurrence.timezone, planned, language))
    if occurrence.alarm_minutes_before is not None:
        facts.append(f"reminder {occurrence.alarm_minutes_before} min before")
    facts += calendar_facts(occurrence)
    line = f"  {hours:<11}  {paint(occurrence.id.ljust(3), dim=True)}  {occurrence.title}"
    return f"{line}  ({'; '.join(facts)})" if facts else line


def by_day(occurrences: list[Occurrence], first: date, last: date) -> Iterator[str]:
    """A block of lines for each day. An event of several days is listed under each."""
    paint, today = painter(), now().date()
    days: defaultdict[date, list[str]] = defaultdict(list)
    for occurrence in occurrences:
        start = max(day_of(occurrence.start), first)
        for offset in range((min(_last_day(occurrence), last) - start).days + 1):
            day = start + timedelta(days=offset)
            days[day].append(agenda_line(occurrence, _time_column(occurrence, day), paint))
    for day in sorted(days):
        heading = in_words(day, today)
        if in_terminal() and heading.isalpha():
            heading = f"{heading.title()}, {day.day} {day:%b}"
        yield "\n".join([paint(heading, bold=True), *days[day], ""])


def read_agenda(**arguments: Any) -> Agenda:
    """What the reader may be missing is said on stderr, so that it comes with JSON too."""
    found = call(GetAgenda, **arguments)
    notes = calendar_warnings(found.calendars)
    if found.hidden:
        count = plural(found.hidden, "event")
        notes.append(f"Not shown: {count} of hidden calendars. To see all: duebook agenda --hidden")
    for note in notes:
        click.echo(note, err=True)
    return found
