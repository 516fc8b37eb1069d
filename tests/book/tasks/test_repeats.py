"""Repeating tasks: the next one, its dates, and taking it back."""

import random
import subprocess
import sys
from calendar import monthrange
from datetime import UTC, date, datetime, time, timedelta
from zoneinfo import ZoneInfo

import pytest
from dateutil.rrule import rrulestr

from duebook import Refusal
from duebook.book.integrity import CheckBook
from duebook.book.tasks.filing.capture import ParseCapture
from duebook.common.caller import TODO_READ, TODO_WRITE, Grant
from tests.support.books import export, take
from tests.support.machine import Machine
from tests.support.seeds import seeded_on

ZONES = [
    *("Europe/Paris", "America/New_York", "Australia/Lord_Howe", "America/Santiago"),
    *("Pacific/Kiritimati", "Pacific/Pago_Pago", "Asia/Kathmandu"),
]


def do(book, op, task, **fields):
    (outcome,) = book.update([{"op": op, "task": task, **fields}]).outcomes
    assert outcome.ok, outcome.message
    return outcome.message


def complete_open(book):
    """Completes the one open task, and gives the next, if any."""
    (task,) = book.tasks()
    do(book, "complete", task.id)
    assert len(book.tasks()) <= 1
    return next(iter(book.tasks()), None)


def dues(book, count):
    return [(task := complete_open(book)) and task.due for _ in range(count)]


def test_completing_files_the_next_in_the_same_revision_and_it_is_later(book, machine):
    kept = {"priority": "high", "tags": ["ops"], "assignee": "me", "alarm_minutes_before": 5}
    repeating = {"text": "Report", "group": "Chores", "due": "2027-01-04", "recurrence": "Weekly"}
    book.add(["First", repeating | kept | {"after": ["#1"]}, "Last"])
    do(book, "note", "t2", text="Only this once")
    message = do(book, "complete", "t2", text="Sent")
    assert "the next is t4, due Mon 2027-01-11" in message
    assert book.log()[0].summary == "completed 1 task, repeated 1 task"
    _, task, _ = book.tasks()
    assert (task.id, task.state, task.start, task.due) == ("t4", "later", *["2027-01-11"] * 2)
    assert (task.group, task.recurrence, task.repeats) == ("Chores", "weekly", "every Monday")
    assert {name: getattr(task, name) for name in kept} == kept
    assert (task.after, task.notes, task.summary) == ([], [], "")
    machine.clock.advance(days=9)
    assert book.tasks()[1].state == "ready"


def test_without_a_due_date_it_counts_from_its_start(book):
    book.add({"text": "Water", "start": "2027-01-02", "recurrence": "every 3 days"})
    task = complete_open(book)
    assert (task.start, task.due, task.repeats) == ("2027-01-05", None, "every 3 days")


def test_the_start_keeps_its_lead_and_snoozing_shifts_nothing(book):
    book.add({"text": "Rent", "start": "2027-01-05", "due": "2027-01-08", "recurrence": "monthly"})
    for snooze in ("2027-01-07", "someday", None):
        do(book, "edit", book.tasks()[0].id, start=snooze)
        task = complete_open(book)
        assert (task.start[-2:], task.due[-2:]) == ("05", "08")
    do(book, "edit", task.id, due="2027-04-20")
    task = complete_open(book)
    assert (task.start, task.due) == ("2027-05-17", "2027-05-20")


def test_a_snooze_past_the_due_date_moves_only_this_one(book):
    book.add({"text": "Report", "due": "2027-01-04T09:00", "recurrence": "weekly"})
    for day in ("2027-01-05", "2027-01-06"):
        do(book, "snooze", "t1", until=day)
    do(book, "edit", "t1", clear=["start"])
    (task,) = book.tasks()
    assert (task.due, task.repeats) == ("2027-01-06T09:00:00+01:00", "every Monday")
    task = complete_open(book)
    assert (task.start, task.due) == ("2027-01-11T00:00:00+01:00", "2027-01-11T09:00:00+01:00")
    do(book, "snooze", task.id, until="2027-01-12")
    do(book, "edit", task.id, due="2027-01-13T09:00")
    assert dues(book, 1) == ["2027-01-20T09:00:00+01:00"]


