"""The board's requests about calendars that need the network, or this machine's passwords."""

from functools import partial
from typing import Any

from duebook.book.auth import access
from duebook.book.book import Book
from duebook.book.calendars.commands import RemoveCalendar
from duebook.book.core.command import Command, Result
from duebook.book.history.undo import Undo, Undone
from duebook.calendars.accounts import forget_accounts
from duebook.calendars.listing import list_calendars
from duebook.common.caller import Caller
from duebook.settings import Settings
from duebook.web.api import Route


class CalendarRequest(Command[Result]):
    """Like any command that names no scope, it is the owner's alone."""

    def answer(self, book: Book, settings: Settings, caller: Caller) -> object:
        return list_calendars(book, settings, caller)


class AddRequest(CalendarRequest):
    name: str
    url: str
    user: str | None = None
    password: str | None = None
    default: bool = False

    def answer(self, book: Book, settings: Settings, caller: Caller) -> object:
        from duebook.calendars.setup import add_calendar

        login = (self.user, self.password)
        return add_calendar(
            book, settings, self.name, self.url, *login, self.default, caller=caller
        )


class SyncRequest(CalendarRequest):
    calendar: str | None = None
    yes: bool = False

    def answer(self, book: Book, settings: Settings, caller: Caller) -> object:
        from duebook.calendars.setup import sync_calendars

        return sync_calendars(book, settings, self.calendar, confirmed=self.yes)


REQUESTS: dict[str, type[CalendarRequest]] = {
    "calendars": CalendarRequest,
    "calendars/add": AddRequest,
    "calendars/sync": SyncRequest,
}


def _answer(settings: Settings, book: Book, request: Any, caller: Caller) -> object:
    access.check(request, caller)
    return request.answer(book, settings, caller)


def _undo(settings: Settings, book: Book, command: Undo, caller: Caller) -> Undone:
    undone = book.run(command, caller)
    forget_accounts(settings, undone.calendars_removed)
    return undone


def _remove(settings: Settings, book: Book, command: RemoveCalendar, caller: Caller) -> Result:
    removed = book.run(command, caller)
    if not removed.undone_by:  # after an undo, it may have been connected again
        forget_accounts(settings, [removed.calendar.uid])
    return removed


def calendar_routes(settings: Settings) -> dict[str, Route]:
    routes: dict[str, Route] = {
        "undo": (Undo, partial(_undo, settings)),
        "calendars/remove": (RemoveCalendar, partial(_remove, settings)),
    }
    return routes | {name: (kind, partial(_answer, settings)) for name, kind in REQUESTS.items()}
