"""Cursor's plans, whose tasks are the `todos` of their front matter."""

import re
from typing import Any

from msgspec import Struct

from duebook.book.transfer.identities import digest
from duebook.book.transfer.imported_task import ImportedTask
from duebook.book.transfer.task_import import Import
from duebook.formats.field_values import PRIORITIES, read_priority
from duebook.formats.front_matter import read_yaml
from duebook.formats.json_items import split_fields
from duebook.formats.reading import damaged
from duebook.formats.statuses import Statuses

HAS_TODOS = re.compile(r"(?m)^[ -]*todos:")
FREE_TEXT = re.compile(r"( *+(?:- +)?)(content|name|overview|title|description): +([^|>\s].*)")
QUOTED = re.compile(r"""(?:"(?:[^"\\]|\\.)*+(?:"|\\?$)|'(?:[^']|'')*+(?:'|$))\s*$""")
"""A value that is quoted whole, or whose quotation goes on in the next line."""


class Todo(Struct):
    content: str = ""
    id: str = ""
    status: str = ""
    priority: str = ""
    dependencies: list[str] | str = []


class Phase(Struct):
    name: str = ""
    todos: list[dict[str, Any] | str] | str = []


class FrontMatter(Struct):
    todos: list[dict[str, Any] | str] | str = []
    phases: list[Phase] | str = []


def read_todos(front_matter: re.Match[str]) -> Import | None:
    """None where the front matter has no todos."""
    text = front_matter[1]
    if not HAS_TODOS.search(text):
        return None
    first_line = front_matter.string.count("\n", 0, front_matter.start(1)) + 1
    given, _ = split_fields(read_yaml(_free_text_quoted(text)), FrontMatter, first_line)
    phases = [] if isinstance(given.phases, str) else given.phases
    todos = [
        (phase.name, todo if isinstance(todo, dict) else {"content": todo})
        for phase in (Phase("", given.todos), *phases)
        if not isinstance(phase.todos, str)
        for todo in phase.todos
    ]
    if not todos:
        return None
    lines = [
        number
        for number, line in enumerate(text.split("\n"), first_line)
        if re.match(r" +(- +)?content:|- +content:", line)
    ]
    if len(lines) != len(todos):
        lines = [first_line] * len(todos)
    statuses = Statuses()
    entries = [_task(*todo, line, statuses) for todo, line in zip(todos, lines, strict=True)]
    return Import(entries=entries, remarks=statuses.settle(entries), steps_in_order=len(phases) > 1)


def _free_text_quoted(text: str) -> str:
    """Agents write `content: Fix #12: the footer`, which YAML would cut short or refuse."""
    lines = text.split("\n")
    for index, line in enumerate(lines):
        match = FREE_TEXT.fullmatch(line)
        if not match or QUOTED.match(match[3]):
            continue
        margin, name, value = match.groups()
        parts, following = [value.strip()], index + 1
        while following < len(lines) and lines[following].startswith(" " * (len(margin) + 1)):
            parts.append(lines[following].strip())
            lines[following] = ""  # every line keeps its number, for errors
            following += 1
        lines[index] = "{}{}: '{}'".format(margin, name, " ".join(parts).replace("'", "''"))
    return "\n".join(lines)


def _task(step: str, given: dict[str, Any], line: int, statuses: Statuses) -> ImportedTask:
    if "content" not in given:
        name = next((name for name in ("title", "text", "description") if name in given), None)
        if not name:
            raise damaged(line, "a todo has no content", "Give it one, or remove it.")
        given["content"] = given.pop(name)
    todo, extra = split_fields(given, Todo, line)
    title, _, description = todo.content.strip().partition("\n")
    waits_for = todo.dependencies
    task = ImportedTask(
        title,
        where=f"line {line}",
        key=todo.id,
        source_id=todo.id,
        identity=digest("cursor", todo.id, *re.findall(r"\w+", title)),
        group=step,
        description=description,
        priority=read_priority(todo.priority, PRIORITIES, extra),
        after=re.findall(r"[^\s,]+", waits_for) if isinstance(waits_for, str) else waits_for,
    )
    statuses.apply(task, todo.status)
    if todo.status not in ("pending", "completed"):
        extra["status"] = todo.status
    task.extra |= extra | {"old id": todo.id}
    return task
