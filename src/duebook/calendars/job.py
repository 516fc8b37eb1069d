"""The calendars' background jobs."""

from functools import partial

from duebook.book.book import Book
from duebook.book.calendars.exchange_items import ListConnected
from duebook.book.core.records import Calendar
from duebook.calendars.accounts import is_connected
from duebook.common.caller import SERVER
from duebook.jobs import Job
from duebook.settings import Settings

EVERY_SECONDS = {"caldav": 60, "feed": 15 * 60}


def jobs(book: Book, settings: Settings) -> list[Job]:
    return [
        Job(
            each.calendar.job_key,
            EVERY_SECONDS[each.calendar.kind],
            each.has_unsent,
            partial(_sync, book, settings, each.calendar),
        )
        for each in book.run(ListConnected(), SERVER).calendars
        if is_connected(settings, each.calendar.uid)
    ]


def _sync(book: Book, settings: Settings, calendar: Calendar) -> None:
    from duebook.calendars.syncing import Tally, sync_calendar

    sync_calendar(book, settings, calendar, Tally())
