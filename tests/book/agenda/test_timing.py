from datetime import date

import pytest

from duebook import Refusal
from tests.book.agenda.helpers import add, edit, starts


def test_an_all_day_event_is_on_the_same_day_everywhere(machine, book):
    add(book, "2027-06-09")
    add(book, "2027-06-09T00:00:00Z", all_day=True, end="2027-06-11")
    for zone in ("America/Los_Angeles", "Pacific/Auckland"):
        reader = machine.open(zone=zone)
        found = [(each.start, each.end) for each in reader.agenda("2027-06-09", "2027-06-09")]
        assert found == [(date(2027, 6, 9), None), (date(2027, 6, 9), date(2027, 6, 11))]
        assert [each.id for each in reader.agenda("2027-06-11T23:00", "2027-06-20")] == ["e2"]
        assert reader.agenda("2027-06-01", "2027-06-08") == reader.agenda("2027-06-12") == []


def test_a_time_that_a_clock_change_skips_or_repeats(book):
    skipped = add(book, "2027-03-28T02:30", recurrence="FREQ=DAILY;COUNT=2")
    assert "is skipped" in skipped.notes[0] and "stored as 03:30" in skipped.notes[0]
    assert edit(book, end="05:00").ok
    assert starts(book) == ["03-28 03:30", "03-29 02:30"]
    first, second = add(book, "2027-10-31T02:30"), add(book, "2027-10-31T02:30+01:00")
    assert "comes twice" in first.notes[0]
    assert (first.event.start[-6:], second.event.start[-6:]) == ("+02:00", "+01:00")
    add(book, "2028-03-26T01:00", recurrence="FREQ=HOURLY;UNTIL=20280326T040000")
    assert starts(book, "2028-03-26", "2028-03-26", "%H") == ["01", "03", "04"]
    add(book, "2029-03-25T01:30", recurrence="FREQ=MINUTELY;INTERVAL=45;COUNT=3")
    assert starts(book, "2029-03-25", "2029-03-25", "%H:%M") == ["01:30", "03:00", "03:15"]


def test_edits_keep_what_they_do_not_name(book):
    add(book, "2027-05-04T16:00", end="17:30", location="Room 2", alarm_minutes_before=0)
    assert "Thu 2027-05-06 09:00-10:30 Europe/Paris" in edit(book, start="2027-05-06 9:00").message
    assert "which is Thu 2027-05-06 09:00 Asia/Tokyo" in edit(book, timezone="Asia/Tokyo").message
    assert "Thu 2027-05-06, all day" in edit(book, all_day=True, location=None).message
    (event,) = book.events()
    assert (event.location, event.alarm_minutes_before, event.timezone) == ("", 0, None)


@pytest.mark.parametrize(
    ("start", "end", "shown"),
    [
        ("2027-05-04", "2027-05-06T00:00", "2027-05-05"),
        ("2027-05-04", "2027-05-06T00:01", "2027-05-06"),
        ("2027-05-04", "2027-05-04T00:00", None),
        ("2027-05-04T16:00", "2027-05-04", "2027-05-05T00:00:00+02:00"),
    ],
)
def test_an_end_day_is_included_and_midnight_does_not_reach_the_next(book, start, end, shown):
    assert add(book, start, end=end).event.end == shown


def test_an_event_lasts_at_most_a_hundred_years(book):
    with pytest.raises(Refusal, match="over 100 years after"):
        add(book, "2027-05-04", end="2128-01-01")
