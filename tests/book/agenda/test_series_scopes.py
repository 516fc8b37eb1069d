"""Edits through an occurrence: of that one, of it and the following, or of the whole series."""

import random
from datetime import datetime, timedelta

import pytest

from duebook import Refusal
from tests.book.agenda.helpers import add, edit, starts
from tests.support.books import export, take
from tests.support.machine import Machine
from tests.support.seeds import seeded

RULES = [
    "daily",
    "weekly",
    "monthly",
    "yearly",
    "FREQ=DAILY;INTERVAL=3",
    "FREQ=WEEKLY;INTERVAL=2;BYDAY=FR",
    "FREQ=WEEKLY;BYDAY=MO,WE,FR",
    "FREQ=WEEKLY;INTERVAL=2;BYDAY=TU,SU;WKST=SU",
    "FREQ=MONTHLY",
    "FREQ=MONTHLY;BYMONTHDAY=-1",
    "FREQ=MONTHLY;INTERVAL=2;BYDAY=2TU",
    "FREQ=MONTHLY;BYDAY=-1FR",
    "FREQ=MONTHLY;BYDAY=TH;BYSETPOS=3",
    "FREQ=YEARLY;BYMONTH=11;BYDAY=4TH",
]
SCOPES = {"one": {}, "following": {"following": True}, "series": {"whole_series": True}}


def everything(book):
    return book.agenda("2020-01-01", "2036-01-01")


def seen(occurrence):
    return occurrence.start, occurrence.end, occurrence.title, occurrence.location


def random_series(pick, book):
    rule = pick.choice(RULES)
    if rule == "daily" or (rule.isupper() and pick.random() < 0.8):
        until = "20271130" if "YEARLY" not in rule else "20331231"
        ending = pick.choice(["COUNT=7", f"UNTIL={until}", f"UNTIL={until}T230000Z"])
        rule = f"{rule if rule.isupper() else 'FREQ=DAILY'};{ending}"
    start = datetime(2027, 1, pick.choice([4, 15, 25, 29, 30, 31]), pick.choice([9, 23]))
    zone = pick.choice(["Europe/Paris", "Europe/Paris", "Asia/Tokyo"])
    add(book, start, end=start + timedelta(hours=1), recurrence=rule, timezone=zone)
    for other in pick.sample(everything(book)[:6], pick.randrange(4)):
        change = pick.choice(
            [None, {"location": "Lyon"}, {"start": other.start - timedelta(hours=26)}]
        )
        if change:
            assert edit(book, event_id=other.id, occurrence=other.occurrence, **change).ok
        else:
            assert book.remove_events(other.id, other.occurrence).applied


def random_change(pick, opened):
    """Some fields as a form would send them, and the occurrence that they describe."""
    start = opened.start.replace(tzinfo=None)
    length, kinds = (
        timedelta(hours=1),
        pick.sample(["day", "hour", "end", "title"], pick.randint(1, 2)),
    )
    if "day" in kinds:
        start += timedelta(pick.choice([-8, -3, -1, 1, 2, 4, 7, 31]))
    if "hour" in kinds:
        start = start.replace(hour=pick.choice([5, 11, 19]), minute=30)
    if "end" in kinds:
        length = timedelta(minutes=90)
    typed = {
        "start": start,
        "end": start + length,
        "title": "Demo" if "title" in kinds else opened.title,
    }
    return typed, kinds


@seeded(0, 1)
def test_the_occurrence_ends_up_as_typed_and_what_is_out_of_scope_is_unchanged(laptop, seed):
    pick, book = random.Random(seed), laptop.open()
    for _ in range(60):
        random_series(pick, book)
        before = everything(book)
        opened, scope = pick.choice(before[:6]), pick.choice(list(SCOPES))
        typed, kinds = random_change(pick, opened)
        case = (opened, scope, typed, book.events(include_past=True))
        change = {"event_id": opened.id, "occurrence": opened.occurrence, **SCOPES[scope], **typed}
        batch = book.update_events(change)
        (outcome,) = batch.outcomes
        assert outcome.ok, (outcome.message, case)

        after = everything(book)
        key = datetime.fromisoformat(outcome.details["opened"]["occurrence"])
        (result,) = (each for each in after if (each.id, each.occurrence) == (outcome.id, key))
        times = [moment.replace(tzinfo=None) for moment in (result.start, result.end)]
        assert [*times, result.title, result.location] == [*typed.values(), opened.location], case
        if scope == "one":
            assert [seen(each) for each in after if each is not result] == [
                seen(each) for each in before if each is not opened
            ], case
        if scope == "following":
            past = [seen(each) for each in before if each.occurrence < opened.occurrence]
            assert [seen(each) for each in after if each.id != outcome.id] == past, case
        if "day" not in kinds and opened.timezone == "Europe/Paris":
            days = [sorted(each.occurrence.date() for each in found) for found in (before, after)]
            assert days[0] == days[1], case
        if kinds == ["day"] and opened.timezone == "Europe/Paris":
            assert {each.occurrence.time() for each in after} == {opened.occurrence.time()}, case

        book.undo(batch.revision)
        assert everything(book) == before, case
        book.remove_events(opened.id)


