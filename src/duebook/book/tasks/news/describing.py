"""Saying what others did to an agent's tasks, as far as it may read at this moment."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from typing import Any, NamedTuple

from msgspec import Struct, json, structs

from duebook.book.core import sessions
from duebook.book.core.command import News
from duebook.book.core.past_words import PastWords
from duebook.book.core.records import OPEN, Note, Revision, Session, Task, TaskList
from duebook.book.core.tables import rows_among, to_json
from duebook.book.core.transaction import Transaction
from duebook.book.tasks.fields import FIELDS
from duebook.book.tasks.news.decisions import NO_TASK, decision_news
from duebook.book.tasks.news.recording import TOLD
from duebook.common.caller import SYNC, TODO_READ
from duebook.common.text import plural
from duebook.store.base import Row

MINOR = frozenset({"list_id", "group", "pinned", "color", "alarm_minutes_before"})
"""The fields that say where a task is shown, and not what is to be done."""
NOTE_VERBS = {"": "noted", "answer": "answered", "rejection": "rejected it"}
"""By a note's kind. The other kinds repeat the agent's own words."""
SUBTASKS_QUOTED = 5
ELSEWHERE = "someone on another machine"
STOP = "You do not hold it: stop work on it."
ITEMS_WENT = "Your checklist's items for it went with it: do not write them again."


class Pending(NamedTuple):
    task_id: int
    revision: int
    took_items: bool


class Touch(Struct):
    """What one revision did to one task."""

    revision: Revision
    took_items: bool
    old: dict[str, Any] = {}
    new: dict[str, Any] = {}
    is_removal: bool = False
    is_erasure: bool = False
    is_return: bool = False
    """The task was gone, and this brought it back."""
    is_approval: bool = False
    project_id: int | None = None
    added_notes: list[int] = []
    removed_notes: list[Note] = []
    added_subtasks: list[tuple[int, str]] = []
    """The id and text of those that are still open under it."""
    has_changes: bool = False
    moved_its_list: bool = False

    @property
    def is_restore(self) -> bool:
        return not self.revision.size


class Part(NamedTuple):
    """One clause of a piece of news."""

    verb: str
    values: tuple[tuple[str, str], ...] = ()
    minor: bool = False


def describe_news(tx: Transaction, session_id: int, pending: Sequence[Pending]) -> list[News]:
    """Oldest first. A change that was taken back before it was heard of is left out."""
    by_task: defaultdict[int, list[Pending]] = defaultdict(list)
    for each in pending:
        by_task[each.task_id].append(each)
    tasks = {task.id: task for task in tx.among(Task, by_task)}
    news: list[News] = []
    if of_decisions := by_task.pop(NO_TASK, None):
        news += decision_news(tx, [each.revision for each in of_decisions])
    for task_id, rows in by_task.items():
        touches, task = _touches(tx, task_id, rows), tasks.get(task_id)
        if task and tx.visible.shows(task):
            news += Story(tx, session_id, task, touches).news()
        elif gone := _of_unseen_task(tx, task_id, task, touches):
            news.append(gone)
    return sorted(news, key=lambda each: each.revision)


def _touches(tx: Transaction, task_id: int, pending: list[Pending]) -> list[Touch]:
    took_items = {each.revision: bool(each.took_items) for each in pending}
    touches = {each.id: Touch(each, took_items[each.id]) for each in tx.among(Revision, took_items)}
    query = (
        'SELECT revision, sequence, kind, record_id, project_id, action, "old", "new" '
        "FROM changes WHERE task_id = ? AND kind IN (?, ?) AND revision IN ({})"
    )
    for number, _, kind, record_id, project_id, action, old, new in sorted(
        rows_among(tx.db, query, touches, task_id, Task.table, Note.table)
    ):
        touch = touches[number]
        touch.has_changes, touch.project_id = True, project_id
        if kind == Task.table:
            _add_task_change(touch, action, old, new)
        elif new:
            touch.added_notes.append(record_id)
        elif old:
            touch.removed_notes.append(json.decode(old, type=Note))
    for number, subtask_id, text in _added_subtasks(tx, task_id, touches):
        touches[number].added_subtasks.append((subtask_id, text))
    list_moves = (
        'SELECT revision FROM changes WHERE kind = ? AND "old" IS NOT NULL '
        """AND "new" LIKE ? AND revision IN ({})"""
    )
    unexplained = [number for number, touch in touches.items() if not touch.has_changes]
    for (number,) in rows_among(tx.db, list_moves, unexplained, TaskList.table, '%"project_id":%'):
        touches[number].moved_its_list = True
    return list(touches.values())


def _added_subtasks(tx: Transaction, task_id: int, revisions: Collection[int]) -> list[Row]:
    """Of a task's open subtasks, those that one of these revisions filed or moved under it."""
    query = (
        "SELECT max(revision), tasks.id, text FROM tasks JOIN changes ON task_id = tasks.id "
        f'WHERE parent = ? AND {OPEN} AND kind = ? AND "new" LIKE ? AND revision IN ({{}}) '
        "GROUP BY tasks.id"
    )
    return sorted(rows_among(tx.db, query, revisions, task_id, Task.table, '%"parent":%'))


