"""The calendars that events are in: finding one by its name, and what callers are told of each."""

from msgspec import Struct

from duebook.book.core.records import Calendar
from duebook.book.core.transaction import Transaction
from duebook.common.caller import AGENDA_READ
from duebook.common.errors import Code, Refusal
from duebook.common.text import join_limited, name_key, quote

NO_CALENDAR = "none"
"""In place of a calendar's name: the event stays in the book alone."""


class CalendarInfo(Struct):
    uid: str
    name: str
    color: str
    kind: str
    host: str | None
    """Only the owner is told."""
    hidden: bool
    default: bool
    read_only: bool


def all_calendars(tx: Transaction) -> list[Calendar]:
    return tx.find(Calendar, "TRUE ORDER BY id")


def find_calendar(tx: Transaction, name: str) -> Calendar | None:
    key = name_key(name.strip())
    return next((each for each in all_calendars(tx) if name_key(each.name) == key), None)


def require_calendar(tx: Transaction, name: str) -> Calendar:
    if found := find_calendar(tx, name):
        return found
    message = f"No calendar is called {quote(name)}."
    if tx.caller.may(AGENDA_READ):
        names = join_limited([quote(each.name) for each in all_calendars(tx)])
        message += f" Those that exist: {names}." if names else " None has been added."
    raise Refusal(Code.CALENDAR_NOT_FOUND, message, field="calendar")


def refuse_unless_writable(calendar: Calendar) -> None:
    if not calendar.is_writable:
        raise Refusal(
            Code.READ_ONLY,
            f"The calendar {quote(calendar.name)} is read-only here, so it takes no events. "
            "Only a CalDAV calendar that you may write to does.",
            field="calendar",
            name=calendar.name,
        )


def describe_calendar(tx: Transaction, calendar: Calendar) -> CalendarInfo:
    return CalendarInfo(
        uid=calendar.uid,
        name=calendar.name,
        color=calendar.color,
        kind=calendar.kind,
        host=calendar.host if tx.caller.grant is None else None,
        hidden=calendar.hidden,
        default=calendar.is_default,
        read_only=not calendar.is_writable,
    )
