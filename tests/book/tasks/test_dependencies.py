import pytest

from duebook import Refusal
from duebook.book.tasks.work.next_task import GetNextTask

BUILD_THEN_SIGN = [
    {"text": "Compile", "group": "Build"},
    {"text": "Link", "group": "Build"},
    {"text": "Sign", "group": "Sign"},
    {"text": "Notarise", "group": "Sign"},
]


def update(book, op, task, **fields):
    return book.update([{"op": op, "task": task, **fields}])


def ready(changed):
    return [task.id for task in changed.ready]


def test_a_link_across_lists_survives_a_move(machine, book):
    book.add("Waits", list="A", create_list=True)
    book.add("First", list="B", create_list=True)
    update(book, "edit", "t1", after=["t2"])
    update(book, "move", "t1", list="Other")
    fresh = machine.open("agent")
    assert (fresh.tasks(ids="t1")[0].after, fresh.next(list="Other")) == (["t2"], None)
    assert update(fresh, "claim", "t1").outcomes[0].code == "BLOCKED"
    assert update(book, "edit", "t1", after=["t9"]).outcomes[0].code == "TASK_NOT_FOUND"
    with pytest.raises(Refusal, match="no task of this call"):
        book.add([{"text": "x", "after": ["#2"]}])
    assert ready(update(book, "complete", "t2")) == ["t1"]


@pytest.mark.parametrize(
    "closing", [{"op": "complete"}, {"op": "remove"}, {"op": "remove", "permanent": True}]
)
def test_a_closed_task_holds_nothing_up(book, closing):
    book.add(["", "a", "b", {"text": "c", "after": ["#2", "#3"]}])
    assert ready(update(book, task="t1", **closing)) == []
    assert ready(update(book, task="t2", **closing)) == ["t3"]
    book.add(BUILD_THEN_SIGN, list="S", create_list=True, steps_in_order=True)
    assert ready(update(book, task="t4", **closing)) == []
    assert ready(update(book, task="t5", **closing)) == ["t6", "t7"]
    assert ready(update(book, task="t6", **closing)) == []


def test_a_loop_through_steps_is_refused_and_spelled_out(book):
    book.add(BUILD_THEN_SIGN, list="S", create_list=True, steps_in_order=True)
    (outcome,) = update(book, "edit", "t2", after=["t3"]).outcomes
    assert outcome.message.startswith(
        'That would make a loop: t2 "Link" waits for t3 "Sign" waits for the step before, with t2'
    )
    with pytest.raises(Refusal, match="loop"):
        book.add([{"text": "a", "after": ["#2"]}, {"text": "b", "after": ["#1"]}])
    book.update_lists([{"op": "list.edit", "list": "S", "steps_in_order": False}])
    assert update(book, "edit", "t2", after=["t3"]).applied
    ordering = book.update_lists([{"op": "list.edit", "list": "S", "steps_in_order": True}])
    assert ordering.outcomes[0].code == "LOOP"


def test_next_explains_what_is_in_the_way(machine, book):
    book.add([*BUILD_THEN_SIGN[:3], {"text": "Tag", "after": ["#1"]}], steps_in_order=True)
    agent = machine.open("a")
    update(agent, "claim", "t1")
    update(agent, "ask", "t2", text="Which linker?")
    assert machine.open("b").call(GetNextTask).why_not() == [
        't1 "Compile" is held by Agent a.',
        't2 "Link" waits for the person\'s answer.',
        't3 "Sign" waits for the step "Build".',
        't4 "Tag" waits for the step "Build", t1.',
    ]


def test_a_chain_of_ten_thousand_breaks_nothing(book):
    last = book.add("start").ids
    for _ in range(50):
        chain = [{"text": "link", "after": [f"#{n}"] if n else last[-1:]} for n in range(200)]
        last = book.add(chain).ids
    assert book.next().id == "t1"
    (outcome,) = update(book, "edit", "t1", after=last[-1:]).outcomes
    assert (outcome.code, len(outcome.message) < 1000) == ("LOOP", True)
    assert ready(update(book, "complete", "t1")) == ["t2"]
