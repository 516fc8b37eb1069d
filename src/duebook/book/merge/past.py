"""The versions that a record has been through, from which a base is found where no link has one.

An export is only a read, so a book does not know which of its versions another book has seen.
Each edit of a field therefore has a *mark*, and an export carries the marks of the edits that
went into each value. The base is then the version whose marks both sides share, as in git.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator
from functools import cached_property
from hashlib import sha256
from typing import Generic, NamedTuple

from msgspec import json

from duebook.book.core.differences import with_values
from duebook.book.core.records import Link, Task
from duebook.book.core.tables import R, rows_among
from duebook.book.core.transaction import Transaction
from duebook.book.merge.three_way import UNKNOWN, Values, put

Marks = dict[str, frozenset[str]]
"""By field."""
NO_MARKS: frozenset[str] = frozenset()
PLACE = "order"
"""Beside a record's values, its place among its siblings. It has marks, but is not merged."""

_CHANGES = (
    'SELECT {}, record_id, revision, at, undoes IS NULL AND undone_by IS NULL, "old", {} '
    "FROM changes JOIN revisions ON revisions.id = revision WHERE kind = ? AND {} "
    "ORDER BY revision, sequence"
)


class Version(NamedTuple):
    marks: Marks
    values: Values


class Change(NamedTuple):
    record_id: int
    revision: int
    at: int
    stands: bool
    """It is no undo, and has not been undone."""
    old: str | None
    new: str | None


def mark_of(*parts: object) -> str:
    return sha256(json.encode(parts, order="sorted")).hexdigest()[:8]


def as_marks(edits: dict[str, list[str]]) -> Marks:
    return {name: frozenset(marks) for name, marks in edits.items()}


def as_edits(marks: Marks) -> dict[str, list[str]]:
    """As links and exports hold them."""
    return {name: sorted(marks[name]) for name in sorted(marks) if marks[name]}


def joined(one: Marks, other: Marks) -> Marks:
    return {name: one.get(name, NO_MARKS) | other.get(name, NO_MARKS) for name in one | other}


def marks_in(link: Link | None) -> Marks:
    """Those that have come through a link: the source's latest, and any others."""
    if link is None:
        return {}
    return joined(as_marks(link.item.get("edits", {})), as_marks(link.item.get("merged", {})))


class Past:
    """A record's own versions and those that it was merged with. The last is the present one."""

    def __init__(self, versions: list[Version]) -> None:
        self._versions = versions
        self.marks = versions[-1].marks
        self.is_unedited = len(versions) == 1

    @property
    def values(self) -> list[Values]:
        return [version.values for version in self._versions]

    def has_had(self, name: str, value: object) -> bool:
        return any(version.values.get(name) == value for version in self._versions)

    def is_news(self, name: str, theirs: Version) -> bool:
        """Whether they have an edit of a field that this book has not seen."""
        marks = theirs.marks.get(name, NO_MARKS)
        if not marks <= self.marks.get(name, NO_MARKS):
            return True
        if self.has_had(name, theirs.values.get(name)):
            return False
        # With the marks of a known version it was edited by hand. Otherwise it lies between two.
        return any(version.marks.get(name, NO_MARKS) == marks for version in self._versions)

    def base_for(self, theirs: Version, sets: Collection[str]) -> Values:
        base = dict(theirs.values)
        for name in self._versions[-1].values | theirs.values:
            if name != PLACE and self.is_news(name, theirs):
                put(base, name, self._shared_value(name, theirs, is_set=name in sets))
        return base

    def _shared_value(self, name: str, theirs: Version, is_set: bool) -> object:
        shared = theirs.marks.get(name, NO_MARKS) & self.marks.get(name, NO_MARKS)
        earlier = [each for each in self._versions if each.marks.get(name, NO_MARKS) <= shared]
        exact = [each for each in earlier if each.marks.get(name, NO_MARKS) == shared]
        if exact:
            return exact[-1].values.get(name)
        if not is_set:
            return UNKNOWN
        return earlier[-1].values.get(name) if earlier else None


