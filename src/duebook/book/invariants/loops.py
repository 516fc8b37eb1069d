"""Finding tasks that wait for each other in a loop, by links, families and the order of steps."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from itertools import groupby, pairwise
from typing import NamedTuple

from duebook.book.core.graphs import loops_through
from duebook.book.core.positions import END
from duebook.book.core.records import OPEN, Pair, Task, TaskList
from duebook.book.core.step_index import place_of
from duebook.book.core.tables import rows_among
from duebook.book.core.transaction import Transaction
from duebook.common.errors import Code, Refusal
from duebook.common.text import quote

TASKS_SPELLED_OUT = 12
READS_BEFORE_ALL = 20
"""A chain is followed one link a query. Past this depth, reading every link at once is cheaper."""
_WAITS = (
    "SELECT task_id, on_id FROM (SELECT task_id, on_id FROM waits "
    "UNION ALL SELECT subtask.id, on_id FROM waits JOIN tasks AS subtask ON parent = task_id "
    "UNION ALL SELECT parent, id FROM tasks WHERE parent IS NOT NULL) AS every_wait"
)
"""A task waits for its links, for its parent's links and for its subtasks."""


class StepNode(NamedTuple):
    list_id: int
    number: int


Node = int | StepNode
"""A task's id, or a step, which waits for its own tasks and for the step before it."""


def refuse_new_loop(tx: Transaction, tasks: Sequence[Pair], lists: Sequence[Pair]) -> None:
    """Refuse if these changes to tasks and lists have closed a loop."""
    relinked = [new.id for old, new in tasks if new and _has_new_wait(old, new)]
    # A new task is waited for only by others of this write, which are among the relinked.
    shifted = [new for old, new in tasks if old and new and _may_wait_for_more(old, new)]
    newly_ordered = [
        new.id for old, new in lists if old and new and new.steps_in_order > old.steps_in_order
    ]
    if not (relinked or shifted or newly_ordered):
        return
    if not newly_ordered and all(not old and _only_waits_backwards(tx, new) for old, new in tasks):
        return
    graph = WaitGraph(tx)
    if relinked:
        relinked = _with_subtasks(tx, relinked)
        _refuse_link_in_family(tx, relinked)
    suspects = _may_loop_by_steps(tx, shifted, graph.ordered_lists)
    linked = "SELECT id FROM tasks WHERE \"after\" <> '[]' AND list_id IN ({})"
    suspects += _with_subtasks(tx, [row[0] for row in rows_among(tx.db, linked, newly_ordered)])
    loop = next(graph.loops_of_links(relinked), None)
    if not loop:
        before = {(old or new).id: old for old, new in tasks}
        loops = graph.loops_with_steps([*relinked, *suspects])
        loop = next(
            (each for each in loops if not _was_there(tx, each, before, newly_ordered)), None
        )
    if loop:
        raise Refusal(
            Code.LOOP,
            f"That would make a loop: {spell_out(tx, loop)}. Drop one of these links.",
            tasks=_visible_tasks(tx, loop),
        )


def _only_waits_backwards(tx: Transaction, task: Task) -> bool:
    """As in most plans. If all the new tasks do, no chain of waits can come back to one of them."""
    if task.id not in tx.fresh or task.parent or tx.visible.lists[task.list_id].steps_in_order:
        return False
    return all(other < task.id for other in task.after)


def _may_loop_by_steps(tx: Transaction, shifted: list[Task], ordered: set[int]) -> list[int]:
    if not ordered:
        return []
    own = [task.id for task in shifted if task.after or task.parent or task.list_id in ordered]
    return [*own, *_subtasks_of(tx, [task.id for task in shifted])]


def _with_subtasks(tx: Transaction, task_ids: list[int]) -> list[int]:
    """A link of a parent may close a loop through a subtask alone."""
    return list(dict.fromkeys([*task_ids, *_subtasks_of(tx, task_ids)])) if task_ids else []


def _subtasks_of(tx: Transaction, task_ids: list[int]) -> list[int]:
    rows = rows_among(tx.db, "SELECT id FROM tasks WHERE parent IN ({})", task_ids)
    return sorted(task_id for (task_id,) in rows)


def _refuse_link_in_family(tx: Transaction, task_ids: list[int]) -> None:
    """The shortest loops, which are worth a sentence of their own."""
    link = "EXISTS (SELECT 1 FROM waits WHERE task_id = {} AND on_id = {})"
    upwards, downwards = link.format("id", "parent"), link.format("parent", "id")
    query = (
        f"SELECT id, parent, {upwards} FROM tasks "
        f"WHERE parent IS NOT NULL AND ({upwards} OR {downwards}) AND id IN ({{}})"
    )
    for subtask_id, parent_id, is_upwards in rows_among(tx.db, query, task_ids):
        subtask, parent = _name_of(tx, subtask_id), _name_of(tx, parent_id)
        if is_upwards:
            cause = f"{subtask} cannot wait for its parent {parent}, which waits for its subtasks."
        else:
            cause = f"{parent} waits for its subtask {subtask} without a link, and cannot have one."
        raise Refusal(
            Code.LOOP,
            f"{cause} Take it out of after, or keep them as separate tasks.",
            tasks=_visible_tasks(tx, [subtask_id, parent_id]),
        )


