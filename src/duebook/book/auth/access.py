"""Scopes: what a caller with a grant may run, and what it is told. `View` has what it sees."""

import re
from collections.abc import Generator
from contextlib import contextmanager
from typing import Any

from msgspec import Struct, json

from duebook.book.core.command import Batch, Command, Outcome, Result
from duebook.book.core.records import TRACKED, Checklist, Project, Record, Revision, Task, TaskList
from duebook.book.core.tables import placeholders
from duebook.book.core.transaction import Transaction
from duebook.common.caller import AGENDA_READ, AGENDA_WRITE, TODO_READ, TODO_WRITE, Caller
from duebook.common.errors import Refusal

# By name, so that a short command need not import them all.
COMMANDS_NEEDING: dict[tuple[str, ...], str] = {
    (): "GetLocale ParseCapture ParseDate GetLiveUpdate Snooze Dismiss "
    "GetToken SignIn SignOut GetGrant AskForScopes",  # only the server sends these
    (
        TODO_READ,
    ): "ListTasks GetNextTask GetLists ListProjects ListChecklists GetChecklist ListRevisions "
    "GetOverview GetToday ListSteps ListColumns GetTaskPanel",
    (TODO_WRITE,): "AddTasks UpdateTasks UpdateLists UpdateBacklog",
    (TODO_READ, TODO_WRITE): "WriteChecklist Undo",  # these answer with others' words
    (AGENDA_READ,): "GetAgenda ListEvents ListRevisions",
    (AGENDA_WRITE,): "AddEvents UpdateEvents RemoveEvents UpdateAgenda",
    (AGENDA_READ, AGENDA_WRITE): "Undo",
}
NEEDS = {
    name: [needs for needs, names in COMMANDS_NEEDING.items() if name in names.split()]
    for name in " ".join(COMMANDS_NEEDING.values()).split()
}
"""The sets of scopes that each open a command. One that is not here is the owner's alone."""

READ_FOR = {TODO_WRITE: TODO_READ, AGENDA_WRITE: AGENDA_READ}
ABOUT_THE_REQUEST = re.compile(
    r"(BAD|TOO|NAME)_\w+|\w+_NOT_FOUND|(TEXT|TITLE|LIST_NAME)_EMPTY|EMPTY_PLAN|LIST_IS_BUILTIN"
)
"""The codes of refusals that repeat nothing from the book but the names of lists."""
ABOUT_THE_DATABASE = {
    "STORAGE": "The book's database cannot be used just now. Try again.",
    "OUTCOME_UNKNOWN": "The connection to the book's database was lost while saving, so the change "
    "may or may not have been saved. Read the book before you try again.",
    "NEWER_BOOK": "The book was written by a newer duebook. Ask its owner to upgrade this server.",
    "FOREIGN_DATABASE": "This server's database is not a duebook database. Tell its owner.",
}
PARENTS: dict[str, type[Record]] = {
    "project_id": Project,
    "list_id": TaskList,
    "task_id": Task,
    "checklist_id": Checklist,
}
IS_EVENT = "changes.kind = 'events'"


def require(caller: Caller, *scopes: str) -> None:
    if missing := [scope for scope in scopes if not caller.may(scope)]:
        raise Refusal(
            "SCOPE_DENIED",
            f"That needs the scope {' and '.join(missing)}, which you were not given. "
            "Ask the book's owner for it.",
            scopes=missing,
        )


def check(command: Command[Any], caller: Caller) -> str | None:
    """Refuse what the caller may not run. Gives the scope that it lacks to read what it writes."""
    if caller.grant is None:
        return None
    choices = NEEDS.get(type(command).__name__)
    if choices is None:
        raise Refusal("SCOPE_DENIED", "Only the book's owner may do that.", scopes=[])
    needs = max(choices, key=lambda it: (all(map(caller.may, it)), any(map(caller.may, it))))
    if command.writes() and needs == (TODO_READ,):  # a read that also claims
        needs = (TODO_READ, TODO_WRITE)
    require(caller, *needs)
    unread = next((READ_FOR[it] for it in needs if not caller.may(READ_FOR.get(it, it))), None)
    ops: list[object] = getattr(command, "ops", None) or getattr(command, "changes", [])
    if unread and any(getattr(op, "was", None) for op in ops):  # it would confirm a guess
        require(caller, unread)
    return unread


