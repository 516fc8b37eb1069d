"""What waits on what: dependencies, steps in order, and loops."""

from collections.abc import Collection, Iterable, Iterator
from itertools import groupby
from typing import NamedTuple

from duebook.book.core.positions import END
from duebook.book.core.records import Task, TaskList
from duebook.book.core.tables import rows_among
from duebook.book.core.transaction import Transaction
from duebook.common.errors import Code, Refusal
from duebook.common.text import quote

OPEN = "NOT done AND NOT archived"
UNBLOCKED = (
    "NOT EXISTS (SELECT 1 FROM waits JOIN tasks AS other ON other.id = waits.on_id "
    "WHERE waits.task_id = tasks.id AND NOT other.done AND NOT other.archived)"
)
LOOP_SHOWN = 12

Node = int | tuple[int, int]
"""A task, or a step as its list and its place there."""


class Step(NamedTuple):
    name: str
    end: str
    """The position at which the next step begins."""


def current_step(tx: Transaction, task_list: TaskList) -> Step | None:
    """The first unfinished step of a list whose steps are in order, if it holds any back."""
    if not task_list.steps_in_order:
        return None
    first = tx.first(Task, f"list_id = ? AND {OPEN} ORDER BY position", task_list.id)
    boundary = first and tx.db.value(
        'SELECT position FROM tasks WHERE list_id = ? AND position > ? AND "group" <> ? '
        "AND NOT archived ORDER BY position LIMIT 1",
        *(task_list.id, first.position, first.group),
    )
    return Step(first.group, boundary) if first and boundary else None


def links(tx: Transaction, tasks: Iterable[Task]) -> dict[int, bool]:
    """For each task that these wait for and that still exists, whether it is open."""
    others = {other for task in tasks for other in task.after}
    rows = rows_among(tx.db, f"SELECT id, {OPEN} FROM tasks WHERE id IN ({{}})", others)
    return {task_id: bool(is_open) for task_id, is_open in rows}


def current_steps(tx: Transaction, tasks: Iterable[Task]) -> dict[int, Step | None]:
    """By list, for the visible lists of these tasks."""
    lists = tx.visible.lists
    return {
        each: current_step(tx, lists[each]) for each in {t.list_id for t in tasks} & lists.keys()
    }


def made_ready(
    tx: Transaction, closed: Collection[Task], steps_before: dict[int, Step | None]
) -> list[Task]:
    """The visible tasks for which one of `closed` was the last thing in the way."""
    dependants = rows_among(
        tx.db, "SELECT task_id FROM waits WHERE on_id IN ({})", [task.id for task in closed]
    )
    found = {task.id: task for task in tx.among(Task, {row[0] for row in dependants})}
    steps = current_steps(tx, [*closed, *found.values()])
    for list_id, step in steps.items():
        if was := steps_before.get(list_id):
            opened = f"list_id = ? AND {OPEN} AND position >= ? AND position < ?"
            tasks = tx.find(Task, opened, list_id, was.end, step.end if step else END)
            found |= {task.id: task for task in tasks}
    is_open = links(tx, found.values())
    return [
        task
        for task in sorted(found.values(), key=lambda task: (task.list_id, task.position))
        if task.is_open
        and task.list_id in steps
        and not any(is_open.get(other) for other in task.after)
        and not ((step := steps[task.list_id]) and task.position >= step.end)
    ]


def check_links(tx: Transaction, task: Task, added: list[int]) -> None:
    """Refuse if `task` waiting for `added` would close a loop."""
    graph = _Graph(tx)
    graph.edges[task.id] = list(added)
    graph.refuse_loop([task.id])


def check_steps(tx: Transaction, task_list: TaskList) -> None:
    """Refuse if putting this list's steps in order would close a loop."""
    graph = _Graph(tx)
    graph.ordered.add(task_list.id)
    graph.refuse_loop(
        t.id for t in tx.find(Task, "list_id = ? AND \"after\" <> '[]'", task_list.id)
    )


def check_tasks(tx: Transaction, tasks: Collection[Task]) -> None:
    """Refuse if these tasks, as they are now stored, are in a loop."""
    _Graph(tx).refuse_loop(task.id for task in tasks)


class _Graph:
    """Tasks and steps, read from the book as the search reaches them."""

    def __init__(self, tx: Transaction) -> None:
        self.tx = tx
        self.edges: dict[Node, list[Node]] = {}
        self.ordered = {each.id for each in tx.find(TaskList, "steps_in_order")}
        self._step_of: dict[int, dict[int, int]] = {}

    def refuse_loop(self, starts: Iterable[int]) -> None:
        cleared: set[Node] = set()
        for start in starts:
            # A chain may be far longer than Python's stack, so keep our own.
            path: dict[Node, Iterator[Node]] = {start: iter(self._waits_on(start))}
            while path:
                node = next(reversed(path))
                other = next(path[node], None)
                if other is None:
                    cleared.add(path.popitem()[0])
                elif other in path:
                    nodes = list(path)
                    raise self._refusal([*nodes[nodes.index(other) :], other])
                elif other not in cleared:
                    path[other] = iter(self._waits_on(other))

    def _waits_on(self, node: Node) -> list[Node]:
        if node not in self.edges:
            task = self.tx.get(Task, node) if isinstance(node, int) else None
            self.edges[node] = [*task.after, *self._step_before(task)] if task else []
        return self.edges[node]

    def _step_before(self, task: Task) -> list[Node]:
        if task.list_id not in self.ordered:
            return []
        if task.list_id not in self._step_of:
            places = self._step_of[task.list_id] = {}
            rows = self.tx.db.rows(
                'SELECT id, "group" FROM tasks WHERE list_id = ? AND NOT archived '
                "ORDER BY position",
                task.list_id,
            )
            for place, (_, run) in enumerate(groupby(rows, lambda row: row[1])):
                members = [row[0] for row in run]
                self.edges[task.list_id, place] = members
                places.update(dict.fromkeys(members, place))
        place = self._step_of[task.list_id].get(task.id)
        return [(task.list_id, place - 1)] if place else []

    def _refusal(self, loop: list[Node]) -> Refusal:
        parts: list[str] = []
        for node in loop[:LOOP_SHOWN] if len(loop) > LOOP_SHOWN + 1 else loop:
            if not isinstance(node, int):
                parts.append("the step before, with")
            elif (task := self.tx.get(Task, node)) and task.list_id in self.tx.visible.lists:
                parts.append(f"{task.public_id} {quote(task.text, 40)} waits for")
            else:
                parts.append(f"t{node} waits for")
        ending = f" waits for {len(loop) - LOOP_SHOWN:,} more" if len(parts) < len(loop) else ""
        return Refusal(
            Code.LOOP,
            f"That would make a loop: {' '.join(parts).removesuffix(' waits for')}{ending}. "
            "Drop one of these links.",
        )
