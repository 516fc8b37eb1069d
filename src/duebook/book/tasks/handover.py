"""Which session and task a checklist belongs to, and how it passes on with its task."""

from collections.abc import Iterator
from typing import Any

from msgspec import structs

from duebook.book.core import sessions
from duebook.book.core.records import Checklist, ChecklistItem, Session, Task
from duebook.book.core.transaction import Transaction


def pass_checklist(tx: Transaction, task: Task) -> None:
    """A checklist stays on its task until another takes its place."""
    mine, left = own_checklist(tx), next(find_checklists(tx, "task_id = ?", task.id), None)
    is_busy = bool(mine and mine.unfinished)
    if left and left.unfinished:
        if left == mine or not tx.caller.agent:
            return
        owner = tx.get(Session, left.session_id)
        is_in_use = owner and not sessions.has_departed(tx, owner)
        if mine and is_busy:
            earlier = tx.get(Task, mine.task_id)
            if not earlier or earlier.done or earlier.holder == mine.session_id:
                if not is_in_use:  # no longer on offer to a third
                    tx.update("left", left, session_id=None)
                return
            tx.update("left", mine, session_id=None)  # on the task that was given up
        if is_in_use:  # its owner keeps its own working memory
            tx.update("untied", left, task_id=None)
            left = leave_copy(tx, left)
        adopt(tx, left)
    elif mine and not (is_busy and mine.task_id):
        attach_checklist(tx, mine, task.id)


def attach_checklist(tx: Transaction, checklist: Checklist, task_id: int | None) -> Checklist:
    """Make this the one checklist of a task."""
    for other in find_checklists(tx, "task_id = ? AND id <> ?", task_id, checklist.id):
        tx.update("untied", other, task_id=None)
    return tx.update("tied", checklist, task_id=task_id)


def leave_copy(tx: Transaction, checklist: Checklist) -> Checklist:
    """Put a copy of a checklist on its task, for whoever comes next."""
    copy = Checklist(tx.new_id(Checklist), checklist.project_id, None, checklist.task_id)
    tx.insert("copied", [copy])
    items = tx.find(ChecklistItem, "checklist_id = ? ORDER BY position", checklist.id)
    tx.insert(
        "copied",
        [structs.replace(it, id=tx.new_id(ChecklistItem), checklist_id=copy.id) for it in items],
    )
    return copy


def own_checklist(tx: Transaction) -> Checklist | None:
    return tx.session and checklist_of(tx, tx.session)


def checklist_of(tx: Transaction, session: Session) -> Checklist | None:
    return next(find_checklists(tx, "session_id = ?", session.id), None)


def find_checklists(tx: Transaction, where: str, *parameters: Any) -> Iterator[Checklist]:
    return filter(tx.visible.opens, tx.find(Checklist, where, *parameters))


def adopt(tx: Transaction, checklist: Checklist) -> None:
    """Make a checklist the caller's, in place of its empty one."""
    if mine := own_checklist(tx):
        tx.update("left", mine, session_id=None, task_id=None)
    tx.update("took over", checklist, session_id=sessions.ensure_session(tx).id)
