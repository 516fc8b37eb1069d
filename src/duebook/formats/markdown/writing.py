"""Writing Markdown: lists and steps are headings, tasks are boxes, and their texts are quoted.

Quoting keeps a description's own boxes and headings from being read back as tasks and steps.
"""

from collections.abc import Iterable
from datetime import datetime
from itertools import groupby

from duebook.book.tasks.info import TaskInfo
from duebook.book.tasks.lists import GetLists
from duebook.common.dates import SOMEDAY
from duebook.formats.exporting import Run, full_list_name, tasks_to_export
from duebook.formats.markdown.escapes import escape, escape_blocks
from duebook.formats.markdown.fields_line import write_fields
from duebook.formats.markdown.own_export import IN_ORDER, MARKER


def write(run: Run, project: str) -> str:
    tasks = tasks_to_export(run, project)
    ordered = {each.key for each in run(GetLists()).lists if each.steps_in_order}
    writer = _Writer(tasks)
    lists = groupby(tasks, lambda task: (full_list_name(task, project), task.list_key))
    for (name, key), members in lists:
        writer.add_list(name, members, in_order=key in ordered)
    return "\n".join(writer.lines)


class _Writer:
    def __init__(self, tasks: list[TaskInfo]) -> None:
        self.lines = [MARKER, ""]
        self._exported = {task.id for task in tasks}
        self._named = {other for task in tasks for other in (*task.after, task.found_in)}
        """Only these tasks need their ids."""

    def add_list(self, name: str, tasks: Iterable[TaskInfo], *, in_order: bool) -> None:
        for place, (step, members) in enumerate(groupby(tasks, lambda task: task.group)):
            # Tasks in no step repeat the list's heading, or they would be read into the step above.
            if not place or not step:
                self._add_paragraph(f"# {escape(name)}")
            if not place and in_order:
                self._add_paragraph(IN_ORDER)
            if step:
                self._add_paragraph(f"## {escape(step)}")
            for task in members:
                self._add_task(task)
        if self.lines[-1]:
            self.lines.append("")

    def _add_paragraph(self, *lines: str) -> None:
        if self.lines[-1]:
            self.lines.append("")
        self.lines += [*lines, ""]

    def _add_task(self, task: TaskInfo) -> None:
        # With four spaces, quoted text begins at a tab stop, and its tabs mean what they did.
        indent = "    " if task.parent in self._exported else ""
        self.lines.append(f"{indent}- [{'x' if task.done else ' '}] {escape(task.text)}")
        margin = f"{indent}  "
        if fields := write_fields(self._fields(task)):
            self._add_paragraph(margin + escape(fields))
        for label, text in _texts(task):
            if label:
                self._add_paragraph(margin + escape(label))
            lines = escape_blocks(text).split("\n")
            self._add_paragraph(*(f"{margin}> {line}" if line else f"{margin}>" for line in lines))

    def _fields(self, task: TaskInfo) -> dict[str, list[str]]:
        def given(value: object) -> list[str]:
            return [] if value in (None, "") else [str(value)]

        return {
            "Due": given(task.due),
            "Priority": given(task.priority),
            "Tags": task.tags,
            "Start": given("someday" if task.start == SOMEDAY else task.start),
            "Repeats": given(task.recurrence),
            "Assignee": given(task.assignee),
            "Link": given(task.url),
            "Status": ["in review"] if task.state == "review" else [],
            "Done": given(task.done_at and _instant(task.done_at)),
            "Done by": given(task.done_by),
            "Options": task.question.options if task.question else [],
            "Id": [task.id] if task.id in self._named else [],
            "After": [other for other in task.after if other in self._exported],
            "Found in": [task.found_in]
            if task.found_in in self._exported and task.found_in
            else [],
        }


def _texts(task: TaskInfo) -> list[tuple[str, str]]:
    """Each text of several lines, with the line that introduces it."""
    texts = [("", task.description), ("Summary:", task.summary)]
    if asked := task.question:
        texts.append((f"Open question by {asked.author}, {_instant(asked.at)}:", asked.text))
    texts += [(f"Note by {note.author}, {_instant(note.at)}:", note.text) for note in task.notes]
    return [(label, text) for label, text in texts if text]


def _instant(moment: datetime) -> str:
    return moment.isoformat(timespec="seconds")
