"""Commands that add and change tasks."""

from collections.abc import Callable
from typing import Any, get_args

import click

from duebook.book.tasks.add import AddTasks
from duebook.book.tasks.bulk import UpdateMany
from duebook.book.tasks.fields import EMPTY, Priority
from duebook.book.tasks.search import ListTasks
from duebook.cli.common import (
    call,
    json_option,
    painter,
    project_option,
    report,
    session_option,
    show,
    show_json,
)
from duebook.cli.completion import complete_lists, complete_tasks
from duebook.cli.rendering import task_line
from duebook.common.text import quote

Decorator = Callable[[Any], Any]


def together(*decorators: Decorator) -> Decorator:
    def apply(command: Any) -> Any:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return apply


def _split(_: click.Context, __: click.Parameter, values: tuple[str, ...]) -> list[str] | None:
    return [part.strip() for value in values for part in value.split(",") if part.strip()] or None


def repeatable(*names: str, **options: Any) -> Decorator:
    """An option that may be repeated, or given several values between commas."""
    return click.option(*names, multiple=True, callback=_split, **options)


list_option = click.option(
    "--list", "list_name", metavar="NAME", shell_complete=complete_lists, help="The list to go to."
)
step_option = click.option("--step", "group", metavar="NAME", help="The step's heading.")
task_fields = together(
    step_option,
    click.option("--due", metavar="WHEN", help="2027-05-04, friday, 'tomorrow 9:30' or +3d."),
    click.option("--priority", type=click.Choice(get_args(Priority), case_sensitive=False)),
    repeatable("--tag", "tags", metavar="TAG", help="Repeat it for several."),
    repeatable("--after", metavar="ID", help="A task to wait for. Repeat it for several."),
    click.option("--description", metavar="MARKDOWN", help="The details."),
    click.option(
        "--remind",
        "alarm_minutes_before",
        type=click.IntRange(0),
        metavar="MINUTES",
        help="Ring this long before it is due.",
    ),
    click.option("--pin/--unpin", "pinned", default=None, help="A pinned task is taken first."),
)
shared = together(session_option, project_option, json_option)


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
    ready = (f"Now ready: {task.id} {quote(task.text, 300)}" for task in changed.ready)
    report(changed, as_json, *ready)


@click.command()
@click.argument("texts", nargs=-1, required=True, metavar="TEXT...")
@list_option
@click.option("--create-list", is_flag=True, help="Make the list if there is none of that name.")
@task_fields
@project_option
@json_option
def add(
    texts: tuple[str, ...],
    list_name: str | None,
    create_list: bool,
    project: str | None,
    as_json: bool,
    **fields: Any,
) -> None:
    """Add one task for each TEXT, in order. Put quotes around a text of several words."""
    tasks = [{"text": text, **fields} for text in texts]
    filed = call(AddTasks, tasks=tasks, list=list_name, create_list=create_list, project=project)
    if as_json:
        return show_json(filed)
    owner = f"project {filed.list_project}" if filed.list_project else "your own lists"
    added = call(ListTasks, ids=filed.ids, project=project).tasks
    created = " (list created)" if filed.created else ""
    return show(
        [
            f"Added to {quote(filed.list_name)}{created} in {owner}:",
            *(f"  {task_line(task, painter())}" for task in added),
            *filed.step_remarks(),
            *(f"{each} was cut; its whole text is in its description." for each in filed.cut),
        ]
    )


@click.command()
@task_ids()
@shared
def done(**options: Any) -> None:
    """Tick tasks off."""
    apply_to_each("complete", **options)


@click.command()
@task_ids(include_done=True)
@shared
def reopen(**options: Any) -> None:
    """Make done tasks open again."""
    apply_to_each("complete", done=False, **options)


@click.command()
@task_ids()
@click.option("--text", help="The task's one line.")
@task_fields
@click.option("--color", metavar="#RRGGBB", help="Or a name such as red.")
@repeatable("--clear", metavar="FIELD", help=f"Empty a field: {', '.join(EMPTY)}.")
@shared
def edit(clear: list[str] | None, **options: Any) -> None:
    """Change the given fields of tasks. --tag and --after replace what was there."""
    flags = {"step": "group", "tag": "tags", "remind": "alarm_minutes_before"}
    apply_to_each("edit", clear=[flags.get(name, name) for name in clear or []], **options)


@click.command()
@task_ids()
@list_option
@click.option("--before", metavar="ID", help="The task to go ahead of.")
@step_option
@shared
def move(list_name: str | None, **options: Any) -> None:
    """Move tasks to another list, step or place."""
    apply_to_each("move", list=list_name, **options)


@click.command()
@click.argument("task_id", metavar="ID", shell_complete=complete_tasks())
@click.argument("words", nargs=-1, required=True, metavar="TEXT")
@shared
def note(task_id: str, words: tuple[str, ...], **options: Any) -> None:
    """Add a note to a task."""
    apply_to_each("note", ids=(task_id,), text=" ".join(words), **options)


@click.command()
@task_ids()
@shared
def claim(**options: Any) -> None:
    """Take tasks, so that no agent does."""
    apply_to_each("claim", **options)


@click.command()
@task_ids()
@click.option("--reason", "text", help="Why it needs a person. Agents will then skip it.")
@shared
def release(**options: Any) -> None:
    """End the claims on tasks."""
    apply_to_each("release", **options)


@click.command()
@task_ids(include_done=True)
@click.option("--permanent", is_flag=True, help="Erase them, from the history too. No undo.")
@shared
def remove(**options: Any) -> None:
    """Archive tasks."""
    apply_to_each("remove", **options)


@click.command()
@task_ids(archived=True)
@shared
def restore(**options: Any) -> None:
    """Bring tasks back from the archive."""
    apply_to_each("restore", **options)
