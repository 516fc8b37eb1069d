"""What an agent should know when its conversation starts, or after it was compacted."""

from collections import Counter

from msgspec import Struct, structs

from duebook.book.agenda.info import Occurrence
from duebook.book.agents.checklists import Todo, checklists_here, todos_of
from duebook.book.core import processes, sessions
from duebook.book.core.command import Command, Result
from duebook.book.core.records import OPEN, Calendar, Checklist, Event, Session, Task
from duebook.book.core.transaction import Transaction
from duebook.book.tasks.decisions import DecisionInfo, decisions_of, describe_decisions
from duebook.book.tasks.info import TaskInfo, describe_tasks
from duebook.book.tasks.queries.inbox import Reason, inbox_items
from duebook.book.tasks.work import handover
from duebook.book.tasks.work.next_task import held_tasks, ready_tasks, work_lists

LEFT_BEHIND_SHOWN = 2
READY_SHOWN = 5


class Unfinished(Struct):
    """One session's claims and checklist."""

    session: str
    author: str
    claims: list[TaskInfo]
    todos: list[Todo]


class Briefing(Result):
    own: Unfinished | None
    left_behind: list[Unfinished]
    ready: list[TaskInfo]
    open: int
    today: list[Occurrence]
    overdue: list[Occurrence]
    """The latest first."""
    decisions: list[DecisionInfo]
    needs_you: dict[Reason, int]
    """How many items of each kind wait for the person, in all projects."""
    calendar_warnings: list[str]


class GetBriefing(Command[Briefing]):
    # A hook's process ends at once, so the session must stay tied to its MCP server's process.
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
        agenda, warnings = _today_and_overdue(tx)
        # The hook runs as the person, but an agent reads this.
        reader = structs.replace(
            tx.caller, agent=True, client=own.client if own else "", session=name
        )
        ready = ready_tasks(tx, lists, READY_SHOWN, offered_to=reader)
        return Briefing(
            own=_unfinished(tx, own, handover.own_checklist(tx)) if own else None,
            left_behind=self._left_behind(tx),
            ready=describe_tasks(tx, ready, full=False),
            open=sum(task_list.open_count for task_list in lists),
            today=[entry for entry in agenda if not entry.overdue],
            overdue=[entry for entry in reversed(agenda) if entry.overdue],
            decisions=describe_decisions(tx, decisions_of(tx, tx.visible.project_id)),
            needs_you=dict(Counter[Reason](item.reason for item in inbox_items(tx))),
            calendar_warnings=warnings,
        )

    def _left_behind(self, tx: Transaction) -> list[Unfinished]:
        """The latest work in this project that the caller could take over with `resume`."""
        project_id = tx.visible.project_id
        checklists = {owner.id: checklist for checklist, owner in checklists_here(tx)}
        held = tx.find(Task, "holder IS NOT NULL")
        holders = {task.holder for task in held if tx.project_of(task) == project_id}
        others = [
            session
            for session in tx.among(Session, holders | checklists.keys())
            if session.who == tx.caller.who and not sessions.is_own(tx, session.id)
        ]
        others.sort(key=lambda session: (session.called_at, session.id), reverse=True)
        cleared = [session for session in others if self.cleared and _has_our_client(session)]
        departed = [
            session
            for session in others
            if session not in cleared and sessions.has_lapsed(tx, session)
        ]
        shown = (cleared + departed)[:LEFT_BEHIND_SHOWN]
        return [_unfinished(tx, session, checklists.get(session.id)) for session in shown]


def _today_and_overdue(tx: Transaction) -> tuple[list[Occurrence], list[str]]:
    """With a warning for each calendar that is not up to date."""
    # The agenda and the machine's zone are slow to load, and many books have no dates.
    has_dates = tx.first(Event, "TRUE") or tx.first(Task, f"due IS NOT NULL AND {OPEN}")
    if not (has_dates or tx.first(Calendar, "TRUE")):
        return [], []
    from duebook.book.agenda.calendars import calendar_warnings
    from duebook.book.agenda.read import GetAgenda

    found = GetAgenda(days=1, overdue=True, later=False).apply(tx)
    return list(map(_discreet, found.occurrences)), calendar_warnings(found.calendars)


def _discreet(entry: Occurrence) -> Occurrence:
    """A briefing reaches the model unasked, so of the person's calendars it gives only times."""
    if not entry.calendar:
        return entry
    title = "Free" if entry.free else "Busy"
    return structs.replace(entry, title=title, location="", description="")


def _unfinished(tx: Transaction, session: Session, checklist: Checklist | None) -> Unfinished:
    held = describe_tasks(tx, held_tasks(tx, session), full=False)
    return Unfinished(session.name, sessions.name_of(tx, session), held, todos_of(tx, checklist))


def _has_our_client(session: Session) -> bool:
    """Whether the client that started this session's server also started this process."""
    pid = processes.local_pid(session)
    if pid is None:
        return False
    import psutil

    try:
        server = psutil.Process(pid)
        # Skip launchers (uvx, duebook.exe), whose command lines end as the server's does.
        last_argument = server.cmdline()[-1:]
        clients = (parent for parent in server.parents() if parent.cmdline()[-1:] != last_argument)
        return next(clients, None) in psutil.Process().parents()
    except psutil.Error:
        return False
