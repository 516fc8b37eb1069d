"""Plans whose tasks are headings."""

import pytest

from tests.formats.markdown.helpers import read, ready, remark, shape
from tests.support.books import take

WITH_FIELDS = """\
# Tasks

### Task 1: Add the table
- **Files:** `db/schema.sql`
- **Done when:** the migration runs

### Task 2: Add the route
- **Depends on:** Task 1
- **Files:** `api/routes.py`
"""
WITH_STEPS = """\
### Task 1: Add the route

- [ ] **Step 1: Write the failing test**

Run `pytest`.

- [ ] **Step 2: Make it pass**
- [ ] **Step 3: Commit**
"""


def test_a_heading_is_a_task_and_its_bullets_describe_it():
    assert shape(WITH_FIELDS) == [
        ("Task 1: Add the table", None, []),
        ("Task 2: Add the route", None, ["Task 1: Add the table"]),
    ]
    plan = read(WITH_FIELDS)
    assert plan.entries[0].description.startswith("- **Files:** `db/schema.sql`\n- **Done when:**")
    assert [entry.source_id for entry in plan.entries] == ["1", "2"]
    assert (plan.guessed, plan.remarks) == ("", {})


def test_no_break_spaces_from_a_web_page_change_no_structure():
    pasted = shape(WITH_FIELDS.replace("Task ", "Task\xa0").replace("Depends on", "Depends\xa0on"))
    assert [after for _, _, after in pasted] == [[], ["Task\xa01: Add the table"]]


def test_the_steps_of_a_task_are_offered_one_at_a_time(laptop):
    book = laptop.open()
    take(book, "plan.md", WITH_STEPS + WITH_STEPS.replace("1: Add the route", "2: Add the page"))
    done = []
    while offered := ready(book):
        assert len(offered) == 1
        done += offered
        book.update([{"op": "complete", "task": book.next().id}])
    steps = ["**Step 1: Write the failing test**", "**Step 2: Make it pass**", "**Step 3: Commit**"]
    assert done == [*steps, "Task 1: Add the route", *steps, "Task 2: Add the page"]


def test_a_step_is_known_within_its_task():
    entries = read(WITH_STEPS + WITH_STEPS.replace("Task 1", "Task 2")).entries
    assert [entry.source_id for entry in entries[:2] + entries[4:6]] == [
        "1",
        "1 / step 1",
        "2",
        "2 / step 1",
    ]
    assert entries[1].description == "Run `pytest`."


@pytest.mark.parametrize(
    "heading",
    [
        "## Task {}: Bake",
        "#### ✨ Task 2.{} - Bake",
        "### T0{}: Bake",
        "### [TASK-00{}] Bake",
        "### AUTH-{}: Bake",
        "### Tâche {} : Bake",
        "### 任务{}：Bake",
        "**Task {}: Bake**",
        "### Step {}: Bake",
        "### Issue {}: Bake",
        "### [ ] Bake {}",
        "### {}. Bake\n**Status:** Pending",
        "### Bake {}\n- Status: To do",
        "## Stage {}: Bake\n**Goal**: bread\n**Status**: Not Started",
    ],
)
def test_the_ways_to_head_a_task(heading):
    plan = read("# Plan\n" + "".join(f"{heading.format(n)}\n- In the oven\n\n" for n in (1, 2)))
    assert [("Bake" in e.text, "In the oven" in e.description) for e in plan.entries] == [
        (True, True)
    ] * 2
    assert not plan.guessed


@pytest.mark.parametrize(
    "heading",
    ["# TASKS.md: all {}", "## User Story {}", "## Step {}: Bake", "## T00{}-T009", "## Q{} 2027"],
)
def test_headings_that_only_group_boxes(heading):
    plan = "".join(f"{heading.format(n)}\n- [ ] Box {n}\n" for n in (1, 2))
    assert shape(plan) == [("Box 1", None, []), ("Box 2", None, [])]


@pytest.mark.parametrize(
    ("statement", "awaited"),
    [
        ("**Depends on:** Tasks 1 and 2", "12"),
        ("**Dependencies**: Task 1 (the table, not 2), Task 3", "13"),
        ("- Blocked by: 1-3", "123"),
        ("Size: S | Depends: #2", "2"),
        ("**Dependencies:**\n- Task 1\n- [ ] Task 3 is merged\n\n**Files:**\n- 2", "13"),
        ("#### Dependencies\n- Task 2", "2"),
        ("This task depends on Task 1.", "1"),
        ("**Depends on:** None (unlike Task 1)", ""),
        ("**Dependencies:** Node 2, `left-pad`", "3"),
    ],
)
def test_the_ways_to_state_a_dependency(statement, awaited):
    plan = "".join(f"### Task {n}\n" for n in (1, 2, 3, 4)) + statement
    assert shape(plan)[3:] == [("Task 4", None, [f"Task {n}" for n in awaited])]


def test_a_plan_that_states_its_dependencies_gets_no_others():
    plan = (
        "### Task 1\nBlocks: Task 3\n### Task 2\nDepends on: none\n### Task 3\nDepends on: Task 7"
    )
    assert [after for _, _, after in shape(plan)] == [[], [], ["7", "Task 1"]]


