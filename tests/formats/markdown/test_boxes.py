import pytest

from duebook.common.errors import Refusal
from duebook.formats.registry import read_file
from tests.formats.markdown.helpers import read, remark
from tests.support.books import take
from tests.support.databases import on_sqlite

PLAN = """\
---
tags:
  - not a task
---
# Shop

Why we do it.

## Build ✅

- [ ] 1. Checkout
- [x] 1.1 Basket
  Keep it in the session.
  ```
  - [ ] only an example
  ```
- [-] 1.2 Payment
<!--
- [ ] commented out
-->

Ship
----

* [ ] T001 Announce (depends on T002)
\t* [X] Write the post
* [-] Print flyers
* [ ] T002 Deploy
"""


@on_sqlite
def test_a_plan_comes_in_once_as_one_revision(machine, book):
    (machine.home / "plan.md").write_text(PLAN, "utf-8")
    assert "Would import 7 tasks" in machine.run("import", "plan.md", "--list", "Shop", "--dry-run")
    assert len(book.lists()) == 3
    assert not book.log()
    summary = machine.run("import", "plan.md", "--list", "Shop")
    assert 'Imported 7 tasks (2 done, 1 archived), 1 dependency link into "Shop".' in summary
    assert "under no task: line 7." in summary
    tasks = book.tasks(include_done=True)
    assert [(t.id, t.group, t.text, t.done, t.parent, t.after) for t in tasks] == [
        ("t1", "Build ✅", "1. Checkout", False, None, []),
        ("t2", "Build ✅", "1.1 Basket", True, "t1", []),
        ("t3", "Build ✅", "1.2 Payment", False, "t1", []),
        ("t4", "Ship", "T001 Announce (depends on T002)", False, None, ["t7"]),
        ("t5", "Ship", "Write the post", True, "t4", []),
        ("t7", "Ship", "T002 Deploy", False, None, []),
    ]
    assert tasks[1].description == "Keep it in the session.\n```\n- [ ] only an example\n```"
    assert "Nothing new" in machine.run("import", "-", "--format", "markdown", stdin=PLAN)
    again = machine.json("import", "-", "--format", "markdown", stdin=PLAN.replace(" ✅", ""))
    assert (again["tasks"], book.tasks()[0].group) == (0, "Build")
    machine.run("undo")
    machine.run("undo")
    assert not book.tasks(include_done=True)
    assert len(book.lists()) == 3


def test_a_list_without_checkboxes_is_a_plan():
    entries = read_file("TODO.md", b"# Soon\n1. Paint\n   - two coats\n2. Dry\n").entries
    assert [(e.group, e.text, e.description) for e in entries] == [
        ("Soon", "Paint", "- two coats"),
        ("Soon", "Dry", ""),
    ]


def test_no_break_spaces_from_a_web_page_still_make_a_checkbox():
    entries = read_file("plan.md", "- [x] One\n-\xa0[\xa0]\xa0Two".encode()).entries
    assert [(e.text, e.done, e.extra) for e in entries] == [("One", True, {}), ("Two", False, {})]


def test_other_marks_make_tasks_and_a_heading_keeps_its_sharp():
    plan = "## In C# ##\n- [>] a\n- [✔️] b\n## In F#\n- [  ] c\n- [ x] d\n- [1] a footnote"
    assert [(e.group, e.text, e.done) for e in read_file("plan.md", plan.encode()).entries] == [
        ("In C#", "a", False),
        ("In C#", "b", True),
        ("In F#", "c", False),
        ("In F#", "d", True),
    ]


@pytest.mark.parametrize("opening", ["<!-- later", "```sh"])
def test_what_is_never_closed_does_not_hide_tasks(opening):
    assert len(read_file("plan.md", f"- [ ] One\n{opening}\nls".encode()).entries) == 1
    with pytest.raises(Refusal, match=r"line 2, .* never closed"):
        read_file("plan.md", f"- [ ] One\n{opening}\n- [ ] Two".encode())


def test_a_label_above_checkboxes_is_a_step():
    plan = "**One:**\n- [ ] a\n\n- Two\n  - [ ] b\n- Three\n\n  - [ ] c\n- [ ] d\n### [x] e\n"
    entries = read_file("plan.md", plan.encode()).entries
    assert [(e.group, e.text, e.description.strip(), e.parent) for e in entries] == [
        (step, text, "", None)
        for step, text in zip(["One", "Two", "Three", "", ""], "abcde", strict=True)
    ]


def test_a_lone_bold_line_is_no_step():
    assert read_file("plan.md", b"# Ship\n**Test first**\n- [ ] a").entries[0].group == "Ship"


def test_a_list_without_checkboxes_keeps_what_is_done():
    entries = read_file("TODO", "- Paint\n- ✅ Sand\n## Done:\n- Dry".encode()).entries
    assert [entry.done for entry in entries] == [False, True, True]


def test_a_range_of_dependencies_and_numbers_that_are_no_subtasks():
    texts = ["**T008** a", "T009 b", "T010 c", "T011 (depends on T008-T010)", "2 eggs", "2.5 kg"]
    entries = read_file("plan.md", "".join(f"- [ ] {text}\n" for text in texts).encode()).entries
    assert entries[3].after == [entry.key for entry in entries[:3]]
    assert not entries[5].parent


def test_subtasks_with_one_text_are_told_apart_by_their_parents(laptop):
    book, first = laptop.open(), "- [x] Basket\n  - [x] Test it\n"
    take(book, "plan.md", first)
    take(book, "plan.md", f"- [ ] Payment\n  - [ ] Test it\n{first}")
    assert [(t.id, t.parent, t.text) for t in book.tasks()] == [
        ("t3", None, "Payment"),
        ("t4", "t3", "Test it"),
    ]


