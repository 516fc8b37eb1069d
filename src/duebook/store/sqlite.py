"""The default store: one SQLite file that any number of processes share."""

import time
import weakref
from collections.abc import Iterable, Sequence
from contextlib import suppress
from datetime import date
from pathlib import Path
from threading import Thread
from typing import Any

import apsw

from duebook.common.errors import Code, Refusal, UnknownOutcome
from duebook.common.files import UNFINISHED
from duebook.store.base import BUSY_SECONDS, Read, Row, Store, busy, migrations
from duebook.store.snapshots import DAMAGE, Snapshots
from duebook.store.sqlite_connection import Connection, wait_until_still

APPLICATION_ID = int.from_bytes(b"duek")
SMALLEST_DATABASE = 512
POLL_SECONDS = 0.04
SCRUB_MILLISECONDS = 3000
SNAPSHOT_CHECK_MILLISECONDS = 60_000
"""The first write of each minute looks for the day's snapshot."""
REPLACED = "was replaced or deleted during this call"
UNWRITABLE = (
    "cannot be written. Check the permissions of the file and of its folder, "
    "and of any -wal and -shm files beside it"
)
CAUSES: dict[type[Exception], str] = {
    apsw.FullError: "cannot grow, because the disk is full. Free some space and try again",
    apsw.IOError: "could not be read or written. Check that the disk has space and try again",
    apsw.ReadOnlyError: UNWRITABLE,
    apsw.CantOpenError: UNWRITABLE,
    PermissionError: UNWRITABLE,
}


def unusable(book: str, error: Exception) -> Refusal:
    cause = CAUSES.get(type(error), f"could not be used: {error}")
    return Refusal(Code.STORAGE, f"The book at {book} {cause}.")


def format_version(db: Any, path: Path) -> int | None:
    """The format version of a book, 0 for an empty file, and None for anything else."""
    application, version, tables = db.execute(
        "SELECT application_id, user_version, (SELECT count(*) FROM sqlite_schema) "
        "FROM pragma_application_id, pragma_user_version"
    ).fetchall()[0]
    if application == APPLICATION_ID:
        return version
    # SQLite takes a very short file for an empty database, and would overwrite it.
    if 0 < path.stat().st_size < SMALLEST_DATABASE:
        raise apsw.NotADBError
    return None if application or version or tables else 0


