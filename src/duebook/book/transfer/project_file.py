"""A project as it is exported: the same from whichever book holds it."""

from collections.abc import Callable, Sequence
from datetime import UTC
from typing import Any, NamedTuple, TypeVar

from msgspec import Struct

from duebook.book.core.command import Command, Result
from duebook.book.core.records import Decision, Link, Note, Task, TaskList
from duebook.book.core.transaction import Transaction
from duebook.book.merge.past import Pasts, as_edits
from duebook.book.merge.sources import ANY_FILE, source_called
from duebook.book.merge.three_way import Values
from duebook.book.tasks.decisions import decisions_of
from duebook.book.transfer.imported_task import ImportedNote, ImportedQuestion, ImportedTask
from duebook.book.transfer.portable_evidence import portable_evidence
from duebook.book.transfer.task_values import values_and_place
from duebook.common.dates import from_epoch, stored
from duebook.common.errors import Code, Refusal

FORMAT = "json"
"""Of the source that stands for all other books."""
LAST_INSTANT = 10**14
"""A hand-edited time may lie beyond what a date can hold."""
SHARED = [name for name in ImportedTask.__struct_fields__ if name in Task.__struct_fields__]
QUIET = ("author", "at", "color")
"""A difference in these fields of a list or decision is no conflict worth naming."""

Edits = dict[str, list[str]]
Named = TypeVar("Named", Task, TaskList, Decision)


class PortableProject(Struct, omit_defaults=True):
    name: str
    origin: str | None = None
    folder: str | None = None


class PortableList(Struct, omit_defaults=True):
    name: str
    uid: str = ""
    color: str | None = None
    steps_in_order: bool = False
    review: bool = False
    edits: Edits = {}
    project: PortableProject | None = None
    where: str = ""


class PortableDecision(Struct, omit_defaults=True):
    text: str
    uid: str = ""
    author: str | None = None
    at: str | None = None
    edits: Edits = {}
    project: PortableProject | None = None
    where: str = ""


def list_values(task_list: TaskList) -> Values:
    """A built-in list is called and coloured as each book likes."""
    names = ["steps_in_order", "review", *([] if task_list.builtin else ["name", "color"])]
    return {name: value for name in names if (value := getattr(task_list, name))}


