"""Tasks from a CSV file: duebook's own, another tracker's export, or a hand-made sheet."""

import re
from contextlib import suppress
from functools import cached_property, lru_cache

from duebook.book.tasks.fields import ASSIGNEE_LENGTH
from duebook.book.transfer.imported_task import (
    ImportedNote,
    ImportedQuestion,
    ImportedTask,
    name_of,
)
from duebook.book.transfer.reasons import Reason
from duebook.book.transfer.task_import import Import
from duebook.common.text import name_key, quote
from duebook.formats.column_names import is_unread_link
from duebook.formats.csv_dates import Orders, orders_shown, read_date
from duebook.formats.csv_links import References, link
from duebook.formats.csv_table import PHASE_NAMES, Table
from duebook.formats.field_values import PRIORITIES, fields_lacking, is_web_address, read_priority
from duebook.formats.statuses import Meaning, Statuses, apply_status, is_taken_back, meaning_of

YES = ("true", "yes", "y", "x", "[x]", "1", "1.0", "checked", "vrai", "oui", "wahr", "ja", "是")
NO = ("false", "no", "n", "[ ]", "0", "0.0", "unchecked", "faux", "non", "falsch", "nein", "否")
BLANKS = (
    "-",
    "–",
    "—",
    "[]",
    "n/a",
    "na",
    "none",
    "null",
    "nan",
    "tbd",
    "unassigned",
    "no priority",
)
"""What people write for nothing."""
FIELD_SOURCES = {
    "done done_at archived": "status status_category resolution done done_at percent archived step",
    "tags": "tags status step",
    "priority": "priority",
    "due": "due",
    "assignee": "assignee",
    "url": "url",
    "parent": "parent subtask",
    "after": "after blocks",
}
"""A tracker may be exported with other columns each time."""
TOTALS = ("total", "totals", "total:", "grand total", "summe", "合计")


class Row:
    """A row being read. What no method has taken goes into the description."""

    def __init__(self, table: Table, line: int, cells: list[str]) -> None:
        self.table, self.where, self.cells = table, f"line {line}", list(cells)

    def places(self, role: str) -> list[int]:
        """The filled cells of a role, the best first."""
        places = self.table.columns[role]
        return places and [place for place in places if self.cells[place]]

    def take_at(self, place: int) -> str:
        cell, self.cells[place] = self.cells[place], ""
        return cell

    def take_text(self, role: str) -> str:
        """The best filled cell of a role."""
        for place in self.table.columns[role]:
            if self.cells[place]:
                return self.take_at(place)
        return ""

    def take(self, role: str) -> str:
        """As `take_text`, where a dash or `N/A` is nothing."""
        cell = self.take_text(role)
        return "" if cell and self._is_blank(cell) else cell

    def take_all(self, role: str) -> list[str]:
        if not self.table.columns[role]:
            return []
        cells = map(self.take_at, self.places(role))
        return [cell for cell in cells if not self._is_blank(cell)]

    def _is_blank(self, cell: str) -> bool:
        return not self.table.is_export and cell.lower() in BLANKS

    def rest(self) -> dict[str, str]:
        names, ignored = self.table.names, self.table.ignored
        return {
            names[place]: cell
            for place, cell in enumerate(self.cells)
            if cell and place not in ignored
        }


def read(text: str) -> Import:
    reader = _Reader(table := Table(text))
    rows = [reader.read_row(Row(table, line, cells)) for line, cells in table.rows]
    totals: list[str] = []
    if rows and "text" not in table.names and name_key(rows[-1][0].text) in TOTALS:
        totals.append(name_of(rows.pop()[0]))
    if table.columns["subtask"]:
        rows = _with_parents(rows)
    link(rows)
    entries = [entry for entry, _ in rows]
    if "group" not in table.names:  # a tracker's rows may be in any order, and a step is one run
        steps = {step: rank for rank, step in enumerate(dict.fromkeys(e.group for e in entries))}
        entries.sort(key=lambda entry: steps[entry.group])
    remarks = {
        Reason.AMBIGUOUS_DATE: reader.ambiguous,
        Reason.NOT_A_TASK: totals,
        Reason.LINK_DIRECTION: [*map(quote, dict.fromkeys(filter(is_unread_link, table.names)))],
    }
    remarks = {reason: subjects for reason, subjects in remarks.items() if subjects}
    remarks |= reader.statuses.settle(entries)
    lacks = fields_lacking(
        FIELD_SOURCES, [role for role, places in table.columns.items() if places]
    )
    return Import(entries=entries, remarks=remarks, guessed=table.guessed, lacks=lacks)


