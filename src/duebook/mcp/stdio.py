"""`duebook mcp`: one client, over standard input and output."""

import asyncio
import os
import signal
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any, cast

import anyio
from anyio import to_thread
from mcp import types
from mcp.server.stdio import stdio_server

from duebook.background.scheduler import running
from duebook.book.book import Book
from duebook.book.core.processes import process_name
from duebook.book.core.sessions import KeepAlive, new_handle
from duebook.common.caller import STDIO_LEASE, Caller
from duebook.common.errors import Refusal
from duebook.common.text import one_line, shorten
from duebook.mcp.apps import Context, declares_apps
from duebook.mcp.pipes import Input, Output
from duebook.mcp.roots import Roots
from duebook.mcp.server import board_in, build_server, client_name, conversation_id, provide_threads
from duebook.mcp.tool import Reply
from duebook.mcp.warm_up import open_book
from duebook.settings import Settings

CLOCK_CHECK_SECONDS = 1
"""How soon a heartbeat follows a sleep, or a change of the clock."""
WARM_UP_SECONDS = 0.25
"""How long the start waits for a book that is slow to open."""


class StdioClient:
    """What this process knows of the client that started it."""

    def __init__(self, settings: Settings) -> None:
        project = settings.get("project")
        # Cursor sometimes leaves ${workspaceFolder} as it is.
        self.project = None if project and project.startswith("${") else project
        self._name = shorten(one_line(settings.get("client") or ""), 40)
        self.lease = settings.lease(STDIO_LEASE)
        self.process = process_name(os.getpid())
        self.session = new_handle()
        self.has_called = False
        self._roots = Roots(are_wanted=not self.project)
        self._worker = settings.worker

    async def identify(
        self, context: Context, params: types.CallToolRequestParams
    ) -> Caller | types.InputRequiredResult:
        if self._worker:
            return self._worker
        roots = await self._roots.ask(context, params)
        if isinstance(roots, types.InputRequiredResult):
            return roots
        self.has_called = True
        return Caller(
            client=self._name or client_name(context),
            agent=True,
            session=conversation_id(context) or self.session,
            process=self.process,
            lease=self.lease,
            project=self.project,
            repository=self._roots.repository(roots),
        )

    def newcomer(self) -> Caller:
        """A caller like the first, in a session that the book has never heard of."""
        return Caller(
            client="duebook",
            agent=True,
            session=new_handle(),
            project=self.project,
            repository=self._roots.repository(()),
        )

    def find_person(self, context: Context) -> Caller | None:
        """Nobody watches an agent of `duebook work`, so whatever it declares it has no page."""
        if self._worker or not declares_apps(context.session.client_capabilities):
            return None
        return Caller(client=board_in(self._name or client_name(context)), remote=True)


async def _keep_claims_alive(book: Book, client: StdioClient) -> None:
    caller = Caller(client="duebook", agent=True, process=client.process)
    interval = client.lease / 3
    due_from = time.time()  # not the monotonic clock, which may stand still during sleep
    while True:
        await anyio.sleep(min(interval, CLOCK_CHECK_SECONDS))
        if abs(time.time() - due_from) < interval:
            continue
        due_from = time.time()
        if client.has_called:
            with suppress(Refusal):  # the next renewal tries again
                await to_thread.run_sync(book.run, KeepAlive(), caller, abandon_on_cancel=True)


async def _run_call(book: Book, call: Callable[[], Reply]) -> Reply:
    """A thread costs about as much as a short call, so only one that has to wait is given one."""
    return call() if book.is_free() else await asyncio.to_thread(call)


async def _serve(book: Book, settings: Settings, mnemosyne_names: bool) -> None:
    provide_threads()
    client = StdioClient(settings)
    server = build_server(
        book,
        client.identify,
        client.find_person,
        mnemosyne_names=mnemosyne_names,
        run_call=partial(_run_call, book),
    )
    output = Output()
    # The transport is declared to take anyio's files, and uses only what these two have.
    transport = stdio_server(cast(Any, Input(output)), cast(Any, output))
    async with transport as streams, anyio.create_task_group() as background:
        background.start_soon(_keep_claims_alive, book, client)
        with anyio.move_on_after(WARM_UP_SECONDS):
            await asyncio.to_thread(open_book, book, client.newcomer())
        await server.run(*streams, server.create_initialization_options())
        background.cancel_scope.cancel()


def serve(book: Book, settings: Settings, *, mnemosyne_names: bool) -> None:
    """Serve until the client closes standard input, or sends a signal."""
    if settings.worker:  # `duebook work` runs the jobs, and would end any that began here
        anyio.run(partial(_serve, book, settings, mnemosyne_names))
        return
    with running(book, settings) as scheduler:

        def stop(number: int) -> None:
            scheduler.finish()
            os._exit(128 + number)  # a graceful exit would wait on standard input for ever

        def on_signal(number: int, _: object) -> None:
            # On a thread, since the signal may have come in the middle of a call or of the exit.
            threading.Thread(target=stop, args=[number]).start()

        signal.signal(signal.SIGINT, on_signal)
        signal.signal(signal.SIGTERM, on_signal)
        if sys.platform != "win32" and signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:
            signal.signal(signal.SIGHUP, on_signal)  # the terminal was closed, with no nohup
        anyio.run(partial(_serve, book, settings, mnemosyne_names))
