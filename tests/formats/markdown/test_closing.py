"""A task that is wrongly done or dropped leaves the backlog unseen, so doubt keeps it open."""

import pytest

from duebook.book.transfer.reasons import Reason
from duebook.formats.registry import read_file
from tests.formats.markdown.helpers import read

IN_DOUBT = [
    "80% done",
    "3/5 done",
    "Done?",
    "Cancelled?",
    "Done (50%)",
    "Implemented, not tested",
    "✅ Done except for the blobs",
    "Complete by Friday",
    "Fixed in staging, pending prod",
    "Complete rewrite needed",
    "Duplicate check",
    "Complete: 50%",
    "Done: 3 of 5",
    "Done (3/5)",
    "Done: 3/5 subtasks",
    "Done - 2 left",
    "Implemented, untested",
    "Implemented, to be tested",
    "Done, tests failing",
    "Merged, then reverted",
    "Done (blocked on QA)",
    "Done: no",
    "Complete after the review",
    "Complete by March 5",
]
CLOSED = [
    "100% done",
    "5/5 done",
    "Done: 5 of 5",
    "Done (5/5)",
    "Done (3/5/2027)",
    "Done, on 3/5",
    "Done, 0 left",
    "Done, 0 tests failing",
    "Done (no changes)",
    "Done: reverted the migration",
    "Done (95% coverage)",
    "Done: by Ann",
    "Done, on Monday",
    "Cancelled (not needed)",
    "Closed: not planned",
    "Resolved - Not a Bug",
    "Complete - nothing remaining",
    "12/03 done",
]


def open_tasks(text):
    return [entry.text for entry in read(text).entries if entry.is_open]


@pytest.mark.parametrize("status", IN_DOUBT + CLOSED)
@pytest.mark.parametrize(
    ("name", "layout"),
    [
        ("a.md", "| Task | Status |\n|---|---|\n| Dig the bed | {} |\n"),
        ("a.md", "## Task 1: Dig the bed\n**Status:** {}\n"),
        ("a.csv", 'Task,Status\nDig the bed,"{}"\n'),
    ],
)
def test_a_status_that_is_taken_back_closes_nothing_and_is_named(name, layout, status):
    plan = read_file(name, layout.format(status).encode())
    (entry,) = plan.entries
    assert entry.is_open == (Reason.STATUS_OPEN in plan.remarks) == (status in IN_DOUBT)


@pytest.mark.parametrize(
    "task",
    [
        "Dig (80% complete)",
        "Dig (completed: the bed; remaining: the path)",
        "Hide **cancelled** meetings",
        "Add the [Completed] tab",
        "Support `[x]`",
        "Phase 4 ✅ mostly",
        "✅ Partially complete",
        "Show ✅ next to synced notes",
        "Badge the orders (cancelled, refunded)",
        "Add the column\n- status: done | pending | failed",
        "Take the webhook\nIts payload looks like:\n\nStatus: completed",
        "Build the page\n**Prerequisites:**\n- [x] Design approved",
    ],
)
def test_words_about_the_work_do_not_close_it(task):
    assert len(open_tasks(f"## Task 1: {task}\n")) == 1


@pytest.mark.parametrize(
    "title", ["Dig ✅ merged", "✅ dig", "Dig (done, in May)", "Dig (dropped)"]
)
def test_words_beside_a_title_close_it(title):
    assert open_tasks(f"## Task 1: {title}\n") == []


def test_a_task_that_is_dropped_for_its_last_word_is_named():
    plan = read("- [ ] Add the state - cancelled\n")
    assert plan.remarks == {
        Reason.MARK_GUESSED: ['"Add the state - cancelled" as cancelled (line 1)']
    }


@pytest.mark.parametrize(
    "task",
    [
        "✅ Retry when offline",
        "Dig (done, tested)",
        "Dig ✅ by Ann",
        "Dig\nStatus: Completed successfully",
        "Dig\nStatus: Completed Jan 4",
        "Dig\nStatus: Merged to main",
    ],
)
def test_the_title_or_the_particulars_after_a_status_do_not_take_it_back(task):
    assert open_tasks(f"## Task 1: {task}\n") == []


def test_a_done_heading_leaves_an_empty_box_open_if_others_are_ticked():
    plan = "## Task 1: Fix it\nStatus: done\n- [{}] Reproduce\n- [ ] Test\n"
    assert open_tasks(plan.format("x")) == ["Test"]
    assert open_tasks(plan.format(" ")) == []


def test_a_heading_whose_status_is_not_known_is_a_task_like_its_neighbours():
    plan = "## Dig\nStatus: done\n## Sow\nStatus: open\n## Water\nStatus: done?\n"
    assert open_tasks(plan) == ["Sow", "Water"]


def test_a_task_keeps_the_words_below_its_box_and_those_after_a_rule_in_it():
    first, second = read("- [ ]\n  Dig\n- [ ] Sow\n\n  Deep.\n\n  ---\n\n  Then water.\n").entries
    assert (first.text, second.description) == ("Dig", "Deep.\n\n---\n\nThen water.")


def test_the_numbered_parts_of_an_approach_are_its_tasks():
    plan = "# Plan\n## Approach\n### 1. Dig\n- Deep\n### 2. Sow\n- Thinly\n"
    assert open_tasks(plan) == ["1. Dig", "2. Sow"]
