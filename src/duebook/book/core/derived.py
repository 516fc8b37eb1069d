"""What is worked out from records as they are saved: counts, links, steps and the search index."""

from collections import Counter, defaultdict
from collections.abc import Container, Sequence
from functools import partial
from typing import NamedTuple

from duebook.book.core import inherited, search_index
from duebook.book.core.records import ChecklistItem, Note, Pair, Record, Task
from duebook.book.core.step_index import StepChanges, refresh_steps
from duebook.store.base import Store

CountChanges = dict[int, Counter[str]]
"""By list, how much each of its counts has changed."""


class Effects(NamedTuple):
    counts: CountChanges
    steps: StepChanges


def refresh(
    db: Store,
    now: int,
    kind: type[Record],
    pairs: Sequence[Pair],
    index_later: set[int] | None = None,
    fresh: Container[int] = (),
) -> Effects:
    """Bring what is derived up to date, after these records were written.

    Given `index_later`, tasks whose words have changed are put there for the caller to index.
    `fresh` is as in `Transaction`.
    """
    reindex = partial(search_index.reindex, db) if index_later is None else index_later.update
    if kind is Task:
        _refresh_links(db, pairs)
        _refresh_tags(db, pairs)
        inherited.refresh_blocked(db, pairs, fresh)
        inherited.refresh_keys(db, pairs)
        reindex(search_index.refresh_tasks(db, pairs))
        return Effects(_refresh_counts(db, now, pairs), refresh_steps(db, pairs))
    if kind is Note:
        reindex({(old or new).task_id for old, new in pairs})
    elif kind is ChecklistItem:
        db.run_many(
            "UPDATE checklists SET touched_at = ?, unfinished = (SELECT count(*) FROM items "
            "WHERE checklist_id = checklists.id AND status <> 'completed') WHERE id = ?",
            {(now, item.checklist_id) for pair in pairs for item in pair if item},
        )
    return Effects({}, Counter())


def _refresh_counts(db: Store, now: int, pairs: Sequence[Pair]) -> CountChanges:
    changes: CountChanges = defaultdict(Counter)
    for old, new in pairs:
        if old:
            changes[old.list_id][old.status] -= 1
        if new:
            changes[new.list_id][new.status] += 1
    db.run_many(
        "UPDATE lists SET open_count = open_count + ?, done_count = done_count + ?, "
        "archived_count = archived_count + ?, touched_at = ? WHERE id = ?",
        [
            (change["open"], change["done"], change["archived"], now, list_id)
            for list_id, change in changes.items()
        ],
    )
    return changes


def _refresh_links(db: Store, pairs: Sequence[Pair]) -> None:
    before = {(old.id, other) for old, _ in pairs if old for other in old.after}
    after = {(new.id, other) for _, new in pairs if new for other in new.after}
    db.run_many("DELETE FROM waits WHERE task_id = ? AND on_id = ?", sorted(before - after))
    db.insert_rows("waits", ("task_id", "on_id"), sorted(after - before))


def _refresh_tags(db: Store, pairs: Sequence[Pair]) -> None:
    before = {(tag, old.id) for old, _ in pairs if old for tag in old.tags}
    after = {(tag, new.id) for _, new in pairs if new for tag in new.tags}
    db.run_many("DELETE FROM task_tags WHERE tag = ? AND task_id = ?", sorted(before - after))
    db.insert_rows("task_tags", ("tag", "task_id"), sorted(after - before))
