"""Which changes are news, and which of them stop a completion."""

import random

import pytest

from duebook.book.tasks.changes.project_changes import MergeProjects
from duebook.book.tasks.fields import FIELDS
from duebook.common.caller import Grant
from tests.book.tasks.test_fields import EXAMPLES
from tests.support.books import take
from tests.support.effort import database_steps


def do(book, op, task="t1", **fields):
    return book.update([{"op": op, "task": task, **fields}])


def heard(agent):
    return [(each.change, each.values, each.stop) for each in agent.news()]


def item(number):
    return {"id": number, "content": f"Move {number}", "priority": "low", "status": "pending"}


@pytest.fixture
def person(machine):
    return machine.open(project="shop")


@pytest.fixture
def agent(machine, person):
    """It holds t1."""
    person.add([{"text": "One", "description": "Intro\n- [ ] Lint\n- [ ] Test"}, "Two", "Three"])
    holder = machine.open("a", project="shop", lease=60)
    holder.next(claim=True)
    return holder


def test_a_reorder_is_no_news_and_looks_do_not_stop_a_completion(person, agent):
    assert do(person, "move", "t3", before="t1").applied
    assert do(person, "move", before="t3").applied
    assert agent.news() == []
    do(person, "edit", color="red", pinned=True)
    result = do(agent, "complete")
    assert result.applied
    assert [(each.change, each.minor) for each in result.news] == [("edited it", True)]


@pytest.mark.parametrize("name", FIELDS)
def test_an_edit_of_any_field_is_told_by_its_name(laptop, name):
    person, agent = laptop.open(), laptop.open("a")
    person.add(["One", "Two", {"text": "Three", "due": "2031-01-06"}])
    do(agent, "claim", "t3")
    assert do(person, "edit", "t3", **{name: EXAMPLES[name][0]}).applied
    (news,) = agent.news()
    assert dict(news.values)[name]


def test_a_long_description_is_told_by_the_lines_that_changed(person, agent):
    do(person, "edit", description="Intro\n- [x] Lint\n- [ ] Test")
    assert heard(agent) == [("edited it", [("changed lines of description", "- [x] Lint")], False)]
    do(person, "edit", clear=["description"])
    assert heard(agent) == [("edited it", [("description", "")], False)]


def test_a_ticked_box_stops_a_completion(person, agent):
    assert do(person, "tick", box=1, done=True, was="Test").applied
    result = do(agent, "complete")
    assert (result.applied, result.news[0].values[0][1]) == (0, "- [x] Test")


def test_subtasks_that_others_put_under_a_held_task_are_news(person, agent):
    person.add([{"text": "Docs too", "parent": "t1"}])
    do(person, "move", "t2", parent="t1")
    assert heard(agent) == [
        ("gave it 1 subtask", [("t4", "Docs too")], False),
        ("gave it 1 subtask", [("t2", "Two")], False),
    ]
    person.undo(person.add([{"text": "Oops", "parent": "t1"}]).revision)
    do(person, "edit", "t2", text="Second")
    agent.add([{"text": "Mine", "parent": "t1"}])
    assert agent.news() == []


def test_an_asker_hears_that_someone_else_has_taken_the_answered_task(machine, person, agent):
    do(agent, "ask", text="Which?")
    do(person, "answer", text="zstd")
    do(machine.open("b", project="shop"), "claim")
    assert [each.advice for each in agent.news()] == [
        "Someone else has claimed it: leave it to them."
    ]


def test_a_call_costs_the_same_however_many_conversations_there_have_been(laptop):
    def have_conversations(numbers):
        for number in numbers:
            writer.todo_write([item(1)], session=f"old {number}")
        laptop.clock.advance(days=8)

    def steps(name):
        return database_steps(writer, lambda: writer.add("More", session=name))

    writer = laptop.open("server")
    writer.add("First")
    have_conversations(range(210))
    few = steps("new"), steps("new")
    have_conversations(range(210, 600))
    many = steps("newer"), steps("newer")
    assert all(0 < late < early * 1.1 for early, late in zip(few, many, strict=True))


def test_what_was_taken_back_before_it_was_heard_is_no_news(person, agent):
    for op, fields in [("edit", {"text": "Oops"}), ("note", {"text": "Oops"}), ("remove", {})]:
        person.undo(do(person, op, **fields).revision)
    result = do(agent, "complete")
    assert (result.applied, result.news) == (1, [])


def test_what_was_taken_back_after_it_was_heard_is_news_again(person, agent):
    noted = do(person, "note", text="Stop").revision
    released = do(person, "release").revision
    assert [each.stop for each in agent.news()] == [False, True]
    person.undo(released)
    person.undo(noted)
    assert heard(agent) == [
        (f"undid revision {released}, which gave it back to you", [], False),
        (f"undid revision {noted}, which withdrew a note", [("withdrawn", "Stop")], False),
    ]


