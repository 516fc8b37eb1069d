"""A list's picture: its links, its limits and its longest chain."""

import random

from duebook.book.board.picture import GetPicture
from tests.support.seeds import seeded_on


def picture(book, **options):
    return book.call(GetPicture, list="Plan", **options)


def plan(book, tasks, **options):
    return book.add(tasks, list="Plan", create_list=True, **options).ids


def drawn(found):
    return [task.id for section in found.sections for task in section.tasks]


def random_plan(book, chance, in_order):
    """Tasks in steps, some with subtasks, that wait only for earlier ones."""
    tasks, step, parent = [], 0, None
    for number in range(1, 26):
        task = {"text": f"Task {number}"}
        if parent and chance.random() < 0.3:
            task["parent"] = f"#{parent}"
        else:
            parent, step = number, step + (chance.random() < 0.2)
            task["group"] = f"Step {step}"
        earlier = [each for each in range(1, number) if each != parent]
        task["after"] = [f"#{each}" for each in earlier if chance.random() < 0.08]
        tasks.append(task)
    ids = plan(book, tasks)
    book.update_lists([{"op": "list.edit", "list": "Plan", "steps_in_order": in_order}])
    book.update([{"op": "complete", "task": each} for each in chance.sample(ids, 4)])


@seeded_on(sqlite=range(4), postgres=[4, 5])
def test_the_chain_is_as_many_rounds_as_it_takes_to_finish_the_list(book, seed):
    """The book's own idea of what is ready is the measure."""
    random_plan(book, random.Random(seed), in_order=seed % 2 == 1)
    chain = picture(book).chain
    rounds = []
    while ready := [task.id for task in book.tasks(list="Plan", state="ready")]:
        rounds.append(ready)
        book.update([{"op": "complete", "task": each} for each in ready])
    assert book.tasks(list="Plan") == []
    assert len(chain) == len(rounds) > 1
    assert all(task_id in ready for task_id, ready in zip(chain, rounds, strict=True))
    assert picture(book).chain == []


def test_a_chain_may_be_longer_than_the_stack_and_than_what_is_drawn(laptop):
    book, ids = laptop.open(), []
    for _ in range(6):
        links = [{"text": "Next", "after": [f"#{n}"] if n else ids[-1:]} for n in range(200)]
        ids += plan(book, links)
    found = picture(book)
    assert (found.chain, drawn(found), found.left_out.open) == (ids, ids[:300], 900)


def test_what_a_parent_waits_for_leads_to_its_first_subtasks(book):
    book.add("In another list")
    tasks = [
        "Before",
        {"text": "Parent", "after": ["#1", "t1"]},
        {"text": "First", "parent": "#2"},
        {"text": "Second", "parent": "#2", "after": ["#3"]},
    ]
    before, parent, first, second = plan(book, tasks)
    found = picture(book)
    assert {(link.source, link.target, link.is_subtask) for link in found.links} == {
        (before, first, False),
        (first, second, False),
        (first, parent, True),
        (second, parent, True),
    }
    assert found.chain == [before, first, second, parent]


def test_past_the_limit_completed_tasks_go_first_and_are_counted(book):
    ids = plan(book, [{"text": "Task", "after": [f"#{n}"] if n else []} for n in range(6)])
    book.update([{"op": "complete", "task": "t1"}, {"op": "remove", "task": "t6"}])

    def outcome(**limits):
        found = picture(book, **limits)
        return drawn(found), found.left_out.done, found.left_out.open, found.left_out.links

    assert outcome(limit=5) == (ids[:5], 0, 0, 0)
    assert outcome(limit=4) == (ids[1:5], 1, 0, 0)
    assert outcome(limit=3, link_limit=1) == (ids[1:4], 1, 1, 1)
    assert outcome(filter={"state": "done"}) == (["t1"], 0, 0, 0)
