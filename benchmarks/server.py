"""Time `duebook serve` as the book grows: MCP over HTTP, the board's API, live updates, idling."""

import json
import random
import statistics
import time
from collections import defaultdict
from contextlib import ExitStack, closing
from http.client import HTTPConnection

import psutil

from benchmarks.calls import PLAN, SIZES, calls
from benchmarks.harness import Wire, fill, print_table, scratch_machine
from tests.support.machine import DUEBOOK
from tests.support.server import Server, until

REPEATS = 40
IDLE_SECONDS = 15
REVISION = "2026-07-28"


def mcp_request(method, params):
    """The headers and body of one self-contained MCP request."""
    envelope = {
        "protocolVersion": REVISION,
        "clientCapabilities": {},
        "clientInfo": {"name": "benchmark", "version": "1"},
    }
    meta = {f"io.modelcontextprotocol/{name}": value for name, value in envelope.items()}
    headers = {
        "Accept": "application/json, text/event-stream",
        "Content-Type": "application/json",
        "MCP-Protocol-Version": REVISION,
        "Mcp-Method": method,
        **({"Mcp-Name": params["name"]} if "name" in params else {}),
    }
    params = {**params, "_meta": {**meta, "threadId": "benchmark"}}
    return headers, {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}


class Http(Wire):
    """`Wire`, on one connection to a server that is already running."""

    def __init__(self, server):
        self.waited_ms = 0.0
        self._bearer = server.bearer()
        self.connection = HTTPConnection("127.0.0.1", server.port)

    def post(self, path, body, headers=None):
        data = json.dumps(body).encode()
        began = time.perf_counter()
        self.connection.request("POST", path, data, self._bearer | (headers or {}))
        response = self.connection.getresponse()
        answer = response.read()
        self.waited_ms += (time.perf_counter() - began) * 1000
        if response.status != 200:
            raise RuntimeError(f"{path}: {answer[:300]}")
        return json.loads(answer)

    def request(self, method, **params):
        headers, body = mcp_request(method, params)
        return self.post("/mcp?project=shop", body, headers)["result"]


def connect_and_list(http, _):
    http.connection.close()
    http.request("server/discover")
    assert http.request("tools/list")["tools"]


def api_calls(size):
    def call(http, name, **arguments):
        return http.post(f"/api/{name}", {"project": "shop", **arguments})

    def tick(http, n):
        ops = [{"op": "complete", "task": f"t{size - REPEATS - n}"}]
        assert call(http, "update", ops=ops)["revision"]

    return {
        "API: add one": lambda http, n: call(http, "add", tasks=PLAN[:1]),
        "API: tick one": tick,
        "API: 100 rows": lambda http, n: call(http, "tasks", limit=100, brief=True)["tasks"][99],
        "API: activity": lambda http, n: call(http, "log")["revisions"][19],
    }


def write_to_event_ms(machine, events):
    """From sending a write to a separate `duebook mcp`, to its event on the stream."""
    times = []
    latest = machine.json("log")[0]["revision"]
    with Wire([DUEBOOK, "mcp"], machine.home, machine.env) as agent:
        for wanted in range(latest + 1, latest + 1 + REPEATS):
            time.sleep(random.uniform(0.05, 0.1))  # so as not to fall into step with the server
            began = time.perf_counter()
            agent.call("backlog_add", "Filed", tasks=PLAN[:1])
            until(events, "revision", lambda data, wanted=wanted: data["revision"] == wanted)
            times.append((time.perf_counter() - began) * 1000)
    return statistics.median(times)


def main():
    rows = defaultdict(list)
    with ExitStack() as stack:
        processes = []
        for size in SIZES:
            machine = stack.enter_context(scratch_machine())
            with machine.open(project="shop") as book:
                fill(book, size, done=size * 9 // 10 if size > 100 else 0)
            server = Server(machine)
            processes.append(psutil.Process(server.process.pid))
            http = Http(server)
            timed = {f"MCP: {name.lower()}": call for name, call in calls(size).items()}
            timed = {"MCP: connect to tools/list": connect_and_list, **timed, **api_calls(size)}
            with closing(http.connection):
                for name, call in timed.items():
                    rows[name].append(statistics.median(http.time(call, n) for n in range(REPEATS)))
            rows["Write to live event"].append(write_to_event_ms(machine, server.live()))
        time.sleep(2)
        before = [sum(process.cpu_times()[:2]) for process in processes]
        time.sleep(IDLE_SECONDS)
        for process, then in zip(processes, before, strict=True):
            used = sum(process.cpu_times()[:2]) - then
            rows["Idle with a board open, % of a core"].append(100 * used / IDLE_SECONDS)
            rows["Resident memory, MiB"].append(process.memory_info().rss / 2**20)
    print_table(
        ["Median, ms", *(f"{size:,} tasks" for size in SIZES)],
        [[name, *figures] for name, figures in rows.items()],
    )


if __name__ == "__main__":
    main()
