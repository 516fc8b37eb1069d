"""Both ways, against real servers. `phone` is another client of the same calendar."""

import json
import re
from datetime import datetime
from pathlib import Path

import pytest

from duebook import Code, Refusal
from duebook.book.agenda.calendars import calendar_warnings
from duebook.book.transfer.event_import import ListStoredEvents
from duebook.calendars.job import jobs
from duebook.settings import Settings
from tests.support.books import export, take
from tests.support.caldav import PASSWORD, vevent
from tests.support.machine import DUEBOOK, Machine
from tests.support.seeds import MORE
from tests.support.waiting import eventually

LOST = (200, {"Content-Length": "9"}, b"")
"""A reply that breaks off."""
LOGIN_PAGE = (200, {}, b"<!DOCTYPE html><title>Sign in</title>")
REVIEW = {"title": "Review", "start": "2027-01-07T16:00", "end": "17:00"}
WEEKLY = {"title": "Retro", "start": "2027-01-04T16:00", "end": "17:00"}
WEEKLY["recurrence"] = "FREQ=WEEKLY;COUNT=4"
ALARMS = [
    f"BEGIN:VALARM\nACTION:DISPLAY\nDESCRIPTION:Soon\nTRIGGER:-PT{minutes}M\nX-TONE:bell\nEND:VALARM"
    for minutes in (10, 45)
]
RICH = [
    vevent(
        "rich@example.com",
        "Standup",
        "DTEND:20270104T103000Z\nRRULE:FREQ=DAILY;COUNT=6\nEXDATE:20270105T100000Z",
        "CLASS:PRIVATE\nLOCATION;LANGUAGE=fr:Salle 1\nX-COLOUR;X-SHADE=dark:red",
        "DESCRIPTION:Agenda\nURL:https://example.com/call",
        *ALARMS,
    ),
    vevent(
        "rich@example.com",
        "Standup",
        "DTEND:20270108T103000Z\nRECURRENCE-ID:20270108T100000Z\nX-ONLY:here",
        start="20270108T100000Z",
    ),
]


def shown(book):
    found = book.agenda("2027-01-01", "2027-03-01", tasks=False)
    return [f"{each.start:%d %H:%M} {each.title}" for each in found]


def edit(book, event_id="e1", **fields):
    (outcome,) = book.update_events({"event_id": event_id, **fields}).outcomes
    assert outcome.ok, outcome.message


def has_work(machine, book):
    return [job.has_work for job in jobs(book, Settings(home=machine.env["DUEBOOK_HOME"]))]


@pytest.fixture
def home(book, phone, connect):
    """A book that is in sync with a calendar of one event, e1."""
    phone.put("dentist @ 1%.ics", vevent("dentist", "Dentist"))
    assert connect(book).added == 1
    return book


@pytest.fixture
def second(tmp_path):
    (tmp_path / "second").mkdir()
    with Machine(tmp_path / "second", str(tmp_path / "second" / "duebook.db")) as machine:
        yield machine


def test_adding_editing_and_deleting_go_both_ways(machine, home, phone, sync):
    assert has_work(machine, home) == [False]
    home.add_events([REVIEW, {**REVIEW, "title": "Mine alone", "calendar": "none"}])
    assert has_work(machine, home) == [True]
    phone.edit("Dentist", location="Rue Haute")
    assert sync(home).sentences() == ["Home: 1 updated, 1 sent."]
    assert has_work(machine, home) == [False]
    assert home.events()[0].location == "Rue Haute"
    (review,) = phone.read("Review")
    assert review.dtstart.value == datetime.fromisoformat("2027-01-07T15:00Z")
    assert review.dtend.value == datetime.fromisoformat("2027-01-07T16:00Z")

    edit(home, title="Dentist, again; é", start="2027-01-05")
    phone.delete("Review")
    assert sync(home).removed == 1
    assert phone.titles() == ["Dentist, again; é"]
    home.remove_events("e1")
    sync(home)
    assert (phone.titles(), shown(home)) == ([], ["07 16:00 Mine alone"])


