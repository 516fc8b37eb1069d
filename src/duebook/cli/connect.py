"""Connecting a client to the book."""

import re
from pathlib import Path
from urllib.parse import urlsplit

import click

from duebook.book.core.command import Result
from duebook.book.core.projects import NO_PROJECT
from duebook.book.integrity import may_exist
from duebook.book.tasks.lists import GetLists
from duebook.cli.common import call, is_db_given, named_project, project_option, settings, show
from duebook.cli.hook import name_option
from duebook.clients.connecting import Changes
from duebook.clients.entries import Launch, endpoint, http_entry, launch_of, token_variable
from duebook.clients.files import serialise_for, write_atomically
from duebook.clients.program import keep_program
from duebook.clients.table import CLIENTS
from duebook.common.errors import Code, Refusal
from duebook.common.loopback import is_loopback
from duebook.common.repository import find_repository

OWN_SERVER = "own"


@click.command()
@click.argument(
    "client", required=False, metavar="[CLIENT]", type=click.Choice(CLIENTS, case_sensitive=False)
)
@click.option(
    "--http",
    "url",
    is_flag=False,
    flag_value=OWN_SERVER,
    metavar="[URL]",
    help="For this repository, use `duebook serve`: yours, or a team's at URL.",
)
@name_option
@project_option
@click.option("--dry-run", is_flag=True, help="Show what would be written.")
@click.option("--remove", is_flag=True, help="Remove the entry and its hooks.")
def connect(
    client: str | None,
    url: str | None,
    name: str,
    project: str | None,
    dry_run: bool,
    remove: bool,
) -> None:
    """Add the book and its hooks to an MCP client. With no CLIENT, list those found."""
    if client is None:
        if url or remove:
            raise click.UsageError("Name the client first, as in: duebook connect codex --http")
        show(_installed_client_lines())
        return
    if not re.fullmatch(r"[a-z][a-z0-9-]{0,23}", name):
        raise click.BadParameter(
            "use up to 24 lowercase letters, digits and hyphens.", param_hint="--name"
        )
    chosen = CLIENTS[client]
    changes = Changes(chosen, name)
    project = project or named_project()
    closing: list[str] = []
    if not (remove or dry_run) and (copied := keep_program()):
        show([copied])
    if remove:
        closing = _plan_removal(changes, only_here=bool(url))
    elif url:
        closing = _plan_http(changes, url, project)
    elif project:
        raise click.UsageError("--project goes with --http. Otherwise each folder has its own.")
    else:
        _read_book()  # a book that does not open is better refused here than in the client
        launch = _launch(changes, "stdio")
        for path in dict.fromkeys([chosen.file, *chosen.also_writes]):
            changes.set_server(path, launch.entry(chosen))
        changes.set_hooks(launch, session=True)
    changed = _write(changes, dry_run=dry_run)
    if not changed:
        show([f"{chosen.title} {'was not connected' if remove else 'is connected already'}."])
    elif not dry_run and not remove:
        show([f"Restart {chosen.title} to use the book. {chosen.afterwards}".strip()])
    show(closing)


def _write(changes: Changes, *, dry_run: bool) -> bool:
    """Write or preview the planned files. True if any differs from what is there."""
    texts = changes.texts()
    for path, text in texts.items():
        if dry_run:
            verb = "delete" if text is None else "change"
            show([f"Would {verb} {path}\n{changes.preview(path)}".rstrip()])
        elif text is None:
            path.unlink()
            show([f"Deleted {path}"])
        else:
            write_atomically(path, text)
            show([f"Changed {path}"])
    return bool(texts)


def _installed_client_lines() -> list[str]:
    found = {key: client for key, client in CLIENTS.items() if client.is_installed()}
    lines = ["Found on this machine:" if found else "No client was found."]
    lines += [f"  {key:<15} {client.title:<15} {client.file}" for key, client in found.items()]
    if others := [key for key in CLIENTS if key not in found]:
        lines.append(f"Also supported: {', '.join(others)}.")
    lines.append(f"Connect one with: duebook connect {next(iter(found or CLIENTS))}")
    return lines


def _read_book() -> Result | None:
    return call(GetLists) if may_exist(settings().database) else None


def _password_file(transport: str) -> Path:
    """The file for an entry's database password. It is removed with the entry."""
    given = click.get_current_context().params
    return settings().home / "passwords" / f"{given['client']}.{given['name']}.{transport}"


def _launch(changes: Changes, transport: str) -> Launch:
    launch = launch_of(settings(), _password_file(transport), db_given=is_db_given())
    changes.set_file(_password_file(transport), launch.password_line)
    return launch


def _plan_removal(changes: Changes, *, only_here: bool) -> list[str]:
    client = changes.client
    if path := client.file_here():
        changes.set_server(path, None)
    if only_here:
        return ["Its hooks serve all repositories; --remove without --http takes them out too."]
    for path in client.files():
        changes.set_server(path, None)
    changes.set_hooks(None, session=False)
    for transport in ("stdio", "http"):
        changes.set_file(_password_file(transport), None)
    return []


def _plan_http(changes: Changes, url: str, project: str | None) -> list[str]:
    client, name = changes.client, changes.name
    is_own = url == OWN_SERVER
    repository = find_repository(".")
    if repository is None:
        raise Refusal(Code.NO_REPOSITORY, "--http is per repository. Run this inside one.")
    if is_own:
        url = settings().url or f"http://127.0.0.1:{settings().port}"
        if found := _read_book():
            project = found.project or NO_PROJECT
    url = endpoint(url, project or repository.names()[0])
    entry = http_entry(client, url, name)
    path = client.file_here()
    if path is None:
        raise Refusal(
            Code.NO_HTTP,
            f"{client.title} has no file for one repository that can do without the token itself. "
            f"Nothing was written. By hand, merge this into {client.file} and keep that file "
            f"private.\n\n{serialise_for(client.file, {client.key: {name: entry}})}",
        )
    changes.set_server(path, entry)
    changes.set_hooks(_launch(changes, "http") if is_own else None, session=True)
    token = "the owner's token" if is_own else "your token for that book"
    variable = token_variable(name)
    lines = [f"No secret was written. Where {client.title} starts, set {variable} to {token}."]
    if is_own:
        lines.append(
            f"Keep `duebook serve` running. It keeps the token in {settings().token_file}."
        )
    elif url.startswith("http:") and not is_loopback(urlsplit(url).hostname or ""):
        lines.append("Over plain http, anyone on the network can read the token. Prefer https.")
    return lines
