import pytest

from duebook import Refusal
from duebook.book.agenda.listing import ListEvents
from tests.book.agenda.helpers import add


def test_a_list_has_each_series_once_with_the_due_tasks(book):
    add(book, "2017-01-02T09:00", "Standup", recurrence="FREQ=DAILY;COUNT=4000")
    add(book, "2026-12-01", "Over")
    book.add([{"text": "Pay", "due": "tomorrow"}, {"text": "Late", "due": "yesterday"}])
    page = book.call(ListEvents)
    assert ([each.id for each in page.events], page.total, page.outside) == (["t1", "e1"], 2, 1)
    assert (page.events[1].next[:16], page.events[1].until[:10]) == (
        "2027-01-03T09:00",
        "2027-12-15",
    )
    assert [each.id for each in book.events(include_past=True)] == ["e2", "t2", "t1", "e1"]
    today = book.agenda(days=1, overdue=True)
    assert [(each.id, each.kind, each.overdue) for each in today] == [
        ("t2", "task", True),
        ("e1", "event", False),
    ]


def test_a_list_keeps_to_its_window(book):
    add(book, "2026-11-01", "Over")
    add(book, "2026-12-20", "Over, but later")
    add(book, "2027-06-01T09:00", recurrence="FREQ=DAILY;COUNT=4")
    book.remove_events("e3", "2027-06-01")
    book.remove_events("e3", "2027-06-04")
    assert [event.id for event in book.events(to="2026-12-01", include_past=True)] == ["e1"]
    (series,) = book.events("2027-06-03", tasks=False)
    assert (series.in_window[:10], series.skipped) == ("2027-06-03", ["2027-06-04T09:00:00+02:00"])
    with pytest.raises(Refusal, match="limit must be"):
        book.events(limit=0)


def test_tasks_that_are_due_together_come_in_the_order_of_their_ids(book):
    book.add([{"text": "Oldest"}])
    book.add([{"text": "First", "due": "2031-05-06"}], list="Other", create_list=True)
    book.add([{"text": "Second", "due": "2031-05-06"}])
    assert [each.title for each in book.events()] == ["First", "Second"]
