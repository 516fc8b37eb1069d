import pytest

from benchmarks.drafting import accuracy_row, labelled
from duebook import drafting

PLAN = "Assistant: Plan:\n1. Add the cache\n2. Write the migration\n3. Update the manual\nUser: "
ALL = ["Add the cache", "Write the migration", "Update the manual"]


def drafted(text):
    return drafting.draft(drafting.read_bytes(text.encode())).tasks


def test_the_labelled_conversations_keep_their_score():
    *_, precision, recall, empty = accuracy_row("", labelled("tuning"))
    assert min(precision, recall) >= 0.95
    assert empty in ("8 of 9", "9 of 9")


@pytest.mark.parametrize(
    ("remark", "gone"),
    [
        ("The migration is done.", [1]),
        ("The migration is not done.", []),
        ("Is the migration done?", []),
        ("Ping me when the migration is done.", []),
        ("Skip the cache and the manual.", [0, 2]),
        ("Let's drop the cache.", [0]),
        ("Don't skip the manual.", []),
        ("Steps 1-2 are finished.", [0, 1]),
        ("All done.", [0, 1, 2]),
        ("All the tests are done.", []),
        ("Lunch is done.", []),
    ],
)
def test_a_remark_closes_only_what_it_names(remark, gone):
    left = [text for place, text in enumerate(ALL) if place not in gone]
    assert [task.text for task in drafted(PLAN + remark)] == left


@pytest.mark.parametrize(
    ("text", "tasks"),
    [
        ("We need to cancel the old contract.", ["Cancel the old contract"]),
        ("Je réserverai la salle.", ["Réserver la salle"]),
        ("接口文档我来更新吧。", ["更新接口文档"]),
        ("If it rains we'll move the party.", []),
        ("| Who | Task |\n|--|--|\n| Ops | Renew it |\n| Dev | Ship it | Done |", ["Renew it"]),
        (
            "# Plan\n## Backend\n- Add the table\n- Write the query",
            ["Add the table", "Write the query"],
        ),
        ("```markdown\n-\xa0[ ] Pay\xa0up\n```", ["Pay up"]),
        ("# Web\n- [ ] Add tests\n# App\n- [ ] Add tests", ["Add tests", "Add tests"]),
        ("```\n- [ ] An example\n```", []),
        ("- Buy milk\n- Call the bank", ["Buy milk", "Call the bank"]),
        ("- [ ] Test on iOS 17\n- [ ] Test on iOS 18", ["Test on iOS 17", "Test on iOS 18"]),
        ("- [ ] Test on iOS 17\n- [x] Test on iOS 18", ["Test on iOS 17"]),
        ("- [ ] Fix \x1b[31mthe\x07bell", ["Fix the bell"]),
        ("User: Can you fix the build?\nAssistant: I need to read the log.\nAssistant: Fixed.", []),
    ],
)
def test_what_makes_a_task(text, tasks):
    assert [task.text for task in drafted(text)] == tasks


def test_phases_become_steps_and_details_the_description():
    tasks = drafted(
        "## Plan\n1. **Backend**\n   - Add the table\n   - Write the query\n\n"
        "## Phase 2: Ship\n1. Deploy it\n   Only after noon."
    )
    assert [(task.group, task.text, task.description) for task in tasks] == [
        ("Backend", "Add the table", ""),
        ("Backend", "Write the query", ""),
        ("Phase 2: Ship", "Deploy it", "Only after noon."),
    ]
    assert tasks[2].quote == "1. Deploy it"
