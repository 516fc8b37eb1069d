"""What waits for what among the entries of an import: families, and links without loops."""

from collections.abc import Iterable, Iterator, Mapping

from duebook.book.tasks.fields import CUT_AT
from duebook.book.transfer.imported_task import ImportedTask
from duebook.common.text import one_line, shorten

INHERITED_LIMIT = 20
"""For one subtask. Without it, links would grow with the square of a large family."""

Ranks = dict[int, tuple[int, int]]
"""Where steps are in order, the list of each new entry and the number of its step."""
Links = Mapping[int, list[int]]
"""From one entry to others, each by its place in the source."""


def depth_first(starts: Iterable[int], links: Links) -> Iterator[tuple[int, int, list[int]]]:
    """Each place after all that it leads to: its start, itself, and its links but for loops."""
    seen: set[int] = set()
    for start in starts:
        if start in seen:
            continue
        seen.add(start)
        # A chain may be far longer than Python's stack, so keep our own.
        path = {start: iter(links.get(start, ()))}
        while path:
            place = next(reversed(path))
            other = next(path[place], None)
            if other is None:
                kept = [it for it in links.get(place, ()) if it not in path]
                path.popitem()
                yield start, place, kept
            elif other not in seen:
                seen.add(other)
                path[other] = iter(links.get(other, ()))


def families(
    entries: list[ImportedTask], places: Mapping[str, int]
) -> tuple[dict[int, str], Links]:
    """Each entry's step, in the order of filing, and each parent's subtasks.

    A family stands where its parent stood, in one step, with the parent last.
    """
    children: dict[int, list[int]] = {}
    roots: list[int] = []
    for place, entry in enumerate(entries):
        parent = places.get(entry.parent or "")
        (roots if parent is None else children.setdefault(parent, [])).append(place)
    names = {it: shorten(one_line(entries[it].text), CUT_AT["group"] - 1) for it in children}
    # Entries that are each other's parents have no root, and would otherwise be lost.
    order = depth_first([*roots, *children], children)
    return {place: entries[root].group or names.get(root, "") for root, place, _ in order}, children


def inherited(
    entries: list[ImportedTask], order: list[int], links: Links, children: Links
) -> Links:
    """The open entries that hold each open subtask back by holding its parents back.

    In `order`, subtasks come before their parent.
    """
    found: dict[int, list[int]] = {}
    for parent in filter(children.__contains__, reversed(order)):
        family = set(children[parent])
        own = [it for it in links.get(parent, ()) if it not in family and entries[it].is_open]
        if others := [*dict.fromkeys([*own, *found.get(parent, ())])][:INHERITED_LIMIT]:
            found |= dict.fromkeys(children[parent], others)
    return {place: found[place] for place in order if place in found and entries[place].is_open}


def with_links(links: Links, more: Links) -> Links:
    """`links`, which have no loop, and those of `more` that would not close one."""
    both = {it: [*dict.fromkeys([*links.get(it, ()), *more.get(it, ())])] for it in {*links, *more}}
    # The first order suits both where one can. The second departs from it where `links` must.
    wished = [place for _, place, _ in depth_first(sorted(both), both)]
    rank = {place: number for number, (_, place, _) in enumerate(depth_first(wished, links))}
    return {place: [it for it in both[place] if rank[it] < rank[place]] for place in both}


def in_step_order(links: Links, ranks: Ranks) -> Links:
    """Less the links to a later step of one list, which waits for the earlier ones already."""

    def is_later(place: int, other: int) -> bool:
        one, two = ranks.get(place), ranks.get(other)
        return bool(one and two and one[0] == two[0] and one < two)

    return {place: [it for it in links[place] if not is_later(place, it)] for place in links}
