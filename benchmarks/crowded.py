"""Time every feature through every door, in the books of `crowded_book.py`.

The sizes take turns call by call, so that they meet the same noise. Arguments: the sizes.
"""

import statistics
import sys
from collections import defaultdict
from contextlib import ExitStack
from functools import partial
from typing import NamedTuple

from benchmarks.crowded_book import (
    FOUND,
    PAGE,
    SEARCHES,
    a_days_work,
    day,
    fill_with_history,
    prose,
    todo,
)
from benchmarks.harness import Wire, median_ms, print_table, scratch_machine
from benchmarks.server import Http
from duebook.book.tasks.changes.update import SaveTasks
from duebook.mcp.tools import BY_NAME
from duebook.web.api import ASKING_GIT, COMMANDS
from tests.support.app import App
from tests.support.machine import DUEBOOK
from tests.support.server import Server

DOORS = {"Python": 75, "stdio": 25, "HTTP": 25, "Board API": 25, "App": 25, "Command": 5}
"""How many times each call is timed through each."""
ROUTES = COMMANDS | {name: kind for name, (kind, _) in ASKING_GIT.items()}


class Call(NamedTuple):
    """One request, as each door that has it spells it. Python has the tool's, or the route's."""

    arguments: dict
    tool: str | None = None
    route: str | None = None
    method: str | None = None
    words: list | None = None

    def doors(self):
        spellings = (self.tool or self.route, self.tool, self.tool, *self[2:])
        return [door for door, each in zip(DOORS, spellings, strict=True) if each is not None]


class Doors:
    """Every door to one book."""

    def __init__(self, machine):
        self.machine, self.env = machine, {"DUEBOOK_PROJECT": "shop"}
        self.book = machine.open(project="shop", real_time=True)
        self.agent = machine.open("helper", project="shop", real_time=True)
        server = Server(machine)
        self.http, self.app = Http(server), App(server).allowed("--project", "shop")
        stdio = Wire([DUEBOOK, "mcp"], machine.home, machine.env | self.env)
        self.stdio = machine.enter_context(stdio)

    def send(self, door, call):
        match door:
            case "Python":
                kind = BY_NAME[call.tool].command if call.tool else ROUTES[call.route]
                result = self.book.call(kind, **call.arguments)
                assert all(each.ok for each in getattr(result, "outcomes", ())), result
            case "stdio" | "HTTP":
                (self.stdio if door == "stdio" else self.http).call(call.tool, "", **call.arguments)
            case "Board API":
                self.http.post(f"/api/{call.route}", {"project": "shop", **call.arguments})
            case "App":
                assert self.app.call(call.method, **call.arguments)["ok"]
            case "Command":
                self.machine.run(*call.words, env=self.env)

    def spare_task(self, *op):
        """A new task in the list that has review, after an agent's operation on it."""
        (task,) = self.book.add("Spare", list="Launch").ids
        if op:
            self.agent.call(SaveTasks, ops=[{"op": op[0], "task": task, "text": op[1]}])
        return task


def listing(*words, **filters):
    arguments = {"limit": PAGE, **filters}
    method = None if filters else "todo.read"
    return Call(
        arguments, "backlog_list", "tasks", method, ["list", "--limit", arguments["limit"], *words]
    )


def search(number):
    texts = list(SEARCHES.values())[number % len(SEARCHES)]
    text = texts[number % len(texts)]
    return listing("--search", text, search=text, limit=FOUND)


def add(count):
    texts = [prose(8) for _ in range(count)]
    return Call({"tasks": texts}, "backlog_add", "add", "todo.add", ["add", *texts])


def change(op, task, command, text=None):
    ops = [{"op": op, "task": task} | ({"text": text} if text else {})]
    tool = None if op == "approve" else "backlog_update"
    method = "todo.apply" if op == "complete" else None
    return Call({"ops": ops}, tool, "update", method, [command, task, *filter(None, [text])])


def remember():
    text = prose(6)
    ops = [{"op": "remember", "text": text}]
    return Call({"ops": ops}, "backlog_update", "update", words=["decisions", "add", text])


def add_event():
    event = {"title": "Retro", "start": f"{day(3)}T16:00"}
    words = ["agenda", "add", *event.values()]
    return Call({"events": [event]}, "agenda_add", "add-events", "agenda.add", words)


def edit_event(door):
    title = prose(6)
    if door == "App":
        return Call({"ops": [{"op": "edit", "event": "e1", "title": title}]}, method="agenda.apply")
    words = ["agenda", "edit", "e1", "--title", title]
    changes = [{"event_id": "e1", "title": title}]
    return Call({"changes": changes}, "agenda_update", method="agenda.apply", words=words)


def undo(doors):
    revision = doors.book.add("Mistake").revision
    return Call({"revision": revision}, route="undo", words=["undo", revision])