def test_one_occurrence_is_moved_or_skipped_from_either_side(book, phone, connect, sync):
    series = vevent("s", "Standup", "RRULE:FREQ=DAILY;COUNT=4")
    phone.put("s.ics", series)
    connect(book)
    edit(book, occurrence="2027-01-05", start="2027-01-05T15:00")
    book.remove_events("e1", "2027-01-06")
    moved = vevent("s", "Late", "RECURRENCE-ID:20270107T100000Z", start="20270107T170000Z")
    phone.put("s.ics", series, moved)
    assert sync(book).notes == []
    assert shown(book) == ["04 11:00 Standup", "05 15:00 Standup", "07 18:00 Late"]
    master, *changed = phone.read("Standup")
    assert [each.day for each in master.rruleset] == [4, 5, 7]
    hours = {each.recurrence_id.value.day: each.dtstart.value.hour for each in changed}
    assert hours == {5: 14, 7: 17}


def test_what_duebook_does_not_know_survives_every_kind_of_edit(book, phone, connect, sync):
    phone.put("rich.ics", *RICH)
    connect(book)
    edit(book, location="Salle 2", alarm_minutes_before=5, start="2027-01-04T12:00")
    edit(book, description=f"New, {book.events()[0].description}")
    sync(book)
    master, only = phone.read("Standup")
    assert (master.location.value, master.location.params) == ("Salle 2", {"LANGUAGE": ["fr"]})
    assert (master.x_colour.value, master.x_colour.params) == ("red", {"X-SHADE": ["dark"]})
    assert (master.description.value, master.url.value) == (
        "New, Agenda",
        "https://example.com/call",
    )
    alarms = [(-a.trigger.value.total_seconds(), a.x_tone.value) for a in master.valarm_list]
    assert alarms == [(300, "bell"), (2700, "bell")]
    assert (only.x_only.value, only.recurrence_id.value.hour) == ("here", 11)
    assert master.sequence.value == "1"

    edit(book, occurrence="2027-01-06", title="Demo")
    edit(book, occurrence="2027-01-07", following=True, title="Sync")
    before = shown(book)
    sync(book)
    (first, demo), (rest, only) = phone.read("Standup"), phone.read("Sync")
    assert [[day.day for day in each.rruleset] for each in (first, rest)] == [[4, 6], [7, 8, 9]]
    assert [each.getChildValue("class") for each in (first, demo, rest)] == ["PRIVATE"] * 3
    assert only.x_only.value == "here"
    assert first.uid.value != rest.uid.value == only.uid.value
    assert shown(book) == before


def test_in_a_conflict_ours_stays_and_theirs_is_kept_in_the_description(home, phone, sync):
    edit(home, title="Ours")
    phone.edit("Dentist", summary="Theirs", location="Rue Haute")
    (note,) = sync(home).notes
    assert note.startswith('e1 "Ours" was changed on both sides (title)')
    (event,) = phone.read("Ours")
    assert event.location.value == "Rue Haute"
    assert event.description.value == "Also changed elsewhere, to title: Theirs"


@pytest.mark.parametrize("method", ["PUT", "DELETE"])
def test_a_stale_etag_overwrites_nothing(home, phone, wire, sync, method):
    edit(home, title="Ours") if method == "PUT" else home.remove_events("e1")
    statuses = []

    def overtake(send):
        phone.edit("Dentist", location="Rue Haute")
        statuses.append((reply := send())[0])
        return reply

    wire.once(method, overtake)
    sync(home)
    assert statuses == [412]
    (event,) = home.events()
    assert event.title == ("Ours" if method == "PUT" else "Dentist")
    assert event.location == phone.read(event.title)[0].location.value == "Rue Haute"


