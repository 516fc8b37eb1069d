"""What a model does at its first try, knowing only the tools' descriptions."""

from tests.support.books import one

STEP = {"id": 1, "content": "Print", "priority": "low", "status": "pending"}


def test_resuming_a_checklist_that_the_claim_has_brought_is_no_error(laptop):
    laptop.open().add("Rank")
    first = laptop.open("first")
    first.next(claim=True)
    first.todo_write([STEP])
    one(first, "release", "t1")
    agent = laptop.agent()
    assert "Its checklist is yours now." in agent.call("backlog_next", claim=True)
    assert "0 of 1 done" in agent.call("todo_write", resume="first")
    assert "nothing to take over" in laptop.agent().refused("todo_write", resume="first")


def test_filing_says_which_tasks_wait_for_every_step(laptop):
    tasks = ["Early", {"text": "Count", "group": "Core"}, "A chore"]
    reply = laptop.agent().call("backlog_add", tasks=tasks, steps_in_order=True)
    assert reply.endswith("With no step, these wait for every step before them: t3.")


def test_a_claim_by_id_and_a_listing_since_bring_the_persons_words(laptop):
    agent = laptop.agent()
    agent.call("backlog_add", tasks=["Output"], review=True)
    ops = [
        ("claim", None),
        ("ask", "JSON?"),
        ("answer", "Yes"),
        ("claim", None),
        ("complete", "Ok"),
    ]
    reply = agent.call(
        "backlog_update", ops=[{"op": op, "task": "t1", "text": text} for op, text in ops]
    )
    assert '- claimed t1 "Output"; the person\'s answer: "Yes"' in reply
    laptop.run("reject", "t1", "No tests")
    assert (
        'filed by Claude Code; asked by Claude Code; answer relayed by Claude Code: "Yes"; '
        'sent to review by Claude Code; rejected by owner: "No tests" ('
    ) in agent.call("backlog_list", since="1h")
