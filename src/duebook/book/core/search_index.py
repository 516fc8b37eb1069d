"""Keeping the table `task_words`, which search reads, in step with tasks and their notes."""

from collections.abc import Collection, Sequence

from duebook.book.core.records import Pair, Task
from duebook.book.core.tables import rows_among, table_of
from duebook.common.text import search_key
from duebook.store.base import Store

PAGES_PER_PURGE = 300
"""How much of SQLite's index is rewritten in one transaction: some tens of milliseconds."""


def refresh_tasks(db: Store, pairs: Sequence[Pair]) -> set[int]:
    """Add new tasks and remove deleted ones. Gives the others that need `reindex`."""
    deleted = [(old.id,) for old, new in pairs if not new]
    db.run_many("DELETE FROM task_words WHERE rowid = ?", deleted)
    added = [(new.id, _distinct_words([_text_of(new)])) for old, new in pairs if not old]
    db.insert_rows("task_words", ("rowid", "words"), added)
    return {new.id for old, new in pairs if old and new and _text_of(old) != _text_of(new)}


def reindex(db: Store, task_ids: Collection[int]) -> None:
    if not task_ids:
        return
    table = table_of(Task)
    tasks = table.records(list(rows_among(db, f"{table.select} WHERE id IN ({{}})", task_ids)))
    texts = {task.id: [_text_of(task)] for task in tasks}
    notes = rows_among(db, "SELECT task_id, text FROM notes WHERE task_id IN ({})", texts)
    for task_id, note in notes:
        texts[task_id].append(note)
    db.run_many(
        "UPDATE task_words SET words = ? WHERE rowid = ?",
        [(_distinct_words(texts[task_id]), task_id) for task_id in sorted(texts)],
    )


def purge(db: Store, *, begin: bool) -> bool:
    """Do a part of clearing deleted words out of the index. True while there is more to do.

    SQLite only marks them as deleted until it merges its index's segments. Its `secure-delete`
    option wipes them at once, but makes every edit cost time in proportion to the book.
    """
    if db.dialect != "sqlite":
        return False
    before = db.value("SELECT total_changes()")
    # A negative number starts a merge of all segments, and a positive one carries it on.
    pages = -PAGES_PER_PURGE if begin else PAGES_PER_PURGE
    db.run("INSERT INTO task_words (task_words, rank) VALUES ('merge', ?)", pages)
    return db.value("SELECT total_changes()") - before > 1


def _text_of(task: Task) -> str:
    asked = [task.question["text"], *task.question["options"]] if task.question else []
    details = (task.description, task.assignee, task.url, task.summary, task.archive_reason)
    return "\n".join([task.text, task.group, *task.tags, *filter(None, details), *asked])


def _distinct_words(texts: list[str]) -> str:
    """A search matches inside words and never across them, so each is needed only once.

    With two spaces at the end every letter begins a trigram, by which short words are found.
    """
    return " ".join(dict.fromkeys(search_key("\n".join(texts)).split())) + "  "
