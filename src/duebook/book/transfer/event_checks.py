"""Checking an event that comes already in its stored form, from another book's export."""

import re

from msgspec import convert, structs, to_builtins

from duebook.book.agenda.fields import with_fields
from duebook.book.agenda.info import DAY
from duebook.book.agenda.series import HORIZON, OWN_FIELDS, TIMING, instance, with_bounds
from duebook.book.core.records import Event
from duebook.book.core.transaction import Transaction
from duebook.common.dates import read_moment, read_zone
from duebook.common.errors import Code, Refusal
from duebook.common.text import quote

DATE = r"\d{4}-\d\d-\d\d"
WALL = rf"{DATE}T\d\d:\d\d:\d\d"


def checked(tx: Transaction, event: Event) -> Event:
    """`event`, cleaned like a typed one. What no book would have stored is refused."""
    for key in (*event.extra, *event.skipped, *event.changed):
        _check_time(tx, key, WALL)
    changed = dict(event.changed)
    for key, own in changed.items():
        try:
            if not own.keys() <= {*TIMING, *OWN_FIELDS}:
                raise ValueError
            one = _alone(tx, convert(to_builtins(instance(event, key)), Event))
        except ValueError:
            raise Refusal(Code.BAD_ARGUMENT, f"Its occurrence {key} cannot be read.") from None
        changed[key] = {name: getattr(one, name) for name in own}
    return with_bounds(structs.replace(_alone(tx, event), changed=changed))


def _alone(tx: Transaction, event: Event) -> Event:
    _check_time(tx, event.start, rf"{WALL}([+-]\d\d:\d\d)?" if event.zone else DATE)
    if not 0 <= event.length <= HORIZON.days * DAY or (event.alarm_minutes_before or 0) < 0:
        raise Refusal(Code.BAD_ARGUMENT, "Its length or its reminder is out of range.")
    given = {name: getattr(event, name) for name in (*OWN_FIELDS, "recurrence")}
    event = with_fields(tx, event, {"title": given.pop("name"), **given}, [])
    return structs.replace(event, zone=read_zone(event.zone).key if event.zone else None)


def _check_time(tx: Transaction, text: str, form: str) -> None:
    if not re.fullmatch(form, text, re.ASCII):
        raise Refusal(Code.BAD_DATE, f"{quote(text)} is not a time as an export writes it.")
    read_moment(text, tx.local(tx.now))
