import random

import pytest

from duebook import Refusal
from duebook.book.tasks.changes.bulk import UpdateMany
from duebook.book.tasks.changes.update import SaveTasks
from duebook.book.tasks.changes.whole_lists import UpdateListsAndSteps
from tests.support.seeds import seeded_on

OPS = [
    {"op": "complete"},
    {"op": "complete", "done": False},
    {"op": "edit", "priority": "high"},
    {"op": "edit", "due_day": "2027-04-01"},
    {"op": "tag", "tag": "Design"},
    {"op": "wait", "after": "t1"},
    {"op": "note", "text": "Seen"},
    {"op": "claim"},
    {"op": "release", "text": "Ask first"},
    {"op": "remove"},
    {"op": "restore"},
    {"op": "move", "list": "Other"},
    {"op": "move", "list": "Plan", "group": "Ship"},
    {"op": "move", "group": "New"},
    {"op": "move", "before": "t5"},
]


def many(book, tasks, *ops, **options):
    return book.call(UpdateMany, tasks=tasks, ops=ops, **options)


def change_lists(book, *ops):
    return book.call(UpdateListsAndSteps, ops=ops)


def shown(book):
    archive = sorted(book.tasks(archived=True), key=lambda task: task.id)
    return book.tasks(include_done=True) + archive


@seeded_on(sqlite=[0], postgres=[1])
def test_it_does_what_one_operation_after_another_does(book, seed):
    steps = ["Design", "Build", "Ship"]
    plan = [{"text": f"Task {n}", "group": steps[n // 4]} for n in range(12)]
    ids = book.add(plan, list="Plan", create_list=True).ids
    chance = random.Random(seed)
    for op in chance.sample(OPS * 2, 2 * len(OPS)):
        before = shown(book)
        chosen = sorted(chance.sample([*ids, "t99"], 6), key=lambda name: int(name[1:]))
        one_by_one = book.call(SaveTasks, ops=[{**op, "task": name} for name in chosen])
        wanted = shown(book)
        if one_by_one.revision:
            book.undo(one_by_one.revision)
        assert shown(book) == before
        together = many(book, chosen, op)
        assert shown(book) == wanted, (op, chosen)
        assert (together.refused, together.ready) == (one_by_one.refused, one_by_one.ready)
        if op["op"] != "move":
            assert together.outcomes == one_by_one.outcomes


def test_more_tasks_than_a_batch_holds_are_one_revision_with_one_undo(book):
    ids = [each for _ in range(2) for each in book.add(["Task"] * 150).ids]
    before = shown(book)
    changed = many(book, ids, {"op": "tag", "tag": "a"}, {"op": "move", "list": "Other"})
    assert [(each.id, each.op) for each in changed.outcomes[:3]] == [
        ("t1", "tag"),
        ("t1", "move"),
        ("t2", "tag"),
    ]
    assert [(task.id, task.tags) for task in book.tasks(list="Other")] == [(n, ["a"]) for n in ids]
    book.undo()
    assert shown(book) == before
    with pytest.raises(Refusal, match="loop"):
        many(book, ids, {"op": "wait", "after": "t7"})
    assert shown(book) == before


def test_permanent_deletion_has_a_lower_limit(laptop):
    book, erase = laptop.open(), {"op": "remove", "permanent": True}
    book.add(["a", "b"])
    with pytest.raises(Refusal, match="the limit is 1,000"):
        many(book, [f"t{n}" for n in range(1, 1002)], erase)
    assert (many(book, ["t1", "t2"], erase).applied, shown(book)) == (2, [])


def test_a_new_day_keeps_each_tasks_hour_across_a_clock_change(book):
    book.add([{"text": "a", "due": "2027-01-01T09:30"}, {"text": "b", "due": "2027-01-01"}, "c"])
    many(book, ["t1", "t2", "t3"], {"op": "edit", "due_day": "2027-07-01"})
    dues = ["2027-07-01T09:30:00+02:00", "2027-07-01", "2027-07-01"]
    assert [task.due for task in book.tasks()] == dues


def test_a_tag_joins_those_that_a_task_has(book):
    book.add([{"text": "a", "tags": ["ops"]}, {"text": "b", "tags": ["WEB"]}])
    changed = many(book, ["t1", "t2"], {"op": "tag", "tag": "web"})
    assert [task.tags for task in book.tasks()] == [["ops", "web"], ["WEB"]]
    assert (changed.applied, changed.refused) == (1, 0)


def test_a_list_goes_with_its_tasks_and_comes_back_with_one_undo(machine, book):
    book.add(["a", "b", "c"], list="Sprint", create_list=True)
    many(book, ["t2"], {"op": "complete"})
    machine.open("holder").update([{"op": "claim", "task": "t3"}])
    before = shown(book)
    removal = {"op": "list.remove", "list": "Sprint", "archive_tasks": True}
    assert change_lists(machine.open("other"), removal).outcomes[0].code == "HELD"
    assert change_lists(book, {**removal, "list": "In progress"}).refused
    assert shown(book) == before
    assert change_lists(book, removal).applied
    assert [task.list_name for task in book.tasks(archived=True)] == ["In progress"] * 3
    book.undo()
    assert shown(book) == before


def test_a_step_is_renamed_in_all_its_tasks(book):
    book.add([{"text": text, "group": "Build"} for text in "abc"] + [{"text": "d", "group": "Go"}])
    book.update([{"op": "complete", "task": "t1"}, {"op": "remove", "task": "t2"}])
    rename = {"op": "step.rename", "list": "In progress", "step": "Build", "name": "Make"}
    assert change_lists(book, {**rename, "name": "x" * 81}).outcomes[0].code == "TOO_LONG"
    assert change_lists(book, rename).applied
    assert [task.group for task in shown(book)] == ["Make", "Make", "Go", "Make"]
    assert change_lists(book, rename).outcomes[0].code == "NOT_FOUND"
    book.undo()
    assert [task.group for task in shown(book)] == ["Build", "Build", "Go", "Build"]


def test_it_writes_no_more_text_than_a_request_may_hold(book):
    ids, note = book.add(["Task"] * 100).ids, {"op": "note", "text": "x" * 49_000}
    with pytest.raises(Refusal, match="4 MB"):
        many(book, ids, note)
    assert not many(book, ids[:80], note).refused
