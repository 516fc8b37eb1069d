"""Finding the rows that a CSV's cells refer to: by any of their ids, their url or their title."""

import re
from typing import NamedTuple

from duebook.book.transfer.imported_task import ImportedTask
from duebook.common.text import name_key

NOTION_LINK = re.compile(r" \((https?://[^\s()]+|[^\s()]+\.(md|csv|html))\)")
"""What follows a title in one of Notion's relations."""


class References(NamedTuple):
    """A row's cells that name itself or others."""

    ids: list[str]
    parents: list[str] = []
    after: list[str] = []
    blocks: list[str] = []
    found_in: str = ""
    subtask: str = ""


def _key(name: str) -> str:
    return name_key(name[:400]).removeprefix("#")


class _Index:
    def __init__(self, rows: list[tuple[ImportedTask, References]]) -> None:
        self._by_id: dict[str, ImportedTask] = {}
        self._by_title: dict[str, ImportedTask] = {}
        for entry, references in reversed(rows):
            for name in filter(None, [*references.ids, entry.url]):
                self._by_id[_key(name)] = entry
            self._by_title[_key(entry.text)] = entry

    def saw(self, entry: ImportedTask) -> None:
        """Of the rows with one title, the nearest above is meant."""
        self._by_title[_key(entry.text)] = entry

    def find(self, name: str) -> ImportedTask | None:
        if not (key := _key(NOTION_LINK.sub("", name[:4000]))):
            return None
        # A spreadsheet saves the number 7 as 7.0 in a column that has blanks.
        by_id = self._by_id.get(key) or self._by_id.get(re.sub(r"[.,]0+$", "", key))
        return by_id or self._by_title.get(key)

    def names_in(self, cell: str) -> list[str]:
        """A cell has one title, or a list of ids or titles."""
        if self.find(cell):
            return [cell]
        names: list[str] = []
        for part in filter(None, map(str.strip, re.split(r"[,;|\n，、]", cell.strip("[]")))):
            words = part.split()
            is_list = not self.find(part) and any(map(self.find, words))
            names += [word for word in words if word not in ("and", "&")] if is_list else [part]
        return names


def link(rows: list[tuple[ImportedTask, References]]) -> None:
    """A dependency that is not found keeps its name, for the import to report."""
    if not any(each.parents or each.after or each.blocks or each.found_in for _, each in rows):
        return
    index = _Index(rows)
    for entry, references in rows:
        parents = (index.find(cell) for cell in references.parents)
        if parent := next((each for each in parents if each and each is not entry), None):
            entry.parent = parent.key
        elif references.parents:
            entry.extra["parent"] = references.parents
        for name in (name for cell in references.after for name in index.names_in(cell)):
            entry.after.append(other.key if (other := index.find(name)) else name)
        for name in (name for cell in references.blocks for name in index.names_in(cell)):
            if other := index.find(name):
                other.after.append(entry.key)
            else:
                entry.extra.setdefault("blocks", []).append(name)
        if references.found_in and (origin := index.find(references.found_in)):
            entry.found_in = origin.key
        index.saw(entry)
