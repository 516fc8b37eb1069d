"""Commands for the agenda."""

from typing import Any

import click

from duebook.book.agenda.add import AddEvents
from duebook.book.agenda.edit import RemoveEvents, UpdateEvents
from duebook.book.agenda.fields import CLEARABLE
from duebook.cli.agenda_view import by_day, read_agenda
from duebook.cli.common import (
    call,
    json_option,
    painter,
    project_option,
    report,
    show,
    show_json,
)
from duebook.cli.options import repeatable, together
from duebook.common.dates import day_of, span
from duebook.common.text import quote

DAYS_SHOWN = 30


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
    found = read_agenda(to=to, days=DAYS_SHOWN, hidden=hidden, project=project, **{"from": start})
    if as_json:
        show_json(found.occurrences)
        return
    window = span(found.start, found.end)
    if not found.occurrences:
        show([f'Nothing from {window}. Try: duebook agenda add Retro "friday 16:00"'])
        return
    days = by_day(found.occurrences, day_of(found.start), day_of(found.end))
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
