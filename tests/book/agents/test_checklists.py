import pytest

from duebook import Refusal
from duebook.book.agents.checklists import GetChecklist, ListChecklists


def todo(number, **fields):
    return {"id": number, "content": "Lint", "priority": "low", "status": "pending", **fields}


@pytest.mark.parametrize(
    ("todos", "cause"),
    [
        (None, "todos is missing"),
        ([{"id": 1}], "Missing required field: content"),
        ([todo(1, content=5)], "Content must be text"),
        ([todo(1, content=" ")], "Content cannot be empty"),
        ([todo(1, status="later")], "Invalid status: later"),
        ([todo([1])], "ID must be text or a number"),
        ([todo(1, extra=object())], "only JSON values"),
        ([todo(1, content="x" * 50_001)], "at most 50,000 characters"),
        ([todo(7), todo("7")], r"Duplicate ID: 7 \(item 2\)"),
    ],
)
def test_a_bad_item_is_refused_and_the_checklist_is_kept(laptop, todos, cause):
    agent = laptop.open("a")
    agent.todo_write([todo(1)])
    with pytest.raises(Refusal, match=cause):
        agent.todo_write(todos)
    assert agent.todo_read() == [todo(1)]


def test_merging_cannot_grow_a_checklist_past_its_limit(laptop):
    agent = laptop.open("a")
    for first in range(0, 1000, 200):
        agent.todo_write([todo(number) for number in range(first, first + 200)], merge=True)
    with pytest.raises(Refusal, match="at most 1,000 items"):
        agent.todo_write([todo(1000)], merge=True)


def test_a_checklist_is_offered_and_resumed_once_its_session_has_departed(machine, book):
    first, second = machine.open("a"), machine.open("b")
    first.todo_write([todo(1)])
    assert [each.session for each in book.call(ListChecklists).checklists] == ["a"]
    assert second.call(GetChecklist).left_behind is None
    with pytest.raises(Refusal, match="still at work"):
        second.todo_write(resume="a")
    with pytest.raises(Refusal, match="nothing to take over"):
        second.todo_write(resume="nobody")

    machine.clock.advance(hours=2)
    assert second.call(GetChecklist).left_behind.todos == [todo(1)]
    second.todo_write([todo(2)])
    with pytest.raises(Refusal, match="a checklist of your own"):
        second.todo_write(resume="a")
    second.todo_write([])
    assert second.todo_write(resume="a").todos == [todo(1)]


def test_a_new_list_in_another_project_moves_the_checklist_there(machine):
    shop, blog = (machine.repository(name) for name in ("shop", "blog"))
    machine.open("a", cwd=shop).todo_write([todo(1)])
    machine.open("a", cwd=blog).todo_write([todo(1, content="Publish")])
    assert machine.open(cwd=shop).call(ListChecklists).checklists == []
    (moved,) = machine.open(cwd=blog).call(ListChecklists).checklists
    assert (moved.project, moved.todos) == ("blog", [todo(1, content="Publish")])


def test_an_agent_without_a_session_is_given_one_when_it_reads(laptop):
    assert laptop.open(agent=True).call(GetChecklist).new_session
