"""Changing and removing events, and single occurrences of a series."""

from collections.abc import Sequence
from typing import Any, ClassVar

from msgspec import UNSET, Struct, structs, to_builtins

from duebook.book.agenda.calendars import calendar_for, calendar_remarks
from duebook.book.agenda.fields import CLEARABLE, NAMES, EventEdit, with_fields
from duebook.book.agenda.info import Occurrence
from duebook.book.agenda.lookup import event_refusal, find_key, require_event
from duebook.book.agenda.remarks import Remark
from duebook.book.agenda.replies import describe_time, repeats_in_words, warnings_for
from duebook.book.agenda.series import (
    count_exceptions,
    occurrence_at,
    wall_of,
    with_extent,
    with_skipped,
)
from duebook.book.agenda.series_changes import (
    ready_to_store,
    with_occurrence_fields,
)
from duebook.book.agenda.series_moves import with_series_fields
from duebook.book.agenda.series_split import before_key, from_key
from duebook.book.core.command import Batch, Op, Outcome, Retryable, Write, needs, quote_subject
from duebook.book.core.records import Calendar, Event, new_uid
from duebook.book.core.transaction import Transaction
from duebook.book.invariants.batch import apply_each
from duebook.book.invariants.read_only import refuse_if_read_only
from duebook.book.tasks.fields import describe_edit
from duebook.common.caller import AGENDA_WRITE
from duebook.common.effort import limited_effort, spend
from duebook.common.errors import Code, Refusal
from duebook.common.text import quote, shorten


def _name(occurrence: Occurrence, following: bool = False) -> str:
    name = f"{occurrence.id} {quote_subject(occurrence.title)}"
    if following:
        return f"this and the following occurrences of {name}"
    if occurrence.occurrence:
        return f"one occurrence of {name}"
    return f"the series {name}" if occurrence.recurrence else name


def _outcome(
    tx: Transaction, what: str, occurrence: Occurrence, facts: list[str], /, **details: Any
) -> Outcome:
    return Outcome(
        message=f"{what} ({'; '.join([describe_time(tx, occurrence), *facts])})",
        id=occurrence.id,
        subject=occurrence.title,
        details={"start": to_builtins(occurrence.start), **to_builtins(details)},
    )


def _named_key(
    tx: Transaction, event: Event, occurrence: str | None, following: bool
) -> str | None:
    if following and not occurrence:
        message = "was left as it is. With following, give the occurrence to start from."
        raise event_refusal(Code.BAD_ARGUMENT, event, message)
    return find_key(tx, event, occurrence) if occurrence else None


class _Edited(Struct):
    """An event before and after an edit, and which occurrence the reply describes."""

    old: Event
    new: Event
    key: str | None = None
    """The one occurrence that was edited alone."""
    opened: str | None = None
    """The new key of the occurrence through which a series was edited."""


