"""Live updates and reminders, from real servers."""

import subprocess
from datetime import UTC, datetime, timedelta
from queue import Queue
from typing import Annotated

import pytest
from anyio.from_thread import start_blocking_portal
from dbus_fast.aio import MessageBus
from dbus_fast.annotations import DBusDict, DBusInt32, DBusSignature, DBusStr, DBusUInt32
from dbus_fast.service import ServiceInterface, method

from duebook.book.book import Book
from tests.support.machine import Machine
from tests.support.postgres import Postgres
from tests.support.programs import require
from tests.support.server import Server, until

DBusStrings = Annotated[list[str], DBusSignature("as")]


def test_a_write_by_any_process_is_announced(machine):
    server, other = Server(machine), Server(machine)
    events = server.live()
    assert until(events, "revision") == {"revision": 0}
    machine.run("add", "Water the plants")
    assert until(events, "revision") == {"revision": 1}
    other.agent().call("backlog_add", tasks=["Feed the cat"])
    assert until(events, "revision") == {"revision": 2}
    server.call("add", tasks=["Post the letter"])
    assert until(events, "revision") == {"revision": 3}


def test_a_commit_is_signalled_and_silence_is_not(machine, book):
    watch = book.watch(0.05)
    book.add("Before")
    assert next(watch)
    assert not all(next(watch) for _ in range(200))
    machine.open().add("After")
    assert any(next(watch) for _ in range(200))


def test_another_book_in_the_same_database_wakes_nobody(tmp_path, postgres):
    with Machine(tmp_path, postgres.new_book()) as machine, Book(postgres.new_book()) as other:
        watch = other.watch(0.05)
        assert next(watch)
        machine.open().add("Elsewhere")
        assert not next(watch)


@pytest.mark.usefixtures("postgres")
def test_a_server_outlives_a_restart_of_postgres(tmp_path):
    with Postgres() as database, Machine(tmp_path, database.address) as machine:
        server = Server(machine)
        database.stop()
        reply = server.post("add", tasks=["Refused"])
        assert (reply.status_code, reply.json()["code"]) == (503, "STORAGE")
        assert server.http.get(f"{server.url}/healthz").status_code == 503
        unknown = server.post("tasks", "not-a-token")
        assert (unknown.status_code, "127.0.0.1" in unknown.text) == (503, False)
        database.start()
        events = server.live()
        assert until(events, "revision") == {"revision": 0}
        machine.run("add", "Kept")
        assert until(events, "revision") == {"revision": 1}


class Desktop(ServiceInterface):
    """A notification service, on a message bus of the test's own."""

    def __init__(self):
        super().__init__("org.freedesktop.Notifications")
        self.shown = Queue()

    @method(name="GetServerInformation")
    def describe(self) -> Annotated[list[str], DBusSignature("ssss")]:
        return ["test", "test", "1", "1.2"]

    @method(name="GetCapabilities")
    def capabilities(self) -> DBusStrings:
        return []

    @method(name="Notify")
    def notify(
        self,
        app: DBusStr,
        replaces: DBusUInt32,
        icon: DBusStr,
        title: DBusStr,
        body: DBusStr,
        actions: DBusStrings,
        hints: DBusDict,
        timeout: DBusInt32,
    ) -> DBusUInt32:
        self.shown.put((title, body))
        return 1

    async def offer(self, address):
        bus = await MessageBus(address).connect()
        bus.export("/org/freedesktop/Notifications", self)
        await bus.request_name(self.name)
        return bus.disconnect


@pytest.fixture
def desktop(machine):
    require("dbus")
    command = ["dbus-daemon", "--session", "--nofork", "--print-address"]
    bus = machine.spawn(*command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True)
    machine.env["DBUS_SESSION_BUS_ADDRESS"] = address = bus.stdout.readline().strip()
    service, portal = Desktop(), machine.enter_context(start_blocking_portal())
    machine.callback(portal.call, portal.call(service.offer, address))
    return service.shown


def add_event(book, title, minutes_ahead):
    start = (datetime.now(UTC) + timedelta(minutes=minutes_ahead)).isoformat()
    book.add_events([{"title": title, "start": start, "alarm_minutes_before": 60}])


def test_a_reminder_rings_once_however_many_servers_run(machine, desktop):
    book = machine.open(real_time=True)
    add_event(book, "Dentist", minutes_ahead=30)
    one = Server(machine)
    (missed,) = until(one.live(), "reminders", bool)
    assert (missed["id"], missed["title"], missed["missed"]) == ("e1", "Dentist", True)
    title, body = desktop.get()
    assert (title, body.split()[0]) == ("Dentist", "Missed:")

    two = Server(machine)
    events = two.live()
    assert until(events, "reminders") == [missed]
    one.call("reminders/snooze", key=missed["key"], minutes=0.03)
    (again,) = until(events, "reminders", lambda found: found and found != [missed])
    assert (again["key"], again["missed"]) == (missed["key"], False)
    assert desktop.get()[0] == "Dentist"
    one.call("reminders/dismiss", key=missed["key"])
    assert until(events, "reminders") == []

    add_event(book, "<b>Retro</b>", minutes_ahead=45)
    assert [reminder["missed"] for reminder in until(events, "reminders")] == [False]
    assert desktop.get()[0] == "<b>Retro</b>"  # so neither of the others came twice
    assert one.errors == two.errors == ""


def test_setting_a_reminder_says_when_no_server_would_ring_it(laptop):
    agent = laptop.agent()
    event = {"title": "Retro", "start": "+1d", "alarm_minutes_before": 5}
    task = {"text": "Post the letter", "due": "+1d", "alarm_minutes_before": 0}
    assert "server" not in agent.call("backlog_add", tasks=[{"text": "No alarm", "due": "+1d"}])
    assert "needs a running server" in agent.call("agenda_add", events=[event])
    assert "The person can keep one running" in agent.call("backlog_add", tasks=[task])
    server = Server(laptop)
    assert "server" not in agent.call("agenda_add", events=[event])
    server.stop()
    assert "You can keep one running" in laptop.run("agenda", "add", "Retro", "+1d", "--remind", 5)
