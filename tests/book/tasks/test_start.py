import random
from datetime import UTC, date, datetime, time, timedelta
from zoneinfo import ZoneInfo

import pytest

from duebook import Refusal
from duebook.book.tasks.work.next_task import GetNextTask
from duebook.common.dates import read_moment
from tests.support.books import one
from tests.support.effort import database_steps

ZONES = [
    "Europe/Paris",
    "America/Santiago",
    "Pacific/Kiritimati",
    "Pacific/Pago_Pago",
    "Asia/Kolkata",
]
CLOCK_CHANGES = [date(2027, 3, 28), date(2027, 4, 4), date(2027, 9, 5), date(2027, 10, 31)]


def test_a_task_is_later_until_its_start_and_next_says_when_that_is(machine, book):
    book.add([{"text": start, "start": start} for start in ("someday", "next week", "in 2 hours")])
    agent = machine.open("a")
    assert [task.state for task in book.tasks()] == ["later"] * 3
    assert agent.call(GetNextTask).why_not()[:2] == [
        "The next to be ready is t3, which starts Sat 2027-01-02 14:00.",
        't1 "someday" is for later (put off until someday).',
    ]
    assert "first clear its start" in one(agent, "claim", "t2").message
    machine.clock.advance(hours=2)
    assert agent.next(claim=True).id == "t3"
    machine.clock.advance(days=2)
    assert agent.next(claim=True).id == "t2"
    assert agent.call(GetNextTask).starts_next is None


def test_a_day_starts_at_each_callers_midnight_and_an_instant_at_once_for_all(machine, book):
    chance = random.Random(15)
    readers = {zone: machine.open(zone=zone) for zone in ZONES}
    book.add("x")
    for _ in range(20):
        day = chance.choice([*CLOCK_CHANGES, date(2027, 2, 28)])
        noon = datetime.combine(day, time(12), UTC)
        instant = noon + timedelta(minutes=30 * chance.randint(-30, 30))
        start = chance.choice([day, instant])
        one(book, "edit", "t1", start=start.isoformat())
        machine.clock.now = noon + timedelta(minutes=30 * chance.randint(-60, 30))
        for zone, reader in readers.items():
            now = machine.clock.now.astimezone(ZoneInfo(zone))
            has_started = now.date() >= day if start is day else now >= instant
            assert reader.tasks()[0].state == ("ready" if has_started else "later")
            assert bool(reader.next()) == bool(reader.tasks(state="ready")) == has_started


def test_hours_are_real_hours_and_a_month_ends_where_it_ends():
    paris = ZoneInfo("Europe/Paris")
    before_the_change = datetime(2027, 3, 28, 1, 30, tzinfo=paris)
    assert read_moment("in 2 hours", before_the_change).isoformat() == "2027-03-28T04:30:00+02:00"
    assert read_moment("+1m", datetime(2027, 1, 31, tzinfo=paris)) == date(2027, 2, 28)


def test_a_start_after_the_due_date_is_refused_from_either_side(book):
    with pytest.raises(Refusal, match=r"#1: It would start on Tue 2027-01-05, after it is due"):
        book.add({"text": "x", "start": "tuesday", "due": "monday 23:00"})
    book.add({"text": "x", "start": "monday 18:00", "due": "monday"})
    assert one(book, "edit", "t1", due="monday 9:00").code == "START_AFTER_DUE"
    assert one(book, "edit", "t1", start="friday").code == "START_AFTER_DUE"
    assert one(book, "edit", "t1", start="someday").ok


def test_a_model_clears_a_start_with_null(laptop):
    agent = laptop.agent()
    agent.call("backlog_add", tasks=[{"text": "Renew", "start": "2099-01-05"}])
    assert "[t1] Renew (starts Mon 2099-01-05)" in agent.call("backlog_list")
    agent.call("backlog_update", ops=[{"op": "edit", "task": "t1", "start": None}])
    assert "[t1] Renew\n" in agent.call("backlog_next")


def test_a_day_and_an_instant_are_compared_in_the_callers_zone(machine, book):
    """t2 waits for its own start and its parent's. t3 and t4, in a list apart, have one each."""
    chance = random.Random(16)
    readers = {ZoneInfo(zone): machine.open(zone=zone) for zone in ZONES}
    book.add(["Whole", {"text": "Part", "parent": "#1"}])
    book.add(["One", "Other"], list="Personal")
    for _ in range(12):
        day = chance.choice(CLOCK_CHANGES)
        midnight = datetime.combine(day, time(), UTC)
        instant = midnight + timedelta(minutes=20 + 60 * chance.randint(-15, 12))
        for task, start in zip(
            ["t1", "t2", "t3", "t4"], chance.sample([day, instant], 2) * 2, strict=True
        ):
            one(book, "edit", task, start=start.isoformat())
        machine.clock.now = now = midnight + timedelta(minutes=30 * chance.randint(-30, 24))
        for zone, reader in readers.items():
            shown = {
                datetime.combine(day, time(), zone).astimezone(UTC): day.isoformat(),
                instant: instant.astimezone(zone).isoformat(),
            }
            part = reader.tasks(list="In progress")[1]
            assert part.not_before == shown[max(shown)]
            assert part.state == ("ready" if now >= max(shown) else "later")
            assert bool(reader.next(list="In progress")) == (now >= max(shown))
            if now < min(shown):
                assert (
                    reader.call(GetNextTask, list="Personal").starts_next.start == shown[min(shown)]
                )


def test_every_view_of_today_leaves_out_what_is_later_and_the_agenda_keeps_it(laptop):
    laptop.open(real_time=True).add(
        [
            {"text": "Late", "due": "yesterday"},
            {"text": "Shelved", "due": "yesterday", "start": "someday"},
            {"text": "Part", "due": "today", "parent": "#2"},
        ]
    )
    for view in (laptop.json(), laptop.json("prime")):
        assert [entry["id"] for entry in view["today"] + view["overdue"]] == ["t1"]
    agenda = laptop.json("agenda", "--from", "yesterday")
    assert [entry["id"] for entry in agenda] == ["t1", "t2", "t3"]


@pytest.mark.parametrize("started", [2, 350])
def test_next_keeps_its_order_in_a_long_list_however_many_starts_have_passed(book, started):
    tasks = [{"text": "x", "start": "+1y"} for _ in range(400 - started)]
    tasks += [{"text": "x", "start": f"{2000 - n}-01-01"} for n in range(started)]
    tasks[0]["pinned"] = tasks[-1]["pinned"] = True
    book.add(tasks[:200])
    book.add(tasks[200:])
    assert [book.next(claim=True).id for _ in range(2)] == ["t400", f"t{401 - started}"]


def test_next_reads_few_of_the_tasks_whose_start_has_passed(laptop):
    book, steps = laptop.open(), []
    for _ in range(2):
        for _ in range(3):
            book.add([{"text": "x", "start": f"{2000 - n}-01-01"} for n in range(200)])
        steps.append(database_steps(book, book.next))
    assert 0 < steps[1] < steps[0] * 1.3