READS = {
    "List 100": listing(),
    "A common tag": listing("--tag", "bug", tags=["bug"]),
    "A rare tag": listing("--tag", "launch", tags=["launch"]),
    "Ready tasks": listing("--state", "ready", state="ready", limit=FOUND),
    "Waiting tasks": listing("--state", "waiting", state="waiting"),
    "Done tasks": listing("--state", "done", state="done"),
    "Changed in a day": listing(since="24h")._replace(words=None),
    "Next": Call({}, "backlog_next", words=["next"]),
    "Next with a tag": Call({"tags": ["bug"]}, "backlog_next", words=["next", "--tag", "bug"]),
    "Inbox": Call({}, route="inbox", words=["inbox"]),
    "Report": Call({}, route="report", words=["report"]),
    "Decisions": Call({}, route="decisions", words=["decisions"]),
    "List the agenda": Call({"limit": PAGE}, "agenda_list", None, "agenda.read", ["agenda"]),
    "Log": Call({}, route="log", words=["log"]),
    "Today": Call({}, route="today", words=[]),
    "Lists": Call({}, route="overview", words=["lists"]),
    "A list's steps": Call({"list": "Launch"}, route="steps"),
    "Its columns": Call({"list": "Launch"}, route="columns"),
    "Its tags and assignees": Call({"list": "Launch"}, route="labels"),
    "All tags and assignees": Call({"project": "none"}, route="labels"),
    "Agents": Call({}, route="agents", words=["agents"]),
    "Prime": Call({}, words=["prime"]),
}
FEATURES = {
    **{name: lambda *_, call=call: call for name, call in READS.items()},
    "Search": lambda _doors, _door, n: search(n),
    "First checklist read": lambda _doors, door, n: Call(
        {"session": f"{door} {n}"}, "todo_read", words=["checklists"]
    ),
    "Write a checklist": lambda *_: Call({"todos": [todo(1)], "session": "s"}, "todo_write"),
    "Add one": lambda *_: add(1),
    "File nine": lambda *_: add(9),
    "Next and claim": lambda *_: Call({"claim": True}, "backlog_next", words=["next", "--claim"]),
    "Complete one": lambda doors, *_: change("complete", doors.spare_task(), "done"),
    "Ask": lambda doors, *_: change("ask", doors.spare_task(), "ask", "Which?"),
    "Answer": lambda doors, *_: change("answer", doors.spare_task("ask", "Which?"), "answer", "A"),
    "Approve": lambda doors, *_: change("approve", doors.spare_task("complete", "Ok"), "approve"),
    "Add a decision": lambda *_: remember(),
    "Add an event": lambda *_: add_event(),
    "Edit an event": lambda _doors, door, _n: edit_event(door),
    "Undo": lambda doors, *_: undo(doors),
}
"""Each makes a `Call` from a book's doors, the door in question and a number. That is not timed."""


def time_feature(books, make, door):
    """The median in each book."""
    times = [[] for _ in books]
    for number in range(DOORS[door]):
        for doors, taken in zip(books, times, strict=True):
            send = partial(doors.send, door, make(doors, door, number))
            taken.append(median_ms(lambda _, send=send: send(), 1))
    return list(map(statistics.median, times))


def time_searches(books, texts):
    """In each book, the median of each search of all its tasks, the open ones or the done too."""
    times = [[] for _ in books]
    for text in texts:
        for include_done in (False, True):
            arguments = {"search": text, "include_done": include_done, "limit": FOUND}
            for doors, taken in zip(books, times, strict=True):
                find = partial(doors.book.tasks, project="none", **arguments)
                taken.append(median_ms(lambda _, find=find: find(), 3))
    return times


def cell(times):
    return " / ".join(f"{each:.1f}" if each < 10 else f"{each:.0f}" for each in times)


def main():
    sizes = [int(size) for size in sys.argv[1:]] or [100, 10_000, 100_000]
    medians = defaultdict(dict)
    with ExitStack() as stack:
        machines = [stack.enter_context(scratch_machine()) for _ in sizes]
        for machine, size in zip(machines, sizes, strict=True):
            fill_with_history(machine, size)
        for machine in machines:
            a_days_work(machine)
        books = list(map(Doors, machines))
        searches = {kind: time_searches(books, texts) for kind, texts in SEARCHES.items()}
        for name, make in FEATURES.items():
            for door in make(books[0], "Python", 0).doors():
                medians[name][door] = time_feature(books, make, door)
    at_sizes = f"ms at {' / '.join(f'{size:,}' for size in sizes)} tasks"
    ratios = {
        (name, door): max(times) / times[0]
        for name, row in medians.items()
        for door, times in row.items()
    }
    print_table(
        [f"Median {at_sizes}", *DOORS, "Worst ratio"],
        [
            [name, *(cell(row.get(door, [])) for door in DOORS), max(ratios[name, d] for d in row)]
            for name, row in medians.items()
        ],
    )
    print_table(
        [f"Searching the whole book, {at_sizes}", "Median", "Slowest"],
        [
            [kind.capitalize(), cell(map(statistics.median, times)), cell(map(max, times))]
            for kind, times in searches.items()
        ],
    )
    name, door = max(ratios, key=ratios.get)
    print(f"The worst ratio is {ratios[name, door]:.2f}: {name}, through {door}.")


if __name__ == "__main__":
    main()
