"""Plans that are alike are not one plan, and items that are alike are not one item."""

import json

import pytest

from tests.support.books import export, one, take
from tests.support.machine import Machine

TEMPLATE = """\
# Tasks
## Setup
- [ ] T001 Create the project structure
- [ ] T002 Install the dependencies
- [ ] T003 Configure the linter
## Core
- [ ] T004 Create the {0} model in src/models
- [ ] T005 Implement the {0} service in src/services
- [ ] T006 Add validation and error handling for {0}
## Polish
- [ ] T007 Update the docs
- [ ] T008 Clean up
- [ ] T009 Run the quickstart
"""
USERS, ORDERS = TEMPLATE.format("User"), TEMPLATE.format("Order")
NEW_SOURCE = "Taken for a new source. If it is an earlier one, undo this and add --source"
DOORS = {
    "pipe": ("", ""),
    "drop": ("tasks.md", "tasks.md"),
    "moved": ("/gone/tasks.md", "/specs/tasks.md"),
    "renamed": ("/specs/first.md", "/specs/second.md"),
}


def boxes(*texts):
    return "".join(f"- [x] {text[1:]}\n" if text[0] == "+" else f"- [ ] {text}\n" for text in texts)


def ticked(plan, item_id):
    return plan.replace(f"[ ] {item_id}", f"[x] {item_id}")


def counts(result):
    return result.tasks, result.updated


@pytest.fixture
def book(laptop):
    return laptop.open()


@pytest.mark.parametrize("door", DOORS)
@pytest.mark.parametrize("second", [ORDERS, USERS.replace("# Tasks", "# Tasks of the app")])
def test_two_plans_from_one_template_stay_apart(book, door, second):
    first_name, second_name = DOORS[door]
    take(book, first_name, USERS)
    result = take(book, second_name, second)
    assert counts(result) == (9, 0)
    assert result.remarks[NEW_SOURCE] == [f'"{first_name or "-"}"']
    for name, plan, task_id in ((first_name, USERS, "t1"), (second_name, second, "t10")):
        result = take(book, name, ticked(plan, "T001"))
        assert [each.id for each in result.differences] == [task_id]


@pytest.mark.parametrize("door", DOORS)
def test_an_edited_plan_is_known_however_it_comes(book, door):
    first_name, second_name = DOORS[door]
    take(book, first_name, ticked(ticked(USERS, "T001"), "T002"))
    plan = ticked(USERS, "T001").replace("Clean up", "Tidy").replace("docs", "docs and the site")
    plan = plan.replace("- [ ] T003 Configure the linter\n", "") + "- [ ] T010 Rest\n"
    assert counts(take(book, second_name, plan))[0] == 1


def test_the_summarys_advice_joins_a_file_to_its_source(book):
    take(book, "", USERS)
    book.undo(take(book, "", ORDERS).revision)
    assert counts(take(book, "", ORDERS, source="-")) == (0, 3)


def test_a_file_is_not_one_that_is_still_in_another_folder(laptop, book):
    files = {"one/tasks.md": USERS, "two/tasks.md": ticked(USERS, "T001")}
    files["one/tasks (1).md"] = ticked(USERS, "T002")
    results = []
    for name, plan in files.items():
        (path := laptop.home / name).parent.mkdir(exist_ok=True)
        path.write_text(plan)
        results.append(counts(book.import_file(path)))
    assert results == [(9, 0), (9, 0), (0, 1)]


def test_a_file_is_the_same_in_another_clone_only(laptop, book):
    origins = {"shop": "shop", "clone": "shop", "blog": "blog"}
    results = []
    for number, (name, origin) in enumerate(origins.items(), 1):
        path = laptop.repository(name, f"https://example.com/acme/{origin}.git") / "tasks.md"
        path.write_text(ticked(boxes("T001 Dig", "T002 Plant", "T003 Water"), f"T00{number}"))
        results.append(counts(book.import_file(path)))
    assert results == [(3, 0), (0, 2), (3, 0)]


@pytest.mark.parametrize("names", [("", ""), ("/gone/login.md", "/cart.md"), ("/a.md", "/a.md")])
def test_the_next_plan_reopens_nothing_of_a_finished_one(book, names):
    take(book, names[0], boxes("+Add the login", "+Write tests", "+Update docs"))
    assert counts(take(book, names[1], boxes("Fix the cart", "Write tests", "Update docs"))) == (
        3,
        0,
    )


