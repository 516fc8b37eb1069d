"""CSV with a `text` column, as duebook writes it, and the reading of any table."""

import csv
import io
import re
from collections.abc import Iterator

from duebook.book.tasks.info import TaskInfo
from duebook.book.transfer.imported_task import ImportedTask
from duebook.book.transfer.task_import import Import
from duebook.common.text import quote
from duebook.formats.exporting import Run, list_of, tasks_of
from duebook.formats.reading import FILE_LIMIT, PRIORITIES, damaged, priority_of

COLUMNS = (
    *("id", "list", "group", "text", "description", "priority", "tags", "due"),
    *("done", "archived", "after", "notes", "uid"),
)
SEPARATORS = ",;\t|"
TITLE_ROWS = 50
FORMULA = re.compile(r"'*\s*[=+\-@＝＋－＠]")
"""With any apostrophes that it had, so that adding one can be reversed."""
YES = ("true", "yes", "y", "x", "1", "vrai", "oui", "是")
NO = ("false", "no", "n", "", "0", "faux", "non", "否")


def rows_of(text: str, *required: str) -> Iterator[tuple[int, dict[str, str]]]:
    """The filled cells of each row below the header, by their column's name in lower case."""
    csv.field_size_limit(FILE_LIMIT)
    lines = io.StringIO(text)
    header, separator, top = _find_header(lines, required)
    # A column with no name, or with another's, would lose its cells.
    firsts = {name: place for place, name in reversed(list(enumerate(header))) if name}
    header = [
        it if firsts.get(it) == n else f"{it or 'column'} {n + 1}" for n, it in enumerate(header)
    ]
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    line = top + 1
    try:
        for cells in reader:
            if any(cell.strip() for cell in cells[len(header) :]):
                advice = f"Put quotes around a cell that holds {quote(separator)}."
                raise damaged(line, "the row has more cells than the header", advice)
            row = zip(header, map(str.strip, cells), strict=False)
            if filled := {name: cell for name, cell in row if cell}:
                yield line, filled
            line = top + reader.line_num + 1
    except csv.Error:
        raise damaged(line, "a quoted cell is not closed properly") from None


def _find_header(lines: io.StringIO, required: tuple[str, ...]) -> tuple[list[str], str, int]:
    for number in range(1, TITLE_ROWS + 1):
        line = lines.readline()
        splits = [
            ([name.strip().lower().replace(" ", "_") for name in cells], separator, number)
            for separator in SEPARATORS
            for cells in csv.reader([line], delimiter=separator, skipinitialspace=True)
        ]
        if header := next((it for it in splits if set(required) <= set(it[0])), None):
            return header
    columns = " and ".join(map(quote, required))
    raise damaged(1, f"no header row names {columns}", "Add one above the tasks.")


def read(text: str) -> Import:
    return Import(entries=[_entry(row, line) for line, row in rows_of(text, "text")])


def _entry(cells: dict[str, str], line: int) -> ImportedTask:
    row = {name: it.removeprefix("'") if FORMULA.match(it) else it for name, it in cells.items()}

    def flag(name: str) -> bool:
        word = row.pop(name, "").lower()
        if word not in YES + NO:
            raise damaged(line, f"{name} is {quote(word, 40)}", "Write true or false.")
        return word in YES

    return ImportedTask(
        row.pop("text", ""),
        where=f"line {line}",
        key=row.pop("id", ""),
        uid=row.pop("uid", ""),
        list_name=row.pop("list", None),
        group=row.pop("group", ""),
        description=row.pop("description", ""),
        priority=priority_of(row.pop("priority", ""), PRIORITIES, row),
        tags=row.pop("tags", "").split(","),
        due=row.pop("due", None),
        done=flag("done"),
        archived=flag("archived"),
        after=re.findall(r"[^\s,;]+", row.pop("after", "")),
        extra=row,
    )


def write(run: Run, project: str) -> str:
    output = io.StringIO()
    output.write("\ufeff")  # or Excel takes it for a local encoding
    # All are quoted, or a spreadsheet that splits at semicolons could find a formula inside one.
    writer = csv.writer(output, quoting=csv.QUOTE_ALL)
    writer.writerow(COLUMNS)
    for task in tasks_of(run, project) + tasks_of(run, project, archived=True):
        cells = _cells(task, list_of(task, project))
        writer.writerow(f"'{cell}" if cell and FORMULA.match(cell) else cell for cell in cells)
    return output.getvalue()


def _cells(task: TaskInfo, list_name: str) -> list[str | None]:
    notes = "\n\n".join(f"{it.author}, {it.at:%Y-%m-%d}: {it.text}" for it in task.notes)
    return [
        *(task.id, list_name, task.group, task.text, task.description, task.priority),
        *(", ".join(task.tags), task.due, str(task.done).lower(), str(task.archived).lower()),
        *(" ".join(task.after), notes, task.uid),
    ]
