"""Reading and writing records as rows. Nothing here knows a rule or keeps history."""

from collections.abc import Collection, Iterator, Sequence
from functools import cache
from itertools import compress
from operator import ne
from typing import Any, Generic, TypeVar, get_origin

from msgspec import json, structs

from duebook.book.core.records import Record
from duebook.store.base import Row, Store

R = TypeVar("R", bound=Record)
IDS_PER_QUERY = 500
ROWS_PER_WRITE = 5000
"""How much of a long write is done between two reports of its progress."""


def to_json(value: object) -> str:
    return json.encode(value).decode()


def placeholders(values: Collection[object]) -> str:
    """`?, ?, ?`, to stand in `IN (…)`."""
    return ", ".join("?" * len(values)) or "NULL"


def rows_among(db: Store, sql: str, values: Collection[Any], *before: Any) -> Iterator[Row]:
    """Run `sql`, in which `({})` stands for a list of `values` that may be very long.

    `before` holds the values of any other parameters, which must all come before that list.
    """
    for statement, part in _in_parts(sql, values):
        yield from db.rows(statement, *before, *part)


def run_among(db: Store, sql: str, values: Collection[Any]) -> None:
    """As `rows_among`, for a statement that gives no rows."""
    for statement, part in _in_parts(sql, values):
        db.run(statement, *part)


def _in_parts(sql: str, values: Collection[Any]) -> Iterator[tuple[str, list[Any]]]:
    pending = list(values)
    for start in range(0, len(pending), IDS_PER_QUERY):
        part = pending[start : start + IDS_PER_QUERY]
        yield sql.replace("({})", f"({placeholders(part)})"), part


class Table(Generic[R]):
    def __init__(self, kind: type[R]) -> None:
        self.kind = kind
        fields = structs.fields(kind)
        self.names = [field.name for field in fields]
        self._places = {name: place for place, name in enumerate(self.names)}
        self.columns = ", ".join(f'"{name}"' for name in self.names)
        self.select = f"SELECT {self.columns} FROM {kind.table}"
        self._flags = [n for n, field in enumerate(fields) if field.type is bool]
        self._nested = [
            n for n, field in enumerate(fields) if get_origin(field.type) in (list, dict)
        ]

    def records(self, rows: Sequence[Sequence[Any]]) -> list[R]:
        if not rows:
            return []
        if len(rows) == 1:
            return [self._record(rows[0])]
        # Converting whole columns keeps the loops in C.
        columns: list[Any] = list(zip(*rows, strict=True))
        for n in self._flags:
            columns[n] = map(bool, columns[n])
        for n in self._nested:
            columns[n] = json.decode(f"[{','.join(columns[n])}]")
        return list(map(self.kind, *columns))

    def insert(self, db: Store, records: Sequence[R]) -> None:
        db.insert_rows(self.kind.table, self.names, [self._row(record) for record in records])

    def update(self, db: Store, record: R, names: Collection[str]) -> None:
        row = self._row(record)
        stored = [row[self._places[name]] for name in names]
        assignments = ", ".join([f'"{name}" = ?' for name in names])
        db.run(f"UPDATE {self.kind.table} SET {assignments} WHERE id = ?", *stored, record.id)

    def differing(self, old: R, new: R) -> list[str]:
        """The names of the fields that differ."""
        return list(compress(self.names, map(ne, structs.astuple(old), structs.astuple(new))))

    def delete(self, db: Store, records: Sequence[R]) -> None:
        db.run_many(
            f"DELETE FROM {self.kind.table} WHERE id = ?", [(record.id,) for record in records]
        )

    def _record(self, row: Sequence[Any]) -> R:
        values = list(row)
        for n in self._flags:
            values[n] = bool(values[n])
        for n in self._nested:
            values[n] = json.decode(values[n])
        return self.kind(*values)

    def _row(self, record: R) -> Row:
        row = list(structs.astuple(record))
        for n in self._nested:
            row[n] = to_json(row[n])
        return tuple(row)


@cache
def _table(kind: type[Record]) -> Table[Any]:
    return Table(kind)


def table_of(kind: type[R]) -> Table[R]:
    return _table(kind)
