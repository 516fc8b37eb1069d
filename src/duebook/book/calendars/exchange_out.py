"""The writes that a calendar's server is due, recorded before they are sent and after."""

import re
from datetime import timedelta

from msgspec import Struct, structs

from duebook.book.agenda.fields import blank_event
from duebook.book.agenda.series import END_OF_TIME, rule_times, wall_of, with_until
from duebook.book.agenda.series_split import from_key
from duebook.book.calendars.exchange_items import (
    Unsent,
    calendar_with,
    find_unsent,
    items_with,
    progress_of,
    save_items,
    save_progress,
)
from duebook.book.core.calendar_items import DELETING, UNSURE, CalendarItem
from duebook.book.core.command import Result, Write
from duebook.book.core.records import Calendar, Event, Pair, new_uid
from duebook.book.core.transaction import Transaction
from duebook.book.merge.removals import refuse_mass_removal
from duebook.book.merge.three_way import Values
from duebook.book.transfer.event_merge import event_values, event_with
from duebook.common.errors import Refusal

BATCH = 200


class Outgoing(Struct):
    item: CalendarItem
    """With the ETag on which the write is conditional."""
    event: Event | None
    """None to delete it."""

    @property
    def was(self) -> Event | None:
        """The event that the item's text describes."""
        return _event_of(self.item.base) if self.item.text else None


def _event_of(values: Values) -> Event:
    return with_until(event_with(blank_event(), values))


class Prepared(Result):
    outgoing: list[Outgoing]
    withheld: Refusal | None
    """Why the deletions are not among them."""


class PrepareSending(Write[Prepared]):
    """Mark the next writes as begun, so that a crash or a lost reply is made good by a fetch."""

    calendar_id: int
    refused: set[str]
    """The names of items that are not to be tried again."""
    may_remove_many: bool = False

    def apply(self, tx: Transaction) -> Prepared:
        calendar = calendar_with(tx, self.calendar_id)
        unsent = find_unsent(tx, calendar)
        if not unsent:
            progress = progress_of(tx, calendar.id)
            save_progress(tx, structs.replace(progress, sent_up_to=tx.latest_revision()))
        withheld = self._too_many(tx, sum(each.event is None for each in unsent))
        unsent = [each for each in unsent if each.can_go and not self._waits(each.item)]
        outgoing: list[Outgoing] = []
        for each in [each for each in unsent if each.event or not withheld][:BATCH]:
            item = _item_to_write(tx, calendar, each)
            sending = event_values(each.event) if each.event else DELETING
            save_items(tx, [(each.item, structs.replace(item, etag=UNSURE, sending=sending))])
            outgoing.append(Outgoing(item, each.event))
        return Prepared(outgoing, withheld)

    def _waits(self, item: CalendarItem | None) -> bool:
        return bool(item and (item.etag == UNSURE or item.name in self.refused))

    def _too_many(self, tx: Transaction, deletions: int) -> Refusal | None:
        if deletions and not self.may_remove_many:
            query = "SELECT count(*) FROM calendar_items WHERE calendar_id = ? AND is_live"
            try:
                refuse_mass_removal(deletions, tx.db.value(query, self.calendar_id))
            except Refusal as refusal:
                return refusal
        return None


def _item_to_write(tx: Transaction, calendar: Calendar, unsent: Unsent) -> CalendarItem:
    """One that is new there starts from the text that it had elsewhere, or from its series'."""
    item, event = unsent.item, unsent.event
    if item and (item.is_live or not event):
        return item
    assert event
    with_text = "event_id = ? AND text <> '' ORDER BY is_live DESC, id DESC"
    source = tx.first(CalendarItem, with_text, event.id)
    if not source and (series := tx.first(CalendarItem, with_text, unsent.cut_from)):
        source = structs.replace(series, base=_rest(series.base, tx.get(Event, unsent.cut_from)))
    if not item:
        uid = new_uid() if items_with(tx, calendar.id, "uid", [event.uid]) else event.uid
        name = uid if re.fullmatch("[0-9a-f]{32}", uid) else new_uid()
        item = CalendarItem(0, calendar.id, f"{name}.ics", uid, event.id)
    return structs.replace(item, base=source.base, text=source.text) if source else item


def _rest(whole: Values, first_part: Event | None) -> Values:
    """What is left of a series after its first part."""
    series = _event_of(whole)
    if first_part and first_part.until:
        after = wall_of(first_part.until) + timedelta(seconds=1)
        if cut := next(rule_times(series, after, END_OF_TIME), None):
            return event_values(from_key(series, cut.isoformat()))
    return whole


class RecordSending(Write[Result]):
    """The writes whose outcome is known. The others stay as begun."""

    calendar_id: int
    written: dict[str, str]
    """By name, the new text. It is empty for one that was deleted."""
    refused: dict[str, str]
    """By name, the ETag that each still has."""

    def apply(self, tx: Transaction) -> Result:
        pairs: list[Pair] = []
        for item in items_with(tx, self.calendar_id, "name", self.written | self.refused):
            new = structs.replace(item, sending={})
            if item.name in self.refused:
                new = structs.replace(new, etag=self.refused[item.name])
            elif text := self.written[item.name]:  # still unsure, since servers rewrite
                new = structs.replace(new, is_live=True, base=item.sending, text=text)
            else:
                new = structs.replace(new, is_live=False, etag="")
            pairs.append((item, new))
        save_items(tx, pairs)
        return Result()
