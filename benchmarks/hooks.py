"""Time the hooks beside a bare Python and `duebook list` with 100 tasks, process start included."""

import json
import statistics
import subprocess
import sys
from collections import defaultdict

from benchmarks.harness import fill, median_ms, print_table, scratch_machine
from duebook.book.agenda.add import AddEvents

ROUNDS = 30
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
COMMANDS = {"list": ({}, "part 99"), "prime": (START, "Move 8"), "hook": (CALL, "updatedInput")}


def measure(machine, shop):
    """Each command's median, taken in turns so that all meet the same noise."""
    times = defaultdict(list)

    def run(name):
        event, expected = COMMANDS[name]
        output = machine.run(name, cwd=shop, stdin=json.dumps(event))
        if expected not in output:
            raise RuntimeError(f"{name}: {output[:300]}")

    def run_python(_):
        command = [sys.executable, "-c", "pass"]
        options = {"cwd": shop, "env": machine.env, "capture_output": True, "encoding": "utf-8"}
        subprocess.run(command, input="", check=True, **options)

    for _ in range(ROUNDS):
        for name in COMMANDS:
            times[name].append(median_ms(lambda _, name=name: run(name), 1))
        times["python"].append(median_ms(run_python, 1))
    return [statistics.median(each) for each in times.values()]


def main():
    with scratch_machine() as machine:
        shop = machine.repository("shop")
        agent = machine.open("one", cwd=shop, real_time=True)
        fill(agent, 100)
        agent.next(claim=True)
        agent.todo_write(TODOS)
        rows = [["No dates", *measure(machine, shop)]]
        daily = {"title": "Stand-up", "start": "today 9:30", "recurrence": "daily"}
        agent.call(AddEvents, events=[daily])
        agent.update([{"op": "edit", "task": "t2", "due": "yesterday"}])
        rows.append(["A late task and a daily event", *measure(machine, shop)])
    columns = [*(f"duebook {name}" for name in COMMANDS), "python -c pass"]
    print_table(["Median, ms, with 100 tasks", *columns], rows)


if __name__ == "__main__":
    main()
