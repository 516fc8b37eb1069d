"""Finding the tasks that no file is linked to, by the uid that their import derived.

They came before links were kept, or through another book.
"""

import re
from collections import defaultdict
from collections.abc import Callable

from msgspec import json

from duebook.book.core.records import Task
from duebook.book.core.tables import rows_among
from duebook.book.core.transaction import Transaction
from duebook.book.merge.matching import Item, Matching
from duebook.book.merge.sources import ANY_FILE
from duebook.book.transfer.identities import Found, key_of
from duebook.book.transfer.task_index import Earlier, TaskIndex, in_order
from duebook.book.transfer.task_values import step_digest

OLD_ID = re.compile(r"^Old id: (\S+)$", re.MULTILINE)


class Adoption:
    def __init__(
        self,
        tx: Transaction,
        index: TaskIndex,
        found: dict[int, Found],
        plain: list[int],
        items: Callable[[], list[Item]],
        take_pairs: Callable[[Matching, list[Earlier]], None],
    ) -> None:
        """`plain` has the places of the entries with no uid, and `items` gives those entries."""
        self._tx = tx
        self._index = index
        self._found = found
        self._plain = plain
        self._items = items
        self._take_pairs = take_pairs

    def adopt(self, has_lasting_ids: bool) -> None:
        """With `has_lasting_ids`, a derived uid is never the same by chance."""
        hits: dict[int, int] = {}
        for place in self._plain:
            found = self._found[place]
            if found.is_new and (uid := self._index.uid_here(found.uid)):
                if (task_id := self._index.by_uid[0][uid]) is None:
                    found.is_erased = True
                else:
                    hits[task_id] = place
        by_import: defaultdict[int, list[int]] = defaultdict(list)
        first = "SELECT task_id, min(revision) FROM changes WHERE task_id IN ({}) GROUP BY task_id"
        unlinked = hits.keys() - self._in_files(list(hits))
        for task_id, revision in rows_among(self._tx.db, first, unlinked):
            by_import[revision].append(task_id)
        for revision, task_ids in sorted(by_import.items()):
            self._adopt_from(
                revision, {each: hits[each] for each in task_ids}, len(unlinked), has_lasting_ids
            )

    def _in_files(self, task_ids: list[int]) -> set[int]:
        query = (
            "SELECT record_id FROM links JOIN sources ON sources.id = source_id "
            "WHERE kind = ? AND name <> ? AND record_id IN ({})"
        )
        return {row[0] for row in rows_among(self._tx.db, query, task_ids, Task.table, ANY_FILE)}

    def _adopt_from(
        self, revision: int, hits: dict[int, int], all_hits: int, has_lasting_ids: bool
    ) -> None:
        """Of one earlier import's tasks, unless the two have a few in common only by chance."""
        filed = self._tx.db.rows(
            'SELECT task_id, "new" FROM changes WHERE revision = ? AND kind = ? AND "old" IS NULL',
            *(revision, Task.table),
        )
        tasks = self._index.tasks([task_id for task_id, _ in filed])
        smaller = min(len(filed), len(self._plain))
        if self._index.goes_elsewhere([tasks.get(task_id) for task_id in hits]):
            is_same = 2 * len(hits) > smaller and (all_hits > 1 or len(self._plain) == 1)
        else:
            is_same = 3 * len(hits) >= smaller
        if not (is_same or has_lasting_ids):
            return
        for task_id, place in hits.items():
            self._found[place].task = tasks.get(task_id)
        if 2 * len(hits) >= len(filed) > len(hits):
            unlinked = tasks.keys() - self._in_files(list(tasks))
            as_filed = [json.decode(row, type=Task) for each, row in filed if each in unlinked]
            self._adopt_changed(as_filed, tasks, hits)

    def _adopt_changed(
        self, as_filed: list[Task], tasks: dict[int, Task], hits: dict[int, int]
    ) -> None:
        """The others of that import, whose items have been reworded or moved since."""
        items = dict(zip(self._plain, self._items(), strict=True))
        ids = {item.id for item in self._items()}
        here = set(self._index.by_uid[0].values())
        earlier: list[Earlier] = []
        for task in as_filed:
            if task.id in hits:
                earlier.append(Earlier(items[hits[task.id]], tasks[task.id], None))
            elif task.id in here:
                named = [*OLD_ID.findall(task.description), task.text.split()[0].rstrip(".:)")]
                item_id = next((each for each in named if each in ids), "")
                step = task.group and step_digest(task.group)
                item = Item(item_id, key_of(item_id), task.uid, task.text, "", step, task.is_open)
                earlier.append(Earlier(item, tasks[task.id], None))
        earlier = in_order(earlier)
        matching = Matching([each.item for each in earlier], self._items())
        if not matching.is_another_plan:
            self._take_pairs(matching, earlier)
