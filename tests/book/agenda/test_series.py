import pytest

from duebook import Refusal
from tests.book.agenda.helpers import add, edit, starts


def test_the_hour_holds_across_clock_changes(machine, book):
    add(book, "2027-03-23T09:00", timezone="europe/berlin", recurrence="weekly")
    utc = machine.open(zone="UTC")
    assert starts(utc, "2027-03-23", "2027-03-30") == ["03-23 08:00", "03-30 07:00"]
    assert starts(utc, "2027-10-26", "2027-11-02") == ["10-26 07:00", "11-02 08:00"]


@pytest.mark.parametrize(
    ("start", "recurrence", "expected"),
    [
        ("2027-01-31", "monthly", "27-01-31 27-02-28 27-03-31 27-04-30"),
        ("2027-01-30", "Monthly", "27-01-30 27-02-28 27-03-30 27-04-30"),
        ("2027-01-31", "RRULE:FREQ=MONTHLY", "27-01-31 27-03-31 27-05-31 27-07-31"),
        ("2028-02-29", "yearly", "28-02-29 29-02-28 30-02-28 31-02-28 32-02-29"),
        ("2028-02-29", "FREQ=YEARLY", "28-02-29 32-02-29"),
    ],
)
def test_words_fall_on_a_short_months_last_day_and_rules_skip_it(book, start, recurrence, expected):
    add(book, start, recurrence=recurrence)
    assert " ".join(starts(book, high="2033-01-01", form="%y-%m-%d")).startswith(expected)


def test_an_all_day_series_cannot_name_hours_and_a_far_until_is_no_end(book):
    with pytest.raises(Refusal, match="names times of day"):
        add(book, "2027-05-04", recurrence="FREQ=DAILY;BYHOUR=9")
    assert add(book, "2027-05-04", recurrence="FREQ=DAILY;UNTIL=99991231").event.until is None


def test_occurrences_moved_to_one_time_keep_their_order(book):
    add(book, "2027-06-01T09:00", recurrence="FREQ=DAILY;COUNT=6")
    for day in (4, 2, 6, 1, 5, 3):
        edit(book, occurrence=f"2027-06-0{day}", start="2027-07-01")
    assert [each.occurrence.day for each in book.agenda("2027-07-01")] == [1, 2, 3, 4, 5, 6]
