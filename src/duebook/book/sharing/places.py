"""Fitting the tasks that come from a branch among those that were filed here meanwhile.

A position travels as any field does. Two books may give out the same one, and two plans that were
each filed at the end of a list would interleave.
"""

import re
from collections import defaultdict
from collections.abc import Container

from msgspec import structs

from duebook.book.core.positions import END, subtask_key, under
from duebook.book.core.records import Task
from duebook.book.core.transaction import Transaction
from duebook.book.merge.order import positions_for
from duebook.book.transfer.task_values import own_position

KEY = re.compile(r"[1-9a-e][0-9a-f]{7,2000}[1-9a-f]")
"""There is room before, after and between such keys."""


def read_order(given: str) -> str:
    """What is no key puts the task last."""
    return given if KEY.fullmatch(given) else END


def make_room(
    tx: Transaction, tasks: dict[int, Task], before: dict[int, Task], unshared: Container[int]
) -> dict[int, str]:
    """Give `tasks` their positions, and say where other tasks have to move to.

    `before` has those of them that are stored. `unshared` tasks have never been on the branch.
    """
    siblings: defaultdict[tuple[int | None, int], dict[int, str]] = defaultdict(dict)
    unsettled: set[tuple[int | None, int]] = set()
    for task in tasks.values():
        old, home = before.get(task.id), _home(task)
        siblings[home][task.id] = own_position(task)
        if not old or (_home(old), own_position(old)) != (home, own_position(task)):
            unsettled.add(home)
    others: dict[int, str] = {}
    for parent_id, list_id in sorted(unsettled, key=lambda home: home[0] or 0):
        arriving = siblings[parent_id, list_id]
        is_new_family = parent_id in tasks and parent_id not in before
        stored = {} if is_new_family else _stored(tx, parent_id, list_id)
        ours = {task_id: key for task_id, key in stored.items() if task_id not in tasks}
        parent = parent_id and (tasks.get(parent_id) or tx.get(Task, parent_id))
        for task_id, key in _keys(ours, arriving, stored, unshared).items():
            place = under(parent.position.partition(".")[0], key) if parent else key
            if task := tasks.get(task_id):
                family = {"list_id": parent.list_id, "group": parent.group} if parent else {}
                if family or place != task.position:
                    tasks[task_id] = structs.replace(task, position=place, **family)
            elif key != ours[task_id]:
                others[task_id] = place
    return others


def _home(task: Task) -> tuple[int | None, int]:
    return (task.parent, 0) if task.parent else (None, task.list_id)


def _stored(tx: Transaction, parent_id: int | None, list_id: int) -> dict[int, str]:
    where = "parent = ?" if parent_id else "list_id = ? AND parent IS NULL"
    rows = tx.db.rows(f"SELECT id, position FROM tasks WHERE {where}", parent_id or list_id)
    return {task_id: subtask_key(position) or position for task_id, position in rows}


def _keys(
    ours: dict[int, str], arriving: dict[int, str], stored: dict[int, str], unshared: Container[int]
) -> dict[int, str]:
    """What was filed at the end here goes after what was filed there."""
    keys = arriving | ours
    end = max((key for each, key in stored.items() if each not in unshared), default="")
    last = {each for each, key in ours.items() if key > end}
    order = sorted(keys, key=lambda each: (each in last, keys[each]))
    kept: dict[int, str] = {}
    previous = ""
    for each in order:
        if previous < keys[each] < END:
            kept[each] = previous = keys[each]
    return kept if len(kept) == len(order) else positions_for(order, kept, ())
