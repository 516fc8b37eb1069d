"""The calendars that events are in: finding one by its name, and what callers are told of each."""

from collections.abc import Callable, Iterator, Sequence
from datetime import datetime
from operator import attrgetter
from typing import Literal

from msgspec import Struct

from duebook.book.agenda.info import Occurrence
from duebook.book.agenda.remarks import Remark
from duebook.book.core.jobs import job_status
from duebook.book.core.records import Calendar, Event
from duebook.book.core.transaction import Transaction
from duebook.book.invariants.read_only import why_read_only
from duebook.common.caller import AGENDA_READ
from duebook.common.dates import with_weekday
from duebook.common.errors import Code, Refusal
from duebook.common.text import join_limited, name_key, plural, quote, shorten

NO_CALENDAR = "none"
"""In place of a calendar's name: the event stays in the book alone."""
STALE_AFTER_MINUTES = {"caldav": 15, "feed": 120}
WARNINGS_SHOWN = 5
_BEFORE_CAUSE = " in sync: "
_UNREAD = "SELECT count(*) FROM calendar_items WHERE calendar_id = ? AND problem <> ''"
_what_is_shown = attrgetter(
    "name",
    "start",
    "zone",
    "length",
    "location",
    "recurrence",
    "until",
    "extra",
    "skipped",
    "changed",
    "free",
)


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
    state: Literal["ok", "new", "stale", "failing"]
    """`new` until it has first been fetched."""
    refreshed_at: datetime | None
    error: str | None
    """Why it is failing, or which change its server refuses. Only the owner is told."""
    left_out: int
    """How many of its events could not be read, or only in part."""

    def facts(self) -> str:
        kind = "a subscription" if self.kind == "feed" else "CalDAV"
        flags = {"read-only": self.read_only, "default": self.default, "hidden": self.hidden}
        return "; ".join([f"{kind} at {self.host}", *(name for name in flags if flags[name])])

    def trouble(self) -> str | None:
        """Why its events may not be the true ones, as words that follow its name."""
        if self.state == "ok":
            return None
        last = "has not been fetched yet"
        if self.refreshed_at:
            last = f"was last refreshed on {with_weekday(self.refreshed_at)}"
        return last if self.state == "new" else f"is {self.state}, and {last}"

    def cause(self) -> str:
        """`error`, without the start that `not_in_sync` gave it, for where it is named already."""
        return (self.error or "").split(_BEFORE_CAUSE, 1)[-1]


def not_in_sync(calendar: Calendar, cause: str, *, partly: bool) -> str:
    how = "not wholly" if partly else "not"
    return f"The calendar {quote(calendar.name)} is {how}{_BEFORE_CAUSE}{cause}"


def all_calendars(tx: Transaction) -> list[Calendar]:
    return tx.find(Calendar, "TRUE ORDER BY id")


def find_calendar(tx: Transaction, name: str) -> Calendar | None:
    key = name_key(name.strip())
    return next((each for each in all_calendars(tx) if name_key(each.name) == key), None)


def require_calendar(tx: Transaction, name: str, advice: str = "") -> Calendar:
    if found := find_calendar(tx, name):
        return found
    message = f"No calendar is called {quote(name)}."
    if tx.caller.may(AGENDA_READ):
        names = join_limited([quote(each.name) for each in all_calendars(tx)])
        message += f" Those that exist: {names}." if names else " None has been added."
    raise Refusal(Code.CALENDAR_NOT_FOUND, message + advice, field="calendar")


def refuse_unless_writable(calendar: Calendar) -> None:
    if not calendar.is_writable:
        raise Refusal(
            Code.READ_ONLY,
            f"The calendar {quote(calendar.name)} is read-only here, so it takes no events. "
            "Only a CalDAV calendar that you may write to does.",
            field="calendar",
            name=calendar.name,
        )


def calendar_for(tx: Transaction, name: str | None) -> int | None:
    """The id of the calendar that an event is to go in. With no name, that of the default one."""
    if not name:
        default = tx.first(Calendar, "is_default")
        return default.id if default and default.is_writable else None
    if name_key(name.strip()) == NO_CALENDAR:
        return None
    calendar = require_calendar(tx, name, " For the usual place, leave out calendar.")
    refuse_unless_writable(calendar)
    return calendar.id


