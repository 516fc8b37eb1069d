"""`duebook completion`. The ids and names that it offers come from `choices.py`."""

import click
from click.shell_completion import get_completion_class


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
