"""Who holds a task, and how a task and its checklist pass from one agent to the next."""

from typing import Any

from duebook.book import sessions
from duebook.book.errors import Refusal
from duebook.book.records import Checklist, Item, Session, Task
from duebook.book.shown import ShownTask, show_tasks
from duebook.book.text import one_line, quote, some
from duebook.book.work import Work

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
    left = work.first(Checklist, "task_id = ? AND unfinished > 0", task.id)
    mine = own_checklist(work)
    if left and left != mine:
        is_busy = mine and work.first(Item, "checklist_id = ?", mine.id)
        if work.caller.agent and not is_busy:
            adopt(work, left)
        else:
            work.update("left", left, session_id=None)
    elif mine and mine.task_id is None:
        work.update("tied", mine, task_id=task.id)
    former = task.holder or (None if task.former_holder == session.id else task.former_holder)
    return work.update("claimed", task, holder=session.id, former_holder=former, branch=branch)


def own_checklist(work: Work) -> Checklist | None:
    return work.session and work.first(Checklist, "session_id = ?", work.session.id)


def adopt(work: Work, checklist: Checklist) -> None:
    """Make a checklist the caller's, in place of its empty one."""
    if mine := own_checklist(work):
        work.update("left", mine, session_id=None, task_id=None)
    work.update("took over", checklist, session_id=sessions.own(work).id)


def let_go(work: Work, task: Task, *, finished: bool) -> dict[str, Any]:
    """End any claim on a task, and give the fields to save with it.

    The checklist of an unfinished task stays on it for the next agent.
    """
    for checklist in work.find(Checklist, "task_id = ?", task.id):
        if finished or not checklist.unfinished:
            work.update("untied", checklist, task_id=None)
        else:
            work.update("left", checklist, session_id=None)
    taken = task.holder is not None and not sessions.is_own(work, task.holder)
    return {"holder": None, "former_holder": task.holder if taken else task.former_holder}
