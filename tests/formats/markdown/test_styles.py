"""Whole plans, in the styles of the tools and agents that write them."""

import pytest

from tests.formats.markdown.helpers import read, ready, remark, shape
from tests.support.books import take

OVERVIEW = "# Roadmap\n## Phases\n- [x] **Phase 1: Dig** - deep\n- [ ] **Phase 2: Sow**\n"


def titles(text):
    return [entry.text for entry in read(text).entries]


def test_a_roadmap_gives_each_phase_once_and_offers_its_first_open_plan(laptop):
    book = laptop.open()
    details = "### Phase 1: Dig\n- [ ] 01-01: Turn\n### Phase 2: Sow\n"
    plans = "- [ ] 02-01: Rake\n- [ ] 02-02: Scatter\n"
    take(book, "ROADMAP.md", f"{OVERVIEW}## Details\n{details}{plans}")
    phases = [task for task in book.tasks(include_done=True) if not task.parent]
    assert [(t.text, t.done) for t in phases] == [("Phase 1: Dig", True), ("Phase 2: Sow", False)]
    assert ready(book) == ["02-01: Rake"]


def test_an_overview_of_phases_that_hold_tasks_is_named_and_not_taken():
    plan = read(OVERVIEW + "## Phase 1: Dig\n- [x] T001 Turn\n## Phase 2: Sow\n- [ ] T002 Rake")
    assert [entry.text for entry in plan.entries] == ["T001 Turn", "T002 Rake"]
    assert len(remark(plan, "Not taken as a task")) == 2


def test_a_box_stands_for_no_phase_that_heads_several_sections():
    weeks = "".join(f"## Week {n}: {part}\n- [ ] {part}\n" for n in (1, 2) for part in "AB")
    sign_off = "## Sign-off\n- [ ] Week 1\n- [ ] Week 2"
    assert titles(weeks + sign_off) == [*"ABAB", "Week 1", "Week 2"]


@pytest.mark.parametrize("gate", ["Final quality gate", "Release readiness", "Sign-off"])
def test_a_closing_gate_is_not_offered_beside_the_work(gate):
    assert titles(f"## Task 1: Dig\n## {gate}\n- [ ] All is dug") == ["Task 1: Dig"]


@pytest.mark.parametrize(
    ("stated", "awaited"),
    [
        ("Phases 2 and 3 nearly complete.", "23"),
        ("The core (Phases 1-3).", "123"),
        ("Phase 1. In parallel with Phases 2 and 3", "1"),
    ],
)
def test_a_phase_waits_for_each_that_it_names(stated, awaited):
    plan = "".join(f"## Phase {n}\nDependencies: none\n" for n in (1, 2, 3))
    plan += f"## Phase 4\nDependencies: {stated}"
    assert shape(plan)[3] == ("Phase 4", None, [f"Phase {n}" for n in awaited])


def test_tasks_in_tags():
    plan = (
        '<tasks>\n\n<task type="auto">\n  <name>Task 1: Dig</name>\n  <action>\n## How\n- Deep\n'
        '  </action>\n</task>\n\n<task type="checkpoint:human-verify">\nLook.\n</task>\n</tasks>\n'
        "\n<verification>\n- [ ] It is dug\n</verification>\n"
    )
    assert shape(plan) == [
        ("Task 1: Dig", None, []),
        ("Task 2: checkpoint:human-verify", None, ["Task 1: Dig"]),
    ]
    assert "## How\n- Deep" in read(plan).entries[0].description
    assert titles(f"- [ ] Explain\n```\n{plan}```") == ["Explain"]


def test_cursors_closing_todos_are_not_doubled_by_its_prose():
    plan = "# Plan\n## Step 1: Dig\nDeep.\n## Step 2: Sow\nThin.\n### To-dos\n- [ ] Dig\n- [ ] Sow"
    assert titles(plan) == ["Dig", "Sow"]


def test_a_story_gives_its_tasks_and_names_its_criteria():
    plan = read(
        "# Story 1.2\n## Acceptance Criteria\n- [ ] It grows\n## Tasks / Subtasks\n- [ ] Dig\n"
        "### Testing\n- [ ] Probe\n## QA Results\n### Improvements Checklist\n- [x] Tidied"
    )
    assert [entry.text for entry in plan.entries] == ["Dig", "Probe"]
    assert len(remark(plan, "Not taken as a task")) == 2


@pytest.mark.parametrize("checks", ["## Verification", "## Manual testing", "**Smoke test:**"])
@pytest.mark.parametrize(
    "work",
    [
        "## Changes\n### Dig\n- Deep\n### Sow\n- Thin",
        "## Phase 1\n### 1.1 Dig\n- Deep\n## Phase 2\n### 2.1 Sow\n- Thin",
    ],
)
def test_a_plan_whose_only_boxes_check_it_gives_its_work(work, checks):
    plan = read(f"# Plan\n## Context\n- Bare\n{work}\n## End\n{checks}\n- [ ] It grows")
    assert [entry.text[-3:] for entry in plan.entries] == ["Dig", "Sow"]
    assert plan.guessed
    assert len(remark(plan, "Not taken as a task")) == 1


@pytest.mark.parametrize("marker", ["", "### "])
def test_numbered_steps_go_in_order(marker):
    steps = f"{marker}1. Dig\n   Deep.\n{marker}2. Sow\n   Thin.\n"
    dig, sow = read(f"# Plan\n## Implementation steps\n{steps}## Files\n- bed.py").entries
    assert sow.after == [dig.key]


def test_the_lists_of_phases_outrank_those_of_the_design():
    plan = "# Plan\n## Colours\n- Green\n## Session 1\n- Dig\n## Session 2\n- Sow"
    assert titles(plan) == ["Dig", "Sow"]


def test_a_table_that_tracks_phases_outranks_numbered_chapters():
    table = "| Phase | Status |\n|-|-|\n| Dig | complete |\n| Sow | not started |"
    plan = read(f"# Plan\n## 1. Mission\nFood.\n## 2. Progress\n{table}")
    assert [(entry.text, entry.done) for entry in plan.entries] == [("Dig", True), ("Sow", False)]


@pytest.mark.parametrize("status", ["DONE", "DONE:", "[DONE]", "[Completed]"])
def test_a_status_before_a_heading_does_not_hide_the_task(status):
    plan = read(f"## {status} Task 1: Dig\n## Task 2: Sow")
    assert [entry.done for entry in plan.entries] == [True, False]


@pytest.mark.parametrize(
    "held",
    [
        "- [ ] BLOCKED: Sow",
        "- [ ] Sow. BLOCKED: no seed",
        "- [ ] ⏸ Sow",
        "- [ ] ~~Sow~~ (not needed)",
        "## Later\n- [ ] Sow",
        "## Waiting\n- [ ] Sow",
        "## Out of scope\n- [ ] Sow",
    ],
)
def test_more_ways_to_hold_a_box_back(laptop, held):
    book = laptop.open()
    take(book, "TODO.md", f"- [ ] Show BLOCKED users\n{held}")
    assert ready(book) == ["Show BLOCKED users"]


def test_open_work_without_boxes_is_named():
    plan = read("# TODO\n- Sow\n\n## Done\n- [x] Dig")
    assert remark(plan, "Not taken as a task") == ['"Sow" (line 2)']


def test_a_status_column_is_read_in_russian_and_an_unknown_sign_is_named():
    plan = read("| Задача | Статус |\n|-|-|\n| Копать | Готово |\n| Сеять | 🟣 |")
    assert [entry.done for entry in plan.entries] == [True, False]
    assert remark(plan, "Taken as open") == ['"🟣" (line 4)']
