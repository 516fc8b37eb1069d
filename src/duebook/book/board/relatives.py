"""The tasks that a task's panel names, besides those that it waits for."""

from msgspec import Struct

from duebook.book.core.records import Task
from duebook.book.core.tables import placeholders
from duebook.book.core.transaction import Transaction
from duebook.book.tasks.info import TaskInfo, describe_tasks

RELATIVE_LIMIT = 100


class Relatives(Struct):
    parent: TaskInfo | None
    subtasks: list[TaskInfo]
    """The first of them. Those of an archived task are in the archive with it."""
    found_in: TaskInfo | None
    found: list[TaskInfo]
    """The first of the tasks that were filed during the work on this one."""


def relatives_of(tx: Transaction, task: Task) -> Relatives:
    lists = tx.visible.lists

    def where(condition: str, value: int | None, order: str = "id") -> list[TaskInfo]:
        in_view = f"{condition} AND list_id + 0 IN ({placeholders(lists)})"
        found = tx.find(Task, f"{in_view} ORDER BY {order} LIMIT ?", value, *lists, RELATIVE_LIMIT)
        return describe_tasks(tx, found, full=False)

    def one(task_id: int | None) -> TaskInfo | None:
        return next(iter(where("id = ?", task_id)), None) if task_id else None

    subtasks = "parent = ?" if task.archived else "parent = ? AND NOT archived"
    return Relatives(
        parent=one(task.parent),
        subtasks=where(subtasks, task.id, "position"),
        found_in=one(task.found_in),
        found=where("found_in = ?", task.id),
    )