def test_an_edit_beats_a_delete_on_the_other_side(home, phone, sync):
    edit(home, title="Ours")
    phone.delete("Dentist")
    assert "was removed there, but stays" in sync(home).notes[0]
    home.remove_events("e1")
    removal = home.log()[0].revision
    phone.edit("Ours", summary="Theirs")
    assert "was removed here, but is back" in sync(home).notes[0]
    with pytest.raises(Refusal):
        home.undo(removal)
    assert (phone.titles(), shown(home)) == (["Theirs"], ["04 11:00 Theirs"])


def test_undo_reverses_the_persons_change_on_the_server_too(book, phone, connect, sync):
    phone.put("rich.ics", *RICH)
    connect(book)
    book.remove_events("e1")
    phone.put("new.ics", vevent("new", "New"))
    sync(book)
    assert phone.titles() == ["New"]
    book.undo()
    sync(book)
    assert phone.titles() == ["New", "Standup"]
    assert [each.x_only.value for each in phone.read("Standup")[1:]] == ["here"]


def test_an_event_that_is_cancelled_or_renamed_and_comes_back_is_the_same(home, phone, sync):
    phone.edit("Dentist", status="CANCELLED")
    assert (sync(home).removed, phone.titles()) == (1, ["Dentist"])
    phone.edit("Dentist", status="CONFIRMED")
    sync(home)
    phone.delete("Dentist")
    phone.put("another name.ics", vevent("dentist", "Dentist"))
    assert sync(home).sentences() == ["Home: nothing new."]
    assert [each.id for each in home.events()] == ["e1"]


def test_an_event_moves_between_calendars_whole(book, phone, connect, sync):
    phone.put("rich.ics", *RICH)
    work = phone.another("Work")
    connect(book)
    connect(book, "Work", work, default=False)
    edit(book, calendar="Work")
    phone.edit("Standup", location="Salle 3")
    sync(book)
    (master, _), left = work.read("Standup"), phone.titles()
    assert (master.x_colour.value, master.location.value, left) == ("red", "Salle 3", [])
    edit(book, calendar="none")
    sync(book)
    assert (work.titles(), len(book.events())) == ([], 1)


def test_an_event_with_attendees_is_never_written(home, phone):
    edit(home, title="Ours")
    phone.edit("Dentist", attendee="mailto:someone@example.com")
    (synced,) = home.sync_calendars()
    assert "has become read-only" in synced.notes[0]
    assert "Ours" in home.agenda("2027-01-01", "2027-03-01")[0].description
    assert home.remove_events("e1").outcomes[0].code == Code.READ_ONLY
    home.sync_calendars()
    assert phone.titles() == ["Dentist"]
    assert shown(home) == ["04 11:00 Dentist"]
    assert "someone@" not in export(home)
    phone.edit("Dentist", location="Room 2")
    home.sync_calendars()
    event = home.agenda("2027-01-01", "2027-03-01")[0]
    assert (event.location, event.description.count("Ours")) == ("Room 2", 1)


@pytest.mark.parametrize(
    ("server", "arrives"), [("radicale", False), ("xandikos", True)], indirect=["server"]
)
def test_a_write_without_an_answer_is_made_good_once(home, phone, wire, sync, arrives):
    def fail(method):
        wire.once(method, lambda send: (arrives and send(), LOST)[1])
        assert home.sync_calendars()[0].code == Code.NO_REPLY

    home.add_events(REVIEW)
    fail("PUT")
    edit(home, "e2", title="Second")
    fail("PUT")
    edit(home, "e2", title="Third")
    assert sync(home).notes == []
    home.remove_events("e1")
    fail("DELETE")
    home.undo()
    home.add_events({**REVIEW, "title": "Mistake"})
    sync(home)
    home.add_events({**REVIEW, "title": "Slip"})
    fail("PUT")
    home.remove_events(["e3", "e4"])
    sync(home)
    assert phone.titles() == [each.title for each in home.events()] == ["Dentist", "Third"]


