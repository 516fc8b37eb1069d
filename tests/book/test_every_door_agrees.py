"""After any random batch, every door gives each task the same state, and the invariants hold."""

import random
import re
from collections import Counter
from contextlib import suppress
from graphlib import TopologicalSorter
from itertools import groupby

import pytest

from duebook import Refusal
from duebook.book.integrity import CheckBook
from duebook.book.tasks.mixed_update import UpdateBacklog
from duebook.book.tasks.project_changes import MergeProjects
from tests.support.books import take
from tests.support.server import Server

LISTS = ["shop/A", "shop/B", "old/A"]
STEPS = ["One", "Two", "Three", None]


class Writer:
    """Makes one random write at a time, as the person or as an agent."""

    def __init__(self, machine, seed):
        self.chance = random.Random(seed)
        self.pick = self.chance.choice
        self.book = machine.open(real_time=True)
        self.agent = machine.open("steady", real_time=True)
        self.fleeting = machine.open("fleeting", real_time=True, lease=1e-6)
        self.count = 0
        self.had_doubles = False
        for address in LISTS:
            project, name = address.split("/")
            creation = {"op": "list.create", "name": name, "steps_in_order": name == "A"}
            machine.open(project=project, real_time=True).update_lists([creation])

    def task(self):
        return f"t{self.chance.randint(1, self.count + 1)}"

    def write(self):
        """Gives the result, or None if it was refused."""
        kinds = [self.add] * 4 + [self.update] * 8 + [self.mixed, self.undo, self.bring_in] * 2
        with suppress(Refusal):
            return self.pick(kinds if self.count > 30 else [*kinds, *[self.add] * 6])()

    def add(self):
        steps = self.chance.sample(STEPS, self.pick([1, 1, 3]))
        links = [[self.task()] if self.count and self.pick([0, 0, 1]) else [] for _ in steps]
        tasks = [
            {"text": "x", "group": step, "after": after}
            for step, after in zip(steps, links, strict=True)
        ]
        before = self.task() if len(steps) == 1 and self.pick([0, 0, 1]) else None
        filed = self.book.add(tasks, list=self.pick(LISTS), before=before)
        self.count = int(filed.ids[-1][1:])
        order = [task.id for task in self.book.tasks()]
        assert sorted(filed.ids, key=order.index) == filed.ids
        return filed

    def operation(self):
        pick = self.pick
        return {"task": self.task()} | pick(
            [
                {"op": "edit", "after": [self.task() for _ in range(pick([1, 2]))]},
                {"op": "edit", "group": pick(STEPS)},
                {"op": "edit", "clear": ["after", "tags"]},
                {"op": "complete", "done": pick([True, True, False])},
                {"op": "move", "list": pick(LISTS)},
                {"op": "move", "before": self.task()},
                {"op": "move", "before": self.task(), "group": pick(STEPS)},
                {"op": "move", "group": pick(STEPS)},
                {"op": "remove", "permanent": pick([False, False, False, True])},
                {"op": "restore"},
                {"op": "claim"},
                {"op": "release", "text": pick([None, "Ask"])},
            ]
        )

    def update(self):
        ops = [self.operation() for _ in range(self.pick([1, 2, 8]))]
        return self.pick([self.book, self.book, self.agent, self.fleeting]).update(ops)

    def mixed(self):
        address = self.pick(LISTS)
        ops = [
            {"op": "list.edit", "list": address, "steps_in_order": self.pick([True, True, False])},
            {"op": "move", "task": self.task(), "list": address},
            {"op": "list.remove", "list": address},
            {"op": "list.create", "name": address, "steps_in_order": True},
        ]
        return self.book.call(UpdateBacklog, ops=self.chance.sample(ops, 3))

    def undo(self):
        return self.book.undo(self.pick(self.book.log(limit=6)).revision)

    def bring_in(self):
        source = f"## {self.pick(STEPS[:3])}\n- [ ] Task {self.chance.random()}\n"
        return take(self.book, "plan.md", source, list_name=self.pick(LISTS))


def listed(book):
    """By list, its unarchived tasks in order."""
    tasks = book.tasks(include_done=True)
    return {key: list(run) for key, run in groupby(tasks, lambda task: task.list_key)}


