"""Who is at work: each agent that holds a task or has an unfinished checklist."""

from datetime import datetime
from operator import attrgetter

from msgspec import Struct

from duebook.book.agents.checklists import Todo, todos_of, visible_checklists
from duebook.book.core import sessions
from duebook.book.core.command import Command, Result, needs
from duebook.book.core.records import Checklist, Session, Task
from duebook.book.core.transaction import Transaction
from duebook.book.tasks.info import TaskInfo, describe_tasks
from duebook.common.caller import TODO_READ


class AgentInfo(Struct):
    session: str
    name: str
    client: str
    project: str | None
    branch: str | None
    at_work: bool
    """It is there, and has more than a checklist for a task that it does not hold."""
    lapsed: bool
    """It is gone, so others may take its tasks."""
    seen_at: datetime
    """Its last call."""
    tasks: list[TaskInfo]
    todos: list[Todo]
    machine: str | None = None
    """The other machine that it works on. Its checklist stays there."""


class Agents(Result):
    agents: list[AgentInfo]
    """Those at work first, then in the order in which they began."""


class ListAgents(Command[Agents]):
    access = needs(TODO_READ)

    def apply(self, tx: Transaction) -> Agents:
        claimed = sorted(tx.find(Task, "holder IS NOT NULL"), key=attrgetter("id"))
        held = [task for task in claimed if task.list_id in tx.visible.lists]
        tasks: dict[int | None, list[TaskInfo]] = {}
        for task, info in zip(held, describe_tasks(tx, held, full=False), strict=True):
            tasks.setdefault(task.holder, []).append(info)
        checklists = {owner.id: checklist for checklist, owner in visible_checklists(tx)}
        cards = [
            _describe(tx, session, tasks.get(session.id, []), checklists.get(session.id))
            for session in tx.among(Session, tasks.keys() | checklists.keys())
            if session.is_agent
        ]
        return Agents(sorted(cards, key=lambda card: (not card.at_work, card.lapsed)))


def _describe(
    tx: Transaction, session: Session, tasks: list[TaskInfo], checklist: Checklist | None
) -> AgentInfo:
    lapsed = sessions.has_lapsed(tx, session)
    works_alone = checklist is not None and checklist.task_id is None
    if tasks:
        project, branch = tasks[0].project, tasks[0].branch
    else:
        project, branch = tx.visible.project_name(checklist and checklist.project_id), None
    # It may have moved on to a repository that is outside the caller's grant.
    if tx.caller.grant is None:
        branch = session.branch or branch
    return AgentInfo(
        session=session.name,
        name=sessions.name_of(tx, session),
        client=session.client,
        project=project,
        branch=None if session.machine else branch,
        at_work=not lapsed and (bool(tasks) or works_alone),
        lapsed=lapsed,
        seen_at=tx.local(session.called_at),
        tasks=tasks,
        todos=todos_of(tx, checklist) if checklist else _todos_on(tasks),
        machine=session.machine,
    )


def _todos_on(tasks: list[TaskInfo]) -> list[Todo]:
    """For an agent whose checklist is over a week old, or came with its task."""
    return [todo for task in tasks if not task.claimed_on for todo in task.checklist]
