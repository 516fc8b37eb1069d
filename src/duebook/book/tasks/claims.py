"""Who holds a task, and how a task and its checklist pass from one agent to the next."""

from collections.abc import Iterator
from typing import Any

from msgspec import structs

from duebook.book.core import sessions
from duebook.book.core.records import Checklist, Item, Session, Task
from duebook.book.core.transaction import Work
from duebook.book.tasks.info import ShownTask, show_tasks
from duebook.common.errors import Refusal
from duebook.common.text import one_line, quote, some

NEEDS_PERSON = "needs-person"


def refusal(code: str, task: Task, message: str) -> Refusal:
    """A refusal that names its task. `message` goes on from the task's id and text."""
    return Refusal(code, f"{task.public_id} {{}} {message}", id=task.public_id, subject=task.text)


def check_may_take(work: Work, task: Task) -> None:
    """An agent keeps off what another holds. A person may always step in."""
    if not work.caller.agent or sessions.is_own(work, task.holder):
        return
    holder = work.get(Session, task.holder)
    was_mine = sessions.is_own(work, task.former_holder)
    if holder and not sessions.has_lapsed(work, holder):
        name = sessions.name_of(holder) + (f", session {holder.name}" if holder.name else "")
        if was_mine:
            raise refusal(
                "HELD",
                task,
                f"is no longer yours: your claim was handed on to {name}. Stop work on it.",
            )
        raise refusal("HELD", task, f"is held by {name}. Take another task.")
    if was_mine and not task.is_open:
        raise refusal(
            "HELD", task, "is no longer yours: your claim was handed on, and the task is closed."
        )


def lost_claims(work: Work) -> str | None:
    """What to tell an agent that holds nothing because another has taken its task."""
    if not work.session or work.first(Task, "holder = ?", work.session.id):
        return None
    lost = work.find(Task, "holder IS NOT NULL AND former_holder = ?", work.session.id)
    ids = some([task.public_id for task in lost if work.view.shows(task)])
    return f"Your claim on {ids} was handed on. Stop work on it." if ids else None


def blockers(task: ShownTask) -> str:
    """What a task waits for, in words. Empty when it is ready."""
    step = task.waiting_on_step
    steps = [] if step is None else [f"the step {quote(step)}" if step else "the step before"]
    return some([*steps, *task.waiting_on], 10)


def claim(work: Work, task: Task) -> Task:
    if sessions.is_own(work, task.holder):
        raise refusal("NO_CHANGE", task, "is already yours.")
    check_may_take(work, task)
    if not task.is_open:
        raise refusal(
            "NOT_OPEN", task, f"is {'done' if task.done else 'archived'}. Take another task."
        )
    if work.caller.agent and (waits := blockers(show_tasks(work, [task], full=False)[0])):
        raise refusal("BLOCKED", task, f"still waits for {waits}. Take a task that is ready.")
    return hand_over(work, task)


def hand_over(work: Work, task: Task) -> Task:
    """Give a task to the caller, with any checklist that was left on it."""
    session = sessions.own(work)
    repository = work.caller.repository
    # The branch where earlier work stopped is worth more than the one the taker starts from.
    branch = task.branch or (repository and repository.branch and one_line(repository.branch))
    _pass_checklist(work, task)
    former = task.holder or (None if task.former_holder == session.id else task.former_holder)
    return work.update("claimed", task, holder=session.id, former_holder=former, branch=branch)


def _pass_checklist(work: Work, task: Task) -> None:
    """A checklist stays on its task until another takes its place."""
    mine, left = own_checklist(work), next(find_checklists(work, "task_id = ?", task.id), None)
    is_busy = bool(mine and mine.unfinished)
    if left and left.unfinished:
        if left == mine or not work.caller.agent:
            return
        owner = work.get(Session, left.session_id)
        is_in_use = owner and not sessions.has_departed(work, owner)
        if mine and is_busy:
            earlier = work.get(Task, mine.task_id)
            if not earlier or earlier.done or earlier.holder == mine.session_id:
                if not is_in_use:  # no longer on offer to a third
                    work.update("left", left, session_id=None)
                return
            work.update("left", mine, session_id=None)  # on the task that was given up
        if is_in_use:  # its owner keeps its own working memory
            work.update("untied", left, task_id=None)
            left = leave_copy(work, left)
        adopt(work, left)
    elif mine and not (is_busy and mine.task_id):
        tie(work, mine, task.id)


def tie(work: Work, checklist: Checklist, task_id: int | None) -> Checklist:
    """Make this the one checklist of a task."""
    for other in find_checklists(work, "task_id = ? AND id <> ?", task_id, checklist.id):
        work.update("untied", other, task_id=None)
    return work.update("tied", checklist, task_id=task_id)


def leave_copy(work: Work, checklist: Checklist) -> Checklist:
    """Put a copy of a checklist on its task, for whoever comes next."""
    copy = Checklist(work.new_id(Checklist), checklist.project_id, None, checklist.task_id)
    work.insert("copied", [copy])
    items = work.find(Item, "checklist_id = ? ORDER BY position", checklist.id)
    work.insert(
        "copied", [structs.replace(it, id=work.new_id(Item), checklist_id=copy.id) for it in items]
    )
    return copy


def own_checklist(work: Work) -> Checklist | None:
    return work.session and checklist_of(work, work.session)


def checklist_of(work: Work, session: Session) -> Checklist | None:
    return next(find_checklists(work, "session_id = ?", session.id), None)


def find_checklists(work: Work, where: str, *parameters: Any) -> Iterator[Checklist]:
    return filter(work.view.opens, work.find(Checklist, where, *parameters))


def held_by(work: Work, session: Session | None) -> list[Task]:
    """In any project that the caller's grant covers."""
    held = work.find(Task, "holder = ? ORDER BY id", session.id) if session else []
    return [task for task in held if work.view.shows(task)]


def adopt(work: Work, checklist: Checklist) -> None:
    """Make a checklist the caller's, in place of its empty one."""
    if mine := own_checklist(work):
        work.update("left", mine, session_id=None, task_id=None)
    work.update("took over", checklist, session_id=sessions.own(work).id)


def unclaimed(work: Work, task: Task) -> dict[str, Any]:
    """The fields that end any claim on a task."""
    taken = task.holder is not None and not sessions.is_own(work, task.holder)
    return {"holder": None, "former_holder": task.holder if taken else task.former_holder}
