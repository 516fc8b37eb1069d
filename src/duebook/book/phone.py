"""What the person's phone has yet to be sent: reminders, questions and work to review.

Each has a sequence id, by which a later message replaces or cancels it. The id comes from the
record's uid, so that books which share a topic and a task do not ring twice.
"""

from hashlib import sha256

from msgspec import Struct

from duebook.book.agenda.reminders import Reminder, coming_reminders
from duebook.book.core.command import Command, Result, Write
from duebook.book.core.jobs import JobStatus, job_status
from duebook.book.core.records import Event, Task
from duebook.book.core.transaction import Transaction
from duebook.book.tasks.queries.inbox import Inbox, describe_in_order, items_to_announce

HORIZON = 71 * 3600
"""In seconds. ntfy holds a message for three days at most."""
MOST_SCHEDULED = 50
"""ntfy.sh takes 250 messages a day."""
UNCONFIRMED = ""


class Push(Struct, frozen=True):
    sequence: str
    at: int
    """When it is to ring."""
    digest: str


def digest_of(*parts: object) -> str:
    return sha256(repr(parts).encode()).hexdigest()[:32]


def phone_job_key(topic: str) -> str:
    return f"phone {topic}"


class Unsent(Result):
    now: int
    inbox: Inbox
    inbox_pushes: list[Push]
    """One for each new item, also for those that `inbox` only counts."""
    reminders: list[tuple[Push, Reminder]]
    cancelled: list[str]
    over: list[str]
    """Those that need no longer be remembered."""
    status: JobStatus | None

    @property
    def has_work(self) -> bool:
        return bool(self.inbox_pushes or self.reminders or self.cancelled)


class GetUnsent(Command[Unsent]):
    in_books_zone = True

    topic: str
    """A digest of its address."""
    inbox_limit: int

    def apply(self, tx: Transaction) -> Unsent:
        rows = tx.db.rows("SELECT sequence, at, digest FROM pushed WHERE topic = ?", self.topic)
        sent = {row[0]: Push(*row) for row in rows}
        waiting = {
            Push(digest_of(item.key), 0, "sent"): item.task_id
            for item in items_to_announce(tx)
            if item.reason != "lapsed"
        }
        new = [push for push in waiting if sent.get(push.sequence) != push]
        shown = describe_in_order(tx, [waiting[push] for push in new[: self.inbox_limit]])
        reminders = _reminders(tx)
        wanted = {push.sequence for push in (*waiting, *reminders)}
        unwanted = [push for push in sent.values() if push.sequence not in wanted]
        return Unsent(
            now=tx.now,
            inbox=Inbox(shown, len(new)),
            inbox_pushes=new,
            reminders=[
                (push, reminder)
                for push, reminder in reminders.items()
                if _is_news(push, sent.get(push.sequence), tx.now)
            ],
            cancelled=[push.sequence for push in unwanted if push.at > tx.now],
            over=[push.sequence for push in unwanted if push.at <= tx.now],
            status=job_status(tx, phone_job_key(self.topic)),
        )


def _reminders(tx: Transaction) -> dict[Push, Reminder]:
    coming = coming_reminders(tx, HORIZON, MOST_SCHEDULED)
    uids: dict[str, str] = {}
    for kind in (Task, Event):
        numbers = {int(each.id[1:]) for _, each in coming if each.id[0] == kind.prefix}
        uids |= {record.public_id: record.uid for record in tx.among(kind, numbers)}
    found: dict[Push, Reminder] = {}
    for at, each in coming:
        sequence = digest_of(uids[each.id], each.occurrence and each.occurrence.timestamp())
        push = Push(sequence, at, digest_of(each.title, each.at))
        found[push] = Reminder(sequence, each.id, each.title, tx.local(at), each.start, False)
    return found


def _is_news(push: Push, sent: Push | None, now: int) -> bool:
    """One that has rung does not ring again for a new title."""
    has_rung = sent and sent.digest != UNCONFIRMED and sent.at == push.at <= now
    return push != sent and not has_rung


class RecordPushes(Write[Result]):
    topic: str
    pushes: list[Push] = []
    confirmed: bool = True
    """False just before sending: if the reply is lost, they can still be cancelled."""
    forget: list[str] = []

    def apply(self, tx: Transaction) -> Result:
        sequences = [*self.forget, *(push.sequence for push in self.pushes)]
        tx.db.run_many(
            "DELETE FROM pushed WHERE topic = ? AND sequence = ?",
            [(self.topic, sequence) for sequence in sequences],
        )
        rows = [
            (self.topic, push.sequence, push.at, push.digest if self.confirmed else UNCONFIRMED)
            for push in self.pushes
        ]
        tx.db.insert_rows("pushed", ["topic", "sequence", "at", "digest"], rows)
        return Result()
