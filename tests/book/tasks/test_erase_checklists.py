"""A permanent delete takes the task's checklist items with it, and no others."""

import random
import re
from contextlib import suppress
from itertools import count
from pathlib import Path

import pytest

from duebook import Refusal
from duebook.book.transfer.backup import GetWholeBook
from tests.support.seeds import seeded


def item(number, content, status="pending"):
    return {"id": number, "content": content, "priority": "low", "status": status}


def ops(book, task, *names):
    batch = book.update([{"op": name, "task": task} for name in names])
    assert not batch.refused, batch


def erase(book, task, *before):
    assert not book.update([*before, {"op": "remove", "task": task, "permanent": True}]).refused


def stored(machine):
    """Every row and, on SQLite, every byte of the book's own files."""
    path = Path(machine.address)
    files = path.parent.glob(f"{path.name}*") if "://" not in machine.address else []
    rows = machine.open().call(GetWholeBook).rows
    return repr(rows) + "".join(each.read_text("latin-1") for each in files if each.is_file())


def test_one_batch_erases_the_items_of_each_task_and_no_others(machine, book):
    book.add(["One", "Two", "Three"])
    agent = machine.open("a")
    for task, word in [("t1", "swordfish"), ("t2", "halibut"), ("t3", "marlin")]:
        ops(agent, task, "claim")
        agent.todo_write([item(1, word)])
        ops(agent, task, "complete")
    erase(book, "t3", {"op": "remove", "task": "t1", "permanent": True})
    left = stored(machine)
    assert [word for word in ("swordfish", "halibut", "marlin") if word in left] == ["halibut"]


@pytest.fixture
def agent(machine, book):
    """It holds t1, with a checklist that it began before claiming."""
    book.add(["One", "Two"])
    agent = machine.open("a")
    agent.todo_write([item(1, "An earlier plan")])
    agent.todo_write([item(1, "SECRET one"), item(2, "SECRET dropped")])
    ops(agent, "t1", "claim")
    agent.todo_write([item(1, "SECRET one"), item(3, "SECRET two")])
    assert "SECRET" in stored(machine)
    return agent


def test_a_live_agent_is_told_that_its_items_are_gone(machine, book, agent):
    erase(book, "t1")
    assert "SECRET" not in stored(machine)
    assert "An earlier plan" in repr(book.log())
    client = machine.agent()
    tick = {"todos": [{"id": 1, "status": "completed"}], "merge": True, "session": "a"}
    reply = client.refused("todo_write", **tick)
    assert "t1: owner deleted it permanently" in reply
    assert "items for it went with it" in reply
    fresh = {"todos": [item(1, "Fresh")], "session": "a"}
    assert "t1" not in client.call("todo_write", **fresh)


def test_a_finished_and_cleared_checklist_goes(machine, book, agent):
    agent.todo_write([item(1, "SECRET one", "completed"), item(4, "SECRET last", "completed")])
    agent.todo_write([])
    ops(agent, "t1", "complete")
    erase(book, "t1")
    assert "SECRET" not in stored(machine)


def test_the_copies_of_each_hand_over_go(machine, book, agent):
    for name in "bc":
        ops(book, "t1", "release")
        taker = machine.open(name)
        ops(taker, "t1", "claim")
        taker.todo_write([item(5, f"SECRET of {name}")], merge=True)
    ops(book, "t1", "release")
    erase(machine.open("d"), "t1", {"op": "claim", "task": "t1"})
    assert "SECRET" not in stored(machine)


@pytest.mark.parametrize("erased", ["t1", "t2"])
def test_a_checklist_that_went_on_to_another_task_loses_only_this_ones_items(
    machine, book, agent, erased
):
    ops(agent, "t1", "complete")
    ops(agent, "t2", "claim")
    agent.todo_write([item(1, "LATER one"), item(2, "LATER two")])
    erase(book, erased)
    kept = ("SECRET" in stored(machine), "LATER" in stored(machine))
    assert kept == (erased == "t2", erased == "t1")
    assert len(agent.todo_read()) == (2 if erased == "t1" else 0)
    erase(book, "t2" if erased == "t1" else "t1")
    assert not re.search("SECRET|LATER", stored(machine))


def test_items_that_were_carried_to_another_task_go_from_its_copies_too(machine, book, agent):
    ops(agent, "t1", "complete")
    ops(agent, "t2", "claim")
    agent.todo_write([item(4, "Later")], merge=True)
    ops(agent, "t2", "release")
    agent.todo_write([item(1, "Something else")])
    erase(book, "t1")
    assert "SECRET" not in stored(machine)
    assert book.tasks()[0].checklist == [item(4, "Later")]


@seeded(0, 1, 2)
def test_exactly_what_was_ever_shown_on_a_task_goes_with_it(laptop, seed):
    chance, numbers, book = random.Random(seed), count(), laptop.open()
    tasks = book.add(["One", "Two", "Three"]).ids
    agents = [laptop.open(name, lease=60) for name in "abc"]
    shown = {task: set() for task in tasks}

    def words(text):
        return set(re.findall(r"zq\d+x", text))

    for _ in range(80):
        agent, number = chance.choice(agents), chance.randrange(3)
        op = {"op": chance.choice(["claim", "claim", "release"]), "task": chance.choice(tasks)}
        laptop.clock.advance(seconds=chance.choice([0, 0, 61]))
        with suppress(Refusal):
            match chance.randrange(8):
                case 0 | 1 | 2:
                    agent.update([op])
                case 3 | 4 | 5:
                    todos = [item(number, f"zq{next(numbers)}x")]
                    agent.todo_write(todos, merge=chance.random() < 0.5)
                case 6:
                    agent.todo_write([{"id": number, "status": "in_progress"}], merge=True)
                case _:
                    book.undo(max(2, chance.choice(book.log(limit=3)).revision))
        for task in book.tasks():
            shown[task.id] |= words(repr(task.checklist))
    assert any(shown.values())
    for task in tasks:
        before = words(stored(laptop))
        erase(book, task)
        assert words(stored(laptop)) == before - shown[task]
    for revision in book.log(limit=999, changes=999):
        with suppress(Refusal):
            book.undo(revision.revision)
