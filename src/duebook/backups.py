"""Making, listing and restoring a book's backups, for the command line and for Python."""

import errno
import os
from collections.abc import Callable, Generator
from contextlib import AbstractContextManager, contextmanager
from datetime import datetime
from hashlib import sha256
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import parse_qs, urlsplit

import apsw
from msgspec import Struct

from duebook.book.book import Book
from duebook.book.core.command import Command, T
from duebook.book.core.projects import NO_PROJECT
from duebook.book.transfer.backup import GetWholeBook, Rows
from duebook.book.transfer.restore import (
    GRANTS,
    ID_GAP,
    Carried,
    EarlierState,
    FillBook,
    GetCarried,
    JoinCarried,
    ReplaceBook,
)
from duebook.common.caller import Caller
from duebook.common.errors import Code, Refusal, UnknownOutcome
from duebook.common.files import UNFINISHED, replacing
from duebook.common.text import one_line, plural
from duebook.formats import duebook_json
from duebook.store import sqlite_restore
from duebook.store.backup_folder import SCRATCH, Backup, BackupFolder
from duebook.store.base import BUSY_SECONDS, busy
from duebook.store.snapshots import DAMAGE, Snapshots

SYSTEM_ERRORS: dict[type[Exception], int] = {apsw.FullError: errno.ENOSPC, apsw.IOError: errno.EIO}
"""A failed copy of pages has no message of its own."""


class Restored(Struct):
    tasks: int
    events: int
    replaced: str | None
    """The file that holds what was replaced, unless that was nothing."""
    skipped_ids: int = 0
    lost_grants: bool = False
    """The replaced book's tokens and apps could not be read, so none of them works."""
    dropped_grants: int = 0
    """How many tokens and apps were revoked, since they would have reached another project."""

    def sentences(self) -> list[str]:
        lines = [f"Restored {plural(self.tasks, 'task')} and {plural(self.events, 'event')}."]
        if self.replaced:
            lines.append(f"What it replaced is saved in {one_line(self.replaced)}")
        if self.skipped_ids:
            lines.append(
                f"The last ids given out are not known, so new ones skip {self.skipped_ids:,}."
            )
        if self.lost_grants:
            lines.append(
                "Tokens, signed-in browsers and apps are not taken from a backup, since some may "
                "have been revoked. Add or allow again those that you need."
            )
        if self.dropped_grants:
            lines.append(
                "Tokens and apps that would have reached another project in the restored book "
                f"were revoked: {self.dropped_grants:,}. Add or allow again those that you need."
            )
        return lines


