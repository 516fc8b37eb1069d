"""`sdk.agenda.add`, `.read` and `.apply`."""

from duebook.book.agenda.add import AddEvents
from duebook.book.agenda.edit import UpdateAgenda
from duebook.book.agenda.listing import ListEvents
from duebook.common.errors import Code, Refusal
from duebook.mnemosyne.fields import (
    Call,
    Fields,
    fields_of,
    outcome_fields,
    to_epoch,
    to_iso,
    without_none,
)

READ_LIMIT, WRITE_LIMIT = 200, 50
NAMES = {
    **{name: name for name in ("title", "start", "end", "location", "description", "recurrence")},
    "allDay": "all_day",
    "alarmMinutesBefore": "alarm_minutes_before",
}
"""The book's name for each field of an event."""


def _event(given: Fields) -> Fields:
    return {
        name: to_iso(given[key]) if key in ("start", "end") else given[key]
        for key, name in NAMES.items()
        if key in given
    }


def add(call: Call) -> Fields:
    given = call.items("events")
    within_limit = [without_none(**_event(fields_of(event))) for event in given[:WRITE_LIMIT]]
    events = [{"title": "", "start": "", "all_day": False, **event} for event in within_limit]
    ids: list[str] = []
    # The book files all or nothing; the protocol skips an event with no title or readable time.
    while events and not ids:
        try:
            ids = call.run(AddEvents, events=events).ids
        except Refusal as refusal:
            if refusal.code not in (Code.TITLE_EMPTY, Code.BAD_START):
                raise
            del events[refusal.details["place"] - 1]
    result = {"added": len(ids), "ids": ids} if ids else {"ok": False, "error": Code.EMPTY_PLAN}
    return result | without_none(
        skipped=len(within_limit) - len(ids) or None,
        truncated=len(given) - len(within_limit) or None,
    )


def read(call: Call) -> Fields:
    found = call.run(
        ListEvents,
        include_past=call.params.get("includePast"),
        tasks=False,
        **{name: to_iso(call.params.get(name)) for name in ("from", "to")},
        **call.page(READ_LIMIT),
    )
    zone = call.book.zone()
    events = [
        without_none(
            id=event.id,
            title=event.title,
            startAt=to_epoch(event.start, zone),
            endAt=to_epoch(event.end, zone),
            allDay=event.all_day or None,
            location=event.location or None,
            description=event.description or None,
            repeats=event.recurrence,
            repeatsUntil=to_epoch(event.until, zone),
            nextAt=to_epoch(event.next, zone),
            alarmMinutesBefore=event.alarm_minutes_before,
        )
        for event in found.events
    ]
    view = {"events": events, "total": found.total, "truncated": found.total - len(events)}
    return {"view": {**view, "outsideWindow": found.outside}}


def _op(given: Fields) -> Fields:
    op = {"op": given.get("op", ""), "event_id": given.get("event") or ""}
    return op | _event(given) if op["op"] == "edit" else op


def apply(call: Call) -> Fields:
    given = call.items("ops")
    ops = [_op(fields_of(op)) for op in given[:WRITE_LIMIT]]
    batch = call.run(UpdateAgenda, ops=ops)
    results = [
        outcome_fields(op, outcome)
        | without_none(
            title=outcome.subject, startAt=to_epoch(outcome.details.get("start"), call.book.zone())
        )
        for op, outcome in zip(ops, batch.outcomes, strict=True)
    ]
    return without_none(
        applied=batch.applied, results=results, truncated=len(given) - len(ops) or None
    )
