"""Reminders from a real server, as a real notification daemon shows them."""

import json
import signal
import subprocess
from datetime import UTC, datetime, timedelta

import pytest

from tests.support.programs import require
from tests.support.server import Server, until
from tests.support.waiting import eventually

HAS_A_DAEMON = [
    *("dbus-send", "--session", "--print-reply", "--dest=org.freedesktop.DBus", "/"),
    *("org.freedesktop.DBus.NameHasOwner", "string:org.freedesktop.Notifications"),
]
# libfaketime 0.9.10 shifts the monotonic deadline that `time.sleep` gives, which then fails.
SLEEP_BY_SELECT = "import select, time; time.sleep = lambda span: select.select([], [], [], span)"


@pytest.fixture
def notifications(laptop):
    """A screen, a session bus and dunst. Gives a function for the title and body of all shown."""
    for package in ("dbus", "xvfb", "dunst"):
        require(package)

    def first_line(*command):
        process = laptop.spawn(
            *command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True
        )
        laptop.callback(process.wait)
        laptop.callback(process.terminate)  # unlike a kill, this lets it remove its socket
        return process.stdout.readline().strip()

    def output(*command):
        return subprocess.check_output(command, env=laptop.env, text=True)

    def shown():
        output("dunstctl", "close-all")  # which moves them to its history
        (history,) = json.loads(output("dunstctl", "history"))["data"]
        return sorted((each["summary"]["data"], each["body"]["data"]) for each in history)

    laptop.env["DISPLAY"] = ":" + first_line("Xvfb", "-displayfd", 1, "-nolisten", "tcp")
    bus = first_line("dbus-daemon", "--session", "--nofork", "--print-address")
    laptop.env["DBUS_SESSION_BUS_ADDRESS"] = bus
    laptop.spawn("dunst", stderr=subprocess.DEVNULL)
    eventually(lambda: "true" in output(*HAS_A_DAEMON))
    return shown


def add_event(laptop, title, minutes_ahead, lead):
    start = (datetime.now(UTC) + timedelta(minutes=minutes_ahead)).isoformat()
    event = {"title": title, "start": start, "alarm_minutes_before": lead}
    laptop.open(real_time=True).add_events(event)


def test_a_reminder_reaches_the_desktop(laptop, notifications):
    server = Server(laptop)
    add_event(laptop, "Dentiste 牙医 <b>&", minutes_ahead=30, lead=60)
    ((title, body),) = eventually(notifications)
    start = laptop.open(real_time=True).agenda()[0].start
    assert (title, body.endswith(f"{start:%H:%M}")) == ("Dentiste 牙医 <b>&", True)
    assert server.errors == ""


def test_of_two_agents_servers_one_rings_and_one_with_no_desktop_leaves_it(laptop, notifications):
    laptop.agent(env={"DBUS_SESSION_BUS_ADDRESS": "disabled:"}).call("backlog_list")
    add_event(laptop, "First", minutes_ahead=30, lead=60)
    laptop.agent(), laptop.agent()
    eventually(notifications)
    add_event(laptop, "Second", minutes_ahead=30, lead=60)
    eventually(lambda: [title for title, _ in notifications()], ["First", "Second"])
    assert "a test was shown" in laptop.run("doctor", "--send-test")


def test_a_board_with_no_desktop_rings_there_and_leaves_the_inbox_to_others(laptop, notifications):
    server = Server(laptop, env={"DBUS_SESSION_BUS_ADDRESS": "disabled:"})
    person = laptop.open(real_time=True)
    person.update_many(person.add(["Pick"]).ids, {"op": "ask", "text": "Why?"})
    add_event(laptop, "On the board", minutes_ahead=30, lead=60)
    until(server.live(), "reminders", bool)
    laptop.agent()
    eventually(lambda: [title for title, _ in notifications()], ["t1 Pick: Why?"])


def test_each_new_item_of_the_inbox_reaches_the_desktop_once(laptop, notifications):
    servers = [Server(laptop), Server(laptop)]
    agent = laptop.open("a", real_time=True, lease=0.5)
    agent.add(["Pick <b>one", "Draft", "Publish"], review=True)
    agent.update([{"op": "ask", "task": "t1", "text": "gzip or zstd?"}])
    agent.update([{"op": "complete", "task": "t2"}, {"op": "claim", "task": "t3"}])
    expected = [
        ("t1 Pick <b>one: gzip or zstd?", "A question waits for your answer."),
        ("t2 Draft", "This work waits for your review."),
        ("t3 Publish", "Its agent has gone quiet, and its claim has lapsed."),
    ]
    eventually(notifications, expected)
    servers[0].stop()
    servers[0].start()
    person = laptop.open(real_time=True)
    person.update_many(person.add(list("ABCD")).ids, {"op": "ask", "text": "Why?"})
    eventually(notifications, [("A, B, C…", "4 more tasks need you."), *expected])
    assert [server.errors for server in servers] == ["", ""]


def test_a_reminder_that_falls_due_during_sleep_is_missed_and_the_next_one_rings(
    laptop, notifications
):
    require("faketime")
    preloaded = ["faketime", "-m", "-f", "+0", "printenv", "LD_PRELOAD"]
    (offset := laptop.folder / "offset").write_text("+0")
    (laptop.folder / "sitecustomize.py").write_text(SLEEP_BY_SELECT)
    # As in sleep, the wall clock jumps while the monotonic one stands still.
    clock = {
        "LD_PRELOAD": subprocess.check_output(preloaded, text=True).strip(),
        "FAKETIME_TIMESTAMP_FILE": str(offset),
        "PYTHONPATH": str(laptop.folder),
        "FAKETIME_NO_CACHE": "1",
        "FAKETIME_DONT_FAKE_MONOTONIC": "1",
    }
    add_event(laptop, "Before", minutes_ahead=30, lead=60)
    add_event(laptop, "During", minutes_ahead=120, lead=10)
    add_event(laptop, "Much later", minutes_ahead=600, lead=10)
    server = Server(laptop, env=clock)
    events = server.live()

    def ringing(title):
        found = until(events, "reminders", lambda all_: title in (each["title"] for each in all_))
        return {each["title"]: each["missed"] for each in found}

    assert list(ringing("Before")) == ["Before"]
    server.process.send_signal(signal.SIGSTOP)
    (jump := laptop.folder / "jump").write_text("+3h")
    jump.replace(offset)
    server.process.send_signal(signal.SIGCONT)
    assert ringing("During")["During"] is True

    server.call(
        "add-events", events=[{"title": "After", "start": "+2d", "alarm_minutes_before": 4320}]
    )
    assert ringing("After")["After"] is False
    eventually(lambda: [title for title, _ in notifications()], ["After", "Before", "During"])
    assert server.errors == ""
