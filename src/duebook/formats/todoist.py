"""Todoist's CSV. Sections become steps, and `@labels` stay in the text and also become tags."""

import re
from contextlib import suppress
from datetime import datetime
from zoneinfo import ZoneInfo

from duebook.book.tasks.fields import Priority
from duebook.book.transfer.imported_task import ImportedNote, ImportedTask
from duebook.book.transfer.reasons import Reason
from duebook.book.transfer.task_import import Import
from duebook.common.dates import read_moment
from duebook.common.errors import Refusal
from duebook.common.recurrence import WORDS
from duebook.common.repeat_phrases import read_phrase
from duebook.common.text import name_key, quote
from duebook.formats.csv_dates import orders_shown, read_date
from duebook.formats.csv_rows import read_rows
from duebook.formats.field_values import read_priority
from duebook.formats.reading import damaged
from duebook.formats.statuses import hold, settle_holds

SCALE: dict[str, Priority] = {"1": "high", "2": "medium", "3": "low"}
NO_PRIORITY = "4"
DATE_COLUMNS = ("date", "due_date")
AFTER_PHRASE = re.compile(
    r" (?:(?:starting|from) (?P<first>.+)|(?:at |@ ?)?\d+(?::\d\d| ?[ap]m).*)"
)
"""What may follow `every monday`: its first day, or its hour."""


def read(text: str) -> Import:
    entries: list[ImportedTask] = []
    left_out: list[str] = []
    section = ""
    # The latest task and its ancestors, outermost first, each with its indent.
    ancestors: list[tuple[int, ImportedTask]] = []
    rows = list(read_rows(text, "type", "content"))
    _read_dates([row for _, row in rows])
    for line, row in rows:
        kind, content = name_key(row.pop("type", "task")), row.pop("content", "")
        if kind == "section":
            section, ancestors = content, []
        elif kind == "note" and ancestors:
            entries[-1].notes.append(ImportedNote(content, row.get("author"), row.get("date")))
        elif kind == "task":
            indent = _read_indent(row.pop("indent", "1"), line)
            ancestors = [(depth, task) for depth, task in ancestors if depth < indent]
            entry = _entry(content, row, f"line {line}", section, ancestors)
            entries.append(entry)
            ancestors.append((indent, entry))
        elif kind != "meta":
            left_out.append(f"{quote(content or kind, 40)} (line {line})")
    parents = {entry.parent for entry in entries}
    for entry in entries:
        if entry.text.startswith("* ") and entry.key not in parents:
            hold(entry, "uncompletable")
    settle_holds(entries)
    return Import(entries=entries, remarks={Reason.NOT_A_TASK: left_out})


def _read_dates(rows: list[dict[str, str]]) -> None:
    """Put dates in ISO 8601, where a spreadsheet has saved them in its own way."""
    cells = [(row, name) for row in rows for name in ("deadline", *DATE_COLUMNS) if name in row]
    orders = orders_shown(row[name] for row, name in cells)
    for row, name in cells:
        row[name] = read_date(row[name], orders) or row[name]


def _read_indent(cell: str, line: int) -> int:
    indent = _without_zero_decimals(cell)
    if not re.fullmatch("[0-9]{1,3}", indent):
        raise damaged(line, f"INDENT is {quote(indent, 40)}", "Write 1, or 2 for a subtask.")
    return int(indent)


def _without_zero_decimals(number: str) -> str:
    """Turn 2.0, as a spreadsheet may save it, back into 2."""
    return re.sub(r"[.,]0+$", "", name_key(number))


def _entry(
    content: str,
    row: dict[str, str],
    where: str,
    section: str,
    ancestors: list[tuple[int, ImportedTask]],
) -> ImportedTask:
    zone = row.pop("timezone", "")
    extra = {name: cell for name, cell in row.items() if cell != "None" and "_lang" not in name}
    level = _without_zero_decimals(extra.pop("priority", ""))
    entry = ImportedTask(
        content,
        where=where,
        key=where,
        identity=" / ".join([section, *(parent.text for _, parent in ancestors), content]),
        group=section,
        description=extra.pop("description", ""),
        priority=None if level == NO_PRIORITY else read_priority(level, SCALE, extra),
        tags=re.findall(r"(?<!\S)@(\S*\w)", content),
        assignee=re.sub(r" *\([0-9]+\)$", "", extra.pop("responsible", "")) or None,
        parent=ancestors[-1][1].key if ancestors else None,
        extra=extra,
    )
    _schedule(entry, zone)
    return entry


def _schedule(entry: ImportedTask, zone: str) -> None:
    """Beside a deadline, the date is when to begin. A repeat is exported without its next date."""
    extra = entry.extra
    deadline = extra.pop("deadline", None)
    date = next((extra.pop(name) for name in DATE_COLUMNS if name in extra), "")
    phrase = re.sub(r"^(every|ev)!? ", "every ", date.lower())
    ending = AFTER_PHRASE.search(phrase[:200])
    if ending:
        phrase = phrase[: ending.start()]
    if phrase in WORDS or read_phrase(phrase, datetime.min):
        entry.recurrence, entry.due = phrase, deadline
        entry.start = (ending and ending["first"]) or "today"
        if phrase != date.lower():
            extra["date"] = date
    elif deadline:
        entry.start, entry.due = _in_zone(date, zone) or None, _in_zone(deadline, zone)
    else:
        entry.due = _in_zone(date, zone) or None


def _in_zone(due: str, zone: str) -> str:
    """Read a date in its row's time zone. If that fails, leave it for the book to read."""
    with suppress(Refusal, LookupError, ValueError, OSError):
        return read_moment(due, datetime.now(ZoneInfo(zone))).isoformat()
    return due
