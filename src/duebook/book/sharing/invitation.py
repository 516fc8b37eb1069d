"""Telling someone in a clone that its remote has a shared backlog."""

from duebook.book.core.transaction import Transaction
from duebook.common.shared_branch import invitation_in


def invitation(tx: Transaction) -> str | None:
    """Nothing once the person has agreed to share the project, even if they have turned it off."""
    repository = tx.visible.named_repository or tx.caller.repository
    words = repository and invitation_in(repository, has_tasks=_has_tasks(tx))
    if not words or not tx.visible.own_repository():
        return None
    was_shared = tx.db.rows("SELECT 1 FROM shares WHERE project_id = ?", tx.visible.project_id)
    return None if was_shared else words


def _has_tasks(tx: Transaction) -> bool:
    own = (each for each in tx.visible.lists.values() if each.project_id == tx.visible.project_id)
    return any(each.open_count or each.done_count for each in own)
