"""Finding records and numbering new ones, inside one database transaction."""

from collections.abc import Collection
from typing import Any

from duebook.book.core.records import PARENT_OF, Project, Record
from duebook.book.core.tables import R, rows_among, table_of
from duebook.store.base import Store

USED_NUMBERS = "task numbers before the last restore"
"""The counter up to which any number may have been a task's."""


class RecordStore:
    """Knows no caller and keeps no history. `Transaction` adds both."""

    def __init__(self, db: Store) -> None:
        self.db = db
        self._last_ids: dict[str, int] = {}
        self._projects_of: dict[tuple[type[Record], int], int | None] = {}

    def find(self, kind: type[R], where: str = "TRUE", *parameters: Any) -> list[R]:
        table = table_of(kind)
        return table.records(self.db.rows(f"{table.select} WHERE {where}", *parameters))

    def first(self, kind: type[R], where: str, *parameters: Any) -> R | None:
        return next(iter(self.find(kind, f"{where} LIMIT 1", *parameters)), None)

    def get(self, kind: type[R], record_id: int | None) -> R | None:
        return None if record_id is None else self.first(kind, "id = ?", record_id)

    def among(self, kind: type[R], values: Collection[Any], column: str = "id") -> list[R]:
        """The records whose `column` is one of `values`, sorted by id."""
        table = table_of(kind)
        rows = rows_among(self.db, f"{table.select} WHERE {column} IN ({{}})", values)
        return table.records(sorted(rows))

    def project_of(self, record: Record) -> int | None:
        """The project that a record belongs to, or None for what is the person's own."""
        if isinstance(record, Project):
            return record.id
        parent = PARENT_OF.get(type(record))
        if parent is None:
            return None
        parent_id = getattr(record, parent.column)
        if parent.kind is Project:
            return parent_id
        key = (parent.kind, parent_id)
        if key not in self._projects_of:
            found = self.get(*key)
            self._projects_of[key] = found and self.project_of(found)
        return self._projects_of[key]

    def last_id(self, kind: type[Record]) -> int:
        if kind.table not in self._last_ids:
            stored = self.db.value("SELECT value FROM counters WHERE name = ?", kind.table)
            self._last_ids[kind.table] = stored or 0
        return self._last_ids[kind.table]

    def new_id(self, kind: type[Record]) -> int:
        self._last_ids[kind.table] = self.last_id(kind) + 1
        return self._last_ids[kind.table]

    def skip_ids(self, kind: type[Record], up_to: int) -> None:
        self._last_ids[kind.table] = max(self.last_id(kind), up_to)

    def return_id(self, kind: type[Record], record_id: int) -> None:
        """Give back an id that nobody has seen, if it was the last one taken."""
        if self._last_ids.get(kind.table) == record_id:
            self._last_ids[kind.table] -= 1

    def save_counters(self) -> None:
        self.db.run_many(
            "INSERT INTO counters VALUES (?, ?) "
            "ON CONFLICT (name) DO UPDATE SET value = excluded.value",
            self._last_ids.items(),
        )

    def latest_revision(self) -> int:
        return self.db.value("SELECT max(id) FROM revisions") or 0
