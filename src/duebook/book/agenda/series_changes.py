"""Changing a series or one occurrence, so that its start, rule and exceptions still agree."""

import re
from datetime import datetime, time, timedelta
from typing import Any

from msgspec import structs

from duebook.book.agenda.fields import TIMES, with_fields
from duebook.book.agenda.series import (
    OWN_FIELDS,
    TIMING,
    first_key,
    has_key,
    instance,
    planned,
    start_text,
    wall_of,
    with_bounds,
    with_until,
)
from duebook.book.core.records import Event
from duebook.book.core.transaction import Transaction
from duebook.common import recurrence
from duebook.common.dates import with_weekday
from duebook.common.errors import Code, Refusal
from duebook.common.text import plural, quote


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


def with_series_fields(
    tx: Transaction, event: Event, key: str | None, given: dict[str, Any], notes: list[str]
) -> Event:
    """The whole series. With a key, the given times are those of that occurrence."""
    if not key:
        return with_fields(tx, event, given, notes)
    old = instance(event, key)
    new = with_fields(tx, old, given, notes)
    untimed = {name: value for name, value in given.items() if name not in TIMES}
    event = with_fields(tx, event, untimed, [])
    # In what was just changed, this occurrence goes back to following the series.
    names = {it for it in (*OWN_FIELDS, *TIMING) if getattr(old, it) != getattr(new, it)}
    is_moved = not names.isdisjoint(TIMING)
    plain = planned(event, key)
    reset = {name: getattr(plain, name) for name in (*names, *TIMING * is_moved)}
    event = with_instance(event, key, structs.replace(instance(event, key), **reset))
    if not is_moved:
        return event
    start = wall_of(event.start) + (wall_of(new.start) - wall_of(key))
    return structs.replace(event, start=start_text(new, start), zone=new.zone, length=new.length)
