"""The store for teams: the book's tables in one PostgreSQL schema."""

import re
import time
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import lru_cache
from typing import Any

import psycopg
from psycopg.conninfo import conninfo_to_dict
from psycopg.pq import TransactionStatus

from duebook.common.errors import Code, Refusal, UnknownOutcome
from duebook.common.text import one_line
from duebook.store.base import BUSY_SECONDS, Read, Row, Store, busy, migrations
from duebook.store.postgres_pipeline import Pipeline, Statement

COPY_FROM_ROWS = 20
"""From about this many rows, COPY is quicker than inserting each."""
MIGRATION_LOCK = int.from_bytes(b"duebook")
VERSION_AND_TIME = (
    "SELECT version, (extract(epoch FROM clock_timestamp()) * 1000)::bigint FROM duebook"
)
BEGIN_READ = "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY"
BEGIN_WRITE = "BEGIN ISOLATION LEVEL READ COMMITTED"
# One lock for all writers, so that revisions commit in the order of their numbers.
LOCK = "LOCK TABLE counters IN EXCLUSIVE MODE"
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
SET_UP = "SELECT " + ", ".join(
    f"set_config('{name}', '{value}', {{local}})" for name, value in SETTINGS.items()
)
SET_UP_SESSION, SET_UP_TRANSACTION = SET_UP.format(local="FALSE"), SET_UP.format(local="TRUE")
PLANNED_BY_SIZE = ("tasks", "waits")
"""Without statistics of these tables, a claim reads a whole list where an index has its task."""
HAS_DOUBLED = (
    "SELECT pg_relation_size(oid) > 2 * relpages * current_setting('block_size')::bigint "
    "FROM pg_class WHERE oid = ?::regclass"
)
POOLED_POLL_SECONDS = 0.5


class _QueryReached(Exception):
    """Stops a function that `read_ahead` runs."""


