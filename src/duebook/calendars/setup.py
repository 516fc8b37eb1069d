"""Adding, removing and syncing calendars, for the command line, the board and Python."""

import re

from httpx2 import URL

from duebook.book.agenda.calendars import CalendarInfo
from duebook.book.book import Book
from duebook.book.calendars.commands import (
    AddCalendar,
    CalendarRemoved,
    EditCalendar,
    RemoveCalendar,
)
from duebook.book.calendars.exchange_items import FindCalendars, Known, Reconnect
from duebook.book.core.records import Calendar, new_uid
from duebook.calendars.accounts import Account, account_file, read_account, save_account
from duebook.calendars.discovery import NOT_HERE, Found, discover
from duebook.calendars.feed import Feed
from duebook.calendars.listing import list_calendars
from duebook.calendars.syncing import Tally, sync_calendar
from duebook.common.caller import SERVER, Caller
from duebook.common.errors import Code, Refusal
from duebook.common.text import name_key, quote
from duebook.jobs import turn
from duebook.network import Connection, host_of, read_address
from duebook.settings import Settings

NOTES_SHOWN = 20


class Synced(Tally, kw_only=True):
    calendar: CalendarInfo
    error: str | None = None
    code: Code | None = None

    def sentences(self) -> list[str]:
        counts = {name: getattr(self, name) for name in ("added", "updated", "removed", "sent")}
        done = ", ".join(f"{count:,} {what}" for what, count in counts.items() if count)
        lines = (
            [f"{self.calendar.name}: {done or 'nothing new'}."] if done or not self.error else []
        )
        lines += self.notes[:NOTES_SHOWN]
        if len(self.notes) > NOTES_SHOWN:
            lines.append(f"There are {len(self.notes) - NOTES_SHOWN:,} more like these.")
        return [*lines, self.error] if self.error else lines


def add_calendar(
    book: Book,
    settings: Settings,
    name: str,
    url: str,
    user: str | None = None,
    password: str | None = None,
    default: bool = False,
    *,
    color: str | None = None,
    caller: Caller | None = None,
) -> Synced:
    """Add a calendar once its server has answered, or connect again the one with this name."""
    caller = caller or SERVER
    calendars = book.run(FindCalendars(), caller).calendars
    old = next((each for each in calendars if name_key(each.name) == name_key(name)), None)
    if not old:
        book.run(AddCalendar(name, "caldav", "", color=color, dry_run=True), caller)
    try:
        kind, found, account = _connect(name, url, user, password)
        shown = list_calendars(book, settings, SERVER).calendars
        has_failed = any(old and each.uid == old.uid and each.error for each in shown)
        _refuse_duplicate(settings, calendars, old, kind, account, has_failed)
    except Refusal as refusal:
        message = f"The calendar {quote(name)} was not added: {refusal}"
        raise Refusal(refusal.code, message, **refusal.details) from None
    host, uid = host_of(found.url), old.uid if old else new_uid()
    save_account(settings, uid, account)
    if old:
        book.run(Reconnect(old.id, host, found.read_only), caller)
        book.run(EditCalendar(old.name, color=color, default=default or None), caller)
    else:
        is_feed = kind == "feed"
        command = AddCalendar(
            name, "feed" if is_feed else "caldav", host, uid, color, default, found.read_only
        )
        try:
            book.run(command, caller)
        except Refusal:
            account_file(settings, uid).unlink()
            raise
    return sync_calendars(book, settings, name)[0]


def _connect(
    name: str, given: str, user: str | None, password: str | None
) -> tuple[str, Found, Account]:
    """The kind of calendar that an address gives, where it is, and what to keep for it."""
    address, is_webcal = re.subn(r"(?i)^webcals?://", "https://", given.strip())
    url = read_address(address)
    login = Account("", user or url.username, password or url.password)
    if not f"{login.user}{login.password}".isprintable():
        raise Refusal(Code.BAD_ARGUMENT, "The user name or the password has a control character.")
    url = url.copy_with(userinfo=b"")
    with Connection(url, login.login) as connection:
        if is_webcal or url.query or url.path.lower().endswith(".ics"):
            kind, found = "feed", _feed_at(connection, url)
        else:
            kind, found = _either_at(connection, url, name, has_user=bool(login.user))
    return kind, found, Account(str(found.url), login.user, login.password if login.user else "")


def _feed_at(connection: Connection, url: URL) -> Found:
    Feed(connection, url).changes(Known("", {}))
    return Found(url, "", read_only=False)


def _either_at(connection: Connection, url: URL, name: str, has_user: bool) -> tuple[str, Found]:
    try:
        return "caldav", discover(connection, url, name)
    except Refusal as refusal:
        is_anonymous = refusal.code == Code.WRONG_PASSWORD and not has_user
        if "is_caldav" in refusal.details or not (refusal.code in NOT_HERE or is_anonymous):
            raise
        try:
            return "feed", _feed_at(connection, url)
        except Refusal as as_feed:
            raise (refusal if has_user or is_anonymous else as_feed) from None


def _refuse_duplicate(
    settings: Settings,
    calendars: list[Calendar],
    old: Calendar | None,
    kind: str,
    new: Account,
    has_failed: bool,
) -> None:
    may_move = kind == "feed" and has_failed  # as when its private address has been reset
    for calendar in calendars:
        account = read_account(settings, calendar.uid)
        is_same = bool(account and account.url == new.url)
        if calendar != old and is_same and account and account.user == new.user:
            message = f"It is here already, as {quote(calendar.name)}."
        elif calendar == old and (calendar.kind != kind or (account and not (is_same or may_move))):
            message = "Another calendar has that name. Pick another, or remove that one first."
        else:
            continue
        raise Refusal(Code.NAME_TAKEN, message, field="name", name=calendar.name)


def remove_calendar(
    book: Book, settings: Settings, name: str, *, caller: Caller | None = None
) -> CalendarRemoved:
    removed = book.run(RemoveCalendar(name), caller or SERVER)
    account_file(settings, removed.calendar.uid).unlink(missing_ok=True)
    return removed


def sync_calendars(
    book: Book, settings: Settings, name: str | None = None, *, confirmed: bool = False
) -> list[Synced]:
    """Sync all calendars, or one. The failure of one is in its result, and stops no other."""
    results: list[Synced] = []
    shown = {each.uid: each for each in list_calendars(book, settings, SERVER).calendars}
    for calendar in book.run(FindCalendars(name), SERVER).calendars:
        if calendar.uid in shown:
            results.append(result := Synced(calendar=shown[calendar.uid]))
            try:
                with turn(book, calendar.job_key):
                    sync_calendar(book, settings, calendar, result, confirmed=confirmed)
            except Refusal as refusal:
                result.error, result.code = str(refusal), refusal.code
    shown |= {each.uid: each for each in list_calendars(book, settings, SERVER).calendars}
    for result in results:  # with the outcome of this sync
        result.calendar = shown[result.calendar.uid]
    return results
