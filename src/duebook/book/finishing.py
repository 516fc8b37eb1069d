"""What follows any command that writes: the invariants, the revision, news and notices."""

from duebook.book.auth import servers
from duebook.book.core import sessions
from duebook.book.core.command import Notice, Result
from duebook.book.core.records import Calendar, Event, Task
from duebook.book.core.transaction import Transaction, net_changes
from duebook.book.invariants.check import enforce_invariants
from duebook.book.invariants.split_steps import regrouping_notice
from duebook.book.tasks.changes.erase_checklists import erase_checklists
from duebook.book.tasks.news.recording import record_news

BEGAN_ANEW = (
    "This write began a new book in place of an earlier one. If that was not meant, "
    "`duebook backup list` has the earlier one's snapshots."
)


def finish_write(tx: Transaction, result: Result) -> None:
    enforce_invariants(tx)
    lost_items = erase_checklists(tx)
    if tx.change_count and tx.caller.session:
        sessions.ensure_session(tx)  # so that later agents are told apart from this one
    result.revision = tx.finish()
    if result.revision:
        record_news(tx, result.revision, lost_items)
    regrouping, server = regrouping_notice(tx), _server_notice(tx)
    notices = [result.notice, regrouping, server, _calendar_notice(tx)]
    if result.revision == 1 and tx.db.has_snapshots():
        notices.append(BEGAN_ANEW)
    result.notice = " ".join(filter(None, notices)) or None
    if regrouping:
        result.notices.append(Notice("REGROUPED"))
    if server:
        result.notices.append(Notice("SERVER_NEEDED"))


def _calendar_notice(tx: Transaction) -> str | None:
    """An agent calls through a server, but a person's command may be all that runs."""
    if tx.caller.agent or tx.is_refresh or any(saved.kind is Calendar for saved in tx.saved):
        return None
    events = (each for pair in net_changes(tx.saved, Event) for each in pair if each)
    is_waiting = any(event.calendar_id for event in events) and not servers.running(tx)
    return servers.NEEDED_BY_CALENDAR if is_waiting else None


def _server_notice(tx: Transaction) -> str | None:
    """A reminder that was just set rings only if a server runs."""
    pairs = (pair for saved in tx.saved if saved.kind in (Task, Event) for pair in saved.pairs)
    sets_reminder = any(
        new and new.alarm_minutes_before not in (None, old and old.alarm_minutes_before)
        for old, new in pairs
    )
    if not sets_reminder or servers.running(tx):
        return None
    return servers.NEEDED.format("The person" if tx.caller.agent else "You")
