"""Reading the backlog: a page of tasks in order, a search, or some tasks in full."""

from msgspec import field

from duebook.book.core.command import Command, Result, check_size, needs
from duebook.book.core.decoding import LARGEST_NUMBER
from duebook.book.core.records import OPEN, Task, TaskList
from duebook.book.core.tables import placeholders, table_of
from duebook.book.core.transaction import Transaction
from duebook.book.tasks.decisions import DecisionInfo, decisions_named, is_decision_id
from duebook.book.tasks.filters import narrowing
from duebook.book.tasks.info import TaskInfo, describe_tasks
from duebook.book.tasks.list_info import ListInfo, describe_lists
from duebook.book.tasks.queries.happenings import ChangesSince
from duebook.book.tasks.queries.search_words import tag_condition, tasks_named, text_of
from duebook.book.tasks.state import Sql, State, States, joined
from duebook.common.caller import TODO_READ
from duebook.common.errors import Code, Refusal
from duebook.common.text import one_line, search_key

SEARCH_LIMIT = 500
COUNTED = 2000
"""A search stops counting its matches past this many, or past the page that was asked for."""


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
        if self.tags or self.state or self.assignee or changes:
            found, total, more = self._filtered(tx, lists, words, changes)
        elif words:
            found, total, more = self._matching(tx, lists, words)
        else:
            found, total = self._in_order(tx, lists)
            more = False
        tasks = describe_tasks(tx, found, full=not self.brief)
        if changes:
            changes.add_happenings(found, tasks)
        return Page(tasks, total, describe_lists(tx), more)

    @property
    def _status_filter(self) -> str:
        if self.since and not self.archived:
            return "TRUE"
        return "archived" if self.archived else "NOT archived" if self.include_done else OPEN

    def _count(self, task_list: TaskList) -> int:
        if self.archived:
            return task_list.archived_count
        return task_list.open_count + (task_list.done_count if self.include_done else 0)

    def _in_order(self, tx: Transaction, lists: list[TaskList]) -> tuple[list[Task], int]:
        """The lists' own counts give the total, so only the page is read."""
        table = table_of(Task)
        select = table.select.replace('"description"', "''") if self.brief else table.select
        where = f"list_id = ? AND {self._status_filter}"
        query = f"{select} WHERE {where} ORDER BY position LIMIT ? OFFSET ?"
        total = sum(map(self._count, lists))
        tasks: list[Task] = []
        skip, wanted = self.offset, self.limit or total
        for each in lists:
            count = self._count(each)
            if count > skip and len(tasks) < wanted:
                tasks += table.records(tx.db.rows(query, each.id, wanted - len(tasks), skip))
            skip = max(0, skip - count)
        return tasks, total

    def _filtered(
        self, tx: Transaction, lists: list[TaskList], words: list[str], changes: ChangesSince | None
    ) -> tuple[list[Task], int, bool]:
        """As `_matching`, for a tag, a state, an assignee or a time, with or without words."""
        only, states = narrowing(tx, self.tags, self.assignee), States(tx)
        parts = [only.condition]
        if changes:
            parts.append(changes.condition())
            lists, only = changes.among(lists), only._replace(is_short_list=True)
        if words:
            tagged = tag_condition(tx, words)
            matches = tagged.text + " AND words || '' LIKE ?" * len(words)
            patterns = (*tagged.values, *(f"%{text_of(word)}%" for word in words))
            has_words = f"EXISTS (SELECT 1 FROM task_words WHERE rowid = tasks.id{matches})"
            parts.append(Sql(has_words, patterns))
        in_list = "list_id + 0 = ?" if only.is_short_list else "list_id = ?"
        end = self.offset + (self.limit or LARGEST_NUMBER)
        enough = max(COUNTED, end)
        ids: list[int] = []
        for each in lists:
            place = Sql(f"{in_list} AND {self._status_filter}", (each.id,))
            if self.state:
                place = states.where(self.state, each.id, walk_list=not only.is_short_list)
            where, values = joined(" AND ", [place, *parts])
            query = f"SELECT id FROM tasks WHERE {where} ORDER BY position LIMIT ?"
            ids += [task_id for (task_id,) in tx.db.rows(query, *values, enough + 1 - len(ids))]
        page = ids[self.offset : end]
        tasks = {task.id: task for task in tx.among(Task, page)}
        return [tasks[each] for each in page], len(ids), len(ids) > enough

    def _matching(
        self, tx: Transaction, lists: list[TaskList], words: list[str]
    ) -> tuple[list[Task], int, bool]:
        """A page of matches, their number, and whether counting stopped short of them all."""
        rank = {each.id: place for place, each in enumerate(lists) if self._count(each)}
        tagged = tag_condition(tx, words)
        patterns = [*tagged.values, *(f"%{text_of(word)}%" for word in words)]
        candidates = sum(map(self._count, lists))
        end = self.offset + (self.limit or candidates)
        enough = max(COUNTED, end)
        # SQLite starts from the left table of a CROSS JOIN. Among a few tasks, reading each is
        # quicker than the word index, which covers the whole book; `|| ''` keeps the index out.
        meeting = f"WHERE id = task_words.rowid AND {self._status_filter}{tagged.text}"
        by_word = f"task_words CROSS JOIN tasks {meeting}" + " AND words LIKE ?" * len(words)
        by_task = f"tasks CROSS JOIN task_words {meeting}" + " AND words || '' LIKE ?" * len(words)
        rows = tx.db.rows(
            f"SELECT list_id, position, id FROM {by_word if candidates > COUNTED else by_task} "
            f"AND list_id IN ({placeholders(rank)}) LIMIT ?",
            *(*patterns, *rank, enough + 1),
        )
        ids = [row[2] for row in sorted(rows, key=lambda row: (rank[row[0]], row[1]))]
        if len(rows) > enough:  # matches are so common that reading in order soon fills the page
            ids = list[int]()
            for list_id in rank:
                query = f"SELECT id FROM {by_task} AND list_id = ? ORDER BY position"
                found = tx.db.rows(f"{query} LIMIT ?", *patterns, list_id, end - len(ids))
                ids += [row[0] for row in found]
        named = self._named(tx, lists, words)
        ids = list(dict.fromkeys([*named, *ids]))[self.offset : end]
        tasks = {task.id: task for task in tx.among(Task, ids)}
        total = len({*named, *(row[2] for row in rows)})
        return [tasks[each] for each in ids], total, len(rows) > enough

    def _named(self, tx: Transaction, lists: list[TaskList], words: list[str]) -> list[int]:
        """A task that is asked for by its id is found even if it is done."""
        list_ids = {each.id for each in lists}
        named = (task for task in tasks_named(tx, words) if task.list_id in list_ids)
        return [task.id for task in named if task.archived == self.archived]
