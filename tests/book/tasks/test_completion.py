import pytest

from tests.support.books import one


@pytest.fixture
def submitted(machine, book):
    """The agent that has sent t1 to review. t2 waits for it."""
    book.add(["Parse", {"text": "Ship", "after": ["#1"]}, "Other"], review=True)
    agent = machine.open("a")
    agent.next(claim=True)
    assert one(agent, "complete", "t1", text="parse() done").message.startswith("sent t1")
    return agent


def test_a_completion_records_who_when_and_what(machine, book):
    book.add("Parse")
    one(machine.open("a"), "complete", "t1", text="parse() done")
    (task,) = book.tasks(search="parse()", include_done=True)
    assert (task.summary, task.done_by, task.done_at) == (
        "parse() done",
        "Agent a",
        machine.clock.now,
    )
    assert one(book, "complete", "t1", text="parse() done").code == "NO_CHANGE"
    one(book, "reopen", "t1")
    one(book, "complete", "t1")
    (task,) = book.tasks(ids="t1")
    assert (task.summary, task.done_by) == ("parse() done", "owner")


def test_work_in_review_holds_up_what_depends_on_it_until_it_is_approved(machine, book, submitted):
    assert [task.state for task in book.tasks()] == ["review", "waiting", "ready"]
    assert one(submitted, "complete", "t1", text="parse() done").code == "NO_CHANGE"
    for op in ("claim", "complete"):
        assert one(machine.open("b"), op, "t1").details["state"] == "review"
    assert one(submitted, "approve", "t1").code == "SCOPE_DENIED"
    assert "is ready, not in review" in one(book, "approve", "t3").message
    assert machine.run("approve", "t1") == 'Approved t1 "Parse"\nNow ready: t2 "Ship"\n'
    (task,) = book.tasks(ids="t1")
    assert (task.state, task.done_by, task.summary) == ("done", "Agent a", "parse() done")
    assert "is done, not in review" in machine.run("approve", "t1", status=1)
    book.undo()
    assert book.tasks(ids="t1")[0].state == "review"


def test_rejected_work_comes_first_with_the_reason_and_the_earlier_summary(
    machine, book, submitted
):
    one(book, "edit", "t3", pinned=True)
    assert one(book, "reject", "t1", text="").code == "TEXT_EMPTY"
    machine.run("reject", "t1", "No", "tests")
    task = machine.open("b").next(claim=True)
    assert [(note.kind, note.author, note.text) for note in task.notes] == [
        ("summary", "Agent a", "parse() done"),
        ("rejection", "owner", "No tests"),
    ]
    assert (task.id, task.summary, task.done_by) == ("t1", "", None)


def test_an_approval_does_not_land_on_work_that_changed_meanwhile(book, submitted):
    one(submitted, "complete", "t1", text="parse() half done")
    assert one(book, "approve", "t1", was={"summary": "parse() done"}).code == "CONFLICT"
    assert one(book, "approve", "t1", was={"summary": "parse() half done"}).ok


@pytest.mark.parametrize("op", [{"op": "reopen"}, {"op": "complete", "done": False}])
def test_only_the_agent_that_submitted_work_may_take_it_back(machine, submitted, op):
    (refused,) = machine.open("b").update([{**op, "task": "t1"}]).outcomes
    assert refused.details["state"] == "review"
    assert submitted.update([{**op, "task": "t1"}]).applied


def test_the_archive_is_no_way_round_review(book, submitted):
    ops = [{"op": op, "task": "t3"} for op in ("remove", "complete", "restore")]
    assert [each.code for each in submitted.update(ops).outcomes] == [None, "NOT_OPEN", None]
    assert book.tasks(ids="t3")[0].state == "ready"


def test_an_agent_rewords_only_its_own_summary_and_not_once_approved(machine, book, submitted):
    book.add("Free", list="Unreviewed", create_list=True)
    one(book, "approve", "t1")
    submitted.news()
    assert "keeps its summary" in one(submitted, "complete", "t1", text="More").message
    one(submitted, "complete", "t4", text="Mine")
    assert "keeps its summary" in one(machine.open("b"), "complete", "t4", text="Theirs").message
    assert one(submitted, "complete", "t4", text="Mine, reworded").ok
    assert one(book, "complete", "t1", text="Reworded").ok


def test_review_is_off_by_default_and_never_holds_a_person_up(machine, book):
    book.add(["a", "b"])
    one(machine.open("a"), "complete", "t1")
    machine.run("lists", "edit", "wip", "--review")
    machine.run("done", "t2", "--summary", "By hand")
    assert [(t.state, t.summary) for t in book.tasks(include_done=True)] == [
        ("done", ""),
        ("done", "By hand"),
    ]


def test_the_reply_to_a_completion_names_what_is_unfinished(machine, book):
    boxes = "- [x] one\n- [ ] two\n```\n- [ ] code\n```"
    book.add(["Schema", {"text": "Parse", "description": boxes}, "Plain"])
    agent = machine.agent()
    agent.call("backlog_update", ops=[{"op": "claim", "task": "t2"}])
    steps = [{"id": n, "content": "x", "priority": "low", "status": "pending"} for n in (1, 2)]
    agent.call("todo_write", todos=steps)
    ops = [{"op": "edit", "task": "t2", "after": ["t1"]}]
    ops += [{"op": "complete", "task": task, "text": "parse() done"} for task in ("t2", "t3")]
    assert agent.call("backlog_update", ops=ops).splitlines()[2:4] == [
        '- completed t2 "Parse". Still unfinished: 2 of its checklist\'s items; '
        "1 of the boxes in its description; t1, which it waits for",
        '- completed t3 "Plain"',
    ]


def test_a_model_that_fills_every_argument_can_reopen_a_task(laptop):
    agent = laptop.agent()
    agent.call("backlog_add", tasks=["Parse"])
    padding = {"text": "", "options": [], "permanent": False, "start": "", "tags": []}
    for op in ("complete", "reopen"):
        agent.call("backlog_update", ops=[{"op": op, "task": "t1", **padding}])
    assert [task["state"] for task in laptop.json("list")] == ["ready"]


def test_the_archive_shows_why_a_task_was_removed(machine, book):
    book.add("Port to Perl")
    machine.run("remove", "t1", "--reason", "Nobody wants it")
    assert '("Nobody wants it")' in machine.run("list", "--archived", "--search", "nobody")
    one(book, "restore", "t1")
    assert book.tasks()[0].archive_reason == ""
