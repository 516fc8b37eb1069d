"""The same operations on many tasks, in one revision."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any

from msgspec import UNSET, Struct, structs

from duebook.book.core.command import (
    BATCH_LIMIT,
    Op,
    Outcome,
    Retryable,
    UnreadableOp,
    check_size,
    needs,
    quote_subject,
)
from duebook.book.core.decoding import decode
from duebook.book.core.inherited import parents_among
from duebook.book.core.limits import REQUEST_LIMIT
from duebook.book.core.records import Pair, Task
from duebook.book.core.steps import position_after, positions_before
from duebook.book.core.tables import to_json
from duebook.book.core.transaction import Transaction
from duebook.book.invariants.batch import apply_each, apply_one, refused_outcome
from duebook.book.invariants.check import enforce_invariants
from duebook.book.tasks.changes.completion import Approve, Complete, Reopen
from duebook.book.tasks.changes.loose_ends import mention_loose_ends
from duebook.book.tasks.changes.operations import (
    Claim,
    Move,
    Remove,
    TaskOp,
    changed_since_read,
    no_change,
    task_outcome,
)
from duebook.book.tasks.changes.relative_edits import AnyTaskOp
from duebook.book.tasks.changes.subtasks import settle_families
from duebook.book.tasks.changes.update import Closing, TasksChanged, watch_closing
from duebook.book.tasks.work.claims import refusal
from duebook.book.tasks.work.context import context_of_batch
from duebook.common.caller import TODO_WRITE
from duebook.common.errors import Code, Refusal
from duebook.common.text import quote

TASK_LIMIT = 10_000
ERASE_LIMIT = 1000
"""Each erasure rewrites the history, so it cannot be saved together with the others."""
OP_LIMIT = 5


class _Ops(Struct):
    ops: list[AnyTaskOp]


class UpdateMany(Retryable[TasksChanged]):
    """Each task has an outcome for each operation, as in `UpdateTasks`."""

    access = needs(TODO_WRITE)
    example = '{"tasks": ["t12", "t13"], "ops": [{"op": "tag", "tag": "design"}]}'

    tasks: list[str]
    ops: list[dict[str, Any]]
    """Without their `task`."""
    was: dict[str, dict[str, Any]] = {}
    """By task, fields as the caller last read them. A task in which one has changed is refused."""
    session: str | None = None

    def session_name(self) -> str | None:
        return self.session

    def operations(self) -> Sequence[TaskOp]:
        check_size(self.ops, "operations", OP_LIMIT)
        ops = decode(_Ops, {"ops": [{**op, "task": "each"} for op in self.ops]}).ops
        for op in ops:
            if isinstance(op, UnreadableOp):
                raise Refusal(op.code, op.message)
        return ops

    def compares_stored_values(self) -> bool:
        return bool(self.was) or super().compares_stored_values()

    def apply(self, tx: Transaction) -> TasksChanged:
        check_size(self.tasks, "tasks", TASK_LIMIT)
        ops = self.operations()
        if len(to_json(self.ops)) * len(self.tasks) > REQUEST_LIMIT:
            raise Refusal(
                Code.TOO_LONG, "That would write over the limit of 4 MB. Give fewer tasks at once."
            )
        if any(map(_is_erasure, ops)):
            check_size(self.tasks, "tasks to delete permanently", ERASE_LIMIT)
        names = list({tx.visible.number_of(name) or name: name for name in self.tasks}.values())
        if not (names and ops):
            raise Refusal(Code.EMPTY_PLAN, "Nothing to do. Give at least one task and operation.")
        closes = any(isinstance(op, Closing) for op in ops)
        now_ready = watch_closing(tx, names if closes else [])
        outcomes = _apply_unless_changed(tx, ops, names, self.was)
        mention_loose_ends(tx, outcomes)
        return TasksChanged(outcomes, now_ready.tasks(), context_of_batch(tx, outcomes))


def _apply_unless_changed(
    tx: Transaction, ops: Sequence[TaskOp], names: list[str], was: dict[str, dict[str, Any]]
) -> list[Outcome]:
    if not was:
        return _apply_all(tx, ops, names)
    seen = {tx.visible.number_of(name) or 0: fields for name, fields in was.items()}
    tasks = [task for task in tx.among(Task, seen) if task.list_id in tx.visible.lists]
    by_id = changed_since_read(tx, tasks, seen)
    if any(isinstance(op, Closing | Move) for op in ops):  # a parent takes its subtasks along
        changed = {task.parent: task for task in tasks if task.parent and task.id in by_id}
        for parent in tx.among(Task, changed.keys() - by_id.keys()):
            message = f"has a subtask, {changed[parent.id].public_id}, that someone else changed."
            by_id[parent.id] = refusal(Code.CONFLICT, parent, message)
    conflicts = {name: by_id.get(tx.visible.number_of(name) or 0) for name in names}
    applied = iter(_apply_all(tx, ops, [name for name in names if not conflicts[name]]))
    return [
        refused_outcome(op, conflict) if conflict else next(applied)
        for conflict in conflicts.values()
        for op in ops
    ]


def _apply_all(tx: Transaction, ops: Sequence[TaskOp], names: list[str]) -> list[Outcome]:
    """A loop refuses a large action whole. In a small one, only the tasks that would close it."""
    roll_back = tx.savepoint()
    by_op = [_apply_to_each(tx, op, names) for op in ops]
    try:
        enforce_invariants(tx)
    except Refusal:
        if len(names) * len(ops) > BATCH_LIMIT:
            raise
        roll_back()
        return apply_each(tx, [structs.replace(op, task=name) for name in names for op in ops])
    return [outcome for of_task in zip(*by_op, strict=True) for outcome in of_task]


def _apply_to_each(tx: Transaction, op: TaskOp, names: list[str]) -> list[Outcome]:
    """One outcome for each of these distinct tasks. The invariants are left to the caller."""
    numbers = [tx.visible.number_of(name) for name in names]
    found = tx.among(Task, list(filter(None, numbers)))
    visible = {task.id: task for task in found if task.list_id in tx.visible.lists}
    tasks = [visible[number] for number in numbers if number in visible]
    followers: list[Task] = []
    if isinstance(op, Remove) or (isinstance(op, Move) and op.parent is not None):
        followers = [task for task in tasks if task.parent in visible]
        tasks = [task for task in tasks if task.parent not in visible]
    outcomes: dict[int | None, Outcome] = {}
    if isinstance(op, Move) and not _moves_subtasks(tx, op, tasks):
        outcomes.update(_move(tx, op, tasks))
    elif _can_be_deferred(tx, op):
        outcomes.update(_apply_together(tx, op, tasks).items())
    else:
        in_turn = reversed(tasks) if _puts_each_first(tx, op) else tasks
        outcomes.update((task.id, _apply_alone(tx, op, task)) for task in in_turn)
    outcomes.update((task.id, _with_parent(task, outcomes[task.parent])) for task in followers)
    return [
        outcomes.get(number) or apply_one(tx, structs.replace(op, task=name))
        for name, number in zip(names, numbers, strict=True)
    ]


def _is_erasure(op: TaskOp) -> bool:
    return isinstance(op, Remove) and op.permanent


def _can_be_deferred(tx: Transaction, op: TaskOp) -> bool:
    """An agent's claim looks at the claims that it already has."""
    is_agents_claim = isinstance(op, Claim) and tx.caller.agent
    return not (_is_erasure(op) or isinstance(op, Move) or is_agents_claim)


