"""Calendars through the command line, the tools, an app and the API, with real servers."""

import json

import pytest

from duebook.book.auth.tokens import AddToken
from duebook.calendars.accounts import account_file
from duebook.common.caller import SCOPES
from duebook.settings import Settings
from duebook.web.calendars import REQUESTS
from tests.support import caldav
from tests.support.app import App
from tests.support.caldav import PASSWORD, calendar_text, vevent
from tests.support.server import Server
from tests.support.web_servers import Site

WINDOW = ("--from", "2031-05-05", "--to", "2031-05-06")
PLANNING = vevent("planning", "Planning", "DURATION:PT1H", start="20310505T080000Z")


@pytest.fixture(scope="module")
def radicale(tmp_path_factory):
    with caldav.Server("radicale", tmp_path_factory.mktemp("radicale")) as server:
        yield server


@pytest.fixture
def feed():
    with Site(lambda _: (200, {}, calendar_text(PLANNING).encode())) as site:
        site.address = f"{site.url}/private-token/basic.ics"
        yield site


def test_a_subscription_is_added_hidden_and_removed(laptop, feed):
    assert "No calendars" in laptop.run("calendars")
    said = laptop.run("calendars", "add", "Work", feed.address, "--color", "teal")
    assert "Work: 1 added." in said
    (listed,) = laptop.json("calendars")
    assert listed | {"kind": "feed", "color": "#14b8a6", "state": "ok", "events": 1} == listed
    assert 'Planning  (in "Work", read-only)' in laptop.run("agenda", *WINDOW)
    refused = laptop.run("agenda", "edit", "e1", "--title", "Mine", status=1)
    assert 'Change it in the calendar "Work" at 127.0.0.1' in refused

    laptop.run("calendars", "edit", "Work", "--hide")
    hidden = laptop.run("agenda", *WINDOW)
    assert "Planning" not in hidden
    assert "Not shown: 1 event of hidden calendars" in hidden
    assert laptop.json("agenda", *WINDOW, "--hidden")[0]["read_only"] == "subscription"

    said += laptop.run("export") + laptop.run("log", "--json") + json.dumps(listed)
    said += laptop.run("calendars", "remove", "Work")
    assert laptop.open().events() == []
    said += laptop.run("undo") + laptop.run("calendars")
    assert "To connect it: duebook calendars add Work URL" in said
    assert "private-token" not in said
    laptop.run("calendars", "add", "Work", feed.address)
    assert [(each.events, each.connected) for each in laptop.open().calendars()] == [(1, True)]


def test_undoing_the_adding_of_a_calendar_forgets_its_address_at_each_door(laptop, feed):
    book, server = laptop.open(real_time=True), Server(laptop)
    for undo in (lambda: laptop.run("undo"), book.undo, lambda: server.call("undo")):
        kept = account_file(
            Settings(home=laptop.env["DUEBOOK_HOME"]),
            book.add_calendar("Work", feed.address).calendar.uid,
        )
        assert kept.exists()
        undo()
        assert (kept.exists(), book.events(), book.calendars()) == (False, [], [])


def test_every_reader_is_told_of_a_failing_calendar_and_keeps_its_events(laptop, feed):
    book = laptop.open(real_time=True)
    book.add_calendar("Work", feed.address)
    agent = laptop.agent()
    assert "not be" not in agent.call("agenda_list")
    feed.answer = lambda _: (200, {}, b"<html>Sign in</html>")
    assert '"Work"' in laptop.run("calendars", "sync", status=1)
    listing = agent.call("agenda_list")
    assert "[e1] Planning" in listing
    empty = agent.call("agenda_list", **{"from": "2031-06-01"})
    for told in (listing, empty, laptop.run("agenda"), laptop.run("prime")):
        assert "is failing, and was last refreshed on" in told
        assert told.count("The calendar") == 1
        assert "Time that looks free may not be" in told
        assert "private-token" not in told
    assert 'FAIL  Calendar "Work": 1 event. It is failing' in laptop.run("doctor", status=1)


