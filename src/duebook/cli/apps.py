"""Apps, which reach a served book through its WebSocket once they are allowed."""

import click

from duebook.book.auth.apps import AllowApp, AppInfo, Apps, DenyApp, ListApps, RevokeApp
from duebook.book.core.projects import NO_PROJECT
from duebook.cli.common import call, json_option, show, show_json
from duebook.cli.tokens import only_project_option, scope_option
from duebook.common.text import quote

id_argument = click.argument("app_id", metavar="ID")


def _line(app: AppInfo) -> str:
    reach = f"the project {quote(app.project)}" if app.project else "the whole book"
    parts: list[str] = []
    if app.waiting:
        parts.append(f"asks for {', '.join(app.waiting)}")
    if app.scopes:
        parts.append(f"has {', '.join(app.scopes)} in {reach}")
    if app.denied:
        parts.append(f"was denied {', '.join(app.denied)}")
    name = "" if app.name == app.id else f" ({quote(app.name)})"
    return f"{app.id}{name} {'; '.join(parts)}"


def _show_one(found: Apps, app_id: str) -> None:
    show(_line(app) for app in found.apps if app.id == app_id)


@click.group(invoke_without_command=True)
@json_option
@click.pass_context
def apps(context: click.Context, as_json: bool) -> None:
    """List the apps that ask for this book or may use it, or answer them."""
    if context.invoked_subcommand is None:
        context.invoke(list_apps, as_json=as_json)


@apps.command("list")
@json_option
def list_apps(as_json: bool) -> None:
    """List the apps."""
    found = call(ListApps, project=NO_PROJECT).apps
    if as_json:
        show_json(found)
        return
    lines = [_line(app) for app in found] or ["No app has asked. Apps connect to `duebook serve`."]
    if any(app.waiting for app in found):
        lines.append("Answer with `duebook apps allow ID` or `duebook apps deny ID`.")
    show(lines)


@apps.command()
@id_argument
@scope_option("as asked")
@only_project_option("Limit it to this project; 'none' lifts the limit.")
def allow(app_id: str, scopes: list[str], only: str | None) -> None:
    """Give an app scopes, on top of those that it has."""
    _show_one(call(AllowApp, id=app_id, scopes=scopes, only=only, project=NO_PROJECT), app_id)


@apps.command()
@id_argument
def deny(app_id: str) -> None:
    """Refuse what an app asks for. It will not be asked about again."""
    _show_one(call(DenyApp, id=app_id, project=NO_PROJECT), app_id)


@apps.command()
@id_argument
def revoke(app_id: str) -> None:
    """Take back all of an app's scopes, at once, and forget it."""
    call(RevokeApp, id=app_id, project=NO_PROJECT)
    click.echo(f"Revoked {quote(app_id)}.")
