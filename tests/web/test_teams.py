"""Tokens: their scopes, and what each may see."""

import json
import random
import re
from pathlib import Path

import pytest
from msgspec import json as encoding

from duebook.book.agenda.listing import ListEvents
from duebook.book.agenda.read import GetAgenda
from duebook.book.agenda.reminders import Ring
from duebook.book.agents.checklists import ListChecklists
from duebook.book.auth.tokens import AddToken, MakeCode
from duebook.book.board.live import GetLiveUpdate
from duebook.book.board.overview import GetOverview
from duebook.book.board.task_panel import GetTaskPanel
from duebook.book.board.today import GetToday
from duebook.book.history.log import ListRevisions
from duebook.book.history.undo import Undo
from duebook.book.tasks.changes.project_changes import ListProjects, MergeProjects, RenameProject
from duebook.book.tasks.changes.update import UpdateTasks
from duebook.book.tasks.queries.search import ListTasks
from duebook.book.tasks.work.next_task import GetNextTask
from duebook.common.caller import SCOPES, Grant
from duebook.common.errors import Refusal
from tests.support.seeds import seeded_on
from tests.support.server import Server, until

TODO = {"id": "1", "content": "Lint", "priority": "high", "status": "pending"}
CALLS = {
    "backlog_list": ({}, {"todo:read"}),
    "backlog_next": ({"claim": True}, {"todo:read", "todo:write"}),
    "backlog_add": ({"tasks": ["One"]}, {"todo:write"}),
    "backlog_update": ({"ops": [{"op": "note", "task": "t1", "text": "x"}]}, {"todo:write"}),
    "backlog_categories": ({"ops": [{"op": "list.create", "name": "New"}]}, {"todo:write"}),
    "agenda_list": ({}, {"agenda:read"}),
    "agenda_add": ({"events": [{"title": "One", "start": "+1d"}]}, {"agenda:write"}),
    "agenda_update": ({"changes": [{"event_id": "e1", "title": "Two"}]}, {"agenda:write"}),
    "agenda_remove": ({"event_ids": ["e1"]}, {"agenda:write"}),
    "todo_read": ({}, {"todo:read"}),
    "todo_write": ({"todos": [TODO]}, {"todo:read", "todo:write"}),
}


def new_token(machine, name, *options):
    return machine.json("tokens", "add", name, *options)["token"]


def answer(book, kind, /, **arguments):
    """All that a caller is told, as text."""
    try:
        return encoding.encode(book.call(kind, **arguments)).decode()
    except Refusal as refusal:
        return f"{refusal.code} {refusal} {refusal.details}"


def test_each_tool_needs_its_scopes_and_no_other(laptop):
    book, server = laptop.open(), Server(laptop)
    book.add("Anything")
    book.add_events([{"title": "Anything", "start": "+1d"}])
    for scope in SCOPES:
        token = book.call(AddToken, name=scope, scopes=[scope], personal=True).token
        agent = server.agent(token)
        assert {tool.name for tool in agent.tools()} == set(CALLS)
        for tool, (arguments, needs) in CALLS.items():
            if needs == {scope}:
                agent.call(tool, **arguments)
            else:
                reply = agent.refused(tool, **arguments)
                assert all(needed in reply for needed in needs - {scope}), reply
        status = server.post("tasks", token).status_code
        assert status == (200 if scope == "todo:read" else 403)


def test_a_command_that_declares_no_access_is_the_owners_alone(machine):
    holder = machine.open(who="team", grant=Grant(list(SCOPES), personal=True))
    for kind, arguments in {
        AddToken: {"name": "another"},
        MakeCode: {},
        RenameProject: {"name": "a", "new_name": "b"},
    }.items():
        assert "Only the book's owner" in answer(holder, kind, **arguments)


