"""What operations do to a family, and say about it. `invariants/families.py` keeps its shape."""

from collections.abc import Collection, Sequence

from duebook.book.core.positions import between, past_family, subtask_key, under
from duebook.book.core.records import OPEN, Pair, Task
from duebook.book.core.transaction import Transaction
from duebook.book.invariants.families import keep_families_whole, own_ancestor, touches_a_family
from duebook.book.tasks.changes.reopening import reopen_parents, restore_parents
from duebook.book.tasks.work import claims
from duebook.book.tasks.work.claims import refusal
from duebook.common.errors import Code
from duebook.common.text import join_limited, plural

ONE_LEVEL = "subtasks go one level deep"


def open_subtasks(tx: Transaction, task: Task) -> list[Task]:
    if task.parent or tx.kept_back is not None:  # no parent is among tasks saved together
        return []
    return tx.find(Task, f"parent = ? AND {OPEN} ORDER BY position", task.id)


def check_may_take_subtasks(tx: Transaction, task: Task) -> None:
    """An agent may not remove, with their parent, the subtasks that others are working on."""
    if tx.caller.agent:
        for subtask in open_subtasks(tx, task):
            if subtask.holder:
                claims.check_may_take(tx, subtask)


def refuse_if_unfinished(tx: Transaction, task: Task, subtasks: list[Task]) -> None:
    """A person's tick closes a whole family, but an agent must account for each subtask."""
    goes_to_review = tx.visible.lists[task.list_id].review
    left = [each.public_id for each in subtasks if not (each.in_review and goes_to_review)]
    if left:
        message = f"has open subtasks: {join_limited(left, 10)}. Complete or remove them first."
        raise refusal(Code.BLOCKED, task, message)


def check_parent(tx: Transaction, task: Task | None, parent_id: int) -> None:
    """Whether a task, or a new one, may go under a stored task."""
    parent = tx.get(Task, parent_id)
    if task and parent and task.id in (parent.id, parent.parent):
        raise own_ancestor(task)
    if parent and parent.archived and not (task and task.parent == parent_id):
        message = "is archived, so it takes no subtasks. Restore it first."
        raise refusal(Code.NOT_OPEN, parent, message, field="parent")


def positions_under(
    tx: Transaction, parent: Task, ahead_of: Task | None, task_ids: Collection[int]
) -> list[str]:
    """Positions that put these tasks, in order, before a subtask, or else after the last one."""
    before = ahead_of.position if ahead_of else past_family(parent.position)
    last = "SELECT position FROM tasks WHERE list_id = ? AND position < ? ORDER BY position DESC"
    low = subtask_key(tx.db.value(f"{last} LIMIT 1", parent.list_id, before)) or None
    high = subtask_key(before) or None
    positions: list[str] = []
    for task_id in task_ids:
        low = between(low, high, task_id)
        positions.append(under(parent.position, low))
    return positions


def move_under(tx: Transaction, task: Task, parent: Task, ahead_of: Task | None) -> str:
    """Gives the reply's words for the place. Only a subtask of `parent` counts as `ahead_of`."""
    check_parent(tx, task, parent.id)
    if ahead_of and ahead_of.parent != parent.id:
        ahead_of = None
    if parent.parent:  # the invariant puts it beside that subtask
        tx.update("moved", task, parent=parent.id)
        return ""
    if not _stands_before(tx, task, parent, ahead_of):
        (position,) = positions_under(tx, parent, ahead_of, [task.id])
        place = {"list_id": parent.list_id, "group": parent.group, "position": position}
        tx.update("moved", task, parent=parent.id, **place)
    return f" under {parent.public_id}" + (f", before {ahead_of.public_id}" if ahead_of else "")


def _stands_before(tx: Transaction, task: Task, parent: Task, ahead_of: Task | None) -> bool:
    if task.parent != parent.id:
        return False
    following = tx.db.value(
        "SELECT min(position) FROM tasks WHERE list_id = ? AND position > ? AND position < ?",
        *(parent.list_id, task.position, past_family(parent.position)),
    )
    return ahead_of == task or following == (ahead_of and ahead_of.position)


def settle_families(tx: Transaction, pairs: Sequence[Pair]) -> list[str]:
    """Let families follow these saved changes at once, for the next operation to build on.

    Gives phrases for what happened besides the changes themselves.
    """
    pairs = [(old, new) for old, new in pairs if new]
    if not touches_a_family(tx, pairs):
        return []
    pairs = _with_leavers_outdented(tx, pairs)
    phrases = [
        f"it is no longer a subtask of {Task.prefix}{old.parent}"
        for old, new in pairs
        if old and new and old.parent and not new.parent
    ]
    restored = restore_parents(tx, pairs)
    changes = {(old or new).id: (old, new) for old, new in pairs}
    followers: list[Pair] = []
    for old, new in keep_families_whole(tx, pairs):
        if old.id in changes:
            changes[old.id] = (changes[old.id][0], new)
            if new.parent and old.parent != new.parent:
                phrases.append(_beside(old.parent, new.parent))
        else:
            changes[old.id] = (old, new)
            followers.append((old, new))
    if followers:
        phrases.append(_followed(followers))
    return [*phrases, *restored, *reopen_parents(tx, list(changes.values()))]


def _with_leavers_outdented(tx: Transaction, pairs: Sequence[Pair]) -> list[Pair]:
    """A subtask that is sent to another list or step on its own leaves its parent."""
    sent: list[Task] = [
        new
        for old, new in pairs
        if old and new and new.parent and new.parent == old.parent and _step(old) != _step(new)
    ]
    parents = {each.id: each for each in tx.among(Task, {task.parent for task in sent})}
    left = {
        task.id: tx.update("moved", task, parent=None)
        for task in sent
        if _step(task) != _step(parents[task.parent or 0])
    }
    return [(old, new and left.get(new.id, new)) for old, new in pairs]


def _step(task: Task) -> tuple[int, str]:
    return task.list_id, task.group


def _beside(subtask_id: int, parent_id: int) -> str:
    return f"it is beside {Task.prefix}{subtask_id}, under {Task.prefix}{parent_id}: {ONE_LEVEL}"


def _followed(followers: list[Pair]) -> str:
    subtasks = plural(len(followers), "subtask")
    old, new = followers[0]
    if old.parent != new.parent:
        return f"its {subtasks} went beside it, under {Task.prefix}{new.parent}: {ONE_LEVEL}"
    return f"its {subtasks} went with it"
