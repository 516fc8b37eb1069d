"""Events from a calendar, matched by UID and merged with what was changed here."""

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
from duebook.book.core.records import Event, Link, Source
from duebook.book.core.transaction import Transaction
from duebook.book.merge.exchange import Exchange
from duebook.book.merge.past import Version
from duebook.book.merge.sources import ANY_FILE, source_called
from duebook.book.merge.three_way import Values, merge
from duebook.book.transfer.event_merge import (
    SETS,
    event_values,
    event_with,
    field_names,
    keep_occurrence,
    merged_event,
    spelled_as,
    their_values,
)
from duebook.book.transfer.identities import digest
from duebook.book.transfer.import_result import PREVIEW_LIMIT, Imported
from duebook.book.transfer.limits import check_import_size
from duebook.book.transfer.task_import import Import
from duebook.book.transfer.task_importer import IMPORTED, UPDATED
from duebook.common.dates import Moment, day_of, read_moment
from duebook.common.errors import Refusal
from duebook.common.text import quote

SERIES = ""
"""Among the keys of occurrences, the event as a whole."""
CANCELLED = "Left out or removed, for being cancelled"
OLDER = "Left out, as the book has a newer version of it"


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
    link: Link | None
    """The book's event and its link, when they were read."""
    event: Event | None = None
    """As the calendar has it. None if it is cancelled."""
    versions: dict[str, int] = {}
    """The SEQUENCE of the series, and by key of each occurrence that has an entry."""
    remarks: dict[str, list[str]] = {}
    refusal: Refusal | None = None


def _read(
    tx: Transaction, uid: str, old: Event | None, link: Link | None, entries: list[ImportedEvent]
) -> _Reading:
    """Entries for only some occurrences change the series as the calendar last had it."""
    scratch = Imported()
    reading = _Reading(old, link, remarks=scratch.remarks)
    series = old or blank_event(uid=uid)
    try:
        if old and link and link.base and entries[0].replaces is not None:
            series = with_bounds(event_with(old, link.base))
        reading.event = _merge_entries(tx, series, entries, scratch)
        for entry in entries:
            key = SERIES
            if entry.replaces is not None:
                key = _key_of(reading.event or series, entry.replaces)
            reading.versions.setdefault(key, entry.version)
    except Refusal as refusal:
        reading.refusal = refusal.with_traceback(None)
    return reading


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

    def has_anything_new(self, tx: Transaction) -> bool:
        self._read_events(tx)
        is_new = (each.event and not (each.old or each.link) for each in self._readings.values())
        return super().has_anything_new(tx) or any(is_new)

    def _read_events(self, tx: Transaction) -> Source:
        """Read those that are not read yet, or whose event someone has changed since."""
        source = source_called(tx, self.format_name, ANY_FILE)
        found = tx.find(Link, "kind = ? AND source_id = ?", Event.table, source.id)
        links = {link.key: link for link in found}
        known = {event.uid: event for event in tx.among(Event, self._by_uid, "uid")}
        for uid, entries in self._by_uid.items():
            old, link, earlier = known.get(uid), links.get(uid), self._readings.get(uid)
            if not earlier or (earlier.old, earlier.link) != (old, link):
                self._readings[uid] = _read(tx, uid, old, link, entries)
        return source

    def bring_in(self, tx: Transaction, result: Imported) -> None:
        super().bring_in(tx, result)
        importer = _EventImporter(tx, self._read_events(tx), result)
        importer.exchange.pasts.load(
            [each.old.id for each in self._readings.values() if each.old and not each.link]
        )
        for uid, entries in self._by_uid.items():
            importer.bring(uid, entries[0], self._readings[uid])
        tx.insert(IMPORTED, importer.new)
        importer.exchange.save_links()
        result.events += len(importer.new) + len(importer.updated)
        if self.dry_run:
            events = (*importer.new, *importer.updated)
            starts = (occurrence_at(event, None, tx.zone) for event in events)
            result.event_preview = sorted(starts, key=by_start)[:PREVIEW_LIMIT]


