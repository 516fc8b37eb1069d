from contextlib import closing

import pytest

from duebook.book.history.undo import Undo
from duebook.book.tasks.changes.bulk import UpdateMany
from duebook.store.connect import store_at


@pytest.mark.parametrize(
    ("tool", "arguments"),
    [
        ("backlog_add", {"tasks": ["a", "b"]}),
        ("agenda_add", {"events": [{"title": "Retro", "start": "2099-05-07T16:00"}]}),
    ],
)
def test_a_repeated_call_says_that_what_it_filed_was_undone(machine, book, tool, arguments):
    agent = machine.agent()
    first = agent.call(tool, **arguments, request_id="r")
    undone = book.undo(1)
    again = agent.call(tool, **arguments, request_id="r")
    assert "filed and then undone, in revision 2" in again
    assert ("Filed" in again, book.tasks(), book.events()) == (False, [], [])
    book.undo(undone.revision)
    assert agent.call(tool, **arguments, request_id="r") == first


def kept_answers(book):
    with closing(store_at(book.address)) as db, db.transaction(write=False):
        return [answer for (answer,) in db.rows("SELECT answer FROM requests")]


def test_a_kept_answer_has_none_of_a_tasks_words(book):
    plan = [{"text": "secret", "group": "secret step"}, {"text": "secret too", "after": ["#1"]}]
    book.add(plan, request_id="a")
    ops = [{"op": "wait", "after": "t2"}, {"op": "complete"}, {"op": "restore"}]
    changed = book.call(UpdateMany, tasks=["t1"], ops=ops, request_id="b")
    assert (changed.applied, changed.refused, len(changed.ready)) == (1, 1, 1)
    book.call(Undo, request_id="c")
    answers = kept_answers(book)
    assert len(answers) == 3
    assert "secret" not in "".join(answers)


def test_answers_are_kept_for_thirty_days(machine, book):
    first = book.add("a", request_id="a")
    machine.clock.advance(days=29)
    assert book.add("a", request_id="a") == first
    machine.clock.advance(days=2)
    book.add("b", request_id="b")
    assert len(kept_answers(book)) == 1
