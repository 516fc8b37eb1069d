"""What an agent should know when its conversation starts, or after it was compacted."""

from typing import TYPE_CHECKING

from msgspec import Struct

from duebook.book.agents.checklists import Todo, checklists_here, items_of
from duebook.book.core import sessions
from duebook.book.core.command import Command, Result
from duebook.book.core.records import Checklist, Event, Session, Task
from duebook.book.core.transaction import Transaction
from duebook.book.tasks import handover
from duebook.book.tasks.dependencies import OPEN
from duebook.book.tasks.info import TaskInfo, describe_tasks
from duebook.book.tasks.next_task import held_tasks, ready_tasks, work_lists

if TYPE_CHECKING:
    from duebook.book.agenda.info import Occurrence

LEFT_SHOWN = 2
READY_SHOWN = 5


class Unfinished(Struct):
    """What one session is in the middle of."""

    session: str
    author: str
    claims: list[TaskInfo]
    todos: list[Todo]


class Briefing(Result):
    own: Unfinished | None
    left_behind: list[Unfinished]
    ready: list[TaskInfo]
    open: int
    today: "list[Occurrence]"
    overdue: "list[Occurrence]"
    """The latest first."""


class GetBriefing(Command[Briefing]):
    # A hook ends at once, and the session's claims must go on living with its server.
    renews_session = False

    session: str | None = None
    cleared: bool = False
    """The client has just dropped a conversation, whose server process still runs."""

    def session_name(self) -> str | None:
        return self.session

    def apply(self, tx: Transaction) -> Briefing:
        name = tx.caller.session
        own = tx.session = sessions.named(tx, name) if name else None
        lists = work_lists(tx)
        agenda = _today_and_overdue(tx)
        return Briefing(
            own=own and _unfinished(tx, own, handover.own_checklist(tx)),
            left_behind=self._left_behind(tx),
            ready=describe_tasks(tx, ready_tasks(tx, lists, READY_SHOWN), full=False),
            open=sum(each.open_count for each in lists),
            today=[each for each in agenda if not each.overdue],
            overdue=[each for each in reversed(agenda) if each.overdue],
        )

    def _left_behind(self, tx: Transaction) -> list[Unfinished]:
        """The latest work in this project that the caller could take over with `resume`."""
        project_id = tx.visible.project_id
        checklists = {owner.id: each for each, owner in checklists_here(tx)}
        held = tx.find(Task, "holder IS NOT NULL")
        holders = {task.holder for task in held if tx.project_of(task) == project_id}
        others = [
            each
            for each in tx.among(Session, holders | checklists.keys())
            if each.who == tx.caller.who and not sessions.is_own(tx, each.id)
        ]
        others.sort(key=lambda each: (each.called_at, each.id), reverse=True)
        left = [each for each in others if self.cleared and _has_our_client(each)]
        left += [each for each in others if each not in left and sessions.has_departed(tx, each)]
        return [_unfinished(tx, each, checklists.get(each.id)) for each in left[:LEFT_SHOWN]]


def _today_and_overdue(tx: Transaction) -> "list[Occurrence]":
    # The agenda and the machine's zone are slow to load, and many books have no dates.
    if not tx.first(Event, "TRUE") and not tx.first(Task, f"due IS NOT NULL AND {OPEN}"):
        return []
    from duebook.book.agenda.read import GetAgenda

    return GetAgenda(days=1, overdue=True).apply(tx).occurrences


def _unfinished(tx: Transaction, session: Session, checklist: Checklist | None) -> Unfinished:
    held = describe_tasks(tx, held_tasks(tx, session), full=False)
    todos = [item.whole() for item in items_of(tx, checklist)]
    return Unfinished(session.name, sessions.name_of(session), held, todos)


def _has_our_client(session: Session) -> bool:
    """Whether the client that started this session's server also started this process."""
    pid = sessions.local_pid(session)
    if pid is None:
        return False
    import psutil

    try:
        server = psutil.Process(pid)
        # A launcher (uvx, duebook.exe) has the arguments that it passes on. The client has not.
        clients = (it for it in server.parents() if it.cmdline()[-1:] != server.cmdline()[-1:])
        return next(clients, None) in psutil.Process().parents()
    except psutil.Error:
        return False
