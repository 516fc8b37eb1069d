"""What filing learns without being told: the task that led to it, and open tasks just like it."""

from collections.abc import Sequence

from msgspec import structs

from duebook.book.core.records import OPEN, Task
from duebook.book.core.tables import placeholders
from duebook.book.core.transaction import Transaction
from duebook.book.tasks.work import claims

INDEXED_TEXT = 200
"""How much of a task's text the index `tasks_by_text` holds."""


def with_origin(tx: Transaction, given: Sequence[Task], tasks: list[Task]) -> list[Task]:
    """Parts of the task in hand were not found during it. `given` has the parents as named."""
    if not (origin := _task_in_hand(tx)):
        return tasks
    parts = {task.id for task in (*given, *tasks) if task.parent == origin}
    return [task if task.id in parts else structs.replace(task, found_in=origin) for task in tasks]


def _task_in_hand(tx: Transaction) -> int | None:
    """Of the tasks in view that the calling agent holds, the one that it claimed last."""
    if not tx.caller.agent:
        return None
    held = [task.id for task in claims.held_by(tx, tx.session) if task.list_id in tx.visible.lists]
    if len(held) < 2:
        return next(iter(held), None)
    return tx.db.value(
        f"SELECT task_id FROM changes WHERE task_id IN ({placeholders(held)}) "
        "AND action = 'claimed' ORDER BY revision DESC, sequence DESC LIMIT 1",
        *held,
    )


def open_twins(tx: Transaction, tasks: Sequence[Task], project_id: int | None) -> dict[str, str]:
    """For tasks that are about to be filed, an open one of that project with the same text.

    Subtasks are left out, since many have a name such as `Write the test`.
    """
    heads = [task for task in tasks if not task.parent]
    if not (texts := {task.text for task in heads}):
        return {}
    twin = (
        f"SELECT id FROM tasks WHERE {OPEN} AND parent IS NULL AND text = given.words "
        f"AND substr(text, 1, {INDEXED_TEXT}) = substr(given.words, 1, {INDEXED_TEXT}) "
        "AND (SELECT coalesce(project_id, 0) FROM lists WHERE lists.id = list_id) = ? "
        "ORDER BY id LIMIT 1"
    )
    given = f"WITH given (words) AS (VALUES {', '.join(['(?)'] * len(texts))})"
    first = dict(tx.db.rows(f"{given} SELECT words, ({twin}) FROM given", *texts, project_id or 0))
    return {
        task.public_id: f"{Task.prefix}{first[task.text]}" for task in heads if first[task.text]
    }
