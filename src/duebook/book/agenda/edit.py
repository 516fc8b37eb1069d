"""Changing and removing events, and single occurrences of a series."""

from collections.abc import Sequence
from typing import Any

from msgspec import UNSET, to_builtins

from duebook.book.agenda.fields import CLEARABLE, NAMES, EventEdit
from duebook.book.agenda.info import Occurrence
from duebook.book.agenda.lookup import event_refusal, find_key, require_event
from duebook.book.agenda.replies import describe_time, warnings_for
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
    with_series_fields,
)
from duebook.book.core.command import Batch, Op, Outcome, Write, needs, quote_subject
from duebook.book.core.records import Event
from duebook.book.core.transaction import Transaction
from duebook.book.invariants.batch import apply_each
from duebook.common.caller import AGENDA_WRITE
from duebook.common.effort import limited_effort, spend
from duebook.common.errors import Code, Refusal
from duebook.common.text import quote, shorten


def _outcome(tx: Transaction, verb: str, occurrence: Occurrence, notes: list[str]) -> Outcome:
    name = f"{occurrence.id} {quote_subject(occurrence.title)}"
    if occurrence.occurrence:
        name = f"one occurrence of {name}"
    elif occurrence.recurrence:
        name = f"the series {name}"
    facts = "; ".join([describe_time(tx, occurrence), *notes])
    return Outcome(
        message=f"{verb} {name} ({facts})",
        id=occurrence.id,
        subject=occurrence.title,
        details={"start": to_builtins(occurrence.start)},
    )


class EditEvent(EventEdit, tag="edit"):
    whole_series: bool = False
    """With `occurrence`: change the series, so that this occurrence gets the given times."""
    was: dict[str, Any] = {}
    """Fields as the caller last read them. If one has changed since, the edit is refused."""

    def compares_stored_values(self) -> bool:
        return bool(self.was)

    def apply(self, tx: Transaction) -> Outcome:
        event = require_event(tx, self.event_id)
        spend(count_exceptions(event))
        given = self._given_fields(event)
        key = find_key(tx, event, self.occurrence) if self.occurrence else None
        edits_series = self.whole_series
        if _is_lone_occurrence(event) and not given.get("recurrence"):
            key, edits_series = event.extra[0], False
        before = occurrence_at(event, key, tx.zone)
        self._check_unchanged(event, before)

        notes: list[str] = []
        try:
            if key and not edits_series:
                new = with_extent(with_occurrence_fields(tx, event, key, given, notes))
            else:
                new = ready_to_store(event, with_series_fields(tx, event, key, given, notes), notes)
                key = None  # the reply describes the series
        except Refusal as refusal:
            raise event_refusal(refusal.code, event, f"was left as it is. {refusal}") from None
        if new == event:
            raise event_refusal(Code.NO_CHANGE, event, "is already in that state.")

        after = occurrence_at(new, key, tx.zone)
        if (after.start, after.end) != (before.start, before.end):
            notes += warnings_for(tx, after)
            if not key and _first_is_skipped_or_moved(new):
                notes.append("that first occurrence itself stays skipped or moved")
        if new.recurrence != event.recurrence:
            notes.insert(0, f"repeats {shorten(new.recurrence or 'no more', 120)}")
        notes[:0] = _name_changes(before if key else occurrence_at(event, None, tx.zone), after)
        tx.save("edited", [(event, new)])
        return _outcome(tx, "edited", after, notes)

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
        if not given:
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
                raise event_refusal(Code.CONFLICT, event, message)


def _name_changes(before: Occurrence, after: Occurrence) -> list[str]:
    """Name the fields that were changed or emptied, so that a caller sees its own slip."""
    differing = [name for name in NAMES if getattr(before, name) != getattr(after, name)]
    emptied = [name for name in differing if getattr(after, name) in (None, "")]
    changed = [name for name in differing if name not in emptied]
    groups = {"changed": changed, "emptied": emptied}
    return [f"{verb} {', '.join(names)}" for verb, names in groups.items() if names]


def _is_lone_occurrence(event: Event) -> bool:
    """Whether it is one occurrence imported without its series, as from an invitation."""
    return not event.recurrence and event.extra == [wall_of(event.start).isoformat()]


def _first_is_skipped_or_moved(event: Event) -> bool:
    first_key = wall_of(event.start).isoformat()
    return first_key in event.skipped or "start" in event.changed.get(first_key, {})


class RemoveEvent(Op, tag="remove"):
    event_id: str
    occurrence: str | None = None

    def apply(self, tx: Transaction) -> Outcome:
        event = require_event(tx, self.event_id)
        key = find_key(tx, event, self.occurrence) if self.occurrence else None
        removed = occurrence_at(event, key, tx.zone)
        if key:
            spend(count_exceptions(event))
            tx.save("edited", [(event, with_extent(with_skipped(event, [key])))])
        else:
            tx.delete("removed", [event])
        return _outcome(tx, "removed", removed, [])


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

    @limited_effort()
    def apply(self, tx: Transaction) -> Batch:
        if not self.event_ids:
            raise Refusal(Code.EMPTY_PLAN, 'Nothing to remove: "event_ids" was empty. Give an id.')
        ops = [RemoveEvent(event_id, self.occurrence) for event_id in self.event_ids]
        return Batch(apply_each(tx, ops))


class UpdateAgenda(Write[Batch]):
    """Edits and removals in one batch."""

    access = needs(AGENDA_WRITE)

    ops: list[EditEvent | RemoveEvent]

    def operations(self) -> Sequence[Op]:
        return self.ops

    @limited_effort()
    def apply(self, tx: Transaction) -> Batch:
        return Batch(apply_each(tx, self.ops))
