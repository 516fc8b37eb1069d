"""What the words of a search ask for besides text: `#design` a tag, and `t12` a task."""

import re

from duebook.book.core.records import Task
from duebook.book.core.tables import placeholders
from duebook.book.core.transaction import Transaction
from duebook.book.core.visibility import UID_START
from duebook.book.tasks.filters import all_tags, any_tagged, tags_in_view
from duebook.book.tasks.state import Sql, joined
from duebook.common.text import search_key

SPELLINGS_LIMIT = 100
HAS_TEXT = "words || '' LIKE ?"
"""`|| ''` keeps out SQLite's index, which would be read anew for each task."""


def text_of(word: str) -> str:
    """What the search index has of a word. It holds tags without their `#`."""
    return word.removeprefix("#") or word


def words_condition(tx: Transaction, words: list[str]) -> Sql:
    """For a row of `task_words`. A `#word` must be in the task's text, or be one of its tags."""
    parts: list[Sql] = []
    for word in dict.fromkeys(words):
        parts.append(Sql(HAS_TEXT, (f"%{text_of(word)}%",)))
        if text_of(word) != word:
            tags = _tags_called(tx, text_of(word))
            tagged = (
                "SELECT 1 FROM task_tags "
                f"WHERE tag IN ({placeholders(tags)}) AND task_id = task_words.rowid"
            )
            parts.append(Sql(f"(EXISTS ({tagged}) OR {HAS_TEXT})", (*tags, f"%{word}%")))
    return joined(" AND ", parts)


def _tags_called(tx: Transaction, word: str) -> list[str]:
    """The stored spellings of a tag or, while it is half typed, of those that begin so."""
    begun = [tag for tag in all_tags(tx) if search_key(tag).startswith(word)]
    whole = [tag for tag in begun if search_key(tag) == word]
    if any_tagged(tx, whole):
        return whole[:SPELLINGS_LIMIT]
    if len(begun) > SPELLINGS_LIMIT:  # those out of view must not take the room
        begun = sorted(set(begun).intersection(tags_in_view(tx)))
    return begun[:SPELLINGS_LIMIT]


def tasks_named(tx: Transaction, words: list[str]) -> list[Task]:
    """The tasks that a search names, if it is nothing but ids and uids."""
    ids = [word.removeprefix("#").rstrip(",") for word in words]
    if not all(re.fullmatch(rf"{Task.prefix}[0-9]+|{UID_START.pattern}", each) for each in ids):
        return []
    return tx.among(Task, set(filter(None, map(tx.visible.number_of, ids))))
