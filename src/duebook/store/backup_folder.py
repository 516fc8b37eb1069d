"""The folder of one book's backups: their names, and how long each is kept."""

import re
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta
from pathlib import Path
from typing import Self

from msgspec import Struct

ROOT = "duebook-backups"
"""Unlike the book's own name, so that `rm duebook.db*` spares it."""
DAILY = "daily"
SCRATCH = "restoring-"
DAILIES_KEPT = timedelta(days=7)
OTHERS_KEPT = timedelta(weeks=5)
NAME = r"(\d{8}T\d{6}\.\d{6}Z)-([a-z0-9-]+)\.(\w+)"
RESTORABLE = ("db", "json")
DAMAGED = "damaged"


class Backup(Struct, frozen=True):
    path: str
    at: datetime
    reason: str
    """`daily`, `manual`, `before-restore` or `before-upgrade`."""


class BackupFolder:
    def __init__(self, parent: Path, book_name: str) -> None:
        self.path = parent / ROOT / book_name

    @classmethod
    def beside(cls, book: Path) -> Self:
        book = book.resolve()
        return cls(book.parent, book.name)

    def create(self) -> Path:
        self.path.parent.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        for folder in (self.path.parent, self.path):
            folder.mkdir(mode=0o700, exist_ok=True)
        return self.path

    def new_path(self, ending: str) -> Path:
        """A name for a file of this instant. `ending` is a reason and a type, as in `manual.db`."""
        return self.create() / f"{datetime.now(UTC):%Y%m%dT%H%M%S.%fZ}-{ending}"

    def backups(self) -> list[Backup]:
        """The newest first."""
        return [each for each in self._dated_files() if _is_restorable(each)]

    def has_daily(self, day: date) -> bool:
        return any(each.reason == DAILY and each.at.date() == day for each in self.backups())

    def prune(self) -> None:
        """Remove what has aged out. Call it only after a good backup was added."""
        now = datetime.now(UTC)
        # The one before the newest stays too, whatever a long absence or a wrong clock says.
        spared = [each for each in self.backups() if each.at <= now][:2]
        weeks: set[tuple[int, int]] = set()
        for each in reversed(self._dated_files()):
            kept_for = OTHERS_KEPT
            if each.reason == DAILY:
                week = each.at.isocalendar()[:2]
                if week in weeks:
                    kept_for = DAILIES_KEPT
                if now - each.at <= OTHERS_KEPT:
                    weeks.add(week)
            if now - each.at > kept_for and each not in spared:
                Path(each.path).unlink(missing_ok=True)
        for folder in self.path.glob(f"{SCRATCH}*"):  # left by a restore that was killed
            if now.timestamp() - folder.stat().st_mtime > timedelta(days=1).total_seconds():
                for file in folder.iterdir():
                    file.unlink()
                folder.rmdir()

    def _dated_files(self) -> list[Backup]:
        found: list[Backup] = []
        with suppress(OSError):  # no folder, no backups
            for path in sorted(self.path.iterdir(), reverse=True):
                if match := re.fullmatch(NAME, path.name):
                    with suppress(ValueError):
                        at = datetime.fromisoformat(match[1]).astimezone()
                        found.append(Backup(str(path), at, match[2]))
        return found


def _is_restorable(file: Backup) -> bool:
    return file.reason != DAMAGED and file.path.rpartition(".")[2] in RESTORABLE
