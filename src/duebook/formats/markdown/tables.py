"""Tables whose rows are tasks."""

import re
from collections.abc import Callable, Iterator
from itertools import zip_longest

from markdown_it.rules_block.table import escapedSplit
from msgspec import Struct

from duebook.common.text import one_line
from duebook.formats.markdown.candidates import Candidate, task_at
from duebook.formats.markdown.fields import field_called, set_field
from duebook.formats.markdown.lines import Line
from duebook.formats.markdown.outline import Section, identity_of
from duebook.formats.markdown.statuses import read_status, status_beside
from duebook.formats.markdown.titles import CODE, NUMBER, TASK_WORDS, Id, is_task_id, read_id

TASK_COLUMN = re.compile(
    rf"(?i)({TASK_WORDS}|to-?do|action item|work item|story|ticket)s?"
    r"( ?(name|title|description|summary|名称|名|描述))?"
)
OTHER_TITLE_COLUMNS = re.compile(r"(?i)step|work|功能|内容")
ID_COLUMN = re.compile(rf"(?i)({TASK_WORDS}) ?(id|#|编号)|n°")
DONE_COLUMN = re.compile(r"(?i)done\??|completed?|[✓✔✅☑]\ufe0f?|\[.\]")
STEP_COLUMN = re.compile(r"(?i)phase|milestone|sprint|wave|stage|阶段")
ID_CELL = re.compile(rf"(?:(?i:{TASK_WORDS}) )?#?({NUMBER}|{CODE}|[A-Z]+(?:-[\w.]+)+)\.?")
LEADING_BOX = re.compile(r"(?:- )?(\[.\])\s*")
YES = re.compile(r"(?i)x|y|yes|true|oui|是|\d{4}-\d\d-\d\d")
COLUMN_LIMIT = 50


class Table(Struct):
    lines: list[Line]
    rows: list[Candidate]
    has_status: bool
    is_sure: bool
    """Its header calls the rows tasks, or gives them both ids and a status."""


class _Columns(Struct):
    names: list[str]
    roles: list[str | None]
    title: int
    has_status: bool
    is_sure: bool


def task_tables(section: Section) -> Iterator[Table]:
    for lines in _tables(section.lines):
        rows = [(line, cells) for line in lines[2:] if any(cells := _cells(line))]
        columns = _find_columns(_cells(lines[0]), [cells for _, cells in rows[:50]])
        if columns:
            tasks = [_row(section, columns, line, cells) for line, cells in rows]
            yield Table(lines, list(filter(None, tasks)), columns.has_status, columns.is_sure)


def fields_by_id(lines: list[Line]) -> Iterator[tuple[str, str, str]]:
    """From tables such as `| Task | Depends on | Status |`, each id, field and value."""
    for header, *rows in _tables(lines):
        roles = [_role(_plain(name)) for name in _cells(header)[:COLUMN_LIMIT]]
        for cells in map(_cells, rows):
            name = _plain(cells[0])
            if not (found := ID_CELL.match(name)):
                continue
            # A bare number beside a status may as well be a requirement's.
            is_task = roles[0] == "task" or is_task_id(read_id(name))
            for role, cell in zip(roles, cells, strict=False):
                if role == "after" or (role == "status" and is_task):
                    yield found[1], role, cell


def _tables(lines: list[Line]) -> list[list[Line]]:
    tables: list[list[Line]] = []
    for line in lines:
        if line.kind == "table":
            tables.append([line])
        elif line.kind == "row" and tables:
            tables[-1].append(line)
    return tables


def _cells(line: Line) -> list[str]:
    text = line.text if line.text.isprintable() else one_line(line.text)  # a terminal's colours
    text = text.strip("> ").removeprefix("|").removesuffix("|")
    return [cell.strip() for cell in escapedSplit(text)]


def _plain(cell: str) -> str:
    """Without emphasis, and without the address of a link."""
    link = re.fullmatch(r"\[([^\]]+)\]\([^)]*\)", cell.strip("*_`~ "))
    return (link[1] if link else cell).strip("*_`~ ")


def _role(name: str) -> str | None:
    if DONE_COLUMN.fullmatch(name):
        return "done"
    if ID_COLUMN.fullmatch(name):
        return "id"
    if TASK_COLUMN.fullmatch(name):
        return "task"
    return "title" if OTHER_TITLE_COLUMNS.fullmatch(name) else field_called(name)


