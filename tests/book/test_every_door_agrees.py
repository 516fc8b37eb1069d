"""After any random batch, every door gives each task the same state, and the invariants hold."""

import random
import re
from collections import Counter
from contextlib import suppress
from datetime import datetime
from graphlib import TopologicalSorter
from itertools import groupby
from typing import get_args
from zoneinfo import ZoneInfo

from duebook import Refusal
from duebook.book.integrity import CheckBook
from duebook.book.tasks.changes.mixed_update import UpdateBacklog
from duebook.book.tasks.changes.project_changes import MergeProjects
from duebook.book.tasks.changes.update import SaveTasks
from duebook.book.tasks.state import State
from duebook.book.transfer.backup import GetWholeBook
from tests.support.books import take
from tests.support.machine import ZONE
from tests.support.seeds import MORE, seeded_on
from tests.support.server import Server

LISTS = ["shop/A", "shop/B", "old/A"]
STEPS = ["One", "Two", "Three", None]
WHOLE_PAGE = {"limit": 999, "show_later": True}
COLUMN_OF = {"question": "waiting", "later": ""}
"""The states that have no column of their own name."""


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
            creation["review"] = name == "B"
            machine.open(project=project, real_time=True).update_lists([creation])

    def one_of_each_state(self):
        family = [{"text": "x", "start": "+1d"}, {"text": "x"}, {"text": "x", "parent": "#2"}]
        self.count = len(self.book.add([*family, *"xxxxx"], list="shop/B").ids)
        ops = [
            {"op": "ask", "text": "Which?"},
            {"op": "claim"},
            {"op": "complete"},
            {"op": "remove"},
        ]
        self.agent.update([op | {"task": f"t{number}"} for number, op in enumerate(ops, 4)])
        return self.book.update([{"op": "complete", "task": "t8"}])

    def task(self):
        return f"t{self.chance.randint(1, self.count + 1)}"

    def write(self):
        """Gives the result, or None if it was refused."""
        kinds = [self.add] * 4 + [self.update] * 10 + [self.mixed, self.undo, self.bring_in] * 2
        kinds += [self.split, self.update_many, self.hand_in, self.claim] * 2
        with suppress(Refusal):
            return self.pick(kinds if self.count > 30 else [*kinds, *[self.add] * 6])()

    def add(self):
        steps = self.chance.sample(STEPS, self.pick([1, 1, 3]))
        links = [[self.task()] if self.count and self.pick([0, 0, 1]) else [] for _ in steps]
        tasks = [
            {"text": "x", "group": step, "after": after, "start": self.pick(["+1d", *[None] * 7])}
            for step, after in zip(steps, links, strict=True)
        ]
        before = self.task() if len(steps) == 1 and self.pick([0, 0, 1]) else None
        filed = self.book.add(tasks, list=self.pick(LISTS), before=before)
        self.count = int(filed.ids[-1][1:])
        order = [task.id for task in self.book.tasks()]
        assert sorted(filed.ids, key=order.index) == filed.ids
        return filed

    def split(self):
        parts = [{"text": "x", "parent": self.task()}, {"text": "x", "parent": "#1"}]
        parts[1]["after"] = self.pick([[], ["#1"], [self.task()]])
        filed = self.pick([self.book, self.agent]).add(parts[: self.pick([1, 2])])
        self.count = int(filed.ids[-1][1:])
        return filed

    def hand_in(self):
        offered = [self.agent.next(list=address) for address in ("shop/B", self.pick(LISTS))]
        first, second = (task.id if task else self.task() for task in offered)
        ops = [{"op": "complete", "task": first}, {"op": "claim", "task": second}]
        return self.agent.update(ops)

    def claim(self):
        return self.pick([self.book, self.fleeting]).update([{"op": "claim", "task": self.task()}])

    def update_many(self):
        op = self.operation()
        del op["task"]
        return self.book.update_many([self.task() for _ in range(4)], op)

    def operation(self):
        pick = self.pick
        return {"task": self.task()} | pick(
            [
                {"op": "edit", "after": [self.task() for _ in range(pick([1, 2]))]},
                {"op": "edit", "group": pick(STEPS)},
                {"op": "edit", "clear": ["after", "start", "assignee"]},
                {"op": "edit", "parent": pick([self.task(), self.task(), None])},
                {"op": "edit", "start": pick(["yesterday", "in 2 hours", "+3d", "someday"])},
                {"op": "edit", "assignee": pick(["me", "Agent steady", "Codex"])},
                {"op": "edit", "recurrence": "every monday"},
                {"op": "move", "parent": self.task(), "before": self.task()},
                {"op": "ask", "text": "Which?"},
                pick([{"op": "answer", "text": "This"}, {"op": "reopen"}]),
                pick([{"op": "approve"}, {"op": "reject", "text": "No"}]),
                {"op": "complete", "done": pick([True, True, False])},
                {"op": "move", "list": pick(LISTS)},
                {"op": "move", "before": self.task()},
                {"op": "move", "before": self.task(), "group": pick(STEPS)},
                {"op": "move", "group": pick(STEPS)},
                {"op": "remove", "permanent": pick([False, False, False, True])},
                {"op": "restore"},
                {"op": "claim"},
                {"op": "snooze", "until": "+9d"},
                {"op": "release", "text": pick([None, "Half way"])},
            ]
        )

    def update(self):
        ops = [self.operation() for _ in range(self.pick([1, 2, 8]))]
        return self.pick([self.book, self.book, self.agent, self.fleeting]).call(SaveTasks, ops=ops)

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
        source += self.pick(["", "  - [ ] Part\n    - [x] Detail\n"])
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
        earlier, by_id = set(), {task.id: task for task in tasks}
        for _, step in groupby(tasks, lambda task: task.group):
            members = [task for task in step if task.id in is_open]
            for task in members:
                links = [*task.after, *(by_id[task.parent].after if task.parent else ())]
                subtasks = [other.id for other in tasks if other.parent == task.id]
                found[task.id] = ({*links, *subtasks} & is_open) | earlier
            if key in ordered:
                earlier = earlier | {task.id for task in members}
    return found


