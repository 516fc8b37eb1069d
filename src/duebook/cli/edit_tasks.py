"""Commands that change tasks."""

from typing import Any

import click

from duebook.book.core.projects import NO_PROJECT
from duebook.book.tasks.changes.bulk import UpdateMany
from duebook.book.tasks.fields import EMPTY
from duebook.cli.choices import complete_tasks
from duebook.cli.common import (
    call,
    named_project,
    report,
)
from duebook.cli.details import claim_context
from duebook.cli.options import (
    Decorator,
    change_options,
    list_option,
    repeatable,
    step_option,
    task_fields,
    words,
)

one_task = click.argument("task_id", metavar="ID", shell_complete=complete_tasks())


def task_ids(**which: bool) -> Decorator:
    return click.argument("ids", nargs=-1, required=True, shell_complete=complete_tasks(**which))


def apply_to_each(
    op: str,
    ids: tuple[str, ...],
    session: str | None,
    project: str | None,
    as_json: bool,
    **fields: Any,
) -> None:
    given = {name: value for name, value in fields.items() if value is not None}
    changed = call(
        UpdateMany, tasks=ids, ops=[{"op": op, **given}], session=session, project=project
    )
    ready = (f"Now ready: {task.as_now_ready(300)}" for task in changed.ready)
    report(changed, as_json, *ready, *claim_context(changed.context))


@click.command()
@task_ids()
@click.option("--summary", "text", metavar="TEXT", help="What was done.")
@change_options
def done(**options: Any) -> None:
    """Tick tasks off."""
    apply_to_each("complete", **options)


@click.command()
@task_ids(include_done=True)
@change_options
def reopen(**options: Any) -> None:
    """Make done tasks open again."""
    apply_to_each("reopen", **options)


@click.command()
@task_ids()
@click.option("--text", help="The task's one line.")
@task_fields
@click.option("--color", metavar="#RRGGBB", help="Or a name such as red.")
@repeatable("--clear", metavar="FIELD", help=f"Empty a field: {', '.join(EMPTY)}.")
@repeatable("--untag", metavar="TAG", help="Take a tag off, and keep the others.")
@change_options
def edit(clear: list[str] | None, **options: Any) -> None:
    """Change the given fields of tasks. --tag and --after replace what was there."""
    flags = {
        "step": "group",
        "tag": "tags",
        "remind": "alarm_minutes_before",
        "repeat": "recurrence",
    }
    apply_to_each("edit", clear=[flags.get(name, name) for name in clear or []], **options)


@click.command()
@task_ids()
@list_option
@click.option("--before", metavar="ID", help="The task to go ahead of.")
@step_option
@change_options
def move(list_name: str | None, **options: Any) -> None:
    """Move tasks to another list, step or place."""
    apply_to_each("move", list=list_name, **options)


@click.command()
@one_task
@words
@change_options
def note(task_id: str, words: tuple[str, ...], **options: Any) -> None:
    """Add a note to a task."""
    apply_to_each("note", ids=(task_id,), text=" ".join(words), **options)


@click.command()
@one_task
@words
@click.option("--option", "options", multiple=True, metavar="TEXT", help="A choice. Repeat it.")
@change_options
def ask(task_id: str, words: tuple[str, ...], **options: Any) -> None:
    """Put a question on a task. Agents skip the task until it is answered."""
    apply_to_each("ask", ids=(task_id,), text=" ".join(words), **options)


def _from_inbox(op: str, **options: Any) -> None:
    """The inbox holds the tasks of every project, so these commands work from any folder."""
    options["project"] = named_project() or NO_PROJECT
    apply_to_each(op, **options)


@click.command()
@one_task
@words
@change_options
def answer(task_id: str, words: tuple[str, ...], **options: Any) -> None:
    """Answer a task's question, in words or by a choice's number."""
    _from_inbox("answer", ids=(task_id,), text=" ".join(words), **options)


@click.command()
@task_ids()
@change_options
def approve(**options: Any) -> None:
    """Accept work that is in review."""
    _from_inbox("approve", **options)


@click.command()
@one_task
@words
@change_options
def reject(task_id: str, words: tuple[str, ...], **options: Any) -> None:
    """Send work in review back to the agents, with what to change."""
    _from_inbox("reject", ids=(task_id,), text=" ".join(words), **options)


@click.command()
@task_ids()
@change_options
def claim(**options: Any) -> None:
    """Take tasks, so that no agent does."""
    apply_to_each("claim", **options)


@click.command()
@task_ids()
@click.option("--reason", "text", metavar="TEXT", help="A note for whoever takes it next.")
@change_options
def release(**options: Any) -> None:
    """End the claims on tasks."""
    apply_to_each("release", **options)


@click.command()
@task_ids(include_done=True)
@click.option("--permanent", is_flag=True, help="Erase them, from the history too. No undo.")
@click.option("--reason", "text", metavar="TEXT", help="Why. The archive shows it.")
@change_options
def remove(**options: Any) -> None:
    """Archive tasks."""
    apply_to_each("remove", **options)


@click.command()
@task_ids(archived=True)
@change_options
def restore(**options: Any) -> None:
    """Bring tasks back from the archive."""
    apply_to_each("restore", **options)
