"""Time a sync of 10,000 tasks through a repository on this disk, and the calls made beside one."""

import statistics
import subprocess
import time
from contextlib import ExitStack
from pathlib import Path

from benchmarks.harness import Wire, fill, print_table, scratch_machine
from duebook.book.sharing.shares import GetShare
from duebook.settings import Settings
from duebook.sync.setup import sync_in_turn
from tests.support.machine import DUEBOOK

SIZE = 10_000
ROUNDS = 9
CALLS = {
    "`backlog_next`": lambda server, _: server.call("backlog_next", "t"),
    "`backlog_list`": lambda server, _: server.call("backlog_list", "Tidy"),
    "`backlog_update`, a note": lambda server, n: server.call(
        "backlog_update", "t5", ops=[{"op": "note", "task": "t5", "text": f"Note {n}"}]
    ),
}


class Clone:
    def __init__(self, machine, remote):
        self.machine, self.remote = machine, remote
        self.folder = machine.repository("shop", origin=remote)
        self.book = machine.open(cwd=self.folder, real_time=True)

    def command(self, expect, *options):
        """Milliseconds that `duebook sync` takes, from its start to its exit."""
        began = time.perf_counter()
        output = self.machine.run("sync", *options, cwd=self.folder)
        assert expect in output, output
        return (time.perf_counter() - began) * 1000

    def alone(self, expect):
        """The same, without the start of Python."""
        settings = Settings(db=self.machine.address, home=self.machine.env["DUEBOOK_HOME"])
        share = self.book.call(GetShare).shared.share
        began = time.perf_counter()
        result = sync_in_turn(self.book, settings, share.id)
        assert expect in result.sentences()[0], result
        return (time.perf_counter() - began) * 1000


def size_of(folder):
    return sum(path.stat().st_size for path in Path(folder, "objects").rglob("*") if path.is_file())


def changes(first, second, way, start):
    """The times of one change out, of one in, and of nothing new."""
    sync, rounds = getattr(Clone, way), []
    for number in range(start, start + ROUNDS):
        first.book.update([{"op": "complete", "task": f"t{number}"}])
        rounds.append(
            [sync(first, "sent 1 "), sync(second, "Received 1 "), sync(second, "Nothing")]
        )
    return [statistics.median(times) for times in zip(*rounds, strict=True)]


def calls_beside(clone):
    """Each call's times, with no sync running and beside one sync after another."""
    rows = []
    with Wire([DUEBOOK, "mcp"], clone.folder, clone.machine.env) as server:
        for name, call in CALLS.items():
            usual, beside = [], []
            for n in range(60):
                usual.append(server.time(call, n))
                time.sleep(0.01)  # as below: calls with no pause between them are quicker
            for _ in range(3):
                clone.book.add("One more")
                syncing = clone.machine.spawn(
                    DUEBOOK, "sync", cwd=clone.folder, stdout=subprocess.DEVNULL
                )
                while syncing.poll() is None:
                    beside.append(server.time(call, len(beside)))
                    time.sleep(0.01)
            rows.append([name, *map(statistics.median, (usual, beside)), max(beside)])
    return rows


def main():
    with ExitStack() as stack:
        machines = [stack.enter_context(scratch_machine()) for _ in range(2)]
        remote = machines[0].folder / "remote.git"
        machines[0].git(machines[0].folder, "init", "--bare", remote)
        first, second = (Clone(machine, remote) for machine in machines)
        fill(first.book, SIZE)
        rows = [
            ["First push", first.command(f"sent {SIZE:,}", "--yes"), ""],
            ["Join", second.command(f"Received {SIZE:,}", "--yes"), ""],
        ]
        before = size_of(remote)
        times = changes(first, second, "command", 100), changes(first, second, "alone", 200)
        rows += zip(["One change out", "One change in", "Nothing new"], *times, strict=True)
        print_table([f"With {SIZE:,} tasks, ms", "`duebook sync`", "Without its start"], rows)
        print(
            f"The remote grows by {(size_of(remote) - before) // (2 * ROUNDS):,} bytes a change.\n"
        )
        heading = ["Call, ms", "Usual median", "Median beside a sync", "Slowest beside one"]
        print_table(heading, calls_beside(first))


if __name__ == "__main__":
    main()
