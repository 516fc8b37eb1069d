"""Events from a calendar, matched by UID so that importing again updates them."""

from collections import defaultdict
from datetime import datetime, time
from functools import cached_property
from typing import Any
from zoneinfo import ZoneInfo

from msgspec import Struct, structs

from duebook.book.agenda.fields import blank_event, with_fields
from duebook.book.agenda.series import (
    by_start,
    keys_between,
    occurrence_at,
    start_text,
    wall_of,
    with_bounds,
    with_skipped,
)
from duebook.book.agenda.series_changes import ready_to_store, with_occurrence_fields
from duebook.book.core.command import Command, Result
from duebook.book.core.records import Event
from duebook.book.core.transaction import Transaction
from duebook.book.transfer.import_result import Imported
from duebook.book.transfer.known_tasks import digest
from duebook.book.transfer.limits import check_import_size
from duebook.book.transfer.task_import import PREVIEW_LIMIT, Import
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
    """The occurrence that it replaces, in the series with this UID (RECURRENCE-ID)."""
    cancelled: bool = False
    version: int = 0

    @property
    def name(self) -> str:
        return f"{quote(self.fields['title'], 40)} ({self.where})"

    def refused(self, refusal: Refusal) -> str:
        """Its name, and why it was refused."""
        first_sentence = str(refusal).split(". ")[0]
        return f"{self.name}: {first_sentence}"


class _Reading(Struct):
    """What the entries with one UID come to."""

    old: Event | None
    """The book's event when they were read."""
    event: Event | None
    """None if it is cancelled."""
    remarks: dict[str, list[str]]
    refusal: Refusal | None = None


def _read(tx: Transaction, uid: str, old: Event | None, entries: list[ImportedEvent]) -> _Reading:
    scratch = Imported()
    try:
        event = _merge_entries(tx, old or blank_event(uid=uid), entries, scratch)
    except Refusal as refusal:
        return _Reading(old, None, scratch.remarks, refusal.with_traceback(None))
    return _Reading(old, event, scratch.remarks)


class ImportCalendar(Import, kw_only=True):
    events: list[ImportedEvent] = []

    @cached_property
    def _by_uid(self) -> dict[str, list[ImportedEvent]]:
        return _group_by_uid(self.events)

    @cached_property
    def _readings(self) -> dict[str, _Reading]:
        return {}

    def check_size(self, tx: Transaction) -> None:
        check_import_size(self.entries, len(self.events))

    def plan(self, tx: Transaction) -> None:
        super().plan(tx)
        self._read_events(tx)

    def _read_events(self, tx: Transaction) -> None:
        """Read those that are not read yet, or whose event someone has changed since."""
        known = {event.uid: event for event in tx.among(Event, self._by_uid, "uid")}
        for uid, entries in self._by_uid.items():
            if uid not in self._readings or self._readings[uid].old != known.get(uid):
                self._readings[uid] = _read(tx, uid, known.get(uid), entries)

    def bring_in(self, tx: Transaction, result: Imported) -> None:
        super().bring_in(tx, result)
        self._read_events(tx)
        new: list[Event] = []
        updated: list[Event] = []
        for uid, entries in self._by_uid.items():
            reading = self._readings[uid]
            old, event = reading.old, reading.event
            for reason, subjects in reading.remarks.items():
                result.remarks.setdefault(reason, []).extend(subjects)
            if reading.refusal:
                result.remark("Left out", entries[0].refused(reading.refusal))
                continue
            if event is None:
                result.remark("Left out or removed, for being cancelled", entries[0].name)
                tx.delete("removed", [old] if old else [])
            elif old is None:
                new.append(structs.replace(event, id=tx.new_id(Event)))
            elif _comparable(event) == _comparable(old):
                result.known += 1
            else:
                tx.save("edited", [(old, event)])
                result.remark("Updated from the file", f"{old.public_id} {entries[0].name}")
                updated.append(event)
        tx.insert("imported", new)
        result.events += len(new) + len(updated)
        if self.dry_run:
            starts = (occurrence_at(event, None, tx.zone) for event in (*new, *updated))
            result.event_preview = sorted(starts, key=by_start)[:PREVIEW_LIMIT]


def _comparable(event: Event) -> Event:
    """`event` with its rule's parts sorted. UNTIL is left out, since `until` holds its meaning."""
    rule = as_rule(event.recurrence or "", wall_of(event.start))
    parts = [part for part in rule.split(";") if not part.startswith("UNTIL")]
    return structs.replace(event, recurrence=";".join(sorted(parts)))


