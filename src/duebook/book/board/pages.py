"""A list's tasks under headings: by its steps, or in a column for each state."""

from collections.abc import Collection

from msgspec import field

from duebook.book.board.list_filter import ListFilter
from duebook.book.board.sections import Section, Sections, infos_by_id, page_of
from duebook.book.core.command import Command, check_size, needs
from duebook.book.core.positions import END
from duebook.book.core.records import OPEN, Task, TaskList
from duebook.book.core.steps import START_OF_STEP, progress_of, steps_starting_at
from duebook.book.core.tables import placeholders, rows_among
from duebook.book.core.transaction import Transaction
from duebook.book.core.visibility import task_number
from duebook.book.tasks.info import describe_tasks
from duebook.book.tasks.state import Sql, State, States, joined
from duebook.common.caller import TODO_READ

COLUMNS: dict[str, tuple[State, ...]] = {
    "waiting": ("question", "waiting"),
    "ready": ("ready",),
    "claimed": ("claimed",),
    "review": ("review",),
    "done": ("done",),
}
"""Each column, and the states of its tasks."""
FOLDED_LIMIT = 1000


class _ListPage(Command[Sections]):
    """In both layouts, the tasks whose start has not come are a section apart, at the end."""

    access = needs(TODO_READ)

    list_name: str = field(name="list")
    only: ListFilter = field(name="filter", default_factory=ListFilter)
    show_later: bool = False
    folded_tasks: list[str] = []
    """Tasks to give without their subtasks."""
    limit: int = 100

    def _filtered(self, tx: Transaction, states: States, list_id: int, shown: Sql) -> Sql:
        return joined(" AND ", [shown, self.only.condition(tx, states, list_id)])

    def _unfolded(self, tx: Transaction, shown: Sql) -> Sql:
        """A subtask is folded away only under a parent that is shown, and so can be unfolded."""
        check_size(self.folded_tasks, "folded tasks", FOLDED_LIMIT)
        numbers = list(filter(None, map(task_number, self.folded_tasks)))
        query = f"SELECT id FROM tasks WHERE {shown.text} AND id IN ({{}})"
        folded = tuple(row[0] for row in rows_among(tx.db, query, numbers, *shown.values))
        if not folded:
            return shown
        outside = Sql(f"(parent IS NULL OR parent NOT IN ({placeholders(folded)}))", folded)
        return joined(" AND ", [shown, outside])

    def _later_ids(self, tx: Transaction, states: States, list_id: int) -> list[int]:
        if not self.show_later:
            return []
        later = self._filtered(tx, states, list_id, states.where("later", list_id))
        return _ids(tx, self._unfolded(tx, later))

    def _later_section(
        self, tx: Transaction, states: States, list_id: int, room: int
    ) -> tuple[list[Section], bool]:
        """The section, unless it would be empty, and whether it has more than there is room for."""
        total = _count(tx, self._filtered(tx, states, list_id, states.where("later", list_id)))
        if not total:
            return [], False
        ids = self._later_ids(tx, states, list_id)
        infos = infos_by_id(tx, ids[:room], states)
        tasks = [infos[task_id] for task_id in ids[:room]]
        return [Section("", tasks, total=total, is_later=True)], len(ids) > room


def _ids(tx: Transaction, where: Sql, order: str = "position") -> list[int]:
    rows = tx.db.rows(f"SELECT id FROM tasks WHERE {where.text} ORDER BY {order}", *where.values)
    return [task_id for (task_id,) in rows]


def _count(tx: Transaction, where: Sql) -> int:
    return tx.db.value(f"SELECT count(*) FROM tasks WHERE {where.text}", *where.values)


