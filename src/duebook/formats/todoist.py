"""Todoist's CSV. Sections become steps, and `@labels` stay in the text and also become tags."""

import re
from contextlib import suppress
from datetime import datetime
from zoneinfo import ZoneInfo

from duebook.book.tasks.fields import Priority
from duebook.book.transfer.imported_task import ImportedNote, ImportedTask
from duebook.book.transfer.task_import import Import
from duebook.common.dates import read_moment
from duebook.common.errors import Refusal
from duebook.common.text import name_key, quote
from duebook.formats.reading import damaged, priority_of
from duebook.formats.spreadsheet import rows_of

SCALE: dict[str, Priority] = {"1": "high", "2": "medium", "3": "low"}
NO_PRIORITY = "4"


def read(text: str) -> Import:
    entries: list[ImportedTask] = []
    others: list[str] = []
    section = ""
    above: list[tuple[int, ImportedTask]] = []
    for line, row in rows_of(text, "type", "content"):
        kind, content = name_key(row.pop("type", "task")), row.pop("content", "")
        if kind == "section":
            section, above = content, []
        elif kind == "note" and above:
            above[-1][1].notes.append(ImportedNote(content, row.get("author"), row.get("date")))
        elif kind == "task":
            indent = _whole(row.pop("indent", "1"))
            if not re.fullmatch("[0-9]{1,3}", indent):
                raise damaged(
                    line, f"INDENT is {quote(indent, 40)}", "Write 1, or 2 for a subtask."
                )
            above = [it for it in above if it[0] < int(indent)]
            entries.append(_entry(content, row, f"line {line}", section, above))
            above.append((int(indent), entries[-1]))
        elif kind != "meta":
            others.append(f"{quote(content or kind, 40)} (line {line})")
    return Import(entries=entries, remarks={"Left out, as it is no task or task's note": others})


def _whole(number: str) -> str:
    """Spreadsheets may save 2 as 2.0."""
    return re.sub(r"[.,]0+$", "", name_key(number))


def _entry(
    content: str,
    row: dict[str, str],
    where: str,
    section: str,
    above: list[tuple[int, ImportedTask]],
) -> ImportedTask:
    zone = row.pop("timezone", "")
    extra = {name: cell for name, cell in row.items() if cell != "None" and "_lang" not in name}
    level = _whole(extra.pop("priority", ""))
    due = next((extra.pop(it) for it in ("deadline", "date", "due_date") if it in extra), None)
    return ImportedTask(
        content,
        where=where,
        key=where,
        identity=" / ".join([section, *(parent.text for _, parent in above), content]),
        group=section,
        description=extra.pop("description", ""),
        priority=None if level == NO_PRIORITY else priority_of(level, SCALE, extra),
        tags=re.findall(r"(?<!\S)@(\S*\w)", content),
        due=due and _in_zone(due, zone),
        parent=above[-1][1].key if above else None,
        extra=extra,
    )


def _in_zone(due: str, zone: str) -> str:
    """A time is in its row's zone. Where that is no known one, it is in the book's."""
    with suppress(Refusal, LookupError, ValueError, OSError):
        return read_moment(due, datetime.now(ZoneInfo(zone))).isoformat()
    return due
