"""A plugin that ends all that a test run started, and removes its files, however the run ends.

The run's processes are known by the value of a resource limit that Linux no longer enforces. Unlike
a variable or a process group, a limit stays with a daemon, another user and an emptied environment.
"""

import os
import re
import select
import shutil
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

import psutil

MEMORY = Path("/dev/shm")
DISK = Path("/var/tmp")
ROOM_NEEDED = 2 * 2**30
GRACE_SECONDS = 1


def pytest_configure(config):
    if sys.platform == "linux":
        is_worker = hasattr(config, "workerinput")
        _watch_this_process(*([os.getppid()] if is_worker else []))


def _watch_this_process(*others):
    """Clean up when this process ends, or one of `others`. Its temporary files go in one folder."""
    in_memory = "TMPDIR" not in os.environ and _memory_will_do()
    folder = tempfile.mkdtemp(prefix="duebook-", dir=MEMORY if in_memory else None)
    Path(folder).chmod(0o711)  # PostgreSQL may run as another user
    os.environ["TMPDIR"] = tempfile.tempdir = folder
    mark = int.from_bytes(os.urandom(7))
    watched = [os.pidfd_open(pid) for pid in (os.getpid(), *others)]
    _set_mark(psutil.RLIM_INFINITY)  # so that no other watchdog ends this one
    command = [sys.executable, "-P", __file__, folder, *map(str, [mark, *watched])]
    quiet = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
    # The shell ends at once, which leaves the watchdog outside this process's tree.
    detached = ["/bin/sh", "-c", '"$@" &', "sh", *command]
    subprocess.run(detached, pass_fds=watched, start_new_session=True, check=True, **quiet)
    _set_mark(mark)


def folder_on_disk():
    """For the few files that must not be in memory."""
    (folder := DISK / Path(tempfile.gettempdir()).name).mkdir(exist_ok=True)
    return folder


def _memory_will_do():
    if not os.access(MEMORY, os.W_OK):
        return False
    runs_scripts = not os.statvfs(MEMORY).f_flag & os.ST_NOEXEC
    return runs_scripts and shutil.disk_usage(MEMORY).free > ROOM_NEEDED


def _set_mark(mark):
    psutil.Process().rlimit(psutil.RLIMIT_LOCKS, (mark, psutil.RLIM_INFINITY))


def _marked(mark):
    """The living processes with that mark."""
    for process in psutil.process_iter():
        with suppress(OSError, psutil.Error):
            limits = Path(f"/proc/{process.pid}/limits").read_text()
            if re.search(f"file locks +{mark} ", limits) and process.status() != "zombie":
                yield process


def _end_all(mark):
    send = psutil.Process.terminate  # first, so that servers remove their sockets and locks
    while found := list(_marked(mark)):
        for process in found:
            with suppress(psutil.Error):
                send(process)
        psutil.wait_procs(found, timeout=GRACE_SECONDS)
        send = psutil.Process.kill


if __name__ == "__main__":
    folder, mark, *watched = sys.argv[1:]
    select.select(list(map(int, watched)), [], [])
    _end_all(mark)
    for each in (DISK / Path(folder).name, folder):
        shutil.rmtree(each, ignore_errors=True)