def test_a_sync_that_is_killed_after_its_write_is_made_good(machine, home, phone, wire, sync):
    def kill(send):
        reply = send()
        eventually(lambda: running)[0].kill()
        return reply

    home.add_events(REVIEW)
    running = []
    wire.once("PUT", kill)
    running.append(machine.spawn(DUEBOOK, "calendars", "sync"))
    assert running[0].wait() != 0
    phone.edit("Review", summary="Theirs")
    assert sync(home).sentences() == ["Home: 1 updated."]
    assert phone.titles() == [each.title for each in home.events()] == ["Dentist", "Theirs"]


def test_an_edit_during_a_sync_is_sent_too(home, phone, wire, sync):
    edit(home, title="First")
    wire.once("PUT", lambda send: (edit(home, title="Second"), send())[1])
    assert (sync(home).notes, phone.titles()) == ([], ["Second"])


def test_an_expired_token_still_shows_what_was_removed(home, phone, wire, sync):
    phone.delete("Dentist")
    phone.put("new.ics", vevent("new", "New"))
    statuses = []

    def expire(method, body, send):
        wire.meddle = lambda method, body, send: send()
        statuses.append((reply := send(re.sub(rb"\w{8}(?=</d:sync-token)", b"0" * 8, body)))[0])
        return reply

    wire.meddle = expire
    sync(home)
    assert statuses in ([403], [412])
    assert shown(home) == ["04 11:00 New"]


def test_a_server_without_tokens_or_multiget_syncs_too(book, phone, wire, connect, sync):
    wire.meddle = lambda method, body, send: (501, {}, b"") if method == "REPORT" else send()
    phone.put("a.ics", vevent("a", "A"))
    phone.put("b.ics", vevent("b", "B"))
    connect(book)
    phone.delete("A")
    edit(book, next(each.id for each in book.events() if each.title == "B"), title="C")
    sync(book)
    assert (phone.titles(), shown(book)) == (["C"], ["04 11:00 C"])


def test_a_listing_that_is_cut_short_is_continued_or_removes_nothing(home, phone, wire, sync):
    cut = (
        f'<multistatus xmlns="DAV:"><response><href>{phone.path}</href><status>HTTP/1.1 507 Cut'
        "</status></response><sync-token>%s</sync-token></multistatus>"
    ).encode()
    phone.put("new.ics", vevent("new", "New"))
    wire.meddle = lambda method, body, send: (207, {}, cut % b"stuck")
    assert "lists only a part" in home.sync_calendars()[0].error
    assert shown(home) == ["04 11:00 Dentist"]

    def in_two_pages(method, body, send):
        token = re.search(rb"<d:sync-token>(.*?)<", body)
        if token and token[1] != b"page 2":
            first.append(body)
            return 207, {}, cut % b"page 2"
        return send(first.pop() if token else body)

    first, wire.meddle = [], in_two_pages
    assert home.sync_calendars()[0].sentences() == ["Home: 1 added."]


@pytest.mark.parametrize("server", ["radicale"], indirect=True)
@pytest.mark.parametrize(
    ("reply", "words"),
    [
        (LOGIN_PAGE, "login page"),
        ((401, {}, b""), "refused the user name or the password"),
        ((404, {}, b""), "has no calendar at that address"),
        ((503, {}, b""), "busy or failing"),
        ((207, {}, b'<multistatus xmlns="DAV:"/>'), "not a whole calendar"),
        ((207, {}, b'<multistatus xmlns="DAV:"><response>'), "not a whole calendar"),
        (
            (
                207,
                {},
                b'<!DOCTYPE a [<!ENTITY b "c">]><multistatus xmlns="DAV:">'
                b"<sync-token>&b;</sync-token></multistatus>",
            ),
            "not a whole calendar",
        ),
    ],
    ids=["login", "password", "gone", "busy", "empty", "cut", "entities"],
)
def test_a_failing_server_is_named_and_nothing_is_lost(home, phone, wire, sync, reply, words):
    edit(home, title="Ours")
    wire.meddle = lambda *_: reply
    (failed,) = home.sync_calendars()
    assert failed.error.startswith('The calendar "Home" is not in sync: 127.0.0.1')
    assert words in failed.error
    assert (failed.calendar.state, shown(home)) == ("failing", ["04 11:00 Ours"])
    wire.once("PUT", lambda _: reply if reply[0] != 207 else LOGIN_PAGE)
    home.sync_calendars()
    sync(home)
    assert phone.titles() == ["Ours"]


