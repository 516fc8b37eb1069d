import signal
import sys

import pytest

from duebook import Refusal
from duebook.book.agents.checklists import GetChecklist
from duebook.book.core.processes import process_name
from tests.support.books import one


def item(number, status="pending"):
    return {"id": number, "content": f"Move {number}", "priority": "low", "status": status}


def test_next_takes_pinned_then_high_priority_then_plan_order(machine):
    agent = machine.open("a", cwd=machine.repository("shop"))
    agent.add([{"text": "the person's", "pinned": True}], list="Personal")
    agent.add(["first", {"text": "low", "priority": "low"}])
    later = [{"text": "high", "priority": "high"}, {"text": "pinned", "pinned": True}, "last"]
    agent.add(later, list="Later", create_list=True)
    taken = [task.text for task in iter(lambda: agent.next(claim=True), None)]
    assert taken == ["pinned", "high", "first", "low", "last"]
    assert agent.next(list="Personal").text == "the person's"


def test_a_held_task_is_refused_to_other_agents_but_not_to_a_person(machine, book):
    book.add("a")
    first, second = machine.open("one"), machine.open("two")
    assert first.next(claim=True).claimed_by == "Agent one"
    for op in ("claim", "complete", "release", "remove"):
        assert "is held by Agent one" in one(second, op, "t1").message
    assert second.next(claim=True) is None
    assert one(book, "claim", "t1").ok
    machine.clock.advance(days=30)
    assert "your claim was handed on to owner" in one(first, "complete", "t1").message


def test_a_lapsed_claim_stays_its_holders_until_someone_takes_it(machine, book):
    shop = machine.repository("shop")
    first = machine.open("one", lease=60, cwd=shop)
    first.add(["a", "b"])
    first.next(claim=True)
    first.next(claim=True)
    first.todo_write([item(1, "completed"), item(2)])
    one(first, "note", "t2", text="Half way")
    machine.clock.advance(seconds=61)
    assert [(task.claimed_by, task.claim_lapsed) for task in book.tasks()] == [
        ("Agent one", True)
    ] * 2
    machine.git(shop, "switch", "--create", "other")
    second = machine.open("two", cwd=shop)
    assert one(second, "claim", "t2").ok
    (task,) = second.tasks(ids=["t2"])
    assert (task.branch, task.notes[0].text) == ("main", "Half way")
    assert task.checklist == second.todo_read() == [item(1, "completed"), item(2)]
    assert one(first, "complete", "t1").ok
    assert "handed on to Agent two" in one(first, "complete", "t2").message
    one(second, "complete", "t2")
    assert "no longer yours: it is done" in one(first, "complete", "t2").message


def test_reading_counts_as_a_sign_of_life(machine, book):
    book.add("a")
    holder = machine.open("one", lease=60)
    holder.next(claim=True)
    for _ in range(3):
        machine.clock.advance(seconds=40)
        holder.tasks()
    assert machine.open("two").next() is None


def test_a_claim_lapses_once_its_process_has_died(machine):
    process = machine.spawn(sys.executable, "-c", "import time; time.sleep(100)")
    holder = machine.open("one", lease=0.001, process=process_name(process.pid), real_time=True)
    holder.add("a")
    holder.next(claim=True)
    other = machine.open("two", real_time=True)
    process.send_signal(signal.SIGSTOP)
    assert other.next() is None
    process.kill()
    process.wait()
    assert other.next(claim=True).id == "t1"


def test_releasing_leaves_the_checklist_on_the_task_and_its_text_is_a_plain_note(machine, book):
    book.add("a")
    first, second = machine.open("one"), machine.open("two")
    first.todo_write([item(1)])
    first.next(claim=True)
    one(first, "release", "t1")
    assert first.todo_read() == second.next().checklist == [item(1)]
    first.todo_write([item(2)])
    assert second.next(claim=True).checklist == second.todo_read() == [item(1)]
    one(second, "release", "t1", text="Needs the production key")
    task = first.next()
    assert (task.state, task.tags, task.notes[0].text) == ("ready", [], "Needs the production key")


def test_finishing_a_checklist_points_at_its_task(laptop):
    agent = laptop.agent()
    agent.call("backlog_add", tasks=["Cut the CSS tokens"])
    agent.call("backlog_next", claim=True)
    agent.call("todo_write", todos=[item(1, "completed"), item(2)])
    assert "Cut the CSS tokens  (claimed by Claude Code, 1 of 2)" in laptop.run("list")
    reply = agent.call("todo_write", todos=[item(2, "completed")], merge=True)
    assert "If t1 itself is done, complete it" in reply


def test_resume_brings_the_claims_of_a_departed_session_once(machine, book):
    book.add("a")
    machine.open("one", lease=60).next(claim=True)
    machine.clock.advance(seconds=61)
    assert machine.open("two").todo_write(resume="one").resumed == ["t1"]
    with pytest.raises(Refusal, match="nothing to take over"):
        machine.open("three").todo_write(resume="one")


@pytest.mark.parametrize("ending", ["release", "complete"])
def test_an_older_checklist_does_not_displace_the_one_that_came_with_a_task(machine, book, ending):
    book.add(["a", "b"])
    first, second = machine.open("one", lease=60), machine.open("two")
    for agent, number in ((first, 1), (second, 2)):
        agent.next(claim=True)
        agent.todo_write([item(number)])
    machine.clock.advance(seconds=61)
    one(second, ending, "t2")
    assert second.next(claim=True).checklist == [item(1)]
    assert machine.open("three").call(GetChecklist).left_behind is None
    (own,) = second.todo_read()
    assert own == item(1 if ending == "release" else 2)
    second.todo_write([own | {"priority": "high"}], merge=True)
    assert [kept["id"] for kept in book.tasks()[0].checklist] == [item(1)["id"]]
    if ending == "release":
        assert book.tasks()[1].checklist == [item(2)]


def test_an_agent_whose_task_was_taken_learns_it_from_its_checklist(machine, book):
    book.add(["a", "b"])
    first = machine.open("one", lease=60)
    first.next(claim=True)
    first.todo_write([item(1), item(2)])
    machine.clock.advance(seconds=61)
    machine.open("two").next(claim=True)
    with pytest.raises(Refusal, match="no item with that id") as refused:
        first.todo_write([{"id": item(1)["id"], "status": "completed"}], merge=True)
    (news,) = refused.value.details["news"]
    assert (news.task, news.author, news.change) == ("t1", "Agent two", "took it over")
    assert news.advice == "You do not hold it: stop work on it. Your checklist went with it."
    assert first.todo_write([item(3)]).news == []


def test_a_live_agent_keeps_its_checklist_when_its_task_passes_on(machine, book):
    book.add("a")
    first, second = machine.open("one"), machine.open("two")
    first.next(claim=True)
    first.todo_write([item(1)])
    one(book, "release", "t1")
    second.next(claim=True)
    second.todo_write([item(1, "in_progress")])
    assert (first.todo_read(), book.tasks()[0].checklist) == ([item(1)], [item(1, "in_progress")])


def test_a_checklist_never_shows_on_a_task_it_was_not_written_for(machine, book):
    book.add(["a", "b", "c"])
    first, second = machine.open("one", lease=60), machine.open("two")
    first.next(claim=True)
    first.todo_write([item(1, "completed")])
    machine.clock.advance(seconds=61)
    second.next(claim=True)
    first.next(claim=True)
    first.todo_write([item(2)])
    second.todo_write([item(3)])
    assert [task.checklist for task in book.tasks()] == [[item(3)], [item(2)], []]
    one(first, "complete", "t2")
    assert first.next(claim=True).checklist == []
