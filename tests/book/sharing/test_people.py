"""Numbers, names and claims, as they pass between books through their branch."""

import json
import os
import subprocess
import sys

import pytest

from duebook.book.core.processes import process_name
from duebook.book.core.records import Task
from duebook.book.sharing.files import path_of
from duebook.book.sharing.names import Identity
from duebook.common.errors import Refusal
from tests.support.books import one

TODO = {"id": "1", "content": "SECRET step", "status": "pending", "priority": "low"}


@pytest.fixture
def pair(shared):
    ada, bob = shared.clone("Ada"), shared.clone("Bob")
    ada.book.add(["Dig", "Plant"])
    shared.settle(1)
    return ada, bob


def agent(clone, session="a", **caller):
    return clone.machine.open(session, client="Codex", project="shop", **caller)


def task(clone, text="Dig"):
    (found,) = (each for each in clone.book.tasks(include_done=True) if each.text == text)
    return found


def ids(clone):
    return {each.text: (each.id, each.filed_as) for each in clone.book.tasks()}


def in_turn(*clones):
    return [remark for clone in clones for remark in clone.sync().remarks]


def test_two_tasks_with_one_number_keep_their_own_links(shared, pair):
    ada, bob = pair
    ada.book.add(["Ada 3", {"text": "Ada 4", "after": ["#1"]}, {"text": "Ada 5", "parent": "#1"}])
    bob.book.add(["Bob 3", {"text": "Bob 4", "after": ["#1"]}])
    shared.settle()
    assert ids(bob) == {
        "Dig": ("t1", None),
        "Plant": ("t2", None),
        "Bob 3": ("t3", None),
        "Bob 4": ("t4", None),
        "Ada 5": ("t5", None),
        "Ada 3": ("t6", "t3"),
        "Ada 4": ("t7", "t4"),
    }
    for clone in pair:
        for name in ("Ada", "Bob"):
            assert task(clone, f"{name} 4").after == [task(clone, f"{name} 3").id]
        assert task(clone, "Ada 5").parent == task(clone, "Ada 3").id
    bob.do("edit", "Ada 3", priority="high")
    shared.settle()
    assert ids(ada)["Ada 3"] == ("t3", None)
    assert json.loads(shared.files()[shared.path_of("Ada 3")])["number"] == 3


def test_a_number_is_kept_only_where_it_was_never_used(shared, pair):
    ada, bob = pair
    ada.book.add(["Erased", "Undone"], project="none")
    one(ada.book, "remove", "t3", permanent=True)
    ada.book.undo(ada.book.add("Undone too").revision)
    cy = shared.clone("Cy")
    cy.book.add([f"Private {number}" for number in range(8)], project="none")
    cy.book.add("Nine")
    in_turn(cy, ada)
    bob.book.add(["Three", "Four", "Five", "Six"])
    in_turn(bob, ada)
    found = ids(ada)
    assert [found[text] for text in ("Three", "Four", "Five", "Six", "Nine")] == [
        *(("t10", "t3"), ("t11", "t4"), ("t12", "t5"), ("t6", None), ("t9", None))
    ]


def test_a_restore_frees_no_number(shared, pair):
    ada, bob = pair
    backup = ada.book.backup(ada.machine.home / "book.json")
    ada.book.add("Lost with the restore", project="none")
    ada.book.restore(backup.path)
    bob.book.add("Three")
    in_turn(bob, ada)
    assert ids(ada)["Three"] == ("t4", "t3")


@pytest.mark.parametrize(
    "number, shown", [(999_999_999, "t999999999"), (2**63 - 1, None), (0, None), (-1, None)]
)
def test_no_number_on_the_branch_uses_up_this_books(shared, pair, number, shown):
    ada, _ = pair
    shared.commit({path_of(Task, "a" * 32): {"text": "Odd", "number": number}})
    assert not ada.sync().skipped
    ada.book.add("Next")
    assert (ids(ada)["Odd"], ids(ada)["Next"]) == (("t3", shown), ("t4", None))


def people(clone):
    dig, plant = task(clone), task(clone, "Plant")
    authors = [note.author for note in dig.notes] + [dig.question.author, plant.done_by]
    return [dig.assignee, clone.book.decisions()[0].author, *authors]


