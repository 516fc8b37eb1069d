"""Reading and wording a task's recurrence. It loads the engine, so import it only when needed.

Each task carries the rule as it reads from its own date, which is its due date or else its start.
"""

from collections.abc import Iterator
from datetime import date, datetime, time, timedelta
from typing import Any

from msgspec import structs

from duebook.book.core.records import Task
from duebook.book.core.transaction import Transaction
from duebook.book.tasks.recurring.series import Series, series_of
from duebook.book.tasks.recurring.wall_clock import Clock, as_time, without_zone
from duebook.common.dates import (
    LAST_YEAR,
    SOMEDAY,
    Moment,
    day_of,
    read_moment,
    stored,
    with_weekday,
)
from duebook.common.effort import limited_effort
from duebook.common.errors import Code, Refusal
from duebook.common.recurrence import WORDS, Rule, as_rule, bad_rule, read_rule, tidy, with_month
from duebook.common.repeat_phrases import NO_DAY, Repeat, read_phrase, read_repeat
from duebook.common.rule_edits import parts_of
from duebook.common.rule_times import expand
from duebook.common.rule_words import rule_in_words
from duebook.common.text import quote

HORIZON = timedelta(days=36525)
"""How far ahead a turn is looked for."""
NAMING_DAYS = {"BYDAY", "BYMONTHDAY", "BYYEARDAY"}


def schedule(
    tx: Transaction, fields: dict[str, Any], old: Task | None, typed: dict[str, Any]
) -> dict[str, Any]:
    """The stored `recurrence`, `due`, `start` and `series` of a repeating task, after an edit."""
    given: dict[str, Any] = {"due": None, "start": None} | (timing_of(old) if old else {}) | fields
    moments = {
        name: read_moment(typed[name], tx.local(tx.now), _day_here(tx, given[name]))
        for name in ("due", "start")
        if typed.get(name) and dated(given[name])
    }
    repeat = read_repeat(fields.get("recurrence") or "", tx.local(tx.now))
    if repeat and repeat.first:
        name = "start" if dated(given["start"]) and not given["due"] else "due"
        moments[name] = _date_of_phrase(tx, repeat, given[name], moments.get(name))
        fields = fields | {"recurrence": repeat.phrase, name: stored(moments[name])}
        given |= fields
    text, due, start = given["recurrence"], given["due"], given["start"]
    series = (series_of(old) if old and old.recurrence else None) or Series()
    clock = series.clock(tx.zone)
    if not (due or dated(start)):
        due = clock.stored(_supplied_date(tx, text, "recurrence" in fields))
    # A time that was typed may lie in an hour that clocks skip, which its stored form cannot say.
    walls = {name: without_zone(moment) for name, moment in moments.items()}
    anchor = series.own_turn(clock, due or start, walls.get("due" if due else "start"))
    recurrence, rule = read_recurrence(text, anchor)
    _check(rule, recurrence, anchor, clock, is_new=not old or recurrence != old.recurrence)
    if not due:
        planned = anchor
    elif not (old and old.due and series.due) or {"start", "due"} <= fields.keys():
        planned = (
            clock.wall(start, series.planned_start(), walls.get("start")) if dated(start) else None
        )
    else:  # a start that changes alone puts off this turn only
        was_due = series.own_turn(clock, old.due)
        planned = series.start_for(anchor)
        if "start" not in fields and start == clock.day_begins(was_due):
            start = clock.day_begins(anchor)
    is_timed = any(isinstance(each, datetime) for each in (anchor, planned))
    series = Series(
        zone=clock.zone.key if is_timed else None,
        due=anchor.isoformat() if due else None,
        start=planned and planned.isoformat(),
        snoozed_due=due if due == series.snoozed_due else None,
        next=series.next,
    )
    return {"recurrence": recurrence, "due": due, "start": start, "series": series.text()}


def _day_here(tx: Transaction, value: str) -> date:
    return day_of(Clock(tx.zone).wall(value))


def _date_of_phrase(
    tx: Transaction, repeat: Repeat, own_date: str | None, typed: Moment | None
) -> Moment:
    """The task's date as `every monday 9:30` or `every month from 1 feb` sets it."""
    moment = repeat.first
    if own_date and isinstance(moment, datetime) and moment.date() == NO_DAY:
        moment = datetime.combine(_day_here(tx, own_date), moment.timetz())
    moment = first_date(repeat.phrase, tx.local(tx.now), moment)
    if typed and typed not in (moment, day_of(moment)):
        raise Refusal(
            Code.BAD_RECURRENCE,
            f"The recurrence begins on {with_weekday(moment)}, but the task's date is "
            f"{with_weekday(typed)}. Give the date and the time in one of them.",
            field="recurrence",
        )
    return moment


