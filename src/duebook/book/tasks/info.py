"""Tasks as callers see them."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from datetime import datetime
from functools import partial
from itertools import compress
from operator import attrgetter
from typing import Any

from msgspec import Struct, field
from msgspec.structs import astuple

from duebook.book.core import sessions
from duebook.book.core.records import OPEN, Checklist, ChecklistItem, Note, Session, Task
from duebook.book.core.tables import rows_among
from duebook.book.core.transaction import Transaction
from duebook.book.tasks.family_info import Progress, inheritances, subtasks_by_parent
from duebook.book.tasks.fields import FIELDS, TaskFields, show_moment
from duebook.book.tasks.state import State, States, begins_at, is_overdue
from duebook.common.caller import on_machine
from duebook.common.dates import SOMEDAY, Moment, from_iso, with_weekday
from duebook.common.text import join_limited, plural, quote

SHOWN_AS_STORED = (
    "uid",
    "done",
    "archived",
    "branch",
    "returned",
    "summary",
    "done_by",
    "archive_reason",
)


NOTE_KINDS = {
    "": "Note",
    "question": "Question",
    "answer": "Answer",
    "summary": "Earlier summary",
    "rejection": "Rejected",
}


class NoteInfo(Struct):
    text: str
    author: str
    at: datetime
    kind: str = ""
    """`question`, `answer`, `summary` or `rejection`. Empty for a plain note."""


class QuestionInfo(Struct):
    text: str
    options: list[str]
    author: str
    at: datetime


class Commit(Struct):
    id: str
    subject: str


class Happening(Struct):
    what: str
    """Such as `claimed` or `edited (due)`."""
    author: str
    at: datetime
    text: str = ""
    """The start of a note, an answer or a rejection's reason."""


def with_options(question: str, options: list[str]) -> str:
    return "\n".join([question, *(f"{number}. {each}" for number, each in enumerate(options, 1))])


class TaskInfo(TaskFields, gc=False):
    group: str | None = None  # pyright: ignore[reportIncompatibleVariableOverride]

    id: str = ""
    uid: str = ""
    done: bool = False
    archived: bool = False
    branch: str | None = None
    returned: bool = False
    """A person has answered or rejected it, so it is taken first."""
    summary: str = ""
    done_by: str | None = None
    archive_reason: str = ""
    state: State = "ready"
    overdue: bool = False
    list_name: str = field(name="list", default="")
    list_key: str = ""
    project: str | None = None
    waiting_on: list[str] = []
    """The open tasks that it waits for: of `after`, of its parent's, and its subtasks."""
    waiting_on_step: str | None = None
    """The earlier step that must finish first. Empty for one with no name."""
    question: QuestionInfo | None = None
    done_at: datetime | None = None
    """When it was completed, or sent to review."""
    filed_as: str | None = None
    """Its id in the book where it was filed, if that was taken in this one."""
    found_in: str | None = None
    found: list[str] = []
    """The tasks that were filed during the work on it."""
    subtasks: Progress | None = None
    subtask_ids: list[str] = []
    parent_text: str | None = None
    not_before: str | None = None
    """The later of its own start and its parent's."""
    repeats: str | None = None
    """Its recurrence in words."""
    claimed_by: str | None = None
    claimed_on: str | None = None
    """The other machine on which it is held."""
    claim_session: str | None = None
    claim_lapsed: bool = False
    notes: list[NoteInfo] = []
    checklist: list[dict[str, Any]] = []
    commits: list[Commit] | None = None
    """None unless git was asked, as it is for `duebook show` and for a report."""
    happened: list[Happening] = []
    """In a listing with `since`: its latest changes, oldest first."""

    def blockers(self) -> str:
        """The step and the tasks that it waits for, in words. Empty if there are none."""
        steps: list[str] = []
        if self.waiting_on_step:
            steps = [f"the step {quote(self.waiting_on_step)}"]
        elif self.waiting_on_step is not None:
            steps = ["the step before"]
        return join_limited([*steps, *self.waiting_on], 10)

    def awaited_outside(self) -> list[str]:
        """`waiting_on` without its subtasks, which a row counts instead."""
        subtasks = set(self.subtask_ids)
        return [other for other in self.waiting_on if other not in subtasks]

    def family_facts(self, name_parent: bool = True) -> Iterator[str]:
        """For a row: `subtask of t1`, or `2 of 5 subtasks`."""
        if self.parent and name_parent:
            yield f"subtask of {self.parent}"
        if counts := self.subtasks:
            yield f"{counts.done:,} of {plural(counts.total, 'subtask')}"

    def family_lines(self) -> Iterator[str]:
        """For a task in full. They have no full stop."""
        if self.parent:
            yield f"Part of {self.parent} {quote(self.parent_text, 200)}"
        if self.subtasks:
            last_check = ". All are done: give it a last check" if self.needs_last_check() else ""
            yield f"Subtasks: {join_limited(self.subtask_ids, 20)}{last_check}"

    def needs_last_check(self) -> bool:
        """Whether it is open, and its subtasks are all done."""
        counts = self.subtasks
        return bool(counts and counts.done == counts.total and not (self.done or self.archived))

    def as_now_ready(self, characters: int) -> str:
        why = " (its subtasks are closed: give it a last check)" if self.needs_last_check() else ""
        return f"{self.id} {quote(self.text, characters)}{why}"

    def passages(self, when: Callable[[datetime], str]) -> Iterator[tuple[str, str]]:
        """What was written on it besides its description, oldest first, each under a heading."""
        for note in self.notes:
            yield f"{NOTE_KINDS[note.kind]} by {note.author}, {when(note.at)}", note.text
        if asked := self.question:
            text = with_options(asked.text, asked.options)
            yield f"Question by {asked.author}, {when(asked.at)}", text
        if self.done_by and self.done_at:
            verb = "Done" if self.done else "Sent to review"
            yield f"{verb} by {self.done_by}, {when(self.done_at)}", self.summary
        elif self.summary:
            yield "Summary", self.summary
        if self.archive_reason:
            yield "Archived because", self.archive_reason

    def start_in_words(self, when: Callable[[Moment], str] = with_weekday) -> str:
        """Why a task that is `later` is so: `starts Mon 2027-05-03`."""
        if self.not_before == SOMEDAY:
            return "put off until someday"
        return f"starts {when(from_iso(self.not_before))}" if self.not_before else "later"

    def other_id(self) -> str:
        """`t13 elsewhere`, for a task that has another number where it was filed. Else empty."""
        return f"{self.filed_as} elsewhere" if self.filed_as else ""

    def holder_in_words(self) -> str:
        return on_machine(self.claimed_by or "", self.claimed_on)

    def claim_in_words(self) -> str:
        """`claimed by Claude Code, 3 of 5`."""
        parts = [f"claimed by {self.holder_in_words()}"]
        if self.checklist and not self.claimed_on:
            done = sum(item["status"] == "completed" for item in self.checklist)
            parts.append(f"{done} of {len(self.checklist)}")
        if self.claim_lapsed:
            parts.append("lapsed")
        return ", ".join(parts)


