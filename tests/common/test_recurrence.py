"""Rules, against published cases and against an independent library."""

import json
import random
from datetime import datetime, timedelta
from itertools import islice
from zoneinfo import ZoneInfo

import pytest
from dateutil.rrule import rrulestr

from duebook import Refusal
from duebook.common.recurrence import DAY_CODES, read_rule
from duebook.common.rule_times import count_before, expand, nth_time

REFUSED = {
    "repeats within a minute": {21, 54, 74},
    "needs BYMONTH": {45},
    "numbered BYDAY": {41},
    "is not a day like": {78, 79, 80},
    "could not be read as a date": {24},
}


def test_published_cases_pass_or_are_refused_by_name(laptop, samples):
    published = json.loads((samples / "rrule" / "cases.json").read_text("utf-8"))
    causes = {f"icalnet-{n}": cause for cause, numbers in REFUSED.items() for n in numbers}
    for case in published["cases"]:
        book = laptop.open(zone=case["zone"] or "UTC")
        event = {"title": case["id"], "start": case["dtstart"], "recurrence": case["rule"]}
        if case["id"] in causes:
            with pytest.raises(Refusal, match=causes[case["id"]]):
                book.add_events(event)
            continue
        ids = book.add_events(event).ids
        for skipped in case.get("exdates", []):
            book.remove_events(ids, skipped)
        last = "2100-01-01" if case["complete"] else case["expected"][-1]
        found = [
            each.start.isoformat() for each in book.agenda(case.get("from", "1990-01-01"), last)
        ]
        assert [each if case["zone"] else each[:19] for each in found] == case["expected"], case[
            "id"
        ]
        book.remove_events(ids)
    for case in published["invalid"]:
        with pytest.raises(Refusal, match="could not be read"):
            book.add_events({"title": "Bad", "start": "2027-01-04", "recurrence": case["rule"]})


def random_rule(pick):
    def several(values):
        return ",".join(map(str, pick.sample(list(values), pick.randint(1, 2))))

    frequency = pick.choice(["MINUTELY", "HOURLY", "DAILY", "WEEKLY", "MONTHLY", "YEARLY"])
    parts = {
        "FREQ": frequency,
        "INTERVAL": pick.choice([1, 1, 11, 13]),
        "WKST": pick.choice(DAY_CODES),
    }
    options = {"BYDAY": several(DAY_CODES), "BYHOUR": several(range(24))}
    if frequency in ("MONTHLY", "YEARLY"):
        options |= pick.choice(
            [
                {"BYDAY": several(f"{n}{day}" for n in (1, 2, -1) for day in DAY_CODES)},
                {"BYSETPOS": several([1, -1]), "BYMINUTE": "5,35"},
            ]
        )
    if frequency != "MINUTELY":
        options["BYMONTH"] = several(range(1, 13))
    parts |= {name: value for name, value in options.items() if pick.random() < 0.5}
    if frequency == "MONTHLY" and "BYDAY" not in parts:
        parts["BYMONTHDAY"] = several([1, 15, 28, -1, -2])
    return ";".join(f"{name}={value}" for name, value in parts.items())


def test_any_window_of_a_random_rule_is_what_dateutil_finds_from_the_start():
    pick = random.Random(5545)
    for _ in range(300):
        text = random_rule(pick)
        start = datetime(2027, pick.randint(1, 12), pick.randint(1, 28), pick.randrange(24), 30)
        expected = list(islice(rrulestr(text, dtstart=start), 25))
        first = pick.randrange(20)
        low = expected[first - 1] + timedelta(seconds=1) if first else datetime(2020, 1, 1)
        found = expand(read_rule(text, start), start, low, expected[-1])
        assert list(found) == expected[first:], (text, start)


def test_counting_by_arithmetic_agrees_with_walking_the_rule():
    pick = random.Random(100)
    for _ in range(300):
        text = random_rule(pick)
        start = datetime(2027, pick.randint(1, 12), pick.randint(1, 28), pick.randrange(24), 30)
        rule, high = read_rule(text, start), datetime(2040, 1, 1)
        walls = list(islice(expand(rule, start, start, high), 2000))
        for place in pick.sample(range(len(walls)), min(3, len(walls))):
            assert nth_time(rule, start, place + 1, high) == walls[place], (text, start)
            assert count_before(rule, start, walls[place]) == place, (text, start)
        if len(walls) < 2000:
            assert nth_time(rule, start, len(walls) + 1, high) is None, (text, start)


