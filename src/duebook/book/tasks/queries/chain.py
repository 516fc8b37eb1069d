"""The longest chain of open tasks in a list, of which each waits for the one before."""

from bisect import bisect_right
from collections import defaultdict
from itertools import pairwise

from msgspec import json

from duebook.book.core.graphs import depth_first
from duebook.book.core.records import OPEN, TaskList
from duebook.book.core.steps import steps_of
from duebook.book.core.transaction import Transaction


def longest_chain(tx: Transaction, task_list: TaskList) -> list[int]:
    """The chain's task ids, first to last. Empty if no task waits for another of the list.

    Of chains that are equally long, it takes the tasks that come first in the list.
    """
    waits_for = _waits(tx, task_list)
    rank = {node: index for index, node in enumerate(waits_for)}
    length: dict[int, int] = {}
    previous: dict[int, int | None] = {}

    def merit(node: int) -> tuple[int, int]:
        return length[node], -rank[node]

    for _, node, earlier in depth_first(waits_for, waits_for):
        before = previous[node] = max(earlier, key=merit, default=None)
        length[node] = (0 if before is None else length[before]) + (1 if node > 0 else 0)
    chain: list[int] = []
    last = max(length, key=merit, default=None)
    while last is not None:
        if last > 0:
            chain.append(last)
        last = previous[last]
    return chain[::-1] if len(chain) > 1 else []


def _waits(tx: Transaction, task_list: TaskList) -> dict[int, list[int]]:
    """What each open task waits for within its list, in the list's order.

    A negative node is the end of a step, which saves a link between each pair of tasks.
    """
    rows = tx.db.rows(
        f'SELECT id, parent, "after", position FROM tasks WHERE list_id = ? AND {OPEN} '
        "ORDER BY position",
        task_list.id,
    )
    after: dict[int, list[int]] = {row[0]: json.decode(row[2]) for row in rows}
    waits_for = {task_id: list[int]() for task_id in after}
    for task_id, parent, _, _ in rows:
        named = [*after[task_id], *after.get(parent, [])]
        waits_for[task_id] += [other for other in named if other in after]
        if parent in after:
            waits_for[parent].append(task_id)
    if task_list.steps_in_order:
        starts = [step.start for step in steps_of(tx, task_list.id)]
        by_step: defaultdict[int, list[int]] = defaultdict(list)
        for task_id, _, _, position in rows:
            by_step[bisect_right(starts, position)].append(task_id)
        steps = list(by_step.values())
        for number, (earlier, later) in enumerate(pairwise(steps), start=1):
            waits_for[-number] = earlier
            for task_id in later:
                waits_for[task_id].append(-number)
    return waits_for
