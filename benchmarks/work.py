"""Time what `duebook work` adds to its agents' own time, with agents that only write a file."""

import resource
import statistics
import time
from itertools import pairwise

from benchmarks.harness import print_table, scratch_machine
from tests.support.waiting import eventually
from tests.support.workshop import WRITES, Workshop, finish

STAMP = 'date +%s.%N > "$NOTES/at-$DUEBOOK_TASK"\n'
CHAIN, ANSWERS = 20, 7


def started_at(shop, task):
    return float((shop.notes / f"at-{task}").read_text())


def chain(shop):
    """Each task waits for the one before."""
    ids = shop.file(*({"text": f"Part {n}", "after": [f"#{n}"] if n else []} for n in range(CHAIN)))
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    shop.work(STAMP + WRITES, "--check", 'date +%s.%N >> "$NOTES/checks"')
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    processor = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    checked = dict(zip(ids, (shop.notes / "checks").read_text().split()[1:], strict=True))
    costs = [started_at(shop, later) - started_at(shop, task) for task, later in pairwise(ids)]
    waits = [started_at(shop, later) - float(checked[task]) for task, later in pairwise(ids)]
    return [
        ["From one agent's start to the next one's, ms", statistics.median(costs) * 1000],
        ["Processor time a task, with the run's start, ms", processor / CHAIN * 1000],
        ["From a task's check to the start of what it freed, ms", statistics.median(waits) * 1000],
    ]


def answered(shop):
    _, *ids = shop.file("Keeps the run going", *(f"Part {n}" for n in range(ANSWERS)))
    for task in ids:
        shop.change("ask", task, text="Which?")
    run = shop.start(f"{STAMP}{WRITES}; [ $DUEBOOK_TASK != t1 ] || await end", "--agents=3")
    eventually(shop.starts)
    waits = []
    for task in ids:
        began = time.time()
        shop.change("answer", task, text="That one")
        eventually(lambda task=task: shop.task(task).done)
        waits.append(started_at(shop, task) - began)
    shop.signal("end")
    finish(run)
    return [["From an answer to the start of its task, ms", statistics.median(waits) * 1000]]


def side_by_side(shop, seconds):
    shop.file(*(f"Part {n}" for n in range(8)))
    began = time.perf_counter()
    shop.work(f"sleep {seconds}; {WRITES}", "--check", "true", "--agents=4")
    over = (time.perf_counter() - began) / (2 * seconds) - 1
    return [[f"Eight tasks of {seconds} s on four agents, % over the ideal", over * 100]]


def main():
    rows = []
    for measure, *arguments in ([chain], [answered], [side_by_side, 3], [side_by_side, 10]):
        with scratch_machine() as machine:
            rows += measure(Workshop(machine), *arguments)
    print_table(["Measure", "Result"], rows)


if __name__ == "__main__":
    main()
