"""What becomes of a calendar's events when it is removed, or its adding is undone."""

from msgspec import structs

from duebook.book.core.jobs import forget_job
from duebook.book.core.records import Calendar, Event, Link
from duebook.book.core.transaction import Transaction
from duebook.book.merge.sources import source_called
from duebook.book.transfer.event_merge import event_values


def take_out_events(tx: Transaction, calendar: Calendar) -> tuple[list[Event], list[Event]]:
    """Delete the copies, and keep as the book's own what the server has not got. Gives both."""
    links = tx.find(Link, "source_id = ?", source_called(tx, "calendar", calendar.uid).id)
    bases = {link.record_id: link.base for link in links}
    copies: list[Event] = []
    kept: list[Event] = []
    for event in tx.find(Event, "calendar_id = ? ORDER BY id", calendar.id):
        is_copy = calendar.kind == "feed" or bases.get(event.id) == event_values(event)
        (copies if is_copy else kept).append(event)
    tx.delete("removed", copies)
    tx.save(
        "kept", [(each, structs.replace(each, calendar_id=None, read_only="")) for each in kept]
    )
    tx.delete("unlinked", links)
    forget_job(tx, calendar.job_key)
    return copies, kept
