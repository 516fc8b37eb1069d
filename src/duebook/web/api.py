"""The commands that the board may call, each as `POST /api/NAME`."""

from typing import Any

from duebook.book.agenda.edit import AddEvents, ChangeEvents
from duebook.book.agenda.read import ReadAgenda
from duebook.book.agents.checklists import ListChecklists
from duebook.book.auth.apps import AllowApp, DenyApp, ListApps, RevokeApp
from duebook.book.board.pages import ShowColumns, ShowLocale, ShowOverview, ShowSteps, ShowToday
from duebook.book.board.task_panel import ShowDetails
from duebook.book.core.command import Command
from duebook.book.history.log import ReadLog
from duebook.book.history.undo import Undo
from duebook.book.tasks.add import AddTasks
from duebook.book.tasks.capture import ReadCapture, ReadDate
from duebook.book.tasks.lists import ChangeLists, ShowLists
from duebook.book.tasks.project_changes import ShowProjects
from duebook.book.tasks.search import ListTasks
from duebook.book.tasks.update import UpdateTasks

COMMANDS: dict[str, type[Command[Any]]] = {
    "tasks": ListTasks,
    "add": AddTasks,
    "update": UpdateTasks,
    "lists": ShowLists,
    "change-lists": ChangeLists,
    "projects": ShowProjects,
    "checklists": ListChecklists,
    "log": ReadLog,
    "undo": Undo,
    "locale": ShowLocale,
    "overview": ShowOverview,
    "today": ShowToday,
    "steps": ShowSteps,
    "columns": ShowColumns,
    "details": ShowDetails,
    "read-capture": ReadCapture,
    "read-date": ReadDate,
    "agenda": ReadAgenda,
    "add-events": AddEvents,
    "change-events": ChangeEvents,
    "apps": ListApps,
    "apps/allow": AllowApp,
    "apps/deny": DenyApp,
    "apps/revoke": RevokeApp,
}
