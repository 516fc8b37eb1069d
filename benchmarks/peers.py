"""Measure duebook and other trackers side by side. Needs Linux, npm, git and Python 3.12.

The peers are installed into FOLDER (about 2 GB), then run with an empty home and no network.
Taskwarrior is included if `task` is on the PATH.
"""

import argparse
import json
import shutil
import statistics
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

from benchmarks.harness import Wire, median_ms, print_table, scratch_machine
from benchmarks.trackers import FILLED, TRACKERS, Taskwarrior

CALLS = {
    "list_all": "Default list",
    "next_task": "Next",
    "add": "Add one",
    "complete": "Complete one",
    "file_plan": "File a plan of nine",
}
FIRST_CALLS = {"list_all": "First call: list", "add": "First call: add"}
"""Each is sent to a new server, straight after `tools/list`."""
REPEATS, PATIENCE_MS = 7, 2000
SMALL = 1000
"""Such a size is measured three times a round, since noise is a large part of a short call."""


def install(folder, python):
    for kind in TRACKERS:
        target = folder / kind.name
        if target.exists():
            continue
        if kind.npm:
            subprocess.check_call(
                ["npm", "install", "--ignore-scripts", "--prefix", target, kind.npm]
            )
        elif kind.pypi:
            subprocess.check_call([python, "-m", "venv", target])
            subprocess.check_call([target / "bin" / "pip", "install", "--quiet", *kind.pypi])


def measure(tracker):
    """Yields the name of a measure and one sample of it."""
    if tracker.command_line:
        assert FILLED.encode() in tracker.run(*tracker.command_line)  # this warms the caches too
        yield "Command-line list, ms", median_ms(lambda _: tracker.run(*tracker.command_line), 1)
    if not tracker.server:
        return
    start = (tracker.command(tracker.server), tracker.folder, tracker.machine.env)
    with Wire(*start):
        pass
    for method, name in FIRST_CALLS.items():
        if (call := getattr(tracker, method)) and (method == "add" or not tracker.starts_empty):
            with Wire(*start) as server:
                yield f"{name}, ms", server.time(call, 0)
    with Wire(*start) as server:
        yield "Start to tools/list, ms", server.start_ms
        yield "tools/list, bytes", len(json.dumps(server.tools, separators=(",", ":")))
        tracker.started(server)
        for method, name in CALLS.items():
            spent = 0
            for n in range(1, REPEATS + 1):
                if (call := getattr(tracker, method)) and spent < PATIENCE_MS:
                    taken = server.time(call, n)
                    spent += taken
                    yield f"{name}, ms", taken
            if method == "list_all" and spent:
                yield "Default list, bytes", server.last_bytes
        yield "Resident memory, MiB", server.memory_mib()


def compare(folder, sizes, rounds):
    kinds = [kind for kind in TRACKERS if kind is not Taskwarrior or shutil.which("task")]
    samples = defaultdict(lambda: defaultdict(list))
    small = [size for size in sizes if size <= SMALL]
    for turn in range(rounds):
        for size in [*sizes, *small, *small]:
            for kind in kinds:
                print(f"Round {turn + 1}: {kind.name}, {size:,} tasks", file=sys.stderr)
                with scratch_machine() as machine:
                    for name, value in measure(kind(folder, machine, size)):
                        samples[name, size][kind].append(value)
    names = list(dict.fromkeys(name for name, _ in samples))
    print_table(
        ["Median", "Tasks", *(kind.name for kind in kinds)],
        [
            [name, size, *(statistics.median_low(samples[name, size][k] or [""]) for k in kinds)]
            for name in names
            for size in sizes
        ],
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, metavar="FOLDER")
    parser.add_argument("--python", default="python3.12", help="for the peers on PyPI")
    parser.add_argument("--sizes", type=int, nargs="+", default=[100, 10_000])
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--offline", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.offline:
        compare(options.folder.resolve(), options.sizes, options.rounds)
        return
    install(options.folder.resolve(), options.python)
    again = [sys.executable, "-m", "benchmarks.peers", *sys.argv[1:], "--offline"]
    loopback = ["sh", "-c", 'ip link set lo up && exec "$@"', "sh"]
    sys.exit(subprocess.call(["unshare", "--map-root-user", "--net", *loopback, *again]))


if __name__ == "__main__":
    main()
