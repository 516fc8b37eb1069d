"""Tokens, by which a team reaches a served book."""

from collections.abc import Callable
from typing import Any

import click

from duebook.book.auth.tokens import AddToken, ListTokens, RevokeToken, TokenInfo
from duebook.book.core.projects import NO_PROJECT
from duebook.cli.common import call, json_option, named_project, show, show_json
from duebook.common.caller import OWNER, SCOPES, read_scopes
from duebook.common.text import plural, quote


def scope_option(default: str) -> Callable[[Any], Any]:
    return click.option(
        "--scope",
        "scopes",
        multiple=True,
        metavar="SCOPE",
        help=f"{', '.join(SCOPES[:-1])} or {SCOPES[-1]}; repeat it.  [default: {default}]",
    )


def only_project_option(help_text: str) -> Callable[[Any], Any]:
    """`--project`, which narrows a grant whether it comes before the command or after it."""
    return click.option(
        "--project",
        "only",
        metavar="NAME",
        default=named_project,
        help=help_text,
    )


def _line(token: TokenInfo) -> str:
    reach = f"project {quote(token.project)}" if token.project else "all projects"
    if token.personal:
        reach += " and the owner's own lists"
    browsers = f"; {plural(token.browsers, 'browser')} signed in" if token.browsers else ""
    return f"{token.name}: {', '.join(token.scopes) or 'no scope'}; {reach}{browsers}"


@click.group(invoke_without_command=True)
@json_option
@click.pass_context
def tokens(context: click.Context, as_json: bool) -> None:
    """List the tokens that open this book over HTTP, or change them."""
    if context.invoked_subcommand is None:
        context.invoke(list_tokens, as_json=as_json)


@tokens.command("list")
@json_option
def list_tokens(as_json: bool) -> None:
    """List the tokens."""
    found = call(ListTokens, project=NO_PROJECT)
    if as_json:
        show_json(found.tokens)
        return
    lines = [_line(token) for token in found.tokens]
    if not lines:
        lines.append("No token. `duebook tokens add` makes one.")
    if found.owners_browsers:
        lines.append(f"{OWNER}: {plural(found.owners_browsers, 'browser')} signed in")
    show(lines)


@tokens.command()
@click.argument("name")
@scope_option("all")
@only_project_option("Limit it to this project.")
@click.option("--personal", is_flag=True, help="Also open the owner's own lists and the agenda.")
@json_option
def add(name: str, scopes: list[str], only: str | None, personal: bool, as_json: bool) -> None:
    """Make a token for NAME, whom the history will name. It is printed only this once."""
    issued = call(
        AddToken, name=name, scopes=scopes, only=only, personal=personal, project=NO_PROJECT
    )
    made = call(ListTokens, project=NO_PROJECT).tokens[-1]
    if as_json:
        show_json({"name": made.name, "scopes": made.scopes, "token": issued.token})
    else:
        click.echo(f"Made a token for {_line(made)}. It cannot be shown again.", err=True)
        click.echo(issued.token)
    if not set(read_scopes(scopes)) <= set(made.scopes):
        click.echo("The agenda's scopes were left out: they need --personal.", err=True)


@tokens.command()
@click.argument("name")
def revoke(name: str) -> None:
    """Revoke NAME's token, and sign out its browsers. `owner` signs out your own browsers."""
    call(RevokeToken, name=name, project=NO_PROJECT)
    click.echo(f"Revoked {quote(name)}.")
