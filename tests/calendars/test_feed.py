"""Subscriptions to an .ics address."""

import json
import logging
import random
from functools import partial
from itertools import count

import httpx2
import pytest

from duebook import Code, Refusal
from duebook.calendars import feed, replies
from tests.support.books import export
from tests.support.caldav import calendar_text, vevent
from tests.support.web_servers import Site

SECRET = "private-0123456789abcdef"
STANDUP, LUNCH = vevent("a", "Standup"), vevent("b", "Lunch", start="20270105T110000Z")


@pytest.fixture
def book(laptop):
    return laptop.open()


@pytest.fixture
def site():
    with Site(None) as serving:
        yield serving


def serve(site, *events, text=None):
    body = (text or calendar_text(*events)).encode()
    site.answer = lambda _: (200, {}, body)


def subscribe(book, site, name="Work"):
    return book.add_calendar(name, f"{site.url}/{SECRET}/{name}.ics")


def titles(book):
    return [each.title for each in book.agenda("2027-01-01", "2027-03-01")]


def test_what_a_feed_gains_changes_and_loses_follows_and_is_not_undone(book, site):
    serve(site, STANDUP, LUNCH, vevent("c", "Off", "STATUS:CANCELLED"))
    assert subscribe(book, site).sentences() == ["Work: 2 added."]
    book.add("Mine")
    serve(site, vevent("a", "Standup, later", start="20270104T120000Z"), vevent("d", "Demo"))
    assert book.sync_calendars()[0].sentences() == ["Work: 1 added, 1 updated, 1 removed."]
    book.undo()
    assert (titles(book), book.tasks()) == (["Demo", "Standup, later"], [])
    serve(site, text=calendar_text())
    book.sync_calendars()
    assert titles(book) == []


def test_a_failing_feed_takes_a_new_private_address_and_a_working_one_does_not(book, site):
    serve(site, STANDUP)
    subscribe(book, site)
    with Site(None) as reset:
        serve(reset, STANDUP, LUNCH)
        with pytest.raises(Refusal, match="Another calendar has that name"):
            subscribe(book, reset)
        site.answer = lambda _: (404, {}, b"")
        book.sync_calendars()
        assert subscribe(book, reset).sentences() == ["Work: 1 added."]


def test_new_stamps_uids_and_order_at_each_fetch_write_nothing(book, site):
    def answer(_):
        n = next(fetches)
        stamp = f"202701{n + 10}T000000Z"
        events = [vevent(f"{n}-{i}", f"Talk {i // 2}", stamp=stamp) for i in range(30)]
        events += [vevent("twice", "One"), vevent("twice", "Other"), vevent("", "No UID")]
        events.append(vevent(f"{n}", "Retro", f"LOCATION:{room}"))
        return 200, {}, calendar_text(*events[:: 1 if n % 2 else -1]).encode()

    fetches, room, site.answer = count(), "Here", answer
    assert subscribe(book, site).added == 34
    log = book.log()
    for _ in range(2):
        assert book.sync_calendars()[0].sentences() == ["Work: nothing new."]
    assert book.log() == log
    room = "There"
    assert book.sync_calendars()[0].sentences() == ["Work: 1 updated."]


def test_a_feed_with_an_etag_is_not_downloaded_again(book, site):
    def answer(request):
        if request.get("HTTP_IF_NONE_MATCH") == '"1"':
            return 304, {}, b""
        return 200, {"ETag": '"1"'}, calendar_text(STANDUP).encode()

    site.answer = answer
    subscribe(book, site)
    site.requests.clear()
    assert (book.sync_calendars()[0].error, titles(book)) == (None, ["Standup"])
    assert [each["HTTP_IF_NONE_MATCH"] for each in site.requests] == ['"1"']


