"""Starting and stopping, signing in, and what keeps other web pages out."""

import re
import shutil
import signal
import socket
import subprocess

import httpx2
import psutil
import pytest

from duebook.book.auth.tokens import GetToken, MakeCode
from duebook.common.errors import Refusal
from tests.support.databases import on_sqlite
from tests.support.machine import DUEBOOK
from tests.support.server import Server, until


def listening(process):
    found = psutil.Process(process.pid).net_connections()
    return [tuple(socket.laddr) for socket in found if socket.status == psutil.CONN_LISTEN]


def code_of(link):
    return link.strip().partition("/#code=")[2]


def test_it_listens_on_loopback_alone_and_prints_the_true_address(laptop):
    server = Server(laptop, env={"DUEBOOK_HOST": "0.0.0.0"})  # only the flag widens it
    assert listening(server.process) == [("127.0.0.1", server.port)]
    assert server.link.startswith(f"http://127.0.0.1:{server.port}/#code=")
    assert server.token not in server.printed
    assert (laptop.home / "duebook" / "token").stat().st_mode & 0o077 == 0


def test_a_port_or_url_that_cannot_be_used_gets_a_sentence(laptop):
    with socket.create_server(("127.0.0.1", 0)) as other:
        port = other.getsockname()[1]
        for command in ("serve", "open"):
            message = laptop.run(command, "--port", port, status=1)
            assert f"Port {port} is taken" in message
            assert "Mnemosyne OS" in message
    assert "from 0 to 65535" in laptop.run("serve", "--port", "70000", status=1)
    with_path = ("--url", "https://example.test/board")
    assert "no path" in laptop.run("serve", "--port", 0, *with_path, status=1)


@on_sqlite
@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_it_stops_quietly_with_pages_and_agents_connected(machine, stop):
    server = Server(machine)
    events = server.live()
    until(events, "shares")
    server.agent(mode="legacy").call("backlog_list")
    server.process.send_signal(stop)
    assert list(events) == []
    assert server.process.wait() == 0
    assert server.errors == ""  # waiting for a page, and giving up, would be logged


def test_no_data_without_a_token(laptop):
    laptop.run("add", "Secret plan")
    server = Server(laptop, env={"DUEBOOK_DEBUG": "1"})
    wrong = [{}, server.bearer("wrong"), server.bearer(code_of(server.link))]
    wrong += [{"Authorization": f"Basic {server.token}"}, {"Cookie": f"token={server.token}"}]
    paths = ["api/tasks", "api/unknown", "api/sign-out", "api/reminders/dismiss", "mcp"]
    for headers in wrong:
        replies = [server.http.post(f"{server.url}/{at}", headers=headers) for at in paths]
        replies.append(server.http.get(f"{server.url}/api/live", headers=headers))
        assert {(reply.status_code, reply.json()["code"]) for reply in replies} == {
            (401, "UNAUTHORIZED")
        }
    assert server.call("tasks")["tasks"][0]["text"] == "Secret plan"
    server.agent().call("backlog_list")
    assert server.token not in server.errors


def test_other_hosts_and_origins_are_refused_even_with_the_token(laptop):
    server = Server(laptop, "--url", "https://Book.example.test:443/")
    assert server.link.startswith("https://book.example.test/#code=")

    def status(path="api/add", **headers):
        return server.http.post(
            f"{server.url}/{path}", json={"tasks": ["x"]}, headers=server.bearer() | headers
        ).status_code

    for host in ("other.test", f"other.test:{server.port}", "127.0.0.1.other.test", "10.1.2.3"):
        assert status(Host=host) == status("mcp", Host=host) == 403
        assert status(Host=host, Origin=f"http://{host}") == 403
    for origin in (f"http://127.0.0.1:{server.port + 1}", "http://localhost", "null", ""):
        assert status(Origin=origin) == status("mcp", Origin=origin) == 403
    assert laptop.json("list") == []
    assert status(Origin=server.url) == 200
    assert status(Host="localhost:8000", Origin="http://localhost:8000") == 200  # an ssh tunnel
    assert status(Host="book.example.test", Origin="https://book.example.test") == 200


