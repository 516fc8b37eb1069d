"""Tasks as they stand in a file, before the book takes them in. Every format yields these."""

import re
from collections.abc import Generator, Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import lru_cache
from typing import Any, cast

from msgspec import Struct, field

from duebook.book.errors import Refusal
from duebook.book.tables import to_json
from duebook.book.task_fields import CUT_AT, Priority
from duebook.book.text import one_line, quote, shorten

INHERITED_LIMIT = 20
"""For one subtask. Without it, links would grow with the square of a large family."""


class EntryNote(Struct):
    text: str
    author: str | None = None
    at: str | None = None


class Entry(Struct, omit_defaults=True):
    """Nothing in it is cleaned or checked yet. Dates are in any form that people may type."""

    text: str
    where: str = ""
    """Its place in the source, for messages: `line 12`."""
    key: str = ""
    """What `parent` and `after` call it."""
    identity: str = ""
    """What it is known by when its source is imported again. By default, its step and text."""
    uid: str = ""
    """Instead of `identity`, where the source is duebook itself."""
    list_name: str | None = field(name="list", default=None)
    group: str = ""
    description: str = ""
    priority: Priority | None = None
    tags: list[str] = []
    due: str | None = None
    alarm_minutes_before: int | None = None
    color: str | None = None
    pinned: bool = False
    done: bool = False
    archived: bool = False
    created_at: str | None = None
    done_at: str | None = None
    parent: str | None = None
    after: list[str] = []
    notes: list[EntryNote] = []
    extra: dict[str, Any] = {}
    """The fields that have no home. They go into the description."""

    @property
    def is_open(self) -> bool:
        return not (self.done or self.archived)


def name_of(entry: Entry) -> str:
    return f"{quote(entry.text, 40)} ({entry.where})"


@contextmanager
def about(subject: Entry | str) -> Generator[None]:
    """Say which part of the source a refusal concerns."""
    try:
        yield
    except Refusal as refusal:
        name = subject if isinstance(subject, str) else name_of(subject)
        raise Refusal(refusal.code, f"{name}: {refusal}", **refusal.details) from None


def _in_words(value: Any) -> str:
    if isinstance(value, list):
        return ", ".join(map(_in_words, cast(list[Any], value)))
    return to_json(cast(object, value)) if isinstance(value, dict) else str(value).strip()


@lru_cache
def _label(name: str) -> str:
    return re.sub(r"_|(?<=[a-z])(?=[A-Z])", " ", name).strip().capitalize()


def describe(description: str, extra: dict[str, Any]) -> str:
    """The description, then a line for each field that has no home: `Test strategy: …`."""
    parts = [description.rstrip()] if description.strip() else []
    for name, value in extra.items():
        if value is not None and (words := _in_words(value)):
            label = _label(name)
            parts.append(f"{label}:\n{words}" if "\n" in words else f"{label}: {words}")
    return "\n\n".join(parts)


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


def families(entries: list[Entry], places: Mapping[str, int]) -> tuple[dict[int, str], Links]:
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


def inherited(entries: list[Entry], order: list[int], links: Links, children: Links) -> Links:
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
