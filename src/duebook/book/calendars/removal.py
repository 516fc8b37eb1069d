"""What becomes of a calendar's events when it is removed, or its adding is undone."""

from msgspec import structs

from duebook.book.calendars.exchange_items import is_exchanged
from duebook.book.core.calendar_items import CalendarItem
from duebook.book.core.jobs import forget_job
from duebook.book.core.records import Calendar, Event
from duebook.book.core.transaction import Transaction


def take_out_events(tx: Transaction, calendar: Calendar) -> tuple[list[Event], list[Event]]:
    """Delete the copies, and keep as the book's own what the server has not got. Gives both."""
    # The items stay, as the history does, so that an undo can go on from where this was.
    items = {each.event_id: each for each in tx.find(CalendarItem, "calendar_id = ?", calendar.id)}
    copies: list[Event] = []
    kept: list[Event] = []
    for event in tx.find(Event, "calendar_id = ? ORDER BY id", calendar.id):
        is_copy = calendar.kind == "feed" or is_exchanged(event, items.get(event.id))
        (copies if is_copy else kept).append(event)
    tx.delete("removed", copies)
    tx.save(
        "kept", [(each, structs.replace(each, calendar_id=None, read_only="")) for each in kept]
    )
    forget_job(tx, calendar.job_key)
    return copies, kept
