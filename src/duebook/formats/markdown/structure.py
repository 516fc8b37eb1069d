"""Choosing a file's tasks among its headings, boxes and table rows, by its own structure."""

from collections import Counter

from msgspec import Struct

from duebook.formats.markdown.boxes import Box
from duebook.formats.markdown.candidates import Candidate, task_at
from duebook.formats.markdown.lines import Line
from duebook.formats.markdown.outline import Item, Section, identity_of, plain_items, read_outline
from duebook.formats.markdown.tables import Table, task_tables
from duebook.formats.markdown.task_headings import is_check, likely_tasks, stated_tasks
from duebook.formats.markdown.titles import BACKGROUND, CLOSING_CHECKS, CRITERIA, is_task_id

FROM_HEADINGS = "The file marks no tasks, so they were guessed from its numbered headings."
FROM_BULLETS = "The file marks no tasks, so they were guessed from its outermost list items."
FROM_TABLE = "The file marks no tasks, so they were guessed from the rows of its tables."
FROM_CRITERIA = "The file's only boxes are acceptance criteria, so tasks were guessed from those."


class Structure(Struct):
    sections: list[Section]
    tasks: list[Candidate] = []
    """In the file's order."""
    guessed: str = ""
    passed_over: list[Line] = []
    """The boxes and table rows that are no tasks, and in no description."""
    summaries: list[Candidate] = []
    """The rows that are no tasks, but may tell of one."""
    criteria: list[Line] = []
    """The boxes that stay in a task's description."""


def find_structure(lines: list[Line], boxes: dict[int, Box]) -> Structure:
    sections = read_outline(lines, boxes)
    tables = {section: found for section in sections if (found := list(task_tables(section)))}
    tracked = {
        section
        for section, found in tables.items()
        if any(table.is_sure and table.has_status for table in found)
    }
    headings = stated_tasks(sections, tracked)
    items = [(item, section) for section in sections for item in section.items]
    has_work = any(not is_check(item, section) for item, section in items)
    all_tables = [table for found in tables.values() for table in found]
    guessed = ""
    if headings or has_work or any(table.is_sure for table in all_tables):
        pass
    elif (not items or _are_criteria(items)) and (headings := likely_tasks(sections)):
        guessed = FROM_HEADINGS
    elif items:
        guessed = FROM_CRITERIA if _are_criteria(items) else ""
    elif all_tables:
        guessed = FROM_TABLE
    else:
        sections, guessed = _with_plain_items(lines), FROM_BULLETS
    taken = _tables_to_take(tables, headings, sum(not is_check(*pair) for pair in items), guessed)
    structure = Structure(sections, guessed=guessed)
    _Collector(structure, headings, tables, taken).collect()
    return structure


def _with_plain_items(lines: list[Line]) -> list[Section]:
    """The sections with their outermost list items, except those of sections such as `Context`."""
    sections = read_outline(lines, plain_items(lines))
    background = {each for each in sections if BACKGROUND.fullmatch(each.title)}
    if any(each.items and each not in background for each in sections):
        for section in background:
            section.items = []
    return sections


def _are_criteria(items: list[tuple[Item, Section]]) -> bool:
    return all(
        any(
            CRITERIA.search(title)
            for title in (item.lead, *(each.title for each in section.path()))
        )
        for item, section in items
    )


def _tables_to_take(
    tables: dict[Section, list[Table]], headings: set[Section], boxes: int, guessed: str
) -> set[Section]:
    """Beside other tasks, a table is more often their summary, unless it has more to track."""
    if guessed:
        return set(tables) if guessed == FROM_TABLE else set()
    sure = {section: [each for each in found if each.is_sure] for section, found in tables.items()}
    rows = sum(len(table.rows) for found in sure.values() for table in found)
    is_main = rows > boxes and not headings
    tracked = {
        section
        for section, found in sure.items()
        if any(table.has_status and (is_main or _has_codes(table)) for table in found)
    }
    with_ids = {
        section for section, found in sure.items() if any(map(_has_codes, found)) and is_main
    }
    return (tracked | with_ids) or {section for section, found in sure.items() if found and is_main}