def _find_columns(header: list[str], rows: list[list[str]]) -> _Columns | None:
    """By their names, and by what the first rows have in them. None if the rows are no tasks."""
    names = [_plain(name) for name in header[:COLUMN_LIMIT]]
    roles = [_role(name) for name in names]

    def mostly(index: int, test: Callable[[str], object]) -> bool:
        cells = [cell for row in rows if index < len(row) and (cell := _plain(row[index]))]
        return sum(bool(test(cell)) for cell in cells) * 2 > len(cells)

    for index, role in enumerate(roles):
        if role in ("task", "title", "description"):
            if mostly(index, ID_CELL.fullmatch):
                roles[index] = "id" if not index else None
            elif not mostly(index, _has_words):
                roles[index] = None
        elif role == "done" and mostly(index, str.isdecimal):
            return None  # it counts the tasks of each phase
        elif not names[index] and mostly(index, lambda cell: len(cell) < 4 and read_status(cell)):
            roles[index] = "status"
        if role == "title" and not mostly(index, lambda cell: " " in cell or not cell.isascii()):
            roles[index] = (
                None  # single words, such as the "Create" and "Modify" of a table of files
            )
    has_id, has_status = "id" in roles, "status" in roles or "done" in roles
    is_named_task = "task" in roles or (
        has_id and bool(TASK_COLUMN.match(names[roles.index("id")]))
    )
    title = next(
        (roles.index(role) for role in ("task", "title", "description") if role in roles), None
    )
    if title is None and has_status and not any(map(TASK_COLUMN.match, names)):
        # It tracks whole phases, and does not sum up their tasks.
        phases = (index for index, name in enumerate(names) if STEP_COLUMN.fullmatch(name))
        title = next((index for index in phases if mostly(index, _has_words)), None)
        has_id = False
    if title is None or (title and not has_id and names[title].lower() == "tasks"):
        return None
    if not (has_status or is_named_task or (has_id and "after" in roles)):
        return None
    return _Columns(names, roles, title, has_status, is_named_task or (has_status and has_id))


def _has_words(cell: str) -> bool:
    """Unlike `3`, `2/5` and `T001-T004`."""
    return bool(re.search(r"[^\W\d]", re.sub(CODE, "", cell[:200])))


def _row(section: Section, columns: _Columns, line: Line, cells: list[str]) -> Candidate | None:
    """None for a row that only divides the table, or sums it up."""
    cells = cells + [""] * (len(columns.names) - len(cells))
    title = cells[columns.title]
    filled = [cell for cell in cells if cell]
    is_divider = len(filled) == 1 and title.startswith("**")
    if not title or is_divider or _plain(filled[0]).lower() in ("total", "totals"):
        return None
    box = LEADING_BOX.match(title)
    title = title[box.end() :] if box else title
    trail = (*section.trail, (section.level, section.title)) if section.title else section.trail
    task = task_at(line, title, identity_of(trail, "", title))
    row = Candidate(task, "row", line, section, trail, read_id(title))
    row.status = read_status(box[1]) if box else None
    for index, (name, role, cell) in enumerate(zip_longest(columns.names, columns.roles, cells)):
        if index == columns.title:
            continue
        if role == "id" and not task.extra.get("old id"):
            _set_id(row, _plain(cell))
        elif role == "done":
            row.status = "done" if YES.fullmatch(_plain(cell)) else row.status or read_status(cell)
        elif name and STEP_COLUMN.fullmatch(name) and (step := _plain(cell)):
            task.group = f"{name} {step}" if step[0].isdigit() else step
        elif not (role and set_field(row, role, cell)) and cell.strip("-–— "):
            task.extra[name or f"column {index + 1}"] = cell
    if title.startswith("~~") or not row.status:
        row.status = "done" if row.status == "done" else status_beside(title) or row.status
    return row


def _set_id(row: Candidate, cell: str) -> None:
    if cell.strip("-–— "):
        match = ID_CELL.fullmatch(cell)
        text = match[1] if match else cell
        row.id = Id("number" if text[0].isdigit() else "code", text)
        row.task.extra["old id"] = cell
