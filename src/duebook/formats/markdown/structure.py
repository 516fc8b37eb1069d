"""Choosing a file's tasks among its headings, boxes and table rows, by its own structure."""

from duebook.book.transfer.reasons import Guess
from duebook.formats.markdown import guesses
from duebook.formats.markdown.boxes import Box
from duebook.formats.markdown.collecting import Collector, Structure
from duebook.formats.markdown.lines import Line
from duebook.formats.markdown.outline import Item, Section, read_outline
from duebook.formats.markdown.tables import Table, task_tables
from duebook.formats.markdown.task_headings import NOT_WORK, is_check, stated_tasks
from duebook.formats.markdown.titles import BACKGROUND, TESTS, is_task_id


def find_structure(lines: list[Line], boxes: dict[int, Box]) -> Structure:
    sections = read_outline(lines, boxes)
    tables = {section: found for section in sections if (found := list(task_tables(section)))}
    if _ends_with_cursor_todos(sections):
        structure, headings, taken = Structure(sections), set[Section](), set[Section]()
    else:
        structure, headings, taken = _choose(lines, sections, tables)
    Collector(structure, headings, tables, taken).collect()
    return structure


def _ends_with_cursor_todos(sections: list[Section]) -> bool:
    """Some versions of Cursor put a plan's tasks there, and not in its front matter."""
    last = sections[-1]
    return (last.level, last.title) == (3, "To-dos") and bool(last.items)


def _choose(
    lines: list[Line], sections: list[Section], tables: dict[Section, list[Table]]
) -> tuple[Structure, set[Section], set[Section]]:
    """Also gives the sections that are tasks, and those whose tables' rows are."""
    tracked = {
        section
        for section, found in tables.items()
        if any(table.is_sure and table.has_status for table in found)
    }
    headings = stated_tasks(sections, tracked)
    items = [(item, section) for section in sections for item in section.items]
    work = [(item, section) for item, section in items if not is_check(item, section)]
    has_task_table = any(table.is_sure for found in tables.values() for table in found)
    if not (headings or has_task_table) and all(_is_beside_the_work(*each) for each in work):
        likely = guesses.likely_headings(sections)
        has_better = tables or guesses.lists_of_steps(sections) or work
        if likely and not (has_better and guesses.are_chapters(likely)):
            return Structure(sections, guessed=Guess.HEADINGS), likely, set()
        if tables and not items:
            return Structure(sections, guessed=Guess.TABLE_ROWS), set(), set(tables)
        if not items or (not work and guesses.lists_of_steps(sections)):
            return (
                Structure(guesses.with_plain_items(lines), guessed=Guess.LIST_ITEMS),
                set(),
                set(),
            )
        if not work:
            return Structure(sections, guessed=Guess.CHECKS), set(), set()
    return Structure(sections), headings, _tables_to_take(tables, headings, len(work))


def _is_beside_the_work(item: Item, section: Section) -> bool:
    """Whether a box is in a list such as `Manual testing` or `Open questions`, in no phase."""
    if item.id or any(each.is_phase for each in section.path() if each.level > 1):
        return False
    titles = (item.lead, *(each.title for each in section.path() if each.level > 1))
    return any(map(TESTS.search, titles)) or bool(BACKGROUND.fullmatch(section.title))


def _tables_to_take(
    tables: dict[Section, list[Table]], headings: set[Section], boxes: int
) -> set[Section]:
    """Beside other tasks, a table is more often their summary, unless it has more to track."""
    sure = {section: [each for each in found if each.is_sure] for section, found in tables.items()}
    rows = sum(len(table.rows) for found in sure.values() for table in found)
    is_main = rows > boxes and not headings
    tracked = {
        section
        for section, found in sure.items()
        if any(table.has_status and (is_main or _has_codes(table)) for table in found)
    }
    with_ids = {
        section for section, found in sure.items() if is_main and any(map(_names_work, found))
    }
    return (tracked | with_ids) or {section for section, found in sure.items() if found and is_main}


def _names_work(table: Table) -> bool:
    """Whether its rows have ids such as `AUTH-7`, by which a mere summary's rows are merged."""
    codes = (row.id for row in table.rows if row.id and row.id.form == "code")
    return _has_codes(table) or any(not NOT_WORK.match(code.prefix) for code in codes)


def _has_codes(table: Table) -> bool:
    return any(row.id and (is_task_id(row.id) or "." in row.id.text) for row in table.rows)
