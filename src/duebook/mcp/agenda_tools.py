"""The tools for the agenda, and what they say."""

from collections.abc import Iterable
from typing import Any

from msgspec import structs

from duebook.book.agenda.add import AddEvents, EventsAdded
from duebook.book.agenda.calendars import calendar_warnings
from duebook.book.agenda.edit import RemoveEvents, UpdateEvents
from duebook.book.agenda.info import EventInfo
from duebook.book.agenda.listing import Events, ListEvents
from duebook.common.dates import from_iso, span, with_weekday
from duebook.common.text import join_limited, one_line, plural, quote, shorten
from duebook.mcp.tool import Reply, Tool
from duebook.mcp.wording import (
    PAGE_BYTES,
    rows_on_page,
    take_within_bytes,
    word_batch,
)

BYTES_FOR_ROWS = PAGE_BYTES - 300


def _day(text: str) -> str:
    return with_weekday(from_iso(text))


def _dates(starts: Iterable[str]) -> str:
    return join_limited([start[:10] for start in starts], 5)


def word_added(_: AddEvents, result: EventsAdded) -> Reply:
    ids = result.ids
    rows = [
        f"[{added.event.id}] {shorten(added.event.title, 80)} ({added.facts()})"
        + "".join(f"\n  Note: {note}." for note in added.notes)
        for added in result.added
    ]
    shown = take_within_bytes(rows, BYTES_FOR_ROWS)
    if len(shown) < len(rows):
        shown.append(f"{len(shown)} of {len(rows)} shown; agenda_list has the rest.")
    id_range = f"{ids[0]}-{ids[-1]}" if len(ids) > 1 else ids[0]
    head = f"Filed {plural(len(ids), 'appointment')} into the calendar. Ids: {id_range}."
    return Reply("\n".join([head, *shown]))


def _overrides(fields: dict[str, Any]) -> str:
    """The fields in which one occurrence differs from its series."""
    parts: list[str] = []
    for name, value in fields.items():
        if value in (None, ""):
            parts.append(f"no {name}")
        elif name in ("start", "end"):
            parts.append(f"{name} {_day(value)}")
        else:
            parts.append(f"{name} {quote(one_line(str(value)), 40)}")
    return ", ".join(parts)


def _row(event: EventInfo, zone: str) -> str:
    if event.kind == "task":
        return f"[{event.id}] {event.title} (task, due {_day(event.start)})"
    times = span(from_iso(event.start), from_iso(event.end) if event.end else None)
    facts = [f"{times}, all day" if event.all_day else times]
    if event.in_window != event.start:
        facts.append(f"next {_day(event.in_window)}" if event.in_window else "no occurrence left")
    if event.timezone not in (None, zone):
        facts.append(f"set in {event.timezone}")
    facts += event.facts()
    if event.extra:
        facts.append(f"also on {_dates(event.extra)}")
    if event.skipped:
        facts.append(f"skips {_dates(event.skipped)}")
    if event.changed:
        changes = [
            f"{start[:10]} ({_overrides(fields)})" for start, fields in event.changed.items()
        ]
        facts.append(f"changed {join_limited(changes, 5)}")
    if event.description:
        facts.append(f"description {quote(one_line(event.description), 100)}")
    return f"[{event.id}] {event.title} ({'; '.join(facts)})"


def word_events(command: ListEvents, page: Events) -> Reply:
    warnings = calendar_warnings(page.calendars)
    if unread := [quote(each.name, 40) for each in page.calendars if each.left_out]:
        names = join_limited(unread, 3)
        warnings.append(f"Some events of {names} could not be read in full, and may be missing.")
    room = BYTES_FOR_ROWS - len("\n".join(warnings).encode())
    rows = take_within_bytes((_row(event, page.timezone) for event in page.events), room)
    head = f"Agenda ({len(rows)} of {page.total}), times in {page.timezone}:"
    lines = [head, *rows] if page.total else ["No appointments in the window."]
    if (following := command.offset + len(rows)) < page.total:
        lines.append(f"Call again with offset: {following} for more.")
    if page.outside:
        lines.append(f"{page.outside} appointment(s) fall outside the window you asked for.")
    return Reply("\n".join([*warnings, *lines]))


def _one_page(command: ListEvents) -> ListEvents:
    return structs.replace(command, limit=rows_on_page(command.limit))


TOOLS: list[Tool[Any]] = [
    Tool(
        name="agenda_add",
        mnemosyne_name="mnemosyne_agenda_add",
        description="Put appointments or deadlines on the user's calendar, up to 200. Check the "
        "weekday and zone in the reply.",
        command=AddEvents,
        word=word_added,
        effect="adds",
        hints={
            "start": "ISO time, local without an offset; a bare date is all day",
            "end": "If all day, the last day",
            "timezone": "IANA name; default: local",
            "recurrence": "daily, weekly, monthly, yearly or an RRULE: FREQ=WEEKLY;INTERVAL=2",
        },
        unlisted=("project",),
    ),
    Tool(
        name="agenda_list",
        mnemosyne_name="mnemosyne_agenda_list",
        description="Read the calendar from now on, with ids: each series once, with its next "
        "occurrence, and the tasks due. Read before you change anything.",
        command=ListEvents,
        word=word_events,
        effect="reads",
        prepare=_one_page,
        unlisted=("project", "tasks"),
    ),
    Tool(
        name="agenda_update",
        mnemosyne_name="mnemosyne_agenda_update",
        description="Change events by id from agenda_list; never guess one. Only the fields given "
        "change; start alone keeps the length.",
        command=UpdateEvents,
        word=lambda _, batch: word_batch(batch),
        effect="changes",
        hints={
            "occurrence": "Its date, to change only that one of a series",
            "following": "Also all after that one; they get a new id",
            "clear": 'Fields to empty: ["end"]',
        },
        unlisted=("project", "was", "whole_series"),
    ),
    Tool(
        name="agenda_remove",
        mnemosyne_name="mnemosyne_agenda_remove",
        description="Remove events or whole series by id from agenda_list; never guess one.",
        command=RemoveEvents,
        word=lambda _, batch: word_batch(
            batch, f"To bring back: duebook undo {batch.revision}" if batch.revision else ""
        ),
        effect="changes",
        hints={
            "occurrence": "Its date, to skip only that one of a series",
            "following": "Also all after that one",
        },
        unlisted=("project",),
    ),
]
