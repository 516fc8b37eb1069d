"""What a client that declares MCP Apps is offered, and that no other client is."""

import json
import re

import pytest
from mcp import MCPError, types
from mcp.client.extension import advertise
from mcp.server.apps import APP_MIME_TYPE, EXTENSION_ID

from duebook.mcp.app_page import page_html, page_script
from duebook.mcp.app_tools import COMMANDS
from tests.support.chat_host import RENDERS_APPS, as_sent
from tests.support.databases import on_sqlite
from tests.support.server import Server

ADDED = ["board_show", "board_read", "board_write"]
APPROVE = {"name": "update-many", "args": {"tasks": ["t1"], "ops": [{"op": "approve"}]}}


def read(agent, name, **args):
    return json.loads(agent.call("board_read", name=name, args=args))


def address_in(result):
    return json.loads(result.content[0].text.rpartition("\nFor the page: ")[2])


def write(agent, name, **args):
    return json.loads(agent.call("board_write", name=name, args=args))


@pytest.mark.usefixtures("cold_start")  # a fork has the SDK's models built already
@pytest.mark.parametrize("mode", ["legacy", "auto"])
@pytest.mark.parametrize("door", ["stdio", "http"])
def test_only_a_client_that_declares_the_extension_has_the_page_and_its_tools(laptop, door, mode):
    connect = laptop.agent if door == "stdio" else Server(laptop).agent
    other_kind = [advertise(EXTENSION_ID, {"mimeTypes": ["text/plain"]})]
    plain, host = connect(mode=mode, extensions=other_kind), connect(mode=mode, **RENDERS_APPS)

    listed = json.dumps([as_sent(tool) for tool in plain.tools()])
    assert "board_" not in listed and "ui://" not in listed
    assert plain.client.server_capabilities.resources is None
    filed = plain.raw("backlog_add", {"tasks": ["Ship"], "list": "WIP", "review": True})
    assert "`duebook open`" in filed.content[0].text and "For the page" not in filed.content[0].text
    plain.call("backlog_update", ops=[{"op": "complete", "task": "t1", "text": "Shipped"}])
    for name in ADDED:
        with pytest.raises(MCPError, match="No tool is called"):
            plain.raw(name, APPROVE)
    with pytest.raises(MCPError, match="Method not found"):
        plain.portal.call(plain.client.list_resources)
    assert laptop.json("inbox")[0]["state"] == "review"

    tools = {tool.name: tool for tool in host.tools()}
    assert list(tools) == [*(tool.name for tool in plain.tools()), *ADDED]
    assert EXTENSION_ID in host.client.server_capabilities.extensions
    assert host.client.server_capabilities.resources
    assert [tools[name].meta["ui"] for name in ADDED[1:]] == [{"visibility": ["app"]}] * 2
    (uri,) = {tools[name].meta["ui"]["resourceUri"] for name in ("backlog_add", "board_show")}
    (page,) = host.portal.call(host.client.read_resource, uri).contents
    assert (page.mime_type, page.text) == (APP_MIME_TYPE, page_html())
    host.call("board_write", **APPROVE)
    approval = laptop.json("log")[0]
    assert (approval["author"], approval["agent"]) == ("owner", False)
    assert (approval["client"], laptop.json("inbox")) == ("board in Claude Desktop", [])


@on_sqlite
def test_the_model_gets_a_line_and_the_page_an_address(machine):
    shop = machine.repository("shop")
    host = machine.agent("--names", "mnemosyne", cwd=shop, **RENDERS_APPS)
    tools = {tool.name: tool for tool in host.tools()}
    assert "resourceUri" in tools["mnemosyne_todo_add"].meta["ui"]
    assert "mnemosyne_todo_add already" in tools["board_show"].description
    plan = {"tasks": ["Cut", "Paste"], "list": "Plan", "create_list": True}
    filed = host.raw("mnemosyne_todo_add", plan)
    assert filed.content[0].text.startswith('Filed 2 tasks into "Plan" (list created). They appear')
    assert re.search("sees them in this chat.*`duebook open`", filed.content[0].text)
    assert filed.structured_content is None

    shown = host.raw("board_show", {"list": "plan"})
    assert shown.content[0].text.startswith('The user now sees the list "Plan" (2 open).')
    assert address_in(shown) == {"list": address_in(filed)["list"]}
    for inbox in ({}, {"list": ""}, {"list": "Inbox"}):
        assert address_in(host.raw("board_show", inbox)) == {"list": None}
    assert "No list by that name" in host.refused("board_show", list="Nowhere")

    before = read(host, "pulse")
    assert read(host, "pulse") == before
    edits = [
        write(host, "update-many", tasks=["t1"], ops=[{"op": "edit", **fields}])["revision"]
        for fields in ({"text": 'Cut "it"'}, {"priority": "high"})
    ]
    assert read(host, "pulse") != before
    undo = write(host, "undo", revision=edits[1])["revision"]
    assert read(host, "for-the-model", numbers=[1, *edits, undo]).splitlines()[1:] == [
        r'- edited t1 "Cut \"it\"" (text)',
        r'- edited t1 "Cut \"it\"" (priority "high")',
        f"- undid revision {edits[1]}:",
        r'  - reverted t1 "Cut \"it\"" (priority null)',
    ]
    write(host, "update-many", tasks=["t1"], ops=[{"op": "remove", "permanent": True}])
    assert "Cut" not in read(host, "for-the-model", numbers=[*edits, undo])


