"""Reading a list's steps. A step is a run of unarchived tasks with the same `group`."""

from collections.abc import Collection
from typing import NamedTuple

from duebook.book.core.positions import END, between, family_key, past_family, subtask_key
from duebook.book.core.record_store import RecordStore
from duebook.book.core.records import OPEN, TaskList
from duebook.book.core.tables import rows_among


class Step(NamedTuple):
    name: str
    """Empty for tasks that were given no step."""
    start: str
    end: str
    """The position at which the next step begins, or `END`."""


def _end_after(table: str) -> str:
    following = (
        f"SELECT later.position FROM steps AS later WHERE later.list_id = {table}.list_id "
        f"AND later.position > {table}.position ORDER BY later.position LIMIT 1"
    )
    return f"coalesce(({following}), '{END}')"


_STEPS = f"SELECT name, position, {_end_after('steps')} FROM steps WHERE list_id = ?"
_FIRST_OPEN = (
    f'SELECT "group", position, {_end_after("tasks")} FROM tasks '
    f"WHERE list_id = ? AND {OPEN} ORDER BY position LIMIT 1"
)

START_OF_STEP = (
    "(SELECT steps.position FROM steps WHERE steps.list_id = tasks.list_id "
    "AND steps.position <= tasks.position ORDER BY steps.position DESC LIMIT 1)"
)
"""For a query on `tasks`: where the row's step starts."""


def steps_of(records: RecordStore, list_id: int) -> list[Step]:
    return [Step(*row) for row in records.db.rows(f"{_STEPS} ORDER BY position", list_id)]


def steps_named(records: RecordStore, list_id: int, names: Collection[str]) -> list[Step]:
    """In the list's order."""
    rows = rows_among(records.db, f"{_STEPS} AND name IN ({{}})", names, list_id)
    return sorted((Step(*row) for row in rows), key=lambda step: step.start)


def steps_starting_at(records: RecordStore, list_id: int, starts: Collection[str]) -> list[Step]:
    """In the list's order."""
    rows = rows_among(records.db, f"{_STEPS} AND position IN ({{}})", starts, list_id)
    return sorted((Step(*row) for row in rows), key=lambda step: step.start)


def progress_of(
    records: RecordStore, task_list: TaskList, steps: list[Step]
) -> list[tuple[int, int]]:
    """For each step, how many of its tasks are done and how many are open."""
    if len(steps) == 1 and steps[0].end == END:
        first = "SELECT position FROM steps WHERE list_id = ? ORDER BY position LIMIT 1"
        if records.db.value(first, task_list.id) == steps[0].start:  # it is the whole list
            return [(task_list.done_count, task_list.open_count)]
    count = (
        "SELECT count(*) FROM tasks WHERE tasks.list_id = steps.list_id "
        f"AND tasks.position >= steps.position AND tasks.position < {_end_after('steps')}"
    )
    query = (
        f"SELECT position, ({count} AND done AND NOT archived), ({count} AND {OPEN}) "
        "FROM steps WHERE list_id = ? AND position IN ({})"
    )
    rows = rows_among(records.db, query, [step.start for step in steps], task_list.id)
    counts = {start: (done, still_open) for start, done, still_open in rows}
    return [counts[step.start] for step in steps]


def step_at(records: RecordStore, list_id: int, position: str) -> Step | None:
    query = f"{_STEPS} AND position <= ? ORDER BY position DESC LIMIT 1"
    return next((Step(*row) for row in records.db.rows(query, list_id, position)), None)


def current_step(records: RecordStore, task_list: TaskList) -> Step | None:
    """What is left of the first unfinished step, in a list whose steps are in order."""
    if not task_list.steps_in_order:
        return None
    return next((Step(*row) for row in records.db.rows(_FIRST_OPEN, task_list.id)), None)


def position_after(records: RecordStore, list_id: int, position: str) -> str:
    """The position that follows a task and all of its family, or `END`."""
    query = "SELECT min(position) FROM tasks WHERE list_id = ? AND position > ?"
    return records.db.value(query, list_id, past_family(position)) or END


def positions_before(
    records: RecordStore, list_id: int, before: str, task_ids: Collection[int]
) -> list[str]:
    """Keys that put these tasks, in order, just ahead of a position. `END` is the list's end.

    A subtask's position stands for the place after its family.
    """
    if subtask_key(before):
        before = position_after(records, list_id, before)
    last = "SELECT position FROM tasks WHERE list_id = ? AND position < ? ORDER BY position DESC"
    low: str | None = records.db.value(f"{last} LIMIT 1", list_id, before)
    low = low and family_key(low)
    high = None if before == END else family_key(before)
    keys: list[str] = []
    for task_id in task_ids:
        low = between(low, high, task_id)
        keys.append(low)
    return keys
