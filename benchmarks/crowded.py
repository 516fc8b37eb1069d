"""Time every feature through every door, in a book with a long history.

It has 30 projects, 400 lists, 5,000 old checklists and a year of events. Seven tasks in ten are
done, each list is one long chain of dependencies, and one description in ten runs to pages.
"""

import itertools
import random
import statistics
import sys
from collections import defaultdict
from datetime import date, timedelta

from benchmarks.harness import Wire, median_ms, print_table, scratch_machine
from benchmarks.server import Http
from duebook.mcp.tools import BY_NAME
from duebook.web.api import COMMANDS
from tests.support.app import App
from tests.support.machine import DUEBOOK
from tests.support.server import Server

REPEATS, COMMAND_REPEATS = 9, 3
PROJECTS = ["shop", *(f"project-{n}" for n in range(29))]
LISTS = 400
TODAY = date.today()
generator = random.Random(7)
WORDS = ["".join(generator.choices("etaoinshrdlucmp", k=3 + n % 7)) for n in range(8000)]
CUMULATIVE_WEIGHTS = list(itertools.accumulate(1 / rank for rank in range(1, len(WORDS) + 1)))


def prose(words):
    return " ".join(generator.choices(WORDS, cum_weights=CUMULATIVE_WEIGHTS, k=words))


def todo(number):
    return {"id": number, "content": prose(6), "priority": "low", "status": "pending"}


def day(ahead):
    return (TODAY + timedelta(ahead)).isoformat()


