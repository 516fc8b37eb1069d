import json
import random
from datetime import UTC, date, datetime, timedelta

import pytest
import vobject

from duebook import Refusal
from duebook.formats import registry
from duebook.formats.ical_components import read_calendars
from tests.support.databases import on_sqlite
from tests.support.machine import Machine


def calendar(*parts):
    return "\r\n".join(["BEGIN:VCALENDAR", *"|".join(parts).split("|"), "END:VCALENDAR", ""])


def event(lines, uid="a", title="Retro"):
    return f"BEGIN:VEVENT|UID:{uid}|SUMMARY:{title}|{lines}|END:VEVENT"


def bring(book, text):
    return book.run(registry.read_file("calendar.ics", text.encode()), book.caller)


def export(book):
    return registry.write_file(lambda command: book.run(command, book.caller), "ics")


def seen(book, low="2027-01-01", high="2029-12-31"):
    names = ("title", "start", "end", "location", "description", "alarm_minutes_before", "kind")
    found = (tuple(str(getattr(shown, name)) for name in names) for shown in book.agenda(low, high))
    return sorted(found)


def starts(book):
    return [f"{shown.start:%m-%d %H:%M}" for shown in book.agenda("2027-01-01", "2027-12-31")]


def test_real_calendars_give_their_occurrences_and_survive_a_round_trip(tmp_path, samples):
    files = json.loads((samples / "ical" / "expected.json").read_text("utf-8"))["files"]
    for name, expected in files.items():
        (tmp_path / name).mkdir()
        with Machine(tmp_path / name, str(tmp_path / name / "one.db")) as machine:
            book = machine.open(zone="UTC")
            text = (samples / "ical" / name).read_text("utf-8")
            first, again = bring(book, text), bring(book, text)
            assert first.tasks == expected["vtodos"], name
            assert (again.revision, again.known) == (None, first.events + first.tasks), name
            low, high = expected.get("window", ("2000-01-01", "2001-01-01"))
            found = [shown.start.isoformat()[:19] for shown in book.agenda(low, high, tasks=False)]
            wanted = [start[:19] for start in expected.get("occurrence_starts", [])]
            assert sorted(start for start in found if low <= start < high) == sorted(wanted), name
            machine.address = str(tmp_path / name / "two.db")
            copy = machine.open(zone="UTC")
            bring(copy, export(book))
            assert seen(copy, low, high) == seen(book, low, high), name


def fill_at_random(book):
    pick = random.Random(5545)
    rules = [
        None,
        "weekly",
        "monthly",
        "yearly",
        "FREQ=WEEKLY",
        "FREQ=DAILY;COUNT=9",
        "FREQ=WEEKLY;UNTIL=20281231",
    ]
    for n in range(40):
        day = pick.choice(["2027-01-31", "2027-01-30", "2028-02-29", "2027-03-21", "2027-10-24"])
        new = {"title": f"Café {n}; a, b\\c", "start": day, "recurrence": pick.choice(rules)}
        new |= {"description": "长" * 60 + "\nEND:VEVENT", "alarm_minutes_before": n % 3 or None}
        if n % 4:
            zone = pick.choice(["Europe/Berlin", "America/Los_Angeles", "Pacific/Auckland", "UTC"])
            new |= {"start": f"{day}T{pick.choice(['01', '03', '09', '23'])}:30", "timezone": zone}
        new["end"] = pick.choice([None, date.fromisoformat(day) + timedelta(1)])
        (event_id,) = book.add_events(new).ids
        keys = [
            shown.occurrence
            for shown in book.agenda("2027-01-01", days=900)
            if shown.id == event_id
        ]
        if len(keys) > 2:
            book.remove_events(event_id, keys[1])
            moved = {"occurrence": keys[2], "start": "2027-10-31T02:30+01:00", "location": "Lyon"}
            assert book.update_events({"event_id": event_id, **moved}).applied