def _apply_alone(tx: Transaction, op: TaskOp, task: Task) -> Outcome:
    return apply_one(tx, structs.replace(op, task=task.public_id))


def _apply_together(tx: Transaction, op: TaskOp, tasks: list[Task]) -> dict[int, Outcome]:
    """Tasks whose change may reach others go last, one at a time."""
    alone = parents_among(tx.db, [task.id for task in tasks])
    if isinstance(op, Complete | Approve | Reopen):
        alone.update(task.id for task in tasks if task.recurrence or task.series)
    together = [task for task in tasks if task.id not in alone]
    with tx.saving_together() as kept_back:
        outcomes = {task.id: _apply_deferred(tx, op, task, kept_back) for task in together}
    pairs = [(old, new) for _, (old, new) in kept_back if isinstance(new, Task)]
    last = sorted((each for each in tasks if each.id in alone), key=lambda each: not each.parent)
    outcomes |= {each.id: _apply_alone(tx, op, each) for each in last}
    if alone:  # subtasks may have followed those
        current = {task.id: task for task in tx.among(Task, [new.id for _, new in pairs])}
        pairs = [(old, current.get(new.id)) for old, new in pairs]
    phrases = settle_families(tx, pairs)
    applied = [outcome for outcome in outcomes.values() if outcome.ok]
    if len(applied) == 1:
        applied[0].message = "; ".join([applied[0].message, *phrases])
    return outcomes


