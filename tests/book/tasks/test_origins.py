import pytest

from duebook import Refusal
from tests.support.books import one


def test_a_task_filed_during_another_shows_it_and_is_shown_by_it(machine, book):
    book.add(["Parse", "Print"])
    agent = machine.agent()
    agent.call("backlog_add", tasks=["Before any claim"])
    for task in ("t2", "t1"):
        agent.call("backlog_update", ops=[{"op": "claim", "task": task}])
    agent.call("backlog_add", tasks=["A bug"])
    book.add("The person's")
    assert [(task.found_in, task.found) for task in book.tasks()] == [
        (None, ["t4"]),
        *[(None, [])] * 2,
        ("t1", []),
        (None, []),
    ]
    assert "Found during t1." in agent.call("backlog_list", ids=["t4"])
    assert "Found during it: t4" in machine.run("show", "t1")
    one(book, "remove", "t1", permanent=True)
    assert book.tasks(ids="t4")[0].found_in is None


def test_filing_the_text_of_an_open_task_again_draws_a_remark(machine):
    machine.open(project="blog").add("Elsewhere")
    shop = machine.open(project="shop")
    shop.add(["Fix the login", "Finished"])
    one(shop, "complete", "t3")
    tasks = ["Elsewhere", "Finished", "Fix the login"]
    reply = machine.agent().call("backlog_add", tasks=tasks, project="shop")
    assert reply.startswith("Filed 3 tasks")
    assert reply.endswith("Same text as an open task: t6 as t2. Remove any that is a double.")


def test_a_link_to_another_project_is_refused_with_advice_that_works(machine):
    machine.open(project="blog").add("Elsewhere")
    with pytest.raises(Refusal, match=r'the project "blog", .* Leave the link out'):
        machine.open(project="shop").add({"text": "x", "after": ["t1"]})


def test_the_parts_of_a_held_task_were_not_found_during_it(laptop):
    agent = laptop.open("a")
    agent.add("Whole")
    agent.next(claim=True)
    agent.add([{"text": "Part", "parent": "t1"}, {"text": "Too deep", "parent": "#1"}, "A bug"])
    assert agent.tasks()[0].found == ["t4"]
