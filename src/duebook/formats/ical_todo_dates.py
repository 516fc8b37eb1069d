"""A task's start, due date and rule as a VTODO has them, and back.

RFC 5545 has DTSTART and DUE be of one type, and a rule count from DTSTART. A task may have a day
for one and a time for the other, and its rule counts from its due date where it has one.
"""

import re
from datetime import UTC, datetime, time, timedelta, tzinfo
from typing import NamedTuple

from duebook.common.dates import SOMEDAY, Moment, day_of, from_iso
from duebook.common.recurrence import as_rule, read_rule
from duebook.common.rule_edits import joined, moved, parts_of

EXACT_START = "X-DUEBOOK-START"
"""A start that DTSTART cannot say."""


class TodoDates(NamedTuple):
    start: Moment | None
    due: Moment | None
    rule: str
    exact_start: str


def todo_dates(
    start: str | None, due: str | None, recurrence: str | None, zone: tzinfo
) -> TodoDates:
    """From a task's fields. Times are on the clock of `zone`."""

    def moment(text: str | None) -> Moment | None:
        found = from_iso(text) if text and text != SOMEDAY else None
        return found.astimezone(zone) if isinstance(found, datetime) else found

    given, ends = moment(start), moment(due)
    begins, rule = given, ""
    if begins and isinstance(ends, datetime) and not isinstance(begins, datetime):
        begins = datetime.combine(begins, time(), zone)
    elif begins and ends and not isinstance(ends, datetime):
        begins = day_of(begins)
    if recurrence and (anchor := ends or begins):
        rule = as_rule(recurrence, anchor)
        if from_start := begins and counted_from(rule, anchor, begins):
            rule = from_start
        else:
            begins = anchor
        rule = _with_until_like(rule, begins or anchor)
    is_exact = begins == given != ends
    exact_start = "someday" if start == SOMEDAY else "" if is_exact else start or ""
    return TodoDates(begins, ends, rule, exact_start)


def task_start(start: Moment | None, due: Moment | None, exact_start: str) -> str | None:
    """A DTSTART that equals DUE is only there for a rule or an alarm, and puts nothing off."""
    stands_in = start is None or start == due
    if exact_start == "someday" and stands_in:
        return exact_start
    if start and re.fullmatch(r"\d{4}-\d\d-\d\d(T[\d:.+-]+)?", exact_start):
        # Another program may have moved DTSTART, and left what it does not know.
        distance = abs(day_of(from_iso(exact_start)) - day_of(start))
        if stands_in or distance <= timedelta(1):
            return exact_start
    return None if stands_in or start is None else start.isoformat()


def counted_from(rule: str, old: Moment, new: Moment) -> str | None:
    """The rule, with all its times moved as from `old` to `new`. None if no rule says that."""
    before, after = _wall_time(old), _wall_time(new)
    if before.time() != after.time() and re.search("BYHOUR|BYMINUTE", rule):
        return None
    if before.date() != after.date() and ";BY" in f";{rule}":
        is_weekly = "FREQ=WEEKLY" in rule and "BYMONTH" not in rule
        is_one_month = (before.year, before.month) == (after.year, after.month)
        if re.search(r"[,-]|BYSETPOS|BYYEARDAY|BYWEEKNO", rule):
            return None
        if not (is_weekly or (is_one_month and "BYDAY" not in rule)):
            return None
        rule, unmoved = moved(rule, before, after), rule
        if rule == unmoved and not (is_weekly and before.weekday() == after.weekday()):
            return None
    elif "FREQ=MONTHLY" in rule and before.day != after.day and after.day > 28:
        return None  # it would skip the shorter months
    until = read_rule(rule, old).until_in(old.tzinfo if isinstance(old, datetime) else None)
    if until and before != after:
        return joined(parts_of(rule) | {"UNTIL": f"{until + (after - before):%Y%m%dT%H%M%S}"})
    return rule


def _wall_time(moment: Moment) -> datetime:
    if isinstance(moment, datetime):
        return moment.replace(tzinfo=None)
    return datetime.combine(moment, time())


def _with_until_like(rule: str, start: Moment) -> str:
    """UNTIL is a date where DTSTART is one, and otherwise a time in UTC."""
    zone = start.tzinfo if isinstance(start, datetime) else None
    parts = parts_of(rule)
    parts.pop("UNTIL", None)
    if until := read_rule(rule, start).until_in(zone):
        in_utc = until.replace(tzinfo=zone).astimezone(UTC) if zone else None
        parts["UNTIL"] = f"{in_utc:%Y%m%dT%H%M%SZ}" if in_utc else f"{until:%Y%m%d}"
    return joined(parts)
