"""Live updates: watches for writes by any process, and streams them to the open boards."""

import asyncio
import threading
import time
from collections.abc import AsyncIterator, Generator
from contextlib import closing, contextmanager, suppress

from msgspec import json
from starlette.requests import Request
from starlette.responses import Response, StreamingResponse

from duebook.book.board.live import GetLiveUpdate
from duebook.book.book import Book
from duebook.book.transfer.restore import GetLastRestore
from duebook.common.errors import Refusal
from duebook.web.auth import Auth

HEARTBEAT = b": still here\n\n"
HEARTBEAT_SECONDS = 15
POLL_SECONDS = 5
"""How often to check anyway, in case a notification was lost."""
PAUSE_SECONDS = 0.02
"""The pause after an update, per open board. It merges bursts and leaves time for writers."""


class Changes:
    def __init__(self, book: Book) -> None:
        self._book = book
        self._boards = 0
        self._has_boards = threading.Event()
        self.is_closed = False
        self.next_write = asyncio.Event()
        """Set at the next write. Get it before reading the book, so that no write is missed."""

    def start(self) -> None:
        loop = asyncio.get_running_loop()
        threading.Thread(target=self._watch, args=[loop], daemon=True).start()

    def close(self) -> None:
        self.is_closed = True
        self._announce()

    @contextmanager
    def counting_board(self) -> Generator[None]:
        self._boards += 1
        self._has_boards.set()
        try:
            yield
        finally:
            self._boards -= 1
            if not self._boards:
                self._has_boards.clear()

    def _announce(self) -> None:
        self.next_write.set()
        self.next_write = asyncio.Event()

    def _watch(self, loop: asyncio.AbstractEventLoop) -> None:
        """Only while a board is open, since PostgreSQL wakes each listener at every commit."""
        while self._has_boards.wait():
            try:
                self._watch_while_open(loop)
            except Refusal:  # the database is unreachable
                time.sleep(1)
            except RuntimeError:  # the server has stopped
                return

    def _watch_while_open(self, loop: asyncio.AbstractEventLoop) -> None:
        # A new watch begins by reporting a change, so none is missed while it connects.
        with closing(self._book.watch(POLL_SECONDS)) as changes:
            for _ in changes:
                loop.call_soon_threadsafe(self._announce)
                if not self._boards:
                    return
                time.sleep(PAUSE_SECONDS * self._boards)


def event(name: str, data: object) -> bytes:
    return b"event: %b\ndata: %b\n\n" % (name.encode(), json.encode(data))


def event_stream(stream: AsyncIterator[bytes]) -> Response:
    headers = {"x-accel-buffering": "no"}  # for nginx
    return StreamingResponse(stream, media_type="text/event-stream", headers=headers)


async def wait(change: asyncio.Event, seconds: float) -> None:
    with suppress(TimeoutError):
        await asyncio.wait_for(change.wait(), seconds)


async def events(auth: Auth, changes: Changes, request: Request) -> AsyncIterator[bytes]:
    """One board's stream. It ends when its token is revoked, or the database is unreachable."""
    sent: dict[str, object] = {}
    update, revision = None, 0
    heartbeat = time.monotonic() + HEARTBEAT_SECONDS
    with changes.counting_board(), suppress(Refusal):
        while not changes.is_closed:
            change = changes.next_write
            caller = await auth.caller(request)
            try:
                last, update = update, await auth.run(GetLiveUpdate(update), caller)
            except Refusal as refusal:
                if not refusal.details.get("busy"):
                    raise
                await wait(change, PAUSE_SECONDS)
                continue
            if last and update.as_of < last.as_of:  # an earlier copy has taken the file's place
                update, revision, sent = None, 0, {}
                continue
            if update.latest != update.as_of and not (last and last.as_of == update.as_of):
                # A restore is a revision with no changes, which everyone has to hear of.
                revision = max(revision, (await auth.run(GetLastRestore())).number)
            revision = max(revision, update.latest)
            current: dict[str, object] = {
                "revision": {"revision": revision},
                "reminders": update.reminders,
                "inbox": {"total": update.needs_you},
                "apps": update.apps,
                "shares": update.shares,
            }
            if update.calendars:
                current["calendars"] = [
                    (each.state, each.color, each.hidden) for each in update.calendars
                ]
            for name, data in current.items():
                if sent.get(name) != data:
                    sent[name] = data
                    yield event(name, data)
            await wait(change, heartbeat - time.monotonic())
            if time.monotonic() >= heartbeat:
                heartbeat = time.monotonic() + HEARTBEAT_SECONDS
                yield HEARTBEAT
