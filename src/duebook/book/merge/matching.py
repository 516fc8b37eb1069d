"""Which of a source's items are those that it had before, where they have no uid.

Each rule pairs some of what the rules before it have left. In doubt an item counts as new, since a
double is seen at once and a wrong pair is not.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from difflib import SequenceMatcher
from functools import cached_property
from itertools import product
from typing import NamedTuple

from duebook.book.merge.words import without_id, words_digest, words_of

FILLERS = frozenset("a an the to of for and le la les l un une de d du".split())  # noqa: SIM905
MOST_COMPARED = 400
"""Pairs within one step or one gap. Where that much was replaced, nothing is a rewording."""
MOST_RESPELLED = 3
"""Where more words differ, none is tried as another form of the other side's, which is slow."""
EXTENDED = 0.4
"""The least share of the longer text that the shorter must make up, if it is all in there."""
REPHRASED = 0.75
"""The least share of their words that two texts must have in common otherwise."""
MARGIN = 0.15


class Item(NamedTuple):
    id: str
    """Its id within the source, if it has one."""
    key: str
    """Stands for `id`, which is not kept of a task that was deleted permanently."""
    identity: str
    text: str
    list_name: str
    step: str | None
    """None for a subtask."""
    is_open: bool
    """In the source."""
    under: str = ""
    """Its parent's text, if it is numbered after its parent, as `2.1` is."""
    erased_words: str = ""
    """The digest that stands for `text`, in a task that was deleted permanently."""


def numbered_under(item_id: str, parent_id: str, parent_text: str) -> str:
    """What `Item.under` holds."""
    return without_id(parent_text, parent_id) if item_id.startswith(f"{parent_id}.") else ""


Key = Callable[[Item], Hashable]


