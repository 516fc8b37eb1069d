"""The ids of all the tasks that a view has, however few of them are loaded."""

from typing import Literal

from msgspec import field

from duebook.book.board.pages import COLUMNS
from duebook.book.board.today import today_ids
from duebook.book.core.command import Command, Result, needs
from duebook.book.core.records import OPEN, Task
from duebook.book.core.transaction import Transaction
from duebook.book.tasks.search import ListTasks
from duebook.book.tasks.state import States
from duebook.common.caller import TODO_READ


class TaskIds(Result):
    ids: list[str]
    """In the view's order."""


class ListTaskIds(Command[TaskIds]):
    """It takes the arguments of the view's own query, of which `limit` and `brief` do nothing."""

    access = needs(TODO_READ)

    view: Literal["steps", "columns", "today", "tasks"]
    section: str | None = None
    """Only this column, or this section of Today."""
    list_name: str | None = field(name="list", default=None)
    folded: list[str] = []
    """Steps whose tasks are out of sight, and so left out."""
    search: str | None = None
    include_done: bool = False
    archived: bool = False
    limit: int | None = None
    brief: bool = False

    def apply(self, tx: Transaction) -> TaskIds:
        if self.view == "tasks":
            return TaskIds(self._listed(tx))
        read = {"steps": self._in_steps, "columns": self._in_columns, "today": self._in_today}
        return TaskIds([f"{Task.prefix}{task_id}" for task_id in read[self.view](tx)])

    def _listed(self, tx: Transaction) -> list[str]:
        listing = ListTasks(
            list_name=self.list_name,
            search=self.search,
            include_done=self.include_done,
            archived=self.archived,
            brief=True,
        )
        return [task.id for task in listing.apply(tx).tasks]

    def _in_steps(self, tx: Transaction) -> list[int]:
        shown = "NOT archived" if self.include_done else OPEN
        rows = tx.db.rows(
            f'SELECT id, "group" FROM tasks WHERE list_id = ? AND {shown} ORDER BY position',
            tx.visible.require_list(self.list_name or "").id,
        )
        folded = set(self.folded)
        return [task_id for task_id, step in rows if step not in folded]

    def _in_columns(self, tx: Transaction) -> list[int]:
        list_id, states = tx.visible.require_list(self.list_name or "").id, States(tx)
        ids: list[int] = []
        for state, order in COLUMNS.items():
            if self.section in (None, state):
                where, values = states.where(state, list_id)
                rows = tx.db.rows(f"SELECT id FROM tasks WHERE {where} ORDER BY {order}", *values)
                ids += [task_id for (task_id,) in rows]
        return ids

    def _in_today(self, tx: Transaction) -> list[int]:
        sections = today_ids(tx).items()
        return [task_id for task_id, section in sections if self.section in (None, section)]
