"""What waits for what among the entries of an import: families, and links without loops."""

from collections.abc import Mapping
from typing import NamedTuple

from duebook.book.core.graphs import depth_first
from duebook.book.tasks.fields import STEP_LENGTH
from duebook.book.transfer.imported_task import ImportedTask
from duebook.common.text import one_line, shorten

INHERITED_LIMIT = 20
"""For one subtask. Without it, links would grow with the square of a large family."""

Ranks = dict[int, tuple[int, str]]
"""Where steps are in order, each entry's list, and a key that sorts as its step does."""
Links = Mapping[int, list[int]]
"""From one entry to others, each by its place in the source."""


class Outline(NamedTuple):
    places: dict[str, int]
    """By key. Where two entries have one key, it means the first."""
    steps: dict[int, str]
    """Each entry's step, in the order of filing."""
    children: Links


def outline_of(entries: list[ImportedTask]) -> Outline:
    """A family stands where its parent stood, in one step, with the parent last."""
    numbered = reversed(list(enumerate(entries)))
    places = {entry.key: place for place, entry in numbered if entry.key}
    children: dict[int, list[int]] = {}
    roots: list[int] = []
    for place, entry in enumerate(entries):
        parent = places.get(entry.parent or "")
        if parent is None:
            roots.append(place)
        else:
            children.setdefault(parent, []).append(place)
    names = {place: shorten(one_line(entries[place].text), STEP_LENGTH - 1) for place in children}
    # Entries that are each other's parents have no root, and would otherwise be lost.
    order = depth_first([*roots, *children], children)
    steps = {place: entries[root].group or names.get(root, "") for root, place, _ in order}
    return Outline(places, steps, children)


def inherited(
    entries: list[ImportedTask], order: list[int], links: Links, children: Links
) -> Links:
    """For each open subtask, the open entries that its parents wait for.

    In `order`, subtasks come before their parent.
    """
    found: dict[int, list[int]] = {}
    for parent in (place for place in reversed(order) if place in children):
        family = set(children[parent])
        outside = (other for other in links.get(parent, ()) if other not in family)
        own = [other for other in outside if entries[other].is_open]
        if others := _union(own, found.get(parent, []))[:INHERITED_LIMIT]:
            found |= dict.fromkeys(children[parent], others)
    return {place: found[place] for place in order if place in found and entries[place].is_open}


def with_links(links: Links, more: Links) -> Links:
    """`links`, which have no loop, and those of `more` that would not close one."""
    both = {place: _union(links.get(place, []), more.get(place, [])) for place in {*links, *more}}
    # The first order suits both where one can. The second departs from it where `links` must.
    preferred = [place for _, place, _ in depth_first(sorted(both), both)]
    rank = {place: number for number, (_, place, _) in enumerate(depth_first(preferred, links))}
    return {place: [other for other in both[place] if rank[other] < rank[place]] for place in both}


def in_step_order(links: Links, ranks: Ranks) -> Links:
    """Without the links to a later step of one list, which waits for the earlier ones already."""

    def is_later(place: int, other: int) -> bool:
        own, others = ranks.get(place), ranks.get(other)
        return bool(own and others and own[0] == others[0] and own < others)

    return {
        place: [other for other in links[place] if not is_later(place, other)] for place in links
    }


def _union(first: list[int], second: list[int]) -> list[int]:
    return list(dict.fromkeys([*first, *second]))
