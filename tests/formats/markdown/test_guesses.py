"""Files that mark no tasks."""

import pytest

from duebook.common.errors import Refusal
from duebook.formats.registry import read_file
from tests.formats.markdown.helpers import read, remark

SAID = ["Okay, so shall we start?", "Yeah.", "I think the button should be red.", "Mm-hmm."] * 10
TURNS = {
    "meeting.txt": "[00:00:{n:02}] Project Manager: {said}\n",
    "zoom.txt": "Ann Lee  0:{n:02}\n{said}\n\n",
    "subtitles.txt": "{n}\n00:00:{n:02},000 --> 00:00:59,000\n{said}\n\n",
    "chat.txt": "Ann: {said}\n",
    "minutes.md": "- **Ann:** {said}\n",
    "article.txt": "It was late. The ferry had gone. Nobody minded that. {said}\n\n",
}


def test_the_summary_and_the_preview_say_that_bullets_are_a_guess(laptop):
    (laptop.home / "plan.md").write_text(
        "## Context\n- It is old\n## Work\n- Paint\n- Dry", "utf-8"
    )
    for options in (["--dry-run"], []):
        assert "guessed from its outermost list items" in laptop.run("import", "plan.md", *options)
    assert [task.text for task in laptop.open().tasks()] == ["Paint", "Dry"]


@pytest.mark.parametrize(
    "below", ["Edit it.\n```\nx\n```", "Why.\n#### Success criteria\n- [ ] Tests pass"]
)
def test_numbered_headings_that_describe_work_are_the_better_guess(below):
    plan = read(f"# Plan\n- Be kind\n## 1. Paint\n{below}\n## 2. Dry\n{below}")
    assert [entry.text for entry in plan.entries] == ["1. Paint", "2. Dry"]
    assert "from its headings" in plan.guessed


def test_numbered_headings_above_lists_are_steps():
    plan = read("## 1. Kitchen\nSoon.\n- Paint\n## 2. Garden\n- Dig")
    assert [(e.group, e.text) for e in plan.entries] == [
        ("1. Kitchen", "Paint"),
        ("2. Garden", "Dig"),
    ]


@pytest.mark.parametrize(
    "plan",
    [
        "## Talk\n- It is old\n## Action items\n- Paint\n- Dry",
        "## Phase 1\nWhy.\n### Tasks\n- Paint\n### Result\n- A wall\n## Phase 2\n### Tasks\n- Dry",
    ],
)
def test_lists_that_are_called_the_work_are_the_better_guess(plan):
    assert [entry.text for entry in read(plan).entries] == ["Paint", "Dry"]


def test_criteria_alone_are_a_guess_and_a_checklist_is_not():
    assert "criteria" in read("# Plan\n## Acceptance criteria\n- [ ] It works").guessed
    assert not read("# Release\n## Checklist\n- [ ] Tag it").guessed


@pytest.mark.parametrize("name", TURNS)
def test_a_transcript_or_an_article_is_sent_to_plan(name):
    data = "".join(TURNS[name].format(n=n, said=said) for n, said in enumerate(SAID)).encode()
    with pytest.raises(Refusal, match="duebook plan FILE") as refused:
        read_file(name, data)
    assert len(read_file(name, data, str(refused.value).split()[-1]).entries) >= len(SAID)


def test_a_long_document_is_not_hundreds_of_tasks():
    with pytest.raises(Refusal, match=r"would give 120 tasks.*duebook plan"):
        read(
            "## Design\nThe store keeps one row for each task, as is usual.\n- Fast\n- Small\n" * 60
        )


@pytest.mark.parametrize(
    "line",
    [
        "Work: send report {}.",
        "09:{:02} call the bank",
        "(A) Ask Ann. Then Bob {} +home",
        "- Job {}",
    ],
)
def test_a_long_list_is_no_prose(line):
    name = "todo.md" if line.startswith("-") else "todo.txt"
    assert len(read_file(name, "\n".join(map(line.format, range(150))).encode()).entries) == 150


def test_a_whole_list_may_be_indented():
    plan = read("# Today\n\n * Paint\n   * The door too\n * Dry\n## Soon\n- Dig\n - Deep")
    assert [(e.text, e.description) for e in plan.entries] == [
        ("Paint", "* The door too"),
        ("Dry", ""),
        ("Dig", "- Deep"),
    ]


def test_open_questions_do_not_hide_a_plans_changes():
    plan = read("## Changes\n### Paint\nRed.\n### Dry\nSlowly.\n## Open questions\n- [ ] When?")
    assert [entry.text for entry in plan.entries] == ["Paint", "Dry"]
    assert plan.guessed


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ("## Steps\n1. Paint\n2. Dry\n## Checklist\n- [ ] Tidy", ['"Steps" (line 1)']),
        ("## Step 1\n- [ ] Paint\n## Step 2: Dry\nWait.", ['"Step 2: Dry" (line 3)']),
        ("## Phase 1\n- Paint\n## Notes\n- [ ] Ask", ['"Phase 1" (line 1)']),
        ("## Phase 1\n- [ ] Paint\n## Order\n### Phase 1\nIt goes first.", []),
        ("## Task 1: Paint\n### Step 1\nStir.\n## Task 2: Dry", []),
    ],
)
def test_work_that_gave_no_task_is_named(text, named):
    assert remark(read(text), "Not taken") == named


def test_one_phase_may_divide_its_tasks_under_headings():
    phases = ["- Paint", "#### Slowly\n- Dry", "- Tidy"]
    plan = read("".join(f"## Phase {n}\n### Tasks\n{each}\n" for n, each in enumerate(phases)))
    assert [entry.text for entry in plan.entries] == ["Paint", "Dry", "Tidy"]
