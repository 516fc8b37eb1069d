"""What a repeat editor needs: rules in words, and the rule that its controls spell."""

from datetime import date, datetime
from typing import Any, Literal
from zoneinfo import ZoneInfo

from msgspec import Struct, convert, structs, to_builtins

from duebook.book.agenda.lookup import require_event
from duebook.book.agenda.series import wall_of
from duebook.book.core.command import Command, Result, needs
from duebook.book.core.decoding import decode
from duebook.book.core.records import Event
from duebook.book.core.transaction import Transaction
from duebook.common.caller import AGENDA_READ
from duebook.common.dates import read_moment
from duebook.common.recurrence import DAY_CODES, as_rule, read_rule
from duebook.common.rule_edits import (
    days_left_in_month,
    joined,
    moved,
    parts_of,
    rank_in_month,
    restarted,
    with_end,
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
DayInMonth = Literal["day", "last_day", "weekday", "last_weekday"]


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
    """The usual recurrences, and the event's own."""
    controls: Repeat
    """`recurrence`, as near as the controls can say it."""
    days_in_month: list[Choice]
    """What `Repeat.on` can be from this start."""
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
            return Choice(value, rule_in_words(rule, start, self.language, zone))

        choices = {rule: choice(rule, rule) for rule in USUAL}
        if event and event.recurrence and own:
            choices[event.recurrence] = choice(event.recurrence, own)
        is_own = event and self.recurrence == event.recurrence
        selected = (own if is_own else self.recurrence) or "weekly"
        controls = _controls_of(selected, start, zone)
        repeat = decode(Repeat, to_builtins(controls) | (self.repeat or {}))
        days = [
            choice(on, _rule_of(Repeat(repeat.frequency, repeat.interval, on=on), start))
            for on in _days_in_month(start)
        ]
        custom = choice(self.recurrence or selected, selected)
        if repeat != controls:
            # With only a new end, a rule keeps whatever the controls cannot say.
            same_end = structs.replace(repeat, until=controls.until, count=controls.count)
            rule = selected if same_end == controls else _rule_of(repeat, start)
            rule = with_end(rule, start, repeat.count, repeat.until)
            custom = choice(rule, rule)
        return RepeatChoices(list(choices.values()), controls, days, custom)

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


def _days_in_month(start: date) -> list[DayInMonth]:
    fits: dict[DayInMonth, bool] = {
        "day": start.day < 31,
        "last_day": days_left_in_month(start) == 0,
        "weekday": start.day <= 28,
        "last_weekday": days_left_in_month(start) < 7,
    }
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
    if repeat.frequency == "yearly" and repeat.on != "day":
        parts["BYMONTH"] = str(start.month)
    # A choice that a new start has ruled out gives way to the nearest one.
    if repeat.on in ("weekday", "last_weekday"):
        is_last = repeat.on == "last_weekday" and days_left_in_month(start) < 7
        parts["BYDAY"] = f"{-1 if is_last else rank_in_month(start)}{DAY_CODES[start.weekday()]}"
    elif repeat.on == "last_day" and not days_left_in_month(start):
        parts["BYMONTHDAY"] = "-1"
    else:
        parts |= parts_of(as_rule(repeat.frequency, start))
    return joined(parts)


def _controls_of(recurrence: str, start: date, zone: ZoneInfo) -> Repeat:
    rule, parts = read_rule(recurrence, start), parts_of(as_rule(recurrence, start))
    until = rule.until_in(zone)
    fields = {"frequency": parts["FREQ"].lower(), "interval": rule.interval, "count": rule.count}
    repeat = convert(fields, Repeat)
    repeat.until = until.date() if until else None
    ranks = {rank for _, rank in rule.days.weekdays} | {*rule.positions}
    if rule.days.period == "WEEKLY" and "BYDAY" in parts:
        repeat.weekdays = sorted(weekday for weekday, _ in rule.days.weekdays)
    elif rule.days.weekdays and ranks != {0}:
        repeat.on = "last_weekday" if -1 in ranks else "weekday"
    elif rule.days.month_days == (-1,):
        repeat.on = "last_day"
    return repeat
