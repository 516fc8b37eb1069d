"""What was still unfinished on a task when it was completed."""

from collections import defaultdict
from collections.abc import Sequence

from duebook.book.core.command import Outcome
from duebook.book.core.records import OPEN, Checklist, Task
from duebook.book.core.tables import rows_among
from duebook.book.core.transaction import Transaction
from duebook.book.tasks.boxes import count_unticked
from duebook.common.text import join_limited

COMPLETIONS = ("completed", "submitted")


def mention_loose_ends(tx: Transaction, outcomes: Sequence[Outcome]) -> None:
    """Add them to the outcome of each completion in this transaction, and to its `details`."""
    saves = (saved for saved in tx.saved if saved.action in COMPLETIONS and saved.kind is Task)
    tasks = {new.id: new for saved in saves for _, new in saved.pairs}
    if not tasks:
        return
    items, awaited = _unfinished_items(tx, tasks), _open_awaited(tx, tasks)
    by_id = {task.public_id: task for task in tasks.values()}
    for outcome in outcomes:
        if outcome.ok and outcome.op == "complete" and (task := by_id.pop(outcome.id, None)):
            boxes = count_unticked(task.description)
            _mention(outcome, items.get(task.id, 0), boxes, awaited.get(task.id, []))


def _mention(outcome: Outcome, items: int, boxes: int, awaited: list[str]) -> None:
    parts: list[str] = []
    if items:
        parts.append(f"{items:,} of its checklist's items")
    if boxes:
        parts.append(f"{boxes:,} of the boxes in its description")
    if awaited:
        parts.append(f"{join_limited(awaited, 5)}, which it waits for")
    if parts:
        outcome.message += f". Still unfinished: {'; '.join(parts)}"
        outcome.details = {"unfinished": {"items": items, "boxes": boxes, "tasks": awaited}}


def _unfinished_items(tx: Transaction, tasks: dict[int, Task]) -> dict[int | None, int]:
    checklists = tx.among(Checklist, tasks, "task_id")
    return {each.task_id: each.unfinished for each in checklists if tx.visible.opens(each)}


def _open_awaited(tx: Transaction, tasks: dict[int, Task]) -> dict[int, list[str]]:
    linked = [task.id for task in tasks.values() if task.after]
    query = (
        f"SELECT task_id, id FROM waits JOIN tasks ON id = on_id WHERE {OPEN} AND task_id IN ({{}})"
    )
    awaited: defaultdict[int, list[str]] = defaultdict(list)
    for task_id, other in sorted(rows_among(tx.db, query, linked)):
        awaited[task_id].append(f"{Task.prefix}{other}")
    return awaited
