"""Adding events."""

from msgspec import Struct, structs

from duebook.book.agenda.calendars import calendar_for, calendar_remarks
from duebook.book.agenda.fields import NewEvent, blank_event, with_fields
from duebook.book.agenda.info import EventInfo
from duebook.book.agenda.listing import describe_event
from duebook.book.agenda.remarks import Remark
from duebook.book.agenda.replies import describe_time, warnings_for
from duebook.book.agenda.series import occurrence_at
from duebook.book.agenda.series_changes import ready_to_store
from duebook.book.core.command import Result, Retryable, check_size, needs
from duebook.book.core.records import Event, new_uid
from duebook.book.core.transaction import Transaction
from duebook.common.caller import AGENDA_WRITE
from duebook.common.effort import limited_effort
from duebook.common.errors import Code, Refusal

CLASHES_CHECKED = 20
"""Only this many events of one call are checked for clashes."""


class Scheduled(Struct):
    event: EventInfo
    when: str
    notes: list[str]
    """What the caller may not have meant: a start in the past, a clash, a clock change."""
    remarks: list[Remark] = []
    """The same, by code."""

    def facts(self, in_words: bool = False) -> str:
        return "; ".join([self.when, *self.event.facts(in_words)])


class EventsAdded(Result):
    added: list[Scheduled]

    @property
    def ids(self) -> list[str]:
        return [scheduled.event.id for scheduled in self.added]


class AddEvents(Retryable[EventsAdded]):
    access = needs(AGENDA_WRITE)
    example = '{"events": [{"title": "Retro", "start": "2027-05-07T16:00"}]}'

    events: list[NewEvent]

    @limited_effort()
    def apply(self, tx: Transaction) -> EventsAdded:
        check_size(self.events, "events")
        if not self.events:
            raise Refusal(
                Code.EMPTY_PLAN, "Nothing to add: give an event with a title and a start."
            )
        prepared = [self._prepare(tx, new, place) for place, new in enumerate(self.events, 1)]
        tx.insert("added", [event for event, _ in prepared])
        added: list[Scheduled] = []
        for event, remarks in prepared:
            first = occurrence_at(event, None, tx.zone)
            remarks += warnings_for(tx, event, first, check_clashes=len(added) < CLASHES_CHECKED)
            remarks += calendar_remarks(tx, event)
            notes = [remark.text for remark in remarks]
            if len(added) == CLASHES_CHECKED:
                notes.append("this and the following events were not checked for clashes")
            when = describe_time(tx, first)
            added.append(Scheduled(describe_event(tx, event), when, notes, remarks))
        return EventsAdded(added)

    def _prepare(self, tx: Transaction, new: NewEvent, place: int) -> tuple[Event, list[Remark]]:
        """The event to store, and the warnings about it."""
        remarks: list[Remark] = []
        blank = blank_event(tx.new_id(Event), new_uid())
        try:
            event = with_fields(tx, blank, structs.asdict(new), remarks)
            event = structs.replace(event, calendar_id=calendar_for(tx, new.calendar))
            return ready_to_store(None, event, remarks), remarks
        except Refusal as refusal:
            which = f"Event #{place}: " if len(self.events) > 1 else ""
            raise Refusal(
                refusal.code, f"{which}{refusal}", **refusal.details, place=place
            ) from None
