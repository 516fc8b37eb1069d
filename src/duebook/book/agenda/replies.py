"""What the reply to a write says about an event's time."""

from datetime import datetime
from zoneinfo import ZoneInfo

from duebook.book.agenda.info import Occurrence
from duebook.book.agenda.read import first_occurrences
from duebook.book.agenda.series import lasts_to
from duebook.book.core.transaction import Transaction
from duebook.common.caller import AGENDA_READ
from duebook.common.dates import span, with_weekday
from duebook.common.text import join_limited, quote


def describe_time(tx: Transaction, occurrence: Occurrence) -> str:
    """The start and end, with the weekday and the zone so that a reader can notice a mistake."""
    text = span(occurrence.start, occurrence.end)
    if not occurrence.timezone or not isinstance(occurrence.start, datetime):
        return f"{text}, all day"
    if occurrence.timezone == tx.zone.key:
        return f"{text} {occurrence.timezone}"
    in_own_zone = occurrence.start.astimezone(ZoneInfo(occurrence.timezone))
    return f"{text} {tx.zone.key}, which is {with_weekday(in_own_zone)} {occurrence.timezone}"


def warnings_for(tx: Transaction, occurrence: Occurrence, check_clashes: bool = True) -> list[str]:
    """Warn of a start in the past, or else of a clash with other timed events."""
    now = tx.now / 1000
    is_past = not lasts_to(occurrence, now, tx.zone) if occurrence.all_day else occurrence.at < now
    if is_past:
        return ["the start is in the past"]
    if occurrence.all_day or not check_clashes or not tx.caller.may(AGENDA_READ):
        return []
    last_second = occurrence.at
    if isinstance(occurrence.end, datetime):
        last_second = occurrence.end.timestamp() - 1
    clashes = [
        f"{other.id} {quote(other.title, 40)}"
        for other in first_occurrences(tx, occurrence.at, last_second)
        if other.id != occurrence.id and not other.all_day
    ]
    return [f"it clashes with {join_limited(clashes, 3)}"] if clashes else []
