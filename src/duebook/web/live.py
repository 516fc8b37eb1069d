"""Hearing of every write, by any process, and telling the open boards."""

import asyncio
import threading
import time
from collections.abc import AsyncIterator, Generator
from contextlib import contextmanager, suppress

from msgspec import json
from starlette.requests import Request
from starlette.responses import Response, StreamingResponse

from duebook.book.board.live import GetLiveUpdate
from duebook.book.book import Book
from duebook.common.errors import Refusal
from duebook.web.auth import Auth

HEARTBEAT, HEARTBEAT_SECONDS = b": still here\n\n", 15
POLL_SECONDS = 5
"""The safety net, for a signal that was lost."""
PAUSE_SECONDS = 0.02
"""For each open board. A burst of writes is told as one, so boards leave time for writers."""


class Changes:
    def __init__(self, book: Book) -> None:
        self._book = book
        self._boards = 0
        self.is_closed = False
        self.next = asyncio.Event()
        """Set at the next write. Take it before reading, and no write can be missed."""

    def start(self) -> None:
        loop = asyncio.get_running_loop()
        threading.Thread(target=self._watch, args=[loop], daemon=True).start()

    def close(self) -> None:
        self.is_closed = True
        self._tell()

    @contextmanager
    def followed(self) -> Generator[None]:
        self._boards += 1
        try:
            yield
        finally:
            self._boards -= 1

    def _tell(self) -> None:
        self.next.set()
        self.next = asyncio.Event()

    def _watch(self, loop: asyncio.AbstractEventLoop) -> None:
        while True:
            with suppress(Refusal):  # the database is away
                for _ in self._book.watch(POLL_SECONDS):
                    try:
                        loop.call_soon_threadsafe(self._tell)
                    except RuntimeError:  # the server has stopped
                        return
                    time.sleep(PAUSE_SECONDS * max(1, self._boards))
            time.sleep(1)


def event(name: str, data: object) -> bytes:
    return b"event: %b\ndata: %b\n\n" % (name.encode(), json.encode(data))


def event_stream(stream: AsyncIterator[bytes]) -> Response:
    headers = {"x-accel-buffering": "no"}  # for nginx
    return StreamingResponse(stream, media_type="text/event-stream", headers=headers)


async def wait(change: asyncio.Event, seconds: float) -> None:
    with suppress(TimeoutError):
        await asyncio.wait_for(change.wait(), seconds)


async def events(auth: Auth, changes: Changes, request: Request) -> AsyncIterator[bytes]:
    """One board's stream. It ends when its token is revoked, or the database is away."""
    told: dict[str, object] = {}
    pulse, heartbeat = None, time.monotonic() + HEARTBEAT_SECONDS
    with changes.followed(), suppress(Refusal):
        while not changes.is_closed:
            change = changes.next
            pulse = await auth.run(GetLiveUpdate(pulse), await auth.caller(request))
            now = {
                "revision": {"revision": pulse.latest},
                "reminders": pulse.reminders,
                "apps": pulse.apps,
            }
            for name, data in now.items():
                if told.get(name) != data:
                    told[name] = data
                    yield event(name, data)
            await wait(change, heartbeat - time.monotonic())
            if time.monotonic() >= heartbeat:
                heartbeat = time.monotonic() + HEARTBEAT_SECONDS
                yield HEARTBEAT
