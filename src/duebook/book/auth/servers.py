"""Which servers of this book are running."""

import os

from duebook.book.core import sessions
from duebook.book.core.command import Command, Result, Write
from duebook.book.core.records import Session
from duebook.book.core.tables import table_of
from duebook.book.core.transaction import Work
from duebook.common.caller import OWNER

LEASE_SECONDS = 180
NEEDED = (
    "A reminder needs a running server to ring, and none is running: "
    "start one with `duebook serve` or `duebook open`."
)


class Server(Session, frozen=True):
    """It is there or gone as a session is. `client` is its URL, and `name` its database's."""

    table = "servers"


def running(work: Work) -> list[Server]:
    # Not by its process alone: in a copy of the book, that would be the original's server.
    heard = work.find(Server, "seen_at + lease > ? ORDER BY id", work.now)
    return [server for server in heard if not sessions.has_departed(work, server)]


class Announce(Write[Result]):
    """Sent by a server when it starts, and again well within its lease."""

    url: str

    def apply(self, work: Work) -> Result:
        process, lease = sessions.process_name(os.getpid()), LEASE_SECONDS * 1000
        known = work.first(Server, "process = ?", process)
        number = known.id if known else work.new_id(Session)
        work.db.run("DELETE FROM servers WHERE id = ? OR seen_at + lease < ?", number, work.now)
        itself = Server(number, OWNER, work.db.name, self.url, process, lease, work.now, work.now)
        table_of(Server).insert(work.db, [itself])
        return Result()


class LocalServers(Result):
    urls: dict[int, str]
    """By process id."""


class FindLocalServers(Command[LocalServers]):
    def apply(self, work: Work) -> LocalServers:
        urls: dict[int, str] = {}
        for server in running(work):
            if (pid := sessions.local_pid(server)) and server.name == work.db.name:
                urls[pid] = server.client
        return LocalServers(urls)
