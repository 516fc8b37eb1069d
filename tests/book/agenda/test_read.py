import pytest

from duebook import Refusal
from duebook.common.caller import Grant
from tests.book.agenda.helpers import add


def test_a_window_that_is_backwards_or_too_full_is_refused(laptop):
    book = laptop.open()
    with pytest.raises(Refusal, match="before it starts"):
        book.agenda("2027-06-02", "2027-06-01")
    add(book, "2027-06-01T00:00", recurrence="FREQ=MINUTELY")
    with pytest.raises(Refusal, match="over 100,000 occurrences"):
        book.agenda("2027-06-01", days=70)


def test_due_tasks_are_left_out_for_a_caller_who_may_not_read_tasks(machine, book):
    book.add({"text": "Pay", "due": "tomorrow"})
    add(book, "tomorrow 9:00")
    visitor = machine.open(grant=Grant(["agenda:read"], personal=True))
    assert [each.id for each in book.agenda()] == ["t1", "e1"]
    assert [each.id for each in visitor.agenda()] == ["e1"]
