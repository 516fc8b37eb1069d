"""What the writers of plain formats share."""

from collections.abc import Callable
from typing import Any

from duebook.book.core.projects import NO_PROJECT
from duebook.book.tasks.info import TaskInfo
from duebook.book.tasks.search import ListTasks

Run = Callable[[Any], Any]
"""Applies a command as the caller, and gives its result."""


def tasks_of(run: Run, project: str, *, archived: bool = False) -> list[TaskInfo]:
    """The open and done tasks, or the archived ones. A project's leave out the person's own."""
    page = run(ListTasks(project=project, include_done=True, archived=archived))
    return [task for task in page.tasks if page.project in (None, task.project)]


def list_of(task: TaskInfo, project: str) -> str:
    """Across projects, `In progress` alone would not say which list is meant."""
    return (
        f"{task.project}/{task.list_name}"
        if task.project and project == NO_PROJECT
        else task.list_name
    )
