"""Reading an event's start, end, all_day and timezone, which depend on each other."""

from datetime import UTC, date, datetime, time, timedelta
from typing import Any
from zoneinfo import ZoneInfo

from duebook.book.agenda.info import DAY
from duebook.book.agenda.series import (
    HORIZON,
    occurrence_at,
    wall_of,
)
from duebook.book.core.records import Event
from duebook.book.core.transaction import Transaction
from duebook.common.dates import Moment, day_of, read_moment, read_zone, with_weekday
from duebook.common.errors import Code, Refusal

WINTER_ZONES = {"EST": "America/New_York", "MST": "America/Denver"}
"""Names of a fixed offset, which people also use for a zone that has summer time."""


def _read(text: str, now: datetime, day: date | None) -> Moment:
    try:
        return read_moment(text, now, day)
    except Refusal as refusal:
        raise Refusal(Code.BAD_START, str(refusal)) from None


def read_timing(
    tx: Transaction, event: Event, given: dict[str, Any], notes: list[str]
) -> dict[str, Any]:
    """Times are read in the zone that comes with them, or else in the caller's."""
    named = read_zone(given["timezone"]) if given.get("timezone") else None
    if named and named.key in WINTER_ZONES:
        notes.append(f"{named.key} has no summer time, unlike {WINTER_ZONES[named.key]}")
    zone = named or (ZoneInfo(event.zone) if event.zone else tx.zone)
    now = tx.local(tx.now).astimezone(named or tx.zone)
    old = event.start and occurrence_at(event, None, tx.zone).start
    if named and isinstance(old, datetime):  # a new zone keeps the wall clock
        old = wall_of(event.start).replace(tzinfo=named)
    start = old
    if "start" in given or not start:
        start = _read(given.get("start") or "", now, day_of(old) if old else None)
    all_day = given.get("all_day")
    if all_day is None:
        all_day = not isinstance(start, datetime) and not event.zone
    if all_day:
        start = day_of(start)
    elif not isinstance(start, datetime):  # a new day keeps the time of day
        clock = old.time() if isinstance(old, datetime) else time()
        start = datetime.combine(start, clock, now.tzinfo)
    length = event.length if old and all_day == (not event.zone) else DAY * all_day
    if "end" in given:
        end = given["end"] and _read(given["end"], now, day_of(start))
        length = _length(start, end, notes) if end else DAY * all_day
    if not isinstance(start, datetime):
        return {"start": start.isoformat(), "zone": None, "length": length}
    if start is old and not named:
        return {"length": length}
    _note_clock_change(start, notes)
    return {"start": _wall_text(start, zone), "zone": zone.key, "length": length}


def _wall_text(moment: datetime, zone: ZoneInfo) -> str:
    local = moment.astimezone(zone)
    return (local if local.fold else local.replace(tzinfo=None)).isoformat(timespec="seconds")


def _length(start: Moment, end: Moment, notes: list[str]) -> int:
    """An end that is a day includes that day."""
    if not isinstance(start, datetime):
        is_midnight = isinstance(end, datetime) and end.time() == time() and end.date() > start
        length = ((day_of(end) - start).days + (not is_midnight)) * DAY
        is_before = length <= 0
    elif isinstance(end, datetime):
        _note_clock_change(end, notes)
        length = int(end.timestamp()) - int(start.timestamp())
        is_before = length < 0
    else:
        midnight = datetime.combine(end + timedelta(1), time(), start.tzinfo)
        length = int(midnight.timestamp() - start.timestamp())
        is_before = length <= 0
    if is_before or length > HORIZON.days * DAY:
        raise Refusal(
            Code.BAD_START,
            f"The end, {with_weekday(end)}, is {'before' if is_before else 'over 100 years after'} "
            f"the start, {with_weekday(start)}. A good pair is 2027-05-04T16:00 and "
            "2027-05-04T17:00.",
        )
    return length


def _note_clock_change(moment: datetime, notes: list[str]) -> None:
    """RFC 5545 reads such a time with the offset from before the change, as zoneinfo does."""
    if moment.utcoffset() != moment.replace(fold=1).utcoffset():
        real = moment.astimezone(UTC).astimezone(moment.tzinfo)
        how = "comes twice" if real.time() == moment.time() else "is skipped"
        notes.append(
            f"{moment:%H:%M} {how} when the clocks change that day, "
            f"so it was stored as {real:%H:%M} (UTC{real:%z})"
        )