def _was_there(
    tx: Transaction, loop: list[Node], before: dict[int, Task | None], newly_ordered: list[int]
) -> bool:
    """Whether each task of a loop waited for the next before this write too."""
    ids = [node for node in loop if isinstance(node, int)]
    tasks = {task.id: task for task in tx.among(Task, set(ids) - before.keys())} | before
    parent_ids = {task.parent for task in map(tasks.get, ids) if task} - tasks.keys()
    tasks |= {task.id: task for task in tx.among(Task, parent_ids)}
    for waiter, awaited in pairwise(tasks[task_id] for task_id in ids):
        if not (waiter and awaited and waiter.is_open):
            return False
        parent = tasks.get(waiter.parent or 0)
        links = [*waiter.after, *(parent.after if parent else ())]
        was_tied = awaited.id in links or awaited.parent == waiter.id
        if not was_tied and not _waited_by_step(tx, waiter, awaited, newly_ordered):
            return False
    return True


def _waited_by_step(tx: Transaction, waiter: Task, awaited: Task, newly_ordered: list[int]) -> bool:
    task_list = tx.get(TaskList, waiter.list_id)
    if not (task_list and task_list.steps_in_order) or task_list.id in newly_ordered:
        return False
    is_earlier = awaited.list_id == waiter.list_id and awaited.position < waiter.position
    return is_earlier and awaited.group != waiter.group


def stored_loops(tx: Transaction) -> list[str]:
    """Each loop that holds open tasks up for ever, in words."""
    linked = [task_id for (task_id,) in tx.db.rows("SELECT DISTINCT task_id FROM waits ORDER BY 1")]
    loops = WaitGraph(tx).loops_with_steps(_with_subtasks(tx, linked))
    return [spell_out(tx, loop) for loop in loops]


def _has_new_wait(old: Task | None, new: Task) -> bool:
    """A new subtask without links waits for nothing that its parent did not."""
    if old and new.parent not in (None, old.parent):
        return True
    return bool(new.after) and (old is None or not set(new.after) <= set(old.after))


def _may_wait_for_more(old: Task, new: Task) -> bool:
    return new.is_open and (not old.is_open or place_of(old) != place_of(new))