class _Reader:
    def __init__(self, table: Table) -> None:
        self.table = table
        self.statuses = Statuses()
        self.ambiguous: list[str] = []
        self._orders: dict[int, Orders] = {}

    def _orders_of(self, place: int) -> Orders:
        """A column whose own dates show no order follows the other columns."""
        if place not in self._orders:
            self._orders[place] = orders_shown(self.table.cells(place)) or self._orders_anywhere
        return self._orders[place]

    @cached_property
    def _orders_anywhere(self) -> Orders:
        cells = (cell for _, row in self.table.rows for cell in row)
        return orders_shown(cell for cell in cells if cell[:1].isdigit())

    def read_row(self, row: Row) -> tuple[ImportedTask, References]:
        ids = row.take_all("id")
        entry = ImportedTask(
            row.take_text("title"),
            where=row.where,
            key=row.where,
            uid=row.take("uid"),
            list_name=row.take_text("list") or None,
            description=row.take_text("description"),
            recurrence=row.take("recurrence") or None,
            tags=[tag for cell in row.take_all("tags") for tag in self._tags(cell)],
            notes=[_note(cell) for cell in row.take_all("comments")],
        )
        entry.priority = read_priority(row.take("priority"), PRIORITIES, entry.extra)
        self._read_dates(row, entry)
        self._read_assignee_and_url(row, entry)
        self._read_state(row, entry)
        references = References(
            ids,
            parents=row.take_all("parent"),
            after=row.take_all("after"),
            blocks=row.take_all("blocks"),
            found_in=row.take("found_in"),
            subtask=row.take_text("subtask"),
        )
        if self.table.is_export:
            _read_own_columns(row, entry)
        entry.extra = row.rest() | entry.extra
        if ids and not entry.uid:
            entry.source_id = entry.extra["old id"] = re.sub(r"^([0-9]+)\.0$", r"\1", ids[0])
        return entry, references

    def _tags(self, cell: str) -> list[str]:
        if self.table.is_export:
            return cell.split(",")
        if "card_id" in self.table.names:  # Trello adds each label's colour
            cell = re.sub(r" ?\([a-z_]+\)", "", cell)
        return re.split(r"[,;\n，；]", cell)

    def _date_at(self, row: Row, place: int) -> str | None:
        """One that reads two ways stays in its cell."""
        found = read_date(row.cells[place], self._orders_of(place))
        if found:
            row.take_at(place)
        return found

    def _date(self, row: Row, role: str) -> str | None:
        places = row.places(role)
        if not places or row.cells[places[0]].lower() in BLANKS:
            return None
        place = places[0]
        row.cells[place] = row.cells[place].rpartition("→")[2].strip()  # the end of Notion's range
        found = self._date_at(row, place)
        if not found and role in ("due", "start"):
            self.ambiguous.append(f"{quote(row.cells[place], 40)} ({row.where})")
        return found

    def _read_dates(self, row: Row, entry: ImportedTask) -> None:
        for place in row.places("due")[:1]:
            if "→" in row.cells[place]:
                entry.extra["from"] = row.cells[place].partition("→")[0]
        entry.due, entry.start = self._date(row, "due"), self._date(row, "start")
        entry.created_at = self._date(row, "created_at")

    def _read_assignee_and_url(self, row: Row, entry: ImportedTask) -> None:
        names = row.take("assignee")
        first = names if self.table.is_export else re.split(r"[,;\n]", names)[0].strip()
        if len(first) <= ASSIGNEE_LENGTH:
            entry.assignee = first or None
        if names != (entry.assignee or ""):
            entry.extra["assignees"] = names
        for place in row.places("url"):
            if not entry.url and is_web_address(row.cells[place]):
                entry.url = row.take_at(place)

    def _read_state(self, row: Row, entry: ImportedTask) -> None:
        """A tick or a date of completion outranks the status, which people forget to change."""
        for place in row.places("done"):
            self._read_flag(row, place, entry, "done")
        for place in row.places("archived"):
            self._read_flag(row, place, entry, "archived")
        for place in row.places("percent"):
            entry.done |= _is_whole(row.cells[place])
        status, step = self._status_and_step(row)
        entry.group = step
        resolution = "".join(row.cells[place] for place in row.places("resolution")[:1])
        category = meaning_of(row.take("status_category"))
        meaning = meaning_of(status) or _flag_meaning(status)
        is_closed = bool(row.places("done_at")) or meaning_of(resolution) == "done"
        entry.done_at = entry.done_at or self._date(row, "done_at")
        if category == "done" and meaning != "dropped":
            meaning = "done"
        if meaning_of(resolution) == "dropped" and meaning in (None, "done"):
            meaning = "dropped"
        meaning = meaning or category or ("done" if is_closed else None)
        if status:
            self.statuses.apply(entry, status, meaning)
        elif meaning:
            apply_status(entry, meaning, meaning)
        if name_key(status) not in ("", "done", "to do", "todo", "open", *YES, *NO):
            entry.extra["status"] = status

    def _status_and_step(self, row: Row) -> tuple[str, str]:
        """A board's column is a status if it is called as one, such as Doing, and else a step."""
        status, step = row.take("status"), row.take_text("step")
        if "group" in self.table.names or not meaning_of(step) or self._is_phase(step):
            return status, "" if step == "Untitled section" else step
        if status:
            row.cells[self.table.columns["step"][0]] = step
        return status or step, ""

    def _is_phase(self, step: str) -> bool:
        """Under `Phase`, Testing and Planning are parts of the work and not states of it."""
        is_board = self.table.names[self.table.columns["step"][0]] not in PHASE_NAMES
        return not is_board or (meaning_of(step) == "review" and "review" not in step.lower())

    def _read_flag(self, row: Row, place: int, entry: ImportedTask, field: str) -> None:
        """A column such as `Done` or `Archived` has a tick, a status, or the date."""
        cell = row.cells[place]
        meaning = _flag_meaning(cell)
        if not meaning and re.search(r"\d[-/. ]\w+[-/.,]? ?\d|^\d{5}", cell[:100]):
            meaning = "done"
            if field == "done":
                entry.done_at = self._date_at(row, place)
        elif meaning or cell.lower() in BLANKS:
            if not cell.endswith("%"):
                row.take_at(place)
        else:
            self.statuses.apply(entry, cell)
        if meaning == "done":
            setattr(entry, field, True)


