"""Finding the event, and the occurrence of it, that a caller names."""

import re
from datetime import datetime, time, timedelta
from typing import Any

from duebook.book.agenda.read import first_occurrence
from duebook.book.agenda.series import keys_between, occurrence_at, planned_occurrence, wall_of
from duebook.book.core.command import quote_subject
from duebook.book.core.records import Event
from duebook.book.core.transaction import Transaction
from duebook.common.dates import Moment, day_of, read_moment, with_weekday
from duebook.common.effort import spend
from duebook.common.errors import Code, Refusal
from duebook.common.text import join_limited, quote


def require_event(tx: Transaction, event_id: str) -> Event:
    spend(0)  # a call that has used up its effort loads no more events
    number = re.fullmatch(r"\[?e?([0-9]{1,9})\]?", event_id.strip().lower())
    event = tx.get(Event, int(number[1])) if number else None
    if event:
        return event
    is_task = re.fullmatch(r"t[0-9]+", event_id)
    advice = "That is a task: change it in the backlog" if is_task else "Use an id from the agenda"
    raise Refusal(Code.EVENT_NOT_FOUND, f"No event has the id {quote(event_id, 40)}. {advice}.")


def event_refusal(code: Code, event: Event, message: str, **details: Any) -> Refusal:
    """A refusal that names its event. `message` goes on from the event's id and title."""
    name = f"{event.public_id} {quote_subject(event.name)}"
    return Refusal(code, f"{name} {message}", **details, id=event.public_id, subject=event.name)


def find_key(tx: Transaction, event: Event, text: str) -> str | None:
    """The key of the occurrence that a key, a start or a day names. None for a single event."""
    asked = read_moment(text, tx.local(tx.now))
    matches = _matching_keys(tx, event, asked)
    if not matches:
        following = first_occurrence(
            tx, event, datetime.combine(asked, time(), tx.zone).timestamp()
        )
        hint = f"The next is {with_weekday(following.start)}" if following else "None is later"
        if event.until and not following:
            hint += ". If the series was split, the agenda lists the rest under another id"
        message = f"has no occurrence on {with_weekday(asked)}. {hint}."
        raise event_refusal(Code.EVENT_NOT_FOUND, event, message)
    keys = sorted({*matches} - {*event.skipped})
    if not keys:
        message = f"is already skipped on {with_weekday(asked)}."
        raise event_refusal(Code.EVENT_NOT_FOUND, event, message)
    if len(keys) > 1:
        options = [
            f"{key} (at {with_weekday(occurrence_at(event, key, tx.zone).start)})" for key in keys
        ]
        message = f"falls more than once then. Name one: {join_limited(options, 4)}."
        raise event_refusal(Code.BAD_ARGUMENT, event, message)
    return keys[0] if event.is_series else None


def _matching_keys(tx: Transaction, event: Event, asked: Moment) -> list[str]:
    """The keys that `asked` names, by the first of four readings that gives any."""
    has_no_offset = isinstance(asked, datetime) and asked.tzinfo is tx.zone
    as_key = asked.isoformat()[:19]
    if has_no_offset and keys_between(event, wall_of(as_key), wall_of(as_key)):
        return [as_key]

    midnight = datetime.combine(asked, time())
    earliest, latest = midnight - timedelta(days=2), midnight + timedelta(days=3)
    moved_near = (
        key
        for key, own in event.changed.items()
        if earliest <= wall_of(own.get("start", key)) <= latest
    )
    keys = sorted({*keys_between(event, earliest, latest), *moved_near})
    skipped = set(event.skipped)
    by_actual_start = [
        key
        for key in keys
        if key not in skipped and _names(asked, occurrence_at(event, key, tx.zone).start)
    ]
    if by_actual_start:
        return by_actual_start
    by_planned_start = [
        key for key in keys if _names(asked, planned_occurrence(event, key, tx.zone).start)
    ]
    if by_planned_start:
        return by_planned_start
    # Last, a day may be meant in the event's own zone.
    return [key for key in keys if wall_of(key).date() == asked]


def _names(asked: Moment, start: Moment) -> bool:
    """Whether `asked` is the instant of `start`, or its day."""
    if isinstance(asked, datetime) and isinstance(start, datetime):
        return start.timestamp() == asked.timestamp()
    return day_of(start) == asked
