"""Agents can be told apart, and every query agrees on which of them are there."""

import json
import re

from tests.support.databases import on_sqlite
from tests.support.server import Server

TODO = {"id": "1", "content": "Lint", "priority": "low", "status": "pending"}


def holders(machine):
    return [task["claimed_by"] for task in machine.json("list", "--all-projects")]


@on_sqlite
def test_agents_of_one_client_are_named_by_branch_worktree_or_handle(machine):
    shop = machine.repository("shop")
    machine.git(shop, "commit", "--allow-empty", "--message", "Start")
    machine.git(shop, "worktree", "add", "-b", "fix-login", machine.folder / "fix")
    machine.git(shop, "worktree", "add", "--detach", machine.folder / "trial")
    machine.open(cwd=shop).add(["a", "b", "c", "d"])
    agents = [machine.agent(cwd=machine.folder / name) for name in ("shop", "fix", "trial", "shop")]
    agents[0].call("backlog_next", claim=True)
    assert holders(machine)[0] == "Claude Code"
    for agent in agents[1:]:
        agent.call("backlog_next", claim=True)
    names = holders(machine)
    assert names[:3] == ["Claude Code on main", "Claude Code on fix-login", "Claude Code in trial"]
    assert re.fullmatch(r"Claude Code #[0-9a-f]{4}", names[3])
    assert all(name in agents[0].call("backlog_list") for name in names)

    for agent in agents:
        agent.call("backlog_update", ops=[{"op": "note", "task": "t1", "text": "Seen"}])
    agents[1].call("backlog_update", ops=[{"op": "ask", "task": "t2", "text": "Why?"}])
    agents[2].call("backlog_update", ops=[{"op": "complete", "task": "t3"}])
    book = machine.open()
    first, second, third = book.tasks(ids=["t1", "t2", "t3"])
    assert [note.author for note in first.notes] == names
    assert [second.question.author, third.done_by] == names[1:3]
    assert [revision.author for revision in book.log()[2:6]] == names[::-1]
    assert f"- t1: {names[1]} noted" in agents[0].call("todo_read")

    machine.git(shop, "switch", "--create", "next-idea")
    agents[0].call("todo_read")
    assert "on main" not in holders(machine)[0]


def test_agents_that_only_write_notes_differ_too(laptop):
    laptop.open().add("a")
    server = Server(laptop)
    for agent in [server.agent(mode="legacy"), server.agent(mode="legacy")] * 2:
        agent.call("backlog_update", ops=[{"op": "note", "task": "t1", "text": "Seen"}])
    authors = [note.author for note in laptop.open().tasks()[0].notes]
    assert authors[0] == "Claude Code"
    assert authors[1] == authors[3] != authors[2]


def test_each_agent_with_a_task_or_a_checklist_has_a_card(machine):
    server, shop = Server(machine), machine.repository("shop")
    holder, finisher, planner = (machine.agent(cwd=shop) for _ in range(3))
    holder.call("backlog_add", tasks=["a", "b", "c"])
    assert server.call("agents")["agents"] == []
    machine.run("claim", "t3", cwd=shop)
    holder.call("backlog_next", claim=True)
    finisher.call("backlog_next", claim=True)
    finisher.call("todo_write", todos=[TODO])
    finisher.call("backlog_update", ops=[{"op": "complete", "task": "t2"}])
    planner.call("todo_write", todos=[TODO])
    cards = server.call("agents")["agents"]
    assert [([t["id"] for t in c["tasks"]], c["todos"], c["at_work"]) for c in cards] == [
        (["t1"], [], True),
        ([], [TODO], True),
        ([], [TODO], False),
    ]
    assert {(card["project"], card["branch"], card["lapsed"]) for card in cards} == {
        ("shop", "main", False)
    }
    assert len({card["name"] for card in cards}) == 3
    assert f"{cards[0]['name']}  at work, shop, branch main" in machine.run("agents", cwd=shop)
    assert machine.json("agents", cwd=machine.repository("blog")) == []


def test_a_killed_agent_is_gone_for_every_query_at_once(machine, forks):
    first, second = machine.agent(env={"AGENT": "first"}), machine.agent()
    first.call("backlog_add", tasks=["a"])
    first.call("backlog_next", claim=True)
    first.call("todo_write", todos=[TODO])
    assert "is held by Claude Code" in second.call("backlog_next")
    assert second.call("todo_read") == "[]"
    forks.kill(AGENT="first")
    assert "[t1] a (claimed by Claude Code, 0 of 1, lapsed)" in second.call("backlog_next")
    assert "A session that has ended" in second.call("todo_read")
    assert [(task["state"], task["claim_lapsed"]) for task in machine.json("list")] == [
        ("ready", True)
    ]
    assert [(card["at_work"], card["lapsed"]) for card in machine.json("agents")] == [(False, True)]
    assert "claimed by Claude Code, 0 of 1)" in second.call("backlog_next", claim=True)
    assert json.loads(second.call("todo_read")) == [TODO]


@on_sqlite
def test_a_conversation_has_its_claim_again_with_any_call_to_a_restarted_server(machine, forks):
    before = machine.agent(env={"AGENT": "before"})
    before.call("backlog_add", tasks=["a"], session="chat")
    before.call("backlog_next", claim=True, session="chat")
    forks.kill(AGENT="before")
    machine.agent().call("agenda_list", session="chat")
    assert "is held by Claude Code" in machine.agent().call("backlog_next", claim=True)
