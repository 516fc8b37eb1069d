"""An edit written into an event's own text reads back as the edited event."""

import random
import re

import pytest
import vobject

from duebook.book.transfer.event_import import ListStoredEvents
from duebook.formats.ical_editing import edited_text
from tests.support.books import take
from tests.support.caldav import calendar_text, vevent

ALARM = "BEGIN:VALARM\nACTION:AUDIO\nTRIGGER;VALUE=DATE-TIME:20270104T093000Z\nEND:VALARM"
TEXTS = [
    calendar_text(vevent("u", "Single", "DURATION:PT1H", "X-KEPT:yes", ALARM)),
    calendar_text(
        vevent("u", "Floating", "RRULE:FREQ=DAILY;COUNT=20", "X-KEPT:yes", start="20270104T100000"),
        vevent("u", "Off", "RECURRENCE-ID:20270106T100000", "STATUS:CANCELLED"),
    ),
    calendar_text(
        vevent("u", "Off its rule", "RRULE:FREQ=WEEKLY;BYDAY=TU,FR", "X-KEPT:yes"),
        vevent("u", "Moved", "RECURRENCE-ID:20270108T100000Z", start="20270109T120000Z"),
    ),
    calendar_text(
        vevent("u", "Days", "RDATE;VALUE=DATE:20270111,20270120", "X-KEPT:yes", start="20270104")
    ).replace("DTSTART:", "DTSTART;VALUE=DATE:"),
]
EDITS = [
    {"title": "Café; a, b\\N " + "长" * 40},
    {"description": "one\nEND:VEVENT"},
    {"location": "Salle 2"},
    {"clear": ["location", "alarm_minutes_before"]},
    {"alarm_minutes_before": 15},
    {"start": "2027-01-05T14:00"},
    {"start": "2027-01-12T09:00", "end": "2027-01-12T11:00"},
    {"timezone": "America/New_York"},
    {"all_day": True},
    {"recurrence": "FREQ=WEEKLY;UNTIL=20270301"},
    {"clear": ["recurrence"]},
]


def stored(book):
    return book.run(ListStoredEvents(), book.caller).events


def shown(book):
    names = ("title", "start", "end", "location", "description", "alarm_minutes_before")
    found = book.agenda("2027-01-01", "2027-04-01")
    return sorted(str([getattr(each, name) for name in names]) for each in found)


def check_edits(book, copy, text, pick, steps):
    take(book, "one.ics", text)
    for _ in range(steps):
        (old,) = stored(book)
        keys = [each.occurrence for each in book.agenda("2027-01-01", "2027-04-01")]
        key = pick.choice([None, pick.choice(keys or [None])])
        if key and len(keys) > 2 and pick.random() < 0.3:
            book.remove_events(old.public_id, key)
        else:
            book.update_events({"event_id": old.public_id, "occurrence": key, **pick.choice(EDITS)})
        text = edited_text(text, old, stored(book)[0], old.uid)
        take(copy, "one.ics", re.sub("(?m)^UID:", f"UID:{pick.random()}", text))
        assert shown(copy) == shown(book), text
        copy.remove_events(stored(copy)[0].public_id)
    book.remove_events(stored(book)[0].public_id)
    return text


@pytest.mark.parametrize("zone", ["", ";TZID=Pacific Standard Time"], ids=["floating", "Windows"])
def test_times_keep_the_zone_as_it_was_written(laptop, zone):
    kept = ["RRULE:FREQ=DAILY;UNTIL=20270110T100000", "X-MICROSOFT-CDO-ALLDAYEVENT:FALSE"]
    text = calendar_text(vevent("u", "Call", *kept, start="20270104T100000"))
    take(book := laptop.open(), "one.ics", text := text.replace("DTSTART", f"DTSTART{zone}"))
    (old,) = stored(book)
    book.update_events({"event_id": "e1", "occurrence": "2027-01-06", "title": "Demo"})
    lines = edited_text(text, old, stored(book)[0], "u").replace('"', "").splitlines()
    wanted = {f"DTSTART{zone}:20270104T100000", f"RECURRENCE-ID{zone}:20270106T100000", kept[1]}
    assert wanted <= set(lines)
    assert ("RRULE:FREQ=DAILY;UNTIL=20270110T180000Z" if zone else kept[0]) in lines


def test_random_edits_read_back_alike_and_keep_the_rest(laptop, tmp_path):
    book, pick = laptop.open(), random.Random(4791)
    laptop.address = str(tmp_path / "copy.db")
    copy = laptop.open()
    for number, text in enumerate(TEXTS * 5):
        edited = check_edits(book, copy, text.replace("UID:u", f"UID:{number}"), pick, 6)
        assert vobject.readOne(edited).vevent.x_kept.value == "yes"
        assert max(len(line.encode()) for line in edited.split("\r\n")) <= 75
