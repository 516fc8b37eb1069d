"""Time `next` in Python, where 99 tasks in 100 are later, assigned to others or waiting.

They all stand ahead of the ready ones, in one list. Half of all tasks have the tag `ui`, and the
last one alone has `rare`. In the last row those 99 have a start that has passed.

Arguments: the number of tasks, then `postgres` for that database.
"""

import sys
from contextlib import nullcontext

from benchmarks.awkward import analyse
from benchmarks.harness import median_ms, print_table, scratch_machine
from tests.support.postgres import Postgres

REPEATS = 51
HELD_BACK = {
    "Later": [{"start": "+1y"}],
    "Assigned to others": [{"assignee": "Cursor"}],
    "Waiting": [{"after": ["t1"]}],
}
HELD_BACK["A third of each"] = [fields for (fields,) in HELD_BACK.values()]
STARTED = [{"start": f"{year}-05-04"} for year in range(1990, 2020)]


def fill(book, size, kinds):
    book.add({"text": "Gate", "assignee": "me"})
    tasks = [{"text": f"Task {n}", "tags": ["ui"] if n % 2 else []} for n in range(size - 1)]
    for number, task in enumerate(tasks[: size * 99 // 100 - 1]):
        task |= kinds[number % len(kinds)]
    tasks[-1]["tags"] = ["rare"]
    for start in range(0, len(tasks), 200):
        book.add(tasks[start : start + 200])


def measure(machine, size, kinds):
    book, agent = machine.open(), machine.open("a", client="Codex")
    fill(book, size, kinds)
    if "://" in machine.address:
        analyse(machine.address)

    def timed(**options):
        return f"{median_ms(lambda _: agent.next(**options), REPEATS):.2f}"

    row = [timed(), timed(tags=["ui"]), timed(tags=["rare"])]
    if kinds is STARTED:
        return [*row, "", ""]
    book.update_many(
        [task.id for task in book.tasks(state="ready", assignee="none")], {"op": "complete"}
    )
    return [*row, timed(), timed(tags=["ui"])]


def main():
    size = int(sys.argv[1]) if sys.argv[1:] else 100_000
    rows = []
    with Postgres() if "postgres" in sys.argv else nullcontext() as postgres:
        for name, kinds in {**HELD_BACK, "Started": STARTED}.items():
            with scratch_machine(postgres and postgres.new_book()) as machine:
                rows.append([name, *measure(machine, size, kinds)])
    columns = ["No tag", "A common tag", "A rare tag", "Nothing ready", "Nothing ready, with a tag"]
    print_table([f"Median ms at {size:,} tasks", *columns], rows)


if __name__ == "__main__":
    main()
