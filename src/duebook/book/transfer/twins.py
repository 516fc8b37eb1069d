"""Finding the tasks from which this book wrote an export that has no uids."""

from collections import defaultdict, deque
from collections.abc import Callable, Hashable
from functools import cached_property

from msgspec import json

from duebook.book.core.differences import with_values
from duebook.book.core.records import Task
from duebook.book.core.transaction import Transaction
from duebook.book.transfer.drafts import Draft
from duebook.book.transfer.imported_links import Outline
from duebook.book.transfer.own_lines import day_of, day_of_moment, without_tags
from duebook.book.transfer.task_index import TaskIndex


class Twins:
    """Each way gives, by place, a task for those of the `new` entries that have one."""

    def __init__(
        self,
        tx: Transaction,
        outline: Outline,
        drafts: dict[int, Draft],
        new: list[int],
        known: dict[int, Task],
    ) -> None:
        self._tx = tx
        self._outline = outline
        self._drafts = drafts
        self._new = new
        self._known = known
        self._taken = {task.id for task in known.values()}

    def in_their_lists(self, index: TaskIndex) -> dict[int, Task]:
        """With the same words in the same list, step and family."""
        entries, parents = self._outline.entries, self._outline.parents
        names = {entries[place].list_name for place in self._new}
        list_ids = {name: index.list_id_of(name) for name in names}
        where = "list_id = ? ORDER BY archived, position"
        present = {*filter(None, list_ids.values())}
        tasks = [task for list_id in present for task in self._tx.find(Task, where, list_id)]

        def key(place: int, parent_id: int | None) -> Hashable:
            draft = self._drafts[place].task
            return list_ids[entries[place].list_name], draft.group, parent_id, draft.text

        def key_of(task: Task) -> Hashable:
            return task.list_id, task.group, task.parent, task.text

        heads = {place: key(place, None) for place in self._new if parents.get(place) is None}
        twins = self._paired(heads, tasks, key_of)
        found = self._known | twins
        subtasks = {
            place: key(place, found[parents[place]].id)
            for place in self._new
            if parents.get(place) in found
        }
        return twins | self._paired(subtasks, tasks, key_of)

    def filed_that_day(self) -> dict[int, Task]:
        """With the same words, for a todo.txt. Its `x` before a date makes that a `done_at`."""
        tx, entries = self._tx, self._outline.entries
        keys: dict[int, Hashable] = {
            place: (without_tags(entries[place].text), day)
            for place in self._new
            if (day := entries[place].created_at or entries[place].done_at)
        }
        wanted = set(keys.values())
        rows = tx.db.rows("SELECT id, text, created_at FROM tasks") if keys else []
        ids = [each for each, text, at in rows if (without_tags(text), day_of(tx, at)) in wanted]
        here = tx.visible.lists
        tasks = sorted(
            tx.among(Task, ids),
            key=lambda task: (task.list_id not in here, task.archived, task.list_id, task.position),
        )
        return self._paired(
            keys, tasks, lambda task: (without_tags(task.text), day_of(tx, task.created_at))
        )

    def _paired(
        self, keys: dict[int, Hashable], tasks: list[Task], key_of: Callable[[Task], Hashable]
    ) -> dict[int, Task]:
        """With tasks as they are, or else as they were."""
        if not keys:
            return {}
        twins = self._in_order(keys, [(key_of(task), task) for task in tasks])
        if rest := {place: key for place, key in keys.items() if place not in twins}:
            twins |= self._in_order(rest, [(key_of(was), task) for was, task in self._former])
        return twins

    def _in_order(
        self, keys: dict[int, Hashable], tasks: list[tuple[Hashable, Task]]
    ) -> dict[int, Task]:
        """First those with the same date, which tells the turns of a repeat apart."""
        twins: dict[int, Task] = {}
        for by_date in (True, False):
            free: defaultdict[Hashable, deque[Task]] = defaultdict(deque)
            for key, task in tasks:
                free[key, by_date and self._date(task)].append(task)
            for place, key in keys.items():
                draft = self._drafts[place].task
                is_past_turn = draft.done and draft.recurrence and not by_date
                same = free.get((key, by_date and self._date(draft)))
                while same and place not in twins and not is_past_turn:
                    if (task := same.popleft()).id not in self._taken:
                        twins[place] = task
                        self._taken.add(task.id)
        return twins

    def _date(self, task: Task) -> str:
        return day_of_moment(self._tx, task.due or task.start)

    @cached_property
    def _former(self) -> list[tuple[Task, Task]]:
        """Each task that was reworded or moved, as it was before that and as it is."""
        names = ("text", "group", "list_id", "parent")
        moves = " OR ".join('"old" LIKE ?' for _ in names)
        rows = self._tx.db.rows(
            f'SELECT task_id, "old" FROM changes WHERE kind = ? AND "new" IS NOT NULL '
            f"AND ({moves}) ORDER BY revision DESC, sequence DESC",
            *(Task.table, *(f'%"{name}":%' for name in names)),
        )
        tasks = {task.id: task for task in self._tx.among(Task, {row[0] for row in rows})}
        states, former = dict(tasks), list[tuple[Task, Task]]()
        for task_id, old in rows:
            if task_id in tasks:
                states[task_id] = with_values(states[task_id], json.decode(old))
                former.append((states[task_id], tasks[task_id]))
        return former
