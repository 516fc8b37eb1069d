"""What release 0.1.0 imported and exported. It made the exports from the files beside them."""

import json
from pathlib import Path

import pytest

from tests.support.books import export, take

FILES = Path(__file__).with_name("first_release")


def text_of(name):
    return (FILES / name).read_text("utf-8")


def by_id(book):
    return {task.id: task for task in book.tasks(include_done=True)}


@pytest.fixture
def shop(machine):
    assert take(machine.open(), "book.json", text_of("book.json")).restored
    return machine.open(project="shop")


@pytest.mark.parametrize("name", ["plan.md", "tasks.json", "party.csv"])
def test_its_tasks_are_adopted_and_keep_their_steps_and_links(shop, name):
    def shape():
        return [
            (t.uid, t.text, t.group, t.parent, t.done, t.priority) for t in by_id(shop).values()
        ]

    before, links = shape(), {task.id: set(task.after) for task in by_id(shop).values()}
    assert shop.import_file(FILES / name).tasks == 0
    assert shape() == before
    assert all(links[task.id] <= set(task.after) for task in by_id(shop).values())
    again = shop.import_file(FILES / name)
    assert again.revision is None
    edited_here = {"done", "priority", "question"}
    assert {field for each in again.differences for field in each.fields} <= edited_here


def test_an_adopted_task_follows_a_later_move_though_its_step_was_named_otherwise(shop):
    plan, line = text_of("plan.md"), "- [ ] T002 Configure the linter\n"
    take(shop, "plan.md", plan)
    assert take(shop, "plan.md", plan.replace(line, "") + line).conflicts == 0
    assert by_id(shop)["t2"].group == "Phase 2: Launch"


def test_what_a_file_has_changed_since_comes_in_at_the_first_import(shop):
    plan = text_of("plan.md").replace("[ ] Add a line", "[x] Add a line")
    plan = plan.replace("Announce the shop", "Tell the press").replace(
        "help pages", "help pages well"
    )
    result = take(shop, "plan.md", f"{plan}- [ ] Celebrate\n")
    tasks = by_id(shop)
    assert (result.tasks, result.conflicts) == (1, 0)
    assert (tasks["t2"].done, tasks["t3"].done) == (True, True)
    assert tasks["t6"].text == "T004 Tell the press (depends on T003)"
    assert (tasks["t7"].text, tasks["t7"].priority) == ("Write the help pages well", "high")
    assert (tasks["t14"].list_name, tasks["t14"].group) == ("Shop", "Phase 2: Launch")
    assert (
        take(shop, "tasks.json", text_of("tasks.json").replace("Send invoices", "Bill")).tasks == 0
    )
    assert by_id(shop)["t10"].text == "Bill"


def test_adopted_tasks_go_under_a_heading_that_is_read_as_their_parent(laptop):
    book = laptop.open(project="shop")
    take(book, "steps.json", text_of("steps.json"))
    assert book.import_file(FILES / "steps.md").tasks == 1
    assert [(task.id, task.parent) for task in book.tasks()] == [
        ("t3", None),
        ("t1", "t3"),
        ("t2", "t3"),
    ]
    assert book.import_file(FILES / "steps.md").revision is None


def test_an_unrelated_file_adopts_nothing(shop):
    assert (
        take(shop, "wedding.csv", "text\nBook venue\nHire band\n", list_name="Wedding").tasks == 2
    )


def test_a_parked_task_comes_as_a_question_and_its_release_can_be_undone(machine, shop):
    other = machine.open(project="other")
    take(other, "project.json", text_of("project.json"))
    for book in (shop, other):
        (task,) = book.tasks(state="question")
        assert (task.text, task.tags, task.question.text) == (
            "Count the stock",
            [],
            "Which warehouse?",
        )
    assert take(shop, "project.json", text_of("project.json")).revision is None
    shop.undo(5)
    assert not shop.tasks(state="question")


def test_a_backup_of_its_format_is_restored_with_uids_and_its_history_undoes(machine):
    book = machine.open()
    book.restore(FILES / "book.json")
    assert [task.id for task in book.tasks(state="question")] == ["t11"]
    rows = json.loads(export(book))
    assert all(row["uid"] for row in (*rows["lists"], *rows["notes"]))
    book.undo(book.undo(3).revision)
    assert all(row["uid"] for row in json.loads(export(book))["lists"])
    assert len(book.tasks(list="Party")) == 2


def test_the_tag_is_an_ordinary_one_in_a_later_format(laptop):
    first, second = (laptop.open(project=name) for name in ("first", "second"))
    first.add({"text": "Paint", "tags": ["needs-person"]})
    take(second, "first.json", export(first, project="first"))
    assert [(task.tags, task.question) for task in second.tasks()] == [(["needs-person"], None)]
