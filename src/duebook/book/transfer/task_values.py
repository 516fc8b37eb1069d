"""A task as a merge compares it, and a field's value in words."""

from functools import lru_cache
from hashlib import sha256
from typing import Any

from msgspec import to_builtins

from duebook.book.core.positions import subtask_key
from duebook.book.core.records import Task
from duebook.book.merge.past import PLACE
from duebook.book.merge.three_way import Values, put
from duebook.book.transfer.portable_evidence import portable_evidence

ONLY_HERE = (
    *("id", "uid", "position", "created_at", "archived_with_parent", "filed_as"),
    *("holder", "former_holder", "branch", "sent_by"),
)
"""The fields of a task that are never merged. Any other is."""
SETS = ("tags", "after")
QUIET = frozenset({"done_at", "done_by", "returned", "series", "evidence"})
"""The book's own notes on a task. They are merged, but a difference in them is no conflict."""
COLUMNS = {"list": "list_id"}


def text_digest(text: str) -> str:
    return sha256(text.strip().encode()).hexdigest()[:16]


step_digest = lru_cache(1024)(text_digest)


def task_values(task: Task) -> Values:
    """A subtask has no list or step of its own, and times are cut to seconds, as files have them.

    The description is a digest to keep links small, and the step since it may be named after a
    task that is later deleted permanently.
    """
    values: dict[str, Any] = to_builtins(task)
    for name in ONLY_HERE:
        values.pop(name, None)
    list_id, group = values.pop("list_id"), values.pop("group", "")
    if not task.parent:
        values["list"] = list_id
        if group:
            values["group"] = step_digest(group)
    if task.description:
        values["description"] = text_digest(task.description)
    if task.done_at is not None:
        values["done_at"] = task.done_at // 1000
    if task.question:
        values["question"] = task.question | {"at": task.question["at"] // 1000}
    if task.evidence:
        put(values, "evidence", portable_evidence(task.evidence) or None)
    return values


def changed_fields(old: Task, new: Task) -> list[str]:
    if old is new:
        return []
    before, after = values_and_place(old), values_and_place(new)
    return [name for name in before | after if before.get(name) != after.get(name)]


def own_position(task: Task) -> str:
    """Its place among its siblings, which stays when its parent moves."""
    return subtask_key(task.position) or task.position


def values_and_place(task: Task) -> Values:
    return task_values(task) | {PLACE: own_position(task)}


def named_fields(names: list[str]) -> list[str]:
    """Those worth naming to a person. A new parent stands for the list and step that it brings."""
    unnamed = QUIET | {"list", "group"} if "parent" in names else QUIET
    return [name for name in names if name not in unnamed]


def in_words(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return "(none)" if value in (None, "") else str(value)