class ListSteps(_ListPage):
    folded: list[str] = []
    """Steps to give with their progress alone."""
    include_done: bool = False

    def apply(self, tx: Transaction) -> Sections:
        task_list, states = tx.visible.require_list(self.list_name), States(tx)
        ids_by_step, more = self._page(tx, task_list.id, self._shown(tx, states, task_list.id))
        infos = infos_by_id(tx, [each for ids in ids_by_step.values() for each in ids], states)
        steps = _headings(tx, task_list, ids_by_step)
        for start, section in steps.items():
            section.tasks = [infos[task_id] for task_id in ids_by_step[start]]
        later: list[Section] = []
        if not more:
            later, more = self._later_section(tx, states, task_list.id, self.limit - len(infos))
        any_waiting = states.any_waiting(task_list.id)
        return page_of(tx, [*steps.values(), *later], more=more, any_waiting=any_waiting)

    def all_ids(self, tx: Transaction) -> list[int]:
        """Those of the whole view, however far its pages go."""
        list_id, states = tx.visible.require_list(self.list_name).id, States(tx)
        where, values = self._shown(tx, states, list_id)
        rows = tx.db.rows(f'SELECT id, "group" FROM tasks WHERE {where} ORDER BY position', *values)
        folded = set(self.folded)
        in_steps = [task_id for task_id, step in rows if step not in folded]
        return in_steps + self._later_ids(tx, states, list_id)

    def _shown(self, tx: Transaction, states: States, list_id: int) -> Sql:
        status = "NOT archived" if self.include_done or self.only.state == "done" else OPEN
        later = states.where("later", list_id)
        shown = Sql(f"list_id = ? AND {status} AND NOT ({later.text})", (list_id, *later.values))
        return self._unfolded(tx, self._filtered(tx, states, list_id, shown))

    def _page(self, tx: Transaction, list_id: int, shown: Sql) -> tuple[dict[str, list[int]], bool]:
        """The tasks to show, by where their step starts, and whether there are more.

        A folded step takes the room of one task.
        """
        query = (
            f'SELECT id, "group", {START_OF_STEP} AS step_start FROM tasks '
            f"WHERE {shown.text} AND position >= ? ORDER BY position LIMIT ?"
        )
        page: dict[str, list[int]] = {}
        room, folded, position = self.limit, set(self.folded), ""
        while position != END:
            rows = tx.db.rows(query, *shown.values, position, room + 1)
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


class ListColumns(_ListPage):
    """Review is a column only in a list that has review, or still has a task in it."""

    def apply(self, tx: Transaction) -> Sections:
        task_list, states = tx.visible.require_list(self.list_name), States(tx)
        columns = [self._column(tx, states, task_list.id, name) for name in COLUMNS]
        if not task_list.review:
            columns = [column for column in columns if column.name != "review" or column.total]
        later, more_later = self._later_section(tx, states, task_list.id, self.limit)
        more = more_later or any(column.total > self.limit for column in columns)
        return page_of(tx, [*columns, *later], more=more)

    def all_ids(self, tx: Transaction, column: str | None = None) -> list[int]:
        """Those of the whole view, or of one column, however far its pages go."""
        list_id, states = tx.visible.require_list(self.list_name).id, States(tx)
        ids: list[int] = []
        for name in COLUMNS:
            if column in (None, name):
                for where, order in self._parts(tx, states, list_id, name):
                    ids += _ids(tx, where, order)
        return ids if column else ids + self._later_ids(tx, states, list_id)

    def _column(self, tx: Transaction, states: States, list_id: int, name: str) -> Section:
        tasks: list[Task] = []
        total = 0
        for where, order in self._parts(tx, states, list_id, name):
            room = self.limit - len(tasks)
            tasks += tx.find(Task, f"{where.text} ORDER BY {order} LIMIT ?", *where.values, room)
            total += _count(tx, where)
        return Section(name, describe_tasks(tx, tasks, full=False, states=states), total=total)

    def _parts(
        self, tx: Transaction, states: States, list_id: int, column: str
    ) -> list[tuple[Sql, str]]:
        """For each state of a column, its tasks' condition and their order."""
        order = "done_at DESC, position" if column == "done" else "position"
        return [
            (self._filtered(tx, states, list_id, states.where(state, list_id)), order)
            for state in COLUMNS[column]
        ]
