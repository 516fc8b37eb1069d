"""Recognising the tasks of a source that was imported before."""

import re
from collections import Counter
from hashlib import sha256

from duebook.book.core.transaction import Transaction
from duebook.book.transfer.imported_task import ImportedTask


def digest(*parts: object) -> str:
    """Stored uids are made with this, so it must never change."""
    return sha256(repr(parts).encode()).hexdigest()[:32]


class KnownTasks:
    def __init__(self, tx: Transaction) -> None:
        rows = tx.db.rows(
            "SELECT tasks.uid, tasks.id, project_id FROM tasks JOIN lists ON lists.id = list_id "
            "UNION ALL SELECT uid, NULL, project_id FROM erased"
        )
        here = tx.visible.project_id
        merged = [] if here is None else tx.visible.projects.merged_with(here)
        self._projects = list(dict.fromkeys([here, *merged]))
        self.ids: dict[str, int | None] = {
            uid: task_id
            for uid, task_id, owner in rows
            if here is None or owner is None or owner in self._projects
        }
        """By uid, the caller's tasks. None for one that was deleted permanently."""
        self._elsewhere = {row[0] for row in rows} - self.ids.keys()
        self._is_empty = not rows
        self._seen: Counter[str] = Counter()

    def uid_for(self, entry: ImportedTask) -> str:
        """Ask once for each entry, in the source's order: entries that are alike are numbered."""
        uid = entry.uid
        if not re.fullmatch(r"[0-9a-f]{32}", uid):
            uid = digest(uid or entry.identity or (entry.group, entry.text))
        self._seen[uid] += 1
        if self._seen[uid] > 1:
            uid = digest(uid, self._seen[uid])
        if self._is_empty:
            return uid
        # A uid is for one task, so where another project has the same source, ours are copies.
        copies = [digest(uid, "in", project_id) for project_id in self._projects]
        for copy in copies:
            if copy in self.ids:
                return copy
        return copies[0] if uid in self._elsewhere else uid
