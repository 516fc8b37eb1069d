"""Applying a batch, so that an operation that is refused does not stop the others."""

from collections.abc import Iterable

from duebook.book.core.command import Op, Outcome, check_size
from duebook.book.core.transaction import Transaction
from duebook.book.invariants.check import enforce_invariants
from duebook.common.errors import Code, Refusal

RETRY_LIMIT = 24
"""How often a batch is halved in search of the operations that break an invariant."""


def apply_each(tx: Transaction, ops: Iterable[Op]) -> list[Outcome]:
    """The invariants are checked once, after all the operations.

    If one is broken, the batch is rolled back and applied as two halves, and so on, until the
    operation at fault is alone.
    """
    pending = [list(ops)]
    check_size(pending[0], "operations")
    if not pending[0]:
        raise Refusal(
            Code.EMPTY_PLAN, 'Nothing to do: "ops" was empty. Give at least one operation.'
        )
    outcomes: list[Outcome] = []
    retries = 0
    while pending:
        part = pending.pop()
        roll_back = tx.savepoint()
        results = [_apply(tx, op) for op in part]
        try:
            enforce_invariants(tx)
        except Refusal as refusal:
            roll_back()
            if len(part) > 1 and retries < RETRY_LIMIT:
                retries += 1
                middle = len(part) // 2
                pending += [part[middle:], part[:middle]]
                continue
            cause = refusal if len(part) == 1 else _too_many_faults(refusal)
            results = [_refused(op, cause) for op in part]
        outcomes += results
    return outcomes


def _apply(tx: Transaction, op: Op) -> Outcome:
    written = tx.change_count
    try:
        outcome = op.apply(tx)
    except Refusal as refusal:
        if tx.change_count != written:
            raise  # half an operation must not be kept
        return _refused(op, refusal)
    outcome.op = op.op
    return outcome


def _refused(op: Op, refusal: Refusal) -> Outcome:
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
