"""CSV with a `text` column, as duebook writes it."""

import csv
import io
import re
from collections.abc import Callable
from typing import Any

from msgspec import Struct, structs

from duebook.book.tasks.fields import Priority
from duebook.book.tasks.info import NoteInfo, TaskInfo
from duebook.book.transfer.imported_task import ImportedTask
from duebook.book.transfer.task_import import Import
from duebook.common.text import quote
from duebook.formats.csv_rows import read_rows
from duebook.formats.exporting import Run, full_list_name, tasks_to_export
from duebook.formats.reading import PRIORITIES, damaged, read_priority

FORMULA = re.compile(r"'*\s*[=+\-@＝＋－＠]")
"""The start of a formula. Leading apostrophes match too, so that escaping can be reversed."""
YES = ("true", "yes", "y", "x", "1", "vrai", "oui", "是")
NO = ("false", "no", "n", "", "0", "faux", "non", "否")


class Row(Struct):
    """A row being read. Each method removes one cell and converts it."""

    cells: dict[str, str]
    line: int

    def text(self, name: str) -> str:
        return self.cells.pop(name, "")

    def optional_text(self, name: str) -> str | None:
        return self.cells.pop(name, None)

    def priority(self, name: str) -> Priority | None:
        return read_priority(self.cells.pop(name, ""), PRIORITIES, self.cells)

    def tags(self, name: str) -> list[str]:
        return self.cells.pop(name, "").split(",")

    def ids(self, name: str) -> list[str]:
        return re.findall(r"[^\s,;]+", self.cells.pop(name, ""))

    def flag(self, name: str) -> bool:
        word = self.cells.pop(name, "").lower()
        if word not in YES and word not in NO:
            raise damaged(self.line, f"{name} is {quote(word, 40)}", "Write true or false.")
        return word in YES


def _format_text(value: str | None) -> str:
    return value or ""


def _format_flag(value: bool) -> str:
    return "true" if value else "false"


def _format_notes(notes: list[NoteInfo]) -> str:
    return "\n\n".join(f"{note.author}, {note.at:%Y-%m-%d}: {note.text}" for note in notes)


class Column(Struct, frozen=True):
    field: str
    """The attribute of `TaskInfo` that is written, and of `ImportedTask` that is read."""
    read: Callable[[Row, str], Any] | None = Row.text
    """None leaves the cell for the description, like that of an unknown column."""
    write: Callable[[Any], str] = _format_text
    imported_as: str | None = None
    """The attribute of `ImportedTask`, where its name differs."""


COLUMNS = {
    "id": Column("id", imported_as="key"),
    "list": Column("list_name", Row.optional_text),
    "group": Column("group"),
    "text": Column("text"),
    "description": Column("description"),
    "priority": Column("priority", Row.priority),
    "tags": Column("tags", Row.tags, ", ".join),
    "due": Column("due", Row.optional_text),
    "done": Column("done", Row.flag, _format_flag),
    "archived": Column("archived", Row.flag, _format_flag),
    "after": Column("after", Row.ids, " ".join),
    "notes": Column("notes", None, _format_notes),
    "uid": Column("uid"),
}
"""The columns by their header, in the order in which they are written."""
LEFT_OUT = ("alarm_minutes_before", "color", "pinned")
"""The fields of a task that CSV does not carry, on purpose."""


def read(text: str) -> Import:
    readers = [
        (name, column.imported_as or column.field, column.read)
        for name, column in COLUMNS.items()
        if column.read
    ]
    entries: list[ImportedTask] = []
    for line, cells in read_rows(text, "text"):
        _unescape(cells)
        row = Row(cells, line)
        fields = {field: read_cell(row, name) for name, field, read_cell in readers}
        entries.append(ImportedTask(**fields, where=f"line {line}", extra=row.cells))
    return Import(entries=entries)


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


def _unescape(cells: dict[str, str]) -> None:
    for name, cell in cells.items():
        if cell[0] == "'" and FORMULA.match(cell):
            cells[name] = cell[1:]
