"""`duebook mcp`: one client, over standard input and output."""

import logging
import os
import signal
import sys
import threading
import time
from contextlib import closing, suppress
from functools import partial
from pathlib import Path
from typing import Any, cast

import anyio
from anyio import to_thread
from mcp import MCPError, types
from mcp.server.stdio import stdio_server
from mcp.types.version import MODERN_PROTOCOL_VERSIONS

from duebook.background.scheduler import running
from duebook.book.book import Book
from duebook.book.core.sessions import KeepAlive, new_handle, process_name
from duebook.common.caller import STDIO_LEASE, Caller
from duebook.common.errors import Refusal
from duebook.common.repository import Repository, find_repository, folder_of
from duebook.common.text import one_line, shorten
from duebook.mcp.apps import declares_apps
from duebook.mcp.pipes import Input, Output
from duebook.mcp.server import Context, board_in, build_server, client_name, conversation_id
from duebook.settings import Settings

ROOTS_SECONDS = 5
ROOTS_TRIES = 3
"""A client that fails to give its roots this many times in a row is asked no more."""
CLOCK_CHECK_SECONDS = 1
"""How soon a heartbeat follows a sleep, or a change of the clock."""

log = logging.getLogger(__name__)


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
        self._roots_tries_left = 0 if self.project else ROOTS_TRIES
        self._last_roots: tuple[str, ...] = ()
        self._worker = settings.worker
        self._repositories: dict[tuple[str, ...], Repository | None] = {}

    async def identify(
        self, context: Context, params: types.CallToolRequestParams
    ) -> Caller | types.InputRequiredResult:
        if self._worker:
            return self._worker
        roots = await self._roots(context, params)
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
            repository=self._repository(roots),
        )

    def find_person(self, context: Context) -> Caller | None:
        """Nobody watches an agent of `duebook work`, so whatever it declares it has no page."""
        if self._worker or not declares_apps(context.session.client_capabilities):
            return None
        return Caller(client=board_in(self._name or client_name(context)), remote=True)

    def _repository(self, roots: tuple[str, ...]) -> Repository | None:
        found = self._repositories.get(roots)
        # Agents create repositories, add origins and switch branches while the server runs.
        if found is None or found.is_outdated():
            found = next(filter(None, map(find_repository, roots)), None)
            if found is None and not _has_left_for(roots):
                found = find_repository(".")
            self._repositories[roots] = found
        return found

    async def _roots(
        self, context: Context, params: types.CallToolRequestParams
    ) -> tuple[str, ...] | types.InputRequiredResult:
        """Asked for at every call, since a client can move to another folder without a word."""
        capabilities = context.session.client_capabilities
        if not (self._roots_tries_left > 0 and capabilities and capabilities.roots):
            return self._last_roots
        if context.protocol_version in MODERN_PROTOCOL_VERSIONS:
            if params.input_responses is None:
                return types.InputRequiredResult(input_requests={"roots": types.ListRootsRequest()})
            answer = params.input_responses.get("roots")
            roots = answer.roots if isinstance(answer, types.ListRootsResult) else []
            return tuple(str(root.uri) for root in roots)
        try:
            with anyio.fail_after(ROOTS_SECONDS):
                given = await context.session.send_request(types.ListRootsRequest(), _LenientRoots)
            self._last_roots = tuple(str(root.get("uri", "")) for root in given.roots)
            self._roots_tries_left = ROOTS_TRIES
        except (MCPError, TimeoutError, ValueError) as error:
            log.warning("The client did not give its roots (%r).", error)
            self._roots_tries_left -= 1
        return self._last_roots


def _has_left_for(roots: tuple[str, ...]) -> bool:
    """Whether the roots are folders of this machine, none of which holds the working folder."""
    with suppress(OSError, ValueError):
        folders = [Path(folder_of(root)).resolve() for root in roots if root]
        folders = [folder for folder in folders if folder.is_dir()]
        return bool(folders) and not any(map(Path.cwd().is_relative_to, folders))
    return False


class _LenientRoots(types.Result):
    """Clients also send bare paths, which the SDK's own type rejects."""

    roots: list[dict[str, object]]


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


async def _serve(book: Book, settings: Settings, mnemosyne_names: bool) -> None:
    client = StdioClient(settings)
    server = build_server(
        book, client.identify, client.find_person, mnemosyne_names=mnemosyne_names
    )
    with closing(Output()) as output:
        # The transport is declared to take anyio's files, and uses only what these two have.
        transport = stdio_server(cast(Any, Input(output)), cast(Any, output))
        async with transport as streams, anyio.create_task_group() as background:
            background.start_soon(_keep_claims_alive, book, client)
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
