"""Importing, exporting and undoing a large book, through the real command, start-up included.

./dev bench exchange [TASKS] [postgresql://an-empty-database]
"""

import json
import os
import pty
import subprocess
import sys
import time
from contextlib import suppress
from statistics import median

from benchmarks.awkward import write_times
from benchmarks.harness import DESCRIPTION, print_table, scratch_machine
from tests.support.machine import DUEBOOK

AGAIN = 10_000
"""The most tasks in a source that is imported again."""


def markdown(count):
    for n in range(count):
        if n % 10 == 0:
            yield f"\n## Step {n // 10}\n"
        mark = "x" if n % 3 == 0 else " "
        yield f"- [{mark}] Tidy part {n} of the parser\n  {DESCRIPTION}"


def beads(count):
    for n in range(count):
        previous = {"depends_on_id": f"bd-{n - 1}", "type": "blocks"}
        issue = {
            "id": f"bd-{n}",
            "title": f"Tidy part {n} of the parser",
            "description": DESCRIPTION,
            "status": "open" if n % 3 else "closed",
            "priority": 1 + n % 3,
            "issue_type": "task",
            "created_at": "2026-11-03T09:30:00Z",
            "dependencies": [previous] if n % 10 else [],
        }
        yield json.dumps(issue)


def timed(machine, expect, *arguments):
    """Seconds, and how often the progress bar moved on a terminal."""
    screen, terminal = pty.openpty()
    began = time.perf_counter()
    process = machine.spawn(DUEBOOK, *arguments, stdout=subprocess.PIPE, stderr=terminal)
    os.close(terminal)
    drawn = b""
    with suppress(OSError):  # how Linux says that the other end has closed
        while part := os.read(screen, 4096):
            drawn += part
    os.close(screen)
    output = process.communicate()[0].decode()
    seconds = time.perf_counter() - began
    if process.returncode or expect not in output:
        raise RuntimeError(f"{arguments}: {output[:300]} {drawn[-300:]}")
    return seconds, drawn.count(b"%")


def lock_ms(machine, project, path):
    """The longest hold on the write lock while an unchanged file is imported again."""
    book = machine.open(project=project, real_time=True)
    with write_times() as holds:
        if book.import_file(path).revision:
            raise RuntimeError(f"{path.name} was not taken for unchanged")
    return max(holds)


def importing_again(count):
    """Each source in a project of its own, unchanged and then with one task ticked."""
    rows = []
    with scratch_machine() as machine:
        plan, issues, shared = (
            machine.folder / name for name in ("plan.md", "issues.jsonl", "duebook.json")
        )
        plan.write_text("\n".join(markdown(count)), "utf-8")
        issues.write_text("\n".join(beads(count)), "utf-8")
        for name, path, open_task, ticked in (
            ("Markdown", plan, "[ ]", "[x]"),
            ("beads", issues, '"open"', '"closed"'),
            ("A project's JSON", shared, '"priority":"low"', '"priority":"low","done":true'),
        ):
            machine.env["DUEBOOK_PROJECT"] = project = path.stem
            first, _ = timed(machine, f"{count:,} tasks", "import", path)
            again = median(timed(machine, "Nothing new", "import", path)[0] for _ in range(5))
            lock = lock_ms(machine, project, path)
            timed(
                machine,
                "",
                "export",
                "--project",
                project,
                "--output",
                machine.folder / "last.json",
            )
            path.write_text(path.read_text("utf-8").replace(open_task, ticked, 1), "utf-8")
            changed, _ = timed(machine, "1 updated", "import", path)
            (machine.folder / "last.json").replace(shared)
            rows.append([name, first, again, lock, changed])
    heading = ["First import, s", "Again, unchanged, s", "Its write lock, ms", "One change, s"]
    print_table([f"With {count:,} tasks", *heading], rows)


def main(count=100_000, address=None):
    count = int(count)
    imported = f"{count:,} tasks"
    rows = []
    with scratch_machine(address) as first, scratch_machine() as second, scratch_machine() as third:
        plan, issues, backup = (
            first.folder / name for name in ("plan.md", "issues.jsonl", "book.json")
        )
        plan.write_text("\n".join(markdown(count)), "utf-8")
        issues.write_text("\n".join(beads(count)), "utf-8")
        for name, machine, *run in (
            ("Import a Markdown plan", first, imported, "import", plan),
            ("Import it again", first, "Nothing new", "import", plan),
            ("Export the book as JSON", first, "", "export", "--output", backup),
            ("Export it as CSV", first, "", "export", "--output", first.folder / "book.csv"),
            ("Undo the import", first, "Undid revision 1", "undo"),
            ("Restore the JSON", second, imported, "import", backup),
            ("Import from beads, with dependencies", third, imported, "import", issues),
        ):
            rows.append([name, *timed(machine, *run)])
    print_table([f"With {imported}", "Seconds", "Steps of the progress bar"], rows)
    importing_again(min(count, AGAIN))


if __name__ == "__main__":
    main(*sys.argv[1:])