def test_a_series_keeps_its_wall_clock_in_any_zone_for_any_reader(laptop):
    zones = ["Europe/Berlin", "America/Los_Angeles", "Australia/Lord_Howe", "America/Santiago"]
    zones += ["Pacific/Auckland", "Asia/Kathmandu", "Africa/Cairo", "Pacific/Kiritimati", "UTC"]
    pick = random.Random(2027)
    for _ in range(40):
        home, away = pick.choice(zones), pick.choice(zones)
        start = datetime(2017, 1, 1, pick.choice([0, 1, 2, 3, 9, 23]), pick.choice([0, 30]))
        start += timedelta(pick.randrange(3000))
        word, step = pick.choice([("daily", 1), ("weekly", 7)])
        book = laptop.open(zone=away)
        end = start.replace(tzinfo=ZoneInfo(home)).astimezone(ZoneInfo("UTC")) + timedelta(hours=1)
        event = {"title": "Call", "start": start, "end": end, "timezone": home, "recurrence": word}
        ids = book.add_events(event).ids
        low, high = (datetime(year, 1, 1, 0, 10, tzinfo=ZoneInfo(away)) for year in (2027, 2028))
        walls = (start + timedelta(step * n) for n in range(4100 // step))
        instants = (wall.replace(tzinfo=ZoneInfo(home)).timestamp() for wall in walls)
        expected = [
            (at, at + 3600) for at in instants if low.timestamp() - 3600 < at <= high.timestamp()
        ]
        found = [(each.start.timestamp(), each.end.timestamp()) for each in book.agenda(low, high)]
        assert found == expected, (event, away)
        book.remove_events(ids)


@pytest.mark.parametrize(
    ("rule", "cause"),
    [
        ("fortnightly", "could not be read"),
        ("FREQ=YEARLY;BYMONTH=2;BYMONTHDAY=30", "gives no occurrence"),
        ("FREQ=MINUTELY;INTERVAL=2;BYMINUTE=1;COUNT=5", "gives no occurrence"),
        ("FREQ=DAILY;UNTIL=20200101", "gives no occurrence"),
        ("FREQ=DAILY;UNTIL=00010101T000000Z", "gives no occurrence"),
        ("FREQ=SECONDLY", "too often"),
        ("FREQ=DAILY;INTERVAL=0", "INTERVAL"),
        ("FREQ=DAILY;COUNT=999999999", "COUNT"),
        ("FREQ=DAILY;COUNT=2;UNTIL=20280101", "both"),
        ("FREQ=DAILY;UNTIL=soon", "UNTIL"),
        ("FREQ=DAILY;FREQ=WEEKLY", "twice"),
        ("FREQ=YEARLY;RSCALE=CHINESE", "RSCALE"),
        ("FREQ=WEEKLY;BYDAY=FRIDAY", "BYDAY"),
        ("FREQ=WEEKLY;BYDAY=2FR", "numbered BYDAY"),
        ("FREQ=YEARLY;BYWEEKNO=2;BYDAY=1FR", "numbered BYDAY"),
        ("FREQ=YEARLY;BYMONTHDAY=8;BYDAY=2FR", "needs BYMONTH"),
        ("FREQ=MONTHLY;BYWEEKNO=2", "needs FREQ=YEARLY"),
        ("FREQ=HOURLY;BYSETPOS=1", "needs FREQ=DAILY or longer"),
        ("FREQ=WEEKLY;WKST=XX", "WKST"),
        ("FREQ=DAILY;BYSECOND=0,30", "too often"),
        ("FREQ=MONTHLY;BYMONTHDAY=0", "from -31 to 31, except 0"),
        ("FREQ=YEARLY;BYMONTH=MAY", "BYMONTH that is not from 1 to 12"),
        ("INTERVAL=2", "needs a FREQ"),
    ],
)
def test_a_bad_rule_is_refused_with_its_cause_and_a_good_one(laptop, rule, cause):
    book = laptop.open()
    with pytest.raises(Refusal, match=f"{cause}.*such as FREQ=WEEKLY") as refusal:
        book.add_events({"title": "Retro", "start": "2027-01-08T16:00", "recurrence": rule})
    assert refusal.value.code == "BAD_RECURRENCE"
    assert book.log() == []


@pytest.mark.parametrize(
    ("start", "rule", "expected"),
    [
        # 2027 begins on a Friday, so its week 1 begins on 4 January, and 2026 has 53 weeks.
        ("2027-01-01", "YEARLY;BYWEEKNO=1;BYDAY=MO", "2027-01-04 2028-01-03 2029-01-01 2029-12-31"),
        ("2026-06-01", "YEARLY;BYWEEKNO=53;BYDAY=FR", "2027-01-01 2032-12-31"),
        ("2027-06-01", "YEARLY;BYWEEKNO=-1;BYDAY=SU", "2028-01-02 2028-12-31"),
        ("2027-01-01", "YEARLY;BYWEEKNO=1;BYDAY=SU;WKST=MO", "2027-01-10 2028-01-09"),
        ("2027-01-01", "YEARLY;BYWEEKNO=1;BYDAY=SU;WKST=SU", "2027-01-03 2028-01-02"),
        ("2027-01-05", "WEEKLY;INTERVAL=2;BYDAY=TU,SU;WKST=MO", "2027-01-05 2027-01-10 2027-01-19"),
        ("2027-01-05", "WEEKLY;INTERVAL=2;BYDAY=TU,SU;WKST=SU", "2027-01-05 2027-01-17 2027-01-19"),
        ("2027-01-01", "YEARLY;BYYEARDAY=60", "2027-03-01 2028-02-29 2029-03-01"),
        ("2027-01-01", "YEARLY;BYYEARDAY=-1,-366", "2027-12-31 2028-01-01 2028-12-31 2029-12-31"),
        ("2027-01-01", "YEARLY;BYYEARDAY=366", "2028-12-31 2032-12-31"),
        ("2027-01-01", "YEARLY;BYDAY=20MO,-1FR", "2027-05-17 2027-12-31 2028-05-15"),
        ("2027-01-01", "YEARLY;BYMONTH=11;BYDAY=4TH", "2027-11-25 2028-11-23"),
        ("2027-01-01", "MONTHLY;BYDAY=FR;BYMONTHDAY=13", "2027-08-13 2028-10-13"),
        ("2027-01-01", "MONTHLY;BYDAY=MO,TU,WE,TH,FR;BYSETPOS=-1", "2027-01-29 2027-02-26"),
        ("2027-01-01", "MONTHLY;BYDAY=SA,SU;BYSETPOS=2,10", "2027-01-03 2027-01-31 2027-02-07"),
    ],
)
def test_days_counted_on_a_calendar(start, rule, expected):
    start, rule = datetime.fromisoformat(start), f"FREQ={rule}"
    days = [datetime.fromisoformat(day) for day in expected.split()]
    assert list(expand(read_rule(rule, start), start, start, days[-1])) == days
    assert list(islice(rrulestr(rule, dtstart=start), len(days))) == days


@pytest.mark.parametrize(
    "rule",
    [
        "FREQ=DAILY;BYHOUR=9,17;BYMINUTE=0,30;BYSETPOS=2,-1",
        "FREQ=DAILY;BYSECOND=15",
        "FREQ=HOURLY;INTERVAL=5;BYMINUTE=10,40;BYHOUR=4,9,14",
        "FREQ=MINUTELY;INTERVAL=25;BYMINUTE=0,5",
        "FREQ=MINUTELY;INTERVAL=90;BYDAY=SA;BYHOUR=9,12",
    ],
)
def test_times_of_day_are_what_dateutil_finds(rule):
    start = datetime(2027, 1, 4, 9)
    expected = list(islice(rrulestr(rule, dtstart=start), 12))
    assert list(expand(read_rule(rule, start), start, start, expected[-1])) == expected


def test_a_week_number_alone_takes_the_weekday_of_the_start():
    """So says RFC 5545. dateutil gives all seven days."""
    start = datetime.fromisocalendar(2027, 20, 3)
    found = expand(read_rule("FREQ=YEARLY;BYWEEKNO=20", start), start, start, datetime(2030, 1, 1))
    assert list(found) == [datetime.fromisocalendar(year, 20, 3) for year in (2027, 2028, 2029)]


def test_a_day_of_the_month_must_pass_every_filter():
    start, rule = datetime(2027, 1, 1), "FREQ=YEARLY;BYYEARDAY=60,61;BYMONTHDAY=1"
    found = expand(read_rule(rule, start), start, start, datetime(2029, 1, 1))
    assert list(found) == [datetime(2027, 3, 1), datetime(2028, 3, 1)]
