"""What the book stores. Each record is one row of the table of the same shape."""

import os
from typing import Any, ClassVar, NamedTuple

from msgspec import Struct, structs

OPEN = "NOT done AND NOT archived"
"""`Task.is_open` in SQL, as the partial indexes spell it."""


Pair = tuple[Any, Any]
"""A record before and after a change. None stands for no record."""


def new_uid() -> str:
    return os.urandom(16).hex()


class Record(Struct, frozen=True, omit_defaults=True, gc=False):
    table: ClassVar[str]
    noun: ClassVar[str]
    prefix: ClassVar[str] = ""
    """Before the number, in the ids that callers see."""
    derived: ClassVar[tuple[str, ...]] = ()
    """Fields that are kept up to date from other records, and so have no history."""
    keyed: ClassVar[tuple[str, ...]] = ()
    """Mappings, and sorted lists of keys, whose history is kept a key at a time."""

    id: int

    @property
    def public_id(self) -> str:
        return f"{self.prefix}{self.id}"

    @property
    def title(self) -> str:
        return ""


class Project(Record, frozen=True):
    table = "projects"
    noun = "project"

    name: str
    origin: str | None = None
    folder: str | None = None
    merged_into: int | None = None

    @property
    def title(self) -> str:
        return self.name


class TaskList(Record, frozen=True):
    table = "lists"
    noun = "list"
    prefix = "list:"
    derived = ("open_count", "done_count", "archived_count", "touched_at")

    project_id: int | None
    """None for the person's own lists."""
    name: str
    """Empty for a built-in list that has not been renamed: it is shown in the reader's language."""
    color: str
    builtin: str | None = None
    steps_in_order: bool = False
    open_count: int = 0
    done_count: int = 0
    archived_count: int = 0
    touched_at: int = 0
    review: bool = False
    """What an agent completes here waits for a person's approval."""
    uid: str = ""

    @property
    def title(self) -> str:
        return self.name


class Task(Record, frozen=True):
    table = "tasks"
    noun = "task"
    prefix = "t"

    uid: str
    list_id: int
    position: str
    text: str
    created_at: int
    group: str = ""
    priority: str | None = None
    tags: list[str] = []
    due: str | None = None
    alarm_minutes_before: int | None = None
    color: str | None = None
    pinned: bool = False
    done: bool = False
    done_at: int | None = None
    archived: bool = False
    after: list[int] = []
    """May name tasks that were since deleted permanently."""
    holder: int | None = None
    """The session that has claimed it."""
    former_holder: int | None = None
    """The session that it was taken from."""
    branch: str | None = None
    description: str = ""
    parent: int | None = None
    start: str | None = None
    recurrence: str | None = None
    series: str | None = None
    """What the repeats of one task have in common."""
    assignee: str | None = None
    url: str | None = None
    found_in: int | None = None
    """The task that its filer held."""
    question: dict[str, Any] = {}
    """Its `text`, `options`, `author` and `at`, while it waits for an answer."""
    in_review: bool = False
    returned: bool = False
    """A person has answered or rejected it, so it is taken first."""
    sent_by: int | None = None
    """The session that last asked about it, or sent it to review."""
    summary: str = ""
    done_by: str | None = None
    evidence: dict[str, Any] = {}
    """Where in git the work on it lies."""
    archive_reason: str = ""
    archived_with_parent: bool = False
    """It comes back when its parent is restored."""
    filed_as: int | None = None
    """Its number in the book where it was filed, if that was taken in this one."""

    @property
    def title(self) -> str:
        return self.text

    @property
    def is_open(self) -> bool:
        return not self.done and not self.archived

    @property
    def status(self) -> str:
        """Which of its list's three counts it is in."""
        if self.archived:
            return "archived"
        return "done" if self.done else "open"


class Note(Record, frozen=True):
    table = "notes"
    noun = "note"

    task_id: int
    author: str
    at: int
    text: str
    kind: str = ""
    """`question`, `answer`, `summary` or `rejection`. Empty for a plain note."""
    uid: str = ""

    @property
    def title(self) -> str:
        return self.text


class Decision(Record, frozen=True):
    table = "decisions"
    noun = "decision"
    prefix = "d"

    uid: str
    project_id: int | None
    """None for one about the person's own lists."""
    text: str
    author: str
    at: int

    @property
    def title(self) -> str:
        return self.text


def with_uid(record: Any) -> Any:
    """A list or note is given its uid as it is stored. Old history and exports have none."""
    if isinstance(record, TaskList | Note) and not record.uid:
        return structs.replace(record, uid=new_uid())
    return record


class Checklist(Record, frozen=True):
    table = "checklists"
    noun = "checklist"
    derived = ("unfinished", "touched_at")

    project_id: int | None
    session_id: int | None
    """None while it waits, on its task, for the next agent."""
    task_id: int | None = None
    unfinished: int = 0
    touched_at: int = 0


class ChecklistItem(Record, frozen=True):
    table = "items"
    noun = "checklist item"

    checklist_id: int
    position: int
    status: str
    fields: dict[str, Any]
    """The item as it was written, without its status."""

    @property
    def title(self) -> str:
        return self.fields["content"]

    def whole(self) -> dict[str, Any]:
        return {**self.fields, "status": self.status}


