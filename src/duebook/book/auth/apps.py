"""Consent: which apps have asked for which scopes, and what the owner answered."""

import re
from collections.abc import Collection
from datetime import datetime

from msgspec import Struct, structs

from duebook.book.core.command import ANYONE, Command, Result, Write
from duebook.book.core.records import Record
from duebook.book.core.tables import table_of
from duebook.book.core.transaction import Transaction
from duebook.common.caller import SCOPES, Grant, read_scopes
from duebook.common.errors import Code, Refusal
from duebook.common.text import one_line, quote, shorten

WAITING_LIMIT = 20
"""How many apps that were never answered are remembered. A newer one takes the oldest's place."""


class App(Record, frozen=True):
    table = "apps"
    noun = "app"

    app_id: str
    name: str
    asked_at: int
    waiting: list[str] = []
    scopes: list[str] = []
    denied: list[str] = []
    project_id: int | None = None


class AppInfo(Struct):
    id: str
    name: str
    """The app chooses its name and its id, so neither proves who it is."""
    asked_at: datetime
    waiting: list[str]
    """The scopes that it asked for, and that have had no answer."""
    scopes: list[str]
    denied: list[str]
    project: str | None


class Apps(Result):
    apps: list[AppInfo]


def describe_apps(tx: Transaction) -> list[AppInfo]:
    return [
        AppInfo(
            id=app.app_id,
            name=app.name,
            asked_at=tx.local(app.asked_at),
            waiting=app.waiting,
            scopes=app.scopes,
            denied=app.denied,
            project=tx.visible.project_name(app.project_id),
        )
        for app in tx.find(App, "TRUE ORDER BY id")
    ]


def check_id(app_id: str) -> None:
    # Refusals put the id in a command for the owner to paste, so it must be safe in any shell.
    if not re.fullmatch(r"[\w@][\w@./:-]{0,99}", app_id, re.ASCII):
        raise Refusal(
            Code.BAD_ARGUMENT,
            f"An app's id has up to 100 letters, digits and signs (_ @ . / : -), as in "
            f"my-app, not {quote(app_id, 40)}.",
        )


def _sorted_scopes(scopes: Collection[str], without: Collection[str] = ()) -> list[str]:
    """Each scope once, in the standard order."""
    return [scope for scope in SCOPES if scope in scopes and scope not in without]


def _find(tx: Transaction, app_id: str) -> App | None:
    check_id(app_id)
    return tx.first(App, "app_id = ?", app_id)


def _require(tx: Transaction, app_id: str) -> App:
    if app := _find(tx, app_id):
        return app
    raise Refusal(Code.APP_NOT_FOUND, f"No app has the id {quote(app_id)}. See `duebook apps`.")


def _find_or_new(tx: Transaction, app_id: str) -> App:
    return _find(tx, app_id) or App(tx.new_id(App), app_id, app_id, tx.now)


def _save(tx: Transaction, app: App, **fields: object) -> None:
    """Store an app outside the history, so that no undo can bring a grant back."""
    table_of(App).delete(tx.db, [app])
    table_of(App).insert(tx.db, [structs.replace(app, **fields)])


class AskForScopes(Write[Result]):
    """Record the scopes that an app asks for, except those that the owner has answered."""

    access = ANYONE  # only the server sends it

    id: str
    name: str
    scopes: list[str]

    def apply(self, tx: Transaction) -> Result:
        app = _find_or_new(tx, self.id)
        waiting = _sorted_scopes(app.waiting + self.scopes, without=app.scopes + app.denied)
        if waiting != app.waiting:
            name = shorten(one_line(self.name), 60) or self.id
            _save(tx, app, name=name, asked_at=tx.now, waiting=waiting)
            unanswered = tx.find(App, "scopes = '[]' AND denied = '[]' ORDER BY id")
            table_of(App).delete(tx.db, unanswered[:-WAITING_LIMIT])
        return Result()


class Granted(Result):
    grant: Grant
    waiting: list[str] = []


class GetGrant(Command[Granted]):
    access = ANYONE  # only the server sends it

    id: str

    def apply(self, tx: Transaction) -> Granted:
        app = _find(tx, self.id)
        if app is None:
            return Granted(Grant([]))
        grant = Grant(app.scopes, app.project_id, personal=app.project_id is None, app=app.app_id)
        return Granted(grant, app.waiting)


def narrowed(grant: Grant | None, declared: Collection[str]) -> Grant:
    """`grant`, limited to the scopes that an app declares. This holds for the owner's token too."""
    grant = grant or Grant(list(SCOPES), personal=True)
    return structs.replace(grant, scopes=[scope for scope in grant.scopes if scope in declared])


class ListApps(Command[Apps]):
    def apply(self, tx: Transaction) -> Apps:
        return Apps(describe_apps(tx))


class AllowApp(Write[Apps]):
    """Add to an app's scopes, even before it asks. The others that it waits for are denied."""

    id: str
    scopes: list[str] = []
    """By default, those that it has asked for."""
    only: str | None = None
    """The one project that it sees, or `none` for the whole book. By default, as before."""

    def apply(self, tx: Transaction) -> Apps:
        app = _find_or_new(tx, self.id)
        # A denied scope is allowed only if it is named, or if there is nothing else to allow.
        given = read_scopes(self.scopes) or app.waiting or app.scopes or app.denied
        scopes = _sorted_scopes(app.scopes + given)
        if not scopes:
            raise Refusal(
                Code.APP_NOT_FOUND,
                f"No app with the id {quote(self.id)} has asked for anything. See `duebook apps`, "
                "or name the scopes to allow it ahead of time.",
            )
        project_id = app.project_id if self.only is None else self._project_id(tx, self.only)
        denied = _sorted_scopes(app.denied + app.waiting, without=scopes)
        _save(tx, app, waiting=[], scopes=scopes, denied=denied, project_id=project_id)
        return Apps(describe_apps(tx))

    @staticmethod
    def _project_id(tx: Transaction, name: str) -> int | None:
        projects = tx.visible.projects
        project = projects.chosen(one_line(name), may_create=False)
        return projects.stored_id(project) if project else None


class DenyApp(Write[Apps]):
    """Refuse the scopes that it waits for. It keeps those that it has."""

    id: str

    def apply(self, tx: Transaction) -> Apps:
        app = _require(tx, self.id)
        _save(tx, app, waiting=[], denied=_sorted_scopes(app.denied + app.waiting))
        return Apps(describe_apps(tx))


class RevokeApp(Write[Apps]):
    """Forget an app, with its scopes. It may ask again when it next registers."""

    id: str

    def apply(self, tx: Transaction) -> Apps:
        table_of(App).delete(tx.db, [_require(tx, self.id)])
        return Apps(describe_apps(tx))