def test_a_new_hour_typed_in_a_moved_occurrence_leaves_the_series_on_its_weekday(book):
    add(book, "2027-06-04T09:00", recurrence="FREQ=WEEKLY;BYDAY=FR;COUNT=3")
    edit(book, occurrence="2027-06-11", start="2027-06-10")
    edit(book, occurrence="2027-06-10", start="2027-06-10T11:00", whole_series=True)
    assert starts(book) == ["06-04 11:00", "06-10 11:00", "06-18 11:00"]


@pytest.mark.parametrize(
    ("start", "rule", "opened", "typed", "expected"),
    [
        ("01-25", "monthly", "02-25", "03-01", "02-01 03-01 04-01 05-01"),
        ("02-25", "monthly", "03-25", "03-31", "02-28 03-31 04-30 05-31"),
        ("01-31", "monthly", "02-28", "02-15", "01-15 02-15 03-15 04-15"),
        ("01-29", "FREQ=MONTHLY;BYDAY=-1FR", "02-26", "02-25", "01-28 02-25 03-25 04-29"),
        ("01-04", "FREQ=WEEKLY;BYDAY=MO,WE", "01-13", "01-16", "01-04 01-09 01-11 01-16"),
        ("01-31", "FREQ=MONTHLY;UNTIL=20270531", "03-31", "04-03", "02-03 03-03 04-03 05-03"),
        ("01-08", "FREQ=WEEKLY;UNTIL=20270122", "01-15", "01-16", "01-09 01-16 01-23"),
        ("01-08", "FREQ=WEEKLY;UNTIL=20270128", "01-15", "01-14", "01-07 01-14 01-21"),
    ],
)
def test_a_series_moves_to_the_day_that_was_typed(book, start, rule, opened, typed, expected):
    add(book, f"2027-{start}T09:00", recurrence=rule)
    assert edit(book, occurrence=f"2027-{opened}", start=f"2027-{typed}", whole_series=True).ok
    assert starts(book, form="%m-%d")[:4] == expected.split()


@pytest.mark.parametrize(
    ("rule", "typed", "codes"),
    [
        ("FREQ=WEEKLY;BYDAY=MO,WE", "06-09", ["DAYS_MERGED"]),
        ("FREQ=WEEKLY;BYDAY=MO,WE", "06-10", []),
        ("FREQ=MONTHLY;BYMONTHDAY=7,21", "06-21", ["DAYS_MERGED"]),
        ("monthly", "06-30", []),
    ],
)
def test_a_move_onto_another_of_the_series_days_is_remarked_on(book, rule, typed, codes):
    add(book, "2027-06-07T09:00", recurrence=rule)
    outcome = edit(book, occurrence="2027-06-07", start=f"2027-{typed}", whole_series=True)
    assert [remark["code"] for remark in outcome.details["remarks"]] == codes


def test_undoing_a_rule_under_a_later_exception_gives_one_way_on(book):
    add(book, "2027-06-07T09:00", recurrence="weekly")
    revision = book.update_events({"event_id": "e1", "recurrence": "daily"}).revision
    book.remove_events("e1", "2027-06-08")
    with pytest.raises(Refusal, match=r"would not give\. It can be undone with 1 later revision"):
        book.undo(revision)


def test_a_skipped_month_stays_skipped_when_the_series_moves(book):
    add(book, "2027-01-25T09:00", recurrence="FREQ=MONTHLY;COUNT=4")
    book.remove_events("e1", "2027-03-25")
    edit(book, occurrence="2027-02-25", start="2027-03-01", whole_series=True)
    assert starts(book, form="%m-%d") == ["02-01", "03-01", "05-01"]


def test_a_new_rule_is_read_from_the_open_occurrence_and_no_rule_leaves_that_one(book):
    add(book, "2027-01-08T09:00", recurrence="weekly")
    edit(book, occurrence="2027-02-12", recurrence="FREQ=MONTHLY;COUNT=3", whole_series=True)
    assert starts(book, form="%m-%d") == ["01-12", "02-12", "03-12"]
    edit(book, occurrence="2027-02-12", recurrence=None, whole_series=True)
    assert starts(book) == ["02-12 09:00"]


def test_following_shares_out_the_count_and_the_exceptions_in_one_revision(book):
    add(book, "2027-06-01T09:00", recurrence="FREQ=DAILY;COUNT=7")
    for skipped, changed in (("02", "03"), ("05", "06")):
        book.remove_events("e1", f"2027-06-{skipped}")
        edit(book, occurrence=f"2027-06-{changed}", location="Lyon")
    before, revisions = book.events(), len(book.log())
    outcome = edit(book, occurrence="2027-06-04", following=True, start="11:00")
    assert (outcome.id, len(book.log())) == ("e2", revisions + 1)
    assert 'occurrences of e1 "Retro", which are now e2 (Fri 2027-06-04 11:00' in outcome.message
    assert [each.recurrence for each in book.events()] == [
        "FREQ=DAILY;COUNT=3",
        "FREQ=DAILY;COUNT=4",
    ]
    assert [(each.id, f"{each.start:%d %H}", each.location) for each in everything(book)] == [
        ("e1", "01 09", ""),
        ("e1", "03 09", "Lyon"),
        ("e2", "04 11", ""),
        ("e2", "06 11", "Lyon"),
        ("e2", "07 11", ""),
    ]
    book.undo()
    assert book.events() == before


