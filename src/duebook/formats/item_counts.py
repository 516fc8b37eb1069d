"""Refusing a file with too many items before any time or memory goes into reading it."""

import re
from itertools import islice

from duebook.book.transfer.limits import ITEM_LIMIT, check_item_count

_TITLE = r'"title"\s*:'
_QUOTED_CELL = r'(?<![^,;\t|\n ])"(?:[^"]++|"")*+"?'
"""Inside a cell, as in `5" disk`, a quotation mark opens nothing."""
_CSV_ROW = rf'(?m)^(?=[^\n]*?\w)(?:[^"\n]++|{_QUOTED_CELL}|")++'
_BULLET = r"(?:[-*+]|\d{1,9}[.)])[ \t]++"
ITEM_PATTERNS = {
    "markdown": rf"(?m)^[ \t>]*+(?:{_BULLET}|#{{1,6}} ++)\[ ?.?\]",
    "json": r'"text"\s*:',
    "taskmaster": _TITLE,
    "beads": _TITLE,
    "github": r'"body"\s*:',
    "ralph": _TITLE,
    "taskwarrior": r'"description"\s*:',
    "todotxt": r"(?m)^[^\S\n]*+\S",
    "todoist": _CSV_ROW,
    "csv": _CSV_ROW,
    "ics": r"(?mi)^BEGIN:V(?:EVENT|TODO)",
}
"""What each format has once an item. The book counts exactly, once a file is read."""
HEADER_ROWS = 50
"""Matches that may be no item, such as a table's title and header."""


def refuse_too_many(format_name: str, text: str) -> None:
    if format_name not in ITEM_PATTERNS or len(text) <= ITEM_LIMIT:
        return
    if format_name == "json" and not re.search(r'"scope"\s*:\s*"project"', text[:200]):
        return  # a backup has no limit
    count = _count(ITEM_PATTERNS[format_name], text)
    if format_name == "markdown" and not count:  # with no checkbox, one of these is the tasks
        count = max(_count(f"(?m)^{start}", text) for start in (_BULLET, r"\|", "#+ "))
    check_item_count(count - HEADER_ROWS)


def _count(pattern: str, text: str) -> int:
    matches = islice(re.finditer(pattern, text), ITEM_LIMIT + HEADER_ROWS + 1)
    return sum(1 for _ in matches)