class SqliteStore(Store):
    dialect = "sqlite"
    errors = (apsw.Error, OSError)
    damage = DAMAGE
    keeps_snapshots = True

    def __init__(self, path: str) -> None:
        super().__init__()
        self.name = path
        self._needs_scrub = False
        self._connection: Connection | None = None
        self._has_connected = False
        self._data_version: int | None = None
        self._is_scratch = path.endswith(UNFINISHED)
        self._snapshot_checked: int | None = None
        self._snapshot_thread: Thread | None = None

    @property
    def connection(self) -> Connection:
        return self._connection or self._connect()

    def rows(self, sql: str, *parameters: Any) -> list[Row]:
        return self.connection.db.execute(sql, parameters).fetchall()

    def run_many(self, sql: str, rows: Iterable[Sequence[Any]]) -> None:
        if rows:
            self.connection.db.executemany(sql, rows)

    def commit(self) -> None:
        connection = self.connection
        if not connection.has_same_file():
            raise Refusal(Code.STORAGE, f"The book at {self.name} {REPLACED}. Try again.")
        self.run("COMMIT")
        if not connection.is_current():
            raise UnknownOutcome(
                Code.OUTCOME_UNKNOWN,
                f"The book at {self.name} {REPLACED}, so the change may be missing. "
                "Read the book before you try again.",
            )
        connection.note_base()
        if self._needs_scrub:
            self.scrub()
        if self.now // SNAPSHOT_CHECK_MILLISECONDS != self._snapshot_checked:
            with suppress(apsw.Error, RuntimeError):  # the write itself is saved
                self._start_daily_snapshot()

    def is_free(self) -> bool:
        return bool(self._connection and self._connection.is_free())

    def scrub(self) -> None:
        """Truncate the write-ahead log. If a reader blocks that, later writes retry at once."""
        wait = 0 if self._needs_scrub else SCRUB_MILLISECONDS
        with self._in_use:
            if self.connection.is_current():
                self._needs_scrub = not self.connection.checkpoint(wait)

    def has_snapshots(self) -> bool:
        return bool(Snapshots(self.name).folder.backups())

    def close(self) -> None:
        if self._snapshot_thread:
            self._snapshot_thread.join()
        self._disconnect()

    def _disconnect(self) -> None:
        if self._connection:
            self._connection.close()
            self._finalizer.detach()
        self._connection = self._data_version = None

    def _start_daily_snapshot(self) -> None:
        """In a thread, which the process waits for before it exits, but the write does not."""
        # A snapshot of a book with nothing in it yet would only hide the ones that matter.
        if self._is_scratch or not self.value("SELECT 1 FROM counters WHERE name = 'revisions'"):
            return
        self._snapshot_checked = self.now // SNAPSHOT_CHECK_MILLISECONDS
        snapshots = Snapshots(self.name)
        is_running = self._snapshot_thread and self._snapshot_thread.is_alive()
        if not is_running and not snapshots.folder.has_daily(date.today()):
            thread = Thread(target=_try_daily_snapshot, args=[snapshots], daemon=False)
            thread.start()
            self._snapshot_thread = thread

    def _drop_replaced_file(self) -> None:
        if self._connection and not self._connection.is_current():
            self._disconnect()
            wait_until_still(Path(self.name))

    def _is_gone(self) -> bool:
        return not self._connection and self._has_connected and not Path(self.name).exists()

    def _begin(self, write: bool, first_reads: Sequence[Read]) -> int:
        self._drop_replaced_file()
        # A read leaves the place free for the file that someone may be about to put there.
        if not write and self._is_gone():
            advice = Snapshots(self.name).advice()
            raise Refusal(
                Code.STORAGE,
                f"The book at {self.name} is gone, and a write would start a new one. {advice}",
            )
        version = self.value(f"BEGIN {'IMMEDIATE' if write else ''}; PRAGMA user_version")
        self.now = time.time_ns() // 1_000_000
        return version

    def _roll_back(self) -> None:
        if self.connection.db.in_transaction:
            self.run("ROLLBACK")

    def _wait_for_change(self, seconds: float) -> bool:
        # SQLite cannot notify other processes of a commit, but polling costs microseconds.
        deadline = time.monotonic() + seconds
        while not self._has_changed():
            if time.monotonic() > deadline:
                return False
            time.sleep(POLL_SECONDS)
        return True

    def _has_changed(self) -> bool:
        with self._in_use:
            self._drop_replaced_file()
            if self._is_gone():
                return False
            before, self._data_version = self._data_version, self.value("PRAGMA data_version")
            return self._data_version != before

    def _as_refusal(self, error: Exception) -> Refusal:
        if isinstance(error, apsw.BusyError):
            return busy()
        if isinstance(error, DAMAGE):
            snapshots = Snapshots(self.name)
            if isinstance(error, apsw.NotADBError) and not snapshots.folder.backups():
                return self._not_a_book()
            message = f"The book at {self.name} is damaged. {snapshots.advice()}"
            return Refusal(Code.STORAGE, message, damaged=True)
        return unusable(self.name, error)

    def _connect(self) -> Connection:
        path = Path(self.name)
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        connection = self._connection = Connection(self.name, self._in_use)
        # For a book that nobody closes, and at exit.
        self._finalizer = weakref.finalize(self, connection.close_if_free)
        try:
            version = format_version(connection.db, path)
            if version is None:
                raise self._not_a_book()
            self._refuse_newer(version)
            self.run(
                "PRAGMA synchronous = FULL; PRAGMA secure_delete = ON;"
                "PRAGMA temp_store = MEMORY; PRAGMA journal_size_limit = 8388608"
            )
            if version == 0:
                with suppress(PermissionError):  # a shared file that someone else made
                    path.chmod(0o600)
            self._switch_to_wal()
            connection.follow()
            if version < max(migrations()):
                self._migrate()
        except BaseException:
            self._disconnect()
            raise
        self._has_connected = True
        return connection

    def _switch_to_wal(self) -> None:
        # This switch ignores the busy timeout.
        deadline = time.monotonic() + BUSY_SECONDS
        while True:
            try:
                self.run("PRAGMA journal_mode = WAL")
                return
            except apsw.BusyError:
                if time.monotonic() > deadline:
                    raise
                time.sleep(0.01)

    def _migrate(self) -> None:
        # Another process may have got there first, so read the version again under the lock.
        version = self.value("BEGIN IMMEDIATE; PRAGMA user_version")
        script = self._upgrade_script(version)
        if 0 < version < max(migrations()) and not self._is_scratch:
            with suppress(apsw.Error, OSError):  # the upgrade is one transaction anyway
                Snapshots(self.name).take("before-upgrade")
        self.run(
            f"{script}\nPRAGMA application_id = {APPLICATION_ID};"
            f"PRAGMA user_version = {max(migrations())}; COMMIT"
        )
        self.connection.note_base()


def _try_daily_snapshot(snapshots: Snapshots) -> None:
    # Another process is at it, or it cannot be made. A later write tries again, as does `doctor`.
    with suppress(apsw.Error, OSError):
        snapshots.take_daily(wait_seconds=0)