def test_the_next_ones_start_follows_its_due_date_to_an_earlier_day(book):
    book.add({"text": "Report", "due": "2027-01-04", "recurrence": "every monday"})
    do(book, "edit", complete_open(book).id, due="2027-01-08")
    assert book.tasks()[0].start == "2027-01-08"
    assert dues(book, 1) == ["2027-01-11"]


def test_a_long_absence_gives_one_next_task(book, machine):
    book.add({"text": "Pills", "due": "2027-01-02T18:00", "recurrence": "daily"})
    machine.clock.advance(days=1000)
    task = complete_open(book)
    assert (task.due, task.state) == ("2029-09-28T18:00:00+02:00", "later")


@pytest.mark.parametrize(
    ("due", "recurrence", "expected"),
    [
        ("2027-01-31", "monthly", ["2027-02-28", "2027-03-31", "2027-04-30", "2027-05-31"]),
        ("2027-01-30", "monthly", ["2027-02-28", "2027-03-30"]),
        ("2027-01-31", "FREQ=MONTHLY", ["2027-03-31", "2027-05-31"]),
        ("2028-02-29", "yearly", ["2029-02-28", "2030-02-28", "2031-02-28", "2032-02-29"]),
        ("2027-01-04", "FREQ=DAILY;COUNT=3", ["2027-01-05", "2027-01-06", None]),
        ("2027-01-06", "FREQ=WEEKLY;BYDAY=MO;COUNT=2", ["2027-01-11", None]),
        ("2026-12-31", "FREQ=DAILY;COUNT=5", ["2027-01-03", "2027-01-04", None]),
        ("2027-01-04", "FREQ=WEEKLY;UNTIL=20270118", ["2027-01-11", "2027-01-18", None]),
        ("2027-01-04T09:00", "FREQ=DAILY;UNTIL=20270105T075959Z", [None]),
        (
            "2027-03-27T02:30",
            "daily",
            ["2027-03-28T03:30:00+02:00", "2027-03-29T02:30:00+02:00"],
        ),
        (
            "2027-03-28T01:30",
            "FREQ=HOURLY",
            ["2027-03-28T03:30:00+02:00", "2027-03-28T04:30:00+02:00"],
        ),
    ],
)
def test_the_dates_of_a_series(laptop, due, recurrence, expected):
    book = laptop.open()
    book.add({"text": "x", "due": due, "recurrence": recurrence})
    assert dues(book, len(expected)) == expected


def planned_walls(recurrence, first):
    """By dateutil, and for `monthly` by hand, since it falls on a short month's last day."""
    if recurrence != "monthly":
        yield from rrulestr(recurrence, dtstart=first)
    for months in range(first.year * 12 + first.month - 1, 40_000):
        year, month = months // 12, months % 12 + 1
        yield first.replace(year, month, min(first.day, monthrange(year, month)[1]))


@seeded_on(sqlite=range(5), postgres=[5])
def test_a_series_keeps_its_wall_clock_whoever_completes_it_from_where(machine, seed):
    pick = random.Random(seed).choice
    books = {zone: machine.open(zone=zone) for zone in ZONES}
    home = ZONES[seed % len(ZONES)]
    rules = ["FREQ=DAILY", "FREQ=WEEKLY;BYDAY=SA,SU", "FREQ=WEEKLY;INTERVAL=2;BYDAY=MO,SU"]
    recurrence = [*rules, "monthly", "FREQ=MONTHLY;BYDAY=-1SU", "monthly"][seed % 6]
    first_day = date(2027, 1, pick([29, 30, 31]) if recurrence == "monthly" else 31)
    clock_time = None if seed % 4 == 3 else pick([time(2, 15), time(0, 15), time(23, 45)])
    first = datetime.combine(first_day, clock_time or time())
    field = pick(["due", "due", "start"])
    given = (first if clock_time else first_day).isoformat()
    books[home].add({"text": "x", field: given, "recurrence": recurrence})
    walls = planned_walls(recurrence, first)
    own = next(walls)

    def instant(wall):
        return wall.replace(tzinfo=ZoneInfo(home)).astimezone(UTC)

    for _ in range(40):
        zone = pick(ZONES)
        late = timedelta(hours=pick([-30, -1, 0, 1, 20, 30, 24 * 9, 24 * 40]))
        now = machine.clock.now = max(machine.clock.now, instant(own) + late)
        task = complete_open(books[zone])
        shown = getattr(task, field)
        if clock_time:
            own = next(wall for wall in walls if instant(wall) > now)
            assert datetime.fromisoformat(shown) == instant(own)
        else:
            own = next(
                wall for wall in walls if wall.date() > now.astimezone(ZoneInfo(zone)).date()
            )
            assert shown == own.date().isoformat()
        assert task.state == "later"


