"""Time the hooks beside `duebook list` with 100 tasks, process start included."""

import json
import statistics
from collections import defaultdict

from benchmarks.harness import fill, median_ms, print_table, scratch_machine
from duebook.book.scheduling import AddEvents

ROUNDS = 40
TODOS = [
    {"id": n, "content": f"Move {n}", "priority": "low", "status": "pending"} for n in range(9)
]
START = {"hook_event_name": "SessionStart", "session_id": "one", "source": "compact"}
CALL = {
    "hook_event_name": "PreToolUse",
    "session_id": "one",
    "tool_name": "mcp__duebook__todo_write",
    "tool_input": {"todos": TODOS},
}
# Each command, its input, and what it must print to count.
COMMANDS = {"list": ({}, "part 99"), "prime": (START, "Stand-up"), "hook": (CALL, "updatedInput")}


def main():
    times, sizes = defaultdict(list), {}
    with scratch_machine() as machine:
        shop = machine.repository("shop")
        agent = machine.open("one", cwd=shop, real_time=True)
        fill(agent, 100)
        agent.next(claim=True)
        agent.todo_write(TODOS)
        daily = {"title": "Stand-up", "start": "today 9:30", "recurrence": "daily"}
        agent.call(AddEvents, events=[daily])

        def run(name):
            event, expected = COMMANDS[name]
            output = machine.run(name, cwd=shop, stdin=json.dumps(event))
            if expected not in output:
                raise RuntimeError(f"{name}: {output[:300]}")
            sizes[name] = len(output)

        for _ in range(ROUNDS):
            for name in COMMANDS:
                times[name].append(median_ms(lambda _, name=name: run(name), 1))
    medians = {name: statistics.median(each) for name, each in times.items()}
    print_table(
        ["Command", "Median, ms", "Against list", "Characters"],
        [
            [f"duebook {name}", ms, ms / medians["list"], sizes[name]]
            for name, ms in medians.items()
        ],
    )


if __name__ == "__main__":
    main()
