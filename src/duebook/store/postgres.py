"""The store for teams: the book's tables in one PostgreSQL schema."""

import time
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Any

import psycopg
from psycopg.conninfo import conninfo_to_dict
from psycopg.pq import TransactionStatus

from duebook.common.errors import Code, Refusal, UnknownOutcome
from duebook.common.text import one_line
from duebook.store.base import BUSY_SECONDS, Row, Store, busy, migrations

COPY_FROM_ROWS = 20
"""From about this many rows, COPY is quicker than inserting each."""
MIGRATION_LOCK = int.from_bytes(b"duebook")
VERSION_AND_TIME = (
    "SELECT version, (extract(epoch FROM clock_timestamp()) * 1000)::bigint FROM duebook"
)
# One lock for all writers, so that revisions commit in the order of their numbers.
BEGIN_WRITE = "BEGIN ISOLATION LEVEL READ COMMITTED; {}LOCK TABLE counters IN EXCLUSIVE MODE; "
# A channel spans the database, which may hold other books.
CHANNEL = "SELECT 'duebook_' || 'duebook'::regclass::oid"
# Each end notices a dead connection within half a minute, which releases its lock.
KEEPALIVES = {"keepalives_idle": 10, "keepalives_interval": 5, "keepalives_count": 3}
DEFAULTS = {"connect_timeout": 5, "client_encoding": "utf8", **KEEPALIVES}
SETTINGS = {
    "lock_timeout": f"{BUSY_SECONDS}s",
    "jit": "off",
    # A suspended process still answers keepalives. No import pauses for this long.
    "idle_in_transaction_session_timeout": "5min",
    **{f"tcp_{name}": value for name, value in KEEPALIVES.items()},
}
SET_UP = "".join(f"SET {name} = '{value}'; " for name, value in SETTINGS.items())
SET_UP_LOCALLY = SET_UP.replace("SET ", "SET LOCAL ")
POOLED_POLL_SECONDS = 0.5
BEGIN_READ = "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY; {}"


@lru_cache(maxsize=512)
def with_placeholders(sql: str) -> bytes:
    return sql.replace("%", "%%").replace("?", "%s").encode()


