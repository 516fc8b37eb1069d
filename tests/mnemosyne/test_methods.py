"""The fields and codes of the protocol's six methods."""

from datetime import datetime
from zoneinfo import ZoneInfo

import apsw
import pytest

from tests.support.app import App
from tests.support.databases import on_sqlite
from tests.support.machine import ZONE
from tests.support.server import Server


def ms(iso):
    return int(datetime.fromisoformat(iso).replace(tzinfo=ZoneInfo(ZONE)).timestamp() * 1000)


def results(reply):
    """The outcomes, less the sentence that duebook adds to a refusal."""
    assert reply["applied"] == sum(result["ok"] for result in reply["results"])
    assert all(result["ok"] or result.pop("message") for result in reply["results"])
    return reply["results"]


@pytest.fixture
def app(machine):
    return App(Server(machine)).allowed()


def test_a_plan_is_filed_and_read_back(app, book):
    tasks = [" Draw ", "", None, {"text": "Build", "group": "Step 2", "mood": "ignored"}, {}]
    assert app.call("todo.add", tasks=tasks, list="Sprint", createList=True) == {
        "ok": True,
        "added": 2,
        "created": True,
        "listLabel": "Sprint",
        "listKey": "list:4",
        "dropped": {"empty": 3, "overflow": 0},
        "ids": ["t1", "t2"],
    }
    book.add([{"text": "Pay", "due": "2040-05-04", "alarm_minutes_before": 0, "pinned": True}])
    book.update([{"op": "complete", "task": "t1"}])
    view = app.call("todo.read")["view"]
    assert view["lists"][::3] == [
        {"key": "wip", "name": "In progress", "open": 1, "done": 0},
        {"key": "list:4", "name": "Sprint", "open": 1, "done": 1},
    ]
    assert view["tasks"] == [
        {"id": "t3", "text": "Pay", "list": "In progress", "listKey": "wip", "done": False}
        | {"dueAt": ms("2040-05-04"), "hasAlarm": True, "pinned": True},
        {"id": "t2", "text": "Build", "list": "Sprint", "listKey": "list:4", "done": False}
        | {"group": "Step 2"},
    ]
    view = app.call("todo.read", list="sprint", includeDone=True, limit=1)["view"]
    assert (view["tasks"][0]["text"], view["total"], view["truncated"]) == ("Draw", 2, 1)
    view = app.call("todo.read", list="Nowhere")["view"]
    assert (view["tasks"], view["total"], len(view["lists"])) == ([], 0, 4)
    assert book.log()[-1].client == "app notes"


@on_sqlite
def test_a_refused_add_is_a_result_and_writes_nothing(app, book):
    refused = app.call("todo.add", tasks=["Draw"], list="Nowhere", createList=False)
    assert (refused["ok"], refused["error"]) == (False, "LIST_NOT_FOUND")
    assert refused["lists"] == ["In progress", "Personal", "Other"]
    assert (
        app.call("todo.add", tasks=["x"], list=" ", createList=True)["error"] == "LIST_NAME_EMPTY"
    )
    for method in ("todo.add", "todo.apply", "agenda.add", "agenda.apply"):
        assert app.call(method, tasks=[" "], ops=[], events=[])["error"] == "EMPTY_PLAN"
    assert book.log() == []


@on_sqlite
def test_what_is_past_a_cap_is_counted(app):
    filed = app.call("todo.add", tasks=[f"Task {n}" for n in range(203)])
    assert (filed["added"], filed["dropped"]) == (200, {"empty": 0, "overflow": 3})
    assert app.call("todo.add", tasks=["More"] * 110)["listKey"] == "wip"
    view = app.call("todo.read", limit=5000)["view"]
    assert (len(view["tasks"]), view["truncated"]) == (300, 10)
    assert app.call("todo.read", offset=300)["view"]["tasks"][0]["id"] == "t301"
    done = app.call("todo.apply", ops=[{"op": "complete", "task": f"t{n}"} for n in range(1, 103)])
    assert (done["applied"], done["truncated"]) == (100, 2)
    added = app.call("agenda.add", events=[{"title": "Call", "start": "2040-05-04T10:00"}] * 52)
    assert (added["added"], added["truncated"]) == (50, 2)
    gone = app.call("agenda.apply", ops=[{"op": "remove", "event": f"e{n}"} for n in range(1, 52)])
    assert (gone["applied"], gone["truncated"]) == (50, 1)


