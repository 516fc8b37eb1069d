"""What Taskwarrior's `task export` prints. A task's project becomes a tag."""

import re

from msgspec import Struct

from duebook.book.tasks.fields import Priority
from duebook.book.transfer.imported_task import ImportedNote, ImportedTask
from duebook.book.transfer.task_import import Import
from duebook.formats.reading import decode_item, json_lines, read_priority

SCALE: dict[str, Priority] = {"h": "high", "m": "medium", "l": "low"}
IGNORED_FIELDS = ("id", "urgency", "modified", "mask", "imask")


class Annotation(Struct):
    description: str
    entry: str | None = None


class TaskFields(Struct):
    description: str
    uuid: str = ""
    status: str = "pending"
    priority: str = ""
    project: str = ""
    tags: list[str] = []
    due: str | None = None
    entry: str | None = None
    end: str | None = None
    depends: list[str] | str = []
    annotations: list[Annotation] = []


def read(text: str) -> Import:
    return Import(entries=[_entry(part, line) for line, part in json_lines(text)])


def _entry(text: str, line: int) -> ImportedTask:
    item, extra = decode_item(text, TaskFields, line)
    extra = {name: value for name, value in extra.items() if name not in IGNORED_FIELDS}
    status, depends = item.status.strip().lower(), item.depends
    if status not in ("pending", "completed"):
        extra["status"] = status
    return ImportedTask(
        item.description,
        where=f"line {line}",
        key=item.uuid,
        identity=item.uuid,
        priority=read_priority(item.priority, SCALE, extra),
        tags=[*item.tags, item.project],
        due=item.due,
        done=status == "completed",
        archived=status == "deleted",
        created_at=item.entry,
        done_at=item.end,
        after=re.findall(r"[\w-]+", depends) if isinstance(depends, str) else depends,
        notes=[ImportedNote(note.description, None, note.entry) for note in item.annotations],
        extra=extra | {"old id": item.uuid},
    )
