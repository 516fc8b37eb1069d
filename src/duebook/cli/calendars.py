"""The person's other calendars: subscriptions, and CalDAV both ways."""

import os
import sys
from typing import TYPE_CHECKING, Any

import click

from duebook.book.calendars.commands import EditCalendar
from duebook.book.core.projects import NO_PROJECT
from duebook.calendars.listing import list_calendars
from duebook.cli.common import book, call, caller, json_option, settings, show, show_json
from duebook.common.errors import Code, Refusal
from duebook.common.text import join_limited, plural, quote

if TYPE_CHECKING:
    from duebook.calendars.setup import Synced

PASSWORD_VARIABLE = "DUEBOOK_CALENDAR_PASSWORD"
color_option = click.option("--color", metavar="COLOR", help="A name such as teal, or #14b8a6.")


@click.group(invoke_without_command=True)
@json_option
@click.pass_context
def calendars(context: click.Context, as_json: bool) -> None:
    """List your other calendars, or add, change, remove or sync them."""
    if context.invoked_subcommand:
        return
    found = list_calendars(book(), settings(), caller()).calendars
    if as_json:
        show_json(found)
        return
    lines = [f"{each.name} ({each.facts()}): {each.health()}" for each in found]
    show(lines or ["No calendars. To add one: duebook calendars add NAME URL"])


def _password() -> str:
    if password := os.environ.get(PASSWORD_VARIABLE):
        return password
    if not sys.stdin.isatty():
        message = f"--user needs a password, and there is no terminal. Set {PASSWORD_VARIABLE}."
        raise Refusal(Code.NO_TERMINAL, message)
    return click.prompt("Password", hide_input=True, err=True)


def _report(results: "list[Synced]", as_json: bool, shown: object) -> None:
    if as_json:
        show_json(shown)
    else:
        for result in results:
            click.echo("\n".join(result.sentences()), err=bool(result.error))
    if any(result.error for result in results):
        sys.exit(1)


@calendars.command()
@click.argument("name")
@click.argument("url")
@click.option(
    "--user", metavar="USER", help=f"Asks for the password, or reads {PASSWORD_VARIABLE}."
)
@click.option("--default", is_flag=True, help="Put new events in it.")
@color_option
@json_option
def add(
    name: str, url: str, user: str | None, default: bool, color: str | None, as_json: bool
) -> None:
    """Add an .ics address or a CalDAV server. With a known NAME, connect that calendar again."""
    from duebook.calendars.setup import add_calendar

    password = _password() if user else None
    added = add_calendar(
        book(), settings(), name, url, user, password, default, color=color, caller=caller()
    )
    if not as_json:
        click.echo(
            f"Connected the calendar {quote(added.calendar.name)} ({added.calendar.facts()}). "
            "Your agents see its events when they ask for the agenda."
        )
    _report([added], as_json, added)


@calendars.command()
@click.argument("calendar", metavar="NAME")
@click.option("--name", metavar="NAME", help="Its new name here.")
@color_option
@click.option("--hide/--show", "hidden", default=None, help="In your views. Agents still see it.")
@click.option("--default/--no-default", default=None, help="Whether new events go in it.")
@json_option
def edit(as_json: bool, **fields: Any) -> None:
    """Rename, colour or hide a calendar, or make it the default."""
    result = call(EditCalendar, project=NO_PROJECT, **fields)
    if as_json:
        show_json(result)
        return
    verb = "Changed" if result.revision else "Nothing to change in"
    click.echo(f"{verb} the calendar {quote(result.calendar.name)} ({result.calendar.facts()}).")


@calendars.command()
@click.argument("name")
@json_option
def remove(name: str, as_json: bool) -> None:
    """Remove a calendar, its password and its events here. Its server keeps everything."""
    from duebook.calendars.setup import remove_calendar

    result = remove_calendar(book(), settings(), name, caller=caller())
    if as_json:
        show_json(result)
        return
    what = f"the calendar {quote(result.calendar.name)} and its {plural(result.removed, 'event')}"
    lines = [f"Removed {what}. Nothing was deleted on its server."]
    if result.kept:
        lines.append(f"Kept here, for not having been sent: {join_limited(result.kept, 10)}.")
    show(lines)


@calendars.command()
@click.argument("name", required=False)
@click.option("--yes", is_flag=True, help="Go on even if that removes many events.")
@json_option
def sync(name: str | None, yes: bool, as_json: bool) -> None:
    """Sync every calendar now, or one. A running server does this by itself."""
    from duebook.calendars.setup import sync_calendars

    results = sync_calendars(book(), settings(), name, confirmed=yes)
    if not (results or as_json):
        click.echo("No calendars. To add one: duebook calendars add NAME URL")
    _report(results, as_json, results)
