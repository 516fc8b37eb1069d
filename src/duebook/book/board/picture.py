"""A list's picture as the board draws it: filtered, and kept up to date."""

from msgspec import field, structs

from duebook.book.board.list_filter import ListFilter
from duebook.book.board.sections import seconds_to_next_start
from duebook.book.core.command import Command, needs
from duebook.book.core.transaction import Transaction
from duebook.book.tasks.queries.picture import Picture, picture_of
from duebook.book.tasks.state import States
from duebook.common.caller import TODO_READ


class LivePicture(Picture):
    seconds_to_next_start: float | None


class GetPicture(Command[LivePicture]):
    access = needs(TODO_READ)

    list_name: str = field(name="list")
    only: ListFilter = field(name="filter", default_factory=ListFilter)
    limit: int = 300
    link_limit: int = 1000

    def apply(self, tx: Transaction) -> LivePicture:
        task_list = tx.visible.require_list(self.list_name)
        only = self.only.condition(tx, States(tx), task_list.id)
        picture = picture_of(tx, task_list, only, self.limit, self.link_limit)
        return LivePicture(
            **structs.asdict(picture), seconds_to_next_start=seconds_to_next_start(tx)
        )
