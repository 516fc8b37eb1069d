"""Commands for the agenda, and the view of today."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import date, datetime, timedelta
from typing import Any

import click

from duebook.book.agenda.add import AddEvents
from duebook.book.agenda.edit import RemoveEvents, UpdateEvents
from duebook.book.agenda.fields import CLEARABLE
from duebook.book.agenda.info import Occurrence
from duebook.book.agenda.read import GetAgenda
from duebook.book.tasks.search import ListTasks
from duebook.cli.common import (
    call,
    in_terminal,
    json_option,
    now,
    painter,
    project_option,
    report,
    show,
    show_json,
)
from duebook.cli.edit_tasks import repeatable, together
from duebook.cli.rendering import Paint, in_words
from duebook.cli.view_tasks import list_tasks
from duebook.common.dates import day_of, span
from duebook.common.recurrence import WORDS
from duebook.common.text import quote

DAYS_SHOWN = 30


def _clock(found: Occurrence, day: date) -> str:
    if not isinstance(found.start, datetime):
        return "all day"
    start = f"{found.start:%H:%M}" if found.start.date() == day else "…"
    if not isinstance(found.end, datetime):
        return start
    return f"{start}-{f'{found.end:%H:%M}' if _last_day(found) == day else '…'}"


def _last_day(found: Occurrence) -> date:
    """What ends at midnight does not reach the next day."""
    if isinstance(found.end, datetime):
        return (found.end - timedelta(seconds=1)).date()
    return found.end or day_of(found.start)


def _line(found: Occurrence, time: str, paint: Paint) -> str:
    facts = [paint("task", fg="red" if found.overdue else "yellow")] * (found.kind == "task")
    if found.location:
        facts.append(f"at {found.location}")
    if found.occurrence:
        facts.append(next((it for it in WORDS if it == found.recurrence), "repeats"))
    if found.alarm_minutes_before is not None:
        facts.append(f"reminder {found.alarm_minutes_before} min before")
    line = f"  {time:<11}  {paint(found.id.ljust(3), dim=True)}  {found.title}"
    return f"{line}  ({'; '.join(facts)})" if facts else line


def _by_day(found: list[Occurrence], first: date, last: date) -> Iterator[str]:
    """What lasts several days stands under each of them."""
    paint, today = painter(), now().date()
    days: defaultdict[date, list[str]] = defaultdict(list)
    for each in found:
        start = max(day_of(each.start), first)
        for n in range((min(_last_day(each), last) - start).days + 1):
            day = start + timedelta(n)
            days[day].append(_line(each, _clock(each, day), paint))
    for day in sorted(days):
        heading = in_words(day, today)
        if in_terminal() and heading.isalpha():
            heading = f"{heading.title()}, {day.day} {day:%b}"
        yield "\n".join([paint(heading, bold=True), *days[day], ""])


def show_today(as_json: bool) -> None:
    found = call(GetAgenda, days=1, overdue=True)
    current = [it for it in found.occurrences if not it.overdue]
    late = [it for it in found.occurrences if it.overdue]
    if as_json:
        return show_json({"today": current, "overdue": late, "tasks": call(ListTasks).tasks})
    today, paint = day_of(found.start), painter()
    lines = list(_by_day(current, today, today))
    lines = lines or [paint("Nothing on the agenda today.\n", dim=True)]
    if late:
        rows = (_line(it, in_words(it.start, today), paint) for it in late)
        lines.append("\n".join([paint("Overdue", bold=True, fg="red"), *rows, ""]))
    show(lines)
    return click.get_current_context().invoke(list_tasks)


@click.group(invoke_without_command=True)
@click.option("--from", "start", metavar="WHEN", help="By default today.")
@click.option("--to", metavar="WHEN", help=f"The last day; by default {DAYS_SHOWN} days are shown.")
@project_option
@json_option
@click.pass_context
def agenda(
    context: click.Context, start: str | None, to: str | None, project: str | None, as_json: bool
) -> None:
    """Show appointments and due tasks, day by day."""
    if context.invoked_subcommand:
        return None
    found = call(GetAgenda, to=to, days=DAYS_SHOWN, project=project, **{"from": start})
    if as_json:
        return show_json(found.occurrences)
    window = span(found.start, found.end)
    if not found.occurrences:
        return show([f'Nothing from {window}. Try: duebook agenda add Retro "friday 16:00"'])
    days = _by_day(found.occurrences, day_of(found.start), day_of(found.end))
    return show([*days, painter()(f"{window}, in {found.timezone} time.", dim=True)])


event_fields = together(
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
)
only_one = click.option("--occurrence", metavar="DAY", help="Only this one of a series.")


@agenda.command("add")
@click.argument("title")
@click.argument("start")
@event_fields
@json_option
def add_event(as_json: bool, **fields: Any) -> None:
    """Add an event. START is a day, or a time such as 'friday 16:00'."""
    result = call(AddEvents, events=[fields])
    if as_json:
        return show_json(result)
    (added,) = result.added
    line = f"Added {added.event.id} {quote(added.event.title, 300)} ({added.facts()})"
    return show([line, *(f"Note: {note}." for note in added.notes)])


@agenda.command("edit")
@click.argument("event_id", metavar="ID")
@only_one
@click.option("--title", metavar="TEXT")
@click.option("--start", metavar="WHEN", help="The length is kept; so is the day or the hour.")
@event_fields
@repeatable("--clear", metavar="FIELD", help=f"Empty one of: {', '.join(CLEARABLE)}.")
@json_option
def edit_event(as_json: bool, **fields: Any) -> None:
    """Change an event, a whole series or one occurrence."""
    change = {name: value for name, value in fields.items() if value is not None}
    report(call(UpdateEvents, changes=[change]), as_json)


@agenda.command("remove")
@click.argument("ids", nargs=-1, required=True, metavar="ID...")
@only_one
@json_option
def remove_events(ids: tuple[str, ...], occurrence: str | None, as_json: bool) -> None:
    """Remove events or whole series, or skip one occurrence."""
    batch = call(RemoveEvents, event_ids=ids, occurrence=occurrence)
    report(batch, as_json, *["To bring back: duebook undo"] * bool(batch.applied))
