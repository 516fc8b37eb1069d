"""A project's export, passed between two books."""

import json

import pytest

from tests.support.books import export, one, take
from tests.support.machine import Machine


@pytest.fixture
def other(tmp_path_factory):
    folder = tmp_path_factory.mktemp("other")
    with Machine(folder, str(folder / "book.db")) as scratch:
        yield scratch


@pytest.fixture
def books(machine, other):
    """Two books that have the same project, whose tasks have different ids."""
    first, second = machine.open(project="shop"), other.open(project="shop")
    other.open().add("Takes the first id")
    first.add(["Dig", "Plant", "Water"], list="Garden", create_list=True, decisions=["No peat"])
    send(first, second)
    return first, second


def shared(book):
    return export(book, project=book.caller.project)


def send(giver, taker):
    return take(taker, "duebook.json", shared(giver))


def task(book, text):
    (found,) = (each for each in book.tasks(include_done=True) if each.text == text)
    return found


def test_neither_book_reverts_the_others_work(books):
    first, second = books
    stale = shared(second)
    one(first, "complete", "t1")
    one(first, "edit", "t2", text="Plant leeks", tags=["spring"])
    one(second, "edit", task(second, "Plant").id, priority="high", tags=["bed"])
    one(second, "note", task(second, "Water").id, text="Twice")
    assert take(first, "duebook.json", stale).revision is None
    assert (send(second, first).conflicts, send(first, second).conflicts) == (0, 0)
    assert shared(first) == shared(second)
    leeks = task(second, "Plant leeks")
    assert (task(second, "Dig").done, leeks.priority, leeks.tags) == (
        True,
        "high",
        ["spring", "bed"],
    )
    assert [note.text for note in task(first, "Water").notes] == ["Twice"]
    assert take(second, "duebook.json", stale).revision is None


def test_a_task_may_be_finished_and_reopened_by_turns(books):
    giver, taker = books
    for turn in range(5):
        one(giver, "complete", task(giver, "Dig").id, done=turn % 2 == 0)
        assert send(giver, taker).updated == 1
        assert task(taker, "Dig").done == (turn % 2 == 0)
        giver, taker = taker, giver


def test_a_conflict_is_settled_once_and_the_other_value_travels_as_a_note(books):
    first, second = books
    one(first, "edit", "t1", text="Dig deep")
    one(second, "edit", task(second, "Dig").id, text="Dig wide")
    assert (send(first, second).conflicts, send(second, first).conflicts) == (1, 0)
    assert shared(first) == shared(second)
    assert task(first, "Dig wide").notes[0].text.endswith("which has:\n\nDig deep")


def test_lists_and_decisions_are_merged_and_what_was_removed_stays_out(books):
    first, second = books
    first.update_lists([{"op": "list.edit", "list": "Garden", "name": "Yard", "review": True}])
    first.update([{"op": "decision.edit", "id": "d1", "text": "No peat at all"}])
    second.add("Weed", list="Garden", decisions=["Rain water"])
    send(second, first)
    send(first, second)
    assert shared(first) == shared(second)
    assert [(each.name, each.open, each.review) for each in second.lists() if each.review] == [
        ("Yard", 4, True)
    ]
    assert {each.text for each in second.decisions()} == {"No peat at all", "Rain water"}
    first.update([{"op": "forget", "text": "d1"}])
    first.update_many([each.id for each in first.tasks()], {"op": "move", "list": "wip"})
    first.update_lists([{"op": "list.remove", "list": "Yard"}])
    assert send(second, first).revision is None
    assert [each.text for each in first.decisions()] == ["Rain water"]


def test_an_edit_of_the_file_by_hand_comes_in_and_travels_on(books):
    first, second = books
    untouched = shared(first)
    assert take(second, "duebook.json", untouched.replace('"Dig"', '"Rake"')).updated == 1
    assert take(second, "duebook.json", untouched).revision is None
    assert send(second, first).updated == 1


def test_a_copy_in_a_second_project_goes_back_under_the_uid_of_its_original(books, other):
    first, second = books
    copy = other.open(project="copy")
    assert send(first, copy).tasks == 3
    assert task(copy, "Dig").uid != task(second, "Dig").uid == task(first, "Dig").uid
    one(copy, "complete", task(copy, "Dig").id)
    result = send(copy, first)
    assert (result.tasks, result.decisions, result.updated) == (0, 0, 1)
    assert not task(second, "Dig").done


