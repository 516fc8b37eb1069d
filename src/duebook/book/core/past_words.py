"""Which earlier values of a record a grant may read. `Visibility` says which records it sees."""

from typing import Any, cast

from msgspec import json, to_builtins

from duebook.book.core.records import Checklist, ChecklistItem, Event, Record
from duebook.book.core.transaction import Transaction
from duebook.book.core.visibility import IS_SHOWN

Fields = dict[str, Any] | None

WORDLESS = frozenset({"position", "priority", "status"})
"""The text fields that hold none of a person's words."""
OF_RECORD = "task_id IS NULL AND kind = ? AND record_id = ?"
"""Picks the history of a record that is no task or note, as its index spells it."""


class PastWords:
    """A record that has always been inside the grant shows its whole history.

    One that has ever been outside shows only the words that it has now. A note goes with its task,
    an item with its checklist, and a checklist with every task that it has been on.
    """

    def __init__(self, tx: Transaction) -> None:
        self._tx = tx
        self._answers: dict[tuple[object, ...], bool] = {}

    def are_readable(self, kind: type[Record], record_id: int, task_id: int | None) -> bool:
        if self._tx.caller.grant is None or kind is Event:
            return True
        if task_id:
            return self._all_granted("task_id = ?", task_id)
        if kind is ChecklistItem:
            checklist_id = self._checklist_of(record_id)
            return checklist_id is not None and self.are_readable(Checklist, checklist_id, None)
        if not self._all_granted(OF_RECORD, kind.table, record_id):
            return False
        tasks = self._values(Checklist, record_id, "task_id") if kind is Checklist else []
        return all(self._all_granted("task_id = ?", each) for each in tasks)

    def visible_now(self, kind: type[Record], record_id: int) -> Record | None:
        record = self._tx.get(kind, record_id)
        return record if record and self._tx.visible.shows(record) else None

    def _all_granted(self, where: str, *parameters: object) -> bool:
        if parameters not in self._answers:
            granted, values = self._tx.visible.granted_changes()
            query = f"SELECT 1 FROM changes WHERE {where} AND {IS_SHOWN} AND NOT {granted} LIMIT 1"
            self._answers[parameters] = not self._tx.db.rows(query, *parameters, *values)
        return self._answers[parameters]

    def _checklist_of(self, item_id: int) -> int | None:
        return next(iter(self._values(ChecklistItem, item_id, "checklist_id")), None)

    def _values(self, kind: type[Record], record_id: int, name: str) -> list[int]:
        """Each id that one field of a record has held."""
        rows = self._tx.db.rows(
            f'SELECT "new" FROM changes WHERE {OF_RECORD} AND "new" LIKE ?',
            *(kind.table, record_id, f'%"{name}":%'),
        )
        return [value for (new,) in rows if (value := json.decode(new).get(name))]


def without_past_words(fields: Fields, record: Record | None) -> Fields:
    """One side of a change, with None for each text that `record` does not have."""
    present: dict[str, Any] = to_builtins(record) if record else {}
    return fields and {
        name: value if value == present.get(name) or not _has_words(name, value) else None
        for name, value in fields.items()
    }


def _has_words(name: str, value: object) -> bool:
    if isinstance(value, list):
        return any(isinstance(each, str) for each in cast(list[object], value))
    return isinstance(value, str | dict) and value != "" and name not in WORDLESS
