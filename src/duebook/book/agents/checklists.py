"""An agent's working memory: one checklist for each conversation."""

from datetime import datetime
from typing import Any

from msgspec import Struct, structs

from duebook.book.core import sessions
from duebook.book.core.command import Command, Result, needs
from duebook.book.core.records import Checklist, ChecklistItem, Session, Task
from duebook.book.core.transaction import Transaction
from duebook.book.tasks import claims, handover
from duebook.common.caller import TODO_READ

Todo = dict[str, Any]
OFFERED_FOR = 7 * 24 * 3600 * 1000


class ChecklistInfo(Struct):
    session: str
    author: str
    project: str | None
    task: str | None
    task_text: str | None
    departed: bool
    changed_at: datetime
    todos: list[Todo]


def items_of(tx: Transaction, checklist: Checklist | None) -> list[ChecklistItem]:
    return (
        tx.find(ChecklistItem, "checklist_id = ? ORDER BY position", checklist.id)
        if checklist
        else []
    )


def describe_checklist(tx: Transaction, checklist: Checklist, session: Session) -> ChecklistInfo:
    task = tx.get(Task, checklist.task_id)
    task = task if task and tx.visible.shows(task) else None
    return ChecklistInfo(
        session=session.name,
        author=sessions.name_of(session),
        project=tx.visible.project_name(checklist.project_id),
        task=task and task.public_id,
        task_text=task and task.text,
        departed=sessions.has_departed(tx, session),
        changed_at=tx.local(checklist.touched_at),
        todos=[item.whole() for item in items_of(tx, checklist)],
    )


def recent_checklists(
    tx: Transaction, where: str, *parameters: Any
) -> list[tuple[Checklist, Session]]:
    """This week's unfinished checklists that have a session, the latest first."""
    found = tx.find(
        Checklist,
        f"unfinished > 0 AND touched_at > ? AND {where} "
        "ORDER BY touched_at DESC, id DESC LIMIT 200",
        *(tx.now - OFFERED_FOR, *parameters),
    )
    owners = {it.id: it for it in tx.among(Session, {each.session_id for each in found})}
    return [(each, owners[each.session_id]) for each in found if each.session_id in owners]


def checklists_here(tx: Transaction) -> list[tuple[Checklist, Session]]:
    """The recent ones of the caller's sessions in this project, or in none."""
    project_id = -1 if tx.visible.project_id is None else tx.visible.project_id
    found = recent_checklists(tx, "coalesce(project_id, -1) = ?", project_id)
    return [(each, owner) for each, owner in found if owner.who == tx.caller.who]


class Checklists(Result):
    checklists: list[ChecklistInfo]


class ListChecklists(Command[Checklists]):
    """What the agents are in the middle of."""

    access = needs(TODO_READ)

    def apply(self, tx: Transaction) -> Checklists:
        project_id = tx.visible.project_id
        if project_id is None:
            found = recent_checklists(tx, "TRUE")
        else:
            found = recent_checklists(tx, "project_id = ?", project_id)
        return Checklists([describe_checklist(tx, *it) for it in found if tx.visible.shows(it[0])])


class Todos(Result):
    todos: list[Todo]
    left_behind: ChecklistInfo | None = None
    lost: str | None = None
    """Why the checklist is gone, if it went with a claim."""


class GetChecklist(Command[Todos]):
    access = needs(TODO_READ)

    session: str | None = None

    def session_name(self) -> str | None:
        return self.session

    def apply(self, tx: Transaction) -> Todos:
        if checklist := handover.own_checklist(tx):
            return Todos([item.whole() for item in items_of(tx, checklist)])
        if tx.caller.agent and not tx.caller.session:
            tx.caller = structs.replace(tx.caller, session=sessions.new_handle())
        left = (it for it in checklists_here(tx) if sessions.has_departed(tx, it[1]))
        offer = next((describe_checklist(tx, *it) for it in left), None)
        return Todos([], offer, lost=claims.lost_claims(tx))
