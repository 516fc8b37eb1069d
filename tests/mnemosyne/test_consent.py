"""Who may register, and what an app may then do."""

import json
import socket
from types import SimpleNamespace

import psutil
import pytest
from starlette.requests import HTTPConnection
from websockets.exceptions import InvalidStatus

from duebook import Refusal
from duebook.book.auth.apps import (
    WAITING_LIMIT,
    AllowApp,
    AskForScopes,
    DenyApp,
    ListApps,
    RevokeApp,
)
from duebook.common.caller import SCOPES, Grant
from duebook.mnemosyne import peer
from tests.support.app import App
from tests.support.databases import on_sqlite
from tests.support.server import Server, until

CALLS = {
    "todo.add": ("todo:write", {"tasks": ["Draw"]}),
    "todo.read": ("todo:read", {}),
    "todo.apply": ("todo:write", {"ops": [{"op": "list.create", "name": "Next"}]}),
    "agenda.add": ("agenda:write", {"events": [{"title": "Retro", "start": "2040-05-04"}]}),
    "agenda.read": ("agenda:read", {}),
    "agenda.apply": ("agenda:write", {"ops": [{"op": "remove", "event": "e1"}]}),
}


@on_sqlite
def test_every_method_needs_its_own_scope_and_no_other(machine, book):
    app = App(Server(machine), "mnemosyne-mcp").register()
    for method, (scope, params) in CALLS.items():
        revisions = len(book.log())
        for others in ([], [other for other in SCOPES if other != scope]):
            if others:
                book.call(AllowApp, id=app.id, scopes=others)
            denial = app.error(method, **params)
            assert denial.startswith("SCOPE_DENIED")
            (waiting,) = [each.waiting for each in book.call(ListApps).apps] or [[]]
            named = " ".join(f"--scope {each}" for each in waiting or [scope])
            assert f"`duebook apps allow mnemosyne-mcp {named}`" in denial
        assert len(book.log()) == revisions
        book.call(RevokeApp, id=app.id)
        book.call(AllowApp, id=app.id, scopes=[scope])
        assert app.call(method, **params)["ok"]
        book.call(RevokeApp, id=app.id)


def test_a_decision_holds_on_open_connections_to_every_server_and_wakes_the_board(machine):
    first, second = Server(machine), Server(machine)
    board = second.live()
    assert until(board, "apps") == []
    apps = [App(server).register(["todo:read", "todo:write"]) for server in (first, second)]
    (asked,) = until(board, "apps")
    assert (asked["id"], asked["name"]) == ("notes", "Notes")
    assert asked["waiting"] == ["todo:read", "todo:write"]
    assert 'notes ("Notes") asks for todo:read, todo:write' in machine.run("apps")
    said = machine.run("apps", "allow", "notes", "--scope", "todo:read")
    assert "has todo:read in the whole book; was denied todo:write" in said
    assert until(board, "apps")[0]["scopes"] == ["todo:read"]
    assert all(app.call("todo.read")["ok"] for app in apps)
    member = machine.json("tokens", "add", "ci", "--personal")["token"]
    assert until(first.live(member), "apps") == []
    machine.run("apps", "revoke", "notes")
    assert until(board, "apps") == []
    assert all(app.error("todo.read").startswith("SCOPE_DENIED") for app in apps)


def test_an_answer_is_remembered_and_only_new_scopes_are_asked(machine, book):
    def ask(*scopes):
        book.call(AskForScopes, id="notes", name="\x1b[2JNo\ntes", scopes=scopes)
        (app,) = book.call(ListApps).apps
        return app.name, app.waiting, app.scopes, app.denied

    assert ask("todo:write") == ("No tes", ["todo:write"], [], [])
    assert "was denied todo:write" in machine.run("apps", "deny", "notes")
    assert ask("todo:write", "todo:read")[1:] == (["todo:read"], [], ["todo:write"])
    book.call(AllowApp, id="notes")
    assert ask("todo:write", "todo:read")[1:] == ([], ["todo:read"], ["todo:write"])
    book.call(AllowApp, id="notes", scopes=["todo:write"])
    assert ask()[1:] == ([], ["todo:read", "todo:write"], [])
    assert book.log() == []
    for wrong, cause in [
        (["allow", "other"], "has asked for anything"),
        (["allow", "notes", "--scope", "todo"], "A scope is todo:read"),
        (["allow", "notes", "--project", "nowhere"], "No project"),
        (["revoke", "other"], "No app has the id"),
    ]:
        assert cause in machine.run("apps", *wrong, status=1)


