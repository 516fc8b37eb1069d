"""What callers are shown of a task's subtasks, and of what it gets from its parent."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from typing import NamedTuple

from msgspec import Struct

from duebook.book.core.records import OPEN, Task
from duebook.book.core.tables import rows_among
from duebook.book.core.transaction import Transaction

FEW_TASKS = 20
"""For more, one look at the range of their ids is cheaper than one for each."""


class Progress(Struct):
    """Subtasks that were archived on their own do not count."""

    done: int
    total: int


class Subtasks(NamedTuple):
    ids: list[str]
    open_ids: list[str]
    progress: Progress


class Inheritance(NamedTuple):
    parent: Task
    waiting_on: list[str]
    """The parent's open links, and the parent itself while it waits for a person."""


def subtasks_by_parent(tx: Transaction, task_ids: Collection[int]) -> dict[int, Subtasks]:
    if len(task_ids) > FEW_TASKS:
        any_family = "SELECT 1 FROM tasks WHERE parent BETWEEN ? AND ? LIMIT 1"
        if not tx.db.rows(any_family, min(task_ids), max(task_ids)):
            return {}
    query = (
        "SELECT position, id, parent, done, archived FROM tasks "
        "WHERE (archived_with_parent OR NOT archived) AND parent IN ({})"
    )
    found: dict[int, Subtasks] = {}
    for _, task_id, parent, done, archived in sorted(rows_among(tx.db, query, task_ids)):
        if parent not in found:
            found[parent] = Subtasks([], [], Progress(0, 0))
        ids, open_ids, progress = found[parent]
        ids.append(f"{Task.prefix}{task_id}")
        progress.total += 1
        if done:
            progress.done += 1
        elif not archived:
            open_ids.append(ids[-1])
    return found


def open_links(tx: Transaction, tasks: Iterable[Task]) -> defaultdict[int, list[str]]:
    """By task, the open tasks that its `after` names."""
    query = (
        f"SELECT task_id, id FROM waits JOIN tasks ON id = on_id WHERE {OPEN} AND task_id IN ({{}})"
    )
    awaited: defaultdict[int, list[str]] = defaultdict(list)
    linked = [task.id for task in tasks if task.after]
    for task_id, other in sorted(rows_among(tx.db, query, linked)):
        awaited[task_id].append(f"{Task.prefix}{other}")
    return awaited


def inheritances(tx: Transaction, parent_ids: Collection[int]) -> dict[int, Inheritance]:
    parents = tx.among(Task, parent_ids)
    awaited = open_links(tx, parents)
    for parent in parents:
        if parent.question or parent.in_review:
            awaited[parent.id].append(parent.public_id)
    return {parent.id: Inheritance(parent, awaited[parent.id]) for parent in parents}
