"""The commands that the board may call, each as `POST /api/NAME`."""

from collections.abc import Callable
from typing import Any

from msgspec import Struct

from duebook.book.agenda.add import AddEvents
from duebook.book.agenda.read import GetAgenda
from duebook.book.agenda.repeat_choices import GetRepeatChoices
from duebook.book.agents.cards import ListAgents
from duebook.book.auth.apps import AllowApp, DenyApp, ListApps, RevokeApp
from duebook.book.board.list_filter import ListLabels
from duebook.book.board.overview import GetLocale, GetOverview
from duebook.book.board.pages import ListColumns, ListSteps
from duebook.book.board.picture import GetPicture
from duebook.book.board.task_ids import ListTaskIds
from duebook.book.board.task_panel import GetTaskPanel
from duebook.book.board.task_repeats import GetTaskRepeatChoices
from duebook.book.board.today import GetToday
from duebook.book.board.writes import SaveEvents
from duebook.book.book import Book
from duebook.book.calendars.commands import EditCalendar
from duebook.book.core.command import Command
from duebook.book.history.log import ListRevisions
from duebook.book.history.undo import Undo
from duebook.book.tasks.changes.bulk import UpdateMany
from duebook.book.tasks.changes.project_changes import ListProjects
from duebook.book.tasks.changes.update import SaveTasks
from duebook.book.tasks.changes.whole_lists import UpdateListsAndSteps
from duebook.book.tasks.decisions import ListDecisions
from duebook.book.tasks.filing.add import AddTasks
from duebook.book.tasks.filing.capture import ParseCapture, ParseDate
from duebook.book.tasks.lists import GetLists
from duebook.book.tasks.queries.inbox import GetInbox
from duebook.book.tasks.queries.report import GetReport
from duebook.book.tasks.queries.search import ListTasks
from duebook.common.caller import Caller
from duebook.evidence import EvidenceRequest, get_evidence
from duebook.reports import make_report

COMMANDS: dict[str, type[Command[Any]]] = {
    "tasks": ListTasks,
    "add": AddTasks,
    "update": SaveTasks,
    "update-many": UpdateMany,
    "task-ids": ListTaskIds,
    "lists": GetLists,
    "change-lists": UpdateListsAndSteps,
    "projects": ListProjects,
    "agents": ListAgents,
    "inbox": GetInbox,
    "decisions": ListDecisions,
    "log": ListRevisions,
    "undo": Undo,
    "locale": GetLocale,
    "overview": GetOverview,
    "today": GetToday,
    "steps": ListSteps,
    "columns": ListColumns,
    "picture": GetPicture,
    "labels": ListLabels,
    "task-repeat-choices": GetTaskRepeatChoices,
    "details": GetTaskPanel,
    "read-capture": ParseCapture,
    "read-date": ParseDate,
    "agenda": GetAgenda,
    "repeat-choices": GetRepeatChoices,
    "add-events": AddEvents,
    "change-events": SaveEvents,
    "calendars/edit": EditCalendar,
    "apps": ListApps,
    "apps/allow": AllowApp,
    "apps/deny": DenyApp,
    "apps/revoke": RevokeApp,
}

Route = tuple[type[Struct], Callable[[Book, Any, Caller], object]]
ASKING_GIT: dict[str, Route] = {
    "report": (GetReport, make_report),
    "evidence": (EvidenceRequest, get_evidence),
}
"""The requests whose answer git completes, and what runs each in place of `Book.run`."""