def records(book):
    return {task.public_id: task for task in book.call(GetWholeBook).rows["tasks"]}


def with_parent(stored, task_id):
    task = stored[task_id]
    return [task, stored[f"t{task.parent}"]] if task.parent else [task]


def assignee_of(stored, task_id):
    return next((each.assignee for each in with_parent(stored, task_id) if each.assignee), None)


def is_ahead(start):
    """A day is read as its midnight here."""
    moment = datetime.fromisoformat(start)
    return moment.replace(tzinfo=moment.tzinfo or ZoneInfo(ZONE)) > datetime.now(ZoneInfo(ZONE))


def expected_states(book):
    waiting_for, stored = waits(book), records(book)
    states = {task.id: "archived" for task in book.tasks(archived=True)}
    for task in book.tasks(include_done=True):
        own, *parents = family = with_parent(stored, task.id)
        applies = {
            "done": own.done,
            "review": own.in_review,
            "question": own.question,
            "claimed": task.claimed_by and task.claim_session != "fleeting",
            "later": any(each.start and is_ahead(each.start) for each in family),
            "waiting": waiting_for.get(task.id) or any(p.question or p.in_review for p in parents),
        }
        states[task.id] = next((state for state, does in applies.items() if does), "ready")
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
    signs = {
        "done": "done",
        "review": "in review",
        "question": "question for the person",
        "claimed": "claimed by(?!.*lapsed)",
        "later": "starts |put off",
        "waiting": "after t|waiting",
    }
    return next((state for state, sign in signs.items() if re.search(sign, facts)), "ready")


def check_doors(book, mcp, server, expected):
    tasks = book.tasks(include_done=True)
    assert {task.id: task.state for task in tasks + book.tasks(archived=True)} == expected
    unarchived = {task.id: expected[task.id] for task in tasks}
    rows = re.findall(r"^\[(t\d+)\](.*)", mcp.call("backlog_list", include_done=True), re.M)
    assert {task_id: state_in_row(facts) for task_id, facts in rows} == unarchived
    in_rows, in_columns = {}, {}
    for key, members in listed(book).items():
        page = server.call("steps", list=key, include_done=True, **WHOLE_PAGE)
        in_rows |= {
            task["id"]: task["state"] for step in page["sections"] for task in step["tasks"]
        }
        assert page["any_waiting"] == any(expected[task.id] == "waiting" for task in members)
        columns = server.call("columns", list=key, **WHOLE_PAGE)["sections"]
        in_columns |= {task["id"]: column["name"] for column in columns for task in column["tasks"]}
    assert in_rows == unarchived
    assert in_columns == {key: COLUMN_OF.get(state, state) for key, state in unarchived.items()}
    for state in set(expected.values()) - {"archived"}:
        filtered = [task.id for task in book.tasks(state=state)]
        assert filtered == [task.id for task in tasks if expected[task.id] == state]


def check_next(writer, expected):
    """What came back from the person is first. No task here is pinned or has a priority."""
    stored = records(writer.book)
    for key, members in listed(writer.book).items():
        ready = [task for task in members if expected[task.id] == "ready"]
        ready.sort(key=lambda task: not task.returned)
        for caller, name in ((writer.book, "me"), (writer.agent, "Agent steady")):
            own = [task.id for task in ready if assignee_of(stored, task.id) in (None, name)]
            offered = caller.next(list=key)
            assert ([offered.id] if offered else []) == own[:1]


def check_families(book):
    """Each subtask stands after its parent or a sibling, in the same list and step."""
    head = None
    for task in book.tasks(include_done=True):
        head = head if task.parent else task
        assert (task.parent or task.id, task.list_key, task.group) == (
            head.id,
            head.list_key,
            head.group,
        )


@seeded_on(sqlite=[0], postgres=[1])
def test_states_agree_and_invariants_hold_after_any_write(machine, seed):
    writer, mcp, server = Writer(machine, seed), machine.agent(), Server(machine)
    book, expected, doubles, seen = writer.book, {}, 0, set()
    for turn in range(turns := 70 if MORE else 36):
        if turn == turns * 4 // 5:
            with suppress(Refusal):
                book.call(MergeProjects, name="old", into="shop")
            doubles = doubled_steps(book)  # each list's own order holds
        result = writer.write() if turn else writer.one_of_each_state()
        before, expected = expected, expected_states(book)
        check_doors(book, mcp, server, expected)
        check_next(writer, expected)
        check_families(book)
        seen.update(expected.values())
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
    assert seen == set(get_args(State))
