"""The server's background loop: renews its lease, and notifies of reminders and the inbox."""

import asyncio
import logging
import time

from duebook.book.agenda.reminders import GetReminderSchedule, Reminder, Ring
from duebook.book.auth.servers import LEASE_SECONDS, Announce
from duebook.book.tasks.info import TaskInfo
from duebook.book.tasks.queries.inbox import GetInboxCheck, Inbox, TakeNewInboxItems, reason_of
from duebook.common.dates import with_weekday
from duebook.common.text import join_limited, one_line, shorten
from duebook.web.auth import Auth
from duebook.web.desktop import MOST_SEPARATE_NOTIFICATIONS, notify

GAP_SECONDS = 60
"""A longer gap between checks means that the machine slept, or the database was unreachable."""
MISSED = {"en": "Missed: ", "fr": "Manqué : ", "zh": "已错过："}
NEEDS_YOU = {
    "question": {
        "en": "A question waits for your answer.",
        "fr": "Une question attend votre réponse.",
        "zh": "有一个问题等你回答。",
    },
    "review": {
        "en": "This work waits for your review.",
        "fr": "Ce travail attend votre relecture.",
        "zh": "这项工作等你审核。",
    },
    "lapsed": {
        "en": "Its agent has gone quiet, and its claim has lapsed.",
        "fr": "Son agent ne répond plus, et sa prise a expiré.",
        "zh": "智能体没有响应，认领已过期。",
    },
    "several": {
        "en": "{} more tasks need you.",
        "fr": "{} tâches de plus vous attendent.",
        "zh": "又有 {} 项任务需要你处理。",
    },
}

log = logging.getLogger(__name__)


async def watch_reminders(auth: Auth, url: str) -> None:
    schedule = inbox = None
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
                inbox = await auth.run(GetInboxCheck(inbox))
                if inbox.has_changed:
                    new = await auth.run(TakeNewInboxItems(MOST_SEPARATE_NOTIFICATIONS))
                    messages = _inbox_messages(new, auth.book.language)
                    notifying.create_task(notify("An item of the inbox", messages))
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
    await notify("A reminder", messages)


def _inbox_messages(new: Inbox, language: str) -> list[tuple[str, str]]:
    if new.total > MOST_SEPARATE_NOTIFICATIONS:
        titles = ", ".join(shorten(task.text, 60) for task in new.tasks)
        return [(f"{titles}…", NEEDS_YOU["several"][language].format(new.total))]
    return [(_inbox_title(task), NEEDS_YOU[reason_of(task)][language]) for task in new.tasks]


def _inbox_title(task: TaskInfo) -> str:
    title = f"{task.id} {shorten(task.text, 80)}"
    return f"{title}: {shorten(one_line(task.question.text), 200)}" if task.question else title