def decision_values(decision: Decision) -> Values:
    return {"text": decision.text, "author": decision.author, "at": decision.at // 1000}


def _instant(milliseconds: int) -> str:
    return stored(from_epoch(min(max(0, milliseconds), LAST_INSTANT), UTC))


def _exact_instant(milliseconds: int) -> str:
    """Notes stand in the order of their times, which two books must agree on."""
    fraction = f".{milliseconds % 1000:03}" if milliseconds % 1000 else ""
    return _instant(milliseconds).replace("Z", f"{fraction}Z")


def export_tasks(
    tasks: list[Task], notes: list[Note], uids: dict[int, str] | None = None
) -> list[ImportedTask]:
    """Tasks without what holds only in their own book: ids, positions, claims and folders.

    `uids` says what to call them, and any other tasks to which their links are to be kept.
    """
    names = dict[int | None, str]((uids or {task.id: task.uid for task in tasks}).items())
    entries: dict[int, ImportedTask] = {}
    for task in tasks:
        fields = {name: getattr(task, name) for name in SHARED}
        fields |= {
            "uid": names[task.id],
            "created_at": _instant(task.created_at),
            "done_at": None if task.done_at is None else _instant(task.done_at),
            "after": [names[other] for other in task.after if other in names],
            "parent": names.get(task.parent),
            "found_in": names.get(task.found_in),
            "question": _question(task.question) if task.question else None,
            "evidence": (task.evidence and portable_evidence(task.evidence)) or None,
        }
        entries[task.id] = ImportedTask(**fields)
    for note in sorted(notes, key=lambda note: note.at):
        if entry := entries.get(note.task_id):
            at = _exact_instant(note.at)
            entry.notes.append(ImportedNote(note.text, note.author, at, note.kind, note.uid))
    return [entries[task.id] for task in tasks]


def _question(asked: dict[str, Any]) -> ImportedQuestion:
    return ImportedQuestion(asked["text"], asked["options"], asked["author"], _instant(asked["at"]))


def export_decision(decision: Decision) -> PortableDecision:
    return PortableDecision(decision.text, decision.uid, decision.author, _instant(decision.at))


class Known(NamedTuple):
    """A record, as other books know it."""

    uid: str
    edits: Edits


def _as_known(
    tx: Transaction,
    kind: type[Named],
    records: Sequence[Named],
    values_of: Callable[[Named], Values],
) -> dict[int, Known]:
    """A copy goes by the uid of its original, so that it is no new record when it comes back."""
    source = source_called(tx, FORMAT, ANY_FILE)
    found = tx.find(Link, "kind = ? AND source_id = ?", kind.table, source.id) if source.id else []
    links = {link.record_id: link for link in found}
    pasts = Pasts(tx, kind, source.id, values_of)
    pasts.load([record.id for record in records])
    taken = {record.uid for record in records}
    known: dict[int, Known] = {}
    for record in records:
        link = links.get(record.id)
        uid = link.key if link and link.key and link.key not in taken else record.uid
        taken.add(uid)
        known[record.id] = Known(uid, as_edits(pasts.marks_of(record, link)))
    return known


class ProjectExport(Result):
    about: PortableProject
    lists: list[PortableList]
    entries: list[ImportedTask]
    decisions: list[PortableDecision]
    exported_by: str = ""
    """The person's name, which the book does not know: a door adds it."""


class GetProjectExport(Command[ProjectExport]):
    def apply(self, tx: Transaction) -> ProjectExport:
        project = tx.visible.project
        if project is None:
            raise Refusal(Code.PROJECT_NOT_FOUND, "That is no project. Give its name or folder.")
        lists = [each for each in tx.visible.lists.values() if each.project_id == project.id]
        names = {each.id: "" if each.builtin else each.name for each in lists}
        lists.sort(key=lambda each: names[each.id])
        return ProjectExport(
            PortableProject(project.name, project.origin),
            _lists(tx, lists),
            _tasks(tx, names),
            _decisions(tx, project.id),
        )


def _lists(tx: Transaction, lists: list[TaskList]) -> list[PortableList]:
    """The built-in list is left out while there is nothing to say of it."""
    known = _as_known(tx, TaskList, lists, list_values)
    exported: list[PortableList] = []
    for each in lists:
        (uid, edits), values = known[each.id], list_values(each)
        if not each.builtin:
            exported.append(PortableList(**values, uid=uid, edits=edits))
        elif values or edits:
            exported.append(PortableList(each.builtin, **values, edits=edits))
    return exported


def _tasks(tx: Transaction, list_names: dict[int, str]) -> list[ImportedTask]:
    tasks = tx.among(Task, list_names, "list_id")
    tasks.sort(key=lambda task: (list_names[task.list_id], task.position))
    known = _as_known(tx, Task, tasks, values_and_place)
    notes = tx.among(Note, known, "task_id")
    entries = export_tasks(tasks, notes, {task_id: each.uid for task_id, each in known.items()})
    for task, entry in zip(tasks, entries, strict=True):
        entry.list_name = list_names[task.list_id] or None
        entry.edits = known[task.id].edits or None
    return entries


def _decisions(tx: Transaction, project_id: int) -> list[PortableDecision]:
    decisions = decisions_of(tx, project_id)
    known = _as_known(tx, Decision, decisions, decision_values)
    exported = [export_decision(each) for each in decisions]
    for decision, portable in zip(decisions, exported, strict=True):
        portable.uid, portable.edits = known[decision.id]
    return sorted(exported, key=lambda each: (each.at, each.text))
