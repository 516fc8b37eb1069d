"""What was still unfinished on a task when it was completed."""

from collections.abc import Sequence

from duebook.book.core.command import Outcome
from duebook.book.core.records import Checklist, Task
from duebook.book.core.transaction import Transaction
from duebook.book.tasks.boxes import count_unticked
from duebook.book.tasks.family_info import open_links
from duebook.common.text import join_limited

COMPLETIONS = ("completed", "submitted")


def mention_loose_ends(tx: Transaction, outcomes: Sequence[Outcome]) -> None:
    """Add them to the outcome of each completion in this transaction, and to its `details`."""
    saves = (saved for saved in tx.saved if saved.action in COMPLETIONS and saved.kind is Task)
    tasks = {new.id: new for saved in saves for _, new in saved.pairs}
    if not tasks:
        return
    items, awaited = _unfinished_items(tx, tasks), open_links(tx, tasks.values())
    by_id = {task.public_id: task for task in tasks.values()}
    for outcome in outcomes:
        if outcome.ok and outcome.op == "complete" and (task := by_id.pop(outcome.id, None)):
            boxes = count_unticked(task.description)
            _mention(outcome, items.get(task.id, 0), boxes, awaited[task.id])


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
