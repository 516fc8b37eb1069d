"""The book: the one place where commands meet the database."""

from collections.abc import Callable, Generator
from contextlib import closing, contextmanager, suppress
from datetime import datetime
from functools import cache, partial
from typing import Self
from zoneinfo import ZoneInfo

from duebook.book.auth import access
from duebook.book.core import search_index, sessions
from duebook.book.core.command import Batch, Command, News, T
from duebook.book.core.planning import PlannedWrite
from duebook.book.core.projects import NO_PROJECT, Projects
from duebook.book.core.record_store import RecordStore
from duebook.book.core.records import Revision
from duebook.book.core.retries import apply_once, arguments_digest
from duebook.book.core.transaction import Transaction
from duebook.common.caller import Caller
from duebook.common.dates import local_zone
from duebook.common.errors import Code, Refusal
from duebook.common.slots import Slots
from duebook.store.base import BUSY_SECONDS, Store, busy
from duebook.store.connect import store_at

READERS = 6


class _Rehearsed(Exception):
    """Ends a transaction before its commit."""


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
        self._slots = {True: Slots(1), False: Slots(READERS)}

    def run(self, command: Command[T], caller: Caller, *, with_news: bool = False) -> T:
        """Apply a command whole, or raise `Refusal` with nothing written.

        An agent hears its news once, so only a door that passes it on asks for it `with_news`: in
        the result's `news`, or in a refusal's `details`. A batch's result always has it.
        """
        try:
            return self._run(command, caller, with_news)
        except UnicodeEncodeError as error:
            raise Refusal(Code.BAD_ARGUMENT, "Some of the text is not valid Unicode.") from error
        except Refusal as refusal:
            if with_news and (
                news := self.news_for_refusal(refusal, caller, command.session_name())
            ):
                refusal.details["news"] = news
            raise

    def news_for_refusal(self, refusal: Refusal, caller: Caller, session: str | None) -> list[News]:
        """The news to send with a refusal. The database is not asked if it was the cause."""
        if refusal.code in access.ABOUT_THE_DATABASE or not (caller.session or session):
            return []
        from duebook.book.tasks.news.pending import GetNews

        with suppress(Refusal, UnicodeEncodeError):
            return self._run(GetNews(session, project=NO_PROJECT), caller, with_news=True).news
        return []

    def _run(self, command: Command[T], caller: Caller, with_news: bool) -> T:
        unread = access.check(command, caller)
        caller = sessions.in_session(caller, command.session_name())
        zone = None if command.in_books_zone else caller.zone
        digest = arguments_digest(command)
        with access.withholding(caller, unread):
            if isinstance(command, PlannedWrite) and command.writes():
                with self._transaction(caller, command.project, False, zone) as tx:
                    command.plan(tx)
            with self._transaction(caller, command.project, command.writes(), zone) as tx:
                needs_renewal = command.renews_session and sessions.renew_session(tx)
                result = apply_once(command, digest, tx, _apply)
        if unread:
            access.withhold(result, unread)
        if tx.caller.session != caller.session:
            result.new_session = tx.caller.session
        may_have_news = tx.with_news or (tx.repeats_request and caller.session)
        if may_have_news and (with_news or isinstance(result, Batch)):
            result.news = self._take_news(tx.caller, digest, again=tx.repeats_request)
        elif needs_renewal:
            self._renew(caller)
        return result

    def rehearse(self, command: Command[T], caller: Caller) -> None:
        """Apply a write and roll it back, which leaves its statements compiled for the next."""
        with suppress(_Rehearsed), self._transaction(caller, command.project, writes=True) as tx:
            sessions.renew_session(tx)
            _apply(command, tx)
            raise _Rehearsed

    def is_free(self) -> bool:
        """Whether a call would now begin at once. A hint, since another may come first."""
        try:
            db = self._idle.pop()
        except IndexError:
            return False
        try:
            return db.is_free()
        finally:
            self._idle.append(db)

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
    def _transaction(
        self, caller: Caller, project: str | None, writes: bool, zone: ZoneInfo | None = None
    ) -> Generator[Transaction]:
        with self._connection(writes) as db:
            records = RecordStore(db)
            check_grant = partial(access.check_grant_is_current, db, caller.grant)
            first_reads = (
                check_grant,
                partial(Projects, records, caller, writes=writes),
                partial(sessions.stored_for, records, caller),
            )
            with db.transaction(write=writes, first_reads=first_reads):
                check_grant()
                tx = Transaction(
                    db,
                    caller,
                    now=int(self._clock().timestamp() * 1000) if self._clock else db.now,
                    zone=lambda: zone or self.zone(),
                    language=self.language,
                    project=project,
                    writes=writes,
                )
                if writes:
                    db.read_ahead(partial(tx.last_id, Revision))
                yield tx
                if tx.erased:
                    search_index.purge(db, begin=True)
                if writes:
                    db.commit()
            if tx.erased:
                _wipe_erased(db)
            if writes:
                db.update_statistics()

    @contextmanager
    def _connection(self, writes: bool) -> Generator[Store]:
        """The database takes one writer at a time, and waiting here is cheaper and fairer."""
        slot = self._slots[writes]
        if not slot.acquire(timeout=BUSY_SECONDS):
            raise busy()
        try:
            db = self._idle_store()
            try:
                yield db
            finally:
                self._idle.append(db)
        finally:
            slot.release()

    def _idle_store(self) -> Store:
        try:
            return self._idle.pop()
        except IndexError:
            return store_at(self.address)

    def _take_news(self, caller: Caller, digest: str, *, again: bool) -> list[News]:
        """In a write of its own, since the call may have been a read."""
        from duebook.book.tasks.news.pending import take_news  # few calls have any

        try:
            with self._transaction(caller, NO_PROJECT, writes=True, zone=caller.zone) as tx:
                sessions.renew_session(tx)
                return take_news(tx, digest, again=again)
        except Refusal:
            return []  # the call has its answer, and the news waits for the next

    def _renew(self, caller: Caller) -> None:
        try:
            with self._transaction(caller, NO_PROJECT, writes=True) as tx:
                sessions.renew_session(tx)
        except Refusal:
            pass  # the read has its answer, and the next call renews


def _wipe_erased(db: Store) -> None:
    """Finish clearing erased words out of the files, in short writes that let others in."""
    is_unfinished = True
    with suppress(Refusal):  # the delete is saved, and the next one or a merge clears the rest
        while is_unfinished:
            with db.transaction(write=True):
                is_unfinished = search_index.purge(db, begin=False)
                db.commit()
    db.scrub()


def _apply(command: Command[T], tx: Transaction) -> T:
    result = command.apply(tx)
    result.project = tx.visible.project_name(tx.visible.project_id)
    result.notice = result.notice or tx.visible.lookalike_notice()
    if tx.writes:
        from duebook.book.finishing import finish_write  # which a short read need not load

        finish_write(tx, result)
    return result
