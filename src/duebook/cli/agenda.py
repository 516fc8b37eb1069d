"""Commands for the agenda, and the view of today."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import date, datetime, time, timedelta
from functools import cache
from typing import Any
from zoneinfo import ZoneInfo

import click

from duebook.book.agenda.add import AddEvents
from duebook.book.agenda.calendars import calendar_warnings
from duebook.book.agenda.edit import RemoveEvents, UpdateEvents
from duebook.book.agenda.fields import CLEARABLE
from duebook.book.agenda.info import Occurrence, calendar_facts
from duebook.book.agenda.read import Agenda, GetAgenda
from duebook.book.tasks.queries.inbox import GetInbox
from duebook.book.tasks.queries.search import ListTasks
from duebook.cli.common import (
    call,
    in_terminal,
    json_option,
    now,
    painter,
    project_option,
    report,
    settings,
    show,
    show_json,
)
from duebook.cli.inbox import inbox_lines
from duebook.cli.list_tasks import list_tasks
from duebook.cli.options import repeatable, together
from duebook.cli.rendering import Paint, in_words
from duebook.common.dates import day_of, span
from duebook.common.rule_words import rule_in_words
from duebook.common.text import plural, quote

DAYS_SHOWN = 30
INBOX_SHOWN = 5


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


def _line(occurrence: Occurrence, hours: str, paint: Paint) -> str:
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


def _by_day(occurrences: list[Occurrence], first: date, last: date) -> Iterator[str]:
    """A block of lines for each day. An event of several days is listed under each."""
    paint, today = painter(), now().date()
    days: defaultdict[date, list[str]] = defaultdict(list)
    for occurrence in occurrences:
        start = max(day_of(occurrence.start), first)
        for offset in range((min(_last_day(occurrence), last) - start).days + 1):
            day = start + timedelta(days=offset)
            days[day].append(_line(occurrence, _time_column(occurrence, day), paint))
    for day in sorted(days):
        heading = in_words(day, today)
        if in_terminal() and heading.isalpha():
            heading = f"{heading.title()}, {day.day} {day:%b}"
        yield "\n".join([paint(heading, bold=True), *days[day], ""])


def _read_agenda(**arguments: Any) -> Agenda:
    """What the reader may be missing is said on stderr, so that it comes with JSON too."""
    found = call(GetAgenda, **arguments)
    notes = calendar_warnings(found.calendars)
    if found.hidden:
        count = plural(found.hidden, "event")
        notes.append(f"Not shown: {count} of hidden calendars. To see all: duebook agenda --hidden")
    for note in notes:
        click.echo(note, err=True)
    return found


def show_today(as_json: bool) -> None:
    found = _read_agenda(days=1, overdue=True, later=False, hidden=False)
    current = [entry for entry in found.occurrences if not entry.overdue]
    late = [entry for entry in found.occurrences if entry.overdue]
    if as_json:
        waiting, tasks = call(GetInbox).tasks, call(ListTasks).tasks
        show_json({"needs_you": waiting, "today": current, "overdue": late, "tasks": tasks})
        return
    if waiting_lines := inbox_lines(call(GetInbox, limit=INBOX_SHOWN)):
        show([*waiting_lines, ""])
    today, paint = day_of(found.start), painter()
    lines = list(_by_day(current, today, today))
    lines = lines or [paint("Nothing on the agenda today.\n", dim=True)]
    if late:
        rows = (_line(entry, in_words(entry.start, today), paint) for entry in late)
        lines.append("\n".join([paint("Overdue", bold=True, fg="red"), *rows, ""]))
    show(lines)
    click.get_current_context().invoke(list_tasks)


@click.group(invoke_without_command=True)
@click.option("--from", "start", metavar="WHEN", help="By default today.")
@click.option("--to", metavar="WHEN", help=f"The last day; by default {DAYS_SHOWN} days are shown.")
@click.option("--hidden", is_flag=True, help="Also show the events of hidden calendars.")
@project_option
@json_option
@click.pass_context
def agenda(
    context: click.Context,
    start: str | None,
    to: str | None,
    hidden: bool,
    project: str | None,
    as_json: bool,
) -> None:
    """Show appointments and due tasks, day by day."""
    if context.invoked_subcommand:
        return
    found = _read_agenda(to=to, days=DAYS_SHOWN, hidden=hidden, project=project, **{"from": start})
    if as_json:
        show_json(found.occurrences)
        return
    window = span(found.start, found.end)
    if not found.occurrences:
        show([f'Nothing from {window}. Try: duebook agenda add Retro "friday 16:00"'])
        return
    days = _by_day(found.occurrences, day_of(found.start), day_of(found.end))
    show([*days, painter()(f"{window}, in {found.timezone} time.", dim=True)])


event_options = together(
    click.option("--end", metavar="WHEN", help="17:00, or the last day of an all-day event."),
    click.option("--all-day/--timed", default=None, help="By default, as the start has a time."),
    click.option("--timezone", metavar="ZONE", help="Such as Asia/Tokyo. By default your own."),
    click.option("--location", metavar="PLACE"),
    click.option("--description", metavar="TEXT"),
    click.option(
        "--repeat",
        "--recurrence",
        "recurrence",
        metavar="RULE",
        help="daily, weekly, monthly, yearly or a rule such as 'FREQ=WEEKLY;INTERVAL=2'.",
    ),
    click.option(
        "--remind",
        "alarm_minutes_before",
        type=click.IntRange(0),
        metavar="MINUTES",
        help="Ring this long before it starts.",
    ),
    click.option("--calendar", metavar="NAME", help="A CalDAV calendar, or 'none'."),
)
occurrence_option = together(
    click.option("--occurrence", metavar="DAY", help="Only this one of a series."),
    click.option("--following", is_flag=True, help="With --occurrence: that one and all after it."),
)


@agenda.command("add")
@click.argument("title")
@click.argument("start")
@event_options
@json_option
def add_event(as_json: bool, **fields: Any) -> None:
    """Add an event. START is a day, or a time such as 'friday 16:00'."""
    result = call(AddEvents, events=[fields])
    if as_json:
        show_json(result)
        return
    (added,) = result.added
    line = f"Added {added.event.id} {quote(added.event.title, 300)} ({added.facts(in_words=True)})"
    show([line, *(f"Note: {note}." for note in added.notes)])


@agenda.command("edit")
@click.argument("event_id", metavar="ID")
@occurrence_option
@click.option("--title", metavar="TEXT")
@click.option("--start", metavar="WHEN", help="The length is kept; so is the day or the hour.")
@event_options
@repeatable("--clear", metavar="FIELD", help=f"Empty one of: {', '.join(CLEARABLE)}.")
@json_option
def edit_event(as_json: bool, **fields: Any) -> None:
    """Change an event, a whole series, one occurrence, or one and those after it."""
    change = {name: value for name, value in fields.items() if value is not None}
    report(call(UpdateEvents, changes=[change]), as_json)


@agenda.command("remove")
@click.argument("ids", nargs=-1, required=True, metavar="ID...")
@occurrence_option
@json_option
def remove_events(
    ids: tuple[str, ...], occurrence: str | None, following: bool, as_json: bool
) -> None:
    """Remove events or whole series, skip one occurrence, or end a series."""
    batch = call(RemoveEvents, event_ids=ids, occurrence=occurrence, following=following)
    closing = ["To bring back: duebook undo"] if batch.applied else []
    report(batch, as_json, *closing)
