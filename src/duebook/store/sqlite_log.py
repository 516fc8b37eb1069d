"""Telling whether a write-ahead log belongs to the database file beside it.

SQLite pairs the two by name alone, so after a `cp` or `mv` onto the database it would apply the old
book's log to the new one. A note beside them holds the file's first pages as the log found them.
Those pages hold the counters, which nearly every write changes, and only a checkpoint of that log
may change them in the file. Without a note for this very log, it is trusted.
"""

import os
from binascii import crc32
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path

import apsw

HEAD = 8192
SECTOR = 512
"""What a disk writes whole. A power cut during a checkpoint may leave a page half written."""
LOG_HEADER = 32
FRAME_HEADER = 24
KEY = 16
CHECKSUM = 4
READ_BYTES = os.O_RDONLY | getattr(os, "O_BINARY", 0)


class WriteAheadLog:
    def __init__(self, database: Path) -> None:
        self.path = Path(f"{database}-wal")
        self.index = Path(f"{database}-shm")
        self._name = str(self.path)
        self._database = database
        self._note = Path(f"{database}-base")
        self._noted = b""

    def note_base(self, is_orphaned: Callable[[], bool]) -> None:
        """Note the file's first pages, unless that was done since the log last started afresh.

        `is_orphaned` tells that the file has just been replaced, so the note must match nothing.
        """
        with suppress(OSError, apsw.Error):  # the log is then trusted
            key = self._key()
            if key != self._noted and not self._base(key):
                head = self.head(sync=True)
                note = key + (b"?" * HEAD if is_orphaned() else head)
                with open(self._note, "r+b", opener=_create_private) as file:
                    file.write(note + crc32(note).to_bytes(CHECKSUM))
            self._noted = key

    def forget_base(self) -> None:
        """Remove the note of a log that is gone."""
        if not self.path.exists():
            self._note.unlink(missing_ok=True)

    def is_foreign(self) -> bool:
        """Whether the log was written for another file than the one that is there."""
        # Twice, since a read that meets a checkpoint's write may see half of it.
        return self._mismatches() and self._mismatches()

    def _mismatches(self) -> bool:
        try:
            key = self._key()
            if not self._database.exists():
                return True
            base = self._base(key)
            if not base:
                return False
            changed = _sectors(0, self.head()) - _sectors(0, base)
            if changed:
                for offset, page in self._logged_head_pages():
                    changed -= _sectors(offset, page)
            return bool(changed) and self._key() == key
        except FileNotFoundError:
            return False

    def _key(self) -> bytes:
        """What changes whenever the log starts afresh: its salt or, while it is empty, its time."""
        descriptor = os.open(self._name, READ_BYTES)
        try:
            header = os.read(descriptor, LOG_HEADER)
            if len(header) == LOG_HEADER:
                return header[-KEY:]
            return os.fstat(descriptor).st_mtime_ns.to_bytes(KEY, signed=True)
        finally:
            os.close(descriptor)

    def _base(self, key: bytes) -> bytes | None:
        try:
            stored = self._note.read_bytes()
        except OSError:
            return None
        note, checksum = stored[:-CHECKSUM], stored[-CHECKSUM:]
        is_valid = note.startswith(key) and crc32(note).to_bytes(CHECKSUM) == checksum
        return note[KEY:] if is_valid else None

    def head(self, *, sync: bool = False) -> bytes:
        """The first pages of the database file, without the log."""
        # Through SQLite, since closing any other descriptor would release this process's locks.
        flags = apsw.SQLITE_OPEN_MAIN_DB | apsw.SQLITE_OPEN_READONLY
        file = apsw.VFSFile("", str(self._database), [flags, 0])
        try:
            head = file.xRead(HEAD, 0)
            if sync:  # or a power cut could leave the file behind its note
                file.xSync(apsw.SQLITE_SYNC_NORMAL)
            return head.ljust(HEAD, b"\0")
        finally:
            file.xClose()

    def _logged_head_pages(self) -> Iterator[tuple[int, bytes]]:
        """Each version that the log has of the first pages, with its offset in the database."""
        with self.path.open("rb", buffering=0) as log:
            header = log.read(LOG_HEADER)
            page_size, salt = int.from_bytes(header[8:12]), header[16:24]
            while (frame := log.read(FRAME_HEADER)) and frame[8:16] == salt:
                offset = (int.from_bytes(frame[:4]) - 1) * page_size
                if offset < HEAD:
                    yield offset, log.read(page_size)
                else:
                    log.seek(page_size, os.SEEK_CUR)


def _sectors(offset: int, data: bytes) -> set[tuple[int, bytes]]:
    return {(offset + at, data[at : at + SECTOR]) for at in range(0, len(data), SECTOR)}


def _create_private(path: str, flags: int) -> int:
    return os.open(path, flags | os.O_CREAT, 0o600)