def test_me_and_the_owner_are_the_same_person_on_every_machine(shared, pair):
    ada, bob = pair
    laptop = shared.clone("laptop")
    laptop.identity = Identity("Ada", "second")
    ada.do("edit", "Dig", assignee="me")
    ada.do("note", "Dig", text="Mine")
    ada.do("remember", text="No peat")
    agent(ada).update([{"op": "ask", "task": "t1", "text": "Deep?"}])
    agent(ada).update([{"op": "complete", "task": "t2"}])
    before = people(ada)
    shared.settle()
    assert people(laptop) == before == ["me", "owner", "owner", "Codex", "Codex"]
    assert people(bob) == ["Ada", "Ada", "Ada", "Codex (Ada)", "Codex (Ada)"]
    assert bob.book.tasks(assignee="me") == []
    for clone in (bob, laptop):
        for text in ("Dig", "Plant"):
            clone.do("edit", text, description=f"By {clone.identity.machine}")
        shared.settle()
    assert people(ada) == people(laptop) == before
    ada.identity = Identity("Ada L", "first")
    bob.do("edit", "Dig", priority="high")
    shared.settle()
    assert people(ada) == before
    bob.do("edit", "Plant", assignee="ada l")
    shared.settle()
    assert task(ada, "Plant").assignee == "me"


def test_what_happened_elsewhere_is_told_under_its_author(pair):
    ada, bob = pair
    working = agent(ada)
    working.next(claim=True)
    bob.do("note", "Dig", text="Mind the cable")
    in_turn(bob, ada)
    assert [(each.author, each.change) for each in working.news()] == [("Bob", "noted")]
    happened = ada.book.tasks(since="-1h")[0].happened[-1]
    assert (happened.author, happened.text) == ("Bob", "Mind the cable")
    bob.do("complete", "Plant")
    in_turn(bob, ada)
    happened = ada.book.tasks(since="-1h")[-1].happened[-1]
    assert (happened.what, happened.author) == ("completed", "Bob")


def test_a_task_held_elsewhere_is_left_alone(shared, pair):
    ada, bob = pair
    folder = ada.machine.repository("SECRET-folder")
    working = agent(ada, "SECRET-session", cwd=folder, process=process_name(os.getpid()))
    working.next(claim=True)
    working.todo_write([TODO])
    assert ada.shared.has_unsent
    assert ada.sync().sentences() == bob.sync().sentences() == ["Updated 1 claim."]
    held = task(bob)
    assert (held.state, held.claimed_by, held.claimed_on, held.claim_session) == (
        *("claimed", "Codex (Ada)", "Ada-laptop", None),
    )
    assert [(card.name, card.machine) for card in bob.book.agents()] == [
        ("Codex (Ada)", "Ada-laptop")
    ]
    other = agent(bob)
    assert other.next().text == "Plant"
    for op in ("claim", "complete", "release", "remove"):
        assert "is held by Codex (Ada) on Ada-laptop. Take" in one(other, op, "t1").message
    assert b"SECRET" not in b"".join(shared.files().values())
    (claim,) = json.loads(shared.files()["claims.json"]).values()
    assert claim["hold"].keys() == {"key", "by", "machine", "beat"}
    one(working, "release", "t1")
    shared.settle(1)
    assert other.next().text == "Dig"
    assert "claims.json" not in shared.files()


@pytest.mark.parametrize("years", [-1, 1], ids=["behind", "ahead"])
def test_a_claim_lasts_until_its_machine_is_quiet_whatever_its_clock_says(shared, pair, years):
    ada, bob = pair
    ada.machine.clock.advance(days=365 * years)
    working, commits = agent(ada), set()
    working.next(claim=True)
    for _ in range(12):
        commits |= {ada.sync().commit, bob.sync().commit}
        for clone in pair:
            clone.machine.clock.advance(minutes=5)
        working.tasks()
        assert task(bob).state == "claimed"
    assert len(commits) == 4
    bob.machine.clock.advance(minutes=20)
    assert (task(bob).state, task(bob).claim_lapsed, bob.book.inbox()) == ("ready", True, [])
    late = shared.clone("Cy")
    in_turn(bob, late)
    assert task(late).claimed_by is task(bob).claimed_by is None
    assert in_turn(ada, bob) == []
    assert task(bob).state == "claimed"


