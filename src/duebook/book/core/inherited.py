"""The derived columns that a task gets from other tasks: from its links, and from its family."""

from collections.abc import Collection, Container, Sequence
from operator import attrgetter

from duebook.book.core.records import Pair, Task
from duebook.book.core.tables import rows_among, run_among
from duebook.common.text import word_key
from duebook.store.base import Store

# The OFFSET keeps PostgreSQL from answering each of these for the whole book at once.
_EXISTS = "EXISTS (SELECT 1 FROM {} LIMIT 1 OFFSET 0)"
_OPEN_LINK = _EXISTS.format(
    "waits JOIN tasks AS other ON other.id = waits.on_id "
    "WHERE waits.task_id = {} AND NOT other.done AND NOT other.archived"
)
_OPEN_SUBTASK = _EXISTS.format(
    "tasks AS subtask WHERE subtask.parent = tasks.id AND NOT subtask.done AND NOT subtask.archived"
)
_PARENT_IS_HELD_UP = _EXISTS.format(
    "tasks AS whole WHERE whole.id = tasks.parent "
    f"AND (whole.in_review OR whole.question <> '{{}}' OR {_OPEN_LINK.format('whole.id')})"
)
IS_BLOCKED = f"({_OPEN_LINK.format('tasks.id')} OR {_OPEN_SUBTASK} OR {_PARENT_IS_HELD_UP})"
"""What the column `tasks.blocked` holds."""

_CORRECT = f"UPDATE tasks SET blocked = NOT blocked WHERE blocked <> {IS_BLOCKED}"
_WITH_PARENTS = (
    "SELECT tasks.id, tasks.start, tasks.assignee, whole.start, whole.assignee, "
    "tasks.not_before, tasks.assignee_key "
    "FROM tasks LEFT JOIN tasks AS whole ON whole.id = tasks.parent"
)
_holding_up = attrgetter("after", "in_review", "question")


def refresh_blocked(db: Store, pairs: Sequence[Pair], fresh: Container[int]) -> None:
    """The table `waits` must be up to date."""
    own: set[int] = set()
    with_subtasks: set[int] = set()
    opened_or_closed: list[int] = []
    for old, new in pairs:
        has_turned = _is_open(old) != _is_open(new)
        if has_turned:
            opened_or_closed.append((old or new).id)
        old_parent, new_parent = old and old.parent, new and new.parent
        if has_turned or old_parent != new_parent:
            own.update(filter(None, (old_parent, new_parent)))
        if new and old_parent != new_parent:
            own.add(new.id)
        if new and _holding_up(new) != (_holding_up(old) if old else ([], False, {})):
            with_subtasks.add(new.id)
    if any(old or new.id not in fresh for old, new in pairs):  # other tasks may name these
        waiters = rows_among(db, "SELECT task_id FROM waits WHERE on_id IN ({})", opened_or_closed)
        with_subtasks.update(task_id for (task_id,) in waiters)
        # A long write is saved in parts, so subtasks may have come before their parent.
        own |= parents_among(db, [new.id for old, new in pairs if not old])
        run_among(db, f"{_CORRECT} AND parent IN ({{}})", with_subtasks)
    run_among(db, f"{_CORRECT} AND id IN ({{}})", own | with_subtasks)


def parents_among(db: Store, task_ids: Collection[int]) -> set[int]:
    rows = rows_among(db, "SELECT DISTINCT parent FROM tasks WHERE parent IN ({})", task_ids)
    return {task_id for (task_id,) in rows}


def _is_open(task: Task | None) -> bool:
    return task is not None and task.is_open


def refresh_keys(db: Store, pairs: Sequence[Pair]) -> None:
    """`not_before` is the later, as text, of a task's start and its parent's.

    `assignee_key` is that of its own assignee, or else of its parent's.
    """
    changed = [
        new.id
        for old, new in pairs
        if new
        and (new.start, new.assignee, new.parent)
        != (old and old.start, old and old.assignee, old and old.parent)
    ]
    if not changed:
        return
    corrections: dict[int, tuple[str, str, int]] = {}
    for column in ("id", "parent"):
        rows = rows_among(db, f"{_WITH_PARENTS} WHERE tasks.{column} IN ({{}})", changed)
        for task_id, start, assignee, parents_start, parents_assignee, *stored in rows:
            not_before = max(start or "", parents_start or "")
            key = word_key(assignee or parents_assignee or "")
            if [not_before, key] != stored:
                corrections[task_id] = (not_before, key, task_id)
    update = "UPDATE tasks SET not_before = ?, assignee_key = ? WHERE id = ?"
    db.run_many(update, corrections.values())
