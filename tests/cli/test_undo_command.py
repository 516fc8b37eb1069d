import os
import pty

import pytest

from tests.support.machine import DUEBOOK


@pytest.fixture
def claimed_plan(laptop):
    laptop.run("add", "Parse", "Print")
    laptop.run("claim", "t1", "--session", "a")
    return laptop


def test_the_command_line_names_them_and_takes_a_flag(claimed_plan):
    refusal = claimed_plan.run("undo", status=1)
    assert 'claimed t1 "Parse"' in refusal
    assert "duebook undo 1 --with-later" in refusal
    assert 'claimed t1 "Parse"' in claimed_plan.run("undo", "1", "--with-later")
    assert claimed_plan.open().tasks() == []


@pytest.mark.parametrize(("answer", "status", "left"), [("y", 0, 0), ("", 1, 2)])
def test_a_terminal_is_asked(claimed_plan, answer, status, left):
    ours, theirs = pty.openpty()
    process = claimed_plan.spawn(DUEBOOK, "undo", stdin=theirs, stdout=theirs, stderr=theirs)
    os.close(theirs)
    with os.fdopen(ours, "r+b", buffering=0) as terminal:
        shown = b""
        while b"[y/N]" not in shown:
            shown += terminal.read(1000)
        assert b'claimed t1 "Parse"' in shown
        terminal.write(f"{answer}\n".encode())
        assert process.wait(60) == status
    assert len(claimed_plan.open().tasks()) == left


def test_one_command_on_many_tasks_has_one_undo(laptop):
    book = laptop.open()
    plan = [{"text": "Task", "group": "Build"}] * 150
    ids = [each for _ in range(2) for each in book.add(plan, list="Plan", create_list=True).ids]
    before = book.tasks()
    for command, said in [
        (["done", *ids], 'Completed t300 "Task"'),
        (["lists", "rename-step", "Plan", "Build", "Make"], 'Renamed the step "Build" to "Make"'),
        (["lists", "remove", "Plan", "--archive-tasks"], "archived its 300 tasks"),
    ]:
        assert said in laptop.run(*command)
        assert book.tasks() != before
        laptop.run("undo")
        assert book.tasks() == before