@on_sqlite
def test_an_export_reads_the_same_here_and_in_another_library(machine, book, other_book):
    fill_at_random(book)
    book.add({"text": "Pay", "due": "2027-05-04T16:00", "alarm_minutes_before": 5})
    text = export(book)
    assert bring(other_book, text).remarks == {}
    assert seen(other_book) == seen(book)
    assert bring(book, text).revision is None

    def instant(moment):
        is_timed = isinstance(moment, datetime) and moment.tzinfo
        return moment.astimezone(UTC).isoformat() if is_timed else f"{moment:%Y-%m-%d}"

    # Under other names, the zones have to be read from the file's own definitions.
    parts = vobject.readOne(text.replace("TZID:", "TZID:Our-").replace("TZID=", "TZID=Our-"))
    changed = [part for part in parts.vevent_list if "recurrence-id" in part.contents]
    replaced = {(part.uid.value, instant(part.recurrence_id.value)) for part in changed}
    theirs = []
    for part in parts.vevent_list:
        for moment in part.getrruleset(addRDate=True) or [part.dtstart.value]:
            if instant(moment) > "2029-12-15":
                break
            if part in changed or (part.uid.value, instant(moment)) not in replaced:
                theirs.append((part.summary.value, instant(moment)))
    ours = [
        (shown.title, instant(shown.start)) for shown in book.agenda(to="2029-12-31", tasks=False)
    ]
    assert sorted(theirs) == sorted(pair for pair in ours if pair[1] <= "2029-12-15")


@pytest.fixture
def other_book(tmp_path):
    (tmp_path / "other").mkdir()
    with Machine(tmp_path / "other", str(tmp_path / "other" / "book.db")) as other:
        yield other.open()


def test_an_exported_zone_changes_its_clocks_at_the_right_hour(laptop):
    book = laptop.open()
    book.add_events({"title": "Retro", "start": "2027-05-04T16:00"})
    zone = read_calendars(export(book).replace("\r", ""))[0].children[0]
    changes = [(part.text("DTSTART"), part.text("TZOFFSETTO")) for part in zone.children[1:]]
    assert changes == [("20260329T020000", "+0200"), ("20261025T030000", "+0100")]


def test_a_second_import_updates_by_uid_in_one_revision(book):
    series = "DTSTART;TZID=Romance Standard Time:20270607T090000|RRULE:FREQ=WEEKLY;COUNT=3"
    todo = "BEGIN:VTODO|UID:t|SUMMARY:Pay|DUE;VALUE=DATE:20280101|PRIORITY:1|END:VTODO"
    bring(book, calendar(event(series), event("DTSTART:20270101T100000", "b"), todo))
    assert (len(book.log()), book.tasks()[0].priority) == (1, "high")
    later = f"{series}|EXDATE;VALUE=DATE:20270614|RDATE:20270701T070000Z|SEQUENCE:1"
    cancelled = event("DTSTART:20270101T100000|STATUS:CANCELLED", "b")
    bring(book, calendar(event(later), event(series), cancelled, todo))
    assert starts(book) == ["06-07 09:00", "06-21 09:00", "07-01 09:00"]
    bring(book, calendar(event("RECURRENCE-ID:20270621T070000Z|DTSTART:20270622T120000Z")))
    assert starts(book) == ["06-07 09:00", "06-22 14:00", "07-01 09:00"]
    assert [shown.id for shown in book.events(include_past=True)] == ["e1", "t1"]


@on_sqlite
def test_an_invitation_to_one_occurrence_stands_alone(book):
    text = calendar(event("RECURRENCE-ID:20270621T070000Z|DTSTART:20270622T120000Z"))
    assert (bring(book, text).events, bring(book, text).known) == (1, 1)
    assert starts(book) == ["06-22 14:00"]
    book.update_events({"event_id": "e1", "start": "2027-06-25"})
    assert starts(book) == ["06-25 14:00"]