def _add_task_change(touch: Touch, action: str, old: str | None, new: str | None) -> None:
    touch.is_approval |= action == "approved"
    touch.is_erasure |= action == "erased"
    if old and new:
        touch.old = json.decode(old) | touch.old
        touch.new |= json.decode(new)
    elif old:
        touch.is_removal = True
    elif new:
        touch.is_return = True


def _of_unseen_task(
    tx: Transaction, task_id: int, task: Task | None, touches: list[Touch]
) -> News | None:
    """How a task left the book, or the caller's grant. What befell it elsewhere is not told."""
    took_items = any(touch.took_items for touch in touches)
    advice = f"{STOP} {ITEMS_WENT}" if took_items else STOP
    for touch in reversed(touches):
        revision = touch.revision
        name = _author_of(tx, revision)
        if touch.is_restore:
            change = "restored a backup that does not have it"
        elif task is None and (touch.is_erasure or touch.is_removal):
            if not (took_items or tx.visible.is_granted(touch.project_id)):
                continue
            change = "deleted it permanently" if touch.is_erasure else "undid its filing"
        elif _leaves_sight(tx, touch):
            # An agent's label may name a branch of the other project.
            name, change = revision.who, "moved it to where you cannot see it"
            advice = "Stop work on it."
        else:
            continue
        public_id = f"{Task.prefix}{task_id}"
        return News(public_id, revision.id, name, change, advice=advice, stop=True)
    return None


def _author_of(tx: Transaction, revision: Revision) -> str:
    """`sync rejected it` would read as a fault of the sync."""
    return ELSEWHERE if revision.who == SYNC.who else sessions.author_of(tx, revision)


def _leaves_sight(tx: Transaction, touch: Touch) -> bool:
    if tx.caller.grant is None or "list_id" not in touch.old:
        return tx.caller.grant is not None and touch.moved_its_list
    left = tx.get(TaskList, touch.old["list_id"])
    return left is None or tx.visible.shows(left)


