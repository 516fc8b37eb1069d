"""Choosing what to work on next."""

from msgspec import field

from duebook.book.core.command import Command, Result, needs
from duebook.book.core.records import OPEN, Session, Task, TaskList
from duebook.book.core.tables import placeholders, rows_among
from duebook.book.core.transaction import Transaction
from duebook.book.tasks import claims
from duebook.book.tasks.info import TaskInfo, describe_tasks
from duebook.book.tasks.state import NEEDS_PERSON, States
from duebook.common.caller import TODO_READ
from duebook.common.text import quote

STUCK_SHOWN = 10
URGENT = "(pinned OR priority = 'high')"
"""As the index of urgent tasks spells it."""
BY_URGENCY = "pinned DESC, coalesce(priority, '') = 'high' DESC, position"


def work_lists(tx: Transaction, list_name: str | None = None) -> list[TaskList]:
    """The person's own lists are offered only by name, or where there is no project."""
    visible = tx.visible
    if list_name and list_name.strip():
        return [visible.require_list(list_name)]
    return [
        each for each in visible.lists.values() if visible.project_id in (None, each.project_id)
    ]


def ready_tasks(
    tx: Transaction, lists: list[TaskList], limit: int, states: States | None = None
) -> list[Task]:
    """Pinned first, then high priority, then in plan order."""
    states = states or States(tx)
    with_tasks = [each for each in lists if each.open_count]
    urgent = _lists_with_urgent_tasks(tx, with_tasks)
    found: dict[int, Task] = {}
    for task_list in with_tasks:
        if len(found) >= limit and task_list.id not in urgent:
            continue
        ready, values = states.where("ready", task_list.id)
        tasks: list[Task] = []
        if task_list.id in urgent:
            tasks = tx.find(
                Task, f"{ready} AND {URGENT} ORDER BY {BY_URGENCY} LIMIT ?", *values, limit
            )
        if len(found) + len(tasks) < limit:
            tasks += tx.find(Task, f"{ready} ORDER BY position LIMIT ?", *values, limit)
        found |= {task.id: task for task in tasks}
    by_urgency = sorted(found.values(), key=lambda task: (not task.pinned, task.priority != "high"))
    return by_urgency[:limit]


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

    def why_not(self) -> list[str]:
        """With nothing ready: one sentence for each of the first open tasks."""
        lines = [f"{task.id} {quote(task.text, 60)} {self._reason(task)}." for task in self.stuck]
        if self.open > len(lines):
            lines.append(f"And {self.open - len(lines):,} more.")
        return lines

    def _reason(self, task: TaskInfo) -> str:
        if task.state == "claimed":
            return f"is held by {'you' if task.id in self.also_held else task.claimed_by}"
        if blockers := task.blockers():
            return f"waits for {blockers}"
        return f"is tagged {NEEDS_PERSON}"


class GetNextTask(Command[Next]):
    access = needs(TODO_READ)
    example = '{"claim": true}'

    list_name: str | None = field(name="list", default=None)
    claim: bool = False
    session: str | None = None

    def session_name(self) -> str | None:
        return self.session

    def writes(self) -> bool:
        return self.claim

    def apply(self, tx: Transaction) -> Next:
        lists, states = work_lists(tx, self.list_name), States(tx)
        held = [task.public_id for task in held_tasks(tx, tx.session)]
        ready = ready_tasks(tx, lists, 1, states)
        if not ready:
            total = sum(each.open_count for each in lists)
            stuck = describe_tasks(tx, _first_open(tx, lists), full=False, states=states)
            return Next(None, False, held, total, stuck)
        # A claim changes neither which step is current nor whose claims have lapsed.
        task = claims.hand_over(tx, ready[0]) if self.claim else ready[0]
        return Next(describe_tasks(tx, [task], states=states)[0], self.claim, held)


def _first_open(tx: Transaction, lists: list[TaskList]) -> list[Task]:
    """The first that are held, then the first of the others."""
    ids = [each.id for each in lists if each.open_count]
    # `+ 0` keeps the database on the index of held tasks.
    in_lists = f"list_id + 0 IN ({placeholders(ids)})"
    held = tx.find(
        Task,
        f"holder IS NOT NULL AND {in_lists} ORDER BY list_id + 0, position LIMIT ?",
        *ids,
        STUCK_SHOWN,
    )
    others: list[Task] = []
    for list_id in sorted(ids):
        if room := STUCK_SHOWN - len(others):
            where = f"list_id = ? AND {OPEN} AND holder IS NULL ORDER BY position LIMIT ?"
            others += tx.find(Task, where, list_id, room)
    return held + others
