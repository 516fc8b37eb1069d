"""What an agent of `duebook work` may not do: only the runner takes tasks and closes them."""

from duebook.book.core.records import Pair, Task
from duebook.book.core.transaction import Transaction
from duebook.common.errors import Code, Refusal


def refuse_beyond_own_task(tx: Transaction, tasks: list[Pair], lists: list[Pair]) -> None:
    own = tx.visible.number_of(tx.caller.task or "")
    ends_review = any(old and new and old.review > new.review for old, new in lists)
    if ends_review or any(old and not _is_allowed(own, old, new) for old, new in tasks):
        raise Refusal(
            Code.SCOPE_DENIED,
            f"duebook work started you for {tx.caller.task} alone. You may note, ask, split and "
            "file, but not take, close, answer or reword other work, or end a review. Stop once "
            "your task is finished or no longer yours.",
            scopes=[],
        )


def _is_allowed(own: int | None, old: Task, new: Task | None) -> bool:
    if new is None or new.holder not in (None, old.holder) or (old.question and not new.question):
        return False
    is_its_filing = own in (old.parent, old.found_in)
    return (
        (old.done, old.in_review) == (new.done, new.in_review)
        and (is_its_filing or old.archived == new.archived)
        and (
            is_its_filing
            or old.id == own
            or (old.text, old.description, old.summary) == (new.text, new.description, new.summary)
        )
    )
