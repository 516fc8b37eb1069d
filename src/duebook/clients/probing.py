"""Starting duebook the way a client would, to see what happens."""

import json
import os
import subprocess
import threading
from collections.abc import Generator
from contextlib import contextmanager, suppress
from importlib.metadata import version
from typing import IO, Any, cast

from duebook.clients.entries import Launch
from duebook.common.errors import Code, Refusal
from duebook.common.text import one_line, shorten

TIMEOUT_SECONDS = 60
# The few variables that even the strictest client passes to a server.
INHERITED_VARIABLES = (
    "PATH",
    "HOME",
    "USERPROFILE",
    "SYSTEMROOT",
    "APPDATA",
    "LOCALAPPDATA",
    "TEMP",
)


def book_opened_by(launch: Launch) -> str:
    """The fingerprint of the book that a client's entry opens."""
    start = launch.command[: launch.command.index("mcp")]
    with _started([*start, "doctor", "--fingerprint"], launch.env) as (_, output):
        return next(output).strip()


def round_trip(launch: Launch) -> int:
    """Start the server, read the backlog through it, and give the number of its tools."""
    with _started(launch.command, launch.env) as (requests, replies):

        def send(method: str, **fields: Any) -> None:
            print(json.dumps({"jsonrpc": "2.0", "method": method, **fields}), file=requests)
            requests.flush()

        def ask(method: str, **params: Any) -> Any:
            send(method, id=method, params=params)
            return json.loads(next(replies))["result"]

        info = {"name": "duebook doctor", "version": version("duebook")}
        ask("initialize", protocolVersion="2025-11-25", capabilities={}, clientInfo=info)
        send("notifications/initialized")
        tools = ask("tools/list")["tools"]
        reply = ask("tools/call", name="backlog_list", arguments={"limit": 1})
    if reply.get("isError"):
        raise Refusal(Code.NO_ANSWER, reply["content"][0]["text"])
    return len(tools)


@contextmanager
def _started(command: list[str], env: dict[str, str]) -> Generator[tuple[IO[str], IO[str]]]:
    env = {name: os.environ[name] for name in INHERITED_VARIABLES if name in os.environ} | env
    pipe = subprocess.PIPE
    try:
        process = subprocess.Popen(
            command, env=env, stdin=pipe, stdout=pipe, stderr=pipe, encoding="utf-8"
        )
    except OSError as error:
        raise Refusal(Code.NO_ANSWER, f"{command[0]} does not start ({error.strerror}).") from error
    watchdog = threading.Timer(TIMEOUT_SECONDS, process.kill)
    watchdog.start()
    try:
        with suppress(StopIteration, BrokenPipeError, ValueError, KeyError):
            yield cast(IO[str], process.stdin), cast(IO[str], process.stdout)
            return
    finally:
        error_output = shorten(one_line(process.communicate()[1]), 300)
        watchdog.cancel()
    raise Refusal(Code.NO_ANSWER, error_output or f"{command[0]} gave no answer.")
