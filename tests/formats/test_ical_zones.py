"""Time zones that a calendar names in its own way."""

import pytest

from duebook.formats.registry import read_file
from tests.formats.test_ical import calendar, event


def observance(start, before, after, more=""):
    offsets = f"TZOFFSETFROM:{before}|TZOFFSETTO:{after}"
    return f"BEGIN:STANDARD|DTSTART:{start}|{offsets}|{more}|END:STANDARD"


def zone_of(lines, *above):
    (imported,) = read_file("calendar.ics", calendar(*above, event(lines)).encode()).events
    return imported.fields["timezone"], imported.fields["start"]


@pytest.mark.parametrize(
    ("name", "zone"),
    [
        ("/example.org/2027_1/America/Argentina/Salta", "America/Argentina/Salta"),
        ("Korea Standard Time", "Asia/Seoul"),
        ("(UTC+02:00) Nowhere, Riga", "Europe/Riga"),
        ("(GMT-07.00) Mountain Time (US & Canada)", "America/Denver"),
        ("(UTC) Lisbon", "Europe/Lisbon"),
        ("(UTC+09:00) Riga", None),
    ],
)
def test_a_zone_is_found_by_its_name_or_label(name, zone):
    assert zone_of(f'DTSTART;TZID="{name}":20270607T090000') == (zone, "2027-06-07T09:00:00")


@pytest.mark.parametrize(
    ("observances", "zone", "start"),
    [
        (
            [
                observance("20000326T010000", "+0000", "+0100", "RDATE:20270328T010000"),
                observance("20001029T020000", "+0100", "+0000", "RDATE:20271031T020000"),
            ],
            "Europe/London",
            "2027-06-07T09:00:00",
        ),
        ([observance("20000101T000000", "+0117", "+0117")], None, "2027-06-07T09:00:00+01:17"),
        ([observance("20300101T000000", "+0117", "+0117")], None, "2027-06-07T09:00:00+01:17"),
        (
            [
                observance("20000101T000000", "+0117", "+0117"),
                observance("20270501T000000", "+0117", "+0217"),
            ],
            None,
            "2027-06-07T09:00:00",
        ),
    ],
)
def test_an_unknown_zone_is_found_by_its_clock_changes(observances, zone, start):
    definition = ["BEGIN:VTIMEZONE|TZID:Office", *observances, "END:VTIMEZONE"]
    assert zone_of("DTSTART;TZID=Office:20270607T090000", *definition) == (zone, start)


def test_a_time_in_utc_takes_the_calendars_zone_or_stays_in_utc_if_it_repeats():
    once = "DTSTART:20270607T090000Z"
    assert zone_of(once, "X-WR-TIMEZONE:Asia/Seoul")[0] == "Asia/Seoul"
    assert zone_of(f"{once}|RRULE:FREQ=DAILY")[0] == "UTC"
    assert zone_of(once)[0] is None
