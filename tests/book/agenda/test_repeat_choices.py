import pytest

from duebook.book.agenda.repeat_choices import GetRepeatChoices
from tests.book.agenda.helpers import add


@pytest.mark.parametrize(
    ("start", "repeat", "rule"),
    [
        (
            "01-08",
            {"interval": 2, "weekdays": [4, 0], "count": 6},
            "WEEKLY;INTERVAL=2;BYDAY=MO,FR;COUNT=6",
        ),
        ("01-08", {"frequency": "daily", "until": "2027-03-01"}, "DAILY;UNTIL=20270301"),
        ("01-22", {"frequency": "monthly", "on": "weekday"}, "MONTHLY;BYDAY=4FR"),
        ("01-29", {"frequency": "monthly", "on": "last_weekday"}, "MONTHLY;BYDAY=-1FR"),
        ("01-30", {"frequency": "monthly"}, "MONTHLY;BYMONTHDAY=28,29,30;BYSETPOS=-1"),
        ("04-30", {"frequency": "monthly", "on": "last_day"}, "MONTHLY;BYMONTHDAY=-1"),
        ("11-25", {"frequency": "yearly", "on": "weekday"}, "YEARLY;BYMONTH=11;BYDAY=4TH"),
    ],
)
def test_the_controls_spell_a_rule_that_reads_back_the_same(laptop, start, repeat, rule):
    book, start = laptop.open(), f"2027-{start}T09:00"
    assert book.call(GetRepeatChoices, start=start, repeat=repeat).custom.value == f"FREQ={rule}"
    assert add(book, start, recurrence=f"FREQ={rule}").notes == []
    own = {"event_id": "e1", "recurrence": f"FREQ={rule}"}
    controls = book.call(GetRepeatChoices, **own).controls
    assert {name: str(getattr(controls, name)) for name in repeat} == {
        name: str(sorted(value) if name == "weekdays" else value) for name, value in repeat.items()
    }


def test_a_rule_beyond_the_controls_is_kept_when_only_its_end_changes(laptop):
    book, rule = laptop.open(), "FREQ=MONTHLY;BYDAY=FR;BYMONTHDAY=13"
    add(book, "2027-08-13T09:00", recurrence=rule)
    repeat = {"frequency": "monthly", "count": 3}
    custom = book.call(GetRepeatChoices, event_id="e1", recurrence=rule, repeat=repeat).custom
    assert (custom.value, custom.words) == (f"{rule};COUNT=3", "by a custom monthly rule, 3 times")


def test_an_events_own_rule_is_worded_as_it_would_be_from_the_typed_day(laptop):
    book = laptop.open()
    add(book, "2027-01-31T09:00", recurrence="monthly")

    def words(**typed):
        found = book.call(
            GetRepeatChoices, event_id="e1", occurrence="2027-02-28T09:00:00", **typed
        )
        return next(each.words for each in found.choices if each.value == "monthly")

    assert words() == "every month on the last day"
    assert words(start="2027-02-10T09:00") == "every month on day 10"
