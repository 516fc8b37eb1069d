"""Tasks as callers see them."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any

from msgspec import Struct, field

from duebook.book.core import sessions
from duebook.book.core.records import Checklist, Item, Note, Session, Task
from duebook.book.core.transaction import Work
from duebook.book.tasks import dependencies


class ShownNote(Struct):
    text: str
    author: str
    at: datetime


class ShownTask(Struct, gc=False):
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
    notes: list[ShownNote] = []
    checklist: list[dict[str, Any]] = []

    @property
    def is_blocked(self) -> bool:
        return bool(self.waiting_on) or self.waiting_on_step is not None


def show_tasks(work: Work, tasks: Sequence[Task], *, full: bool = True) -> list[ShownTask]:
    """Without `full`, notes and the checklists of unclaimed tasks are left out."""
    view = work.view
    lists = [view.lists[list_id] for list_id in {task.list_id for task in tasks}]
    places = {
        it.id: (view.label(it), it.public_id, view.project_name(it.project_id)) for it in lists
    }
    steps = dependencies.current_steps(work, tasks)
    is_open = dependencies.links(work, tasks)
    holders = {it.id: it for it in work.among(Session, {t.holder for t in tasks if t.holder})}
    shown: dict[int, ShownTask] = {}
    for task in tasks:
        list_name, list_key, project = places[task.list_id]
        # Positional, since a page builds many.
        each = shown[task.id] = ShownTask(
            f"t{task.id}",
            task.text,
            task.description,
            list_name,
            list_key,
            project,
            task.group or None,
            task.priority,
            task.tags,
            task.due and _local(work, task.due),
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
            each.claim_lapsed = sessions.has_lapsed(work, holder)
    for note in work.among(Note, shown if full else [], "task_id"):
        shown[note.task_id].notes.append(ShownNote(note.text, note.author, work.local(note.at)))
    _add_checklists(work, shown if full else {t.id: shown[t.id] for t in tasks if t.holder})
    return list(shown.values())


def _local(work: Work, due: str) -> str:
    return datetime.fromisoformat(due).astimezone(work.zone).isoformat() if "T" in due else due


def _add_checklists(work: Work, shown: dict[int, ShownTask]) -> None:
    checklists = filter(work.view.opens, work.among(Checklist, shown, "task_id"))
    task_of = {each.id: each.task_id or 0 for each in checklists}
    items = work.among(Item, task_of, "checklist_id")
    for item in sorted(items, key=lambda item: (item.checklist_id, item.position)):
        shown[task_of[item.checklist_id]].checklist.append(item.whole())
