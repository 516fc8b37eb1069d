"""Making a task open again, as asked or because one of its subtasks is."""

from collections.abc import Sequence

from duebook.book.core.records import Pair, Task
from duebook.book.core.transaction import Transaction
from duebook.book.invariants.families import keep_families_whole
from duebook.book.tasks.recurring.repeats import take_back


def make_open(tx: Transaction, task: Task) -> str:
    """Its summary stays, so that unticking a task by accident loses nothing.

    Gives what a reply adds about it.
    """
    sequel = take_back(tx, task)
    cleared = {"done": False, "done_at": None, "done_by": None, "in_review": False}
    tx.update("reopened", task, **cleared, **sequel.fields)
    return sequel.words


def restore_parents(tx: Transaction, pairs: Sequence[Pair]) -> list[str]:
    """A restored subtask brings its archived parent back. Gives a phrase for each."""
    wanted = {
        new.parent for old, new in pairs if old and new.parent and old.archived > new.archived
    }
    phrases: list[str] = []
    for parent in tx.among(Task, wanted):
        if parent.archived:
            restored = tx.update("restored", parent, archived=False, archive_reason="")
            keep_families_whole(tx, [(parent, restored)])
            phrases.append(f"restored its parent {parent.public_id}")
    return phrases


def reopen_parents(tx: Transaction, pairs: Sequence[Pair]) -> list[str]:
    """A task that is done or in review is open again once it has gained a subtask to work on.

    Gives a phrase for each.
    """
    subtasks = [(old, new) for old, new in pairs if new and new.parent and new.is_open]
    gained = {new.parent for old, new in subtasks if not _was_counted(old, new)}
    with_work = {
        new.parent
        for old, new in subtasks
        if not new.in_review and (not _was_counted(old, new) or (old and old.in_review))
    }
    return [
        f"reopened its parent {parent.public_id}{make_open(tx, parent)}"
        for parent in tx.among(Task, gained | with_work)
        if (parent.done and parent.id in gained) or (parent.in_review and parent.id in with_work)
    ]


def _was_counted(old: Task | None, new: Task) -> bool:
    """Whether it was an open subtask of that parent already, or only away with it."""
    if old is None or old.parent != new.parent or old.done:
        return False
    return not old.archived or old.archived_with_parent
