"""The hook that clients run before a tool call. It does not open the book."""

import click

from duebook.clients.hooks import DEFAULT_NAME, fill_in_session

name_option = click.option(
    "--name", default=DEFAULT_NAME, metavar="NAME", help="What the client calls this server."
)


@click.command()
@name_option
def hook(name: str) -> None:
    """Fill in a tool call's session with the conversation's id. For clients' hooks."""
    fill_in_session(name)
