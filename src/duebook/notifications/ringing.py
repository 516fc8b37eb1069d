"""Ringing the reminders that are due, and announcing what is new in the inbox, once each."""

import time

from duebook.book.agenda.reminders import GetReminderSchedule, Ring, Schedule
from duebook.book.book import Book
from duebook.book.tasks.queries.inbox import GetInboxCheck, InboxCheck, TakeNewInboxItems
from duebook.common.caller import SERVER
from duebook.notifications.desktop import has_desktop, notify_later
from duebook.notifications.wording import MOST_SEPARATE, inbox_messages, reminder_messages

GAP_SECONDS = 60
"""A longer gap between checks means that the machine slept, or the database was unreachable."""
HEAD_START_SECONDS = 2
"""How long a server with no desktop waits, so that one with a desktop takes a reminder first."""


class Ringer:
    def __init__(self, book: Book) -> None:
        self._book = book
        self._schedule: Schedule | None = None
        self._inbox: InboxCheck | None = None
        self._checked_at = 0.0

    def check(self) -> None:
        book, now = self._book, time.time()  # the monotonic clock may stand still during sleep
        self._schedule = book.run(GetReminderSchedule(self._schedule), SERVER)
        if self._schedule.is_due:
            if not has_desktop():
                time.sleep(HEAD_START_SECONDS)
            rung = book.run(Ring(after_gap=now - self._checked_at > GAP_SECONDS), SERVER)
            notify_later("A reminder", reminder_messages(rung.reminders, book.language))
        self._checked_at = now
        if has_desktop():
            self._announce_inbox()

    def _announce_inbox(self) -> None:
        book = self._book
        self._inbox = book.run(GetInboxCheck(self._inbox), SERVER)
        if self._inbox.has_changed:
            new = book.run(TakeNewInboxItems(MOST_SEPARATE), SERVER)
            notify_later("An item of the inbox", inbox_messages(new, book.language))