def test_a_token_is_kept_hashed_names_its_holder_and_ends_with_its_browsers(machine):
    one, two = Server(machine), Server(machine)
    token = new_token(machine, "build", "--project", "shop")
    assert "is taken" in machine.run("tokens", "add", "BUILD", status=1)
    assert "is taken" in machine.run("tokens", "add", "Owner", status=1)
    assert "A scope is" in machine.run("tokens", "add", "x", "--scope", "todo", status=1)
    agenda_only = ("tokens", "add", "x", "--scope", "agenda:read")
    assert "need --personal" in machine.run(*agenda_only, status=1)
    assert "need --personal" in machine.run(*agenda_only, "--scope", "todo:read")
    agent = one.agent(token)
    assert 'Project: "shop"' in agent.call("backlog_add", tasks=["One"])
    assert "agenda:read" in agent.refused("agenda_list")
    browser = one.call("sign-in", code=token)["token"]
    two.call("add", browser, tasks=["Two"])
    assert [entry["author"] for entry in machine.json("log")] == ["build", "Claude Code (build)"]
    listed = machine.run("tokens", "list")
    assert 'build: todo:read, todo:write; project "shop"; 1 browser signed in' in listed
    paths = Path(machine.folder, "books").rglob("*")
    files = [path.read_bytes() for path in paths if path.is_file()]
    assert not any(
        token.encode() in content for content in (*files, machine.run("export").encode())
    )

    one.call("sign-out", token)  # ends only a browser's own token
    events = two.live(browser)
    until(events, "shares")
    machine.run("tokens", "revoke", "build")
    assert list(events) == []
    assert {
        server.post("tasks", key).status_code for server in (one, two) for key in (token, browser)
    } == {401}
    assert "No token is called" in machine.run("tokens", "revoke", "build", status=1)


def test_live_updates_tell_a_token_only_of_its_own_project(machine):
    events = Server(machine).live(new_token(machine, "build", "--project", "shop"))
    assert until(events, "revision") == {"revision": 0}
    machine.run("add", "Mine")
    machine.run("add", "Other", env={"DUEBOOK_PROJECT": "blog"})
    machine.run("add", "Shared", "--project", "shop")
    assert until(events, "revision") == {"revision": 3}


def test_a_token_never_reaches_the_servers_disk_or_the_owners_lists(laptop):
    folder = laptop.repository("shop")
    laptop.run("add", "One", cwd=folder)
    server, token = Server(laptop), new_token(laptop, "all")
    agent = server.agent(token)
    for path in (str(folder), folder.as_uri(), str(folder / "missing"), "~"):
        assert "No project or git" in agent.refused("backlog_list", project=path)
    assert "No project or git" in server.agent(token, f"?project={folder}").refused("backlog_list")
    for arguments in ({}, {"list": "me/New", "create_list": True}):
        assert "name a project" in agent.refused("backlog_add", tasks=["x"], **arguments)
    assert "No list by" in agent.refused("backlog_add", tasks=["x"], list="Personal")
    agent.call("backlog_add", tasks=["Two"], list="shop/New", create_list=True)


def test_a_token_follows_its_project_through_a_rename_and_a_merge(machine, book):
    for name in ("shop", "store"):
        machine.open(project=name).add(name)
    holder = machine.open(who="team", grant=Grant(["todo:read"], project_id=1))
    book.call(RenameProject, name="shop", new_name="boutique")
    assert [task.project for task in holder.tasks()] == ["boutique"]
    book.call(MergeProjects, name="boutique", into="store")
    assert [task.text for task in holder.tasks()] == ["store", "shop"]


def stir(machine, owner, chance):
    """Fill a book at random. Every word written outside the project `shop` has SECRET in it."""
    machine.open(project="shop").add(["One", "Two", "Three"])
    machine.open(project="SECRET-project").add("SECRET")
    owner.add([{"text": "SECRET", "due": "12:00", "alarm_minutes_before": 0}])
    owner.add_events([{"title": "SECRET", "start": "12:00", "alarm_minutes_before": 0}])
    owner.update_lists([{"op": "list.create", "name": "SECRET list"}])
    worker = machine.open("worker")
    for n in range(30):
        tasks = owner.tasks()
        task, other = chance.choice(tasks), chance.choice(tasks)
        word = f"{'plain' if task.project == 'shop' else 'SECRET'} {n}"
        changes = [{"op": "edit", "text": word}, {"op": "note", "text": word}]
        changes += [{"op": "edit", "after": [other.id]}, {"op": "claim"}, {"op": "release"}]
        if task.project == "shop":
            changes.append({"op": "move", "list": "SECRET list"})
        chance.choice([owner, worker]).update([{**chance.choice(changes), "task": task.id}])
        if n % 6 == 0:
            owner.add("Four", project="shop")
            worker.todo_write([{**TODO, "content": word}], project=task.project, session=str(n))
    owner.call(Ring, after_gap=False)


