"""What a call may spend on rules and exceptions. Work is counted, never timed."""

from datetime import date, timedelta

import pytest

from duebook import Refusal
from duebook.book.agenda import series
from duebook.book.agenda.reminders import GetReminderSchedule, Ring
from duebook.book.board.live import GetLiveUpdate
from duebook.common import rule_times
from tests.book.agenda.helpers import add, edit


@pytest.fixture
def calls(monkeypatch):
    """Starts to count the calls of a module's function, in the list that it gives."""

    def count(module, name):
        real, made = getattr(module, name), []
        monkeypatch.setattr(module, name, lambda *given: made.append(1) or real(*given))
        return made

    return count


def events(rule, count=200):
    days = (date(2027, 2, 1) + timedelta(7 * n) for n in range(count))
    return [{"title": "Tick", "start": f"{day}T09:00", "recurrence": rule} for day in days]


def import_series(machine, book, exceptions):
    days = (date(2027, 2, 2) + timedelta(2 * n) for n in range(exceptions))
    lines = ["BEGIN:VCALENDAR", "BEGIN:VEVENT", "UID:long", "SUMMARY:Stand-up"]
    lines += ["DTSTART:20270201T090000", "RRULE:FREQ=DAILY"]
    lines += [f"EXDATE:{day:%Y%m%d}T090000" for day in days]
    assert machine.run("import", "-", stdin="\n".join([*lines, "END:VEVENT", "END:VCALENDAR"]))
    assert len(book.events()[0].skipped) == exceptions


@pytest.mark.parametrize(
    ("rule", "until"),
    [
        ("MINUTELY", "2027-04-11T19:39"),
        ("HOURLY;INTERVAL=5", "2084-02-15T12:00"),
        ("WEEKLY;BYDAY=MO,TU,WE,TH,FR;BYHOUR=9,11,13,15", "2122-11-27T15:00"),
        ("DAILY", "2127-02-02T09:00"),
        ("MONTHLY;BYDAY=1MO", "2127-02-02T09:00"),
    ],
)
def test_a_full_call_of_the_longest_counts_is_not_walked(book, calls, rule, until):
    periods = calls(rule_times, "_picked_days")
    added = book.add_events(events(f"FREQ={rule};COUNT=100000")).added
    assert added[0].event.until[:16] == until
    assert len(periods) < 30 * len(added)


def test_rules_that_must_be_walked_are_refused_together_and_taken_one_by_one(book, calls):
    slow = events("FREQ=DAILY;BYMONTH=2;COUNT=2500")
    periods = calls(rule_times, "_picked_days")
    with pytest.raises(Refusal, match=r"60,000 steps.*fewer events") as refusal:
        book.add_events(slow)
    assert (refusal.value.code, book.log()) == ("TOO_MANY", [])
    assert len(periods) <= 60_001
    assert book.add_events(slow[0]).added[0].event.until[:10] == "2115-02-15"


def test_edits_to_a_rule_that_never_matches_stop_at_the_limit(book, calls):
    book.add_events(events(None))
    never = "FREQ=DAILY;BYMONTH=2;BYMONTHDAY=30;COUNT=5"
    periods = calls(rule_times, "_picked_days")
    changes = [{"event_id": f"e{n}", "recurrence": never} for n in range(1, 201)]
    codes = [each.code for each in book.update_events(changes).outcomes]
    assert codes == ["BAD_RECURRENCE"] + ["TOO_MANY"] * 199
    assert len(periods) <= 60_001


def test_a_long_list_of_exceptions_is_not_checked_again_for_one_more(machine, book, calls):
    import_series(machine, book, 8000)
    periods = calls(rule_times, "_picked_days")
    assert edit(book, occurrence="2027-02-03", start="10:00").ok
    assert edit(book, title="Daily").ok
    assert len(periods) < 30
    assert edit(book, start="08:00").code == "TOO_MANY"
    outcomes = book.update_events(
        [{"event_id": "e1", "title": str(n)} for n in range(200)]
    ).outcomes
    assert [each.code for each in outcomes] == [None] * 7 + ["TOO_MANY"] * 193


def test_looking_for_clashes_stops_early_and_refuses_nothing(book, calls):
    for _ in range(3):
        book.add_events([{"title": "Tick", "start": "13:00", "recurrence": "FREQ=MINUTELY"}] * 200)
    built = calls(series, "build_occurrence")
    changes = [{"event_id": f"e{n}", "start": "14:00"} for n in range(1, 201)]
    batch = book.update_events(changes)
    assert batch.applied == 200
    assert "and 596 more" in batch.outcomes[0].message
    assert len(built) < 5000


def test_a_frequent_series_with_a_long_lead_costs_little_to_watch(machine, book, calls):
    year = 365 * 24 * 60
    add(
        book,
        "2026-01-01T00:00",
        end="2030-01-01",
        recurrence="FREQ=MINUTELY",
        alarm_minutes_before=year,
    )
    machine.clock.advance(minutes=1)
    built = calls(series, "build_occurrence")
    (rung,) = book.call(Ring, after_gap=False).reminders
    assert f"{rung.start:%Y-%m-%d %H:%M}" == "2028-01-02 12:01"
    book.add(["Unrelated"])
    built.clear()
    assert book.call(GetReminderSchedule).next_at == rung.at.timestamp() + 60
    assert len(book.call(GetLiveUpdate).reminders) == 1
    assert len(built) < 200
