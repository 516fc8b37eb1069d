"""What is worked out from records as they are saved: counts, links and the search index."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any

from duebook.book.core.records import ChecklistItem, Note, Record, Task
from duebook.book.core.tables import rows_among, table_of
from duebook.common.text import search_key
from duebook.store.base import Store

MANY_TASKS = 200

Pair = tuple[Any, Any]
"""A record before and after a change. None stands for no record."""


def refresh(db: Store, now: int, kind: type[Record], pairs: Sequence[Pair]) -> None:
    if kind is Task:
        _count_tasks(db, now, pairs)
        _link(db, pairs)
        _index(db, pairs)
    elif kind is Note:
        _reindex(db, {(old or new).task_id for old, new in pairs})
    elif kind is ChecklistItem:
        db.run_many(
            "UPDATE checklists SET touched_at = ?, unfinished = (SELECT count(*) FROM items "
            "WHERE checklist_id = checklists.id AND status <> 'completed') WHERE id = ?",
            {(now, item.checklist_id) for pair in pairs for item in pair if item},
        )


def _count_tasks(db: Store, now: int, pairs: Sequence[Pair]) -> None:
    counts: defaultdict[int, Counter[str]] = defaultdict(Counter)
    for old, new in pairs:
        for task, step in ((old, -1), (new, 1)):
            if task:
                state = "archived" if task.archived else "done" if task.done else "open"
                counts[task.list_id][state] += step
    db.run_many(
        "UPDATE lists SET open_count = open_count + ?, done_count = done_count + ?, "
        "archived_count = archived_count + ?, touched_at = ? WHERE id = ?",
        [(c["open"], c["done"], c["archived"], now, list_id) for list_id, c in counts.items()],
    )


def _link(db: Store, pairs: Sequence[Pair]) -> None:
    before = {(old.id, other) for old, _ in pairs if old for other in old.after}
    after = {(new.id, other) for _, new in pairs if new for other in new.after}
    db.run_many("DELETE FROM waits WHERE task_id = ? AND on_id = ?", sorted(before - after))
    db.run_many("INSERT INTO waits VALUES (?, ?)", sorted(after - before))


def _words(task: Task) -> str:
    return "\n".join((task.text, task.group, *task.tags, task.description))


def _index(db: Store, pairs: Sequence[Pair]) -> None:
    _unindex(db, [(old.id,) for old, new in pairs if not new])
    added = [(new.id, search_key(_words(new))) for old, new in pairs if not old]
    db.run_many("INSERT INTO task_words (rowid, words) VALUES (?, ?)", added)
    _reindex(db, {new.id for old, new in pairs if old and new and _words(old) != _words(new)})


def _unindex(db: Store, task_ids: list[tuple[int]]) -> None:
    # SQLite wipes a deleted task's words from its index one by one. For many tasks, writing the
    # index afresh wipes them as well, in a fraction of the time.
    in_bulk = db.dialect == "sqlite" and len(task_ids) > MANY_TASKS
    secure_delete = "INSERT INTO task_words (task_words, rank) VALUES ('secure-delete', ?)"
    if in_bulk:
        db.run(secure_delete, 0)
    db.run_many("DELETE FROM task_words WHERE rowid = ?", task_ids)
    if in_bulk:
        db.run("INSERT INTO task_words (task_words) VALUES ('optimize')")
        db.run(secure_delete, 1)


def _reindex(db: Store, task_ids: set[int]) -> None:
    tasks = table_of(Task)
    found = tasks.records(list(rows_among(db, f"{tasks.select} WHERE id IN ({{}})", task_ids)))
    words = {task.id: [_words(task)] for task in found}
    for task_id, text in rows_among(
        db, "SELECT task_id, text FROM notes WHERE task_id IN ({})", words
    ):
        words[task_id].append(text)
    db.run_many(
        "UPDATE task_words SET words = ? WHERE rowid = ?",
        [(search_key("\n".join(texts)), task_id) for task_id, texts in words.items()],
    )
