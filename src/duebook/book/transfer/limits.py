"""How much one import may hold, so that it cannot keep other writers out past their wait."""

from collections.abc import Sequence

from duebook.book.transfer.imported_task import ImportedTask, describe
from duebook.common.errors import Code, Refusal

ITEM_LIMIT = 200_000
"""Tasks, notes and events together."""
LINK_LIMIT = 400_000
LIST_LIMIT = 5_000
TEXT_LIMIT = 40_000_000
"""Characters in tasks and notes, all of which go into the search index."""


def check_count(count: int, limit: int, what: str) -> None:
    if count > limit:
        raise Refusal(
            Code.TOO_MANY,
            f"It has over {limit:,} {what}, which is the limit for one import. Split it.",
            limit=limit,
        )


def check_item_count(count: int) -> None:
    check_count(count, ITEM_LIMIT, "tasks, notes and events")


def check_import_size(entries: Sequence[ImportedTask], events: int = 0, lists: int = 0) -> None:
    check_item_count(len(entries) + sum(len(entry.notes) for entry in entries) + events)
    check_count(sum(len(entry.after) for entry in entries), LINK_LIMIT, "dependencies")
    check_count(max(lists, len({entry.list_name for entry in entries})), LIST_LIMIT, "lists")
    check_count(sum(map(_characters, entries)), TEXT_LIMIT, "characters of text")


def _characters(entry: ImportedTask) -> int:
    notes = (note.text for note in entry.notes)
    return sum(map(len, (entry.text, describe(entry.description, entry.extra), *notes)))
