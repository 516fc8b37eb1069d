"""What the board's frame needs: the lists, the time and the language."""

from datetime import datetime

from duebook.book.agenda.read import events_between, first_occurrence, window_of
from duebook.book.board.today import today_ids
from duebook.book.core.command import ANYONE, Command, Result, needs
from duebook.book.core.list_names import BUILTIN
from duebook.book.core.records import Decision
from duebook.book.core.transaction import Transaction
from duebook.book.tasks.list_info import ListInfo, describe_lists
from duebook.book.tasks.queries.inbox import inbox_items
from duebook.common.caller import AGENDA_READ, SCOPES, TODO_READ


class Overview(Result):
    lists: list[ListInfo]
    today_count: int
    latest_list: str | None
    """The list with open tasks that was last written to."""
    has_events_today: bool
    needs_you: int
    """How many items the inbox has, in all projects."""
    with_decisions: list[str | None]
    """The projects that have decisions. None stands for the person's own lists."""


class GetOverview(Command[Overview]):
    access = needs(TODO_READ)

    language: str | None = None
    """For the names of the built-in lists, in place of the book's own."""

    def apply(self, tx: Transaction) -> Overview:
        if self.language in BUILTIN["wip"]:
            tx.visible.language = self.language
        busy = [each for each in tx.visible.lists.values() if each.open_count]
        latest = max(busy, key=lambda each: each.touched_at, default=None)
        return Overview(
            describe_lists(tx),
            len(today_ids(tx)),
            latest and latest.public_id,
            _has_events_today(tx),
            len(inbox_items(tx)),
            _projects_with_decisions(tx),
        )


def _projects_with_decisions(tx: Transaction) -> list[str | None]:
    one_of_each = tx.find(Decision, "id IN (SELECT min(id) FROM decisions GROUP BY project_id)")
    visible = tx.visible
    return [visible.project_name(each.project_id) for each in one_of_each if visible.shows(each)]


def _has_events_today(tx: Transaction) -> bool:
    today = tx.local(tx.now).date()
    window = window_of(tx, today, today)
    is_shown = "coalesce(calendar_id, 0) NOT IN (SELECT id FROM calendars WHERE hidden)"
    events = events_between(tx, *window, is_shown) if tx.caller.may(AGENDA_READ) else []
    return any(first_occurrence(tx, event, *window) for event in events)


class Locale(Result):
    now: datetime
    language: str
    who: str
    scopes: list[str]
    is_owner: bool
    """Some things, such as importing and allowing apps, no scope allows."""


class GetLocale(Command[Locale]):
    """The time and language of the book, which a browser may not share, and who is asking."""

    access = ANYONE

    def apply(self, tx: Transaction) -> Locale:
        caller = tx.caller
        scopes = [scope for scope in SCOPES if caller.may(scope)]
        return Locale(
            tx.local(tx.now), tx.visible.language, caller.who, scopes, caller.grant is None
        )
