"""Undoing a revision with a new one, where that destroys nobody's later work."""

from typing import Any, Self

from msgspec import structs

from duebook.book.auth import access
from duebook.book.core.command import Result, Retryable, needs
from duebook.book.core.records import Revision
from duebook.book.core.tables import placeholders
from duebook.book.core.transaction import Transaction
from duebook.book.history.log import RevisionInfo, changes_of, describe_revision
from duebook.book.history.reverse import reverse
from duebook.common.caller import AGENDA_READ, AGENDA_WRITE, TODO_READ, TODO_WRITE
from duebook.common.errors import Code, Refusal

CHANGES_SHOWN = 10


class Undone(Result):
    undone: RevisionInfo
    kept: list[str]
    """What stays as it is, and why."""

    def without_words(self) -> Self:
        return structs.replace(self, undone=structs.replace(self.undone, changes=[]), kept=[])


class Undo(Retryable[Undone]):
    access = needs(TODO_READ, TODO_WRITE) + needs(AGENDA_READ, AGENDA_WRITE)

    revision: int | None = None
    """By default the person's own latest change here."""

    def apply(self, tx: Transaction) -> Undone:
        target = _own_latest(tx) if self.revision is None else _numbered(tx, self.revision)
        access.check_undo(tx, target)
        changes = changes_of(tx, target.id, "TRUE ORDER BY sequence")
        shown = describe_revision(tx, target, changes[:CHANGES_SHOWN])
        erased = {change.task_id for change in changes if not (change.old or change.new)}
        kept = [f"t{task_id} was deleted permanently" for task_id in sorted(filter(None, erased))]
        try:
            kept += reverse(tx, target, [change for change in changes if change.old or change.new])
        except Refusal as refusal:
            raise Refusal(
                Code.UNDO_CONFLICT, f"Revision {target.id} cannot be undone. {refusal}"
            ) from None
        if not tx.change_count:
            reason = "; ".join(kept) or "it left nothing to reverse"
            raise Refusal(
                Code.NO_CHANGE,
                f"Revision {target.id} cannot be undone: {reason}. "
                "To go further back, give a revision's number from the log.",
            )
        tx.undoes = target.id
        _mark_undone(tx, target)
        return Undone(shown, kept)


def _own_latest(tx: Transaction) -> Revision:
    where = "NOT agent AND who = ? AND undoes IS NULL AND undone_by IS NULL"
    values: list[Any] = [tx.caller.who]
    if tx.visible.project_id is not None:
        # The board is in no project, so its revisions are known by what they changed.
        projects = tx.visible.projects.merged_with(tx.visible.project_id)
        here, parameters = tx.visible.changes_here()
        where += (
            f" AND (project_id IN ({placeholders(projects)}) OR (project_id IS NULL "
            f"AND EXISTS (SELECT 1 FROM changes WHERE revision = revisions.id AND {here})))"
        )
        values += [*projects, *parameters]
    if found := tx.first(Revision, f"{where} ORDER BY id DESC", *values):
        return found
    raise Refusal(
        Code.NOTHING_TO_UNDO,
        "You have no change of your own to undo here. "
        "For an agent's, give its revision number from the log.",
    )


def _numbered(tx: Transaction, number: int) -> Revision:
    found = tx.get(Revision, number)
    if found is None:
        raise Refusal(Code.NOTHING_TO_UNDO, f"There is no revision {number}. See the log.")
    if found.undone_by:
        raise Refusal(
            Code.NOTHING_TO_UNDO,
            f"Revision {found.id} was already undone by revision {found.undone_by}. "
            "Undo that one to bring it back.",
        )
    return found


def _mark_undone(tx: Transaction, target: Revision) -> None:
    """Undoing an undo puts the revision that it undid back in force, and so on down the chain."""
    undone_by: int | None = tx.latest_revision() + 1
    revision: Revision | None = target
    while revision:
        tx.db.run("UPDATE revisions SET undone_by = ? WHERE id = ?", undone_by, revision.id)
        undone_by = None if undone_by else revision.id
        revision = tx.get(Revision, revision.undoes)