class PostgresStore(Store):
    dialect = "postgres"
    errors = (psycopg.Error,)

    def __init__(self, address: str) -> None:
        super().__init__()
        try:
            given = conninfo_to_dict(address)
        except psycopg.Error:
            # The driver's message would repeat the address, password and all.
            raise Refusal(
                Code.BAD_SETTING,
                "DUEBOOK_DB is not a valid address. Write it as postgresql://user@host/database.",
            ) from None
        self._options: dict[str, Any] = {**DEFAULTS, **given}
        self.name = f"PostgreSQL at {given.get('host', 'localhost')}/{given.get('dbname', '')}"
        self._connection: psycopg.Connection[Row] | None = None
        self._channel = ""
        self._is_pooled = False
        """A pooler such as PgBouncer may give each transaction another session."""

    @property
    def _db(self) -> psycopg.Connection[Row]:
        return self._connection or self._connect()

    def rows(self, sql: str, *parameters: Any) -> list[Row]:
        cursor = self._db.execute(with_placeholders(sql), parameters)
        return cursor.fetchall() if cursor.rownumber is not None else []

    def run_many(self, sql: str, rows: Iterable[Sequence[Any]]) -> None:
        rows = list(rows)
        if len(rows) == 1:  # the usual case, which a pipeline would make twice as slow
            self.run(sql, *rows[0])
        elif rows:
            self._db.cursor().executemany(with_placeholders(sql), rows)

    def insert_rows(self, table: str, columns: Sequence[str], rows: Sequence[Row]) -> None:
        if len(rows) < COPY_FROM_ROWS:
            super().insert_rows(table, columns, rows)
            return
        names = ", ".join(f'"{name}"' for name in columns)
        with self._db.cursor().copy(f"COPY {table} ({names}) FROM STDIN".encode()) as copy:
            for row in rows:
                copy.write_row(row)

    def commit(self) -> None:
        try:
            self._script(f"NOTIFY {self._channel}; COMMIT")
        except psycopg.OperationalError as error:
            raise UnknownOutcome(
                Code.OUTCOME_UNKNOWN,
                f"The connection to {self.name} was lost while saving, so the change may or may "
                "not have been saved. Read the book before you try again.",
            ) from error

    def scrub(self) -> None:
        """Dead rows are left to the server's own vacuum."""

    def close(self) -> None:
        if self._connection:
            self._connection.close()
        self._connection = None

    def _begin(self, write: bool) -> int:
        reused = self._connection
        try:
            return self._begin_once(write)
        except psycopg.Error:
            if not (reused and reused.closed):
                raise
            self.close()  # the server has restarted since the last call
            return self._begin_once(write)

    def _begin_once(self, write: bool) -> int:
        if self._connection is None:
            self._connect()
        begin = BEGIN_WRITE if write else BEGIN_READ
        script = begin.format(SET_UP_LOCALLY if self._is_pooled else "") + VERSION_AND_TIME
        version, self.now = self._script(script)[0]
        return version

    def _roll_back(self) -> None:
        if not self._db.closed and self._db.info.transaction_status != TransactionStatus.IDLE:
            # Not `rollback()`, which also throws away the prepared statements.
            self._db.pgconn.exec_(b"ROLLBACK")

    def _wait_for_change(self, seconds: float) -> bool:
        if self._connection is None:
            self._connect()
            if not self._is_pooled:
                self._script(f"LISTEN {self._channel}")
            return True  # a commit may have come before the LISTEN
        if self._is_pooled:  # no notification would arrive
            time.sleep(min(seconds, POOLED_POLL_SECONDS))
            return True
        return bool(list(self._db.notifies(timeout=seconds, stop_after=1)))

    def _as_refusal(self, error: Exception) -> Refusal:
        if isinstance(error, psycopg.errors.LockNotAvailable):
            return busy()
        cause = one_line(str(error).partition("\n")[0]).rstrip(".")
        return Refusal(
            Code.STORAGE,
            f"{self.name} could not be used: {cause}. "
            "Check that the server is running and that DUEBOOK_DB is right, then try again.",
        )

    def _script(self, sql: str) -> list[Row]:
        """Run several statements in one round trip, and give the rows of the last."""
        cursor = self._db.execute(sql.encode(), prepare=False)
        while cursor.nextset():
            pass
        return cursor.fetchall() if cursor.rownumber is not None else []

    def _connect(self) -> psycopg.Connection[Row]:
        db = self._connection = psycopg.connect(autocommit=True, **self._options)
        try:
            # A pooler makes up the process id that it reports when a client connects.
            self._is_pooled = self._script("SELECT pg_backend_pid()")[0][0] != db.info.backend_pid
            if self._is_pooled:
                db.prepare_threshold = None
            else:
                self._script(SET_UP)
            if self._format_version() < max(migrations()):
                self._migrate()
            self._channel = self.value(CHANNEL)
        except BaseException:
            self.close()
            raise
        return db

    def _format_version(self) -> int:
        """The format version of a book, or 0 where there is none yet."""
        tables = self._script("SELECT tablename FROM pg_tables WHERE schemaname = current_schema()")
        return self._script(VERSION_AND_TIME)[0][0] if ("duebook",) in tables else 0

    def _migrate(self) -> None:
        # Another process may have got there first, so read the version again under the lock.
        self._script(
            f"BEGIN ISOLATION LEVEL READ COMMITTED; {SET_UP_LOCALLY}"
            f"SELECT pg_advisory_xact_lock({MIGRATION_LOCK})"
        )
        script = self._upgrade_script(version := self._format_version())
        try:
            self._script(f"{script}\nUPDATE duebook SET version = {max(migrations())}; COMMIT")
        except psycopg.errors.DuplicateTable:
            if version:
                raise
            raise self._not_a_book() from None  # another program's table has a name that it needs
