"""A connection that notices when its file is replaced, and leaves the file whole when idle."""

import os
import time
from collections.abc import Generator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from threading import RLock, Thread
from typing import Any

import apsw

from duebook.store.backup_folder import BackupFolder
from duebook.store.base import BUSY_SECONDS
from duebook.store.sqlite_log import WriteAheadLog

IDLE_SECONDS = 1.0
"""How long after the last write the log is checkpointed."""
STILL_SECONDS = 0.1
"""How long a replaced file must stay unchanged for its copying to count as finished."""


def connect(path: Path) -> Any:
    """A plain connection. Untyped, since apsw's type for values is unknown before Python 3.12."""
    return apsw.Connection(str(path), statementcachesize=256)


@contextmanager
def file_lock(path: Path, seconds: float) -> Generator[None]:
    """Exclude other threads and processes, or raise `apsw.BusyError`. A killed holder lets go."""
    with closing(connect(path)) as lock:
        path.chmod(0o600)
        lock.set_busy_timeout(int(seconds * 1000))
        lock.execute("PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE").fetchall()
        yield


def _last_written(path: Path) -> tuple[int, int] | None:
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size


def wait_until_still(path: Path) -> None:
    """Wait for a program that may be writing the file, such as `cp`."""
    deadline = time.monotonic() + BUSY_SECONDS
    while time.monotonic() < deadline:
        before = _last_written(path)
        time.sleep(STILL_SECONDS)
        if _last_written(path) == before:
            return


