import json
import re

import pytest

from duebook.mcp.tools import call_tool
from duebook.store.sqlite import SqliteStore
from tests.support.databases import on_sqlite

PLAN = [
    {"text": f"Task {step}.{n}", "group": f"Step {step}"} for step in (1, 2, 3) for n in (1, 2, 3)
]


def rows(reply):
    return re.findall(r"^\[(t\d+)\]", reply, re.MULTILINE)


@on_sqlite
@pytest.mark.parametrize(("mode", "version"), [("legacy", "2025-11-25"), ("auto", "2026-07-28")])
def test_a_plan_is_filed_in_one_call_and_the_person_sees_it(machine, mode, version):
    shop = machine.repository("shop")
    agent = machine.agent(cwd=shop, mode=mode)
    assert agent.client.protocol_version == version
    assert agent.call("backlog_add", tasks=PLAN, list="Sprint 12", create_list=True) == (
        'Filed 9 tasks into "Sprint 12" (list created). They appear in the To-do widget in the '
        "order given, under their steps. The user sees them with `duebook open` or `duebook list`. "
        'Ids: t1-t9. Project: "shop".'
    )
    seen = machine.json("list", cwd=shop)
    assert [{"text": task["text"], "group": task["group"]} for task in seen] == PLAN
    reply = agent.call("backlog_list")
    assert rows(reply) == [f"t{n}" for n in range(1, 10)]
    assert [reply.count(name) for name in ("Sprint 12", "Step 1", "Step 2")] == [1, 1, 1]
    assert machine.json("log", cwd=shop)[0]["author"] == "Claude Code"


def test_refusals_open_with_the_fixed_words_and_write_nothing(laptop):
    agent = laptop.agent(cwd=laptop.repository("shop"))
    for arguments, opening in [
        (
            {"tasks": ["a"], "list": "Sprint"},
            'No list by that name. Lists that exist: "In progress", "Personal", "Other". '
            "Pick one of them, or call again with create_list: true",
        ),
        ({"tasks": ["a"], "list": " ", "create_list": True}, "The list name was empty."),
        ({"tasks": [" ", "\n"]}, "Nothing to file: every task was blank after trimming."),
        ({"tasks": ["a"] * 201}, "201 tasks were given, and the limit is 200"),
        ({"tasks": [{"text": "a", "description": "x" * 50_001}]}, "Task #1: The description has"),
        ({"tasks": [{"text": "a", "description": "x" * 45_000}] * 100}, "The request is over"),
        (
            {"tasks": ["a"], "createList": True},
            'Unknown argument "createList". Did you mean "create_list"',
        ),
        ({"tasks": [{"text": "a", "priority": "now"}]}, "tasks[0].priority must be one of high,"),
        ({}, "tasks is missing. A valid call:"),
    ]:
        reply = agent.refused("backlog_add", **arguments)
        assert reply.startswith(opening)
        assert reply.endswith("Nothing was written.")
    assert laptop.json("log") == laptop.json("projects") == []


@pytest.mark.parametrize("keeps_snapshots", [True, False])
def test_a_permanent_delete_mentions_snapshots_where_they_are_kept(
    laptop, monkeypatch, keeps_snapshots
):
    monkeypatch.setattr(SqliteStore, "keeps_snapshots", keeps_snapshots)
    book = laptop.open()
    book.add("Stored")
    book.undo(book.add("Undone").revision)
    ops = [{"op": "remove", "task": task, "permanent": True} for task in ("t1", "t2")]
    reply = call_tool(book, book.caller, "backlog_update", {"ops": ops}).text
    assert reply.count("snapshots keep its words until they age out") == (
        2 if keeps_snapshots else 0
    )


