"""Keeping subtasks with their parent: one level deep, in its list and step, and directly after it.

They are archived and restored with it too. Wherever the two disagree, the subtask follows.
"""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from operator import attrgetter

from msgspec import structs

from duebook.book.core import sessions
from duebook.book.core.inherited import parents_among
from duebook.book.core.positions import between, family_key, subtask_key, under
from duebook.book.core.records import Pair, Task
from duebook.book.core.steps import positions_before
from duebook.book.core.transaction import Transaction
from duebook.common.errors import Code, Refusal
from duebook.common.text import quote

_passed_on = attrgetter("parent", "list_id", "group", "position", "archived")


def _has_moved(old: Task | None, new: Task | None) -> bool:
    """Whether a change concerns the task's family."""
    return not (old and new) or _passed_on(old) != _passed_on(new)


def touches_a_family(tx: Transaction, pairs: Sequence[Pair]) -> bool:
    """The cheap test that spares plain tasks all the rest."""
    leaders: list[int] = []
    for old, new in pairs:
        if (old and old.parent) or (new and (new.parent or subtask_key(new.position))):
            return True
        if new and new.archived_with_parent:
            return True
        if old and _has_moved(old, new):
            leaders.append(old.id)
    return bool(leaders and parents_among(tx.db, leaders))


def keep_families_whole(tx: Transaction, pairs: Sequence[Pair]) -> list[Pair]:
    """Correct the families that these saved changes touch, and give the corrections."""
    if not touches_a_family(tx, pairs):
        return []
    corrections = _Families(tx, pairs).corrections()
    by_action: defaultdict[str, list[Pair]] = defaultdict(list)
    for old, new in corrections:
        by_action[_action(old, new)].append((old, new))
    for action, changes in by_action.items():
        tx.save(action, changes)
    return corrections


def in_families(tx: Transaction, tasks: Sequence[Task]) -> list[Task]:
    """New tasks as they are to be inserted, which saves correcting them afterwards.

    A subtask needs no list or position of its own. Subtasks keep the order in which they are given.
    """
    if not any(task.parent for task in tasks):
        return list(tasks)
    corrections = _Families(tx, [(None, task) for task in tasks]).corrections()
    settled = {task.id: task for task in tasks} | {new.id: new for _, new in corrections}
    for task in list(settled.values()):
        parent = settled.get(task.parent or 0)
        if parent and parent.archived and task.archive_reason in ("", parent.archive_reason):
            settled[task.id] = structs.replace(task, archived_with_parent=True)
    return list(settled.values())


def own_ancestor(task: Task) -> Refusal:
    return Refusal(
        Code.LOOP,
        f"{task.public_id} {quote(task.text, 40)} cannot be a subtask of itself or of its own "
        "subtask. Name another parent, or first clear that subtask's parent.",
        id=task.public_id,
        field="parent",
        tasks=[{"id": task.public_id, "text": task.text}],
    )


def _action(old: Task, new: Task) -> str:
    if old.archived == new.archived:
        return "moved"
    return "archived" if new.archived else "restored"


