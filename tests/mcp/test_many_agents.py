"""Real `duebook mcp` processes that compete for one plan."""

import json
import random
import re
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

from mcp import MCPError

from duebook.store.connect import store_at

AGENTS = 8
TASKS = 80


def together(action, items):
    """Run `action` on each item, all from the same instant."""
    start = threading.Barrier(len(items))

    def run(item):
        start.wait()
        return action(item)

    with ThreadPoolExecutor(len(items)) as pool:
        return list(pool.map(run, items))


def claim_next(agent, **arguments):
    reply = agent.call("backlog_next", claim=True, **arguments)
    found = re.match(r"Claimed for you.*\n\[(t\d+)\]", reply)
    return found and found[1], reply


def test_of_eight_agents_that_claim_at_once_each_task_goes_to_one(machine, book):
    agents = together(lambda _: machine.agent(), range(AGENTS))
    book.add("The only one")
    replies = together(claim_next, agents)
    assert [task for task, _ in replies if task] == ["t1"]
    assert sum("is held by Claude Code" in reply for _, reply in replies) == AGENTS - 1

    book.add("By its id")
    claim = {"ops": [{"op": "claim", "task": "t2"}]}
    results = together(lambda agent: agent.raw("backlog_update", claim), agents)
    holder = book.tasks(ids=["t2"])[0].claim_session
    refusals = [each.content[0].text for each in results if each.is_error]
    assert [f"session {holder}" in text for text in refusals] == [True] * (AGENTS - 1)

    ids = book.add(["One each"] * AGENTS).ids
    assert sorted(task for task, _ in together(claim_next, agents)) == sorted(ids)


class Swarm:
    """Agents that work until all is done. Some are killed, and others take their places."""

    def __init__(self, machine, forks, generator):
        self.machine, self.forks = machine, forks
        self.fatal = {f"t{n}": generator.random() for n in generator.sample(range(1, TASKS), 8)}
        self.book = machine.open()
        self.killed_after = {}
        """By agent, the last revision before it was killed."""
        self.completed = []

    def work(self, place):
        life = 0
        while not self.live(f"agent-{place}.{life}"):
            life += 1

    def live(self, name):
        agent = self.machine.agent(env={"DUEBOOK_LEASE": "1", "AGENT": name})
        try:
            while True:
                task, reply = claim_next(agent, session=name)
                if task:
                    self.do(agent, name, task)
                elif "all tasks are done" in reply:
                    return True
                else:
                    time.sleep(0.1)
        except MCPError:
            assert name in self.killed_after
            return False

    def do(self, agent, name, task):
        chance = self.fatal.pop(task, None)
        if chance is not None and chance < 0.5:
            self.kill(name)  # with the task in hand
        elif chance is not None:
            threading.Timer((chance - 0.5) / 20, self.kill, [name]).start()  # within some call
        todo = {"id": "1", "content": task, "priority": "low", "status": "in_progress"}
        agent.call("todo_write", todos=[todo], session=name)
        agent.call("backlog_update", ops=[{"op": "complete", "task": task}], session=name)
        self.completed.append(task)

    def kill(self, name):
        for server in self.forks.running(AGENT=name):
            self.killed_after.setdefault(name, self.book.log(limit=1)[0].revision)
            server.kill()


def test_eight_agents_drain_a_plan_while_some_are_killed(machine, book, forks):
    generator = random.Random(5)
    after = {n: generator.sample(range(1, n), min(n - 1, n % 4)) for n in range(1, TASKS + 1)}
    book.add([{"text": f"Part {n}", "after": [f"#{place}" for place in after[n]]} for n in after])
    swarm = Swarm(machine, forks, generator)
    together(swarm.work, range(AGENTS))

    with closing(store_at(machine.address)) as db, db.transaction(write=False):
        history = db.rows(
            'SELECT record_id, "new", session, revision FROM changes '
            "JOIN revisions ON id = revision "
            "WHERE kind = 'tasks' AND agent ORDER BY revision, sequence"
        )
    holders, done, handed_on = {}, [], 0
    for task, change, session, revision in history:
        assert set(after[task]) <= set(done)
        if json.loads(change).get("done"):
            assert holders.pop(task) == session
            done.append(task)
            continue
        if task in holders:
            assert swarm.killed_after[holders[task]] < revision
            handed_on += 1
        assert task not in done
        holders[task] = session
    assert sorted(done) == list(after)
    assert len(set(swarm.completed)) == len(swarm.completed) >= TASKS - len(swarm.killed_after)
    assert handed_on > 0
