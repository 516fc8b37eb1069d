"""Adding, changing and removing events, and single occurrences of a series."""

import re
from collections.abc import Callable, Sequence
from datetime import datetime, time, timedelta
from typing import Any, ClassVar
from zoneinfo import ZoneInfo

from msgspec import UNSET, Struct, UnsetType, structs, to_builtins

from duebook.book.agenda.fields import (
    CLEARABLE,
    FIELDS,
    TIMES,
    as_series,
    with_fields,
    with_instance,
    with_own_fields,
)
from duebook.book.agenda.read import EventInfo, as_planned, describe_event, first_occurrences
from duebook.book.agenda.series import (
    FOREVER,
    OWN_FIELDS,
    TIMING,
    Occurrence,
    instance,
    keys_between,
    lasts_to,
    occurrence_at,
    occurrences_of,
    planned,
    skipping,
    start_text,
    wall_of,
    with_bounds,
)
from duebook.book.core.command import (
    Batch,
    Op,
    Outcome,
    Result,
    Write,
    apply_each,
    check_size,
    needs,
    quote_subject,
)
from duebook.book.core.records import Event
from duebook.book.core.transaction import Transaction
from duebook.book.tasks.add import new_uid
from duebook.common.caller import AGENDA_READ, AGENDA_WRITE
from duebook.common.dates import Moment, day_of, read_moment, span, with_weekday
from duebook.common.errors import Code, Refusal
from duebook.common.text import join_limited, quote, shorten

CLASHES_CHECKED = 20
"""For how many events of one call."""


def when(tx: Transaction, found: Occurrence) -> str:
    """With the weekday and the zone, so that a reader can notice a slip."""
    text = span(found.start, found.end)
    if not found.timezone or not isinstance(found.start, datetime):
        return f"{text}, all day"
    if found.timezone == tx.zone.key:
        return f"{text} {found.timezone}"
    there = found.start.astimezone(ZoneInfo(found.timezone))
    return f"{text} {tx.zone.key}, which is {with_weekday(there)} {found.timezone}"


def _warnings(tx: Transaction, found: Occurrence, check_clashes: bool = True) -> list[str]:
    now = tx.now / 1000
    if not (lasts_to(found, now, tx.zone) if found.all_day else found.at >= now):
        return ["the start is in the past"]
    if found.all_day or not check_clashes or not tx.caller.may(AGENDA_READ):
        return []
    end = found.end.timestamp() - 1 if isinstance(found.end, datetime) else found.at
    others = [it for it in first_occurrences(tx, found.at, end) if it.id != found.id]
    names = [f"{it.id} {quote(it.title, 40)}" for it in others if not it.all_day]
    return [f"it clashes with {join_limited(names, 3)}"] if names else []


class NewEvent(Struct):
    title: str
    start: str
    end: str | None = None
    all_day: bool | None = None
    """By default, whether `start` is a bare day."""
    timezone: str | None = None
    location: str | None = None
    description: str | None = None
    recurrence: str | None = None
    alarm_minutes_before: int | None = None


class Scheduled(Struct):
    event: EventInfo
    when: str
    notes: list[str]
    """What the caller may not have meant: a start in the past, a clash, a clock change."""

    def facts(self) -> str:
        return "; ".join([self.when, *self.event.facts()])


class EventsAdded(Result):
    added: list[Scheduled]

    @property
    def ids(self) -> list[str]:
        return [each.event.id for each in self.added]


class AddEvents(Write[EventsAdded]):
    access = needs(AGENDA_WRITE)
    example = '{"events": [{"title": "Retro", "start": "2027-05-07T16:00"}]}'

    events: list[NewEvent]
    request_id: str | None = None

    def retry_id(self) -> str | None:
        return self.request_id

    def apply(self, tx: Transaction) -> EventsAdded:
        check_size(self.events, "events")
        if not self.events:
            raise Refusal(
                Code.EMPTY_PLAN, "Nothing to file: give an event with a title and a start."
            )
        made: list[tuple[Event, list[str]]] = []
        for place, new in enumerate(self.events, 1):
            blank, notes = Event(tx.new_id(Event), new_uid(), "", ""), list[str]()
            try:
                event = with_fields(tx, blank, structs.asdict(new), notes)
                made.append((as_series(None, event, notes), notes))
            except Refusal as refusal:
                which = f"Event #{place}: " if len(self.events) > 1 else ""
                raise Refusal(refusal.code, f"{which}{refusal}", place=place) from None
        tx.insert("added", [event for event, _ in made])
        added: list[Scheduled] = []
        for event, notes in made:
            first = occurrence_at(event, None, tx.zone)
            notes += _warnings(tx, first, len(added) < CLASHES_CHECKED)
            added.append(Scheduled(describe_event(tx, event), when(tx, first), notes))
        return EventsAdded(added)


