"""From the address that a person has to one calendar."""

from functools import partial
from pathlib import Path

import httpx2
import pytest

from duebook import Code, Refusal
from duebook.calendars.discovery import may_follow
from tests.support.caldav import PASSWORD, vevent
from tests.support.web_servers import Site

on_radicale = pytest.mark.parametrize("server", ["radicale"], indirect=True)


def refusal_of(book, *arguments, **options):
    with pytest.raises(Refusal) as caught:
        book.add_calendar(*arguments, **options)
    assert book.calendars() == []
    return caught.value


def test_any_address_of_the_account_leads_to_the_calendar_with_the_name(book, server, wire):
    phone = server.new_phone("Famille élargie")
    phone.another("Other")
    phone.put("a.ics", vevent("a", "A"))
    home = phone.path.rstrip("/").rpartition("/")[0]
    for path in ("", "/.well-known/caldav", f"/{home.split('/')[1]}", home, phone.path[:-1]):
        login = {"user": phone.user, "password": PASSWORD}
        added = book.add_calendar("famille Élargie", wire.url + path, **login)
        assert (added.calendar.kind, added.calendar.read_only, added.added) == ("caldav", False, 1)
        book.remove_calendar(added.calendar.name)


@on_radicale
def test_the_only_calendar_for_events_needs_no_name_and_several_are_listed(book, wire, phone):
    login = {"user": phone.user, "password": PASSWORD}
    phone.another("Chores", "VTODO")
    book.add_calendar("Mine", wire.url, **login)
    with pytest.raises(Refusal, match='here already, as "Mine"'):
        book.add_calendar("Twice", wire.url, **login)
    work = phone.another("Work")
    with pytest.raises(Refusal, match="Another calendar has that name"):
        book.add_calendar("Mine", wire.url + work.path, **login)
    book.remove_calendar("Mine")
    refusal = refusal_of(book, "Mine", wire.url, **login)
    assert (refusal.code, sorted(refusal.details["names"])) == (
        Code.WHICH_CALENDAR,
        ["Home", "Work"],
    )
    mistyped = f"{wire.url}{phone.path[:-2]}/"
    assert refusal_of(book, "Home", mistyped, **login).code == Code.NOT_A_CALENDAR


@on_radicale
def test_a_server_whose_front_page_is_a_web_site_is_found_by_well_known(book, wire, phone):
    def answer(method, body, send):
        path = wire.requests[-1]["PATH_INFO"]
        if path == "/.well-known/caldav":
            return 301, {"Location": f"/{phone.user}/"}, b""
        return (405, {}, b"<html>") if path == "/" else send()

    wire.meddle = answer
    assert book.add_calendar("Home", wire.url, user=phone.user, password=PASSWORD).error is None


@on_radicale
def test_a_wrong_password_is_tried_once_and_nothing_is_kept(machine, book, wire, phone):
    refusal = refusal_of(book, "Home", wire.url + phone.path, user=phone.user, password="guess")
    assert str(refusal).startswith('The calendar "Home" was not added: 127.0.0.1')
    assert (refusal.code, len(wire.methods())) == (Code.WRONG_PASSWORD, 1)
    assert "--user" in str(refusal_of(book, "Home", wire.url + phone.path))
    assert not Path(machine.env["DUEBOOK_HOME"], "passwords").exists()


@on_radicale
def test_the_password_follows_no_redirect_to_another_host(book, wire, phone):
    with Site(lambda _: (301, {"Location": wire.url + phone.path}, b"")) as site:
        refusal = refusal_of(book, "Home", site.url, user=phone.user, password=PASSWORD)
    assert (refusal.code, wire.requests) == (Code.REDIRECTED, [])


@on_radicale
def test_a_calendar_that_may_only_be_read_is_never_written(book, wire, phone, connect):
    def without_writing(method, body, send):
        status, headers, reply = send()
        return status, headers, reply.replace(b"<write", b"<no-write").replace(b"<all", b"<no")

    phone.put("a.ics", vevent("a", "A"))
    wire.meddle = without_writing
    assert connect(book, default=False).calendar.read_only
    assert book.remove_events("e1").outcomes[0].code == Code.READ_ONLY
    wire.meddle = lambda method, body, send: send()
    connect(book)
    assert book.remove_events("e1").applied
    assert (book.sync_calendars()[0].sent, phone.titles()) == (1, [])


@on_radicale
@pytest.mark.parametrize("host", ["p42-caldav.cloud.example", "cloud.other.example"])
def test_calendars_may_be_on_another_host_of_the_same_domain(
    book, server, phone, monkeypatch, host
):
    def answer(request):
        hosts.add(request.url.host)
        sent = (request.method, request.url.path, request.content, dict(request.headers))
        status, headers, body = server.send(*sent[:3], sent[3] | {"accept-encoding": "identity"})
        home = b"calendar-home-set><href>"
        body = body.replace(home, home + f"https://{host}:443".encode())
        return httpx2.Response(status, headers=headers, content=body)

    hosts = set()
    client = partial(httpx2.Client, transport=httpx2.MockTransport(answer))
    monkeypatch.setattr(httpx2, "Client", client)
    arguments = ("Home", "caldav.cloud.example")
    login = {"user": phone.user, "password": PASSWORD}
    if host.startswith("p42"):
        added = book.add_calendar(*arguments, **login)
        assert (added.error, added.calendar.host) == (None, host)
    else:
        assert refusal_of(book, *arguments, **login).code == Code.REDIRECTED
        assert hosts == {"caldav.cloud.example"}


@pytest.mark.parametrize(
    ("given", "other"),
    [
        ("https://example.com", "https://another-example.com"),
        ("https://example.co.uk", "https://another.co.uk"),
        ("https://192.0.2.1", "https://10.0.2.1"),
        ("https://dav.example.com", "http://dav.example.com"),
    ],
)
def test_a_host_that_only_looks_related_gets_no_password(given, other):
    assert not may_follow(httpx2.URL(given), httpx2.URL(other))
