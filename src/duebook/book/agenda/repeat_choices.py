"""What a repeat editor needs: rules in words, and the rule that its controls spell."""

from datetime import date, datetime, timedelta
from typing import Any, Literal
from zoneinfo import ZoneInfo

from msgspec import Struct, convert, to_builtins

from duebook.book.agenda.lookup import require_event
from duebook.book.agenda.series import wall_of
from duebook.book.core.command import Command, Result, needs
from duebook.book.core.decoding import decode
from duebook.book.core.records import Event
from duebook.book.core.transaction import Transaction
from duebook.common.caller import AGENDA_READ
from duebook.common.dates import read_moment
from duebook.common.recurrence import DAY_CODES, WORKING_DAYS, as_rule, read_rule
from duebook.common.rule_edits import (
    days_left_in_month,
    joined,
    moved,
    parts_of,
    rank_in_month,
    restarted,
    with_end,
    with_interval,
)
from duebook.common.rule_words import rule_in_words

USUAL = (
    "daily",
    "FREQ=WEEKLY;BYDAY=MO,TU,WE,TH,FR",
    "weekly",
    "FREQ=WEEKLY;INTERVAL=2",
    "monthly",
    "yearly",
)
DayInMonth = Literal[
    "day", "last_day", "weekday", "last_weekday", "first_working_day", "last_working_day", "other"
]
"""`other` stands for the days of a rule that none of the rest spells."""
WORKING_DAY_POSITIONS: dict[DayInMonth, int] = {"first_working_day": 1, "last_working_day": -1}


class Repeat(Struct):
    """The controls of a repeat editor. The day of a month or a year comes from the start."""

    frequency: Literal["minutely", "hourly", "daily", "weekly", "monthly", "yearly"] = "weekly"
    interval: int = 1
    weekdays: list[int] = []
    """Monday is 0. With none, a weekly rule falls on the start's."""
    on: DayInMonth = "day"
    until: date | None = None
    count: int | None = None


class Choice(Struct):
    value: str
    words: str


class RepeatChoices(Result):
    choices: list[Choice]
    """The usual recurrences, the event's own and the selected one."""
    day: date
    """The start's day in the event's zone, from which a rule is read."""
    other_zone: str | None
    """The event's zone, if it is not the caller's."""
    controls: Repeat
    """`recurrence`, as near as the controls can say it."""
    days_in_month: list[Choice]
    """What `Repeat.on` can be from this start."""
    on: DayInMonth
    """Which of those `custom` falls on, since a new start can rule out the chosen one."""
    custom: Choice
    """The rule that the controls spell. While they are untouched, it is `recurrence` itself."""


class GetRepeatChoices(Command[RepeatChoices]):
    access = needs(AGENDA_READ)

    start: str | None = None
    """The start as typed. Left out, it is the one that the event's series plans."""
    event_id: str | None = None
    occurrence: datetime | None = None
    recurrence: str | None = None
    """Which of the choices is selected."""
    repeat: dict[str, Any] | None = None
    """The controls that were changed, for a custom rule."""
    language: str = "en"

    def apply(self, tx: Transaction) -> RepeatChoices:
        event = require_event(tx, self.event_id) if self.event_id else None
        zone = ZoneInfo(event.zone) if event and event.zone else tx.zone
        start, own = self._start_and_own_rule(tx, event, zone)

        def choice(value: str, rule: str) -> Choice:
            return Choice(value, rule_in_words(rule, start, self.language, zone, start.time()))

        choices = {rule: choice(rule, rule) for rule in USUAL}
        if event and event.recurrence and own:
            choices[event.recurrence] = choice(event.recurrence, own)
        is_own = event and self.recurrence == event.recurrence
        selected = (own if is_own else self.recurrence) or "weekly"
        if self.recurrence and not is_own:  # someone else may have changed the event's own
            choices[self.recurrence] = choice(self.recurrence, selected)
        controls = _controls_of(selected, start, zone)
        repeat = decode(Repeat, to_builtins(controls) | (self.repeat or {}))
        days = [
            choice(on, _rule_of(Repeat(repeat.frequency, repeat.interval, on=on), start))
            for on in _days_in_month(start)
        ]
        if (controls.frequency, controls.on) == (repeat.frequency, "other"):
            rule = with_interval(with_end(selected, start), start, repeat.interval)
            days.append(choice("other", rule))
        custom = choice(self.recurrence or selected, selected)
        on = controls.on
        if repeat != controls:
            rule = _edited_rule(selected, controls, repeat, start)
            custom, on = choice(rule, rule), _controls_of(rule, start, zone).on
        return RepeatChoices(
            choices=list(choices.values()),
            day=start.date(),
            other_zone=zone.key if zone.key != tx.zone.key else None,
            controls=controls,
            days_in_month=days,
            on=on,
            custom=custom,
        )

    def _start_and_own_rule(
        self, tx: Transaction, event: Event | None, zone: ZoneInfo
    ) -> tuple[datetime, str | None]:
        """The start on the event's clock, and the event's rule as it would read from there."""
        planned = wall_of(event.start) if event else tx.local(tx.now).replace(tzinfo=None)
        first, planned = planned, (self.occurrence or planned).replace(tzinfo=None)
        start = planned
        if self.start:
            typed = read_moment(self.start, tx.local(tx.now))
            start = wall_of(
                (typed.astimezone(zone) if isinstance(typed, datetime) else typed).isoformat()
            )
        if not event or not event.recurrence:
            return start, None
        if start.date() == planned.date():
            return start, restarted(event.recurrence, first, start)
        return start, moved(event.recurrence, planned, start, in_lists=True)