@pytest.mark.parametrize(
    ("task", "state"),
    [
        ("Task 1: Bake ✅\n- [ ] Knead", "done"),
        ("Task 1: Bake (DONE)", "done"),
        ("Task 1: Bake\n**Status:** ✅ Complete on Monday", "done"),
        ("Task 1: Bake\n- [x] Knead\n\nAcceptance criteria:\n- [x] It rises", "done"),
        ("Task 1: Bake\n- [x] Knead\n\nAcceptance criteria:\n- [ ] It rises", "ready"),
        ("Task 1: Bake\n| Field | Value |\n|-|-|\n| Status | In review |", "review"),
        ("Task 1: Bake\nStatus: Blocked by the miller", "later"),
        ("Task 1: Bake (deferred to May)", "later"),
        ("Task 1: Testing", "ready"),
        ("Task 1: Review", "ready"),
    ],
)
def test_where_a_heading_stands(laptop, task, state):
    book = laptop.open()
    take(book, "plan.md", f"### {task}")
    tasks = book.tasks(include_done=True)
    assert [each.state for each in tasks if not each.parent] == [state]
    assert all(each.done for each in tasks if each.parent)


def test_checks_are_no_tasks_and_are_named():
    plan = read(
        "# Plan\n## Task 1: Bake\n- [ ] Knead\n\n**Acceptance Criteria:**\n- [ ] It rises\n"
        "## Final checklist\n- [ ] All is tidy\n## Afterwards\n- [ ] Sell it"
    )
    assert [entry.text for entry in plan.entries] == ["Task 1: Bake", "Knead", "Sell it"]
    assert plan.entries[0].description == "**Acceptance Criteria:**\n- [ ] It rises"
    assert remark(plan, "Not taken as a subtask") == ['"[ ] It rises" (line 6)']
    assert remark(plan, "Not taken as a task") == ['"[ ] All is tidy" (line 8)']


@pytest.mark.parametrize(
    "summary",
    [
        "- [x] Task 1: Bake\n- [ ] Task 2: Sell",
        "| # | Task | Status |\n|-|-|-|\n| 1 | Bake | Done |\n| 2 | Sell | Open |",
    ],
)
def test_a_summary_gives_statuses_and_no_second_tasks(summary):
    entries = read(f"## Progress\n{summary}\n## Task 1: Bake\n## Task 2: Sell").entries
    assert [(e.text, e.done) for e in entries] == [("Task 1: Bake", True), ("Task 2: Sell", False)]


def test_a_step_that_is_reworded_or_ticked_stays_one_task(laptop):
    book = laptop.open()
    take(book, "plan.md", WITH_STEPS)
    edited = WITH_STEPS.replace("[ ] **Step 1", "[x] **Step 1").replace("it pass", "it green")
    assert take(book, "plan.md", edited).tasks == 0
    assert ready(book) == ["**Step 2: Make it green**"]


@pytest.mark.parametrize("start", ["### {}.", "### Task {}:", "- 1.{}", "- **T00{}**"])
def test_a_box_may_follow_the_id(start):
    plan = read(f"{start.format(1)} [x] Paint\n{start.format(2)} [ ] Dry")
    assert [(e.text, e.done) for e in plan.entries] == [
        (f"{start.format(1).lstrip('#- ')} Paint", True),
        (f"{start.format(2).lstrip('#- ')} Dry", False),
    ]
    assert not plan.guessed


def test_a_numbered_heading_among_those_with_boxes_is_a_task():
    plan = read("### 1. [x] Paint\n### 2. [ ] Dry\n### 3. Tidy")
    assert [entry.text for entry in plan.entries] == ["1. Paint", "2. Dry", "3. Tidy"]


@pytest.mark.parametrize(
    ("text", "state"),
    [
        ("## Completed tasks\n### Task 1: Paint", "done"),
        ("## What was built\n### Task 1: Paint", "done"),
        ("## Phase 1\n**Status:** Complete\n### Task 1: Paint", "done"),
        ("### Task 1: Paint — COMPLETE (2027-01-02)", "done"),
        ("### Task 1: Paint: DONE", "done"),
        ("## Phase 1\n**Status:** Deferred\n- [ ] Paint", "later"),
        ("## Blocked (needs a ladder)\n- [ ] Paint", "later"),
        ("## Tasks on hold\n- [ ] Paint", "later"),
        ("## Deferred to spring\n- [ ] Paint", "later"),
        ("### Task 1: Paint ⏸️ Deferred", "later"),
        ("### Task 1: Paint ❌ Cancelled", None),
        ("- [ ] 1.3 ~~Paint~~ (no need)", None),
        ("## Phase 1\n**Status:** Complete\n- [ ] Paint", "ready"),
        ("- [ ] Add a tour (skipped for admins)", "ready"),
        ("## Deferred loading\n- [ ] Paint", "ready"),
        ("### Task 1: Set the status to DONE", "ready"),
    ],
)
def test_a_status_beside_or_above_a_task(laptop, text, state):
    book = laptop.open()
    assert take(book, "plan.md", text).tasks == 1
    assert [task.state for task in book.tasks(include_done=True)] == ([state] if state else [])


def test_a_checklist_after_the_phases_is_named_and_no_work():
    plan = read("## Phase 1\n- [ ] Paint\n## Phase 2\n- [ ] Dry\n## Checklist\n- [ ] No drips")
    assert [entry.text for entry in plan.entries] == ["Paint", "Dry"]
    assert remark(plan, "Not taken") == ['"[ ] No drips" (line 6)']
