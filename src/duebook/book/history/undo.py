"""Undoing a revision with a new one, alone or with the later ones that are in its way."""

from typing import Any, Self

from msgspec import structs

from duebook.book.auth import access
from duebook.book.core.command import Result, Retryable, needs
from duebook.book.core.records import Calendar, Revision
from duebook.book.core.tables import placeholders, to_json
from duebook.book.core.transaction import Transaction, net_changes
from duebook.book.history.conflicts import Blocked
from duebook.book.history.later import LaterHistory
from duebook.book.history.log import RevisionInfo, changes_of, describe_revision
from duebook.book.history.reverse import reverse
from duebook.common.caller import AGENDA_READ, AGENDA_WRITE, TODO_READ, TODO_WRITE
from duebook.common.errors import Code, Refusal
from duebook.common.text import plural

CHANGES_SHOWN = 10
LATER_LIMIT = 1000


class Undone(Result):
    undone: RevisionInfo
    kept: list[str]
    """What stays as it is, and why."""
    later: list[int] = []
    """The later revisions that were undone with it, newest first."""
    calendars_removed: list[str] = []
    """Their uids, for the door to forget their passwords."""

    def without_words(self) -> Self:
        return structs.replace(self, undone=structs.replace(self.undone, changes=[]), kept=[])


class Undo(Retryable[Undone]):
    access = needs(TODO_READ, TODO_WRITE) + needs(AGENDA_READ, AGENDA_WRITE)

    revision: int | None = None
    """By default the person's own latest change here."""
    with_later: list[int] = []
    """The revisions that a refusal named in `later`. No others are ever undone with it."""

    def apply(self, tx: Transaction) -> Undone:
        target = _own_latest(tx) if self.revision is None else _numbered(tx, self.revision)
        access.check_undo(tx, target)
        if not target.size:
            raise Refusal(
                Code.NO_CHANGE,
                f"Revision {target.id} restored a backup. To reverse that, restore the "
                "before-restore backup that `duebook backup list` shows. To undo an earlier "
                "change, give its revision's number.",
            )
        shown = _describe(tx, target)
        history = LaterHistory(tx, target)
        kept, later = self._reverse(tx, history)
        changes = (change for number in history.chosen for change in history.changes(number))
        erased = {change.task_id for change in changes if not (change.old or change.new)}
        kept[:0] = [f"t{each} was deleted permanently" for each in sorted(filter(None, erased))]
        if not tx.change_count:
            reason = "; ".join(kept) or "it left nothing to reverse"
            raise Refusal(
                Code.NO_CHANGE,
                f"Revision {target.id} cannot be undone: {reason}. "
                "To go further back, give a revision's number from the log.",
            )
        tx.undoes = target.id
        removed = [old.uid for old, new in net_changes(tx.saved, Calendar) if not new]
        return Undone(shown, kept, later, removed)

    def answer_again(self, tx: Transaction, first: Undone) -> Undone:
        if target := tx.get(Revision, first.undone.revision):
            first.undone.changes = _describe(tx, target).changes
        return first

    def _reverse(self, tx: Transaction, history: LaterHistory) -> tuple[list[str], list[int]]:
        """Each try that is blocked names more revisions to take along, until one succeeds."""
        target, reason = history.target, ""
        while True:
            later = sorted(history.chosen - {target.id}, reverse=True)
            roll_back = tx.savepoint()
            _mark_undone(tx, history.chosen)
            try:
                kept = reverse(tx, history)
            except Blocked as blocked:
                roll_back()
                tx.placed.clear()
                reason = reason or blocked.conflicts[0].sentence
                causes = {each for conflict in blocked.conflicts for each in conflict.revisions}
                if not (causes := causes - history.chosen):
                    raise _refusal(target, reason) from None
                _take_along(tx, history, causes)
                continue
            if not later or set(later) == set(self.with_later):
                return kept, later
            roll_back()
            named = [_describe(tx, history.revisions[number]) for number in later]
            count = plural(len(later), "later revision")
            raise _refusal(target, f"{reason} It can be undone with {count}.", later=named)


