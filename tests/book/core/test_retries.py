import pytest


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
