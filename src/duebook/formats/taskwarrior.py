"""What Taskwarrior's `task export` prints. A task's project becomes a tag."""

import re

from msgspec import Struct

from duebook.book.tasks.fields import Priority
from duebook.book.transfer.imported_task import ImportedNote, ImportedTask
from duebook.book.transfer.task_import import Import
from duebook.formats.reading import item_of, json_lines, priority_of

SCALE: dict[str, Priority] = {"h": "high", "m": "medium", "l": "low"}
BOOKKEEPING = ("id", "urgency", "modified", "mask", "imask")


class Annotation(Struct):
    description: str
    entry: str | None = None


class ChecklistItem(Struct):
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
    item, extra = item_of(text, ChecklistItem, line)
    extra = {name: value for name, value in extra.items() if name not in BOOKKEEPING}
    status, depends = item.status.strip().lower(), item.depends
    if status not in ("pending", "completed"):
        extra["status"] = status
    return ImportedTask(
        item.description,
        where=f"line {line}",
        key=item.uuid,
        identity=item.uuid,
        priority=priority_of(item.priority, SCALE, extra),
        tags=[*item.tags, item.project],
        due=item.due,
        done=status == "completed",
        archived=status == "deleted",
        created_at=item.entry,
        done_at=item.end,
        after=re.findall(r"[\w-]+", depends) if isinstance(depends, str) else depends,
        notes=[ImportedNote(it.description, None, it.entry) for it in item.annotations],
        extra=extra | {"old id": item.uuid},
    )
