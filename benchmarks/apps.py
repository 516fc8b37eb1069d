"""Time each method of the apps' WebSocket as the book grows.

A tenth as many events go with the tasks. Every book also has enough of both for one full read.
"""

from collections import defaultdict
from datetime import datetime, timedelta

from benchmarks.harness import fill, median_ms, print_table, scratch_machine
from duebook.mnemosyne import agenda, todo
from tests.support.app import App
from tests.support.server import Server

SIZES = (100, 10_000, 100_000)
REPEATS = 30
FIRST = datetime.now().replace(hour=9, minute=0, second=0, microsecond=0) + timedelta(1)


def event(number):
    return {"title": f"Call {number}", "start": (FIRST + timedelta(hours=6 * number)).isoformat()}


def calls(size):
    """Each gives a method and its params, for a number that no other call of its kind gets."""
    week = {"to": (FIRST + timedelta(7)).timestamp() * 1000}
    return {
        "todo.read (100 rows)": lambda n: ("todo.read", {"limit": 100}),
        "todo.read (300 rows)": lambda n: ("todo.read", {}),
        "todo.add (nine tasks)": lambda n: ("todo.add", {"tasks": ["Part"] * 9}),
        "todo.apply (complete one)": lambda n: (
            "todo.apply",
            {"ops": [{"op": "complete", "task": f"t{size - n}"}]},
        ),
        "agenda.read (a week)": lambda n: ("agenda.read", week),
        "agenda.read (200 rows, no end)": lambda n: ("agenda.read", {}),
        "agenda.add (one)": lambda n: ("agenda.add", {"events": [event(n)]}),
        "agenda.apply (edit one)": lambda n: (
            "agenda.apply",
            {"ops": [{"op": "edit", "event": "e1", "title": f"Moved {n}"}]},
        ),
    }


def timed(app, make):
    def call(number):
        method, params = make(number)
        result = app.call(method, **params)
        if not result["ok"] or result.get("applied") == 0:
            raise RuntimeError(f"{method}: {result}")

    return median_ms(call, REPEATS)


def measure(size):
    with scratch_machine() as machine:
        with machine.open(real_time=True) as book:
            fill(book, todo.READ_LIMIT + size)
            events = [event(n) for n in range(agenda.READ_LIMIT + size // 10)]
            for start in range(0, len(events), 200):
                book.add_events(events[start : start + 200])
        server = Server(machine)
        app = App(server).allowed()
        yield "connect and register", median_ms(lambda _: App(server).register(), REPEATS)
        for name, make in calls(size).items():
            yield name, timed(app, make)


def main():
    rows = defaultdict(list)
    for size in SIZES:
        for name, milliseconds in measure(size):
            rows[name].append(milliseconds)
    heading = ["Median round trip, ms", *(f"{size:,} tasks" for size in SIZES)]
    print_table(heading, [[name, *times] for name, times in rows.items()])


if __name__ == "__main__":
    main()
