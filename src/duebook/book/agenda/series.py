"""When one event happens: its rule, its exceptions and its zone, put together.

An occurrence is known by its key, the wall-clock time at which the series would have it start.
A `wall` is a wall-clock time with no zone. Instants, such as `low` and `high`, are epoch seconds.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Collection, Iterator
from datetime import datetime, timedelta, tzinfo
from functools import lru_cache
from heapq import merge
from operator import attrgetter
from zoneinfo import ZoneInfo

from msgspec import structs

from duebook.book.agenda.info import DAY, Occurrence, build_occurrence
from duebook.book.core.records import Event
from duebook.common.dates import LAST_YEAR, from_seconds, with_weekday
from duebook.common.effort import spend
from duebook.common.errors import Code, Refusal
from duebook.common.recurrence import bad_rule, read_rule
from duebook.common.rule_times import expand, nth_time

EPOCH = datetime(1970, 1, 1)
END_OF_TIME = datetime(LAST_YEAR, 12, 31)
FOREVER = (END_OF_TIME - EPOCH).total_seconds()
HORIZON = timedelta(days=36525)
"""How far ahead an occurrence is looked for."""
LOOKUP_STEPS = 4
"""The effort of finding or building one occurrence."""
NO_OFFSET = timedelta()
by_start = attrgetter("at")


def wall_of(text: str) -> datetime:
    """A stored start or key as a wall-clock time. A day is its midnight."""
    return datetime.fromisoformat(text[:19])


def zone_of(event: Event) -> ZoneInfo | None:
    return ZoneInfo(event.zone) if event.zone else None


def start_text(event: Event, wall: datetime) -> str:
    """A wall-clock time in the form of `Event.start`."""
    return (wall if event.zone else wall.date()).isoformat()


def planned(event: Event, key: str) -> Event:
    """One occurrence without its own changes, as a single event."""
    spend(LOOKUP_STEPS)
    start = start_text(event, wall_of(key))
    return structs.replace(event, start=start, recurrence=None, extra=[], skipped=[], changed={})


def instance(event: Event, key: str) -> Event:
    """One occurrence with its own changes, as a single event."""
    return structs.replace(planned(event, key), **event.changed.get(key, {}))


def with_skipped(event: Event, keys: Collection[str]) -> Event:
    """`event` without these occurrences, and without the changes that they had."""
    changed = {key: changes for key, changes in event.changed.items() if key not in keys}
    return structs.replace(event, skipped=sorted({*event.skipped, *keys}), changed=changed)


def occurrence_at(event: Event, key: str | None, reader_zone: tzinfo) -> Occurrence:
    """The occurrence with this key or, with none, the event's own start and end."""
    single = instance(event, key) if key else event
    start = datetime.fromisoformat(single.start)
    if not start.tzinfo:
        start = start.replace(tzinfo=ZoneInfo(single.zone) if single.zone else reader_zone)
    wall = wall_of(key) if key else None
    occurrence = build_occurrence(single, start.timestamp(), wall, reader_zone)
    occurrence.recurrence = event.recurrence
    return occurrence


def planned_occurrence(event: Event, key: str, reader_zone: tzinfo) -> Occurrence:
    """The occurrence with this key, without its own changes."""
    return occurrence_at(planned(event, key), None, reader_zone)


def rule_times(event: Event, earliest: datetime, latest: datetime) -> Iterator[datetime]:
    """The wall-clock times that the rule gives between two others, both included."""
    start = wall_of(event.start)
    if not event.recurrence:
        return iter([start] if earliest <= start <= latest else [])
    spend(LOOKUP_STEPS)
    latest = min(latest, wall_of(event.until) if event.until else END_OF_TIME)
    return expand(read_rule(event.recurrence, start), start, earliest, latest)


def keys_between(event: Event, earliest: datetime, latest: datetime) -> list[str]:
    """The keys between two wall-clock times, with those of skipped occurrences."""
    first = bisect_left(event.extra, earliest, key=wall_of)
    extra = event.extra[first : bisect_right(event.extra, latest, key=wall_of)]
    regular = [wall.isoformat() for wall in rule_times(event, earliest, latest)]
    spend(len(regular))
    return sorted({*extra, *regular})


def has_key(event: Event, wall: datetime) -> bool:
    return event.is_series and bool(keys_between(event, wall, wall))


def count_exceptions(event: Event) -> int:
    return len(event.extra) + len(event.skipped) + len(event.changed)


def occurrences_of(
    event: Event, low: float, high: float, reader_zone: tzinfo
) -> Iterator[Occurrence]:
    """The occurrences that start by `high` and are not over at `low`, in order."""
    if not event.is_series:
        only = occurrence_at(event, None, reader_zone)
        return iter([only] if overlaps(only, low, high, reader_zone) else [])
    regular = regular_occurrences(event, low, high, reader_zone)
    if not (event.extra or event.changed):
        return regular
    return merge(regular, exceptional_occurrences(event, low, high, reader_zone), key=by_start)


