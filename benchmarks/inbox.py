"""Time the inbox, a day's report and a listing with `since`, as the rest of the book grows."""

import statistics
from collections import defaultdict
from contextlib import ExitStack

from benchmarks.harness import fill, median_ms, print_table, scratch_machine

SIZES = (100, 10_000, 100_000)
ROUNDS, REPEATS = 9, 20
CALLS = {
    "Inbox (6 items)": lambda book: book.inbox(),
    "Report (10 done, 3 in progress, 6 waiting, 25 filed)": lambda book: book.report(),
    "Tasks changed in a day (25)": lambda book: book.tasks(since="24h"),
}


def a_days_work(machine, project):
    """The same in every book, a week after the rest was filed."""
    machine.clock.advance(days=7)
    agent = machine.open("a", cwd=project)
    ids = agent.add([f"Today's task {n}" for n in range(25)]).ids
    agent.update_many(ids[:10], {"op": "complete", "text": "Done, with a test"})
    agent.update_many(ids[10:13], {"op": "ask", "text": "Which one?"})
    agent.update_lists([{"op": "list.edit", "list": "wip", "review": True}])
    agent.update_many(ids[13:16], {"op": "complete", "text": "Please look"})
    agent.update_many(ids[16:19], {"op": "claim"})


def main():
    samples = defaultdict(lambda: defaultdict(list))
    with ExitStack() as stack:
        books = {}
        for size in SIZES:
            machine = stack.enter_context(scratch_machine())
            project = machine.repository("shop")
            book = books[size] = machine.open(cwd=project)
            fill(book, size, done=size * 9 // 10)
            a_days_work(machine, project)
            totals = book.report().totals
            counts = (totals.done, totals.in_progress, totals.needs_you, totals.filed)
            if counts != (10, 3, 6, 25):
                raise RuntimeError(f"The report has {totals}.")
        for _ in range(ROUNDS):
            for size, book in books.items():
                for name, call in CALLS.items():
                    took = median_ms(lambda _, call=call, book=book: call(book), REPEATS)
                    samples[name][size].append(took)
    print_table(
        ["Median in process, ms", *(f"{size:,} tasks" for size in SIZES)],
        [[name, *map(statistics.median, by_size.values())] for name, by_size in samples.items()],
    )


if __name__ == "__main__":
    main()
