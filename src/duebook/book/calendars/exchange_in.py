"""Merging what has changed in a calendar into the book, as one revision."""

from msgspec import Struct, structs

from duebook.book.agenda.series import with_bounds
from duebook.book.calendars.exchange_items import (
    calendar_with,
    is_exchanged,
    items_with,
    progress_of,
    save_items,
    save_progress,
)
from duebook.book.core.calendar_items import DELETING, UNSURE, CalendarItem
from duebook.book.core.command import Result
from duebook.book.core.planning import PlannedWrite
from duebook.book.core.records import Calendar, Event, Pair
from duebook.book.core.transaction import Transaction
from duebook.book.merge.removals import refuse_mass_removal
from duebook.book.merge.three_way import Values, merge, put
from duebook.book.transfer.event_merge import (
    SETS,
    event_values,
    merged_event,
    spelled_as,
    their_values,
)
from duebook.book.transfer.imported_event import ImportedEvent, read_event
from duebook.book.transfer.task_importer import IMPORTED, UPDATED
from duebook.common.errors import Refusal
from duebook.common.text import LONG_TEXT_LIMIT, quote

NOT_SENT = "Not sent, since it became read-only:"


class Fetched(Struct):
    """One item as the server has it now."""

    name: str
    etag: str
    """Empty if it is gone."""
    uid: str = ""
    entries: list[ImportedEvent] = []
    text: str = ""
    """Empty if it must not be written."""
    problem: str = ""
    event: Event | None = None
    """What the entries come to. None if it is gone, cancelled, unreadable or no event."""


class TakenIn(Result):
    added: int
    updated: int
    removed: int
    notes: list[str]


class TakeIn(PlannedWrite[TakenIn]):
    calendar_id: int
    fetched: list[Fetched]
    token: str
    may_remove_many: bool = False

    def plan(self, tx: Transaction) -> None:
        for each in self.fetched:
            if each.entries:
                _read(tx, each)

    def apply(self, tx: Transaction) -> TakenIn:
        tx.is_refresh = True
        calendar = calendar_with(tx, self.calendar_id)
        items = self._items(tx)
        found = tx.among(Event, [item.event_id for item in items.values()])
        events = {event.id: event for event in found}
        merger = _Merger(tx, calendar)
        renamed = {item.name for name, item in items.items() if item.name != name}
        for each in self.fetched:
            item = items.get(each.name)
            if each.etag or (item and item.name not in renamed):
                merger.bring(each, item, events.get(item.event_id) if item else None)
        if merger.removed and not self.may_remove_many:
            known = tx.db.value("SELECT count(*) FROM events WHERE calendar_id = ?", calendar.id)
            refuse_mass_removal(len(merger.removed), known)
        tx.insert(IMPORTED, merger.added)
        tx.save(UPDATED, merger.updated)
        tx.delete("removed", merger.removed)
        save_items(tx, merger.items)
        save_progress(tx, structs.replace(progress_of(tx, calendar.id), token=self.token))
        return TakenIn(len(merger.added), len(merger.updated), len(merger.removed), merger.notes)

    def _items(self, tx: Transaction) -> dict[str, CalendarItem]:
        """By the name that each has now. One that is back under another is known by its UID."""
        present = {each.name: each.uid for each in self.fetched if each.etag}
        names = {each.name for each in self.fetched}
        items = {each.name: each for each in items_with(tx, self.calendar_id, "name", names)}
        new = {uid: name for name, uid in present.items() if uid and name not in items}
        for item in items_with(tx, self.calendar_id, "uid", new):
            if item.name not in present and (item.name in names or not item.etag):
                items.setdefault(new[item.uid], item)
        return items


def _read(tx: Transaction, fetched: Fetched) -> None:
    entries = fetched.entries
    if unreadable := [entry for entry in entries if entry.is_unreadable]:
        fetched.problem = f"{unreadable[0].name}: its time is missing or unreadable"
        return
    reading = read_event(tx, fetched.uid, None, None, entries)
    if reading.refusal:
        fetched.problem = entries[0].refused(reading.refusal)
    for reason, subjects in reading.remarks.items():
        fetched.problem = f"{subjects[0]}. {reason}"
    reasons = {entry.read_only for entry in entries} - {""}
    if fetched.problem or entries[0].replaces is not None or not fetched.text:
        reasons.add("server")
    if reasons:
        fetched.text = ""
    if reading.event and not reading.refusal:
        fetched.event = structs.replace(reading.event, read_only=min(reasons, default=""))


def _base_after_sending(item: CalendarItem, theirs: Values) -> Values:
    """A write whose reply was lost has arrived if the server has what it changed."""
    if not item.sending or item.sending == DELETING:
        return item.base
    if not item.is_live:
        return item.sending
    base = dict(item.base)
    for name in item.base | item.sending:
        if theirs.get(name) == item.sending.get(name):
            put(base, name, theirs.get(name))
    return base


