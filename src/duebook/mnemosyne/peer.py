"""Whether a connection may register without a token. When in doubt, it may not."""

import os
import platform
import re
import sys
from contextlib import suppress
from ipaddress import ip_address
from pathlib import Path

import psutil
from starlette.requests import HTTPConnection

PROXY_HEADERS = ("forwarded", "x-forwarded-", "via", "x-real-ip", "cf-connecting-ip")
LOCAL_NAMES = ("127.0.0.1", "localhost", "::1")
ON_LINUX = platform.system() == "Linux"
Address = tuple[str, int]


def objection(connection: HTTPConnection, is_proxied: bool) -> str | None:
    """The reason why a connection needs a token, or None."""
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
    is_own = _socket_is_own_users if ON_LINUX else _own_users_process_has_socket
    if not is_own(client, server):
        return "It is not known to run as the same user as this server"
    return None


def _socket_is_own_users(client: Address, server: Address) -> bool:
    """Look up the socket's user in Linux's table, which psutil would reread for each process."""
    # Only in state 01, established: a closed socket is listed as root's.
    entry = re.compile(rf" (\w+):{client[1]:04X} (\w+):{server[1]:04X} 01(?: \S+){{3}} +(\d+) ")
    for table in ("tcp", "tcp6"):
        with suppress(OSError):
            for local, remote, user in entry.findall(Path("/proc/net", table).read_text("ascii")):
                if (_from_hex(local), _from_hex(remote)) == (client[0], server[0]):
                    return int(user) == os.geteuid()
    return False


def _from_hex(text: str) -> str:
    words = (int(word, 16).to_bytes(4, sys.byteorder) for word in re.findall(".{8}", text))
    return _without_ipv6_mapping(str(ip_address(b"".join(words))))


def _own_users_process_has_socket(client: Address, server: Address) -> bool:
    """Search this user's processes for the socket, which needs no privilege on any system."""
    for process in psutil.process_iter():
        with suppress(psutil.Error, OSError):
            if process.username() == psutil.Process().username():
                for connection in process.net_connections("tcp"):
                    ends = [
                        (_without_ipv6_mapping(end[0]), end[1])
                        for end in (connection.laddr, connection.raddr)
                        if end
                    ]
                    if ends == [client, server]:
                        return True
    return False


def _without_ipv6_mapping(host: str) -> str:
    """Unwrap an IPv4-mapped address: some runtimes reach IPv4 through an IPv6 socket."""
    address = ip_address(host)
    return str(getattr(address, "ipv4_mapped", None) or address)
