"""Checking that the book is undamaged, and that what it derives matches its tasks."""

from pathlib import Path

from duebook.book.core.command import Command, Result
from duebook.book.core.transaction import Transaction
from duebook.book.tasks.dependencies import OPEN
from duebook.common.text import one_line

_IN_LIST = "SELECT count(*) FROM tasks WHERE list_id = lists.id AND"
FAULTS = {
    "Lists whose counts are wrong": f"lists WHERE open_count <> ({_IN_LIST} {OPEN}) "
    f"OR done_count <> ({_IN_LIST} done AND NOT archived) "
    f"OR archived_count <> ({_IN_LIST} archived)",
    "Tasks in no list": "tasks WHERE NOT EXISTS (SELECT 1 FROM lists WHERE id = tasks.list_id)",
    "Tasks that search cannot find": "tasks WHERE NOT EXISTS "
    "(SELECT 1 FROM task_words WHERE rowid = tasks.id)",
}


def may_exist(address: str) -> bool:
    """False for a book whose file is not there yet, which even a read would create."""
    return "://" in address or Path(address).exists()


class IntegrityReport(Result):
    name: str
    """Where the book is, without any password."""
    tasks: int
    faults: list[str]


class CheckBook(Command[IntegrityReport]):
    def apply(self, tx: Transaction) -> IntegrityReport:
        db = tx.db
        pages = db.rows("PRAGMA integrity_check(5)") if db.dialect == "sqlite" else []
        faults = [one_line(message) for (message,) in pages if message != "ok"]
        for fault, rows in FAULTS.items():
            if count := db.value(f"SELECT count(*) FROM {rows}"):
                faults.append(f"{fault}: {count:,}")
        return IntegrityReport(db.name, db.value("SELECT count(*) FROM tasks"), faults)
