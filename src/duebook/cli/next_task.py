"""`duebook next`."""

from typing import Any

import click
from msgspec import to_builtins

from duebook.book.sharing.next_or_invite import NextOrInvite
from duebook.cli.common import (
    call,
    json_option,
    project_option,
    session_option,
    show,
    show_json,
)
from duebook.cli.details import claim_context, in_full
from duebook.cli.options import only_list, only_tags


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
