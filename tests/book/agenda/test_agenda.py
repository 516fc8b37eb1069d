from datetime import UTC, date, datetime

import pytest

from duebook import Refusal
from duebook.book.agenda.edit import UpdateAgenda
from duebook.book.agenda.listing import ListEvents
from duebook.book.agenda.reminders import reminder_times
from duebook.book.core.command import Command, Result


def add(book, start, title="Retro", **fields):
    return book.add_events({"title": title, "start": start, **fields}).added[0]


def edit(book, **change):
    return book.update_events({"event_id": "e1", **change}).outcomes[0]


def starts(book, low="2027-01-01", high="2027-12-31", form="%m-%d %H:%M"):
    return [f"{it.start:{form}}" for it in book.agenda(low, high)]


def test_an_all_day_event_is_on_the_same_day_everywhere(machine, book):
    add(book, "2027-06-09")
    add(book, "2027-06-09T00:00:00Z", all_day=True, end="2027-06-11")
    for zone in ("America/Los_Angeles", "Pacific/Auckland"):
        reader = machine.open(zone=zone)
        found = [(it.start, it.end) for it in reader.agenda("2027-06-09", "2027-06-09")]
        assert found == [(date(2027, 6, 9), None), (date(2027, 6, 9), date(2027, 6, 11))]
        assert [it.id for it in reader.agenda("2027-06-11T23:00", "2027-06-20")] == ["e2"]
        assert reader.agenda("2027-06-01", "2027-06-08") == reader.agenda("2027-06-12") == []


def test_the_hour_holds_across_clock_changes(machine, book):
    add(book, "2027-03-23T09:00", timezone="europe/berlin", recurrence="weekly")
    utc = machine.open(zone="UTC")
    assert starts(utc, "2027-03-23", "2027-03-30") == ["03-23 08:00", "03-30 07:00"]
    assert starts(utc, "2027-10-26", "2027-11-02") == ["10-26 07:00", "11-02 08:00"]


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
    assert [(it.start.day, it.title) for it in found] == [(9, "Planning"), (14, "Planning")]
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
    assert [it.location for it in book.agenda("2027-06-01")] == ["", "Lyon", ""]


def test_a_day_must_name_one_occurrence(book):
    add(book, "2027-06-01", recurrence="FREQ=DAILY;COUNT=3")
    edit(book, occurrence="2027-06-01", start="2027-06-02")
    assert "more than once" in edit(book, occurrence="2027-06-02", title="x").message
    assert edit(book, occurrence="2027-07-01", title="x").code == "EVENT_NOT_FOUND"
    assert book.remove_events("e1", "2027-06-01T00:00:00").applied
    assert starts(book, form="%d") == ["02", "03"]


def test_edits_keep_what_they_do_not_name(book):
    add(book, "2027-05-04T16:00", end="17:30", location="Room 2", alarm_minutes_before=0)
    assert "Thu 2027-05-06 09:00-10:30 Europe/Paris" in edit(book, start="2027-05-06 9:00").message
    assert "which is Thu 2027-05-06 09:00 Asia/Tokyo" in edit(book, timezone="Asia/Tokyo").message
    assert "Thu 2027-05-06, all day" in edit(book, all_day=True, location=None).message
    (event,) = book.events()
    assert (event.location, event.alarm_minutes_before, event.timezone) == ("", 0, None)


def test_each_change_has_its_own_outcome_and_a_stale_one_is_refused(book):
    add(book, "2027-05-04T16:00")
    seen = {"start": "2027-05-04T16:00:00+02:00"}
    changes = [
        ({"event_id": "e9", "title": "x"}, "EVENT_NOT_FOUND"),
        ({"title": " "}, "TITLE_EMPTY"),
        ({"start": "03/04/2027"}, "BAD_START"),
        ({"end": "15:00"}, "BAD_START"),
        ({"timezone": "Mars/Olympus"}, "BAD_ZONE"),
        ({"recurrence": "often"}, "BAD_RECURRENCE"),
        ({"title": "Retro"}, "NO_CHANGE"),
        ({"start": "17:00", "was": seen}, None),
        ({"start": "18:00", "was": seen}, "CONFLICT"),
        ({"title": "x", "was": {"alarm_minutes_before": 0}}, "CONFLICT"),
    ]
    batch = book.update_events([{"event_id": "e1", **change} for change, _ in changes])
    assert [it.code for it in batch.outcomes] == [code for _, code in changes]
    assert starts(book) == ["05-04 17:00"]
    ops = [{"op": "edit", "event_id": "e1", "title": "Demo"}, {"op": "remove", "event_id": "e1"}]
    assert [it.subject for it in book.call(UpdateAgenda, ops=ops).outcomes] == ["Demo", "Demo"]
    assert starts(book) == []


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


def test_undo_brings_back_events_occurrences_and_bounds(book):
    add(book, "2027-06-01T10:00", recurrence="FREQ=DAILY;COUNT=3")
    book.remove_events("e1", "2027-06-02")
    book.remove_events("e1")
    book.undo()
    assert starts(book, form="%d") == ["01", "03"]
    book.undo()
    edit(book, recurrence="FREQ=DAILY;COUNT=2")
    shortened = book.log()[0]
    assert (shortened.changes[0].id, shortened.changes[0].detail) == ("e1", "recurrence")
    edit(book, start="2027-08-10")
    book.undo(shortened.revision)
    assert starts(book) == ["08-10 10:00", "08-11 10:00", "08-12 10:00"]


