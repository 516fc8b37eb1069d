import pytest

from tests.formats.markdown.helpers import read, ready, remark, shape
from tests.support.books import take

PLAN = """\
# Tasks

Notes:
- Rows marked P can run together

| ID | Task | Done |
|---|---|---|
| T001 | Add the table | [x] |
| T002 | Add the route | [ ] |
"""


def table(*rows):
    return "\n".join([f"| {rows[0]} |", "|-" * (rows[0].count("|") + 1) + "|", *rows[1:], ""])


def test_the_rows_are_the_tasks():
    plan = read(PLAN)
    assert [(e.source_id, e.text, e.done) for e in plan.entries] == [
        ("T001", "Add the table", True),
        ("T002", "Add the route", False),
    ]
    assert (plan.guessed, list(plan.remarks.values())) == ("", [["lines 3-4"]])


def test_columns_become_fields_and_the_others_are_kept(laptop):
    book = laptop.open()
    plan = table(
        "ID | Title | Status | Depends on | Priority | Owner | Due | Size",
        r"| TASK-oven | Heat a \| b | 🚧 In progress | - | P0 | Ann | 2027-05-04 | XL |",
        "| TASK-bake | Bake it | Blocked | TASK-oven | low | - | | |",
        "| TASK-sell | Sell it | On hold | | | | | |",
        "| TASK-eat | Eat it | Won't do |",
        "| **Total** | four tasks |",
    )
    assert take(book, "plan.md", plan).archived == 1
    oven, bake, sell = book.tasks()
    assert (oven.text, oven.priority, oven.assignee, oven.due) == (
        "Heat a | b",
        "high",
        "Ann",
        "2027-05-04",
    )
    assert "Size: XL" in oven.description
    assert (bake.state, bake.after, sell.state) == ("waiting", [oven.id], "later")
    book.update([{"op": "complete", "task": oven.id}])
    assert ready(book) == ["Bake it"]


@pytest.mark.parametrize(
    "rows",
    [
        ("Task | Description | Completed | Date", "| TASK-001 | Bake it | ✅ | 2027-01-02 |"),
        ("# | Tâche | Statut", "| 1 | Bake it | Terminé |"),
        (" | Task", "| ✅ | Bake it |"),
        ("Task | Notes", "| [x] Bake it | soon |"),
        ("Story | Title | State", "| **US-1** | Bake it | `done` |"),
        ("任务 | 状态", "| Bake it | 已完成 |"),
    ],
)
def test_the_ways_to_lay_out_a_table(rows):
    assert [(e.text, e.done) for e in read(table(*rows)).entries] == [("Bake it", True)]


@pytest.mark.parametrize(
    "rows",
    [
        ("Phase | Tasks | Status", "| Set up | T001-T004 | Done |"),
        ("File | Action | Why", "| a.py | Modify | It is wrong |"),
        ("Symbol | Status", "| `Todo` | Not started |"),
        ("Name | Description", "| port | Where it listens |"),
    ],
)
def test_other_tables_are_no_tasks(rows):
    assert not read(table(*rows)).entries


def test_a_table_that_does_not_say_tasks_is_a_guess_or_is_named():
    features = table("Feature | Status", "| Dark theme | Planned |")
    assert "guessed" in read(features).guessed
    plan = read(f"{features}\n- [ ] Bake")
    assert [entry.text for entry in plan.entries] == ["Bake"]
    assert remark(plan, "Not taken") == ['"Dark theme | Planned |" (line 3)']


def test_numbers_make_subtasks_and_a_column_makes_phases():
    plan = table(
        "# | Phase | Task | Deps",
        "| 1 | 1 | Bake it | |",
        "| 1.1 | 1 | Knead it | |",
        "| 2 | 2 | Sell it | 1 |",
    )
    assert shape(plan) == [
        ("Bake it", None, []),
        ("Knead it", "Bake it", []),
        ("Sell it", None, ["Bake it"]),
    ]
    assert [entry.group for entry in read(plan).entries] == ["Phase 1", "Phase 1", "Phase 2"]
    assert read(plan).steps_in_order


def test_every_table_with_ids_is_taken_and_what_it_waits_for_is_linked_or_named():
    plan = table("ID | Task | Status | Notes", "| OV-1 | Heat it | To do | |")
    plan += "## Soon\n" + table(
        "ID | Task | Notes", "| BK-1 | Bake it | Depends on OV-1 + FL-2. Unlike BK-0. |"
    )
    plan += "## Completed tasks\n" + table("ID | Task", "| BK-0 | Shop for it |")
    assert shape(plan)[1] == ("Bake it", None, ["Heat it", "FL-2"])
    assert [entry.done for entry in read(plan).entries] == [False, False, True]


@pytest.mark.parametrize(
    ("header", "first", "is_done"),
    [("Task", "Task 1", True), ("Task", "1", True), ("Requirement", "1", False)],
)
def test_a_table_of_ids_gives_their_status(header, first, is_done):
    plan = table(f"{header} | Status", f"| {first} | Done |") + "## Task 1: Bake\n## Task 2: Sell"
    assert [entry.done for entry in read(plan).entries] == [is_done, False]


def test_a_row_that_was_copied_in_colour_keeps_its_columns():
    (entry,) = read(table("# | Task | Status", "\x1b[32m| 1 | Dig the bed | Done |\x1b[0m")).entries
    assert (entry.text, entry.done) == ("Dig the bed", True)
