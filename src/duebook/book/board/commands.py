"""The commands behind a list, a task's panel and the inbox, by the names that the page calls.

The board has more, in `web/api.py`. The page in a chat has only these.
"""

from typing import Any

from duebook.book.agents.cards import ListAgents
from duebook.book.board.list_filter import ListLabels
from duebook.book.board.overview import GetLocale, GetOverview
from duebook.book.board.pages import ListColumns, ListSteps
from duebook.book.board.task_ids import ListTaskIds
from duebook.book.board.task_panel import GetTaskPanel
from duebook.book.board.task_repeats import GetTaskRepeatChoices
from duebook.book.core.command import Command
from duebook.book.history.log import ListRevisions
from duebook.book.history.undo import Undo
from duebook.book.tasks.changes.bulk import UpdateMany
from duebook.book.tasks.changes.update import SaveTasks
from duebook.book.tasks.changes.whole_lists import UpdateListsAndSteps
from duebook.book.tasks.filing.add import AddTasks
from duebook.book.tasks.filing.capture import ParseCapture, ParseDate
from duebook.book.tasks.queries.inbox import GetInbox
from duebook.book.tasks.queries.search import ListTasks

TASK_COMMANDS: dict[str, type[Command[Any]]] = {
    "tasks": ListTasks,
    "add": AddTasks,
    "update": SaveTasks,
    "update-many": UpdateMany,
    "task-ids": ListTaskIds,
    "change-lists": UpdateListsAndSteps,
    "agents": ListAgents,
    "inbox": GetInbox,
    "log": ListRevisions,
    "undo": Undo,
    "locale": GetLocale,
    "overview": GetOverview,
    "steps": ListSteps,
    "columns": ListColumns,
    "labels": ListLabels,
    "task-repeat-choices": GetTaskRepeatChoices,
    "details": GetTaskPanel,
    "read-capture": ParseCapture,
    "read-date": ParseDate,
}
