"""Reminders: each rings once, and stays before a person until they snooze or dismiss it.

When one rings is worked out from its event or task, so moving or finishing that takes the
reminder along. The table `rings` holds only what has rung, and each person's answer to it.
"""

from collections.abc import Iterator
from datetime import datetime

from msgspec import Struct

from duebook.book.agenda.info import DAY, Occurrence
from duebook.book.agenda.read import (
    due_tasks,
    events_between,
)
from duebook.book.agenda.series import (
    FOREVER,
    occurrences_of,
)
from duebook.book.core.command import ANYONE, Command, Result, Write
from duebook.book.core.records import Event, Task
from duebook.book.core.transaction import Transaction
from duebook.book.history.log import latest_revision
from duebook.common.caller import AGENDA_READ, OWNER
from duebook.common.dates import (
    Moment,
)
from duebook.common.errors import Code, Refusal

LOOK_BACK = 30 * DAY
LOOK_AHEAD = 3600
LATE = 120
"""Seconds after its start at which it is too late to ring for something."""
LONGEST_SNOOZE = 7 * 24 * 60
NEVER = int(FOREVER) * 1000
_WOKEN = "quiet_until > 0 AND quiet_until <= ?"


class Reminder(Struct):
    key: str
    id: str
    title: str
    at: datetime
    """When it rang, or should have."""
    start: Moment
    missed: bool


def _key(at: float, found: Occurrence) -> str:
    return f"{found.id}@{int(at)}"


def _fallen_due(tx: Transaction) -> dict[str, tuple[float, Occurrence]]:
    """By key, the last reminder of each event and task in sight."""
    now = tx.now / 1000
    in_order = sorted(reminders(tx, now - LOOK_BACK, now), key=lambda pair: pair[0])
    last = {found.id: (at, found) for at, found in in_order}
    return {
        _key(at, found): (at, found)
        for at, found in last.values()
        if found.kind == "task" or tx.caller.may(AGENDA_READ)
    }


def _unrung(tx: Transaction) -> dict[str, tuple[float, Occurrence]]:
    rung = {key for (key,) in tx.db.rows("SELECT key FROM rings WHERE who = ?", OWNER)}
    return {key: pair for key, pair in _fallen_due(tx).items() if key not in rung}


def ringing(tx: Transaction) -> list[Reminder]:
    """What rings for the caller, or was missed. The owner's row says so until they have theirs."""
    rows = tx.db.rows(
        "SELECT key, at, state FROM rings WHERE state <> 'silent' "
        "AND (who = ? AND quiet_until = 0 "
        "OR who = ? AND key NOT IN (SELECT key FROM rings WHERE who = ?)) ORDER BY at, key",
        *(tx.caller.who, OWNER, tx.caller.who),
    )
    due = _fallen_due(tx) if rows else {}
    found = ((key, due[key][1], at, state) for key, at, state in rows if key in due)

    def shown(moment: Moment) -> Moment:
        zone = tx.caller.zone
        return moment.astimezone(zone) if zone and isinstance(moment, datetime) else moment

    return [
        Reminder(key, it.id, it.title, tx.local(at), shown(it.start), state == "missed")
        for key, it, at, state in found
    ]


class Schedule(Result):
    as_of: int
    """The revision from which `next_at` was worked out."""
    next_at: float
    is_due: bool


class GetReminderSchedule(Command[Schedule]):
    """Whether it is time to ring. Given the last answer, this costs almost nothing."""

    last: Schedule | None = None

    def apply(self, tx: Transaction) -> Schedule:
        now, revision = tx.now / 1000, latest_revision(tx)
        snooze_is_over = bool(tx.db.rows(f"SELECT 1 FROM rings WHERE {_WOKEN}", tx.now))
        if self.last and self.last.as_of == revision and now < self.last.next_at:
            return Schedule(revision, self.last.next_at, snooze_is_over)
        coming = (at for at, _ in reminders(tx, now, now + LOOK_AHEAD))
        next_at = now if _unrung(tx) else min(coming, default=now + LOOK_AHEAD)
        return Schedule(revision, next_at, snooze_is_over or next_at <= now)


