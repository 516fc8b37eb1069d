"""Whether a connection may register without a token. What cannot be told is refused."""

from contextlib import suppress
from ipaddress import ip_address

import psutil
from starlette.requests import HTTPConnection

PROXY_HEADERS = ("forwarded", "x-forwarded-", "via", "x-real-ip", "cf-connecting-ip")
LOCAL_NAMES = ("127.0.0.1", "localhost", "::1")
Address = tuple[str, int]


def objection(connection: HTTPConnection, is_proxied: bool) -> str | None:
    """Why it needs a token, or None."""
    client, server = connection.client, connection.scope.get("server")
    if not (client and server and ip_address(client.host).is_loopback):
        return "It is not on this machine"
    if "origin" in connection.headers:
        return "It is a web page"
    # A proxy need not announce itself, so a server that has one trusts no connection.
    if is_proxied:
        return "This server stands behind a proxy"
    is_forwarded = any(name.startswith(PROXY_HEADERS) for name in connection.headers)
    if is_forwarded or connection.url.hostname not in LOCAL_NAMES:
        return "It came through a proxy"
    if not _is_own(client, server):
        return "It was not found among the programs of the user who runs this server"
    return None


def _is_own(client: Address, server: Address) -> bool:
    """Whether a process of this user holds the other end. That needs no privilege on any system."""
    # The latest first, since an app usually connects as it starts.
    for pid in reversed(psutil.pids()):
        with suppress(psutil.Error, OSError):
            process = psutil.Process(pid)
            if process.username() == psutil.Process().username() and any(
                it.raddr and (_plain(it.laddr), _plain(it.raddr)) == (client, server)
                for it in process.net_connections("tcp")
            ):
                return True
    return False


def _plain(address: Address) -> Address:
    """Some runtimes reach an IPv4 address through an IPv6 socket."""
    return address[0].removeprefix("::ffff:"), address[1]
