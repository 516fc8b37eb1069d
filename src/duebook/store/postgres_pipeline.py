"""Sending PostgreSQL many statements in one round trip.

This is libpq's pipeline mode. psycopg's own `pipeline()` writes to the socket for each statement,
and takes several times as long over it, all of which is spent holding the write lock.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import count
from selectors import EVENT_READ, EVENT_WRITE, DefaultSelector
from typing import Any

import psycopg
from psycopg.abc import Buffer
from psycopg.adapt import PyFormat, Transformer
from psycopg.pq import ExecStatus, Format
from psycopg.pq.abc import PGresult

from duebook.store.base import Row

MOST_QUEUED = 1000
MOST_PREPARED = 300


@lru_cache(maxsize=512)
def with_numbered_parameters(sql: str) -> bytes:
    first, *others = sql.split("?")
    return "".join([first, *(f"${n}{part}" for n, part in enumerate(others, 1))]).encode()


@dataclass(slots=True)
class Statement:
    sql: bytes
    values: Sequence[Buffer | None]
    types: tuple[int, ...]
    formats: Sequence[Format] | None
    result: PGresult | None = None


class Pipeline:
    """Statements wait in a queue until some rows are needed. Their errors are raised then."""

    def __init__(self, connection: psycopg.Connection[Row], *, prepares: bool) -> None:
        self._connection = connection
        self._prepares = prepares
        self._adapter = Transformer(connection)
        self._queue: list[Statement] = []
        self._prepared: dict[tuple[bytes, tuple[int, ...]], bytes] = {}
        self._numbers = count()
        self._selector = DefaultSelector()
        self._socket = connection.fileno()
        self._selector.register(self._socket, EVENT_READ)

    def add(self, sql: str, parameters: Sequence[Any] = ()) -> Statement:
        adapter = self._adapter
        values = adapter.dump_sequence(parameters, [PyFormat.AUTO] * len(parameters))
        types = adapter.types or ()
        statement = Statement(with_numbered_parameters(sql), values, types, adapter.formats)
        self._queue.append(statement)
        if len(self._queue) >= MOST_QUEUED:
            self.send()
        return statement

    def rows(self, statement: Statement) -> list[Row]:
        if statement.result is None:
            self.send()
        if not (statement.result and statement.result.ntuples):
            return []
        self._adapter.set_pgresult(statement.result)
        rows = self._adapter.load_rows(0, statement.result.ntuples, tuple)
        self._adapter.set_pgresult(None)  # frees it
        return rows

    def send(self) -> None:
        """One round trip. The server skips all that follows a statement which fails."""
        queue, self._queue = self._queue, []
        if not queue:
            return
        try:
            failure = self._exchange(queue)
        except BaseException:
            self._connection.close()  # its answers would be taken for those of the next trip
            raise
        if failure:
            self._prepared.clear()  # some may have been skipped
            raise failure

    def discard(self) -> None:
        """Forget what has not been sent."""
        self._queue.clear()

    def close(self) -> None:
        self._selector.close()

    def _exchange(self, queue: list[Statement]) -> psycopg.Error | None:
        pgconn = self._connection.pgconn
        pgconn.enter_pipeline_mode()
        expected = [each for statement in queue for each in self._write(statement)]
        pgconn.pipeline_sync()
        self._flush()
        failure = None
        try:
            for statement in expected:
                result = self._next_result()
                if result is None:
                    raise psycopg.OperationalError("the server gave no answer")
                if result.status == ExecStatus.FATAL_ERROR:
                    failure = failure or psycopg.errors.error_from_result(result)
                elif statement:
                    statement.result = result
                self._next_result()  # None ends each statement's results
            self._next_result()  # the sync's
            pgconn.exit_pipeline_mode()
        except psycopg.OperationalError as lost:
            raise failure or lost from None  # the server may have said why it hung up
        return failure

    def _write(self, statement: Statement) -> list[Statement | None]:
        """Gives whom each of the results that this asks for belongs to."""
        pgconn = self._connection.pgconn
        sql, types = key = statement.sql, statement.types
        if not self._prepares:
            pgconn.send_query_params(sql, statement.values, types, statement.formats)
            return [statement]
        expected: list[Statement | None] = []
        if key not in self._prepared:
            if len(self._prepared) >= MOST_PREPARED:
                self._prepared.clear()
                pgconn.send_query_params(b"DEALLOCATE ALL", None)
                expected.append(None)
            self._prepared[key] = b"duebook_%d" % next(self._numbers)
            pgconn.send_prepare(self._prepared[key], sql, types)
            expected.append(None)
        pgconn.send_query_prepared(self._prepared[key], statement.values, statement.formats)
        return [*expected, statement]

    def _flush(self) -> None:
        """Answers are read meanwhile, or each end could wait for the other to make room."""
        pgconn = self._connection.pgconn
        while pgconn.flush():
            self._selector.modify(self._socket, EVENT_READ | EVENT_WRITE)
            self._selector.select()
            self._selector.modify(self._socket, EVENT_READ)
            pgconn.consume_input()

    def _next_result(self) -> PGresult | None:
        pgconn = self._connection.pgconn
        while pgconn.is_busy():
            self._selector.select()
            pgconn.consume_input()
        return pgconn.get_result()
