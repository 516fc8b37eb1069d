"""Task Master's tasks.json. Each tag other than `master` becomes a list."""

from typing import Any

from msgspec import Raw, Struct

from duebook.book.transfer.imported_task import ImportedTask
from duebook.book.transfer.task_import import Import
from duebook.formats.reading import (
    PRIORITIES,
    LineFinder,
    damaged,
    decode_item,
    decode_json,
    read_priority,
)

MAIN_TAG = "master"


class Tag(Struct):
    tasks: list[Raw]


class TaskFields(Struct):
    id: int | str
    title: str
    description: str = ""
    status: str = "pending"
    priority: str = ""
    dependencies: list[int | float | str] = []
    tags: list[str] = []
    subtasks: list[Any] = []


class RawSubtasks(Struct):
    """A task's subtasks left undecoded, so that their lines can be found."""

    subtasks: list[Raw] | None = None


def read(text: str) -> Import:
    top = decode_json(text, dict[str, Raw])
    if not top:
        raise damaged(1, "there are no tasks, and no tags that hold any")
    finder = LineFinder(text)
    entries: list[ImportedTask] = []
    # Files from before Task Master had tags hold the tasks at the top level.
    if bytes(top.get("tasks", b"")).startswith(b"["):
        return Import(entries=_read_tag(MAIN_TAG, text, 1, finder))
    for name, raw in top.items():
        line, tag_text = next(finder.locate([raw]))
        entries += _read_tag(name, tag_text, line, finder)
    return Import(entries=entries)


def _read_tag(tag: str, text: str, first_line: int, finder: LineFinder) -> list[ImportedTask]:
    """The tasks of one tag, each followed by its subtasks."""
    entries: list[ImportedTask] = []
    for line, task_text in finder.locate(decode_json(text, Tag, first_line).tasks):
        parent = _entry(task_text, line, tag)
        raw_subtasks = decode_json(task_text, RawSubtasks, line).subtasks or []
        subtasks = [
            _entry(subtask_text, subtask_line, tag, parent)
            for subtask_line, subtask_text in finder.locate(raw_subtasks)
        ]
        _link_siblings(subtasks, parent)
        entries += [parent, *subtasks]
    return entries


def _entry(text: str, line: int, tag: str, parent: ImportedTask | None = None) -> ImportedTask:
    item, extra = decode_item(text, TaskFields, line)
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
        # Every file numbers its tasks from 1, so the number alone is not unique.
        identity=f"taskmaster {key} {item.title}",
        list_name=None if tag == MAIN_TAG else tag,
        description=item.description,
        priority=read_priority(item.priority, PRIORITIES, extra) or (parent and parent.priority),
        tags=item.tags,
        done=status in ("done", "completed"),
        archived=status == "cancelled" or bool(parent and parent.archived),
        parent=parent and parent.key,
        after=[f"{tag}/{other}".removesuffix(".0") for other in item.dependencies],
        extra=extra,
    )


def _link_siblings(subtasks: list[ImportedTask], parent: ImportedTask) -> None:
    """Point a subtask's dependency at the sibling of that number, if any, instead of a task."""
    keys = {subtask.key for subtask in subtasks}
    for subtask in subtasks:
        for index, dependency in enumerate(subtask.after):
            number = dependency.rpartition("/")[2]
            sibling = f"{parent.key}.{number}"
            if sibling in keys and sibling != subtask.key:
                subtask.after[index] = sibling