def test_the_claim_of_an_agent_that_has_died_is_withdrawn(shared, pair):
    ada, bob = pair
    with subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE) as server:
        agent(ada, process=process_name(server.pid)).next(claim=True)
        shared.settle(1)
        assert task(bob).state == "claimed"
        server.communicate(b"\n")
    assert ada.shared.has_unsent
    shared.settle(1)
    assert (task(bob).state, task(bob).claimed_by) == ("ready", None)


def test_when_two_take_one_task_both_are_told_and_the_first_to_push_keeps_it(shared, pair):
    ada, bob = pair
    loser, keeper = agent(ada), agent(bob)
    for each in (loser, keeper):
        each.next(claim=True)
    loser.todo_write([TODO])
    one(loser, "note", "t1", text="Half dug")
    words = (
        "Codex (Bob) on Bob-laptop and Codex (Ada) on Ada-laptop both took it between two syncs. "
        "Codex (Bob) on Bob-laptop keeps it."
    )
    assert in_turn(bob) == []
    assert in_turn(ada) == in_turn(bob) == [f't1 "Dig": {words}']
    assert in_turn(ada, bob) == []
    shared.settle()
    (lost,), (kept,) = loser.news(), keeper.news()
    assert (lost.stop, kept.stop) == (True, False)
    assert ("note", words) in set(lost.values) & set(kept.values)
    assert [task(each).claimed_on for each in pair] == ["Bob-laptop", None]
    assert set(ada.notes("Dig")) == set(bob.notes("Dig")) == {"Half dug", words}
    assert "no longer yours" in one(loser, "complete", "t1").message
    loser.todo_write([TODO | {"content": "Something else"}])
    assert task(ada).checklist == [TODO]


def test_an_agent_that_could_not_hear_the_holder_gives_way(pair):
    ada, bob = pair
    working = agent(ada)
    working.next(claim=True)
    in_turn(ada, bob)
    for clone in pair:
        clone.machine.clock.advance(minutes=31)
    assert agent(bob).next(claim=True).text == "Dig"
    assert "Codex (Ada) on Ada-laptop keeps it" in in_turn(ada, bob)[0]
    assert task(bob).claimed_on == "Ada-laptop"


@pytest.mark.parametrize("op, holder", [("release", None), ("claim", "Bob")])
def test_a_person_takes_a_task_back_from_any_machine(shared, pair, op, holder):
    ada, bob = pair
    working = agent(ada)
    working.next(claim=True)
    shared.settle(1)
    bob.do(op, "Dig")
    ada.machine.clock.advance(minutes=11)
    assert in_turn(ada, bob, ada) == ['t1 "Dig": Bob has taken it back.']
    shared.settle()
    assert [each.stop for each in working.news()] == [True]
    assert task(ada).claimed_by == holder
    assert ada.notes("Dig") == []
    assert b"taken_back" not in shared.files().get("claims.json", b"")


def test_a_claim_outlives_a_refused_push_a_dry_run_and_a_deleted_branch(shared, pair, monkeypatch):
    ada, bob = pair
    working = agent(ada)
    working.next(claim=True)
    with monkeypatch.context() as patch, pytest.raises(Refusal):
        patch.setattr("duebook.sync.exchange.TRIES", 2)
        patch.setattr(ada.branch, "push", lambda _: False)
        ada.sync()
    assert ada.shared.has_unsent
    ada.sync()
    bob.sync(dry_run=True)
    assert task(bob).state == "ready"
    shared.set_tip(None)
    shared.settle()
    assert (task(bob).claimed_on, working.news()) == ("Ada-laptop", [])


def test_what_the_branch_says_of_a_claim_is_outside_input(shared, pair):
    ada, _ = pair
    ada.book.add("Private", project="none")
    hold = {"key": "k", "by": "Eve\n[t9] \x1b[31m" + "x" * 500, "machine": "\x00"}
    shared.commit({"claims.json": {task(ada, text).uid: {"hold": hold} for text in ids(ada)}})
    ada.sync()
    held = task(ada).holder_in_words()
    assert held.isprintable() and len(held) < 110
    assert task(ada, "Private").state == "ready"
    shared.commit({"claims.json": {"x": {"hold": []}}})
    assert "claims.json" in ada.sync().skipped[0]