def test_a_list_has_each_series_once_with_the_due_tasks(book):
    add(book, "2017-01-02T09:00", "Standup", recurrence="FREQ=DAILY;COUNT=4000")
    add(book, "2026-12-01", "Over")
    book.add([{"text": "Pay", "due": "tomorrow"}, {"text": "Late", "due": "yesterday"}])
    page = book.call(ListEvents)
    assert ([it.id for it in page.events], page.total, page.outside) == (["t1", "e1"], 2, 1)
    assert (page.events[1].next[:16], page.events[1].until[:10]) == (
        "2027-01-03T09:00",
        "2027-12-15",
    )
    assert [it.id for it in book.events(include_past=True)] == ["e2", "t2", "t1", "e1"]
    today = book.agenda(days=1, overdue=True)
    assert [(it.id, it.kind, it.overdue) for it in today] == [
        ("t2", "task", True),
        ("e1", "event", False),
    ]


def test_reminders_ring_at_each_occurrences_own_lead(book):
    add(book, "2027-01-04T09:00", recurrence="daily", alarm_minutes_before=10)
    edit(book, occurrence="2027-01-06", alarm_minutes_before=2 * 1440)
    book.add([{"text": "Pay", "due": "2027-01-04T10:00", "alarm_minutes_before": 60}])
    low, high = (datetime(2027, 1, 4, hour, tzinfo=UTC).timestamp() for hour in (7, 8))
    rung = []

    class Ring(Command):
        def apply(self, work):
            rung.extend(
                (at - low, it.id, it.start.day) for at, it in reminder_times(work, low, high)
            )
            return Result()

    book.run(Ring(), book.caller)
    assert sorted(rung) == [(3000, "e1", 4), (3600, "e1", 6), (3600, "t1", 4)]


def test_a_day_names_the_same_occurrence_however_often_it_is_asked_from_another_zone(machine, book):
    add(book, "2027-06-02T09:00", timezone="Asia/Tokyo", recurrence="FREQ=DAILY;COUNT=4")
    west = machine.open(zone="America/Los_Angeles")
    assert west.remove_events("e1", "2027-06-02").applied
    assert "already skipped" in west.remove_events("e1", "2027-06-02").outcomes[0].message
    edit(west, occurrence="2027-06-04", start="2027-06-20")
    edit(west, occurrence="2027-06-04", start="2027-06-21")
    assert starts(west, form="%d") == ["01", "03", "21"]
    (shown,) = west.events()
    assert [it[:10] for it in (*shown.skipped, *shown.changed)] == ["2027-06-02", "2027-06-04"]


@pytest.mark.parametrize("change", [{"start": "10:00"}, {"recurrence": "FREQ=DAILY"}])
def test_undo_does_not_move_a_series_from_under_a_later_exception(book, change):
    add(book, "2027-06-07T09:00", recurrence="FREQ=DAILY;COUNT=2")
    moved = book.update_events({"event_id": "e1", **change}).revision
    last = "2027-06-08" if "start" in change else "2027-06-09"
    assert edit(book, occurrence=last, title="Demo").ok
    before = starts(book)
    with pytest.raises(Refusal, match=f"cannot be undone.*{last}"):
        book.undo(moved)
    assert starts(book) == before


@pytest.mark.parametrize(
    ("rule", "change", "expected"),
    [
        ("WEEKLY;BYDAY=TU;BYHOUR=9;BYMINUTE=0;COUNT=2", "15:30", "06-08 15:30, 06-15 15:30"),
        ("MONTHLY;BYMONTHDAY=8;COUNT=2", "2027-06-20", "06-20 09:00, 07-20 09:00"),
        ("MONTHLY;BYDAY=2TU;COUNT=2", "2027-06-16", "06-16 09:00, 07-21 09:00"),
        ("YEARLY;BYMONTHDAY=8", "2027-07-01", "07-01 09:00"),
    ],
)
def test_a_rule_that_echoes_its_start_moves_with_it_and_says_so(book, rule, change, expected):
    add(book, "2027-06-08T09:00", recurrence=f"FREQ={rule}")
    assert "repeats FREQ=" in edit(book, start=change).message
    assert ", ".join(starts(book)) == expected


def test_a_move_off_the_rule_is_refused_and_a_new_zone_keeps_the_last_day(book):
    add(book, "2027-06-07T09:00", recurrence="FREQ=WEEKLY;BYDAY=MO,WE;UNTIL=20270609T070000Z")
    assert "Give a recurrence too" in edit(book, start="2027-06-08").message
    assert "EST has no summer time" in edit(book, timezone="EST").message
    assert starts(book) == ["06-07 16:00", "06-09 16:00"]


def test_a_busy_series_does_not_keep_out_a_long_event(laptop):
    book = laptop.open()
    add(book, "2028-01-01T00:00", recurrence="FREQ=MINUTELY")
    assert add(book, "2028-01-01T00:00", end="2028-12-01").notes == ['it clashes with e1 "Retro"']


def test_a_series_moved_onto_a_skipped_day_says_so(book):
    add(book, "2027-06-07T09:00", recurrence="FREQ=DAILY;COUNT=2")
    book.remove_events("e1", "2027-06-08")
    assert "stays skipped" in edit(book, start="2027-06-08").message
    assert starts(book) == ["06-09 09:00"]
