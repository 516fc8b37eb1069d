import json
import os
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path

import apsw
import psutil
import pytest
from mcp import StdioServerParameters, stdio_client

from tests.support.machine import DUEBOOK

OPENING = {
    "protocolVersion": "2025-11-25",
    "capabilities": {"roots": {}},
    "clientInfo": {"name": "test", "version": "1"},
}
ADD_A_TASK = {"name": "backlog_add", "arguments": {"tasks": "a"}}
PIPES = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "encoding": "utf-8"}

pytestmark = pytest.mark.usefixtures("cold_start")


def send(server, **message):
    print(json.dumps({"jsonrpc": "2.0", **message}), file=server.stdin, flush=True)


def processes_of(machine):
    found = psutil.process_iter(["environ", "status"])
    return [
        process
        for process in found
        if (process.info["environ"] or {}).get("DUEBOOK_DB") == machine.address
        and process.info["status"] != psutil.STATUS_ZOMBIE
    ]


def test_only_protocol_messages_reach_standard_output(laptop):
    log = laptop.folder / "stderr"
    with log.open("w") as errors:
        server = laptop.spawn(DUEBOOK, "mcp", env={"DUEBOOK_DEBUG": "1"}, stderr=errors, **PIPES)
    send(server, id=1, method="initialize", params=OPENING)
    lines = [server.stdout.readline()]
    send(server, method="notifications/initialized")
    send(server, id=2, method="tools/call", params=ADD_A_TASK)
    lines.append(server.stdout.readline())
    # Refusing to give roots makes the server warn in the middle of the call.
    send(server, id=json.loads(lines[-1])["id"], error={"code": -32601, "message": "no"})
    lines.append(server.stdout.readline())
    server.stdin.close()
    lines += server.stdout.readlines()
    assert server.wait(10) == 0
    assert {json.loads(line)["jsonrpc"] for line in lines} == {"2.0"}
    assert "Filed 1 task" in lines[2]
    assert "WARNING: The client did not give its roots" in log.read_text()
    assert "DEBUG" in log.read_text()


def test_a_client_that_fails_to_give_its_roots_is_asked_again_but_not_for_ever(laptop):
    roots = {"result": {"roots": [{"uri": laptop.repository("shop").as_uri()}]}}
    failure = {"error": {"code": -32603, "message": "not now"}}
    server = laptop.spawn(DUEBOOK, "mcp", stderr=subprocess.DEVNULL, **PIPES)
    send(server, id=0, method="initialize", params=OPENING)
    server.stdout.readline()
    send(server, method="notifications/initialized")
    replies = []
    for number, answer in enumerate([failure, roots, failure, failure, failure, None], 1):
        send(server, id=number, method="tools/call", params=ADD_A_TASK)
        if answer:
            send(server, id=json.loads(server.stdout.readline())["id"], **answer)
        replies.append(server.stdout.readline())
    assert ["shop" in reply for reply in replies] == [False, *[True] * 5]


def test_no_process_outlives_its_command_or_its_client(laptop):
    for n in range(3):
        laptop.run("add", n)
        laptop.run("list")
    assert processes_of(laptop) == []
    script = f"""
import subprocess, time
server = subprocess.Popen([{DUEBOOK!r}, "mcp"], stdin=subprocess.PIPE)
server.stdin.write(b'{{"jsonrpc": "2.0", "id": 1, "method": "ping"}}\\n')
server.stdin.flush()
time.sleep(100)"""
    client = laptop.spawn(sys.executable, "-c", script, **PIPES)
    assert client.stdout.readline()
    assert len(processes_of(laptop)) == 2
    client.kill()
    deadline = time.monotonic() + 20
    while processes_of(laptop) and time.monotonic() < deadline:
        time.sleep(0.05)
    assert processes_of(laptop) == []


def test_an_enormous_request_is_refused_by_its_id_and_the_next_one_works(laptop):
    server = laptop.spawn(DUEBOOK, "mcp", **PIPES)
    params = {"name": "backlog_add", "arguments": {"id": 5, "tasks": ["x" * 60_000_000]}}
    send(server, id=1, method="tools/call", params=params)
    send(server, method="tools/call", params=params, id="last")
    send(server, id=3, method="initialize", params=OPENING)
    replies = [json.loads(server.stdout.readline()) for _ in range(3)]
    assert [reply["id"] for reply in replies] == [1, "last", 3]
    assert "over the limit of 4 MB" in replies[0]["error"]["message"]
    assert replies[2]["result"]["serverInfo"]["name"] == "duebook"


def test_a_line_larger_than_the_memory_allowed_is_refused_and_the_next_call_works(laptop):
    capped = 'ulimit -v 524288 && exec "$0" mcp'  # in KiB
    server = laptop.spawn("sh", "-c", capped, DUEBOOK, **PIPES)
    send(server, id=1, method="initialize", params={**OPENING, "capabilities": {}})
    assert "serverInfo" in server.stdout.readline()
    for _ in range(600):
        server.stdin.write("x" * 1_000_000)
    server.stdin.write("\n")
    send(server, id=2, method="tools/call", params=ADD_A_TASK)
    refusal = json.loads(server.stdout.readline())
    assert refusal["id"] is None
    assert "over the limit of 4 MB" in refusal["error"]["message"]
    assert "Filed 1 task" in server.stdout.readline()


