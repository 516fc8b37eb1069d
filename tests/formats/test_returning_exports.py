"""An export in a plain format that is imported into the book that wrote it."""

import pytest

from duebook.book.transfer.reasons import Reason
from tests.support.books import export, take

FILES = [("todotxt", "out.txt"), ("markdown", "out.md"), ("csv", "out.csv"), ("ics", "out.ics")]
TASKS = [
    {"text": "Shop", "tags": ["town", "two words"], "group": "First", "description": "Rye"},
    {"text": "Mail @bob +about it", "tags": ["z", "about"], "priority": "low"},
    {"text": "x ray", "due": "2030-05-04 00:30", "start": "2030-05-03 23:30"},
    {"text": "Water", "due": "2030-05-31 09:00", "recurrence": "monthly"},
    {"text": "Feed", "due": "2030-05-06", "recurrence": "FREQ=WEEKLY;BYDAY=MO,TH"},
    {"text": "Stand", "due": "2030-05-06 10:00", "recurrence": "FREQ=WEEKLY;BYDAY=MO,TU,WE,TH,FR"},
    "Bake",
    "Bake",
    {"text": "Knead", "parent": "#8", "after": ["#1"]},
    "2030-01-01 party",
]


def state(book):
    return book.tasks(include_done=True, project="none")


def test_a_todo_txt_changes_nothing_however_often_it_comes_back(laptop):
    book = laptop.open(project="shop")
    book.add(TASKS)
    laptop.open(project="other").add(["Bake", "Plough"])
    book.update([{"op": "complete", "task": task} for task in ("t4", "t7")])
    for name in ("out.txt", "out.txt", "/elsewhere/todo.txt"):
        before = state(book)
        result = take(book, name, export(book, "todotxt"))
        assert (result.tasks, result.updated, result.conflicts, result.notes) == (0, 0, 0, 0)
        assert state(book) == before


def test_a_todo_txt_brings_its_edits_and_keeps_the_books(laptop):
    book = laptop.open(project="shop")
    book.add(TASKS, list="Chores", create_list=True)
    lines = export(book, "todotxt", "shop").splitlines()
    lines[0] = f"x {lines[0]}"
    lines[1] += " due:2031-01-01"
    edited = "\n".join([*lines, "Eat"])
    book.update(
        [
            {"op": "edit", "task": "t3", "due": "2030-06-01 08:00"},
            {"op": "complete", "task": "t7"},
            {"op": "remove", "task": "t10"},
        ]
    )
    result = take(book, "out.txt", edited)
    assert (result.tasks, result.updated, result.conflicts) == (1, 2, 0)
    tasks = {task.id: task for task in state(book)}
    shop = tasks["t1"]
    assert (shop.done, shop.text, shop.group, shop.description) == (True, "Shop", "First", "Rye")
    assert (tasks["t2"].due, tasks["t3"].due[:16]) == ("2031-01-01", "2030-06-01T08:00")
    assert (tasks["t7"].done, "t10" in tasks, tasks["t11"].list_name) == (True, False, "Chores")
    assert take(book, "out.txt", edited).revision is None
    assert take(book, "copy.txt", edited, list_name="Copy").tasks == 11


@pytest.mark.parametrize(("format_name", "name"), FILES)
def test_a_later_export_finds_what_was_changed_since(laptop, format_name, name):
    book = laptop.open()
    book.add(TASKS)
    take(book, name, export(book, format_name))
    book.update(
        [
            {"op": "edit", "task": "t1", "text": "Go to the market", "tags": ["a b"]},
            {"op": "edit", "task": "t3", "due": "2030-06-01 08:00"},
            {"op": "complete", "task": "t4"},
        ]
    )
    before = state(book)
    result = take(book, name, export(book, format_name))
    assert (result.tasks, result.updated, result.conflicts, result.remarks) == (0, 0, 0, {})
    assert state(book) == before


def test_another_list_with_the_same_words_is_no_export(laptop):
    book = laptop.open()
    book.add(["Buy milk", "Buy eggs"])
    assert take(book, "todo.txt", "Buy milk\n2020-01-01 Buy eggs\n").tasks == 2


def test_an_earlier_turn_does_not_close_a_repeating_task(laptop):
    book = laptop.open()
    take(book, "todo.txt", "2020-01-01 Water due:2030-05-11 rec:+1w\nDig\nSow\n")
    take(book, "done.txt", "x 2030-05-04 2020-01-01 Water due:2030-05-04 rec:+1w\nx Mow\n")
    assert [task.due for task in book.tasks()] == ["2030-05-11", None, None]


@pytest.mark.parametrize(("format_name", "name"), FILES)
def test_the_whole_book_copies_no_other_project_into_this_one(laptop, format_name, name):
    shop, farm = laptop.open(project="shop"), laptop.open(project="farm")
    shop.add(["Bake", "Sell"])
    farm.add(["Bake", "Plough", {"text": "Turn", "parent": "#2"}])
    for _ in range(2):
        result = take(shop, name, export(shop, format_name))
        assert (result.tasks, result.known, len(result.remarks[Reason.MOVED_AWAY])) == (0, 2, 3)


@pytest.mark.parametrize(("format_name", "name"), FILES)
def test_another_projects_export_is_copied_and_kept_up(laptop, format_name, name):
    shop, farm = laptop.open(project="shop"), laptop.open(project="farm")
    farm.add(["Plough", "Sow"])
    assert take(shop, name, export(farm, format_name, "farm")).tasks == 2
    farm.add("Reap")
    farm.update([{"op": "edit", "task": "t1", "text": "Plough the field"}])
    assert take(shop, name, export(farm, format_name, "farm")).tasks == 1


@pytest.mark.parametrize(("format_name", "name"), FILES)
def test_a_repeat_that_was_completed_since_stays_so(laptop, format_name, name):
    book = laptop.open()
    book.add(TASKS)
    exported = export(book, format_name)
    book.update([{"op": "complete", "task": "t4"}])
    before = state(book)
    result = take(book, name, exported)
    assert (result.tasks, result.updated, result.conflicts) == (0, 0, 0)
    assert state(book) == before


@pytest.mark.parametrize(("format_name", "name"), FILES)
def test_a_task_that_was_reworded_or_moved_since_is_not_copied(laptop, format_name, name):
    book = laptop.open(project="shop")
    book.add(TASKS)
    book.add(["Sweep"], list="Chores", create_list=True)
    exported = export(book, format_name)
    for text in ("Go out", "Go to the market"):
        book.update([{"op": "edit", "task": "t1", "text": text}])
    book.update([{"op": "edit", "task": "t2", "group": "Post"}])
    book.update([{"op": "move", "task": "t8", "list": "Chores"}])
    before = state(book)
    for _ in range(2):
        result = take(book, name, exported)
        assert (result.tasks, result.updated, result.conflicts) == (0, 0, 0)
        assert state(book) == before


@pytest.mark.parametrize(("format_name", "name"), FILES)
def test_an_import_that_was_undone_can_be_repeated(laptop, format_name, name):
    book = laptop.open()
    book.add([{"text": "Shop", "due": "2030-05-04"}])
    book.update([{"op": "edit", "task": "t1", "group": "First"}])
    edited = export(book, format_name).replace("2030", "2031")
    for _ in range(3):
        assert (take(book, name, edited).kept, state(book)[0].due) == (0, "2031-05-04")
        book.undo()