def tasks_in_order(tx: Transaction, task_ids: Sequence[int]) -> list[Task]:
    by_id = {task.id: task for task in tx.among(Task, task_ids)}
    return [by_id[each] for each in task_ids]


def describe_tasks(
    tx: Transaction, tasks: Sequence[Task], *, full: bool = True, states: States | None = None
) -> list[TaskInfo]:
    """Without `full`, notes and the checklists of unclaimed tasks are left out."""
    if not tasks:
        return []
    states = states or States(tx)
    ids = [task.id for task in tasks]
    read_notes = partial(tx.among, Note, ids, "task_id")
    if full:
        read_checklists = partial(tx.among, Checklist, ids, "task_id")
        read_subtasks = partial(subtasks_by_parent, tx, ids)
        tx.db.read_ahead(read_notes, read_checklists, read_subtasks, partial(_found_in, tx, ids))
    state_of = states.of(tasks)
    # Built a column at a time, which keeps the loops in C.
    stored = dict(zip(Task.__struct_fields__, zip(*map(astuple, tasks), strict=True), strict=True))

    def having(*names: str) -> list[Task]:
        """The tasks in which one of these fields is set."""
        columns = [stored[name] for name in names if any(stored[name])]
        return list(compress(tasks, map(any, zip(*columns, strict=True))))

    columns = [_shown(tx, name, stored[name]) for name in TaskFields.__struct_fields__]
    columns += [[f"t{task_id}" for task_id in ids], *(stored[name] for name in SHOWN_AS_STORED)]
    infos = dict(zip(ids, map(TaskInfo, *columns, map(state_of.get, ids)), strict=True))
    for task in having("due"):
        infos[task.id].overdue = is_overdue(task, tx)
    _add_lists(tx, tasks, infos)
    _add_links(tx, having("after"), infos)
    _add_families(tx, having("parent", "start"), infos)
    _add_repeats(tx, having("recurrence"), infos)
    _add_progress(tx, having("done_at", "question"), infos)
    _add_origins(tx, having("found_in"), infos, full)
    _add_step_waits(states, [task for task in tasks if state_of[task.id] != "ready"], infos)
    held = having("holder")
    _add_claims(tx, held, infos)
    if full:
        for note in read_notes():
            infos[note.task_id].notes.append(
                NoteInfo(note.text, note.author, tx.local(note.at), note.kind)
            )
    _add_checklists(tx, tasks if full else held, infos)
    return list(infos.values())


def _shown(tx: Transaction, name: str, values: Sequence[Any]) -> Iterable[Any]:
    show = FIELDS[name].show
    return [show(tx, value) if value else None for value in values] if show else values


