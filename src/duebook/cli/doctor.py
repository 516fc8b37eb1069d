"""Checking the book, this folder, the clients and the server."""

import os
import re
import sys
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import click
from msgspec import Struct

from duebook.book.core.projects import NO_PROJECT
from duebook.book.integrity import CheckBook, may_exist
from duebook.book.sharing.status import GetSyncStatuses
from duebook.book.tasks.lists import GetLists
from duebook.calendars.listing import list_calendars
from duebook.cli.backup import backups
from duebook.cli.common import book, call, caller, json_option, painter, settings, show, show_json
from duebook.clients import probing
from duebook.clients.connecting import is_ours
from duebook.clients.entries import Launch, launch_in
from duebook.clients.files import SettingsFile
from duebook.clients.hooks import DEFAULT_NAME
from duebook.clients.program import AS_MODULE
from duebook.clients.table import CLIENTS, Client, Entry
from duebook.common.book_address import fingerprint
from duebook.common.errors import Code, Refusal
from duebook.common.repository import find_repository
from duebook.common.text import join_limited, one_line, plural, quote
from duebook.notifications.checks import check_desktop, check_phone


class Finding(Struct):
    subject: str
    ok: bool
    message: str


@click.command()
@json_option
@click.option("--send-test", is_flag=True, help="Send a notification to the desktop and the phone.")
@click.option("--fingerprint", "only_fingerprint", is_flag=True, hidden=True)
def doctor(as_json: bool, send_test: bool, only_fingerprint: bool) -> None:
    """Check the book, this folder's project, the connected clients and the server."""
    if only_fingerprint:
        if may_exist(settings().database):
            call(GetLists, project=NO_PROJECT)  # the right address may still lack its password
        return click.echo(fingerprint(settings().database))
    findings = _book()
    if findings[0].ok:
        findings += [_finding("Backups", backups().check), _finding("Project", _project)]
        findings += _shares()
        findings += _calendars()
        findings += [*_clients(), _finding("Server", _server)]
        findings += _notifications(send_test)
    if as_json:
        show_json(findings)
    else:
        marks = {True: painter()("ok  ", fg="green"), False: painter()("FAIL", fg="red")}
        show(f"{marks[each.ok]}  {each.subject}: {each.message}" for each in findings)
    sys.exit(not all(each.ok for each in findings))


def _finding(subject: str, check: Callable[[], str]) -> Finding:
    try:
        return Finding(subject, True, one_line(check()))
    except Refusal as refusal:
        return Finding(subject, False, one_line(str(refusal)))


def _book() -> list[Finding]:
    """The database first, then any loops among its tasks."""
    if backups().is_missing():
        return [Finding("Book", False, f"{settings().database} is gone. {backups().advice()}")]
    try:
        report = call(CheckBook, project=NO_PROJECT)
    except Refusal as refusal:
        return [Finding("Book", False, one_line(str(refusal)))]
    name = one_line(report.name)
    if report.faults:
        faults = "; ".join(report.faults)
        return [Finding("Book", False, f"{name} is damaged ({faults}). {backups().advice()}")]
    verdict = "is undamaged" if report.loops else "is sound"
    advice = "Take a link out with `duebook edit ID --clear after`, or move a task."
    return [
        Finding("Book", True, f"{name} {verdict}, and holds {plural(report.tasks, 'task')}."),
        *(Finding("Tasks", False, f"in a loop: {loop}. {advice}") for loop in report.loops),
    ]


def _project() -> str:
    project, repository = call(GetLists).project, find_repository(".")
    if project is None:
        return "none here, so commands see the whole book."
    known_by = (
        f" (this repository is {repository.origin or repository.folder})" if repository else ""
    )
    return f"{quote(project)}{known_by}."


def _shares() -> Iterator[Finding]:
    try:
        found = call(GetSyncStatuses)
    except Refusal:  # about the project, which has its own finding
        found = call(GetSyncStatuses, project=NO_PROJECT)
    if found.invitation:
        yield Finding("Sync", True, found.invitation)
    for each in found.statuses:
        subject = quote(each.project) if each.project else "your own lists"
        skipped = join_limited([quote(path) for path in each.damaged], 5)
        parts = [
            f"{subject} through {each.remote}. {each.sentence()}",
            each.error,
            skipped and f"Damaged on the branch, and skipped: {skipped}.",
        ]
        is_well = not (each.is_failing or skipped)
        yield Finding("Sync", is_well, one_line(" ".join(filter(None, parts))))


def _calendars() -> Iterator[Finding]:
    """One that is merely stale is sound: nothing refreshes it while no server runs."""
    for each in list_calendars(book(), settings(), caller()).calendars:
        is_sound = not each.error and (each.connected or each.state == "ok")
        yield Finding(f"Calendar {quote(each.name)}", is_sound, each.health())


def _notifications(send_test: bool) -> Iterator[Finding]:
    address = settings().notify_url
    if send_test:
        yield _finding("Desktop", partial(check_desktop, settings().language))
    if send_test or address:
        yield _finding("Phone", partial(check_phone, book(), address, send_test=send_test))


def _clients() -> Iterator[Finding]:
    for key, client in CLIENTS.items():
        findings: list[Finding] = []
        for path in filter(None, (*client.files(), client.file_here())):
            try:
                servers = SettingsFile(path).table(client.key)
            except Refusal as refusal:
                findings.append(Finding(client.title, False, str(refusal)))
                continue
            findings += [
                _finding(client.title, partial(_entry, key, client, path, name, entry))
                for name, entry in servers.items()
                if is_ours(name, entry)
            ]
        if not findings and client.is_installed():
            yield Finding(client.title, True, f"not connected. To connect: duebook connect {key}")
        yield from findings


def _entry(key: str, client: Client, path: Path, name: str, entry: Entry) -> str:
    place = f"{quote(name)} in {path}"
    match entry:
        case {"enabled": False} | {"disabled": True}:
            return f"{place} is turned off there."
        case _:
            pass
    if url := re.search(r"(?<=[uU]rl': ')https?://[\w.:\[\]/-]+", str(entry)):
        variable = re.search(r"DUEBOOK_\w*TOKEN", str(entry))
        if variable and not os.environ.get(variable[0]):
            raise Refusal(
                Code.NO_TOKEN, f"{place} uses {url[0]}, but {variable[0]} is not set here."
            )
        return f"{place} uses {url[0]} (not tried)."
    if path not in client.files():
        return f"{place} was not tried: doctor runs no command that a repository names."
    name_option = "" if name == DEFAULT_NAME else f" --name {name}"
    advice = f"To fix it: duebook connect {key}{name_option}"
    try:
        opened = probing.book_opened_by(launch_in(entry, client))
    except Refusal as refusal:
        raise Refusal(refusal.code, f"{place} fails: {refusal} {advice}") from refusal
    if opened == fingerprint(settings().database):
        return f"{place} opens this book."
    if name != DEFAULT_NAME:
        return f"{place} opens a book of its own."
    raise Refusal(Code.OTHER_BOOK, f"{place} opens another book. {advice}")


def _server() -> str:
    env = {"DUEBOOK_HOME": str(settings().home), "DUEBOOK_DB": settings().database}
    tools = probing.round_trip(Launch([sys.executable, *AS_MODULE, "mcp"], {**os.environ, **env}))
    return f"duebook mcp started, listed {plural(tools, 'tool')} and read the backlog."
