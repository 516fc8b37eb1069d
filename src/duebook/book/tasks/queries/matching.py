"""Finding the tasks that have all the words of a search.

Reading tasks in order soon finds common words, and the index soon finds rare ones. Which kind they
are is not known, so the two take turns, each with a larger allowance, until one succeeds.
"""

from collections.abc import Iterable, Iterator
from itertools import islice

from msgspec import json

from duebook.book.core.records import Task
from duebook.book.core.tables import placeholders
from duebook.book.core.transaction import Transaction
from duebook.book.tasks.queries.search_words import text_of, words_condition
from duebook.book.tasks.queries.selection import Selection
from duebook.book.tasks.state import Sql
from duebook.store.base import Store

AT_ONCE = 64
"""How many tasks one query reads."""
IDS_PER_TASK = 20
"""The index gives about this many ids in the time that it takes to read one task's words."""
RARE = 100
"""Candidates as rare as one in this many are looked up. Others are met on a walk of the lists."""
TRIGRAM_LIMIT, SHORT_WORD_LIMIT = 16, 4
"""More would cost more than they narrow. All of the words are checked in each task that is read."""


def matching(tx: Transaction, selection: Selection, words: list[str]) -> Iterator[int]:
    """Their ids, in order."""
    has_words = words_condition(tx, words)
    unread, read = iter(selection), set[int]()
    allowance = 4 * AT_ONCE
    while True:
        ids = list(islice(unread, allowance))
        yield from _having(tx.db, has_words, ids)
        if len(ids) < allowance:
            return
        read.update(ids)
        if tx.db.dialect == "sqlite":
            candidates = _by_index(tx.db, words, allowance * IDS_PER_TASK)
        else:
            candidates = _by_reading_all(tx, selection, has_words, allowance * IDS_PER_TASK)
        if candidates is not None:
            break
        allowance *= 4
    candidates -= read
    if len(candidates) * RARE <= selection.most:
        yield from _having(tx.db, has_words, selection.among(candidates))
    else:
        yield from _having(tx.db, has_words, filter(candidates.__contains__, unread))


def _having(db: Store, has_words: Sql, task_ids: Iterable[int]) -> Iterator[int]:
    task_ids = iter(task_ids)
    while ids := list(islice(task_ids, AT_ONCE)):
        query = f"SELECT rowid FROM task_words WHERE rowid IN ({placeholders(ids)})"
        rows = db.rows(f"{query} AND {has_words.text}", *ids, *has_words.values)
        found = {task_id for (task_id,) in rows}
        yield from filter(found.__contains__, ids)


def _by_reading_all(
    tx: Transaction, selection: Selection, has_words: Sql, limit: int
) -> set[int] | None:
    """In place of `_by_index` on PostgreSQL, which has no index of words."""
    where, values = selection.in_any_list()
    # A join reads the words of the whole book, three times as fast as a look for each task's.
    query = f"SELECT id FROM tasks JOIN task_words ON rowid = id WHERE {where} AND {has_words.text}"
    if 3 * selection.most < tx.last_id(Task):
        matches = f"SELECT {has_words.text} FROM task_words WHERE rowid = id"
        query = f"SELECT id FROM tasks WHERE {where} AND ({matches})"
    rows = tx.db.rows(f"{query} LIMIT ?", *values, *has_words.values, limit)
    return {task_id for (task_id,) in rows} if len(rows) < limit else None


def _by_index(db: Store, words: list[str], limit: int) -> set[int] | None:
    """Tasks among which are all that match. None if they cannot be narrowed to under `limit`."""
    found: set[int] | None = None
    for query, values in _index_queries(list(dict.fromkeys(map(text_of, words)))):
        as_one = f"SELECT json_group_array(id) FROM ({query} LIMIT ?)"  # quicker than many rows
        ids = json.decode(db.value(as_one, *values, limit), type=list[int])
        if len(ids) < limit:
            found = set(ids) if found is None else found.intersection(ids)
            if len(found) <= AT_ONCE:
                break
    return found


def _index_queries(words: list[str]) -> Iterator[Sql]:
    """One for all the words of three letters or more, then one for each of the others."""
    trigrams = [word[n : n + 3] for word in words for n in range(len(word) - 2)]
    if trigrams := list(dict.fromkeys(trigrams)):
        spread = trigrams[:: 1 + len(trigrams) // TRIGRAM_LIMIT]
        quoted = " ".join('"' + each.replace('"', '""') + '"' for each in spread)
        yield Sql("SELECT rowid AS id FROM task_words WHERE task_words MATCH ?", (quoted,))
    # The index changes some characters that are not printable.
    short = (word for word in words if len(word) < 3 and word.isprintable())
    for word in sorted(short, key=len, reverse=True)[:SHORT_WORD_LIMIT]:
        query = "SELECT doc AS id FROM task_trigrams WHERE term BETWEEN ? AND ?"
        yield Sql(query, (word, word.ljust(3, "\U0010ffff")))
