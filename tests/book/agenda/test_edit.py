import pytest

from duebook import Refusal
from duebook.book.agenda.edit import UpdateAgenda
from tests.book.agenda.helpers import add, edit, starts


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
    assert [each.code for each in batch.outcomes] == [code for _, code in changes]
    assert starts(book) == ["05-04 17:00"]
    ops = [{"op": "edit", "event_id": "e1", "title": "Demo"}, {"op": "remove", "event_id": "e1"}]
    assert [each.subject for each in book.call(UpdateAgenda, ops=ops).outcomes] == ["Demo", "Demo"]
    assert starts(book) == []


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
    book.undo(moved, with_later=[moved + 1])
    assert [event.title for event in book.agenda("2027-06-01", "2027-06-30")].count("Demo") == 0
    assert len(starts(book)) == 2


def test_a_call_that_changes_nothing_is_refused(book):
    add(book, "2027-05-04T16:00")
    assert "was given no field" in edit(book).message
    for call in (book.update_events, book.remove_events):
        with pytest.raises(Refusal, match="Nothing to"):
            call([])


def test_was_takes_null_for_empty_text_and_ignores_other_names(book):
    add(book, "2027-05-04T16:00")
    assert edit(book, location="Lyon", was={"location": None, "overdue": True}).ok


def test_the_reply_names_each_field_that_was_changed_or_emptied(book):
    add(book, "2027-05-04T16:00", location="Lyon", description="Bring cake", recurrence="daily")
    reply = edit(book, title="Demo", location="Lyon", alarm_minutes_before=0, description=None)
    assert "; changed title, alarm_minutes_before; emptied description)" in reply.message
    reply = edit(book, occurrence="2027-05-06", start="17:00", clear=["location"])
    assert "; changed start; emptied location)" in reply.message


def test_a_repeated_request_id_gets_the_first_answer(book):
    add(book, "2027-05-04T16:00", recurrence="daily")
    op = {"op": "edit", "event_id": "e1", "occurrence": "2027-05-06", "following": True}
    answers = [book.call(UpdateAgenda, ops=[op | {"title": "Demo"}], request_id="a") for _ in "12"]
    assert [(each.applied, each.outcomes[0].id) for each in answers] == [(1, "e2"), (1, "e2")]
    assert len(book.events()) == 2
