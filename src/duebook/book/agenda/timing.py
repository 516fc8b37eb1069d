"""Reading an event's start, end, all_day and timezone, which depend on each other."""

from collections.abc import Generator
from contextlib import contextmanager
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from typing import Any
from zoneinfo import ZoneInfo

from duebook.book.agenda.info import DAY
from duebook.book.agenda.remarks import Remark
from duebook.book.agenda.series import HORIZON, occurrence_at, wall_of
from duebook.book.core.records import Event
from duebook.book.core.transaction import Transaction
from duebook.common.dates import Moment, day_of, read_moment, read_zone, with_weekday
from duebook.common.errors import Code, Refusal

WINTER_ZONES = {"EST": "America/New_York", "MST": "America/Denver"}
"""Names of a fixed offset, which people also use for a zone that has summer time."""


@contextmanager
def about_field(name: str) -> Generator[None]:
    """Say in a refusal which field it concerns, so that a form can show it there."""
    try:
        yield
    except Refusal as refusal:
        refusal.details["field"] = name
        raise


def read_timing(
    tx: Transaction, event: Event, given: dict[str, Any], remarks: list[Remark]
) -> dict[str, Any]:
    """The columns `start`, `zone` and `length` after the given changes.

    Times are read in the zone that comes with them, or else in the caller's.
    """
    given_zone = _read_given_zone(given, remarks)
    now = tx.local(tx.now).astimezone(given_zone or tx.zone)
    old_start = _old_start(tx, event, given_zone)

    if old_start is None or "start" in given:
        default_day = day_of(old_start) if old_start else None
        with about_field("start"):
            start = _read_time(given.get("start") or "", now, default_day)
    else:
        start = old_start
    all_day = given.get("all_day")
    if all_day is None:
        all_day = not isinstance(start, datetime) and not event.zone
    start = day_of(start) if all_day else _with_time_of_day(start, old_start, now.tzinfo)

    was_all_day = not event.zone
    if given.get("end"):
        with about_field("end"):
            length = _length(start, _read_time(given["end"], now, day_of(start)), remarks)
    elif old_start and all_day == was_all_day and "end" not in given:
        length = event.length
    else:
        length = DAY if all_day else 0

    if not isinstance(start, datetime):
        return {"start": start.isoformat(), "zone": None, "length": length}
    if start is old_start and not given_zone:
        # Left as stored: rewriting would move a start that lies in an hour which the clocks skip.
        return {"length": length}
    _note_clock_change(start, remarks)
    zone = given_zone or (ZoneInfo(event.zone) if event.zone else tx.zone)
    return {"start": _stored_start(start, zone), "zone": zone.key, "length": length}


def _read_given_zone(given: dict[str, Any], remarks: list[Remark]) -> ZoneInfo | None:
    if not given.get("timezone"):
        return None
    zone = read_zone(given["timezone"])
    if zone.key in WINTER_ZONES:
        text = f"{zone.key} has no summer time, unlike {WINTER_ZONES[zone.key]}"
        remarks.append(Remark("NO_SUMMER_TIME", text, {"zone": zone.key}))
    return zone


def _old_start(tx: Transaction, event: Event, new_zone: ZoneInfo | None) -> Moment | None:
    """The start before the change, or None for a new event. A new zone keeps the wall clock."""
    if not event.start:
        return None
    if new_zone and event.zone:
        return wall_of(event.start).replace(tzinfo=new_zone)
    return occurrence_at(event, None, tx.zone).start


def _with_time_of_day(start: Moment, old_start: Moment | None, zone: tzinfo | None) -> datetime:
    """`start` as an instant. A bare day takes the old start's time of day, or else midnight."""
    if isinstance(start, datetime):
        return start
    time_of_day = old_start.time() if isinstance(old_start, datetime) else time()
    return datetime.combine(start, time_of_day, zone)


def _read_time(text: str, now: datetime, default_day: date | None) -> Moment:
    try:
        return read_moment(text, now, default_day)
    except Refusal as refusal:
        raise Refusal(Code.BAD_START, str(refusal)) from None


def _stored_start(start: datetime, zone: ZoneInfo) -> str:
    """The wall-clock time. It needs an offset only in the repeated hour when clocks go back."""
    local = start.astimezone(zone)
    if not local.fold:
        local = local.replace(tzinfo=None)
    return local.isoformat(timespec="seconds")


def _length(start: Moment, end: Moment, remarks: list[Remark]) -> int:
    """The seconds from `start` to `end`. An end that is a day includes that day."""
    if not isinstance(start, datetime):
        days = (day_of(end) - start).days + 1
        if isinstance(end, datetime) and end.time() == time() and end.date() > start:
            days -= 1  # an end at midnight does not reach into that day
        length = days * DAY
        ends_too_early = length <= 0
    elif isinstance(end, datetime):
        _note_clock_change(end, remarks)
        length = int(end.timestamp()) - int(start.timestamp())
        ends_too_early = length < 0
    else:
        midnight = datetime.combine(end + timedelta(days=1), time(), start.tzinfo)
        length = int(midnight.timestamp() - start.timestamp())
        ends_too_early = length <= 0
    if ends_too_early or length > HORIZON.days * DAY:
        problem = "before" if ends_too_early else "over 100 years after"
        raise Refusal(
            Code.BAD_START,
            f"The end, {with_weekday(end)}, is {problem} the start, {with_weekday(start)}. "
            "A good pair is 2027-05-04T16:00 and 2027-05-04T17:00.",
        )
    return length


def _note_clock_change(moment: datetime, remarks: list[Remark]) -> None:
    """Warn of a time that a clock change skips or repeats.

    RFC 5545 reads such a time with the offset from before the change, as zoneinfo does.
    """
    if moment.utcoffset() == moment.replace(fold=1).utcoffset():
        return
    stored = moment.astimezone(UTC).astimezone(moment.tzinfo)
    comes_twice = stored.time() == moment.time()
    text = (
        f"{moment:%H:%M} {'comes twice' if comes_twice else 'is skipped'} when the clocks change "
        f"that day, so it was stored as {stored:%H:%M} (UTC{stored:%z})"
    )
    times = {"given": moment.isoformat(), "stored": stored.isoformat()}
    remarks.append(Remark("HOUR_TWICE" if comes_twice else "HOUR_SKIPPED", text, times))
