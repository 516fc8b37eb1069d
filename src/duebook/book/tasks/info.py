"""Tasks as callers see them."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any

from msgspec import Struct, field

from duebook.book.core import sessions
from duebook.book.core.records import Checklist, ChecklistItem, Note, Session, Task
from duebook.book.core.transaction import Transaction
from duebook.book.tasks import dependencies


class NoteInfo(Struct):
    text: str
    author: str
    at: datetime


class TaskInfo(Struct, gc=False):
    id: str
    text: str
    description: str
    list_name: str = field(name="list")
    list_key: str
    project: str | None
    group: str | None
    priority: str | None
    tags: list[str]
    due: str | None
    """A day, or an instant with the reader's offset."""
    alarm_minutes_before: int | None
    color: str | None
    pinned: bool
    done: bool
    archived: bool
    uid: str
    branch: str | None
    after: list[str] = []
    waiting_on: list[str] = []
    """Those of `after` that are still open."""
    waiting_on_step: str | None = None
    """The earlier step that must finish first. Empty for one with no name."""
    claimed_by: str | None = None
    claim_session: str | None = None
    claim_lapsed: bool = False
    notes: list[NoteInfo] = []
    checklist: list[dict[str, Any]] = []

    @property
    def is_blocked(self) -> bool:
        return bool(self.waiting_on) or self.waiting_on_step is not None


def describe_tasks(tx: Transaction, tasks: Sequence[Task], *, full: bool = True) -> list[TaskInfo]:
    """Without `full`, notes and the checklists of unclaimed tasks are left out."""
    visible = tx.visible
    lists = [visible.lists[list_id] for list_id in {task.list_id for task in tasks}]
    places = {
        it.id: (visible.label(it), it.public_id, visible.project_name(it.project_id))
        for it in lists
    }
    steps = dependencies.current_steps(tx, tasks)
    is_open = dependencies.links(tx, tasks)
    holders = {it.id: it for it in tx.among(Session, {t.holder for t in tasks if t.holder})}
    shown: dict[int, TaskInfo] = {}
    for task in tasks:
        list_name, list_key, project = places[task.list_id]
        # Positional, since a page builds many.
        each = shown[task.id] = TaskInfo(
            f"t{task.id}",
            task.text,
            task.description,
            list_name,
            list_key,
            project,
            task.group or None,
            task.priority,
            task.tags,
            task.due and _local(tx, task.due),
            task.alarm_minutes_before,
            task.color,
            task.pinned,
            task.done,
            task.archived,
            task.uid,
            task.branch,
        )
        if task.after:
            each.after = [f"t{other}" for other in task.after if other in is_open]
            each.waiting_on = [f"t{other}" for other in task.after if is_open.get(other)]
        if (step := steps[task.list_id]) and task.is_open and task.position >= step.end:
            each.waiting_on_step = step.name
        if task.holder and (holder := holders.get(task.holder)):
            each.claimed_by, each.claim_session = sessions.name_of(holder), holder.name or None
            each.claim_lapsed = sessions.has_lapsed(tx, holder)
    for note in tx.among(Note, shown if full else [], "task_id"):
        shown[note.task_id].notes.append(NoteInfo(note.text, note.author, tx.local(note.at)))
    _add_checklists(tx, shown if full else {t.id: shown[t.id] for t in tasks if t.holder})
    return list(shown.values())


def _local(tx: Transaction, due: str) -> str:
    return datetime.fromisoformat(due).astimezone(tx.zone).isoformat() if "T" in due else due


def _add_checklists(tx: Transaction, shown: dict[int, TaskInfo]) -> None:
    checklists = filter(tx.visible.opens, tx.among(Checklist, shown, "task_id"))
    task_of = {each.id: each.task_id or 0 for each in checklists}
    items = tx.among(ChecklistItem, task_of, "checklist_id")
    for item in sorted(items, key=lambda item: (item.checklist_id, item.position)):
        shown[task_of[item.checklist_id]].checklist.append(item.whole())
