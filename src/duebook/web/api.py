"""The commands that the board may call, each as `POST /api/NAME`."""

from typing import Any

from duebook.book.agenda import ReadAgenda
from duebook.book.apps import AllowApp, DenyApp, ListApps, RevokeApp
from duebook.book.capture import ReadCapture, ReadDate
from duebook.book.checklists import ListChecklists
from duebook.book.command import Command
from duebook.book.details import ShowDetails
from duebook.book.filing import AddTasks
from duebook.book.history import ReadLog
from duebook.book.listing import ListTasks
from duebook.book.lists import ChangeLists, ShowLists
from duebook.book.project_changes import ShowProjects
from duebook.book.scheduling import AddEvents, ChangeEvents
from duebook.book.sections import ShowColumns, ShowLocale, ShowOverview, ShowSteps, ShowToday
from duebook.book.undo import Undo
from duebook.book.updating import UpdateTasks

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
