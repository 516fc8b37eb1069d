"""What must not cross a grant's edge: through any route of the API, a checklist or an error."""

import re

import pytest

from duebook.book.agents.checklists import GetChecklist, ListChecklists
from duebook.book.agents.write_checklist import WriteChecklist
from duebook.book.auth.tokens import AddToken
from duebook.book.board.live import GetLiveUpdate
from duebook.book.history.log import ListRevisions
from duebook.book.history.undo import Undo
from duebook.book.tasks.changes.project_changes import ListProjects
from duebook.book.tasks.queries.search import ListTasks
from duebook.book.tasks.work.next_task import GetNextTask
from duebook.common.caller import SCOPES, Grant
from duebook.common.errors import Refusal
from duebook.store.sqlite import SqliteStore
from duebook.web.api import ASKING_GIT, COMMANDS
from tests.support.server import Server
from tests.web.test_teams import TODO, answer

SHOP = Grant(["todo:read", "todo:write"], project_id=1)
SECRET = [{**TODO, "content": "SECRET"}]
READ, WRITE, SEE, PLAN = SCOPES
ROUTES = {
    **{name: ({}, READ) for name in ("tasks", "lists", "projects", "agents")},
    **{name: ({}, READ) for name in ("inbox", "decisions", "report", "agents")},
    "evidence": ({"task": "t1"}, READ),
    **{name: ({}, READ) for name in ("overview", "today", "labels")},
    **{name: ({"list": "wip"}, READ) for name in ("steps", "columns", "picture")},
    "task-repeat-choices": ({"start": "friday"}, READ),
    "details": ({"task": "t1"}, READ),
    "add": ({"tasks": ["New"], "project": "TASKS"}, WRITE),
    "update": ({"ops": [{"op": "note", "task": "t1", "text": "x"}]}, WRITE),
    "update-many": ({"tasks": ["t1"], "ops": [{"op": "tag", "tag": "x"}]}, WRITE),
    "task-ids": ({"view": "today"}, READ),
    "change-lists": ({"ops": [{"op": "list.create", "name": "New"}]}, WRITE),
    "agenda": ({}, SEE),
    "repeat-choices": ({"start": "friday"}, SEE),
    "add-events": ({"events": [{"title": "New", "start": "+1d"}]}, PLAN),
    "change-events": ({"ops": [{"op": "edit", "event_id": "e1", "location": "x"}]}, PLAN),
    "log": ({}, f"{READ} {SEE}"),
    **{name: ({"text": "friday"}, " ".join(SCOPES)) for name in ("read-capture", "read-date")},
    "locale": ({}, " ".join(SCOPES)),
}
"""Each route's arguments, and the scopes that each open it. The others open for no one scope."""


def test_each_route_opens_to_its_scope_and_tells_nothing_of_another(machine):
    book, server = machine.open(real_time=True), Server(machine)
    machine.open(project="TASKS").add([{"text": "TASK-WORDS", "due": "+1d"}])
    book.add_events([{"title": "EVENT-WORDS", "start": "+1d"}], project="TASKS")
    hidden = {READ: "EVENT", WRITE: "WORDS", SEE: "TASK", PLAN: "TASK|WORDS"}
    for scope in SCOPES:
        token = book.call(AddToken, name=scope, scopes=[scope], personal=True).token
        for name in (*COMMANDS, *ASKING_GIT):
            arguments, opened_by = ROUTES.get(name, ({}, ""))
            reply = server.post(name, token, **arguments)
            assert (reply.status_code == 200) == (scope in opened_by), (scope, name, reply.text)
            told = reply.text + server.post(name, token, **{**arguments, "project": "?"}).text
            assert not re.search(hidden[scope], told), (scope, name, told)


