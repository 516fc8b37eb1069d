"""Scopes: what a caller with a grant may run, and what it is told. `View` has what it sees."""

import re
from collections.abc import Generator
from contextlib import contextmanager
from typing import Any

from msgspec import Struct, json

from duebook.book.caller import AGENDA_READ, AGENDA_WRITE, TODO_READ, TODO_WRITE, Caller
from duebook.book.command import Batch, Command, Outcome, Result
from duebook.book.errors import Refusal
from duebook.book.records import TRACKED, Project, Revision, TaskList
from duebook.book.tables import marks
from duebook.book.work import Work

# By name, so that a short command need not import them all.
COMMANDS_NEEDING: dict[tuple[str, ...], str] = {
    (): "ShowLocale ReadCapture ReadDate ReadPulse Snooze Dismiss",
    (TODO_READ,): "ListTasks NextTask ShowLists ShowProjects ListChecklists ReadChecklist ReadLog "
    "ShowOverview ShowToday ShowSteps ShowColumns ShowDetails",
    (TODO_WRITE,): "AddTasks UpdateTasks ChangeLists ChangeBacklog",
    (TODO_READ, TODO_WRITE): "WriteChecklist Undo",  # these answer with others' words
    (AGENDA_READ,): "ReadAgenda ListEvents",
    (AGENDA_WRITE,): "AddEvents UpdateEvents RemoveEvents ChangeEvents",
}
NEEDS = {name: needs for needs, names in COMMANDS_NEEDING.items() for name in names.split()}
"""The scopes of each command. One that is not here is the owner's alone."""

READ_FOR = {TODO_WRITE: TODO_READ, AGENDA_WRITE: AGENDA_READ}
ABOUT_THE_REQUEST = re.compile(
    r"(BAD|TOO|NAME)_\w+|\w+_NOT_FOUND|(TEXT|TITLE|LIST_NAME)_EMPTY|EMPTY_PLAN|LIST_IS_BUILTIN"
)
"""The codes of refusals that repeat nothing from the book but the names of lists."""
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
    needs = NEEDS.get(type(command).__name__)
    if needs is None:
        raise Refusal("SCOPE_DENIED", "Only the book's owner may do that.", scopes=[])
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
def withholding(unread: str | None) -> Generator[None]:
    """Keep the book's contents out of a refusal, for a caller that may write but not read."""
    try:
        yield
    except Refusal as refusal:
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


def readable_changes(work: Work) -> tuple[str, list[int]]:
    """The condition for the history rows that the caller's grant lets it read."""
    caller = work.caller
    if caller.grant is None:
        return "TRUE", []
    ids = list(work.view.projects.by_id) if caller.may(TODO_READ) else []
    parts = [f"changes.project_id IN ({marks(ids)})"]
    if caller.may(TODO_READ) and caller.grant.personal:
        parts.append(f"(changes.project_id IS NULL AND NOT {IS_EVENT})")
    if caller.may(AGENDA_READ):
        parts.append(IS_EVENT)
    return f"({' OR '.join(parts)})", ids


def check_undo(work: Work, revision: Revision) -> None:
    """Refuse unless the caller may read and write all that the revision touched, then and now."""
    if work.caller.grant is None:
        return
    where, ids = readable_changes(work)
    rows = work.db.rows(
        f'SELECT kind, record_id, "old" FROM changes WHERE revision = ? AND {where}',
        *(revision.id, *ids),
    )
    is_in_sight = len(rows) == revision.size
    for table in {row[0] for row in rows}:
        records = work.among(TRACKED[table], {row[1] for row in rows if row[0] == table})
        is_in_sight &= table != Project.table and all(map(work.view.shows, records))
        require(work.caller, AGENDA_WRITE if table == "events" else TODO_WRITE)
    came_from = {json.decode(old).get("list_id") for _, _, old in rows if old}
    if not is_in_sight or not all(map(work.view.shows, work.among(TaskList, came_from - {None}))):
        raise Refusal("NOTHING_TO_UNDO", f"Revision {revision.id} is not yours to undo.")