def _add_lists(tx: Transaction, tasks: Sequence[Task], infos: dict[int, TaskInfo]) -> None:
    visible = tx.visible
    lists = (visible.lists[list_id] for list_id in {task.list_id for task in tasks})
    names = {
        each.id: (visible.label(each), each.public_id, visible.project_name(each.project_id))
        for each in lists
    }
    for task in tasks:
        info = infos[task.id]
        info.list_name, info.list_key, info.project = names[task.list_id]
        if task.filed_as:
            info.filed_as = f"{Task.prefix}{task.filed_as}"


def _add_links(tx: Transaction, tasks: Sequence[Task], infos: dict[int, TaskInfo]) -> None:
    """A link to a task that was deleted permanently is left out."""
    others = {other for task in tasks for other in task.after}
    is_open = dict(rows_among(tx.db, f"SELECT id, {OPEN} FROM tasks WHERE id IN ({{}})", others))
    for task in tasks:
        info = infos[task.id]
        info.after = [f"{Task.prefix}{other}" for other in task.after if other in is_open]
        info.waiting_on = [f"{Task.prefix}{other}" for other in task.after if is_open.get(other)]


def _add_families(tx: Transaction, tasks: Sequence[Task], infos: dict[int, TaskInfo]) -> None:
    """`tasks` are those with a parent or a start."""
    for parent_id, (ids, open_ids, progress) in subtasks_by_parent(tx, infos).items():
        info = infos[parent_id]
        info.subtasks, info.subtask_ids = progress, ids
        info.waiting_on += open_ids
    if not tasks:
        return
    by_parent = inheritances(tx, {task.parent for task in tasks if task.parent})
    for task in tasks:
        info = infos[task.id]
        info.not_before = info.start
        if task.parent:
            parent, waiting_on = by_parent[task.parent]
            info.parent_text, info.assignee = parent.text, task.assignee or parent.assignee
            info.waiting_on = list(dict.fromkeys([*info.waiting_on, *waiting_on]))
            if parent.start:
                later = max(task.start or parent.start, parent.start, key=partial(begins_at, tx))
                info.not_before = show_moment(tx, later)


def _add_repeats(tx: Transaction, tasks: Sequence[Task], infos: dict[int, TaskInfo]) -> None:
    if tasks:
        from duebook.book.tasks.recurring.schedule import (
            in_words,  # slow to import, and rarely needed
        )

        for task in tasks:
            infos[task.id].repeats = in_words(tx, task)


def _add_step_waits(states: States, tasks: Sequence[Task], infos: dict[int, TaskInfo]) -> None:
    for task in tasks:
        if task.is_open:
            info, step = infos[task.id], states.current_step(task.list_id)
            if step and task.position >= step.end:
                info.waiting_on_step = step.name


def _add_progress(tx: Transaction, tasks: Sequence[Task], infos: dict[int, TaskInfo]) -> None:
    for task in tasks:
        info, asked = infos[task.id], task.question
        if task.done_at:
            info.done_at = tx.local(task.done_at)
        if info.state == "question":
            at = tx.local(asked["at"])
            info.question = QuestionInfo(asked["text"], asked["options"], asked["author"], at)


def _add_origins(
    tx: Transaction, tasks: Sequence[Task], infos: dict[int, TaskInfo], full: bool
) -> None:
    """Only tasks that are still there, and in the caller's view, are named."""
    lists = tx.visible.lists
    if origins := {task.found_in for task in tasks}:
        homes = dict(rows_among(tx.db, "SELECT id, list_id FROM tasks WHERE id IN ({})", origins))
        for task in tasks:
            if homes.get(task.found_in) in lists:
                infos[task.id].found_in = f"{Task.prefix}{task.found_in}"
    if full:
        for task_id, list_id, origin in _found_in(tx, infos):
            if list_id in lists:
                infos[origin].found.append(f"{Task.prefix}{task_id}")


def _found_in(tx: Transaction, task_ids: Collection[int]) -> list[tuple[int, int, int]]:
    query = "SELECT id, list_id, found_in FROM tasks WHERE found_in IN ({})"
    return sorted(rows_among(tx.db, query, task_ids))


def _add_claims(tx: Transaction, tasks: Sequence[Task], infos: dict[int, TaskInfo]) -> None:
    holders = {tx.session.id: tx.session} if tx.session else {}
    others = {task.holder for task in tasks} - holders.keys()
    holders |= {each.id: each for each in tx.among(Session, others)}
    for task in tasks:
        if holder := holders.get(task.holder or 0):
            info = infos[task.id]
            info.claimed_by = sessions.name_of(tx, holder)
            info.claim_session, info.claimed_on = holder.handle, holder.machine
            info.claim_lapsed = info.state != "claimed"


def _add_checklists(tx: Transaction, tasks: Sequence[Task], infos: dict[int, TaskInfo]) -> None:
    checklists = tx.among(Checklist, [task.id for task in tasks], "task_id")
    task_of = {each.id: each.task_id or 0 for each in checklists if tx.visible.opens(each)}
    items = tx.among(ChecklistItem, task_of, "checklist_id")
    for item in sorted(items, key=attrgetter("checklist_id", "position")):
        infos[task_of[item.checklist_id]].checklist.append(item.whole())
