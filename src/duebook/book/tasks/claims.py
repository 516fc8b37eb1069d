"""Who holds a task, and how a task and its checklist pass from one agent to the next."""

from collections.abc import Iterator
from typing import Any

from msgspec import structs

from duebook.book.core import sessions
from duebook.book.core.command import quote_subject
from duebook.book.core.records import Checklist, ChecklistItem, Session, Task
from duebook.book.core.transaction import Transaction
from duebook.book.tasks.info import TaskInfo, describe_tasks
from duebook.common.errors import Code, Refusal
from duebook.common.text import join_limited, one_line, quote

NEEDS_PERSON = "needs-person"


def refusal(code: Code, task: Task, message: str) -> Refusal:
    """A refusal that names its task. `message` goes on from the task's id and text."""
    name = f"{task.public_id} {quote_subject(task.text)}"
    return Refusal(code, f"{name} {message}", id=task.public_id, subject=task.text)


def check_may_take(tx: Transaction, task: Task) -> None:
    """An agent keeps off what another holds. A person may always step in."""
    if not tx.caller.agent or sessions.is_own(tx, task.holder):
        return
    holder = tx.get(Session, task.holder)
    was_mine = sessions.is_own(tx, task.former_holder)
    if holder and not sessions.has_lapsed(tx, holder):
        name = sessions.name_of(holder) + (f", session {holder.name}" if holder.name else "")
        if was_mine:
            raise refusal(
                Code.HELD,
                task,
                f"is no longer yours: your claim was handed on to {name}. Stop work on it.",
            )
        raise refusal(Code.HELD, task, f"is held by {name}. Take another task.")
    if was_mine and not task.is_open:
        raise refusal(
            Code.HELD, task, "is no longer yours: your claim was handed on, and the task is closed."
        )


def lost_claims(tx: Transaction) -> str | None:
    """What to tell an agent that holds nothing because another has taken its task."""
    if not tx.session or tx.first(Task, "holder = ?", tx.session.id):
        return None
    lost = tx.find(Task, "holder IS NOT NULL AND former_holder = ?", tx.session.id)
    ids = join_limited([task.public_id for task in lost if tx.visible.shows(task)])
    return f"Your claim on {ids} was handed on. Stop work on it." if ids else None


def blockers(task: TaskInfo) -> str:
    """What a task waits for, in words. Empty when it is ready."""
    step = task.waiting_on_step
    steps = [] if step is None else [f"the step {quote(step)}" if step else "the step before"]
    return join_limited([*steps, *task.waiting_on], 10)


def claim(tx: Transaction, task: Task) -> Task:
    if sessions.is_own(tx, task.holder):
        raise refusal(Code.NO_CHANGE, task, "is already yours.")
    check_may_take(tx, task)
    if not task.is_open:
        raise refusal(
            Code.NOT_OPEN, task, f"is {'done' if task.done else 'archived'}. Take another task."
        )
    if tx.caller.agent and (waits := blockers(describe_tasks(tx, [task], full=False)[0])):
        raise refusal(Code.BLOCKED, task, f"still waits for {waits}. Take a task that is ready.")
    return hand_over(tx, task)


def hand_over(tx: Transaction, task: Task) -> Task:
    """Give a task to the caller, with any checklist that was left on it."""
    session = sessions.ensure_session(tx)
    repository = tx.caller.repository
    # The branch where earlier work stopped is worth more than the one the taker starts from.
    branch = task.branch or (repository and repository.branch and one_line(repository.branch))
    _pass_checklist(tx, task)
    former = task.holder or (None if task.former_holder == session.id else task.former_holder)
    return tx.update("claimed", task, holder=session.id, former_holder=former, branch=branch)


def _pass_checklist(tx: Transaction, task: Task) -> None:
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


def held_by(tx: Transaction, session: Session | None) -> list[Task]:
    """In any project that the caller's grant covers."""
    held = tx.find(Task, "holder = ? ORDER BY id", session.id) if session else []
    return [task for task in held if tx.visible.shows(task)]


def adopt(tx: Transaction, checklist: Checklist) -> None:
    """Make a checklist the caller's, in place of its empty one."""
    if mine := own_checklist(tx):
        tx.update("left", mine, session_id=None, task_id=None)
    tx.update("took over", checklist, session_id=sessions.ensure_session(tx).id)


def unclaimed(tx: Transaction, task: Task) -> dict[str, Any]:
    """The fields that end any claim on a task."""
    taken = task.holder is not None and not sessions.is_own(tx, task.holder)
    return {"holder": None, "former_holder": task.holder if taken else task.former_holder}
