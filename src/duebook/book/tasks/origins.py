"""What filing learns without being told: the task that led to it, and open tasks just like it."""

from collections.abc import Sequence

from duebook.book.core.records import OPEN, Task
from duebook.book.core.tables import placeholders
from duebook.book.core.transaction import Transaction
from duebook.book.tasks import claims

INDEXED_TEXT = 200
"""How much of a task's text the index `tasks_by_text` holds."""
MOST_COMPARED = 1000


def task_in_hand(tx: Transaction) -> int | None:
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
    starts = {task.text[:INDEXED_TEXT] for task in tasks}
    rows = tx.db.rows(
        f"SELECT id, list_id, text FROM tasks WHERE {OPEN} AND parent IS NULL "
        f"AND substr(text, 1, {INDEXED_TEXT}) IN ({placeholders(starts)}) LIMIT {MOST_COMPARED}",
        *starts,
    )
    lists = tx.visible.lists
    first = {
        text: f"{Task.prefix}{task_id}"
        for task_id, list_id, text in sorted(rows, reverse=True)
        if list_id in lists and lists[list_id].project_id == project_id
    }
    return {
        task.public_id: first[task.text] for task in tasks if task.text in first and not task.parent
    }