EASTERN = (
    "BEGIN:VTIMEZONE|TZID:EST|BEGIN:STANDARD|DTSTART:20071104T020000|TZOFFSETFROM:-0400"
    "|TZOFFSETTO:-0500|RRULE:FREQ=YEARLY;BYMONTH=11;BYDAY=1SU|END:STANDARD"
    "|BEGIN:DAYLIGHT|DTSTART:20070311T020000|TZOFFSETFROM:-0500"
    "|TZOFFSETTO:-0400|RRULE:FREQ=YEARLY;BYMONTH=3;BYDAY=2SU|END:DAYLIGHT|END:VTIMEZONE"
)


def test_what_real_programs_write_beside_the_standard_is_read_as_they_mean_it(laptop):
    book, birthday = laptop.open(), "DTSTART;VALUE=DATE:19900607|RRULE:FREQ=YEARLY"
    meant = {
        f"{birthday};BYMONTHDAY=7": "2027-06-07",
        f"{birthday};BYHOUR=0;BYMINUTE=0;BYSECOND=0": "2027-06-07",
        f"{birthday};X-EVOLUTION-ENDDATE=20300607T000000Z;BYDAY=;COUNT=-1": "2027-06-07",
        f"{birthday};RSCALE=GREGORIAN;SKIP=OMIT": "2027-06-07",
        "DTSTART;VALUE=DATE:20270607T000000|DTEND;VALUE=DATE:20270608T000000": "2027-06-07",
        "DTSTART;TZID=Tokyo Standard Time:20270607T000000|DURATION:P1D"
        "|X-MICROSOFT-CDO-ALLDAYEVENT:TRUE": "2027-06-07",
        "DTSTART;TZID=EST:20270607T090000": "2027-06-07 15:00:00+02:00",
        "DTSTART:20270607|BEGIN:VALARM|TRIGGER;RELATED=START,END:-PT5M|END:VALARM": "2027-06-07",
    }
    for n, (lines, start) in enumerate(meant.items(), 1):
        bring(book, calendar(EASTERN, event(lines, n)))
        found = [
            (str(shown.start), shown.end) for shown in book.agenda(days=364) if shown.id == f"e{n}"
        ]
        assert found == [(start, None)], lines


def test_a_line_may_be_folded_inside_a_character(laptop):
    book, title = laptop.open(), "Café 长 🎉"
    data = calendar(event("DTSTART:20270607T090000", title=title)).encode()
    start = data.index(title.encode())
    for cut in range(start, start + len(title.encode())):
        folded = data[:cut] + b"\r\n " + data[cut:]
        book.run(registry.read_file("calendar.ics", folded), book.caller)
        assert [shown.title for shown in book.events()] == [title]


@on_sqlite
def test_cancelling_the_only_occurrence_removes_the_event(book):
    bring(book, calendar(event("DTSTART:20270607T090000")))
    bring(book, calendar(event("RECURRENCE-ID:20270607T090000|STATUS:CANCELLED")))
    assert starts(book) == []


@on_sqlite
def test_what_cannot_be_kept_is_named(book):
    alarms = "BEGIN:VALARM|TRIGGER:-PT5M|END:VALARM|BEGIN:VALARM|TRIGGER:-P1D|END:VALARM"
    result = bring(
        book,
        calendar(
            event(f"DTSTART;TZID=Nowhere:20270101T100000|ATTENDEE:mailto:a@example.com|{alarms}"),
            event("DTSTART:20270102T100000|RRULE:FREQ=SECONDLY", "b", "Tick"),
            event("DTSTART:soon", "c", "Vague"),
            event("DTSTART:20270102T100000|DTEND:20270101T100000", "d", "Backwards"),
            "BEGIN:VJOURNAL|SUMMARY:Diary|END:VJOURNAL",
        ),
    )
    said = "\n".join(result.sentences())
    for words in ("Nowhere", "ATTENDEE", "alarm", "too often", "Vague", "Backwards", "Diary"):
        assert words in said
    assert starts(book) == ["01-01 10:00", "01-02 10:00"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("Dear all", "no BEGIN:VCALENDAR"),
        ("BEGIN:VCALENDAR\nBEGIN:VEVENT\nSUMMARY:Cut short", "line 2.*no END"),
        (calendar("BEGIN:VEVENT|END:VTODO"), "line 3.*does not match"),
        (calendar(*["BEGIN:VEVENT"] * 5000), "nested"),
    ],
)
def test_a_damaged_file_is_refused_at_its_line(text, cause):
    with pytest.raises(Refusal, match=cause):
        registry.read_file("calendar.ics", text.encode())


