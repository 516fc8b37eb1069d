"""Which session and task a checklist belongs to, and how it passes on with its task."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from msgspec import structs

from duebook.book.core import sessions
from duebook.book.core.records import Checklist, ChecklistItem, Session, Task
from duebook.book.core.transaction import Transaction
from duebook.common.caller import OWNER


def find_checklists(tx: Transaction, where: str, *parameters: Any) -> Iterator[Checklist]:
    """The checklists that match and that the caller may open."""
    return filter(tx.visible.opens, tx.find(Checklist, where, *parameters))


def checklist_of(tx: Transaction, session: Session) -> Checklist | None:
    return next(find_checklists(tx, "session_id = ?", session.id), None)


def own_checklist(tx: Transaction) -> Checklist | None:
    return checklist_of(tx, tx.session) if tx.session else None


def items_of(tx: Transaction, checklist: Checklist | None) -> list[ChecklistItem]:
    if checklist is None:
        return []
    return tx.find(ChecklistItem, "checklist_id = ? ORDER BY position", checklist.id)


def pass_checklist(tx: Transaction, task: Task) -> None:
    """Settle the checklists when the caller claims `task`.

    An agent takes over an unfinished checklist that is on the task. If there is none, the caller's
    own is attached to the task, unless it is unfinished work on another one.
    """
    tx.db.read_ahead(partial(own_checklist, tx))
    on_task = next(find_checklists(tx, "task_id = ?", task.id), None)
    own = own_checklist(tx)
    if own and on_task and _is_later_version(tx, own, on_task):
        attach_checklist(tx, own, task.id)
    elif on_task and on_task.unfinished:
        if on_task != own and tx.caller.agent:
            _take_over(tx, on_task, own)
    elif own and not (own.unfinished and own.task_id):
        attach_checklist(tx, own, task.id)


def _is_later_version(tx: Transaction, own: Checklist, on_task: Checklist) -> bool:
    """Whether the caller has added to its checklist since it left a copy on the task."""
    if own.task_id or on_task.session_id:
        return False
    left = {item.title for item in items_of(tx, on_task)}
    return bool(left) and left <= {item.title for item in items_of(tx, own)}


def _take_over(tx: Transaction, on_task: Checklist, own: Checklist | None) -> None:
    """Give the caller the checklist on its new task, unless it still needs its own."""
    owner = tx.get(Session, on_task.session_id)
    owner_is_active = owner is not None and not sessions.has_lapsed(tx, owner)
    if own and own.unfinished:
        if not _is_on_abandoned_task(tx, own):
            if not owner_is_active:
                # It stays on the task, where no third session can resume it.
                tx.update("left", on_task, session_id=None)
            return
        tx.update("left", own, session_id=None)  # it waits there for the next agent
    if owner_is_active:
        # The owner keeps the original, and the caller gets a copy.
        tx.update("untied", on_task, **_put_on(tx, on_task, None))
        on_task = leave_copy(tx, on_task)
    adopt(tx, on_task)


def _is_on_abandoned_task(tx: Transaction, checklist: Checklist) -> bool:
    """Whether a checklist is on an unfinished task that its session does not hold."""
    task = tx.get(Task, checklist.task_id)
    return task is not None and not task.done and task.holder != checklist.session_id


def attach_checklist(tx: Transaction, checklist: Checklist, task_id: int | None) -> Checklist:
    """Make this the one checklist of a task."""
    for other in find_checklists(tx, "task_id = ? AND id <> ?", task_id, checklist.id):
        tx.update("untied", other, **_put_on(tx, other, None))
    return tx.update("tied", checklist, **_put_on(tx, checklist, task_id))


def _put_on(tx: Transaction, checklist: Checklist, task_id: int | None) -> dict[str, int | None]:
    """The fields that put a checklist on another task, or on none.

    The owner's items about a task of another project must not come into sight by leaving it.
    """
    left = None if checklist.task_id == task_id else tx.get(Task, checklist.task_id)
    if left and tx.project_of(left) != checklist.project_id and items_of(tx, checklist):
        session = tx.get(Session, checklist.session_id)
        if session is None or session.who == OWNER:
            return {"task_id": task_id, "project_id": None}
    return {"task_id": task_id}


def leave_copy(tx: Transaction, checklist: Checklist) -> Checklist:
    """Put a copy of a checklist on its task, for the next agent."""
    copy = Checklist(
        tx.new_id(Checklist), checklist.project_id, session_id=None, task_id=checklist.task_id
    )
    tx.insert("copied", [copy])
    copied_items = [
        structs.replace(item, id=tx.new_id(ChecklistItem), checklist_id=copy.id)
        for item in items_of(tx, checklist)
    ]
    tx.insert("copied", copied_items)
    return copy


def adopt(tx: Transaction, checklist: Checklist) -> None:
    """Make a checklist the caller's, in place of its empty one."""
    if own := own_checklist(tx):
        tx.update("left", own, session_id=None, **_put_on(tx, own, None))
    tx.update("took over", checklist, session_id=sessions.ensure_session(tx).id)
