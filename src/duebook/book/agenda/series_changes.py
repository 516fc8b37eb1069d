"""Changing a series or one occurrence, so that its start, rule and exceptions still agree."""

import re
from collections.abc import Iterable, Iterator
from datetime import datetime, time, timedelta
from typing import Any

from msgspec import structs

from duebook.book.agenda.fields import OCCURRENCE_COLUMNS, TIMING_COLUMNS, with_fields
from duebook.book.agenda.remarks import Remark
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
    zone_of,
)
from duebook.book.core.records import Event
from duebook.book.core.transaction import Transaction
from duebook.common.dates import with_weekday
from duebook.common.effort import spend
from duebook.common.errors import Code, Refusal
from duebook.common.recurrence import Rule, read_rule, with_month
from duebook.common.rule_edits import moved
from duebook.common.rule_times import times_around
from duebook.common.text import plural, quote

NEAR = timedelta(days=15)


def ready_to_store(old: Event | None, new: Event, remarks: list[Remark]) -> Event:
    """`new`, starting on its rule, with the exceptions that still fit it and with its bounds."""
    if old and (old.start, old.zone, old.recurrence) == (new.start, new.zone, new.recurrence):
        return with_extent(new)
    if new.recurrence:
        if old and old.recurrence == new.recurrence:
            new = _with_moved_rule(old, new, new.recurrence)
        else:
            new = _with_new_rule(new, new.recurrence, remarks)
    if old:
        shift = wall_of(new.start) - wall_of(old.start)
        new = carry_exceptions(old, with_until(new), shift, remarks)
    return with_bounds(new)


def _with_new_rule(event: Event, rule: str, remarks: list[Remark]) -> Event:
    """`event` with its start moved on to the rule's first match."""
    start = wall_of(event.start)
    event = structs.replace(event, recurrence=with_month(rule, start))
    first = first_rule_time(event)
    if first != start:
        text = "the start does not fit the rule, so the series begins at the next match"
        remarks.append(Remark("START_MOVED", text, {"start": start_text(event, first)}))
    return structs.replace(event, start=start_text(event, first))


def _with_moved_rule(old: Event, new: Event, rule: str) -> Event:
    """`new` with its rule adjusted to its start. A start that still does not fit is refused."""
    old_start, start = wall_of(old.start), wall_of(new.start)
    rule = moved(rule, old_start, start)
    if (old.zone, old_start.time()) != (new.zone, start.time()):
        rule = until_as_day(old, rule)
    new = structs.replace(new, recurrence=rule)
    if first_rule_time(new) != start:
        raise off_the_rule(rule, start)
    return structs.replace(new, start=start_text(new, start))


def off_the_rule(rule: str, wall: datetime) -> Refusal:
    return Refusal(
        Code.BAD_RECURRENCE,
        f"Its rule, {quote(rule)}, does not fall on {with_weekday(wall)}. "
        "Give a recurrence too, or an occurrence to move only that one.",
        field="recurrence",
    )


def until_as_day(old: Event, rule: str) -> str:
    """`rule` with UNTIL as a bare day, so that a new hour neither adds nor drops a last one."""
    start = wall_of(old.start)
    parsed = read_rule(rule, start)
    last_day = parsed.last_day(zone_of(old), start.time())
    if not last_day or not parsed.is_once_a_day:
        return rule
    return re.sub("UNTIL=[^;]*", f"UNTIL={last_day:%Y%m%d}", rule)


def time_near(rule: Rule, start: datetime, wall: datetime) -> datetime | None:
    """The rule's time at `wall`. Months differ in length, so for them the nearest one will do."""
    reach = NEAR if rule.days.period in ("MONTHLY", "YEARLY") else timedelta()
    times = times_around(rule, start, wall - reach, wall + reach)
    return min(_counted(times), key=lambda each: abs(each - wall), default=None)


def _counted(times: Iterable[datetime]) -> Iterator[datetime]:
    for wall in times:
        spend(1)
        yield wall


def dropped_remark(count: int) -> list[Remark]:
    text = f"dropped {plural(count, 'skipped or changed occurrence')} that no longer fit"
    return [Remark("EXCEPTIONS_DROPPED", text, {"count": count})] if count else []


def carry_exceptions(old: Event, new: Event, shift: timedelta, remarks: list[Remark]) -> Event:
    """`new`, with the keys of its extra, skipped and changed occurrences brought up to date.

    Each stays on its day if the series still falls there, or else moves by `shift`, as the series.
    """
    old_start, new_start = wall_of(old.start), wall_of(new.start)
    time_shift = datetime.combine(old_start, (old_start + shift).time()) - old_start

    def shifted(key: str, by: timedelta) -> datetime:
        wall = wall_of(key) + by
        return wall if new.zone else datetime.combine(wall, time())

    def places(key: str) -> Iterator[datetime]:
        yield from (shifted(key, by) for by in (timedelta(), time_shift, shift))
        if new.recurrence and shift != time_shift:
            rule = read_rule(new.recurrence, new_start)
            yield from filter(None, [time_near(rule, new_start, shifted(key, shift))])

    if old.recurrence and not new.recurrence:
        new = structs.replace(new, extra=[])
    else:
        extra_shift = time_shift if old.recurrence else shift
        extra = {shifted(key, extra_shift).isoformat() for key in new.extra}
        new = structs.replace(new, extra=sorted(extra))

    old_keys = sorted({*new.skipped, *new.changed})
    old_key_of: dict[str, str] = {}
    for key in old_keys:
        fitting = next((wall.isoformat() for wall in places(key) if has_key(new, wall)), None)
        if fitting and (fitting == key or fitting not in old_key_of):
            old_key_of[fitting] = key
    remarks += dropped_remark(len(old_keys) - len(old_key_of))
    skipped = set(new.skipped)
    return structs.replace(
        new,
        skipped=sorted(key for key, was in old_key_of.items() if was in skipped),
        changed={key: new.changed[was] for key, was in old_key_of.items() if was in new.changed},
    )


def with_occurrence_fields(
    tx: Transaction, event: Event, key: str, given: dict[str, Any], remarks: list[Remark]
) -> Event:
    """`event` with the given fields in one occurrence."""
    if given.pop("recurrence", event.recurrence) != event.recurrence:
        raise Refusal(
            Code.BAD_RECURRENCE, "Only the series has a recurrence: leave out occurrence."
        )
    return with_instance(event, key, with_fields(tx, instance(event, key), given, remarks))


def with_instance(event: Event, key: str, single: Event) -> Event:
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
