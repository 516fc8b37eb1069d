"""Adding, changing, removing and listing calendars. `calendars/setup.py` adds the network."""

import shlex
from typing import Any, Literal

from msgspec import structs

from duebook.book.agenda.calendars import (
    NO_CALENDAR,
    CalendarInfo,
    all_calendars,
    describe_calendar,
    find_calendar,
    refuse_unless_writable,
    require_calendar,
)
from duebook.book.calendars.removal import take_out_events
from duebook.book.core.command import Command, Result, Retryable
from duebook.book.core.list_names import PALETTE, read_color
from duebook.book.core.records import Calendar, new_uid
from duebook.book.core.transaction import Transaction
from duebook.book.tasks.lists import NAME_LIMIT
from duebook.common.dates import with_weekday
from duebook.common.errors import Code, Refusal
from duebook.common.text import name_key, one_line, plural, quote

CALENDAR_LIMIT = 50


class CalendarDetails(CalendarInfo):
    events: int
    connected: bool = False
    """This machine has its address. The book does not know: `calendars/listing.py` sets it."""

    def health(self) -> str:
        """How it is doing, and what to do if that is not well."""
        words = plural(self.events, "event")
        if self.left_out:
            words += f", and {self.left_out:,} that could not be read"
        if trouble := self.trouble():
            words += f". It {trouble}"
        elif self.refreshed_at:
            words += f", refreshed on {with_weekday(self.refreshed_at)}"
        if not self.connected:
            again = f"duebook calendars add {shlex.quote(self.name)} URL"
            user = " --user USER" if self.kind == "caldav" else ""
            return f"{words}. Its address is not on this machine. To connect it: {again}{user}"
        if trouble:
            return f"{words}. {self.cause() or 'To refresh now: duebook calendars sync'}"
        return f"{words}. {self.error}" if self.error else f"{words}."


class Calendars(Result):
    calendars: list[CalendarDetails]


class ListCalendars(Command[Calendars]):
    def apply(self, tx: Transaction) -> Calendars:
        counts = dict(tx.db.rows("SELECT calendar_id, count(*) FROM events GROUP BY calendar_id"))
        return Calendars(
            [
                CalendarDetails(
                    *structs.astuple(describe_calendar(tx, each)), events=counts.get(each.id, 0)
                )
                for each in all_calendars(tx)
            ]
        )


class CalendarChanged(Result):
    calendar: CalendarInfo


class AddCalendar(Command[CalendarChanged]):
    name: str
    kind: Literal["feed", "caldav"]
    host: str
    uid: str = ""
    color: str | None = None
    default: bool = False
    read_only: bool = False
    dry_run: bool = False
    """Only refuse what would be refused, before anything is asked of a server."""

    def writes(self) -> bool:
        return not self.dry_run

    def apply(self, tx: Transaction) -> CalendarChanged:
        if self.dry_run:
            tx.begin_dry_run()
        taken = [each.color for each in all_calendars(tx)]
        if len(taken) >= CALENDAR_LIMIT:
            message = f"A book has at most {CALENDAR_LIMIT} calendars. Remove one first."
            raise Refusal(Code.TOO_MANY, message, limit=CALENDAR_LIMIT)
        calendar = Calendar(
            tx.new_id(Calendar),
            self.uid or new_uid(),
            _read_name(tx, self.name),
            # The first colour is nearest to that of the book's own events.
            read_color(self.color) if self.color else min(PALETTE[1:], key=taken.count),
            self.kind,
            one_line(self.host),
            is_default=self.default,
            read_only=self.read_only,
        )
        if self.default:
            _make_way_for_default(tx, calendar)
        tx.insert("added", [calendar])
        return CalendarChanged(describe_calendar(tx, calendar))


class EditCalendar(Retryable[CalendarChanged]):
    calendar: str
    name: str | None = None
    color: str | None = None
    hidden: bool | None = None
    default: bool | None = None

    def apply(self, tx: Transaction) -> CalendarChanged:
        calendar = require_calendar(tx, self.calendar)
        given: dict[str, Any] = {
            "name": None if self.name is None else _read_name(tx, self.name, calendar),
            "color": None if self.color is None else read_color(self.color),
            "hidden": self.hidden,
            "is_default": self.default,
        }
        if self.default:
            _make_way_for_default(tx, calendar)
        fields = {name: value for name, value in given.items() if value is not None}
        return CalendarChanged(describe_calendar(tx, tx.update("edited", calendar, **fields)))


class CalendarRemoved(CalendarChanged):
    removed: int
    """How many copies of its events went with it."""
    kept: list[str]
    """The ids of the events that its server lacks, or has otherwise. They are the book's now."""


class RemoveCalendar(Retryable[CalendarRemoved]):
    """Nothing is deleted on its server."""

    calendar: str

    def apply(self, tx: Transaction) -> CalendarRemoved:
        calendar = require_calendar(tx, self.calendar)
        info = describe_calendar(tx, calendar)
        tx.delete("removed", [calendar])
        removed, kept = take_out_events(tx, calendar)
        return CalendarRemoved(info, len(removed), [event.public_id for event in kept])


def _read_name(tx: Transaction, given: str, itself: Calendar | None = None) -> str:
    name = one_line(given)
    if not name:
        raise Refusal(Code.BAD_ARGUMENT, "A calendar needs a name.", field="name")
    if len(name) > NAME_LIMIT:
        message = f"A calendar's name has at most {NAME_LIMIT} characters."
        raise Refusal(Code.TOO_LONG, message, field="name", limit=NAME_LIMIT)
    if name_key(name) == NO_CALENDAR:
        message = f"{quote(name)} stands for no calendar. Pick another name."
        raise Refusal(Code.NAME_TAKEN, message, field="name", name=name)
    if find_calendar(tx, name) not in (None, itself):
        message = f"A calendar is already called {quote(name)}. Pick another name."
        raise Refusal(Code.NAME_TAKEN, message, field="name", name=name)
    return name


def _make_way_for_default(tx: Transaction, calendar: Calendar) -> None:
    refuse_unless_writable(calendar)
    for other in tx.find(Calendar, "is_default AND id <> ?", calendar.id):
        tx.update("edited", other, is_default=False)
