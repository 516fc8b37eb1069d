"""Reading checklists. Each session has one, as the agent's working memory."""

from datetime import datetime
from typing import Any

from msgspec import Struct, structs

from duebook.book.core import sessions
from duebook.book.core.command import Command, Result, needs
from duebook.book.core.records import Checklist, Session, Task
from duebook.book.core.transaction import Transaction
from duebook.book.tasks.work import handover
from duebook.common.caller import TODO_READ

Todo = dict[str, Any]


class ChecklistInfo(Struct):
    session: str
    author: str
    project: str | None
    task: str | None
    task_text: str | None
    departed: bool
    changed_at: datetime
    todos: list[Todo]


def todos_of(tx: Transaction, checklist: Checklist | None) -> list[Todo]:
    """A checklist's items, as the agent wrote them."""
    return [item.whole() for item in handover.items_of(tx, checklist)]


def describe_checklist(tx: Transaction, checklist: Checklist, session: Session) -> ChecklistInfo:
    task = tx.get(Task, checklist.task_id)
    if task and not tx.visible.shows(task):
        task = None
    return ChecklistInfo(
        session=session.name,
        author=sessions.name_of(tx, session),
        project=tx.visible.project_name(checklist.project_id),
        task=task.public_id if task else None,
        task_text=task.text if task else None,
        departed=sessions.has_lapsed(tx, session),
        changed_at=tx.local(checklist.touched_at),
        todos=todos_of(tx, checklist),
    )


def recent_checklists(
    tx: Transaction, where: str, *parameters: Any
) -> list[tuple[Checklist, Session]]:
    """This week's unfinished checklists that have a session, the latest first."""
    found = tx.find(
        Checklist,
        f"unfinished > 0 AND touched_at > ? AND {where} "
        "ORDER BY touched_at DESC, id DESC LIMIT 200",
        tx.now - sessions.RECENT_MILLISECONDS,
        *parameters,
    )
    session_ids = {checklist.session_id for checklist in found}
    owners = {session.id: session for session in tx.among(Session, session_ids)}
    return [
        (checklist, owners[checklist.session_id])
        for checklist in found
        if checklist.session_id in owners and tx.visible.opens(checklist)
    ]


def checklists_here(tx: Transaction) -> list[tuple[Checklist, Session]]:
    """The recent checklists of the caller's sessions, in the caller's project or lack of one."""
    project_id = -1 if tx.visible.project_id is None else tx.visible.project_id
    found = recent_checklists(tx, "coalesce(project_id, -1) = ?", project_id)
    return [(checklist, owner) for checklist, owner in found if owner.who == tx.caller.who]


def visible_checklists(tx: Transaction) -> list[tuple[Checklist, Session]]:
    """Everyone's recent checklists: those of the caller's project, if it is in one."""
    project_id = tx.visible.project_id
    if project_id is None:
        found = recent_checklists(tx, "TRUE")
    else:
        found = recent_checklists(tx, "project_id = ?", project_id)
    return [(checklist, owner) for checklist, owner in found if tx.visible.shows(checklist)]


class Checklists(Result):
    checklists: list[ChecklistInfo]


class ListChecklists(Command[Checklists]):
    """The agents' unfinished checklists."""

    access = needs(TODO_READ)

    def apply(self, tx: Transaction) -> Checklists:
        found = visible_checklists(tx)
        return Checklists([describe_checklist(tx, checklist, owner) for checklist, owner in found])


class Todos(Result):
    todos: list[Todo]
    left_behind: ChecklistInfo | None = None
    """A departed session's checklist, which the caller could resume."""


class GetChecklist(Command[Todos]):
    access = needs(TODO_READ)

    session: str | None = None

    def session_name(self) -> str | None:
        return self.session

    def apply(self, tx: Transaction) -> Todos:
        if checklist := handover.own_checklist(tx):
            return Todos(todos_of(tx, checklist))
        if tx.caller.agent and not tx.caller.session:
            tx.caller = structs.replace(tx.caller, session=sessions.new_handle())
        return Todos([], _latest_left_behind(tx))


def _latest_left_behind(tx: Transaction) -> ChecklistInfo | None:
    for checklist, owner in checklists_here(tx):
        if sessions.has_lapsed(tx, owner):
            return describe_checklist(tx, checklist, owner)
    return None