def fill_with_history(machine, size):
    book = machine.open(real_time=True)
    for name in PROJECTS:
        with machine.open(project=name) as project:
            project.update_lists([{"op": "list.create", "name": "Ideas"}])
    for number in range(LISTS):
        count = size // LISTS + (number < size % LISTS)
        place = {"project": PROJECTS[number % len(PROJECTS)], "list": f"Sprint {number}"}
        book.update_lists([{"op": "list.create", "name": place["list"]}], project=place["project"])
        ids = []
        for start in range(0, count, 50):
            tasks = [
                {
                    "text": prose(8),
                    "group": f"Step {n // 7}",
                    "after": [f"#{n - start}"] if n > start else ids[-1:],
                }
                | {"description": prose(600 if n % 10 == 0 else 25)}
                | ({"due": day(generator.randint(-9, 300))} if n % 20 == 19 else {})
                for n in range(start, min(count, start + 50))
            ]
            ids += book.add(tasks, **place).ids
        for start in range(0, count * 7 // 10, 3):
            book.update([{"op": "complete", "task": task_id} for task_id in ids[start : start + 3]])
    machine.clock.now -= timedelta(days=60)
    for number in range(5000):
        machine.clock.advance(minutes=17)
        with machine.open(f"old-{number}", project=PROJECTS[number % len(PROJECTS)]) as agent:
            agent.todo_write([todo(n) for n in range(6)])
    for week in range(52):
        starts = [f"{day(7 * week - 180 + n % 5)}T{9 + n % 8:02}:00" for n in range(15)]
        book.add_events([{"title": prose(3), "start": start} for start in starts])
        book.add_events({"title": prose(3), "start": starts[0], "recurrence": "monthly"})


def features(spare_task):
    """By name: a tool, its arguments, the same as a command, and the same for an app."""
    event = {"title": "Retro", "start": f"{day(3)}T16:00"}

    def tick(_):
        ops = [{"op": "complete", "task": spare_task()}]
        return (
            "backlog_update",
            {"ops": ops},
            ["done", ops[0]["task"]],
            ("todo.apply", {"ops": ops}),
        )

    def search(n):
        word = WORDS[3**n % len(WORDS)]  # from the commonest word to a rare one
        return (
            "backlog_list",
            {"search": word, "limit": 100},
            ["list", "--search", word, "--limit", 100],
            None,
        )

    def move_event(n):
        change = {"title": f"Retro {generator.random()}"}
        command = ["agenda", "edit", "e1", "--title", change["title"]]
        app = ("agenda.apply", {"ops": [{"op": "edit", "event": "e1", **change}]})
        return "agenda_update", {"changes": [{"event_id": "e1", **change}]}, command, app

    def add(texts):
        return "backlog_add", {"tasks": texts}, ["add", *texts], ("todo.add", {"tasks": texts})

    page = {"limit": 100}
    return {
        "List 100": lambda n: ("backlog_list", page, ["list", "--limit", 100], ("todo.read", page)),
        "Search": search,
        "Next": lambda n: ("backlog_next", {}, ["next"], None),
        "Next and claim": lambda n: ("backlog_next", {"claim": True}, ["next", "--claim"], None),
        "Add one": lambda n: add([prose(8)]),
        "File nine": lambda n: add([prose(8) for _ in range(9)]),
        "Complete one": tick,
        "First checklist read": lambda n: (
            "todo_read",
            {"session": f"new-{n}"},
            ["checklists"],
            None,
        ),
        "Write a checklist": lambda n: (
            "todo_write",
            {"todos": [todo(1)], "session": "s"},
            None,
            None,
        ),
        "List the agenda": lambda n: ("agenda_list", page, ["agenda"], ("agenda.read", page)),
        "Add an event": lambda n: (
            "agenda_add",
            {"events": [event]},
            ["agenda", "add", *event.values()],
            ("agenda.add", {"events": [event]}),
        ),
        "Edit an event": move_event,
    }


def measure(machine):
    """Yields a feature, a door and the median time."""
    env = {"DUEBOOK_PROJECT": "shop"}
    book = machine.open(project="shop", real_time=True)
    spare = book.add(["Spare"] * 80, list="Spare", create_list=True).ids  # to claim and complete
    server = Server(machine)
    http, app = Http(server), App(server).allowed("--project", "shop")
    stdio = machine.enter_context(Wire([DUEBOOK, "mcp"], machine.home, machine.env | env))
    api_names = {command: name for name, command in COMMANDS.items()}
    api_names[BY_NAME["backlog_update"].command] = "update"  # the board has a command of its own

    def over(wire):
        return lambda tool, arguments, *_: wire.call(tool, "", **arguments)

    def as_app(_tool, _arguments, _words, method):
        assert app.call(method[0], **method[1])["ok"]

    def on_the_board(tool, arguments, *_):
        http.post(f"/api/{api_names[BY_NAME[tool].command]}", {"project": "shop", **arguments})

    doors = {
        "Python": lambda tool, arguments, *_: book.call(BY_NAME[tool].command, **arguments),
        "stdio": over(stdio),
        "HTTP": over(http),
        "Board API": on_the_board,
        "App": as_app,
        "Command": lambda _tool, _arguments, words, _method: machine.run(*words, env=env),
    }
    for name, make in features(spare.pop).items():
        tool, _, words, method = make(0)
        lacking = {
            "Board API": BY_NAME[tool].command not in api_names,
            "App": not method,
            "Command": not words,
        }
        for door, call in doors.items():
            if not lacking.get(door):
                repeats = COMMAND_REPEATS if door == "Command" else REPEATS
                yield name, door, median_ms(lambda n, c=call, m=make: c(*m(n)), repeats)
    for name, words, api in [
        ("Log", ["log"], "log"),
        ("Today", [], "today"),
        ("Lists", ["lists"], "overview"),
    ]:
        yield (
            name,
            "Command",
            median_ms(lambda _, w=words: machine.run(*w, env=env), COMMAND_REPEATS),
        )
        yield name, "Board API", median_ms(lambda _, a=api: http.post(f"/api/{a}", {}), REPEATS)
    revisions = [book.add("Mistake").revision for _ in range(REPEATS)]
    yield "Undo", "Python", median_ms(lambda _: book.undo(revisions.pop()), REPEATS)
    yield "Prime", "Command", median_ms(lambda _: machine.run("prime", env=env), COMMAND_REPEATS)
    searches = [
        median_ms(lambda _, w=w: book.tasks(search=w, limit=100, project="none"), 1)
        for w in WORDS[:400:5]
    ]
    yield "Search the whole book", "Python", statistics.median(searches)
    yield "The slowest of 80 such", "Python", max(searches)


def main():
    sizes = [int(size) for size in sys.argv[1:]] or [100, 10_000, 100_000]
    cells = defaultdict(lambda: defaultdict(list))
    for size in sizes:
        with scratch_machine() as machine:
            fill_with_history(machine, size)
            for name, door, taken in measure(machine):
                cells[name][door].append(f"{taken:.1f}" if taken < 10 else f"{taken:.0f}")
    doors = list(next(iter(cells.values())))
    print_table(
        [f"Median ms at {' / '.join(f'{size:,}' for size in sizes)} tasks", *doors],
        [[name, *(" / ".join(row[door]) for door in doors)] for name, row in cells.items()],
    )


if __name__ == "__main__":
    main()
