"""The task ids and list names that a shell offers.

Every command declares these and only a shell calls them, so they import what they need themselves.
"""

from collections.abc import Callable
from typing import TYPE_CHECKING

import click

from duebook.cli.common import call
from duebook.common.errors import Refusal

if TYPE_CHECKING:
    from click.shell_completion import CompletionItem

Completer = Callable[[click.Context, click.Parameter, str], list["CompletionItem"]]


def _completer(choices: Callable[[], dict[str, str]]) -> Completer:
    def complete(context: click.Context, _: click.Parameter, typed: str) -> list["CompletionItem"]:
        from click.shell_completion import CompletionItem

        try:
            with context.scope(cleanup=False):
                found = choices()
        except Refusal:
            return []
        start = typed.casefold()
        return [
            CompletionItem(value, help=hint)
            for value, hint in found.items()
            if value.casefold().startswith(start)
        ]

    return complete


def complete_tasks(**options: bool) -> Completer:
    def choices() -> dict[str, str]:
        from duebook.book.tasks.queries.search import ListTasks

        page = call(ListTasks, limit=2000, brief=True, **options)
        return {task.id: task.text for task in page.tasks}

    return _completer(choices)


def _list_choices() -> dict[str, str]:
    from duebook.book.tasks.lists import GetLists

    return {task_list.address: f"{task_list.open} open" for task_list in call(GetLists).lists}


complete_lists = _completer(_list_choices)
