from contextlib import closing

import pytest

from duebook import Refusal
from duebook.common.caller import Grant
from duebook.store.connect import store_at
from tests.support.databases import on_sqlite


def file_plan(book):
    """A waits for B, both in the first step."""
    tasks = [
        {"text": "B", "group": "One"},
        {"text": "A", "group": "One", "after": ["#1"]},
        {"text": "C", "group": "Two"},
    ]
    book.add(tasks, list="Plan", create_list=True, steps_in_order=True)


def codes(book, *ops):
    return [outcome.code for outcome in book.update(ops).outcomes]


@pytest.mark.parametrize(
    "op",
    [
        {"op": "move", "task": "t1", "group": "Two"},
        {"op": "move", "task": "t1", "before": "t3"},
        {"op": "move", "task": "t1", "group": "Three"},
        {"op": "edit", "task": "t1", "group": "Two"},
        {"op": "edit", "task": "t2", "after": ["t3"]},
        {"op": "edit", "task": "t1", "after": ["t1"]},
        {"op": "move", "task": "t2", "before": "t1", "group": "Zero"},
    ],
)
def test_any_write_that_closes_a_loop_is_refused_and_the_rest_of_its_batch_is_kept(book, op):
    file_plan(book)
    before = book.tasks()
    note = {"op": "note", "task": "t3", "text": "Kept"}
    result = book.update([note, op, note])
    assert [outcome.code for outcome in result.outcomes] == [None, "LOOP", None]
    assert result.outcomes[1].message.startswith("That would make a loop: t")
    after = book.tasks()
    assert (after[:2], len(after[2].notes)) == (before[:2], 2)
    assert book.log(limit=1)[0].summary == "added 2 notes"


def test_the_loop_is_spelled_out(book):
    file_plan(book)
    (outcome,) = book.update([{"op": "move", "task": "t1", "group": "Two"}]).outcomes
    assert outcome.message == (
        'That would make a loop: t1 "B" waits for the step before, with t2 "A" waits for t1 "B". '
        "Drop one of these links."
    )


def test_a_batch_may_pass_through_a_loop_on_its_way(book):
    file_plan(book)
    moves = [{"op": "move", "task": task, "group": "Two"} for task in ("t1", "t2")]
    assert codes(book, *moves) == [None, None]


@pytest.mark.parametrize(
    ("closing_op", "opening_op"),
    [
        ({"op": "complete"}, {"op": "complete", "done": False}),
        ({"op": "remove"}, {"op": "restore"}),
    ],
)
def test_a_closed_task_is_in_no_loop_and_cannot_be_opened_into_one(book, closing_op, opening_op):
    file_plan(book)
    closed = book.update([{"task": "t3", **closing_op}])
    assert codes(book, {"op": "edit", "task": "t2", "after": ["t3"]}) == [None]
    assert codes(book, {"task": "t3", **opening_op}) == ["LOOP"]
    with pytest.raises(Refusal, match=r"cannot be undone\. That would make a loop"):
        book.undo(closed.revision)


def test_a_new_task_that_would_wait_for_a_later_step_is_refused(book):
    file_plan(book)
    with pytest.raises(Refusal, match='t4 "Bug" waits for t3 "C" waits for the step before'):
        book.add([{"text": "Bug", "group": "One", "after": ["t3"]}], list="Plan")


def test_a_loop_through_two_lists_and_a_far_step_is_found(book):
    book.add([{"text": name, "group": name} for name in "abc"], steps_in_order=True)
    book.add([{"text": "other", "after": ["t3"]}], list="Other")
    (outcome,) = book.update([{"op": "edit", "task": "t1", "after": ["t4"]}]).outcomes
    assert 't3 "c" waits for an earlier step, with t1 "a"' in outcome.message


def test_a_batch_full_of_loops_is_answered_and_its_sound_part_is_kept(book):
    ids = book.add(["task"] * 200).ids
    ops = [{"op": "edit", "task": task, "after": [task]} for task in ids[:100]]
    ops += [{"op": "edit", "task": task, "after": ["t1"]} for task in ids[100:]]
    assert codes(book, *ops) == ["LOOP"] * 100 + [None] * 100


def test_doctor_finds_a_stored_loop_and_the_book_can_be_changed_meanwhile(machine, book):
    file_plan(book)
    book.update_lists([{"op": "list.edit", "list": "Plan", "steps_in_order": False}])
    assert codes(book, {"op": "move", "task": "t1", "group": "Two"}) == [None]
    with closing(store_at(machine.address)) as db, db.transaction(write=True):
        db.run("UPDATE lists SET steps_in_order = TRUE WHERE name = 'Plan'")
        db.commit()
    assert 'FAIL  Tasks: in a loop: t2 "A" waits for t1 "B"' in machine.run("doctor", status=1)
    book.add([{"text": "D", "after": ["t2"]}], list="Plan")
    book.add("Unrelated")
    renaming = [{"op": "edit", "task": task, "group": "Deux"} for task in ("t3", "t1")]
    assert codes(book, *renaming, {"op": "edit", "task": "t1", "after": ["t5"]}) == [None] * 3
    assert codes(book, {"op": "edit", "task": "t2", "clear": ["after"]}) == [None]
    assert "is sound" in machine.run("doctor")


@on_sqlite
def test_doctor_finds_a_stored_loop_through_a_family(machine, book):
    book.add(
        [{"text": "Whole"}, {"text": "Part", "parent": "#1"}, {"text": "Other", "after": ["#2"]}]
    )
    with closing(store_at(machine.address)) as db, db.transaction(write=True):
        db.run("""UPDATE tasks SET "after" = '[3]' WHERE id = 1""")
        db.run("INSERT INTO waits VALUES (1, 3)")
        db.run("UPDATE tasks SET blocked = TRUE")
        db.commit()
    report = machine.run("doctor", status=1)
    assert 't3 "Other" waits for t2 "Part" waits for t3 "Other" (as its parent t1 does)' in report
    assert codes(book, {"op": "move", "task": "t1", "list": "Personal"}) == [None]
    assert codes(book, {"op": "edit", "task": "t1", "clear": ["after"]}) == [None]
    assert "is sound" in machine.run("doctor")


def test_a_loop_tells_a_projects_token_no_id_from_outside_it(machine):
    shop = machine.open(project="shop")
    shop.add(["First", "Last"])
    own = [{"text": "Parent", "after": ["t1"]}, {"text": "Part", "parent": "#1"}]
    machine.open().add(own, list="Mine", create_list=True)
    shop.update([{"op": "edit", "task": "t2", "after": ["t4"]}])
    holder = machine.open(who="ann", grant=Grant(["todo:read", "todo:write"], project_id=1))
    (refused,) = holder.update([{"op": "edit", "task": "t1", "after": ["t2"]}]).outcomes
    assert 't2 "Last" waits for a task elsewhere waits for t1 "First".' in refused.message
