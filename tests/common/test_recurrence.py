"""Rules, against published cases and against an independent library."""

import json
import random
from datetime import datetime, timedelta
from itertools import islice
from zoneinfo import ZoneInfo

import pytest
from dateutil.rrule import rrulestr

from duebook import Refusal
from duebook.common.recurrence import DAY_CODES, expand, read_rule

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
        found = [it.start.isoformat() for it in book.agenda(case.get("from", "1990-01-01"), last)]
        assert [it if case["zone"] else it[:19] for it in found] == case["expected"], case["id"]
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
        found = [(it.start.timestamp(), it.end.timestamp()) for it in book.agenda(low, high)]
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
    ],
)
def test_a_bad_rule_is_refused_with_its_cause_and_a_good_one(laptop, rule, cause):
    book = laptop.open()
    with pytest.raises(Refusal, match=f"{cause}.*such as FREQ=WEEKLY") as refusal:
        book.add_events({"title": "Retro", "start": "2027-01-08T16:00", "recurrence": rule})
    assert refusal.value.code == "BAD_RECURRENCE"
    assert book.log() == []
