import re
import shlex

import pytest

from duebook.book.board.overview import GetOverview
from duebook.book.tasks.queries.inbox import GetInboxCheck, TakeNewInboxItems
from duebook.common.caller import Grant

READER = ["todo:read"]


def three_items(machine, **options):
    """A question in the project `my shop`, then work to review and a lapsing claim in `blog`."""
    shop, blog = machine.repository("my shop"), machine.repository("blog")
    asker, worker = machine.open("a", cwd=shop, **options), machine.open("b", cwd=blog, **options)
    asker.add(["Pick a format", "Ready"])
    worker.add(["Draft", "Publish"], review=True)
    asker.update([{"op": "ask", "task": "t1", "text": "Which?", "options": ["gzip", "zstd"]}])
    machine.clock.advance(minutes=1)
    worker.update([{"op": "complete", "task": "t3", "text": "Drafted"}])
    machine.clock.advance(minutes=1)
    machine.open("c", cwd=blog, lease=0.001, **options).update([{"op": "claim", "task": "t4"}])
    return shop, blog


def test_the_inbox_has_every_projects_items_oldest_first(machine):
    shop, _ = three_items(machine)
    person = machine.open(cwd=shop)
    assert [task.id for task in person.inbox()] == ["t1", "t3"]
    machine.clock.advance(seconds=1)
    assert [(task.id, task.state, task.claim_lapsed) for task in person.inbox()] == [
        ("t1", "question", False),
        ("t3", "review", False),
        ("t4", "ready", True),
    ]
    assert [task.id for task in person.inbox(limit=1)] == ["t1"]
    assert person.call(GetOverview).needs_you == 3
    person.update([{"op": "remove", "task": "t1"}])
    assert [task.id for task in person.inbox()] == ["t3", "t4"]


@pytest.mark.parametrize(("project_id", "seen"), [(1, ["t1"]), (2, ["t3", "t4"])])
def test_a_token_gets_the_items_of_its_grant(machine, project_id, seen):
    three_items(machine)
    person = machine.open()
    person.add("Dentist")
    person.update([{"op": "ask", "task": "t5", "text": "When?"}])
    machine.clock.advance(seconds=1)
    mate = machine.open(who="mate", grant=Grant(READER, project_id))
    assert [task.id for task in mate.inbox()] == seen
    assert mate.call(GetOverview).needs_you == len(seen)
    assert len(machine.open(who="all", grant=Grant(READER)).inbox()) == 3
    assert len(machine.open(who="me", grant=Grant(READER, personal=True)).inbox()) == 4


def test_each_item_is_new_once_and_again_when_its_task_comes_back(machine):
    _, blog = three_items(machine)
    server, other_server, check = machine.open(), machine.open(), None

    def new():
        nonlocal check
        check = server.run(GetInboxCheck(check), server.caller)
        taken = server.call(TakeNewInboxItems, limit=3).tasks if check.has_changed else []
        assert other_server.call(TakeNewInboxItems, limit=3).total == 0
        return [task.id for task in taken]

    assert [new(), new(), new()] == [["t1", "t3"], [], []]
    machine.clock.advance(seconds=1)  # a claim lapses with no write
    assert [new(), new()] == [["t4"], []]
    server.update([{"op": "note", "task": "t1", "text": "Thinking"}])
    assert new() == []
    server.update([{"op": "reject", "task": "t3", "text": "Shorter"}])
    submitter = machine.open("b", cwd=blog)
    submitter.news()
    submitter.update([{"op": "complete", "task": "t3"}])
    assert new() == ["t3"]


def test_the_commands_that_the_inbox_gives_clear_it_from_another_folder(laptop):
    three_items(laptop, real_time=True)
    elsewhere = laptop.repository("elsewhere")
    shown = laptop.run("inbox", cwd=elsewhere)
    assert shown.startswith("Needs you (3)\n  t1  Pick a format  (my shop)\n")
    assert "    | Which?\n    | 1. gzip\n    | 2. zstd\n" in shown
    assert laptop.run(cwd=elsewhere).startswith(shown)
    assert [task["state"] for task in laptop.json("inbox")] == ["question", "review", "ready"]
    assert len(laptop.json(cwd=elsewhere)["needs_you"]) == 3
    line = "Waiting for the person, in all projects: 1 question, 1 task to review, 1 lapsed claim"
    assert line in laptop.run("prime", cwd=elsewhere)
    for command in re.findall(r"\$ duebook (.*)", shown):
        if not command.startswith(("reject", "show")):
            laptop.run(*shlex.split(command), cwd=elsewhere)
    assert laptop.run("inbox") == "Nothing needs you.\n"
    assert "Needs you" not in laptop.run()


@pytest.mark.parametrize(
    "command", [("answer", "t1", "zstd"), ("approve", "t3"), ("reject", "t3", "No tests")]
)
def test_undo_takes_back_what_was_just_cleared_for_another_project(machine, command):
    three_items(machine, real_time=True)
    elsewhere = machine.repository("elsewhere")
    machine.run("add", "Unrelated", cwd=elsewhere)
    machine.run(*command, cwd=elsewhere)
    machine.run("undo", cwd=elsewhere)
    assert [task["id"] for task in machine.json("inbox")] == ["t1", "t3", "t4"]
    assert "Unrelated" in machine.run("list", cwd=elsewhere)