def _with_parent(task: Task, parents: Outcome) -> Outcome:
    verb = "went" if parents.ok else "stayed"
    message = f"{task.public_id} {quote_subject(task.text)} {verb} with its parent {parents.id}"
    return structs.replace(parents, message=message, id=task.public_id, subject=task.text)


def _puts_each_first(tx: Transaction, op: TaskOp) -> bool:
    """Whether a move is to just after a family or a subtask, and so ahead of the one before."""
    if not isinstance(op, Move) or op.parent is UNSET:
        return False
    if not op.parent:
        return not (op.before or op.list_name) and op.group is UNSET
    parent = tx.get(Task, tx.visible.number_of(op.parent))
    return bool(parent and parent.parent)


def _moves_subtasks(tx: Transaction, op: Move, tasks: list[Task]) -> bool:
    """Whether tasks may join or leave a family, which is decided for each of them."""
    ahead_of = tx.get(Task, tx.visible.number_of(op.before or ""))
    return op.parent is not UNSET or any(task and task.parent for task in (ahead_of, *tasks))


def _apply_deferred(
    tx: Transaction, op: TaskOp, task: Task, kept_back: list[tuple[str, Pair]]
) -> Outcome:
    written = len(kept_back)
    try:
        verb, detail = op.change(tx, task)
    except Refusal as cause:
        if len(kept_back) != written:
            raise
        return refused_outcome(op, cause)
    if len(kept_back) == written:
        return refused_outcome(op, no_change(task))
    _, (_, changed) = kept_back[written]
    return _applied(op, verb, changed if isinstance(changed, Task) else task, detail)


def _move(tx: Transaction, op: Move, tasks: list[Task]) -> Iterator[tuple[int, Outcome]]:
    """Of the neighbours that go to one place, the first is moved and the others follow it."""

    def destination(task: Task) -> tuple[int, str] | None:
        return None if op.before else (task.list_id, task.group if op.group is UNSET else "")

    ahead_of = tx.visible.number_of(op.before or "")
    for _, run in groupby((task for task in tasks if task.id != ahead_of), destination):
        first, *others = run
        outcome = _apply_alone(tx, op, first)
        yield first.id, outcome
        if not (outcome.ok or outcome.code == Code.NO_CHANGE):
            yield from ((task.id, _apply_alone(tx, op, task)) for task in others)
        elif others:
            leader = tx.visible.require_task(first.public_id)
            _put_after(tx, leader, others)
            detail = f" to {quote(tx.visible.address(tx.visible.lists[leader.list_id]))}"
            if leader.group:
                detail += f", step {quote(leader.group)}"
            yield from ((task.id, _applied(op, "moved", task, detail)) for task in others)
    yield from ((task.id, _apply_alone(tx, op, task)) for task in tasks if task.id == ahead_of)


def _put_after(tx: Transaction, leader: Task, tasks: list[Task]) -> None:
    before = position_after(tx, leader.list_id, leader.position)
    positions = positions_before(tx, leader.list_id, before, [task.id for task in tasks])
    pairs = [
        (task, structs.replace(task, list_id=leader.list_id, group=leader.group, position=position))
        for task, position in zip(tasks, positions, strict=True)
    ]
    tx.save("moved", [(old, new) for old, new in pairs if old != new])
    settle_families(tx, pairs)


def _applied(op: Op, verb: str, task: Task, detail: str) -> Outcome:
    return structs.replace(task_outcome(verb, task, detail), op=op.op)
