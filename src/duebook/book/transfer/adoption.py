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
from duebook.book.transfer.task_index import Earlier, TaskIndex
from duebook.book.transfer.task_values import step_digest

OLD_ID = re.compile(r"^Old id: (\S+)$", re.MULTILINE)

Hits = dict[int, int]
"""By task, the place of the entry that derives its uid."""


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
        by_import = self._hits_by_import()
        all_hits = sum(map(len, by_import.values()))
        changed: list[tuple[Matching, list[Earlier]]] = []
        for revision, hits in sorted(by_import.items()):
            filed = self._filed_in(revision)
            tasks = self._index.tasks(list(filed))
            if not (has_lasting_ids or self._is_beyond_chance(hits, len(filed), tasks, all_hits)):
                continue
            if 2 * len(hits) >= len(filed) > len(hits):
                earlier = self._as_filed(filed, tasks, hits)
                matching = Matching([each.item for each in earlier], self._items())
                is_sibling = matching.is_like_a_sibling and not has_lasting_ids
                if is_sibling and matching.begun_again:
                    continue
                if not (matching.is_another_plan or (is_sibling and matching.rewritten > 1)):
                    changed.append((matching, earlier))
            for task_id, place in hits.items():
                self._found[place].task = tasks.get(task_id)
        for matching, earlier in changed:  # last, as a later import may have filed the new words
            self._take_pairs(matching, earlier)

    def _hits_by_import(self) -> dict[int, Hits]:
        """By the revision that filed them. Entries whose task was deleted are marked so."""
        new = (place for place in self._plain if self._found[place].is_new)
        known = {place: ids for place in new if (ids := self._index.ids_of(self._found[place].uid))}
        linked = self._in_files([each for ids in known.values() for each in ids if each])
        hits: Hits = {}
        for place, ids in known.items():
            unlinked = [each for each in ids if each not in linked]
            if unlinked and unlinked[0] is not None:
                hits[unlinked[0]] = place
            elif unlinked:
                self._found[place].is_gone = True
        by_import: defaultdict[int, Hits] = defaultdict(dict)
        first = "SELECT task_id, min(revision) FROM changes WHERE task_id IN ({}) GROUP BY task_id"
        for task_id, revision in rows_among(self._tx.db, first, hits):
            by_import[revision][task_id] = hits[task_id]
        return by_import

    def _in_files(self, task_ids: list[int]) -> set[int]:
        query = (
            "SELECT record_id FROM links JOIN sources ON sources.id = source_id "
            "WHERE kind = ? AND name <> ? AND record_id IN ({})"
        )
        return {row[0] for row in rows_among(self._tx.db, query, task_ids, Task.table, ANY_FILE)}

    def _filed_in(self, revision: int) -> dict[int, str]:
        """The tasks as the history has them."""
        rows = self._tx.db.rows(
            'SELECT task_id, "new" FROM changes WHERE revision = ? AND kind = ? AND "old" IS NULL',
            *(revision, Task.table),
        )
        return {row[0]: row[1] for row in rows}

    def _is_beyond_chance(
        self, hits: Hits, filed: int, tasks: dict[int, Task], all_hits: int
    ) -> bool:
        smaller = min(filed, len(self._plain))
        if self._index.goes_elsewhere([tasks.get(task_id) for task_id in hits]):
            return 2 * len(hits) > smaller and (all_hits > 1 or len(self._plain) == 1)
        return 3 * len(hits) >= smaller

    def _as_filed(self, filed: dict[int, str], tasks: dict[int, Task], hits: Hits) -> list[Earlier]:
        """One import's items, some of which have been reworded or moved since."""
        items = dict(zip(self._plain, self._items(), strict=True))
        ids = {item.id for item in self._items()}
        unlinked = (tasks.keys() & self._index.ids_here) - self._in_files(list(tasks))
        as_filed = [json.decode(filed[task_id], type=Task) for task_id in unlinked]
        earlier: list[Earlier] = []
        for task in sorted(as_filed, key=lambda task: (task.list_id, task.position)):
            if task.id in hits:
                item = items[hits[task.id]]._replace(is_open=task.is_open)
            else:
                named = [*OLD_ID.findall(task.description), task.text.split()[0].rstrip(".:)")]
                item_id = next((each for each in named if each in ids), "")
                step = task.group and step_digest(task.group)
                item = Item(item_id, key_of(item_id), task.uid, task.text, "", step, task.is_open)
            earlier.append(Earlier(item, tasks[task.id], None))
        return earlier