def waits(book):
    """For each open task, the open tasks that it waits for, worked out the slow way."""
    ordered = {each.key for each in book.lists() if each.steps_in_order}
    is_open = {task.id for task in book.tasks()}
    found = {}
    for key, tasks in listed(book).items():
        earlier = set()
        for _, step in groupby(tasks, lambda task: task.group):
            members = [task for task in step if task.id in is_open]
            found |= {task.id: (set(task.after) & is_open) | earlier for task in members}
            if key in ordered:
                earlier = earlier | {task.id for task in members}
    return found


def expected_states(book):
    waiting_for = waits(book)
    states = {task.id: "archived" for task in book.tasks(archived=True)}
    for task in book.tasks(include_done=True):
        if task.done:
            states[task.id] = "done"
        elif task.claimed_by and task.claim_session != "fleeting":
            states[task.id] = "claimed"
        elif waiting_for[task.id] or "needs-person" in task.tags:
            states[task.id] = "waiting"
        else:
            states[task.id] = "ready"
    return states


def doubled_steps(book):
    names = Counter(
        (key, name)
        for key, tasks in listed(book).items()
        for name, _ in groupby(task.group for task in tasks)
        if name
    )
    return sum(count - 1 for count in names.values())


def state_in_row(facts):
    """What a model reads in a row of `backlog_list`."""
    if "done" in facts:
        return "done"
    if "claimed by" in facts and "lapsed" not in facts:
        return "claimed"
    return "waiting" if re.search("after t|waiting", facts) else "ready"


def check_doors(book, mcp, server, expected):
    tasks = book.tasks(include_done=True)
    assert {task.id: task.state for task in tasks + book.tasks(archived=True)} == expected
    unarchived = {task.id: expected[task.id] for task in tasks}
    rows = re.findall(r"^\[(t\d+)\](.*)", mcp.call("backlog_list", include_done=True), re.M)
    assert {task_id: state_in_row(facts) for task_id, facts in rows} == unarchived
    in_rows, in_columns = {}, {}
    for key, members in listed(book).items():
        page = server.call("steps", list=key, include_done=True, limit=999)
        in_rows |= {
            task["id"]: task["state"] for step in page["sections"] for task in step["tasks"]
        }
        assert page["any_waiting"] == any(expected[task.id] == "waiting" for task in members)
        columns = server.call("columns", list=key, limit=999)["sections"]
        in_columns |= {task["id"]: column["name"] for column in columns for task in column["tasks"]}
        ready = [task.id for task in members if expected[task.id] == "ready"]
        offered = book.next(list=key)
        assert ([offered.id] if offered else []) == ready[:1]
    assert in_rows == in_columns == unarchived


@pytest.mark.parametrize("seed", range(3))
def test_states_agree_and_invariants_hold_after_any_write(machine, seed):
    writer, mcp, server = Writer(machine, seed), machine.agent(), Server(machine)
    book, expected, doubles = writer.book, {}, 0
    for turn in range(70):
        if turn == 55:
            with suppress(Refusal):
                book.call(MergeProjects, name="old", into="shop")
            doubles = doubled_steps(book)  # each list's own order holds
        result = writer.write()
        before, expected = expected, expected_states(book)
        check_doors(book, mcp, server, expected)
        for task in getattr(result, "ready", []):
            assert (expected[task.id], task.state) == ("ready", "ready")
            assert before[task.id] != "ready" or len(result.outcomes) > 1
        TopologicalSorter(waits(book)).prepare()  # raises on a loop
        report = book.call(CheckBook)
        assert (report.faults, report.loops) == ([], [])
        # Only a call's own order doubles a step, and undo may bring back one that it doubled.
        if getattr(result, "repeated", None) or (hasattr(result, "undone") and writer.had_doubles):
            doubles = doubled_steps(book)
        assert doubled_steps(book) <= doubles
        doubles = doubled_steps(book)
        writer.had_doubles |= doubles > 0
    shown = machine.json("list", "--done") + machine.json("list", "--archived")
    assert {task["id"]: task["state"] for task in shown} == expected
    assert {"ready", "waiting", "done"} <= set(expected.values())
