"""Telling which earlier source a file is.

Plans made from one template have many items in common, so those alone decide nothing. The less a
file's name says, the less of an earlier source it may overwrite.
"""

from pathlib import Path, PurePath
from typing import NamedTuple

from duebook.book.core.records import Source
from duebook.book.merge.matching import Matching
from duebook.common.repository import find_repository

PIPED = "-"
"""The name of what came on standard input."""
BEYOND_CHANCE = 5
"""So many items in common, and more than half, do not happen to two unrelated files."""


class Candidate(NamedTuple):
    source: Source
    matching: Matching
    goes_elsewhere: bool
    """The import names a list that holds none of the tasks that the two have in common."""


def is_path(name: str) -> bool:
    """A browser gives only a file's name."""
    return PurePath(name).is_absolute()


def public_name(name: str) -> str:
    """What a note calls a source. Teammates and other books read notes, so it has no folder."""
    if name == PIPED:
        return "the source"
    return PurePath(name).name if is_path(name) else name


def telling_name(earlier: str, name: str) -> str:
    """An earlier source's name, with its folder only if nothing else tells it from `name`."""
    return earlier if public_name(earlier) == public_name(name) else public_name(earlier)


def is_same_source(name: str, candidate: Candidate) -> bool:
    """Whether a file is the candidate, which may have been moved, piped or downloaded again."""
    matching, earlier = candidate.matching, candidate.source.name
    if matching.is_another_plan:
        return False
    if _is_one_place(name, earlier):
        return matching.is_mostly_shared or not candidate.goes_elsewhere
    if not matching.shared or matching.is_retitled:
        return False
    if is_path(name) and is_still_there(earlier):
        is_beside = PurePath(name).parent == PurePath(earlier).parent
        return is_beside and matching.same >= BEYOND_CHANCE and _fits_by_another_name(candidate)
    if _may_be_one_name(name, earlier):
        return _fits_by_this_name(candidate)
    return _fits_by_another_name(candidate)


def _fits_by_this_name(candidate: Candidate) -> bool:
    matching = candidate.matching
    shared, (smaller, larger) = matching.shared, matching.sizes
    if matching.is_like_a_sibling:
        return False
    if candidate.goes_elsewhere:
        return shared == smaller and (shared > 1 or smaller == larger)
    return matching.is_mostly_shared or (2 * shared == smaller and not matching.unlike)


def _fits_by_another_name(candidate: Candidate) -> bool:
    matching = candidate.matching
    shared, (smaller, larger) = matching.shared, matching.sizes
    if candidate.goes_elsewhere or not matching.is_mostly_shared:
        return False
    overwritten = matching.rewritten + matching.begun_again
    if matching.same >= BEYOND_CHANCE:
        return matching.same >= 4 * overwritten
    if matching.same < 4 * (overwritten + matching.replaced) or 4 * shared < larger:
        return False
    return shared > 1 or smaller == larger


def is_lookalike(name: str, candidate: Candidate) -> bool:
    """Whether a person might have expected a file to be taken for the candidate."""
    matching = candidate.matching
    has_its_place = name == candidate.source.name != PIPED and matching.is_another_plan
    return not candidate.goes_elsewhere and (has_its_place or matching.is_mostly_shared)


def is_still_there(name: str) -> bool:
    try:
        return is_path(name) and Path(name).exists()
    except OSError:
        return False


def _is_one_place(one: str, other: str) -> bool:
    """The same path, also in another clone of a repository."""
    if not (is_path(one) and is_path(other)):
        return False
    return one == other or _place_in_origin(one) == _place_in_origin(other)


def _place_in_origin(name: str) -> tuple[str | None, PurePath]:
    path = PurePath(name)
    repository = find_repository(str(path.parent))
    if repository and repository.origin and path.is_relative_to(repository.main_checkout):
        return repository.origin, path.relative_to(repository.main_checkout)
    return None, path


def _may_be_one_name(one: str, other: str) -> bool:
    return PIPED in (one, other) or PurePath(one).name == PurePath(other).name


def name_after(name: str, source: Source) -> str:
    """What a source is called once it has come under `name`.

    A copy does not rename it, and neither does anything rename one that was given its name.
    """
    earlier = source.name
    if is_path(earlier):
        return name if is_path(name) and not is_still_there(earlier) else earlier
    return name if earlier in (PIPED, PurePath(name).name) else earlier
