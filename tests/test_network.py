"""Private addresses and passwords on their way to a server."""

import gzip
import logging
import traceback
from contextlib import suppress
from socket import socket
from socketserver import BaseRequestHandler, TCPServer
from threading import Event, Thread

import pytest

from duebook import network
from duebook.common.errors import Code, Refusal
from duebook.network import Connection, read_address
from tests.support.web_servers import Site

SECRET = "private-0123456789abcdef"


def get(address, login=None, method="GET"):
    url = read_address(address)
    with Connection(url, login) as connection:
        return connection.request(method, url)


def refusal_of(address, *arguments):
    with pytest.raises(Refusal) as caught:
        get(address, *arguments)
    assert SECRET not in "".join(traceback.format_exception(caught.value))
    return caught.value


def redirecting(location):
    return Site(lambda _: (302, {"Location": location}, b""))


@pytest.mark.parametrize(
    "start",
    [
        "http://example.com",
        "http://localhost.example.com",
        "ftp://a",
        "https://",
        "https://a:x",
        "https://a b",
        "https://a..b",
        "https://[",
        "https://a:70000",
        "https://a/\n",
    ],
)
def test_an_address_that_is_unreadable_or_unsafe_is_refused_without_being_repeated(start):
    with pytest.raises(Refusal) as caught:
        read_address(f"{start}/{SECRET}")
    assert caught.value.code == Code.BAD_ADDRESS
    assert SECRET not in str(caught.value)


def test_a_bare_host_means_https_and_loopback_may_be_plain():
    assert read_address(" example.com/dav#top ") == "https://example.com/dav"
    assert read_address("http://[::1]:8/").host == "::1"


@pytest.mark.parametrize(
    ("path", "login", "method"),
    [("/new", ("me", SECRET), "GET"), ("/new", None, "POST"), (f"/?from={SECRET}", None, "GET")],
)
def test_no_secret_follows_a_redirect_to_another_host(path, login, method):
    with Site(lambda _: (200, {}, b"")) as other, redirecting(other.url + path) as first:
        refusal = refusal_of(f"{first.url}/{SECRET}.ics", login, method)
    assert refusal.code == Code.REDIRECTED
    assert other.requests == []


def test_a_short_address_is_not_taken_to_another_host_either():
    with Site(None) as other, redirecting(f"{other.url}/new/k3y.ics") as first:
        assert refusal_of(f"{first.url}/k3y.ics").code == Code.REDIRECTED


def test_a_redirect_that_carries_no_secret_is_followed_and_logs_no_address(caplog):
    caplog.set_level(logging.DEBUG)
    with Site(lambda _: (200, {}, b"ok")) as other, redirecting(f"{other.url}/new") as first:
        assert get(f"{first.url}/{SECRET}").body == b"ok"
    assert SECRET not in str(other.requests) + caplog.text


def test_a_password_in_the_address_follows_a_redirect_on_its_own_host():
    def answer(request):
        if request["PATH_INFO"] == "/old":
            return 301, {"Location": "/new"}, b""
        return 200, {}, f"{request['REQUEST_METHOD']} {request['HTTP_AUTHORIZATION']}".encode()

    with Site(answer) as site:
        reply = get(site.url.replace("//", "//me:pw@") + "/old", method="PROPFIND")
    assert reply.body == b"PROPFIND Basic bWU6cHc="


@pytest.mark.parametrize(
    ("reply", "words"),
    [
        ((302, {"Location": f"/{SECRET}"}, b""), "redirects in a circle"),
        ((302, {"Location": f"http://a:x/{SECRET}"}, b""), "garbled"),
        ((200, {"Content-Length": "10"}, b"short"), "cut its answer short"),
        ((200, {"Content-Encoding": "gzip"}, gzip.compress(bytes(10**7))), "limit of 1 MB"),
    ],
    ids=["circle", "bad location", "cut", "large"],
)
def test_a_bad_reply_gives_its_cause(reply, words):
    with Site(lambda _: reply) as site:
        assert words in str(refusal_of(f"{site.url}/{SECRET}"))


@pytest.mark.parametrize("start", [b"X-Endless: ", b"\r\n"], ids=["headers", "body"])
def test_an_answer_that_drips_in_is_given_up(monkeypatch, start):
    class Dripping(BaseRequestHandler):
        def handle(self):
            with suppress(OSError):
                self.request.sendall(b"HTTP/1.1 200 OK\r\n" + start)
                while not over.wait(0.01):
                    self.request.sendall(b".")

    monkeypatch.setattr(network, "TOTAL_SECONDS", 0.1)
    over = Event()
    with TCPServer(("127.0.0.1", 0), Dripping) as server:
        Thread(target=server.handle_request, daemon=True).start()
        refusal = refusal_of(f"http://127.0.0.1:{server.server_address[1]}/{SECRET}")
        over.set()
    assert "did not finish" in str(refusal)


def test_a_silent_or_absent_server_gives_its_cause(monkeypatch):
    monkeypatch.setattr(network, "SILENT_SECONDS", 0.05)
    over = Event()
    with Site(lambda _: over.wait() and (200, {}, b"")) as site:
        assert "timed out" in str(refusal_of(f"{site.url}/{SECRET}"))
        over.set()
    with socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        refusal = refusal_of(f"http://127.0.0.1:{deaf.getsockname()[1]}/{SECRET}")
    assert "could not be reached" in str(refusal) or "timed out" in str(refusal)  # as on macOS