def test_an_event_that_the_server_refuses_holds_up_no_other(home, phone, wire, sync):
    home.add_events([{**REVIEW, "title": "Unwelcome"}, REVIEW])
    wire.meddle = lambda method, body, send: (403, {}, b"") if b"Unwelcome" in body else send()
    (synced,) = home.sync_calendars()
    assert "does not take the change to e2 (403)" in synced.error
    assert (synced.calendar.state, calendar_warnings([synced.calendar])) == ("ok", [synced.error])
    assert (phone.titles(), len(shown(home))) == (["Dentist", "Review"], 3)
    edit(home, "e2", title="Welcome")
    assert sync(home).sent == 1


def test_a_calendar_that_may_no_longer_be_written_keeps_what_waited(home, wire, connect, sync):
    def deny(method, body, send):
        status, headers, reply = (403, {}, b"") if method == "PUT" else send()
        return status, headers, re.sub(rb"(all|write[-\w]*) ?/>", b"read/>", reply)

    edit(home, title="Ours")
    home.add_events(REVIEW)
    wire.meddle = deny
    (synced,) = home.sync_calendars()
    assert (synced.code, synced.calendar.read_only) == (Code.READ_ONLY, True)
    sync(home)
    calendars = {each.title: each.calendar for each in home.events()}
    assert calendars == {"Ours": None, "Review": None, "Dentist": "Home"}
    wire.meddle = lambda method, body, send: send()
    assert not connect(home).calendar.read_only


def test_an_attendee_whose_line_cannot_be_read_is_sent_no_mail(home, phone, wire):
    def garble(method, body, send):
        status, headers, reply = send()
        return status, headers, reply.replace(b"ATTENDEE:", b'ATTENDEE;CN=O"Brien:')

    home.remove_events("e1")
    phone.edit("Dentist", attendee="mailto:someone@example.com")
    wire.meddle = garble
    home.sync_calendars()
    assert phone.titles() == ["Dentist"]
    assert home.remove_events("e1").outcomes[0].code == Code.READ_ONLY


def test_an_unreadable_event_is_neither_removed_nor_written_over(machine, home, phone, wire, sync):
    def spoil(method, body, send):
        status, headers, reply = send()
        return status, headers, reply.replace(b"20270104T100000Z", b"soon")

    edit(home, location="Ours")
    phone.edit("Dentist", summary="Theirs")
    phone.put("new.ics", vevent("new", "New", start="20270105T100000Z"))
    wire.meddle = spoil
    synced = sync(home)
    assert synced.notes == ['Could not read "Theirs" (soon): its time is missing or unreadable.']
    assert (synced.sent, shown(home)) == (0, ["04 11:00 Dentist", "05 11:00 New"])
    assert (home.calendars()[0].left_out, has_work(machine, home)) == (1, [False])
    phone.edit("Theirs", dtstart=phone.read("New")[0].dtstart.value)
    sync(home)
    assert (phone.read("Theirs")[0].location.value, home.calendars()[0].left_out) == ("Ours", 0)


@pytest.mark.parametrize(
    ("server", "side"), [("radicale", "here"), ("xandikos", "there")], indirect=["server"]
)
def test_a_loss_of_most_events_is_not_copied_without_a_yes(book, phone, connect, sync, side):
    connect(book)
    ids = book.add_events([{**REVIEW, "title": f"Talk {n}"} for n in range(14)]).ids
    book.sync_calendars()
    if side == "here":
        book.remove_events(ids[:11])
    else:
        for path in list(phone.texts())[:11]:
            phone.send("DELETE", path)
    for _ in range(2):
        (stopped,) = book.sync_calendars()
        assert stopped.code == Code.REMOVES_MANY
        assert 'run `duebook calendars sync "Home" --yes`' in stopped.error
    assert sorted([len(phone.texts()), len(shown(book))]) == [3, 14]
    sync(book, yes=True)
    assert len(phone.texts()) == len(shown(book)) == 3
    book.undo(book.log()[0].revision)
    assert book.sync_calendars()[0].sent == 11


