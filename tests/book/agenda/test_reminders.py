import random
from zoneinfo import ZoneInfo

import pytest
from msgspec import structs

from duebook import Refusal
from duebook.book.agenda.reminders import Dismiss, GetReminderSchedule, Ring, Snooze
from duebook.book.board.live import GetLiveUpdate
from duebook.common.caller import Grant
from tests.book.agenda.helpers import add, edit
from tests.support.seeds import seeded_on


def ring(book, after_gap=False):
    return [(each.id, each.missed) for each in book.call(Ring, after_gap=after_gap).reminders]


def before(book):
    return book.call(GetLiveUpdate).reminders


def test_tasks_and_events_ring_once_at_their_lead_time(machine, book):
    book.add([{"text": "Post the letter", "due": "13:00", "alarm_minutes_before": 0}, "No alarm"])
    book.add_events([{"title": "Retro", "start": "13:00", "alarm_minutes_before": 15}])
    machine.clock.advance(minutes=44, seconds=59)
    assert ring(book) == []
    machine.clock.advance(seconds=1)
    assert (ring(book), ring(book)) == ([("e1", False)], [])
    machine.clock.advance(minutes=15)
    assert ring(book) == [("t1", False)]
    assert [each.title for each in before(book)] == ["Retro", "Post the letter"]


def test_a_reminder_follows_its_task(machine, book):
    book.add([{"text": name, "due": "12:00", "alarm_minutes_before": 0} for name in "ab"])
    assert len(ring(book)) == 2
    key = before(book)[0].key
    book.update([{"op": "complete", "task": "t1"}, {"op": "edit", "task": "t2", "due": "14:00"}])
    assert before(book) == []
    with pytest.raises(Refusal, match="is over"):
        book.call(Snooze, key=key)
    machine.clock.advance(hours=2)
    assert ring(book) == [("t2", False)]


def test_after_a_gap_a_series_is_missed_once_and_an_old_calendar_not_at_all(machine, book):
    daily = {"title": "Stand-up", "start": "13:00", "recurrence": "daily"}
    old = {"title": "Last month", "start": "2026-12-20T09:00"}
    book.add_events([{**event, "alarm_minutes_before": 5} for event in (daily, old)])
    machine.clock.advance(days=10)
    assert ring(book, after_gap=True) == [("e1", True)]
    assert [each.start.day for each in before(book)] == [11]
    assert not book.call(GetReminderSchedule).is_due


def test_each_person_snoozes_and_dismisses_for_themselves(machine, book):
    shop = machine.open(project="shop")
    for each in (shop, book):
        each.add([{"text": "Ship", "due": "12:00", "alarm_minutes_before": 0}])
    book.add_events([{"title": "Dentist", "start": "12:00", "alarm_minutes_before": 0}])
    assert len(ring(book)) == 3
    teammate = machine.open(who="laptop-2", grant=Grant(["todo:read"]))
    (shared,) = before(teammate)
    for other in (each for each in before(book) if each.id != "t1"):
        with pytest.raises(Refusal):
            teammate.call(Dismiss, key=other.key)
        book.call(Dismiss, key=other.key)
    book.call(Dismiss, key=shared.key)
    assert (before(book), before(teammate)) == ([], [shared])
    teammate.call(Snooze, key=shared.key, minutes=10)
    machine.clock.advance(minutes=9)
    assert (ring(book), before(teammate)) == ([], [])
    machine.clock.advance(minutes=1)
    assert ring(book) == []
    assert [each.key for each in before(teammate)] == [shared.key]
    for minutes in (0, -1, 1e9, "nan"):
        with pytest.raises(Refusal, match="A snooze lasts"):
            teammate.call(Snooze, key=shared.key, minutes=minutes)


@seeded_on(sqlite=[0], postgres=[1])
def test_following_the_schedule_rings_everything_on_time_and_once(machine, book, seed):
    chance, schedule = random.Random(seed), None
    expected, rung = {}, {}
    for minute in range(150):
        if minute < 60 and chance.random() < 0.3:
            at, lead = minute + chance.randrange(80), chance.randrange(20)
            due = f"{12 + (at + lead) // 60}:{(at + lead) % 60:02}"
            (task,) = book.add([{"text": "x", "due": due, "alarm_minutes_before": lead}]).ids
            expected[task] = [at]
        schedule = book.run(GetReminderSchedule(schedule), book.caller)
        for task, _ in ring(book) if schedule.is_due else ():
            rung.setdefault(task, []).append(minute)
        machine.clock.advance(minutes=1)
    assert rung == expected != {}


def test_reminders_ring_at_each_occurrences_own_lead(machine, book):
    add(book, "2027-01-04T09:00", recurrence="daily", alarm_minutes_before=10)
    edit(book, occurrence="2027-01-06", alarm_minutes_before=2 * 1440)
    book.add([{"text": "Pay", "due": "2027-01-04T10:00", "alarm_minutes_before": 60}])
    machine.clock.advance(days=1, hours=20)
    rung = []
    for minute in range(10, 61, 10):
        machine.clock.advance(minutes=10)
        rung += [
            (minute, each.id, each.start.day) for each in book.call(Ring, after_gap=False).reminders
        ]
    assert rung == [(50, "e1", 4), (60, "e1", 6), (60, "t1", 4)]


def test_only_the_occurrence_that_has_a_reminder_rings_in_the_callers_zone(machine, book):
    add(book, "2027-01-02T12:00", recurrence="daily")
    edit(book, occurrence="2027-01-03", alarm_minutes_before=0)
    assert ring(book) == []
    machine.clock.advance(days=1)
    assert ring(book) == [("e1", False)]
    in_tokyo = structs.replace(book.caller, zone=ZoneInfo("Asia/Tokyo"))
    (reminder,) = book.run(GetLiveUpdate(), in_tokyo).reminders
    assert reminder.start.isoformat() == "2027-01-03T20:00:00+09:00"


@pytest.mark.parametrize(
    "change",
    [
        {"alarm_minutes_before": 30},
        {"start": "08:00"},
        {"occurrence": "2027-01-05", "start": "08:00"},
        {"occurrence": "2027-01-05", "following": True, "title": "Daily"},
    ],
)
def test_a_change_to_a_running_series_misses_nothing_and_the_next_one_rings(machine, book, change):
    add(book, "2027-01-03T09:00", recurrence="daily", alarm_minutes_before=5)
    machine.clock.advance(days=3)
    assert ring(book) == [("e1", True)]
    book.call(Dismiss, key=before(book)[0].key)
    assert edit(book, **change).ok
    assert (ring(book), before(book)) == ([], [])
    machine.clock.advance(hours=21)
    assert len(ring(book)) == 1


def test_a_reminder_that_is_set_after_a_tasks_day_has_begun_is_not_missed(machine, book):
    book.add([{"text": "New", "due": "today", "alarm_minutes_before": 10}])
    book.add(
        [
            {"text": "Set", "due": "today"},
            {"text": "Moved", "due": "tomorrow", "alarm_minutes_before": 10},
        ]
    )
    changes = [{"task": "t2", "alarm_minutes_before": 10}, {"task": "t3", "due": "today"}]
    assert book.update([{"op": "edit", **change} for change in changes]).applied == 2
    assert ring(book) == []


def test_a_new_title_does_not_hide_a_missed_reminder(machine, book):
    add(book, "13:00", alarm_minutes_before=5)
    machine.clock.advance(hours=5)
    edit(book, title="Demo")
    assert ring(book, after_gap=True) == [("e1", True)]