def test_no_field_is_lost_and_no_folder_travels(machine, tmp_path_factory):
    folder = machine.repository("shop")
    machine.git(folder, "commit", "--allow-empty", "-m", "Begin")
    person, agent = machine.open(cwd=folder), machine.open("a", cwd=folder)
    repeating = {"due": "2027-01-04T09:00", "start": "2027-01-03", "recurrence": "weekly"}
    person.add(
        [
            "Parent",
            {"text": "Child", "parent": "#1", "assignee": "me", "url": "https://example.com/1"},
            {"text": "Repeats", **repeating},
            *("Asked", "Answered", "Submitted", "Dropped"),
        ],
        list="Sprint",
        create_list=True,
        review=True,
        decisions=["Keep it small"],
    )
    one(agent, "ask", "t4", text="Which?", options=["This", "That"])
    one(agent, "ask", "t5", text="Why?")
    one(person, "answer", "t5", text="Because")
    one(agent, "claim", "t6")
    agent.add("Found")
    machine.git(folder, "commit", "--allow-empty", "-m", "Work")
    one(agent, "complete", "t6", text="Did it")
    one(person, "remove", "t7", text="Not needed")
    one(person, "complete", "t3")

    def seen(book):
        tasks = book.tasks(include_done=True) + book.tasks(archived=True)
        uids = {each.id: each.uid for each in tasks}
        names = ("state", "start", "due", "recurrence", "assignee", "url", "question", "summary")
        names += ("done_at", "done_by", "archive_reason", "returned", "notes", "list_name")
        return (
            {
                each.uid: [uids.get(each.parent), uids.get(each.found_in)]
                + [getattr(each, name) for name in names]
                for each in tasks
                if each.project
            },
            [each.name for each in book.lists() if each.review],
            [(each.text, each.author, each.at) for each in book.decisions()],
        )

    project = export(person, project="shop")
    assert str(machine.folder) not in project
    for text in (project, export(person)):
        home = tmp_path_factory.mktemp("other")
        with Machine(home, str(home / "book.db")) as other:
            other.open().add("Not empty")
            take(other.open(), "duebook.json", text)
            copy = other.open(cwd=folder)
            assert seen(copy) == seen(person)
            submitted = task(copy, "Submitted").id
            assert [commit.subject for commit in copy.evidence(submitted).commits] == ["Work"]


def test_evidence_that_names_no_commit_is_left_out(laptop):
    book = laptop.open(project="shop")
    spans = [{"start": "--output=x", "end": "a" * 40, "ended": 1}]
    odd = [{"spans": spans}, {"spans": 3}, {"spans": [[]]}, {"other": 1}]
    tasks = [{"text": f"Task {n}", "evidence": each} for n, each in enumerate(odd)]
    take(book, "a.json", json.dumps({"duebook": 2, "scope": "project", "tasks": tasks}))
    assert len(book.tasks()) == 4
    assert "evidence" not in export(book)


def test_a_file_from_someone_else_names_them(laptop, other):
    laptop.env["DUEBOOK_NAME"], other.env["DUEBOOK_NAME"] = "Ada", "Bob"
    ada, bob = laptop.open(project="shop"), other.open(project="shop")
    ada.add({"text": "Dig", "assignee": "me"}, decisions=["No peat"])
    one(ada, "note", "t1", text="Mine")
    one(laptop.open("a", client="Codex", project="shop"), "note", "t1", text="An agent's")

    def pass_file(giver, taker):
        text = giver.run("export", "--project", "shop")
        return taker.json("import", "-", stdin=text)["revision"]

    def people(book):
        dig = task(book, "Dig")
        return [dig.assignee, book.decisions()[0].author, *(note.author for note in dig.notes)]

    assert pass_file(laptop, other)
    assert people(bob) == ["Ada", "Ada", "Ada", "Codex (Ada)"]
    one(bob, "note", "t1", text="His")
    assert pass_file(other, laptop)
    assert people(ada) == ["me", "owner", "owner", "Codex", "Bob"]
    assert pass_file(laptop, laptop) is None
    pass_file(laptop, other)
    assert people(bob) == ["Ada", "Ada", "Ada", "Codex (Ada)", "owner"]
