"""Reminders: each rings once, and stays on screen until it is snoozed or dismissed.

When one rings is worked out from its event or task, so it moves or ends with that.
The table `rings` holds only what has rung, and each person's answer to it.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from datetime import datetime
from itertools import islice

from msgspec import Struct, json, structs

from duebook.book.agenda.calendars import ringing_once
from duebook.book.agenda.info import DAY, Occurrence
from duebook.book.agenda.read import due_tasks, events_between
from duebook.book.agenda.series import (
    FOREVER,
    exceptional_occurrences,
    occurrence_at,
    regular_occurrences,
)
from duebook.book.core.command import ANYONE, Command, Result, Write
from duebook.book.core.records import Event, Task
from duebook.book.core.transaction import Transaction
from duebook.common.caller import AGENDA_READ, OWNER
from duebook.common.dates import Moment
from duebook.common.errors import Code, Refusal

LOOK_BACK = 30 * DAY
LOOK_AHEAD = 3600
MISSED_AFTER = 120
"""These are in seconds. A reminder counts as missed this long after its event has started."""
MAX_SNOOZE_MINUTES = 7 * 24 * 60
NEVER = int(FOREVER) * 1000
_WHEN_IT_RINGS = ("alarm_minutes_before", "due", "start", "zone", "recurrence")
_SNOOZE_IS_OVER = "quiet_until > 0 AND quiet_until <= ?"


class Reminder(Struct):
    key: str
    id: str
    title: str
    at: datetime
    """When it rang, or should have."""
    start: Moment
    missed: bool


Ringing = tuple[float, Occurrence]
"""When an occurrence's reminder rings, and the occurrence."""


def _ringing_between(
    occurrences: Iterable[Occurrence], low: float, high: float
) -> Iterator[Ringing]:
    for occurrence in occurrences:
        if occurrence.alarm_minutes_before is not None:
            rings_at = occurrence.at - occurrence.alarm_minutes_before * 60
            if low < rings_at <= high:
                yield rings_at, occurrence


def _regular_ringing(tx: Transaction, event: Event, low: float, high: float) -> Iterator[Ringing]:
    """In order, the reminders of the occurrences that simply follow the event's rule."""
    if event.alarm_minutes_before is None:
        return iter(())
    lead = event.alarm_minutes_before * 60
    # Without its length, so that earlier occurrences which still last are not walked through.
    starts = regular_occurrences(structs.replace(event, length=0), low + lead, high + lead, tx.zone)
    return _ringing_between(starts, low, high)


def _first_regular(tx: Transaction, event: Event, low: float, high: float) -> list[Ringing]:
    return list(islice(_regular_ringing(tx, event, low, high), 1))


def _last_regular(tx: Transaction, event: Event, low: float, high: float) -> list[Ringing]:
    """Looks back in growing windows, so that a frequent rule is not walked from `low`."""
    seconds = 3600
    while high > low:
        earlier = max(high - seconds, low)
        if found := list(_regular_ringing(tx, event, earlier, high)):
            return found[-1:]
        high, seconds = earlier, min(seconds * 8, 8 * DAY)
    return []


def _reminder_times(
    tx: Transaction,
    low: float,
    high: float,
    pick_regular: Callable[[Transaction, Event, float, float], list[Ringing]],
) -> Iterator[Ringing]:
    """The reminders that ring after `low` and by `high`: of each rule, only the one picked."""
    tasks = due_tasks(tx, low, FOREVER, where="alarm_minutes_before >= 0")
    yield from _ringing_between(tasks, low, high)
    may_have_reminder = "(alarm_minutes_before >= 0 OR changed <> '{}')"
    # A subscription's events ring in their own calendar.
    is_ours = "coalesce(calendar_id, 0) NOT IN (SELECT id FROM calendars WHERE kind = 'feed')"
    events = events_between(tx, low, FOREVER, f"{may_have_reminder} AND {is_ours}")
    for event in ringing_once(events):
        if not event.is_series:
            yield from _ringing_between([occurrence_at(event, None, tx.zone)], low, high)
            continue
        yield from pick_regular(tx, event, low, high)
        leads = [event.alarm_minutes_before]
        leads += [changes.get("alarm_minutes_before") for changes in event.changed.values()]
        longest_lead = max(minutes or 0 for minutes in leads) * 60
        exceptions = exceptional_occurrences(event, low, high + longest_lead, tx.zone)
        yield from _ringing_between(exceptions, low, high)