def test_waiting_requests_are_bounded_and_push_out_no_answer(book):
    book.call(AllowApp, id="kept", scopes=["todo:read"])
    for n in range(WAITING_LIMIT + 5):
        book.call(AskForScopes, id=f"app-{n}", name="", scopes=SCOPES)
    latest = [f"app-{n + 5}" for n in range(WAITING_LIMIT)]
    assert [app.id for app in book.call(ListApps).apps] == ["kept", *latest]


def test_only_the_owner_answers(laptop):
    member = laptop.open(grant=Grant(list(SCOPES), personal=True))
    for kind in (AllowApp, DenyApp, RevokeApp):
        with pytest.raises(Refusal, match="Only the book's owner"):
            member.call(kind, id="notes")
    with pytest.raises(Refusal, match="Only the book's owner"):
        member.call(ListApps)


@on_sqlite
def test_writing_does_not_grant_reading(machine, book):
    book.add([{"text": f"Secret {n}", "group": "Secret"} for n in range(4)])
    book.add("Secret", list="Next", create_list=True)
    machine.open("Secret", real_time=True).update([{"op": "claim", "task": "t4"}])
    book.add_events([{"title": "Secret", "start": "2040-05-04T16:00", "location": "Secret"}] * 2)
    app = App(Server(machine)).allowed("--scope", "todo:write,agenda:write")
    task_ops = [
        {"op": "edit", "task": "t1", "description": "Mine"},
        {"op": "edit", "task": "t1", "text": ""},
        {"op": "edit", "task": "t1"},
        {"op": "move", "task": "t1", "list": "Next"},
        {"op": "move", "task": "t1"},
        *[{"op": "complete", "task": task} for task in ("t1", "t1", "t4")],
        {"op": "remove", "task": "t2"},
        {"op": "remove", "task": "t3", "permanent": True},
        {"op": "list.remove", "list": "Next"},
    ]
    event_ops = [
        {"op": "edit", "event": "e1", "description": "Mine"},
        {"op": "edit", "event": "e1", "end": "2039-01-01T10:00"},
        {"op": "edit", "event": "e1", "title": ""},
        {"op": "edit", "event": "e1", "recurrence": "often"},
        {"op": "remove", "event": "e2"},
    ]
    replies = [app.call("todo.apply", ops=task_ops), app.call("agenda.apply", ops=event_ops)]
    assert [reply["applied"] for reply in replies] == [5, 2]
    replies.append(app.call("agenda.add", events=[{"title": "Clash", "start": "2040-05-04T16:00"}]))
    for told in ("Secret", "2040", "startAt", "count"):
        assert told not in json.dumps(replies)
    assert "Next" in app.call("todo.add", tasks=["Draw"], list="Nowhere")["lists"]


def test_an_app_sees_the_whole_book_or_one_project(machine, book):
    book.add("Mine")
    machine.open(project="shop").add("Sell")
    machine.open(project="blog").add("Write", list="Drafts", create_list=True)
    app = App(Server(machine)).allowed()
    tasks = app.call("todo.read")["view"]["tasks"]
    assert [task["list"] for task in tasks] == ["In progress", "shop/In progress", "Drafts"]
    machine.run("apps", "allow", "notes", "--project", "shop")
    machine.run("apps", "allow", "notes", "--scope", "todo:read")
    assert app.call("todo.add", tasks=["Ship"], project="blog")["ok"]
    view = app.call("todo.read", project="blog")["view"]
    assert [task["text"] for task in view["tasks"]] == ["Sell", "Ship"]
    assert view["lists"] == [{"key": "wip", "name": "In progress", "open": 2, "done": 0}]
    reply = app.call("todo.apply", ops=[{"op": "remove", "task": task} for task in ("t1", "t3")])
    assert [result["error"] for result in reply["results"]] == ["TASK_NOT_FOUND"] * 2
    assert app.call("todo.add", tasks=["x"], list="blog/Drafts")["lists"] == ["In progress"]
    machine.run("apps", "allow", "notes", "--project", "none")
    assert app.call("todo.read")["view"]["total"] == 4


