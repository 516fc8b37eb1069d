"""A shared task keeps its number in every book where that number was never used."""

from collections.abc import Sequence

from msgspec import structs

from duebook.book.core.record_store import USED_NUMBERS
from duebook.book.core.records import Task
from duebook.book.core.tables import rows_among
from duebook.book.core.transaction import Transaction

LARGEST_KEPT = 10**6
"""This book's later tasks are numbered from the largest that it keeps, so a branch must not be
able to use the numbers up."""
LARGEST_SHOWN = 10**9 - 1


def number_of(task: Task) -> int:
    """Its number where it was filed."""
    return task.filed_as or task.id


def numbered(task: Task, number: int | None) -> Task:
    """The task, knowing its number on the branch. What can be no task's number is ignored."""
    if number is None or not 0 < number <= LARGEST_SHOWN or number == number_of(task):
        return task
    return structs.replace(task, filed_as=None if number == task.id else number)


def ids_for(tx: Transaction, numbers: Sequence[int | None]) -> list[int]:
    """The ids of new tasks that have these numbers elsewhere. Of two alike, the first keeps it.

    Those that get a new number come after all the others, so that they displace none of them.
    """
    floor = tx.db.value("SELECT value FROM counters WHERE name = ?", USED_NUMBERS) or 0
    free = {number for number in numbers if number and floor < number <= LARGEST_KEPT}
    last = tx.last_id(Task)
    # The history has a row for every task that there has been, even one deleted permanently.
    in_history = "SELECT DISTINCT task_id FROM changes WHERE task_id IN ({})"
    for query in ("SELECT id FROM tasks WHERE id IN ({})", in_history):
        in_doubt = [number for number in free if number <= last]
        free -= {number for (number,) in rows_among(tx.db, query, in_doubt)}
    tx.skip_ids(Task, max(free, default=0))
    ids: list[int] = []
    for number in numbers:
        ids.append(number if number in free else tx.new_id(Task))
        free.discard(ids[-1])
    return ids
