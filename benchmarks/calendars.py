"""Sync 5,000 events with real CalDAV servers and with a feed, and count requests and writes."""

import statistics
import tempfile
import time
from datetime import datetime, timedelta
from pathlib import Path

from dulwich import porcelain

from benchmarks.harness import print_table, scratch_machine
from tests.support.caldav import PASSWORD, Server, Wire, calendar_text, vevent
from tests.support.web_servers import Site

EVENTS = 5_000
REPEATS = 3
HEADING = ["Sync", "Total, ms", "Of that the server's", "Requests", "Writes there", "Revisions"]


def event(number, title="Call", stamp="20270101T000000Z"):
    start = datetime(2027, 1, 4) + timedelta(hours=3 * number)
    lines = ["DURATION:PT1H", "LOCATION:Room 4", "DESCRIPTION:Bring the figures."]
    if number % 20 == 0:
        lines.append("RRULE:FREQ=WEEKLY;COUNT=10")
    return vevent(
        f"event-{number}", f"{title} {number}", *lines, start=f"{start:%Y%m%dT%H%M%SZ}", stamp=stamp
    )


class Meter:
    """Times the syncs of one book with one site."""

    def __init__(self, book, site):
        self.book, self.site, self.served = book, site, 0.0
        answer = site.answer

        def timed(request):
            began = time.perf_counter()
            reply = answer(request)
            self.served += time.perf_counter() - began
            return reply

        site.answer = timed

    def row(self, name, expected, change=lambda _: None, sync=None):
        totals, served = [], []
        for number in range(1 if sync else REPEATS):
            change(number)
            before = len(self.book.log(limit=100))
            self.site.requests, self.served, began = [], 0.0, time.perf_counter()
            result = sync() if sync else self.book.sync_calendars()[0]
            totals.append((time.perf_counter() - began) * 1000)
            served.append(self.served * 1000)
            if result.sentences() != [f"Home: {expected}."]:
                raise RuntimeError(result.sentences())
        methods = [request["REQUEST_METHOD"] for request in self.site.requests]
        writes = sum(method in ("PUT", "DELETE") for method in methods)
        revisions = len(self.book.log(limit=100)) - before
        return [name, *map(statistics.median, (totals, served)), len(methods), writes, revisions]


def fill(server, phone):
    """Straight into its folder, since 5,000 uploads would take minutes."""
    root = server.folder / "collection-root" if server.kind == "radicale" else server.folder
    folder = root / phone.path.strip("/")
    for number in range(EVENTS):
        (folder / f"{number}.ics").write_bytes(calendar_text(event(number)).encode())
    if server.kind == "xandikos":
        porcelain.add(folder)
        porcelain.commit(
            folder, "Fill", author=b"a <a@example.com>", committer=b"a <a@example.com>"
        )
    phone.texts()  # so that it has read them once


def caldav_rows(kind):
    with (
        tempfile.TemporaryDirectory() as folder,
        Server(kind, Path(folder)) as server,
        Wire(server) as wire,
        scratch_machine() as machine,
    ):
        phone, book = server.new_phone(), machine.open(real_time=True)
        fill(server, phone)
        meter, name = Meter(book, wire), kind.title()
        login = {"user": phone.user, "password": PASSWORD}
        yield meter.row(
            f"{name}: the first",
            f"{EVENTS:,} added",
            sync=lambda: book.add_calendar("Home", wire.url + phone.path, **login),
        )
        yield meter.row(f"{name}: nothing new", "nothing new")
        yield meter.row(
            f"{name}: one change there",
            "1 updated",
            lambda n: phone.put(f"{n}.ics", event(n, "Moved")),
        )
        yield meter.row(
            f"{name}: one change here",
            "1 sent",
            lambda n: book.update_events({"event_id": f"e{n + 100}", "title": "Renamed"}),
        )


def feed_rows():
    def publish(changed, stamp):
        events = (event(n, "Moved" if n < changed else "Call", stamp) for n in range(EVENTS))
        body[:] = calendar_text(*events).encode()

    body = bytearray()
    with Site(lambda _: (200, {}, bytes(body))) as site, scratch_machine() as machine:
        book = machine.open(real_time=True)
        meter = Meter(book, site)
        publish(0, "20270101T000000Z")
        yield meter.row(
            "Feed: the first",
            f"{EVENTS:,} added",
            sync=lambda: book.add_calendar("Home", f"{site.url}/basic.ics"),
        )
        yield meter.row(
            "Feed: only new stamps", "nothing new", lambda n: publish(0, f"2027020{n + 1}T000000Z")
        )
        yield meter.row(
            "Feed: one change", "1 updated", lambda n: publish(n + 1, f"2027030{n + 1}T000000Z")
        )


if __name__ == "__main__":
    print_table(HEADING, [*caldav_rows("radicale"), *caldav_rows("xandikos"), *feed_rows()])
