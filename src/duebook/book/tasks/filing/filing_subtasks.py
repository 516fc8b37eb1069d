"""Filing tasks under a parent, which splits it."""

from collections import defaultdict
from collections.abc import Sequence

from msgspec import Struct

from duebook.book.core import sessions
from duebook.book.core.records import Task
from duebook.book.core.transaction import Transaction
from duebook.book.tasks.changes.reopening import reopen_parents
from duebook.book.tasks.changes.subtasks import ONE_LEVEL
from duebook.book.tasks.work import claims
from duebook.common.text import join_limited


class Split(Struct):
    """A stored task that has gained subtasks, or a new one whose subtasks were given too deep."""

    parent: str
    subtasks: list[str]
    too_deep: list[str] = []
    """Those that were given a subtask as their parent, and stand beside it."""
    claim_ended: bool = False
    reopened_from: str = ""
    """`done` or `in review`."""
    is_confined: bool = False
    """The filer may take no other task."""

    def in_words(self) -> str:
        sentences = [
            f"Under {self.parent}, in its list and step: {join_limited(self.subtasks, 10)}."
        ]
        if self.too_deep:
            ids = join_limited(self.too_deep, 10)
            sentences.append(f"Filed as a sibling of the subtask named, since {ONE_LEVEL}: {ids}.")
        if self.reopened_from:
            sentences.append(f"{self.parent} was {self.reopened_from}, and is open again.")
        if self.claim_ended:
            advice = "Stop now" if self.is_confined else f"Claim the first, {self.subtasks[0]}"
            sentences.append(
                f"Your claim on {self.parent} has ended: it waits for its subtasks, then comes "
                f"back for a last check. {advice}."
            )
        return " ".join(sentences)


def split_parents(tx: Transaction, given: Sequence[Task], filed: Sequence[Task]) -> list[Split]:
    """After filing: end the caller's claim on each parent, and reopen those that were finished.

    `given` has the same tasks as `filed`, with the parents that the caller named.
    """
    by_parent: defaultdict[int, list[Task]] = defaultdict(list)
    for task in filed:
        if task.parent:
            by_parent[task.parent].append(task)
    if not by_parent:
        return []
    named = {task.id: task.parent for task in given}
    splits: list[Split] = []
    for parent in tx.among(Task, by_parent):
        subtasks = sorted(by_parent[parent.id], key=lambda task: task.position)
        too_deep = [task.public_id for task in subtasks if named[task.id] != parent.id]
        if is_own := sessions.is_own(tx, parent.holder):
            tx.update("released", parent, **claims.unclaimed(tx, parent))
        if too_deep or parent.id not in named:
            ids = [task.public_id for task in subtasks]
            was = "done" if parent.done else "in review" if parent.in_review else ""
            splits.append(Split(parent.public_id, ids, too_deep, is_own, was, bool(tx.caller.task)))
    reopen_parents(tx, [(None, task) for task in filed])
    return splits