@on_sqlite
def test_tasks_and_lists_change_in_one_revision(app, book):
    book.add(["Draw", {"text": "Build", "group": "Step 2"}, "Ship", "Drop"])
    reply = app.call(
        "todo.apply",
        ops=[
            {"op": "list.create", "name": "Next", "color": "#112233"},
            {"op": "move", "task": "t1", "list": "next"},
            {"op": "edit", "task": "t2", "text": "Make", "group": None, "dueAt": 86_400_000},
            {"op": "complete", "task": "t2"},
            {"op": "remove", "task": "t3"},
            {"op": "remove", "task": "t4", "permanent": True},
            {"op": "list.edit", "list": "wip", "name": "Now"},
        ],
    )
    assert results(reply) == [
        {"op": "list.create", "ok": True, "subject": "Next"},
        {"op": "move", "ok": True, "subject": "Draw", "list": "Next"},
        {"op": "edit", "ok": True, "subject": "Make"},
        {"op": "complete", "ok": True, "subject": "Make"},
        {"op": "remove", "ok": True, "subject": "Ship", "permanent": False},
        {"op": "remove", "ok": True, "subject": "Drop", "permanent": True},
        {"op": "list.edit", "ok": True, "subject": "Now"},
    ]
    assert reply["lists"] == ["Now", "Personal", "Other", "Next"]
    assert len(book.log()) == 2
    view = app.call("todo.read", includeDone=True)["view"]
    made = view["tasks"][0]
    assert (made["dueAt"], "group" in made, view["archived"]) == (86_400_000, False, 1)


@on_sqlite
def test_each_refused_operation_has_its_code(app, book):
    book.add("Draw", list="Next", create_list=True)
    cases = [
        ({"op": "complete", "task": "t9"}, "TASK_NOT_FOUND", None),
        ({"op": "complete"}, "TASK_NOT_FOUND", None),
        ({"op": "move", "task": "t1", "list": "Nowhere"}, "LIST_NOT_FOUND", "Nowhere"),
        ({"op": "list.remove", "list": "Next"}, "LIST_NOT_EMPTY", "Next"),
        ({"op": "list.remove", "list": "Autre"}, "LIST_IS_BUILTIN", "Other"),
        ({"op": "list.create", "name": "NEXT"}, "NAME_TAKEN", "NEXT"),
        ({"op": "list.create"}, "NAME_EMPTY", None),
        ({"op": "edit", "task": "t1", "text": " "}, "TEXT_EMPTY", "Draw"),
        ({"op": "edit", "task": "t1"}, "NO_CHANGE", "Draw"),
        ({"op": "complete", "task": "t1", "done": False}, "NO_CHANGE", "Draw"),
        ({"op": "claim", "task": "t1"}, "BAD_OP", None),
    ]
    reply = app.call("todo.apply", ops=[op for op, _, _ in cases])
    assert (reply["ok"], reply["applied"], reply["results"][3]["count"]) == (True, 0, 1)
    assert [
        (result["op"], result["error"], result.get("subject")) for result in results(reply)
    ] == [(op["op"], code, subject) for op, code, subject in cases]