@seeded_on(sqlite=[0], postgres=[1])
def test_a_token_for_one_project_learns_and_changes_nothing_else(machine, book, seed):
    stir(machine, book, random.Random(seed))
    elsewhere = [task for task in book.tasks() if task.project != "shop"]
    inside = [task.text for task in book.tasks() if task.project == "shop"]
    grant = Grant(["todo:read", "todo:write"], project_id=1)
    holder = machine.open(who="team", grant=grant)
    reads = (
        ListTasks,
        ListChecklists,
        GetNextTask,
        ListProjects,
        GetOverview,
        GetToday,
        GetLiveUpdate,
    )
    told = [answer(holder, kind, project=at) for kind in reads for at in (None, "none", "?")]
    told += [answer(holder, ListTasks, search="secret"), answer(holder, ListRevisions, limit=999)]
    for task in book.tasks():
        told += [answer(holder, kind, task=task.id) for kind in (GetTaskPanel, ListRevisions)]
    for task in elsewhere:
        edit = [{"op": "complete", "task": task.id}]
        told += [answer(holder, ListTasks, ids=[task.id]), answer(holder, UpdateTasks, ops=edit)]
        assert all("No task has the id" in reply for reply in told[-2:])
    told += [answer(holder, Undo, revision=entry.revision) for entry in book.log(limit=999)]
    assert inside
    assert all(text in str(told) for text in inside)
    assert [reply for reply in told if "SECRET" in reply] == []
    ids = [task.id for task in elsewhere]
    assert [(task.text, task.list_key, task.notes) for task in book.tasks(ids=ids)] == [
        (task.text, task.list_key, task.notes) for task in elsewhere
    ]
    assert len(book.events()) > 0
    assert any(entry.who == "team" and entry.undoes for entry in book.log())


def test_one_scope_reads_nothing_of_the_other(machine, book):
    book.add([{"text": "A task", "due": "12:00", "alarm_minutes_before": 0}])
    book.add_events([{"title": "An event", "start": "12:00", "alarm_minutes_before": 0}])
    book.call(Ring, after_gap=False)
    for scope, shown, hidden in (
        ("todo:read", "A task", "An event"),
        ("agenda:read", "An event", "A task"),
    ):
        holder = machine.open(who=scope, grant=Grant([scope], personal=True))
        reads = (GetAgenda, ListEvents, ListRevisions, GetLiveUpdate, GetToday)
        told = "".join(answer(holder, kind) for kind in reads)
        assert (shown in told, hidden in told) == (True, False)


def test_writing_does_not_grant_reading(machine, book):
    book.add([{"text": "SECRET", "group": f"SECRET {n}", "after": ["#1"][:n]} for n in range(4)])
    weekly = {"start": "2027-03-09T10:00", "end": "2027-03-09T11:47", "recurrence": "weekly"}
    book.add_events([{"title": "SECRET", **weekly}])
    machine.open("SECRET").update([{"op": "claim", "task": "t1"}])
    book.add("SECRET", list="Full", create_list=True)
    grant = Grant(["todo:write", "agenda:write"], personal=True)
    writer = machine.open("app", who="app", grant=grant)
    tasks = writer.update(
        [
            {"op": "complete", "task": "t1"},
            {"op": "edit", "task": "t1", "after": ["t2"]},
            {"op": "move", "task": "t3", "before": "t2"},
            {"op": "remove", "task": "t4"},
            {"op": "move", "task": "t2", "list": "Nowhere"},
        ]
    )
    assert [outcome.code for outcome in tasks.outcomes] == [
        "HELD",
        "LOOP",
        None,
        None,
        "LIST_NOT_FOUND",
    ]
    assert '"Full"' in tasks.outcomes[-1].message
    person = machine.open(who="app", grant=grant)
    told = [tasks, person.update([{"op": "complete", "task": "t1"}])]
    told.append(writer.update_lists([{"op": "list.remove", "list": "Full"}]))
    told.append(writer.add_events([{"title": "Clash", "start": "2027-03-16T10:30"}]))
    for change in ({"location": "x"}, {"end": "2027-01-01T09:00"}, {"occurrence": "2027-03-10"}):
        told.append(writer.update_events([{"event_id": "e1", "description": "x", **change}]))
    told.append(writer.remove_events("e1"))
    text = json.dumps(encoding.decode(encoding.encode(told)))
    assert not re.search("SECRET|03-09|11:47|holds", text), text
    with pytest.raises(Refusal, match="todo:read"):
        writer.update([{"op": "edit", "task": "t2", "text": "x", "was": {"text": "SECRET"}}])
