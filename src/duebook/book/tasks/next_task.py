"""Choosing what to work on next."""

from msgspec import field

from duebook.book.core import sessions
from duebook.book.core.command import Command, Result, needs
from duebook.book.core.positions import END
from duebook.book.core.records import Session, Task, TaskList
from duebook.book.core.tables import placeholders
from duebook.book.core.transaction import Transaction
from duebook.book.tasks import claims, dependencies
from duebook.book.tasks.info import TaskInfo, describe_tasks
from duebook.common.caller import TODO_READ
from duebook.common.text import quote

STUCK_SHOWN = 10
URGENT = "(pinned OR priority = 'high')"
NOT_FOR_A_PERSON = f"lower(tags) NOT LIKE '%\"{claims.NEEDS_PERSON}\"%'"


def work_lists(tx: Transaction, list_name: str | None = None) -> list[TaskList]:
    """The person's own lists are offered only by name, or where there is no project."""
    visible = tx.visible
    if list_name and list_name.strip():
        return [visible.require_list(list_name)]
    return [it for it in visible.lists.values() if visible.project_id in (None, it.project_id)]


def ready_tasks(tx: Transaction, lists: list[TaskList], limit: int) -> list[Task]:
    """Open, unblocked and free: pinned first, then high priority, then in plan order."""
    lapsed = [session.id for session in sessions.lapsed_holders(tx)]
    ready = (
        f"list_id = ? AND {dependencies.OPEN} AND position < ? AND {NOT_FOR_A_PERSON} "
        f"AND (holder IS NULL OR holder IN ({placeholders(lapsed)})) AND {dependencies.UNBLOCKED}"
    )
    by_urgency = "pinned DESC, coalesce(priority, '') = 'high' DESC, position"
    found: dict[int, Task] = {}
    for each in (it for it in lists if it.open_count):
        step = dependencies.current_step(tx, each)
        values = (each.id, step.end if step else END, *lapsed, limit)
        tasks = tx.find(Task, f"{ready} AND {URGENT} ORDER BY {by_urgency} LIMIT ?", *values)
        if len(found) < limit:
            tasks += tx.find(Task, f"{ready} ORDER BY position LIMIT ?", *values)
        found |= {task.id: task for task in tasks}
    return sorted(found.values(), key=lambda t: (not t.pinned, t.priority != "high"))[:limit]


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
        lines: list[str] = []
        for task in self.stuck:
            if task.claimed_by:
                holder = "you" if task.id in self.also_held else task.claimed_by
                reason = f"is held by {holder}"
            elif task.is_blocked:
                reason = f"waits for {claims.blockers(task)}"
            else:
                reason = f"is tagged {claims.NEEDS_PERSON}"
            lines.append(f"{task.id} {quote(task.text, 60)} {reason}.")
        if self.open > len(lines):
            lines.append(f"And {self.open - len(lines):,} more.")
        return lines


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
        lists = work_lists(tx, self.list_name)
        held = [task.public_id for task in held_tasks(tx, tx.session)]
        for task in ready_tasks(tx, lists, 1):
            if self.claim:
                task = claims.hand_over(tx, task)
            return Next(describe_tasks(tx, [task])[0], self.claim, held)
        ids = [each.id for each in lists if each.open_count]
        where = f"list_id IN ({placeholders(ids)}) AND {dependencies.OPEN}"
        order = f"ORDER BY list_id, position LIMIT {STUCK_SHOWN}"
        stuck = tx.find(Task, f"holder IS NOT NULL AND {where} {order}", *ids)
        stuck += tx.find(Task, f"holder IS NULL AND {where} {order}", *ids)
        total = sum(each.open_count for each in lists)
        return Next(None, False, held, total, describe_tasks(tx, stuck, full=False))