def test_events_are_filed_read_changed_and_removed(app, book):
    book.add([{"text": "A due task is no event", "due": "2040-05-04"}])
    retro = {"title": "Retro", "start": "2040-05-04T16:00", "end": "2040-05-04T17:00"}
    events = [
        retro | {"location": "Room 2", "recurrence": "weekly", "alarmMinutesBefore": 0},
        {"start": "2040-05-04"},
        {"title": "Fair", "start": "2040-05-06", "allDay": True},
        {"title": "Never", "start": "soonish"},
        {"title": "Long ago", "start": "2001-05-04"},
    ]
    reply = app.call("agenda.add", events=events)
    assert reply == {"ok": True, "added": 3, "skipped": 2, "ids": ["e1", "e2", "e3"]}
    start = ms("2040-05-04T16:00")
    assert app.call("agenda.read")["view"] == {
        "events": [
            {"id": "e1", "title": "Retro", "startAt": start, "endAt": start + 3_600_000}
            | {"location": "Room 2", "repeats": "weekly", "nextAt": start, "alarmMinutesBefore": 0},
            {"id": "e2", "title": "Fair", "startAt": ms("2040-05-06"), "allDay": True}
            | {"nextAt": ms("2040-05-06")},
        ],
        "total": 2,
        "truncated": 0,
        "outsideWindow": 1,
    }
    past = {"id": "e3", "title": "Long ago", "startAt": ms("2001-05-04")}
    assert app.call("agenda.read", includePast=True)["view"]["events"][0] == past
    assert app.call("agenda.read", **{"from": 0, "to": start - 1})["view"]["events"] == [past]
    assert app.call("agenda.read", **{"from": start, "to": start})["view"]["total"] == 1
    reply = app.call(
        "agenda.apply",
        ops=[
            {"op": "edit", "event": "e1", "start": "2040-05-04T15:00", "alarmMinutesBefore": None},
            {"op": "remove", "event": "e2"},
            {"op": "remove", "event": "e2"},
            {"op": "edit", "event": "e1", "end": "soonish"},
            {"op": "edit", "event": "e1", "recurrence": "often"},
            {"op": "edit", "event": "e1", "title": ""},
            {"op": "edit", "event": "e1"},
            {"op": "skip", "event": "e1"},
        ],
    )
    assert results(reply)[:2] == [
        {"op": "edit", "ok": True, "title": "Retro", "startAt": start - 3_600_000},
        {"op": "remove", "ok": True, "title": "Fair", "startAt": ms("2040-05-06")},
    ]
    assert [result["error"] for result in reply["results"][2:]] == [
        *("EVENT_NOT_FOUND", "BAD_START", "BAD_RECURRENCE", "TITLE_EMPTY", "NO_CHANGE", "BAD_OP")
    ]
    assert [(event.id, event.alarm_minutes_before) for event in book.events(tasks=False)] == [
        ("e1", None)
    ]
    assert app.call("agenda.add", events=[{}]) == {"ok": False, "error": "EMPTY_PLAN", "skipped": 1}


def test_a_book_that_cannot_be_used_is_refused_without_its_address(laptop):
    app = App(Server(laptop)).allowed()
    apsw.Connection(laptop.address).execute("DROP TABLE task_words; DROP TABLE events")
    assert app.call("todo.add", tasks=["Draw"]) == {"ok": False, "error": "WRITE_FAILED"}
    assert app.call("agenda.read") == {"ok": False, "error": "FILE_ERROR"}


@on_sqlite
def test_an_app_gets_past_no_question_and_no_review(book, app):
    book.add(["Asked", "Plain"], review=True)
    book.update([{"op": "ask", "task": "t1", "text": "Which?"}])
    ops = [{"op": "complete", "task": task} for task in ("t1", "t2")]
    assert [each["ok"] for each in app.call("todo.apply", ops=ops)["results"]] == [False, True]
    ops = [{"op": "complete", "task": "t2", "done": done} for done in (True, False)]
    assert app.call("todo.apply", ops=ops)["applied"] == 0
    assert [task.state for task in book.tasks()] == ["question", "review"]


@on_sqlite
def test_subtasks_and_repeats_are_plain_tasks_whose_rules_hold(app, book):
    report = {"text": "Report", "due": "2040-05-04", "recurrence": "weekly"}
    book.add([report, {"text": "Figures", "parent": "#1"}])

    def errors(*ops):
        return [each.get("error") for each in results(app.call("todo.apply", ops=list(ops)))]

    def read():
        tasks = app.call("todo.read")["view"]["tasks"]
        assert {name for task in tasks for name in task} <= {
            "id",
            "text",
            "list",
            "listKey",
            "done",
            "dueAt",
        }
        return [(task["id"], task.get("dueAt")) for task in tasks]

    whole, part = ({"op": "complete", "task": task} for task in ("t1", "t2"))
    assert errors(whole, part, whole) == ["BLOCKED", None, None]
    assert read() == [("t3", ms("2040-05-11")), ("t4", None)]
    assert errors(part | {"done": False}) == [None]
    assert read() == [("t1", ms("2040-05-04")), ("t2", None)]
    assert (
        errors(part, whole, {"op": "edit", "task": "t5", "dueAt": ms("2040-05-09T10:00")})
        == [None] * 3
    )
    assert read() == [("t5", ms("2040-05-09T10:00")), ("t6", None)]
    assert errors({"op": "remove", "task": "t5"}) == [None]
    assert read() == []
