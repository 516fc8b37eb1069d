"""Has duebook's libraries loaded, and forks a real process for each `duebook` command.

`forking.py` starts it, with a socket as its standard input, and sends the requests.
"""

import atexit
import gc
import json
import os
import runpy
import socket
import sys
import threading
import time
from importlib import import_module
from pathlib import Path

LARGEST_REQUEST = 100_000
LOADED = "api book mcp web formats sync git calendars store notifications background"
"""The packages to load. `clients` is not among them, since it reads the environment as it loads."""
LIBRARIES = (
    *("click", "platformdirs", "psutil", "tomlkit", "tomllib", "tzlocal"),
    *("anyio._backends._asyncio", "uvicorn.lifespan.on", "uvicorn.protocols.http.auto"),
    *("uvicorn.protocols.websockets.auto", "duebook.cli.app", "duebook.cli.common", "pkgutil"),
)


def load():
    source = Path(import_module("duebook").__file__).parent
    for package in LOADED.split():
        import_module(f"duebook.{package}")
        for path in sorted((source / package).rglob("[!_]*.py")):
            import_module(".".join(path.relative_to(source.parent).with_suffix("").parts))
    for library in LIBRARIES:
        import_module(library)
    assert "duebook.clients.table" not in sys.modules
    gc.freeze()


def serve():
    """Returns only in a new process, with what that is to be."""
    with socket.socket(fileno=os.dup(0)) as tests:
        while True:
            request, streams, _, _ = socket.recv_fds(tests, LARGEST_REQUEST, 3)
            if not request:
                sys.exit()
            # Forked twice, so that the new process is an orphan for the tests to adopt.
            between = os.fork()
            if not between:
                if not (pid := os.fork()):
                    return json.loads(request), streams
                tests.send(str(pid).encode())
                os._exit(0)
            os.waitpid(between, 0)
            tests.send(b"adopted")
            for stream in streams:
                os.close(stream)


def become(request, streams):
    for number, stream in enumerate(streams):
        os.dup2(stream, number)
        os.close(stream)
    sys.stdin = sys.__stdin__ = os.fdopen(0, closefd=False)
    sys.stdout = sys.__stdout__ = os.fdopen(1, "w", closefd=False)
    sys.stderr = sys.__stderr__ = os.fdopen(2, "w", 1, errors="backslashreplace", closefd=False)
    if request["new_session"]:
        os.setsid()
    os.chdir(request["cwd"])
    os.environ.clear()
    os.environ.update(request["env"])
    time.tzset()
    sys.argv = request["args"]


def run():
    """As Python runs a script, but without freeing each object at the end, which is slow."""
    status = 0
    try:
        runpy.run_path(sys.argv[0], run_name="__main__")
    except SystemExit as stop:
        status = stop.code or 0
    if not isinstance(status, int):
        print(status, file=sys.stderr)
        status = 1
    threading._shutdown()
    atexit._run_exitfuncs()
    sys.stdout.flush()
    sys.stderr.flush()
    os._exit(status)


if __name__ == "__main__":
    load()
    become(*serve())
    run()
