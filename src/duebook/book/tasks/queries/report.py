"""What has happened since a given time: done, in progress, waiting for the person, and filed."""

from datetime import datetime

from msgspec import Struct

from duebook.book.core.command import Command, Result, needs
from duebook.book.core.projects import NO_PROJECT
from duebook.book.core.records import TaskList
from duebook.book.core.transaction import Transaction
from duebook.book.tasks.info import TaskInfo
from duebook.book.tasks.queries.inbox import describe_in_order, inbox_items
from duebook.book.tasks.work.next_task import work_lists
from duebook.common.caller import TODO_READ
from duebook.common.past import A_DAY_AGO, read_since

SHOWN = 200
COUNTED = 2000
"""A section stops counting past this many."""


class Totals(Struct):
    """How many tasks each section has. Over `COUNTED` means that there may be more."""

    done: int
    in_progress: int
    needs_you: int
    filed: int


class Report(Result):
    """Each section runs from old to new. One that is cut keeps its latest tasks."""

    since: datetime
    until: datetime
    done: list[TaskInfo]
    in_progress: list[TaskInfo]
    needs_you: list[TaskInfo]
    filed: list[TaskInfo]
    """Also those that another section has, but none that was archived."""
    totals: Totals
    caveats: dict[str, list[str]] = {}
    """By task, what must be known about its commits."""
    markdown: str = ""
    """These two are filled in by `duebook.reports`, as are the commits."""


class GetReport(Command[Report]):
    """In a project the person's own lists are left out, since a report is for others to read."""

    access = needs(TODO_READ)
    example = '{"since": "yesterday"}'

    since: str | None = None
    all_projects: bool = False
    limit: int = SHOWN
    """For each section."""

    def __post_init__(self) -> None:
        if self.all_projects:
            self.project = NO_PROJECT

    def apply(self, tx: Transaction) -> Report:
        until = tx.local(tx.now)
        since = read_since(self.since or A_DAY_AGO, until).astimezone(tx.zone)
        start = int(since.timestamp() * 1000)
        lists = {each.id: each for each in work_lists(tx)}
        touched = [each for each in lists.values() if each.touched_at >= start]
        waiting = [item.task_id for item in inbox_items(tx) if item.list_id in lists]
        held = tx.db.rows("SELECT id, list_id FROM tasks WHERE holder IS NOT NULL")
        sections = [
            _since(tx, touched, "done_at", "done", start),
            sorted({task_id for task_id, list_id in held if list_id in lists} - set(waiting)),
            waiting,
            _since(tx, touched, "created_at", "NOT archived", start),
        ]
        done, in_progress, needs_you, filed = (
            describe_in_order(tx, ids[max(0, len(ids) - self.limit) :]) for ids in sections
        )
        totals = Totals(*map(len, sections))
        return Report(since, until, done, in_progress, needs_you, filed, totals)


def _since(
    tx: Transaction, lists: list[TaskList], column: str, condition: str, start: int
) -> list[int]:
    """The ids of the latest tasks whose time in `column` is `start` or later."""
    # Inside CASE, the condition cannot lead the database to an index other than the time's.
    query = (
        f"SELECT {column}, id FROM tasks WHERE list_id = ? AND {column} >= ? "
        f"AND CASE WHEN {condition} THEN TRUE END ORDER BY {column} DESC, id DESC LIMIT ?"
    )
    rows = [row for each in lists for row in tx.db.rows(query, each.id, start, COUNTED + 1)]
    return [task_id for _, task_id in sorted(rows)[-COUNTED - 1 :]]