def require_event(tx: Transaction, event_id: str) -> Event:
    number = re.fullmatch(r"\[?e?([0-9]{1,9})\]?", event_id.strip().lower())
    if event := number and tx.get(Event, int(number[1])):
        return event
    is_task = re.fullmatch(r"t[0-9]+", event_id)
    advice = "That is a task: change it in the backlog" if is_task else "Use an id from the agenda"
    raise Refusal(Code.EVENT_NOT_FOUND, f"No event has the id {quote(event_id, 40)}. {advice}.")


def _refusal(code: Code, event: Event, what: str) -> Refusal:
    message = f"{event.public_id} {quote_subject(event.name)} {what}"
    return Refusal(code, message, id=event.public_id, subject=event.name)


def find_key(tx: Transaction, event: Event, text: str) -> str | None:
    """The key of the occurrence that a key, a start or a day names. None for a lone event."""
    asked = read_moment(text, tx.local(tx.now))
    midnight = datetime.combine(asked, time())
    near = keys_between(event, midnight - timedelta(2), midnight + timedelta(3))
    keys = sorted({*near, *event.changed})
    starts = {key: occurrence_at(event, key, tx.zone).start for key in keys}

    def is_asked(start: Moment) -> bool:
        if isinstance(asked, datetime) and isinstance(start, datetime):
            return start.timestamp() == asked.timestamp()
        return day_of(start) == asked

    is_local = isinstance(asked, datetime) and asked.tzinfo is tx.zone
    tests: list[Callable[[str], bool]] = [
        lambda key: is_local and key == asked.isoformat()[:19],
        lambda key: key not in event.skipped and is_asked(starts[key]),
        lambda key: is_asked(as_planned(tx, event, key).start),
        lambda key: wall_of(key).date() == asked,  # the day in the event's own zone
    ]
    found = next(filter(None, (list(filter(test, keys)) for test in tests)), list[str]())
    if found and not (found := [key for key in found if key not in event.skipped]):
        raise _refusal(Code.EVENT_NOT_FOUND, event, f"is already skipped on {with_weekday(asked)}.")
    if len(found) > 1:
        options = join_limited([f"{key} (at {with_weekday(starts[key])})" for key in found], 4)
        raise _refusal(Code.BAD_ARGUMENT, event, f"falls more than once then. Name one: {options}.")
    if found:
        return found[0] if event.is_series else None
    later = occurrences_of(event, midnight.replace(tzinfo=tx.zone).timestamp(), FOREVER, tx.zone)
    following = next((f"The next is {with_weekday(it.start)}" for it in later), "None is later")
    raise _refusal(
        Code.EVENT_NOT_FOUND, event, f"has no occurrence on {with_weekday(asked)}. {following}."
    )


def _outcome(tx: Transaction, verb: str, found: Occurrence, notes: list[str]) -> Outcome:
    which = "one occurrence of " if found.occurrence else "the series " * bool(found.recurrence)
    facts = "; ".join([when(tx, found), *notes])
    return Outcome(
        message=f"{verb} {which}{found.id} {quote_subject(found.title)} ({facts})",
        id=found.id,
        subject=found.title,
        details={"start": to_builtins(found.start)},
    )


