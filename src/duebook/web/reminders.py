"""The server's background loop: renews its lease, and shows reminders on the desktop."""

import asyncio
import logging
import sys
import time
from functools import cache

import anyio
from desktop_notifier import DesktopNotifier

from duebook.book.agenda.reminders import GetReminderSchedule, Reminder, Ring
from duebook.book.auth.servers import LEASE_SECONDS, Announce
from duebook.common.dates import with_weekday
from duebook.common.text import join_limited
from duebook.web.auth import Auth

GAP_SECONDS = 60
"""A longer gap between checks means that the machine slept, or the database was unreachable."""
MOST_SEPARATE_NOTIFICATIONS = 3
MISSED = {"en": "Missed: ", "fr": "Manqué : ", "zh": "已错过："}
MAC_SCRIPT = "on run argv\ndisplay notification (item 2 of argv) with title (item 1 of argv)\nend"

log = logging.getLogger(__name__)


async def watch_reminders(auth: Auth, url: str) -> None:
    schedule = None
    checked_at = 0.0
    announced_at = time.time()
    was_failing = False
    async with asyncio.TaskGroup() as notifying:
        while True:
            now = time.time()  # not the monotonic clock, which may stand still during sleep
            try:
                if abs(now - announced_at) > LEASE_SECONDS / 3:
                    await auth.run(Announce(url))
                    announced_at = now
                schedule = await auth.run(GetReminderSchedule(schedule))
                if schedule.is_due:
                    rung = await auth.run(Ring(after_gap=now - checked_at > GAP_SECONDS))
                    notifying.create_task(_notify(rung.reminders, auth.book.language))
                checked_at, was_failing = now, False
            except Exception as error:  # the next round tries again
                if not was_failing:
                    log.warning("Reminders cannot be checked for now: %s", error)
                was_failing = True
            await asyncio.sleep(1)


def _body(reminder: Reminder, language: str) -> str:
    start = with_weekday(reminder.start)
    return MISSED[language] + start if reminder.missed else start


async def _notify(reminders: list[Reminder], language: str) -> None:
    messages = [(reminder.title, _body(reminder, language)) for reminder in reminders]
    if len(messages) > MOST_SEPARATE_NOTIFICATIONS:
        titles = [reminder.title for reminder in reminders]
        summary = join_limited(titles, MOST_SEPARATE_NOTIFICATIONS)
        messages = [(summary, _body(reminders[-1], language))]
    try:
        for title, body in messages:  # desktops read markup in the body, never in the title
            await asyncio.wait_for(_show(title, body), 30)
    except Exception as error:
        log.warning("A reminder is on the board only: no desktop notification (%r).", error)


async def _show(title: str, body: str) -> None:
    if sys.platform == "darwin":  # its notification centre serves only application bundles
        await anyio.run_process(["osascript", "-e", MAC_SCRIPT, "--", title, body])
    else:
        shown = asyncio.Event()
        await _notifier().send(title, body, on_dispatched=shown.set)
        if not shown.is_set():
            raise OSError("no notification service answered")


@cache
def _notifier() -> DesktopNotifier:
    logging.getLogger("desktop_notifier").setLevel(logging.ERROR)  # it would log a traceback
    return DesktopNotifier("duebook", app_icon=None)
