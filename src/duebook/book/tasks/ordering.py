"""Where in its list a task goes."""

from collections.abc import Sequence

from msgspec import structs

from duebook.book.core.positions import END, between
from duebook.book.core.records import Task, TaskList
from duebook.book.core.transaction import Transaction


def positions(
    tx: Transaction, list_id: int, before: str | None, task_ids: Sequence[int]
) -> list[str]:
    """Keys that put these tasks, in order, ahead of the position `before` or at the end."""
    last = "SELECT position FROM tasks WHERE list_id = ? AND position < ? ORDER BY position DESC"
    low: str | None = tx.db.value(f"{last} LIMIT 1", list_id, before or END)
    return [low := between(low, before, task_id) for task_id in task_ids]


def end_of_step(tx: Transaction, task: Task, list_id: int, group: str) -> str | None:
    """The position that follows the list's last run of `group`, leaving `task` aside."""
    others = "SELECT position FROM tasks WHERE list_id = ? AND id <> ?"
    last = tx.db.value(
        f'{others} AND "group" = ? AND NOT archived ORDER BY position DESC LIMIT 1',
        *(list_id, task.id, group),
    )
    return last and tx.db.value(
        f"{others} AND position > ? ORDER BY position LIMIT 1", list_id, task.id, last
    )


def move_all(tx: Transaction, tasks: Sequence[Task], target: TaskList) -> None:
    keys = positions(tx, target.id, None, [task.id for task in tasks])
    moved = [
        (task, structs.replace(task, list_id=target.id, position=key))
        for task, key in zip(tasks, keys, strict=True)
    ]
    tx.save("moved", moved)
