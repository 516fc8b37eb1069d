"""The book: the one place where commands meet the database."""

from collections.abc import Callable, Generator
from contextlib import ExitStack, closing, contextmanager
from datetime import datetime
from functools import cache
from threading import Semaphore
from typing import Any, Self, get_type_hints
from zoneinfo import ZoneInfo

from msgspec import json

from duebook.book.auth import access, servers
from duebook.book.core import sessions
from duebook.book.core.command import Command, Result, T
from duebook.book.core.tables import to_json
from duebook.book.core.transaction import Transaction
from duebook.common.caller import Caller
from duebook.common.dates import local_zone
from duebook.common.errors import Code, Refusal
from duebook.store.base import BUSY_SECONDS, Store
from duebook.store.connect import store_at

READERS = 6


class Book:
    """Safe to share between threads: each call borrows a connection of its own."""

    def __init__(
        self,
        address: str,
        *,
        language: str = "en",
        zone: ZoneInfo | None = None,
        clock: Callable[[], datetime] | None = None,
    ) -> None:
        """Without a `zone` it is this machine's, and without a `clock` the database's."""
        self.address = address
        self.language = language
        self.zone: Callable[[], ZoneInfo] = (lambda: zone) if zone else cache(local_zone)
        self._clock = clock
        self._idle: list[Store] = []
        self._turns = {True: Semaphore(1), False: Semaphore(READERS)}

    def run(self, command: Command[T], caller: Caller) -> T:
        """Apply a command whole, or raise `Refusal` with nothing written."""
        unread = access.check(command, caller)
        caller = sessions.in_session(caller, command.session_name())
        zone = None if command.in_books_zone else caller.zone
        with (
            access.withholding(caller, unread),
            self._work(caller, command.project, command.writes(), zone) as tx,
        ):
            needs_renewal = command.renews_session and sessions.renew_session(tx)
            result = _apply_once(command, tx)
            if unread:
                access.withhold(result, unread)
            if tx.caller.session != caller.session:
                result.new_session = tx.caller.session
        if needs_renewal:
            self._renew(caller)
        return result

    def watch(self, seconds: float) -> Generator[bool]:
        """Yield True after writes by any process, and False after `seconds` without one."""
        with closing(store_at(self.address)) as db:
            while True:
                yield db.wait_for_change(seconds)

    def close(self) -> None:
        while self._idle:
            self._idle.pop().close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @contextmanager
    def _work(
        self, caller: Caller, project: str | None, writes: bool, zone: ZoneInfo | None = None
    ) -> Generator[Transaction]:
        with self._connection(writes) as db:
            with db.transaction(write=writes):
                tx = Transaction(
                    db,
                    caller,
                    now=int(self._clock().timestamp() * 1000) if self._clock else db.now,
                    zone=lambda: zone or self.zone(),
                    language=self.language,
                    project=project,
                    writes=writes,
                )
                yield tx
                # A write that changed nothing must not leave a new project behind.
                if writes and (tx.change_count or not tx.visible.created_project):
                    db.commit()
            if tx.erased:
                db.scrub()

    @contextmanager
    def _connection(self, writes: bool) -> Generator[Store]:
        """Writers go one at a time anyway, and wait more cheaply and fairly here."""
        turn = self._turns[writes]
        if not turn.acquire(timeout=BUSY_SECONDS):
            raise Refusal(
                Code.STORAGE, f"The book stayed busy for {BUSY_SECONDS} seconds. Try again."
            )
        with ExitStack() as afterwards:
            afterwards.callback(turn.release)
            try:
                db = self._idle.pop()
            except IndexError:
                db = store_at(self.address)
            afterwards.callback(self._idle.append, db)
            try:
                yield db
            except UnicodeEncodeError as error:
                raise Refusal(
                    Code.BAD_ARGUMENT, "Some of the text is not valid Unicode."
                ) from error

    def _renew(self, caller: Caller) -> None:
        try:
            with self._work(caller, "none", writes=True) as tx:
                sessions.renew_session(tx)
        except Refusal:
            pass  # the read has its answer, and the next call renews


def _apply(command: Command[T], tx: Transaction) -> T:
    result = command.apply(tx)
    result.project = tx.visible.project_name(tx.visible.project_id)
    if tx.writes:
        result.revision = tx.write_history()
    if tx.sets_reminder and not servers.running(tx):
        result.notice = servers.NEEDED
    return result


def _apply_once(command: Command[T], tx: Transaction) -> T:
    """With a `request_id` that was seen before, give the first answer again."""
    request_id = command.retry_id()
    if not request_id:
        return _apply(command, tx)
    from hashlib import sha256

    request = [tx.caller.who, tx.visible.project_id, type(command).__name__, request_id]
    key, digest = (sha256(json.encode(part)).hexdigest()[:32] for part in (request, command))
    for first_digest, answer in tx.db.rows(
        "SELECT digest, answer FROM requests WHERE key = ?", key
    ):
        kind: type[Result] = get_type_hints(command.apply)["return"]
        first: Any = json.decode(answer, type=kind)
        first.request_id_reused = digest != first_digest
        return first
    result = _apply(command, tx)
    tx.db.run("INSERT INTO requests VALUES (?, ?, ?)", key, digest, to_json(result))
    return result
