"""Who holds a task, and how it passes from one agent to the next."""

from typing import Any

from duebook.book.core import sessions
from duebook.book.core.command import quote_subject
from duebook.book.core.records import Session, Task
from duebook.book.core.transaction import Transaction
from duebook.book.tasks.filters import assignee_keys
from duebook.book.tasks.info import describe_tasks
from duebook.book.tasks.news.pending import has_unheard_change
from duebook.book.tasks.state import States
from duebook.book.tasks.work import evidence, handover
from duebook.common.errors import Code, Refusal
from duebook.common.text import quote, word_key


def refusal(code: Code, task: Task, message: str, **details: Any) -> Refusal:
    """A refusal that names its task. `message` continues after the task's id and text."""
    name = f"{task.public_id} {quote_subject(task.text)}"
    return Refusal(code, f"{name} {message}", id=task.public_id, subject=task.text, **details)


def check_may_take(tx: Transaction, task: Task) -> None:
    """Refuse an agent what another holds. A person may always step in."""
    if not tx.caller.agent or sessions.is_own(tx, task.holder):
        return
    holder = tx.get(Session, task.holder)
    was_mine = sessions.is_own(tx, task.former_holder)
    if holder and not sessions.has_lapsed(tx, holder):
        holder_name = sessions.name_and_machine(tx, holder)
        name = holder_name + (f", session {holder.handle}" if holder.handle else "")
        if was_mine:
            raise refusal(
                Code.HELD,
                task,
                f"is no longer yours: your claim was handed on to {name}. Stop work on it.",
                holder=holder_name,
            )
        raise refusal(Code.HELD, task, f"is held by {name}. Take another task.", holder=holder_name)
    if was_mine and not task.is_open:
        state = "done" if task.done else "archived"
        raise refusal(Code.HELD, task, f"is no longer yours: it is {state}. Take another task.")


def check_has_heard(tx: Transaction, task: Task) -> None:
    """Refuse to finish a task that is not the one the agent knows. The reply brings the news."""
    if has_unheard_change(tx, task):
        raise refusal(
            Code.CONFLICT,
            task,
            "was changed by someone else, as this reply's news says. "
            "Complete it again only if your work fits it.",
        )


def claim(tx: Transaction, task: Task) -> Task:
    if sessions.is_own(tx, task.holder):
        raise refusal(Code.NO_CHANGE, task, "is already yours.")
    check_may_take(tx, task)
    refuse_if_closed(task)
    refuse_if_with_person(task, "Take another task." if tx.caller.agent else "Settle that first.")
    if tx.caller.agent:
        _refuse_if_not_offered(tx, task)
    return hand_over(tx, task)


def refuse_if_closed(task: Task) -> None:
    if not task.is_open:
        state = "done" if task.done else "archived"
        raise refusal(Code.NOT_OPEN, task, f"is {state}. Take another task.")


def refuse_if_with_person(task: Task, advice: str = "Take another task.") -> None:
    if task.in_review:
        message = f"is in review: it waits for the person to approve or reject it. {advice}"
        raise refusal(Code.WRONG_STATE, task, message, state="review")
    if task.question:
        message = (
            f"has a question that waits for the person: {quote(task.question['text'], 300)} "
            f"If they have replied, record that with answer. {advice}"
        )
        raise refusal(Code.WRONG_STATE, task, message, state="question")


def wrong_state(tx: Transaction, task: Task, rest: str) -> Refusal:
    state = States(tx).of([task])[task.id]
    words = {"review": "in review", "question": "waiting for an answer", "later": "put off"}
    return refusal(Code.WRONG_STATE, task, f"is {words.get(state, state)}, {rest}", state=state)


def _refuse_if_not_offered(tx: Transaction, task: Task) -> None:
    (info,) = describe_tasks(tx, [task], full=False)
    if waits := info.blockers():
        raise refusal(Code.BLOCKED, task, f"still waits for {waits}. Take a task that is ready.")
    advice = "Take another task or, if the person wants you on this one, first clear its"
    if info.state == "later":
        raise refusal(
            Code.BLOCKED, task, f"is for later ({info.start_in_words()}). {advice} start."
        )
    if word_key(info.assignee or "") not in assignee_keys(tx.caller):
        message = f"is assigned to {quote(info.assignee)}. {advice} assignee."
        raise refusal(Code.BLOCKED, task, message)


def hand_over(tx: Transaction, task: Task) -> Task:
    """Give a task to the caller, with any checklist that was left on it."""
    session = sessions.ensure_session(tx)
    handover.pass_checklist(tx, task)
    former = task.holder or task.former_holder
    if former == session.id:
        former = None
    held = {"holder": session.id, "former_holder": former, **evidence.at_claim(tx, task)}
    return tx.update("claimed", task, returned=False, **held)


def held_by(tx: Transaction, session: Session | None) -> list[Task]:
    """In any project that the caller's grant covers."""
    held = tx.find(Task, "holder = ? ORDER BY id", session.id) if session else []
    return [task for task in held if tx.visible.shows(task)]


def unclaimed(tx: Transaction, task: Task) -> dict[str, Any]:
    """The fields that end any claim on a task."""
    taken = task.holder is not None and not sessions.is_own(tx, task.holder)
    former = task.holder if taken else task.former_holder
    return {"holder": None, "former_holder": former, **evidence.at_release(tx, task)}