@lru_cache(maxsize=512)
def changed_table(sql: str) -> str | None:
    """None for a statement that changes nothing. Empty for one that may change any table."""
    if sql.startswith(("SELECT", "SAVEPOINT")):
        return None
    write = re.match(r"(?:INSERT INTO|UPDATE|DELETE FROM) (\w+)", sql)
    return write[1] if write else ""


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
        self._open_pipeline: Pipeline | None = None
        self._channel = ""
        self._is_pooled = False
        """A pooler such as PgBouncer may give each transaction another session."""
        self._is_reading_ahead = False
        self._read_ahead: dict[tuple[str, Row], Statement] = {}
        self._grown: set[str] = set()

    @property
    def _db(self) -> psycopg.Connection[Row]:
        return self._connection or self._connect()[0]

    @property
    def _pipeline(self) -> Pipeline:
        return self._open_pipeline or self._connect()[1]

    def rows(self, sql: str, *parameters: Any) -> list[Row]:
        key = (sql, parameters)
        if self._is_reading_ahead and changed_table(sql) is None:
            if key not in self._read_ahead:
                self._read_ahead[key] = self._pipeline.add(sql, parameters)
            raise _QueryReached
        return self._pipeline.rows(self._read_ahead.pop(key, None) or self._queue(sql, parameters))

    def run(self, sql: str, *parameters: Any) -> None:
        self._queue(sql, parameters)

    def run_many(self, sql: str, rows: Iterable[Sequence[Any]]) -> None:
        for row in rows:
            self._queue(sql, row)

    def insert_rows(self, table: str, columns: Sequence[str], rows: Sequence[Row]) -> None:
        if len(rows) < COPY_FROM_ROWS:
            super().insert_rows(table, columns, rows)
            return
        self._note_change(table)
        self._pipeline.send()
        if table in PLANNED_BY_SIZE:
            self._grown.add(table)
        names = ", ".join(f'"{name}"' for name in columns)
        with self._db.cursor().copy(f"COPY {table} ({names}) FROM STDIN".encode()) as copy:
            for row in rows:
                copy.write_row(row)

    def read_ahead(self, *reads: Read) -> None:
        was_reading_ahead, self._is_reading_ahead = self._is_reading_ahead, True
        try:
            for read in reads:
                with suppress(_QueryReached, Refusal):  # it will refuse again, in its turn
                    read()
        finally:
            self._is_reading_ahead = was_reading_ahead

    def _queue(self, sql: str, parameters: Sequence[Any]) -> Statement:
        if (table := changed_table(sql)) is not None:
            self._note_change(table)
        return self._pipeline.add(sql, parameters)

    def _note_change(self, table: str) -> None:
        if self._is_reading_ahead:
            raise _QueryReached
        for key in [key for key in self._read_ahead if table in key[0]]:
            del self._read_ahead[key]

    def commit(self) -> None:
        try:
            self.run(f"NOTIFY {self._channel}")
            self.rows("COMMIT")
        except psycopg.OperationalError as error:
            if self._db.info.transaction_status == TransactionStatus.INERROR:
                raise  # one of the writes that went with it has failed, so it was not tried
            raise UnknownOutcome(
                Code.OUTCOME_UNKNOWN,
                f"The connection to {self.name} was lost while saving, so the change may or may "
                "not have been saved. Read the book before you try again.",
            ) from error

    def update_statistics(self) -> None:
        """Autovacuum may take a minute to notice a large plan, and agents start on it at once."""
        while self._grown:
            table = self._grown.pop()
            try:
                if self.value(HAS_DOUBLED, table):
                    self._script(f"ANALYZE (SKIP_LOCKED) {table}")
            except psycopg.Error:
                self.close()

    def scrub(self) -> None:
        """Dead rows are left to the server's own vacuum."""

    def close(self) -> None:
        for each in (self._open_pipeline, self._connection):
            if each:
                each.close()
        self._connection = self._open_pipeline = None

    def _begin(self, write: bool, first_reads: Sequence[Read]) -> int:
        reused = self._connection
        try:
            return self._begin_once(write, first_reads)
        except psycopg.Error:
            if not (reused and reused.closed):
                raise
            self.close()  # the server has restarted since the last call
            return self._begin_once(write, first_reads)

    def _begin_once(self, write: bool, first_reads: Sequence[Read]) -> int:
        self._pipeline.discard()
        self.run(BEGIN_WRITE if write else BEGIN_READ)
        if self._is_pooled:
            self.run(SET_UP_TRANSACTION)
        if write:
            self.run(LOCK)
        self.read_ahead(*first_reads)
        version, self.now = self.rows(VERSION_AND_TIME)[0]
        return version

    def _roll_back(self) -> None:
        self._pipeline.discard()
        if not self._db.closed and self._db.info.transaction_status != TransactionStatus.IDLE:
            with suppress(psycopg.OperationalError):  # a lost connection is rolled back too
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
        """Run statements that have no parameters, and give the rows of the last."""
        cursor = self._db.execute(sql.encode())
        while cursor.nextset():
            pass
        return cursor.fetchall() if cursor.rownumber is not None else []

    def _connect(self) -> tuple[psycopg.Connection[Row], Pipeline]:
        db = psycopg.connect(autocommit=True, prepare_threshold=None, **self._options)
        self._connection = db
        try:
            # A pooler makes up the process id that it reports when a client connects.
            self._is_pooled = self._script("SELECT pg_backend_pid()")[0][0] != db.info.backend_pid
            if not self._is_pooled:
                self._script(SET_UP_SESSION)
            self._refuse_newer(version := self._format_version())
            if version < max(migrations()):
                self._migrate()
            self._channel = self._script(CHANNEL)[0][0]
            pipeline = self._open_pipeline = Pipeline(db, prepares=not self._is_pooled)
        except BaseException:
            self.close()
            raise
        return db, pipeline

    def _format_version(self) -> int:
        """The format version of a book, or 0 where there is none yet."""
        tables = self._script("SELECT tablename FROM pg_tables WHERE schemaname = current_schema()")
        return self._script(VERSION_AND_TIME)[0][0] if ("duebook",) in tables else 0

    def _migrate(self) -> None:
        # Another process may have got there first, so read the version again under the lock.
        self._script(
            f"{BEGIN_WRITE}; {SET_UP_TRANSACTION}; SELECT pg_advisory_xact_lock({MIGRATION_LOCK})"
        )
        script = self._upgrade_script(version := self._format_version())
        try:
            self._script(f"{script}\nUPDATE duebook SET version = {max(migrations())}; COMMIT")
        except psycopg.errors.DuplicateTable:
            if version:
                raise
            raise self._not_a_book() from None  # another program's table has a name that it needs
