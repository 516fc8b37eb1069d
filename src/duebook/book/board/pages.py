"""Tasks under headings: a list by its steps or by what can start, and Today across all lists."""

from collections.abc import Iterator
from datetime import date, datetime, time, timedelta
from itertools import chain, groupby, pairwise
from operator import itemgetter

from msgspec import Struct, field

from duebook.book.core.command import ANYONE, Command, Result, needs
from duebook.book.core.list_names import BUILTIN
from duebook.book.core.positions import END
from duebook.book.core.records import Task
from duebook.book.core.transaction import Transaction
from duebook.book.tasks.dependencies import OPEN, UNBLOCKED, current_step
from duebook.book.tasks.info import TaskInfo, describe_tasks
from duebook.book.tasks.lists import ListInfo, describe_lists
from duebook.book.tasks.next_task import URGENT
from duebook.common.caller import TODO_READ
from duebook.common.dates import stored

Row = tuple[int, str, bool, str]
"""A task's id, step, whether it is done, and position."""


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


def _in_order(tx: Transaction, list_id: int) -> Iterator[Row]:
    """Read in parts, so that the first page costs the same in a list of any length."""
    query = (
        'SELECT id, "group", done, position FROM tasks '
        "WHERE list_id = ? AND position > ? AND NOT archived ORDER BY position LIMIT 500"
    )
    after = ""
    while rows := tx.db.rows(query, list_id, after):
        yield from rows
        after = rows[-1][3]


def _steps(tx: Transaction, list_id: int) -> Iterator[tuple[Section, list[Row]]]:
    runs = (list(run) for _, run in groupby(_in_order(tx, list_id), itemgetter(1)))
    for rows, following in pairwise(chain(runs, [list[Row]()])):
        followed_by = f"t{following[0][0]}" if following else None
        yield Section(rows[0][1], [], sum(row[2] for row in rows), len(rows), followed_by), rows


class ListSteps(Command[Sections]):
    access = needs(TODO_READ)

    list_name: str = field(name="list")
    folded: list[str] = []
    """Steps to give with their progress alone."""
    include_done: bool = False
    limit: int = 100

    def apply(self, tx: Transaction) -> Sections:
        steps: list[tuple[Section, list[int]]] = []
        room, folded = self.limit, set(self.folded)
        for step, rows in _steps(tx, tx.visible.require_list(self.list_name).id):
            if ids := [task_id for task_id, _, done, _ in rows if self.include_done or not done]:
                wanted = [] if step.name in folded else ids
                if room:
                    steps.append((step, wanted[:room]))
                room -= len(wanted) or 1
                if room < 0:
                    break
        tasks = tx.among(Task, [task_id for _, ids in steps for task_id in ids])
        shown = {each.id: each for each in describe_tasks(tx, tasks, full=False)}
        for section, ids in steps:
            section.tasks = [shown[f"t{task_id}"] for task_id in ids]
        return Sections([section for section, _ in steps], room < 0)


class ListColumns(Command[Sections]):
    access = needs(TODO_READ)

    list_name: str = field(name="list")
    limit: int = 100

    def apply(self, tx: Transaction) -> Sections:
        task_list = tx.visible.require_list(self.list_name)
        step = current_step(tx, task_list)
        end = step.end if step else END
        free, can_start = f"{OPEN} AND holder IS NULL", f"position < ? AND {UNBLOCKED}"
        conditions = {
            "waiting": (f"{free} AND NOT ({can_start})", "position", end),
            "ready": (f"{free} AND {can_start}", "position", end),
            "claimed": (f"{OPEN} AND holder IS NOT NULL", "position"),
            "done": ("done AND NOT archived", "done_at DESC, position"),
        }
        columns: list[Section] = []
        for name, (condition, order, *given) in conditions.items():
            where, values = f"list_id = ? AND {condition}", [task_list.id, *given]
            tasks = tx.find(Task, f"{where} ORDER BY {order} LIMIT ?", *values, self.limit)
            total = tx.db.value(f"SELECT count(*) FROM tasks WHERE {where}", *values)
            columns.append(Section(name, describe_tasks(tx, tasks, full=False), total=total))
        return Sections(columns, any(column.total > self.limit for column in columns))


def _today_ids(tx: Transaction) -> dict[int, str]:
    """Today's tasks in order, each with the first part of Today that it belongs to."""

    def due_before(day: date) -> tuple[str, ...]:
        midnight = stored(datetime.combine(day, time(), tx.zone))
        bound = "CASE WHEN length(due) = 10 THEN ? ELSE ? END"
        return f"due IS NOT NULL AND due < {bound} ORDER BY due, id", stored(day), midnight

    today = tx.local(tx.now).date()
    conditions = {
        "overdue": due_before(today),
        "due": due_before(today + timedelta(1)),
        "claimed": ("holder IS NOT NULL ORDER BY holder, id",),
        # The redundant part lets the index of urgent tasks answer.
        "pinned": (f"pinned AND {URGENT} ORDER BY list_id, position",),
    }
    parts: dict[int, str] = {}
    for name, (where, *values) in conditions.items():
        query = f"SELECT id, list_id FROM tasks WHERE {OPEN} AND {where}"
        for task_id, list_id in tx.db.rows(query, *values):
            if list_id in tx.visible.lists:
                parts.setdefault(task_id, name)
    return parts


class GetToday(Command[Sections]):
    access = needs(TODO_READ)

    limit: int = 100

    def apply(self, tx: Transaction) -> Sections:
        parts = _today_ids(tx)
        ids = list(parts)[: self.limit]
        tasks = {task.id: task for task in tx.among(Task, ids)}
        shown = describe_tasks(tx, [tasks[task_id] for task_id in ids], full=False)
        runs = groupby(zip(parts.values(), shown, strict=False), itemgetter(0))
        sections = [Section(name, [task for _, task in run]) for name, run in runs]
        return Sections(sections, len(parts) > self.limit)


class Overview(Result):
    lists: list[ListInfo]
    today_count: int
    latest_list: str | None
    """The list with open tasks that was last written to."""


class GetOverview(Command[Overview]):
    access = needs(TODO_READ)

    language: str | None = None
    """For the names of the built-in lists, in place of the book's own."""

    def apply(self, tx: Transaction) -> Overview:
        if self.language in BUILTIN["wip"]:
            tx.language = self.language
        busy = [each for each in tx.visible.lists.values() if each.open_count]
        latest = max(busy, key=lambda each: each.touched_at, default=None)
        return Overview(describe_lists(tx), len(_today_ids(tx)), latest and latest.public_id)


class Locale(Result):
    now: datetime
    language: str
    who: str


class GetLocale(Command[Locale]):
    """The time and language of the book, which a browser may not share, and who is asking."""

    access = ANYONE

    def apply(self, tx: Transaction) -> Locale:
        return Locale(tx.local(tx.now), tx.language, tx.caller.who)
