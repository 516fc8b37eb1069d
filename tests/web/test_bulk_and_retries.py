"""The board's writes: one action is one revision, and each can be sent again."""

import pytest

from tests.support.server import Server

RETRO = {"title": "Retro", "start": "2099-05-07T16:00"}
WRITES = {
    "add": {"tasks": ["More"]},
    "update": {"ops": [{"op": "note", "task": "t1", "text": "Seen"}]},
    "update-many": {"tasks": ["t1", "t2", "t9"], "ops": [{"op": "note", "text": "Seen"}]},
    "change-lists": {"ops": [{"op": "list.create", "name": "Sprint"}]},
    "add-events": {"events": [RETRO]},
    "change-events": {"ops": [{"op": "remove", "event_id": "e1"}]},
    "undo": {},
}


@pytest.fixture
def server(laptop):
    return Server(laptop)


def gist(answer):
    outcomes = [(each["ok"], each["id"], each["code"]) for each in answer.get("outcomes", [])]
    return answer["revision"], answer.get("ids"), outcomes


def test_every_write_can_be_sent_again(machine):
    server = Server(machine)
    server.call("add", tasks=["One", "Two"])
    server.call("add-events", events=[RETRO])
    for name, arguments in WRITES.items():
        first = server.call(name, **arguments, request_id="r")
        again = server.call(name, **arguments, request_id="r")
        assert (gist(again), again["request_id_reused"]) == (gist(first), False), name
        assert server.call("log")["latest"] == first["revision"], name


def test_an_import_can_be_sent_again_and_its_preview_does_not_count(server):
    def send(query):
        address = f"{server.url}/api/import?name=todo.txt&request_id=r{query}"
        return server.http.post(address, content="# Mine\nOne\n", headers=server.bearer()).json()

    assert send("&dry_run")["revision"] is None
    first, again = send(""), send("")
    assert (first["tasks"], first["revision"]) == (again["tasks"], again["revision"]) == (1, 1)
    assert list(first["remark_codes"].values()) == [{"code": "COMMENT", "count": 1}]


def test_a_refusal_has_the_values_to_word_it(server):
    refusal = server.post("update-many", tasks=["t1"] * 10_001, ops=[{"op": "complete"}]).json()
    assert (refusal["code"], refusal["details"]) == ("TOO_MANY", {"count": 10_001, "limit": 10_000})


def test_task_ids_are_all_of_a_views_tasks_in_its_order(server):
    tasks = [{"text": f"Task {n}", "group": "AB"[n // 75]} for n in range(150)]
    ids = server.call("add", tasks=tasks, list="Sprint", create_list=True)["ids"]
    server.call("update-many", tasks=["t1"], ops=[{"op": "complete"}])
    server.call("update-many", tasks=["t3"], ops=[{"op": "edit", "pinned": True}])
    server.call("update-many", tasks=["t4"], ops=[{"op": "edit", "due": "yesterday"}])

    def in_view(view, section=None, **query):
        return server.call("task-ids", view=view, section=section, query={**query, "limit": 5})[
            "ids"
        ]

    assert in_view("steps", list="Sprint") == ids[1:]
    assert in_view("steps", list="Sprint", include_done=True, folded=["B"]) == ids[:75]
    assert in_view("columns", list="Sprint") == [*ids[1:], "t1"]
    assert in_view("today") == ["t4", "t3"]
    assert in_view("today", section="overdue") == ["t4"]
    assert in_view("tasks", search="task", brief=True) == ids[1:]


def test_the_frame_is_told_of_scopes_and_of_todays_events(laptop, server):
    reader = laptop.json("tokens", "add", "reader", "--scope", "todo:read")["token"]
    assert not server.call("overview")["has_events_today"]
    server.call("add-events", events=[{"title": "Holiday", "start": "today"}])
    assert server.call("overview")["has_events_today"]
    assert not server.call("overview", reader)["has_events_today"]
    assert server.call("locale", reader)["scopes"] == ["todo:read"]
    assert len(server.call("locale")["scopes"]) == 4


def test_numbered_steps_go_on_counting_after_code(server):
    server.call("add", tasks=[{"text": "One", "description": "1. a\n```\nx\n```\n2. b"}])
    blocks = server.call("details", task="t1")["description"]
    assert [(each["tag"], each.get("start")) for each in blocks] == [
        ("ol", None),
        ("pre", None),
        ("ol", 2),
    ]


def test_outcomes_and_notices_have_the_values_to_word_them(server):
    plan = [{"text": "A", "group": "Build"}, {"text": "B", "group": "Ship", "after": ["#1"]}]
    server.call("add", tasks=[*plan, {"text": "C", "group": "Rest"}])

    def details(op):
        return server.call("update-many", tasks=["t1"], ops=[op])["outcomes"][0]["details"]

    in_loop = details({"op": "wait", "after": "t2"})["tasks"]
    assert in_loop == [{"id": "t1", "text": "A"}, {"id": "t2", "text": "B"}]
    assert details({"op": "tag", "tag": "x" * 81}) == {"field": "tags", "limit": 80}
    assert details({"op": "edit", "text": "Z", "was": {"text": "Y"}})["field"] == "text"
    refusal = server.post("add", tasks=[{"text": "D", "due": "soon"}]).json()
    assert refusal["details"] == {"field": "due"}
    moved = server.call("update", ops=[{"op": "edit", "task": "t3", "group": "Build"}])
    assert moved["notices"] == [{"code": "REGROUPED"}]
