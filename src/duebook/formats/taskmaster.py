"""Task Master's tasks.json. Each tag other than `master` becomes a list.

Models write these files, so ids, subtasks and dependencies come in more shapes than its schema has.
"""

import re
from collections.abc import Iterator
from typing import Any

from msgspec import Raw, Struct

from duebook.book.transfer.imported_task import ImportedTask
from duebook.book.transfer.reasons import Reason
from duebook.book.transfer.task_import import Import
from duebook.formats.field_values import PRIORITIES, as_list, read_priority
from duebook.formats.json_items import LineFinder, decode_item, decode_json, take_links, take_text
from duebook.formats.reading import damaged
from duebook.formats.statuses import Statuses, hold

MAIN_TAG = "master"
DEPTH_LIMIT = 20


class TaskFields(Struct):
    id: int | str = ""
    status: str = "pending"
    priority: int | str = ""
    tags: list[str] | str = []
    subtasks: list[Any] = []


class RawSubtasks(Struct):
    """A task's subtasks left undecoded, so that their lines can be found."""

    subtasks: list[Raw] | None = None


def read(text: str) -> Import:
    reader = _Reader(text)
    reader.read_tags(MAIN_TAG, text, 1)
    if not reader.tags:
        raise damaged(1, "there are no tasks, and no tags that hold any")
    remarks = {Reason.NOT_A_TASK: reader.left_out}
    return Import(entries=reader.entries, remarks=remarks | reader.statuses.settle(reader.entries))


class _Reader:
    def __init__(self, text: str) -> None:
        self.finder = LineFinder(text)
        self.statuses = Statuses(unknown="held")
        self.entries: list[ImportedTask] = []
        self.tags: set[str] = set()
        self.left_out: list[str] = []

    def read_tags(self, tag: str, text: str, first_line: int, depth: int = 0) -> None:
        """Read the `tasks` of an object, which older files have at the top, and those within."""
        for name, raw in decode_json(text, dict[str, Raw], first_line).items():
            line, value = next(self.finder.locate([raw]))
            if name == "tasks" and value.startswith("["):
                self._read_tag(tag, decode_json(value, list[Raw], line), line)
            elif value.startswith("{") and depth < 2 and re.search(r'"tasks"\s*:\s*\[', value):
                self.read_tags(name, value, line, depth + 1)
            elif name == "tasks" and depth:
                raise damaged(line, "`tasks` is not a list")

    def _read_tag(self, tag: str, tasks: list[Raw], line: int) -> None:
        if tag in self.tags:
            self.left_out.append(f"line {line}")
            return
        self.tags.add(tag)
        entries = list(self._family(tasks, tag, None, 0))
        _link(entries, tag)
        self.entries += entries

    def _family(
        self, tasks: list[Raw], tag: str, parent: ImportedTask | None, depth: int
    ) -> Iterator[ImportedTask]:
        """Each task, followed by its subtasks."""
        for number, (line, text) in enumerate(self.finder.locate(tasks), 1):
            if depth > DEPTH_LIMIT:
                raise damaged(line, f"subtasks are nested more than {DEPTH_LIMIT} deep")
            if parent and text.startswith('"'):
                text = f'{{"title":{text}}}'
            entry = self._entry(text, line, number, tag, parent)
            yield entry
            subtasks = decode_json(text, RawSubtasks, line).subtasks or []
            yield from self._family(subtasks, tag, entry, depth + 1)

    def _entry(
        self, text: str, line: int, number: int, tag: str, parent: ImportedTask | None
    ) -> ImportedTask:
        item, extra = decode_item(text, TaskFields, line)
        extra.pop("parentTaskId", None)
        title = take_text(extra, "title", "name", "text", "description")
        if not title and not item.id:
            raise damaged(line, "a task has neither a title nor an id")
        own_id = str(item.id) or str(number)
        prefix = f"{parent.key}." if parent else f"{tag}/"
        key = f"{tag}/{own_id}" if f"{tag}/{own_id}".startswith(prefix) else prefix + own_id
        entry = ImportedTask(
            title,
            where=f"line {line}",
            key=key,
            source_id=key.removeprefix(f"{MAIN_TAG}/") if item.id != "" else "",
            # Every file numbers its tasks from 1, so the number alone is not unique.
            identity=f"taskmaster {prefix}{own_id} {title}",
            list_name=None if tag == MAIN_TAG else tag,
            description=take_text(extra, "description"),
            priority=read_priority(item.priority, PRIORITIES, extra)
            or (parent and parent.priority),
            tags=as_list(item.tags),
            assignee=take_text(extra, "assignee") or None,
            due=take_text(extra, "dueDate", "due_date", "due") or None,
            done=extra.get("done") is True or extra.get("completed") is True,
            parent=parent and parent.key,
            after=take_links(extra),
            extra=extra,
        )
        status = item.status.strip().lower()
        self.statuses.apply(entry, status)
        if parent and parent.done:
            hold(entry, "parent done")
        if status not in ("pending", "done"):
            extra["status"] = status
        extra["old id"] = key.removeprefix(f"{tag}/")
        return entry


def _link(entries: list[ImportedTask], tag: str) -> None:
    """Turn dependencies into keys. A subtask's number means the sibling that has it, if any."""
    keys = {entry.key for entry in entries}
    by_own_id = {entry.key.rpartition(".")[2]: entry.key for entry in entries if entry.parent}
    for entry in entries:
        for index, given in enumerate(entry.after):
            other = given.removesuffix(".0")
            sibling, task = f"{entry.parent}.{other}", f"{tag}/{other}"
            if sibling in keys and sibling != entry.key:
                entry.after[index] = sibling
            elif task not in keys and not other.isdigit():  # another task's subtask, by its word
                entry.after[index] = by_own_id.get(other, task)
            else:
                entry.after[index] = task