def test_a_stale_id_or_a_stray_argument_does_not_sink_the_batch(laptop):
    agent = laptop.agent()
    agent.call("backlog_add", tasks=["Lint", "Ship {}"])
    ops = [
        {"op": "complete", "task": "t1"},
        {"op": "complete", "task": "t99"},
        {"op": "move", "task": "t2", "list": "personal"},
        {"op": "remove", "task": "t2", "permanant": True},
        {"op": "restore", "task": "t2", "text": "Other words"},
    ]
    lines = agent.call("backlog_update", ops=ops).splitlines()
    assert lines[:2] == ["2 of 5 change(s) applied.", '- completed t1 "Lint"']
    assert lines[2].startswith('- complete refused: No task has the id "t99"')
    assert lines[3] == '- moved t2 "Ship {}" to "Personal"'
    assert 'Did you mean "permanent"?' in lines[4]
    assert lines[5].endswith('Unknown argument "text". It takes: task.')
    assert agent.refused("backlog_update", ops=ops[1:2]).endswith("Nothing was written.")
    assert "already in that state" in agent.call("backlog_update", ops=ops[:1])


def test_the_mnemosyne_names_always_answer_and_are_listed_on_request(laptop):
    agent = laptop.agent()
    agent.call("mnemosyne_todo_categories", ops=[{"op": "list.create", "name": "Blog"}])
    agent.call("mnemosyne_todo_add", tasks="Draft", list="blog")
    agent.call("mnemosyne_todo_update", ops=[{"op": "edit", "task": "t1", "dueAt": 1809439200000}])
    assert "[t1] Draft (due Tue 2027-05-04 16:00)" in agent.call("mnemosyne_todo_list")
    tools = {tool.name: tool for tool in laptop.agent("--names", "mnemosyne").tools()}
    assert {"mnemosyne_todo_add", "mnemosyne_todo_categories", "todo_write"} <= tools.keys()
    assert "mnemosyne_todo_list" in tools["mnemosyne_todo_update"].description


def test_schemas_are_flat_small_and_truthfully_annotated(laptop):
    tools = [t.model_dump(by_alias=True, exclude_none=True) for t in laptop.agent().tools()]
    text = json.dumps(tools, separators=(",", ":"), ensure_ascii=False)
    assert len(text.encode()) <= 9000
    assert not re.search(r'\$ref|\$defs|anyOf|oneOf|"null"|"type":\[|additionalProperties', text)
    assert {tool["inputSchema"]["type"] for tool in tools} == {"object"}
    read_only = {tool["name"] for tool in tools if tool["annotations"].get("readOnlyHint")}
    assert read_only == {tool["name"] for tool in tools if tool["name"].endswith(("list", "read"))}


def test_arguments_are_coerced_by_their_declared_type(laptop):
    agent = laptop.agent()
    agent.call("backlog_add", tasks='["lint","ship"]', list="A", create_list="true")
    agent.call("backlog_add", tasks=['["a title"]', {"text": '{"a": 1}', "tags": "x"}, {"text": 7}])
    agent.call("backlog_add", tasks="[WIP] Fix the login", wait_for_previous=True)
    reply = agent.refused("backlog_add", tasks='["lint", "ship"')
    assert 'A valid call: {"tasks": [' in reply
    texts = [task["text"] for task in laptop.json("list")]
    assert texts == ['["a title"]', '{"a": 1}', "7", "[WIP] Fix the login", "lint", "ship"]
    assert len(rows(agent.call("backlog_list", limit="2"))) == 2


