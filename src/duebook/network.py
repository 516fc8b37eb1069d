"""Requests to an address that is a secret, or that carry a password.

Neither goes over plain HTTP beyond loopback, to another host on a redirect, or into a log or a
refusal, which names only the host.
"""

import logging
import os
import re
from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from socket import SHUT_RDWR, socket
from ssl import SSLContext
from threading import Timer
from typing import Any, NamedTuple, Self
from urllib.parse import unquote

import httpx2
from httpx2 import URL

from duebook.common.errors import Code, Refusal
from duebook.common.loopback import is_loopback
from duebook.common.text import quote

SILENT_SECONDS = 20
TOTAL_SECONDS = 120
REDIRECT_LIMIT = 5
REDIRECTS = (301, 302, 303, 307, 308)
SECRET_LENGTH = 8
"""A part of an address that is at least this long may be its secret."""

for _library in ("httpx2", "httpcore2"):  # below this level they log addresses and headers
    logging.getLogger(_library).setLevel(logging.WARNING)


class Reply(NamedTuple):
    status: int
    headers: httpx2.Headers
    body: bytes
    url: URL
    """Where it came from, after any redirects."""


def origin(url: URL) -> tuple[str, str, int | None]:
    return url.scheme, url.host, url.port


def host_of(url: URL) -> str:
    """All that may be shown of an address."""
    return url.netloc.decode()


def read_address(given: str) -> URL:
    """An https address, or an http one on loopback. A bare host means https."""
    given = given.strip()
    try:
        url = URL(given if "://" in given else f"https://{given}")
        is_web = url.scheme in ("http", "https") and re.fullmatch(r"[\w.:-]+", url.host)
        url.raw_host.decode().encode("idna")  # as the resolver will
    except (httpx2.InvalidURL, ValueError):
        url, is_web = URL(), False
    if not is_web or (url.port or 0) > 65535:
        raise Refusal(Code.BAD_ADDRESS, "The address cannot be read. It starts with https://.")
    if url.scheme == "http" and not is_loopback(url.host):
        raise Refusal(
            Code.BAD_ADDRESS,
            f"Plain http would show the address and any password to the network on the way to "
            f"{host_of(url)}. Use its https:// address.",
        )
    return url.copy_with(fragment=None)


def resolve(base: URL, reference: str) -> URL:
    """An address that a server gave."""
    try:
        return read_address(str(base.join(reference))).copy_with(userinfo=b"")
    except (httpx2.InvalidURL, ValueError):
        raise _no_reply(base, "gave a garbled address") from None


@cache
def _certificates(*_places: str | None) -> SSLContext:
    """Loading them takes 20 ms. The library reads their places from the environment itself."""
    return httpx2.create_ssl_context()


class Connection:
    """Requests to one service. `login` defaults to the user and password in its address."""

    def __init__(self, url: URL, login: tuple[str, str] | None = None) -> None:
        self._login = login or ((url.username, url.password) if url.userinfo else None)
        self._client = httpx2.Client(
            headers={"User-Agent": "duebook"},
            timeout=SILENT_SECONDS,
            verify=_certificates(os.getenv("SSL_CERT_FILE"), os.getenv("SSL_CERT_DIR")),
            trust_env=not is_loopback(url.host),  # a proxy would be shown what stays here
        )
        self._sockets: list[socket] = []
        self._is_late = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._client.close()

    def request(
        self,
        method: str,
        url: URL,
        *,
        headers: dict[str, str] | None = None,
        content: bytes | None = None,
        limit: int = 10**6,
    ) -> Reply:
        """The reply, whatever its status. `limit` is in bytes, once it is decompressed."""
        build = partial(self._client.build_request, method, headers=headers, content=content)
        self._is_late = False
        timer = Timer(TOTAL_SECONDS, self._hang_up)
        timer.daemon = True
        timer.start()
        try:
            return self._follow(url, build, limit)
        finally:
            timer.cancel()

    def _note_socket(self, event: str, info: dict[str, Any]) -> None:
        if event.endswith(("connect_tcp.complete", "start_tls.complete")):
            self._sockets = [each for each in self._sockets if each.fileno() >= 0]
            self._sockets.append(info["return_value"].get_extra_info("socket"))
            if self._is_late:
                self._hang_up()

    def _hang_up(self) -> None:
        """The client limits only silence, so a server could send a byte now and then for ever."""
        self._is_late = True
        for each in self._sockets:
            with suppress(OSError):
                socket.shutdown(each, SHUT_RDWR)  # beneath TLS, which another thread is reading

    def _follow(self, url: URL, build: Callable[[URL], httpx2.Request], limit: int) -> Reply:
        first = url = read_address(str(url)).copy_with(userinfo=b"")
        for _ in range(REDIRECT_LIMIT + 1):
            request = build(url)
            request.extensions["trace"] = self._note_socket
            try:
                reply = self._send(request, limit)
            finally:
                if self._is_late:  # whatever came of it is cut short
                    what = f"timed out: it did not finish its answer in {TOTAL_SECONDS} s"
                    raise _no_reply(url, what) from None
            if reply.status not in REDIRECTS or "location" not in reply.headers:
                return reply
            url = resolve(url, reply.headers["location"])
            is_public = request.method == "GET" and not self._login and not _repeats(url, first)
            is_inward = is_loopback(url.host) and not is_loopback(first.host)
            if origin(url) != origin(first) and (is_inward or not is_public):
                raise Refusal(
                    Code.REDIRECTED,
                    f"{host_of(first)} redirects to {host_of(url)}, and duebook takes no password "
                    "or private address to another host. If you trust it, give its address there.",
                    host=host_of(url),
                )
        raise _no_reply(url, "redirects in a circle")

    def _send(self, request: httpx2.Request, limit: int) -> Reply:
        url, body = request.url, bytearray()
        try:
            response = self._client.send(request, auth=self._login, stream=True)
            try:
                for chunk in response.iter_bytes():
                    body += chunk
                    if len(body) > limit:
                        message = f"{host_of(url)} sent more than the limit of {limit // 10**6} MB."
                        raise Refusal(Code.TOO_LONG, message, field="file", limit=limit)
            finally:
                response.close()
        except httpx2.TimeoutException:
            raise _no_reply(url, f"timed out: it was silent for {SILENT_SECONDS} s") from None
        except (httpx2.ConnectError, httpx2.ProxyError) as error:
            raise _no_reply(url, f"could not be reached: {quote(error, 120)}") from None
        except (httpx2.HTTPError, httpx2.InvalidURL):  # their words may quote an address
            raise _no_reply(url, "cut its answer short, or garbled it") from None
        return Reply(response.status_code, response.headers, bytes(body), url)


def _repeats(url: URL, private: URL) -> bool:
    """Whether `url` holds what may be the secret of `private`."""
    path, other = unquote(private.raw_path.decode()), unquote(str(url))
    long_parts = (part for part in re.split(r"[/?&=.]", path) if len(part) >= SECRET_LENGTH)
    return any(part in other for part in (path, *long_parts) if part != "/")


def _no_reply(url: URL, what: str) -> Refusal:
    message = f"{host_of(url)} {what}. Check the address and the network, or try again later."
    return Refusal(Code.NO_REPLY, message, host=host_of(url))
