from tests.book.agenda.helpers import add, edit, starts


def test_a_day_must_name_one_occurrence(book):
    add(book, "2027-06-01", recurrence="FREQ=DAILY;COUNT=3")
    edit(book, occurrence="2027-06-01", start="2027-06-02")
    assert "more than once" in edit(book, occurrence="2027-06-02", title="x").message
    assert edit(book, occurrence="2027-07-01", title="x").code == "EVENT_NOT_FOUND"
    assert book.remove_events("e1", "2027-06-01T00:00:00").applied
    assert starts(book, form="%d") == ["02", "03"]


def test_a_day_names_the_same_occurrence_however_often_it_is_asked_from_another_zone(machine, book):
    add(book, "2027-06-02T09:00", timezone="Asia/Tokyo", recurrence="FREQ=DAILY;COUNT=4")
    west = machine.open(zone="America/Los_Angeles")
    assert west.remove_events("e1", "2027-06-02").applied
    assert "already skipped" in west.remove_events("e1", "2027-06-02").outcomes[0].message
    edit(west, occurrence="2027-06-04", start="2027-06-20")
    edit(west, occurrence="2027-06-04", start="2027-06-21")
    assert starts(west, form="%d") == ["01", "03", "21"]
    (shown,) = west.events()
    assert [each[:10] for each in (*shown.skipped, *shown.changed)] == ["2027-06-02", "2027-06-04"]


def test_an_occurrence_is_named_by_its_start_with_an_offset(book):
    add(book, "2027-06-01T09:00", recurrence="FREQ=HOURLY;COUNT=3")
    assert book.remove_events("e1", "2027-06-01T08:00Z").applied
    assert starts(book) == ["06-01 09:00", "06-01 11:00"]