class Matching:
    """Both sides are given in their order."""

    def __init__(self, old: Sequence[Item], new: Sequence[Item]) -> None:
        self._old, self._new = old, new
        self.sizes = sorted([len(old), len(new)])
        self.pairs: dict[int, int] = {}
        """From a new item to an old one, each by its place."""
        self.reworded: list[int] = []
        """The new items that were paired for no better reason than their like words."""
        self.unlike: set[int] = set()
        """The new items that have nothing in common with an old one but its id."""
        self._left_old, self._left_new = list(range(len(old))), list(range(len(new)))
        self._old_keys, self._new_keys = {each.key for each in old}, {each.key for each in new}
        self._pair_same_words()
        self.same = len(self.pairs)
        """How many pairs have the same words."""
        self._pair_by_id(lambda item: item.key and (item.key, item.list_name, item.step))
        self._pair_by_id(lambda item: item.key)
        self._pair_rewordings()

    @property
    def shared(self) -> int:
        """How many items the sides have in common. Like words count only beside the same ones."""
        return min(len(self.pairs.keys() - self.unlike), 2 * self.same)

    @property
    def is_mostly_shared(self) -> bool:
        return 2 * self.shared > self.sizes[0]

    @property
    def absent(self) -> list[int]:
        """The old items that have no pair."""
        return self._left_old

    @property
    def replaced(self) -> int:
        """How many items have gone while another has come."""
        return min(len(self._left_old), len(self._left_new))

    @cached_property
    def rewritten(self) -> int:
        """In how many pairs some words have given way to others."""
        return sum(not _is_extended(*pair) for pair in self._paired_items[self.same :])

    @cached_property
    def begun_again(self) -> int:
        """How many finished items are open again, if all of them are."""
        reopened = [now.is_open for was, now in self._paired_items if not was.is_open]
        return len(reopened) if all(reopened) else 0

    @cached_property
    def is_retitled(self) -> bool:
        """Items have kept their words and steps but none its identity, which has the title."""
        if any(was.identity == now.identity for was, now in self._paired_items):
            return False
        return any(
            was.step is not None and (was.key, was.text, was.step) == (now.key, now.text, now.step)
            for was, now in self._paired_items
        )

    @property
    def is_another_plan(self) -> bool:
        """A new plan in an old one's place has its ids, and some words if both had a template."""
        if self.sizes == [1, 1]:
            return False
        starts_afresh = self.is_retitled or 0 < self.begun_again == len(self.pairs)
        has_other_work = 2 * (self.rewritten + self.replaced) >= max(self.same, 1)
        has_other_items = len(self.unlike) > 2 * len(self.pairs.keys() - self.unlike)
        return has_other_items or (starts_afresh and has_other_work)

    @property
    def is_like_a_sibling(self) -> bool:
        """Too much would be overwritten for a source that is known only by its items.

        One item may be rewritten beside two that are the same, and one more for each three more.
        """
        is_changed = self.rewritten or self.replaced
        overwritten = self.rewritten + (self.begun_again if is_changed else 0)
        return self.same < 3 * overwritten - 1

    @cached_property
    def _paired_items(self) -> list[tuple[Item, Item]]:
        """Those with the same words come first."""
        return [(self._old[old], self._new[new]) for new, old in self.pairs.items()]

    def _settle(self, pairs: dict[int, int]) -> None:
        self.pairs |= pairs
        taken = set(pairs.values())
        self._left_new = [place for place in self._left_new if place not in pairs]
        self._left_old = [place for place in self._left_old if place not in taken]

    def _groups(self, key: Key, beside: int = 0) -> Iterator[tuple[list[int], list[int]]]:
        """The unpaired items of both sides that have the same key, unless that is empty.

        With `beside`, the items so many places on must have the same words too.
        """

        def key_at(items: Sequence[Item], place: int) -> Hashable:
            found, other = key(items[place]), place + beside
            if not (found and beside):
                return found
            return 0 <= other < len(items) and (found, _words(items[other]))

        if not (self._left_old and self._left_new):
            return
        groups: defaultdict[Hashable, tuple[list[int], list[int]]] = defaultdict(lambda: ([], []))
        for place in self._left_new:
            groups[key_at(self._new, place)][1].append(place)
        for place in self._left_old:
            if (found := key_at(self._old, place)) and found in groups:
                groups[found][0].append(place)
        yield from (group for group in groups.values() if group[0])

    def _pair_same_words(self) -> None:
        self._pair_lone(lambda item: item.under and (item.under, without_id(item.text, item.id)))
        self._pair_lone(lambda item: (item.key, item.identity))
        for beside in (-1, 1):
            self._pair_lone(lambda item: (item.key, item.identity, item.is_open), beside)
        self._pair_by(lambda item: (item.key, item.identity), even_if_unequal=True)
        self._pair_by(lambda item: item.identity, even_if_unequal=True)
        self._pair_by(lambda item: item.step and _words(item) and _in_its_step(item))
        self._pair_by(lambda item: item.key and (item.key, _words(item)))
        self._pair_by(lambda item: _words(item) and _in_its_step(item))
        self._pair_by(_words)
        self._pair_lone(_words, beside=-1)
        if any(self._old[place].erased_words for place in self._left_old):
            self._pair_by(lambda item: item.erased_words or words_digest(item.text, item.id))

    def _lone_pairs(self, key: Key, beside: int = 0) -> dict[int, int]:
        groups = self._groups(key, beside)
        return {news[0]: olds[0] for olds, news in groups if len(olds) == len(news) == 1}

    def _pair_lone(self, key: Key, beside: int = 0) -> None:
        pairs = self._lone_pairs(key, beside)
        self._settle({new: old for new, old in pairs.items() if self._ids_allow(old, new)})

    def _pair_by(self, key: Key, even_if_unequal: bool = False) -> None:
        """Items that are alike are paired in order, if each side has as many of them."""
        pairs: dict[int, int] = {}
        for olds, news in self._groups(key):
            if len(olds) > len(news) and even_if_unequal:
                olds = self._likeliest(olds, news)
            if len(olds) == len(news) or even_if_unequal:
                zipped = zip(olds, news, strict=False)
                pairs |= {new: old for old, new in zipped if self._ids_allow(old, new)}
        self._settle(pairs)

    def _likeliest(self, olds: list[int], news: list[int]) -> list[int]:
        """Of twins, it is usually a finished one that was taken out of the source."""
        surplus = len(olds) - len(news)
        closed = [place for place in olds if not self._old[place].is_open]
        still_closed = sum(not self._new[place].is_open for place in news)
        gone = set(closed[: min(surplus, max(0, len(closed) - still_closed))])
        return [place for place in olds if place not in gone]

    def _ids_allow(self, old: int, new: int) -> bool:
        """Two ids are two items, unless the source was numbered again."""
        was, now = self._old[old].key, self._new[new].key
        return was == now or not (was and now) or was in self._new_keys or now in self._old_keys

    def _pair_by_id(self, key: Key) -> None:
        """An id may have passed to other work, if its item was finished or other ids moved."""
        keys = ((self._old[old].key, self._new[new].key) for new, old in self.pairs.items())
        is_renumbered = any(was and now and was != now for was, now in keys)
        pairs: dict[int, int] = {}
        for new, old in self._lone_pairs(key).items():
            was, now = self._old[old], self._new[new]
            may_be_reused = is_renumbered or (now.is_open and not was.is_open)
            if not may_be_reused or _telling(was) & _telling(now):
                pairs[new] = old
            if not self._score(old, new, in_place=True):
                self.unlike.add(new)
        self._settle(pairs)

    def _pair_rewordings(self) -> None:
        """A pair must be clearly better than any other that either of its items could make."""
        scores = {pair: self._score(*pair, in_place=flag) for pair, flag in self._nearby().items()}
        rivals: defaultdict[tuple[str, int], list[float]] = defaultdict(list)
        for (old, new), score in scores.items():
            rivals["old", old].append(score)
            rivals["new", new].append(score)
        pairs: dict[int, int] = {}
        for (old, new), score in scores.items():
            contenders = [*rivals["old", old], *rivals["new", new]]
            if score and sum(other > score - MARGIN for other in contenders if other) == 2:
                pairs[new] = old
        self.reworded = sorted(
            new for new, old in pairs.items() if _words(self._old[old]) != _words(self._new[new])
        )
        self._settle(pairs)

    def _nearby(self) -> dict[tuple[int, int], bool]:
        """The unpaired items that share a step or a neighbour, and whether it is a neighbour."""
        nearby: dict[tuple[int, int], bool] = {}
        if not (self._left_old and self._left_new):
            return nearby
        steps = self._groups(lambda item: item.step is not None and (item.list_name, item.step))
        groups = [(group, False) for group in steps]
        groups += [(group, True) for backwards in (False, True) for group in self._gaps(backwards)]
        for (olds, news), in_place in groups:
            if len(olds) * len(news) <= MOST_COMPARED:
                nearby |= dict.fromkeys(product(olds, news), in_place)
        return nearby

    def _gaps(self, backwards: bool) -> Iterator[tuple[list[int], list[int]]]:
        """The unpaired items of both sides that follow one paired item, or precede it."""
        paired = {old: old for old in self.pairs.values()}
        olds = _by_neighbour(len(self._old), paired, backwards)
        news = _by_neighbour(len(self._new), self.pairs, backwards)
        yield from ((olds[anchor], news[anchor]) for anchor in news if anchor in olds)

    def _score(self, old: int, new: int, *, in_place: bool) -> float:
        """How alike two items are, or 0 if the new one is not surely a rewording of the old."""
        was, now = self._old[old], self._new[new]
        if not self._ids_allow(old, new) or (now.is_open and not was.is_open):
            return 0  # in the second case it is more likely the work that follows
        return likeness(was, now, in_place=in_place)


