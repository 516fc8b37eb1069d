"""A relay to a test's PostgreSQL, which counts the round trips of each hold on the write lock."""

import asyncio
from contextlib import contextmanager

from anyio.from_thread import start_blocking_portal


@contextmanager
def counted_book(postgres):
    """Gives a new book's address, and a list that gains a count with each write's last trip."""
    holds = []

    async def relay(from_client, to_client):
        from_server, to_server = await asyncio.open_connection("127.0.0.1", postgres.port)
        trips, is_asked = 0, False

        async def ask():
            nonlocal is_asked
            while data := await from_client.read(65536):
                is_asked = True
                to_server.write(data)
            to_server.close()

        async def answer():
            nonlocal trips, is_asked
            while data := await from_server.read(65536):
                if b"LOCK TABLE\0" in data:
                    trips = 1
                elif trips and is_asked:
                    trips += 1
                is_asked = False
                if trips and (b"COMMIT\0" in data or b"ROLLBACK\0" in data):
                    holds.append(trips)
                    trips = 0
                to_client.write(data)
            to_client.close()

        await asyncio.gather(ask(), answer(), return_exceptions=True)

    with start_blocking_portal() as portal:
        between = portal.call(asyncio.start_server, relay, "127.0.0.1", 0)
        port = between.sockets[0].getsockname()[1]
        try:
            yield postgres.new_book().replace(f":{postgres.port}/", f":{port}/"), holds
        finally:
            portal.call(between.close)