def _refusal(target: Revision, reason: str, **details: Any) -> Refusal:
    message = f"Revision {target.id} cannot be undone. {reason}"
    return Refusal(Code.UNDO_CONFLICT, message, revision=target.id, **details)


def _take_along(tx: Transaction, history: LaterHistory, causes: set[int]) -> None:
    checked = set(history.chosen)
    history.choose(causes)
    if len(history.chosen) > LATER_LIMIT + 1:
        reason = f"Over {LATER_LIMIT:,} later revisions are in the way. Undo some of those first."
        raise _refusal(history.target, reason, limit=LATER_LIMIT)
    try:
        for number in history.chosen - checked:
            access.check_undo(tx, history.revisions[number])
    except Refusal:
        if tx.caller.grant is None:
            raise
        reason = "Later work that is not yours to undo is in the way. Ask the book's owner."
        raise _refusal(history.target, reason) from None


def _describe(tx: Transaction, revision: Revision) -> RevisionInfo:
    granted, values = tx.visible.granted_changes()
    first = f"{granted} ORDER BY sequence LIMIT ?"
    changes = changes_of(tx, revision.id, first, *values, CHANGES_SHOWN)
    return describe_revision(tx, revision, changes)


def _own_latest(tx: Transaction) -> Revision:
    where = "NOT agent AND NOT is_refresh AND who = ? AND undoes IS NULL AND undone_by IS NULL"
    values: list[Any] = [tx.caller.who]
    if tx.visible.project_id is not None:
        # The board is in no project, so its revisions are known by what they changed. A restore
        # lists no changes, and concerns every project. So does the inbox, for the door that
        # cleared an item of it.
        projects = tx.visible.projects.merged_with(tx.visible.project_id)
        here, parameters = tx.visible.changes_here()
        granted, granted_values = tx.visible.granted_changes()
        from_inbox = f"client = ? AND action IN ('answered', 'approved', 'rejected') AND {granted}"
        where += (
            f" AND (size = 0 OR project_id IN ({placeholders(projects)}) OR (project_id IS NULL "
            "AND EXISTS (SELECT 1 FROM changes WHERE revision = revisions.id "
            f"AND ({here} OR {from_inbox}))))"
        )
        values += [*projects, *parameters, tx.caller.client, *granted_values]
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


def _mark_undone(tx: Transaction, numbers: set[int]) -> None:
    """Undoing an undo puts the revisions that it undid back in force, and so on down the chain."""
    this_undo = tx.latest_revision() + 1
    pending = [(number, this_undo, True) for number in sorted(numbers)]
    while pending:  # the newest are taken out first, and the oldest put back first
        number, undo, undo_stands = pending.pop()
        old, new = (0, undo) if undo_stands else (undo, None)
        # One that another undo has taken out meanwhile stays that one's.
        if tx.db.rows(
            "UPDATE revisions SET undone_by = ? WHERE id = ? AND coalesce(undone_by, 0) = ? "
            "RETURNING id",
            *(new, number, old),
        ):
            undid = sorted(_undid(tx, number), reverse=undo_stands)
            pending += [(each, number, not undo_stands) for each in undid]


def _undid(tx: Transaction, number: int) -> list[int]:
    """What a revision undid. It is stored while `undone_by` still says so."""
    revision = tx.get(Revision, number)
    if not (revision and revision.undoes):
        return []
    query = "SELECT id FROM revisions WHERE id > ? AND id < ? AND undone_by = ?"
    marked = [each for (each,) in tx.db.rows(query, revision.undoes, number, number)]
    later = sorted({*revision.also_undoes, *marked})
    if later != revision.also_undoes:
        tx.db.run("UPDATE revisions SET also_undoes = ? WHERE id = ?", to_json(later), number)
    return [revision.undoes, *later]
