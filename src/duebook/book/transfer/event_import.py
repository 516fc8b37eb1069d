"""Events from a calendar, matched by UID and merged with what was changed here."""

from datetime import datetime
from functools import cached_property

from msgspec import structs

from duebook.book.agenda.series import by_start, occurrence_at
from duebook.book.core.command import Command, Result
from duebook.book.core.records import Calendar, Event, Link, Source
from duebook.book.core.transaction import Transaction
from duebook.book.invariants.read_only import why_read_only
from duebook.book.merge.exchange import Exchange
from duebook.book.merge.past import Version
from duebook.book.merge.removals import refuse_mass_removal
from duebook.book.merge.sources import ANY_FILE, source_called
from duebook.book.merge.three_way import Values, merge
from duebook.book.transfer.event_merge import (
    SETS,
    event_values,
    field_names,
    keep_occurrence,
    merged_event,
    spelled_as,
    their_values,
)
from duebook.book.transfer.import_result import PREVIEW_LIMIT, Imported
from duebook.book.transfer.imported_event import (
    SERIES,
    ImportedEvent,
    Reading,
    group_by_uid,
    read_event,
)
from duebook.book.transfer.limits import check_import_size
from duebook.book.transfer.reasons import Reason
from duebook.book.transfer.task_import import Import
from duebook.book.transfer.task_importer import IMPORTED, UPDATED
from duebook.common.errors import Refusal


class ImportCalendar(Import, kw_only=True):
    events: list[ImportedEvent] = []

    @cached_property
    def _by_uid(self) -> dict[str, list[ImportedEvent]]:
        return group_by_uid(self.events)

    @cached_property
    def _readings(self) -> dict[str, Reading]:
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
        # Where calendars have the UID too, the book's own event is the one that is meant.
        same = sorted(tx.among(Event, self._by_uid, "uid"), key=lambda each: not each.calendar_id)
        known = {event.uid: event for event in same}
        for uid, entries in self._by_uid.items():
            old, link, earlier = known.get(uid), links.get(uid), self._readings.get(uid)
            if not earlier or (earlier.old, earlier.link) != (old, link):
                self._readings[uid] = read_event(tx, uid, old, link, entries)
        return source

    def bring_in(self, tx: Transaction, result: Imported) -> None:
        super().bring_in(tx, result)
        importer = _EventImporter(tx, self._read_events(tx), result)
        importer.exchange.pasts.load(
            [each.old.id for each in self._readings.values() if each.old and not each.link]
        )
        for uid, entries in self._by_uid.items():
            importer.bring(uid, entries[0], self._readings[uid])
        if tx.writes and not self.may_remove_many:
            known = sum(each.old is not None for each in self._readings.values())
            refuse_mass_removal(result.removed, known)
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

    def bring(self, uid: str, first: ImportedEvent, reading: Reading) -> None:
        result, old, link = self._result, reading.old, reading.link
        for reason, subjects in reading.remarks.items():
            result.remarks.setdefault(reason, []).extend(subjects)
        had: dict[str, int] = link.item.get("sequences", {}) if link else {}
        if reading.refusal:
            result.remark(Reason.LEFT_OUT, first.refused(reading.refusal))
        elif old and why_read_only(old, self._tx.get(Calendar, old.calendar_id)):
            result.remark(Reason.READ_ONLY, f"{old.public_id} {first.name}")
        elif _is_older(reading.versions, had):
            result.remark(Reason.OLDER_VERSION, first.name)
        elif reading.event is None:
            self._cancel(uid, first, reading, _item(had, reading.versions))
        elif old is None:
            self._add(uid, first, reading, reading.event, _item(had, reading.versions))
        else:
            self._merge(old, first, reading, reading.event, had)

    def _add(
        self, uid: str, first: ImportedEvent, reading: Reading, event: Event, item: Values
    ) -> None:
        """One that was removed here comes back only if the calendar has changed it since."""
        link, values = reading.link, event_values(event)
        if link and link.base == values and "cancelled" not in link.item:
            self._result.remark(Reason.REMOVED_HERE, first.name)
            return
        self.new.append(structs.replace(event, id=self._tx.new_id(Event)))
        self.exchange.move_on(link, self.new[-1].id, uid, item, values)

    def _cancel(self, uid: str, first: ImportedEvent, reading: Reading, item: Values) -> None:
        old, link = reading.old, reading.link
        if old is None:
            self._result.remark(Reason.CANCELLED, first.name)
            if link and first.replaces is None:
                self.exchange.move_on(
                    link, link.record_id, uid, item | {"cancelled": True}, link.base
                )
            return
        ours = event_values(old)
        if ours == link.base if link else self.exchange.pasts.of(old).is_unedited:
            self._result.remark(Reason.CANCELLED, first.name)
            self._result.removed += 1
            self._tx.delete("removed", [old])
        else:
            self._result.remark(Reason.CANCELLED_BUT_EDITED, f"{old.public_id} {first.name}")
            if link is None:
                return
        base = link.base if link else ours
        self.exchange.move_on(link, old.id, uid, item | {"cancelled": True}, base)

    def _merge(
        self, old: Event, first: ImportedEvent, reading: Reading, event: Event, had: dict[str, int]
    ) -> None:
        link, ours = reading.link, event_values(old)
        theirs = Version({}, spelled_as(event, [link.base, ours] if link else [ours]))
        if link and (newer := _newer_occurrences(reading.versions, had)):
            self._result.remark(Reason.OLDER_VERSION, f"{first.name} on {', '.join(newer)}")
            for key in newer:
                keep_occurrence(theirs.values, link.base, key)
        base = self.exchange.base_of(old, link, theirs)
        if not link and "alarm_minutes_before" not in theirs.values:
            base.pop("alarm_minutes_before", None)  # many programs export no alarms
        merged = merge(base, ours, theirs.values, SETS)
        try:
            new = merged_event(old, event, merged) if merged.taken else old
        except Refusal as refusal:
            self._result.remark(Reason.LEFT_OUT, first.refused(refusal))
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


class StoredEvents(Result):
    events: list[Event]
    now: datetime


class ListStoredEvents(Command[StoredEvents]):
    """Each UID once, as a calendar file must have it: the book's own event before a calendar's."""

    def apply(self, tx: Transaction) -> StoredEvents:
        by_uid: dict[str, Event] = {}
        for event in tx.find(Event, "TRUE ORDER BY coalesce(calendar_id, 0), id"):
            by_uid.setdefault(event.uid, event)
        return StoredEvents(list(by_uid.values()), tx.local(tx.now))
