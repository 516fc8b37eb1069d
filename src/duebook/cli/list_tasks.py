"""`duebook list`."""

from typing import Any, get_args

import click

from duebook.book.core.projects import NO_PROJECT
from duebook.book.sharing.list_and_invite import ListAndInvite
from duebook.book.tasks.state import State
from duebook.cli.common import (
    call,
    json_option,
    painter,
    project_option,
    show,
    show_json,
)
from duebook.cli.options import only_list, only_tags
from duebook.cli.rendering import under_headings


@click.command("list")
@only_list
@click.option("--search", metavar="WORDS", help="Only tasks with all of these words.")
@only_tags
@click.option("--state", type=click.Choice(get_args(State), case_sensitive=False))
@click.option("--assignee", metavar="NAME", help="Only theirs. 'me' is you, and 'none' nobody.")
@click.option("--done", is_flag=True, help="Add the done tasks.")
@click.option("--archived", is_flag=True, help="Only the archived tasks.")
@click.option("--all-projects", is_flag=True, help="The whole book.")
@click.option("--limit", type=click.IntRange(1), metavar="N", help="At most this many.")
@project_option
@json_option
def list_tasks(
    list_name: str | None,
    search: str | None,
    done: bool,
    archived: bool,
    all_projects: bool,
    limit: int | None,
    project: str | None,
    as_json: bool,
    **filters: Any,
) -> None:
    """Show the open tasks, in order, under their lists and steps."""
    page = call(
        ListAndInvite,
        list=list_name,
        search=search,
        include_done=done,
        archived=archived,
        limit=limit,
        brief=not as_json,
        project=NO_PROJECT if all_projects else project,
        **filters,
    )
    if as_json:
        return show_json(page.tasks)
    lines = [painter()(f"Project {page.project}\n", dim=True)] if page.project else []
    lines += under_headings(page.tasks, page.lists)
    if page.total > len(page.tasks):
        total = f"{page.total} or more" if page.more_than_total else page.total
        lines.append(f"\n{len(page.tasks)} of {total} shown.")
    if not page.tasks:
        narrowed = search or archived or list_name or any(filters.values())
        lines.append("Nothing matched." if narrowed else 'No open tasks. Try: duebook add "A task"')
    return show([*lines, f"\n{page.invitation}"] if page.invitation else lines)
