"""Telling which earlier source a file is. Its name is only a hint: its items decide."""

from pathlib import Path, PurePath
from typing import NamedTuple

from duebook.book.core.records import Source
from duebook.book.merge.matching import Matching

PIPED = "-"
"""The name of what came on standard input."""
BEYOND_CHANCE = 5
"""So many items in common, and more than half, do not happen to two unrelated files."""


class Candidate(NamedTuple):
    source: Source
    matching: Matching
    size: int
    """How many items it has had."""
    goes_elsewhere: bool
    """The import names a list that holds none of the tasks that the two have in common."""


def is_path(name: str) -> bool:
    """A browser gives only a file's name."""
    return PurePath(name).is_absolute()


def is_same_source(name: str, size: int, candidate: Candidate) -> bool:
    """Whether a file of `size` items is the candidate, which may have been moved or piped."""
    matching, earlier = candidate.matching, candidate.source.name
    shared, smaller = matching.shared, min(size, candidate.size)
    if name == earlier and is_path(name):
        is_unrelated = candidate.goes_elsewhere and 2 * shared <= smaller
        return not (matching.is_another_plan or is_unrelated)
    if not shared or matching.is_another_plan:
        return False
    if _may_be_one_name(name, earlier):
        if candidate.goes_elsewhere:
            return shared == smaller and (shared > 1 or size == candidate.size)
        return 2 * shared > smaller or (2 * shared == smaller and not matching.unlike)
    if candidate.goes_elsewhere or 2 * shared <= smaller:
        return False
    if matching.same >= BEYOND_CHANCE:
        return True
    larger = max(size, candidate.size)
    if 4 * shared < larger:
        return False
    if is_still_there(earlier):  # so this is a copy, if anything
        return matching.same == smaller > 1 or 4 * matching.same >= 3 * larger > 3
    return shared > 1 or size == candidate.size


def is_still_there(name: str) -> bool:
    try:
        return is_path(name) and Path(name).exists()
    except OSError:
        return False


def _may_be_one_name(one: str, other: str) -> bool:
    if is_path(one) and is_path(other):
        return False
    return PIPED in (one, other) or PurePath(one).name == PurePath(other).name


def name_after(name: str, source: Source) -> str:
    """What a source is called once it has come under `name`. A copy does not rename it."""
    is_better = is_path(name) or source.name == PIPED
    return name if is_better and not is_still_there(source.name) else source.name
