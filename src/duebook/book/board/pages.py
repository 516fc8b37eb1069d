"""A list's tasks under headings: by its steps, or in a column for each state."""

from collections.abc import Iterator
from itertools import chain, groupby, pairwise
from operator import attrgetter
from typing import NamedTuple

from msgspec import Struct, field

from duebook.book.core.command import Command, Result, needs
from duebook.book.core.records import Task
from duebook.book.core.transaction import Transaction
from duebook.book.tasks.info import TaskInfo, describe_tasks
from duebook.book.tasks.state import State, States
from duebook.common.caller import TODO_READ

COLUMNS: dict[State, str] = {
    "waiting": "position",
    "ready": "position",
    "claimed": "position",
    "done": "done_at DESC, position",
}
"""Each column, and the order of its tasks."""


class Section(Struct):
    name: str
    tasks: list[TaskInfo]
    done: int = 0
    total: int = 0
    """For a step or a column: all its tasks, shown or not."""
    followed_by: str | None = None
    """For a step: the task that comes after its last."""


class Sections(Result):
    sections: list[Section]
    more: bool
    """Some tasks were left out for the limit."""
    any_waiting: bool = False
    """For steps: some task of the list is waiting, shown or not. Only then is Ready news."""


class Row(NamedTuple):
    id: int
    group: str
    done: bool
    position: str


def _in_order(tx: Transaction, list_id: int) -> Iterator[Row]:
    """Read in parts, so that the first page costs the same in a list of any length."""
    query = (
        'SELECT id, "group", done, position FROM tasks '
        "WHERE list_id = ? AND position > ? AND NOT archived ORDER BY position LIMIT 500"
    )
    after = ""
    while rows := tx.db.rows(query, list_id, after):
        yield from map(Row._make, rows)
        after = rows[-1][3]


def _steps(tx: Transaction, list_id: int) -> Iterator[tuple[Section, list[Row]]]:
    runs = (list(run) for _, run in groupby(_in_order(tx, list_id), attrgetter("group")))
    for rows, following in pairwise(chain(runs, [list[Row]()])):
        followed_by = f"{Task.prefix}{following[0].id}" if following else None
        done = sum(row.done for row in rows)
        yield Section(rows[0].group, [], done, len(rows), followed_by), rows


class ListSteps(Command[Sections]):
    access = needs(TODO_READ)

    list_name: str = field(name="list")
    folded: list[str] = []
    """Steps to give with their progress alone."""
    include_done: bool = False
    limit: int = 100

    def apply(self, tx: Transaction) -> Sections:
        list_id = tx.visible.require_list(self.list_name).id
        steps: list[tuple[Section, list[int]]] = []
        room, folded = self.limit, set(self.folded)
        for step, rows in _steps(tx, list_id):
            if ids := [row.id for row in rows if self.include_done or not row.done]:
                wanted = [] if step.name in folded else ids
                if room:
                    steps.append((step, wanted[:room]))
                room -= len(wanted) or 1
                if room < 0:
                    break
        states = States(tx)
        tasks = tx.among(Task, [task_id for _, ids in steps for task_id in ids])
        shown = {each.id: each for each in describe_tasks(tx, tasks, full=False, states=states)}
        for section, ids in steps:
            section.tasks = [shown[f"{Task.prefix}{task_id}"] for task_id in ids]
        waiting, values = states.where("waiting", list_id)
        any_waiting = bool(tx.db.rows(f"SELECT 1 FROM tasks WHERE {waiting} LIMIT 1", *values))
        return Sections([section for section, _ in steps], room < 0, any_waiting)


class ListColumns(Command[Sections]):
    access = needs(TODO_READ)

    list_name: str = field(name="list")
    limit: int = 100

    def apply(self, tx: Transaction) -> Sections:
        list_id, states = tx.visible.require_list(self.list_name).id, States(tx)
        columns: list[Section] = []
        for state, order in COLUMNS.items():
            where, values = states.where(state, list_id)
            tasks = tx.find(Task, f"{where} ORDER BY {order} LIMIT ?", *values, self.limit)
            total = tx.db.value(f"SELECT count(*) FROM tasks WHERE {where}", *values)
            infos = describe_tasks(tx, tasks, full=False, states=states)
            columns.append(Section(state, infos, total=total))
        return Sections(columns, any(column.total > self.limit for column in columns))
