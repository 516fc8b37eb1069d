import pytest

from benchmarks.drafting import accuracy_row, labelled, score
from benchmarks.drafting import samples as sample_cases
from duebook.drafting.draft import draft_tasks
from duebook.drafting.reading import read_bytes

PLAN = "Assistant: Plan:\n1. Add the cache\n2. Write the migration\n3. Update the manual\nUser: "
ALL = ["Add the cache", "Write the migration", "Update the manual"]


def drafted(text):
    return draft_tasks(read_bytes(text.encode())).tasks


def test_the_labelled_conversations_keep_their_score():
    *_, precision, recall, empty = accuracy_row("", list(map(score, labelled("tuning"))))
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
        ("I added the flag.", []),
        ("I added the cache.", [0]),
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
        ("- [ ] Set up\n  - [ ] Lay the table", ["Set up", "Lay the table"]),
        ("- [ ] ~~Hire a band~~\n- [ ] Bake ✅\n- [ ] Lay the table", ["Lay the table"]),
        ("Host: Could you order the cups?\nGuest: Sorry, I am away.", []),
        ("Host: Could you order the cups?\nGuest: No problem.", ["Order the cups"]),
        ("Seen today:\n- A wobbly table\n- We need to order the cups", ["Order the cups"]),
        (f"We need to order {'many ' * 200}cups.", []),
        ("Plan:\n| Who | When |\n|--|--|", []),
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


PASTED = {
    "Claude Code's screen": "> can you add limits?\n\n⏺ I'll read the router.\n\n⏺ Update Todos\n"
    "  ⎿ \xa0☐ Book the van\n     ☒ Read the router\n     ☐ Add a counter\n\n⏺ Read(a.md)\n"
    "  ⎿  TODO: remove this file\n\n⏺ Next steps:\n\n  1. Pack the kitchen\n\n> skip the counter",
    "Codex's screen": "› plan it\n\n• Updated Plan\n  └ □ Book the van\n    ✔ Read the router\n"
    "    □ Pack the kitchen",
    "a web page": "You said:\nHelp\nChatGPT said:\nHere's a plan:\n\nBook the van\n\n"
    "Pack the kitchen\n\nGood luck with it.\nYou said:\nthanks",
    "Cursor's export": "**User**\n\nCan you fix the build?\n\n**Cursor**\n\nNext steps:\n"
    "1. Book the van\n2. Pack the kitchen",
    "subtitles": "WEBVTT\n\n1\n00:01.000 --> 00:04.000\n<v Speaker 1>I'll book the van.</v>\n\n"
    "2\n00:05.000 --> 00:08.000\n<v Speaker 2>We need to pack the kitchen.</v>",
    "a word processor": "To do:\n● Book the van\n– Pack the kitchen",
    "wrapped mail": "The lease ends sooner than we had been told it would. I'll book\n"
    "the van. The boxes are due on Monday morning, and we need to pack\nthe kitchen.",
}


@pytest.mark.parametrize("source", PASTED)
def test_a_conversation_as_it_is_pasted_from(source):
    tasks = [(task.group, task.text) for task in drafted(PASTED[source])]
    assert tasks == [("", "Book the van"), ("", "Pack the kitchen")]


ILLEGIBLE = {
    "speech": "Chair: Um, so we need to, uh, draw an animal.\nGuest: Um, I'll go first, you know.",
    "a long meeting": "Chair: We need to think about the buttons.\nGuest: Yes, right.\n" * 120,
    "German": "User: Was ist zu tun?\nAssistant: Das ist der Plan:\n1. Test der App\n2. Deploy",
    "Spanish": "Plan para el lanzamiento:\n1. Test de los pagos\n2. Deploy con el equipo",
    "Czech": "User: Co zbývá?\nAssistant: Tady je plan:\n1. Opravit web\nUser: To už je hotové.",
    "Danish": "Lise: Planen er klar.\n1. Tester den\n2. Opdaterer alt\nOle: Den blev færdig i går.",
    "Japanese": "計画はこれです。我们需要テストをします。\n1. 修改データベース\n2. 更新マニュアル",
}


@pytest.mark.parametrize("text", ILLEGIBLE.values(), ids=ILLEGIBLE)
def test_of_text_that_they_cannot_read_the_rules_take_only_a_to_do_list(text):
    draft = draft_tasks(read_bytes(text.encode()))
    assert draft.needs_model and draft.tasks == []
    assert [task.text for task in drafted(f"{text}\n\n- [ ] Book the van")] == ["Book the van"]


def test_a_request_in_jargon_is_not_taken_for_another_language():
    asked = "User: Refactor auth middleware, Redis caching, flaky websocket reconnect"
    [task] = drafted(f"{asked}\nAssistant: Plan:\n1. Fix the reconnect")
    assert task.text == "Fix the reconnect"


def test_the_rules_can_read_each_labelled_conversation():
    assert not any(draft_tasks(case.conversation).needs_model for case in labelled("tuning"))


def test_on_a_spoken_meeting_nothing_is_ticked_and_a_model_is_asked_for(laptop, samples):
    assert [score(case)[1] for case in sample_cases(meetings=True)] == [0] * 10
    shown = laptop.run("plan", samples / "transcripts/ami/ES2002a.txt", "--yes")
    assert "A model is needed" in shown and "Nothing to do" not in shown


@pytest.mark.parametrize("other", ["Guest", "Claude"])
def test_a_sentence_that_only_mentions_tasks_heads_no_list_in_speech(other):
    speech = f"Chair: Um, so, uh, the tasks, you know\n- yeah okay\n- right\n{other}: Uh, I'll go."
    assert drafted(speech) == []
    for label in ("Action items:", "Action items", "## Next steps", "**To do**"):
        [task] = drafted(f"{speech}\n\n{label}\n- Book the van")
        assert task.text == "Book the van"


def test_a_short_meeting_with_few_hesitations_is_still_speech():
    assert drafted("Chair: Um, we need to draw an animal.\n" + "Ann: Yes.\nBo: Right.\n" * 5) == []