def test_no_mangled_line_gives_anything_but_a_result_or_a_refusal(laptop):
    book, pick = laptop.open(), random.Random(7)
    lines = calendar(
        "BEGIN:VTIMEZONE|TZID:Ours|BEGIN:STANDARD|DTSTART:16010101T030000|TZOFFSETFROM:+0200",
        "TZOFFSETTO:+0100|RRULE:FREQ=YEARLY;BYDAY=-1SU;BYMONTH=10|END:STANDARD|END:VTIMEZONE",
        event(
            "DTSTART;TZID=Ours:20270607T090000|DURATION:PT1H|RRULE:FREQ=WEEKLY;UNTIL=20280101"
            "|EXDATE:20270614T070000Z|RDATE:20270615|SEQUENCE:1"
            "|BEGIN:VALARM|TRIGGER;RELATED=START:-PT5M|END:VALARM"
        ),
        event("RECURRENCE-ID:20270621T070000Z|DTSTART:20270622T120000Z|DTEND:20270622T130000Z"),
        "BEGIN:VTODO|SUMMARY:Pay|DUE:20270101T100000Z|CREATED:20260101T100000Z|END:VTODO",
    ).splitlines()
    values = ["", "x", "20270607", "00010101T000000Z", "99991231T235959Z", "90001231T230000"]
    values += ["10000101", "P9999999999D", "-P1D", "FREQ=MINUTELY", "9" * 5000, "20270607T0900+05"]
    for _ in range(400):
        mangled = list(lines)
        for place in pick.sample(range(len(lines)), 2):
            name = lines[place].partition(":")[0]
            if name not in ("BEGIN", "END"):
                mangled[place] = f"{name}{pick.choice(['', '', ',B'])}:{pick.choice(values)}"
        try:
            bring(book, "\n".join(mangled))
        except Refusal as refusal:
            assert str(refusal).endswith(".")
        book.events(include_past=True)


def test_backslashes_and_commas_survive_a_round_trip(laptop, other_book):
    book = laptop.open()
    book.add([{"text": r"Clear C:\Notes\new", "tags": ["a,b", r"c\N"]}])
    book.add_events({"title": r"Move D:\Next", "start": "2027-05-04"})
    bring(other_book, export(book))
    assert [(t.text, t.tags) for t in other_book.tasks()] == [
        (r"Clear C:\Notes\new", ["a,b", r"c\N"])
    ]
    assert [event.title for event in other_book.events()] == [r"Move D:\Next"]


@pytest.mark.parametrize(
    ("start", "related", "minutes"),
    [
        ("DTSTART:20270501T090000Z\n", "", 1455),
        ("DTSTART:20270501T090000Z\n", ";RELATED=END", 15),
        ("", "", 15),
    ],
)
def test_a_to_dos_alarm_counts_from_its_start_if_it_has_one(laptop, start, related, minutes):
    alarm = f"BEGIN:VALARM\nACTION:DISPLAY\nTRIGGER{related}:-PT15M\nEND:VALARM"
    to_do = f"BEGIN:VTODO\nUID:a\nSUMMARY:File\n{start}DUE:20270502T090000Z\n{alarm}\nEND:VTODO"
    book = laptop.open()
    bring(book, f"BEGIN:VCALENDAR\n{to_do}\nEND:VCALENDAR\n")
    assert book.tasks()[0].alarm_minutes_before == minutes


