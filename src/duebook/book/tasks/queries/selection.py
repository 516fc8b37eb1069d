"""The tasks that a listing's filters let through, in the order in which they are shown."""

from collections.abc import Collection, Iterator
from itertools import groupby
from operator import itemgetter
from typing import Literal

from duebook.book.core.records import OPEN, TaskList
from duebook.book.core.tables import placeholders, rows_among
from duebook.book.core.transaction import Transaction
from duebook.book.tasks.filters import Narrowing
from duebook.book.tasks.state import Sql, State, States, joined

FIRST_READ = 256

Status = Literal["open", "unarchived", "archived", "any"]
CONDITIONS: dict[Status, str] = {
    "open": OPEN,
    "unarchived": "NOT archived",
    "archived": "archived",
    "any": "TRUE",
}
_NOT_IN_ARCHIVE = "id NOT IN (SELECT id FROM tasks WHERE list_id = ? AND archived)"
"""Indexes answer this, where `NOT archived` reads each task."""


def count_in(task_list: TaskList, status: Status) -> int:
    still_open, archived = task_list.open_count, task_list.archived_count
    unarchived = still_open + task_list.done_count
    counts = {"open": still_open, "unarchived": unarchived, "archived": archived}
    return counts.get(status, unarchived + archived)


class Selection:
    """It gives ids, and reads only about as far as they are asked for."""

    def __init__(
        self,
        tx: Transaction,
        lists: list[TaskList],
        status: Status,
        state: State | None,
        only: Narrowing,
    ) -> None:
        counts = {each.id: count for each in lists if (count := count_in(each, status))}
        self.most = sum(counts.values())
        """How many it would have with no state and no narrowing."""
        self._db, self._states = tx.db, States(tx)
        self._rank = {list_id: place for place, list_id in enumerate(counts)}
        self._only = only
        self._status: Status = status
        self._state: State | None = state
        self._condition = joined(" AND ", [Sql(CONDITIONS[status]), only.condition])

    def in_any_list(self) -> Sql:
        """A condition that all of them meet. It leaves out the state, which depends on the list."""
        # `+ 0` keeps the database off the lists' indexes.
        list_id = "list_id + 0" if self._only.is_short_list else "list_id"
        in_lists = Sql(f"{list_id} IN ({placeholders(self._rank)})", tuple(self._rank))
        return joined(" AND ", [in_lists, self._condition])

    def __iter__(self) -> Iterator[int]:
        if self._only.is_short_list:
            where, values = self.in_any_list()
            query = f"SELECT list_id, position, id FROM tasks WHERE {where}"
            yield from self._in_order(self._db.rows(query, *values))
            return
        for list_id in self._rank:
            yield from self._walk(list_id)

    def among(self, task_ids: Collection[int]) -> Iterator[int]:
        """Those of a few tasks that it has, without a walk through the lists."""
        where, values = self._condition
        query = f"SELECT list_id, position, id FROM tasks WHERE {where} AND id IN ({{}})"
        rows = rows_among(self._db, query, sorted(task_ids), *values)
        return self._in_order([row for row in rows if row[0] in self._rank])

    def _walk(self, list_id: int) -> Iterator[int]:
        if self._state:
            place = self._states.where(self._state, list_id)
        elif self._status == "unarchived":
            place = Sql(f"list_id = ? AND {_NOT_IN_ARCHIVE}", (list_id, list_id))
        else:
            place = Sql(f"list_id = ? AND {CONDITIONS[self._status]}", (list_id,))
        where, values = joined(" AND ", [place, self._only.condition])
        query = f"SELECT id FROM tasks WHERE {where} ORDER BY position LIMIT ? OFFSET ?"
        skip, wanted = 0, FIRST_READ
        while True:
            rows = self._db.rows(query, *values, wanted, skip)
            yield from map(itemgetter(0), rows)
            if len(rows) < wanted:
                return
            skip, wanted = skip + wanted, wanted * 4

    def _in_order(self, rows: list[tuple[int, str, int]]) -> Iterator[int]:
        """From each task's list, position and id. Those in another state are left out."""
        rows.sort(key=lambda row: (self._rank[row[0]], row[1]))
        for list_id, in_list in groupby(rows, itemgetter(0)):
            ids = [row[2] for row in in_list]
            if self._state:
                where, values = self._states.where(self._state, list_id, walk_list=False)
                query = f"SELECT id FROM tasks WHERE {where} AND id IN ({{}})"
                in_state = {task_id for (task_id,) in rows_among(self._db, query, ids, *values)}
                ids = [task_id for task_id in ids if task_id in in_state]
            yield from ids
