"""The start of a shared project's plan, for the README of its branch."""

from typing import TYPE_CHECKING

from msgspec import Struct

from duebook.book.core.list_names import BUILTIN
from duebook.book.core.records import OPEN, Task

if TYPE_CHECKING:
    from duebook.book.sharing.holdings import Holdings

LISTS_SHOWN, TASKS_SHOWN = 20, 100


class ListOverview(Struct):
    name: str
    open: int
    done: int
    tasks: list[Task]
    """The first that are open."""


class Overview(Struct):
    lists: list[ListOverview]
    other_lists: int
    decisions: list[str]
    """The newest first."""


def overview_of(holdings: "Holdings") -> Overview:
    """Lists with open tasks come first, and share the room."""
    tx, paths = holdings.tx, holdings.paths
    named = [
        (BUILTIN[each.builtin]["en"] if each.builtin else each.name, each)
        for each in holdings.lists().values()
        if each.open_count or each.done_count
    ]
    named.sort(key=lambda pair: (not pair[1].open_count, pair[0]))
    first = f"list_id = ? AND {OPEN} ORDER BY position LIMIT {TASKS_SHOWN}"
    lists = [
        ListOverview(
            name,
            each.open_count,
            each.done_count,
            [*map(paths.in_task, tx.find(Task, first, each.id))],
        )
        for name, each in named[:LISTS_SHOWN]
    ]
    decisions = sorted(holdings.decisions(), key=lambda each: (each.at, each.text), reverse=True)
    return Overview(
        lists, len(named) - len(lists), [paths.in_text(each.text) for each in decisions]
    )
