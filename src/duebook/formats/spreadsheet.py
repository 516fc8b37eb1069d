"""The CSV export. `csv_tasks.py` reads it back."""

import csv
import io
import re
from collections.abc import Callable
from typing import Any

from msgspec import Struct, structs

from duebook.book.tasks.info import NoteInfo, QuestionInfo, TaskInfo
from duebook.formats.exporting import Run, full_list_name, tasks_to_export

FORMULA = re.compile(r"[\s']*[=+\-@＝＋－＠]")
"""The start of a formula. Leading apostrophes match too, so that escaping can be reversed."""


def _format_text(value: str | None) -> str:
    return value or ""


def _format_flag(value: bool) -> str:
    return "true" if value else "false"


def _format_notes(notes: list[NoteInfo]) -> str:
    return "\n\n".join(f"{note.author}, {note.at:%Y-%m-%d}: {note.text}" for note in notes)


def _format_question(question: QuestionInfo | None) -> str:
    return question.text if question else ""


def _format_options(question: QuestionInfo | None) -> str:
    return "\n".join(question.options) if question else ""


class Column(Struct, frozen=True):
    field: str
    """The attribute of `TaskInfo` that is written."""
    write: Callable[[Any], str] = _format_text


COLUMNS = {
    "id": Column("id"),
    "list": Column("list_name"),
    "group": Column("group"),
    "text": Column("text"),
    "description": Column("description"),
    "priority": Column("priority"),
    "tags": Column("tags", ", ".join),
    "due": Column("due"),
    "done": Column("done", _format_flag),
    "archived": Column("archived", _format_flag),
    "after": Column("after", " ".join),
    "notes": Column("notes", _format_notes),
    "uid": Column("uid"),
    "parent": Column("parent"),
    "start": Column("start"),
    "recurrence": Column("recurrence"),
    "assignee": Column("assignee"),
    "url": Column("url"),
    "found_in": Column("found_in"),
    "in_review": Column("state", lambda state: _format_flag(state == "review")),
    "question": Column("question", _format_question),
    "options": Column("question", _format_options),
    "summary": Column("summary"),
    "done_by": Column("done_by"),
    "archive_reason": Column("archive_reason"),
}
"""The columns by their header, in the order in which they are written."""
OWN_COLUMNS = (
    *("notes", "found_in", "in_review", "question", "options"),
    *("summary", "done_by", "archive_reason"),
)
"""Those that other files lack, or mean something else by."""
LEFT_OUT = ("alarm_minutes_before", "color", "pinned")
"""The fields of a task that CSV does not carry, on purpose."""


def write(run: Run, project: str) -> str:
    output = io.StringIO()
    output.write("\ufeff")  # without a byte-order mark, Excel assumes a local encoding
    # Quote every cell, or a spreadsheet that splits at semicolons could find a formula inside one.
    writer = csv.writer(output, quoting=csv.QUOTE_ALL)
    writer.writerow(COLUMNS)
    for task in tasks_to_export(run, project) + tasks_to_export(run, project, archived=True):
        writer.writerow(_cells(structs.replace(task, list_name=full_list_name(task, project))))
    return output.getvalue()


def _cells(task: TaskInfo) -> list[str]:
    return [_escape(column.write(getattr(task, column.field))) for column in COLUMNS.values()]


def _escape(cell: str) -> str:
    """Put an apostrophe before a cell that a spreadsheet would run as a formula."""
    return f"'{cell}" if FORMULA.match(cell) else cell


def unescape(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and FORMULA.match(cell) else cell
