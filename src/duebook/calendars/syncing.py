"""One sync of one calendar: send our changes, and take in its own and what it made of ours."""

from msgspec import Struct

from duebook.book.agenda.calendars import not_in_sync
from duebook.book.book import Book
from duebook.book.calendars.exchange_in import TakeIn
from duebook.book.calendars.exchange_items import GetKnown, Reconnect
from duebook.book.calendars.exchange_out import Outgoing, PrepareSending, RecordSending
from duebook.book.core.calendar_items import UNSURE
from duebook.book.core.records import Calendar
from duebook.calendars.accounts import Account, read_account
from duebook.calendars.caldav import Collection
from duebook.calendars.discovery import discover
from duebook.calendars.feed import Feed
from duebook.common.caller import Caller
from duebook.common.errors import Code, Refusal
from duebook.common.text import plural, quote
from duebook.formats.ical_editing import edited_text
from duebook.network import Connection, read_address
from duebook.settings import Settings

ROUND_LIMIT = 300
TRIES = 3
"""For one event that the server keeps changing, or keeps refusing as changed."""
OUT_OF_DATE = (404, 409, 412)


class Tally(Struct, kw_only=True):
    added: int = 0
    updated: int = 0
    removed: int = 0
    sent: int = 0
    notes: list[str] = []
    """Conflicts, and events that could not be read."""


def sync_calendar(
    book: Book, settings: Settings, calendar: Calendar, tally: Tally, *, confirmed: bool = False
) -> None:
    """Call it in the calendar's turn. `tally` holds what was done, also after a refusal."""
    try:
        account = read_account(settings, calendar.uid)
        if account is None:
            raise Refusal(
                Code.BAD_SETTING,
                "Its address is not on this machine. Add it again under the same name.",
            )
        _Sync(book, calendar, tally, confirmed).run(account)
    except Refusal as refusal:
        message = not_in_sync(calendar, str(refusal), partly="is_partial" in refusal.details)
        raise Refusal(refusal.code, message, **refusal.details) from None


class _Sync:
    def __init__(self, book: Book, calendar: Calendar, tally: Tally, confirmed: bool) -> None:
        self._book = book
        self._calendar = calendar
        self._tally = tally
        self._confirmed = confirmed
        self._caller = Caller(client=f"calendar {calendar.name}", who="sync")
        self._tries: dict[str, int] = {}
        self._refused: dict[str, str] = {}
        """By name, the events that the server does not take, in words."""
        self._is_denied = False

    def run(self, account: Account) -> None:
        url = read_address(account.url)
        with Connection(url, account.login) as connection:
            if self._calendar.kind == "feed":
                self._take_in(Feed(connection, url))
            else:
                self._exchange(collection := Collection(connection, url))
                if self._is_denied and discover(connection, url, "").read_only:
                    raise self._become_read_only(collection)
        if self._refused:
            first, *others = self._refused.values()
            more = f" and {plural(len(others), 'other event')}" if others else ""
            raise Refusal(
                Code.NO_REPLY,
                f"Its server does not take the change to {first}{more}. All else is in sync. "
                "Check that you may write there, or undo the change.",
                is_partial=True,
            )

    def _become_read_only(self, collection: Collection) -> Refusal:
        calendar = self._calendar
        self._book.run(Reconnect(calendar.id, calendar.host, read_only=True), self._caller)
        self._take_in(collection)
        return Refusal(
            Code.READ_ONLY,
            "You may now only read it, so the events that were added or changed here stay in "
            "duebook alone. When you may write there again, add it again under the same name.",
            is_partial=True,
            name=calendar.name,
        )

    def _exchange(self, collection: Collection) -> None:
        """Writes are conditional, so they can go first, and one listing serves both directions."""
        for round_number in range(ROUND_LIMIT):
            command = PrepareSending(self._calendar.id, set(self._refused), self._confirmed)
            prepared = self._book.run(command, self._caller)
            if prepared.outgoing:
                self._send(collection, prepared.outgoing)
            elif round_number and prepared.withheld:
                raise self._unconfirmed(prepared.withheld, "on its server that were removed here")
            elif round_number:
                break
            self._take_in(collection)

    def _take_in(self, source: Feed | Collection) -> None:
        known = self._book.run(GetKnown(self._calendar.id), self._caller)
        fetched, token = source.changes(known)
        if not fetched and token == known.token:
            return
        command = TakeIn(self._calendar.id, fetched, token, self._confirmed)
        try:
            taken = self._book.run(command, self._caller)
        except Refusal as refusal:
            if refusal.code == Code.REMOVES_MANY:
                raise self._unconfirmed(refusal, "here that its server no longer has") from None
            raise
        self._tally.added += taken.added
        self._tally.updated += taken.updated
        self._tally.removed += taken.removed
        self._tally.notes += [note for note in taken.notes if note not in self._tally.notes]

    def _unconfirmed(self, refusal: Refusal, which: str) -> Refusal:
        return Refusal(
            refusal.code,
            f"It would delete {refusal.details['count']:,} events {which}, which is over a third "
            f"of them. If that is meant, run `duebook calendars sync "
            f"{quote(self._calendar.name)} --yes`; if not, put them back.",
            **refusal.details,
        )

    def _send(self, collection: Collection, outgoing: list[Outgoing]) -> None:
        # Those that a failure leaves untried are as they were.
        record = RecordSending(self._calendar.id, {}, {e.item.name: e.item.etag for e in outgoing})
        try:
            for each in outgoing:
                item, event = each.item, each.event
                text = edited_text(item.text, each.was, event, item.uid) if event else ""
                del record.refused[item.name]
                status = collection.write(item.name, item.etag, text)
                if status is None:
                    record.written[item.name] = text
                    self._tally.sent += 1
                    continue
                if status < 500:  # after a server's own error it may have been stored all the same
                    record.refused[item.name] = UNSURE if status in OUT_OF_DATE else item.etag
                self._is_denied |= status == 403
                tries = self._tries[item.name] = self._tries.get(item.name, 0) + 1
                if status not in OUT_OF_DATE or tries == TRIES:
                    self._refused[item.name] = f"e{item.event_id} ({status})"
        finally:
            self._book.run(record, self._caller)
