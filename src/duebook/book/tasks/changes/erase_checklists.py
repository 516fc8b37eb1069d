"""Removing a task's checklist items, from every checklist that has them and from the history.

A checklist outlives its task, and an agent's next plan reuses its items. So the history is replayed
to find which item had which text while its checklist was on the task.
"""

from collections.abc import Collection, Container
from itertools import groupby
from operator import attrgetter
from typing import Any, NamedTuple

from msgspec import json, structs, to_builtins

from duebook.book.core import derived
from duebook.book.core.records import Checklist, ChecklistItem, Record, Task
from duebook.book.core.tables import rows_among, table_of, to_json
from duebook.book.core.transaction import Transaction
from duebook.book.tasks.news.recording import Concern

ERASED_FIELDS = {"id": "erased", "content": "(deleted permanently)", "priority": "low"}
SELECT = 'SELECT revision, sequence, record_id, "old", "new" FROM changes'

Version = tuple[int, str]
"""An item's id, and one text that it has had."""
Versions = dict[Version, int]
"""Those to erase, each with the task that it was on."""


class Row(NamedTuple):
    """A change to a checklist or an item."""

    revision: int
    sequence: int
    record_id: int
    old: dict[str, Any] | None
    new: dict[str, Any] | None


def erase_checklists(tx: Transaction) -> set[Concern]:
    """For all the tasks that a write has erased, in one pass. None of it goes into the history.

    Gives the sessions whose checklists have lost items, each with the task.
    """
    claims = [revisions for revisions in tx.erased.values() if revisions]
    if not claims:
        return set()
    claimed = range(min(each.start for each in claims), max(each.stop for each in claims))
    checklists = _checklist_rows(tx, claimed)
    items = _item_rows(tx, checklists, claimed)
    versions = _versions_on_tasks(tx.erased, checklists, items)
    lost = _delete_items(tx, versions)
    _rewrite_history(tx, items, versions)
    _rewrite_unsaved_copies(tx, versions)
    return lost


def revisions_while_claimed(tx: Transaction, task: Task) -> range:
    """From its first claim to the end of its last. A checklist gets onto a task only then."""
    ((first, last),) = tx.db.rows(
        'SELECT min(revision), max(revision) FROM changes WHERE task_id = ? AND "new" LIKE ?',
        *(task.id, '%"holder":%'),
    )
    this = tx.latest_revision() + 1
    saved = (old for each in tx.saved if each.kind is Task for old, _ in each.pairs)
    if task.holder or any(old and old.id == task.id and old.holder for old in saved):
        return range(first or this, this + 1)
    return range(first, last + 1) if first else range(0)


def _decoded(rows: Collection[Any]) -> list[Row]:
    return [
        Row(revision, sequence, record_id, old and json.decode(old), new and json.decode(new))
        for revision, sequence, record_id, old, new in rows
        if old or new
    ]


def _unsaved(tx: Transaction, kind: type[Record]) -> list[Row]:
    """This transaction's own changes, as rows of the revision that it will be."""
    this = tx.latest_revision() + 1
    pairs = [pair for saved in tx.saved if saved.kind is kind for pair in saved.pairs]
    return [
        Row(this, sequence, (old or new).id, to_builtins(old), new and structs.asdict(new))
        for sequence, (old, new) in enumerate(pairs)
    ]


def _rows_of(tx: Transaction, kind: type[Record], ids: Collection[int]) -> list[Row]:
    query = f"{SELECT} WHERE task_id IS NULL AND kind = ? AND record_id IN ({{}})"
    return _decoded(list(rows_among(tx.db, query, ids, kind.table)))


def _ids_naming(
    tx: Transaction, kind: type[Record], revisions: range, field: str, values: Container[int]
) -> set[int]:
    """The records in which these revisions have set a field to one of the values."""
    rows = tx.db.rows(
        'SELECT record_id, "new" FROM changes '
        'WHERE revision >= ? AND revision < ? AND kind = ? AND "new" LIKE ?',
        *(revisions.start, revisions.stop, kind.table, f'%"{field}":%'),
    )
    return {record_id for record_id, new in rows if json.decode(new).get(field, 0) in values}


def _checklist_rows(tx: Transaction, claimed: range) -> list[Row]:
    """The changes to each checklist that has been on an erased task, and to each copy of one."""
    copies = "SELECT record_id FROM changes WHERE kind = ? AND action = ? AND revision IN ({})"
    unsaved = _unsaved(tx, Checklist)
    pending = _ids_naming(tx, Checklist, claimed, "task_id", tx.erased)
    pending |= {row.record_id for row in unsaved}
    known: set[int] = set()
    rows: list[Row] = []
    while pending:
        known |= pending
        found = _rows_of(tx, Checklist, pending)
        rows += found
        # The revision that makes a copy also takes the original off its task.
        revisions = {row.revision for row in found}
        copied = rows_among(tx.db, copies, revisions, Checklist.table, "copied")
        pending = {record_id for (record_id,) in copied} - known
    return sorted(rows + unsaved, key=attrgetter("revision", "sequence"))


