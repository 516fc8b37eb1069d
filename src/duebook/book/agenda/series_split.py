"""Cutting a series in two at one occurrence, for "this and following"."""

from datetime import datetime

from msgspec import structs

from duebook.book.agenda.series import (
    HORIZON,
    rule_times,
    start_text,
    wall_of,
    with_extent,
    with_until,
)
from duebook.book.core.records import Event
from duebook.common.recurrence import read_rule
from duebook.common.rule_edits import ending_at, restarted, with_end
from duebook.common.rule_times import count_before, nth_time


def before_key(event: Event, key: str) -> Event | None:
    """The series up to an occurrence, without that one. None if nothing comes before it."""
    past = structs.replace(
        event,
        extra=[each for each in event.extra if each < key],
        skipped=[each for each in event.skipped if each < key],
        changed={each: own for each, own in event.changed.items() if each < key},
    )
    start, count = wall_of(event.start), _regular_before(event, wall_of(key))
    off_rule = [
        each for each in past.extra if not any(rule_times(event, wall_of(each), wall_of(each)))
    ]
    if count + len(off_rule) <= len(past.skipped):
        return None
    if not count or not event.recurrence:
        return _without_rule(past, past.extra + ([start.isoformat()] if count else []))
    rule = read_rule(event.recurrence, start)
    if rule.count:
        recurrence = with_end(event.recurrence, start, count=count)
    else:
        last = nth_time(rule, start, count, wall_of(key)) or start
        recurrence = ending_at(event.recurrence, start, last)
    return with_extent(with_until(structs.replace(past, recurrence=recurrence)))


def from_key(event: Event, key: str) -> Event:
    """The series from an occurrence on, with what is left of its COUNT."""
    rest = structs.replace(
        event,
        extra=[each for each in event.extra if each >= key],
        skipped=[each for each in event.skipped if each >= key],
        changed={each: own for each, own in event.changed.items() if each >= key},
    )
    start, wall = wall_of(event.start), wall_of(key)
    first = next(rule_times(event, wall, wall + HORIZON), None)
    if first == start:
        return with_extent(rest)
    if not first or not event.recurrence:
        return _without_rule(rest, rest.extra)
    recurrence = restarted(event.recurrence, start, first)
    if count := read_rule(event.recurrence, start).count:
        recurrence = with_end(recurrence, first, count=count - _regular_before(event, wall))
    rest = structs.replace(rest, start=start_text(event, first), recurrence=recurrence)
    return with_extent(with_until(rest))


def _regular_before(event: Event, wall: datetime) -> int:
    """How many times the rule gives before `wall`, skipped or not."""
    start = wall_of(event.start)
    if wall <= start:
        return 0
    if not event.recurrence:
        return 1
    if event.until:
        wall = min(wall, wall_of(event.until).replace(microsecond=1))
    return count_before(read_rule(event.recurrence, start), start, wall)


def _without_rule(event: Event, keys: list[str]) -> Event:
    """A series of just these occurrences."""
    start = start_text(event, wall_of(min(keys)))
    listed = structs.replace(event, start=start, recurrence=None, until=None, extra=sorted({*keys}))
    return with_extent(listed)
