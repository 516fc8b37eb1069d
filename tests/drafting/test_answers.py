"""What is made of a model's answers."""

import json
import random
from datetime import UTC

import pytest

from duebook.book.tasks.queries.filed_lately import FiledLately
from duebook.common.errors import Code, Refusal
from duebook.drafting.draft import draft_tasks
from duebook.drafting.reading import read_bytes
from duebook.drafting.retries import Retries
from tests.support import conversations as made

SAID = "Ops: I'll renew the domain by Friday.\nOps: Once that is done, move the site. No downtime."


class Scripted:
    label = "Scripted"

    def __init__(self, *answers, part_bytes=10**6):
        self.answers, self.part_bytes, self.asked = list(answers), part_bytes, []

    def ask(self, question, _):
        self.asked.append(question)
        if answer := self.answers.pop(0):
            return json.dumps(answer)
        raise Refusal(Code.MODEL_FAILED, "Scripted is away.")


def task(text, quote="renew the domain", **fields):
    return {"text": text, "quote": quote, **fields}


def drafted(*tasks, **answer):
    return draft_tasks(read_bytes(SAID.encode()), Scripted({"tasks": tasks, **answer}))


@pytest.mark.parametrize(
    ("due", "quote", "kept"),
    [
        ("2027-01-08", "by Friday", "2027-01-08"),
        ("2027-01-08 16:00:00", "", "2027-01-08T16:00"),
        ("2027-01-08", "by Monday", ""),
        ("2027-02-30", "by Friday", ""),
        ("Friday", "by Friday", ""),
        (None, None, ""),
    ],
)
def test_a_due_date_is_kept_only_if_it_is_a_date_and_was_said(due, quote, kept):
    assert drafted(task("Renew", due=due, due_quote=quote)).tasks[0].due == kept


@pytest.mark.parametrize(
    ("quote", "is_found"),
    [
        ("by friday. Once that", True),
        ("I’ll renew … by Friday", True),
        ("renew ... the lease", False),
        ("…", False),
    ],
)
def test_a_quote_is_found_across_lines_and_gaps(quote, is_found):
    assert drafted(task("Renew", quote)).tasks[0].found == is_found


def test_tasks_that_differ_by_a_sign_or_a_step_are_two():
    tasks = [
        task("Port to C"),
        task("Port to C++"),
        task("port to c."),
        task("Port to C", group="B"),
    ]
    assert [each.text for each in drafted(*tasks).tasks] == [
        "Port to C",
        "Port to C++",
        "Port to C",
    ]


def test_waits_follow_their_tasks_across_parts_and_removals():
    waits = {"after_quote": "Once that is done"}
    first = [task("A"), task("B"), task("C", after=[1, 2], **waits)]
    second = [
        task("D", number=5, after=[3, 4, 5, 6], **waits),
        task("E", number=6, after=[5], **waits),
        task("F", number=7, after=[6], after_quote="Never said"),
    ]
    model = Scripted(
        {"tasks": first, "decisions": [task("Stay up", "No downtime")]},
        {"tasks": second, "obsolete": [1]},
        part_bytes=60,
    )
    draft = draft_tasks(read_bytes(SAID.encode()), model)
    assert "3. C\n4. Decision: Stay up\n" in model.asked[1].text
    plan = draft.plan()
    assert {each["text"]: each["after"] for each in plan["tasks"]} == {
        "B": [],
        "C": ["#1"],
        "D": ["#2"],
        "E": ["#3"],
        "F": [],
    }
    assert plan["decisions"] == ["Stay up"]


def test_whatever_a_model_numbers_the_plan_can_be_filed(laptop):
    book, rng = laptop.open(), random.Random(19)

    def some():
        return rng.choices(range(-1, 9), k=rng.randrange(4))

    def answer():
        quotes = ["the site", "the site", "unsaid"]
        tasks = [
            task(f"T{rng.randrange(9)}", rng.choice(quotes), number=number, after=some())
            for number in [*some(), None]
        ]
        return {"tasks": tasks, "obsolete": some(), "decisions": [task(f"D{rng.randrange(3)}")]}

    waits = 0
    for _ in range(60):
        model = Scripted(*(answer() for _ in range(5)), part_bytes=30)
        if (plan := draft_tasks(read_bytes(SAID.encode()), model).plan())["tasks"]:
            waits += sum(len(each["after"]) for each in plan["tasks"])
            book.add(**plan)
    assert waits > 20 and sum(len(each.after) for each in book.tasks(limit=1000)) == waits


def test_another_try_goes_on_from_the_part_that_failed(tmp_path):
    conversation = read_bytes(SAID.encode())

    def draft(*answers):
        model = Scripted(*answers, part_bytes=60)
        retries = Retries(conversation, tmp_path, lambda find: FiledLately({}, {}))
        return draft_tasks(conversation, model, retries=retries)

    stopped = draft({"tasks": [task("Renew")]}, None)
    assert [each.text for each in stopped.tasks] == ["Renew"]
    assert (stopped.unfinished.done, stopped.unfinished.parts) == (1, 2)
    whole = draft({"tasks": [task("Move")]})
    assert [each.text for each in whole.tasks] == ["Renew", "Move"] and not whole.unfinished
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(
    "data",
    [
        made.claude_code() + made.lines({"type": "mode", "timestamp": "2026-03-02T10:00:00.000Z"}),
        json.dumps([made.chatgpt() | {"update_time": 1772445600.5}]).encode(),
        json.dumps([made.claude() | {"updated_at": "2026-03-02T10:00:00.123456Z"}]).encode(),
    ],
    ids=["transcript", "ChatGPT", "Claude"],
)
def test_dates_count_from_the_day_of_the_conversation(data):
    draft_tasks(read_bytes(data), model := Scripted({"tasks": []}), zone=UTC)
    assert "held on Mon 2026-03-02" in model.asked[0].instructions
