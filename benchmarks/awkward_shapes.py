"""Books of awkward shapes. Each function fills one to a size, and gives the call to time."""

import random
from collections.abc import Callable
from typing import NamedTuple

from benchmarks.harness import DESCRIPTION, title
from duebook.book.agenda.reminders import GetReminderSchedule
from duebook.book.board.pages import ListSteps
from duebook.book.transfer.imported_task import ImportedTask
from duebook.book.transfer.task_import import Import
from duebook.formats.registry import read_file

BATCH = 200


class Shape(NamedTuple):
    name: str
    size: int
    prepare: Callable
    reads: bool


SHAPES = []


def shape(name, size, reads=False):
    def register(prepare):
        SHAPES.append(Shape(name, size, prepare, reads))
        return prepare

    return register


def fill(book, count, in_order=False, fields=lambda n: {}):
    """Task `n` has the id `t{n}`, and `fields(n)` may name others by their number in `after`."""
    if in_order:
        book.update_lists([{"op": "list.edit", "list": "wip", "steps_in_order": True}])
    entries = [
        ImportedTask(title(n), key=str(n), description=DESCRIPTION, **fields(n))
        for n in range(1, count + 1)
    ]
    book.run(Import(entries=entries), book.caller)


def in_tens(n):
    return {"group": f"Step {(n - 1) // 10}"}


def after_first(n):
    return {"after": ["1"] if n > 1 else []}


def chained(n):
    return {"after": [str(n - 1)] if n > 1 else []}


def spread(count, how_many=BATCH):
    return [f"t{n}" for n in random.Random(1).sample(range(2, count + 1), how_many)]


