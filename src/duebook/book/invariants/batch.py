"""Applying a batch, so that an operation that is refused does not stop the others."""

from collections.abc import Iterable

from duebook.book.core.command import Op, Outcome, check_size
from duebook.book.core.transaction import Transaction
from duebook.book.invariants.check import enforce_invariants
from duebook.book.invariants.split_steps import regrouped_tasks
from duebook.common.errors import Code, Refusal

HALVING_LIMIT = 24
"""How often a batch is halved in search of the operations that break an invariant."""


def apply_each(tx: Transaction, ops: Iterable[Op]) -> list[Outcome]:
    """The invariants are checked once, after all the operations.

    If one is broken, the operations at fault are found and the others are applied without them.
    """
    ops = list(ops)
    check_size(ops, "operations")
    if not ops:
        raise Refusal(
            Code.EMPTY_PLAN, 'Nothing to do: "ops" was empty. Give at least one operation.'
        )
    roll_back = tx.savepoint()
    try:
        return _apply_together(tx, ops)
    except BrokenInvariant as broken:
        roll_back()
        if len(ops) == 1:
            return [refused_outcome(ops[0], broken.refusal)]
    in_parts, faults = _apply_in_parts(tx, ops)
    if len(faults) == len(ops):
        return in_parts
    # Between the parts, tasks may have been moved to keep steps whole that the batch would have
    # made whole by itself.
    roll_back()
    try:
        others = iter(_apply_together(tx, [op for n, op in enumerate(ops) if n not in faults]))
    except BrokenInvariant:  # it was those moves that kept the parts sound
        roll_back()
        return _apply_in_parts(tx, ops)[0]
    return [in_parts[n] if n in faults else next(others) for n in range(len(ops))]


class BrokenInvariant(Exception):
    def __init__(self, refusal: Refusal) -> None:
        self.refusal = refusal


def _apply_together(tx: Transaction, ops: list[Op]) -> list[Outcome]:
    outcomes = [apply_one(tx, op) for op in ops]
    try:
        enforce_invariants(tx)
    except Refusal as refusal:
        raise BrokenInvariant(refusal) from None
    moved_on = regrouped_tasks(tx)
    for outcome in outcomes:
        if outcome.ok and outcome.op == "move" and outcome.id in moved_on:
            outcome.message += ", but that would have split a step, so it is not there"
    return outcomes


def _apply_in_parts(tx: Transaction, ops: list[Op]) -> tuple[list[Outcome], set[int]]:
    """Halve what breaks an invariant until the fault is alone. Also gives the faults' places."""
    outcomes: list[Outcome] = []
    faults: set[int] = set()
    pending, halvings = _halves(ops), 1
    while pending:
        part = pending.pop()
        roll_back = tx.savepoint()
        try:
            outcomes += _apply_together(tx, part)
        except BrokenInvariant as broken:
            roll_back()
            if len(part) > 1 and halvings < HALVING_LIMIT:
                halvings += 1
                pending += _halves(part)
                continue
            cause = broken.refusal if len(part) == 1 else _too_many_faults(broken.refusal)
            faults.update(range(len(outcomes), len(outcomes) + len(part)))
            outcomes += [refused_outcome(op, cause) for op in part]
    return outcomes, faults


def _halves(ops: list[Op]) -> list[list[Op]]:
    """The second first, as a stack has them."""
    middle = len(ops) // 2
    return [ops[middle:], ops[:middle]]


def apply_one(tx: Transaction, op: Op) -> Outcome:
    """The invariants are left to the caller."""
    written = tx.change_count
    try:
        outcome = op.apply(tx)
    except Refusal as refusal:
        if tx.change_count != written:
            raise  # half an operation must not be kept
        return refused_outcome(op, refusal)
    outcome.op = op.op
    return outcome


def refused_outcome(op: Op, refusal: Refusal) -> Outcome:
    return Outcome(
        op=op.op,
        ok=False,
        message=str(refusal),
        id=refusal.details.get("id"),
        subject=refusal.details.get("subject"),
        code=refusal.code,
        details=refusal.details,
    )


def _too_many_faults(refusal: Refusal) -> Refusal:
    return Refusal(
        refusal.code,
        f"This change or one beside it was at fault; send them in smaller calls. {refusal}",
    )
