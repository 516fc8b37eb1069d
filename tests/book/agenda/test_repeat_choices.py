import pytest

from duebook import Refusal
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
        (
            "01-29",
            {"frequency": "monthly", "on": "last_working_day"},
            "MONTHLY;BYDAY=MO,TU,WE,TH,FR;BYSETPOS=-1",
        ),
        (
            "05-03",
            {"frequency": "yearly", "on": "first_working_day"},
            "YEARLY;BYMONTH=5;BYDAY=MO,TU,WE,TH,FR;BYSETPOS=1",
        ),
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


@pytest.mark.parametrize(
    ("rule", "on"),
    [
        ("MONTHLY;BYDAY=MO,TU,WE,TH,FR;BYSETPOS=-1", "last_working_day"),
        ("MONTHLY;BYDAY=FR;BYSETPOS=-1", "last_weekday"),
        ("MONTHLY;BYDAY=1FR,-1FR", "other"),
        ("MONTHLY;BYMONTHDAY=15,29", "other"),
        ("WEEKLY;BYDAY=FR,SU;WKST=SU", "day"),
    ],
)
def test_a_new_interval_keeps_a_rules_days(laptop, rule, on):
    book, rule = laptop.open(), f"FREQ={rule}"
    add(book, "2027-01-29T09:00", recurrence=rule)
    found = book.call(GetRepeatChoices, event_id="e1", recurrence=rule, repeat={"interval": 2})
    assert (found.custom.value, found.on) == (rule.replace(";", ";INTERVAL=2;", 1), on)
    assert on in [choice.value for choice in found.days_in_month]


@pytest.mark.parametrize(
    ("day", "offered"),
    [("01-28", ""), ("01-29", "last"), ("01-31", ""), ("05-01", ""), ("05-03", "first")],
)
def test_a_working_day_is_offered_only_from_a_start_that_is_one(laptop, day, offered):
    found = laptop.open().call(GetRepeatChoices, start=f"2027-{day}")
    names = [choice.value for choice in found.days_in_month if "working" in choice.value]
    assert names == ([f"{offered}_working_day"] if offered else [])


def test_an_until_before_the_hour_of_the_start_ends_the_series_the_day_before(laptop):
    book, rule = laptop.open(), "FREQ=DAILY;UNTIL=20470606T135959Z"
    words = "every day, until 5 June 2047"
    assert add(book, "2047-06-03T16:00", recurrence=rule).event.repeats == words
    assert words in laptop.run("agenda", "--from", "2047-06-03")
    found = book.call(GetRepeatChoices, event_id="e1", recurrence=rule, repeat={"interval": 3})
    assert found.custom.value == "FREQ=DAILY;INTERVAL=3;UNTIL=20470605"


def test_words_that_are_no_rule_are_quoted_as_they_were_typed(laptop):
    with pytest.raises(Refusal, match='"every other Friday" could not be read'):
        add(laptop.open(), "2027-01-08", recurrence="every other Friday")
