"""Importing a calendar again: what was set here stays, and SEQUENCE says which version is newer."""

from tests.formats.test_ical import bring, calendar, event, export, starts

AT_TEN = "DTSTART;TZID=Europe/Paris:20270104T100000|DURATION:PT1H"
AT_TWO = AT_TEN.replace("T10", "T14")
WEEKLY = "RRULE:FREQ=WEEKLY;COUNT=3"
SECOND = "RECURRENCE-ID;TZID=Europe/Paris:20270111T100000"


def edit(book, **fields):
    assert book.update_events({"event_id": "e1", **fields}).applied


def stored(book):
    return book.agenda("2027-01-01", "2027-12-31")


def test_a_reminder_set_here_outlasts_the_calendars_changes(book):
    bring(book, calendar(event(AT_TEN)))
    edit(book, alarm_minutes_before=15)
    assert bring(book, calendar(event(AT_TEN))).revision is None
    result = bring(book, calendar(event(f"{AT_TWO}|LOCATION:Attic")))
    assert [(each.outcome, sorted(each.fields)) for each in result.differences] == [
        ("updated", ["location", "time"]),
        ("kept", ["alarm_minutes_before"]),
    ]
    assert [(each.start.hour, each.alarm_minutes_before) for each in stored(book)] == [(14, 15)]
    book.undo()
    assert starts(book) == ["01-04 10:00"]
    assert bring(book, calendar(event(AT_TWO))).updated == 1


def test_a_conflict_leaves_ours_and_names_theirs(book):
    bring(book, calendar(event(AT_TEN)))
    edit(book, title="Mine")
    result = bring(book, calendar(event(AT_TEN, title="Theirs")))
    assert '  e1 "Mine" (title; there: "Theirs")' in result.sentences()
    assert [each.title for each in stored(book)] == ["Mine"]


def test_an_older_version_overwrites_nothing(book):
    bring(book, calendar(event(f"{AT_TWO}|SEQUENCE:2")))
    for older in (f"{AT_TEN}|SEQUENCE:1", AT_TEN, f"{AT_TWO}|SEQUENCE:1|STATUS:CANCELLED"):
        result = bring(book, calendar(event(older)))
        assert (result.revision, "has a newer version" in result.sentences()[-1]) == (None, True)
    assert bring(book, calendar(event(f"{AT_TWO}|SEQUENCE:3|STATUS:CANCELLED"))).removed == 1
    assert bring(book, calendar(event(f"{AT_TWO}|SEQUENCE:2"))).revision is None
    assert starts(book) == []
    bring(book, calendar(event(f"{AT_TWO}|SEQUENCE:4")))
    assert starts(book) == ["01-04 14:00"]


def test_each_occurrence_has_its_own_version_and_keeps_the_series_reminder(book):
    def moved(hour, version):
        return event(f"{SECOND}|DTSTART:20270112T{hour}0000Z|DURATION:PT1H|SEQUENCE:{version}")

    series = event(f"{AT_TEN}|{WEEKLY}")
    bring(book, calendar(series))
    edit(book, alarm_minutes_before=5)
    bring(book, calendar(moved(15, 2)))
    for older in (calendar(moved(12, 1)), calendar(series), calendar(series, moved(12, 1))):
        assert bring(book, older).revision is None
    assert starts(book) == ["01-04 10:00", "01-12 16:00", "01-18 10:00"]
    assert {each.alarm_minutes_before for each in stored(book)} == {5}


def test_an_occurrence_skipped_here_stays_skipped_when_the_series_moves(book):
    bring(book, calendar(event(f"{AT_TEN}|{WEEKLY}")))
    book.remove_events("e1", "2027-01-11")
    bring(book, again := calendar(event(f"{AT_TWO}|{WEEKLY}")))
    assert starts(book) == ["01-04 14:00", "01-18 14:00"]
    assert bring(book, again).revision is None


def test_what_one_side_removed_and_the_other_did_not_change_is_gone_and_else_stays(book):
    both = [event(AT_TEN), event(AT_TWO, uid="b")]
    bring(book, calendar(*both))
    edit(book, location="Attic")
    book.remove_events("e2")
    result = bring(book, calendar(event(f"{AT_TEN}|STATUS:CANCELLED"), both[1]))
    assert list(result.remarks) == [
        "Cancelled in the file, but kept for having been changed here",
        "Left out, for having been removed here",
    ]
    assert bring(book, calendar()).revision is None
    assert starts(book) == ["01-04 10:00"]
    assert bring(book, calendar(event(AT_TWO, uid="b", title="Changed"))).events == 1


def test_an_old_export_of_this_book_reverts_nothing(book):
    book.add_events({"title": "Retro", "start": "2027-01-04T10:00", "recurrence": "weekly"})
    old = export(book)
    edit(book, title="Review", alarm_minutes_before=10)
    assert bring(book, old).revision is None
    assert bring(book, old.replace("SUMMARY:Retro", "SUMMARY:Retro\r\nLOCATION:Attic")).updated == 1
    assert {(each.title, each.location) for each in stored(book)} == {("Review", "Attic")}