class Calendar(Record, frozen=True):
    """One of the person's calendars elsewhere. Its address and password are not in the book."""

    table = "calendars"
    noun = "calendar"

    uid: str
    name: str
    color: str
    kind: str
    """`feed` for a subscription, or `caldav`."""
    host: str
    hidden: bool = False
    is_default: bool = False
    """New events go there."""
    read_only: bool = False
    """Its server lets this user only read it."""

    @property
    def title(self) -> str:
        return self.name

    @property
    def is_writable(self) -> bool:
        return self.kind == "caldav" and not self.read_only

    @property
    def job_key(self) -> str:
        return f"calendar {self.uid}"


class Event(Record, frozen=True):
    table = "events"
    noun = "event"
    prefix = "e"
    derived = ("until", "first_at", "last_at")
    keyed = ("extra", "skipped", "changed")

    uid: str
    name: str
    start: str
    """A day, or a wall-clock time in `zone`. It has an offset only in the repeated hour
    when clocks go back."""
    zone: str | None = None
    """None for an all-day event."""
    length: int = 0
    """In seconds."""
    location: str = ""
    description: str = ""
    alarm_minutes_before: int | None = None
    recurrence: str | None = None
    extra: list[str] = []
    """The keys of occurrences besides those of the rule."""
    skipped: list[str] = []
    changed: dict[str, dict[str, Any]] = {}
    """By key, the fields in which an occurrence differs from the series."""
    until: str | None = None
    """The wall-clock time after which the rule gives nothing."""
    first_at: int = 0
    last_at: int = 0
    """All occurrences lie between these two, wherever the reader is."""
    calendar_id: int | None = None
    """None for one that is in the book alone."""
    read_only: str = ""
    """Why its calendar's copy must not be written: `attendees`, or else `server`."""
    free: bool = False
    """It takes up no time, so nothing clashes with it."""

    @property
    def title(self) -> str:
        return self.name

    @property
    def is_series(self) -> bool:
        return bool(self.recurrence or self.extra)


class Source(Record, frozen=True):
    """Something outside the book that records are merged with, such as a file."""

    table = "sources"
    noun = "source"

    format: str
    name: str


class Link(Record, frozen=True):
    """Ties a record to an item of a source. It outlives the record, to keep that item out."""

    table = "links"
    noun = "link to a source"
    keyed = ("base", "item")

    source_id: int
    kind: str
    """The record's table."""
    record_id: int
    key: str
    """The item's id, in a form that holds none of its words. Empty if it has none."""
    base: dict[str, Any]
    """The item as it was last exchanged, without its empty fields."""
    item: dict[str, Any]
    """What else is known of the item, such as its version or its place."""

    @property
    def task_id(self) -> int | None:
        return self.record_id if self.kind == Task.table else None


class Presence(Record, frozen=True):
    """What shows whether an agent, or a server, is still there."""

    who: str
    name: str
    client: str
    process: str | None
    lease: int | None
    """In milliseconds. None for a person."""
    seen_at: int
    called_at: int


class Session(Presence, frozen=True):
    table = "sessions"
    noun = "session"

    connection: str | None = None
    """If its calls name it: the session that they would be in without that."""
    branch: str | None = None
    worktree: str | None = None
    label: str = ""
    """What tells it from its client's other agents. Empty while it is alone."""
    has_news: bool = False
    project_id: int | None = None
    """The project that its branch and worktree belong to."""
    machine: str | None = None
    """Set if it stands for a claim's holder on that other machine, whom `client` names."""

    @property
    def is_agent(self) -> bool:
        return self.lease is not None

    @property
    def handle(self) -> str | None:
        """What an agent of this book passes as its `session`."""
        return None if self.machine else self.name or None


class Revision(Record, frozen=True):
    table = "revisions"
    noun = "revision"

    at: int
    who: str
    client: str
    agent: bool
    session: str | None
    project_id: int | None
    summary: str
    size: int
    """How many changes it has. Those to links count only where there are no others."""
    undoes: int | None = None
    undone_by: int | None = None
    also_undoes: list[int] = []
    """The later revisions that an undo took with it. Until it is itself undone, this is empty and
    their `undone_by` says so."""
    label: str = ""
    """Its session's, at the time."""
    only_ticks: bool = False
    """It changed nothing but the status of checklist items."""
    is_refresh: bool = False
    """It took in what was changed elsewhere, so it is nobody's own latest change."""


TRACKED: dict[str, type[Record]] = {
    kind.table: kind
    for kind in (
        Project,
        TaskList,
        Task,
        Note,
        Checklist,
        ChecklistItem,
        Calendar,
        Event,
        Decision,
        Link,
    )
}
"""The records whose changes go into the history, by the name that it gives them."""


class Parent(NamedTuple):
    kind: type[Record]
    column: str
    """The child's column that holds the parent's id."""


PARENT_OF: dict[type[Record], Parent] = {
    TaskList: Parent(Project, "project_id"),
    Task: Parent(TaskList, "list_id"),
    Note: Parent(Task, "task_id"),
    Decision: Parent(Project, "project_id"),
    Checklist: Parent(Project, "project_id"),
    ChecklistItem: Parent(Checklist, "checklist_id"),
}
"""Which record belongs to which. Grants, the history and undo all follow it."""
