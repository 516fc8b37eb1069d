"""Choosing what to work on next."""

from datetime import datetime
from functools import partial
from itertools import product

from msgspec import field

from duebook.book.core import sessions
from duebook.book.core.command import Command, Result, needs
from duebook.book.core.records import OPEN, Session, Task, TaskList
from duebook.book.core.tables import placeholders, rows_among, table_of
from duebook.book.core.transaction import Transaction
from duebook.book.tasks.filters import FEW_TASKS, Narrowing, assignee_keys, narrowing
from duebook.book.tasks.info import TaskInfo, describe_tasks
from duebook.book.tasks.state import HAS_START, Sql, States, begins_at, joined
from duebook.book.tasks.work import claims
from duebook.book.tasks.work.context import Context, context_of, read_context_ahead
from duebook.common.caller import TODO_READ, Caller
from duebook.common.dates import LAST_YEAR, stored
from duebook.common.text import quote
from duebook.store.base import Row

STUCK_SHOWN = 10
LAST_START = str(LAST_YEAR + 1)
"""Sorts after every start but `someday`."""
URGENT = "(returned OR pinned OR priority = 'high')"
URGENCY = (
    "(CASE WHEN returned THEN 0 ELSE 4 END + CASE WHEN pinned THEN 0 ELSE 2 END "
    "+ CASE WHEN priority = 'high' THEN 0 ELSE 1 END)"
)
"""Lower comes first. Both are as their indexes spell them."""
EVERY_TASK = Narrowing()


def work_lists(tx: Transaction, list_name: str | None = None) -> list[TaskList]:
    """The person's own lists are offered only by name, or where there is no project."""
    visible = tx.visible
    if list_name and list_name.strip():
        return [visible.require_list(list_name)]
    return [
        each for each in visible.lists.values() if visible.project_id in (None, each.project_id)
    ]


def ready_tasks(
    tx: Transaction,
    lists: list[TaskList],
    limit: int,
    states: States | None = None,
    only: Narrowing = EVERY_TASK,
    offered_to: Caller | None = None,
) -> list[Task]:
    """Those meant for the caller: returned first, then pinned, high priority, and plan order."""
    states = states or States(tx)
    with_tasks = [each for each in lists if each.open_count]
    urgent = _lists_with_urgent_tasks(tx, with_tasks) if len(with_tasks) > 1 else set[int]()
    keys = _keys_in_use(tx, offered_to or tx.caller)
    found: list[tuple[int, int, Task]] = []
    for place, task_list in enumerate(with_tasks):
        if len(found) < limit or task_list.id in urgent:
            query, values = _first_offered(tx, states, task_list, keys, only, limit)
            rows = tx.db.rows(query, *values)
            tasks = table_of(Task).records([row[1:] for row in rows])
            found += [(row[0], place, task) for row, task in zip(rows, tasks, strict=True)]
    found.sort(key=lambda each: (*each[:2], each[2].position))
    return [task for *_, task in found[:limit]]


def _keys_in_use(tx: Transaction, caller: Caller) -> list[str]:
    """The caller's, less those that no task has: each is another range of the index to read."""
    names = [key for key in assignee_keys(caller) if key]
    # Asked for one that is equal, PostgreSQL expects many and reads the table to find it.
    nearest = "(SELECT min(assignee_key) FROM tasks WHERE assignee_key <> '' AND assignee_key >= ?)"
    (found,) = tx.db.rows(f"SELECT {', '.join(['NULL', *[nearest] * len(names)])}", *names)
    return ["", *(key for key in names if key in found)]


def _first_offered(
    tx: Transaction,
    states: States,
    task_list: TaskList,
    keys: list[str],
    only: Narrowing,
    limit: int,
) -> Sql:
    """The first ready tasks in each range of `tasks_offered`, each after its urgency."""
    ready = states.where("ready", task_list.id, walk_list=not only.is_short_list)
    if only.is_short_list:
        ranges = [Sql(f"assignee_key IN ({placeholders(keys)})", tuple(keys))]
    else:
        ranges = [Sql("assignee_key = ? AND not_before = ''", (key,)) for key in keys]
        if any(states.clock):
            started = _started(tx, task_list, max(states.clock))
            ranges += [joined(" AND ", [Sql("assignee_key = ?", (key,)), started]) for key in keys]
    select = f"SELECT {URGENCY}, {table_of(Task).columns} FROM tasks"
    queries: list[Sql] = []
    for each in ranges:
        where, values = joined(" AND ", [ready, each, only.condition])
        first = f"{select} WHERE {where} ORDER BY 1, position LIMIT {limit}"
        queries.append(Sql(f"SELECT * FROM ({first}) AS first", values))
    return joined(" UNION ALL ", queries)