def prose(chance, length):
    vocabulary = DESCRIPTION.split()
    words = [f"{chance.choice(vocabulary)}{chance.randrange(500)}" for _ in range(length // 5)]
    return " ".join(words)[:length]


def updating(book, ops, applied=None):
    def call():
        result = book.update(ops)
        if result.applied != (len(ops) if applied is None else applied):
            raise RuntimeError(next(each for each in result.outcomes if not each.ok))

    return call


def first_page(book):
    return lambda: book.call(ListSteps, list="wip", limit=60)


def plan_of(count):
    lines = []
    for n in range(count):
        if n % 10 == 0:
            lines.append(f"## Step {n}")
        lines.append(f"- [ ] {title(n)}")
    return "\n".join(lines).encode()


@shape("200 notes of N characters on one task", 500)
def notes_on_one(book, size):
    book.add("One")
    chance = random.Random(1)
    return updating(
        book, [{"op": "note", "task": "t1", "text": prose(chance, size)} for _ in range(BATCH)]
    )


@shape("100 notes on 100 of N tasks", 10_000)
def notes_on_many(book, size):
    fill(book, size)
    return updating(
        book, [{"op": "note", "task": each, "text": "Seen"} for each in spread(size, 100)]
    )


@shape("200 new links in an ordered list of N", 3000)
def links_in_order(book, size):
    fill(book, size, True, in_tens)
    ops = [
        {"op": "edit", "task": each, "after": [f"t{int(each[1:]) - 1}"]} for each in spread(size)
    ]
    return updating(book, ops)


@shape("Dry run of importing N tasks", 20_000)
def dry_run(book, size):
    plan = plan_of(size)

    def call():
        command = read_file("plan.md", plan)
        command.dry_run = True
        book.run(command, book.caller)

    return call


@shape("Import N tasks", 20_000)
def importing(book, size):
    plan = plan_of(size)
    return lambda: book.run(read_file("plan.md", plan), book.caller)


@shape("Import N lists", 500)
def importing_lists(book, size):
    entries = [ImportedTask(title(n), list_name=f"List {n}") for n in range(size)]
    return lambda: book.run(Import(entries=entries), book.caller)


@shape("N events with COUNT=100000", 20)
def long_series(book, size):
    event = {"title": "Tick", "start": "2030-01-01T09:00", "recurrence": "FREQ=HOURLY;COUNT=100000"}
    return lambda: book.add_events([event] * size)


@shape("Check reminders beside a minutely event with a lead of N days", 36, reads=True)
def long_lead(book, size):
    event = {"title": "Tick", "start": "2020-01-01T09:00", "recurrence": "FREQ=MINUTELY"}
    book.add_events({**event, "alarm_minutes_before": size * 24 * 60})
    return lambda: book.call(GetReminderSchedule)


@shape("Add ahead of one task, after N such", 800)
def always_before(book, size):
    book.add(["First", "Last"])
    for _ in range(size // 100):
        book.add(["Ahead"] * 100, before="t2")
    return lambda: book.add("Ahead", before="t2")


@shape("Next, with N tasks all waiting for one", 10_000, reads=True)
def next_blocked(book, size):
    fill(book, size, fields=after_first)
    book.update([{"op": "claim", "task": "t1"}])
    return book.next


@shape("First page, with N tasks all waiting for one", 10_000, reads=True)
def page_blocked(book, size):
    fill(book, size, fields=after_first)
    return first_page(book)


@shape("Next, with N tasks in one ordered step", 10_000, reads=True)
def next_one_step(book, size):
    fill(book, size, True, lambda n: {"group": "All"})
    return book.next


@shape("First page, with N tasks in one step", 10_000, reads=True)
def page_one_step(book, size):
    fill(book, size, True, lambda n: {"group": "All"})
    return first_page(book)


@shape("First page, past N done tasks", 10_000, reads=True)
def page_after_done(book, size):
    fill(book, size + 100, fields=lambda n: {**in_tens(n), "done": n <= size})
    return first_page(book)


@shape("Next, with N urgent tasks that wait", 10_000, reads=True)
def next_urgent_blocked(book, size):
    fill(book, size, fields=lambda n: {**chained(n), "priority": "high" if n > 1 else None})
    return book.next


@shape("Next, with N urgent tasks that are ready", 10_000, reads=True)
def next_urgent(book, size):
    fill(book, size, fields=lambda n: {"priority": "high"})
    return book.next


@shape("Next, with N lists", 200, reads=True)
def next_many_lists(book, size):
    importing_lists(book, size)()
    return book.next


@shape("Complete a task that N wait for", 1000)
def complete_fan(book, size):
    fill(book, size, fields=after_first)
    return updating(book, [{"op": "complete", "task": "t1"}])


@shape("Open an ordered step of N", 10_000)
def open_step(book, size):
    fill(book, size, True, lambda n: {"group": "First" if n == 1 else "Rest"})
    return updating(book, [{"op": "complete", "task": "t1"}])


@shape("Close a loop through a chain of N", 1000)
def long_loop(book, size):
    fill(book, size, fields=chained)
    return updating(book, [{"op": "edit", "task": "t1", "after": [f"t{size}"]}], applied=0)


@shape("Retitle 200 of N tasks", 10_000)
def retitle(book, size):
    fill(book, size)
    return updating(book, [{"op": "edit", "task": each, "text": "New"} for each in spread(size)])


@shape("Give 200 of N tasks another's step", 10_000)
def regroup(book, size):
    fill(book, size, fields=in_tens)
    ops = [{"op": "edit", "task": each, "group": "Step 0"} for each in spread(size - 10)]
    return lambda: book.update(ops)


@shape("Permanently delete 200 of N tasks", 10_000)
def erase(book, size):
    fill(book, size)
    return updating(
        book, [{"op": "remove", "task": each, "permanent": True} for each in spread(size)]
    )


@shape("Add to a step, past N archived tasks", 10_000)
def add_past_archive(book, size):
    fill(book, size, fields=lambda n: {"group": "All", "archived": n > 1})
    return lambda: book.add({"text": "New", "group": "All"})


@shape("Undo an edit from before N revisions", 1000)
def old_undo(book, size):
    fill(book, 2)
    revision = book.update([{"op": "edit", "task": "t1", "text": "Edited"}]).revision
    for n in range(size):
        book.update([{"op": "edit", "task": "t2", "text": title(n + 3)}])
    return lambda: book.undo(revision)


@shape("Tick one item of a checklist of N", 100)
def long_checklist(book, size):
    for start in range(0, size, 100):
        item = {"content": "Step", "priority": "low", "status": "pending"}
        book.todo_write([{**item, "id": n} for n in range(start, start + 100)], merge=True)
    return lambda: book.todo_write([{"id": 1, "status": "completed"}], merge=True)


@shape("Permanently delete a tenth of N tasks that one agent worked on", 200)
def erase_worked(book, size):
    fill(book, size)
    for n in range(1, size + 1):
        book.update([{"op": "claim", "task": f"t{n}"}])
        item = {"priority": "low", "status": "pending"}
        book.todo_write([{**item, "id": k, "content": title(n + k)} for k in range(3)])
        book.update([{"op": "complete", "task": f"t{n}"}])
    tasks = spread(size, size // 10)
    return updating(book, [{"op": "remove", "task": each, "permanent": True} for each in tasks])


@shape("Complete N selected tasks", 1000)
def complete_many(book, size):
    fill(book, size + 1, fields=in_tens)
    return lambda: book.update_many(spread(size + 1, size), {"op": "complete"})
