"""Where in a list tasks go when they are filed, imported or moved there together."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple

from msgspec import structs

from duebook.book.core.positions import END
from duebook.book.core.records import Task, TaskList
from duebook.book.core.steps import Step, position_after, positions_before, steps_named
from duebook.book.core.transaction import Transaction
from duebook.book.invariants.families import keep_families_whole


class Placement(NamedTuple):
    positions: list[str]
    joined: list[int]
    """The tasks that went into a step that the list had."""
    repeated: list[int]
    """The tasks that could not, for the order in which they were given, so their step repeats."""


def place_in_steps(
    tx: Transaction, task_list: TaskList, tasks: Sequence[tuple[int, str | None]]
) -> Placement:
    """Positions for tasks, each given as its id and its step's name. Their order always holds.

    A task joins the end of its step, where that keeps the order. The others go just ahead of the
    next step that is joined, or else to the end of the list. An archived task is given with no
    name, and stays beside its neighbour.
    """
    archived = {task_id for task_id, name in tasks if name is None}
    names = {name for _, name in tasks if name}
    existing = {step.name: step for step in steps_named(tx, task_list.id, names)}
    placement = Placement([], [], [])
    ahead_of: dict[str, list[int]] = {}
    unplaced: list[int] = []
    reached = ""
    for name, run in groupby(_with_neighbours_steps(tasks), itemgetter(1)):
        task_ids = [task_id for task_id, _ in run]
        listed = [task_id for task_id in task_ids if task_id not in archived]
        step = existing.get(name)
        if step and step.start >= reached:
            ahead_of.setdefault(step.start, []).extend(unplaced)
            ahead_of.setdefault(end_of(tx, task_list, step), []).extend(task_ids)
            placement.joined.extend(listed)
            unplaced, reached = [], step.end
        else:
            unplaced += task_ids
            placement.repeated.extend(listed if step else [])
    ahead_of.setdefault(END, []).extend(unplaced)
    for position, task_ids in ahead_of.items():
        if task_ids:
            placement.positions.extend(positions_before(tx, task_list.id, position, task_ids))
    tx.placed.update(task_id for task_id, _ in tasks)
    return placement


def _with_neighbours_steps(tasks: Sequence[tuple[int, str | None]]) -> Iterator[tuple[int, str]]:
    step = next((name for _, name in tasks if name is not None), "")
    for task_id, name in tasks:
        step = step if name is None else name
        yield task_id, step


def end_of(tx: Transaction, task_list: TaskList, step: Step) -> str:
    """The position that follows a step's last task, which may be an archived task's."""
    if not task_list.archived_count:
        return step.end
    last = tx.db.value(
        "SELECT position FROM tasks WHERE list_id = ? AND position < ? AND NOT archived "
        "ORDER BY position DESC LIMIT 1",
        *(task_list.id, step.end),
    )
    return position_after(tx, task_list.id, last)


def move_all(tx: Transaction, tasks: Sequence[Task], target: TaskList) -> None:
    """Subtasks go where their parents go."""
    tasks = [task for task in tasks if not task.parent]
    steps = [(task.id, None if task.archived else task.group) for task in tasks]
    placement = place_in_steps(tx, target, steps)
    moved = [
        (task, structs.replace(task, list_id=target.id, position=position))
        for task, position in zip(tasks, placement.positions, strict=True)
    ]
    tx.save("moved", moved)
    keep_families_whole(tx, moved)