def _due_reminders(tx: Transaction) -> dict[str, Ringing]:
    """By key, the latest reminder that is due for each event and task that the caller sees."""
    now = tx.now / 1000
    due = _reminder_times(tx, now - LOOK_BACK, now, _last_regular)
    latest = {each.id: (at, each) for at, each in sorted(due, key=lambda pair: pair[0])}
    return {
        f"{occurrence.id}@{int(at)}": (at, occurrence)
        for at, occurrence in latest.values()
        if occurrence.kind == "task" or tx.caller.may(AGENDA_READ)
    }


def _not_yet_rung(tx: Transaction) -> dict[str, Ringing]:
    rung = {key for (key,) in tx.db.rows("SELECT key FROM rings WHERE who = ?", OWNER)}
    return {key: pair for key, pair in _due_reminders(tx).items() if key not in rung}


def ringing(tx: Transaction) -> list[Reminder]:
    """The reminders that ring for the caller, or were missed.

    A person has a row of their own once they snooze or dismiss one. Until then the owner's counts.
    """
    rows = tx.db.rows(
        "SELECT key, at, state FROM rings WHERE state <> 'silent' "
        "AND (who = ? AND quiet_until = 0 "
        "OR who = ? AND key NOT IN (SELECT key FROM rings WHERE who = ?)) ORDER BY at, key",
        tx.caller.who,
        OWNER,
        tx.caller.who,
    )
    due = _due_reminders(tx) if rows else {}
    reminders: list[Reminder] = []
    for key, rang_at, state in rows:
        if key not in due:
            continue
        _, occurrence = due[key]
        start = occurrence.start
        if tx.caller.zone and isinstance(start, datetime):
            start = start.astimezone(tx.caller.zone)
        missed = state == "missed"
        reminders.append(
            Reminder(key, occurrence.id, occurrence.title, tx.local(rang_at), start, missed)
        )
    return reminders


def coming_reminders(tx: Transaction, seconds: int, most: int) -> list[tuple[int, Occurrence]]:
    """The owner's next reminders, each after the millisecond at which it rings.

    Those that are due count until their event starts, unless they were dismissed.
    """
    now = tx.now / 1000
    rows = tx.db.rows("SELECT key, at, quiet_until FROM rings WHERE who = ?", OWNER)
    rings_at = {key: quiet_until or at for key, at, quiet_until in rows}
    found: list[tuple[int, Occurrence]] = []
    for key, (due_at, occurrence) in _due_reminders(tx).items():
        at = rings_at.get(key, int(due_at * 1000))
        if at / 1000 <= now + seconds and (at > tx.now or occurrence.at >= now - MISSED_AFTER):
            found.append((at, occurrence))

    def first_ones(tx: Transaction, event: Event, low: float, high: float) -> list[Ringing]:
        return list(islice(_regular_ringing(tx, event, low, high), most))

    later = _reminder_times(tx, now, now + seconds, first_ones)
    found += [(int(at * 1000), occurrence) for at, occurrence in later]
    return sorted(found, key=lambda pair: (pair[0], pair[1].id))[:most]


class Schedule(Result):
    as_of: int
    """The revision from which `next_at` was worked out."""
    next_at: float
    is_due: bool


class GetReminderSchedule(Command[Schedule]):
    """Whether it is time to ring. Given the last answer, this costs almost nothing."""

    last: Schedule | None = None

    def apply(self, tx: Transaction) -> Schedule:
        now, revision = tx.now / 1000, tx.latest_revision()
        snooze_is_over = bool(tx.db.rows(f"SELECT 1 FROM rings WHERE {_SNOOZE_IS_OVER}", tx.now))
        if self.last and self.last.as_of == revision and now < self.last.next_at:
            return Schedule(revision, self.last.next_at, snooze_is_over)
        coming = (at for at, _ in _reminder_times(tx, now, now + LOOK_AHEAD, _first_regular))
        next_at = now if _not_yet_rung(tx) else min(coming, default=now + LOOK_AHEAD)
        return Schedule(revision, next_at, snooze_is_over or next_at <= now)


