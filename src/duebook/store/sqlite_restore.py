"""Putting another SQLite file's pages in a book's place, while other processes have it open."""

from collections.abc import Generator, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

import apsw

from duebook.common.errors import Code, Refusal
from duebook.store.backup_folder import DAMAGED, Backup, BackupFolder
from duebook.store.base import migrations
from duebook.store.snapshots import DAMAGE, Snapshots, check_pages, copy_pages, read_only
from duebook.store.sqlite import SqliteStore, format_version, unusable
from duebook.store.sqlite_connection import connect

MAGIC = b"SQLite format 3\0"
ALL_PAGES = -1


def copy_backup(file: Path, scratch: Path) -> None:
    """Copy a snapshot to where it can be worked on, or refuse it."""
    try:
        _check_format(file)
        with closing(read_only(file)) as source:
            copy_pages(source, scratch)
        check_pages(scratch)
        _repair_indexes(scratch)
    except DAMAGE:
        raise Refusal(
            Code.BAD_FILE, "It is damaged. Pick another from `duebook backup list`."
        ) from None


def _check_format(file: Path) -> None:
    unreadable = Refusal(
        Code.BAD_FILE,
        "A snapshot cannot be read from there. Copy it to a folder of yours, with any -wal file "
        "beside it, and restore the copy.",
    )
    if not file.is_file():
        raise unreadable
    try:
        with closing(read_only(file)) as source:
            version = format_version(source, file)
    except (apsw.CantOpenError, apsw.ReadOnlyError):
        raise unreadable from None
    if not version:
        raise Refusal(Code.BAD_FILE, "It is a database, but not a duebook backup.")
    if version > max(migrations()):
        raise Refusal(Code.NEWER_BOOK, "A newer duebook wrote it. Upgrade duebook to restore it.")


def _repair_indexes(path: Path) -> None:
    """Rebuild the indexes if they disagree with their tables, which `check_pages` does not see."""
    with closing(connect(path)) as db:
        with suppress(apsw.CorruptError):
            if db.execute("PRAGMA integrity_check(1)").fetchall() == [("ok",)]:
                return
        db.execute("REINDEX; INSERT INTO task_words (task_words) VALUES ('rebuild')")
        if db.execute("PRAGMA integrity_check(1)").fetchall() != [("ok",)]:
            raise apsw.CorruptError


def snapshot_ends(folder: BackupFolder) -> Iterator[tuple[Backup, dict[str, int], int | None]]:
    """Each readable snapshot, newest first, with its counters and its last revision's time."""
    for backup in folder.backups():
        with suppress(apsw.Error), closing(read_only(Path(backup.path))) as db:
            counters = dict(db.execute("SELECT name, value FROM counters"))
            at = None
            with suppress(*DAMAGE):
                query = "SELECT at FROM revisions WHERE id = ?"
                at = db.execute(query, [counters.get("revisions")]).get
            yield backup, counters, at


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
                _copy(backup, 0, book)  # takes the write lock
                yield
                _copy(backup, ALL_PAGES, book)
            if not connection.is_current():
                raise Refusal(Code.STORAGE, "The book's file was replaced meanwhile. Try again.")
            connection.note_base()


def _copy(backup: Any, pages: int, book: str) -> None:
    try:
        backup.step(pages)
    except (apsw.FullError, apsw.IOError, apsw.ReadOnlyError) as error:
        raise unusable(book, error) from None