def _started(tx: Transaction, task_list: TaskList, latest: str) -> Sql:
    """A few tasks whose start has passed are read by date and sorted. Many are walked in order."""
    by_date = Sql("not_before > '' AND not_before <= ?", (latest,))
    if task_list.open_count <= FEW_TASKS:
        return by_date
    query = f"SELECT 1 FROM tasks WHERE list_id = ? AND {HAS_START} AND {by_date.text}"
    few = task_list.open_count // 50
    are_many = tx.db.rows(f"{query} ORDER BY not_before LIMIT 1 OFFSET {few}", task_list.id, latest)
    return Sql("not_before <> ''") if are_many else by_date


def _lists_with_urgent_tasks(tx: Transaction, lists: list[TaskList]) -> set[int]:
    """One query, where asking each list for its ready ones would take one a list."""
    has_urgent = f"EXISTS (SELECT 1 FROM tasks WHERE list_id = lists.id AND {OPEN} AND {URGENT})"
    query = f"SELECT id FROM lists WHERE {has_urgent} AND id IN ({{}})"
    return {list_id for (list_id,) in rows_among(tx.db, query, [each.id for each in lists])}


def held_tasks(tx: Transaction, session: Session | None) -> list[Task]:
    return [task for task in claims.held_by(tx, session) if task.list_id in tx.visible.lists]


class Next(Result):
    task: TaskInfo | None
    claimed: bool = False
    also_held: list[str] = []
    """What the caller held already."""
    open: int = 0
    stuck: list[TaskInfo] = []
    """With nothing ready: the first open tasks, which show what is in the way."""
    starts_next: TaskInfo | None = None
    """With nothing ready: the task that is put off for the shortest time."""
    is_counted: bool = True
    """Whether `open` is exact."""
    came_back: bool = False
    """The task is first because a person has answered or rejected it."""
    brought_checklist: bool = False
    """The claim has made the checklist that was left on the task the caller's."""
    context: Context | None = None
    """What comes with a claim."""
    invitation: str | None = None
    """With no open task: that the repository has a backlog which this book has not joined."""

    def why_not(self) -> list[str]:
        """With nothing ready: one sentence for each of the first open tasks."""
        lines = [f"{task.id} {quote(task.text, 60)} {self._reason(task)}." for task in self.stuck]
        if self.open > len(lines):
            lines.append(
                f"And {self.open - len(lines):,} more." if self.is_counted else "And more."
            )
        if task := self.starts_next:
            lines.insert(0, f"The next to be ready is {task.id}, which {task.start_in_words()}.")
        return lines

    def _reason(self, task: TaskInfo) -> str:
        match task.state:
            case "claimed":
                holder = "you" if task.id in self.also_held else task.holder_in_words()
                return f"is held by {holder}"
            case "question":
                return "waits for the person's answer"
            case "review":
                return "waits for the person's review"
            case "later":
                return f"is for later ({task.start_in_words()})"
            case "waiting":
                return f"waits for {task.blockers()}"
            case _:
                return f"is assigned to {quote(task.assignee)}"


