"""200 agents claim and complete tasks over HTTP: on SQLite, on PostgreSQL, and through failures."""

import asyncio
import json
import re
import statistics
import time
from collections import defaultdict

import psutil

from benchmarks.harness import fill, print_table, scratch_machine
from benchmarks.server import mcp_request
from tests.support.postgres import Postgres
from tests.support.round_trips import counted_book
from tests.support.server import Server

AGENTS = 200
TASKS = 1000
BOARDS = 30


class Team:
    def __init__(self, servers, token):
        self.servers, self.token = servers, token
        self.times = []
        self.failed = 0
        self.holders = defaultdict(set)
        self.completed = set()

    def processor_seconds(self):
        return sum(
            sum(psutil.Process(server.process.pid).cpu_times()[:2]) for server in self.servers
        )


class Agent:
    """A bare HTTP client, so that the machine's time goes to the servers."""

    def __init__(self, team, number):
        self.team = team
        self.session = f"agent-{number}"
        self.turn = number
        self.streams = None

    async def call(self, tool, **arguments):
        """The reply's text, or None if the call failed. The next one then tries another server."""
        params = {"name": tool, "arguments": {**arguments, "session": self.session}}
        began = time.perf_counter()
        try:
            text = (await self._post(*mcp_request("tools/call", params)))["content"][0]["text"]
            if "book's database" not in text:
                self.team.times.append((time.perf_counter() - began) * 1000)
                return text
        except (OSError, EOFError, KeyError):
            pass
        self.team.failed += 1
        self.close()
        self.turn += 1
        await asyncio.sleep(0.5)
        return None

    async def _post(self, headers, message):
        server = self.team.servers[self.turn % len(self.team.servers)]
        self.streams = self.streams or await asyncio.open_connection("127.0.0.1", server.port)
        reader, writer = self.streams
        body = json.dumps(message)
        headers |= {"Host": "127.0.0.1", "Content-Length": len(body)}
        headers |= server.bearer(self.team.token)
        lines = "".join(f"{name}: {value}\r\n" for name, value in headers.items())
        writer.write(f"POST /mcp HTTP/1.1\r\n{lines}\r\n{body}".encode())
        head = await reader.readuntil(b"\r\n\r\n")
        length = int(re.search(rb"content-length: (\d+)", head)[1])
        return json.loads(await reader.readexactly(length))["result"]

    def close(self):
        if self.streams:
            self.streams[1].close()
        self.streams = None

    async def work(self):
        while True:
            reply = await self.call("backlog_next", claim=True)
            if reply is None:
                continue
            # A claim whose answer was lost shows in the next answer, as already held.
            held = re.findall(r"t\d+", reply.partition("\n")[0].partition(" hold ")[2])
            if reply.startswith("Claimed"):
                held += re.findall(r"^\[(t\d+)\]", reply, re.MULTILINE)[:1]
            if not held:
                self.close()
                return
            for task in held:
                await self._complete(task)

    async def _complete(self, task):
        self.team.holders[task].add(self.session)
        reply = None
        while reply is None:
            reply = await self.call("backlog_update", ops=[{"op": "complete", "task": task}])
        if not (reply.startswith("1 of 1") or "already in that state" in reply):
            raise RuntimeError(reply)
        self.team.completed.add(task)


async def cause_failures(team, database):
    """Kill a server a third of the way through, and restart PostgreSQL at two thirds."""

    async def wait_until_completed(share):
        while len(team.completed) < TASKS * share:
            await asyncio.sleep(0.01)

    await wait_until_completed(1 / 3)
    await asyncio.to_thread(team.servers[0].stop)
    await wait_until_completed(2 / 3)
    await asyncio.to_thread(database.stop)
    await asyncio.to_thread(database.start)


async def work(team, failing):
    failures = [cause_failures(team, failing)] if failing else []
    await asyncio.gather(*(Agent(team, n).work() for n in range(AGENTS)), *failures)


def measure(name, address=None, servers=1, boards=0, failing=None):
    with scratch_machine(address) as machine:
        book = machine.open(project="shop")
        fill(book, TASKS)
        token = machine.json("tokens", "add", "agents", "--project", "shop")["token"]
        team = Team([Server(machine) for _ in range(servers)], token)
        for n in range(boards):
            team.servers[n % servers].live(token)
        psutil.cpu_percent()
        began, used = time.perf_counter(), team.processor_seconds()
        asyncio.run(work(team, failing))
        seconds = time.perf_counter() - began
        busy = psutil.cpu_percent()
        cost = "" if failing else (team.processor_seconds() - used) * 1000 / len(team.times)
        done = {task.id for task in book.tasks(include_done=True) if task.done}
        changes = (change for revision in book.log(limit=10 * TASKS) for change in revision.changes)
        claimed = [change.id for change in changes if change.action == "claimed"]
    lost = TASKS - len(done & team.completed)
    twice = {task for task, holders in team.holders.items() if len(holders) > 1}
    percentiles = statistics.quantiles(team.times, n=100)
    speed = [len(team.times) / seconds, percentiles[49], percentiles[98]]
    return [name, *speed, cost, busy, team.failed, lost, max(len(twice), len(claimed) - TASKS)]


def round_trips(database):
    """From the one that takes the write lock to the one that commits, for a token over HTTP."""
    with counted_book(database) as (address, holds), scratch_machine(address) as machine:
        fill(machine.open(project="shop"), TASKS)
        token = machine.json("tokens", "add", "agents", "--project", "shop")["token"]
        agent = Server(machine).agent(token)
        for name, tool, arguments in [
            ("An agent's first claim", "backlog_next", {"claim": True}),
            ("Complete", "backlog_update", {"ops": [{"op": "complete", "task": "t1"}]}),
            ("Claim", "backlog_next", {"claim": True}),
            ("Add one", "backlog_add", {"tasks": ["New"]}),
        ]:
            agent.call(tool, session="agent", **arguments)
            yield name, holds[-1]


def main():
    rows = [measure("SQLite, one server")]
    with Postgres(durable=True) as database:
        for name, options in {
            "one server": {},
            "two servers": {"servers": 2},
            f"two servers, {BOARDS} live streams": {"servers": 2, "boards": BOARDS},
            "restarted, and one of two servers killed": {"servers": 2, "failing": database},
        }.items():
            rows.append(measure(f"PostgreSQL, {name}", database.new_book(), **options))
        print_table(["PostgreSQL", "Round trips with the write lock"], list(round_trips(database)))
    heading = [f"{AGENTS} agents, {TASKS:,} tasks", "Calls a second", "Median, ms", "99th, ms"]
    heading += ["Server CPU a call, ms", "Machine, % busy", "Calls retried", "Lost", "Given twice"]
    print_table(heading, rows)
    if any(row[-1] or row[-2] for row in rows):
        raise SystemExit("A task was lost or handed out twice.")


if __name__ == "__main__":
    main()
