"""Standard input and output, as the SDK's stdio transport reads and writes them."""

import os
import re
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import anyio
from anyio import to_thread
from mcp import types

from duebook.book.tables import to_json
from duebook.mcp.tools import REQUEST_LIMIT, TOO_LARGE
from duebook.mcp.wording import NOTHING_WRITTEN

LINE_LIMIT = 6 * REQUEST_LIMIT
"""JSON's escapes can make a request six times as long on the wire."""
ID = r'"id"\s*:\s*(\d+|"[\w-]*")'


class Output(anyio.AsyncFile[str]):
    """Standard output, written from a queue. The SDK's own waits on a thread twice a reply."""

    def __init__(self) -> None:
        self._wire = os.fdopen(os.dup(1), "wb")
        os.dup2(2, 1)  # so that nothing else can print on the wire
        self._writer = ThreadPoolExecutor(1)

    async def write(self, b: Any) -> int:
        self._writer.submit(self._send, b)
        return len(b)

    async def flush(self) -> None:
        """Each message is flushed as it is written."""

    def close(self) -> None:
        self._writer.shutdown()

    def _send(self, message: str) -> None:
        self._wire.write(message.encode())
        self._wire.flush()


class Input(anyio.AsyncFile[str]):
    """Standard input. The SDK's own holds a line of any length in memory, several times over."""

    def __init__(self, output: Output) -> None:
        self._wire = os.fdopen(os.dup(0), encoding="utf-8", errors="replace")
        self._output = output

    async def readline(self) -> str:
        while len(line := await to_thread.run_sync(self._wire.readline, LINE_LIMIT)) == LINE_LIMIT:
            ending = await to_thread.run_sync(self._skip_rest, line)
            # Clients put the id ahead of the parameters, or last of all.
            found = re.search(ID, line[:500].partition('"params"')[0])
            found = found or re.search(rf'{ID}(\s*,\s*"jsonrpc"\s*:\s*"2.0")?\s*}}\s*$', ending)
            error = {"code": types.INVALID_REQUEST, "message": f"{TOO_LARGE} {NOTHING_WRITTEN}"}
            request = found[1] if found else "null"
            await self._output.write(
                f'{{"jsonrpc":"2.0","id":{request},"error":{to_json(error)}}}\n'
            )
        return line

    def _skip_rest(self, line: str) -> str:
        """Read on to the end of a line, and give its last few characters."""
        while not line.endswith("\n") and (more := self._wire.readline(LINE_LIMIT)):
            line = line[-500:] + more
        return line[-500:]
