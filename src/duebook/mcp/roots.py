"""The folders in which a client over stdio works, and the repository that they point to."""

import logging
from contextlib import suppress
from pathlib import Path

import anyio
from mcp import MCPError, types
from mcp.types.version import MODERN_PROTOCOL_VERSIONS

from duebook.common.repository import Repository, find_repository, folder_of
from duebook.mcp.apps import Context

ROOTS_SECONDS = 5
ROOTS_TRIES = 3
"""A client that fails to give its roots this many times in a row is asked no more."""

log = logging.getLogger(__name__)


class LenientRoots(types.Result):
    """Clients also send bare paths, which the SDK's own type rejects."""

    roots: list[dict[str, object]]


class Roots:
    def __init__(self, *, are_wanted: bool) -> None:
        self._tries_left = ROOTS_TRIES if are_wanted else 0
        self._last: tuple[str, ...] = ()
        self._repositories: dict[tuple[str, ...], Repository | None] = {}

    async def ask(
        self, context: Context, params: types.CallToolRequestParams
    ) -> tuple[str, ...] | types.InputRequiredResult:
        """At every call: Claude Code declares `listChanged`, yet says nothing after a `/cd`."""
        capabilities = context.session.client_capabilities
        if not (self._tries_left > 0 and capabilities and capabilities.roots):
            return self._last
        if context.protocol_version in MODERN_PROTOCOL_VERSIONS:
            if params.input_responses is None:
                return types.InputRequiredResult(input_requests={"roots": types.ListRootsRequest()})
            answer = params.input_responses.get("roots")
            roots = answer.roots if isinstance(answer, types.ListRootsResult) else []
            return tuple(str(root.uri) for root in roots)
        try:
            with anyio.fail_after(ROOTS_SECONDS):
                given = await context.session.send_request(types.ListRootsRequest(), LenientRoots)
            self._last = tuple(str(root.get("uri", "")) for root in given.roots)
            self._tries_left = ROOTS_TRIES
        except (MCPError, TimeoutError, ValueError) as error:
            log.warning("The client did not give its roots (%r).", error)
            self._tries_left -= 1
        return self._last

    def repository(self, roots: tuple[str, ...]) -> Repository | None:
        found = self._repositories.get(roots)
        # Agents create repositories, add origins and switch branches while the server runs.
        if found is None or found.is_outdated():
            found = next(filter(None, map(find_repository, roots)), None)
            if found is None and not _has_left_for(roots):
                found = find_repository(".")
            self._repositories[roots] = found
        return found


def _has_left_for(roots: tuple[str, ...]) -> bool:
    """Whether the roots are folders of this machine, none of which holds the working folder."""
    with suppress(OSError, ValueError):
        folders = [Path(folder_of(root)).resolve() for root in roots if root]
        folders = [folder for folder in folders if folder.is_dir()]
        return bool(folders) and not any(map(Path.cwd().is_relative_to, folders))
    return False