def _group_by_uid(entries: list[ImportedEvent]) -> dict[str, list[ImportedEvent]]:
    """By UID: the latest version of each event, then the occurrences that differ from it."""
    groups: defaultdict[str, list[ImportedEvent]] = defaultdict(list)
    for entry in sorted(entries, key=lambda entry: (entry.replaces is not None, -entry.version)):
        derived_uid = digest(entry.uid, entry.fields["title"], entry.fields["start"])
        group = groups[entry.uid or derived_uid]
        if entry.replaces is not None or not group:
            group.append(entry)
        elif entry.version == group[0].version and entry.fields != group[0].fields:
            groups[derived_uid] = [entry]  # some programs give different events one UID
    return groups


def _merge_entries(
    tx: Transaction, old: Event, entries: list[ImportedEvent], result: Imported
) -> Event | None:
    """The event that the entries of one UID make, or None if it is cancelled.

    A file may hold only some occurrences of a series. `old` is blank if the book lacks the series.
    """
    first = entries[0]
    is_in_book = bool(old.id)
    if first.cancelled and (first.replaces is None or not is_in_book):
        return None
    event = old
    if first.replaces is None:
        event = _series_from(tx, blank_event(old.id, old.uid), first, result)
    elif not is_in_book:
        event = with_fields(tx, old, first.fields, [])
        wall = _wall_clock(event, first.replaces)
        event = structs.replace(event, start=start_text(event, wall), extra=[wall.isoformat()])
    for entry in reversed(entries):  # the latest version last
        if entry.replaces is not None:
            event = _with_exception(tx, event, entry, entry.replaces)
    if event.skipped and not event.is_series:
        return None  # its only occurrence is cancelled
    return with_bounds(event)


def _series_from(tx: Transaction, blank: Event, entry: ImportedEvent, result: Imported) -> Event:
    event = with_fields(tx, blank, entry.fields, [])
    try:
        series = ready_to_store(None, event, [])
    except Refusal as refusal:
        result.remark("Only the first occurrence was kept", entry.refused(refusal))
        series = structs.replace(event, recurrence=None)
    # In a calendar, the start is an occurrence even where the rule does not give it.
    extra = {wall_of(event.start)} - {wall_of(series.start)}
    extra |= {_wall_clock(series, moment) for moment in entry.extra}
    series = structs.replace(series, extra=sorted(wall.isoformat() for wall in extra))
    skipped = {key for moment in entry.skipped for key in _keys_at(series, moment)}
    return with_skipped(series, skipped if series.is_series else [])


def _wall_clock(event: Event, moment: Moment) -> datetime:
    """A moment on the event's own clock. A day stands for the event's time on that day."""
    read_moment(moment.isoformat(), datetime.min)  # refuses a year that the book cannot hold
    if not event.zone or not isinstance(moment, datetime):
        return datetime.combine(day_of(moment), wall_of(event.start).time())
    if moment.tzinfo:
        moment = moment.astimezone(ZoneInfo(event.zone))
    return moment.replace(tzinfo=None)


def _keys_at(event: Event, moment: Moment) -> list[str]:
    """The keys of the occurrences at an instant, or on a day."""
    wall = _wall_clock(event, moment)
    if isinstance(moment, datetime):
        return keys_between(event, wall, wall)
    return keys_between(event, datetime.combine(wall, time.min), datetime.combine(wall, time.max))


def _with_exception(tx: Transaction, event: Event, entry: ImportedEvent, replaces: Moment) -> Event:
    """`event` with the occurrence that `entry` replaces skipped, changed or added."""
    keys = _keys_at(event, replaces)
    if entry.cancelled:
        return with_skipped(event, keys)
    key = keys[0] if keys else _wall_clock(event, replaces).isoformat()
    if not keys or not event.is_series:
        event = structs.replace(event, extra=sorted({*event.extra, key}))
    if key in event.skipped:
        return event
    zone = entry.fields["timezone"] or event.zone
    given = entry.fields | {"recurrence": event.recurrence, "timezone": zone}
    return with_occurrence_fields(tx, event, key, given, [])


class StoredEvents(Result):
    events: list[Event]
    now: datetime


class ListStoredEvents(Command[StoredEvents]):
    def apply(self, tx: Transaction) -> StoredEvents:
        return StoredEvents(tx.find(Event, "TRUE ORDER BY id"), tx.local(tx.now))
