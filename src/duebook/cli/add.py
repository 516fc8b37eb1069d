"""The command that adds tasks."""

from typing import Any

import click

from duebook.book.tasks.filing.add import AddTasks
from duebook.book.tasks.queries.search import ListTasks
from duebook.cli.common import (
    call,
    json_option,
    painter,
    project_option,
    session_option,
    show,
    show_json,
)
from duebook.cli.options import (
    list_option,
    task_fields,
)
from duebook.cli.rendering import task_line
from duebook.common.text import quote


@click.command()
@click.argument("texts", nargs=-1, required=True, metavar="TEXT...")
@list_option
@click.option("--create-list", is_flag=True, help="Make the list if there is none of that name.")
@task_fields
@session_option
@project_option
@json_option
def add(
    texts: tuple[str, ...],
    list_name: str | None,
    create_list: bool,
    session: str | None,
    project: str | None,
    as_json: bool,
    **fields: Any,
) -> None:
    """Add one task for each TEXT, in order. Put quotes around a text of several words."""
    tasks = [{"text": text, **fields} for text in texts]
    filed = call(
        AddTasks,
        tasks=tasks,
        list=list_name,
        create_list=create_list,
        session=session,
        project=project,
    )
    if as_json:
        return show_json(filed)
    owner = f"project {filed.list_project}" if filed.list_project else "your own lists"
    added = call(ListTasks, ids=filed.ids, project=project).tasks
    created = " (list created)" if filed.created else ""
    return show(
        [
            f"Added to {quote(filed.list_name)}{created} in {owner}:",
            *(f"  {task_line(task, painter())}" for task in added),
            *filed.remarks(),
            *(f"{each} was cut; its whole text is in its description." for each in filed.cut),
        ]
    )
