"""Where the exchange with a calendar stands: what its server has, and what it has yet to get."""

from collections.abc import Collection, Sequence
from itertools import pairwise
from typing import NamedTuple

from msgspec import Struct, structs

from duebook.book.agenda.calendars import all_calendars, require_calendar
from duebook.book.core.calendar_items import UNSURE, CalendarItem, CalendarProgress
from duebook.book.core.command import Command, Result, Write
from duebook.book.core.records import Calendar, Event, Pair
from duebook.book.core.tables import rows_among, table_of
from duebook.book.core.transaction import Transaction
from duebook.book.transfer.event_merge import event_values
from duebook.common.errors import Code, Refusal


def calendar_with(tx: Transaction, calendar_id: int) -> Calendar:
    if found := tx.get(Calendar, calendar_id):
        return found
    raise Refusal(Code.CALENDAR_NOT_FOUND, "It was removed meanwhile.")


def progress_of(tx: Transaction, calendar_id: int) -> CalendarProgress:
    return tx.get(CalendarProgress, calendar_id) or CalendarProgress(calendar_id)


def save_progress(tx: Transaction, progress: CalendarProgress) -> None:
    table = table_of(CalendarProgress)
    if progress != progress_of(tx, progress.id):
        table.delete(tx.db, [progress])
        table.insert(tx.db, [progress])


def items_with(
    tx: Transaction, calendar_id: int, column: str, values: Collection[object]
) -> list[CalendarItem]:
    table = table_of(CalendarItem)
    query = f"{table.select} WHERE calendar_id = ? AND {column} IN ({{}})"
    return table.records(sorted(rows_among(tx.db, query, values, calendar_id)))


def save_items(tx: Transaction, pairs: Sequence[Pair]) -> None:
    table = table_of(CalendarItem)
    table.delete(tx.db, [old for old, new in pairs if not new])
    for old, new in pairs:
        if old and new and old != new:
            table.update(tx.db, new, table.differing(old, new))
    added = [new for old, new in pairs if not old]
    table.insert(tx.db, [structs.replace(each, id=tx.new_id(CalendarItem)) for each in added])


def is_exchanged(event: Event, item: CalendarItem | None) -> bool:
    """Whether the server has the event as it is here, or takes no change to it."""
    return bool(item and item.is_live and (not item.text or item.base == event_values(event)))


class Unsent(NamedTuple):
    item: CalendarItem | None
    event: Event | None
    """None if it has left the calendar."""
    cut_from: int | None
    """The series that it was a part of, until "this and following" made it one of its own."""

    @property
    def can_go(self) -> bool:
        """Nothing is written over a version that could not be read, or that is read-only."""
        item = self.item
        return not (item and (item.problem or (item.is_live and not item.text)))


def find_unsent(tx: Transaction, calendar: Calendar) -> list[Unsent]:
    """The events that differ from the server's, among those that the history shows as changed."""
    if not calendar.is_writable:
        return []
    changes = tx.db.rows(
        "SELECT record_id, revision, sequence, action FROM changes "
        "WHERE revision > ? AND kind = 'events' AND ("
        "EXISTS (SELECT 1 FROM events WHERE id = record_id AND calendar_id = ?) OR "
        "EXISTS (SELECT 1 FROM calendar_items WHERE event_id = record_id AND calendar_id = ?)"
        ") ORDER BY revision, sequence",
        *(progress_of(tx, calendar.id).sent_up_to, calendar.id, calendar.id),
    )
    ids: set[int] = {row[0] for row in changes}
    cut_from = {
        added[0]: edited[0]
        for edited, added in pairwise(changes)
        if edited[1:] == (added[1], added[2] - 1, "edited") and added[3] == "added"
    }
    events = {e.id: e for e in tx.among(Event, ids) if e.calendar_id == calendar.id}
    items = {each.event_id: each for each in items_with(tx, calendar.id, "event_id", ids)}
    found: list[Unsent] = []
    for event_id in sorted(ids):
        event, item = events.get(event_id), items.get(event_id)
        differs = not is_exchanged(event, item) if event else item and item.is_live
        if differs or (item and item.sending):
            found.append(Unsent(item, event, cut_from.get(event_id)))
    return found


class StoredCalendars(Result):
    calendars: list[Calendar]


class FindCalendars(Command[StoredCalendars]):
    name: str | None = None

    def apply(self, tx: Transaction) -> StoredCalendars:
        if self.name is None:
            return StoredCalendars(all_calendars(tx))
        return StoredCalendars([require_calendar(tx, self.name)])


class Connected(Struct):
    calendar: Calendar
    has_unsent: bool


class ConnectedCalendars(Result):
    calendars: list[Connected]


class ListConnected(Command[ConnectedCalendars]):
    def apply(self, tx: Transaction) -> ConnectedCalendars:
        return ConnectedCalendars(
            [
                Connected(each, any(one.can_go for one in find_unsent(tx, each)))
                for each in all_calendars(tx)
            ]
        )


class Known(Result):
    token: str
    etags: dict[str, str]
    """By name, of all that the server is thought to have."""


class GetKnown(Command[Known]):
    calendar_id: int

    def apply(self, tx: Transaction) -> Known:
        query = "SELECT name, etag FROM calendar_items WHERE calendar_id = ? AND etag <> ''"
        etags = dict[str, str](tx.db.rows(query, self.calendar_id))
        return Known(progress_of(tx, self.calendar_id).token, etags)


class Reconnect(Write[Result]):
    """Have all of a calendar read again, since what its user may do there can have changed."""

    calendar_id: int
    host: str
    read_only: bool

    def apply(self, tx: Transaction) -> Result:
        calendar = calendar_with(tx, self.calendar_id)
        tx.is_refresh = True
        if self.read_only:  # what can no longer be sent stays, as the book's own
            unsent = [each.event for each in find_unsent(tx, calendar) if each.event]
            tx.save("kept", [(each, structs.replace(each, calendar_id=None)) for each in unsent])
        is_default = calendar.is_default and not self.read_only
        tx.update(
            "edited", calendar, host=self.host, read_only=self.read_only, is_default=is_default
        )
        save_progress(tx, structs.replace(progress_of(tx, calendar.id), token=""))
        if calendar.kind == "caldav":
            query = "UPDATE calendar_items SET etag = ? WHERE calendar_id = ? AND etag <> ''"
            tx.db.run(query, UNSURE, calendar.id)
        return Result()
