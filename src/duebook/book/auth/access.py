"""Scopes: what a caller with a grant may run, and what it is told. `Visibility` has the rest."""

from collections.abc import Generator
from contextlib import contextmanager
from typing import Any

from msgspec import Struct, json

from duebook.book.core.command import OWNER_ONLY, Batch, Command, Outcome, Result
from duebook.book.core.past_words import PastWords, without_past_words
from duebook.book.core.records import (
    PARENT_OF,
    TRACKED,
    Event,
    Project,
    Record,
    Revision,
    Task,
    TaskList,
)
from duebook.book.core.transaction import Transaction
from duebook.common.caller import AGENDA_READ, AGENDA_WRITE, TODO_READ, TODO_WRITE, Caller, Grant
from duebook.common.errors import Code, Refusal
from duebook.common.text import quote
from duebook.store.base import Store

READ_FOR = {TODO_WRITE: TODO_READ, AGENDA_WRITE: AGENDA_READ}
ABOUT_THE_REQUEST = frozenset(
    {
        Code.BAD_ARGUMENT,
        Code.BAD_COLOR,
        Code.BAD_DATE,
        Code.BAD_OP,
        Code.BAD_RECURRENCE,
        Code.BAD_START,
        Code.BAD_ZONE,
        Code.EMPTY_PLAN,
        Code.EVENT_NOT_FOUND,
        Code.LIST_IS_BUILTIN,
        Code.LIST_NAME_EMPTY,
        Code.LIST_NOT_FOUND,
        Code.NAME_EMPTY,
        Code.NAME_TAKEN,
        Code.NOT_FOUND,
        Code.PROJECT_NOT_FOUND,
        Code.TASK_NOT_FOUND,
        Code.TEXT_EMPTY,
        Code.TITLE_EMPTY,
        Code.TOO_LONG,
        Code.TOO_MANY,
    }
)
"""The codes of refusals that repeat nothing from the book but the names of lists."""
ABOUT_THE_DATABASE = {
    Code.STORAGE: "The book's database cannot be used just now. Try again.",
    Code.OUTCOME_UNKNOWN: "The connection to the book's database was lost while saving, so the "
    "change may or may not have been saved. Read the book before you try again.",
    Code.NEWER_BOOK: "The book was written by a newer duebook. "
    "Ask its owner to upgrade this server.",
    Code.FOREIGN_DATABASE: "This server's database is not a duebook database. Tell its owner.",
}


def require(caller: Caller, *scopes: str) -> None:
    if missing := [scope for scope in scopes if not caller.may(scope)]:
        raise Refusal(
            Code.SCOPE_DENIED,
            f"That needs the scope {' and '.join(missing)}, which you were not given. "
            "Ask the book's owner for it.",
            scopes=missing,
        )


def check(command: Command[Any], caller: Caller) -> str | None:
    """Refuse what the caller may not run. Gives the scope that it lacks to read what it writes."""
    if caller.grant is None:
        return None
    if command.access == OWNER_ONLY:
        raise Refusal(Code.SCOPE_DENIED, "Only the book's owner may do that.", scopes=[])
    # The set that the caller has, or else the one that it comes nearest to.
    scopes = max(
        command.access, key=lambda each: (all(map(caller.may, each)), any(map(caller.may, each)))
    )
    if command.writes() and scopes == (TODO_READ,):  # a read that also claims
        scopes = (TODO_READ, TODO_WRITE)
    require(caller, *scopes)
    reading = [READ_FOR[scope] for scope in scopes if scope in READ_FOR]
    unread = next((scope for scope in reading if not caller.may(scope)), None)
    if unread and command.compares_stored_values():
        require(caller, unread)
    return unread


def check_grant_is_current(db: Store, grant: Grant | None) -> None:
    """A grant is read before its call begins, and a restore in between may renumber projects."""
    if grant is None or grant.project_id is None:
        return
    if grant.token:
        stored = db.value("SELECT project_id FROM tokens WHERE digest = ?", grant.token)
    elif grant.app:
        stored = db.value("SELECT project_id FROM apps WHERE app_id = ?", grant.app)
    else:
        return
    if stored != grant.project_id:
        raise Refusal(
            Code.STORAGE,
            "The book was just restored, or your access was changed. Try again.",
            busy=True,
        )


def _withheld(code: Code | None, subject: str | None, unread: str) -> str:
    what = f"{subject} was left as it is" if subject else "That was refused"
    return f"{what} ({code}). Only a caller with the scope {unread} is told more."


