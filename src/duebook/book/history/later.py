"""The history from one revision on: which later revisions gave a field the value that it has."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from msgspec import convert

from duebook.book.core.differences import field_of, value_of
from duebook.book.core.records import TRACKED, Record, Revision
from duebook.book.core.transaction import Transaction
from duebook.book.history.log import Change, changes_of

ABSENT = object()
"""The value of each field of a record that does not exist."""

Key = tuple[type[Record], int]
"""A record's kind and id."""


class FieldWrite(NamedTuple):
    """What one revision, taken whole, did to one field."""

    revision: Revision
    old: Any
    new: Any


class Overwrite(NamedTuple):
    revision: int
    key: Key
    field: str


class LaterHistory:
    def __init__(self, tx: Transaction, target: Revision) -> None:
        self._tx = tx
        self.target = target
        self.revisions = {each.id: each for each in tx.find(Revision, "id >= ?", target.id)}
        self.chosen = {target.id}
        """The revisions that are to be undone."""
        self._touching: defaultdict[Key, list[int]] = defaultdict(list)
        query = "SELECT DISTINCT revision, kind, record_id FROM changes WHERE revision > ?"
        for revision, table, record_id in sorted(tx.db.rows(query, target.id)):
            self._touching[TRACKED[table], record_id].append(revision)
        self._changes: dict[int, list[Change]] = {}
        self._by_record: dict[int, dict[Key, list[Change]]] = {}

    def changes(self, revision: int) -> list[Change]:
        """In order. Those of tasks that were deleted permanently are blank."""
        if revision not in self._changes:
            self._changes[revision] = changes_of(self._tx, revision, "TRUE ORDER BY sequence")
        return self._changes[revision]

    def choose(self, revisions: set[int]) -> None:
        """One that is undone already can be undone only together with its undo."""
        for number in revisions:
            following: int | None = number
            while following and following not in self.chosen:
                self.chosen.add(following)
                following = self.revisions[following].undone_by

    def overwrites(self) -> Iterator[Overwrite]:
        """The edits that stand on chosen ones, however indirectly, whatever their values."""
        pending, found = sorted(self.chosen), set(self.chosen)
        seen_from: dict[tuple[Key, str], int] = {}
        for number in pending:  # it grows
            for key, field in self._edited(number):
                if seen_from.get((key, field), number + 1) <= number:
                    continue
                seen_from[key, field] = number
                for write in self._writes(key, field, number):
                    later = write.revision
                    is_edit = ABSENT not in (write.old, write.new)
                    if is_edit and not (later.undoes or later.undone_by or later.id in found):
                        found.add(later.id)
                        pending.append(later.id)
                        yield Overwrite(later.id, key, field)

    def to_undo_for(
        self, key: Key, field: str, fits: Callable[[Any], bool], since: int | None = None
    ) -> set[int]:
        """The revisions to undo as well, for a field to get a value that fits. Empty if none can.

        `since` is the chosen revision that needs that value, if it is not the target.
        """
        if since is None and self._write(self.target.id, key, field):
            return set()  # the target itself decides what the field goes back to
        writes: list[FieldWrite] = []
        for write in self._writes(key, field, since or self.target.id):
            if write.revision.id in self.chosen:
                break
            writes.append(write)
        found: set[int] = set()
        while writes and not fits(writes[-1].new):
            # Of several that left this value, those that follow the best one cancel each other.
            same = [n for n, write in enumerate(writes) if write.new == writes[-1].new]
            best = max(same, key=lambda n: _preference(writes[n].revision))
            found.add(writes[best].revision.id)
            if fits(writes[best].old):
                return found
            del writes[best:]
        return set()

    def _edited(self, revision: int) -> Iterator[tuple[Key, str]]:
        for change in self.changes(revision):
            key = (change.kind, change.record_id)
            if change.old and change.new and key in self._touching:
                fields = (name for name in change.new if field_of(name) not in change.kind.derived)
                yield from ((key, name) for name in fields)

    def _writes(self, key: Key, field: str, after: int) -> Iterator[FieldWrite]:
        numbers = self._touching.get(key, [])
        for number in numbers[bisect_right(numbers, after) :]:
            if write := self._write(number, key, field):
                yield write

    def _write(self, revision: int, key: Key, field: str) -> FieldWrite | None:
        if revision not in self._by_record:
            by_record = self._by_record[revision] = {}
            for change in self.changes(revision):
                by_record.setdefault((change.kind, change.record_id), []).append(change)
        changes = self._by_record[revision].get(key, [])
        values = [pair for change in changes if (pair := _values(change, field))]
        if values and values[0][0] != values[-1][1]:
            return FieldWrite(self.revisions[revision], values[0][0], values[-1][1])
        return None


def _values(change: Change, field: str) -> tuple[Any, Any] | None:
    """A field's value before and after a change, if the change wrote it."""
    if change.old and change.new:
        return (change.old[field], change.new[field]) if field in change.new else None
    if not (change.old or change.new):
        return None
    value = value_of(convert(change.old or change.new, change.kind), field)
    return (value, ABSENT) if change.old else (ABSENT, value)


def _preference(revision: Revision) -> tuple[bool, bool, int]:
    """A revision that stands says most to a person, and more so if it is no undo."""
    return not revision.undone_by, not revision.undoes, revision.id
