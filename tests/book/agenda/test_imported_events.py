"""Events that another book or a calendar sends."""

import json

import pytest

from duebook import Refusal
from tests.book.agenda.helpers import add, edit, starts
from tests.support.books import export, take

KEY = "2027-06-02T09:00:00"


def calendar(*events):
    parts = (f"BEGIN:VEVENT\nUID:a\n{lines}\nEND:VEVENT\n" for lines in events)
    return f"BEGIN:VCALENDAR\n{''.join(parts)}END:VCALENDAR\n"


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        ({"changed": {KEY: {"uid": "other"}}}, "cannot be read"),
        ({"changed": {KEY: {"location": 5}}}, "cannot be read"),
        ({"length": -1}, "out of range"),
        ({"start": "tomorrow"}, "not a time as an export writes it"),
    ],
)
def test_a_damaged_event_in_a_books_export_is_refused(laptop, damage, cause):
    book = laptop.open()
    add(book, "2027-06-01T09:00", recurrence="daily")
    document = json.loads(export(book))
    document["events"][0] |= {"uid": "new", **damage}
    with pytest.raises(Refusal, match=cause):
        take(book, "book.json", json.dumps(document))
    assert len(book.events()) == 1


def test_two_events_that_share_a_uid_are_both_kept(book):
    take(book, "a.ics", calendar("SUMMARY:A\nDTSTART:20270601", "SUMMARY:B\nDTSTART:20270602"))
    assert [event.title for event in book.events()] == ["A", "B"]


def test_an_occurrence_that_is_both_skipped_and_changed_stays_skipped(book):
    series = "DTSTART:20270601T090000\nRRULE:FREQ=DAILY;COUNT=2\nEXDATE:20270602T090000"
    moved = "RECURRENCE-ID:20270602T090000\nDTSTART:20270602T150000"
    take(book, "a.ics", calendar(series, moved))
    assert starts(book) == ["06-01 09:00"]


def test_an_invitation_to_one_occurrence_is_edited_without_naming_it(book):
    take(book, "a.ics", calendar("RECURRENCE-ID:20270602T090000\nDTSTART:20270602T150000"))
    assert edit(book, start="16:00").ok
    assert starts(book) == ["06-02 16:00"]


def test_a_list_shows_a_series_extra_dates(book):
    take(book, "a.ics", calendar("DTSTART:20270601T090000\nRDATE:20270610T090000"))
    assert book.events()[0].extra == ["2027-06-10T09:00:00+02:00"]


@pytest.mark.parametrize(
    ("total", "cancelled", "asks"), [(12, 10, False), (33, 11, False), (32, 11, True)]
)
def test_a_calendar_that_cancels_much_of_itself_asks_first(machine, book, total, cancelled, asks):
    def write(count):
        events = (
            f"BEGIN:VEVENT\nUID:{n}\nSUMMARY:x\nDTSTART:20270104T090000\n"
            f"STATUS:{'CANCELLED' if n < count else 'CONFIRMED'}\nEND:VEVENT\n"
            for n in range(total)
        )
        file.write_text(f"BEGIN:VCALENDAR\n{''.join(events)}END:VCALENDAR\n")

    file = machine.folder / "team.ics"
    write(0)
    book.import_file(file)
    write(cancelled)
    if asks:
        assert "remove 11 of the 32 records" in machine.run("import", file, status=1)
        assert book.import_file(file, dry_run=True).removed == cancelled
        assert len(book.events()) == total
    machine.run("import", file, *(["--yes"] if asks else []))
    assert len(book.events()) == total - cancelled
