"""Completing a task, which may first send it to review, and reopening one."""

from msgspec import structs

from duebook.book.core import sessions
from duebook.book.core.records import Task
from duebook.book.core.transaction import Transaction
from duebook.book.tasks.changes.operations import GuardedOp, TaskOp, new_note
from duebook.book.tasks.changes.questions import question_as_note
from duebook.book.tasks.changes.reopening import make_open
from duebook.book.tasks.changes.subtasks import open_subtasks, refuse_if_unfinished
from duebook.book.tasks.recurring.repeats import REPEATED, plan_next
from duebook.book.tasks.work import claims, evidence
from duebook.book.tasks.work.claims import refusal
from duebook.common.errors import Code
from duebook.common.folders import without_folders
from duebook.common.text import paragraphs, plural

HANDED_IN = "No summary was given."


def finish(tx: Transaction, task: Task, subtasks: list[Task], action: str, **fields: object) -> str:
    """The one way in which a task becomes done, with its open `subtasks`.

    Gives what a reply adds about other tasks.
    """
    detail = ""
    if subtasks:
        with tx.saving_together():
            for each in subtasks:
                own_action = "approved" if each.in_review else "completed"
                _close(tx, each, own_action, done_by=each.done_by or tx.author)
        detail = f", with its {plural(len(subtasks), 'open subtask')}"
    sequel = plan_next(tx, task)
    _close(tx, task, action, **fields, **sequel.fields)
    tx.insert(REPEATED, sequel.new_tasks)
    return detail + sequel.words


def _close(tx: Transaction, task: Task, action: str, **fields: object) -> None:
    """A question that is still open stays as a note."""
    if task.question:
        tx.insert("added", [question_as_note(tx, task)])
    closed: dict[str, object] = {
        "done": True,
        "done_at": tx.now,
        "in_review": False,
        "question": {},
        "returned": False,
    }
    tx.update(action, task, **closed, **claims.unclaimed(tx, task), **fields)


def reopen(tx: Transaction, task: Task) -> tuple[str, str]:
    if tx.caller.agent and task.in_review and not _is_own_submission(tx, task):
        claims.refuse_if_with_person(task, "Add what you have to say as a note.")
    return "reopened", make_open(tx, task) if task.done or task.in_review else ""


def _is_own_submission(tx: Transaction, task: Task) -> bool:
    return task.in_review and tx.caller.agent and sessions.is_own(tx, task.sent_by)


class Complete(TaskOp, tag="complete"):
    done: bool = True
    text: str | None = None
    """A summary of what was done."""

    def change(self, tx: Transaction, task: Task) -> tuple[str, str]:
        if not self.done:
            return reopen(tx, task)
        claims.check_may_take(tx, task)
        claims.check_has_heard(tx, task)
        summary = paragraphs(self.text or "", "summary") or task.summary
        if tx.caller.task and sessions.is_own(tx, task.holder):
            tx.update("edited", task, summary=without_folders(summary) or HANDED_IN)
            return "handed in", ". Stop now: duebook completes it once the check has passed"
        if task.done and tx.caller.agent and summary != task.summary:
            _check_may_reword(tx, task)
        is_resubmission = task.is_open and _is_own_submission(tx, task)
        if is_resubmission and (noted := evidence.at_resubmission(tx, task)):
            _submit(tx, task, summary, noted)
            return "sent", " to review again, with the commits made since"
        if task.done or is_resubmission:
            tx.update("edited", task, summary=summary)
            return "changed the summary of", ""
        subtasks = open_subtasks(tx, task)
        if tx.caller.agent:
            claims.refuse_if_with_person(task)
            refuse_if_unfinished(tx, task, subtasks)
        if task.in_review:
            return "approved", finish(tx, task, subtasks, "approved", summary=summary)
        noted = evidence.at_completion_unclaimed(tx, task)
        if tx.caller.agent and tx.visible.lists[task.list_id].review:
            claims.refuse_if_closed(task)
            _submit(tx, task, summary, noted)
            return "sent", " to review; what depends on it waits for the person's approval"
        done = {"summary": summary, "done_by": tx.author, **noted}
        return "completed", finish(tx, task, subtasks, "completed", **done)


def _check_may_reword(tx: Transaction, task: Task) -> None:
    """A summary stands under the name of whoever did the work, and as the person approved it."""
    if task.done_by != tx.author or tx.visible.lists[task.list_id].review:
        message = "is done already, and keeps its summary. Add what you have to say as a note."
        raise refusal(Code.NO_CHANGE, task, message)


def _submit(tx: Transaction, task: Task, summary: str, noted: dict[str, object]) -> None:
    sent_by = sessions.ensure_session(tx).id
    handed_in = {"summary": summary, "done_by": tx.author, "done_at": tx.now, "sent_by": sent_by}
    unclaimed = claims.unclaimed(tx, task) | noted
    tx.update("submitted", task, in_review=True, returned=False, **handed_in, **unclaimed)


class Reopen(TaskOp, tag="reopen"):
    text: str | None = None
    """A note that says why."""

    def change(self, tx: Transaction, task: Task) -> tuple[str, str]:
        note = paragraphs(self.text or "", "note")
        words = reopen(tx, task)
        if note and (task.done or task.in_review):
            tx.insert("added", [new_note(tx, task, note)])
        return words


class Verdict(GuardedOp):
    def check_may_judge(self, tx: Transaction, task: Task) -> None:
        if tx.caller.agent:
            raise refusal(Code.SCOPE_DENIED, task, "is approved or rejected only by a person.")
        if not (task.in_review and task.is_open):
            raise claims.wrong_state(
                tx, task, "not in review. Only work that an agent has handed in can be judged."
            )
        self.check_unchanged(tx, task)


class Approve(Verdict, tag="approve"):
    def change(self, tx: Transaction, task: Task) -> tuple[str, str]:
        self.check_may_judge(tx, task)
        return "approved", finish(tx, task, open_subtasks(tx, task), "approved")


class Reject(Verdict, tag="reject"):
    text: str

    def change(self, tx: Transaction, task: Task) -> tuple[str, str]:
        self.check_may_judge(tx, task)
        if not (reason := paragraphs(self.text, "reason")):
            raise refusal(Code.TEXT_EMPTY, task, "was given no reason. Say what to change.")
        cleared = {"in_review": False, "summary": "", "done_by": None, "done_at": None}
        tx.update("rejected", task, returned=True, **cleared)
        if task.summary:
            earlier = new_note(tx, task, task.summary, "summary")
            by = {"author": task.done_by or earlier.author, "at": task.done_at or tx.now}
            tx.insert("added", [structs.replace(earlier, **by)])
        tx.insert("added", [new_note(tx, task, reason, "rejection")])
        return "rejected", ": it goes back to the agents, first in line"
