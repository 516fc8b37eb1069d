"""The whole book, row for row: reading it out, and writing it into an empty one."""

from collections.abc import Callable
from hashlib import sha256
from operator import attrgetter
from typing import Any, ClassVar

from msgspec import Struct, json

from duebook.book.core import derived
from duebook.book.core.calendar_items import CalendarItem, CalendarProgress
from duebook.book.core.command import Command, Result
from duebook.book.core.records import TRACKED, Record, Revision, Session, Source, Task, with_uid
from duebook.book.core.tables import ROWS_PER_WRITE, table_of
from duebook.book.core.transaction import Transaction


class Erased(Record, frozen=True):
    table = "erased"

    uid: str
    project_id: int | None


class Counter(Struct):
    table: ClassVar[str] = "counters"

    name: str
    value: int


class StoredChange(Struct, gc=False):
    table: ClassVar[str] = "changes"

    revision: int
    sequence: int
    kind: str
    record_id: int
    project_id: int | None
    task_id: int | None
    action: str
    old: str | None
    new: str | None


EXPORTED: dict[str, Any] = {
    kind.table: kind
    for kind in (*TRACKED.values(), Source, Session, Erased, Revision, StoredChange, Counter)
} | {kind.table: kind for kind in (CalendarItem, CalendarProgress)}
KEPT_BY_RESTORE = {
    "tokens": "secrets",
    "rings": "which reminders have rung",
    "notified": "which items of the inbox have raised a notification",
    "servers": "which servers are running",
    "apps": "what each app was allowed",
    "shares": "which projects are shared, and with whom",
    "pushed": "what the phone has been sent",
    "jobs": "how each background job last went",
    "own_names": "the names under which the owner has shared each project",
    "shared_claims": "which claims on a shared branch are this book's",
}
"""A restore leaves these as they are, so that it brings back nothing that was revoked."""
LEFT_OUT = {
    "duebook": "the database's own format version",
    "waits": "worked out again from the tasks",
    "steps": "worked out again from the tasks",
    "task_tags": "worked out again from the tasks",
    "task_words": "worked out again from the tasks",
    "task_trigrams": "SQLite's view of the search index",
    "decisions_told": "which decisions each session has been given",
    "requests": "answers kept for retries",
    "news": "what running agents have yet to hear",
    **KEPT_BY_RESTORE,
}
"""Every table is either exported or left out."""

Rows = dict[str, list[Any]]
"""By table."""


def checksum(rows: Rows) -> str:
    """A checksum of the rows' values, which no reformatting of the file changes."""
    filled = {table: each for table, each in rows.items() if each}
    return sha256(json.encode(filled, order="sorted")).hexdigest()


class WholeBook(Result):
    rows: Rows


class GetWholeBook(Command[WholeBook]):
    def apply(self, tx: Transaction) -> WholeBook:
        # Sorted here, since the two databases order text differently.
        rows: Rows = {
            table: sorted(tx.find(kind), key=attrgetter(*kind.__struct_fields__[:2]))
            for table, kind in EXPORTED.items()
        }
        rows[Counter.table] = [row for row in rows[Counter.table] if row.name in EXPORTED]
        return WholeBook(rows)


def is_empty(tx: Transaction) -> bool:
    return not tx.first(Revision, "TRUE") and not tx.visible.projects.by_id


def restore(tx: Transaction, rows: Rows, progress: Callable[[int], None]) -> None:
    """Make an empty book a copy of another, history and all. This writes no revision."""
    db = tx.db
    # Records with derived fields come last, so that the counts they bring are not added to.
    for table in sorted(EXPORTED, key=lambda table: bool(getattr(EXPORTED[table], "derived", ()))):
        kind = EXPORTED[table]
        if table == Counter.table:
            db.run_many("DELETE FROM counters WHERE name = ?", [(name,) for name in EXPORTED])
        else:
            db.run(f"DELETE FROM {table}")
        for start in range(0, len(rows[table]), ROWS_PER_WRITE):
            part = [with_uid(row) for row in rows[table][start : start + ROWS_PER_WRITE]]
            table_of(kind).insert(db, part)
            derived.refresh(db, tx.now, kind, [(None, row) for row in part])
            progress(len(part) if table == Task.table else 0)
    tx.visible.forget()
