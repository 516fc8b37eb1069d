"""What the words of a search ask for besides text: `#design` a tag, and `t12` a task."""

import re

from msgspec import json

from duebook.book.core.records import Task
from duebook.book.core.tables import placeholders, to_json
from duebook.book.core.transaction import Transaction
from duebook.book.core.visibility import UID_START
from duebook.book.tasks.state import Sql
from duebook.common.text import search_key

SPELLINGS_LIMIT = 100


def text_of(word: str) -> str:
    """What the search index has of a word. It holds tags without their `#`."""
    return word.removeprefix("#") or word


def tag_condition(tx: Transaction, words: list[str]) -> Sql:
    """SQL to append: for each `#word`, a task has that tag, or has `#word` in its text."""
    text = ""
    values: list[str] = []
    for word in words:
        if text_of(word) != word:
            spellings = [to_json(tag) for tag in _tags_called(tx, text_of(word))]
            options = ["words || '' LIKE ?", *("replace(tags, ?, '') <> tags" for _ in spellings)]
            text += f" AND ({' OR '.join(options)})"
            values += [f"%{word}%", *spellings]
    return Sql(text, tuple(values))


def _tags_called(tx: Transaction, word: str) -> list[str]:
    """The stored spellings of a tag or, while it is half typed, of those that begin so."""
    lists = tx.visible.lists
    rows = tx.db.rows(
        "SELECT DISTINCT tags FROM task_words CROSS JOIN tasks WHERE id = task_words.rowid "
        f"AND words LIKE ? AND list_id IN ({placeholders(lists)})",
        *(f"%{word}%", *lists),
    )
    keys = {tag: search_key(tag) for (tags,) in rows for tag in json.decode(tags, type=list[str])}
    found = [tag for tag, key in keys.items() if key == word]
    return (found or [tag for tag, key in keys.items() if key.startswith(word)])[:SPELLINGS_LIMIT]


def tasks_named(tx: Transaction, words: list[str]) -> list[Task]:
    """The tasks that a search names, if it is nothing but ids and uids."""
    ids = [word.removeprefix("#").rstrip(",") for word in words]
    if not all(re.fullmatch(rf"{Task.prefix}[0-9]+|{UID_START.pattern}", each) for each in ids):
        return []
    return tx.among(Task, set(filter(None, map(tx.visible.number_of, ids))))
