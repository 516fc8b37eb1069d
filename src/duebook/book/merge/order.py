"""Merging the order of siblings, and giving them positions with as few moves as may be."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Container, Hashable, Mapping, Sequence
from itertools import pairwise
from typing import Any, TypeVar

from duebook.book.core.positions import between

K = TypeVar("K", bound=Hashable)


def woven(
    ours: Sequence[K], theirs: Sequence[K], is_held: Callable[[K], bool], moved: Container[K]
) -> list[K]:
    """Ours, with what only they have put in, and with what both have in their order.

    What is held was moved here, and stays where it is. So does what only we have.
    """
    places = {key: place for place, key in enumerate(ours)}
    shared = [key for key in theirs if key in places]
    if not is_ascending([places[key] for key in shared]):
        shared = [key for key in shared if not is_held(key)]
    fixed = longest_ascending(shared, places, moved)
    moving = set(shared) - fixed
    leading: list[K] = []
    following: defaultdict[K, list[K]] = defaultdict(list)
    run = leading
    for key in theirs:
        if key in fixed:
            run = following[key]
        elif key in moving or key not in places:
            run.append(key)
    result: list[K] = []
    for key in ours:
        if key in fixed:
            result += [*leading, key, *following[key]]
            leading = []
        elif key not in moving:
            result.append(key)
    return result + leading


def is_ascending(ranks: Sequence[Any]) -> bool:
    return all(earlier < later for earlier, later in pairwise(ranks))


def longest_ascending(keys: Sequence[K], ranks: Mapping[K, Any], moved: Container[K]) -> set[K]:
    """The most keys whose ranks are in order. Where some are not, those `moved` are to blame."""
    if not is_ascending([ranks[key] for key in keys]):
        keys = [key for key in keys if key not in moved]
    ends: list[K] = []
    end_ranks: list[Any] = []
    previous: dict[K, K] = {}
    for key in keys:
        length = bisect_left(end_ranks, ranks[key])
        if length:
            previous[key] = ends[length - 1]
        ends[length : length + 1] = [key]
        end_ranks[length : length + 1] = [ranks[key]]
    found = ends[-1:]
    while found and found[-1] in previous:
        found.append(previous[found[-1]])
    return set(found)


def positions_for(
    order: Sequence[int], present: Mapping[int, str], moved: Container[int]
) -> dict[int, str]:
    """A position for each of these ids. As many as possible keep their `present` one."""
    staying = longest_ascending([each for each in order if each in present], present, moved)
    limits = iter([present[each] for each in order if each in staying])
    positions: dict[int, str] = {}
    low, high = None, next(limits, None)
    for each in order:
        if each in staying:
            low, high = present[each], next(limits, None)
        else:
            low = between(low, high, each)
        positions[each] = low
    return positions
