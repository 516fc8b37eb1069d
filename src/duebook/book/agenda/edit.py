"""Changing and removing events, and single occurrences of a series."""

from collections.abc import Sequence
from typing import Any, ClassVar

from msgspec import UNSET, UnsetType, to_builtins

from duebook.book.agenda.fields import CLEARABLE, FIELDS
from duebook.book.agenda.info import Occurrence
from duebook.book.agenda.lookup import event_refusal, find_key, require_event
from duebook.book.agenda.replies import warnings_for, when
from duebook.book.agenda.series import (
    occurrence_at,
    skipping,
    wall_of,
    with_bounds,
)
from duebook.book.agenda.series_changes import as_series, with_own_fields, with_series_fields
from duebook.book.core.command import Batch, Op, Outcome, Write, apply_each, needs, quote_subject
from duebook.book.core.records import Event
from duebook.book.core.transaction import Transaction
from duebook.common.caller import AGENDA_WRITE
from duebook.common.errors import Code, Refusal
from duebook.common.text import quote, shorten


def _outcome(tx: Transaction, verb: str, found: Occurrence, notes: list[str]) -> Outcome:
    which = "one occurrence of " if found.occurrence else "the series " * bool(found.recurrence)
    facts = "; ".join([when(tx, found), *notes])
    return Outcome(
        message=f"{verb} {which}{found.id} {quote_subject(found.title)} ({facts})",
        id=found.id,
        subject=found.title,
        details={"start": to_builtins(found.start)},
    )


class EditEvent(Op, tag="edit"):
    aliases: ClassVar[dict[str, str]] = {"id": "event_id"}

    event_id: str
    occurrence: str | None = None
    """Change only the one with this key, or on this day."""
    title: str | UnsetType | None = UNSET
    start: str | UnsetType | None = UNSET
    end: str | UnsetType | None = UNSET
    all_day: bool | UnsetType | None = UNSET
    timezone: str | UnsetType | None = UNSET
    location: str | UnsetType | None = UNSET
    description: str | UnsetType | None = UNSET
    recurrence: str | UnsetType | None = UNSET
    alarm_minutes_before: int | UnsetType | None = UNSET
    clear: list[str] = []
    whole_series: bool = False
    """With `occurrence`: change the series, so that this occurrence gets the given times."""
    was: dict[str, Any] = {}
    """Fields as the caller last read them. If one has changed since, the edit is refused."""

    def compares_stored_values(self) -> bool:
        return bool(self.was)

    def apply(self, tx: Transaction) -> Outcome:
        event = require_event(tx, self.event_id)
        given = self._given(event)
        key = find_key(tx, event, self.occurrence) if self.occurrence else None
        only_one = key and not self.whole_series
        is_lone = not event.recurrence and event.extra == [wall_of(event.start).isoformat()]
        if is_lone and not given.get("recurrence"):  # an invitation to one of a series
            key = only_one = event.extra[0]
        before = occurrence_at(event, key, tx.zone)
        for name, seen in self.was.items():
            now = to_builtins(getattr(before, name)) if name in FIELDS else seen
            if now != seen and (now, seen) != ("", None):
                raise event_refusal(
                    Code.CONFLICT, event, f"has had its {name} changed by someone else."
                )
        notes: list[str] = []
        try:
            if key and only_one:
                new = with_bounds(with_own_fields(tx, event, key, given, notes))
            else:
                new = as_series(event, with_series_fields(tx, event, key, given, notes), notes)
                key = None
        except Refusal as refusal:
            raise event_refusal(refusal.code, event, f"was left as it is. {refusal}") from None
        if new == event:
            raise event_refusal(Code.NO_CHANGE, event, "is already in that state.")
        tx.save("edited", [(event, new)])
        after = occurrence_at(new, key, tx.zone)
        if (after.start, after.end) != (before.start, before.end):
            notes += warnings_for(tx, after)
            first = wall_of(new.start).isoformat()
            if not key and (first in new.skipped or "start" in new.changed.get(first, {})):
                notes.append("that first occurrence itself stays skipped or moved")
        if new.recurrence != event.recurrence:
            notes.insert(0, f"repeats {shorten(new.recurrence or 'no more', 120)}")
        return _outcome(tx, "edited", after, notes)

    def _given(self, event: Event) -> dict[str, Any]:
        given = {name: getattr(self, name) for name in FIELDS if getattr(self, name) is not UNSET}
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


class RemoveEvent(Op, tag="remove"):
    event_id: str
    occurrence: str | None = None

    def apply(self, tx: Transaction) -> Outcome:
        event = require_event(tx, self.event_id)
        key = find_key(tx, event, self.occurrence) if self.occurrence else None
        if key:
            tx.save("edited", [(event, with_bounds(skipping(event, [key])))])
        else:
            tx.delete("removed", [event])
        return _outcome(tx, "removed", occurrence_at(event, key, tx.zone), [])


class UpdateEvents(Write[Batch]):
    access = needs(AGENDA_WRITE)
    example = '{"changes": [{"event_id": "e3", "start": "2027-05-07T15:00"}]}'

    changes: list[EditEvent]

    def operations(self) -> Sequence[Op]:
        return self.changes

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

    def apply(self, tx: Transaction) -> Batch:
        if not self.event_ids:
            raise Refusal(Code.EMPTY_PLAN, 'Nothing to remove: "event_ids" was empty. Give an id.')
        return Batch(apply_each(tx, (RemoveEvent(it, self.occurrence) for it in self.event_ids)))


class UpdateAgenda(Write[Batch]):
    """Edits and removals in one batch."""

    access = needs(AGENDA_WRITE)

    ops: list[EditEvent | RemoveEvent]

    def operations(self) -> Sequence[Op]:
        return self.ops

    def apply(self, tx: Transaction) -> Batch:
        return Batch(apply_each(tx, self.ops))