def test_a_child_of_the_server_can_neither_read_nor_write_the_protocol(laptop):
    script = """
import subprocess
from duebook.cli import main
from duebook.mcp import server

def call_tool_after_a_child(*arguments, call_tool=server.call_tool):
    child = 'echo "The child read $(wc -c) bytes"; ls -l /proc/$$/fd >&2'
    subprocess.run(child, shell=True, close_fds=False, timeout=20)
    return call_tool(*arguments)

server.call_tool = call_tool_after_a_child
main()"""
    log = laptop.folder / "stderr"
    with log.open("w") as errors:
        server = laptop.spawn(sys.executable, "-c", script, "mcp", stderr=errors, **PIPES)
    send(server, id=1, method="initialize", params={**OPENING, "capabilities": {}})
    assert "serverInfo" in server.stdout.readline()
    send(server, id=2, method="tools/call", params=ADD_A_TASK)
    assert "Filed 1 task" in server.stdout.readline()
    assert "The child read 0 bytes" in log.read_text()
    assert "0 -> /dev/null" in log.read_text()
    assert "pipe:" not in log.read_text()


WATCHED_SERVER = """
import sys
from pydantic import BaseModel
from duebook.cli import main

def report(what):
    print(what, file=sys.stderr, flush=True)

def rebuild(model, rebuild=BaseModel.model_rebuild.__func__, **options):
    report(f"built {model.__name__}")
    return rebuild(model, **options)

BaseModel.model_rebuild = classmethod(rebuild)
sys.addaudithook(lambda event, given: event == "import" and report(f"imported {given[0]}"))
main()"""


@pytest.mark.parametrize("mode", ["legacy", "auto"])
def test_the_first_calls_load_no_module_and_build_no_model(laptop, mode):
    shop, log = laptop.repository("shop"), laptop.folder / "stderr"
    laptop.open(cwd=shop).add("Ready")
    server = StdioServerParameters(
        command=sys.executable, args=["-c", WATCHED_SERVER, "mcp"], env=laptop.env, cwd=shop
    )
    with log.open("w") as errors:
        agent = laptop.connect(stdio_client(server, errors), roots=[shop.as_uri()], mode=mode)
    agent.tools()
    at_start = log.read_text()
    assert "built CallToolRequestParams" in at_start
    assert "built CreateMessageRequest\n" not in at_start
    assert "Ready" in agent.call("backlog_next", claim=True)
    assert "Filed 1 task" in agent.call("backlog_add", tasks=["a"])
    assert log.read_text().removeprefix(at_start) == ""


def test_a_server_that_is_only_asked_for_its_tools_makes_no_book(laptop):
    assert laptop.agent().tools()
    assert not Path(laptop.address).exists()


def test_a_server_that_is_only_asked_for_its_tools_commits_nothing(laptop):
    with laptop.open() as book:  # if left open, its idle checkpoint would change the version
        book.add("First")
    with closing(apsw.Connection(laptop.address)) as other:
        before = other.pragma("data_version")
        agent = laptop.agent(cwd=laptop.repository("new"))
        assert agent.tools()
        assert other.pragma("data_version") == before
        assert "t2" in agent.call("backlog_add", tasks=["Second"])
        assert other.pragma("data_version") != before


def test_a_book_that_fails_in_an_unforeseen_way_is_left_for_the_first_call_to_report(laptop):
    laptop.open().add("First")
    with closing(apsw.Connection(laptop.address)) as other:
        other.execute("UPDATE lists SET name = CAST(x'ff' AS TEXT)")
    assert "UnicodeDecodeError" in laptop.agent().refused("backlog_list")


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such a name")
def test_the_server_starts_in_a_repository_whose_name_is_not_unicode(laptop):
    laptop.open().add("First")
    agent = laptop.agent(cwd=laptop.repository(os.fsdecode(b"caf\xe9")))
    assert "First" in agent.call("backlog_list", project="none")


def test_writes_that_wait_for_another_program_hold_up_no_other_call(laptop):
    laptop.open().add("First")
    server = laptop.spawn(DUEBOOK, "mcp", **PIPES)
    send(server, id=1, method="initialize", params={**OPENING, "capabilities": {}})
    server.stdout.readline()
    with closing(apsw.Connection(laptop.address)) as other:
        other.execute("BEGIN IMMEDIATE")
        for number in range(3, 36):  # more than asyncio has threads on any machine
            send(server, id=number, method="tools/call", params=ADD_A_TASK)
        send(server, id=2, method="tools/call", params={"name": "backlog_list"})
        assert "First" in server.stdout.readline()
    assert "Filed 1 task" in server.stdout.readline()
