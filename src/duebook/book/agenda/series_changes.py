"""Changing a series or one occurrence, so that its start, rule and exceptions still agree."""

import re
from datetime import datetime, time, timedelta
from typing import Any

from msgspec import structs

from duebook.book.agenda.fields import OCCURRENCE_COLUMNS, TIMING_COLUMNS, TIMING_NAMES, with_fields
from duebook.book.agenda.series import (
    first_rule_time,
    has_key,
    instance,
    planned,
    start_text,
    wall_of,
    with_bounds,
    with_extent,
    with_until,
)
from duebook.book.core.records import Event
from duebook.book.core.transaction import Transaction
from duebook.common import recurrence
from duebook.common.dates import with_weekday
from duebook.common.errors import Code, Refusal
from duebook.common.text import plural, quote

SEVERAL_TIMES_A_DAY = r"HOURLY|MINUTELY|(HOUR|MINUTE)=\d+,"


def ready_to_store(old: Event | None, new: Event, notes: list[str]) -> Event:
    """`new`, starting on its rule, with the exceptions that still fit it and with its bounds."""
    if old and (old.start, old.zone, old.recurrence) == (new.start, new.zone, new.recurrence):
        return with_extent(new)
    if new.recurrence:
        if old and old.recurrence == new.recurrence:
            new = _with_moved_rule(old, new, new.recurrence)
        else:
            new = _with_new_rule(new, new.recurrence, notes)
    if old:
        new = _carry_exceptions(old, with_until(new), notes)
    return with_bounds(new)


def _with_new_rule(event: Event, rule: str, notes: list[str]) -> Event:
    """`event` with its start moved on to the rule's first match."""
    start = wall_of(event.start)
    event = structs.replace(event, recurrence=recurrence.with_month(rule, start))
    first = first_rule_time(event)
    if first != start:
        notes.append("the start does not fit the rule, so the series begins at the next match")
    return structs.replace(event, start=start_text(event, first))


def _with_moved_rule(old: Event, new: Event, rule: str) -> Event:
    """`new` with its rule adjusted to its start. A start that still does not fit is refused."""
    start = wall_of(new.start)
    rule = _move_rule(old, new, rule)
    new = structs.replace(new, recurrence=rule)
    if first_rule_time(new) != start:
        raise Refusal(
            Code.BAD_RECURRENCE,
            f"Its rule, {quote(rule)}, does not fall on {with_weekday(start)}. "
            "Give a recurrence too, or an occurrence to move only that one.",
        )
    return structs.replace(new, start=start_text(new, start))


def _parts_implied_by(start: datetime, rule: str) -> list[str]:
    """The parts that this rule could have which only restate its start."""
    weekday = recurrence.DAY_CODES[start.weekday()]
    parts = [f"BYHOUR={start.hour}", f"BYMINUTE={start.minute}", f"BYMONTHDAY={start.day}"]
    if "FREQ=WEEKLY" in rule:
        return [*parts, f"BYDAY={weekday}"]
    rank_in_month = (start.day + 6) // 7 if start.day <= 28 else -1
    parts.append(f"BYDAY={rank_in_month}{weekday}")
    if "FREQ=YEARLY" in rule:
        parts.append(f"BYMONTH={start.month}")
    return parts


def _move_rule(old: Event, new: Event, rule: str) -> str:
    """`rule`, with the parts that restated the old start changed to restate the new one."""
    old_start, new_start = wall_of(old.start), wall_of(new.start)
    old_parts, new_parts = _parts_implied_by(old_start, rule), _parts_implied_by(new_start, rule)
    replacements = dict(zip(old_parts, new_parts, strict=True))
    rule = ";".join(replacements.get(part, part) for part in rule.split(";"))
    time_changed = (old.zone, old_start.time()) != (new.zone, new_start.time())
    if old.until and time_changed and not re.search(SEVERAL_TIMES_A_DAY, rule):
        # UNTIL becomes a bare day, so that the new time of day neither adds nor drops a last one.
        until = wall_of(old.until)
        last_day = until.date()
        if until.time() < old_start.time():
            last_day -= timedelta(days=1)
        rule = re.sub("UNTIL=[^;]*", f"UNTIL={last_day:%Y%m%d}", rule)
    return rule


