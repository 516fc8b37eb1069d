"""The tasks that became ready because others were closed."""

from collections.abc import Collection

from duebook.book.core.records import Task
from duebook.book.core.steps import Step, current_step
from duebook.book.core.tables import rows_among
from duebook.book.core.transaction import Transaction
from duebook.book.tasks.info import TaskInfo, describe_tasks
from duebook.book.tasks.state import States
from duebook.store.base import Row

READY_LIMIT = 200
_FIRST = f"SELECT list_id, position, id FROM tasks WHERE {{}} ORDER BY position LIMIT {READY_LIMIT}"
_WAITERS = "id IN (SELECT task_id FROM waits WHERE on_id IN ({}))"


class NowReady:
    """Made before a batch, with the tasks that it may close, and asked afterwards."""

    def __init__(self, tx: Transaction, closing: Collection[int]) -> None:
        self._tx = tx
        lists = tx.visible.lists
        tasks = [task for task in tx.among(Task, closing) if task.is_open]
        self._were_open = [task.id for task in tasks]
        self._steps: dict[int, Step | None] = {
            list_id: current_step(tx, lists[list_id])
            for list_id in {task.list_id for task in tasks} & lists.keys()
        }

    def tasks(self) -> list[TaskInfo]:
        """The first visible tasks for which a closed one was the last thing in the way."""
        tx = self._tx
        still_open = {task.id for task in tx.among(Task, self._were_open) if task.is_open}
        closed = [task_id for task_id in self._were_open if task_id not in still_open]
        if not closed:
            return []
        states = States(tx)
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

    def _waiters(self, states: States, closed: list[int]) -> list[Row]:
        db = self._tx.db
        in_lists = rows_among(db, f"SELECT DISTINCT list_id FROM tasks WHERE {_WAITERS}", closed)
        rows: list[Row] = []
        for list_id in {list_id for (list_id,) in in_lists} & self._tx.visible.lists.keys():
            ready, values = states.where("ready", list_id, walk_list=False)
            rows += rows_among(db, _FIRST.format(f"{ready} AND {_WAITERS}"), closed, *values)
        return rows