class Story:
    """The news of one task that the caller sees."""

    def __init__(self, tx: Transaction, session_id: int, task: Task, touches: list[Touch]) -> None:
        self._tx, self._now, self._touches = tx, task, touches
        self._session_id = session_id
        self._may_read_past = PastWords(tx).are_readable(Task, task.id, task.id)
        self._before: dict[str, Any] = {}
        """Each changed field as the agent last knew it."""
        self._last_changed_in: dict[str, int] = {}
        after: dict[str, Any] = {}
        for touch in touches:
            self._before = touch.old | self._before
            after |= touch.new
            self._last_changed_in |= dict.fromkeys(touch.new, touch.revision.id)
        self._task = structs.replace(task, **after) if self._may_read_past else task
        """As the others left it, since the agent may have changed it in this very call."""
        added = {note for touch in touches for note in touch.added_notes}
        self._notes = {note.id: note for note in tx.among(Note, added)}
        self._known_notes: set[int] = set()
        """Those of the added and removed notes that the agent could have read."""
        for touch in reversed(touches):
            self._known_notes -= set(touch.added_notes)
            self._known_notes |= {note.id for note in touch.removed_notes}

    def news(self) -> Iterator[News]:
        may_read = self._tx.caller.may(TODO_READ)
        for touch in self._touches:
            fields = self._fields_changed_by(touch)
            if not (parts := list(self._parts(touch, fields))):
                continue
            change = " and ".join(part.verb for part in parts)
            if undone := touch.revision.undoes:
                change = f"undid revision {undone}, which {change}"
            is_lost = self._has_lost_it(touch, fields)
            yield News(
                task=self._task.public_id,
                revision=touch.revision.id,
                author=self._author(touch),
                change=change,
                values=[value for part in parts for value in part.values] if may_read else [],
                advice=self._advice(touch, fields, is_lost),
                stop=is_lost,
                minor=all(part.minor for part in parts),
            )

    def _author(self, touch: Touch) -> str:
        """Of what a sync brings, only the notes say who wrote them."""
        notes = [self._notes[each] for each in touch.added_notes if each in self._notes]
        notes = [note for note in notes if note.kind in NOTE_VERBS]
        authors = {note.author for note in notes}
        is_reply = any(note.kind for note in notes) and not touch.new.keys() & FIELDS
        if touch.revision.is_refresh and len(authors) == 1 and (is_reply or not touch.new):
            return authors.pop()
        return _author_of(self._tx, touch.revision)

    def _fields_changed_by(self, touch: Touch) -> list[str]:
        """Those that it was the last to change, and that are other than the agent knows them."""
        return [
            name
            for name in TOLD
            if self._last_changed_in.get(name) == touch.revision.id
            and self._before[name] != getattr(self._task, name)
        ]

    def _holds_it(self) -> bool:
        return self._now.holder == self._session_id

    def _has_lost_it(self, touch: Touch, fields: list[str]) -> bool:
        if self._holds_it():
            return False
        return touch.is_restore or (
            "holder" in fields and self._before["holder"] == self._session_id
        )

    def _advice(self, touch: Touch, fields: list[str], is_lost: bool) -> str:
        task = self._now
        if is_lost:
            took_items = any(each.took_items for each in self._touches)
            return f"{STOP} Your checklist went with it." if took_items else STOP
        if touch.is_restore:
            return "You hold it, but it may have changed: read it again."
        if self._holds_it() or not touch.new.get("returned"):
            return ""
        if task.holder:
            return "Someone else has claimed it: leave it to them."
        is_back = task.returned and task.is_open and not (task.question or task.in_review)
        return "Claim it to go on with it." if is_back else ""

    def _parts(self, touch: Touch, fields: list[str]) -> Iterator[Part]:
        if touch.is_restore:
            yield Part("restored a backup")
        elif touch.moved_its_list:
            yield self._move("moved its list")
        elif touch.is_return and not any(each.is_removal for each in self._touches):
            yield Part(
                "brought it back, with your claim" if self._holds_it() else "brought it back"
            )
        elif not (touch.is_removal or touch.is_return):
            notes = list(self._note_parts(touch))
            yield from self._state_parts(touch, fields, notes)
            if "list_id" in fields:
                yield self._move("moved it")
            if edited := [name for name in fields if name in FIELDS]:
                values = tuple(map(self._value, edited))
                yield Part("edited it", values, minor=MINOR.issuperset(edited))
            yield from notes
            if added := touch.added_subtasks:
                texts = tuple(
                    (f"{Task.prefix}{each}", text) for each, text in added[:SUBTASKS_QUOTED]
                )
                yield Part(f"gave it {plural(len(added), 'subtask')}", texts)

    def _state_parts(self, touch: Touch, fields: list[str], notes: list[Part]) -> list[Part]:
        task, parts = self._task, list[Part]()
        verbs = {part.verb for part in notes}
        if "done" in fields:
            closed = "approved it" if touch.is_approval else "completed it"
            parts.append(Part(closed if task.done else "reopened it"))
        if "archived" in fields:
            reason = (("reason", task.archive_reason),) if task.archive_reason else ()
            parts.append(Part("archived it", reason) if task.archived else Part("restored it"))
        if "in_review" in fields and task.in_review:
            parts.append(Part("put it in review"))
        elif "in_review" in fields and not (parts or NOTE_VERBS["rejection"] in verbs):
            parts.append(Part("took it out of review"))
        if "question" in fields and task.question:
            parts.append(Part("put a question on it", (("question", task.question["text"]),)))
        elif "question" in fields and not (parts or NOTE_VERBS["answer"] in verbs):
            parts.append(Part("withdrew its question"))
        if "holder" in fields:
            if task.holder == self._session_id:
                parts.append(Part("gave it back to you"))
            elif self._holds_it():
                return parts  # it has claimed it again
            elif touch.new["holder"] and not touch.revision.undoes:
                parts.append(self._takeover())
            elif not parts:
                parts.append(Part("ended your claim"))
        return parts

    def _takeover(self) -> Part:
        taker = self._tx.get(Session, self._task.holder)
        if taker and taker.machine:
            name = sessions.name_and_machine(self._tx, taker)
            return Part("has claimed it", (("holder", name),))
        return Part("took it over")

    def _note_parts(self, touch: Touch) -> Iterator[Part]:
        for note_id in touch.added_notes:
            note = self._notes.get(note_id)
            if note and note.kind in NOTE_VERBS and note_id not in self._known_notes:
                yield Part(NOTE_VERBS[note.kind], ((note.kind or "note", note.text),))
        for note in touch.removed_notes:
            is_gone = note.id in self._known_notes and note.id not in self._notes
            if is_gone and note.kind in NOTE_VERBS:
                words = (("withdrawn", note.text),) if self._may_read_past else ()
                yield Part("withdrew a note", words)

    def _move(self, verb: str) -> Part:
        """Only a move to another project can keep its holder from going on."""
        tx = self._tx
        (task_list,) = tx.among(TaskList, [self._now.list_id])
        values = [("list", tx.visible.label(task_list))]
        left = tx.get(TaskList, self._before.get("list_id"))
        if not left or left.project_id != task_list.project_id:
            values.append(("project", tx.visible.project_name(task_list.project_id) or "none"))
        return Part(verb, tuple(values), minor=not left or left.project_id == task_list.project_id)

    def _value(self, name: str) -> tuple[str, str]:
        """A field's name and its value, which is empty if it was cleared."""
        value, show = getattr(self._task, name), FIELDS[name].show
        if name == "description" and self._before[name] and value:
            return _description_change(self._before[name], value)
        if name == "after":
            value = [f"{Task.prefix}{other}" for other in value]
        elif show:
            value = show(self._tx, value)
        if name in ("after", "tags"):
            value = ", ".join(value)
        if value is None or isinstance(value, str):
            return name, value or ""
        return name, to_json(value)


def _description_change(old: str, new: str) -> tuple[str, str]:
    """The start of a long description would not show what changed."""
    known, lines = set(old.split("\n")), new.split("\n")
    fresh = [line for line in lines if line.strip() and line not in known]
    if fresh and any(line.strip() and line in known for line in lines):
        return "changed lines of description", "\n".join(fresh)
    return "description", new