@pytest.mark.parametrize(
    ("op", "change"),
    [("complete", "completed it"), ("claim", "took it over"), ("release", "ended your claim")],
)
def test_a_bulk_action_that_ends_a_claim_says_to_stop(person, agent, op, change):
    person.update_many(["t1", "t2"], {"op": op})
    result = do(agent, "complete")
    assert not result.applied
    assert [(each.author, each.change, each.stop) for each in result.news] == [
        ("owner", change, True)
    ]


def test_an_agent_that_overwrites_a_change_hears_what_it_was(person, agent):
    do(person, "edit", text="Theirs")
    assert do(agent, "edit", text="Mine").news[0].values == [("text", "Theirs")]
    do(person, "release")
    assert do(agent, "claim").news == []


def test_a_permanent_delete_leaves_no_words_to_hear(person, agent):
    agent.todo_write([item(1)])
    do(person, "note", text="The password is swordfish")
    do(person, "remove", permanent=True)
    (news,) = agent.news()
    assert (news.change, news.values, news.stop) == ("deleted it permanently", [], True)
    assert "do not write them again" in news.advice


@pytest.mark.parametrize("list_name", [None, "Own"], ids=["merged-list", "moved-list"])
def test_a_merge_of_projects_is_told_and_stops_nothing(machine, person, list_name):
    machine.open(project="store").add("Theirs")
    person.add("Ours", list=list_name, create_list=bool(list_name))
    agent = machine.open("a", project="shop")
    agent.next(claim=True)
    person.call(MergeProjects, name="shop", into="store")
    result = do(agent, "complete", "t2")
    assert result.applied
    assert dict(result.news[0].values)["project"] == "store"


def test_a_session_that_resumes_another_hears_its_news(machine, person, agent):
    do(person, "note", text="Use zstd")
    machine.clock.advance(seconds=61)
    heir = machine.open("b", project="shop")
    assert [each.values for each in heir.todo_write(resume="a").news] == [[("note", "Use zstd")]]
    assert do(heir, "complete").applied
    assert agent.news()[-1].stop


def test_a_read_in_python_leaves_the_news_for_a_call_that_shows_it(person, agent):
    do(person, "note", text="Use zstd")
    agent.tasks()
    agent.todo_read()
    (outcome,) = do(agent, "complete").outcomes
    assert outcome.code == "CONFLICT"
    assert do(agent, "complete").applied


def test_a_token_that_cannot_read_is_told_no_words(machine, person, agent):
    writer = machine.open("w", who="ann", grant=Grant(["todo:write"], project_id=1))
    do(writer, "claim", "t2")
    do(person, "edit", "t2", text="Secret")
    result = do(writer, "complete", "t2")
    assert (result.applied, [each.values for each in result.news]) == (0, [[]])
    assert "Secret" not in repr(result)


def test_the_command_line_tells_an_agent_below_its_reply(laptop):
    laptop.run("add", "One")
    laptop.run("claim", "t1", "--session", "a")
    laptop.run("note", "t1", "Use zstd")
    reply = laptop.run("done", "t1", "--session", "a", status=1)
    assert reply.endswith('- t1: owner noted: "Use zstd".\n')
    assert "News" not in laptop.run("done", "t1", "--session", "a")


def test_whatever_others_do_an_agent_that_listens_knows_its_task(laptop):
    """It follows the title and its claim by the news alone."""
    person, agent, other = laptop.open(), laptop.open("a"), laptop.open("b")
    person.add("Title")
    title, holds, chance, lost = "Title", False, random.Random(1), 0
    for turn in range(300):
        if not holds and do(agent, "claim").applied:
            title, holds = agent.tasks(ids=["t1"])[0].text, True
        for _ in range(chance.randrange(4)):
            op = chance.choice(["edit", "edit", "note", "release", "remove", "restore", "restore"])
            fields = {"text": f"Text {turn % 3}"} if op in ("edit", "note") else {}
            revision = do(chance.choice([person, other]), op, **fields).revision
            while revision and chance.random() < 0.3:
                revision = person.undo(revision).revision
        for news in agent.news():
            title = dict(news.values).get("text", title)
            holds = holds and not news.stop
            lost += news.stop
        (task,) = person.tasks(ids=["t1"])
        assert holds == (task.claim_session == "a")
        assert not holds or title == task.text
    assert lost > 10


def test_an_import_that_changes_a_task_is_news(machine):
    person, agent = machine.open(), machine.open("a")
    take(person, "plan.csv", "id,text,priority\n1,Compress the input,low\n")
    agent.next(claim=True)
    take(person, "plan.csv", "id,text,priority\n1,Compress the input,high\n")
    assert heard(agent) == [("edited it", [("priority", "high")], False)]