class _EventImporter:
    def __init__(self, tx: Transaction, source: Source, result: Imported) -> None:
        self._tx = tx
        self._result = result
        self.exchange = Exchange(tx, Event, source, event_values, sets=SETS)
        self.new: list[Event] = []
        self.updated: list[Event] = []

    def bring(self, uid: str, first: ImportedEvent, reading: _Reading) -> None:
        result, old, link = self._result, reading.old, reading.link
        for reason, subjects in reading.remarks.items():
            result.remarks.setdefault(reason, []).extend(subjects)
        had: dict[str, int] = link.item.get("sequences", {}) if link else {}
        if reading.refusal:
            result.remark("Left out", first.refused(reading.refusal))
        elif _is_older(reading.versions, had):
            result.remark(OLDER, first.name)
        elif reading.event is None:
            self._cancel(uid, first, reading, _item(had, reading.versions))
        elif old is None:
            self._add(uid, first, reading, reading.event, _item(had, reading.versions))
        else:
            self._merge(old, first, reading, reading.event, had)

    def _add(
        self, uid: str, first: ImportedEvent, reading: _Reading, event: Event, item: Values
    ) -> None:
        """One that was removed here comes back only if the calendar has changed it since."""
        link, values = reading.link, event_values(event)
        if link and link.base == values and "cancelled" not in link.item:
            self._result.remark("Left out, for having been removed here", first.name)
            return
        self.new.append(structs.replace(event, id=self._tx.new_id(Event)))
        self.exchange.move_on(link, self.new[-1].id, uid, item, values)

    def _cancel(self, uid: str, first: ImportedEvent, reading: _Reading, item: Values) -> None:
        old, link = reading.old, reading.link
        if old is None:
            self._result.remark(CANCELLED, first.name)
            if link and first.replaces is None:
                self.exchange.move_on(
                    link, link.record_id, uid, item | {"cancelled": True}, link.base
                )
            return
        ours = event_values(old)
        if ours == link.base if link else self.exchange.pasts.of(old).is_unedited:
            self._result.remark(CANCELLED, first.name)
            self._result.removed += 1
            self._tx.delete("removed", [old])
        else:
            reason = "Cancelled in the file, but kept for having been changed here"
            self._result.remark(reason, f"{old.public_id} {first.name}")
            if link is None:
                return
        base = link.base if link else ours
        self.exchange.move_on(link, old.id, uid, item | {"cancelled": True}, base)

    def _merge(
        self, old: Event, first: ImportedEvent, reading: _Reading, event: Event, had: dict[str, int]
    ) -> None:
        link, ours = reading.link, event_values(old)
        theirs = Version({}, spelled_as(event, [link.base, ours] if link else [ours]))
        if link and (newer := _newer_occurrences(reading.versions, had)):
            self._result.remark(OLDER, f"{first.name} on {', '.join(newer)}")
            for key in newer:
                keep_occurrence(theirs.values, link.base, key)
        base = self.exchange.base_of(old, link, theirs)
        if not link and "alarm_minutes_before" not in theirs.values:
            base.pop("alarm_minutes_before", None)  # many programs export no alarms
        merged = merge(base, ours, theirs.values, SETS)
        try:
            new = merged_event(old, event, merged) if merged.taken else old
        except Refusal as refusal:
            self._result.remark("Left out", first.refused(refusal))
            return
        if new == old:
            self._result.known += 1
        else:
            self._tx.save(UPDATED, [(old, new)])
            self.updated.append(new)
        taken = [] if new == old else field_names(merged.taken)
        conflicts = their_values(event, merged.conflicts)
        self._result.note_merge(
            old.public_id, new.title, taken, field_names(merged.kept), conflicts
        )
        item = _item(had, reading.versions)
        if link or item or merged.taken or merged.conflicts:  # else the history has the same base
            self.exchange.move_on(link, old.id, old.uid, item, theirs.values)


def _item(had: dict[str, int], versions: dict[str, int]) -> Values:
    """A new version of the series replaces what was known of its occurrences."""
    if versions.get(SERIES, 0) > had.get(SERIES, 0):
        had = {}
    highest = {key: max(had.get(key, 0), versions.get(key, 0)) for key in had | versions}
    sequences = {key: version for key, version in highest.items() if version}
    return {"sequences": sequences} if sequences else {}


def _is_older(versions: dict[str, int], had: dict[str, int]) -> bool:
    if SERIES in versions:
        return versions[SERIES] < had.get(SERIES, 0)
    return all(version < had.get(key, 0) for key, version in versions.items())


def _newer_occurrences(versions: dict[str, int], had: dict[str, int]) -> list[str]:
    """Those that were imported in a later version than this file has of them."""
    series = versions.get(SERIES)
    if series is not None and series > had.get(SERIES, 0):
        return []
    return [
        key
        for key, version in had.items()
        if key != SERIES and versions.get(key, version if series is None else series) < version
    ]


def _key_of(event: Event, replaces: Moment) -> str:
    if not event.start:  # a cancelled occurrence of a series that the book lacks
        return replaces.isoformat()
    return next(iter(_keys_at(event, replaces)), None) or _wall_clock(event, replaces).isoformat()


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
