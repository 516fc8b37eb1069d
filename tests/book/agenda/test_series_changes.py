import pytest

from tests.book.agenda.helpers import add, edit, starts


def test_moving_one_occurrence_leaves_the_others(book):
    add(book, "2027-06-01T10:00", end="10:30", recurrence="FREQ=DAILY;COUNT=7")
    assert edit(book, occurrence="2027-06-04", start="15:00").ok
    assert starts(book) == [f"06-0{day} {15 if day == 4 else 10}:00" for day in range(1, 8)]
    assert f"{book.agenda('2027-06-04')[0].end:%H:%M}" == "15:30"
    edit(book, occurrence="2027-06-07", start="2027-09-01")
    assert starts(book, "2027-06-07") == ["09-01 10:00"]


def test_a_moved_occurrence_stays_put_and_follows_a_new_title(book):
    add(book, "2027-05-31T09:00", recurrence="weekly")
    edit(book, occurrence="2027-06-07", start="2027-06-09")
    edit(book, title="Planning")
    found = book.agenda("2027-06-01", "2027-06-14")
    assert [(each.start.day, each.title) for each in found] == [(9, "Planning"), (14, "Planning")]
    assert book.events()[0].recurrence == "weekly"
    assert book.remove_events("e1", "2027-06-09").applied
    assert starts(book, "2027-06-01", "2027-06-14") == ["06-14 09:00"]


def test_exceptions_go_along_with_a_moved_series(book):
    add(book, "2027-06-07T09:00", recurrence="FREQ=WEEKLY;BYDAY=MO;COUNT=4")
    book.remove_events("e1", "2027-06-14")
    edit(book, occurrence="2027-06-21", title="Long retro")
    edit(book, occurrence="2027-06-28T09:00:00", whole_series=True, start="2027-06-29T11:00")
    assert starts(book) == ["06-08 11:00", "06-22 11:00", "06-29 11:00"]
    assert book.agenda("2027-06-22")[0].title == "Long retro"
    assert "dropped 2" in edit(book, clear=["recurrence"]).message
    assert starts(book) == ["06-08 11:00"]


def test_a_series_moved_by_a_moved_occurrence_lands_there_and_keeps_its_last_day(book):
    add(book, "2027-06-01T09:00", recurrence="FREQ=DAILY;UNTIL=20270603T070000Z")
    edit(book, occurrence="2027-06-02", start="10:00", location="Lyon")
    edit(book, occurrence="2027-06-02", start="11:00", whole_series=True)
    assert starts(book) == ["06-01 11:00", "06-02 11:00", "06-03 11:00"]
    assert [each.location for each in book.agenda("2027-06-01")] == ["", "Lyon", ""]


@pytest.mark.parametrize(
    ("rule", "change", "expected"),
    [
        ("WEEKLY;BYDAY=TU;BYHOUR=9;BYMINUTE=0;COUNT=2", "15:30", "06-08 15:30, 06-15 15:30"),
        ("MONTHLY;BYMONTHDAY=8;COUNT=2", "2027-06-20", "06-20 09:00, 07-20 09:00"),
        ("MONTHLY;BYDAY=2TU;COUNT=2", "2027-06-16", "06-16 09:00, 07-21 09:00"),
        ("YEARLY;BYMONTHDAY=8", "2027-07-01", "07-01 09:00"),
    ],
)
def test_a_rule_that_echoes_its_start_moves_with_it_and_says_so(laptop, rule, change, expected):
    book = laptop.open("agent")
    add(book, "2027-06-08T09:00", recurrence=f"FREQ={rule}")
    assert "repeats FREQ=" in edit(book, start=change).message
    assert ", ".join(starts(book)) == expected


def test_a_move_off_the_rule_is_refused_and_a_new_zone_keeps_the_last_day(book):
    add(book, "2027-06-07T09:00", recurrence="FREQ=WEEKLY;BYDAY=MO,WE;UNTIL=20270609T070000Z")
    assert "Give a recurrence too" in edit(book, start="2027-06-08").message
    assert "EST has no summer time" in edit(book, timezone="EST").message
    assert starts(book) == ["06-07 16:00", "06-09 16:00"]


def test_a_series_moved_onto_a_skipped_day_says_so(book):
    add(book, "2027-06-07T09:00", recurrence="FREQ=DAILY;COUNT=2")
    book.remove_events("e1", "2027-06-08")
    assert "stays skipped" in edit(book, start="2027-06-08").message
    assert starts(book) == ["06-09 09:00"]


def test_an_earlier_hour_adds_no_day_to_a_series_that_ends_before_its_usual_hour(book):
    add(book, "2027-06-01T09:00", recurrence="FREQ=DAILY;UNTIL=20270603T080000")
    edit(book, start="07:00")
    assert starts(book) == ["06-01 07:00", "06-02 07:00"]


def test_a_field_set_for_the_series_through_one_occurrence_replaces_only_that_ones_own(book):
    add(book, "2027-06-01T09:00", recurrence="FREQ=DAILY;COUNT=3")
    edit(book, occurrence="2027-06-02", location="Lyon")
    edit(book, occurrence="2027-06-03", location="Nice")
    edit(book, occurrence="2027-06-02", location="Paris", whole_series=True)
    assert [each.location for each in book.agenda("2027-06-01")] == ["Paris", "Paris", "Nice"]
