"""Commands that show tasks and checklists."""

from typing import Any, get_args

import click
from msgspec import to_builtins

from duebook.book.agents.checklists import ListChecklists
from duebook.book.core.projects import NO_PROJECT
from duebook.book.sharing.invitation import ListAndInvite
from duebook.book.sharing.next_or_invite import NextOrInvite
from duebook.book.tasks.state import State
from duebook.cli.common import (
    call,
    json_option,
    now,
    painter,
    project_option,
    session_option,
    show,
    show_json,
)
from duebook.cli.completion import complete_lists
from duebook.cli.options import repeatable
from duebook.cli.rendering import checklist_lines, claim_context, in_full, in_words, under_headings
from duebook.common.text import quote

only_list = click.option(
    "--list", "list_name", metavar="NAME", shell_complete=complete_lists, help="Only this list."
)
only_tags = repeatable("--tag", "tags", metavar="TAG", help="Only tasks with all of these tags.")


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


@click.command("next")
@click.option("--claim", is_flag=True, help="Take it, so that no agent does.")
@only_list
@only_tags
@session_option
@project_option
@json_option
def next_task(list_name: str | None, as_json: bool, **options: Any) -> None:
    """Show the next task that is ready, or say why none is."""
    found = call(NextOrInvite, list=list_name, **options)
    if as_json:
        claimed = {"context": found.context} if found.context else {}
        return show_json(found.task and to_builtins(found.task) | claimed)
    if found.task:
        return show([*in_full(found.task), *claim_context(found.context)])
    if found.invitation:
        return show([f"Nothing is ready. {found.invitation}"])
    return show(
        [f"Nothing is ready{'.' if found.open else ': all tasks are done.'}", *found.why_not()]
    )


@click.command()
@project_option
@json_option
def checklists(project: str | None, as_json: bool) -> None:
    """Show the agents' unfinished checklists of the past week."""
    found = call(ListChecklists, project=project).checklists
    if as_json:
        return show_json(found)
    paint, lines = painter(), list[str]()
    for each in found:
        task = f" on {each.task} {quote(each.task_text)}" if each.task else ""
        facts = f"{each.session}, {in_words(each.changed_at, now().date())}"
        if each.departed:
            facts += ", ended"
        lines.append(f"{paint(each.author + task, bold=True)}  {paint(facts, dim=True)}")
        lines += checklist_lines(each.todos)
    return show(lines or ["No agent has an unfinished checklist."])
