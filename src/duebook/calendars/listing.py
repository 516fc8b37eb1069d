"""The calendars as their owner sees them: the book's facts, and which this machine can reach."""

from duebook.book.book import Book
from duebook.book.calendars.commands import Calendars, ListCalendars
from duebook.calendars.accounts import is_connected
from duebook.common.caller import Caller
from duebook.settings import Settings


def list_calendars(book: Book, settings: Settings, caller: Caller) -> Calendars:
    found = book.run(ListCalendars(project="none"), caller)
    for calendar in found.calendars:
        calendar.connected = is_connected(settings, calendar.uid)
    return found