class EditEvent(EventEdit, tag="edit"):
    never_empty: ClassVar[tuple[str, ...]] = ("start",)

    following: bool = False
    """With `occurrence`: change that one and all after it, which become a series of their own."""
    whole_series: bool = False
    """With `occurrence`: change the series, so that this occurrence gets the given times."""
    was: dict[str, Any] = {}
    """Fields as the caller last read them. If one has changed since, the edit is refused."""

    def compares_stored_values(self) -> bool:
        return bool(self.was)

    def apply(self, tx: Transaction) -> Outcome:
        event = require_event(tx, self.event_id)
        refuse_if_read_only(tx, event)
        spend(count_exceptions(event))
        given = self._given_fields(event)
        key = _named_key(tx, event, self.occurrence, self.following)
        self._check_unchanged(event, occurrence_at(event, key or _lone_key(event), tx.zone))

        remarks: list[Remark] = []
        try:
            edited = self._edited(tx, event, key, given, remarks)
            if self.calendar:
                edited.new = _in_calendar(tx, edited, self.calendar)
        except Refusal as refusal:
            message = f"was left as it is. {refusal}"
            raise event_refusal(refusal.code, event, message, **refusal.details) from None
        if edited.new == edited.old:
            raise event_refusal(Code.NO_CHANGE, event, "is already in that state.")
        # All that can be refused comes before the first write.
        facts = _facts(tx, edited, remarks)
        after = occurrence_at(edited.new, edited.key, tx.zone)
        past = before_key(event, key) if key and self.following else None
        what = f"edited {_name(after, following=bool(past))}"
        opened = occurrence_at(edited.new, edited.opened, tx.zone)
        if past:
            new = structs.replace(edited.new, id=tx.new_id(Event), uid=new_uid())
            tx.save("edited", [(event, past)])
            tx.insert("added", [new])
            after.id = new.public_id
            what += f", which are now {new.public_id}"
        else:
            tx.save("edited", [(event, edited.new)])
        times = {name: getattr(opened, name) for name in ("occurrence", "start", "end", "all_day")}
        return _outcome(tx, what, after, facts, remarks=remarks, opened=times)

    def _edited(
        self,
        tx: Transaction,
        event: Event,
        key: str | None,
        given: dict[str, Any],
        remarks: list[Remark],
    ) -> _Edited:
        lone_key = _lone_key(event)
        if lone_key and not given.get("recurrence"):
            key = lone_key
        elif not key:
            new = ready_to_store(event, with_fields(tx, event, given, remarks), remarks)
            return _Edited(event, new)
        elif self.following or self.whole_series:
            old = from_key(event, key) if self.following else event
            new, opened = with_series_fields(tx, old, key, given, remarks)
            return _Edited(old, new, opened=opened)
        new = with_extent(with_occurrence_fields(tx, event, key, given, remarks))
        return _Edited(event, new, key, opened=key)

    def _given_fields(self, event: Event) -> dict[str, Any]:
        """The fields to change, with None for those to clear."""
        given = {name: getattr(self, name) for name in NAMES if getattr(self, name) is not UNSET}
        for name in self.clear:
            if name not in CLEARABLE or given.get(name):
                raise Refusal(
                    Code.BAD_ARGUMENT,
                    f"clear takes {', '.join(CLEARABLE)} (unless it is also set), "
                    f"not {quote(name)}.",
                )
            given[name] = None
        if not (given or self.calendar):
            raise event_refusal(Code.BAD_ARGUMENT, event, "was given no field to change.")
        return given

    def _check_unchanged(self, event: Event, current: Occurrence) -> None:
        """Refuse the edit if a field in `was` has another value by now."""
        for name, seen in self.was.items():
            if name not in NAMES:
                continue
            value = to_builtins(getattr(current, name))
            both_empty = value == "" and seen is None
            if value != seen and not both_empty:
                message = f"has had its {name} changed by someone else."
                raise event_refusal(Code.CONFLICT, event, message, field=name)


def _in_calendar(tx: Transaction, edited: _Edited, name: str) -> Event:
    event, calendar_id = edited.new, calendar_for(tx, name)
    if calendar_id == event.calendar_id:
        return event
    if edited.key and not _lone_key(event):
        message = "A series is in one calendar: leave out occurrence, or add following."
        raise Refusal(Code.BAD_ARGUMENT, message, field="calendar")
    if twin := tx.first(
        Event, "uid = ? AND coalesce(calendar_id, 0) = ?", event.uid, calendar_id or 0
    ):
        raise Refusal(Code.CONFLICT, f"It is there already, as {twin.public_id}.", field="calendar")
    return structs.replace(event, calendar_id=calendar_id)


