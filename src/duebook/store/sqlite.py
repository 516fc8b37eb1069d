"""The default store: one SQLite file that any number of processes share."""

import time
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import apsw

from duebook.common.errors import Code, Refusal
from duebook.store.base import BUSY_SECONDS, Row, Store, migrations

APPLICATION_ID = int.from_bytes(b"duek")
SMALLEST_DATABASE = 512
POLL_SECONDS = 0.04
SCRUB_MILLISECONDS = 3000
UNWRITABLE = "cannot be written. Check the permissions of the file and of its folder"
CAUSES: dict[type[Exception], str] = {
    apsw.BusyError: f"stayed locked by another program for {BUSY_SECONDS} seconds. Try again",
    apsw.FullError: "cannot grow, because the disk is full. Free some space and try again",
    apsw.IOError: "could not be read or written. Check that the disk has space and try again",
    apsw.CorruptError: "is damaged. Restore it from a backup",
    apsw.ReadOnlyError: UNWRITABLE,
    apsw.CantOpenError: UNWRITABLE,
    PermissionError: UNWRITABLE,
}


class SqliteStore(Store):
    dialect = "sqlite"
    errors = (apsw.Error, OSError)
    keeps_snapshots = True

    def __init__(self, path: str) -> None:
        self.name = path
        self._needs_scrub = False
        self._connection: apsw.Connection | None = None
        self._data_version: int | None = None

    @property
    def _db(self) -> Any:  # apsw's type for values is unknown before Python 3.12
        return self._connection or self._connect()

    def rows(self, sql: str, *parameters: Any) -> list[Row]:
        return self._db.execute(sql, parameters).fetchall()

    def run_many(self, sql: str, rows: Iterable[Sequence[Any]]) -> None:
        self._db.executemany(sql, rows)

    def commit(self) -> None:
        self.run("COMMIT")
        if self._needs_scrub:
            self.scrub()

    def scrub(self) -> None:
        """Truncate the write-ahead log. If a reader blocks that, later writes retry at once."""
        self._db.set_busy_timeout(0 if self._needs_scrub else SCRUB_MILLISECONDS)
        self._needs_scrub = True
        with suppress(apsw.Error):  # the write itself is saved
            self._needs_scrub = bool(self.value("PRAGMA wal_checkpoint(TRUNCATE)"))
        self._db.set_busy_timeout(BUSY_SECONDS * 1000)

    def close(self) -> None:
        if self._connection:
            self._connection.close(force=True)
        self._connection = self._data_version = None

    def _begin(self, write: bool) -> int:
        version = self.value(f"BEGIN {'IMMEDIATE' if write else ''}; PRAGMA user_version")
        self.now = time.time_ns() // 1_000_000
        return version

    def _roll_back(self) -> None:
        if self._db.in_transaction:
            self.run("ROLLBACK")

    def _wait_for_change(self, seconds: float) -> bool:
        # SQLite cannot notify other processes of a commit, but polling costs microseconds.
        deadline = time.monotonic() + seconds
        while (version := self.value("PRAGMA data_version")) == self._data_version:
            if time.monotonic() > deadline:
                return False
            time.sleep(POLL_SECONDS)
        self._data_version = version
        return True

    def _as_refusal(self, error: Exception) -> Refusal:
        if isinstance(error, apsw.NotADBError):
            return self._not_a_book()
        cause = CAUSES.get(type(error), f"could not be used: {error}")
        return Refusal(Code.STORAGE, f"The book at {self.name} {cause}.")

    def _connect(self) -> apsw.Connection:
        path = Path(self.name)
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        db = self._connection = apsw.Connection(self.name, statementcachesize=256)
        try:
            db.set_busy_timeout(BUSY_SECONDS * 1000)
            # Closing would checkpoint, and so change, a database that is not ours.
            db.config(apsw.SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1)
            version = self._format_version(path)
            db.config(apsw.SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 0)
            self.run(
                "PRAGMA synchronous = FULL; PRAGMA fullfsync = ON; PRAGMA secure_delete = ON;"
                "PRAGMA temp_store = MEMORY; PRAGMA journal_size_limit = 8388608"
            )
            if version == 0:
                with suppress(PermissionError):  # a shared file that someone else made
                    path.chmod(0o600)
            self._switch_to_wal()
            if version < max(migrations()):
                self._migrate()
        except BaseException:
            self.close()
            raise
        return db

    def _format_version(self, path: Path) -> int:
        """The format version of a book, or 0 for an empty file. Anything else is refused."""
        ((application, version, tables),) = self.rows(
            "SELECT application_id, user_version, (SELECT count(*) FROM sqlite_schema) "
            "FROM pragma_application_id, pragma_user_version"
        )
        if application != APPLICATION_ID:
            is_in_use = application or version or tables
            # SQLite takes a very short file for an empty database, and would overwrite it.
            if is_in_use or 0 < path.stat().st_size < SMALLEST_DATABASE:
                raise self._not_a_book()
        self._refuse_newer(version)
        return version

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
        script = self._upgrade_script(self._begin(write=True))
        self.run(
            f"{script}\nPRAGMA application_id = {APPLICATION_ID};"
            f"PRAGMA user_version = {max(migrations())}; COMMIT"
        )