def _item_rows(tx: Transaction, checklists: list[Row], claimed: range) -> list[Row]:
    if not checklists:
        return []
    filled = range(checklists[0].revision, max(checklists[-1].revision + 1, claimed.stop))
    checklist_ids = {row.record_id for row in checklists}
    ids = _ids_naming(tx, ChecklistItem, filled, "checklist_id", checklist_ids)
    rows = _rows_of(tx, ChecklistItem, ids) + _unsaved(tx, ChecklistItem)
    return sorted(rows, key=attrgetter("revision", "sequence"))


def _versions_on_tasks(
    task_ids: Container[int], checklists: list[Row], items: list[Row]
) -> Versions:
    """What a checklist held when a revision left it on such a task, and the copies made of that."""
    item_rows = {number: list(rows) for number, rows in groupby(items, attrgetter("revision"))}
    ties = {number: list(rows) for number, rows in groupby(checklists, attrgetter("revision"))}
    task_of: dict[int, int | None] = {}
    alive: dict[int, dict[str, Any]] = {}
    versions: Versions = {}
    for number in sorted(item_rows.keys() | ties.keys()):
        for row in ties.get(number, []):
            task_of[row.record_id] = (row.new or {}).get("task_id", task_of.get(row.record_id))
        carried = {
            to_json(item["fields"]): versions[_version(item)]
            for item in alive.values()
            if _version(item) in versions
        }
        written = _replay(alive, item_rows.get(number, []))
        for item in [*alive.values(), *written]:
            if (task_id := task_of.get(item["checklist_id"])) and task_id in task_ids:
                versions[_version(item)] = task_id
        for item in written:
            if task_id := carried.get(to_json(item["fields"])):
                versions.setdefault(_version(item), task_id)
    return versions


def _replay(alive: dict[int, dict[str, Any]], rows: list[Row]) -> list[dict[str, Any]]:
    """Apply changes to the items in `alive`, and give each item as it was written."""
    written: list[dict[str, Any]] = []
    for row in rows:
        item = alive.pop(row.record_id, {})
        if row.new and (item or not row.old):
            alive[row.record_id] = item | row.new
            written.append(alive[row.record_id])
    return written


def _version(item: dict[str, Any]) -> Version:
    return item["id"], item["fields"]["content"]


def _delete_items(tx: Transaction, versions: Versions) -> set[Concern]:
    stored = tx.among(ChecklistItem, {item_id for item_id, _ in versions})
    items = [item for item in stored if (item.id, item.title) in versions]
    table_of(ChecklistItem).delete(tx.db, items)
    derived.refresh(tx.db, tx.now, ChecklistItem, [(item, None) for item in items])
    checklists = tx.among(Checklist, {item.checklist_id for item in items})
    owners = {each.id: each.session_id for each in checklists if each.session_id}
    return {
        Concern(owners[item.checklist_id], versions[item.id, item.title])
        for item in items
        if item.checklist_id in owners
    }


def _rewrite_history(tx: Transaction, items: list[Row], versions: Versions) -> None:
    """Blank an item's rows. If it has had other texts, replace only those of the task."""

    def is_erased(row: Row, side: dict[str, Any] | None) -> bool:
        return (row.record_id, (side or {}).get("fields", {}).get("content")) in versions

    def cleaned(row: Row, side: dict[str, Any] | None) -> str | None:
        if not side or row.record_id not in reused:
            return None
        return to_json(side | {"fields": ERASED_FIELDS} if is_erased(row, side) else side)

    reused = {
        row.record_id
        for row in items
        if row.new and "fields" in row.new and not is_erased(row, row.new)
    }
    wholly_erased = {item_id for item_id, _ in versions} - reused
    tx.db.run_many(
        'UPDATE changes SET "old" = ?, "new" = ? WHERE revision = ? AND sequence = ?',
        [
            (cleaned(row, row.old), cleaned(row, row.new), row.revision, row.sequence)
            for row in items
            if row.record_id in wholly_erased or is_erased(row, row.old) or is_erased(row, row.new)
        ],
    )


def _rewrite_unsaved_copies(tx: Transaction, versions: Versions) -> None:
    """A claim earlier in the same batch may have copied some of the items."""
    copies = [new for saved in tx.saved if saved.action == "copied" for _, new in saved.pairs]
    projects = {each.id: each.project_id for each in copies if isinstance(each, Checklist)}
    for item in copies:
        if isinstance(item, ChecklistItem) and (item.id, item.title) in versions:
            blank = structs.replace(item, fields=ERASED_FIELDS)
            tx.replace_in_history(projects[item.checklist_id], to_json(item), to_json(blank))