class Rung(Result):
    reminders: list[Reminder]
    """Those that began to ring for the owner. Each is given to one server only."""


class Ring(Write[Rung]):
    after_gap: bool
    """No server was running just before, so the reminders that are due were missed."""

    def apply(self, tx: Transaction) -> Rung:
        already_ringing = {reminder.key for reminder in ringing(tx)}
        self._record_new(tx)
        tx.db.run(
            "UPDATE rings SET at = quiet_until, quiet_until = 0, state = ? "
            f"WHERE {_SNOOZE_IS_OVER}",
            "missed" if self.after_gap else "ringing",
            tx.now,
        )
        tx.db.run("DELETE FROM rings WHERE at < ?", tx.now - LOOK_BACK * 1000)
        return Rung([reminder for reminder in ringing(tx) if reminder.key not in already_ringing])

    def _record_new(self, tx: Transaction) -> None:
        now, new = tx.now / 1000, _not_yet_rung(tx)
        started = [each.at for _, each in new.values() if each.at < now - MISSED_AFTER]
        changes = _changes_since(tx, min(started)) if started else {}
        for key, (at, occurrence) in new.items():
            if any(_came_too_late(each, occurrence) for each in changes.get(occurrence.id, [])):
                state = "silent"
            elif self.after_gap or occurrence.at < now - MISSED_AFTER:
                state = "missed"
            else:
                state = "ringing"
            tx.db.run("INSERT INTO rings VALUES (?, ?, ?, ?, 0)", key, OWNER, int(at * 1000), state)


class _Change(Struct):
    at: float
    fields: set[str] | None
    """None if it added the event or task."""


def _changes_since(tx: Transaction, since: float) -> dict[str, list[_Change]]:
    """By id, the changes to events and tasks after an instant."""
    prefixes = {kind.table: kind.prefix for kind in (Event, Task)}
    rows = tx.db.rows(
        'SELECT kind, record_id, at, "old" FROM revisions JOIN changes ON revision = id '
        'WHERE at > ? AND "new" IS NOT NULL AND kind IN (?, ?)',
        int(since * 1000),
        *prefixes,
    )
    changes: defaultdict[str, list[_Change]] = defaultdict(list)
    for kind, number, at, old in rows:
        fields = set(json.decode(old)) if old else None
        changes[f"{prefixes[kind]}{number}"].append(_Change(at / 1000, fields))
    return changes


def _came_too_late(change: _Change, occurrence: Occurrence) -> bool:
    """Whether a change set the reminder or its time after the start, so that nothing was missed."""
    key = occurrence.occurrence
    if change.fields is None:
        # One that is filed a little late is still worth a card, but not an old calendar.
        grace = MISSED_AFTER if key or occurrence.all_day else DAY
        return change.at > occurrence.at + grace
    own = f"changed.{key.isoformat()}" if key else ""
    is_late = change.at > occurrence.at + MISSED_AFTER
    return is_late and not change.fields.isdisjoint([*_WHEN_IT_RINGS, own])


def _silence_until(tx: Transaction, key: str, until: int) -> Result:
    if key not in _due_reminders(tx):
        raise Refusal(Code.NOT_FOUND, "That reminder is over: its event or task has changed.")
    tx.db.run(
        "INSERT INTO rings VALUES (?, ?, ?, 'ringing', ?) "
        "ON CONFLICT (key, who) DO UPDATE SET quiet_until = excluded.quiet_until",
        key,
        tx.caller.who,
        tx.now,
        until,
    )
    return Result()


class Snooze(Write[Result]):
    access = ANYONE
    in_books_zone = True

    key: str
    minutes: float = 10

    def apply(self, tx: Transaction) -> Result:
        if not 0 < self.minutes <= MAX_SNOOZE_MINUTES:
            raise Refusal(
                Code.BAD_ARGUMENT, f"A snooze lasts up to {MAX_SNOOZE_MINUTES:,} minutes."
            )
        return _silence_until(tx, self.key, tx.now + int(self.minutes * 60_000))


class Dismiss(Write[Result]):
    access = ANYONE
    in_books_zone = True

    key: str

    def apply(self, tx: Transaction) -> Result:
        return _silence_until(tx, self.key, NEVER)
