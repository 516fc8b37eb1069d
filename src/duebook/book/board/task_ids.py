"""The ids of all the tasks that a view has, however few of them are loaded."""

from typing import Any, Literal

from duebook.book.board.pages import ListColumns, ListSteps
from duebook.book.board.today import today_ids
from duebook.book.core.command import Command, Result, needs
from duebook.book.core.decoding import decode
from duebook.book.core.records import Task
from duebook.book.core.transaction import Transaction
from duebook.book.tasks.queries.search import ListTasks
from duebook.common.caller import TODO_READ


class TaskIds(Result):
    ids: list[str]
    """In the view's order."""


class ListTaskIds(Command[TaskIds]):
    access = needs(TODO_READ)

    view: Literal["steps", "columns", "today", "tasks"]
    query: dict[str, Any] = {}
    """The arguments of the view's own query, of which `limit` does nothing."""
    section: str | None = None
    """Only this column, or this section of Today."""

    def apply(self, tx: Transaction) -> TaskIds:
        if self.view == "tasks":
            found = decode(ListTasks, {**self.query, "limit": None, "brief": True}).apply(tx)
            return TaskIds([task.id for task in found.tasks])
        if self.view == "steps":
            ids = decode(ListSteps, self.query).all_ids(tx)
        elif self.view == "columns":
            ids = decode(ListColumns, self.query).all_ids(tx, self.section)
        else:
            sections = today_ids(tx).items()
            ids = [task_id for task_id, section in sections if self.section in (None, section)]
        return TaskIds([f"{Task.prefix}{task_id}" for task_id in ids])