def test_a_wall_clock_holds_over_every_day_of_a_year_with_its_clock_changes(laptop):
    paris, elsewhere = laptop.open(), laptop.open(zone="America/New_York")
    paris.add({"text": "x", "due": "2027-01-03T02:30", "recurrence": "weekly"})
    times = {}
    for _ in range(52):
        due = datetime.fromisoformat(complete_open(elsewhere).due)
        times.setdefault(f"{due.astimezone(ZoneInfo('Europe/Paris')):%H:%M}", []).append(due)
    assert {clock: len(each) for clock, each in times.items()} == {"02:30": 51, "03:30": 1}


def test_subtasks_and_boxes_come_along_unticked(book):
    boxes = "- [x] one\n- [X] two [x] \n```\n- [x] code\n```"
    book.add(
        [
            {"text": "Release", "due": "2027-01-08", "recurrence": "weekly", "description": boxes},
            {"text": "Build", "parent": "#1", "due": "2027-01-07T09:00"},
            {"text": "Tag", "parent": "#1", "after": ["#2"], "description": "1. [x] push"},
            {"text": "Dropped", "parent": "#1"},
        ]
    )
    book.update([{"op": "complete", "task": "t2"}, {"op": "remove", "task": "t4"}])
    do(book, "complete", "t1")
    parent, build, tag = book.tasks()
    assert parent.description == "- [ ] one\n- [ ] two [x] \n```\n- [x] code\n```"
    assert (build.parent, build.due, build.state) == ("t5", "2027-01-14T09:00:00+01:00", "later")
    assert (tag.parent, tag.after, tag.description) == ("t5", ["t6"], "1. [ ] push")
    assert "reopened its parent t1; the next, t5, is taken back" in do(book, "reopen", "t3")
    assert [task.id for task in book.tasks()] == ["t1", "t3"]
    assert book.call(CheckBook).faults == []


def test_a_subtask_repeats_as_a_sibling_until_its_parent_is_done(book):
    status = {"text": "Status", "parent": "#1", "recurrence": "every friday"}
    book.add(["Project", status, {"text": "Work", "parent": "#1"}])
    do(book, "complete", "t2")
    assert [(task.id, task.parent) for task in book.tasks()][1:] == [("t4", "t1"), ("t3", "t1")]
    do(book, "complete", "t1")
    assert book.tasks() == []


def test_the_next_one_does_not_hold_up_later_steps(book):
    first = {"text": "Audit", "group": "One", "recurrence": "every monday"}
    book.add([first, {"text": "Ship", "group": "Two"}], steps_in_order=True)
    assert [task.id for task in book.update([{"op": "complete", "task": "t1"}]).ready] == ["t2"]
    assert [(task.id, task.group) for task in book.tasks()] == [("t2", "Two"), ("t3", None)]


def test_where_there_is_review_the_next_is_filed_on_approval(book, machine):
    book.add({"text": "Update", "recurrence": "every monday"}, review=True)
    do(machine.open("a"), "complete", "t1")
    assert [task.state for task in book.tasks()] == ["review"]
    book.update_many(["t1"], {"op": "approve"})
    assert [(task.id, task.state) for task in book.tasks()] == [("t2", "later")]


def test_undo_and_reopening_take_the_untouched_next_one_back(book):
    book.add({"text": "Report", "recurrence": "every monday"})
    before = book.tasks()
    uid = complete_open(book).uid
    book.undo()
    assert book.tasks() == before
    assert complete_open(book).uid == uid
    do(book, "edit", "t3", text="Changed")
    book.undo()
    assert "the next, t3, is taken back" in do(book, "reopen", "t1")
    assert book.tasks() == before
    book.undo()
    assert [task.uid for task in book.tasks()] == [uid]