def test_two_sheets_with_numbered_rows_stay_apart(book):
    rows = "ID,Title\n1,Book venue\n2,{}\n3,Send invitations\n"
    take(book, "party.csv", rows.format("Order cake"))
    assert counts(take(book, "wedding.csv", rows.format("Hire band"))) == (3, 0)


def test_a_source_keeps_the_name_that_it_was_given(book):
    take(book, "/plan.md", USERS, source="users")
    assert counts(take(book, "/plan.md", ticked(USERS, "T001"))) == (0, 1)
    assert take(book, "/plan.md", ticked(USERS, "T001"), source="users").revision is None


def test_a_finished_items_id_may_be_given_to_other_work(book):
    take(book, "/plan.md", boxes("T001 Dig", "T002 Plant", "+T003 Water"))
    assert counts(take(book, "/plan.md", boxes("T001 Dig", "T002 Plant", "T003 Sell"))) == (1, 0)


def test_twins_are_told_apart_by_their_neighbours(book):
    take(book, "/plan.md", boxes("Parse", "+Test", "Print", "Test"))
    again = boxes("Read", "Test", "Parse", "+Test", "Print", "Test")
    assert counts(take(book, "/plan.md", again)) == (2, 0)


def test_twins_are_not_swapped_by_a_move_here(book):
    plan = boxes("+Test", "Test")
    take(book, "/plan.md", plan)
    assert one(book, "move", "t2", before="t1").ok
    assert counts(take(book, "/plan.md", boxes("+Test", "+Test"))) == (0, 1)
    assert book.tasks() == []


def test_twins_keep_their_steps_when_the_file_is_numbered_again(book):
    take(book, "/plan.md", "## A\n- [ ] T001 Test\n## B\n- [ ] T002 Test\n")
    take(book, "/plan.md", "## A\n- [ ] T001 Dig\n- [ ] T002 Test\n## B\n- [ ] T003 Test\n")
    assert [(t.id, t.group) for t in book.tasks()] == [("t3", "A"), ("t1", "A"), ("t2", "B")]


def test_subtasks_keep_their_parents_when_the_file_is_numbered_again(book):
    def plan(*titles):
        subtasks = [{"id": 1, "title": "Write tests"}]
        tasks = [{"id": n, "title": each, "subtasks": subtasks} for n, each in enumerate(titles, 1)]
        return json.dumps({"master": {"tasks": tasks}})

    take(book, "/tasks.json", plan("Login", "Deploy"))
    take(book, "/tasks.json", plan("Database", "Login", "Deploy"))
    parents = {task.id: task.parent for task in book.tasks() if task.parent}
    assert parents == {"t2": "t1", "t4": "t3", "t6": "t5"}


def test_a_deleted_item_stays_out_under_another_id_and_leaves_its_id_free(book):
    take(book, "/plan.md", boxes("T001 Dig", "T002 Hide the key", "T003 Plant"))
    one(book, "remove", "t2", permanent=True)
    take(book, "/plan.md", boxes("T001 Dig", "T002 Weed", "T003 Hide the key", "T004 Plant"))
    assert [task.text for task in book.tasks()] == ["T001 Dig", "T002 Weed", "T004 Plant"]
    assert "Hide" not in export(book)


def test_a_deleted_plan_keeps_no_other_out(book):
    take(book, "/plan.md", boxes("T001 Dig", "T002 Plant"))
    book.update_many(["t1", "t2"], {"op": "remove", "permanent": True})
    assert take(book, "/plan.md", boxes("T001 Draw", "T002 Print")).tasks == 2


def test_a_sibling_plan_adopts_nothing_that_it_would_overwrite(laptop, tmp_path_factory):
    folder = tmp_path_factory.mktemp("other")
    other = laptop.enter_context(Machine(folder, str(folder / "book.db"))).open(project="shop")
    take(other, "tasks.md", ticked(USERS, "T001"))
    book = laptop.open(project="shop")
    take(book, "duebook.json", export(other, project="shop"))
    assert counts(take(book, "/orders/tasks.md", ORDERS)) == (9, 0)
    assert counts(take(book, "/users/plan.md", ticked(USERS, "T001"))) == (0, 0)


def test_a_conflicts_note_names_no_folder(book):
    take(book, "/private/plan.md", USERS)
    one(book, "edit", "t8", text="Sweep")
    take(book, "", USERS.replace("Clean up", "Tidy"), source="/private/plan.md")
    (note,) = book.tasks(ids=["t8"])[0].notes
    assert note.text == "The title was changed both here and in plan.md, which has:\n\nT008 Tidy"
