"""Reading what a person types in one line: `Renew the domain friday 9:30 #ops !high`.

A repeat is read too: `Send the report every monday 9:30`.
"""

import re
from contextlib import suppress
from datetime import date, datetime
from typing import get_args

from duebook.book.core.command import ANYONE, Command, Result, check_size
from duebook.book.core.transaction import Transaction
from duebook.book.tasks.fields import TAG_LIMIT, Priority
from duebook.book.tasks.filing.add import NewTask
from duebook.book.tasks.recurring.schedule import first_date
from duebook.common.dates import Moment, day_of, read_moment
from duebook.common.errors import Refusal
from duebook.common.repeat_phrases import NO_DAY, Repeat, read_phrase, read_repeat
from duebook.common.text import check_length, normalize

DATE_WORDS, REPEAT_WORDS = 6, 16
PRIORITIES: dict[str, Priority] = {f"!{name}": name for name in get_args(Priority)}
# More often part of the title than a date:
# "Port 20270101", "Cache it for 2h", "Follow the sun".
_MORE_LIKELY_TEXT = re.compile(r"[\d.]+|\d+h|sun|sat|mon", re.IGNORECASE)
_BETWEEN_TAGS = re.compile(r"[,;，；、](?:[#＃]|$)")


def read_line(line: str, now: datetime) -> NewTask:
    """All but the text counts only at the end, and the first word is always text."""
    check_length(line, "line")
    words = re.sub(r"^\s*[-*] +(\[ \] +)?", "", line).split()
    task = NewTask("")
    due: Moment | None = None
    repeat: Repeat | None = None
    while len(words) > 1 and len(task.tags) <= TAG_LIMIT:
        last = normalize("NFKC", words[-1]).lower()  # an input method gives full-width signs
        if re.fullmatch(r"#[^\W\d]\S*", last):
            task.tags[:0] = _tags_in(words.pop())
        elif not task.priority and last in PRIORITIES:
            task.priority = PRIORITIES[last]
            words.pop()
        elif not repeat and (repeat := _take_repeat(words, now, may_have_date=not due)):
            due = due or repeat.first
        elif due or not (due := _take_date(words, now, NO_DAY if repeat else None)):
            break
    if repeat:
        due = first_date(repeat.phrase, now, due)
        task.recurrence = read_phrase(repeat.phrase, due)
    task.text, task.due = " ".join(words), due and due.isoformat()
    return task


def _take_repeat(words: list[str], now: datetime, may_have_date: bool) -> Repeat | None:
    """Remove from `words` an ending that is a phrase, alone or with a time or a first date."""
    for start in range(max(1, len(words) - REPEAT_WORDS), len(words)):
        repeat = read_repeat(" ".join(words[start:]), now)
        if repeat and (may_have_date or not repeat.first):
            del words[start:]
            return repeat
    return None


def _tags_in(word: str) -> list[str]:
    """`#ops`, `#ops,` and `#ops,#web`, without the punctuation of a sentence around them."""
    return [tag.rstrip(".。") for tag in _BETWEEN_TAGS.split(word[1:]) if tag.rstrip(".。")]


def _take_date(words: list[str], now: datetime, day: date | None) -> Moment | None:
    """Remove from `words` the longest ending that names a date."""
    for start in range(max(1, len(words) - DATE_WORDS), len(words)):
        ending = re.sub(r"^(due|by|on|le) ", "", " ".join(words[start:]))
        if not _MORE_LIKELY_TEXT.fullmatch(ending):
            with suppress(Refusal):
                moment = read_moment(ending, now, day)
                del words[start:]
                return moment
    return None


class Captured(Result):
    tasks: list[NewTask]


class ParseCapture(Command[Captured]):
    """The tasks that some typed lines stand for. Nothing is filed."""

    access = ANYONE

    text: str

    def apply(self, tx: Transaction) -> Captured:
        lines = [line for line in self.text.splitlines() if line.strip()]
        check_size(lines, "tasks")
        return Captured([read_line(line, tx.local(tx.now)) for line in lines])


class Reading(Result):
    moment: str


class ParseDate(Command[Reading]):
    access = ANYONE

    text: str
    day: str | None = None
    """The day of a time that is given alone. By default today."""

    def apply(self, tx: Transaction) -> Reading:
        now = tx.local(tx.now)
        day = day_of(read_moment(self.day, now)) if self.day else None
        return Reading(read_moment(self.text, now, day).isoformat())