@pytest.mark.parametrize(
    ("alarm", "minutes", "is_reported"),
    [
        ("TRIGGER;VALUE=DATE-TIME:20270607T083500Z", 25, False),
        ("ACTION:NONE|TRIGGER:-PT5M", None, False),
        ("TRIGGER:PT5M", None, True),
        ("TRIGGER;RELATED=END:-PT5M", None, True),
    ],
)
def test_only_an_alarm_before_the_start_is_kept(alarm, minutes, is_reported):
    text = calendar(event(f"DTSTART:20270607T090000Z|BEGIN:VALARM|{alarm}|END:VALARM"))
    command = registry.read_file("calendar.ics", text.encode())
    assert command.events[0].fields["alarm_minutes_before"] == minutes
    assert bool(command.remarks) == is_reported


@pytest.mark.parametrize(
    ("lines", "lost"),
    [
        ("RRULE:FREQ=DAILY|RRULE:FREQ=WEEKLY", "a second RRULE"),
        ("RDATE;VALUE=PERIOD:20270609T090000Z/PT2H", "the length of an RDATE"),
        (
            "RECURRENCE-ID;RANGE=THISANDPRIOR:20270607T090000Z",
            "a change to earlier occurrences (RANGE)",
        ),
    ],
)
def test_what_a_series_loses_is_named(lines, lost):
    text = calendar(event(f"DTSTART:20270607T090000Z|{lines}"))
    assert list(registry.read_file("calendar.ics", text.encode()).remarks) == [f"Not kept: {lost}"]


@on_sqlite
def test_a_change_to_this_and_later_occurrences_reaches_them(book):
    def change(day, lines, extent=";RANGE=THISANDFUTURE"):
        return event(f"RECURRENCE-ID{extent}:202706{day}T090000Z|{lines}")

    text = calendar(
        event("DTSTART:20270601T090000Z|RRULE:FREQ=DAILY|EXDATE:20270604T090000Z"),
        change("09", "STATUS:CANCELLED"),
        change("07", "DTSTART:20270607T090000Z"),
        change("05", "DTSTART:20270605T060000Z", extent=""),
        change("02", "DTSTART:20270602T120000Z"),
    )
    assert bring(book, text).remarks == {}
    hours = {1: 11, 2: 14, 3: 14, 5: 8, 6: 14, 7: 11, 8: 11}
    assert starts(book) == [f"06-{day:02} {hour:02}:00" for day, hour in hours.items()]


@on_sqlite
def test_a_cancelled_occurrence_without_its_series_hides_no_other(book):
    off = event("RECURRENCE-ID:20270601T090000Z|STATUS:CANCELLED")
    bring(book, calendar(off, event("RECURRENCE-ID:20270608T090000Z")))
    assert starts(book) == ["06-08 11:00"]


@on_sqlite
def test_one_occurrence_of_a_free_series_may_be_busy(book):
    series = event("DTSTART:20270601T090000Z|RRULE:FREQ=DAILY;COUNT=3|TRANSP:TRANSPARENT")
    bring(book, calendar(series, event("RECURRENCE-ID:20270602T090000Z")))
    book.update_events({"event_id": "e1", "occurrence": "2027-06-02", "title": "Busy"})
    assert [each.free for each in book.agenda("2027-06-01", "2027-06-09")] == [True, False, True]


@on_sqlite
def test_a_dry_run_previews_the_events_that_it_would_add_or_update_in_order(book):
    kept, moved = event("DTSTART:20270301T090000Z", "a", "Kept"), "DTSTART:202705{}T090000Z"
    bring(book, calendar(kept, event(moved.format("03"), "b", "Moved")))
    new = event("DTSTART;VALUE=DATE:20270401|RRULE:FREQ=YEARLY", "c", "New")
    text = calendar(kept, event(moved.format("04"), "b", "Moved"), new)
    command = registry.read_file("calendar.ics", text.encode())
    command.dry_run = True
    preview = book.run(command, book.caller).event_preview
    assert [(shown.title, shown.start, bool(shown.recurrence)) for shown in preview] == [
        ("New", date(2027, 4, 1), True),
        ("Moved", datetime(2027, 5, 4, 9, tzinfo=UTC), False),
    ]
    assert bring(book, text).event_preview == []