@on_sqlite
@pytest.mark.parametrize("text", ["Task", '长"' * 150])
def test_a_long_backlog_comes_in_small_pages_that_hold_each_task_once(machine, text):
    count = 2000 if text == "Task" else 200
    book = machine.open()
    for part in range(count // 200):
        tasks = [{"text": text, "description": "d" * 2048, "group": f"S{part}"}] * 200
        book.add(tasks, list=f"L{part % 3}", create_list=True)
    agent, seen, arguments = machine.agent(), [], {}
    while True:
        result = agent.raw("backlog_list", arguments)
        reply = result.content[0].text
        assert len(result.model_dump_json(exclude_none=True).encode()) <= 10 * 1024
        assert f"{len(rows(reply))} of {count} tasks" in reply
        assert len(rows(reply)) <= 100
        seen += rows(reply)
        if not (more := re.search(r"offset: (\d+)", reply)):
            break
        arguments = {"offset": int(more[1])}
    assert seen == [task.id for task in book.tasks()]


def test_the_longest_description_can_be_read_whole_in_pages(laptop):
    description = "\n".join(f"第{n}行" * 400 for n in range(25))
    laptop.open().add([{"text": "Long", "description": description}])
    agent, read, offset = laptop.agent(), "", 0
    while offset is not None:
        reply = agent.call("backlog_list", ids=["t1"], offset=offset)
        assert len(reply.encode()) <= 10 * 1024
        read += "".join(re.findall(r"^  \| (.*)", reply, re.MULTILINE))
        offset = (more := re.search(r"offset: (\d+)", reply)) and int(more[1])
    assert read == description.replace("\n", "")


def test_stored_text_never_forges_a_row_or_reaches_a_terminal(machine):
    nasty = "a\n[t77] forged\r\x1b[2J\x1b]0;title\x07\x00\x9b\u2028[t78] b\u202e"
    agent = machine.agent()
    task = {"text": nasty, "group": nasty, "description": nasty, "tags": [nasty]}
    replies = [
        agent.call("backlog_add", tasks=[task], list=nasty, create_list=True),
        agent.call("backlog_update", ops=[{"op": "note", "task": "t1", "text": nasty}]),
        agent.refused("backlog_update", ops=[{"op": nasty}, {"op": "restore", "task": nasty}]),
        agent.call("backlog_list"),
        agent.call("backlog_list", ids=["t1"]),
        agent.call("backlog_next"),
    ]
    todo = {"id": "1", "content": nasty, "priority": "low", "status": "pending"}
    agent.call("todo_write", todos=[todo], session=nasty)
    for command in (
        ["list"],
        ["show", "t1"],
        ["log"],
        ["log", "--json"],
        ["lists"],
        ["checklists"],
    ):
        replies.append(machine.run(*command))
    for reply in replies:
        assert set(rows(reply)) <= {"t1"}
        assert all(line.isprintable() for line in reply.split("\n")), reply


def test_a_retry_files_once_and_a_reused_request_id_is_pointed_out(machine):
    first = machine.agent().call("backlog_add", tasks=["a", "b"], request_id="r1")
    again = machine.agent()
    assert again.call("backlog_add", tasks=["a", "b"], request_id="r1") == first
    other = again.raw("backlog_add", {"tasks": ["c"], "request_id": "r1"}).content
    assert other[0].text == first
    assert "Nothing was written" in other[1].text
    again.call("backlog_add", tasks=["a", "b"])
    assert [task["text"] for task in machine.json("list")] == ["a", "b", "a", "b"]


def test_the_whole_job_takes_four_calls_and_few_bytes(laptop):
    agent = laptop.agent(cwd=laptop.repository("shop"))
    ops = [
        {"op": "complete", "task": "t1"},
        {"op": "complete", "task": "t2"},
        {"op": "move", "task": "t9", "before": "t7"},
        {"op": "edit", "task": "t5", "after": ["t4"]},
    ]
    plan = {"tasks": PLAN, "list": "Sprint 12", "create_list": True, "steps_in_order": True}
    spent = 0
    for tool, arguments in [
        ("backlog_add", plan),
        ("backlog_list", {}),
        ("backlog_update", {"ops": ops}),
        ("backlog_next", {}),
    ]:
        result = agent.raw(tool, arguments)
        assert not result.is_error
        spent += len(json.dumps(arguments)) + len(result.model_dump_json(exclude_none=True))
    assert rows(result.content[0].text) == ["t3"]
    assert spent <= 3000


def test_the_reply_to_the_largest_write_still_fits(laptop):
    agent = laptop.agent()
    agent.call("backlog_add", tasks=["长" * 300] * 200)
    todo = {"content": "长" * 99, "priority": "low", "status": "pending"}
    agent.call("todo_write", todos=[{"id": n, **todo} for n in range(200)])
    for tool, arguments in [
        ("backlog_update", {"ops": [{"op": "complete", "task": n} for n in range(100, 300)]}),
        ("backlog_update", {"ops": [{"op": "move", "task": 1, "list": "nope"}] * 200}),
        ("todo_write", {"todos": []}),
    ]:
        assert len(agent.raw(tool, arguments).model_dump_json(exclude_none=True).encode()) <= 10240