def _carry_exceptions(old: Event, new: Event, notes: list[str]) -> Event:
    """`new`, with the keys of its extra, skipped and changed occurrences brought up to date.

    Each stays on its day if the series still falls there, or else moves as the start did.
    """
    old_start, new_start = wall_of(old.start), wall_of(new.start)
    whole_shift = new_start - old_start
    time_shift = datetime.combine(old_start, new_start.time()) - old_start

    def shifted(key: str, shift: timedelta) -> datetime:
        wall = wall_of(key) + shift
        return wall if new.zone else datetime.combine(wall, time())

    if old.recurrence and not new.recurrence:
        new = structs.replace(new, extra=[])
    else:
        extra_shift = time_shift if old.recurrence else whole_shift
        extra = {shifted(key, extra_shift).isoformat() for key in new.extra}
        new = structs.replace(new, extra=sorted(extra))

    old_keys = {*new.skipped, *new.changed}
    new_keys: dict[str, str] = {}
    for key in old_keys:
        candidates = (shifted(key, shift) for shift in (timedelta(), time_shift, whole_shift))
        fitting = next((wall for wall in candidates if has_key(new, wall)), None)
        if fitting:
            new_keys[key] = fitting.isoformat()
    if lost := len(old_keys) - len(new_keys):
        notes.append(f"dropped {plural(lost, 'skipped or changed occurrence')} that no longer fit")
    return structs.replace(
        new,
        skipped=sorted({new_keys[key] for key in new.skipped if key in new_keys}),
        changed={new_keys[key]: own for key, own in new.changed.items() if key in new_keys},
    )


def with_occurrence_fields(
    tx: Transaction, event: Event, key: str, given: dict[str, Any], notes: list[str]
) -> Event:
    """`event` with the given fields in one occurrence."""
    if given.pop("recurrence", event.recurrence) != event.recurrence:
        raise Refusal(
            Code.BAD_RECURRENCE, "Only the series has a recurrence: leave out occurrence."
        )
    return _with_instance(event, key, with_fields(tx, instance(event, key), given, notes))


def with_series_fields(
    tx: Transaction, event: Event, key: str | None, given: dict[str, Any], notes: list[str]
) -> Event:
    """`event` with the given fields in the whole series.

    With a key, the given times are those of that occurrence, and the series moves as far as it.
    """
    if not key:
        return with_fields(tx, event, given, notes)
    before = instance(event, key)
    after = with_fields(tx, before, given, notes)
    untimed = {name: value for name, value in given.items() if name not in TIMING_NAMES}
    event = with_fields(tx, event, untimed, [])
    # In the fields that were just changed, this occurrence follows the series again.
    columns = _differing_columns(before, after)
    from_series = {column: getattr(planned(event, key), column) for column in columns}
    event = _with_instance(event, key, structs.replace(instance(event, key), **from_series))
    if "start" not in columns:
        return event
    start = wall_of(event.start) + (wall_of(after.start) - wall_of(key))
    return structs.replace(
        event, start=start_text(after, start), zone=after.zone, length=after.length
    )


def _with_instance(event: Event, key: str, single: Event) -> Event:
    """`event` with `single` as one occurrence. What does not differ still follows the series."""
    changed = {other: own for other, own in event.changed.items() if other != key}
    if columns := _differing_columns(planned(event, key), single):
        changed[key] = {column: getattr(single, column) for column in columns}
    return structs.replace(event, changed=changed)


def _differing_columns(one: Event, other: Event) -> list[str]:
    """The columns in which two occurrences differ. Start, zone and length count as one."""
    differing = {name for name in OCCURRENCE_COLUMNS if getattr(one, name) != getattr(other, name)}
    if not differing.isdisjoint(TIMING_COLUMNS):
        differing.update(TIMING_COLUMNS)
    return [name for name in OCCURRENCE_COLUMNS if name in differing]
