"""Which servers of this book are running."""

import os

from duebook.book.core import processes
from duebook.book.core.command import Command, Result, Write
from duebook.book.core.records import Presence, Session
from duebook.book.core.tables import table_of
from duebook.book.core.transaction import Transaction
from duebook.common.caller import OWNER

LEASE_SECONDS = 180
NEEDED = (
    "A reminder needs a running server to ring on the desktop: `duebook serve`, or an agent's "
    "`duebook mcp` while it lasts. {} can keep one running with `duebook serve --at-login`."
)
NEEDED_BY_CALENDAR = (
    "This reaches your calendar when a duebook server next runs, or with `duebook calendars sync`."
)


class Server(Presence, frozen=True):
    """A running `duebook serve`, whose liveness is checked like a session's.

    `client` holds its URL, and `name` the name of its database.
    """

    table = "servers"
    noun = "server"


def running(tx: Transaction) -> list[Server]:
    # A live process is not enough: a copied book still lists the server of the original.
    within_lease = tx.find(Server, "abs(seen_at - ?) < lease ORDER BY id", tx.now)
    return [server for server in within_lease if processes.process_state(server) != "ended"]


class Announce(Write[Result]):
    """Sent by a server when it starts, and again well within its lease."""

    url: str

    def apply(self, tx: Transaction) -> Result:
        process = processes.process_name(os.getpid())
        known = tx.first(Server, "process = ?", process)
        server_id = known.id if known else tx.new_id(Session)
        tx.db.run("DELETE FROM servers WHERE id = ? OR abs(seen_at - ?) > lease", server_id, tx.now)
        server = Server(
            id=server_id,
            who=OWNER,
            name=tx.db.name,
            client=self.url,
            process=process,
            lease=LEASE_SECONDS * 1000,
            seen_at=tx.now,
            called_at=tx.now,
        )
        table_of(Server).insert(tx.db, [server])
        return Result()


class LocalServers(Result):
    urls: dict[int, str]
    """By process id."""


class ListLocalServers(Command[LocalServers]):
    def apply(self, tx: Transaction) -> LocalServers:
        urls: dict[int, str] = {}
        for server in running(tx):
            pid = processes.local_pid(server)
            if pid and server.name == tx.db.name:
                urls[pid] = server.client
        return LocalServers(urls)
