"""What a shared project holds in this book, in the form in which the merge compares it."""

from collections import defaultdict
from collections.abc import Collection, Container
from functools import cached_property
from typing import Any

from msgspec import json

from duebook.book.core.records import Decision, Note, Task, TaskList
from duebook.book.core.steps import steps_of
from duebook.book.core.tables import rows_among
from duebook.book.core.transaction import Transaction
from duebook.book.merge.three_way import Values, put
from duebook.book.sharing.files import Kind
from duebook.book.sharing.paths import SharedPaths
from duebook.book.sharing.seen import Seen, SeenFiles
from duebook.book.sharing.shares import SYNCED, Share, changes_since
from duebook.book.tasks.decisions import decisions_of
from duebook.book.transfer.project_file import decision_values, list_values
from duebook.book.transfer.task_merge import within
from duebook.book.transfer.task_values import values_and_place

NOTES, WITH_PARENT = "notes", "archived_with_parent"


def linked_ids(tasks: Collection[Task]) -> set[int]:
    """The tasks that these name."""
    return {each for task in tasks for each in (*task.after, task.parent, task.found_in) if each}


class Holdings:
    """Nothing of another project is ever found through it."""

    def __init__(self, tx: Transaction, share: Share) -> None:
        self.tx = tx
        self.share = share
        self.seen = SeenFiles(tx, share)
        self.paths = SharedPaths(share)
        self.notes: defaultdict[int, list[Note]] = defaultdict(list)
        """Of the tasks that `values` was asked for."""
        self._steps: dict[int, dict[str, str]] = {}

    def lists(self) -> dict[int, TaskList]:
        lists = self.tx.visible.lists.values()
        return {each.id: each for each in lists if each.project_id == self.share.project_id}

    def records(self, kind: Kind, values: Collection[Any], column: str = "id") -> dict[int, Any]:
        """By id, those whose `column` is one of `values`."""
        found: list[Any]
        if kind is Task:
            lists = self.lists()
            found = [each for each in self.tx.among(Task, values, column) if each.list_id in lists]
        else:
            every = self.lists().values() if kind is TaskList else self.decisions()
            wanted = set(values)
            found = [each for each in every if getattr(each, column) in wanted]
        return {each.id: each for each in found}

    def own_step(self, list_id: int, shared_name: str) -> str:
        """A step's name in this book, where a path in it is whole."""
        if list_id not in self._steps:
            names = [step.name for step in steps_of(self.tx, list_id)]
            whole = {self.paths.in_step(name): name for name in names}
            self._steps[list_id] = whole | {name: name for name in names}
        return self._steps[list_id].get(shared_name, shared_name)

    def decisions(self) -> list[Decision]:
        return decisions_of(self.tx, self.share.project_id)

    def count(self) -> int:
        """Of the records, without archived tasks and the list that every project has."""
        tasks = [each.open_count + each.done_count for each in self.lists().values()]
        return len(tasks) - 1 + sum(tasks) + len(self.decisions())

    def own_values(self, record: Task | TaskList | Decision) -> Values:
        """Of the record's own row."""
        if isinstance(record, TaskList):
            return list_values(record)
        if isinstance(record, Decision):
            return decision_values(self.paths.in_decision(record))
        return values_and_place(self.paths.in_task(record))

    def task_values(self, task: Task, notes: Collection[Note]) -> Values:
        values = self.own_values(task)
        put(values, NOTES, sorted(note.uid for note in notes))
        put(values, WITH_PARENT, task.archived_with_parent or None)
        return values

    def values(
        self, kind: Kind, records: dict[int, Any], here: Container[int] | None = None
    ) -> dict[int, Values]:
        """`here` has the tasks of the project that these may name, if that is known."""
        if kind is not Task:
            return {each.id: self.own_values(each) for each in records.values()}
        for note in self.tx.among(Note, records.keys() - self.notes.keys(), "task_id"):
            self.notes[note.task_id].append(note)
        if here is None:
            here = {*records, *self.records(Task, linked_ids(records.values()) - records.keys())}
        return {
            task.id: within(self.task_values(task, self.notes[task.id]), here)
            for task in records.values()
        }

    @cached_property
    def changed(self) -> dict[Kind, set[int]]:
        """The records that were changed here since the branch last had all."""
        changes, values = changes_since(self.tx, self.share)
        ids: dict[str, set[int]] = defaultdict(set)
        for table, record_id, task_id in self.tx.db.rows(
            f"SELECT kind, record_id, task_id {changes}", *values
        ):
            ids[Task.table if task_id else table].add(task_id or record_id)
        return {kind: ids[kind.table] for kind in (TaskList, Task, Decision)}

    def naming(self, ids: Collection[int]) -> set[int]:
        """The tasks that wait for these, or were found in them."""
        queries = ("SELECT task_id FROM waits WHERE on_id", "SELECT id FROM tasks WHERE found_in")
        return {row[0] for it in queries for row in rows_among(self.tx.db, f"{it} IN ({{}})", ids)}

    def erased(self, ids: Collection[int]) -> set[int]:
        query = "SELECT id FROM erased WHERE id IN ({})"
        return {each for (each,) in rows_among(self.tx.db, query, ids)}

    def undone_notes(self, seen: Seen, values: Values) -> set[str]:
        """The uids of a task's notes that it lacks, since the sync that brought them was undone."""
        if not (missing := {*seen.base.get(NOTES, ())}.difference(values.get(NOTES, ()))):
            return missing
        rows = self.tx.db.rows(
            'SELECT "new" FROM changes JOIN revisions ON revisions.id = revision WHERE task_id = ? '
            'AND kind = ? AND action = ? AND "new" IS NOT NULL AND undone_by IS NOT NULL',
            *(seen.record_id, Note.table, SYNCED),
        )
        return missing & {json.decode(new, type=Note).uid for (new,) in rows}

    def arrival_was_undone(self, kind: Kind, record_id: int) -> bool:
        """Undoing a sync does not remove other people's records for everyone."""
        record = "task_id = ?" if kind is Task else "task_id IS NULL AND record_id = ?"
        return bool(
            self.tx.db.value(
                "SELECT undone_by FROM changes JOIN revisions ON revisions.id = revision "
                f'WHERE {record} AND kind = ? AND action = ? AND "old" IS NULL '
                'AND "new" IS NOT NULL ORDER BY revision DESC LIMIT 1',
                *(record_id, kind.table, SYNCED),
            )
        )