@pytest.mark.parametrize(
    "touch",
    [
        {"op": "edit", "task": "t3", "priority": "high"},
        {"op": "note", "task": "t3", "text": "Mine"},
        {"op": "edit", "task": "t2", "after": ["t3"]},
        {"op": "edit", "task": "t2", "parent": "t3"},
    ],
)
@pytest.mark.parametrize("in_one_batch", [False, True])
def test_a_touched_next_one_stays_and_is_never_doubled(book, machine, touch, in_one_batch):
    book.add([{"text": "Report", "recurrence": "every monday"}, "Other"])
    ops = [{"op": "complete", "task": "t1"}, touch, {"op": "reopen", "task": "t1"}]
    for batch in [ops] if in_one_batch else [[op] for op in ops]:
        result = book.update(batch)
    assert "t3, has been changed and so stays" in result.outcomes[-1].message
    machine.clock.advance(days=30)
    assert "the next is still t3" in do(book, "complete", "t1")
    assert {task.id for task in book.tasks()} == {"t2", "t3"}


def test_a_selection_repeats_each_task_once(book):
    book.add([{"text": text, "recurrence": "every monday"} for text in "AB"] + ["Plain"])
    book.update_many(["t1", "t2", "t3"], {"op": "complete"})
    assert [(task.id, task.text) for task in book.tasks()] == [("t4", "A"), ("t5", "B")]
    book.update_many(["t1", "t2", "t3"], {"op": "reopen"})
    assert [task.id for task in book.tasks()] == ["t1", "t2", "t3"]


def test_a_series_that_is_moved_back_comes_to_a_date_again_with_another_uid(book):
    book.add({"text": "Report", "due": "2027-01-04", "recurrence": "weekly"})
    second = complete_open(book)
    do(book, "edit", second.id, due="2027-01-04")
    third = complete_open(book)
    assert third.due == second.due and third.uid != second.uid


def test_two_machines_make_the_same_next_task(laptop, tmp_path_factory):
    here = laptop.open(project="shop")
    here.add([{"text": "A", "recurrence": "every monday"}, {"text": "B", "parent": "#1"}])
    do(here, "complete", "t1")
    folder = tmp_path_factory.mktemp("other")
    with Machine(folder, str(folder / "book.db")) as other:
        there = other.open(project="shop", zone="Asia/Tokyo")
        there.add("Its ids differ", list="Personal")
        take(there, "shop.json", export(here, "json", "shop"))
        made = []
        for book in (here, there):
            (task,) = book.tasks(search="A", list="In progress")
            do(book, "complete", task.id)
            made.append([(t.uid, t.text, t.due) for t in book.tasks(list="In progress")])
    assert made[0] == made[1] and [due for *_, due in made[0]] == ["2027-01-18", None]


def test_an_exported_series_keeps_its_zone(laptop, tmp_path_factory):
    here = laptop.open(project="shop")
    here.add({"text": "A", "due": "2027-03-26T09:00", "recurrence": "weekly"})
    folder = tmp_path_factory.mktemp("other")
    with Machine(folder, str(folder / "book.db")) as other:
        there = other.open(project="shop", zone="UTC")
        take(there, "shop.json", export(here, "json", "shop"))
        assert dues(there, 1) == ["2027-04-02T07:00:00+00:00"]


def test_a_permanent_delete_reaches_the_words_of_a_next_one_that_was_taken_back(book):
    book.add([{"text": "Secret", "recurrence": "every monday"}, {"text": "Part", "parent": "#1"}])
    do(book, "complete", "t1")
    do(book, "reopen", "t1")
    do(book, "remove", "t1", permanent=True)
    history = str(book.log(changes=100))
    assert "Secret" not in history and "Part" not in history