@contextmanager
def withholding(caller: Caller, unread: str | None) -> Generator[None]:
    """Keep out of a refusal the database's address, and what the caller may write but not read."""
    try:
        yield
    except Refusal as refusal:
        if refusal.details.get("busy"):
            raise
        if caller.grant and refusal.code in ABOUT_THE_DATABASE:
            raise type(refusal)(refusal.code, ABOUT_THE_DATABASE[refusal.code]) from None
        if unread and refusal.code not in ABOUT_THE_REQUEST:
            raise Refusal(refusal.code, _withheld(refusal.code, None, unread)) from None
        raise


def withhold(result: Result, unread: str) -> None:
    """Keep stored words out of a batch's result. An add repeats only what it was given."""
    if not isinstance(result, Batch):
        return
    for name in result.__struct_fields__:
        shown: Any = getattr(result, name)
        if name != "outcomes" and shown and type(shown) is list and isinstance(shown[0], Struct):
            setattr(result, name, [])
    for place, outcome in enumerate(result.outcomes):
        names_a_record = outcome.id and not outcome.id.startswith(TaskList.prefix)
        if names_a_record or not (outcome.ok or outcome.code in ABOUT_THE_REQUEST):
            result.outcomes[place] = _without_words(outcome, unread)


def _without_words(outcome: Outcome, unread: str) -> Outcome:
    if outcome.ok:
        message = f"applied {outcome.op} to {outcome.id}"
    else:
        message = _withheld(outcome.code, outcome.id, unread)
    return Outcome(op=outcome.op, ok=outcome.ok, message=message, id=outcome.id, code=outcome.code)


def check_undo(tx: Transaction, revision: Revision) -> None:
    """Refuse an undo that would reach outside the caller's grant, or widen another's."""
    if tx.caller.grant is None:
        _check_merge_again(tx, revision)
    elif not _is_within_grant(tx, revision):
        raise Refusal(Code.NOTHING_TO_UNDO, f"Revision {revision.id} is not yours to undo.")


def _is_within_grant(tx: Transaction, revision: Revision) -> bool:
    """Whether the caller may read and write all that the revision touched, then and now."""
    where, ids = tx.visible.granted_changes()
    rows = tx.db.rows(
        f'SELECT kind, record_id, task_id, "old" FROM changes WHERE revision = ? AND {where}',
        *(revision.id, *ids),
    )
    is_visible = len(rows) == revision.size
    for table in {row[0] for row in rows}:
        records = tx.among(TRACKED[table], {row[1] for row in rows if row[0] == table})
        is_visible &= table != Project.table and all(map(tx.visible.shows, records))
        require(tx.caller, AGENDA_WRITE if table == Event.table else TODO_WRITE)
    changes: list[tuple[type[Record], int, int | None, dict[str, Any]]] = [
        (TRACKED[table], record_id, task_id, json.decode(old))
        for table, record_id, task_id, old in rows
        if old
    ]
    for kind, column in set(PARENT_OF.values()):  # the places that things would go back to
        parents = tx.among(kind, {old.get(column) for *_, old in changes} - {None})
        is_visible &= all(map(tx.visible.shows, parents))
    if not is_visible or revision.who == tx.caller.who:  # what it replaced itself, it has seen
        return is_visible
    past = PastWords(tx)
    return all(
        past.are_readable(kind, record_id, task_id)
        or (kind is Task and without_past_words(old, tx.get(Task, record_id)) == old)
        for kind, record_id, task_id, old in changes
    )


def _check_merge_again(tx: Transaction, revision: Revision) -> None:
    """Undoing the undo of a merge merges again, and cannot ask."""
    if revision.undoes is None:
        return
    projects = tx.visible.projects
    query = 'SELECT record_id, "old" FROM changes WHERE revision = ? AND kind = ?'
    for project_id, old in tx.db.rows(query, revision.id, Project.table):
        target = projects.by_id.get(json.decode(old).get("merged_into"))
        if target is None:
            continue
        source = projects.by_id[project_id]
        refused = f"Revision {revision.id} cannot be undone."
        if target.merged_into:
            raise Refusal(
                Code.UNDO_CONFLICT,
                f"{refused} The project {quote(target.name)} has been merged into another since.",
            )
        if widened := projects.widened_by_merge(source, target):
            raise Refusal(
                Code.WIDENS_GRANT,
                f"{refused} It would merge {quote(source.name)} into {quote(target.name)} again, "
                f"and open both to {', '.join(widened)}. Use `duebook projects merge`, which asks.",
                grants=widened,
            )
