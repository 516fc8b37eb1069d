"""What waits for the person in any project: questions, work to review and lapsed claims."""

from functools import cache
from typing import Literal, NamedTuple

from msgspec import json

from duebook.book.core import sessions
from duebook.book.core.command import Command, Result, Write, needs
from duebook.book.core.projects import NO_PROJECT
from duebook.book.core.tables import placeholders
from duebook.book.core.transaction import Transaction
from duebook.book.tasks.fields import THE_PERSON
from duebook.book.tasks.info import TaskInfo, describe_tasks, tasks_in_order
from duebook.book.tasks.state import FOR_A_PERSON_ANYWHERE
from duebook.common.caller import TODO_READ
from duebook.common.text import word_key

Reason = Literal["question", "review", "lapsed"]
OWN_NAMES = "SELECT name FROM own_names"


class InboxItem(NamedTuple):
    since: int
    task_id: int
    list_id: int
    reason: Reason
    key: str
    """The same for as long as the item waits, and another when its task comes back."""
    is_a_teammates: bool = False
    """Another person's agent sent it, through a sync, and it is not assigned to this one."""


def inbox_items(tx: Transaction) -> list[InboxItem]:
    """All that the caller's grant covers, whichever project the caller is in. The oldest first."""
    granted, owners = "TRUE", []
    if tx.caller.grant:
        owners = tx.visible.granted_owners()
        owner = "(SELECT coalesce(project_id, 0) FROM lists WHERE lists.id = list_id)"
        granted = f"{owner} IN ({placeholders(owners)})"
    items: list[InboxItem] = []
    columns = "id, list_id, uid, in_review, done_at, question, done_by, sent_by, assignee"
    query = f"SELECT {columns} FROM tasks WHERE {FOR_A_PERSON_ANYWHERE} AND {granted}"
    own_names = cache(lambda: tuple(f" ({name})" for (name,) in tx.db.rows(OWN_NAMES)))
    for row in tx.db.rows(query, *owners):
        task_id, list_id, uid, in_review, sent_at, question, done_by, sent_by, assignee = row
        if in_review:
            reason, since, author = "review", sent_at or 0, done_by or ""
        else:
            asked = json.decode(question)
            reason, since, author = "question", asked["at"], asked["author"]
        # Another book's agent has no session here, and is called as in `Codex (Ada)`.
        is_foreign = sent_by is None and author.endswith(")") and not author.endswith(own_names())
        is_a_teammates = is_foreign and word_key(assignee or "") != THE_PERSON
        key = f"{uid} {reason} {since}"
        items.append(InboxItem(since, task_id, list_id, reason, key, is_a_teammates))
    held = f"SELECT id, list_id, uid FROM tasks WHERE holder = ? AND {granted}"
    listed = {item.task_id for item in items}
    for holder in sessions.lapsed_holders(tx):
        if holder.machine:  # its own book tells its own person
            continue
        items += [
            InboxItem(holder.called_at, task_id, list_id, "lapsed", f"{uid} lapsed {holder.id}")
            for task_id, list_id, uid in tx.db.rows(held, holder.id, *owners)
            if task_id not in listed
        ]
    return sorted(items)


def items_to_announce(tx: Transaction) -> list[InboxItem]:
    """A teammate's item is in the inbox, for anyone to take up, but rings only for them."""
    return [item for item in inbox_items(tx) if not item.is_a_teammates]


def describe_in_order(tx: Transaction, task_ids: list[int]) -> list[TaskInfo]:
    return describe_tasks(tx, tasks_in_order(tx, task_ids))


def reason_of(task: TaskInfo) -> Reason:
    """Why a task of the inbox is there."""
    return task.state if task.state in ("question", "review") else "lapsed"


class Inbox(Result):
    tasks: list[TaskInfo]
    """The oldest first."""
    total: int


class GetInbox(Command[Inbox]):
    access = needs(TODO_READ)

    limit: int | None = None

    def __post_init__(self) -> None:
        self.project = NO_PROJECT

    def apply(self, tx: Transaction) -> Inbox:
        items = inbox_items(tx)
        shown = [item.task_id for item in items[: self.limit]]
        return Inbox(describe_in_order(tx, shown), len(items))


def _notified(tx: Transaction) -> set[str]:
    return {key for (key,) in tx.db.rows("SELECT key FROM notified")}


class InboxCheck(Result):
    as_of: int
    """The revision that was looked at."""
    lapsed: list[int]
    """The sessions whose claims had lapsed."""
    has_changed: bool


class GetInboxCheck(Command[InboxCheck]):
    """Whether `TakeNewInboxItems` has work to do. Given the last answer, this costs little."""

    last: InboxCheck | None = None

    def apply(self, tx: Transaction) -> InboxCheck:
        revision = tx.latest_revision()
        lapsed = [holder.id for holder in sessions.lapsed_holders(tx)]
        if self.last == InboxCheck(revision, lapsed, has_changed=False):
            return InboxCheck(revision, lapsed, has_changed=False)
        keys = {item.key for item in items_to_announce(tx)}
        return InboxCheck(revision, lapsed, has_changed=keys != _notified(tx))


class TakeNewInboxItems(Write[Inbox]):
    """The items that the person has not been notified of. Each is given to one server only."""

    limit: int
    """The others are only counted."""

    def apply(self, tx: Transaction) -> Inbox:
        items, notified = items_to_announce(tx), _notified(tx)
        cleared = notified - {item.key for item in items}
        new = [item for item in items if item.key not in notified]
        tx.db.run_many("DELETE FROM notified WHERE key = ?", [(key,) for key in cleared])
        tx.db.insert_rows("notified", ["key"], [(item.key,) for item in new])
        return Inbox(describe_in_order(tx, [item.task_id for item in new[: self.limit]]), len(new))
