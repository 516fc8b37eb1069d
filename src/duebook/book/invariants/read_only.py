"""Which events only their own calendar may change. A refresh from it is the one exception."""

from duebook.book.core.command import quote_subject
from duebook.book.core.records import Calendar, Event, Pair
from duebook.book.core.transaction import Transaction
from duebook.common.errors import Code, Refusal
from duebook.common.text import quote


def why_read_only(event: Event, calendar: Calendar | None) -> str | None:
    """`subscription`, `attendees` or `server`. None for an event that can be changed here."""
    if calendar is None:
        return None
    if calendar.kind == "feed":
        return "subscription"
    return event.read_only or ("server" if calendar.read_only else None)


def refuse_if_read_only(tx: Transaction, event: Event) -> None:
    calendar = tx.get(Calendar, event.calendar_id)
    if not (calendar and (reason := why_read_only(event, calendar))):
        return
    why = {
        "subscription": "is in a subscription",
        "attendees": "has attendees, who would be sent mail",
    }.get(reason, "is one that duebook may not write")
    host = f" at {calendar.host}" if tx.caller.grant is None else ""
    raise Refusal(
        Code.READ_ONLY,
        f"{event.public_id} {quote_subject(event.name)} is read-only here: it {why}. "
        f"Change it in the calendar {quote(calendar.name)}{host}.",
        id=event.public_id,
        subject=event.name,
        name=calendar.name,
    )


def refuse_read_only_changes(tx: Transaction, events: list[Pair], calendars: list[Pair]) -> None:
    """Events that come or go with their calendar are not changed in it."""
    if tx.is_refresh:
        return
    exempt = {None, *((old or new).id for old, new in calendars if not (old and new))}
    for pair in events:
        for event in pair:
            if event and event.calendar_id not in exempt:
                refuse_if_read_only(tx, event)
