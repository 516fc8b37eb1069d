from contextlib import ExitStack
from functools import cache

import pytest

from tests.support.caldav import PASSWORD, Server, Wire


@pytest.fixture(scope="session")
def servers(tmp_path_factory):
    with ExitStack() as stack:
        yield cache(lambda kind: stack.enter_context(Server(kind, tmp_path_factory.mktemp(kind))))


@pytest.fixture(params=["radicale", "xandikos"])
def server(request, servers):
    return servers(request.param)


@pytest.fixture
def address(request, server, tmp_path):
    """Each server meets one of the databases, which halves the tests and loses no path."""
    if server.kind == "radicale":
        return str(tmp_path / "books" / "duebook.db")
    return request.getfixturevalue("postgres_book")


@pytest.fixture
def phone(server):
    return server.new_phone()


@pytest.fixture
def wire(server):
    with Wire(server) as between:
        yield between


@pytest.fixture
def connect(wire, phone):
    def connect(book, name="Home", phone=phone, default=True):
        url = wire.url + phone.path
        added = book.add_calendar(name, url, user=phone.user, password=PASSWORD, default=default)
        assert added.error is None
        return added

    return connect


@pytest.fixture
def sync(wire):
    def sync(book, **options):
        """Sync, and check that a second one asks once for each calendar and writes nothing."""
        results = book.sync_calendars(**options)
        assert [each.error for each in results] == [None] * len(results)
        log = book.log()
        wire.methods()
        again = book.sync_calendars(**options)
        assert [each.sentences() for each in again] == [
            [f"{each.calendar.name}: nothing new."] for each in results
        ]
        assert len(wire.methods()) == len(results)
        assert book.log() == log
        return results[0]

    return sync
