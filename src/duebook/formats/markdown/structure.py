"""Choosing a file's tasks among its headings, boxes and table rows, by its own structure."""

from duebook.formats.markdown.boxes import Box
from duebook.formats.markdown.collecting import Collector, Structure
from duebook.formats.markdown.lines import Line
from duebook.formats.markdown.outline import Item, Section, plain_items, read_outline
from duebook.formats.markdown.tables import Table, task_tables
from duebook.formats.markdown.task_headings import is_check, likely_tasks, stated_tasks
from duebook.formats.markdown.titles import (
    ACTION_ITEMS,
    BACKGROUND,
    CRITERIA,
    TASK_LIST,
    is_task_id,
)

FROM_HEADINGS = "The file marks no tasks, so they were guessed from its numbered headings."
FROM_BULLETS = "The file marks no tasks, so they were guessed from its outermost list items."
FROM_TABLE = "The file marks no tasks, so they were guessed from the rows of its tables."
FROM_CRITERIA = "The file's only boxes are acceptance criteria, so tasks were guessed from those."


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
    boxes_of_work = sum(not is_check(item, section) for item, section in items)
    has_task_table = any(table.is_sure for found in tables.values() for table in found)
    guessed = ""
    if not (headings or boxes_of_work or has_task_table) and _are_criteria(items):
        if not _lists_of_work(sections) and (headings := likely_tasks(sections)):
            guessed = FROM_HEADINGS
        elif items:
            guessed = FROM_CRITERIA
        elif tables:
            guessed = FROM_TABLE
        else:
            sections, guessed = _with_plain_items(lines), FROM_BULLETS
    taken = _tables_to_take(tables, headings, boxes_of_work, guessed)
    structure = Structure(sections, guessed=guessed)
    Collector(structure, headings, tables, taken).collect()
    return structure


def _with_plain_items(lines: list[Line]) -> list[Section]:
    """The sections with their outermost list items, except where those are plainly no work."""
    sections = read_outline(lines, plain_items(lines))
    kept = _lists_of_work(sections) or {
        each for each in sections if each.items and not BACKGROUND.fullmatch(each.title)
    }
    for section in sections:
        if kept and section not in kept:
            section.items = []
    return sections


def _lists_of_work(sections: list[Section]) -> set[Section]:
    """The `Action items` of minutes, or the `Tasks` that each part of a plan has."""
    lists = [each for each in sections if any(line.kind == "item" for line in each.lines)]
    actions = {each for each in lists if ACTION_ITEMS.fullmatch(each.title)}
    tasks = {each for each in lists if TASK_LIST.fullmatch(each.title)}
    return actions | (tasks if len(tasks) > 1 else set())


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