def test_the_agendas_scopes_undo_an_event_and_make_no_project(machine, book):
    book.add("A task")
    grant = Grant([SEE, PLAN], personal=True)
    holder = machine.open(who="diary", grant=grant, project="new")
    added = holder.add_events([{"title": "Retro", "start": "+1d"}])
    assert book.call(ListProjects).projects == []
    assert "not yours" in answer(holder, Undo, revision=1)
    for scope in (SEE, PLAN):
        half = machine.open(who="half", grant=Grant([scope], personal=True))
        assert "SCOPE_DENIED" in answer(half, Undo, revision=added.revision)
    holder.undo()
    assert book.events() == []


def test_a_token_is_not_told_where_the_owner_keeps_things(laptop, monkeypatch):
    laptop.run("add", "One", cwd=laptop.repository("shop"))
    holder = laptop.open(who="team", grant=SHOP)
    assert [project.folder for project in holder.call(ListProjects).projects] == [None]

    def fail(_):
        raise PermissionError

    monkeypatch.setattr(SqliteStore, "commit", fail)
    for caller, is_told in ((holder, False), (laptop.open(), True)):
        with pytest.raises(Refusal) as refused:
            caller.add("Two")
        assert refused.value.code == "STORAGE"
        assert (str(laptop.folder) in str(refused.value)) == is_told


@pytest.fixture
def two_projects(machine):
    for name in ("shop", "blog"):
        machine.open(project=name).add(name)


def all_that_shop_is_told(machine):
    holder = machine.open("reader", who="team", grant=SHOP)
    told = [answer(holder, kind) for kind in (ListTasks, ListChecklists, ListRevisions)]
    told += [answer(holder, GetNextTask, claim=True), answer(holder, GetChecklist)]
    told += [answer(holder, Undo, revision=n) for n in range(12, 0, -1)]
    return "\n".join([*told, answer(holder, ListRevisions)])


@pytest.mark.usefixtures("two_projects")
@pytest.mark.parametrize("todos", [[TODO], [{**TODO, "id": "2"}], []])
def test_a_checklist_that_is_replaced_in_another_project_stays_in_its_own(machine, todos):
    agent = machine.open("owners")
    agent.todo_write(SECRET, project="blog")
    agent.todo_write(todos, project="shop")
    assert "SECRET" not in all_that_shop_is_told(machine)


@pytest.mark.usefixtures("two_projects")
def test_a_task_does_not_bring_another_projects_checklist_into_sight(machine):
    agent = machine.open("owners")
    agent.next(claim=True, project="shop")
    agent.todo_write(SECRET, project="blog")
    agent.update([{"op": "release", "task": "t1"}])
    assert "SECRET" not in all_that_shop_is_told(machine)
    assert agent.todo_read() == SECRET


@pytest.mark.usefixtures("two_projects")
def test_a_session_reaches_nothing_that_has_left_its_tokens_sight(machine, book):
    """As when a name gets a new token for another project, or the owner moves a claimed task."""
    before = machine.open("old", who="team", grant=Grant(SHOP.scopes), project="blog")
    before.next(claim=True)
    before.todo_write(SECRET)
    machine.clock.advance(hours=3)
    blog = book.log(project="blog")
    new, old = (machine.open(name, who="team", grant=SHOP) for name in ("new", "old"))
    assert "NOTHING_TO_RESUME" in answer(new, WriteChecklist, resume="old")
    assert old.todo_read() == []
    written = old.todo_write([TODO])
    assert (written.dropped, written.task, old.todo_read()) == ([], None, [TODO])
    assert book.log(project="blog") == blog


@pytest.mark.usefixtures("two_projects")
def test_a_token_for_all_projects_hands_on_a_checklist_written_in_none(machine):
    one, two = (machine.open(name, who=name, grant=Grant(SHOP.scopes)) for name in ("one", "two"))
    one.next(claim=True)
    one.todo_write([TODO])
    assert one.todo_read() == [TODO]
    one.update([{"op": "release", "task": "t1"}])
    assert two.next(claim=True).checklist == two.todo_read() == [TODO]


@pytest.mark.usefixtures("two_projects")
def test_a_note_follows_its_task_out_of_sight_within_one_call(machine, book):
    before, after = ({"op": "note", "task": "t1", "text": text} for text in ("plain", "SECRET"))
    book.update([before, {"op": "move", "task": "t1", "list": "Personal"}, after])
    assert "SECRET" not in all_that_shop_is_told(machine)


