"""What an open board is told without asking."""

from duebook.book.access import readable_changes
from duebook.book.apps import ShownApp, show_apps
from duebook.book.command import Command, Result
from duebook.book.reminders import Reminder, ringing
from duebook.book.work import Work


class Pulse(Result):
    latest: int
    """The last revision that the caller may see."""
    reminders: list[Reminder]
    apps: list[ShownApp]
    """Only for the owner, who answers them."""


class ReadPulse(Command[Pulse]):
    since: int = 0

    def apply(self, work: Work) -> Pulse:
        where, values = readable_changes(work)
        latest = work.db.value(
            f"SELECT revision FROM changes WHERE revision > ? AND {where} "
            "ORDER BY revision DESC LIMIT 1",
            *(self.since, *values),
        )
        apps = [] if work.caller.grant else show_apps(work)
        return Pulse(latest or self.since, ringing(work), apps)
