"""Keep a filled book of the current format, with its export, for later releases to open."""

import gzip
import tempfile
from pathlib import Path

from duebook.api import OpenBook
from duebook.book.tasks.filing.add import Filed
from duebook.store.base import migrations
from tests.support.machine import ROOT, Machine

RELEASED = ROOT / "tests" / "store" / "released"


def file_plan(agent: OpenBook) -> Filed:
    plan = [
        {"text": "Draw mockups", "group": "Design", "priority": "high", "tags": ["ui"]},
        {"text": "修复登录页面", "group": "Build", "due": "2027-05-04", "after": ["#1"]},
        {"text": "Überweisung prüfen", "due": "2027-05-04T16:00", "alarm_minutes_before": 10},
        {"text": "Archived", "description": "Two\nlines", "pinned": True, "color": "red"},
        "Erased",
    ]
    return agent.add(
        plan, list="Sprint 12", create_list=True, steps_in_order=True, request_id="first"
    )


def fill(machine: Machine) -> None:
    person, agent = machine.open(project="shop"), machine.open("chat", project="shop")
    file_plan(agent)
    person.update(
        [
            {"op": "complete", "task": "t1"},
            {"op": "note", "task": "t2", "text": "See the log"},
            {"op": "remove", "task": "t4"},
            {"op": "remove", "task": "t5", "permanent": True},
        ]
    )
    agent.next(claim=True)
    agent.todo_write([{"id": 1, "content": "Lint", "priority": "low", "status": "pending"}])
    person.add("Undone", list="Personal")
    person.undo()
    retro = {"title": "Retro", "start": "2027-01-08T16:00", "recurrence": "FREQ=WEEKLY;COUNT=4"}
    person.add_events([retro, {"title": "Holiday", "start": "2027-06-09"}])
    person.update_events(
        {"event_id": "e1", "occurrence": "2027-01-15", "start": "2027-01-14T09:00"}
    )
    person.remove_events("e1", "2027-01-22")
    person.close()
    agent.close()
    machine.run("tokens", "add", "build", "--project", "shop")


def main() -> None:
    target = RELEASED / f"{max(migrations())}.db.gz"
    if target.exists():
        raise SystemExit(f"{target} exists. A released format's book never changes.")
    with tempfile.TemporaryDirectory() as name, Machine(Path(name), f"{name}/book.db") as machine:
        fill(machine)
        export = RELEASED / f"{max(migrations())}.json"
        machine.run("export", "--format", "json", "--output", export)
        target.write_bytes(gzip.compress(Path(machine.address).read_bytes(), mtime=0))


if __name__ == "__main__":
    main()