@pytest.mark.usefixtures("two_projects")
def test_undo_brings_nothing_back_into_a_place_that_is_out_of_sight(machine, book):
    book.update([{"op": "note", "task": "t1", "text": "plain"}])
    note_removed = book.undo().revision
    book.update([{"op": "move", "task": "t1", "list": "Personal"}])
    agent = machine.open("owners")
    agent.todo_write([TODO, {**TODO, "id": "2"}], project="shop")
    item_dropped = agent.todo_write([TODO], project="shop").revision
    agent.todo_write([TODO], project="blog")
    came_back = agent.todo_write([TODO], project="shop").revision
    holder = machine.open(who="team", grant=SHOP)
    assert "not yours" in answer(holder, Undo, revision=came_back)
    book.undo(came_back)
    for revision in (note_removed, item_dropped):
        assert "not yours" in answer(holder, Undo, revision=revision)


@pytest.mark.usefixtures("two_projects")
def test_a_task_that_leaves_takes_its_history_and_its_checklist(machine, book):
    shop, agent = machine.open(project="shop"), machine.open("owners", project="shop")
    filed = shop.add([{"text": "SECRET", "pinned": True}, "Stays"])
    agent.next(claim=True)
    agent.todo_write(SECRET)
    holder = machine.open(who="team", grant=SHOP)
    before = holder.call(GetLiveUpdate)
    moved = book.update([{"op": "move", "task": filed.ids[0], "list": "Personal"}])
    assert holder.run(GetLiveUpdate(before), holder.caller).latest == moved.revision
    (filing,) = [each for each in holder.log() if each.revision == filed.revision]
    assert (filing.summary, filing.size) == ("filed 1 task", 1)
    assert "SECRET" not in all_that_shop_is_told(machine)
    agent.update([{"op": "complete", "task": filed.ids[0]}])
    agent.todo_write([{"id": "1", "status": "in_progress"}], merge=True)
    assert "SECRET" not in all_that_shop_is_told(machine)


@pytest.mark.usefixtures("two_projects")
def test_a_task_that_arrives_shows_only_the_words_that_it_still_has(machine, book):
    fields = {"group": "SECRET step", "tags": ["SECRET"], "description": "Kept"}
    (task,) = book.add([{"text": "SECRET title", **fields}], project="blog").ids
    book.update([{"op": "move", "task": task, "list": "shop/In progress", "group": "Open"}])
    edited = book.update([{"op": "edit", "task": task, "text": "Plain", "tags": ["plain"]}])
    holder = machine.open(who="team", grant=SHOP)
    (change,) = holder.log()[0].changes
    assert (change.title, change.new) == ("Plain", {"text": "Plain", "tags": ["plain"]})
    assert "not yours" in answer(holder, Undo, revision=edited.revision)
    holder.update([{"op": "edit", "task": task, "text": "Mine"}])
    holder.undo()
    holder.undo(book.update([{"op": "complete", "task": task}]).revision)
    assert holder.tasks(ids=[task])[0].text == "Plain"
    assert "SECRET" not in all_that_shop_is_told(machine)


@pytest.mark.usefixtures("two_projects")
def test_a_task_that_never_left_shows_its_whole_history_but_not_the_session(machine):
    machine.open("SECRET", client="Agent").update([{"op": "edit", "task": "t1", "text": "New"}])
    holder = machine.open("mine", who="team", grant=SHOP)
    (edit, _) = holder.log()
    assert (edit.session, edit.changes[0].old) == (None, {"text": "shop"})
    holder.undo(edit.revision)
    assert holder.log()[0].session == "mine"


