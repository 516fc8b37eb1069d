"""A todo.txt export that comes back. Its lines have no uid, list or step, and no time of day."""

import re
from collections.abc import Iterable

from duebook.book.core.command import Command, Result
from duebook.book.core.records import Task
from duebook.book.core.transaction import Transaction
from duebook.book.merge.three_way import Values
from duebook.book.tasks.fields import show_moment
from duebook.book.transfer.drafts import instant

TAG = re.compile(r"(?<!\S)[+@](\S*\w)")


class FilingDays(Result):
    days: dict[str, str]
    """By the task's id."""


class GetFilingDays(Command[FilingDays]):
    """With its words, a line's day tells the book's own task from another list's."""

    def apply(self, tx: Transaction) -> FilingDays:
        rows = tx.db.rows("SELECT id, created_at FROM tasks")
        return FilingDays({f"{Task.prefix}{task_id}": day_of(tx, at) for task_id, at in rows})


def day_of(tx: Transaction, at: int) -> str:
    return tx.local(at).date().isoformat()


def day_of_moment(tx: Transaction, moment: str | None) -> str:
    """Of a task's due date or start. Empty if it has none."""
    return (show_moment(tx, moment) or "")[:10]


def with_tags(text: str, tags: Iterable[str]) -> str:
    """The words of a task's line."""
    in_text = TAG.findall(text)
    added = ("+" + re.sub(r"\s+", "-", tag) for tag in tags if tag not in in_text)
    return " ".join([*text.split(), *added])


def without_tags(text: str) -> str:
    return " ".join(word for word in text.split() if word[0] not in "+@") or text


def with_losses(tx: Transaction, base: Values, theirs: Values, had: Iterable[Values]) -> Values:
    """A base for which it is no edit that a line holds only part of a version that we `had`."""
    base = dict(base)
    for values in had:
        written = _as_read_back(tx, values)
        lossy = (name for name in theirs if written.get(name) != values.get(name))
        base |= {name: theirs[name] for name in lossy if theirs[name] == written[name]}
        only_written = {*written["tags"]}.difference(values.get("tags", ()), base.get("tags", ()))
        if tags := [tag for tag in theirs.get("tags", ()) if tag in only_written]:
            base["tags"] = [*base.get("tags", ()), *tags]
    return base


def _as_read_back(tx: Transaction, values: Values) -> Values:
    text = with_tags(values["text"], values.get("tags", ()))
    read = values | {"text": text, "tags": list(dict.fromkeys(TAG.findall(text)))}
    for name in values.keys() & {"due", "start"}:
        read[name] = day_of_moment(tx, values[name])
    if "done_at" in values:
        read["done_at"] = instant(tx, day_of(tx, values["done_at"] * 1000)) // 1000
    return read
