"""Starting `duebook` by a fork, which spares each command and server the loading of libraries.

Each is still a child of the tests with its own environment, folder and streams. The executable
itself starts in tests with the `cold_start` fixture, in all with `COLD_START=1`, when a shell or
another program starts it, and whenever a fork would differ.
"""

import ctypes
import inspect
import json
import os
import socket
import subprocess
import sys
from contextlib import ExitStack, contextmanager
from pathlib import Path
from threading import Lock
from unittest.mock import patch

import psutil

from tests.support.fork_server import LARGEST_REQUEST
from tests.support.machine import DUEBOOK
from tests.support.waiting import eventually

READ_AT_START = ("PYTHON", "LD_", "LC_", "LANG")
"""How the variables begin that Python or the linker reads before any program runs."""
SERVER_ENV = {"LANG": "C.UTF-8"}
PR_SET_CHILD_SUBREAPER, PR_GET_CHILD_SUBREAPER = 36, 37

_execute_child = subprocess.Popen._execute_child
_parameters = inspect.signature(_execute_child)


@contextmanager
def _adopting_orphans():
    prctl, before = ctypes.CDLL(None).prctl, ctypes.c_int()
    prctl(PR_GET_CHILD_SUBREAPER, ctypes.byref(before), 0, 0, 0)
    prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    try:
        yield
    finally:
        prctl(PR_SET_CHILD_SUBREAPER, before, 0, 0, 0)


class Forks(ExitStack):
    """While it is entered and `is_on`, every `Popen` of `duebook` in this process is a fork."""

    def __init__(self):
        super().__init__()
        self.is_on = not os.environ.get("COLD_START")
        self._server = None
        self._one_at_a_time = Lock()
        self._started = []

    def __enter__(self):
        def execute_child(*arguments):
            self._start(*arguments)

        if sys.platform == "linux":
            self.enter_context(patch.object(subprocess.Popen, "_execute_child", execute_child))
        return self

    def running(self, **variables):
        """The `duebook` processes that were started with these variables, and have not ended.

        The system cannot tell, since it shows a fork with its parent's arguments and variables.
        """
        found = [each for each, env in self._started if variables.items() <= env.items()]
        return [each for each in found if is_alive(each)]

    def kill(self, **variables):
        found = self.running(**variables)
        assert found
        for process in found:
            process.kill()
        eventually(lambda: not any(map(is_alive, found)))

    def _start(self, popen, *arguments):
        asked = _parameters.bind(popen, *arguments).arguments
        if not isinstance(asked["args"], list | tuple) or asked["args"][0] != DUEBOOK:
            _execute_child(popen, *arguments)
            return
        env = dict(os.environ if asked["env"] is None else asked["env"])
        request = {
            "args": list(map(os.fsdecode, asked["args"])),
            "cwd": str(Path(asked["cwd"] or ".").absolute()),
            "env": {name: os.fsdecode(value) for name, value in env.items()},
            "new_session": asked["start_new_session"],
        }
        message = json.dumps(request).encode()
        if self.is_on and len(message) <= LARGEST_REQUEST and _is_plain(asked, env):
            self._fork(popen, message, asked)
        else:
            _execute_child(popen, *arguments)
        self._started.append((psutil.Process(popen.pid), env))

    def _fork(self, popen, message, asked):
        theirs = (asked["p2cread"], asked["c2pwrite"], asked["errwrite"])
        streams = [number if given == -1 else given for number, given in enumerate(theirs)]
        with self._one_at_a_time, _adopting_orphans():
            self._server = self._server or self._start_server()
            socket.send_fds(self._server, [message], streams)
            popen.pid = int(self._server.recv(100))
            assert self._server.recv(100) == b"adopted"
        popen._child_created = True
        pipes = ("p2cread", "p2cwrite", "c2pread", "c2pwrite", "errread", "errwrite")
        popen._close_pipe_fds(*(asked[name] for name in pipes))

    def _start_server(self):
        ours, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        command = [sys.executable, "-P", Path(__file__).with_name("fork_server.py")]
        with theirs:
            server = subprocess.Popen(command, env=SERVER_ENV, stdin=theirs)
        self.callback(server.wait)
        return self.enter_context(ours)


def _is_plain(asked, env):
    read_at_start = {name: value for name, value in env.items() if name.startswith(READ_AT_START)}
    return (
        read_at_start == SERVER_ENV
        and not any(asked[name] for name in ("preexec_fn", "pass_fds", "shell", "executable"))
        and asked["uid"] is None
        and asked["umask"] == asked["process_group"] == -1
    )


def is_alive(process):
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