def test_two_books_and_a_rewriting_server_settle_at_once(book, second, phone, wire, connect):
    wire.meddle = lambda method, body, send: send(body.replace(b"Retro", b"RETRO"))
    other = second.open(zone="Pacific/Auckland")
    phone.put("floating.ics", vevent("floating", "Lunch", start="20270104T120000"))
    connect(book)
    connect(other)
    book.add_events([WEEKLY, {"title": "Day off", "start": "2027-01-05", "recurrence": "monthly"}])
    edit(other, title="Dinner")
    for each in (book, other) * 3:
        assert each.sync_calendars()[0].error is None
    assert wire.methods().count("PUT") == 3
    for each in (book, other):
        assert sorted(event.title for event in each.events()) == ["Day off", "Dinner", "RETRO"]


def test_a_removed_calendar_goes_on_where_it_was_after_an_undo(machine, home, phone, connect):
    home.add_events(REVIEW)
    assert home.remove_calendar("Home").kept == ["e2"]
    assert list(Path(machine.env["DUEBOOK_HOME"], "passwords").iterdir()) == []
    home.undo()
    assert "not on this machine" in home.sync_calendars()[0].error
    assert has_work(machine, home) == []
    assert connect(home).sentences() == ["Home: 1 sent."]
    assert phone.titles() == ["Dentist", "Review"]


def test_a_copy_of_the_book_has_no_secret_and_catches_up(machine, home, second, phone, connect):
    edit(home, location="Ours")
    exported = export(home)
    assert PASSWORD not in exported
    assert phone.path.strip("/").split("/")[-1] not in exported
    (secret,) = Path(machine.env["DUEBOOK_HOME"], "passwords").iterdir()
    assert secret.stat().st_mode & 0o777 == 0o600
    phone.edit("Dentist", summary="Theirs")
    take(copy := second.open(), "book.json", exported)
    assert connect(copy).sentences() == ["Home: 1 updated, 1 sent."]
    assert phone.read("Theirs")[0].location.value == "Ours"


@pytest.mark.parametrize("server", ["radicale"], indirect=True)
def test_what_an_agent_files_reaches_the_phone_unasked(machine, home, phone):
    machine.agent().call("agenda_add", events=[REVIEW])
    eventually(phone.titles, ["Dentist", "Review"])


def test_every_sample_goes_up_and_comes_back_alike(samples, machine, second, server, connect, sync):
    files = json.loads((samples / "ical" / "expected.json").read_text("utf-8"))["files"]
    book, copy = machine.open(zone="UTC"), second.open(zone="UTC")
    for place, (name, expected) in enumerate(files.items()):
        is_for_this_server = MORE or ("radicale", "xandikos")[place % 2] == server.kind
        if "window" not in expected or not is_for_this_server:
            continue
        low, high = expected["window"]
        take(book, name, (samples / "ical" / name).read_bytes())
        # A long list of holidays is many events of one shape.
        if rest := book.run(ListStoredEvents(), book.caller).events[10:]:
            book.remove_events([each.public_id for each in rest])
        before = occurrences(book, low, high)
        connect(book, phone=(phone := server.new_phone()))
        stored = book.run(ListStoredEvents(), book.caller).events
        book.update_events([{"event_id": each.public_id, "calendar": "Home"} for each in stored])
        synced = sync(book)
        assert (synced.sent, synced.updated) == (len(stored), 0), name
        connect(copy, phone=phone)
        assert occurrences(copy, low, high) == occurrences(book, low, high) == before, name
        book.remove_calendar("Home")
        copy.remove_calendar("Home")


def occurrences(book, low, high):
    found = book.agenda(low, high, tasks=False)
    return sorted((str(each.start), str(each.end), each.title) for each in found)
