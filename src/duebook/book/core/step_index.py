"""Keeping the table `steps`, which says where each step begins, in step with the tasks."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Sequence

from duebook.book.core.positions import END
from duebook.book.core.records import Pair, Task
from duebook.store.base import Store

StepChanges = Counter[tuple[int, str]]
"""By list and name, how many steps were gained. Negative where some were lost."""

SHORTEST_READ = 4
_LISTED = "FROM tasks WHERE list_id = ? AND NOT archived"
_FROM_THE_TASK_BEFORE = (
    f'SELECT position, "group" {_LISTED} AND position >= coalesce('
    f"(SELECT position {_LISTED} AND position < ? ORDER BY position DESC LIMIT 1), ''"
    ") ORDER BY position LIMIT ?"
)


def place_of(task: Task | None) -> tuple[int, str, str] | None:
    """All that decides which step a task is in. None if it is in no step."""
    if task is None or task.archived:
        return None
    return task.list_id, task.position, task.group


def refresh_steps(db: Store, pairs: Sequence[Pair]) -> StepChanges:
    touched: defaultdict[int, set[str]] = defaultdict(set)
    for old, new in pairs:
        places = place_of(old), place_of(new)
        if places[0] != places[1]:
            for list_id, position, _ in filter(None, places):
                touched[list_id].add(position)
    changes: StepChanges = Counter()
    for list_id, positions in touched.items():
        _refresh_around(db, list_id, sorted(positions), changes)
    return changes


def _refresh_around(db: Store, list_id: int, positions: list[str], changes: StepChanges) -> None:
    """A change decides only whether its own task and the next one begin a step."""
    done, guess = 0, len(positions)
    while done < len(positions):
        # Neighbouring positions are covered by one read, and scattered ones by short reads.
        reached = _refresh_from(db, list_id, positions[done], guess + SHORTEST_READ, changes)
        covered = bisect_left(positions, reached, done) - done
        done += covered
        guess = 2 * covered


def _refresh_from(db: Store, list_id: int, start: str, limit: int, changes: StepChanges) -> str:
    """Correct the steps over about `limit` tasks from `start`. Gives the last position read."""
    rows = db.rows(_FROM_THE_TASK_BEFORE, list_id, list_id, start, limit)
    end = rows[-1][0] if len(rows) == limit else END
    wanted: dict[str, str] = {}
    previous = None
    for position, name in rows:
        if position >= start and name != previous:
            wanted[position] = name
        previous = name
    query = "SELECT position, name FROM steps WHERE list_id = ? AND position BETWEEN ? AND ?"
    stored = set(db.rows(query, list_id, start, end))
    lost, gained = stored - wanted.items(), wanted.items() - stored
    db.run_many(
        "DELETE FROM steps WHERE list_id = ? AND position = ?",
        [(list_id, position) for position, _ in lost],
    )
    db.insert_rows("steps", ("list_id", "position", "name"), [(list_id, *step) for step in gained])
    changes.update((list_id, name) for _, name in gained)
    changes.subtract((list_id, name) for _, name in lost)
    return end