class Pasts(Generic[R]):
    """Reads the pasts of one kind of record from the history, as they stand to one source."""

    def __init__(
        self,
        tx: Transaction,
        kind: type[R],
        source_id: int,
        values_of: Callable[[R], Values],
        *,
        with_undone: bool = True,
    ) -> None:
        """Without marks, a value that was undone is more likely an import that is tried again."""
        self._with_undone = with_undone
        self._db = tx.db
        self._kind = kind
        self._source_id = source_id
        self._values_of = values_of
        self._edits: dict[int, list[Change]] = {}
        self._link_changes: defaultdict[int, list[Change]] = defaultdict(list)
        self._pasts: dict[int, Past] = {}

    def load(self, record_ids: Collection[int]) -> None:
        """Read the history of many at once."""
        wanted = [each for each in record_ids if each not in self._edits]
        self._edits |= {each: [] for each in wanted}
        is_task = self._kind is Task
        column = "task_id" if is_task else "record_id"
        among = "task_id IN ({})" if is_task else "task_id IS NULL AND record_id IN ({})"
        query = _CHANGES.format(column, "NULL", f'"new" IS NOT NULL AND {among}')
        for record_id, *change in rows_among(self._db, query, wanted, self._kind.table):
            self._edits[record_id].append(Change(*change))
        if is_task and self._source_id:
            query = _CHANGES.format(column, '"new"', among)
            for task_id, *change in rows_among(self._db, query, wanted, Link.table):
                self._link_changes[task_id].append(Change(*change))

    def of(self, record: R) -> Past:
        if record.id not in self._pasts:
            if record.id not in self._edits:
                self.load([record.id])
            self._pasts[record.id] = Past(list(self._versions(record)))
        return self._pasts[record.id]

    def marks_of(self, record: R, link: Link | None) -> Marks:
        """As `of(record).marks`, but quick for a loaded record that was never edited."""
        if any(change.old for change in self._edits[record.id]):
            return self.of(record).marks
        return marks_in(link)

    def _versions(self, record: R) -> Iterator[Version]:
        """A revision that wrote the record's link is a merge or its undo, and no edit of ours."""
        edits = {change.revision: change for change in reversed(self._edits[record.id])}
        links = self._link_states(record.id)
        states, values = self._states(record)
        own: Marks = {}
        taken: Marks = {}
        for revision in sorted(edits.keys() | links.keys()):
            before, values = values, states.get(revision, values)
            if revision in links:
                link, stands = links[revision]
                taken = marks_in(link)
                if not stands:
                    continue
                if link:
                    yield Version(as_marks(link.item.get("edits", {})), link.base)
            elif edits[revision].old:
                own = joined(own, _marks_of_edit(edits[revision], before, values))
                if not (edits[revision].stands or self._with_undone):
                    continue
            yield Version(joined(own, taken), values)
        if links or not (edits and (self._with_undone or edits[max(edits)].stands)):
            yield Version(joined(own, taken), values)

    def _states(self, record: R) -> tuple[dict[int, Values], Values]:
        """Its values after each revision that wrote it, and before the first."""
        states: dict[int, Values] = {}
        for change in reversed(self._edits[record.id]):
            if change.revision not in states:
                states[change.revision] = self._values_of(record)
            if change.old:
                record = with_values(record, json.decode(change.old))
        return states, self._values_of(record)

    def _link_states(self, record_id: int) -> dict[int, tuple[Link | None, bool]]:
        """The record's link to the source after each revision that wrote it, and if that stands."""
        by_record = self._link_changes if self._kind is Task else self._other_link_changes
        links: dict[int, Link] = {}
        states: dict[int, tuple[Link | None, bool]] = {}
        for change in by_record.get(record_id, ()):
            link = None
            if change.new and not change.old:
                link = json.decode(change.new, type=Link)
            elif change.record_id not in links:
                continue
            elif change.new:
                link = with_values(links[change.record_id], json.decode(change.new))
            if link and link.source_id != self._source_id:
                continue
            if link:
                links[link.id] = link
            states[change.revision] = (link, bool(change.stands))
        return states

    @cached_property
    def _other_link_changes(self) -> dict[int, list[Change]]:
        """By record. The history names the record of a link only if that is a task."""
        query = _CHANGES.format("task_id", '"new"', "task_id IS NULL")
        owners: dict[int, int] = {}
        by_record: defaultdict[int, list[Change]] = defaultdict(list)
        for _, *row in self._db.rows(query, Link.table) if self._source_id else ():
            change = Change(*row)
            if change.new and not change.old:
                link = json.decode(change.new, type=Link)
                if link.kind == self._kind.table:
                    owners[link.id] = link.record_id
            if change.record_id in owners:
                by_record[owners[change.record_id]].append(change)
        return by_record


def _marks_of_edit(change: Change, before: Values, after: Values) -> Marks:
    return {
        name: frozenset([mark_of(change.revision, change.at, name, after.get(name))])
        for name in before | after
        if before.get(name) != after.get(name)
    }