def _edited_rule(recurrence: str, controls: Repeat, edited: Repeat, start: date) -> str:
    """With only a new interval or end, a rule keeps whatever the controls cannot say."""
    days = "weekdays" if edited.frequency == "weekly" else "on"
    if (edited.frequency, getattr(edited, days)) == (controls.frequency, getattr(controls, days)):
        rule = with_interval(recurrence, start, edited.interval)
    else:
        rule = _rule_of(edited, start)
    return with_end(rule, start, edited.count, edited.until)


def _is_outermost_working_day(day: date, direction: int) -> bool:
    """Whether it is the first (1) or the last (-1) of its month from Monday to Friday."""
    beyond = (day - timedelta(days=direction * distance) for distance in (1, 2, 3))
    neighbour = next(each for each in beyond if (each.weekday(), 0) in WORKING_DAYS)
    return (day.weekday(), 0) in WORKING_DAYS and neighbour.month != day.month


def _days_in_month(start: date) -> list[DayInMonth]:
    fits: dict[DayInMonth, bool] = {
        "day": start.day < 31,
        "last_day": days_left_in_month(start) == 0,
        "weekday": start.day <= 28,
        "last_weekday": days_left_in_month(start) < 7,
    }
    for on, position in WORKING_DAY_POSITIONS.items():
        fits[on] = _is_outermost_working_day(start, position)
    return [on for on, does in fits.items() if does]


def _rule_of(repeat: Repeat, start: date) -> str:
    """The rule that the controls spell, without its end."""
    parts = {"FREQ": repeat.frequency.upper()}
    if repeat.interval != 1:
        parts["INTERVAL"] = str(repeat.interval)
    if repeat.frequency == "weekly" and repeat.weekdays:
        parts["BYDAY"] = ",".join(
            code for day, code in enumerate(DAY_CODES) if day in repeat.weekdays
        )
    if repeat.frequency not in ("monthly", "yearly"):
        return joined(parts)
    if repeat.frequency == "yearly" and repeat.on not in ("day", "other"):
        parts["BYMONTH"] = str(start.month)
    # A choice that a new start has ruled out gives way to the nearest one.
    if repeat.on in ("weekday", "last_weekday"):
        is_last = repeat.on == "last_weekday" and days_left_in_month(start) < 7
        parts["BYDAY"] = f"{-1 if is_last else rank_in_month(start)}{DAY_CODES[start.weekday()]}"
    elif repeat.on in WORKING_DAY_POSITIONS and repeat.on in _days_in_month(start):
        parts["BYDAY"] = ",".join(DAY_CODES[weekday] for weekday, _ in sorted(WORKING_DAYS))
        parts["BYSETPOS"] = str(WORKING_DAY_POSITIONS[repeat.on])
    elif repeat.on == "last_day" and not days_left_in_month(start):
        parts["BYMONTHDAY"] = "-1"
    else:
        parts |= parts_of(as_rule(repeat.frequency, start))
    return joined(parts)


def _controls_of(recurrence: str, start: datetime, zone: ZoneInfo) -> Repeat:
    rule, parts = read_rule(recurrence, start), parts_of(as_rule(recurrence, start))
    fields = {"frequency": parts["FREQ"].lower(), "interval": rule.interval, "count": rule.count}
    repeat = convert(fields, Repeat)
    repeat.until = rule.last_day(zone, start.time())
    if rule.days.period == "WEEKLY" and "BYDAY" in parts:
        repeat.weekdays = sorted(weekday for weekday, _ in rule.days.weekdays)
    elif rule.days.period in ("MONTHLY", "YEARLY"):
        repeat.on = _day_in_month(recurrence, repeat, start)
    return repeat


def _day_in_month(recurrence: str, repeat: Repeat, start: date) -> DayInMonth:
    """Rules are compared in words, since calendars spell "the second Friday" in several ways."""
    words = rule_in_words(with_end(recurrence, start), start, "en")
    for on in _days_in_month(start):
        spelled = _rule_of(Repeat(repeat.frequency, repeat.interval, on=on), start)
        if rule_in_words(spelled, start, "en") == words:
            return on
    return "other"