class Connection:
    """Whoever uses `db` holds `in_use`, since other threads checkpoint and close it."""

    def __init__(self, name: str, in_use: "RLock | None" = None) -> None:
        self.path = Path(name).resolve()
        self.in_use = in_use or RLock()
        self.log = WriteAheadLog(self.path)
        self._name = name
        self._log_name, self._index_name = str(self.log.path), str(self.log.index)
        self._log_inodes: tuple[int, int] | None = None
        self._written: tuple[int, int] | None = None
        self._awaits_idle = False
        self._set_aside_foreign_log()
        _close_outdated(self.path)
        self.db = connect(self.path)
        self._inode = self.path.stat().st_ino
        self.db.set_busy_timeout(BUSY_SECONDS * 1000)
        # Closing would checkpoint, and so change, a file that is not ours or was overwritten.
        self.db.config(apsw.SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1)
        # Otherwise a query with a bound LIMIT or a partial index is compiled again at every run.
        self.db.config(apsw.SQLITE_DBCONFIG_ENABLE_QPSG, 1)
        self.db.execute("PRAGMA fullfsync = ON")

    def follow(self) -> None:
        """Start to look after the file, which is known to be a book in WAL mode."""
        self.db.execute("PRAGMA user_version").fetchall()  # the first read opens the log
        self._log_inodes = (self.log.path.stat().st_ino, self.log.index.stat().st_ino)
        self.note_base()
        _followed.add(self)

    def is_current(self) -> bool:
        """Whether the files at the book's path are still those that this connection has open.

        If so, and the log is not empty, it is checkpointed once the writes stop.
        """
        if not self.has_same_file():
            return False
        try:
            log, index = os.stat(self._log_name), os.stat(self._index_name)  # noqa: PTH116
        except OSError:
            return False
        if (log.st_ino, index.st_ino) != self._log_inodes:
            return False
        if log.st_size:
            self._await_idle()
        return True

    def has_same_file(self) -> bool:
        """As `is_current` for the main file alone, which takes one system call."""
        try:
            file = os.stat(self._name)  # noqa: PTH116 (`Path` is slower, and every call comes here)
        except OSError:
            return False
        if file.st_ino != self._inode or self._log_inodes is None:
            return False
        if (file.st_ctime_ns, file.st_size) != self._written:  # a checkpoint, or a `cp`
            if self.is_outdated() or self.log.is_foreign():
                return False
            self._written = (file.st_ctime_ns, file.st_size)
            self.db.release_memory()
        return True

    def is_free(self) -> bool:
        """Whether it could begin a write at once."""
        with self.in_use, suppress(apsw.Error):
            if self.is_current():
                self.db.set_busy_timeout(0)
                try:
                    self.db.execute("BEGIN IMMEDIATE; ROLLBACK")
                    return True
                finally:
                    self.db.set_busy_timeout(BUSY_SECONDS * 1000)
        return False

    def _await_idle(self) -> None:
        if not self._awaits_idle:
            self._awaits_idle = True
            with suppress(RuntimeError):  # no thread can start, and closing checkpoints too
                Thread(target=self._checkpoint_when_idle, daemon=True).start()

    def note_base(self) -> None:
        """Call after anything that may have started the log afresh."""
        self.log.note_base(self._has_orphaned_log)

    def _has_orphaned_log(self) -> bool:
        return self.path.stat().st_ino != self._inode and not self.is_outdated()

    def checkpoint(self, wait_milliseconds: int = 0) -> bool:
        """Move the log into the file, and empty it. False if a reader or an error prevents it."""
        try:
            if not self.log.path.stat().st_size:
                return True
            version = self._pragma("data_version")
            # This does the copying without keeping writers out.
            is_blocked, frames, copied = self._pragma("wal_checkpoint(PASSIVE)")
            settled = self.log.head() if not is_blocked and copied == frames else None
            self.db.set_busy_timeout(wait_milliseconds)
            is_blocked, _, _ = self._pragma("wal_checkpoint(TRUNCATE)")
        except (OSError, apsw.Error):
            return False
        finally:
            self.db.set_busy_timeout(BUSY_SECONDS * 1000)

        def was_overwritten() -> bool:
            """The file has changed since it took in the whole log, though nobody has committed."""
            has_changed = settled is not None and self.log.head() != settled
            return has_changed and self._pragma("data_version") == version

        self.log.note_base(lambda: self._has_orphaned_log() or was_overwritten())
        return not is_blocked

    def _pragma(self, name: str) -> Any:
        return self.db.execute(f"PRAGMA {name}").fetchall()[0]

    def close(self, *, checkpoint: bool = True) -> None:
        with self.in_use, suppress(OSError, apsw.Error):
            try:
                self._awaits_idle = True  # so that no thread starts
                if self.is_current():
                    # SQLite would leave it to the last connection, which may be an idle agent's.
                    if checkpoint:
                        self.checkpoint()
                    self.db.config(apsw.SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 0)
            finally:
                self._log_inodes = None
                self.db.close(force=True)
                _followed.discard(self)
            self.log.forget_base()

    def close_if_free(self) -> None:
        if self.in_use.acquire(blocking=False):
            try:
                self.close()
            finally:
                self.in_use.release()

    def is_outdated(self) -> bool:
        """Whether it has a log open that is no longer the book's. Any thread may ask."""
        inodes = self._log_inodes
        try:
            on_disk = (self.log.path.stat().st_ino, self.log.index.stat().st_ino)
        except OSError:
            on_disk = None
        return inodes is not None and inodes != on_disk

    def _checkpoint_when_idle(self) -> None:
        while True:
            before = _last_written(self.log.path)
            time.sleep(IDLE_SECONDS)
            with self.in_use, suppress(OSError, apsw.Error):
                if not self.is_current():
                    self.close()
                    return
                if _last_written(self.log.path) == before and self.checkpoint():
                    self._awaits_idle = False
                    return

    def _set_aside_foreign_log(self) -> None:
        if not self.log.is_foreign():
            return
        wait_until_still(self.path)
        with file_lock(Path(f"{self.path}-lock"), BUSY_SECONDS):
            if not self.log.is_foreign():  # another process has seen to it
                return
            # The log goes last: while it is there, other processes come here and wait.
            self.log.index.unlink(missing_ok=True)
            if self.log.path.stat().st_size:
                with suppress(OSError):
                    self.log.path.rename(BackupFolder.beside(self.path).new_path("replaced.wal"))
                    return
            self.log.path.unlink()


_followed: set[Connection] = set()


def _close_outdated(path: Path) -> None:
    """A process's connections to one file share its log's index, so none may keep an old one."""
    deadline = time.monotonic() + BUSY_SECONDS
    for other in _followed.copy():
        while other.path == path and other.is_outdated():
            if time.monotonic() > deadline:
                raise apsw.BusyError
            other.close_if_free()
            time.sleep(0.001)
