"""Events as they stand in a calendar, and the stored form of the entries that share a UID."""

from collections import defaultdict
from datetime import datetime, time
from itertools import islice, pairwise
from typing import Any
from zoneinfo import ZoneInfo

from msgspec import Struct, structs

from duebook.book.agenda.fields import blank_event, with_fields
from duebook.book.agenda.series import (
    END_OF_TIME,
    HORIZON,
    keys_between,
    planned,
    rule_times,
    start_text,
    wall_of,
    with_bounds,
    with_skipped,
)
from duebook.book.agenda.series_changes import ready_to_store, with_instance
from duebook.book.agenda.series_split import before_key
from duebook.book.core.records import Event, Link
from duebook.book.core.transaction import Transaction
from duebook.book.transfer.event_merge import event_with
from duebook.book.transfer.identities import digest
from duebook.book.transfer.import_result import Imported
from duebook.book.transfer.reasons import Reason
from duebook.common.dates import Moment, day_of, read_moment
from duebook.common.errors import Refusal
from duebook.common.text import quote

SERIES = ""
"""Among the keys of occurrences, the event as a whole."""
ONWARD_LIMIT = 1000
"""How many occurrences a change to "this and all later ones" reaches."""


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
    is_onward: bool = False
    """It changes the later occurrences too (RANGE=THISANDFUTURE)."""
    cancelled: bool = False
    version: int = 0
    free: bool = False
    read_only: str = ""
    """As `Event.read_only`: why it must not be written back to a server."""
    is_unreadable: bool = False

    @property
    def name(self) -> str:
        return f"{quote(self.fields['title'], 40)} ({self.where})"

    def refused(self, refusal: Refusal) -> str:
        """Its name, and why it was refused."""
        first_sentence = str(refusal).split(". ")[0]
        return f"{self.name}: {first_sentence}"


class Reading(Struct):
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


def read_event(
    tx: Transaction, uid: str, old: Event | None, link: Link | None, entries: list[ImportedEvent]
) -> Reading:
    """Entries for only some occurrences change the series as the calendar last had it."""
    scratch = Imported()
    reading = Reading(old, link, remarks=scratch.remarks)
    series = old or blank_event(uid=uid)
    try:
        if old and link and link.base and entries[0].replaces is not None:
            series = with_bounds(event_with(old, link.base))
        reading.event = _merge_entries(tx, series, entries, scratch)
        for entry in entries:
            key = SERIES
            if entry.replaces is not None:
                key = key_of(reading.event or series, entry.replaces)
            reading.versions.setdefault(key, entry.version)
    except Refusal as refusal:
        reading.refusal = refusal.with_traceback(None)
    return reading


def key_of(event: Event, replaces: Moment) -> str:
    if not event.start:  # a cancelled occurrence of a series that the book lacks
        return replaces.isoformat()
    return next(iter(_keys_at(event, replaces)), None) or _wall_clock(event, replaces).isoformat()


def group_by_uid(entries: list[ImportedEvent]) -> dict[str, list[ImportedEvent]]:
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
    first, is_in_book = entries[0], bool(old.id)
    if first.replaces is not None and not is_in_book:
        first = next((entry for entry in entries if not entry.cancelled), first)
    if first.cancelled and (first.replaces is None or not is_in_book):
        return None
    event = old
    if first.replaces is None:
        event = _series_from(tx, blank_event(old.id, old.uid), first, result)
    elif not is_in_book:
        event = with_fields(tx, old, first.fields, [])
        wall = _wall_clock(event, first.replaces)
        event = structs.replace(event, start=start_text(event, wall), extra=[wall.isoformat()])
    if first.replaces is None or not is_in_book:
        event = structs.replace(event, free=first.free)
    onward = {key_of(event, e.replaces): e for e in reversed(entries) if e.is_onward and e.replaces}
    for key, end in pairwise([*sorted(onward), END_OF_TIME.isoformat()]):
        event = _with_onward(tx, event, onward[key], key, wall_of(end))
        if event is None:
            return None
    for entry in reversed(entries):  # the latest version last
        if entry.replaces is not None:
            event = _with_exception(tx, event, entry, entry.replaces)
    if event.skipped and not event.is_series:
        return None  # its only occurrence is cancelled
    return with_bounds(event)


def _with_onward(
    tx: Transaction, event: Event, entry: ImportedEvent, key: str, end: datetime
) -> Event | None:
    """`event` with the occurrences from `key` until `end` changed, and moved, as that one is."""
    if entry.cancelled:
        return before_key(event, key)
    single, wall = _occurrence_from(tx, planned(event, key), entry), wall_of(key)
    own = with_instance(event, key, single).changed.get(key, {})
    regular = islice(rule_times(event, wall, min(end, wall + HORIZON)), ONWARD_LIMIT)
    later = {*map(datetime.isoformat, regular), *(each for each in event.extra if each > key)}
    changed = {each: columns for each, columns in event.changed.items() if each not in later}
    for each in sorted(later - {*event.skipped}) if own else ():
        start = start_text(single, wall_of(single.start) + (wall_of(each) - wall))
        changed[each] = own | {"start": start} if "start" in own else own
    return structs.replace(event, changed=changed)


def _series_from(tx: Transaction, blank: Event, entry: ImportedEvent, result: Imported) -> Event:
    event = with_fields(tx, blank, entry.fields, [])
    try:
        series = ready_to_store(None, event, [])
    except Refusal as refusal:
        result.remark(Reason.FIRST_OCCURRENCE_ONLY, entry.refused(refusal))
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
    return with_instance(event, key, _occurrence_from(tx, planned(event, key), entry))


def _occurrence_from(tx: Transaction, single: Event, entry: ImportedEvent) -> Event:
    given = entry.fields | {"recurrence": None, "timezone": entry.fields["timezone"] or single.zone}
    return structs.replace(with_fields(tx, single, given, []), free=entry.free)
