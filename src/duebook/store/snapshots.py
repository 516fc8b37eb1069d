"""Checked copies of a SQLite book, made through SQLite's backup API while others write."""

import errno
import os
from collections.abc import Generator
from contextlib import closing, contextmanager, suppress
from datetime import UTC, date, datetime
from pathlib import Path
from typing import Any

import apsw

from duebook.common.files import UNFINISHED, replacing
from duebook.store.backup_folder import DAILY, Backup, BackupFolder
from duebook.store.base import BUSY_SECONDS
from duebook.store.sqlite_connection import Connection, connect, file_lock

DAMAGE = (apsw.CorruptError, apsw.NotADBError)
SPARE_BYTES = 16 * 1024 * 1024
"""What a snapshot leaves free on the disk, for the writes that go on meanwhile."""


def read_only(path: Path) -> Any:
    """Open a file that may be a book, and leave nothing beside it."""
    path = path.resolve()  # the log is beside the file, not beside a link to it
    has_log = Path(f"{path}-wal").exists()
    address = path.as_uri() + ("" if has_log else "?immutable=1")
    return apsw.Connection(address, flags=apsw.SQLITE_OPEN_READONLY | apsw.SQLITE_OPEN_URI)


def copy_pages(source: Any, target: Path) -> None:
    """Copy one consistent state of an open database into an empty file, to stand alone."""
    with closing(connect(target)) as copy:
        # It is of no use until it is whole, and then it is synced once.
        copy.execute("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF").fetchall()
        with copy.backup("main", source, "main") as backup:
            backup.step()
    with target.open("r+b") as file:
        file.seek(18)  # the header's two marks of WAL mode, in which even a reader adds files
        file.write(b"\1\1")


def check_pages(path: Path) -> None:
    """Raise one of `DAMAGE` unless each table and index is well formed.

    The words in the search index are left out: they take six times as long as all the rest, and
    a restore can work them out again.
    """
    with closing(read_only(path)) as db:
        tables = db.execute("SELECT name FROM sqlite_schema WHERE type = 'table' AND rootpage")
        for (table,) in tables.fetchall():
            (verdict,) = db.execute("SELECT * FROM pragma_quick_check(?)", [table]).fetchone()
            if verdict != "ok":
                raise apsw.CorruptError(verdict)


class Snapshots:
    """The snapshots of the book at one path. Methods raise `OSError` and `apsw.Error`."""

    def __init__(self, book: str) -> None:
        self._book = book
        self.folder = BackupFolder.beside(Path(book))

    def write(self, target: Path, *, check: bool = True) -> None:
        if target.exists() and not target.is_file():
            raise OSError(errno.EINVAL, "it is not a regular file")
        self._require_space(target.parent)
        with replacing(target) as unfinished:
            source = Connection(self._book)
            with source.in_use:
                try:
                    source.follow()
                    copy_pages(source.db, unfinished)
                finally:
                    source.close(checkpoint=False)
            if check:
                check_pages(unfinished)

    def take(self, reason: str, *, check: bool = True) -> Path:
        with self._alone(BUSY_SECONDS):
            path = self.folder.new_path(f"{reason}.db")
            self.write(path, check=check)
        return path

    def take_daily(self, wait_seconds: float) -> None:
        """Take today's snapshot unless it is there, and then remove those that have aged out."""
        with self._alone(wait_seconds):
            if not self.folder.has_daily(date.today()):
                self.write(self.folder.new_path(f"{DAILY}.db"))
                self.folder.prune()

    def catch_up(self, wait_seconds: float) -> None:
        """Take the snapshot that the last write should have, and see that the next one can be."""
        last_write = date.fromtimestamp(Path(self._book).stat().st_mtime)
        if not self.folder.has_daily(last_write):
            self.take_daily(wait_seconds)
        self._require_space(self.folder.create())
        if not os.access(self.folder.path, os.W_OK):
            raise OSError(errno.EACCES, os.strerror(errno.EACCES))

    def newest_good(self, among: list[Backup] | None = None) -> Backup | None:
        now = datetime.now(UTC)
        # One that is dated ahead was made while the clock was wrong, and may be of any age.
        for backup in sorted(among or self.folder.backups(), key=lambda each: each.at > now):
            with suppress(OSError, apsw.Error):
                if Path(backup.path).stat().st_size:
                    check_pages(Path(backup.path))
                    return backup
        return None

    def advice(self, among: list[Backup] | None = None) -> str:
        """The way out of a damaged or missing book."""
        from shlex import join

        newest = self.newest_good(among)
        if newest is None:
            return (
                "It has no good snapshot. Save what can still be read with `duebook export "
                "--format csv`, or put a backup of your own back with `duebook backup restore`."
            )
        command = join(["duebook", "backup", "restore", newest.path, "--db", self._book])
        return f"Its newest good snapshot is of {newest.at:%Y-%m-%d %H:%M}. Restore it: `{command}`"

    def _require_space(self, folder: Path) -> None:
        from shutil import disk_usage  # slow to import, and most commands take no snapshot

        if disk_usage(folder).free < Path(self._book).stat().st_size + SPARE_BYTES:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    @contextmanager
    def _alone(self, wait_seconds: float) -> Generator[None]:
        """Be the only one who writes a snapshot, so that any unfinished one was left by a kill."""
        with file_lock(self.folder.create() / ".lock", wait_seconds):
            for unfinished in self.folder.path.glob(f"*{UNFINISHED}"):
                unfinished.unlink()
            yield
