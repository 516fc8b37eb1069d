"""A list's tasks under headings: by its steps, or in a column for each state."""

from collections.abc import Collection

from msgspec import Struct, field

from duebook.book.core.command import Command, Result, needs
from duebook.book.core.positions import END
from duebook.book.core.records import OPEN, Task, TaskList
from duebook.book.core.steps import START_OF_STEP, progress_of, steps_starting_at
from duebook.book.core.tables import rows_among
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


class ListSteps(Command[Sections]):
    access = needs(TODO_READ)

    list_name: str = field(name="list")
    folded: list[str] = []
    """Steps to give with their progress alone."""
    include_done: bool = False
    limit: int = 100

    def apply(self, tx: Transaction) -> Sections:
        task_list = tx.visible.require_list(self.list_name)
        ids_by_step, more = self._page(tx, task_list.id)
        states = States(tx)
        tasks = tx.among(Task, [task_id for ids in ids_by_step.values() for task_id in ids])
        infos = describe_tasks(tx, tasks, full=False, states=states)
        by_id = {task.id: info for task, info in zip(tasks, infos, strict=True)}
        sections = _headings(tx, task_list, ids_by_step)
        for start, section in sections.items():
            section.tasks = [by_id[task_id] for task_id in ids_by_step[start]]
        return Sections(list(sections.values()), more, states.any_waiting(task_list.id))

    def _page(self, tx: Transaction, list_id: int) -> tuple[dict[str, list[int]], bool]:
        """The tasks to show, by where their step starts, and whether there are more.

        A folded step takes the room of one task.
        """
        shown = "NOT archived" if self.include_done else OPEN
        query = (
            f'SELECT id, "group", {START_OF_STEP} AS step_start FROM tasks '
            f"WHERE list_id = ? AND {shown} AND position >= ? ORDER BY position LIMIT ?"
        )
        page: dict[str, list[int]] = {}
        room, folded, position = self.limit, set(self.folded), ""
        while position != END:
            rows = tx.db.rows(query, list_id, position, room + 1)
            position = END
            for task_id, name, start in rows:
                if not room:
                    return page, True
                room -= 1
                if name not in folded:
                    page.setdefault(start, []).append(task_id)
                    continue
                page[start] = []
                position = steps_starting_at(tx, list_id, [start])[0].end
                break  # read on from past the folded step
        return page, False


def _headings(tx: Transaction, task_list: TaskList, starts: Collection[str]) -> dict[str, Section]:
    """The steps that start at these positions, in order, with their progress and no tasks."""
    steps = steps_starting_at(tx, task_list.id, starts)
    ends = [step.end for step in steps]
    query = "SELECT position, id FROM tasks WHERE list_id = ? AND position IN ({})"
    followers = dict(rows_among(tx.db, query, ends, task_list.id))
    sections: dict[str, Section] = {}
    for step, (done, still_open) in zip(steps, progress_of(tx, task_list, steps), strict=True):
        follower = followers.get(step.end)
        followed_by = f"{Task.prefix}{follower}" if follower else None
        sections[step.start] = Section(step.name, [], done, done + still_open, followed_by)
    return sections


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
