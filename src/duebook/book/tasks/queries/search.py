"""Reading the backlog: a page of tasks in order, a search, or some tasks in full."""

from itertools import islice

from msgspec import field

from duebook.book.core.command import Command, Result, check_size, needs
from duebook.book.core.decoding import LARGEST_NUMBER
from duebook.book.core.records import Task, TaskList
from duebook.book.core.tables import IDS_PER_QUERY, table_of
from duebook.book.core.transaction import Transaction
from duebook.book.tasks.decisions import DecisionInfo, decisions_named, is_decision_id
from duebook.book.tasks.filters import Narrowing, narrowing
from duebook.book.tasks.info import TaskInfo, describe_tasks, tasks_in_order
from duebook.book.tasks.list_info import ListInfo, describe_lists
from duebook.book.tasks.queries.happenings import ChangesSince
from duebook.book.tasks.queries.matching import matching
from duebook.book.tasks.queries.search_words import tasks_named
from duebook.book.tasks.queries.selection import CONDITIONS, Selection, Status, count_in
from duebook.book.tasks.state import State, States, joined
from duebook.common.caller import TODO_READ
from duebook.common.errors import Code, Refusal
from duebook.common.text import one_line, search_key
from duebook.store.base import Row

SEARCH_LIMIT = 500
COUNTED = 1000
"""Counting stops past this many matches, or past the page that was asked for."""
ALL_READ = 500
"""Among more tasks than this, a search for words stops as soon as it has its page."""


class Page(Result):
    tasks: list[TaskInfo]
    total: int
    """How many match, on all pages."""
    lists: list[ListInfo]
    more_than_total: bool = False
    decisions: list[DecisionInfo] | None = None
    """Those that `ids` asked for."""
    invitation: str | None = None
    """To bring the backlog that this clone's remote has."""


class ListTasks(Command[Page]):
    access = needs(TODO_READ)
    example = '{"list": "Sprint 12", "search": "login", "limit": 20}'

    list_name: str | None = field(name="list", default=None)
    search: str | None = None
    tags: list[str] = []
    state: State | None = None
    assignee: str | None = None
    since: str | None = None
    """Only the tasks that have changed since then, closed ones too."""
    ids: list[str] = []
    include_done: bool = False
    archived: bool = False
    limit: int | None = None
    offset: int = 0
    brief: bool = False
    """Leave out descriptions and notes."""

    def apply(self, tx: Transaction) -> Page:
        visible = tx.visible
        if self.ids:
            check_size(self.ids, "ids")
            task_ids = [name for name in self.ids if not is_decision_id(name)]
            decision_ids = [name for name in self.ids if is_decision_id(name)]
            decisions = decisions_named(tx, decision_ids) if decision_ids else None
            distinct = {task.id: task for task in map(visible.require_task, task_ids)}
            tasks = describe_tasks(tx, list(distinct.values()))
            return Page(tasks, len(tasks), describe_lists(tx), decisions=decisions)
        if self.limit == 0:
            raise Refusal(Code.BAD_ARGUMENT, "limit must be 1 or more.")
        lists = list(visible.lists.values())
        if self.list_name and self.list_name.strip():
            lists = [visible.require_list(self.list_name)]
        if len(self.search or "") > SEARCH_LIMIT:
            raise Refusal(
                Code.TOO_LONG,
                f"A search has at most {SEARCH_LIMIT} characters.",
                limit=SEARCH_LIMIT,
            )
        words = search_key(one_line(self.search or "")).split()
        changes = ChangesSince(tx, self.since) if self.since else None
        if not (words or self._has_filter):
            rows, total = self._in_order(tx, lists)
            return Page(self._describe_rows(tx, rows), total, describe_lists(tx))
        found, total, more = self._narrowed(tx, lists, words, changes)
        tasks = describe_tasks(tx, found, full=not self.brief)
        if changes:
            changes.add_happenings(found, tasks)
        return Page(tasks, total, describe_lists(tx), more)

    @property
    def _has_filter(self) -> bool:
        return bool(self.tags or self.state or self.assignee or self.since)

    @property
    def _status(self) -> Status:
        if self.state:
            return "any"
        if self.archived:
            return "archived"
        return "any" if self.since else "unarchived" if self.include_done else "open"

    def _in_order(self, tx: Transaction, lists: list[TaskList]) -> tuple[list[Row], int]:
        """The lists' own counts give the total, so only the page is read."""
        table = table_of(Task)
        select = table.select.replace('"description"', "''") if self.brief else table.select
        where = f"list_id = ? AND {CONDITIONS[self._status]}"
        query = f"{select} WHERE {where} ORDER BY position LIMIT ? OFFSET ?"
        counts = {each.id: count_in(each, self._status) for each in lists}
        total = sum(counts.values())
        rows: list[Row] = []
        skip, wanted = self.offset, self.limit or total
        for list_id, count in counts.items():
            if count > skip and len(rows) < wanted:
                rows += tx.db.rows(query, list_id, wanted - len(rows), skip)
            skip = max(0, skip - count)
        return rows, total

    def _describe_rows(self, tx: Transaction, rows: list[Row]) -> list[TaskInfo]:
        """A part at a time, so that a long listing uses the same memory over again."""
        states, tasks = States(tx), list[TaskInfo]()
        while part := table_of(Task).records(rows[:IDS_PER_QUERY]):
            del rows[:IDS_PER_QUERY]
            tasks += describe_tasks(tx, part, full=not self.brief, states=states)
        return tasks

    def _narrowed(
        self, tx: Transaction, lists: list[TaskList], words: list[str], changes: ChangesSince | None
    ) -> tuple[list[Task], int, bool]:
        """A page of matches, their number, and whether counting stopped short of them all."""
        only = narrowing(tx, self.tags, self.assignee)
        if changes:
            only = Narrowing(joined(" AND ", [only.condition, changes.condition()]), True)
        selection = Selection(tx, lists, self._status, self.state, only)
        found = matching(tx, selection, words) if words else iter(selection)
        end = self.offset + (self.limit or LARGEST_NUMBER)
        enough = end if words and selection.most > ALL_READ else max(COUNTED, end)
        ids = list(islice(found, enough + 1))
        more = len(ids) > enough
        if not self._has_filter:
            ids = list(dict.fromkeys([*self._named(tx, lists, words), *ids]))
        return tasks_in_order(tx, ids[self.offset : end]), len(ids), more

    def _named(self, tx: Transaction, lists: list[TaskList], words: list[str]) -> list[int]:
        """A task that is asked for by its id is found even if it is done."""
        list_ids = {each.id for each in lists}
        named = (task for task in tasks_named(tx, words) if task.list_id in list_ids)
        return [task.id for task in named if task.archived == self.archived]
