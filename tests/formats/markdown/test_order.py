"""Phases, numbers and parallel tasks."""

import pytest

from tests.formats.markdown.helpers import read, ready, remark, shape
from tests.support.books import take
from tests.support.databases import on_sqlite

PHASES = """\
## Phase 2: Foundational (Blocking Prerequisites)

- [ ] T001 Create the users table

**Checkpoint**: no story starts before this

## Phase 3: User Story 1 - Sign in (Priority: P1)

### Implementation for User Story 1

- [ ] T002 [US1] Query the users table
"""


def boxes(*titles):
    return "".join(f"- {title}\n" if title[0] == "[" else f"- [ ] {title}\n" for title in titles)


def waits(plan):
    """What each task waits for, by the first word of their titles."""
    return {
        title.split()[0]: [each.split()[0] for each in after] for title, _, after in shape(plan)
    }


@on_sqlite
def test_phases_go_in_order_under_their_titles(machine, book):
    result = take(book, "tasks.md", PHASES)
    first, second = book.tasks()
    assert (first.group, first.description) == (
        "Phase 2: Foundational (Blocking Prerequisites)",
        "",
    )
    assert second.group == "Phase 3: User Story 1 - Sign in (Priority: P1)"
    assert second.description == "Section: Implementation for User Story 1"
    assert ready(book) == ["T001 Create the users table"]
    assert remark(result, "Text left out") == ["line 5"]


@pytest.mark.parametrize(
    ("first", "second", "in_order"),
    [
        ("## Milestone 1\n- [ ] a", "## Milestone 2\n- [ ] b", True),
        ("## 阶段 1: 设置\n- [ ] a", "## 第二阶段\n- [ ] b", True),
        ("**Phase A**\n- [ ] a", "**Phase B**\n- [ ] b", True),
        ("## 1. Build\n- [ ] 1.1 a", "## 2. Ship\n- [ ] 2.1 b", True),
        ("## 1. Kitchen\n- [ ] a", "## 2. Garden\n- [ ] b", False),
        ("## Build\n- [ ] a", "## Ship\n- [ ] b", False),
        ("## Sprint 9\n- [ ] a", "## Sprint 8\n- [ ] b", False),
        ("## Phase 1\n- [ ] T1 a (depends on T2)", "## Phase 2\n- [ ] T2 b", False),
    ],
)
def test_which_steps_are_in_order(first, second, in_order):
    assert read(f"{first}\n\n{second}").steps_in_order == in_order


def test_parallel_tasks_go_together_between_the_others():
    plan = boxes("T1 a", "T2 [P] b", "T3 [P] c", "T4 d", "T5 e")
    assert waits(plan) == {"T1": [], "T2": ["T1"], "T3": ["T1"], "T4": ["T2", "T3"], "T5": ["T4"]}


def test_nothing_waits_for_an_optional_task_and_a_started_one_waits_for_nothing():
    plan = boxes("1. a", "1.1 b", "[ ]* 1.2 c", "1.3 d", "2. e", "[-] 3. f")
    assert waits(plan) == {
        "1.": [],
        "1.1": [],
        "1.2": ["1.1"],
        "1.3": ["1.1"],
        "2.": ["1."],
        "3.": [],
    }
    assert [entry.source_id for entry in read(plan).entries] == ["1", "1.1", "1.2", "1.3", "2", "3"]


def test_an_ordered_list_is_in_order_and_a_backlog_is_not():
    assert waits("1. [ ] a\n2. [ ] b") == {"a": [], "b": ["a"]}
    plan = boxes("BUG-1 a", "BUG-2 b", "UTF-8 c")
    assert waits(plan) == {"BUG-1": [], "BUG-2": [], "UTF-8": []}
    assert [entry.source_id for entry in read(plan).entries] == ["BUG-1", "BUG-2", ""]


def test_dependencies_may_stand_anywhere():
    plan = boxes("a #T1", "b (depends: #T1) #T2", "c #T3\n  - _Depends: T2_", "d #T4")
    plan += "## Dependencies\n- T4 depends on T1 and T3"
    assert waits(plan) == {"a": [], "b": ["a"], "c": ["b"], "d": ["a", "c"]}


def test_a_table_may_give_the_dependencies_of_headings():
    plan = (
        "## T1 a\n## T2 b\n## T3 c\n## Order\n| Task | Depends on |\n|-|-|\n| T2 | - |\n| T3 | T1 |"
    )
    assert waits(plan) == {"T1": [], "T2": [], "T3": ["T1"]}


def test_a_plan_that_counts_anew_in_each_phase_has_distinct_ids():
    phase = boxes("Task 1: a", "Task 2: b (after Task 1)")
    entries = read(f"## Phase 1\n{phase}## Phase 2\n{phase}").entries
    assert [entry.source_id for entry in entries] == ["1", "2", "Phase 2 / 1", "Phase 2 / 2"]
    assert entries[3].after == [entries[2].key]