def test_an_agent_is_told_of_a_calendar_with_events_that_cannot_be_read(laptop, feed):
    text = calendar_text(vevent("odd", "Weekly call", "RRULE:FREQ=FORTNIGHTLY"))
    feed.answer = lambda _: (200, {}, text.encode())
    laptop.open(real_time=True).add_calendar("Work", feed.address)
    told = laptop.agent().call("agenda_list", **{"from": "2031-06-01"})
    assert told.startswith('Some events of "Work" could not be read in full')


def test_each_door_files_in_the_default_calendar_and_removal_keeps_what_is_unsent(laptop, radicale):
    phone, book = radicale.new_phone(), laptop.open(real_time=True)
    phone.put("a.ics", vevent("a", "Dinner", "ATTENDEE:mailto:guest@example.com"))
    adding = ("calendars", "add", "Home", f"http://127.0.0.1:{radicale.port}", "--user", phone.user)
    assert "Set DUEBOOK_CALENDAR_PASSWORD" in laptop.run(*adding, status=1)
    laptop.run(*adding, "--default", env={"DUEBOOK_CALENDAR_PASSWORD": PASSWORD})
    assert "duebook calendars sync" in laptop.run("agenda", "add", "Typed", "2031-05-05")
    laptop.run("agenda", "add", "Private", "2031-05-05", "--calendar", "none")

    server = Server(laptop)
    agent, app = server.agent(), App(server).allowed()
    assert 'in "Home"' in agent.call("agenda_add", events=[{"title": "Filed", "start": "+1d"}])
    app.call("agenda.add", events=[{"title": "From an app", "start": "2031-05-05T10:00"}])
    assert "has attendees" in agent.refused("agenda_remove", event_ids=["e1"])
    (outcome,) = app.call("agenda.apply", ops=[{"op": "remove", "event": "e1"}])["results"]
    assert outcome["error"] == "READ_ONLY"
    server.call("calendars/sync")
    assert phone.titles() == ["Dinner", "Filed", "From an app", "Typed"]

    server.stop()
    book.update_events({"event_id": "e2", "title": "Retyped"})
    book.add_events({"title": "Unsent", "start": "2031-05-05"})
    assert "not having been sent: e2, e6." in laptop.run("calendars", "remove", "Home")
    left = {(each.title, each.calendar) for each in book.events(include_past=True)}
    assert left == {("Retyped", None), ("Private", None), ("Unsent", None)}
    assert phone.titles() == ["Dinner", "Filed", "From an app", "Typed"]


def test_an_undo_reaches_the_server_and_that_of_a_calendar_deletes_nothing_there(laptop, radicale):
    home, book = radicale.new_phone(), laptop.open(real_time=True)
    club = home.another("Club")
    home.put("a.ics", vevent("a", "Dentist"))

    def connect(name):
        url = f"http://127.0.0.1:{radicale.port}"
        book.add_calendar(name, url, user=home.user, password=PASSWORD)

    def on_the_server():
        assert [each.error for each in book.sync_calendars() if each.error] == []
        return home.titles(), club.titles()

    connect("Home")
    connect("Club")
    book.update_events({"event_id": "e1", "title": "Moved", "calendar": "Club"})
    assert on_the_server() == ([], ["Moved"])
    book.undo()
    assert on_the_server() == (["Dentist"], [])
    book.remove_calendar("Home")
    book.undo()
    connect("Home")
    assert (on_the_server(), len(book.agenda("2027-01-04"))) == ((["Dentist"], []), 1)
    book.undo(1)
    assert (on_the_server(), book.agenda("2027-01-04")) == ((["Dentist"], []), [])


def test_only_the_owner_reaches_the_boards_routes(laptop, feed):
    book, server = laptop.open(real_time=True), Server(laptop)
    token = book.call(AddToken, name="team", scopes=list(SCOPES), personal=True).token
    arguments = {
        "calendars/add": {"name": "Work", "url": feed.address},
        "calendars/remove": {"calendar": "Work", "request_id": "once"},
    }
    names = [*REQUESTS, "calendars/remove", "calendars/remove"]  # as after a lost reply
    for name in names:
        assert server.post(name, token, **arguments.get(name, {})).json()["code"] == "SCOPE_DENIED"
    assert feed.requests == []
    for name in names:
        assert "private-token" not in json.dumps(server.call(name, **arguments.get(name, {})))
    assert list((laptop.home / "duebook" / "passwords").iterdir()) == []
