"""Which tasks have changed since a given time, and what happened to each."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from msgspec import json

from duebook.book.core import sessions
from duebook.book.core.records import Note, Revision, Task
from duebook.book.core.tables import rows_among
from duebook.book.core.transaction import Transaction
from duebook.book.tasks.fields import FIELDS
from duebook.book.tasks.info import Happening, TaskInfo
from duebook.book.tasks.state import Sql
from duebook.common.past import read_since
from duebook.common.text import shorten
from duebook.store.base import Row

HAPPENINGS_KEPT = 10
QUOTING, QUOTED_LENGTH = ("noted", "answered", "rejected"), 100
IN_WORDS = {"submitted": "sent to review", "reverted": "changed by an undo"}


class ChangesSince:
    """As far as the caller's grant lets it read the history."""

    def __init__(self, tx: Transaction, since: str) -> None:
        self._tx = tx
        start = int(read_since(since, tx.local(tx.now)).timestamp() * 1000)
        granted, values = tx.visible.granted_changes()
        self._where, self._values = f"revisions.at >= ? AND {granted}", (start, *values)

    def condition(self) -> Sql:
        """For the table `tasks`."""
        # SQLite starts from the left table of a CROSS JOIN.
        changed = "SELECT task_id FROM revisions CROSS JOIN changes WHERE revision = revisions.id"
        return Sql(f"tasks.id IN ({changed} AND {self._where})", self._values)

    def add_happenings(self, tasks: Sequence[Task], infos: Sequence[TaskInfo]) -> None:
        """The latest few of each. What one author did several times in a row counts once."""
        tx = self._tx
        is_edit = """action IN ('edited', 'synced') AND kind = 'tasks' AND "old" IS NOT NULL"""
        edited = f'CASE WHEN {is_edit} THEN "new" END'
        query = (
            f"SELECT revision, sequence, task_id, kind, action, {edited}, record_id "
            "FROM changes CROSS JOIN revisions "
            f"WHERE revision = revisions.id AND {self._where} AND task_id IN ({{}})"
        )
        rows = sorted(rows_among(tx.db, query, [task.id for task in tasks], *self._values))
        # Such a revision's notes hold the question, the answer or the reason.
        explained = {row[:3:2] for row in rows if row[4] in ("answered", "rejected")}
        said = self._last_notes(rows)
        happened: defaultdict[int, list[Happening]] = defaultdict(list)
        revisions = {each.id: each for each in tx.among(Revision, {row[0] for row in rows})}
        for revision, _, task_id, kind, action, new, _ in rows:
            if kind == Note.table and (revision, task_id) in explained:
                continue
            made = revisions[revision]
            earlier, name = happened[task_id], sessions.author_of(tx, made)
            changed: dict[str, Any] = json.decode(new or "{}")
            what = _in_words(kind, action, changed)
            text, writer = said.get((revision, task_id), ("", "")) if what in QUOTING else ("", "")
            if made.is_refresh:  # of what a sync brings, only some says who did it
                name = writer or changed.get("done_by") or name
            if action == "answered" and made.agent:
                what = "answer relayed"
            if earlier and (earlier[-1].what, earlier[-1].author) == (what, name):
                earlier.pop()
            earlier.append(Happening(what, name, tx.local(made.at), text))
        for task, info in zip(tasks, infos, strict=True):
            info.happened = happened[task.id][-HAPPENINGS_KEPT:]

    def _last_notes(self, rows: list[Row]) -> dict[tuple[int, int], tuple[str, str]]:
        """By revision and task, the start and author of the last note that it added, if any."""
        of_notes = (row for row in rows if row[3] == Note.table and row[4] in ("added", "synced"))
        added = {row[-1]: (row[0], row[2]) for row in of_notes}
        start = f"substr(text, 1, {4 * QUOTED_LENGTH})"
        query = f"SELECT id, {start}, author FROM notes WHERE id IN ({{}})"
        notes = sorted(rows_among(self._tx.db, query, added))
        return {added[note_id]: (shorten(text, QUOTED_LENGTH), by) for note_id, text, by in notes}


def _in_words(kind: str, action: str, changed: dict[str, Any]) -> str:
    if kind == Note.table:
        return "had a note withdrawn" if action == "removed" else "noted"
    if action == "synced" and changed.get("done"):
        return "completed"
    if fields := [name for name in changed if name in FIELDS or name == "summary"]:
        return f"edited ({', '.join(fields)})"
    return IN_WORDS.get(action, action)
