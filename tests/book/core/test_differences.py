from datetime import date, timedelta

import pytest

from duebook import Refusal


def day(number):
    return date(2027, 2, 1) + timedelta(number)


def write_minutes(book, number, text="minutes " * 128):
    change = {"event_id": "e1", "occurrence": day(number), "description": text}
    return book.update_events(change).revision


def minutes(book):
    return [each.description[:7] for each in book.agenda(day(0), day(2))]


@pytest.fixture
def standup(book):
    book.add_events({"title": "Stand-up", "start": f"{day(0)}T09:00", "recurrence": "daily"})
    return book


def test_the_history_of_a_series_grows_with_each_edit_not_with_the_series(standup):
    for number in range(0, 60, 2):
        write_minutes(standup, number)
        standup.remove_events("e1", day(number + 1))
    sizes = [len(repr(revision.changes)) for revision in standup.log(limit=60)]
    assert max(sizes) < 1500
    assert standup.log(limit=1)[0].changes[0].detail == "occurrences"


def test_one_occurrences_edit_is_undone_past_anothers_but_not_past_its_own(standup):
    first = write_minutes(standup, 0)
    second = write_minutes(standup, 1)
    skipped = standup.remove_events("e1", day(2)).revision
    write_minutes(standup, 1, "redone")
    standup.undo(first)
    standup.undo(skipped)
    assert minutes(standup) == ["", "redone", ""]
    with pytest.raises(Refusal, match=r"changed since \(occurrences\)"):
        standup.undo(second)