def with_calendar(shown: Occurrence, event: Event, calendar: Calendar | None) -> Occurrence:
    if calendar:
        shown.calendar, shown.read_only = calendar.name, why_read_only(event, calendar)
    return shown


def without_twins(tx: Transaction, events: list[Event]) -> list[Event]:
    """An event that is alike in several calendars comes once: in sight, and editable if it can."""
    if not any(event.calendar_id for event in events):
        return events
    calendars = calendars_by_id(tx)

    def rank(event: Event) -> tuple[bool, bool, int]:
        calendar = calendars.get(event.calendar_id)
        return bool(calendar and calendar.hidden), bool(why_read_only(event, calendar)), event.id

    return list(_each_once(sorted(events, key=rank), _what_is_shown))


def ringing_once(events: list[Event]) -> Iterator[Event]:
    """Of twins with the same reminder the oldest rings, so hiding a calendar repeats none."""
    by_age = sorted(events, key=attrgetter("id"))
    return _each_once(by_age, lambda event: (_what_is_shown(event), event.alarm_minutes_before))


def _each_once(events: list[Event], likeness: Callable[[Event], object]) -> Iterator[Event]:
    seen: dict[str, list[object]] = {}
    for event in events:
        others, own = seen.setdefault(event.uid, []), likeness(event)
        if own not in others:
            others.append(own)
            yield event


def calendars_by_id(tx: Transaction) -> dict[int | None, Calendar]:
    return {each.id: each for each in all_calendars(tx)}


def calendar_warnings(calendars: Sequence[CalendarInfo]) -> list[str]:
    """For a reader of the agenda, so that nobody takes old data for free time."""
    behind = [each for each in calendars if each.trouble()]
    refused = [shorten(each.error, 300) for each in calendars if each.error and not each.trouble()]
    lines = [
        f"The calendar {quote(each.name, 40)} {each.trouble()}."
        + (f" {shorten(each.cause(), 200)}" if each.error else "")
        for each in behind[:WARNINGS_SHOWN]
    ]
    if others := len(behind) - len(lines):
        lines.append(f"{plural(others, 'more calendar')}: not up to date either.")
    advice = "Time that looks free may not be. To refresh now: duebook calendars sync"
    return ([*lines, advice] if lines else []) + refused[:WARNINGS_SHOWN]


def calendar_remarks(tx: Transaction, event: Event) -> list[Remark]:
    """Why an event that was just written may not be seen where the person looks for it."""
    calendar = tx.get(Calendar, event.calendar_id) if tx.caller.may(AGENDA_READ) else None
    if not calendar:
        return []
    remarks: list[Remark] = []
    name, values = f"the calendar {quote(calendar.name)}", {"name": calendar.name}
    if trouble := describe_calendar(tx, calendar).trouble():
        text = f"this waits for the next sync, as {name} {trouble}"
        remarks.append(Remark("CALENDAR_BEHIND", text, values))
    if calendar.hidden:
        remarks.append(Remark("CALENDAR_HIDDEN", f"{name} is hidden in duebook's views", values))
    return remarks


def describe_calendar(tx: Transaction, calendar: Calendar) -> CalendarInfo:
    status, is_owner = job_status(tx, calendar.job_key), tx.caller.grant is None
    worked_at, error = (status.worked_at, status.error) if status else (None, None)
    if status and status.failures:
        state = "failing"
    elif not worked_at:
        state = "new"
    else:
        is_stale = tx.now - worked_at > STALE_AFTER_MINUTES[calendar.kind] * 60_000
        state = "stale" if is_stale else "ok"
    return CalendarInfo(
        uid=calendar.uid,
        name=calendar.name,
        color=calendar.color,
        kind=calendar.kind,
        host=calendar.host if is_owner else None,
        hidden=calendar.hidden,
        default=calendar.is_default,
        read_only=not calendar.is_writable,
        state=state,
        refreshed_at=tx.local(worked_at - worked_at % 1000) if worked_at else None,
        error=(error or None) if is_owner else None,
        left_out=tx.db.value(_UNREAD, calendar.id),
    )