class GetNextTask(Command[Next]):
    access = needs(TODO_READ)
    example = '{"claim": true}'

    list_name: str | None = field(name="list", default=None)
    tags: list[str] = []
    claim: bool = False
    session: str | None = None

    def session_name(self) -> str | None:
        return self.session

    def writes(self) -> bool:
        return self.claim

    def apply(self, tx: Transaction) -> Next:
        states = States(tx)
        tx.db.read_ahead(
            partial(held_tasks, tx, tx.session),
            partial(_keys_in_use, tx, tx.caller),
            partial(sessions.lapsed_holders, tx),
            lambda: states.clock,
        )
        lists = work_lists(tx, self.list_name)
        held = [task.public_id for task in held_tasks(tx, tx.session)]
        only = narrowing(tx, self.tags)
        ready = ready_tasks(tx, lists, 1, states, only)
        if not ready:
            lists = [each for each in lists if each.open_count]
            stuck, soon = _first_open(tx, lists, only), _first_to_start(tx, lists, states, only)
            describe = partial(describe_tasks, tx, full=False, states=states)
            total = _count_open(tx, lists, only)
            is_counted = only == EVERY_TASK or total <= FEW_TASKS
            return Next(
                None, False, held, total, describe(stuck), *describe(soon), is_counted=is_counted
            )
        # A claim changes neither which step is current nor whose claims have lapsed.
        task = claims.hand_over(tx, ready[0]) if self.claim else ready[0]
        if self.claim:
            read_context_ahead(tx, task)
        return Next(
            describe_tasks(tx, [task], states=states)[0],
            self.claim,
            held,
            came_back=ready[0].returned,
            brought_checklist=any(saved.action == "took over" for saved in tx.saved),
            context=context_of(tx, [task]) if self.claim else None,
        )


def _in_lists(lists: list[TaskList], only: Narrowing) -> Sql:
    """`+ 0` keeps the database off the lists' indexes."""
    ids = tuple(each.id for each in lists)
    return joined(" AND ", [Sql(f"list_id + 0 IN ({placeholders(ids)})", ids), only.condition])


def _count_open(tx: Transaction, lists: list[TaskList], only: Narrowing) -> int:
    """Among very many tasks with a tag, counting stops early."""
    if only == EVERY_TASK:
        return sum(each.open_count for each in lists)
    where, values = _in_lists(lists, only)
    matching = f"SELECT 1 FROM tasks WHERE {OPEN} AND {where} LIMIT {FEW_TASKS + 1}"
    return tx.db.value(f"SELECT count(*) FROM ({matching}) AS matching", *values)


def _first_open(tx: Transaction, lists: list[TaskList], only: Narrowing) -> list[Task]:
    """The first that are held, then the first of the others."""
    where, values = _in_lists(lists, only)
    order = "ORDER BY list_id + 0, position LIMIT ?"
    held = tx.find(Task, f"holder IS NOT NULL AND {where} {order}", *values, STUCK_SHOWN)
    others: list[Task] = []
    in_list = "list_id + 0 = ?" if only.is_short_list else "list_id = ?"
    unheld = f"{in_list} AND {OPEN} AND holder IS NULL AND {only.condition.text}"
    for list_id in sorted(each.id for each in lists):
        if room := STUCK_SHOWN - len(others):
            query = f"{unheld} ORDER BY position LIMIT ?"
            others += tx.find(Task, query, list_id, *only.condition.values, room)
    return held + others


def _first_to_start(
    tx: Transaction, lists: list[TaskList], states: States, only: Narrowing
) -> list[Task]:
    """Of the caller's tasks that wait only for a date, the one whose date is first, if any."""
    if not any(states.clock):
        return []
    found: list[Row] = []
    for task_list, key in product(lists, _keys_in_use(tx, tx.caller)):
        later = states.where("later", task_list.id, walk_list=not only.is_short_list)
        parts = [later, states.unhindered(task_list.id), Sql("assignee_key = ?", (key,))]
        where, values = joined(" AND ", [*parts, only.condition])
        query = (
            f"SELECT not_before, id FROM tasks WHERE {where} "
            "AND not_before BETWEEN ? AND ? ORDER BY not_before LIMIT 1"
        )
        first = tx.db.rows(query, *values, min(states.clock), LAST_START)
        if first:
            found += first + tx.db.rows(query, *values, *_may_begin_earlier(tx, first[0][0]))
    found.sort(key=lambda row: (begins_at(tx, row[0]), row[1]))
    return tx.among(Task, [task_id for _, task_id in found[:1]])


def _may_begin_earlier(tx: Transaction, start: str) -> tuple[str, str]:
    """The range of starts that sort after this one, and may yet come before it in this zone."""
    if "T" not in start:
        return f"{start}T", begins_at(tx, start)
    day = stored(datetime.fromisoformat(start).astimezone(tx.zone).date())
    return day, day
