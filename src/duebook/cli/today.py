"""`duebook` with no command: what needs you, today, what is overdue, and the open tasks."""

import click

from duebook.book.tasks.queries.inbox import GetInbox
from duebook.book.tasks.queries.search import ListTasks
from duebook.cli.agenda_view import agenda_line, by_day, read_agenda
from duebook.cli.common import (
    call,
    painter,
    show,
    show_json,
)
from duebook.cli.inbox import inbox_lines
from duebook.cli.list_tasks import list_tasks
from duebook.cli.rendering import in_words
from duebook.common.dates import day_of

INBOX_SHOWN = 5


def show_today(as_json: bool) -> None:
    found = read_agenda(days=1, overdue=True, later=False, hidden=False)
    current = [entry for entry in found.occurrences if not entry.overdue]
    late = [entry for entry in found.occurrences if entry.overdue]
    if as_json:
        waiting, tasks = call(GetInbox).tasks, call(ListTasks).tasks
        show_json({"needs_you": waiting, "today": current, "overdue": late, "tasks": tasks})
        return
    if waiting_lines := inbox_lines(call(GetInbox, limit=INBOX_SHOWN)):
        show([*waiting_lines, ""])
    today, paint = day_of(found.start), painter()
    lines = list(by_day(current, today, today))
    lines = lines or [paint("Nothing on the agenda today.\n", dim=True)]
    if late:
        rows = (agenda_line(entry, in_words(entry.start, today), paint) for entry in late)
        lines.append("\n".join([paint("Overdue", bold=True, fg="red"), *rows, ""]))
    show(lines)
    click.get_current_context().invoke(list_tasks)
