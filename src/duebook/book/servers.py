"""Which servers are running. Each keeps a session, as an agent does, but in nobody's name."""

import os

from duebook.book import sessions
from duebook.book.caller import Caller
from duebook.book.command import Command, Result, Write
from duebook.book.records import Session
from duebook.book.tables import table_of
from duebook.book.work import Work

NOBODY = ""
LEASE_SECONDS = 180
NEEDED = (
    "A reminder needs a running server to ring, and none is running: "
    "start one with `duebook serve` or `duebook open`."
)


def as_server(url: str) -> Caller:
    """This process, as the server at `url`."""
    process = sessions.process_name(os.getpid())
    return Caller(
        client=url, who=NOBODY, agent=True, session=process, process=process, lease=LEASE_SECONDS
    )


def running(work: Work) -> list[Session]:
    known = work.find(Session, "who = ? ORDER BY id", NOBODY)
    return [server for server in known if not sessions.has_departed(work, server)]


class Announce(Write[Result]):
    """Sent by a server when it starts, and again well within its lease."""

    def apply(self, work: Work) -> Result:
        sessions.own(work)
        alive = running(work)
        gone = [it for it in work.find(Session, "who = ?", NOBODY) if it not in alive]
        table_of(Session).delete(work.db, gone)
        return Result()


class LocalServers(Result):
    urls: dict[int, str]
    """By process id."""


class FindLocalServers(Command[LocalServers]):
    def apply(self, work: Work) -> LocalServers:
        urls: dict[int, str] = {}
        for server in running(work):
            pid = int(server.name.rpartition(":")[2])
            if server.name == sessions.process_name(pid):
                urls[pid] = server.client
        return LocalServers(urls)
