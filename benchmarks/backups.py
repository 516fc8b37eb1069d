"""Time the first write of a day, which makes a snapshot, beside a later one; and a restore."""

import resource
import shutil
import statistics
import time
from pathlib import Path

from benchmarks.harness import Wire, fill, print_table, scratch_machine
from duebook.store.backup_folder import BackupFolder
from tests.support.machine import DUEBOOK

SIZES = (100, 10_000, 100_000)
ROUNDS = 7


def command_ms(machine, *arguments):
    """The time that a command takes, and the processor time."""
    began, used = time.perf_counter(), children_seconds()
    machine.run(*arguments)
    return (time.perf_counter() - began) * 1000, (children_seconds() - used) * 1000


def children_seconds():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def add(server):
    server.call("backlog_add", "Filed", tasks=["One more"])


def one_round(machine):
    folder = BackupFolder.beside(Path(machine.address)).path
    shutil.rmtree(folder)
    times = {}
    for name in ("`duebook add`, first of the day", "`duebook add`, later"):
        times[name], times[f"{name}: processor"] = command_ms(machine, "add", "One more")
    for name in ("`backlog_add`, later", "`backlog_add`, first of the day"):
        if "first" in name:
            shutil.rmtree(folder)
        with Wire([DUEBOOK, "mcp"], machine.home, machine.env) as server:
            server.call("backlog_next", "Next")
            times[name] = server.time(add)
    backup = machine.json("backup")["path"]
    times["`duebook backup restore`"], _ = command_ms(machine, "backup", "restore", backup, "--yes")
    times["Size of a snapshot, MB"] = Path(backup).stat().st_size / 10**6
    return times


def main():
    rounds = {}
    for size in SIZES:
        with scratch_machine() as machine:
            with machine.open() as book:
                fill(book, size)
            rounds[size] = [one_round(machine) for _ in range(ROUNDS)]
    print_table(
        ["Median, ms", *(f"{size:,} tasks" for size in SIZES)],
        [
            [name, *(statistics.median(each[name] for each in rounds[size]) for size in SIZES)]
            for name in rounds[SIZES[0]][0]
        ],
    )


if __name__ == "__main__":
    main()