class Backups:
    def __init__(self, book: Book, caller: Caller, home: Path) -> None:
        """A PostgreSQL book's backups go under `home`, and a SQLite book's beside it."""
        self._book = book
        self._caller = caller
        self._snapshots = None if "://" in book.address else Snapshots(book.address)
        if self._snapshots:
            self.folder = self._snapshots.folder
        else:
            self.folder = BackupFolder(home, _postgres_name(book.address))

    def all(self) -> list[Backup]:
        """The newest first."""
        return self.folder.backups()

    def make(self, output: Path | None = None) -> Backup:
        """A snapshot, or the JSON export on PostgreSQL and for an `output` that ends in .json."""
        snapshots = self._snapshots
        if snapshots and not Path(self._book.address).exists():
            raise Refusal(Code.STORAGE, f"There is no book at {self._book.address} to back up.")
        if output:
            self.refuse_own_file(output)
        with self._refusing(f"{output or self.folder.path} cannot be written"):
            if not snapshots or (output and output.suffix.lower() == ".json"):
                path = self._save_rows(self._run(GetWholeBook()).rows, "manual", output)
            else:
                self._run(GetCarried())  # refuses a file that is no book of this duebook's
                path = output or snapshots.take("manual")
                if output:
                    snapshots.write(output)
        listed = (each for each in self.all() if each.path == str(path))
        return next(listed, Backup(str(path.absolute()), datetime.now().astimezone(), "manual"))

    def restore(self, file: Path, confirm: Callable[[], None] | None = None) -> Restored:
        """Put a snapshot or a JSON export of a whole book in this book's place.

        `confirm` is called once the file is known to be good, and may refuse.
        """
        try:
            self.refuse_own_file(file)
            with self._refusing("It cannot be read"):
                rows = _read_export(file)
            with self._writing_folder(), self._scratch() as path:
                if rows is None:
                    sqlite_restore.copy_backup(file, path)
                if confirm:
                    confirm()
                with Book(str(path)) as scratch:
                    if not self._snapshots:
                        return self._replace_rows(rows or self._run(GetWholeBook(), scratch).rows)
                    if rows:
                        self._run(FillBook(rows), scratch)
                    self._run(GetCarried(), scratch)  # a failed upgrade must come before any change
                    return self._replace_file(scratch)
        except UnknownOutcome:
            raise
        except Refusal as refusal:
            state = "the book is as it was."
            if set_aside := refusal.details.get("set_aside"):
                state = f"the damaged book has moved to {one_line(set_aside)}."
            message = f"{one_line(str(file))} was not restored, and {state}"
            raise Refusal(refusal.code, f"{message} {refusal}", **refusal.details) from None

    def advice(self) -> str:
        """What to do about damage."""
        if self._snapshots:
            return self._snapshots.advice()
        return "Put a backup back with `duebook backup restore FILE`. See `duebook backup list`."

    def is_missing(self) -> bool:
        """Whether the book's file is gone, though it has snapshots."""
        return bool(self._snapshots and self.all()) and not Path(self._book.address).exists()

    def check(self) -> str:
        """Take the daily snapshot if one is owed, and say how things stand. Refuses if it fails."""
        snapshots = self._snapshots
        if not snapshots:
            newest = next(iter(self.all()), None)
            made = f" The newest is of {newest.at:%Y-%m-%d %H:%M}." if newest else ""
            return f"PostgreSQL gets no daily snapshot: use `duebook backup` or pg_dump.{made}"
        earlier = self._earlier_states()
        carried = self._run(GetCarried(list(earlier.values())))
        lost: list[Backup] = []
        for backup, state in earlier.items():
            if state in carried.lost:
                lost.append(backup)
            elif backup.reason == "manual":  # the person has since accepted the book as it is
                break
        if lost:
            raise Refusal(
                Code.STORAGE,
                "the book lacks writes that its snapshots have: it was deleted or replaced. "
                f"If you meant that, run `duebook backup`. {snapshots.advice(lost)}",
            )
        if not carried.has_history:
            return "none yet. The first write of each day makes one."
        with self._refusing(f"no snapshot can be written to {self.folder.path}"):
            snapshots.catch_up(BUSY_SECONDS)
        newest = snapshots.newest_good()
        if newest is None:
            raise Refusal(Code.STORAGE, "every snapshot is damaged. Make one: `duebook backup`")
        return f"the newest good snapshot is of {newest.at:%Y-%m-%d %H:%M}: {newest.path}"

    def refuse_own_file(self, path: Path) -> None:
        book = self._book.address
        own = {Path(book + ending).resolve() for ending in ("", "-wal", "-shm")}
        if self._snapshots and path.resolve() in own:
            raise Refusal(Code.BAD_FILE, f"{one_line(str(path))} is the book itself. Name another.")

    def _run(self, command: Command[T], book: Book | None = None) -> T:
        command.project = NO_PROJECT
        return (book or self._book).run(command, self._caller)

    def _save_rows(self, rows: Rows, reason: str, output: Path | None = None) -> Path:
        path = output or self.folder.new_path(f"{reason}.json")
        save_file(path, duebook_json.encode_book(rows))
        return path

    def _replace_rows(self, rows: Rows) -> Restored:
        saved: list[Path] = []

        def save(replaced: Rows) -> None:
            saved.append(self._save_rows(replaced, "before-restore"))

        joined = self._run(ReplaceBook(rows, save))
        replaced = str(saved[0]) if saved else None
        return Restored(joined.tasks, joined.events, replaced, dropped_grants=joined.dropped_grants)

    def _replace_file(self, scratch: Book) -> Restored:
        set_aside = sqlite_restore.set_aside_if_unopenable(self._book.address)
        try:
            with self._writing_folder():
                return self._replace_pages(scratch, set_aside)
        except Refusal as refusal:
            if set_aside:
                refusal.details["set_aside"] = str(set_aside)
            raise

    def _replace_pages(self, scratch: Book, set_aside: Path | None) -> Restored:
        address, replaced = self._book.address, set_aside
        earlier = list(self._earlier_states().values())
        with sqlite_restore.replacing(address, Path(scratch.address)):
            carried = self._carried(earlier)
            if carried.has_history or not carried.counters:
                replaced = sqlite_restore.save_replaced(address)
            is_lost = bool(set_aside or carried.lost or not carried.counters)
            joined = self._run(JoinCarried(carried, earlier, skips_ids=is_lost), scratch)
        keeps_grants = any(carried.tables.get(table) for table in GRANTS)
        return Restored(
            joined.tasks,
            joined.events,
            replaced and str(set_aside or replaced),
            skipped_ids=ID_GAP if is_lost else 0,
            lost_grants=(is_lost and not keeps_grants) or not carried.tables.keys() >= {*GRANTS},
            dropped_grants=joined.dropped_grants,
        )

    def _earlier_states(self) -> dict[Backup, EarlierState]:
        ends = sqlite_restore.snapshot_ends(self.folder)
        return {backup: EarlierState(counters, at) for backup, counters, at in ends}

    def _carried(self, earlier: list[EarlierState]) -> Carried:
        try:
            return self._run(GetCarried(earlier))
        except Refusal as refusal:
            if refusal.details.get("damaged"):
                return Carried()
            raise

    @contextmanager
    def _scratch(self) -> Generator[Path]:
        """A path for a book that is being prepared, on the disk that will have to hold it."""
        with TemporaryDirectory(prefix=SCRATCH, dir=self.folder.create()) as folder:
            yield Path(folder, f"book{UNFINISHED}")

    def _writing_folder(self) -> AbstractContextManager[None]:
        return self._refusing(f"{self.folder.path} cannot be written")

    @contextmanager
    def _refusing(self, what: str) -> Generator[None]:
        try:
            yield
        except DAMAGE:
            message = f"The book at {self._book.address} is damaged. {self.advice()}"
            raise Refusal(Code.STORAGE, message, damaged=True) from None
        except apsw.BusyError:
            raise busy() from None
        except (OSError, apsw.Error) as error:
            number = getattr(error, "errno", None) or SYSTEM_ERRORS.get(type(error))
            cause = os.strerror(number) if number else error
            raise Refusal(Code.BAD_FILE, f"{what}: {cause}.") from None


def save_file(path: Path, data: bytes) -> None:
    """Replace a file with one that only its owner can read. A failure keeps the old one."""
    if path.exists() and not path.is_file():  # a device or a pipe
        path.write_bytes(data)
        return
    with replacing(path) as unfinished:
        unfinished.write_bytes(data)


def _read_export(file: Path) -> Rows | None:
    """The rows of a JSON export, or None for a SQLite file."""
    with file.open("rb") as opened:
        start = opened.read(len(sqlite_restore.MAGIC))
        if start == sqlite_restore.MAGIC:
            return None
        return duebook_json.read_backup(start + opened.read())


def _postgres_name(address: str) -> str:
    """A folder's name that is the same for one book, whatever the user and the password."""
    parts = urlsplit(address.replace("[", "").replace("]", ""))
    query = parse_qs(parts.query)
    place = [query.get(key) for key in ("service", "host", "port", "dbname", "options")]
    described = f"{parts.netloc.rpartition('@')[2]}{parts.path}{place}"
    return f"postgresql-{sha256(os.fsencode(described)).hexdigest()[:12]}"
