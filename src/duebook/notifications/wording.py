"""What a notification says."""

from typing import NamedTuple

from duebook.book.agenda.reminders import Reminder
from duebook.book.tasks.info import TaskInfo
from duebook.book.tasks.queries.inbox import Inbox, reason_of
from duebook.common.dates import with_weekday
from duebook.common.text import join_limited, one_line, shorten

MOST_SEPARATE = 3
"""More than this at once become one notification."""
MISSED = {"en": "Missed: ", "fr": "Manqué : ", "zh": "已错过："}
TEST = {
    "en": "This is a test. Reminders and questions will arrive here.",
    "fr": "Ceci est un test. Les rappels et les questions arriveront ici.",
    "zh": "这是一条测试消息。提醒和问题会发到这里。",
}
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


class Message(NamedTuple):
    title: str
    body: str


def _body(reminder: Reminder, language: str) -> str:
    start = with_weekday(reminder.start)
    return MISSED[language] + start if reminder.missed else start


def reminder_messages(reminders: list[Reminder], language: str) -> list[Message]:
    if len(reminders) > MOST_SEPARATE:
        summary = join_limited([reminder.title for reminder in reminders], MOST_SEPARATE)
        return [Message(summary, _body(reminders[-1], language))]
    return [Message(reminder.title, _body(reminder, language)) for reminder in reminders]


def inbox_messages(new: Inbox, language: str) -> list[Message]:
    if new.total > MOST_SEPARATE:
        titles = ", ".join(shorten(task.text, 60) for task in new.tasks)
        return [Message(f"{titles}…", NEEDS_YOU["several"][language].format(new.total))]
    return [Message(_inbox_title(task), NEEDS_YOU[reason_of(task)][language]) for task in new.tasks]


def _inbox_title(task: TaskInfo) -> str:
    title = f"{task.id} {shorten(task.text, 80)}"
    return f"{title}: {shorten(one_line(task.question.text), 200)}" if task.question else title