@pytest.mark.parametrize(
    ("reply", "words"),
    [
        ((200, {}, b"\n<html><form>Sign in"), "such as a login page"),
        ((200, {}, calendar_text(STANDUP).encode()[:-15]), "not a whole calendar"),
        ((200, {}, b""), "not a whole calendar"),
        ((200, {}, b"\x89PNG\r\n\x1a\n\0"), "not a whole calendar"),
        ((200, {}, calendar_text(*["BEGIN:A"] * 20).encode()), "not a whole calendar"),
        ((200, {}, bytes(10**6 + 1)), "more than the limit of 1 MB"),
        ((200, {}, calendar_text(STANDUP, LUNCH, vevent("c", "C")).encode()), "over 2 events"),
        ((404, {}, SECRET.encode()), "has no calendar at that address (404)"),
        ((500, {}, SECRET.encode()), "busy or failing (500)"),
        ((302, {"Location": f"http://calendar.example/{SECRET}"}, b""), "Plain http"),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_a_failing_feed_removes_nothing_and_stops_no_other(
    book, site, monkeypatch, caplog, reply, words
):
    caplog.set_level(logging.DEBUG)
    monkeypatch.setattr(feed, "SIZE_LIMIT", 10**6)
    monkeypatch.setattr(replies, "EVENT_LIMIT", 2)
    with Site(None) as other:
        serve(site, STANDUP, LUNCH)
        serve(other)
        subscribe(book, site)
        subscribe(book, other, "School")
        site.answer = lambda _: reply
        serve(other, vevent("c", "Concert", start="20270106T190000Z"))
        work, school = book.sync_calendars()
    assert work.error.startswith('The calendar "Work" is not in sync: ')
    assert words in work.error
    assert (school.error, titles(book)) == (None, ["Standup", "Lunch", "Concert"])
    with pytest.raises(Refusal, match='The calendar "New" was not added: ') as caught:
        subscribe(book, site, "New")
    told = [work, book.calendars(), book.log(), caught.value, export(book), caplog.text]
    assert SECRET not in repr(told)


def test_damage_in_one_event_costs_no_other_and_removes_none(book, site):
    serve(site, STANDUP, LUNCH, vevent("c", "Backwards"))
    subscribe(book, site)
    serve(
        site,
        vevent("d", "Unfolded", "DESCRIPTION:one", "two, on a line of its own", "BEGIN:VALARM"),
        vevent("e", "Unended", f"DESCRIPTION:{'x' * 60_000}").removesuffix("\nEND:VEVENT"),
        vevent("a", "Standup", start="soon"),
        vevent("c", "Backwards", "DTEND:20200101T000000Z"),
        vevent("f", "Odd rule", "RRULE:FREQ=FORTNIGHTLY"),
        LUNCH,
    )
    (synced,) = book.sync_calendars()
    assert (synced.error, synced.added, synced.removed, len(synced.notes)) == (None, 3, 0, 3)
    assert (len(titles(book)), book.calendars()[0].left_out) == (6, 3)


def test_an_unreadable_event_under_a_new_uid_stays(book, site):
    serve(site, STANDUP)
    subscribe(book, site)
    for uid, start in [("b", "soon"), ("c", "20270105T100000Z")]:
        serve(site, vevent(uid, "Standup", start=start))
        (synced,) = book.sync_calendars()
        assert (synced.added, synced.removed, titles(book)) == (0, 0, ["Standup"])


def test_an_unreadable_occurrence_leaves_its_series_as_it_was(book, site):
    series = vevent("a", "Standup", "RRULE:FREQ=DAILY;COUNT=2")
    serve(site, series)
    subscribe(book, site)
    serve(site, vevent("a", "Moved", "RECURRENCE-ID:20270105T100000Z", start="soon"), series)
    assert (len(book.sync_calendars()[0].notes), titles(book)) == (1, ["Standup"] * 2)


def test_after_any_changes_the_agenda_is_that_of_a_new_subscriber(laptop, book, site, tmp_path):
    pick = random.Random(18)
    laptop.address = str(tmp_path / "new.db")
    newcomer, events = laptop.open(), []
    for step in range(25):
        uid, title = pick.choice(["a", "b", "c", "", "d\n e"]), pick.choice("XYZ")
        rule = pick.choice(["RRULE:FREQ=DAILY;COUNT=2", "RECURRENCE-ID:20270105T100000", "X-A:b"])
        event = vevent(uid, title, rule, start="20270104T100000")
        events = pick.sample(events, min(len(events), pick.randint(3, 7)))
        events.append(event.removesuffix("\nEND:VEVENT") if step == 9 else event)
        zone = "X-WR-TIMEZONE:Asia/Tokyo" if step > 20 else "X-A:b"
        serve(site, zone, *events, LUNCH)
        assert (book.sync_calendars()[0] if step else subscribe(book, site)).error is None
        subscribe(newcomer, site)
        agendas = (each.agenda("2027-01-01", "2027-03-01") for each in (book, newcomer))
        ours, wanted = ({(e.start, e.title) for e in each} for each in agendas)
        assert ours == wanted
        newcomer.remove_calendar("Work")


def test_a_feed_that_loses_most_of_its_events_waits_for_a_yes(book, site):
    talks = [vevent(n, f"Talk {n}") for n in range(15)]
    serve(site, *talks)
    subscribe(book, site)
    serve(site, *talks[:3])
    for _ in range(2):
        assert (book.sync_calendars()[0].code, len(titles(book))) == (Code.REMOVES_MANY, 15)
    assert book.sync_calendars(yes=True)[0].removed == 12


def test_an_address_without_an_ending_or_with_a_password_is_a_feed_too(book, site):
    def answer(request):
        if request.get("HTTP_AUTHORIZATION") != "Basic bWU6cHc=":
            return 401, {}, b""
        return 200, {}, calendar_text(STANDUP).encode()

    site.answer = answer
    added = book.add_calendar("Work", site.url.replace("//", "//me:pw@") + "/calendar")
    assert (added.calendar.kind, added.added, "@" in added.calendar.host) == ("feed", 1, False)


def test_webcal_is_fetched_over_https_and_outlook_as_it_demands(book, monkeypatch):
    def answer(request):
        asked.add(str(request.url))
        if "Chrome/" not in request.headers["User-Agent"]:
            return httpx2.Response(302, headers={"Location": "/owa/auth/errorfe.aspx"})
        return httpx2.Response(200, text=calendar_text(STANDUP))

    asked = set()
    client = partial(httpx2.Client, transport=httpx2.MockTransport(answer))
    monkeypatch.setattr(httpx2, "Client", client)
    assert book.add_calendar("Work", "WEBCAL://outlook.example/published/2").added == 1
    assert asked == {"https://outlook.example/published/2"}


def test_every_sample_gives_the_occurrences_that_another_library_finds(samples, laptop, site):
    book = laptop.open(zone="UTC")
    files = json.loads((samples / "ical" / "expected.json").read_text("utf-8"))["files"]
    for name, expected in files.items():
        site.answer = lambda _, name=name: (200, {}, (samples / "ical" / name).read_bytes())
        assert subscribe(book, site).notes == [], name
        low, high = expected.get("window", ("2000-01-01", "2001-01-01"))
        found = [each.start.isoformat()[:19] for each in book.agenda(low, high)]
        wanted = [start[:19] for start in expected.get("occurrence_starts", [])]
        assert sorted(start for start in found if low <= start < high) == sorted(wanted), name
        book.remove_calendar("Work")