class Rung(Result):
    reminders: list[Reminder]
    """Those that began to ring for the owner. No other server is given the same."""


class Ring(Write[Rung]):
    after_gap: bool
    """Nothing was watching just before, so what has fallen due was missed."""

    def apply(self, tx: Transaction) -> Rung:
        now, unrung = tx.now / 1000, _unrung(tx)
        before = {it.key for it in ringing(tx)}
        filed = _filed_at(tx) if any(it.at < now - DAY for _, it in unrung.values()) else {}
        for key, (at, found) in unrung.items():
            state = "missed" if self.after_gap or found.at < now - LATE else "ringing"
            if filed.get(found.id, 0) > found.at + DAY:  # as when an old calendar is imported
                state = "silent"
            tx.db.run("INSERT INTO rings VALUES (?, ?, ?, ?, 0)", key, OWNER, int(at * 1000), state)
        tx.db.run(
            f"UPDATE rings SET at = quiet_until, quiet_until = 0, state = ? WHERE {_WOKEN}",
            *("missed" if self.after_gap else "ringing", tx.now),
        )
        tx.db.run("DELETE FROM rings WHERE at < ?", tx.now - LOOK_BACK * 1000)
        return Rung([it for it in ringing(tx) if it.key not in before])


def _filed_at(tx: Transaction) -> dict[str, float]:
    """By id, when each recent event and task came into the book."""
    prefixes = {kind.table: kind.prefix for kind in (Event, Task)}
    rows = tx.db.rows(
        "SELECT kind, record_id, at FROM revisions JOIN changes ON revision = id "
        'WHERE at > ? AND "old" IS NULL AND kind IN (?, ?)',
        *(tx.now - LOOK_BACK * 1000, *prefixes),
    )
    return {f"{prefixes[kind]}{number}": at / 1000 for kind, number, at in rows}


def _quieten(tx: Transaction, key: str, until: int) -> Result:
    if key not in _fallen_due(tx):
        raise Refusal(Code.NOT_FOUND, "That reminder is over: its event or task has changed.")
    tx.db.run(
        "INSERT INTO rings VALUES (?, ?, ?, 'ringing', ?) "
        "ON CONFLICT (key, who) DO UPDATE SET quiet_until = excluded.quiet_until",
        *(key, tx.caller.who, tx.now, until),
    )
    return Result()


class Snooze(Write[Result]):
    access = ANYONE
    in_books_zone = True

    key: str
    minutes: float = 10

    def apply(self, tx: Transaction) -> Result:
        if not 0 < self.minutes <= LONGEST_SNOOZE:
            raise Refusal(Code.BAD_ARGUMENT, f"A snooze lasts up to {LONGEST_SNOOZE:,} minutes.")
        return _quieten(tx, self.key, tx.now + int(self.minutes * 60_000))


class Dismiss(Write[Result]):
    access = ANYONE
    in_books_zone = True

    key: str

    def apply(self, tx: Transaction) -> Result:
        return _quieten(tx, self.key, NEVER)


def reminders(tx: Transaction, low: float, high: float) -> Iterator[tuple[float, Occurrence]]:
    """The reminders of events and tasks that ring after `low` and by `high`, with their times."""
    found = due_tasks(tx, low, FOREVER)
    for event in events_between(tx, low, FOREVER, "(alarm_minutes_before >= 0 OR changed <> '{}')"):
        own = (it.get("alarm_minutes_before") for it in event.changed.values())
        lead = max(minutes or 0 for minutes in (event.alarm_minutes_before, *own)) * 60
        found += occurrences_of(event, low, high + lead, tx.zone)
    for each in found:
        minutes = each.alarm_minutes_before
        if minutes is not None and low < (rings := each.at - minutes * 60) <= high:
            yield rings, each
