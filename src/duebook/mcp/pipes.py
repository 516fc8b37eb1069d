"""The streams that the SDK's stdio transport reads and writes.

Its default streams wait on a worker thread three times a call, and hold a line of any length in
memory. Like them, these move the protocol off descriptors 0 and 1, out of any child's reach.
"""

import asyncio
import json
import os
import re
import threading
from collections.abc import AsyncIterator
from contextlib import suppress
from typing import BinaryIO

from mcp import types

from duebook.book.core.limits import REQUEST_LIMIT, TOO_LARGE
from duebook.mcp.wording import NOTHING_WRITTEN

LINE_LIMIT = 6 * REQUEST_LIMIT
"""JSON's escapes can make a request six times as long on the wire."""
EDGE_BYTES = 500
"""How much of each end of a dropped line is searched for the request's id."""
ID = rb'"id"\s*:\s*(0|[1-9]\d*|"[\w-]*")'
ID_AT_THE_END = ID + rb'(\s*,\s*"jsonrpc"\s*:\s*"2.0")?\s*}\s*$'


class Output:
    """Standard output, written by the event loop itself. Descriptor 1 becomes standard error.

    A client that does not read stops the loop, and so its own calls and heartbeats. A thread still
    reads its requests, so the two cannot wait for each other.
    """

    def __init__(self) -> None:
        self._wire = os.fdopen(os.dup(1), "wb")
        os.dup2(2, 1)

    def send(self, message: str) -> None:
        with suppress(OSError):  # the client is gone, and its input will end too
            self._wire.write(message.encode())
            self._wire.flush()

    async def write(self, message: str) -> None:
        self.send(message)

    async def flush(self) -> None:
        """Each message is flushed as it is written."""


class Input:
    """The lines of standard input, read by one thread. Descriptor 0 becomes the null device."""

    def __init__(self, output: Output) -> None:
        self._wire = os.fdopen(os.dup(0), "rb")
        null = os.open(os.devnull, os.O_RDONLY)
        os.dup2(null, 0)
        os.close(null)
        self._output = output
        self._lines: asyncio.Queue[bytes] = asyncio.Queue()
        threading.Thread(target=self._read, args=[asyncio.get_running_loop()], daemon=True).start()

    async def __aiter__(self) -> AsyncIterator[str]:
        while line := await self._lines.get():
            yield line.decode(errors="replace")

    def _read(self, loop: asyncio.AbstractEventLoop) -> None:
        with suppress(OSError):  # a broken pipe is the end of the input too
            while line := self._wire.readline(LINE_LIMIT):
                if len(line) < LINE_LIMIT:
                    loop.call_soon_threadsafe(self._lines.put_nowait, line)
                else:
                    end = _skip_rest_of_line(self._wire, line[-EDGE_BYTES:])
                    refusal = _too_large(_request_id(line[:EDGE_BYTES], end))
                    loop.call_soon_threadsafe(self._output.send, refusal)
        loop.call_soon_threadsafe(self._lines.put_nowait, b"")


def _too_large(request_id: types.RequestId | None) -> str:
    error = {"code": types.INVALID_REQUEST, "message": f"{TOO_LARGE} {NOTHING_WRITTEN}"}
    return json.dumps({"jsonrpc": "2.0", "id": request_id, "error": error}) + "\n"


def _skip_rest_of_line(source: BinaryIO, end: bytes) -> bytes:
    """Read on from `end` to the line break, and return the line's last bytes."""
    while not end.endswith(b"\n") and (more := source.readline(REQUEST_LIMIT)):
        end = (end + more)[-EDGE_BYTES:]
    return end


def _request_id(start: bytes, end: bytes) -> types.RequestId | None:
    """Find a request's id, which clients put ahead of the parameters or last of all."""
    before_params = start.partition(b'"params"')[0]
    found = re.search(ID, before_params) or re.search(ID_AT_THE_END, end)
    return json.loads(found[1]) if found else None
