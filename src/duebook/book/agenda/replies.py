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


def when(tx: Transaction, found: Occurrence) -> str:
    """With the weekday and the zone, so that a reader can notice a slip."""
    text = span(found.start, found.end)
    if not found.timezone or not isinstance(found.start, datetime):
        return f"{text}, all day"
    if found.timezone == tx.zone.key:
        return f"{text} {found.timezone}"
    there = found.start.astimezone(ZoneInfo(found.timezone))
    return f"{text} {tx.zone.key}, which is {with_weekday(there)} {found.timezone}"


def warnings_for(tx: Transaction, found: Occurrence, check_clashes: bool = True) -> list[str]:
    now = tx.now / 1000
    if not (lasts_to(found, now, tx.zone) if found.all_day else found.at >= now):
        return ["the start is in the past"]
    if found.all_day or not check_clashes or not tx.caller.may(AGENDA_READ):
        return []
    end = found.end.timestamp() - 1 if isinstance(found.end, datetime) else found.at
    others = [it for it in first_occurrences(tx, found.at, end) if it.id != found.id]
    names = [f"{it.id} {quote(it.title, 40)}" for it in others if not it.all_day]
    return [f"it clashes with {join_limited(names, 3)}"] if names else []
