import pytest

from duebook import Refusal
from tests.book.agenda.helpers import add


def test_an_add_is_all_or_nothing_happens_once_and_warns(book):
    good = {"title": "Retro", "start": "2027-05-04T16:00", "end": "17:00", "recurrence": "weekly"}
    with pytest.raises(Refusal, match=r"Event #2.*ambiguous"):
        book.add_events([good, {"title": "Bad", "start": "03/04/2027"}])
    assert book.add_events(good, request_id="a") == book.add_events(good, request_id="a")
    assert add(book, "2027-05-11T16:30").notes == ['it clashes with e1 "Retro"']
    assert add(book, "2027-05-11T17:00").notes == add(book, "today").notes == []
    assert add(book, "yesterday").notes == ["the start is in the past"]
    off_rule = add(book, "2027-05-04", recurrence="FREQ=WEEKLY;BYDAY=FR")
    assert off_rule.event.start == "2027-05-07" and "does not fit" in off_rule.notes[0]


def test_a_busy_series_does_not_keep_out_a_long_event(laptop):
    book = laptop.open()
    add(book, "2028-01-01T00:00", recurrence="FREQ=MINUTELY")
    assert add(book, "2028-01-01T00:00", end="2028-12-01").notes == ['it clashes with e1 "Retro"']


def test_the_reply_says_what_is_set_and_an_empty_call_is_refused(book):
    details = {"recurrence": "FREQ=DAILY;COUNT=3", "location": "Lyon", "alarm_minutes_before": 0}
    assert add(book, "2027-05-04T16:00", **details).facts() == (
        "Tue 2027-05-04 16:00 Europe/Paris; repeats FREQ=DAILY;COUNT=3 until Thu 2027-05-06; "
        "at Lyon; reminder 0 min before"
    )
    assert add(book, "2027-05-04").facts() == "Tue 2027-05-04, all day"
    with pytest.raises(Refusal, match="Nothing to add"):
        book.add_events([])


def test_a_title_that_is_too_long_is_kept_whole_in_the_description(book):
    added = add(book, "2027-05-04", title="x" * 400, description="Notes")
    assert (added.event.title, added.event.description) == ("x" * 300, "x" * 400 + "\n\nNotes")
    assert "too long" in added.notes[0]


def test_a_long_add_says_from_where_clashes_were_not_looked_for(book):
    added = book.add_events([{"title": "Retro", "start": "2027-05-04T16:00"}] * 21).added
    assert added[19].notes[0].startswith("it clashes with")
    assert added[20].notes == ["this and the following events were not checked for clashes"]
