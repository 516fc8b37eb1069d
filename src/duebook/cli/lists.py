"""Commands for lists and projects."""

import sys
from typing import Any

import click

from duebook.book.core.projects import NO_PROJECT
from duebook.book.tasks.changes.project_changes import ListProjects, MergeProjects, RenameProject
from duebook.book.tasks.changes.whole_lists import UpdateListsAndSteps
from duebook.book.tasks.lists import GetLists
from duebook.cli.choices import complete_lists
from duebook.cli.common import call, json_option, painter, project_option, report, show, show_json
from duebook.cli.rendering import list_heading
from duebook.common.errors import Code, Refusal
from duebook.common.text import one_line, quote

list_argument = click.argument("list_name", metavar="LIST", shell_complete=complete_lists)
color_option = click.option("--color", metavar="#RRGGBB", help="Or a name such as red.")
order_option = click.option(
    "--steps-in-order/--steps-in-any-order",
    default=None,
    help="Whether each step waits for the one before.",
)
review_option = click.option(
    "--review/--no-review", default=None, help="Whether what an agent completes waits for you."
)


@click.group(invoke_without_command=True)
@click.option("--all-projects", is_flag=True, help="The whole book.")
@project_option
@json_option
@click.pass_context
def lists(context: click.Context, all_projects: bool, project: str | None, as_json: bool) -> None:
    """Show the lists with their counts, or change them."""
    if context.invoked_subcommand is None:
        found = call(GetLists, project=NO_PROJECT if all_projects else project).lists
        if as_json:
            return show_json(found)
        return show(list_heading(each, painter()) for each in found)
    return None


def _change(op: str, project: str | None, as_json: bool, **fields: Any) -> None:
    report(call(UpdateListsAndSteps, ops=[{"op": op, **fields}], project=project), as_json)


@lists.command("add")
@click.argument("name")
@color_option
@order_option
@review_option
@project_option
@json_option
def add_list(**options: Any) -> None:
    """Create a list."""
    _change("list.create", **options)


@lists.command("edit")
@list_argument
@click.option("--name", help="A new name. '' gives a built-in list its own again.")
@color_option
@order_option
@review_option
@project_option
@json_option
def edit_list(list_name: str, **options: Any) -> None:
    """Rename or recolour a list, put its steps in order, or have its work reviewed."""
    _change("list.edit", list=list_name, **options)


@lists.command("rename-step")
@list_argument
@click.argument("step")
@click.argument("name")
@project_option
@json_option
def rename_step(list_name: str, **options: Any) -> None:
    """Rename a step, in all its tasks."""
    _change("step.rename", list=list_name, **options)


@lists.command("remove")
@list_argument
@click.option("--archive-tasks", is_flag=True, help="Archive the tasks that it holds first.")
@project_option
@json_option
def remove_list(list_name: str, **options: Any) -> None:
    """Remove a list that holds no tasks. Its archive moves to In progress."""
    _change("list.remove", list=list_name, **options)


@click.group(invoke_without_command=True)
@json_option
@click.pass_context
def projects(context: click.Context, as_json: bool) -> None:
    """Show the projects, or change them. A project is a git repository."""
    if context.invoked_subcommand is not None:
        return None
    found = call(ListProjects).projects
    if as_json:
        return show_json(found)
    paint = painter()
    lines = [
        f"{'*' if each.current else ' '} {paint(each.name, bold=True)}  {each.open} open, "
        f"{each.done} done  {paint(one_line(each.origin or each.folder or ''), dim=True)}"
        for each in found
    ]
    return show(lines or ["No projects yet. Adding a task inside a git repository makes one."])


@projects.command()
@click.argument("name")
@click.argument("new_name")
def rename(name: str, new_name: str) -> None:
    """Give a project another name."""
    call(RenameProject, name=name, new_name=new_name)
    click.echo(f"Renamed {quote(name)} to {quote(new_name)}.")


@projects.command()
@click.argument("name")
@click.argument("into")
@click.option("--yes", "-y", is_flag=True, help="Do not ask before others get to see more.")
def merge(name: str, into: str, yes: bool) -> None:
    """Move all of project NAME into INTO, as after a repository has changed its address."""
    try:
        call(MergeProjects, name=name, into=into)
    except Refusal as refusal:
        if refusal.code != Code.WIDENS_GRANT:
            raise
        _ask_to_widen(refusal, yes)
        call(MergeProjects, name=name, into=into, widen=refusal.details["grants"])
    click.echo(f"Merged {quote(name)} into {quote(into)}.")


def _ask_to_widen(refusal: Refusal, yes: bool) -> None:
    if not yes and not sys.stdin.isatty():
        raise Refusal(
            refusal.code, f"{refusal} Nothing was merged. Revoke them first, or add --yes."
        )
    click.echo(str(refusal), err=True)
    if not yes and not click.confirm("Merge them?", err=True):
        raise Refusal(Code.CANCELLED, "Nothing was merged.")