class _Families:
    """The changed tasks, their parents, and the subtasks that the changes concern."""

    def __init__(self, tx: Transaction, pairs: Sequence[Pair]) -> None:
        self._tx = tx
        changed: dict[int, Task] = {}
        self._before: dict[int, Task] = {}
        leaders: list[int] = []
        for old, new in pairs:
            if not _has_moved(old, new):
                continue
            if new:
                changed[new.id] = new
            if old:
                self._before[old.id] = old
                leaders.append(old.id)
        followers = sorted(tx.among(Task, leaders, "parent"), key=attrgetter("position"))
        self._tasks = {task.id: task for task in followers} | changed
        while parents := tx.among(Task, self._missing_parents()):
            self._tasks |= {task.id: task for task in parents}
        self._subtasks: dict[int, list[Task]] = {}
        for task in self._tasks.values():
            if task.parent in self._tasks:
                self._subtasks.setdefault(task.parent, []).append(task)

    def _missing_parents(self) -> set[int]:
        return {task.parent for task in self._tasks.values() if task.parent} - self._tasks.keys()

    def corrections(self) -> list[Pair]:
        heads = [task for task in self._tasks.values() if task.parent not in self._tasks]
        settled = {task.id: task for task in heads} | self._outdented(heads)
        for parent in [settled[task.id] for task in heads if task.id in self._subtasks]:
            for task, key in self._keys(parent):
                settled[task.id] = self._following(task, parent, key)
        if unreached := self._tasks.keys() - settled.keys():
            raise own_ancestor(self._tasks[min(unreached)])
        pairs = ((task, settled[task.id]) for task in self._tasks.values())
        return [(old, new) for old, new in pairs if old is not new and old != new]

    def _outdented(self, heads: list[Task]) -> dict[int, Task]:
        """A task that has left its parent, or lost it, stands just after that family."""
        by_family: defaultdict[tuple[int, str], list[Task]] = defaultdict(list)
        outdented: dict[int, Task] = {}
        for task in heads:
            if task.parent or task.archived_with_parent:
                outdented[task.id] = structs.replace(task, parent=None, archived_with_parent=False)
            if subtask_key(task.position):
                by_family[task.list_id, family_key(task.position)].append(task)
        for (list_id, _), tasks in by_family.items():
            tasks.sort(key=attrgetter("position"))
            ids = [task.id for task in tasks]
            positions = positions_before(self._tx, list_id, tasks[0].position, ids)
            for task, position in zip(tasks, positions, strict=True):
                outdented[task.id] = structs.replace(
                    outdented.get(task.id, task), position=position
                )
        return outdented

    def _keys(self, parent: Task) -> Iterator[tuple[Task, str]]:
        """Newcomers go last, and the subtasks of a subtask directly after it."""
        subtasks = self._subtasks[parent.id]
        kept = {task.id: key for task in subtasks if (key := self._kept_key(task))}
        taken: list[str] = []
        if any(task.id not in kept or task.id in self._subtasks for task in subtasks):
            rows = self._tx.db.rows("SELECT id, position FROM tasks WHERE parent = ?", parent.id)
            others = (subtask_key(key) for task_id, key in rows if task_id not in self._tasks)
            taken = sorted({*kept.values(), *others})
        last = taken[-1] if taken else ""
        for task in sorted(subtasks, key=lambda task: task.id not in kept):
            key = kept.get(task.id) or between(last or None, None, task.id)
            yield task, key
            place = bisect_right(taken, key)
            following = taken[place] if place < len(taken) else None
            for deeper in self._descendants(task):
                key = between(key, following, deeper.id)
                yield deeper, key
            last = max(last, key)

    def _kept_key(self, task: Task) -> str:
        """Its place among its siblings, if it was given one or had one."""
        old = self._before.get(task.id)
        if old and old.parent == task.parent:
            return subtask_key(task.position) or subtask_key(old.position)
        return "" if old and old.position == task.position else subtask_key(task.position)

    def _descendants(self, task: Task) -> Iterator[Task]:
        pending = self._subtasks.get(task.id, [])[::-1]
        while pending:
            yield (found := pending.pop())
            pending += self._subtasks.get(found.id, [])[::-1]

    def _following(self, task: Task, parent: Task, key: str) -> Task:
        had_parent = self._before.get(task.id, task).parent == parent.id
        task = structs.replace(
            task,
            parent=parent.id,
            list_id=parent.list_id,
            group=parent.group,
            position=under(parent.position, key),
        )
        if parent.archived and not task.archived:
            is_taken = task.holder and not sessions.is_own(self._tx, task.holder)
            former = task.holder if is_taken else task.former_holder
            return structs.replace(
                task, archived=True, archived_with_parent=True, holder=None, former_holder=former
            )
        if parent.archived or not task.archived_with_parent:
            return task
        if had_parent and self._before.get(parent.id, parent).archived:
            task = structs.replace(task, archived=False, archive_reason="")
        return structs.replace(task, archived_with_parent=False)
