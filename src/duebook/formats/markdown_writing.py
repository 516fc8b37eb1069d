"""Writing Markdown: lists and steps are headings, and tasks are checkbox items."""

import re
from collections.abc import Iterable
from itertools import groupby

from duebook.book.tasks.info import TaskInfo
from duebook.formats.exporting import Run, full_list_name, tasks_to_export
from duebook.formats.markdown import CHECKBOX, FENCE, HEADING, HORIZONTAL_RULE
from duebook.formats.markdown_escapes import escape

STRUCTURE = (CHECKBOX, HEADING, HORIZONTAL_RULE, FENCE)
"""The lines that the reader does not take for plain text."""


def write(run: Run, project: str) -> str:
    lines: list[str] = []
    lists = groupby(
        tasks_to_export(run, project), lambda task: (full_list_name(task, project), task.list_key)
    )
    for (name, _), tasks in lists:
        lines += _list_lines(name, tasks)
    return "\n".join(lines)


def _list_lines(name: str, tasks: Iterable[TaskInfo]) -> list[str]:
    lines: list[str] = []
    for step, members in groupby(tasks, lambda task: task.group):
        # Tasks in no step repeat the list's heading, or they would be read into the step above.
        if not lines or not step:
            lines += [f"# {escape(name)}", ""]
        if step:
            lines += [f"## {escape(step)}", ""]
        for task in members:
            lines += _task_lines(task)
        if lines[-1]:
            lines.append("")
    return lines


def _task_lines(task: TaskInfo) -> list[str]:
    mark = "x" if task.done else " "
    lines = [f"- [{mark}] {escape(task.text)}"]
    fields = {"Due": task.due, "Priority": task.priority, "Tags": ", ".join(task.tags)}
    if filled := [f"{label}: {value}" for label, value in fields.items() if value]:
        lines += ["", "  " + escape("; ".join(filled))]
    paragraphs = [task.description] if task.description else []
    paragraphs += [f"Note by {note.author}, {note.at:%Y-%m-%d}: {note.text}" for note in task.notes]
    if paragraphs:
        lines += _body_lines("\n\n".join(paragraphs))
    return lines


def _body_lines(text: str) -> list[str]:
    """Indent text below an item, fenced as code if it could add or hide tasks when read back."""
    lines = text.split("\n")
    if "<!--" in text or any(pattern.match(line) for line in lines for pattern in STRUCTURE):
        most_backticks = max(map(len, re.findall("`*", text)))
        fence = "`" * max(3, most_backticks + 1)
        lines = [fence, *lines, fence]
    else:
        lines = escape(text).split("\n")
    return [f"  {line}".rstrip() for line in ["", *lines, ""]]
