"""What this book last saw of each file of the branch, which is the base of the next merge.

It is kept in the record's link, outside the history: undoing a sync is then an edit like any other.

Each write of a field adds a *mark* to it in the file. A file that lacks a mark which this book has
seen is from before that edit, so a rewound or replaced branch takes nothing back.
"""

from collections.abc import Collection, Iterable
from typing import Any

from msgspec import Struct, convert, to_builtins

from duebook.book.core.projects import UNSAVED
from duebook.book.core.records import Link
from duebook.book.core.tables import rows_among, run_among, table_of
from duebook.book.core.transaction import Transaction
from duebook.book.merge.past import NO_MARKS, Marks, as_edits, as_marks, joined
from duebook.book.merge.sources import stored_source
from duebook.book.merge.three_way import UNKNOWN, Values, put
from duebook.book.sharing.files import FILED, REMOVED, File, Kind, Unknown, kind_of
from duebook.book.sharing.shares import Share, source_of


class Sent(Struct, gc=False):
    """A version that was about to be pushed. Its mark in a later file shows that it arrived."""

    mark: str
    base: Values
    marks: dict[str, list[str]]


class Seen(Struct, omit_defaults=True, gc=False):
    path: str = ""
    record_id: int = 0
    base: Values = {}
    """Empty until the branch has had the record. With `removed` once it has a file that says so."""
    marks: dict[str, list[str]] = {}
    number: int | None = None
    unknown: Unknown = {}
    unmet: dict[str, Any] = {}
    """By field, the keys that the file names and of which the branch has no file."""
    behind: bool = False
    """The branch has lost the file, or some of its edits."""
    sent: Sent | None = None
    link_id: int = UNSAVED

    def confirm(self) -> None:
        """The branch has what was sent."""
        if self.sent:
            self.base, self.marks = self.sent.base, self.sent.marks
        self.sent, self.behind = None, False

    def notice(self, file: File) -> None:
        """Settle a push whose outcome is not known."""
        if self.sent and any(self.sent.mark in marks for marks in file.marks.values()):
            self.confirm()
        self.sent = None

    def lost_in(self, file: File) -> list[str]:
        """The fields in which the file lacks an edit that was seen here."""
        return [
            name
            for name, marks in self.marks.items()
            if not file.marks.get(name, NO_MARKS).issuperset(marks)
        ]

    def news_in(self, file: File) -> list[str]:
        """The fields in which the file has an edit that was not seen here."""
        return [
            name
            for name, marks in file.marks.items()
            if not marks.issubset(self.marks.get(name, ()))
        ]

    def shares_a_past(self, file: File) -> bool:
        """Two books may each have filed the same record, from one plan or as a repeat."""
        ours, theirs = self.marks.get(FILED), file.marks.get(FILED)
        has_values = self.base.keys() != {REMOVED} and bool(self.base or self.marks)
        return has_values and not (ours and theirs and theirs.isdisjoint(ours))

    def base_for(self, file: File, theirs: Values, sets: Collection[str]) -> Values:
        base, news = dict(self.base), self.news_in(file)
        for name in self.lost_in(file):
            diverged = None if name in sets else UNKNOWN
            put(base, name, diverged if name in news else theirs.get(name))
        return base

    def move_on(self, file: File, theirs: Values) -> None:
        """After a merge. A field of which the file has an older version stays as it was seen."""
        lost, base = self.lost_in(file), dict(theirs)
        if lost and self.shares_a_past(file):
            for name in {*lost} - {*self.news_in(file), REMOVED}:
                put(base, name, self.base.get(name))
        self.base, self.unknown, self.behind = base, file.unknown, bool(lost)
        self.add_marks(file.marks)

    def add_marks(self, marks: Marks) -> None:
        self.marks = as_edits(joined(as_marks(self.marks), marks) if self.marks else marks)


IN_COLUMNS = ("path", "record_id", "base", "link_id")


class SeenFiles:
    """Those of one share, read as they are needed."""

    def __init__(self, tx: Transaction, share: Share) -> None:
        self._tx = tx
        self._source = source_of(tx, share)
        self.by_path: dict[str, Seen] = {}

    def at(self, paths: Iterable[str]) -> dict[str, Seen]:
        paths = set(paths)
        self._load("key IN ({})", paths - self.by_path.keys())
        return {path: self.by_path[path] for path in paths if path in self.by_path}

    def of(self, kind: Kind, ids: Collection[int]) -> dict[int, Seen]:
        found = self._load(f"kind = '{kind.table}' AND record_id IN ({{}})", ids)
        return {each.record_id: each for each in found}

    def paths(self, kind: Kind | None = None) -> list[str]:
        where = f" AND kind = '{kind.table}'" if kind else ""
        query = f"SELECT key FROM links WHERE source_id = ?{where}"
        return [path for (path,) in self._tx.db.rows(query, self._source.id)]

    def _load(self, where: str, values: Collection[Any]) -> list[Seen]:
        if self._source.id == UNSAVED:
            return []
        table = table_of(Link)
        query = f"{table.select} WHERE source_id = ? AND {where}"
        links = table.records(list(rows_among(self._tx.db, query, values, self._source.id)))
        return [self.by_path.setdefault(link.key, _seen(link)) for link in links]

    def save(self, changed: Collection[Seen]) -> None:
        if not changed:
            return
        tx = self._tx
        self._source = stored_source(tx, self._source)
        self.drop(changed)
        links: list[Link] = []
        for seen in changed:
            seen.link_id = seen.link_id or tx.new_id(Link)
            item = to_builtins(seen)
            for name in IN_COLUMNS:
                item.pop(name, None)
            place = (self._source.id, kind_of(seen.path).table, seen.record_id, seen.path)
            links.append(Link(seen.link_id, *place, seen.base, item))
        table_of(Link).insert(tx.db, links)

    def drop(self, dropped: Collection[Seen]) -> None:
        ids = [each.link_id for each in dropped if each.link_id]
        run_among(self._tx.db, "DELETE FROM links WHERE id IN ({})", ids)


def _seen(link: Link) -> Seen:
    seen = convert(link.item, Seen)
    seen.path, seen.record_id, seen.base, seen.link_id = (
        link.key,
        link.record_id,
        link.base,
        link.id,
    )
    return seen