def test_every_reply_carries_the_policy_and_no_cookie(laptop):
    server = Server(laptop)
    for path in ("", "healthz", "api/live", "static/%2e%2e/app.py"):
        reply = server.http.get(f"{server.url}/{path}")
        policy = reply.headers["content-security-policy"]
        assert "default-src 'none'" in policy
        assert "unsafe" not in policy
        assert not {"set-cookie", "access-control-allow-origin"} & set(reply.headers)
    assert reply.status_code == 404


def test_a_link_signs_in_once_and_that_outlives_a_restart(machine):
    server = Server(machine)
    token = server.call("sign-in", code=code_of(server.link))["token"]
    for spent in (code_of(server.link), token, ""):
        assert server.post("sign-in", code=spent).status_code == 401
    server.stop()
    server.start()
    server.call("add", token, tasks=["Water the plants"])
    (revision,) = machine.json("log")
    assert (revision["author"], revision["client"], revision["project"]) == ("owner", "board", None)
    events = server.live(token)
    until(events, "shares")
    server.call("sign-out", token)
    assert server.post("tasks", token).status_code == 401
    assert list(events) == []


def test_a_link_expires(machine, book):
    find = GetToken(book.call(MakeCode).token, ("token", "code"))
    machine.clock.advance(minutes=14)
    assert book.run(find, book.caller).token.kind == "code"
    machine.clock.advance(minutes=2)
    with pytest.raises(Refusal, match="duebook open"):
        book.run(find, book.caller)


def test_bad_requests_get_a_code_and_a_sentence(laptop):
    server = Server(laptop)
    bodies = {b"{": 400, b"[]": 400, b"[" * 100_000: 400, b"\xff": 400, b" " * 5_000_000: 413}
    bodies |= {b'{"tasks": ["\\ud800"]}': 400, b'{"task": ["x"]}': 400}
    for body, status in bodies.items():
        for name in ("add", "sign-in"):
            reply = server.http.post(
                f"{server.url}/api/{name}", content=body, headers=server.bearer()
            )
        fields = {"code", "message", "details"}
        assert (reply.status_code, set(reply.json())) == (status, fields)
    assert server.post("nothing").status_code == 404
    assert server.errors == ""


def test_open_starts_a_server_only_if_none_runs(laptop):
    opened = laptop.folder / "opened"
    browser = laptop.folder / "browser"
    browser.write_text(f'#!/bin/sh\necho "$1" > {opened}\n')
    browser.chmod(0o700)
    laptop.callback(subprocess.run, [DUEBOOK, "serve", "--stop"], env=laptop.env)
    assert "in the background" in laptop.run("open", "--port", 0, env={"BROWSER": str(browser)})
    url = re.match(r"http://[^/]+", opened.read_text())[0]
    again = laptop.run("open", "--no-browser")
    assert again.startswith(f"{url}/#code=")
    for link in (opened.read_text(), again):
        reply = httpx2.post(f"{url}/api/sign-in", json={"code": code_of(link)}, trust_env=False)
        assert reply.status_code == 200
    assert laptop.run("serve", "--stop") == f"Stopped the server at {url}.\n"
    assert "No server" in laptop.run("serve", "--stop")


def test_a_copy_of_a_served_book_has_no_server(laptop):
    server = Server(laptop)
    copy = shutil.copytree(laptop.folder / "books", laptop.folder / "copy") / "duebook.db"
    assert "No server" in laptop.run("--db", copy, "serve", "--stop")
    assert laptop.run("open", "--no-browser").startswith(server.url)


@pytest.mark.parametrize(("name", "kind"), [("board.js", "javascript"), ("board.css", "css")])
def test_the_pages_joined_files_are_sent_again_only_when_they_have_changed(laptop, name, kind):
    server = Server(laptop)
    assert f"static/{name}" in server.http.get(server.url).text

    def get(etag):
        return server.http.get(f"{server.url}/static/{name}", headers={"If-None-Match": etag})

    whole = get('"of another release"')
    assert whole.headers["content-type"] == f"text/{kind}; charset=utf-8"
    again = get(whole.headers["etag"])
    assert (whole.status_code, again.status_code, again.content) == (200, 304, b"")
