"""A filter in front of standard input, since the SDK would hold a line of any length in memory."""

import json
import os
import re
from collections.abc import Callable
from contextlib import suppress
from typing import BinaryIO

from mcp import types

from duebook.mcp.tools import REQUEST_LIMIT

LINE_LIMIT = 6 * REQUEST_LIMIT
"""JSON's escapes can make a request six times as long on the wire."""
EDGE_BYTES = 500
"""How much of each end of a dropped line is searched for the request's id."""
ID = rb'"id"\s*:\s*(0|[1-9]\d*|"[\w-]*")'
ID_AT_THE_END = ID + rb'(\s*,\s*"jsonrpc"\s*:\s*"2.0")?\s*}\s*$'


class LineLimit:
    """Puts a pipe on descriptor 0. `forward` fills it from the real standard input."""

    def __init__(self) -> None:
        self._source = os.fdopen(os.dup(0), "rb")
        read_end, write_end = os.pipe()
        os.dup2(read_end, 0)
        os.close(read_end)
        self._pipe = os.fdopen(write_end, "wb")

    def forward(self, refuse: Callable[[types.RequestId | None], None]) -> None:
        """Copy lines until the input ends. One over the limit is dropped, and its id refused."""
        with suppress(OSError), self._pipe:  # a broken pipe is the end of the input too
            while line := self._source.readline(LINE_LIMIT):
                if len(line) < LINE_LIMIT:
                    self._pipe.write(line)
                    self._pipe.flush()
                else:
                    end = _skip_rest_of_line(self._source, line[-EDGE_BYTES:])
                    refuse(_request_id(line[:EDGE_BYTES], end))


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