def test_following_from_a_short_month_keeps_the_series_day(book):
    add(book, "2027-01-31", recurrence="monthly")
    edit(book, occurrence="2027-02-28", following=True, title="Rent")
    assert starts(book, form="%m-%d")[:4] == ["01-31", "02-28", "03-31", "04-30"]
    assert [each.repeats for each in book.events()] == [
        "every month on the last day, until 31 January 2027",
        "every month on the last day",
    ]


@pytest.mark.parametrize("first", ["2027-06-01", "2027-06-02"])
def test_following_from_the_first_that_is_left_is_the_whole_series(book, first):
    add(book, "2027-06-01T09:00", recurrence="FREQ=DAILY;UNTIL=20270603")
    if first != "2027-06-01":
        book.remove_events("e1", "2027-06-01")
    outcome = edit(book, occurrence=first, following=True, title="Demo")
    assert outcome.message.startswith('edited the series e1 "Demo"')
    assert book.remove_events("e1", first, following=True).applied
    assert book.events(include_past=True) == []


def test_following_ends_a_series_and_keeps_its_past(book):
    add(book, "2027-06-01T09:00", recurrence="FREQ=HOURLY;INTERVAL=8")
    assert "give the occurrence" in book.remove_events("e1", following=True).outcomes[0].message
    assert (
        edit(book, occurrence="2027-06-02T09:00", following=True, title="Retro").code == "NO_CHANGE"
    )
    assert book.remove_events("e1", "2027-06-02T09:00", following=True).applied
    assert starts(book) == ["06-01 09:00", "06-01 17:00", "06-02 01:00"]
    edit(book, occurrence="2027-06-01T17:00", following=True, recurrence=None)
    assert [(each.id, each.start.hour) for each in everything(book)] == [("e1", 9), ("e2", 17)]


@pytest.mark.parametrize("cut", range(5))
@pytest.mark.parametrize(
    "rule", ["RRULE:FREQ=WEEKLY;BYDAY=TU;COUNT=2", "RDATE:20270608T090000,20270615T090000"]
)
def test_a_series_with_extra_days_is_cut_anywhere(book, rule, cut):
    lines = ["BEGIN:VCALENDAR", "BEGIN:VEVENT", "UID:a", "SUMMARY:Retro", "DTSTART:20270604T090000"]
    lines += [rule, "RDATE:20270610T090000,20270701T090000", "END:VEVENT", "END:VCALENDAR"]
    take(book, "a.ics", "\n".join(lines).encode())
    days = starts(book, form="%m-%d")
    assert len(days) == 5
    assert edit(book, occurrence=f"2027-{days[cut]}", following=True, start="10:00").ok
    assert starts(book) == [f"{day} {9 if n < cut else 10:02}:00" for n, day in enumerate(days)]


@pytest.mark.parametrize("extension", ["ics", "json"])
def test_export_and_import_keep_both_halves(book, tmp_path, extension):
    add(book, "2027-06-04T09:00", recurrence="weekly")
    book.remove_events("e1", "2027-06-11")
    edit(book, occurrence="2027-07-09", location="Lyon")
    edit(book, occurrence="2027-06-25", following=True, start="2027-06-24T15:00")
    (folder := tmp_path / "other").mkdir()
    with Machine(folder, str(folder / "duebook.db")) as other:
        copy = other.open()
        take(copy, f"book.{extension}", export(book, extension))
        assert list(map(seen, everything(copy))) == list(map(seen, everything(book)))
        assert len(copy.events()) == 2


def test_the_command_line_and_the_tools_take_following(laptop):
    laptop.run("agenda", "add", "Retro", "2031-05-02 16:00", "--repeat", "weekly")
    said = laptop.run(
        "agenda", "edit", "e1", "--occurrence", "2031-05-16", "--following", "--start", "15:00"
    )
    assert "which are now e2" in said
    said = laptop.run("agenda", "remove", "e2", "--occurrence", "2031-06-13", "--following")
    assert "Europe/Paris; every Friday, until 6 June 2031)" in said
    agent = laptop.agent()
    change = {"event_id": "e2", "occurrence": "2031-05-23", "following": True, "start": "14:00"}
    assert "which are now e3" in agent.call("agenda_update", changes=[change])
    assert "the rest under another id" in agent.refused("agenda_update", changes=[change])
    said = agent.call("agenda_remove", event_ids=["e3"], occurrence="2031-06-06", following=True)
    assert "repeats FREQ=WEEKLY;UNTIL=20310530: every Friday, until 30 May 2031" in said
    assert starts(laptop.open(), "2031-01-01", "2032-01-01", "%d %H") == [
        "02 16",
        "09 16",
        "16 15",
        "23 14",
        "30 14",
    ]
