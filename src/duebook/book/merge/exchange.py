"""One exchange with a source: the base of each record's merge, and its link afterwards."""

from collections.abc import Callable, Collection
from typing import Generic, NamedTuple

from msgspec import structs

from duebook.book.core.records import Link, Pair, Source
from duebook.book.core.tables import ROWS_PER_WRITE, R
from duebook.book.core.transaction import Transaction
from duebook.book.merge.past import (
    NO_MARKS,
    PLACE,
    Marks,
    Past,
    Pasts,
    Version,
    as_edits,
    as_marks,
    joined,
    mark_of,
    marks_in,
)
from duebook.book.merge.sources import stored_source
from duebook.book.merge.three_way import Values, put

LINKED = "linked"
"""The history's word for a link that is made or moved on."""


class Outcome(NamedTuple):
    """How a record came out of a merge."""

    values: Values
    changed: Collection[str]
    """The fields that differ from before. Some may only have had to follow others."""


class Exchange(Generic[R]):
    """For the records of one kind. An adapter gives their values, and writes what is merged."""

    def __init__(
        self,
        tx: Transaction,
        kind: type[R],
        source: Source,
        values_of: Callable[[R], Values],
        *,
        sets: Collection[str] = (),
        is_book: bool = False,
    ) -> None:
        """With `is_book` the source is another book, whose edits have marks."""
        self._tx = tx
        self._kind = kind
        self._source = source
        self._sets = sets
        self.is_book = is_book
        self.pasts = Pasts(tx, kind, source.id, values_of, with_undone=is_book)
        self._links: list[Pair] = []

    def needs_past(self, link: Link | None, theirs: Version) -> bool:
        """Another book may send a version that is older than the base, or has seen ours."""
        return link is None or (self.is_book and not _is_at(link, theirs))

    def base_of(self, record: R, link: Link | None, theirs: Version) -> Values:
        if link and not self.needs_past(link, theirs):
            return link.base
        return self.pasts.of(record).base_for(theirs, self._sets)

    def link_new(
        self, record_id: int, key: str, item: Values, theirs: Version, result: Values
    ) -> None:
        """Link a record that was made from a source's item, and came out as `result`."""
        if self.is_book:
            differing = [name for name in theirs.values | result if _differs(name, theirs, result)]
            merged = _resolutions(differing, theirs.marks, result)
            item = item | _marks_item(as_edits(theirs.marks), as_edits(merged))
        self.move_on(None, record_id, key, item, theirs.values)

    def link_merged(
        self,
        record: R,
        link: Link | None,
        key: str,
        item: Values,
        theirs: Version,
        outcome: Outcome,
    ) -> None:
        """Link a record that was merged with a source's item. `record` is as it was before."""
        base = theirs.values
        if self.is_book and link and _is_at(link, theirs) and not outcome.changed:
            item = item | _marks_item(link.item.get("edits"), link.item.get("merged"))
        elif self.is_book:
            base, marks = _after_merge(self.pasts.of(record), link, theirs, outcome)
            if not (link or marks or item) and key == getattr(record, "uid", None):
                return  # the history holds all that they sent
            item = item | marks
        self.move_on(link, record.id, key, item, base)

    def move_on(
        self, link: Link | None, record_id: int, key: str, item: Values, base: Values
    ) -> None:
        if link is None:
            self._links.append((None, Link(0, 0, self._kind.table, record_id, key, base, item)))
        elif (link.record_id, link.key, link.item, link.base) != (record_id, key, item, base):
            moved = structs.replace(link, record_id=record_id, key=key, base=base, item=item)
            self._links.append((link, moved))
        if len(self._links) == ROWS_PER_WRITE:
            self.save_links()
            self._tx.write_history()

    def save_links(self) -> None:
        """Write those that are left."""
        if not self._links:
            return
        tx = self._tx
        source = self._source = stored_source(tx, self._source)
        pairs = [
            (old, new if old else structs.replace(new, id=tx.new_id(Link), source_id=source.id))
            for old, new in self._links
        ]
        tx.save(LINKED, pairs)
        self._links.clear()


def _is_at(link: Link, theirs: Version) -> bool:
    return link.base == theirs.values and as_marks(link.item.get("edits", {})) == theirs.marks


def _differs(name: str, theirs: Version, result: Values) -> bool:
    return result.get(name) != theirs.values.get(name)


def _resolutions(names: list[str], marks: Marks, result: Values) -> Marks:
    """The marks of values that a merge has settled, so that the other side takes them in turn."""
    return {
        name: frozenset([mark_of(name, sorted(marks.get(name, ())), result.get(name))])
        for name in names
    }


def _marks_item(edits: object, merged: object) -> Values:
    return {name: marks for name, marks in {"edits": edits, "merged": merged}.items() if marks}


def _after_merge(
    past: Past, link: Link | None, theirs: Version, outcome: Outcome
) -> tuple[Values, Values]:
    """A link's base and marks. The base moves on only where the source had news."""
    result = outcome.values
    base = dict(link.base if link else theirs.values)
    edits = as_marks(link.item.get("edits", {})) if link else dict(theirs.marks)
    names = base | theirs.values | theirs.marks | result
    news = [name for name in names if _has_news(past, name, theirs)]
    settled_here = [name for name in outcome.changed if name not in news]
    for name in news:
        put(base, name, theirs.values.get(name))
        edits[name] = theirs.marks.get(name, NO_MARKS)
        is_by_hand = edits[name] <= past.marks.get(name, NO_MARKS)
        if is_by_hand or _differs(name, theirs, result):
            settled_here.append(name)
    if not (link or news or settled_here):
        return base, {}
    both = joined(past.marks, theirs.marks)
    known = joined(marks_in(link), _resolutions(settled_here, both, result))
    merged = {name: marks - edits.get(name, NO_MARKS) for name, marks in known.items()}
    return base, _marks_item(as_edits(edits), as_edits(merged))


def _has_news(past: Past, name: str, theirs: Version) -> bool:
    if name == PLACE:
        return not theirs.marks[name] <= past.marks.get(name, NO_MARKS)
    return past.is_news(name, theirs)
