"""What an agent should know when its conversation starts, or after it was compacted."""

from typing import TYPE_CHECKING

from msgspec import Struct

from duebook.book.agents.checklists import Todo, checklists_here, items_of
from duebook.book.core import sessions
from duebook.book.core.command import Command, Result
from duebook.book.core.records import Checklist, Event, Session, Task
from duebook.book.core.transaction import Work
from duebook.book.tasks import claims
from duebook.book.tasks.dependencies import OPEN
from duebook.book.tasks.info import ShownTask, show_tasks
from duebook.book.tasks.next_task import held_tasks, ready_tasks, work_lists

if TYPE_CHECKING:
    from duebook.book.agenda.series import Occurrence

LEFT_SHOWN = 2
READY_SHOWN = 5


class Unfinished(Struct):
    """What one session is in the middle of."""

    session: str
    author: str
    claims: list[ShownTask]
    todos: list[Todo]


class Briefing(Result):
    own: Unfinished | None
    left_behind: list[Unfinished]
    ready: list[ShownTask]
    open: int
    today: "list[Occurrence]"
    overdue: "list[Occurrence]"
    """The latest first."""


class Prime(Command[Briefing]):
    # A hook ends at once, and the session's claims must go on living with its server.
    renews_session = False

    session: str | None = None
    cleared: bool = False
    """The client has just dropped a conversation, whose server process still runs."""

    def apply(self, work: Work) -> Briefing:
        name = work.caller.session
        own = work.session = sessions.named(work, name) if name else None
        lists = work_lists(work)
        agenda = _today_and_overdue(work)
        return Briefing(
            own=own and _unfinished(work, own, claims.own_checklist(work)),
            left_behind=self._left_behind(work),
            ready=show_tasks(work, ready_tasks(work, lists, READY_SHOWN), full=False),
            open=sum(each.open_count for each in lists),
            today=[each for each in agenda if not each.overdue],
            overdue=[each for each in reversed(agenda) if each.overdue],
        )

    def _left_behind(self, work: Work) -> list[Unfinished]:
        """The latest work in this project that the caller could take over with `resume`."""
        project_id = work.view.project_id
        checklists = {owner.id: each for each, owner in checklists_here(work)}
        held = work.find(Task, "holder IS NOT NULL")
        holders = {task.holder for task in held if work.project_of(task) == project_id}
        others = [
            each
            for each in work.among(Session, holders | checklists.keys())
            if each.who == work.caller.who and not sessions.is_own(work, each.id)
        ]
        others.sort(key=lambda each: (each.called_at, each.id), reverse=True)
        left = [each for each in others if self.cleared and _has_our_client(each)]
        left += [each for each in others if each not in left and sessions.has_departed(work, each)]
        return [_unfinished(work, each, checklists.get(each.id)) for each in left[:LEFT_SHOWN]]


def _today_and_overdue(work: Work) -> "list[Occurrence]":
    # The agenda and the machine's zone are slow to load, and many books have no dates.
    if not work.first(Event, "TRUE") and not work.first(Task, f"due IS NOT NULL AND {OPEN}"):
        return []
    from duebook.book.agenda.read import ReadAgenda

    return ReadAgenda(days=1, overdue=True).apply(work).occurrences


def _unfinished(work: Work, session: Session, checklist: Checklist | None) -> Unfinished:
    held = show_tasks(work, held_tasks(work, session), full=False)
    todos = [item.whole() for item in items_of(work, checklist)]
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
