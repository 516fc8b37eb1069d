"""Shell completion, including task ids and list names."""

from collections.abc import Callable

import click
from click.shell_completion import CompletionItem, get_completion_class

from duebook.book.tasks.lists import GetLists
from duebook.book.tasks.queries.search import ListTasks
from duebook.cli.common import call
from duebook.common.errors import Refusal

Completer = Callable[[click.Context, click.Parameter, str], list[CompletionItem]]


def _completer(choices: Callable[[], dict[str, str]]) -> Completer:
    def complete(context: click.Context, _: click.Parameter, typed: str) -> list[CompletionItem]:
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
        page = call(ListTasks, limit=2000, brief=True, **options)
        return {task.id: task.text for task in page.tasks}

    return _completer(choices)


def _list_choices() -> dict[str, str]:
    return {task_list.address: f"{task_list.open} open" for task_list in call(GetLists).lists}


complete_lists = _completer(_list_choices)


@click.command()
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
@click.pass_context
def completion(context: click.Context, shell: str) -> None:
    """Print the completion script for a shell.

    Add `eval "$(duebook completion bash)"` to ~/.bashrc, the same for zsh to ~/.zshrc, or
    `duebook completion fish | source` to config.fish.
    """
    if script := get_completion_class(shell):
        click.echo(script(context.find_root().command, {}, "duebook", "_DUEBOOK_COMPLETE").source())