def timing_of(task: Task) -> dict[str, Any]:
    return {"recurrence": task.recurrence, "due": task.due, "start": task.start}


def dated(start: str | None) -> str | None:
    return None if start == SOMEDAY else start


def read_recurrence(text: str, first: Moment) -> tuple[str, Rule]:
    recurrence = with_month(read_phrase(text, first) or tidy(text), first)
    if recurrence not in WORDS and "=" not in recurrence:
        raise Refusal(
            Code.BAD_RECURRENCE,
            f"The recurrence {quote(text)} could not be read. Write {', '.join(WORDS)}, a phrase "
            'such as "every monday 9:30" or "every 2 weeks", or a rule such as '
            "FREQ=WEEKLY;COUNT=10.",
            field="recurrence",
        )
    return recurrence, read_rule(recurrence, first)


def times_from(
    rule: Rule, first: Moment, low: datetime, until: datetime | None
) -> Iterator[datetime]:
    high = min(low + HORIZON, datetime(LAST_YEAR, 12, 31), until or datetime.max)
    return expand(rule, as_time(first), low, high)


def first_date(phrase: str, now: datetime, given: Moment | None) -> Moment:
    """The date that came with a phrase, or else the first that the phrase gives at that time."""
    if given and day_of(given) != NO_DAY:
        return given
    wall = _first_turn(phrase, now, given.time() if isinstance(given, datetime) else None)
    return wall.replace(tzinfo=now.tzinfo) if isinstance(wall, datetime) else wall


def _first_turn(text: str, now: datetime, time_of_day: time | None = None) -> Moment:
    """The first wall from `now` on, for a series that was given no date."""
    present = now.replace(tzinfo=None, second=0, microsecond=0)
    _, rule = read_recurrence(text, present)
    is_timed = time_of_day is not None or _has_times(rule)
    origin = present if rule.step_minutes else datetime.combine(present, time_of_day or time())
    with limited_effort():
        low = present if is_timed else origin
        every_period = structs.replace(rule, interval=1)
        found = next(times_from(every_period, origin, low, rule.until_in(now.tzinfo)), None)
    if not found:
        raise bad_rule(text, f"gives no date on or after {present:%Y-%m-%d}")
    return found if is_timed else found.date()


def _has_times(rule: Rule) -> bool:
    return bool(rule.step_minutes or rule.hours or rule.minutes or rule.second)


def _supplied_date(tx: Transaction, text: str, is_given: bool) -> Moment:
    """A rule that is being given, and names its days, has a first one."""
    now = tx.local(tx.now)
    recurrence, _ = read_recurrence(text, now)
    # From the first of a month, `monthly` names no day.
    first = now.replace(day=1)
    names = parts_of(as_rule(read_recurrence(text, first)[0], first))
    if not (is_given and names.keys() & NAMING_DAYS):
        raise undated()
    return _first_turn(recurrence, now)


def undated() -> Refusal:
    return Refusal(
        Code.REPEAT_NEEDS_DATE,
        "A task that repeats needs a date to count from. Give it a due date or a start, "
        'name its days as in "every monday", or clear recurrence.',
        field="recurrence",
    )


def _check(rule: Rule, recurrence: str, anchor: Moment, clock: Clock, is_new: bool) -> None:
    is_timed = isinstance(anchor, datetime)
    if _has_times(rule) and not is_timed:
        raise Refusal(
            Code.BAD_RECURRENCE,
            "The recurrence names times of day, but the task's date is a whole day. "
            "Give that date a time, as in 2027-05-04T16:00.",
            field="recurrence",
        )
    if is_new:
        until = rule.until_in(clock.zone if is_timed else None)
        with limited_effort():
            if not next(times_from(rule, anchor, as_time(anchor), until), None):
                raise bad_rule(recurrence, f"gives no date on or after {anchor:%Y-%m-%d}")


def in_words(tx: Transaction, task: Task) -> str | None:
    """As the agenda says it. A rule that an import left unreadable is given as it is."""
    series, own_date = series_of(task) or Series(), task.due or dated(task.start)
    if not (task.recurrence and own_date):
        return task.recurrence
    clock = series.clock(tx.zone)
    wall = series.own_turn(clock, own_date)
    zone = clock.zone if isinstance(wall, datetime) else None
    try:
        return rule_in_words(task.recurrence, wall, tx.visible.language, zone, as_time(wall).time())
    except Refusal:
        return task.recurrence