def test_a_call_needs_this_connections_registration_and_a_declared_scope(laptop):
    server = Server(laptop)
    allowed, other = App(server).allowed(), App(server, "other")
    other.token = allowed.token
    assert other.error("todo.read").startswith("UNAUTHORIZED")
    other.token = None
    assert other.register().error("todo.read", appId="notes").startswith("SCOPE_DENIED")
    other.token = allowed.token
    assert other.error("todo.read").startswith("UNAUTHORIZED")
    assert "manifest" in App(server).register(["todo:write"]).error("todo.read")
    assert allowed.error("query").startswith("METHOD_NOT_FOUND")
    assert App(server).error("register", manifest={"id": "x; rm"}).startswith("BAD_ARGUMENT")


def test_a_web_page_or_a_proxy_needs_a_token(laptop):
    server = Server(laptop)
    proxied = Server(laptop, "--url", "https://book.example")
    token = laptop.json("tokens", "add", "ci", "--personal", "--scope", "todo:write")["token"]
    laptop.run("apps", "allow", "notes", "--scope", "todo:read")
    apps = [
        App(server, origin=server.url),
        App(server, additional_headers={"X-Forwarded-For": "127.0.0.1"}),
        App(server, additional_headers={"Forwarded": "for=127.0.0.1"}),
        App(proxied),
    ]
    for app in apps:
        assert "needs a token" in app.error("register", manifest=app.manifest())
        app.token = "a guess"
        assert app.error("register", manifest=app.manifest()).startswith("UNAUTHORIZED")
        app.token = token
        assert app.register().call("todo.add", tasks=["Draw"])["ok"]
        assert app.error("todo.read").startswith("SCOPE_DENIED")
    assert laptop.open().log()[0].who == "ci"
    laptop.run("tokens", "revoke", "ci")
    assert all(app.error("todo.add", tasks=["Draw"]).startswith("UNAUTHORIZED") for app in apps)
    owners = App(proxied, "any", additional_headers=server.bearer()).register()
    assert owners.call("todo.read")["view"]["total"] == 4
    assert [app["waiting"] for app in laptop.json("apps")] == [[]]
    with pytest.raises(InvalidStatus, match="403"):
        App(server, origin="https://elsewhere.example")


@pytest.mark.parametrize("on_linux", sorted({peer.ON_LINUX, False}))
def test_a_bare_registration_comes_only_from_this_user_on_this_machine(monkeypatch, on_linux):
    def judge(client, host=b"127.0.0.1"):
        scope = {"type": "websocket", "path": "/", "headers": [(b"host", host)]}
        connection = HTTPConnection({**scope, "client": client, "server": address})
        return peer.objection(connection, is_proxied=False)

    def hidden(*_):
        raise PermissionError

    monkeypatch.setattr(peer, "ON_LINUX", on_linux)
    with socket.create_server(("127.0.0.1", 0)) as listener:
        address = listener.getsockname()
        with socket.create_connection(address) as connection:
            mine = connection.getsockname()
            assert judge(mine) is None
            assert "proxy" in judge(mine, b"book.example")
            assert "not on this machine" in judge(("192.0.2.7", mine[1]))
            assert "not on this machine" in judge(None)
            assert "same user" in judge(("127.0.0.2", mine[1]))
            with monkeypatch.context() as as_another_user:
                as_another_user.setattr(peer, "os", SimpleNamespace(geteuid=lambda: -1))
                as_another_user.setattr(psutil.Process, "username", lambda _: object())
                assert "same user" in judge(mine)
            with monkeypatch.context() as untold:
                untold.setattr(peer, "Path", hidden)
                untold.setattr(psutil.Process, "net_connections", hidden)
                assert "same user" in judge(mine)
        assert "same user" in judge(mine)
