"""Keeping the table `task_words`, which search reads, in step with tasks and their notes."""

from collections.abc import Collection, Sequence

from duebook.book.core.records import Pair, Task
from duebook.book.core.tables import rows_among, table_of
from duebook.common.text import search_key
from duebook.store.base import Store

MANY_TASKS = 200


def refresh_tasks(db: Store, pairs: Sequence[Pair]) -> None:
    _remove(db, [old.id for old, new in pairs if not new])
    added = [(new.id, search_key(_words(new))) for old, new in pairs if not old]
    db.run_many("INSERT INTO task_words (rowid, words) VALUES (?, ?)", added)
    reindex(db, {new.id for old, new in pairs if old and new and _words(old) != _words(new)})


def reindex(db: Store, task_ids: Collection[int]) -> None:
    table = table_of(Task)
    tasks = table.records(list(rows_among(db, f"{table.select} WHERE id IN ({{}})", task_ids)))
    texts = {task.id: [_words(task)] for task in tasks}
    notes = rows_among(db, "SELECT task_id, text FROM notes WHERE task_id IN ({})", texts)
    for task_id, note in notes:
        texts[task_id].append(note)
    db.run_many(
        "UPDATE task_words SET words = ? WHERE rowid = ?",
        [(search_key("\n".join(parts)), task_id) for task_id, parts in texts.items()],
    )


def _words(task: Task) -> str:
    return "\n".join((task.text, task.group, *task.tags, task.description))


def _remove(db: Store, task_ids: list[int]) -> None:
    # SQLite wipes a deleted task's words from its index one by one. For many tasks, writing the
    # index afresh wipes them as well, in a fraction of the time.
    in_bulk = db.dialect == "sqlite" and len(task_ids) > MANY_TASKS
    secure_delete = "INSERT INTO task_words (task_words, rank) VALUES ('secure-delete', ?)"
    if in_bulk:
        db.run(secure_delete, 0)
    db.run_many("DELETE FROM task_words WHERE rowid = ?", [(task_id,) for task_id in task_ids])
    if in_bulk:
        db.run("INSERT INTO task_words (task_words) VALUES ('optimize')")
        db.run(secure_delete, 1)
