"""100,000 mixed calls to one `duebook mcp`: its memory, its write-ahead log and the history."""

import random
import re
from contextlib import closing
from pathlib import Path

import apsw

from benchmarks.harness import DESCRIPTION, Wire, print_table, scratch_machine, title
from tests.support.machine import DUEBOOK

CALLS, SAMPLES = 100_000, 5


def one_round(server, n, pick):
    """Ten calls, of which six write."""
    tasks = [{"text": title(n), "description": DESCRIPTION}]
    server.call("backlog_add", "Filed", tasks=tasks, request_id=str(n))
    task = re.search(r"\[(t\d+)\]", server.call("backlog_next", "Claimed", claim=True))[1]
    item = {"id": 1, "content": title(n), "priority": "low", "status": "pending"}
    server.call("todo_write", "modified", todos=[item])
    server.call("todo_read", "pending")
    server.call("backlog_list", task)
    server.call("backlog_list", "", search=f"part {pick(range(n + 1))} ", include_done=True)
    server.call("agenda_list", "")
    server.call("todo_write", "All tasks", todos=[{"id": 1, "status": "completed"}], merge=True)
    server.call("backlog_update", "1 of 1", ops=[{"op": "note", "task": task, "text": "Checked"}])
    server.call("backlog_update", "1 of 1", ops=[{"op": "complete", "task": task}])


def main():
    pick, rows = random.Random(0).choice, []
    with scratch_machine() as machine, Wire([DUEBOOK, "mcp"], machine.home, machine.env) as server:
        book, log = Path(machine.address), Path(f"{machine.address}-wal")
        largest_log = 0
        for n in range(CALLS // 10):
            one_round(server, n, pick)
            largest_log = max(largest_log, log.stat().st_size)
            if (n + 1) % (CALLS // 10 // SAMPLES) == 0:
                with closing(apsw.Connection(str(book))) as db:
                    history = db.execute(
                        'SELECT sum(coalesce(length("old"), 0) + coalesce(length("new"), 0)) * 1.0 '
                        "/ max(revision) FROM changes"
                    ).get
                sizes = (largest_log / 2**20, book.stat().st_size / 2**20)
                rows.append([(n + 1) * 10, server.memory_mib(), *sizes, history])
    heading = ["Calls", "Memory, MiB", "Largest log, MiB", "Book, MiB", "History, bytes a write"]
    print_table(heading, rows)


if __name__ == "__main__":
    main()
