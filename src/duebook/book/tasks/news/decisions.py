"""A change to a project's decisions is news for the agents that hold its tasks."""

from collections.abc import Collection, Iterator

from duebook.book.core import sessions
from duebook.book.core.command import News
from duebook.book.core.records import Decision, Revision, Task
from duebook.book.core.tables import rows_among
from duebook.book.core.transaction import Transaction, net_changes
from duebook.common.caller import TODO_READ

NO_TASK = 0
"""Stands for the task in such news."""


def sessions_bound_by_changes(tx: Transaction) -> set[int]:
    changed = [pair for pair in net_changes(tx.saved, Decision) if pair[0] != pair[1]]
    if not (projects := {(new or old).project_id for old, new in changed}):
        return set()
    held = tx.find(Task, "holder IS NOT NULL")
    return {task.holder for task in held if task.holder and tx.project_of(task) in projects}


def decision_news(tx: Transaction, revisions: Collection[int]) -> Iterator[News]:
    """Each decision as it is now. One that came and went unheard is left out."""
    if not tx.caller.may(TODO_READ):
        return
    query = (
        'SELECT revision, record_id, project_id, "old" IS NULL FROM changes '
        "WHERE kind = ? AND revision IN ({})"
    )
    rows = sorted(rows_among(tx.db, query, revisions, Decision.table))
    first_was_new = {decision_id: is_new for _, decision_id, _, is_new in reversed(rows)}
    latest = {decision_id: (number, project_id) for number, decision_id, project_id, _ in rows}
    authors = {each.id: sessions.author_of(tx, each) for each in tx.among(Revision, revisions)}
    current = {each.id: each for each in tx.among(Decision, latest)}
    for decision_id, (number, project_id) in latest.items():
        public_id, is_new = f"{Decision.prefix}{decision_id}", first_was_new[decision_id]
        if (decision := current.get(decision_id)) and tx.visible.shows(decision):
            change = "made a decision that binds every task" if is_new else "changed the decision"
            yield News(public_id, number, authors[number], change, [("text", decision.text)])
        elif not (decision or is_new) and tx.visible.is_granted(project_id):
            yield News(public_id, number, authors[number], "withdrew the decision")