def exceptional_occurrences(
    event: Event, low: float, high: float, reader_zone: tzinfo
) -> list[Occurrence]:
    """The extra and changed occurrences in a window, by start."""
    # Comparing text sets most of them aside, at a fraction of the cost of building them.
    longest = max([event.length, *(own.get("length", 0) for own in event.changed.values())])
    earliest = _wall_in_utc(max(low - longest, event.first_at // 1000) - 2 * DAY).isoformat()
    latest = _wall_in_utc(high + DAY).isoformat()
    starts = {key: key for key in event.extra}
    starts |= {key: own.get("start", key) for key, own in event.changed.items()}
    near = {key for key, start in starts.items() if earliest <= start <= latest}
    found = (occurrence_at(event, key, reader_zone) for key in sorted(near - {*event.skipped}))
    return sorted((each for each in found if overlaps(each, low, high, reader_zone)), key=by_start)


def overlaps(occurrence: Occurrence, low: float, high: float, reader_zone: tzinfo) -> bool:
    return occurrence.at <= high and lasts_to(occurrence, low, reader_zone)


def lasts_to(occurrence: Occurrence, instant: float, reader_zone: tzinfo) -> bool:
    """Whether an occurrence is not over yet at `instant`."""
    if occurrence.at >= instant:
        return True
    last = occurrence.end or occurrence.start
    if isinstance(last, datetime):
        return last.timestamp() > instant
    return last >= from_seconds(instant, reader_zone).date()


def regular_occurrences(
    event: Event, low: float, high: float, reader_zone: tzinfo
) -> Iterator[Occurrence]:
    """The occurrences in a window that come from the rule and are not skipped or changed."""
    zone = ZoneInfo(event.zone) if event.zone else reader_zone
    exceptions = {*event.skipped, *event.extra, *event.changed}
    first_start = max(low - event.length, event.first_at // 1000)
    earliest = min(_walls_at(first_start if event.zone else first_start - DAY, zone))
    latest = max(_walls_at(high, zone)) if high < FOREVER else earliest + HORIZON
    # An hour that the clocks skip is read as the next one, so two times can give one instant.
    seen: set[float] = set()
    for wall in rule_times(event, earliest, latest):
        at = (wall - EPOCH - (zone.utcoffset(wall) or NO_OFFSET)).total_seconds()
        if at > high or at in seen or (exceptions and wall.isoformat() in exceptions):
            continue
        seen.add(at)
        occurrence = build_occurrence(event, at, wall, reader_zone)
        if at >= low or lasts_to(occurrence, low, reader_zone):
            yield occurrence


def _wall_in_utc(instant: float) -> datetime:
    return EPOCH + timedelta(0, instant)


@lru_cache(256)
def _walls_at(instant: float, zone: tzinfo) -> tuple[datetime, ...]:
    """An instant as a wall-clock time, by the zone's offsets before and after any clock change."""
    offsets = (from_seconds(instant + shift, zone).utcoffset() for shift in (-DAY, DAY))
    return tuple(_wall_in_utc(instant) + (offset or NO_OFFSET) for offset in offsets)


def first_rule_time(event: Event) -> datetime:
    """The first wall-clock time that the rule gives: the start, if that fits the rule."""
    start, text = wall_of(event.start), event.recurrence or ""
    rule = read_rule(text, start)
    last = min(start + HORIZON, END_OF_TIME, rule.until_in(zone_of(event)) or END_OF_TIME)
    first = next(expand(rule, start, start, last), None)
    if first is None:
        raise bad_rule(text, f"gives no occurrence on or after {start:%Y-%m-%d}")
    return first


def with_bounds(event: Event) -> Event:
    """`event` with `until`, `first_at` and `last_at` worked out, and its exceptions checked."""
    event = with_until(event)
    for key in (*event.skipped, *event.changed):
        if not has_key(event, wall_of(key)):
            raise Refusal(
                Code.BAD_RECURRENCE,
                f"The series {event.public_id} has a skipped or changed occurrence, "
                f"{with_weekday(wall_of(key))}, that its rule would not give.",
                key=key,
            )
    return with_extent(event)


def with_extent(event: Event) -> Event:
    """`event` with `first_at` and `last_at` worked out. Enough where its rule stays as it is."""
    spans = [(event.start, event.length), *((key, event.length) for key in event.extra)]
    for key, own in event.changed.items():
        spans.append((own.get("start", key), own.get("length", event.length)))
    if event.recurrence:
        spans.append((event.until or END_OF_TIME.isoformat(), event.length))
    # A day's margin makes the bounds hold in any zone.
    first_start = _as_if_utc(wall_of(min(spans)[0])) - DAY
    last_end = max(_as_if_utc(wall_of(start)) + length for start, length in spans) + DAY
    return structs.replace(event, first_at=int(first_start) * 1000, last_at=int(last_end) * 1000)


def _as_if_utc(wall: datetime) -> float:
    return (wall - EPOCH).total_seconds()


def with_until(event: Event) -> Event:
    last = _end_of_rule(event)
    return structs.replace(event, until=last.isoformat(timespec="seconds") if last else None)


def _end_of_rule(event: Event) -> datetime | None:
    """The time after which the rule gives nothing, on the event's clock.

    COUNT is turned into such a time when the event is written, so no read counts from the start.
    """
    if not event.recurrence:
        return None
    start = wall_of(event.start)
    rule = read_rule(event.recurrence, start)
    if not event.zone and (rule.step_minutes or rule.hours or rule.minutes or rule.second):
        raise bad_rule(event.recurrence, "names times of day, but the event is all-day")
    if rule.count:
        horizon = min(start + HORIZON, END_OF_TIME)
        return nth_time(rule, start, rule.count, horizon) or horizon
    return rule.until_in(zone_of(event))
