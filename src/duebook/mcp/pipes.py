"""Standard input and output, as the SDK's stdio transport reads and writes them."""

import asyncio
import os
import re
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any

import anyio
from mcp import types

from duebook.book.core.tables import to_json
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

    def post(self, message: str) -> None:
        self._writer.submit(self._send, message)

    async def write(self, b: Any) -> int:
        self.post(b)
        return len(b)

    async def flush(self) -> None:
        """Each message is flushed as it is written."""

    def close(self) -> None:
        self._writer.shutdown()

    def _send(self, message: str) -> None:
        self._wire.write(message.encode())
        self._wire.flush()


class Input(anyio.AsyncFile[str]):
    """Standard input, read by one thread. The SDK's own holds a line of any length in memory."""

    def __init__(self, output: Output) -> None:
        self._wire = os.fdopen(os.dup(0), encoding="utf-8", errors="replace")
        self._output = output
        self._lines: asyncio.Queue[str] = asyncio.Queue()
        threading.Thread(target=self._read, args=[asyncio.get_running_loop()], daemon=True).start()

    async def readline(self) -> str:
        return await self._lines.get()

    def _read(self, loop: asyncio.AbstractEventLoop) -> None:
        with suppress(OSError):  # a broken pipe is the end of the input too
            while line := self._wire.readline(LINE_LIMIT):
                if len(line) < LINE_LIMIT:
                    loop.call_soon_threadsafe(self._lines.put_nowait, line)
                else:
                    self._output.post(self._refusal(line))
        loop.call_soon_threadsafe(self._lines.put_nowait, "")

    def _refusal(self, line: str) -> str:
        """Skip the rest of a line that is too long, and give the error that answers it."""
        # Clients put the id ahead of the parameters, or last of all.
        found = re.search(ID, line[:500].partition('"params"')[0])
        while not line.endswith("\n") and (more := self._wire.readline(LINE_LIMIT)):
            line = line[-500:] + more
        found = found or re.search(rf'{ID}(\s*,\s*"jsonrpc"\s*:\s*"2.0")?\s*}}\s*$', line[-500:])
        error = {"code": types.INVALID_REQUEST, "message": f"{TOO_LARGE} {NOTHING_WRITTEN}"}
        request = found[1] if found else "null"
        return f'{{"jsonrpc":"2.0","id":{request},"error":{to_json(error)}}}\n'
