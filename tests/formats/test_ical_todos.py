"""To-dos carry their start, rule, parent and link both ways."""

import random
from datetime import date, datetime, timedelta

import pytest
import vobject
from dateutil.rrule import rrulestr

from duebook.formats.registry import read_file
from tests.support.books import export, take
from tests.support.databases import on_sqlite


def calendar(*todos):
    lines = [
        f"BEGIN:VTODO|UID:{n}|SUMMARY:Task {n}|{todo}|END:VTODO" for n, todo in enumerate(todos)
    ]
    return "|".join(["BEGIN:VCALENDAR", *lines, "END:VCALENDAR", ""]).replace("|", "\r\n")


def read(*todos):
    return read_file("todos.ics", calendar(*todos).encode())


def exported(book):
    return vobject.readOne(export(book, "ics")).vtodo_list


@on_sqlite
def test_a_to_do_comes_in_with_its_start_rule_parent_and_link(book):
    parent = "DTSTART;VALUE=DATE:20990105|DUE;VALUE=DATE:20990107|RRULE:FREQ=WEEKLY"
    take(book, "todos.ics", calendar(f"{parent}|URL:https://a.example/1", "RELATED-TO:0"))
    first, second = book.tasks()
    assert (first.start, first.due, first.recurrence) == ("2099-01-05", "2099-01-07", "weekly")
    assert (first.url, first.state, first.description) == ("https://a.example/1", "later", "")
    assert second.parent == first.id


def test_each_kind_of_relation():
    relations = ["RELATED-TO;RELTYPE=CHILD:1", "RELATED-TO;RELTYPE=SIBLING:2"]
    relations += ["RELATED-TO;RELTYPE=parent:0|RELATED-TO;RELTYPE=DEPENDS-ON:1"]
    entries = read(*relations).entries
    assert [(e.parent, e.after) for e in entries] == [(None, []), ("0", []), ("0", ["1"])]


@pytest.mark.parametrize(
    ("todo", "start", "recurrence"),
    [
        ("DTSTART:20270505|DUE:20270505|RRULE:FREQ=DAILY", None, "daily"),
        ("DTSTART:20270505|RRULE:FREQ=WEEKLY;BYDAY=WE", "2027-05-05", "FREQ=WEEKLY;BYDAY=WE"),
        (
            "DTSTART:20270505|DUE:20270507|RRULE:FREQ=WEEKLY;BYDAY=WE",
            "2027-05-05",
            "FREQ=WEEKLY;BYDAY=FR",
        ),
        ("DUE:20270507|RRULE:FREQ=MONTHLY", None, "monthly"),
    ],
)
def test_a_rule_comes_to_count_from_the_due_date(todo, start, recurrence):
    plan = read(todo)
    assert (plan.entries[0].start, plan.entries[0].recurrence, plan.remarks) == (
        start,
        recurrence,
        {},
    )


@pytest.mark.parametrize(
    ("todo", "lost"),
    [
        ("RRULE:FREQ=DAILY", "no date to count from"),
        ("DUE:20270507|RRULE:FREQ=OFTEN", "cannot be read"),
        ("DUE:20270507|RRULE:FREQ=DAILY|EXDATE:20270508", "EXDATE"),
        ("DTSTART:20270505|DUE:20270506|RRULE:FREQ=WEEKLY;BYDAY=MO,WE", "counts from the start"),
    ],
)
def test_what_a_task_cannot_keep_is_named(laptop, todo, lost):
    result = take(laptop.open(), "todos.ics", calendar(todo))
    assert result.tasks == 1
    assert lost in " ".join(result.remarks)


def test_a_link_that_is_no_web_address_stays_in_the_description(laptop):
    book = laptop.open()
    take(book, "todos.ics", calendar("URL:message:12"))
    assert [(t.url, t.description) for t in book.tasks()] == [(None, "Link: message:12")]


def test_any_dates_and_rule_make_a_valid_to_do_and_come_back(laptop):
    book, copy = laptop.open(project="first"), laptop.open(project="second")
    pick = random.Random(1)
    rules = [None, "daily", "weekly", "monthly", "yearly", "FREQ=WEEKLY;BYDAY=MO,TH"]
    tasks = []
    for number in range(150):
        due = date(2097, 1, 1) + timedelta(pick.randrange(365))
        start = due - timedelta(pick.choice([0, 1, 3, 40]))
        own_day = f"FREQ=WEEKLY;INTERVAL=2;BYDAY={due:%a}"[:-1].upper()
        fields = {
            "due": pick.choice([None, f"{due}", f"{due}T17:00"]),
            "start": pick.choice([None, "someday", f"{start}", f"{start}T09:00"]),
        }
        if fields["due"] or fields["start"] not in (None, "someday"):
            fields["recurrence"] = pick.choice([*rules, own_day])
        tasks.append({"text": f"Task {number}", **fields})
    tasks.append({"text": "Part", "parent": "#1", "url": "https://a.example/?a=1,2;b"})
    book.add(tasks)
    for todo in exported(book):
        start, due = (todo.getChildValue(name) for name in ("dtstart", "due"))
        assert start or "rrule" not in todo.contents
        assert not (start and due) or (type(start) is type(due) and start <= due)
    take(copy, "out.ics", export(book, "ics", "first"))

    def seen(each):
        texts = {task.id: task.text for task in each.tasks()}
        names = ("text", "start", "due", "recurrence", "url")
        return [[*(getattr(t, name) for name in names), texts.get(t.parent)] for t in each.tasks()]

    assert seen(copy) == seen(book)


def test_another_program_finds_the_same_due_dates(laptop):
    book = laptop.open()
    rule = "FREQ=WEEKLY;BYDAY=FR;UNTIL=20970405"
    book.add({"text": "Report", "start": "2097-03-20", "due": "2097-03-22", "recurrence": rule})
    (todo,) = exported(book)
    start, length = todo.dtstart.value, todo.due.value - todo.dtstart.value
    starts = rrulestr(todo.rrule.value, dtstart=datetime(start.year, start.month, start.day))
    assert [f"{each + length:%m-%d}" for each in starts] == ["03-22", "03-29", "04-05"]
    assert todo.rrule.value.count("UNTIL=20970403;") or todo.rrule.value.endswith("UNTIL=20970403")


def test_a_start_that_was_moved_elsewhere_outranks_the_exact_one():
    todo = "DTSTART:20270601|DUE:20270610|X-DUEBOOK-START:2027-05-01T09:00:00+02:00"
    assert read(todo).entries[0].start == "2027-06-01"


def test_the_summary_says_how_a_yearly_day_with_no_month_was_read(laptop):
    book = laptop.open()
    event = "BEGIN:VEVENT|UID:a|SUMMARY:Invoice|DTSTART:20270615T090000Z|RRULE:{}|END:VEVENT"
    text = f"BEGIN:VCALENDAR|{event}|END:VCALENDAR|".replace("|", "\n")
    result = take(book, "a.ics", text.format("FREQ=YEARLY;BYMONTHDAY=15;COUNT=3"))
    (said,) = (line for line in result.sentences() if "once a year" in line)
    assert said.endswith('for every month: "Invoice" (line 2).')
    days = [str(each.start)[:10] for each in book.agenda("2027-01-01", "2030-12-31")]
    assert days == ["2027-06-15", "2028-06-15", "2029-06-15"]
    plain = read_file("a.ics", text.format("FREQ=YEARLY;BYMONTH=6;BYMONTHDAY=15").encode())
    assert not plain.remarks
