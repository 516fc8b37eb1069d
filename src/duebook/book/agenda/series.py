"""When one event happens: its rule, its exceptions and its zone, put together.

An occurrence is known by its key, the wall-clock time at which the series would have it start.
Instants are epoch seconds here.
"""

from collections.abc import Collection, Iterator
from datetime import UTC, datetime, timedelta, tzinfo
from heapq import merge
from itertools import islice
from operator import attrgetter
from zoneinfo import ZoneInfo

from msgspec import structs

from duebook.book.agenda.info import DAY, Occurrence, build_occurrence
from duebook.book.core.records import Event
from duebook.common.dates import LAST_YEAR, from_seconds, with_weekday
from duebook.common.errors import Code, Refusal
from duebook.common.recurrence import bad_rule, expand, read_rule

EPOCH = datetime(1970, 1, 1)
END_OF_TIME = datetime(LAST_YEAR, 12, 31)
FOREVER = (END_OF_TIME - EPOCH).total_seconds()
HORIZON = timedelta(days=36525)
"""How far ahead an occurrence is looked for."""
NO_OFFSET = timedelta()
TIMING = ("start", "zone", "length")
OWN_FIELDS = ("name", "location", "description", "alarm_minutes_before")
"""With its timing, what one occurrence may have of its own."""
by_start = attrgetter("at")


def wall_of(text: str) -> datetime:
    """A stored start or key as the clock on the wall shows it. A day is its midnight."""
    return datetime.fromisoformat(text[:19])


def start_text(event: Event, wall: datetime) -> str:
    return (wall if event.zone else wall.date()).isoformat()


def planned(event: Event, key: str) -> Event:
    """One occurrence as the series would have it, as an event of its own."""
    start = start_text(event, wall_of(key))
    return structs.replace(event, start=start, recurrence=None, extra=[], skipped=[], changed={})


def instance(event: Event, key: str) -> Event:
    """One occurrence with its own changes."""
    return structs.replace(planned(event, key), **event.changed.get(key, {}))


def skipping(event: Event, keys: Collection[str]) -> Event:
    changed = {key: own for key, own in event.changed.items() if key not in keys}
    return structs.replace(event, skipped=sorted({*event.skipped, *keys}), changed=changed)


def occurrence_at(event: Event, key: str | None, reader: tzinfo) -> Occurrence:
    """The occurrence with this key or, with none, the event's own start and end."""
    one = instance(event, key) if key else event
    start = datetime.fromisoformat(one.start)
    if not start.tzinfo:
        start = start.replace(tzinfo=ZoneInfo(one.zone) if one.zone else reader)
    found = build_occurrence(one, start.timestamp(), wall_of(key) if key else None, reader)
    found.recurrence = event.recurrence
    return found


def ruled(event: Event, low: datetime, high: datetime) -> Iterator[datetime]:
    """The keys that the rule gives between two wall-clock times."""
    start = wall_of(event.start)
    if not event.recurrence:
        return iter([start] if low <= start <= high else [])
    high = min(high, wall_of(event.until) if event.until else END_OF_TIME)
    return expand(read_rule(event.recurrence, start), start, low, high)


def keys_between(event: Event, low: datetime, high: datetime) -> list[str]:
    """Skipped ones too."""
    extra = (key for key in event.extra if low <= wall_of(key) <= high)
    return sorted({*extra, *(wall.isoformat() for wall in ruled(event, low, high))})


def has_key(event: Event, wall: datetime) -> bool:
    return event.is_series and (wall.isoformat() in event.extra or any(ruled(event, wall, wall)))


def occurrences_of(event: Event, low: float, high: float, reader: tzinfo) -> Iterator[Occurrence]:
    """Those that start by `high` and are not over at `low`, in order."""
    keys = {*event.extra, *event.changed} - {*event.skipped} if event.is_series else [None]
    apart = [occurrence_at(event, key, reader) for key in keys]
    apart = [it for it in apart if it.at <= high and lasts_to(it, low, reader)]
    if not event.is_series:
        return iter(apart)
    regular = _regular(event, low, high, reader)
    return merge(regular, sorted(apart, key=by_start), key=by_start) if apart else regular


def lasts_to(found: Occurrence, low: float, reader: tzinfo) -> bool:
    if found.at >= low:
        return True
    last = found.end or found.start
    if isinstance(last, datetime):
        return last.timestamp() > low
    return last >= from_seconds(low, reader).date()


def _regular(event: Event, low: float, high: float, reader: tzinfo) -> Iterator[Occurrence]:
    zone = ZoneInfo(event.zone) if event.zone else reader
    apart = set(map(wall_of, (*event.skipped, *event.extra, *event.changed)))
    # No zone is a day from UTC, so these wall-clock times hold the window.
    earliest = EPOCH + timedelta(seconds=max(low - event.length, event.first_at // 1000) - DAY)
    latest = EPOCH + timedelta(seconds=high + DAY) if high < FOREVER else earliest + HORIZON
    seen: set[float] = set()
    for wall in ruled(event, earliest, latest):
        at = (wall - EPOCH - (zone.utcoffset(wall) or NO_OFFSET)).total_seconds()
        # An hour that the clocks skip is read as the next one, which must not come twice.
        if at <= high and at not in seen and not (apart and wall in apart):
            seen.add(at)
            found = build_occurrence(event, at, wall, reader)
            if at >= low or lasts_to(found, low, reader):
                yield found


def first_key(event: Event) -> datetime:
    """Where the rule first falls, which is the start unless the two disagree."""
    start = wall_of(event.start)
    for wall in ruled(event, start, start + HORIZON):
        return wall
    raise bad_rule(event.recurrence or "", f"gives no occurrence on or after {start:%Y-%m-%d}")


def with_bounds(event: Event) -> Event:
    """The event with its derived fields worked out."""
    event = with_until(event)
    for key in (*event.skipped, *event.changed):
        if not has_key(event, wall_of(key)):
            raise Refusal(
                Code.BAD_RECURRENCE,
                f"The series {event.public_id} has a skipped or changed occurrence, "
                f"{with_weekday(wall_of(key))}, that its rule would not give. Edit it instead.",
            )
    alone = [instance(event, key) for key in (*event.extra, *event.changed)]
    spans = [((wall_of(it.start) - EPOCH).total_seconds(), it.length) for it in (event, *alone)]
    if event.recurrence:
        last = wall_of(event.until) if event.until else END_OF_TIME
        spans.append(((last - EPOCH).total_seconds(), event.length))
    return structs.replace(
        event,
        first_at=int(min(start for start, _ in spans) - DAY) * 1000,
        last_at=int(max(map(sum, spans)) + DAY) * 1000,
    )


def with_until(event: Event) -> Event:
    return structs.replace(event, until=_until(event))


def _until(event: Event) -> str | None:
    """COUNT is counted out here, once, so that no read has to walk from the start."""
    if not event.recurrence:
        return None
    start = wall_of(event.start)
    rule = read_rule(event.recurrence, start)
    if not event.zone and (rule.step or rule.hours or rule.minutes or rule.second):
        raise bad_rule(event.recurrence, "names times of day, but the event is all-day")
    last = rule.until
    if rule.count:
        walls = expand(rule, start, start, min(start + HORIZON, END_OF_TIME))
        last = max(islice(walls, rule.count), default=start)
    elif last and last.year >= LAST_YEAR:
        return None
    elif last and last.tzinfo and last.year > 1:
        last = last.astimezone(ZoneInfo(event.zone) if event.zone else UTC)
    return last and last.replace(tzinfo=None).isoformat(timespec="seconds")
