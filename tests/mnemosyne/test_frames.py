"""Whatever is sent gets one well-formed answer, and the server lives on."""

import json
import random

import pytest
from starlette.routing import WebSocketRoute
from starlette.testclient import TestClient
from websockets.exceptions import ConnectionClosed

from duebook.book.core.limits import REQUEST_LIMIT
from duebook.mnemosyne import endpoint
from tests.support.app import App
from tests.support.server import Server

TASK = {"text": "Draw", "group": "Step", "description": "More", "color": "red", "dueAt": 2e12}
EVENT = {"title": "Retro", "start": "2040-05-04T16:00", "end": "2040-05-04T17:00", "allDay": False}
EVENT |= {"location": "Room 2", "recurrence": "weekly", "alarmMinutesBefore": 5}
TASK_OPS = [
    {"op": "edit", "task": "t1", **TASK},
    {"op": "complete", "task": "t2", "done": True},
    {"op": "move", "task": "t1", "list": "Other"},
    {"op": "remove", "task": "t3", "permanent": False},
    {"op": "list.create", "name": "Next", "color": "#112233"},
    {"op": "list.edit", "list": "Next", "name": "Later"},
    {"op": "list.remove", "list": "Later"},
]
PARAMS = {
    "register": {"manifest": {"id": "notes", "name": "Notes", "scopes": ["todo:read"]}},
    "todo.add": {"tasks": ["Plan", TASK], "list": "Sprint", "createList": True, "color": "blue"},
    "todo.read": {"list": "Sprint", "includeDone": True, "limit": 5, "offset": 0},
    "todo.apply": {"ops": TASK_OPS},
    "agenda.add": {"events": [EVENT]},
    "agenda.read": {"from": 0, "to": 3e12, "includePast": True, "limit": 5},
    "agenda.apply": {
        "ops": [{"op": "edit", "event": "e1", **EVENT}, {"op": "remove", "event": "e2"}]
    },
}
ODD = [
    *(None, True, False, 0, -1, 1.5, 2**31, 2**63, 10**40, 1e308, -1e308, [], [[]], [None], {}),
    *("", " ", "\0", "{}", "[", "t1", "list:1", "é" * 400, "\x1b[2J", "9000-12-31", "1000-01-01"),
    *({"op": []}, "\ud800", "EDIT", "me/"),
]


def mutated(chance, value):
    if chance.random() < 0.06:
        return chance.choice(ODD)
    if isinstance(value, dict):
        return {key: mutated(chance, part) for key, part in value.items() if chance.random() > 0.04}
    return [mutated(chance, part) for part in value] if isinstance(value, list) else value


def has_null(value):
    inner = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return value is None or any(map(has_null, inner))


def test_mutated_frames_are_all_answered(machine):
    server = Server(machine)
    app, newcomer = App(server).allowed(), App(server).register()
    chance = random.Random(7799)
    kinds = set()
    for n in range(600):
        method, params = chance.choice(list(PARAMS.items()))
        request = {"id": str(n), "method": f"sdk.{method}", "params": params, "token": app.token}
        frame = json.dumps(mutated(chance, request))
        if n % 20 == 0:
            frame = chance.choice([frame[: chance.randrange(len(frame))], chance.randbytes(9)])
        reply = (newcomer if method == "register" else app).send(frame)
        assert reply.pop("id") in (str(n), None, *ODD), frame
        ((kind, body),) = reply.items()
        assert isinstance(body, {"error": str, "result": dict}[kind]), frame
        assert not has_null(body), frame
        kinds.add(kind == "result" and (method, body.get("ok", True)))
    assert kinds >= {False, ("todo.add", False), *((method, True) for method in PARAMS)}
    assert app.call("todo.read")["ok"]
    assert server.errors == ""


def test_deep_and_large_frames_are_refused(laptop):
    server = Server(laptop)
    app = App(server).allowed()
    assert app.send("[" * 100_000)["error"].startswith("BAD_REQUEST")
    start = f'{{"id": "1", "token": "{app.token}", "method": "sdk.todo.apply", "params": {{"ops": '
    for depth in range(900, 1010, 5):  # around the depth at which Python's recursion ends
        reply = app.send(f'{start}[{{"op": {"[" * depth}{"]" * depth}}}]}}}}')
        assert "error" in reply or reply["result"]["applied"] == 0
    assert app.call("todo.add", tasks=["x" * (REQUEST_LIMIT // 2)])["error"] == "TOO_LONG"
    with pytest.raises(ConnectionClosed):
        app.call("todo.add", tasks=["x" * REQUEST_LIMIT])
    assert App(server).register().call("todo.read")["view"]["total"] == 0
    assert server.errors == ""


def test_a_connection_that_does_not_register_is_closed(laptop, monkeypatch):
    monkeypatch.setattr(endpoint, "REGISTER_SECONDS", 0)
    door = endpoint.AppEndpoint(laptop.open(), find_token=None, is_proxied=False)
    with TestClient(WebSocketRoute("/", door.serve)).websocket_connect("/") as socket:
        assert socket.receive()["code"] == 1008


def test_requests_sent_without_waiting_are_answered_in_order(laptop):
    app = App(Server(laptop)).allowed()
    for n in range(40):
        frame = {"id": str(n), "method": "sdk.todo.add", "params": {"tasks": [f"Task {n}"]}}
        app.socket.send(json.dumps({**frame, "token": app.token}))
    replies = [json.loads(app.socket.recv(timeout=60)) for _ in range(40)]
    assert [(reply["id"], reply["result"]["ids"]) for reply in replies] == [
        (str(n), [f"t{n + 1}"]) for n in range(40)
    ]
