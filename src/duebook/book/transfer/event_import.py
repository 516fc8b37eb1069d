"""Events from a calendar, matched by UID so that importing again updates them."""

from collections import defaultdict
from datetime import datetime, time
from typing import Any
from zoneinfo import ZoneInfo

from msgspec import Struct, structs

from duebook.book.agenda.fields import with_fields
from duebook.book.agenda.series import keys_between, skipping, start_text, wall_of, with_bounds
from duebook.book.agenda.series_changes import as_series, with_own_fields
from duebook.book.core.command import Command, Result
from duebook.book.core.records import Event
from duebook.book.core.transaction import Transaction
from duebook.book.transfer.task_import import Import, Imported, digest
from duebook.common.dates import Moment, day_of, read_moment
from duebook.common.errors import Refusal
from duebook.common.recurrence import as_rule
from duebook.common.text import quote


class ImportedEvent(Struct):
    """An event as a file has it. Nothing in it is checked yet."""

    uid: str
    where: str
    fields: dict[str, Any]
    """As `agenda_add` takes them."""
    extra: list[Moment] = []
    skipped: list[Moment] = []
    replaces: Moment | None = None
    """The occurrence of the series with this UID that it stands for."""
    cancelled: bool = False
    version: int = 0

    @property
    def name(self) -> str:
        return f"{quote(self.fields['title'], 40)} ({self.where})"

    def refused(self, refusal: Refusal) -> str:
        return f"{self.name}: {str(refusal).split('. ')[0]}"


class ImportCalendar(Import, kw_only=True):
    events: list[ImportedEvent] = []

    def bring_in(self, tx: Transaction, result: Imported) -> None:
        super().bring_in(tx, result)
        families = _families(self.events)
        known = {event.uid: event for event in tx.among(Event, families, "uid")}
        new: list[Event] = []
        for uid, entries in families.items():
            old = known.get(uid)
            try:
                event = _event(tx, old or Event(0, uid, "", ""), entries, result)
            except Refusal as refusal:
                result.remark("Left out", entries[0].refused(refusal))
                continue
            if event is None:
                result.remark("Left out or removed, for being cancelled", entries[0].name)
                tx.delete("removed", [old] if old else [])
            elif old is None:
                new.append(structs.replace(event, id=tx.new_id(Event)))
            elif _gist(event) == _gist(old):
                result.known += 1
            else:
                tx.save("edited", [(old, event)])
                result.remark("Updated from the file", f"{old.public_id} {entries[0].name}")
                result.events += 1
        tx.insert("imported", new)
        result.events += len(new)


def _gist(event: Event) -> Event:
    """A rule's parts come in any order, and `until` holds what any spelling of UNTIL means."""
    rule = as_rule(event.recurrence or "", wall_of(event.start))
    parts = [it for it in rule.split(";") if not it.startswith("UNTIL")]
    return structs.replace(event, recurrence=";".join(sorted(parts)))


def _families(entries: list[ImportedEvent]) -> dict[str, list[ImportedEvent]]:
    """By UID: the latest version of each event, then the occurrences that differ from it."""
    families: defaultdict[str, list[ImportedEvent]] = defaultdict(list)
    for entry in sorted(entries, key=lambda it: (it.replaces is not None, -it.version)):
        own = digest(entry.uid, entry.fields["title"], entry.fields["start"])
        family = families[entry.uid or own]
        if entry.replaces is not None or not family:
            family.append(entry)
        elif entry.version == family[0].version and entry.fields != family[0].fields:
            families[own] = [entry]  # some programs give different events one UID
    return families


def _event(
    tx: Transaction, old: Event, entries: list[ImportedEvent], result: Imported
) -> Event | None:
    """A file may hold only some occurrences, of a series that the book has or has not."""
    first = entries[0]
    if first.cancelled and (first.replaces is None or not old.id):
        return None
    event = old
    if first.replaces is None:
        event = _series(tx, Event(old.id, old.uid, "", ""), first, result)
    elif not old.id:
        event = with_fields(tx, old, first.fields, [])
        wall = _wall(event, first.replaces)
        event = structs.replace(event, start=start_text(event, wall), extra=[wall.isoformat()])
    for entry in reversed(entries):  # the latest version last
        if entry.replaces is not None:
            event = _with_exception(tx, event, entry, entry.replaces)
    return None if event.skipped and not event.is_series else with_bounds(event)


def _series(tx: Transaction, blank: Event, entry: ImportedEvent, result: Imported) -> Event:
    event = with_fields(tx, blank, entry.fields, [])
    try:
        series = as_series(None, event, [])
    except Refusal as refusal:
        result.remark("Only the first occurrence was kept", entry.refused(refusal))
        series = structs.replace(event, recurrence=None)
    # In a calendar, the start is an occurrence even where the rule does not give it.
    extra = {wall_of(event.start)} - {wall_of(series.start)}
    extra |= {_wall(series, moment) for moment in entry.extra}
    series = structs.replace(series, extra=sorted(wall.isoformat() for wall in extra))
    skipped = {key for moment in entry.skipped for key in _keys(series, moment)}
    return skipping(series, skipped if series.is_series else [])


def _wall(event: Event, moment: Moment) -> datetime:
    """A moment on the event's own clock. A day stands for the event's time on that day."""
    read_moment(moment.isoformat(), datetime.min)  # refuses a year that the book cannot hold
    if not event.zone or not isinstance(moment, datetime):
        return datetime.combine(day_of(moment), wall_of(event.start).time())
    if moment.tzinfo:
        moment = moment.astimezone(ZoneInfo(event.zone))
    return moment.replace(tzinfo=None)


def _keys(event: Event, moment: Moment) -> list[str]:
    wall = _wall(event, moment)
    if isinstance(moment, datetime):
        return keys_between(event, wall, wall)
    return keys_between(event, datetime.combine(wall, time.min), datetime.combine(wall, time.max))


def _with_exception(tx: Transaction, event: Event, entry: ImportedEvent, replaces: Moment) -> Event:
    keys = _keys(event, replaces)
    if entry.cancelled:
        return skipping(event, keys)
    key = keys[0] if keys else _wall(event, replaces).isoformat()
    if not keys or not event.is_series:
        event = structs.replace(event, extra=sorted({*event.extra, key}))
    if key in event.skipped:
        return event
    series = {"recurrence": event.recurrence, "timezone": entry.fields["timezone"] or event.zone}
    return with_own_fields(tx, event, key, entry.fields | series, [])


class StoredEvents(Result):
    events: list[Event]
    now: datetime


class ListStoredEvents(Command[StoredEvents]):
    def apply(self, tx: Transaction) -> StoredEvents:
        return StoredEvents(tx.find(Event, "TRUE ORDER BY id"), tx.local(tx.now))