@pytest.mark.parametrize(
    ("fields", "code", "words"),
    [
        ({"recurrence": "weekly"}, "REPEAT_NEEDS_DATE", "Give it a due date or a start"),
        ({"recurrence": "daily", "start": "someday"}, "REPEAT_NEEDS_DATE", "needs a date"),
        ({"recurrence": "often", "due": "today"}, "BAD_RECURRENCE", "could not be read"),
        ({"recurrence": "every hour", "due": "today"}, "BAD_RECURRENCE", "Give that date a time"),
        ({"recurrence": "FREQ=DAILY;BYMONTH=2;BYMONTHDAY=30"}, "BAD_RECURRENCE", "gives no date"),
        ({"recurrence": "FREQ=DAILY;UNTIL=20200101", "due": "today"}, "BAD_RECURRENCE", "no date"),
    ],
)
def test_a_repeat_that_cannot_be_counted_is_refused(laptop, fields, code, words):
    with pytest.raises(Refusal, match=words) as refusal:
        laptop.open().add({"text": "x", **fields})
    assert refusal.value.code == code


def test_a_rule_that_names_its_days_supplies_the_first_but_keeps_its_date(book):
    book.add("Report")
    do(book, "edit", "t1", recurrence="every other friday")
    assert book.tasks()[0].due == "2027-01-08"
    (outcome,) = book.update([{"op": "edit", "task": "t1", "clear": ["due"]}]).outcomes
    assert outcome.code == "REPEAT_NEEDS_DATE"
    do(book, "edit", "t1", clear=["due", "recurrence"])
    assert complete_open(book) is None


@pytest.mark.parametrize(
    ("line", "text", "due", "recurrence"),
    [
        ("Report every monday #ops", "Report", "2027-01-04", "FREQ=WEEKLY;BYDAY=MO"),
        ("Report every Monday at 9:30", "Report", "2027-01-04T09:30", "FREQ=WEEKLY;BYDAY=MO"),
        ("Report 9:30 every monday", "Report", "2027-01-04T09:30", "FREQ=WEEKLY;BYDAY=MO"),
        ("Take pills every day 8am", "Take pills", "2027-01-03T08:00", "daily"),
        ("Water every 3 days", "Water", "2027-01-02", "FREQ=DAILY;INTERVAL=3"),
        ("Rent 1 feb every month", "Rent", "2027-02-01", "monthly"),
        ("Rent every month from 1 feb", "Rent", "2027-02-01", "monthly"),
        ("Bilan tous les lundis à 9h", "Bilan", "2027-01-04T09:00", "FREQ=WEEKLY;BYDAY=MO"),
        ("周报 每周五下午3点", "周报", "2027-01-08T15:00", "FREQ=WEEKLY;BYDAY=FR"),
        ("Test every page friday", "Test every page", "2027-01-08", None),
        ("Every monday matters", "Every monday matters", None, None),
        ("Read the weekly", "Read the weekly", None, None),
    ],
)
def test_the_capture_line_reads_a_repeat(laptop, line, text, due, recurrence):
    (task,) = laptop.open().call(ParseCapture, text=line).tasks
    assert (task.text, task.due and task.due[:16], task.recurrence) == (text, due, recurrence)


def test_the_tools_and_the_command_line_word_a_repeat(laptop):
    added = laptop.run("add", "Report", "--due", "2077-01-04", "--repeat", "every monday")
    assert "(due Mon 2077-01-04; every Monday)" in added
    agent = laptop.agent()
    reply = agent.call("backlog_update", ops=[{"op": "complete", "task": "t1"}])
    assert "the next is t2, due Mon 2077-01-11" in reply
    row = "[t2] Report (starts Mon 2077-01-11; due Mon 2077-01-11; every Monday)"
    assert row in agent.call("backlog_list")


def test_short_commands_load_the_engine_only_for_a_task_that_repeats(laptop):
    def loads_engine(*arguments):
        command = [sys.executable, "-X", "importtime", "-m", "duebook", *arguments]
        run = subprocess.run(command, env=laptop.env, capture_output=True, text=True, check=True)
        return "duebook.common.recurrence" in run.stderr

    plain = [("add", "x", "--due", "friday"), ("done", "t1"), ("list", "--done")]
    assert not any(loads_engine(*arguments) for arguments in plain)
    assert loads_engine("add", "y", "--repeat", "every monday")


