"""Noting, as a write ends, which agents must hear of it. Only ids are kept, never words."""

from collections.abc import Collection, Iterator
from operator import attrgetter
from typing import NamedTuple

from duebook.book.core import sessions
from duebook.book.core.records import Checklist, Decision, Note, Session, Task, TaskList
from duebook.book.core.tables import run_among
from duebook.book.core.transaction import Transaction, net_changes
from duebook.book.tasks.news.decisions import NO_TASK, sessions_bound_by_changes

UNTOLD = frozenset(
    {
        *("id", "uid", "created_at", "position", "series", "found_in", "former_holder", "sent_by"),
        *("branch", "evidence", "returned", "done_at", "done_by", "filed_as"),
    }
)
"""The fields of a task that are no news: its place in the order, and the book's own notes on it."""
TOLD = [name for name in Task.__struct_fields__ if name not in UNTOLD]
_told_of = attrgetter(*TOLD)


class Concern(NamedTuple):
    """An agent, and a task that it has to hear of."""

    session_id: int
    task_id: int


def record_news(tx: Transaction, revision: int, lost_items: Collection[Concern]) -> None:
    """`lost_items` has the agents from whose checklists a permanent delete took items."""
    kinds = {saved.kind for saved in tx.saved}
    concerns = set(lost_items)
    if Task in kinds or Note in kinds:
        concerns.update(_of_changed_tasks(tx), _of_additions(tx))
    if TaskList in kinds:
        concerns.update(_of_moved_lists(tx))
    if Decision in kinds:
        concerns.update(Concern(each, NO_TASK) for each in sessions_bound_by_changes(tx))
    if tx.session:
        concerns = {each for each in concerns if each.session_id != tx.session.id}
    if not concerns:
        return
    told = tx.among(Session, {each.session_id for each in concerns})
    itself = sessions.named_elsewhere(tx)
    agents = {each.id for each in told if each.is_agent and not each.machine and each.id != itself}
    without_items = {*lost_items, *_of_taken_checklists(tx)}
    add_news(tx, revision, [each for each in concerns if each.session_id in agents], without_items)


def add_news(
    tx: Transaction,
    revision: int,
    concerns: Collection[Concern],
    without_items: Collection[Concern] = (),
) -> None:
    rows = [(*each, revision, each in without_items) for each in sorted(concerns)]
    tx.db.insert_rows("news", ("session_id", "task_id", "revision", "took_items"), rows)
    flag = "UPDATE sessions SET has_news = TRUE WHERE id IN ({})"
    run_among(tx.db, flag, {each.session_id for each in concerns})


def _of_changed_tasks(tx: Transaction) -> Iterator[Concern]:
    for saved in tx.saved:
        for old, new in saved.pairs if saved.kind is Task else ():
            listeners = {_listener(old), _listener(new)} - {0}
            if listeners and (not (old and new) or _told_of(old) != _told_of(new)):
                yield from (Concern(each, (old or new).id) for each in listeners)


def _listener(task: Task | None) -> int:
    """The session that holds a task, or that waits for the person's word on it. Else 0."""
    if task is None:
        return 0
    is_with_person = task.is_open and (task.question or task.in_review)
    return task.holder or (task.sent_by if is_with_person else None) or 0


def _of_additions(tx: Transaction) -> Iterator[Concern]:
    """Notes and subtasks change a task's work, and not its row."""
    pairs = net_changes(tx.saved, Task)
    task_ids = {(old or new).task_id for old, new in net_changes(tx.saved, Note)}
    task_ids |= {new.parent for old, new in pairs if new and new.parent != (old and old.parent)}
    filed = {new.id for old, new in pairs if not old}
    for task in tx.among(Task, task_ids - filed - {None}):
        if listener := _listener(task):
            yield Concern(listener, task.id)


def _of_moved_lists(tx: Transaction) -> Iterator[Concern]:
    """A list that goes to another project takes its tasks along, with no change to their rows."""
    pairs = net_changes(tx.saved, TaskList)
    if moved := {new.id for old, new in pairs if old and new and old.project_id != new.project_id}:
        for task in tx.find(Task, "holder IS NOT NULL"):
            if task.list_id in moved:
                yield Concern(_listener(task), task.id)


def _of_taken_checklists(tx: Transaction) -> Iterator[Concern]:
    for old, new in net_changes(tx.saved, Checklist):
        if old and new and old.task_id and old.session_id not in (None, new.session_id):
            yield Concern(old.session_id, old.task_id)
