"""Checking what callers give for an event's fields, and putting it in its stored form."""

import re
from datetime import UTC, date, datetime, time, timedelta
from typing import Any
from zoneinfo import ZoneInfo

from msgspec import structs

from duebook.book.agenda.series import (
    DAY,
    HORIZON,
    OWN_FIELDS,
    TIMING,
    first_key,
    has_key,
    instance,
    occurrence_at,
    planned,
    start_text,
    wall_of,
    with_bounds,
    with_until,
)
from duebook.book.core.records import Event
from duebook.book.core.transaction import Transaction
from duebook.book.tasks.fields import read_fields
from duebook.common import recurrence
from duebook.common.dates import Moment, day_of, read_moment, read_zone, with_weekday
from duebook.common.errors import Code, Refusal
from duebook.common.text import one_line, paragraphs, plural, quote

TIMES = ("start", "end", "all_day", "timezone")
CLEARABLE = ("end", "location", "description", "recurrence", "alarm_minutes_before")
FIELDS = ("title", "start", "all_day", "timezone", *CLEARABLE)
WINTER_ZONES = {"EST": "America/New_York", "MST": "America/Denver"}
"""Names of a fixed offset, which people also use for a zone that has summer time."""


def with_fields(tx: Transaction, event: Event, given: dict[str, Any], notes: list[str]) -> Event:
    """`event` with the given fields, where None clears one. What may surprise goes in `notes`."""
    # An event's title, description and reminder have the limits of a task's.
    names = given.keys() & {"title", "description", "alarm_minutes_before"}
    shared = {"text" if name == "title" else name: given[name] for name in names}
    fields, was_cut = read_fields(tx, shared, event.description)
    if was_cut:
        notes.append("the title was too long, and is whole in the description")
    if "text" in fields:
        fields["name"] = fields.pop("text")
    if not fields.get("name", event.name):
        raise Refusal(Code.TITLE_EMPTY, "An event needs a title.")
    if "location" in given:
        fields["location"] = one_line(paragraphs(given["location"] or "", "location"))
    if "recurrence" in given:
        fields["recurrence"] = recurrence.tidy(given["recurrence"] or "") or None
    if given.keys() & TIMES:
        fields |= _timing(tx, event, given, notes)
    return structs.replace(event, **fields)


def _read(text: str, now: datetime, day: date | None) -> Moment:
    try:
        return read_moment(text, now, day)
    except Refusal as refusal:
        raise Refusal(Code.BAD_START, str(refusal)) from None


def _timing(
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


def as_series(old: Event | None, new: Event, notes: list[str]) -> Event:
    """`new`, ready to store: it starts on its rule, and has the exceptions that still fit it."""
    if old and (old.start, old.zone, old.recurrence) == (new.start, new.zone, new.recurrence):
        return with_bounds(new)
    start = wall_of(new.start)
    if rule := new.recurrence:
        is_kept = old and old.recurrence == rule
        rule = (
            _rule_moved(old, new, rule) if old and is_kept else recurrence.with_month(rule, start)
        )
        new = with_until(structs.replace(new, recurrence=rule))
        if (first := first_key(new)) != start:
            if is_kept:
                raise Refusal(
                    Code.BAD_RECURRENCE,
                    f"Its rule, {quote(rule)}, does not fall on {with_weekday(start)}. "
                    "Give a recurrence too, or an occurrence to move only that one.",
                )
            notes.append("the start does not fit the rule, so the series begins at the next match")
        new = structs.replace(new, start=start_text(new, first))
    return with_bounds(_carry_exceptions(old, with_until(new), notes) if old else new)


def _echoes(rule: str, start: datetime) -> list[str]:
    """The parts that this rule could have which only repeat what its start says."""
    day = recurrence.DAY_CODES[start.weekday()]
    parts = [f"BYHOUR={start.hour}", f"BYMINUTE={start.minute}", f"BYMONTHDAY={start.day}"]
    if "FREQ=WEEKLY" in rule:
        return [*parts, f"BYDAY={day}"]
    parts.append(f"BYDAY={(start.day + 6) // 7 if start.day <= 28 else -1}{day}")
    return parts + [f"BYMONTH={start.month}"] * ("FREQ=YEARLY" in rule)


def _rule_moved(old: Event, new: Event, rule: str) -> str:
    """The parts of a rule that only echo its start go along with the start."""
    before, after = wall_of(old.start), wall_of(new.start)
    moved = dict(zip(_echoes(rule, before), _echoes(rule, after), strict=True))
    rule = ";".join(moved.get(part, part) for part in rule.split(";"))
    is_retimed = (old.zone, before.time()) != (new.zone, after.time())
    if old.until and is_retimed and not re.search(r"HOURLY|MINUTELY|(HOUR|MINUTE)=\d+,", rule):
        # A new hour must not gain or lose the last day.
        until = wall_of(old.until)
        last = until.date() - timedelta(until.time() < before.time())
        rule = re.sub("UNTIL=[^;]*", f"UNTIL={last:%Y%m%d}", rule)
    return rule


def _carry_exceptions(old: Event, new: Event, notes: list[str]) -> Event:
    """Each stays on its day if the series still falls there, or else moves as the start did."""
    before, after = wall_of(old.start), wall_of(new.start)
    in_the_day = datetime.combine(before, after.time()) - before

    def shifted(key: str, shift: timedelta) -> datetime:
        wall = wall_of(key) + shift
        return wall if new.zone else datetime.combine(wall, time())

    ended = old.recurrence and not new.recurrence
    along = in_the_day if old.recurrence else after - before
    extra = [] if ended else sorted({shifted(key, along).isoformat() for key in new.extra})
    new = structs.replace(new, extra=extra)
    keys: dict[str, str] = {}
    for key in (*new.skipped, *new.changed):
        walls = (shifted(key, shift) for shift in (timedelta(), in_the_day, after - before))
        if wall := next((it for it in walls if has_key(new, it)), None):
            keys[key] = wall.isoformat()
    if lost := len({*new.skipped, *new.changed}) - len(keys):
        notes.append(f"dropped {plural(lost, 'skipped or changed occurrence')} that no longer fit")
    return structs.replace(
        new,
        skipped=sorted({keys[key] for key in new.skipped if key in keys}),
        changed={keys[key]: own for key, own in new.changed.items() if key in keys},
    )


def with_own_fields(
    tx: Transaction, event: Event, key: str, given: dict[str, Any], notes: list[str]
) -> Event:
    """`event` with the given fields in one occurrence."""
    if given.pop("recurrence", event.recurrence) != event.recurrence:
        raise Refusal(
            Code.BAD_RECURRENCE, "Only the series has a recurrence: leave out occurrence."
        )
    return with_instance(event, key, with_fields(tx, instance(event, key), given, notes))


def with_instance(event: Event, key: str, one: Event) -> Event:
    """Only what differs is kept, so that the rest goes on following the series."""
    others = {each: own for each, own in event.changed.items() if each != key}
    plain = planned(event, key)
    names = [name for name in (*OWN_FIELDS, *TIMING) if getattr(one, name) != getattr(plain, name)]
    own = {name: getattr(one, name) for name in (*names, *(TIMING if {*names} & {*TIMING} else ()))}
    return structs.replace(event, changed={**others, key: own} if own else others)
