import json
import re

import pytest

from tests.support.databases import on_sqlite


def item(number, status="pending", **more):
    return {
        "id": str(number),
        "content": f"Item {number}",
        "priority": "low",
        "status": status,
        **more,
    }


def read(agent, meta=None, **arguments):
    """The checklist, and the hint that follows it."""
    first, *rest = agent.raw("todo_read", arguments, meta).content
    return json.loads(first.text), "".join(block.text for block in rest)


def test_items_come_back_as_written_and_a_bad_write_keeps_them(laptop):
    agent = laptop.agent()
    todos = [item(1, content="  spaced\n", extra={"a": [1]}), item(2, id=2), item(3, id="")]
    assert agent.call("todo_write", todos=todos).startswith(
        "Todos have been modified successfully."
    )
    for bad, message in [
        ([{"id": "1"}], "Missing required field: content"),
        ([{"content": "a", "priority": "low", "status": "pending"}], "Missing required field: id"),
        ([item(1, content=" ", priority="x")], "Content cannot be empty"),
        ([item(1, content=5)], "Content must be text"),
        ([item(1, "x", priority="urgent")], "Invalid priority: urgent"),
        ([item(1, "done")], "Invalid status: done"),
        ([item(1, id=[1])], "ID must be text"),
        ([item(7), item(7)], "Duplicate ID: 7"),
        (None, "todos is missing"),
    ]:
        reply = agent.refused("todo_write", todos=bad)
        assert reply.startswith(f"Validation error: {message}")
        assert reply.endswith("Nothing was written.")
    assert read(agent) == (todos, "")


def test_a_completed_checklist_is_cleared_and_stays_in_the_history(machine):
    agent = machine.agent()
    agent.call("todo_write", todos=[item(1, "completed"), item(2)])
    reply = agent.call("todo_write", todos=[{"id": 2, "status": "completed"}], merge=True)
    assert reply == "All tasks completed! Todo list has been automatically cleared."
    assert read(agent) == ([], "")
    assert agent.call("todo_write", todos=[]) == reply
    assert 'cleared checklist item "Item 1"' in machine.run("log")


@on_sqlite
def test_a_checklist_outlives_a_kill(machine, forks):
    shop = machine.repository("shop")
    todos = [item(n, "completed" if n < 12 else "pending") for n in range(40)]
    first = machine.agent(cwd=shop)
    first.call("todo_write", todos=todos[::-1], session="known")
    first.call("todo_write", todos=todos)
    assert read(machine.agent(cwd=shop)) == ([], "")
    forks.kill(DUEBOOK_DB=machine.address)
    agent, other = machine.agent(cwd=shop), machine.agent(cwd=shop)
    assert read(agent, session="known") == (todos[::-1], "")
    assert read(machine.agent(cwd=machine.repository("blog"))) == ([], "")
    own, hint = read(agent)
    assert (own, json.loads(hint.splitlines()[-1])) == ([], todos)
    handle = re.search(r'resume: "(.+?)"', hint)[1]
    agent.call("todo_write", resume=handle)
    assert read(agent) == (todos, "")
    assert "nothing to take over" in other.refused("todo_write", resume=handle)
    assert "still at work" in other.refused("todo_write", resume="known")


def test_each_conversation_of_one_process_has_its_own_checklist(laptop):
    agent = laptop.agent()
    keys = ["threadId", "vscode.conversationId", "antigravity.google/conversation_id"]
    for n, key in enumerate(keys):
        agent.raw("todo_write", {"todos": [item(n)]}, {key: f"chat-{n}"})
    assert [read(agent, {key: f"chat-{n}"})[0] for n, key in enumerate(keys)] == [
        [item(n)] for n in range(3)
    ]
    assert read(agent, {"threadId": "chat-0"}, session="chat-2")[0] == [item(2)]
    assert read(agent) == ([], "")


@on_sqlite
@pytest.mark.parametrize("written", [[item(5, "completed")], []])
def test_a_write_that_drops_unfinished_items_gives_them_back_whole(machine, written):
    agent, todos = machine.agent(), [item(n) for n in range(1, 11)]
    agent.call("todo_write", todos=todos)
    reply = agent.call("todo_write", todos=written)
    assert "All tasks completed" not in reply
    assert json.loads(reply.splitlines()[-1]) == [t for t in todos if not written or t["id"] != "5"]
    assert read(agent)[0] == written


def test_merge_changes_only_the_items_given(machine):
    agent, todos = machine.agent(), [item(n) for n in range(1, 11)]
    agent.call("todo_write", todos=todos)
    agent.call("todo_write", todos=[{"id": "5", "status": "completed"}, item(11)], merge=True)
    assert read(agent)[0] == [*todos[:4], item(5, "completed"), *todos[5:], item(11)]
    assert "Missing required field" in agent.refused("todo_write", todos=[{"id": "12"}], merge=True)
    assert machine.json("log")[0]["size"] == 2


@on_sqlite
def test_the_person_can_undo_a_new_plan_that_replaced_unfinished_work(machine):
    agent, todos = machine.agent(), [item(n) for n in range(1, 13)]
    agent.call("todo_write", todos=todos)
    reply = agent.call("todo_write", todos=[item(n, content=f"New {n}") for n in (1, 2, 3)])
    assert json.loads(reply.splitlines()[-1]) == todos
    machine.run("undo", machine.json("log")[0]["revision"])
    assert read(agent)[0] == todos


def test_two_items_may_be_in_progress(laptop):
    agent = laptop.agent()
    agent.call("todo_write", todos=[item(1, "in_progress"), item(2)])
    reply = agent.call("todo_write", todos=[{"id": "2", "status": "in_progress"}], merge=True)
    assert 'in_progress: "1" "Item 1", "2" "Item 2"' in reply


def test_an_item_overwritten_by_a_completed_one_is_named(laptop):
    agent = laptop.agent()
    agent.call("todo_write", todos=[item(1)])
    reply = agent.call("todo_write", todos=[item(1, "completed", content="Something else")])
    assert json.loads(reply.splitlines()[-1]) == [item(1)]
