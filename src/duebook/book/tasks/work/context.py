"""What comes with a claim: the project's decisions, and what the earlier tasks left."""

from collections.abc import Sequence
from functools import partial

from msgspec import Struct, json

from duebook.book.core import sessions
from duebook.book.core.command import Command, Outcome, Result, needs
from duebook.book.core.records import Decision, Task
from duebook.book.core.steps import step_at
from duebook.book.core.transaction import Transaction
from duebook.book.tasks.decisions import DecisionInfo, decisions_of, describe_decisions
from duebook.book.tasks.work.spans import read_spans
from duebook.common.caller import TODO_READ
from duebook.common.errors import Code

PREDECESSORS_READ = 20
CLAIMS_READ = 10
"""How many of one batch's claims bring their predecessors."""


class Predecessor(Struct):
    """A done task that the claimed one waited for."""

    id: str
    text: str
    summary: str
    branch: str | None
    commit: str | None
    """Where its work ended."""


class Context(Struct):
    decisions: list[DecisionInfo] = []
    """The oldest first. Empty if the session has been given these very ones before."""
    decisions_known: int = 0
    """How many were left out for that reason."""
    decisions_changed: bool = False
    """The session was given others before, which these replace."""
    predecessors: list[Predecessor] = []
    """Those with a summary or a branch: by link, then its subtasks, then the step before."""
    has_more_predecessors: bool = False
    own_branch: str | None = None
    """The one that the claim was made on."""


def context_of(tx: Transaction, tasks: Sequence[Task], *, in_full: bool = False) -> Context:
    """For tasks that the caller has claimed. `in_full` repeats what its session knows."""
    context = Context()
    for project_id in dict.fromkeys(map(tx.project_of, tasks)):
        decisions = decisions_of(tx, project_id)
        digest = _digest(decisions)
        told = _told(tx, project_id) if tx.writes else ""
        if tx.writes and told != digest:
            _mark_as_told(tx, project_id, digest)
        context.decisions_changed |= told not in ("", digest)
        if told == digest and not in_full:
            context.decisions_known += len(decisions)
        else:
            context.decisions += describe_decisions(tx, decisions)
    earlier = {each.id: each for task in tasks[:CLAIMS_READ] for each in _waited_for(tx, task)}
    telling = [task for task in earlier.values() if task.summary or task.branch or task.evidence]
    context.predecessors = list(map(_predecessor, telling[:PREDECESSORS_READ]))
    context.has_more_predecessors = bool(telling) and len(earlier) > PREDECESSORS_READ
    if telling and (spans := read_spans(tasks[0].evidence).spans):
        context.own_branch = spans[-1].began_on
    return context


def read_context_ahead(tx: Transaction, task: Task) -> None:
    project_id = tx.project_of(task)
    tx.db.read_ahead(
        partial(decisions_of, tx, project_id),
        partial(_told, tx, project_id),
        partial(_waited_for, tx, task),
    )
    if tx.visible.lists[task.list_id].steps_in_order:
        tx.db.read_ahead(partial(step_at, tx, task.list_id, task.position))


def context_of_batch(tx: Transaction, outcomes: Sequence[Outcome]) -> Context | None:
    """A claim of what is the caller's already brings all again, as its first reply may be lost."""
    if not (claims := [each for each in outcomes if each.op == "claim" and each.id]):
        return None
    ids = {tx.visible.number_of(each.id or "") for each in claims}
    held = [task for task in tx.among(Task, ids) if sessions.is_own(tx, task.holder)]
    if not (held and tx.caller.may(TODO_READ)):
        return None
    return context_of(tx, held, in_full=any(each.code == Code.NO_CHANGE for each in claims))


def _digest(decisions: list[Decision]) -> str:
    if not decisions:
        return ""
    from hashlib import sha256  # slow to import, and few calls need it

    return sha256(json.encode([(each.id, each.text) for each in decisions])).hexdigest()[:16]


def _told(tx: Transaction, project_id: int | None) -> str:
    """The digest of the decisions that the caller's session was last given."""
    query = "SELECT digest FROM decisions_told WHERE session_id = ? AND project_id = ?"
    return tx.db.value(query, sessions.ensure_session(tx).id, project_id or 0) or ""


def _mark_as_told(tx: Transaction, project_id: int | None, digest: str) -> None:
    tx.db.run(
        "INSERT INTO decisions_told VALUES (?, ?, ?) "
        "ON CONFLICT (session_id, project_id) DO UPDATE SET digest = excluded.digest",
        *(sessions.ensure_session(tx).id, project_id or 0, digest),
    )


def _waited_for(tx: Transaction, task: Task) -> list[Task]:
    """A subtask waits for what its parent does. Of each kind, only the last few are read."""
    parent = tx.get(Task, task.parent)
    links = [*task.after, *(parent.after if parent else ())]
    found = [each for each in tx.among(Task, links) if each.done]
    last = f"ORDER BY position DESC LIMIT {PREDECESSORS_READ + 1}"
    found += tx.find(Task, f"parent = ? AND done {last}", task.id)[::-1]
    if tx.visible.lists[task.list_id].steps_in_order:
        step = step_at(tx, task.list_id, task.position)
        before = "SELECT max(position) FROM steps WHERE list_id = ? AND position < ?"
        if step and (start := tx.db.value(before, task.list_id, step.start)):
            in_step = "list_id = ? AND position >= ? AND position < ? AND done AND NOT archived"
            found += tx.find(Task, f"{in_step} {last}", task.list_id, start, step.start)[::-1]
    return [each for each in found if tx.visible.shows(each)]


def _predecessor(task: Task) -> Predecessor:
    ends = [span.end for span in read_spans(task.evidence).spans if span.has_commits]
    return Predecessor(
        task.public_id, task.text, task.summary, task.branch, ends[-1] if ends else None
    )


class TaskContext(Result):
    context: Context


class GetContext(Command[TaskContext]):
    """All that a claim of the task would bring, without the claim."""

    access = needs(TODO_READ)

    task: str

    def apply(self, tx: Transaction) -> TaskContext:
        return TaskContext(context_of(tx, [tx.visible.require_task(self.task)], in_full=True))
