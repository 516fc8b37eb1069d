"""Merging two versions of a record, field by field, given the version that both began from."""

from collections.abc import Collection, Iterable
from typing import Any

from msgspec import Struct

Values = dict[str, Any]
"""A record's fields, as JSON holds them. An empty field is absent."""

UNKNOWN = object()
"""In a base, a value that cannot be told. Sides that differ in that field are in conflict."""


class Merged(Struct):
    values: Values
    taken: list[str] = []
    """The fields in which their change was taken."""
    kept: list[str] = []
    """The fields in which ours differs from theirs, for having been changed here."""
    conflicts: list[str] = []
    """The fields that were changed on both sides, differently. Ours stays."""

    def keep_ours(self, ours: Values, names: Iterable[str]) -> None:
        """Make a conflict of their changes to these fields, which do not fit with ours."""
        for name in [name for name in names if name in self.taken]:
            self.taken.remove(name)
            self.conflicts.append(name)
            put(self.values, name, ours.get(name))


def put(values: Values, name: str, value: Any) -> None:
    if value is None or value == []:
        values.pop(name, None)
    else:
        values[name] = value


def merge(base: Values, ours: Values, theirs: Values, sets: Collection[str] = ()) -> Merged:
    """The fields named in `sets` are lists, which merge a member at a time and never conflict."""
    merged = Merged(dict(ours))
    if ours == theirs:
        return merged
    for name in ours | theirs:
        was, here, there = base.get(name), ours.get(name), theirs.get(name)
        if here == there:
            continue
        if name in sets:
            _merge_members(merged, name, was or [], here or [], there or [])
        elif there == was:
            merged.kept.append(name)
        elif here == was:
            merged.taken.append(name)
            put(merged.values, name, there)
        else:
            merged.conflicts.append(name)
    return merged


def _merge_members(
    merged: Merged, name: str, was: list[Any], here: list[Any], there: list[Any]
) -> None:
    """Their order is taken only if ours has not changed at all."""
    removed, known = set(was).difference(there), {*was, *here}
    members = [each for each in here if each not in removed]
    members += [each for each in there if each not in known]
    if here == was:
        members = there
    if members != here:
        merged.taken.append(name)
        put(merged.values, name, members)
    if set(members) != set(there):
        merged.kept.append(name)
