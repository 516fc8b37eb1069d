"""Tasks under headings, as each of the board's views of tasks gets them."""

from collections.abc import Sequence
from datetime import datetime, timedelta

from msgspec import Struct

from duebook.book.core.command import Result
from duebook.book.core.records import Task
from duebook.book.core.tables import placeholders
from duebook.book.core.transaction import Transaction
from duebook.book.tasks.info import TaskInfo, describe_tasks
from duebook.book.tasks.state import HAS_START, States
from duebook.common.dates import stored


class Section(Struct):
    name: str
    tasks: list[TaskInfo]
    done: int = 0
    total: int = 0
    """For a step, a column or the later tasks: all of them, shown or not."""
    followed_by: str | None = None
    """For a step: the task that comes after its last."""
    is_later: bool = False
    """It holds the tasks whose start has not come, and is no step or column."""


class Sections(Result):
    sections: list[Section]
    more: bool
    """Some tasks were left out for the limit."""
    seconds_to_next_start: float | None
    """When to ask again, since a task starts at an hour within the next day."""
    any_waiting: bool = False
    """For steps: some task of the list is waiting, shown or not. Only then is Ready news."""


def page_of(
    tx: Transaction, sections: list[Section], *, more: bool, any_waiting: bool = False
) -> Sections:
    return Sections(sections, more, seconds_to_next_start(tx), any_waiting)


def infos_by_id(tx: Transaction, ids: Sequence[int], states: States) -> dict[int, TaskInfo]:
    tasks = tx.among(Task, ids)
    infos = describe_tasks(tx, tasks, full=False, states=states)
    return {task.id: info for task, info in zip(tasks, infos, strict=True)}


def seconds_to_next_start(tx: Transaction) -> float | None:
    """A start that is a whole day needs none: the board asks again at midnight."""
    now, lists = tx.local(tx.now), tx.visible.lists
    start: str | None = tx.db.value(
        f"SELECT min(start) FROM tasks WHERE {HAS_START} "
        f"AND list_id IN ({placeholders(lists)}) "
        "AND not_before > ? AND not_before < ? AND start > ? AND length(start) > 10",
        *(*lists, stored(now), stored(now + timedelta(days=2)), stored(now)),
    )
    return datetime.fromisoformat(start).timestamp() - now.timestamp() if start else None
