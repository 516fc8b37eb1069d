"""What an open board is told without asking."""

from duebook.book.agenda.reminders import Reminder, ringing
from duebook.book.auth.apps import AppInfo, describe_apps
from duebook.book.core.command import ANYONE, Command, Result
from duebook.book.core.transaction import Transaction


class LiveUpdate(Result):
    latest: int
    """The last revision that the caller may see."""
    as_of: int
    """The last of all, so that the next look need not pass over the same ones again."""
    reminders: list[Reminder]
    apps: list[AppInfo]
    """Only for the owner, who answers them."""


class GetLiveUpdate(Command[LiveUpdate]):
    access = ANYONE
    in_books_zone = True

    last: LiveUpdate | None = None

    def apply(self, tx: Transaction) -> LiveUpdate:
        seen, since = (self.last.latest, self.last.as_of) if self.last else (0, 0)
        where, values = tx.visible.granted_changes()
        latest = tx.db.value(
            f"SELECT revision FROM changes WHERE revision > ? AND {where} "
            "ORDER BY revision DESC LIMIT 1",
            *(since, *values),
        )
        apps = [] if tx.caller.grant else describe_apps(tx)
        return LiveUpdate(latest or seen, tx.latest_revision(), ringing(tx), apps)