@pytest.mark.usefixtures("two_projects")
@pytest.mark.parametrize("grant", [SHOP, Grant(SHOP.scopes)], ids=["one project", "all"])
@pytest.mark.parametrize("merged", [[], [{**TODO, "id": "2"}]], ids=["nothing", "an item"])
def test_a_checklist_that_the_owners_agent_wrote_in_no_project_stays_the_owners(
    machine, book, grant, merged
):
    agent, holder = machine.open("owners"), machine.open("reader", who="team", grant=grant)
    agent.todo_write(SECRET)
    agent.next(claim=True, project="shop")
    agent.todo_write(merged, merge=True, project="shop")
    assert book.tasks(ids=["t1"])[0].checklist == SECRET + merged
    assert holder.tasks(ids=["t1"])[0].checklist == []
    agent.update([{"op": "release", "task": "t1"}])
    agent.todo_write([TODO])
    assert holder.next(claim=True, project="shop").checklist == holder.todo_read() == []
    assert "SECRET" not in all_that_shop_is_told(machine)


@pytest.mark.parametrize("command", [("tokens", "add", "x"), ("apps", "allow", "x")])
def test_an_empty_scope_is_not_taken_for_all(laptop, command):
    assert "A scope is" in laptop.run(*command, "--scope", "", status=1)
    assert "todo:read, todo:write" in laptop.run(*command, "--scope", "TODO:read, todo:write")


def test_a_token_keeps_a_link_to_another_project_but_makes_none(machine, book):
    machine.open(project="shop").add(["One", "Two"])
    machine.open(project="blog").add(["Awaited", "Other"])
    book.update([{"op": "edit", "task": "t1", "after": ["t3"]}])
    holder = machine.open(who="team", grant=SHOP)
    assert holder.update([{"op": "edit", "task": "t1", "after": ["t3", "t4"]}]).refused
    assert not holder.update([{"op": "edit", "task": "t1", "after": ["t3", "t2"]}]).refused
    assert book.tasks(ids=["t1"])[0].after == ["t3", "t2"]


@pytest.mark.parametrize("secret", ["branch", "folder"])
def test_an_agents_name_tells_nothing_of_another_repository(machine, secret):
    shop, lab = machine.repository("shop"), machine.repository("SECRET")
    if secret == "branch":
        machine.git(lab, "checkout", "-b", "SECRET-branch")
    machine.open(cwd=shop).add(["One", "Two"])
    machine.open(cwd=lab).add(["Three", "Four"])
    machine.open("stays", cwd=shop, client="Codex").next(claim=True)
    machine.git(shop, "checkout", "-b", "fix")
    machine.open("moves", cwd=shop, client="Codex").next(claim=True)
    machine.open("moves", cwd=shop, client="Codex").todo_write([TODO])
    moved = machine.open("moves", cwd=lab, client="Codex")
    moved.next(claim=True)
    assert "SECRET" in machine.open(cwd=lab).tasks(ids=["t3"])[0].claimed_by
    moved.update([{"op": "note", "task": "t1", "text": "From afar"}], project="shop")
    moved.update([{"op": "move", "task": "t4", "list": "shop/In progress"}], project="none")
    holder = machine.open("reader", who="team", grant=SHOP)
    told = [
        holder.tasks(ids=["t1", "t2"]),
        holder.agents(),
        holder.log(),
        holder.tasks(since="-1d"),
    ]
    told.append(holder.update([{"op": "claim", "task": "t2"}]))
    assert "SECRET" not in repr(told)
    stays, moves = (task.claimed_by for task in told[0])
    assert (stays, moves[:7]) == ("Codex on main", "Codex #")


def test_the_log_names_no_task_of_another_project_as_an_origin(machine, book):
    machine.open(project="shop").add("One")
    agent = machine.open("a", project="lab")
    agent.add("Held")
    agent.next(claim=True)
    agent.add("Found in the lab", list="shop/In progress", project="none")
    shops = machine.open("b", project="shop")
    shops.next(claim=True)
    shops.add("Found in the shop")

    def origins(reader):
        changes = (change for each in reader.log() for change in each.changes if change.new)
        return {change.id: change.new["found_in"] for change in changes if "found_in" in change.new}

    assert origins(book) == {"t3": 2, "t4": 1}
    assert origins(machine.open(who="team", grant=SHOP)) == {"t4": 1}
