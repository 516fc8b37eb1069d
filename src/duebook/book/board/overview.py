"""What the board's frame needs: the lists, the time and the language."""

from datetime import datetime

from duebook.book.board.today import today_ids
from duebook.book.core.command import ANYONE, Command, Result, needs
from duebook.book.core.list_names import BUILTIN
from duebook.book.core.transaction import Transaction
from duebook.book.tasks.lists import ListInfo, describe_lists
from duebook.common.caller import TODO_READ


class Overview(Result):
    lists: list[ListInfo]
    today_count: int
    latest_list: str | None
    """The list with open tasks that was last written to."""


class GetOverview(Command[Overview]):
    access = needs(TODO_READ)

    language: str | None = None
    """For the names of the built-in lists, in place of the book's own."""

    def apply(self, tx: Transaction) -> Overview:
        if self.language in BUILTIN["wip"]:
            tx.visible.language = self.language
        busy = [each for each in tx.visible.lists.values() if each.open_count]
        latest = max(busy, key=lambda each: each.touched_at, default=None)
        return Overview(describe_lists(tx), len(today_ids(tx)), latest and latest.public_id)


class Locale(Result):
    now: datetime
    language: str
    who: str


class GetLocale(Command[Locale]):
    """The time and language of the book, which a browser may not share, and who is asking."""

    access = ANYONE

    def apply(self, tx: Transaction) -> Locale:
        return Locale(tx.local(tx.now), tx.visible.language, tx.caller.who)
