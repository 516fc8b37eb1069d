"""What the reply to a write says about an event's time."""

from collections.abc import Iterator
from datetime import datetime
from zoneinfo import ZoneInfo

from duebook.book.agenda.calendars import without_twins
from duebook.book.agenda.info import DAY, Occurrence
from duebook.book.agenda.read import events_between, first_occurrence
from duebook.book.agenda.remarks import Remark
from duebook.book.agenda.series import by_start, count_exceptions, lasts_to, wall_of, zone_of
from duebook.book.core.records import Event
from duebook.book.core.transaction import Transaction
from duebook.common.caller import AGENDA_READ
from duebook.common.dates import span, with_weekday
from duebook.common.effort import STEP_LIMIT, spend, steps_left
from duebook.common.rule_words import rule_in_words
from duebook.common.text import join_limited, quote, shorten

LONGEST_CLASH = 366 * DAY
"""Only so much of a long event is checked."""
STEPS_KEPT = STEP_LIMIT // 2
"""Looking for clashes leaves this much of a call's effort for its changes."""
QUERY_STEPS, EVENT_STEPS = 500, 8


def describe_time(tx: Transaction, occurrence: Occurrence) -> str:
    """The start and end, with the weekday and the zone so that a reader can notice a mistake."""
    text = span(occurrence.start, occurrence.end)
    if not occurrence.timezone or not isinstance(occurrence.start, datetime):
        return f"{text}, all day"
    if occurrence.timezone == tx.zone.key:
        return f"{text} {occurrence.timezone}"
    in_own_zone = occurrence.start.astimezone(ZoneInfo(occurrence.timezone))
    return f"{text} {tx.zone.key}, which is {with_weekday(in_own_zone)} {occurrence.timezone}"


def repeats_in_words(tx: Transaction, event: Event) -> str | None:
    if not event.recurrence:
        return None
    start = wall_of(event.start)
    return rule_in_words(event.recurrence, start, tx.visible.language, zone_of(event), start.time())


def warnings_for(
    tx: Transaction, event: Event, occurrence: Occurrence, check_clashes: bool = True
) -> list[Remark]:
    """Warn of a start in the past, or else of a clash with other timed events that are not free."""
    now = tx.now / 1000
    is_past = not lasts_to(occurrence, now, tx.zone) if occurrence.all_day else occurrence.at < now
    if is_past:
        return [Remark("IN_THE_PAST", "the start is in the past")]
    if occurrence.all_day or occurrence.free or not check_clashes or not tx.caller.may(AGENDA_READ):
        return []
    last_second = occurrence.at
    if isinstance(occurrence.end, datetime):
        last_second = min(occurrence.end.timestamp() - 1, occurrence.at + LONGEST_CLASH)
    clashes = sorted(_timed_occurrences(tx, occurrence.at, last_second, event.uid), key=by_start)
    if not clashes:
        return []
    names = [f"{other.id} {quote(other.title, 40)}" for other in clashes]
    values = {"title": shorten(clashes[0].title, 40), "others": len(clashes) - 1}
    return [Remark("CLASH", f"it clashes with {join_limited(names, 3)}", values)]


def _timed_occurrences(
    tx: Transaction, low: float, high: float, own_uid: str
) -> Iterator[Occurrence]:
    """Each other event's first timed occurrence in a window, while the call has effort to spare."""
    if steps_left() < STEPS_KEPT:
        return
    spend(QUERY_STEPS)
    most = (steps_left() - STEPS_KEPT) // EVENT_STEPS
    events = events_between(tx, low, high, f"TRUE ORDER BY id LIMIT {max(most, 0)}")
    for event in without_twins(tx, events):
        steps = EVENT_STEPS + count_exceptions(event) // 4
        if steps_left() - steps < STEPS_KEPT:
            return
        spend(steps)
        first = first_occurrence(tx, event, low, high)
        if first and not (first.all_day or first.free or event.uid == own_uid):
            yield first