@pytest.mark.parametrize(("task", "words"), [("t1", "Secret"), ("t2", "Part")])
def test_a_permanent_delete_reaches_them_after_the_repeat_was_cleared(book, task, words):
    book.add([{"text": "Secret", "recurrence": "every monday"}, {"text": "Part", "parent": "#1"}])
    do(book, "complete", "t1")
    do(book, "reopen", "t1")
    do(book, "edit", "t1", clear=["recurrence"])
    assert words in export(book)
    assert "repeats" not in do(book, "remove", task, permanent=True)
    assert words not in export(book) + str(book.log(changes=100))


def test_a_permanent_delete_names_the_repeats_that_keep_its_words(book):
    book.add([{"text": "Secret", "recurrence": "every monday"}, {"text": "Part", "parent": "#1"}])
    book.add("Secret")
    do(book, "complete", "t1")
    assert "its words are still in its repeats: t5" in do(book, "remove", "t2", permanent=True)
    erased = book.tasks()[0]
    assert "its words are still in its repeats: t1" in do(book, "remove", "t4", permanent=True)
    do(book, "reopen", "t1")
    do(book, "complete", "t1")
    again = book.tasks()[0]
    assert again.due == erased.due and again.uid != erased.uid


def test_a_token_neither_takes_back_nor_learns_of_a_next_one_in_another_project(machine, book):
    shop = machine.open(cwd=machine.repository("shop"))
    shop.add("Plain")
    machine.open(cwd=machine.repository("blog")).add({"text": "x", "recurrence": "every monday"})
    do(book, "complete", "t2")
    do(book, "move", "t2", list="shop/In progress")
    guest = machine.open(who="guest", grant=Grant([TODO_READ, TODO_WRITE], project_id=1))
    assert "t3" not in do(guest, "reopen", "t2") + do(guest, "complete", "t2")
    assert [task.id for task in book.tasks()] == ["t1", "t3"]


@pytest.mark.parametrize(
    ("fields", "start", "due"),
    [
        ({"recurrence": "Every Monday 9:30"}, None, "2027-01-04T09:30"),
        ({"recurrence": "每周一上午9点"}, None, "2027-01-04T09:00"),
        ({"recurrence": "every monday from 1 feb"}, None, "2027-02-01"),
        ({"recurrence": "every monday at 9am", "due": "11 jan"}, None, "2027-01-11T09:00"),
        ({"recurrence": "every monday at 9am", "start": "11 jan"}, "2027-01-11T09:00", None),
    ],
)
def test_a_phrase_may_end_in_a_time_or_a_first_date(laptop, fields, start, due):
    book = laptop.open()
    book.add([{"text": "Filed", **fields}, "Edited"])
    do(book, "edit", "t2", **fields)
    for task in book.tasks():
        assert (task.start and task.start[:16], task.due and task.due[:16]) == (start, due)
        assert task.recurrence == "FREQ=WEEKLY;BYDAY=MO"


def test_a_phrases_time_replaces_the_stored_one_but_not_one_given_with_it(laptop):
    book = laptop.open()
    book.add({"text": "x", "due": "monday 8:00", "recurrence": "weekly"})
    do(book, "edit", "t1", recurrence="every monday 9:30")
    assert dues(book, 1) == ["2027-01-11T09:30:00+01:00"]
    with pytest.raises(Refusal, match="Give the date and the time in one of them"):
        book.add({"text": "x", "due": "monday 8:00", "recurrence": "every monday 9:30"})


@pytest.mark.parametrize("name", ["due", "start"])
@pytest.mark.parametrize("way", ["filed", "captured", "hour alone", "phrase"])
def test_a_time_typed_in_an_hour_that_clocks_skip_repeats_as_it_was_typed(laptop, name, way):
    book = laptop.open()
    (captured,) = book.call(ParseCapture, text="x every day from 28 march 2:30").tasks
    first = {"filed": "2027-03-28 2:30", "captured": captured.due}.get(way, "2027-03-28 1:00")
    book.add({"text": "x", name: first, "recurrence": "daily"})
    if way == "hour alone":
        do(book, "edit", "t1", **{name: "2:30" if name == "due" else "28 march 2:30"})
    if way == "phrase":
        do(book, "edit", "t1", recurrence="every day at 2:30")
    assert getattr(book.tasks()[0], name) == "2027-03-28T03:30:00+02:00"
    assert getattr(complete_open(book), name) == "2027-03-29T02:30:00+02:00"
