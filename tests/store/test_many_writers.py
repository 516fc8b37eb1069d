import random
import subprocess
import sys
import time
from collections import Counter

import psutil

from tests.support.seeds import MORE

PIPES = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "encoding": "utf-8"}


def start_together(machine, scripts):
    """Run each script in its own process, from the same instant, with `book` open."""
    opening = "import duebook; book = duebook.open(); print(flush=True); input()\n"
    writers = [machine.spawn(sys.executable, "-c", opening + script, **PIPES) for script in scripts]
    for writer in writers:
        writer.stdout.readline()
    for writer in writers:
        print(file=writer.stdin, flush=True)
    outputs = [writer.stdout.read() for writer in writers]
    assert [writer.wait() for writer in writers] == [0] * len(writers)
    return outputs


def test_eight_processes_fill_a_book_that_does_not_exist_yet(machine, book):
    script = "for n in range(25): print(*book.add(f'{} {{n}}', list='S', create_list=True).ids)"
    outputs = start_together(machine, [script.format(writer) for writer in range(8)])
    acknowledged = "".join(outputs).split()
    tasks = book.tasks()
    assert len(set(acknowledged)) == len({task.text for task in tasks}) == 200
    assert {task.id for task in tasks} == set(acknowledged)
    assert [each.open for each in book.lists()] == [0, 0, 0, 200]


def test_two_processes_changing_different_fields_lose_nothing(machine, book):
    book.add(["old"] * 50)
    script = "for n in range(1, 51): assert book.update([dict(op='edit', task=n, {})]).applied"
    start_together(machine, [script.format("priority='high'"), script.format("text='new'")])
    assert Counter((task.text, task.priority) for task in book.tasks()) == {("new", "high"): 50}


# Each line of input forks a writer, which saves starting Python each time.
KILLED_WRITERS = """
import itertools, os, sys, duebook, duebook.api, tzlocal
from duebook.store.connect import store_at
store_at(os.environ["DUEBOOK_DB"])
for line in sys.stdin:
    if os.fork() == 0:
        book = duebook.open()
        os.write(1, b"%d\\n" % os.getpid())
        for n in itertools.count():
            plan = f"{line.strip()}.{n}"
            book.add([{"text": "task", "group": plan}] * 9)
            os.write(1, f"{plan}\\n".encode())
    os.wait()
    os.write(1, b"dead\\n")
"""


def test_a_writer_killed_at_any_moment_leaves_each_plan_whole_or_absent(machine, book):
    parent = machine.spawn(sys.executable, "-c", KILLED_WRITERS, **PIPES)
    generator, acknowledged = random.Random(0), []
    for run in range(200 if MORE else 40):
        print(run, file=parent.stdin, flush=True)
        writer = psutil.Process(int(parent.stdout.readline()))
        if run % 2:  # half die while opening the book, and half in full flow
            acknowledged.append(parent.stdout.readline().strip())
        time.sleep(generator.uniform(0, 0.015))
        writer.kill()
        acknowledged += [line.strip() for line in iter(parent.stdout.readline, "dead\n")]
    plans = Counter(task.group for task in book.tasks())
    assert set(plans.values()) == {9}
    assert set(acknowledged) <= plans.keys()
    assert book.lists()[0].open == len(book.tasks(search="task")) == 9 * len(plans)
    assert len(book.log(limit=10**6, changes=0)) == len(plans)
