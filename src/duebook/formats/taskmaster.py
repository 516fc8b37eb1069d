"""Task Master's tasks.json. Each of its tags but `master` becomes a list."""

from typing import Any

from msgspec import Raw, Struct

from duebook.book.transfer.imported_task import ImportedTask
from duebook.book.transfer.task_import import Import
from duebook.formats.reading import PRIORITIES, Objects, damaged, item_of, json_of, priority_of

MAIN_TAG = "master"


class Tag(Struct):
    tasks: list[Raw]


class ChecklistItem(Struct):
    id: int | str
    title: str
    description: str = ""
    status: str = "pending"
    priority: str = ""
    dependencies: list[int | float | str] = []
    tags: list[str] = []
    subtasks: list[Any] = []


class Family(Struct):
    subtasks: list[Raw] | None = None


def read(text: str) -> Import:
    top = json_of(text, dict[str, Raw])
    if not top:
        raise damaged(1, "there are no tasks, and no tags that hold any")
    objects = Objects(text)
    entries: list[ImportedTask] = []
    # Before Task Master had tags, the tasks stood at the top.
    untagged = bytes(top.get("tasks", b"")).startswith(b"[")
    for name in [MAIN_TAG] if untagged else top:
        line, tag = (1, text) if untagged else next(objects.each([top[name]]))
        for start, task in objects.each(json_of(tag, Tag, line).tasks):
            parent = _entry(task, start, name)
            subtasks = objects.each(json_of(task, Family, start).subtasks or [])
            family = [_entry(subtask, at, name, parent) for at, subtask in subtasks]
            _find_siblings(family, parent)
            entries += [parent, *family]
    return Import(entries=entries)


def _entry(text: str, line: int, tag: str, parent: ImportedTask | None = None) -> ImportedTask:
    item, extra = item_of(text, ChecklistItem, line)
    extra.pop("parentTaskId", None)
    key = f"{parent.key}.{item.id}" if parent else f"{tag}/{item.id}"
    status = item.status.strip().lower()
    if status not in ("pending", "done"):
        extra["status"] = status
    extra["old id"] = key.removeprefix(f"{tag}/")
    return ImportedTask(
        item.title,
        where=f"line {line}",
        key=key,
        # Every file numbers its tasks from 1, so the number alone would not do.
        identity=f"taskmaster {key} {item.title}",
        list_name=None if tag == MAIN_TAG else tag,
        description=item.description,
        priority=priority_of(item.priority, PRIORITIES, extra) or (parent and parent.priority),
        tags=item.tags,
        done=status in ("done", "completed"),
        archived=status == "cancelled" or bool(parent and parent.archived),
        parent=parent and parent.key,
        after=[f"{tag}/{other}".removesuffix(".0") for other in item.dependencies],
        extra=extra,
    )


def _find_siblings(family: list[ImportedTask], parent: ImportedTask) -> None:
    """A subtask's bare number means its sibling if there is one, and else a task."""
    keys = {entry.key for entry in family}
    for entry in family:
        siblings = (f"{parent.key}.{key.rpartition('/')[2]}" for key in entry.after)
        entry.after = [
            sibling if sibling in keys and sibling != entry.key else key
            for sibling, key in zip(siblings, entry.after, strict=True)
        ]
