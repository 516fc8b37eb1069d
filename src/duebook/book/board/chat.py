"""What only the page in a chat asks."""

from msgspec import field

from duebook.book.core.command import Command, Result, check_size, needs
from duebook.book.core.transaction import Transaction
from duebook.book.history.log import ListRevisions, RevisionInfo
from duebook.book.tasks.list_info import ListInfo, describe_lists
from duebook.book.tasks.queries.inbox import inbox_items
from duebook.common.caller import TODO_READ

INBOX = "inbox"
CHANGES_TOLD = 10


class View(Result):
    shown: ListInfo | None
    """None for the inbox."""
    needs_you: int


class GetView(Command[View]):
    access = needs(TODO_READ)

    list_name: str | None = field(name="list", default=None)

    def apply(self, tx: Transaction) -> View:
        name, needs_you = self.list_name, len(inbox_items(tx))
        if not name or (name.lower() == INBOX and not tx.visible.find_list(name)):
            return View(None, needs_you)
        key = tx.visible.require_list(name).public_id
        return View(next(each for each in describe_lists(tx) if each.key == key), needs_you)


class Pulse(Result):
    latest: int
    needs_you: int
    """It grows with no revision when a claim lapses."""


class GetPulse(Command[Pulse]):
    """Enough to tell whether the page has to ask again. A chat has no live updates."""

    access = needs(TODO_READ)

    def apply(self, tx: Transaction) -> Pulse:
        return Pulse(tx.latest_revision(), len(inbox_items(tx)))


class OwnRevisions(Result):
    revisions: list[RevisionInfo]


class GetOwnRevisions(Command[OwnRevisions]):
    """Those of some revisions that this person wrote and may still read, as the log has them."""

    access = needs(TODO_READ)

    numbers: list[int]

    def apply(self, tx: Transaction) -> OwnRevisions:
        check_size(self.numbers, "revisions")
        logs = (
            ListRevisions(since=number - 1, before=number + 1, changes=CHANGES_TOLD).apply(tx)
            for number in self.numbers
        )
        by_people = (each for log in logs for each in log.revisions if not each.agent)
        return OwnRevisions([each for each in by_people if each.who == tx.caller.who])
