import pytest

from duebook import Refusal
from duebook.book.tasks.filters import FEW_TASKS
from duebook.book.tasks.work.next_task import GetNextTask
from tests.support.books import one


def taken(agent, **options):
    return [task.text for task in iter(lambda: agent.next(claim=True, **options), None)]


def test_next_gives_an_agent_only_what_is_unassigned_or_its_own(machine, book):
    names = ["me", "claude-code", "CODEX", "gemini", None, "build"]
    book.add([{"text": str(name), "assignee": name} for name in names])
    codex = machine.open("a", client="Codex")
    assert 'is assigned to "me"' in one(codex, "claim", "t1").message
    assert taken(codex) == ["CODEX", "None"]
    assert 't1 "me" is assigned to "me".' in codex.call(GetNextTask).why_not()
    assert taken(machine.open("b", client="Claude Code")) == ["claude-code"]
    assert taken(machine.open("c", client="Gemini CLI", who="build")) == ["gemini", "build"]
    assert taken(machine.open("me", client="me")) == []
    assert taken(book) == ["me"]


@pytest.mark.parametrize("others", [0, FEW_TASKS + 1])
def test_tags_narrow_next_and_its_claim(machine, book, others):
    for start in range(0, others, 200):
        book.add([{"text": "x", "tags": ["ui", "ÉTÉ"], "start": "+1d"}] * min(200, others - start))
    tags = {"plain": [], "ui": ["UI"], "both": ["ui", "ÉTÉ"], "urgent": ["été", "ui"]}
    book.add([{"text": text, "tags": tags[text], "pinned": text == "urgent"} for text in tags])
    agent = machine.open("a")
    assert taken(agent, tags=["#ui", "Été"]) == ["urgent", "both"]
    assert taken(agent, tags="ui") == ["ui"]
    found = agent.call(GetNextTask, tags=["ui"])
    assert (bool(found.starts_next), "plain" in str(found.why_not())) == (bool(others), False)


def test_a_listing_is_filtered_by_tag_state_assignee_and_words(machine, book):
    book.add(
        [
            {"text": "red fox", "tags": ["a"], "assignee": "Codex"},
            {"text": "red hen", "tags": ["a", "b"], "after": ["#1"]},
            {"text": "grey fox", "tags": ["a"], "assignee": "me"},
            {"text": "old fox", "tags": ["a"]},
        ]
    )
    one(book, "complete", "t4")

    def ids(*options):
        return [task["id"] for task in machine.json("list", *options)]

    assert ids("--tag", "a") == ["t1", "t2", "t3"]
    assert ids("--tag", "a", "--tag", "b") == ids("--state", "waiting") == ["t2"]
    assert ids("--tag", "a", "--search", "fox", "--done") == ["t1", "t3", "t4"]
    assert ids("--state", "done") == ["t4"]
    assert ids("--assignee", "codex") == ["t1"]
    assert ids("--assignee", "none") == ["t2"]
    assert [task.id for task in book.tasks(tags=["a"], offset=1, limit=1)] == ["t2"]
    machine.run("edit", "t2", "t3", "--untag", "A")
    assert [task.tags for task in book.tasks()] == [["a"], ["b"], []]
    assert machine.json("next", "--tag", "b") is None


def test_an_unknown_tag_or_assignee_names_those_of_this_project(machine):
    shop, blog = machine.open(project="shop"), machine.open(project="blog")
    shop.add({"text": "x", "tags": ["ui", "ops"], "assignee": "Codex"})
    blog.add({"text": "x", "tags": ["secret"], "assignee": "Cursor"})
    with pytest.raises(Refusal, match=r'the tag "secret"\. Those that exist: "ops", "ui"\.$'):
        shop.next(tags=["secret"])
    with pytest.raises(Refusal, match=r'the assignee "cursor"\. Those that exist: "Codex"\.$'):
        shop.tasks(assignee="cursor")


@pytest.mark.parametrize("url", ["javascript:alert(1)", "example.org", "https://a b", "https:///x"])
def test_a_url_must_be_a_web_address(book, url):
    with pytest.raises(Refusal, match="is not a web address"):
        book.add({"text": "x", "url": url})


def test_none_assigns_a_task_to_nobody_and_me_is_read_in_any_case(laptop):
    book = laptop.open()
    book.add([{"text": "x", "assignee": name} for name in ("@Me", "None")])
    assert [task.assignee for task in book.tasks()] == ["me", None]
    assert laptop.open("a").next().id == "t2"


def test_prime_offers_an_agent_none_of_the_persons_tasks(laptop):
    laptop.open().add([{"text": "x", "assignee": name} for name in ("me", "codex", None, None)])

    def ready(*options):
        return [task["id"] for task in laptop.json("prime", *options)["ready"]]

    assert ready() == ready("--session", "a") == ["t3", "t4"]
    one(laptop.open("a", client="Codex", real_time=True), "claim", "t4")
    assert ready("--session", "a") == ["t2", "t3"]
