"""Format 1 of the JSON export parks a task with a tag. That tag stands for a question."""

from itertools import pairwise
from typing import Any

from msgspec import json, structs

from duebook.book.core.records import Note, Task
from duebook.book.core.tables import to_json
from duebook.book.transfer.backup import Rows, StoredChange
from duebook.book.transfer.imported_task import ImportedNote, ImportedQuestion, ImportedTask
from duebook.common.caller import OWNER

TAG = "needs-person"
NO_REASON = "This task needs a person."


def _without_tag(tags: list[str]) -> list[str]:
    return [tag for tag in tags if tag.lower() != TAG]


def ask_for_entry(entry: ImportedTask) -> None:
    if (tags := _without_tag(entry.tags)) != entry.tags:
        reason = (
            entry.notes[-1] if entry.notes else ImportedNote(NO_REASON, OWNER, entry.created_at)
        )
        entry.tags, entry.question = (
            tags,
            ImportedQuestion(reason.text, [], reason.author, reason.at),
        )


def with_questions(rows: Rows) -> Rows:
    """The history is rewritten alike, so that undoing a release takes its question away."""
    reasons = _reasons(rows)
    created = {task.id: task.created_at for task in rows[Task.table]}

    def question(task_id: int) -> dict[str, Any]:
        note = reasons.get(task_id) or Note(0, task_id, OWNER, created.get(task_id, 0), NO_REASON)
        return {"text": note.text, "options": [], "author": note.author, "at": note.at}

    tasks = [
        structs.replace(task, tags=tags, question=question(task.id))
        if (tags := _without_tag(task.tags)) != task.tags
        else task
        for task in rows[Task.table]
    ]
    changes = [
        _rewritten(change, question(change.record_id))
        if change.kind == Task.table and TAG in f"{change.old}{change.new}".lower()
        else change
        for change in rows[StoredChange.table]
    ]
    return rows | {Task.table: tasks, StoredChange.table: changes}


def _reasons(rows: Rows) -> dict[int, Note]:
    """By task, the note that its last release gave, or else its last note."""
    notes: dict[int, Note] = {note.id: note for note in rows[Note.table]}
    reasons = {note.task_id: note for note in notes.values()}
    changes: list[StoredChange] = rows[StoredChange.table]
    for released, noted in pairwise(changes):
        is_reason = released.action == "released" and noted.kind == Note.table
        if is_reason and noted.record_id in notes and noted.task_id == released.task_id:
            note = notes[noted.record_id]
            reasons[note.task_id] = note
    return reasons


def _rewritten(change: StoredChange, question: dict[str, Any]) -> StoredChange:
    sides: list[dict[str, Any] | None] = [
        json.decode(side) if side else None for side in (change.old, change.new)
    ]
    tagged = [
        side
        for side in sides
        if side and _without_tag(side.get("tags", [])) != side.get("tags", [])
    ]
    if not tagged:
        return change
    for side in filter(None, sides):
        is_tagged = any(side is each for each in tagged)
        side |= {
            "tags": _without_tag(side.get("tags", [])),
            "question": question if is_tagged else {},
        }
    old, new = (to_json(side) if side else None for side in sides)
    return structs.replace(change, old=old, new=new)