class _Merger:
    def __init__(self, tx: Transaction, calendar: Calendar) -> None:
        self._tx = tx
        self._calendar = calendar
        self.added: list[Event] = []
        self.updated: list[Pair] = []
        self.removed: list[Event] = []
        self.items: list[Pair] = []
        self.notes: list[str] = []

    def bring(self, fetched: Fetched, stored: CalendarItem | None, ours: Event | None) -> None:
        item = stored or CalendarItem(0, self._calendar.id, fetched.name)
        if fetched.problem:
            self.notes.append(f"Could not read {fetched.problem}.")
        if fetched.event:
            item = self._take(item, ours, fetched.event, fetched.text)
        elif fetched.problem:
            if ours and self._is_here(ours) and item.text and fetched.etag != UNSURE:
                self._update(ours, structs.replace(ours, read_only="server"))
        else:
            item = self._lose(item, ours, fetched)
        item = structs.replace(
            item,
            name=fetched.name,
            uid=fetched.uid or item.uid,
            etag=fetched.etag,
            problem=fetched.problem,
            sending=item.sending if fetched.problem else {},
        )
        self.items.append((stored, item if item.etag or self._calendar.is_writable else None))

    def _is_here(self, event: Event) -> bool:
        return event.calendar_id == self._calendar.id

    def _note(self, event: Event, what: str) -> None:
        self.notes.append(f"{event.public_id} {quote(event.name, 40)} {what}.")

    def _update(self, ours: Event, new: Event) -> None:
        if new != ours:
            self.updated.append((ours, new))

    def _lose(self, item: CalendarItem, ours: Event | None, fetched: Fetched) -> CalendarItem:
        """It is gone from the server, or cancelled."""
        is_read_only = bool(fetched.etag and not fetched.text)
        if ours and self._is_here(ours) and item.is_live and item.sending != DELETING:
            if is_read_only or is_exchanged(ours, item):
                self.removed.append(ours)
            else:
                self._note(ours, "was removed there, but stays for having been changed here")
                self._update(ours, structs.replace(ours, read_only=""))
        if is_read_only:
            item = structs.replace(item, event_id=0, text="", base={})
        return structs.replace(item, is_live=False)

    def _take(
        self, item: CalendarItem, ours: Event | None, theirs: Event, text: str
    ) -> CalendarItem:
        if not self._calendar.is_writable:  # the calendar says so for all its events
            theirs, text = structs.replace(theirs, read_only=""), ""
        others = [item.sending, item.base, event_values(ours) if ours else {}]
        values = spelled_as(theirs, [each for each in others if "time" in each])
        if theirs.recurrence != (rule := values["time"][-1]):
            theirs = with_bounds(structs.replace(theirs, recurrence=rule))
        base = _base_after_sending(item, values)
        is_known = item.is_live or bool(item.sending)
        event_id = item.event_id
        if ours and (self._is_here(ours) or (is_known and text)):
            self._update(ours, self._merged(ours, theirs, base, bool(text)))
        elif not (
            is_known and text and values == base
        ):  # else its removal here is still to be sent
            if ours or not event_id:
                event_id = self._tx.new_id(Event)
            self.added.append(structs.replace(theirs, id=event_id, calendar_id=self._calendar.id))
            if is_known:
                self._note(self.added[-1], "was removed here, but is back for having changed there")
        return structs.replace(
            item, event_id=event_id, is_live=True, text=text, base=values if text else {}
        )

    def _merged(self, ours: Event, theirs: Event, base: Values, is_writable: bool) -> Event:
        here, there = event_values(ours), event_values(theirs)
        theirs = structs.replace(theirs, id=ours.id, uid=ours.uid, calendar_id=ours.calendar_id)
        _, lead, unsent_words = ours.description.partition(NOT_SENT)
        if lead and not (base or is_writable or lead in theirs.description):
            return _with_words(theirs, lead + unsent_words, {})
        if not base or here in (base, there):
            return theirs
        if not is_writable:
            self._note(ours, "has become read-only. Its change here is in its description")
            unsent = [name for name in here | base if here.get(name) != base.get(name)]
            return _with_words(theirs, NOT_SENT, their_values(ours, unsent, in_full=True))
        merged = merge(base, here, there, SETS)
        try:
            new = merged_event(ours, theirs, merged)
        except Refusal:  # the two series do not fit together
            new, merged.conflicts = ours, [*merged.conflicts, *merged.taken]
        new = structs.replace(new, read_only="")
        if not merged.conflicts:
            return new
        lost = their_values(theirs, merged.conflicts, in_full=True)
        self._note(
            ours,
            f"was changed on both sides ({', '.join(lost)}). "
            "The change here stays, and the other is in its description",
        )
        return _with_words(new, "Also changed elsewhere, to", lost)


def _with_words(event: Event, lead: str, lost: dict[str, str]) -> Event:
    """An event has no notes, so the side of a conflict that gave way goes in its description."""
    values = "; ".join(f"{name}: {value}" for name, value in lost.items())
    description = f"{event.description}\n\n{lead} {values}".strip()
    return structs.replace(event, description=description[:LONG_TEXT_LIMIT])