def _facts(tx: Transaction, edited: _Edited, remarks: list[Remark]) -> list[str]:
    """What the reply says besides the time. The warnings about that time are added to `remarks`."""
    old, new = edited.old, edited.new
    before, after = (occurrence_at(each, edited.key, tx.zone) for each in (old, new))
    if (after.start, after.end) != (before.start, before.end):
        remarks += warnings_for(tx, new, occurrence_at(new, edited.opened, tx.zone))
        if not edited.opened and _first_is_skipped_or_moved(new):
            text = "that first occurrence itself stays skipped or moved"
            remarks.append(Remark("FIRST_IS_EXCEPTION", text))
    changes = describe_edit(before, after, NAMES)  # so that a caller sees its own slip
    facts = [changes] if changes else []
    if new.recurrence != old.recurrence:
        facts.append(_new_rule(tx, new))
    if new.calendar_id != old.calendar_id:
        calendar = tx.get(Calendar, new.calendar_id)
        facts.append(f"now in {quote(calendar.name) if calendar else 'no calendar'}")
    remarks += calendar_remarks(tx, new)
    return facts + [remark.text for remark in remarks]


def _new_rule(tx: Transaction, event: Event) -> str:
    """The rule in words. An agent writes rules, so it is given the rule itself too."""
    words = repeats_in_words(tx, event)
    if not (event.recurrence and words):
        return "repeats no more"
    return f"repeats {shorten(event.recurrence, 120)}: {words}" if tx.caller.agent else words


def _lone_key(event: Event) -> str | None:
    """The key of an occurrence that stands alone, as one imported from an invitation does."""
    key = wall_of(event.start).isoformat()
    return key if not event.recurrence and event.extra == [key] else None


def _first_is_skipped_or_moved(event: Event) -> bool:
    first_key = wall_of(event.start).isoformat()
    return first_key in event.skipped or "start" in event.changed.get(first_key, {})


class RemoveEvent(Op, tag="remove"):
    event_id: str
    occurrence: str | None = None
    following: bool = False

    def apply(self, tx: Transaction) -> Outcome:
        event = require_event(tx, self.event_id)
        refuse_if_read_only(tx, event)
        key = _named_key(tx, event, self.occurrence, self.following)
        left = None
        if key:
            spend(count_exceptions(event))
            left = (
                before_key(event, key)
                if self.following
                else with_extent(with_skipped(event, [key]))
            )
        removed = occurrence_at(event, key if left else None, tx.zone)
        facts = [_new_rule(tx, left)] if left and self.following else []
        if left:
            tx.save("edited", [(event, left)])
        else:
            tx.delete("removed", [event])
        return _outcome(tx, f"removed {_name(removed, following=bool(facts))}", removed, facts)


class UpdateEvents(Write[Batch]):
    access = needs(AGENDA_WRITE)
    example = '{"changes": [{"event_id": "e3", "start": "2027-05-07T15:00"}]}'

    changes: list[EditEvent]

    def operations(self) -> Sequence[Op]:
        return self.changes

    @limited_effort()
    def apply(self, tx: Transaction) -> Batch:
        if not self.changes:
            raise Refusal(
                Code.EMPTY_PLAN, 'Nothing to do: no change named an "event_id". Give one.'
            )
        return Batch(apply_each(tx, self.changes))


class RemoveEvents(Write[Batch]):
    access = needs(AGENDA_WRITE)
    example = '{"event_ids": ["e3"]}'

    event_ids: list[str]
    occurrence: str | None = None
    """Skip only the one with this key, or on this day."""
    following: bool = False
    """With `occurrence`: end the series before that one."""

    @limited_effort()
    def apply(self, tx: Transaction) -> Batch:
        if not self.event_ids:
            raise Refusal(Code.EMPTY_PLAN, 'Nothing to remove: "event_ids" was empty. Give an id.')
        ops = [
            RemoveEvent(event_id, self.occurrence, self.following) for event_id in self.event_ids
        ]
        return Batch(apply_each(tx, ops))


class UpdateAgenda(Retryable[Batch]):
    """Edits and removals in one batch."""

    access = needs(AGENDA_WRITE)

    ops: list[EditEvent | RemoveEvent]

    def operations(self) -> Sequence[Op]:
        return self.ops

    @limited_effort()
    def apply(self, tx: Transaction) -> Batch:
        return Batch(apply_each(tx, self.ops))