def _withheld(code: str | None, subject: str | None, unread: str) -> str:
    what = f"{subject} was left as it is" if subject else "That was refused"
    return f"{what} ({code}). Only a caller with the scope {unread} is told more."


@contextmanager
def withholding(caller: Caller, unread: str | None) -> Generator[None]:
    """Keep out of a refusal the database's address, and what the caller may write but not read."""
    try:
        yield
    except Refusal as refusal:
        if caller.grant and refusal.code in ABOUT_THE_DATABASE:
            raise type(refusal)(refusal.code, ABOUT_THE_DATABASE[refusal.code]) from None
        if unread and not ABOUT_THE_REQUEST.fullmatch(refusal.code):
            raise Refusal(refusal.code, _withheld(refusal.code, None, unread)) from None
        raise


def withhold(result: Result, unread: str) -> None:
    """The same for a batch's result. An add repeats only what it was given."""
    if not isinstance(result, Batch):
        return
    for name in result.__struct_fields__:
        shown: Any = getattr(result, name)
        if name != "outcomes" and shown and type(shown) is list and isinstance(shown[0], Struct):
            setattr(result, name, [])
    for place, it in enumerate(result.outcomes):
        names_a_record = it.id and not it.id.startswith(TaskList.prefix)
        if names_a_record or not (it.ok or ABOUT_THE_REQUEST.fullmatch(it.code or "")):
            message = f"applied {it.op} to {it.id}" if it.ok else _withheld(it.code, it.id, unread)
            bare = Outcome(op=it.op, ok=it.ok, message=message, id=it.id, code=it.code)
            result.outcomes[place] = bare


def readable_changes(tx: Transaction) -> tuple[str, list[int]]:
    """The condition for the history rows that the caller's grant lets it read."""
    caller = tx.caller
    if caller.grant is None:
        return "TRUE", []
    ids = list(tx.visible.projects.by_id) if caller.may(TODO_READ) else []
    parts = [f"changes.project_id IN ({placeholders(ids)})"]
    if caller.may(TODO_READ) and caller.grant.personal:
        parts.append(f"(changes.project_id IS NULL AND NOT {IS_EVENT})")
    if caller.may(AGENDA_READ):
        parts.append(IS_EVENT)
    return f"({' OR '.join(parts)})", ids


def check_undo(tx: Transaction, revision: Revision) -> None:
    """Refuse unless the caller may read and write all that the revision touched, then and now."""
    if tx.caller.grant is None:
        return
    where, ids = readable_changes(tx)
    rows = tx.db.rows(
        f'SELECT kind, record_id, "old" FROM changes WHERE revision = ? AND {where}',
        *(revision.id, *ids),
    )
    is_in_sight = len(rows) == revision.size
    for table in {row[0] for row in rows}:
        records = tx.among(TRACKED[table], {row[1] for row in rows if row[0] == table})
        is_in_sight &= table != Project.table and all(map(tx.visible.shows, records))
        require(tx.caller, AGENDA_WRITE if table == "events" else TODO_WRITE)
    before: list[dict[str, Any]] = [json.decode(old) for _, _, old in rows if old]
    for column, kind in PARENTS.items():  # the places that things would go back to
        parents = tx.among(kind, {it.get(column) for it in before} - {None})
        is_in_sight &= all(map(tx.visible.shows, parents))
    if not is_in_sight:
        raise Refusal("NOTHING_TO_UNDO", f"Revision {revision.id} is not yours to undo.")
