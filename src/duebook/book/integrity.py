"""Checking that the book is undamaged, and that what it derives matches its tasks."""

from pathlib import Path

from duebook.book.core.command import Command, Result
from duebook.book.core.inherited import IS_BLOCKED
from duebook.book.core.records import OPEN
from duebook.book.core.transaction import Transaction
from duebook.book.invariants.loops import stored_loops
from duebook.common.text import one_line
from duebook.store.base import Store

_IN_LIST = "SELECT count(*) FROM tasks WHERE list_id = lists.id AND"
_STEP_STARTS = (
    'SELECT list_id, position, "group" FROM (SELECT list_id, position, "group", lag("group") '
    "OVER (PARTITION BY list_id ORDER BY position) AS previous FROM tasks WHERE NOT archived) "
    'AS listed WHERE previous IS NULL OR previous <> "group"'
)
_STORED_STEPS = "SELECT list_id, position, name FROM steps"
_IS_WITH_PARENT = (
    'whole.parent IS NULL AND whole.list_id = tasks.list_id AND whole."group" = tasks."group" '
    "AND substr(tasks.position, 1, length(whole.position) + 1) = whole.position || '.' "
    "AND (tasks.archived OR NOT whole.archived)"
)
FAULTS = {
    "Lists whose counts are wrong": f"lists WHERE open_count <> ({_IN_LIST} {OPEN}) "
    f"OR done_count <> ({_IN_LIST} done AND NOT archived) "
    f"OR archived_count <> ({_IN_LIST} archived)",
    "Tasks in no list": "tasks WHERE NOT EXISTS (SELECT 1 FROM lists WHERE id = tasks.list_id)",
    "Tasks that search cannot find": "tasks WHERE NOT EXISTS "
    "(SELECT 1 FROM task_words WHERE rowid = tasks.id)",
    "Tasks whose state is wrong": f"tasks WHERE blocked <> {IS_BLOCKED}",
    "Subtasks that are apart from their parent": "tasks WHERE parent IS NOT NULL AND NOT EXISTS "
    f"(SELECT 1 FROM tasks AS whole WHERE whole.id = tasks.parent AND {_IS_WITH_PARENT})",
    "Steps that are not recorded": f"({_STEP_STARTS} EXCEPT {_STORED_STEPS}) AS missing",
    "Steps that no task begins": f"({_STORED_STEPS} EXCEPT {_STEP_STARTS}) AS extra",
}
"""Each kind of fault, and the rows that have it."""


def may_exist(address: str) -> bool:
    """False for a book whose file is not there yet, which even a read would create."""
    return "://" in address or Path(address).exists()


class IntegrityReport(Result):
    name: str
    """Where the book is, without any password."""
    tasks: int
    faults: list[str]
    loops: list[str]
    """Tasks that wait for each other, which is no damage: a person can take a link out."""


class CheckBook(Command[IntegrityReport]):
    def apply(self, tx: Transaction) -> IntegrityReport:
        db = tx.db
        faults = _damaged_pages(db) if db.dialect == "sqlite" else []
        for fault, rows in FAULTS.items():
            if count := db.value(f"SELECT count(*) FROM {rows}"):
                faults.append(f"{fault}: {count:,}")
        tasks = db.value("SELECT count(*) FROM tasks")
        return IntegrityReport(db.name, tasks, faults, [] if faults else stored_loops(tx))


def _damaged_pages(db: Store) -> list[str]:
    # The check trusts what this connection last read of the search index, so read it afresh.
    db.rows("SELECT rowid FROM task_words LIMIT 1")
    messages = db.rows("PRAGMA integrity_check(5)")
    return [one_line(message) for (message,) in messages if message != "ok"]
