"""Time each call over stdio as the book grows, beside a do-nothing server and a bare commit."""

import statistics
import sys
from collections import defaultdict
from contextlib import ExitStack, closing
from pathlib import Path

import apsw

from benchmarks.harness import DESCRIPTION, Wire, fill, median_ms, print_table, scratch_machine
from tests.support.machine import DUEBOOK

SIZES = (100, 10_000, 100_000)
ROUNDS, REPEATS = 7, 12
FLOOR = [sys.executable, Path(__file__).with_name("floor.py")]
PLAN = [
    {"text": f"Part {n}", "group": f"Step {n // 3}", "description": DESCRIPTION} for n in range(9)
]
TODOS = [
    {"id": n, "content": f"Move {n}", "priority": "low", "status": "pending"} for n in range(9)
]


def calls(size):
    """Each takes the server and a number that no other call of its kind gets."""
    return {
        "Add one": lambda s, n: s.call("backlog_add", "Filed", tasks=PLAN[:1]),
        "File nine": lambda s, n: s.call("backlog_add", "Filed 9", tasks=PLAN),
        "Complete one": lambda s, n: s.call(
            "backlog_update", "1 of 1", ops=[{"op": "complete", "task": f"t{size - n}"}]
        ),
        "Write a checklist item": lambda s, n: s.call(
            "todo_write", "modified", todos=[{**TODOS[0], "content": f"Move {n}"}, *TODOS[1:]]
        ),
        "List (100 rows)": lambda s, n: s.call("backlog_list", "100 of"),
        "One task in full": lambda s, n: s.call("backlog_list", "Read the", ids=[f"t{n + 1}"]),
        "Next": lambda s, n: s.call("backlog_next", "Next"),
        "Read the checklist": lambda s, n: s.call("todo_read", "Move"),
        "Search": lambda s, n: s.call(
            "backlog_list", "part 99", search="part 99 parser", include_done=True
        ),
    }


def bare_commit_ms(folder):
    with closing(apsw.Connection(str(folder / "bare.db"))) as db:
        db.execute("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL").fetchall()
        db.execute("CREATE TABLE IF NOT EXISTS t (x)")
        return median_ms(lambda n: db.execute("INSERT INTO t VALUES (?)", (n,)), REPEATS)


def main():
    samples = defaultdict(lambda: defaultdict(list))
    with ExitStack() as stack:
        places = {}
        for size in SIZES:
            machine = stack.enter_context(scratch_machine())
            project = machine.repository("shop")
            with machine.open(cwd=project) as book:
                fill(book, size, done=size * 9 // 10 if size > 100 else 0)
            places[size] = (machine, project)
        for turn in range(ROUNDS):
            for size, (machine, project) in places.items():
                for name in ("Next", "Add one"):
                    with Wire([DUEBOOK, "mcp"], project, machine.env) as server:
                        first = server.time(calls(size)[name], turn)
                        samples[f"First call: {name.lower()}"][size].append(first)
                with Wire([DUEBOOK, "mcp"], project, machine.env) as server:
                    samples["Start to tools/list"][size].append(server.start_ms)
                    for name, call in calls(size).items():
                        numbers = range(turn * REPEATS, (turn + 1) * REPEATS)
                        samples[name][size] += [server.time(call, n) for n in numbers]
                    samples["Resident memory, MiB"][size].append(server.memory_mib())
                with Wire([DUEBOOK, "mcp"], project, machine.env, roots=True) as server:
                    times = [server.time(calls(size)["Next"], n) for n in range(REPEATS)]
                    samples["Next, for a client that is asked for its roots"][size] += times
                with Wire(FLOOR, project, machine.env) as floor:
                    samples["Do-nothing server: start"][size].append(floor.start_ms)
                    times = [
                        floor.time(Wire.call, "nothing", "nothing") for _ in range(REPEATS * 4)
                    ]
                    samples["Do-nothing server: call"][size] += times
                samples["Bare durable commit"][size].append(bare_commit_ms(machine.folder))
    print_table(
        ["Median, ms", *(f"{size:,} tasks" for size in SIZES)],
        [[name, *map(statistics.median, by_size.values())] for name, by_size in samples.items()],
    )


if __name__ == "__main__":
    main()
