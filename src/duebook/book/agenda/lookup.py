"""Finding the event, and the occurrence of it, that a caller names."""

import re
from collections.abc import Callable
from datetime import datetime, time, timedelta

from duebook.book.agenda.read import (
    as_planned,
)
from duebook.book.agenda.series import (
    FOREVER,
    keys_between,
    occurrence_at,
    occurrences_of,
    wall_of,
)
from duebook.book.core.command import (
    quote_subject,
)
from duebook.book.core.records import Event
from duebook.book.core.transaction import Transaction
from duebook.common.dates import Moment, day_of, read_moment, with_weekday
from duebook.common.errors import Code, Refusal
from duebook.common.text import join_limited, quote


def require_event(tx: Transaction, event_id: str) -> Event:
    number = re.fullmatch(r"\[?e?([0-9]{1,9})\]?", event_id.strip().lower())
    if event := number and tx.get(Event, int(number[1])):
        return event
    is_task = re.fullmatch(r"t[0-9]+", event_id)
    advice = "That is a task: change it in the backlog" if is_task else "Use an id from the agenda"
    raise Refusal(Code.EVENT_NOT_FOUND, f"No event has the id {quote(event_id, 40)}. {advice}.")


def event_refusal(code: Code, event: Event, what: str) -> Refusal:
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
        raise event_refusal(
            Code.EVENT_NOT_FOUND, event, f"is already skipped on {with_weekday(asked)}."
        )
    if len(found) > 1:
        options = join_limited([f"{key} (at {with_weekday(starts[key])})" for key in found], 4)
        raise event_refusal(
            Code.BAD_ARGUMENT, event, f"falls more than once then. Name one: {options}."
        )
    if found:
        return found[0] if event.is_series else None
    later = occurrences_of(event, midnight.replace(tzinfo=tx.zone).timestamp(), FOREVER, tx.zone)
    following = next((f"The next is {with_weekday(it.start)}" for it in later), "None is later")
    raise event_refusal(
        Code.EVENT_NOT_FOUND, event, f"has no occurrence on {with_weekday(asked)}. {following}."
    )
