"""`duebook mcp`: one client, over standard input and output."""

import logging
import os
import signal
import threading
import time
from contextlib import closing, suppress
from functools import partial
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
from duebook.common.repository import Repository, find_repository
from duebook.mcp.pipes import Input, Output
from duebook.mcp.server import Context, build_server, client_name, conversation_id
from duebook.settings import Settings

ROOTS_SECONDS = 5
CLOCK_CHECK_SECONDS = 1
"""How soon a heartbeat follows a sleep, or a change of the clock."""

log = logging.getLogger(__name__)


class StdioClient:
    """What this process knows of the client that started it."""

    def __init__(self, settings: Settings) -> None:
        project = settings.get("project")
        # Cursor sometimes leaves ${workspaceFolder} as it is.
        self.project = None if project and project.startswith("${") else project
        self.lease = settings.lease(STDIO_LEASE)
        self.process = process_name(os.getpid())
        self.session = new_handle()
        self.has_called = False
        self._roots: list[str] | None = [] if self.project else None
        self._repositories: dict[tuple[str, ...], Repository | None] = {}
        self._asking = anyio.Lock()

    async def identify(
        self, context: Context, params: types.CallToolRequestParams
    ) -> Caller | types.InputRequiredResult:
        if self._roots is None and (question := await self._learn_roots(context, params)):
            return question
        self.has_called = True
        return Caller(
            client=client_name(context),
            agent=True,
            session=conversation_id(context) or self.session,
            process=self.process,
            lease=self.lease,
            project=self.project,
            repository=self._repository(),
        )

    def _repository(self) -> Repository | None:
        folders = (*(self._roots or []), ".")
        found = self._repositories.get(folders)
        # Agents create repositories, add origins and switch branches while the server runs.
        if found is None or found.is_outdated():
            found = self._repositories[folders] = next(
                filter(None, map(find_repository, folders)), None
            )
        return found

    async def _learn_roots(
        self, context: Context, params: types.CallToolRequestParams
    ) -> types.InputRequiredResult | None:
        capabilities = context.session.client_capabilities
        if capabilities is None or capabilities.roots is None:
            return None
        if context.protocol_version not in MODERN_PROTOCOL_VERSIONS:
            async with self._asking:
                if self._roots is None:
                    self._roots = await _ask_for_roots(context)
        elif params.input_responses is not None:
            self._roots = _folders(params.input_responses.get("roots"))
        elif self._repository() is None:
            # Asking costs the client a second call, so ask only outside a repository.
            return types.InputRequiredResult(input_requests={"roots": types.ListRootsRequest()})
        return None


def _folders(answer: object) -> list[str]:
    if not isinstance(answer, types.ListRootsResult):
        return []
    return [str(root.uri) for root in answer.roots]


async def _ask_for_roots(context: Context) -> list[str]:
    try:
        with anyio.fail_after(ROOTS_SECONDS):
            answer = await context.session.send_request(types.ListRootsRequest(), _LenientRoots)
    except (MCPError, TimeoutError, ValueError) as error:
        log.warning("The client did not give its roots (%r); using the working folder.", error)
        return []
    return [str(root.get("uri", "")) for root in answer.roots]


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
    server = build_server(book, client.identify, mnemosyne_names=mnemosyne_names)
    with closing(Output()) as output:
        # The transport is declared to take anyio's files, and uses only what these two have.
        transport = stdio_server(cast(Any, Input(output)), cast(Any, output))
        async with transport as streams, anyio.create_task_group() as background:
            background.start_soon(_keep_claims_alive, book, client)
            await server.run(*streams, server.create_initialization_options())
            background.cancel_scope.cancel()


def serve(book: Book, settings: Settings, *, mnemosyne_names: bool) -> None:
    """Serve until the client closes standard input, or sends a signal."""
    with running(book, settings) as scheduler:

        def stop(number: int) -> None:
            scheduler.finish()
            os._exit(128 + number)  # a graceful exit would wait on standard input for ever

        def on_signal(number: int, _: object) -> None:
            # On a thread, since the signal may have come in the middle of a call or of the exit.
            threading.Thread(target=stop, args=[number]).start()

        signal.signal(signal.SIGINT, on_signal)
        signal.signal(signal.SIGTERM, on_signal)
        anyio.run(partial(_serve, book, settings, mnemosyne_names))
