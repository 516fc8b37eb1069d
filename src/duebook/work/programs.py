"""A run's programs: their logs, their time limits, and finding those of a run that was killed."""

import os
import re
import shutil
import sys
import time
from collections import deque
from collections.abc import Callable, Generator, Sequence
from contextlib import contextmanager, suppress
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryFile
from threading import Thread
from typing import IO, NamedTuple

from msgspec import DecodeError, json

from duebook.common.errors import Code, Refusal
from duebook.common.processes import Identity, Program, end_processes
from duebook.common.text import paragraphs
from duebook.git.program import OF_ONE_REPOSITORY

POLL_SECONDS = 0.1
OUTPUT_LIMIT = 100 * 10**6
"""In bytes, for one run of one program."""
LINE_LIMIT = 4 * 10**6
OWN_SECRET = re.compile(r"DUEBOOK_\w*(TOKEN|PASSWORD|KEY|NOTIFY_URL)")
TAIL_LINES, TAIL_CHARACTERS = 60, 4000


class Ending(NamedTuple):
    status: int | None
    """None if it was ended from here."""
    tail: str
    """The end of its output, safe to show."""
    cause: str
    """How it ended, to follow its name in a sentence."""


class Output:
    """Follows what a program adds to its log, a line at a time."""

    def __init__(self, file: IO[bytes], on_line: Callable[[str], object]) -> None:
        self._file, self._on_line = file, on_line
        self._start = file.seek(0, os.SEEK_END)
        self._unfinished = b""
        self._last: deque[str] = deque(maxlen=TAIL_LINES)

    @property
    def size(self) -> int:
        return os.fstat(self._file.fileno()).st_size - self._start

    def follow(self) -> bool:
        """Gives whether there may be more."""
        added = self._file.read(2**20)
        *lines, rest = (self._unfinished + added).split(b"\n")
        self._unfinished = rest[-LINE_LIMIT:]
        for line in lines:
            self._take(line)
        return bool(added)

    def finish(self) -> str:
        while self.size <= OUTPUT_LIMIT and self.follow():
            pass
        self._take(self._unfinished)
        return paragraphs("\n".join(self._last)[-TAIL_CHARACTERS:], "output")

    def _take(self, line: bytes) -> None:
        text = line.decode(errors="replace")
        self._last.append(text[-TAIL_CHARACTERS:])
        self._on_line(text)


class Programs:
    def __init__(self, folder: Path, git: Identity) -> None:
        self.folder = folder
        """For files that last as long as the run."""
        self._git = git
        """Marks the run's own calls of git."""
        self.env = {
            name: value
            for name, value in os.environ.items()
            if not (name in OF_ONE_REPOSITORY or OWN_SECRET.fullmatch(name))
        }

    @contextmanager
    def alone(self) -> Generator[None]:
        """Keep out a second run on this list, and end whatever a killed one has left running."""
        self.folder.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with self.folder.with_suffix(".lock").open("ab") as lock:
            try:
                _lock(lock.fileno())
            except OSError:
                message = "Another `duebook work` is running on this list. Wait for it, or stop it."
                raise Refusal(Code.HELD, message) from None
            for path in self.folder.glob("*.process"):
                with suppress(DecodeError, IndexError):
                    end_processes(json.decode(path.read_bytes().split()[-1], type=Identity))
            shutil.rmtree(self.folder, ignore_errors=True)
            self.folder.mkdir(mode=0o700, exist_ok=True)
            self._record(self._git)
            try:
                yield
            finally:
                shutil.rmtree(self.folder, ignore_errors=True)

    def _record(self, identity: Identity) -> Path:
        path = self.folder / f"{identity.mark}.process"
        with path.open("ab") as file:
            file.write(json.encode(identity) + b"\n")
        return path

    def run(
        self,
        command: Sequence[str] | str,
        folder: Path,
        log: Path,
        *,
        heading: str,
        seconds: float,
        goes_on: Callable[[], bool],
        env: dict[str, str] | None = None,
        stdin: str = "",
        on_line: Callable[[str], object] = len,
    ) -> Ending:
        """However this ends, no descendant is left. `goes_on` is asked ten times a second.

        The program writes straight to the log: a pipe would block it, or break, once this process
        is killed.
        """
        log.parent.mkdir(mode=0o700, exist_ok=True)
        identity = Identity()
        record = self._record(identity)
        with (
            log.open("ab", buffering=0) as writer,
            log.open("rb") as reader,
            TemporaryFile() as given,
        ):
            writer.write(f"\n--- {datetime.now():%Y-%m-%d %H:%M:%S} {heading}\n".encode())
            given.write(stdin.encode())
            given.seek(0)
            output = Output(reader, on_line)
            variables = {**self.env, "PWD": str(folder), **(env or {})}
            streams = {"stdin": given, "stdout": writer, "stderr": writer}
            with Program(
                command, cwd=folder, env=variables, identity=identity, **streams
            ) as program:
                self._record(program.identify())
                cause = _wait(program, output, seconds, goes_on)
            record.unlink()
            status = None if cause else program.process.returncode
            return Ending(status, output.finish(), cause or f"exited with status {status}")


def _wait(program: Program, output: Output, seconds: float, goes_on: Callable[[], bool]) -> str:
    """Gives why it has to be ended. Empty if it has exited."""
    deadline = time.monotonic() + seconds
    waiter = Thread(target=program.process.wait, daemon=True)  # a wait with a limit would poll
    waiter.start()
    while True:
        waiter.join(POLL_SECONDS)
        if not waiter.is_alive():
            return ""
        output.follow()
        if output.size > OUTPUT_LIMIT:
            return f"printed more than {OUTPUT_LIMIT // 10**6} MB"
        if time.monotonic() > deadline:
            return "ran out of time"
        if not goes_on():
            return "was ended"


def _lock(descriptor: int) -> None:
    """The system lets go of it when this process ends, in whatever way."""
    if sys.platform == "win32":
        import msvcrt

        msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
    else:
        import fcntl

        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