@lru_cache(1024)
def _flag_meaning(cell: str) -> Meaning | None:
    """What a tick, a yes or no, or a percentage says."""
    word = name_key(cell[:20])
    if re.fullmatch(r"[0-9.,]+ ?%", word):
        return "done" if _is_whole(word) else "open"
    if word in YES or meaning_of(word[:1]) == "done":
        return None if is_taken_back("done", cell) else "done"
    return "open" if word in NO else None


def _is_whole(percent: str) -> bool:
    return bool(re.fullmatch(r"100([.,]0+)? ?%?|1[.,]0+", percent))


def _note(cell: str) -> ImportedNote:
    """Jira writes a comment as `date;author;text`."""
    with suppress(ValueError):
        when, author, text = cell.split(";", 2)
        if (at := read_date(when)) != when:
            return ImportedNote(text, author, at)
    return ImportedNote(cell)


def _read_own_columns(row: Row, entry: ImportedTask) -> None:
    entry.in_review = _flag_meaning(row.take("in_review")) == "done" and entry.is_open
    entry.summary, entry.archive_reason = row.take("summary"), row.take("archive_reason")
    entry.done_by = row.take("done_by") or None
    if question := row.take("question"):
        entry.question = ImportedQuestion(question, row.take("options").splitlines())


def _with_parents(
    rows: list[tuple[ImportedTask, References]],
) -> list[tuple[ImportedTask, References]]:
    """In a sheet with `Task` and `Subtask`, a row with both is the subtask's."""
    result: list[tuple[ImportedTask, References]] = []
    parent: ImportedTask | None = None
    for entry, references in rows:
        if not references.subtask:
            parent = entry
        elif entry.text and (parent is None or parent.text != entry.text):
            parent = ImportedTask(entry.text, entry.group, where=entry.where, done=True)
            parent.key = f"parent at {entry.where}"
            result.append((parent, References([])))
        if references.subtask:
            entry.text, entry.parent = references.subtask, parent and parent.key
            if parent and entry.is_open and parent.key.startswith("parent"):
                parent.done = False
        result.append((entry, references))
    return result
