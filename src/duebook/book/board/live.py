"""What an open board is told without asking."""

from duebook.book.agenda.calendars import CalendarInfo, all_calendars, describe_calendar
from duebook.book.agenda.reminders import Reminder, ringing
from duebook.book.auth.apps import AppInfo, describe_apps
from duebook.book.core.command import ANYONE, Command, Result
from duebook.book.core.tables import placeholders
from duebook.book.core.transaction import Transaction
from duebook.book.sharing.status import SyncStatus, sync_statuses
from duebook.book.tasks.queries.inbox import inbox_items
from duebook.common.caller import AGENDA_READ

_OWNER_BEFORE = (
    "(SELECT coalesce(earlier.project_id, 0) FROM changes AS earlier WHERE {} "
    "AND earlier.revision < changes.revision "
    "ORDER BY earlier.revision DESC, earlier.sequence DESC LIMIT 1)"
)
_SAME_LIST = (
    "earlier.task_id IS NULL AND earlier.kind = 'lists' AND earlier.record_id = changes.record_id"
)
_SAME_TASK = "earlier.task_id = changes.task_id AND earlier.kind <> 'links'"
OWNER_BEFORE_MOVE = f"""CASE
    WHEN changes.kind = 'tasks' AND changes."old" LIKE '%"list_id":%'
        THEN {_OWNER_BEFORE.format(_SAME_TASK)}
    WHEN changes.kind = 'lists' AND changes."old" LIKE '%"project_id":%'
        THEN {_OWNER_BEFORE.format(_SAME_LIST)}
    END"""
"""Where a moved task or list came from. A board must hear of one that leaves, to drop it."""


class LiveUpdate(Result):
    latest: int
    """The last revision that changed what the caller sees."""
    as_of: int
    """The last of all, so that the next look need not pass over the same ones again."""
    reminders: list[Reminder]
    apps: list[AppInfo]
    """Only for the owner, who answers them."""
    needs_you: int
    """The size of the inbox, which grows with no revision when a claim lapses."""
    shares: list[SyncStatus] = []
    calendars: list[CalendarInfo] = []


class GetLiveUpdate(Command[LiveUpdate]):
    access = ANYONE
    in_books_zone = True

    last: LiveUpdate | None = None

    def apply(self, tx: Transaction) -> LiveUpdate:
        seen, since = (self.last.latest, self.last.as_of) if self.last else (0, 0)
        where, values = tx.visible.granted_changes()
        if tx.caller.grant and self.last:
            owners = tx.visible.granted_owners()
            where = f"({where} OR {OWNER_BEFORE_MOVE} IN ({placeholders(owners)}))"
            values += owners
        latest = tx.db.value(
            f"SELECT revision FROM changes WHERE revision > ? AND {where} "
            "ORDER BY revision DESC LIMIT 1",
            *(since, *values),
        )
        apps = [] if tx.caller.grant else describe_apps(tx)
        needs_you = len(inbox_items(tx))
        as_of, shares = tx.latest_revision(), sync_statuses(tx)
        calendars = all_calendars(tx) if tx.caller.may(AGENDA_READ) else []
        described = [describe_calendar(tx, each) for each in calendars]
        return LiveUpdate(latest or seen, as_of, ringing(tx), apps, needs_you, shares, described)
