"""Saying what became of an import's tasks."""

from collections.abc import Iterable

from duebook.book.core.records import Task
from duebook.book.core.transaction import Transaction
from duebook.book.merge.past import PLACE
from duebook.book.transfer.import_result import PREVIEW_LIMIT, Imported, Previewed
from duebook.book.transfer.imported_task import name_of
from duebook.book.transfer.placing import Placing
from duebook.book.transfer.reasons import Reason
from duebook.book.transfer.task_merge import Incoming, Merging
from duebook.book.transfer.task_values import named_fields, own_position
from duebook.book.transfer.their_tasks import Arrival
from duebook.common.text import quote


def summarise(
    tx: Transaction,
    arrival: Arrival,
    incoming: Iterable[Incoming],
    placing: Placing,
    result: Imported,
) -> None:
    filed: list[Task] = []
    for each in incoming:
        if not isinstance(each, Merging):
            filed.append(placing.tasks[each.task.id])
        elif not _note_merge(tx, each, placing, result):
            result.known += 1
            result.known_tasks.append(each.old.public_id)
            continue
        for reason, subject in each.remarks:
            result.remark(reason, subject)
    for place, text in arrival.known.reworded.items():
        entry = arrival.outline.entries[place]
        result.remark(Reason.REWORDED, f"{quote(text, 40)} → {name_of(entry)}")
    for task in arrival.known.absent:
        if task.is_open:
            subject = f"{task.public_id} {quote(task.text, 40)}"
            result.remark(Reason.ABSENT, subject)
    _note_filed(tx, filed, result)


def _note_merge(tx: Transaction, merging: Merging, placing: Placing, result: Imported) -> bool:
    """Gives whether the task was updated."""
    old, merged = merging.old, merging.merged
    task = placing.tasks[old.id]
    stands_apart = old.id in placing.out_of_order and merging.has_order
    if task is old and not (merged.kept or merged.conflicts or stands_apart):
        return False
    taken = [name for name in merged.taken if name != "after" or task.after != old.after]
    taken = named_fields(taken) or taken
    if old.id not in placing.arriving and own_position(task) != own_position(old):
        taken.append(PLACE)
    kept = named_fields(merged.kept)
    if merging.is_own_export or merging.found.was_exported:  # its format may lack the others
        kept = [name for name in kept if name in (*merging.theirs.values, "done", "archived")]
    if "list" in kept and merging.wanted.list_id not in tx.visible.lists:
        kept.remove("list")  # it went when its project was merged, or it was removed
    if stands_apart:
        kept.append(PLACE)
    result.note_merge(task.public_id, task.text, taken, kept, merging.conflicting_values(tx))
    return bool(taken)


def _note_filed(tx: Transaction, filed: list[Task], result: Imported) -> None:
    visible = tx.visible
    list_ids = dict.fromkeys(task.list_id for task in filed)
    names = {each: visible.address(visible.lists[each]) for each in list_ids}
    result.lists = list(names.values())
    result.count(filed)
    if result.dry_run:
        result.preview = [
            Previewed(task.text, names[task.list_id], task.group, task.status, bool(task.parent))
            for task in filed[:PREVIEW_LIMIT]
        ]
