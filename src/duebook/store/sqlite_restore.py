"""Putting another SQLite file's pages in a book's place, while other processes have it open."""

from collections.abc import Generator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import apsw

from duebook.common.errors import Code, Refusal
from duebook.store.backup_folder import DAMAGED, BackupFolder
from duebook.store.base import migrations
from duebook.store.snapshots import DAMAGE, Snapshots, check_pages, copy_pages, read_only
from duebook.store.sqlite import SqliteStore, format_version
from duebook.store.sqlite_connection import connect

MAGIC = b"SQLite format 3\0"


def copy_backup(file: Path, scratch: Path) -> None:
    """Copy a snapshot to where it can be worked on, or refuse it."""
    try:
        with closing(read_only(file)) as source:
            version = format_version(source, file)
            if not version:
                raise Refusal(Code.BAD_FILE, "It is a database, but not a duebook backup.")
            if version > max(migrations()):
                raise Refusal(
                    Code.NEWER_BOOK, "A newer duebook wrote it. Upgrade duebook to restore it."
                )
            copy_pages(source, scratch)
        check_pages(scratch)
        _repair_indexes(scratch)
    except DAMAGE:
        raise Refusal(
            Code.BAD_FILE, "It is damaged. Pick another from `duebook backup list`."
        ) from None


def _repair_indexes(path: Path) -> None:
    """Rebuild the indexes if they disagree with their tables, which `check_pages` does not see."""
    with closing(connect(path)) as db:
        with suppress(apsw.CorruptError):
            if db.execute("PRAGMA integrity_check(1)").fetchall() == [("ok",)]:
                return
        db.execute("REINDEX; INSERT INTO task_words (task_words) VALUES ('rebuild')")
        if db.execute("PRAGMA integrity_check(1)").fetchall() != [("ok",)]:
            raise apsw.CorruptError


def counters_of_snapshots(folder: BackupFolder) -> list[dict[str, int]]:
    """The last ids that each readable snapshot knows of."""
    found: list[dict[str, int]] = []
    for backup in folder.backups():
        with suppress(apsw.Error), closing(read_only(Path(backup.path))) as db:
            found.append(dict(db.execute("SELECT name, value FROM counters")))
    return found


def set_aside_if_unopenable(book: str) -> Path | None:
    """Move a file that is too damaged to open into the folder of backups, and say where."""
    path = Path(book).resolve()
    try:
        with closing(SqliteStore(book)) as store, store.transaction(write=True):
            return None
    except Refusal as refusal:
        if not isinstance(refusal.__cause__, DAMAGE):
            raise
    return path.rename(BackupFolder.beside(path).new_path(f"{DAMAGED}.db"))


def save_replaced(book: str) -> Path:
    """A snapshot of the book or, if it is damaged, a copy that is not listed among them."""
    try:
        return Snapshots(book).take("before-restore")
    except DAMAGE:
        return Snapshots(book).take(DAMAGED, check=False)


@contextmanager
def replacing(book: str, scratch: Path) -> Generator[None]:
    """Keep writers out of the book, and at the end give it the pages of `scratch`.

    It is one transaction on the same file, so other connections see it as any other write.
    """
    with closing(SqliteStore(book)) as target, closing(SqliteStore(str(scratch))) as source:
        connection = target.connection
        with connection.in_use, source.connection.in_use:
            with connection.db.backup("main", source.connection.db, "main") as backup:
                backup.step(0)  # takes the write lock
                yield
                backup.step()
            if not connection.is_current():
                raise Refusal(Code.STORAGE, "The book's file was replaced meanwhile. Try again.")
            connection.note_base()
