"""The commands that the board may call, each as `POST /api/NAME`."""

from collections.abc import Callable
from typing import Any

from msgspec import Struct

from duebook.book.agenda.add import AddEvents
from duebook.book.agenda.read import GetAgenda
from duebook.book.agenda.repeat_choices import GetRepeatChoices
from duebook.book.auth.apps import AllowApp, DenyApp, ListApps, RevokeApp
from duebook.book.board.commands import TASK_COMMANDS
from duebook.book.board.picture import GetPicture
from duebook.book.board.today import GetToday
from duebook.book.board.writes import SaveEvents
from duebook.book.book import Book
from duebook.book.calendars.commands import EditCalendar
from duebook.book.core.command import Command
from duebook.book.tasks.changes.project_changes import ListProjects
from duebook.book.tasks.decisions import ListDecisions
from duebook.book.tasks.lists import GetLists
from duebook.book.tasks.queries.report import GetReport
from duebook.common.caller import Caller
from duebook.evidence import EvidenceRequest, get_evidence
from duebook.reports import make_report

COMMANDS: dict[str, type[Command[Any]]] = {
    **TASK_COMMANDS,
    "lists": GetLists,
    "projects": ListProjects,
    "decisions": ListDecisions,
    "today": GetToday,
    "picture": GetPicture,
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
