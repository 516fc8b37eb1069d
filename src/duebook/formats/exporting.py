"""What the writers of plain formats share."""

from collections.abc import Callable
from typing import Any

from duebook.book.core.projects import NO_PROJECT
from duebook.book.tasks.info import TaskInfo
from duebook.book.tasks.queries.search import ListTasks

Run = Callable[[Any], Any]
"""Applies a command as the caller, and gives its result."""


def tasks_to_export(run: Run, project: str, *, archived: bool = False) -> list[TaskInfo]:
    """The open and done tasks, or the archived ones. A project excludes personal lists."""
    page = run(ListTasks(project=project, include_done=True, archived=archived))
    return [task for task in page.tasks if page.project in (None, task.project)]


def full_list_name(task: TaskInfo, project: str) -> str:
    """The task's list, as `project/list` in an export of the whole book, where names repeat."""
    if task.project and project == NO_PROJECT:
        return f"{task.project}/{task.list_name}"
    return task.list_name
