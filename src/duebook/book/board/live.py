"""What an open board is told without asking."""

from duebook.book.agenda.reminders import Reminder, ringing
from duebook.book.auth.access import readable_changes
from duebook.book.auth.apps import ShownApp, show_apps
from duebook.book.core.command import Command, Result
from duebook.book.core.transaction import Work
from duebook.book.history.log import latest_revision


class Pulse(Result):
    latest: int
    """The last revision that the caller may see."""
    as_of: int
    """The last of all, so that the next look need not pass over the same ones again."""
    reminders: list[Reminder]
    apps: list[ShownApp]
    """Only for the owner, who answers them."""


class ReadPulse(Command[Pulse]):
    in_books_zone = True

    last: Pulse | None = None

    def apply(self, work: Work) -> Pulse:
        seen, since = (self.last.latest, self.last.as_of) if self.last else (0, 0)
        where, values = readable_changes(work)
        latest = work.db.value(
            f"SELECT revision FROM changes WHERE revision > ? AND {where} "
            "ORDER BY revision DESC LIMIT 1",
            *(since, *values),
        )
        apps = [] if work.caller.grant else show_apps(work)
        return Pulse(latest or seen, latest_revision(work), ringing(work), apps)
