"""Listening on the port, and stopping at once."""

import asyncio
import errno
import os
import socket
from types import FrameType

import uvicorn

from duebook.background.scheduler import Scheduler
from duebook.book.book import Book
from duebook.book.core.limits import REQUEST_LIMIT
from duebook.common.errors import Code, Refusal
from duebook.common.text import quote
from duebook.settings import Settings
from duebook.web.app import build_app
from duebook.web.auth import Auth
from duebook.web.live import Changes
from duebook.web.origin_check import OriginCheck

GRACE_SECONDS = 1.5


def listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family, backlog=1024)
    except (OSError, TypeError) as error:
        if getattr(error, "errno", None) == errno.EADDRINUSE:
            raise Refusal(
                Code.PORT_TAKEN,
                f"Port {port} is taken: by another `duebook serve`, by Mnemosyne OS (which also "
                "uses 7799) or by another program. Stop that one, or pick another with --port.",
            ) from None
        raise Refusal(
            Code.BAD_SETTING,
            f"Cannot listen on {quote(host)}, port {port}: {error}. Check --host and --port.",
        ) from None
    # Connections inherit this. Without it a reply's body waits 40 ms behind its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def urls_of(listener: socket.socket) -> tuple[str, str]:
    """The address that is bound, and the one at which this machine reaches it."""
    host, port = listener.getsockname()[:2]
    host = f"[{host}]" if ":" in host else host
    nearest = {"0.0.0.0": "127.0.0.1", "[::]": "[::1]"}.get(host, host)
    return f"http://{host}:{port}", f"http://{nearest}:{port}"


class Server(uvicorn.Server):
    def __init__(self, book: Book, settings: Settings, host: str, url: str) -> None:
        self._changes = Changes(book)
        self._scheduler = Scheduler(book, settings, url)
        app = OriginCheck(build_app(Auth(book, settings), self._changes), host, settings.url)
        super().__init__(
            uvicorn.Config(
                app,
                # If httptools is installed, it would be used, and take headers of any size.
                http="h11",
                log_config=None,
                access_log=False,
                server_header=False,
                proxy_headers=False,
                ws_max_size=REQUEST_LIMIT,
                ws_per_message_deflate=False,  # one small read could swell to many full frames
                timeout_keep_alive=75,
            )
        )

    def run(self, sockets: list[socket.socket] | None = None) -> None:
        self._scheduler.start()
        try:
            super().run(sockets)
        finally:
            self._scheduler.finish()

    def _exit(self) -> None:
        self._scheduler.finish()
        os._exit(0)

    def handle_exit(self, sig: int, frame: FrameType | None) -> None:
        """End the boards' streams, and exit soon after. Every answered write is already saved."""
        self.should_exit = True
        loop = asyncio.get_running_loop()
        loop.call_soon_threadsafe(self._changes.close)
        loop.call_soon_threadsafe(loop.call_later, GRACE_SECONDS, self._exit)
