"""`duebook report`."""

import click

from duebook.book.tasks.queries.report import GetReport
from duebook.cli.common import (
    book,
    caller,
    command_of,
    json_option,
    project_option,
    show,
    show_json,
)
from duebook.reports import make_report

SECTIONS = ("done", "in_progress", "needs_you", "filed")


@click.command()
@click.option(
    "--since", metavar="WHEN", help="yesterday, monday, '3 days ago' or 2h. By default a day ago."
)
@click.option("--all-projects", is_flag=True, help="The whole book.")
@click.option("--picture", is_flag=True, help="Add each open plan as a Mermaid chart.")
@project_option
@json_option
def report(
    since: str | None, all_projects: bool, picture: bool, project: str | None, as_json: bool
) -> None:
    """Say what has happened, in Markdown for a stand-up."""
    command = command_of(GetReport, since=since, all_projects=all_projects, project=project)
    found = make_report(book(), command, caller(), picture=picture and not as_json)
    if as_json:
        show_json({name: getattr(found, name) for name in SECTIONS})
        for name in SECTIONS:
            if (shown := len(getattr(found, name))) < getattr(found.totals, name):
                click.echo(f"{name} has only its latest {shown:,} tasks.", err=True)
    else:
        show([found.markdown])
