"""Finding the tasks from which this book wrote an export that has no uids."""

from collections import defaultdict, deque
from collections.abc import Container, Hashable

from duebook.book.core.records import Task
from duebook.book.core.transaction import Transaction
from duebook.book.tasks.fields import show_moment
from duebook.book.transfer.drafts import Draft
from duebook.book.transfer.imported_links import Outline
from duebook.book.transfer.own_lines import day_of, without_tags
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
        self._taken: Container[int] = {task.id for task in known.values()}

    def in_their_lists(self, index: TaskIndex) -> dict[int, Task]:
        """With the same words in the same list, step and family."""
        entries, parents = self._outline.entries, self._outline.parents
        tasks: list[tuple[Hashable, Task]] = [
            ((name, task.group, task.parent, task.text), task)
            for name in {entries[place].list_name for place in self._new}
            for task in index.in_list(name)
        ]

        def key(place: int, parent_id: int | None) -> Hashable:
            draft = self._drafts[place].task
            return entries[place].list_name, draft.group, parent_id, draft.text

        heads = {place: key(place, None) for place in self._new if parents.get(place) is None}
        twins = self._paired(heads, tasks)
        found = self._known | twins
        subtasks = {
            place: key(place, found[parents[place]].id)
            for place in self._new
            if parents.get(place) in found
        }
        return twins | self._paired(subtasks, tasks)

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
        by_id = {
            task_id: key
            for task_id, text, at in rows
            if (key := (without_tags(text), day_of(tx, at))) in wanted
        }
        here = tx.visible.lists
        tasks = sorted(
            tx.among(Task, by_id),
            key=lambda task: (task.list_id not in here, task.archived, task.list_id, task.position),
        )
        return self._paired(keys, [(by_id[task.id], task) for task in tasks])

    def _paired(
        self, keys: dict[int, Hashable], tasks: list[tuple[Hashable, Task]]
    ) -> dict[int, Task]:
        """In order, but first those with the same date, which tells the turns of a repeat apart."""
        twins: dict[int, Task] = {}
        for by_date in (True, False):
            paired = {task.id for task in twins.values()}
            free: defaultdict[Hashable, deque[Task]] = defaultdict(deque)
            for key, task in tasks:
                if task.id not in paired and task.id not in self._taken:
                    free[key, by_date and self._date(task)].append(task)
            for place, key in keys.items():
                draft = self._drafts[place].task
                is_past_turn = draft.done and draft.recurrence and not by_date
                same = free.get((key, by_date and self._date(draft)))
                if same and place not in twins and not is_past_turn:
                    twins[place] = same.popleft()
        return twins

    def _date(self, task: Task) -> str:
        return (show_moment(self._tx, task.due or task.start) or "")[:10]
