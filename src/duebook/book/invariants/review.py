"""An agent may not spare its own work the person's review."""

from duebook.book.core.command import quote_subject
from duebook.book.core.records import Pair, Task, TaskList
from duebook.book.core.transaction import Saved, Transaction, net_changes
from duebook.common.errors import Code, Refusal


def refuse_escape_from_review(tx: Transaction, saves: list[Saved]) -> None:
    """One that has no work in the list may do it, since it is passing on the person's wish."""
    # Each move counts, since a batch could complete a task elsewhere and then bring it back.
    tasks = [pair for saved in saves if saved.kind is Task for pair in saved.pairs]
    lists = net_changes(saves, TaskList)
    escaped = [old for old, new in lists if old and new and old.review > new.review]
    for task_list in [*escaped, *_left_for_no_review(tx, tasks)]:
        if _works_in(tx, task_list, tasks):
            name = tx.visible.label(task_list)
            raise Refusal(
                Code.SCOPE_DENIED,
                f"Your work in {quote_subject(name)} is reviewed, so only the person may end that "
                "review or move a task out of it. Ask them, or take other work.",
                subject=name,
                scopes=[],
            )


def _left_for_no_review(tx: Transaction, tasks: list[Pair]) -> list[TaskList]:
    moves = {
        (old.list_id, new.list_id)
        for old, new in tasks
        if old and new and old.list_id != new.list_id and old.is_open and not new.archived
    }
    lists = tx.among(TaskList, {list_id for move in moves for list_id in move})
    reviewed = {each.id: each for each in lists if each.review}
    return [reviewed[old] for old, new in moves if old in reviewed and new not in reviewed]


def _works_in(tx: Transaction, task_list: TaskList, tasks: list[Pair]) -> bool:
    """Whether the caller holds a task of the list, or has handed one in or asked about one."""
    if tx.session is None:
        return False
    own = tx.session.id
    before = [old for old, _ in tasks if old and old.list_id == task_list.id]
    if any(own in (task.holder, task.sent_by) for task in before):
        return True
    return bool(tx.first(Task, "list_id = ? AND ? IN (holder, sent_by)", task_list.id, own))