def _has_codes(table: Table) -> bool:
    return any(row.id and (is_task_id(row.id) or "." in row.id.text) for row in table.rows)


class _Collector:
    def __init__(
        self,
        structure: Structure,
        headings: set[Section],
        tables: dict[Section, list[Table]],
        taken: set[Section],
    ) -> None:
        self._structure = structure
        self._headings = headings
        self._tables = tables
        self._taken = taken
        self._owners: dict[Section | None, Candidate] = {}
        """The task that each section is, or is part of."""
        self._by_item: dict[Item | None, Candidate] = {}
        named = Counter(
            is_task_id(item.id)
            for section in structure.sections
            for item in section.items
            if not item.parent
        )
        self._has_named_tasks = bool(headings or taken) or named[True] > named[False]

    def collect(self) -> None:
        for section in self._structure.sections:
            owner = self._owner(section)
            used = self._add_items(section, owner) | self._add_rows(section, owner)
            if owner:
                owner.body += [line for line in section.lines if line.number not in used]
        self._structure.tasks.sort(key=lambda task: task.line.number)

    def _owner(self, section: Section) -> Candidate | None:
        owner = self._owners.get(section.parent)
        if section in self._headings and section.parent:
            identity = identity_of(section.trail, "", section.title)
            task = task_at(section.heading, section.title, identity)
            owner = Candidate(
                task, "heading", section.heading, section.parent, section.trail, section.id,
                section.box, owner,
            )  # fmt: skip
            self._structure.tasks.append(owner)
        elif owner:
            owner.body.append(section.heading)
        if owner:
            self._owners[section] = owner
        return owner

    def _add_items(self, section: Section, owner: Candidate | None) -> set[int]:
        """Gives the numbers of the lines that became tasks or their descriptions."""
        used: set[int] = set()
        for item in section.items:
            if owner and is_check(item, section):
                self._structure.criteria.append(item.line)
            elif not owner and self._is_closing_check(item, section):
                self._structure.passed_over.append(item.line)
            else:
                task = task_at(item.line, item.box.text, item.identity)
                parent = self._by_item.get(item.parent, owner)
                self._by_item[item] = Candidate(
                    task, "item", item.line, section, item.trail, item.id, item.box, parent,
                    _own_lines(item) if owner else item.body,
                )  # fmt: skip
                self._structure.tasks.append(self._by_item[item])
                used.update(line.number for line in (item.line, *self._by_item[item].body))
        return used

    def _is_closing_check(self, item: Item, section: Section) -> bool:
        """Whether a box checks a plan whose tasks are elsewhere."""
        if item.parent:
            return item.parent not in self._by_item
        if not self._has_named_tasks or is_task_id(item.id):
            return False
        is_closing = not section.id and section.level > 1 and CLOSING_CHECKS.search(section.title)
        return bool(is_closing) or is_check(item, section)

    def _add_rows(self, section: Section, owner: Candidate | None) -> set[int]:
        used: set[int] = set()
        for table in self._tables.get(section, ()):
            if section in self._taken and (table.is_sure or self._structure.guessed):
                for row in table.rows:
                    row.parent = owner
                self._structure.tasks += table.rows
                used.update(line.number for line in table.lines)
            elif not owner:
                self._structure.passed_over += [row.line for row in table.rows]
                self._structure.summaries += table.rows
        return used


def _own_lines(item: Item) -> list[Line]:
    """A subtask's lines, up to the next field of the task around it, such as `**Files:**`."""
    if item.id and item.id.form == "step":
        return item.body
    for index, line in enumerate(item.body):
        if line.kind != "code" and line.indent <= item.box.indent and "**" in line.text[:6]:
            return item.body[:index]
    return item.body