def test_a_line_belongs_to_the_item_that_it_is_indented_under_until_a_rule():
    plan = "- [ ] Pot\n  - [~] Soak\n    An hour\n  In clay\n\n***\nSigned\nand dated"
    command = read_file("plan.md", plan.encode())
    assert [(e.text, e.description.strip(), e.extra) for e in command.entries] == [
        ("Pot", "In clay", {}),
        ("Soak", "An hour", {"marked": "[~]"}),
    ]
    assert remark(command, "Text left out") == ["lines 7-8"]


def test_a_heading_that_repeats_is_named_with_the_one_above():
    plan = "# May\n## Goals\n- [ ] a\n# June\n## Goals\n- [ ] b\n## Extras\n- [ ] ~~c~~"
    assert [(e.group, e.archived) for e in read_file("plan.md", plan.encode()).entries] == [
        ("May / Goals", False),
        ("June / Goals", False),
        ("Extras", True),
    ]


def test_a_number_makes_a_subtask_only_within_its_step():
    plan = "May\n===\n- [ ] 1. Pot\n- [ ] 1.1 Soak\n\nJune\n---\n- [ ] 1.2 Move out"
    assert [(e.group, e.parent) for e in read_file("plan.md", plan.encode()).entries] == [
        ("May", None),
        ("May", "line 3"),
        ("June", None),
    ]


def test_an_item_with_no_checkbox_is_no_step_above_checkboxes_of_its_own_level():
    plan = "# May\n- Clay\n- [ ] Pot\n- Water\n- [ ] Soak"
    assert [entry.group for entry in read_file("plan.md", plan.encode()).entries] == ["May", "May"]


@pytest.mark.parametrize(
    ("box", "state", "is_guess"),
    [
        ("[/] Bake", "ready", False),
        ("[~] Bake", "ready", True),
        ("[-] Bake", "archived", True),
        ("[-] 2.1 Bake", "ready", True),
        ("[>] Bake", "later", True),
        ("[!] Bake", "later", True),
        ("[?] Bake", "question", True),
        ("[*] Bake", "ready", True),
        ("[b] Bake", "ready", True),
        ("[✅] Bake", "done", False),
        ("[BLOCKED] Bake", "later", False),
        ("`[x]` Bake", "done", False),
        ("☑ Bake", "done", False),
        ("[ ] Bake (deferred)", "later", False),
        ("[ ] Bake ✅", "ready", False),
    ],
)
def test_what_each_mark_means(laptop, box, state, is_guess):
    book = laptop.open()
    result = take(book, "plan.md", f"- [ ] Shop\n- {box}")
    _, task = book.tasks(include_done=True) + book.tasks(archived=True)
    assert (task.state, bool(remark(result, "Guessed"))) == (state, is_guess)


@pytest.mark.parametrize(
    "legend",
    [
        "## Legend\n- [-] In progress\n- [~] Review (by Ann)\n- `[>]` Racing\n- [x] Done",
        "Marks: `[-]` in progress, `[~]` in review, `[>]` next",
        "| Mark | Meaning |\n|-|-|\n| `[-]` | Started |\n| `[~]` | Review |\n| [>] | Open |",
    ],
)
def test_the_legend_says_what_marks_mean_and_is_no_task(legend):
    plan = read(f"{legend}\n## Work\n- [-] a\n- [~] b\n- [>] c")
    assert [(e.text, e.archived, e.in_review, e.start) for e in plan.entries] == [
        ("a", False, False, None),
        ("b", False, True, None),
        ("c", False, False, None),
    ]
    assert not remark(plan, "Guessed")


def test_a_heading_puts_its_boxes_off():
    plan = read("## Testing\n- [ ] a\n## Someday\n- [ ] b\n## Done\n- [ ] c")
    assert [(bool(e.start), e.in_review, e.done) for e in plan.entries] == [
        (False, False, False),
        (True, False, False),
        (False, False, False),
    ]


def test_an_item_that_lacks_its_box_is_named_and_a_remark_on_marks_is_no_task():
    plan = read("- [ ] Shop\n- Bake\n## Notes\n- [P] tasks can run together")
    assert [entry.text for entry in plan.entries] == ["Shop"]
    assert remark(plan, "Not taken") == ['"Bake" (line 2)']


def test_a_first_line_of_fields_sets_them_and_any_other_stays():
    fields = "Due: 2027-05-04; Priority: high; Tags: a, b; Repeats: weekly; Link: https://a.example"
    first, second = read(f"- [ ] Pot\n  {fields}\n  In clay\n- [ ] Soak\n  Start: gently").entries
    assert (first.due, first.priority, first.tags) == ("2027-05-04", "high", ["a", "b"])
    assert (first.recurrence, first.url, first.description) == (
        "weekly",
        "https://a.example",
        "In clay",
    )
    assert (second.start, second.description) == (None, "Start: gently")


def test_identities_never_change():
    """Stored uids are made from them."""
    plan = (
        "# Plan\n### Task 1: Bake\n**One:**\n- [ ] T001 a\n  - [ ] b\n\n**Two:**\n- [ ] c\n## [x] d"
    )
    assert [entry.identity for entry in read(plan).entries[1:]] == [
        "42f113dd89a3013ca8de940f2c54c9d6",
        "6c9fd5bdacf4c31f1c0f65bbb34189d3",
        "280ee157b8842c5894452204896db8f3",
        "68ee220fa70661825c2eff27733537d5",
    ]
