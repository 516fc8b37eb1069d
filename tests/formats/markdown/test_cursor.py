import pytest

from duebook.common.errors import Refusal
from tests.formats.markdown.helpers import read, ready, remark, shape
from tests.support.books import take

PLAN = """\
---
name: Dark theme
overview: Add a dark theme.
todos:
  - id: tokens
    content: Define the colour tokens
    status: completed
  - id: toggle
    content: Add the theme switch
    status: pending
    dependencies:
      - tokens
isProject: false
---

# Dark theme

## Background

- The app has one stylesheet
- [ ] Users asked for this twice
"""


def with_todos(*todos):
    return "---\nname: Plan: two\ntodos:\n" + "".join(f"  - {todo}\n" for todo in todos) + "---\n"


def test_the_todos_are_the_tasks_and_the_body_is_not(laptop):
    book = laptop.open()
    result = take(book, "theme.plan.md", PLAN)
    assert [(t.text, t.done, t.after) for t in book.tasks(include_done=True)] == [
        ("Define the colour tokens", True, []),
        ("Add the theme switch", False, ["t1"]),
    ]
    assert remark(result, "Not taken") == ['"[ ] Users asked for this twice" (line 21)']
    assert not result.guessed
    assert [(e.source_id, e.where) for e in read(PLAN).entries] == [
        ("tokens", "line 6"),
        ("toggle", "line 9"),
    ]


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("Phase 0: set up", "Phase 0: set up"),
        ("Fix #12 and Ann's bug", "Fix #12 and Ann's bug"),
        ("`run` takes [a, b]", "`run` takes [a, b]"),
        ('"Save" does nothing', '"Save" does nothing'),
        ('"Quoted: \\"whole\\""', 'Quoted: "whole"'),
        ("Goes on\n      below: here", "Goes on below: here"),
        ('"Goes on\n      below"', "Goes on below"),
        (">-\n      Folded\n      text", "Folded text"),
    ],
)
def test_content_is_read_as_it_was_meant(written, meant):
    (entry,) = read(with_todos(f"id: a\n    content: {written}\n    status: completed")).entries
    assert (entry.text, entry.done) == (meant, True)


def test_each_status_means_what_it_does_in_cursor(laptop):
    statuses = ["pending", "in_progress", "in-progress", "completed", "cancelled", "blocked", "odd"]
    book = laptop.open()
    plan = with_todos(*(f"content: {each}\n    status: {each}" for each in statuses))
    result = take(book, "plan.md", plan)
    assert ready(book) == ["pending", "in_progress", "in-progress", "odd"]
    assert (result.done, result.archived) == (1, 1)
    assert remark(result, "Taken as open") == ['"odd" (line 16)']


def test_phases_are_steps_in_order():
    phase = "  - name: {0}\n    todos:\n      - id: {0}\n        content: Do {0}\n"
    plan = read(f"---\ntodos: []\nphases:\n{phase.format('one')}{phase.format('two')}---\n")
    assert [(e.group, e.text) for e in plan.entries] == [("one", "Do one"), ("two", "Do two")]
    assert plan.steps_in_order


def test_with_no_todos_the_body_is_read():
    assert shape("---\nname: a\ntodos: []\n---\n- [ ] Bake") == [("Bake", None, [])]


def test_a_long_plan_may_have_many_lists_in_brackets():
    todos = [f"id: n{n}\n    content: Part {n}\n    dependencies: [n0]" for n in range(1, 150)]
    assert len(read(with_todos(*todos)).entries) == 149


def test_damaged_todos_are_refused_with_their_line():
    with pytest.raises(Refusal, match="line 6, the YAML is broken"):
        read(with_todos("id: a\n    content: Bake\n   status: pending"))
