"""Which servers of this book are running."""

import os

from duebook.book.core import sessions
from duebook.book.core.command import Command, Result, Write
from duebook.book.core.records import Session
from duebook.book.core.tables import table_of
from duebook.book.core.transaction import Transaction
from duebook.common.caller import OWNER

LEASE_SECONDS = 180
NEEDED = (
    "A reminder needs a running server to ring, and none is running: "
    "start one with `duebook serve` or `duebook open`."
)


class Server(Session, frozen=True):
    """It is there or gone as a session is. `client` is its URL, and `name` its database's."""

    table = "servers"


def running(tx: Transaction) -> list[Server]:
    # Not by its process alone: in a copy of the book, that would be the original's server.
    heard = tx.find(Server, "seen_at + lease > ? ORDER BY id", tx.now)
    return [server for server in heard if not sessions.has_departed(tx, server)]


class Announce(Write[Result]):
    """Sent by a server when it starts, and again well within its lease."""

    url: str

    def apply(self, tx: Transaction) -> Result:
        process, lease = sessions.process_name(os.getpid()), LEASE_SECONDS * 1000
        known = tx.first(Server, "process = ?", process)
        number = known.id if known else tx.new_id(Session)
        tx.db.run("DELETE FROM servers WHERE id = ? OR seen_at + lease < ?", number, tx.now)
        itself = Server(number, OWNER, tx.db.name, self.url, process, lease, tx.now, tx.now)
        table_of(Server).insert(tx.db, [itself])
        return Result()


class LocalServers(Result):
    urls: dict[int, str]
    """By process id."""


class ListLocalServers(Command[LocalServers]):
    def apply(self, tx: Transaction) -> LocalServers:
        urls: dict[int, str] = {}
        for server in running(tx):
            if (pid := sessions.local_pid(server)) and server.name == tx.db.name:
                urls[pid] = server.client
        return LocalServers(urls)
