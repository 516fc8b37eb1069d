"""Checking an event that comes already in its stored form, from another book's export."""

import re
from typing import Any

from msgspec import convert, structs, to_builtins

from duebook.book.agenda.fields import FIELDS, OCCURRENCE_COLUMNS, with_fields
from duebook.book.agenda.info import DAY
from duebook.book.agenda.series import HORIZON, instance, with_bounds
from duebook.book.core.records import Event
from duebook.book.core.transaction import Transaction
from duebook.common.dates import read_moment, read_zone
from duebook.common.errors import Code, Refusal
from duebook.common.text import quote

DAY_FORM = r"\d{4}-\d\d-\d\d"
WALL_CLOCK_FORM = rf"{DAY_FORM}T\d\d:\d\d:\d\d"


def checked(tx: Transaction, event: Event) -> Event:
    """`event`, cleaned as a caller's input is. Values that no book would store are refused."""
    for key in (*event.extra, *event.skipped, *event.changed):
        _check_time(tx, key, WALL_CLOCK_FORM)
    changed = {key: _checked_changes(tx, event, key) for key in event.changed}
    event = structs.replace(event, extra=sorted(event.extra))
    return with_bounds(structs.replace(_checked_fields(tx, event), changed=changed))


def _checked_changes(tx: Transaction, event: Event, key: str) -> dict[str, Any]:
    """The columns in which one occurrence differs from its series."""
    columns = event.changed[key].keys()
    unreadable = Refusal(Code.BAD_ARGUMENT, f"Its occurrence {key} cannot be read.")
    if not columns <= set(OCCURRENCE_COLUMNS):
        raise unreadable
    try:
        # Converting checks the values' types, which `Event.changed` leaves open.
        single = _checked_fields(tx, convert(to_builtins(instance(event, key)), Event))
    except ValueError:
        raise unreadable from None
    return {column: getattr(single, column) for column in columns}


def _checked_fields(tx: Transaction, event: Event) -> Event:
    start_form = rf"{WALL_CLOCK_FORM}([+-]\d\d:\d\d)?" if event.zone else DAY_FORM
    _check_time(tx, event.start, start_form)
    if not 0 <= event.length <= HORIZON.days * DAY or (event.alarm_minutes_before or 0) < 0:
        raise Refusal(Code.BAD_ARGUMENT, "Its length or its reminder is out of range.")
    given = {
        field.name: getattr(event, field.column)
        for field in FIELDS
        if field.column and not field.is_timing
    }
    event = with_fields(tx, event, given, [])
    return structs.replace(event, zone=read_zone(event.zone).key if event.zone else None)


def _check_time(tx: Transaction, text: str, form: str) -> None:
    if not re.fullmatch(form, text, re.ASCII):
        raise Refusal(Code.BAD_DATE, f"{quote(text)} is not a time as an export writes it.")
    read_moment(text, tx.local(tx.now))
