"""Reading the rows of any CSV file, whatever its separator and wherever its header is."""

import csv
import io
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from duebook.common.text import quote
from duebook.formats.reading import FILE_LIMIT, damaged

SEPARATORS = ",;\t|"
CODE_FENCE = "```"
"""The last line of a table that was copied from a chat."""
LAST_HEADER_LINE = 50
"""How far down the header may be, below a title or notes."""
HEADER_LENGTH = 100_000
MISSING_CELL_LIMIT = 10_000_000
"""Short rows are filled up, so a small file with a very wide header could fill the memory."""


class Header(NamedTuple):
    names: list[str]
    separator: str
    last_line: int


def possible_headers(text: str) -> Iterator[Header]:
    """Each of the first rows, as each separator splits it."""
    csv.field_size_limit(FILE_LIMIT)
    lines = io.StringIO(text[:HEADER_LENGTH]).readlines()
    for start in range(min(len(lines), LAST_HEADER_LINE)):
        for separator in SEPARATORS:
            following = islice(lines, start, start + LAST_HEADER_LINE)
            reader = csv.reader(following, delimiter=separator, skipinitialspace=True)
            with suppress(csv.Error):
                names = [cell.strip() for cell in next(reader)]
                yield Header(names, separator, start + reader.line_num)


def rows_below(text: str, header: Header) -> Iterator[tuple[int, list[str]]]:
    """The line and the trimmed cells of each filled row, as many as the header has."""
    lines = islice(io.StringIO(text), header.last_line, None)
    reader = csv.reader(lines, delimiter=header.separator, skipinitialspace=True, strict=True)
    line, width = header.last_line + 1, len(header.names)
    missing = 0
    try:
        for row in reader:
            cells = list(map(str.strip, row))
            if any(cells[width:]):
                advice = f"Put quotes around a cell that holds {quote(header.separator)}."
                raise damaged(line, "the row has more cells than the header", advice)
            is_header_again = width > 1 and cells == header.names
            if any(cells) and cells != [CODE_FENCE] and not is_header_again:
                missing += max(width - len(cells), 0)
                if missing > MISSING_CELL_LIMIT:
                    problem = f"the rows are far shorter than the header's {width:,} columns"
                    raise damaged(line, problem, "Remove the columns that are not used.")
                yield line, cells[:width] + [""] * (width - len(cells))
            line = header.last_line + reader.line_num + 1
    except csv.Error:
        raise damaged(line, "a quoted cell is not closed properly") from None


def read_rows(text: str, *required: str) -> Iterator[tuple[int, dict[str, str]]]:
    """The line and the filled cells of each row, by their column's name in lower case."""
    headers = possible_headers(text)
    header = next((each for each in headers if {*required} <= {*map(_plain, each.names)}), None)
    if header is None:
        columns = " and ".join(map(quote, required))
        raise damaged(1, f"no header row names {columns}", "Add one above the tasks.")
    names = unique_names(header.names)
    for line, cells in rows_below(text, header):
        yield line, {name: cell for name, cell in zip(names, cells, strict=True) if cell}


def _plain(name: str) -> str:
    return "_".join(name.lower().split())


def unique_names(names: list[str]) -> list[str]:
    """In lower case. One that is empty or repeated is numbered, so that its cells are not lost."""
    unique: list[str] = []
    seen: set[str] = set()
    for number, name in enumerate(map(_plain, names), 1):
        if not name:
            unique.append(f"column {number}")
        elif name in seen:
            unique.append(f"{name} {number}")
        else:
            unique.append(name)
        seen.add(name)
    return unique
