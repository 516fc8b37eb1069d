"""The hook that clients run before a tool call. It does not open the book."""

from collections.abc import Generator
from contextlib import contextmanager

import click

from duebook.clients.hooks import DEFAULT_NAME, read_event, with_session
from duebook.common.text import one_line

name_option = click.option(
    "--name", default=DEFAULT_NAME, metavar="NAME", help="What the client calls this server."
)


@contextmanager
def never_failing() -> Generator[None]:
    """Print any error and carry on, since a failing hook would block the client."""
    try:
        yield
    except Exception as error:
        click.echo(f"duebook: {one_line(str(error))}", err=True)


@click.command()
@name_option
def hook(name: str) -> None:
    """Fill in a tool call's session with the conversation's id. For clients' hooks."""
    import json  # not at the top, since `prime` shares this module and has msgspec loaded

    with never_failing():
        if answer := with_session(read_event(json.loads), name):
            click.echo(json.dumps(answer))
