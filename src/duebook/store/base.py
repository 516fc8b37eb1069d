"""What both databases have in common: the transaction protocol and the migrations."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Generator, Iterable, Sequence
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from threading import RLock
from typing import Any, ClassVar

from duebook.common.errors import Code, Refusal

Row = tuple[Any, ...]
Read = Callable[[], object]
BUSY_SECONDS = 15
MIGRATIONS = Path(__file__).with_name("migrations")


@cache
def migrations() -> dict[int, Path]:
    return {int(path.name[:4]): path for path in sorted(MIGRATIONS.glob("*.sql"))}


def busy() -> Refusal:
    return Refusal(
        Code.STORAGE,
        f"The book is busy: another writer has held it for {BUSY_SECONDS} seconds. Try again.",
        busy=True,
    )


class Store(ABC):
    """One connection, for one thread at a time. Queries mark their parameters with `?`."""

    dialect: ClassVar[str]
    errors: ClassVar[tuple[type[Exception], ...]]
    damage: ClassVar[tuple[type[Exception], ...]] = ()
    """The errors for a part that is damaged, after which the others can still be read."""
    keeps_snapshots: ClassVar[bool] = False
    """Whether copies of the book are made unasked. They keep deleted text until they age out."""
    name: str
    """The database as messages name it, without any password."""
    now: int
    """When the current transaction began, in epoch milliseconds by the database's clock."""

    def __init__(self) -> None:
        self._in_use = RLock()
        """Held during a transaction, against the store's own background work."""

    @abstractmethod
    def rows(self, sql: str, *parameters: Any) -> list[Row]: ...

    @abstractmethod
    def run_many(self, sql: str, rows: Iterable[Sequence[Any]]) -> None: ...

    def insert_rows(self, table: str, columns: Sequence[str], rows: Sequence[Row]) -> None:
        if not rows:
            return
        names = ", ".join(f'"{name}"' for name in columns)
        self.run_many(
            f"INSERT INTO {table} ({names}) VALUES ({', '.join('?' * len(columns))})", rows
        )

    def run(self, sql: str, *parameters: Any) -> None:
        """It may be sent later, with the next query or the commit, which then raises its error."""
        self.rows(sql, *parameters)

    def read_ahead(self, *reads: Read) -> None:  # noqa: B027
        """A hint that these functions will soon be called, which saves a server round trips.

        Each is run as far as its first query, which goes with the next round trip. When it is
        called in earnest its rows are there, unless one of their tables was written in between.
        """

    def value(self, sql: str, *parameters: Any) -> Any:
        """The first column of the first row, or None."""
        rows = self.rows(sql, *parameters)
        return rows[0][0] if rows else None

    @contextmanager
    def transaction(self, *, write: bool, first_reads: Sequence[Read] = ()) -> Generator[None]:
        """Open a transaction. Writers go one at a time, and save nothing without `commit()`.

        `first_reads` are as for `read_ahead`.
        """
        try:
            with self._in_use:
                version = self._begin(write, first_reads)
                try:
                    # Checked every time: a newer duebook may upgrade the book while this one runs.
                    self._refuse_newer(version)
                    yield
                finally:
                    self._roll_back()
        except self.errors as error:
            self.close()  # so that the next call starts afresh, once the cause is fixed
            raise self._as_refusal(error) from error

    @abstractmethod
    def commit(self) -> None: ...

    def has_snapshots(self) -> bool:
        return False

    def update_statistics(self) -> None:  # noqa: B027
        """After a write, and outside its transaction. It never fails."""

    def is_free(self) -> bool:
        """Whether a transaction would now wait for nothing: no lock, and no network."""
        return False

    def wait_for_change(self, seconds: float) -> bool:
        """Wait for another connection's commit, at most `seconds`. True if there may be one."""
        try:
            return self._wait_for_change(seconds)
        except self.errors as error:
            self.close()
            raise self._as_refusal(error) from error

    @abstractmethod
    def scrub(self) -> None:
        """After a commit, clear deleted text out of the database's side files."""

    @abstractmethod
    def close(self) -> None: ...

    @abstractmethod
    def _begin(self, write: bool, first_reads: Sequence[Read]) -> int:
        """Connect if need be, begin a transaction, and give the book's format version."""

    @abstractmethod
    def _roll_back(self) -> None:
        """End the transaction, if one is still open."""

    @abstractmethod
    def _wait_for_change(self, seconds: float) -> bool: ...

    @abstractmethod
    def _as_refusal(self, error: Exception) -> Refusal: ...

    def _upgrade_script(self, version: int) -> str:
        """The SQL that takes a book from `version` to the latest one."""
        self._refuse_newer(version)
        pending = [path for number, path in sorted(migrations().items()) if number > version]
        scripts = (path.read_text("utf-8") for path in pending)
        # `/*sqlite: ... */` and `/*postgres: ... */` hold what only one database reads.
        return re.sub(rf"/\*{self.dialect}:(.*?)\*/", r"\1", "\n".join(scripts), flags=re.DOTALL)

    def _refuse_newer(self, version: int) -> None:
        if version > max(migrations()):
            raise Refusal(
                Code.NEWER_BOOK,
                f"{self.name} was written by a newer duebook (format {version}; this one reads up "
                f"to {max(migrations())}). It was left as it is. Upgrade duebook to open it.",
            )

    def _not_a_book(self) -> Refusal:
        return Refusal(
            Code.FOREIGN_DATABASE,
            f"{self.name} is not a duebook database, and was left as it is. "
            "Point DUEBOOK_DB at a duebook database, or at a new one.",
        )