class WaitGraph:
    """The part of the book that waits for some tasks, read backwards from them.

    Nothing outside that part can be in a loop with them, and for a new task it is nearly empty.
    """

    def __init__(self, tx: Transaction) -> None:
        self._db = tx.db
        self.ordered_lists = {
            list_id for (list_id,) in tx.db.rows("SELECT id FROM lists WHERE steps_in_order")
        }
        self._waiters: dict[int, list[int]] = {}
        """For each task that was reached, the tasks that wait for it, steps apart."""
        self._reads = 0
        self._all_waiters: dict[int, list[int]] | None = None

    def loops_of_links(self, task_ids: list[int]) -> Iterator[list[Node]]:
        """Done and archived tasks count too, so that reopening one cannot close such a loop."""
        self._reach(task_ids)
        return loops_through(task_ids, self._links(self._waiters))

    def loops_with_steps(self, task_ids: list[int]) -> Iterator[list[Node]]:
        """Among open tasks only: a link to a finished task of a later step holds nothing up."""
        places = self._reach_through_steps(task_ids)
        edges = self._links(places)
        # A task with no link adds nothing to the order of the steps around it.
        linked = {*edges, *(target for targets in edges.values() for target in targets)}
        starts = [task_id for task_id in task_ids if task_id in linked]
        in_order = sorted((*place, task_id) for task_id, place in places.items())
        for list_id, rows in groupby(in_order, lambda row: row[0]):
            if list_id in self.ordered_lists and starts:
                self._add_steps(edges, list_id, [row[1:] for row in rows if row[2] in linked])
        return loops_through(starts, edges)

    def _links(self, among: Collection[int]) -> dict[Node, list[Node]]:
        edges: defaultdict[Node, list[Node]] = defaultdict(list)
        for target in among:
            for waiter in self._waiters[target]:
                if waiter in among:
                    edges[waiter].append(target)
        return edges

    def _add_steps(
        self, edges: dict[Node, list[Node]], list_id: int, tasks: list[tuple[str, int]]
    ) -> None:
        """`tasks` holds positions and ids, in order."""
        if not tasks:
            return
        query = "SELECT position FROM steps WHERE list_id = ? AND position > ? AND position <= ?"
        rows = self._db.rows(query, list_id, tasks[0][0], tasks[-1][0])
        starts = sorted(position for (position,) in rows)
        for number in range(1, len(starts) + 1):
            edges[StepNode(list_id, number)] = [StepNode(list_id, number - 1)]
        for position, task_id in tasks:
            number = bisect_right(starts, position)
            edges.setdefault(StepNode(list_id, number), []).append(task_id)
            if number:
                edges.setdefault(task_id, []).append(StepNode(list_id, number - 1))

    def _reach_through_steps(self, task_ids: list[int]) -> dict[int, tuple[int, str]]:
        """The list and position of each open task that may wait for one of these."""
        places: dict[int, tuple[int, str]] = {}
        read_from: dict[int, str] = {}
        located: set[int] = set()
        self._reach(task_ids)
        while new := self._waiters.keys() - located:
            located |= new
            query = f"SELECT id, list_id, position FROM tasks WHERE {OPEN} AND id IN ({{}})"
            earliest: dict[int, str] = {}
            for task_id, list_id, position in rows_among(self._db, query, new):
                places[task_id] = (list_id, position)
                if list_id in self.ordered_lists and position < read_from.get(list_id, END):
                    earliest[list_id] = min(position, earliest.get(list_id, END))
            for list_id, position in earliest.items():
                self._reach(self._awaited(list_id, position, read_from.get(list_id, END)))
            read_from |= earliest
        return places

    def _awaited(self, list_id: int, start: str, end: str) -> list[int]:
        """The open tasks between two positions that some task names in `after`."""
        rows = self._db.rows(
            f"SELECT id FROM tasks WHERE list_id = ? AND {OPEN} AND position > ? AND position < ? "
            "AND EXISTS (SELECT 1 FROM waits WHERE on_id = tasks.id)",
            *(list_id, start, end),
        )
        return [task_id for (task_id,) in rows]

    def _reach(self, task_ids: Collection[int]) -> None:
        """Read who waits for these tasks by links, however indirectly."""
        frontier = {task_id for task_id in task_ids if task_id not in self._waiters}
        while frontier:
            waiters = self._read_waiters(frontier)
            for task_id in frontier:
                self._waiters[task_id] = waiters.get(task_id, [])
            frontier = {
                waiter
                for task_id in frontier
                for waiter in self._waiters[task_id]
                if waiter not in self._waiters
            }

    def _read_waiters(self, task_ids: Collection[int]) -> dict[int, list[int]]:
        if self._all_waiters is not None:
            return self._all_waiters
        self._reads += 1
        waiters: dict[int, list[int]] = {}
        query = _WAITS
        if self._reads > READS_BEFORE_ALL:
            self._all_waiters = waiters
            rows = self._db.rows(query)
        else:
            rows = rows_among(self._db, f"{query} WHERE on_id IN ({{}})", task_ids)
        for waiter, target in rows:
            waiters.setdefault(target, []).append(waiter)
        return waiters


def spell_out(tx: Transaction, loop: list[Node]) -> str:
    """`t1 "Build" waits for t2 "Ship" waits for the step before, with t1 "Build"`."""
    task_count = sum(isinstance(node, int) for node in loop)
    parts: list[str] = []
    steps_passed = 0
    previous: Task | None = None
    for node in loop:
        if isinstance(node, StepNode):
            steps_passed += 1
            continue
        if len(parts) == TASKS_SPELLED_OUT and task_count > TASKS_SPELLED_OUT + 1:
            parts.append(f"{task_count - TASKS_SPELLED_OUT:,} more")
            break
        name, task = _name_of(tx, node), tx.get(Task, node)
        if steps_passed:
            name = f"{'the step before' if steps_passed == 1 else 'an earlier step'}, with {name}"
        elif previous and task and task.parent == previous.id:
            name = f"its subtask {name}"
        elif previous and node not in previous.after and tx.visible.shows(previous):
            name += f" (as its parent {Task.prefix}{previous.parent} does)"
        parts.append(name)
        steps_passed, previous = 0, task
    return " waits for ".join(parts)


def _visible_tasks(tx: Transaction, loop: list[Node]) -> list[dict[str, str]]:
    """In the loop's order."""
    ids = dict.fromkeys(node for node in loop if isinstance(node, int))
    shown = {task.id: task for task in tx.among(Task, ids) if tx.visible.shows(task)}
    return [
        {"id": shown[each].public_id, "text": shown[each].text} for each in ids if each in shown
    ]


def _name_of(tx: Transaction, task_id: int) -> str:
    task = tx.get(Task, task_id)
    if task and task.list_id in tx.visible.lists:
        return f"{task.public_id} {quote(task.text, 40)}"
    if task and not tx.visible.shows(task):
        return "a task elsewhere"
    return f"{Task.prefix}{task_id}"