class EditEvent(Op, tag="edit"):
    aliases: ClassVar[dict[str, str]] = {"id": "event_id"}

    event_id: str
    occurrence: str | None = None
    """Change only the one with this key, or on this day."""
    title: str | UnsetType | None = UNSET
    start: str | UnsetType | None = UNSET
    end: str | UnsetType | None = UNSET
    all_day: bool | UnsetType | None = UNSET
    timezone: str | UnsetType | None = UNSET
    location: str | UnsetType | None = UNSET
    description: str | UnsetType | None = UNSET
    recurrence: str | UnsetType | None = UNSET
    alarm_minutes_before: int | UnsetType | None = UNSET
    clear: list[str] = []
    whole_series: bool = False
    """With `occurrence`: change the series, so that this occurrence gets the given times."""
    was: dict[str, Any] = {}
    """Fields as the caller last read them. If one has changed since, the edit is refused."""

    def compares_stored_values(self) -> bool:
        return bool(self.was)

    def apply(self, tx: Transaction) -> Outcome:
        event = require_event(tx, self.event_id)
        given = self._given(event)
        key = find_key(tx, event, self.occurrence) if self.occurrence else None
        only_one = key and not self.whole_series
        is_lone = not event.recurrence and event.extra == [wall_of(event.start).isoformat()]
        if is_lone and not given.get("recurrence"):  # an invitation to one of a series
            key = only_one = event.extra[0]
        before = occurrence_at(event, key, tx.zone)
        for name, seen in self.was.items():
            now = to_builtins(getattr(before, name)) if name in FIELDS else seen
            if now != seen and (now, seen) != ("", None):
                raise _refusal(Code.CONFLICT, event, f"has had its {name} changed by someone else.")
        notes: list[str] = []
        try:
            if key and only_one:
                new = with_bounds(with_own_fields(tx, event, key, given, notes))
            else:
                new = as_series(event, _edited(tx, event, key, given, notes), notes)
                key = None
        except Refusal as refusal:
            raise _refusal(refusal.code, event, f"was left as it is. {refusal}") from None
        if new == event:
            raise _refusal(Code.NO_CHANGE, event, "is already in that state.")
        tx.save("edited", [(event, new)])
        after = occurrence_at(new, key, tx.zone)
        if (after.start, after.end) != (before.start, before.end):
            notes += _warnings(tx, after)
            first = wall_of(new.start).isoformat()
            if not key and (first in new.skipped or "start" in new.changed.get(first, {})):
                notes.append("that first occurrence itself stays skipped or moved")
        if new.recurrence != event.recurrence:
            notes.insert(0, f"repeats {shorten(new.recurrence or 'no more', 120)}")
        return _outcome(tx, "edited", after, notes)

    def _given(self, event: Event) -> dict[str, Any]:
        given = {name: getattr(self, name) for name in FIELDS if getattr(self, name) is not UNSET}
        for name in self.clear:
            if name not in CLEARABLE or given.get(name):
                raise Refusal(
                    Code.BAD_ARGUMENT,
                    f"clear takes {', '.join(CLEARABLE)} (unless it is also set), "
                    f"not {quote(name)}.",
                )
            given[name] = None
        if not given:
            raise _refusal(Code.BAD_ARGUMENT, event, "was given no field to change.")
        return given


def _edited(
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


class RemoveEvent(Op, tag="remove"):
    event_id: str
    occurrence: str | None = None

    def apply(self, tx: Transaction) -> Outcome:
        event = require_event(tx, self.event_id)
        key = find_key(tx, event, self.occurrence) if self.occurrence else None
        if key:
            tx.save("edited", [(event, with_bounds(skipping(event, [key])))])
        else:
            tx.delete("removed", [event])
        return _outcome(tx, "removed", occurrence_at(event, key, tx.zone), [])


class UpdateEvents(Write[Batch]):
    access = needs(AGENDA_WRITE)
    example = '{"changes": [{"event_id": "e3", "start": "2027-05-07T15:00"}]}'

    changes: list[EditEvent]

    def operations(self) -> Sequence[Op]:
        return self.changes

    def apply(self, tx: Transaction) -> Batch:
        if not self.changes:
            raise Refusal(
                Code.EMPTY_PLAN, 'Nothing to do: no change named an "event_id". Give one.'
            )
        return Batch(apply_each(tx, self.changes))


class RemoveEvents(Write[Batch]):
    access = needs(AGENDA_WRITE)
    example = '{"event_ids": ["e3"]}'

    event_ids: list[str]
    occurrence: str | None = None
    """Skip only the one with this key, or on this day."""

    def apply(self, tx: Transaction) -> Batch:
        if not self.event_ids:
            raise Refusal(Code.EMPTY_PLAN, 'Nothing to remove: "event_ids" was empty. Give an id.')
        return Batch(apply_each(tx, (RemoveEvent(it, self.occurrence) for it in self.event_ids)))


class UpdateAgenda(Write[Batch]):
    """Edits and removals in one batch."""

    access = needs(AGENDA_WRITE)

    ops: list[EditEvent | RemoveEvent]

    def operations(self) -> Sequence[Op]:
        return self.ops

    def apply(self, tx: Transaction) -> Batch:
        return Batch(apply_each(tx, self.ops))