def likeness(old: Item, new: Item, *, in_place: bool) -> float:
    """The share of their words that two items have in common, or 0 if it may be chance.

    Less is asked of one that is `in_place` of the other, by its id or its neighbours.
    """
    was, now = _telling(old), _telling(new)
    if not (was and now) or _have_other_numbers(was, now):
        return 0
    common = _in_common(was, now)
    share = common / max(len(was), len(now))
    if common == min(len(was), len(now)):
        return share if share >= EXTENDED and (common > 1 or in_place) else 0
    return share if share >= REPHRASED and in_place else 0


def _by_neighbour(
    count: int, paired: dict[int, int], backwards: bool
) -> dict[int | None, list[int]]:
    gaps: dict[int | None, list[int]] = {}
    anchor = None
    for place in reversed(range(count)) if backwards else range(count):
        if place in paired:
            anchor = paired[place]
        else:
            gaps.setdefault(anchor, []).append(place)
    return gaps


def _words(item: Item) -> tuple[str, ...]:
    return words_of(item.text, item.id)


def _in_its_step(item: Item) -> Hashable:
    return item.list_name, item.step, _words(item)


def _is_extended(old: Item, new: Item) -> bool:
    """Whether words were only added, or only taken out."""
    was, now = _telling(old), _telling(new)
    return bool(was) and _in_common(was, now) == min(len(was), len(now))


def _telling(item: Item) -> frozenset[str]:
    return frozenset(_words(item)) - FILLERS


def _have_other_numbers(one: frozenset[str], other: frozenset[str]) -> bool:
    """As `Migrate shard 3` and `Migrate shard 4` have."""
    return all(re.search(r"\d", " ".join(words)) for words in (one - other, other - one))


def _in_common(one: frozenset[str], other: frozenset[str]) -> int:
    unmatched, own = sorted(other - one), sorted(one - other)
    if min(len(own), len(unmatched)) > MOST_RESPELLED:
        return len(one & other)
    for word in own:
        if twin := next((each for each in unmatched if _is_same_word(word, each)), None):
            unmatched.remove(twin)
    return len(other) - len(unmatched)


def _is_same_word(one: str, other: str) -> bool:
    """With another ending, or spelled better. `install` and `uninstall` are different words."""
    shorter = min(len(one), len(other))
    start = next((place for place in range(shorter) if one[place] != other[place]), shorter)
    if not start or not (one + other).isalpha():
        return False
    if start >= max(3, shorter - 1) or start >= max(5, shorter - 3):
        return True
    return shorter > 3 and SequenceMatcher(None, one, other).ratio() >= 0.8