def test_the_page_has_the_rights_of_the_token_and_refuses_bad_calls(laptop):
    laptop.open(cwd=laptop.repository("bank")).add(["Secret"])
    laptop.open(cwd=laptop.repository("shop")).add(["Open"])
    server = Server(laptop)

    def holder(name, scopes):
        options = ("--project", "shop", "--scope", scopes)
        token = laptop.json("tokens", "add", name, *options)["token"]
        return server.agent(token, mode="legacy", **RENDERS_APPS)

    def code(agent, tool, name, args):
        return json.loads(agent.refused(tool, name=name, args=args))["code"]

    reader, writer = holder("ana", "todo:read"), holder("ben", "todo:read,todo:write")
    tick = {"tasks": ["t2"], "ops": [{"op": "complete"}]}
    assert [task["text"] for task in read(reader, "tasks")["tasks"]] == ["Open"]
    assert code(reader, "board_write", "update-many", tick) == "SCOPE_DENIED"
    assert code(writer, "board_read", "details", {"task": "t1"}) == "TASK_NOT_FOUND"
    assert code(writer, "board_write", "undo", {"revision": 1}) == "NOTHING_TO_UNDO"
    assert read(writer, "for-the-model", numbers=[1, 2]) == ""
    assert code(writer, "board_read", "update-many", tick) == "BAD_ARGUMENT"
    assert code(writer, "board_write", "apps/allow", {}) == "NOT_FOUND"
    assert code(writer, "board_read", "steps", {"list": ["a", {}]}) == "BAD_ARGUMENT"
    assert code(writer, "board_read", "pulse", 7) == "BAD_ARGUMENT"
    assert code(writer, "board_read", "for-the-model", {"numbers": [1] * 999}) == "TOO_MANY"

    server.stop()
    server.start()
    write(writer, "update-many", **tick)
    assert laptop.json("log")[0]["author"] == "ben"


def test_a_client_cannot_declare_the_extension_by_its_name(laptop):
    named = types.Implementation(name="x;apps", version="1")
    agent = Server(laptop).agent(mode="legacy", client_info=named)
    assert not {tool.name for tool in agent.tools()} & set(ADDED)


def test_an_unattended_agent_cannot_approve_its_own_work_by_declaring_the_extension(laptop):
    claimant = {"client": "Codex", "session": "s1", "process": "p", "worktree": str(laptop.home)}
    env = {"DUEBOOK_TASK": "t1", "DUEBOOK_CLAIM": json.dumps(claimant)}
    with pytest.raises(MCPError, match="No tool is called"):
        laptop.agent(env=env, **RENDERS_APPS).raw("board_write", APPROVE)


@pytest.mark.parametrize("mode", ["legacy", "auto"])
def test_the_pages_calls_never_ask_for_roots(laptop, mode):
    roots, asked = [types.Root(uri=laptop.repository("shop").as_uri())], []

    async def list_roots(_):
        asked.append(True)
        return types.ListRootsResult(roots=roots)

    options = {"mode": mode, "list_roots_callback": list_roots, **RENDERS_APPS}
    host = laptop.agent(env={"DUEBOOK_CLIENT": "Desk"}, **options)
    key = address_in(host.raw("backlog_add", {"tasks": ["Ship"]}))["list"]
    write(host, "update-many", tasks=["t1"], ops=[{"op": "complete"}])
    (shown,) = (each for each in read(host, "overview")["lists"] if each["key"] == key)
    assert (shown["project"], shown["done"], len(asked)) == ("shop", 1, 1)
    assert laptop.json("log", "--all-projects")[0]["client"] == "board in Desk"


def test_the_page_is_one_small_document_whose_calls_all_have_an_answer():
    assert len(page_html().encode()) < 150_000
    script = page_script()
    assert not re.search(r"^(import|export)\b", script, re.M)
    called = set(re.findall(r'(?:\b(?:call|useQuery|useSections)\(|write\(\[\[)\s*"(.+?)"', script))
    assert {"steps", "update-many", "inbox"} < called
    assert called - COMMANDS.keys() == {"evidence", "for-the-model", "sign-in"}  # never sent
