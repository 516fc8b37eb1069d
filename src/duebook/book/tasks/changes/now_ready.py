"""The tasks that became ready because others were closed."""

from collections.abc import Collection
from functools import partial

from duebook.book.core.records import Task
from duebook.book.core.steps import Step, current_step
from duebook.book.core.tables import rows_among
from duebook.book.core.transaction import Transaction, net_changes
from duebook.book.tasks.info import TaskInfo, describe_tasks
from duebook.book.tasks.state import States
from duebook.store.base import Row

READY_LIMIT = 200
_FIRST = f"SELECT list_id, position, id FROM tasks WHERE {{}} ORDER BY position LIMIT {READY_LIMIT}"


class NowReady:
    """Made before a batch, with the tasks that it may close, and asked afterwards."""

    def __init__(self, tx: Transaction, closing: Collection[int]) -> None:
        self._tx = tx
        lists = tx.visible.lists
        has_steps = any(each.steps_in_order for each in lists.values())
        tasks = [task for task in tx.among(Task, closing) if task.is_open] if has_steps else []
        self._saves_before = len(tx.saved)
        self._steps: dict[int, Step | None] = {
            list_id: current_step(tx, lists[list_id])
            for list_id in {task.list_id for task in tasks} & lists.keys()
        }

    def tasks(self) -> list[TaskInfo]:
        """The first visible tasks for which a closed one was the last thing in the way."""
        tx = self._tx
        changes = net_changes(tx.saved[self._saves_before :], Task)
        closed = [old for old, new in changes if old and old.is_open and not (new and new.is_open)]
        if not closed:
            return []
        states = States(tx)
        if ordered := [list_id for list_id, step in self._steps.items() if step]:
            tx.db.read_ahead(
                *(partial(states.current_step, list_id) for list_id in ordered),
                partial(self._waiters_by_list, closed),
                lambda: states.clock,
            )
        found = {*self._in_opened_steps(states), *self._waiters(states, closed)}
        if not found:
            return []
        ready = tx.among(Task, [task_id for _, _, task_id in sorted(found)[:READY_LIMIT]])
        ready.sort(key=lambda task: (task.list_id, task.position))
        return describe_tasks(tx, ready, full=False, states=states)

    def _in_opened_steps(self, states: States) -> list[Row]:
        rows: list[Row] = []
        for list_id, step in self._steps.items():
            if step:
                ready, values = states.where("ready", list_id)
                query = _FIRST.format(f"{ready} AND position >= ?")
                rows += self._tx.db.rows(query, *values, step.end)
        return rows

    def _waiters(self, states: States, closed: list[Task]) -> list[Row]:
        db = self._tx.db
        rows: list[Row] = []
        for list_id, task_ids in self._waiters_by_list(closed).items():
            if list_id in self._tx.visible.lists:
                ready, values = states.where("ready", list_id, walk_list=False)
                # Without IS TRUE, PostgreSQL may walk all the ready tasks to find those named.
                query = _FIRST.format(f"({ready}) IS TRUE AND id IN ({{}})")
                rows += rows_among(db, query, task_ids, *values)
        return rows

    def _waiters_by_list(self, closed: list[Task]) -> dict[int, set[int]]:
        """Those with a link to a closed task, their subtasks, and the closed tasks' parents."""
        db = self._tx.db
        query = "SELECT list_id, id FROM waits JOIN tasks ON id = task_id WHERE on_id IN ({})"
        rows = list(rows_among(db, query, [task.id for task in closed]))
        linked = {task_id for _, task_id in rows}
        rows += rows_among(db, "SELECT list_id, id FROM tasks WHERE parent IN ({})", linked)
        parents = {task.parent for task in closed if task.parent}
        rows += rows_among(db, "SELECT list_id, id FROM tasks WHERE id IN ({})", parents)
        by_list: dict[int, set[int]] = {}
        for list_id, task_id in rows:
            by_list.setdefault(list_id, set()).add(task_id)
        return by_list
