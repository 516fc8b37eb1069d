"""Reading the rows of any CSV file, whatever its separator and wherever its header is."""

import csv
import io
from collections.abc import Iterator

from duebook.common.text import quote
from duebook.formats.reading import FILE_LIMIT, damaged

SEPARATORS = ",;\t|"
CODE_FENCE = "```"
"""The last line of a table that was copied from a chat."""
LAST_HEADER_LINE = 50
"""How far down the header may be, below a title or notes."""


def read_rows(text: str, *required: str) -> Iterator[tuple[int, dict[str, str]]]:
    """The line and the filled cells of each row, by their column's name in lower case."""
    csv.field_size_limit(FILE_LIMIT)
    lines = io.StringIO(text)
    names, separator, header_line = _find_header(lines, required)
    header = _unique_names(names)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    line = header_line + 1
    try:
        for cells in reader:
            if any(cell.strip() for cell in cells[len(header) :]):
                advice = f"Put quotes around a cell that holds {quote(separator)}."
                raise damaged(line, "the row has more cells than the header", advice)
            row = zip(header, map(str.strip, cells), strict=False)
            filled = {name: cell for name, cell in row if cell}
            if filled and cells != [CODE_FENCE]:
                yield line, filled
            line = header_line + reader.line_num + 1
    except csv.Error:
        raise damaged(line, "a quoted cell is not closed properly") from None


def _find_header(lines: io.StringIO, required: tuple[str, ...]) -> tuple[list[str], str, int]:
    """The names, separator and line of the first row that has the required columns."""
    for number in range(1, LAST_HEADER_LINE + 1):
        line = lines.readline()
        for separator in SEPARATORS:
            cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
            names = [cell.strip().lower().replace(" ", "_") for cell in cells]
            if set(required) <= set(names):
                return names, separator, number
    columns = " and ".join(map(quote, required))
    raise damaged(1, f"no header row names {columns}", "Add one above the tasks.")


def _unique_names(names: list[str]) -> list[str]:
    """Number the columns whose name is empty or repeated, so that their cells are not lost."""
    unique: list[str] = []
    seen: set[str] = set()
    for number, name in enumerate(names, 1):
        if not name:
            unique.append(f"column {number}")
        elif name in seen:
            unique.append(f"{name} {number}")
        else:
            unique.append(name)
        seen.add(name)
    return unique
