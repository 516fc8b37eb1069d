"""Writing the reverse of a revision's changes, or refusing for what has happened since."""

from typing import Any

from msgspec import convert, json, structs

from duebook.book.agenda.series import with_bounds
from duebook.book.core.differences import value_of, with_values
from duebook.book.core.records import (
    PARENT_OF,
    TRACKED,
    Checklist,
    ChecklistItem,
    Event,
    Note,
    Pair,
    Project,
    Record,
    Revision,
    Task,
    TaskList,
)
from duebook.book.core.step_index import place_of
from duebook.book.core.tables import rows_among
from duebook.book.core.transaction import Transaction
from duebook.book.history.log import Change, in_words
from duebook.book.invariants.check import enforce_invariants
from duebook.book.invariants.split_steps import REGROUPED
from duebook.book.tasks.lists import check_name
from duebook.common.errors import Code, Refusal
from duebook.common.text import name_key, quote

Plans = dict[type[Record], list[Pair]]
"""By kind, each record as it is now and as it was then."""


def reverse(tx: Transaction, target: Revision, changes: list[Change]) -> list[str]:
    """Gives a sentence for each list that stays, because it holds later tasks."""
    _check_no_later_edit(tx, target, changes)
    plans: Plans = {
        kind: _wind_back(tx, kind, [change for change in changes if change.kind is kind])
        for kind in TRACKED.values()
    }
    plans[Event] = [(now, then and with_bounds(then)) for now, then in plans[Event]]
    # Parents are written before their children, and deleted after them.
    for pairs in plans.values():
        tx.save("brought back", [(now, then) for now, then in pairs if not now])
        tx.save("reverted", [(now, then) for now, then in pairs if now and then])
    kept: list[str] = []
    for kind, pairs in reversed(plans.items()):
        kept += _remove_childless(tx, kind, [now for now, then in pairs if not then])
    _check_tasks(tx, plans[Task])
    for kind, pairs in plans.items():
        for now, then in pairs:
            if then and kind is not Task:
                _check_place_is_free(tx, now, then)
    _keep_exact_order(tx, target, plans[Task])
    enforce_invariants(tx)  # here, so that a refusal is worded as the undo's
    return kept


def _conflict(record: Record, what: str) -> Refusal:
    words = [record.noun]
    if isinstance(record, Task | Event):
        words.append(record.public_id)
    if record.title:
        words.append(quote(record.title))
    return Refusal(Code.UNDO_CONFLICT, f"The {' '.join(words)} {what}.")


def _check_no_later_edit(tx: Transaction, target: Revision, changes: list[Change]) -> None:
    """A field may have its old value by chance, so ask the history who wrote it last."""
    edited = {
        (change.kind.table, change.record_id, name)
        for change in changes
        if change.old and change.new
        for name in change.new
    }
    if not edited:
        return
    later: dict[tuple[int, str, int, str], list[Any]] = {}
    for revision, kind, record_id, old, new in tx.db.rows(
        'SELECT revision, kind, record_id, "old", "new" FROM changes '
        "JOIN revisions ON id = revision WHERE revision > ? AND undoes IS NULL "
        'AND undone_by IS NULL AND "old" IS NOT NULL AND "new" IS NOT NULL '
        "ORDER BY revision, sequence",
        target.id,
    ):
        for name, value in json.decode(new).items():
            if (kind, record_id, name) in edited:
                key = (revision, kind, record_id, name)
                later.setdefault(key, [json.decode(old)[name]]).append(value)
    for (revision, kind, record_id, name), values in later.items():
        record = tx.get(TRACKED[kind], record_id)
        if record and values[0] != values[-1] and name not in record.derived:
            words = in_words(type(record), [name])
            raise _conflict(record, f"has been changed since ({words}), in revision {revision}")


def _wind_back(tx: Transaction, kind: type[Record], changes: list[Change]) -> list[Pair]:
    """Each touched record as it is now and as it was, provided nobody has changed it since."""
    ids = dict.fromkeys(change.record_id for change in changes)
    current = {record.id: record for record in tx.among(kind, ids)}
    earlier = {record_id: current.get(record_id) for record_id in ids}
    for change in reversed(changes):
        earlier[change.record_id] = _before(change, earlier[change.record_id])
    pairs = ((current.get(record_id), then) for record_id, then in earlier.items())
    return [(now, then) for now, then in pairs if now != then]


def _before(change: Change, record: Record | None) -> Record | None:
    """A record as it was before one change, given how it is after it."""
    kind = change.kind
    if change.new is None:  # it was deleted
        if record:
            raise _conflict(record, "is back already")
        # Counts start from nothing, and grow again as the children come back.
        counts = {name: 0 for name in kind.derived if name != "touched_at"}
        return structs.replace(convert(change.old, kind), **counts)
    if change.old is None:  # it was created
        if record and kind is not Checklist:
            _check_still_has(record, structs.asdict(convert(change.new, kind)))
        return None
    if record is None:
        raise Refusal(Code.UNDO_CONFLICT, f"A {kind.noun} that it changed has been removed since.")
    _check_still_has(record, change.new)
    return with_values(record, change.old)


def _check_still_has(record: Record, fields: dict[str, Any]) -> None:
    changed = [
        name
        for name, value in fields.items()
        if name not in record.derived and value_of(record, name) != value
    ]
    if changed:
        raise _conflict(record, f"has been changed since ({in_words(type(record), changed)})")


def _remove_childless(tx: Transaction, kind: type[Record], records: list[Record]) -> list[str]:
    """Remove what the revision created, except what has gained children since."""
    leaving = {record.id: record for record in records}
    kept: list[str] = []
    for child_kind, parent in PARENT_OF.items():
        children = tx.among(child_kind, leaving, parent.column) if parent.kind is kind else []
        for parent_id in {getattr(child, parent.column) for child in children}:
            record = leaving.pop(parent_id)
            if kind is Task:
                raise _conflict(record, f"has had a {child_kind.noun} added since")
            if kind is TaskList:
                kept.append(f"the list {quote(record.title)} holds later tasks")
    tx.delete("removed", list(leaving.values()))
    return kept


def _check_tasks(tx: Transaction, pairs: list[Pair]) -> None:
    gone = {now.id: now for now, then in pairs if not then}
    links = rows_among(tx.db, "SELECT task_id, on_id FROM waits WHERE on_id IN ({})", gone)
    if link := next(links, None):
        raise _conflict(gone[link[1]], f"is now waited for by t{link[0]}")
    back = [then for _, then in pairs if then]
    lists = {each.id for each in tx.among(TaskList, {task.list_id for task in back})}
    for task in back:
        if task.holder and not task.is_open:
            raise _conflict(task, "would be closed while it is claimed")
        if task.list_id not in lists:
            raise _conflict(task, "was in a list that has been removed since")


def _check_place_is_free(tx: Transaction, now: Record | None, then: Record) -> None:
    """Refuse a record whose name or place has been taken since."""
    projects = tx.visible.projects.by_id
    match then:
        case TaskList(project_id=int(project_id)) if projects[project_id].merged_into:
            raise _conflict(then, "was in a project that has been merged into another since")
        case TaskList(name=name) if name and name != (now and now.title):
            check_name(tx, name, then.project_id, then)
        case Project() if _shares_its_name(then, projects):
            raise _conflict(then, "would have the name of another")
        case Event() if not now and len(tx.find(Event, "uid = ?", then.uid)) > 1:
            raise _conflict(then, "has been imported again since")
        case Note() if not tx.get(Task, then.task_id):
            raise _conflict(then, "belongs to a task that is gone")
        case Checklist() if len(tx.find(Checklist, "session_id = ?", then.session_id)) > 1:
            raise _conflict(then, "belongs to a session that has begun another")
        case ChecklistItem() if not now and not _has_its_place(tx, then):
            raise _conflict(then, "has lost its place to a later one")
        case _:
            pass


def _shares_its_name(project: Project, projects: dict[int, Project]) -> bool:
    others = (other for other in projects.values() if other.id != project.id)
    return any(name_key(other.name) == name_key(project.name) for other in others)


def _has_its_place(tx: Transaction, item: ChecklistItem) -> bool:
    siblings = tx.find(ChecklistItem, "checklist_id = ?", item.checklist_id)
    ids = [str(sibling.fields["id"]) for sibling in siblings]
    return bool(tx.get(Checklist, item.checklist_id)) and len(set(ids)) == len(ids)


def _keep_exact_order(tx: Transaction, target: Revision, pairs: list[Pair]) -> None:
    """A list that nobody has rearranged since goes back exactly, even if a step was doubled."""
    moved = [then for now, then in pairs if then and place_of(now) != place_of(then)]
    if not moved:
        return
    in_force = "undone_by IS NULL AND (undoes IS NULL OR undoes < ? OR action = ?)"
    fields = [f'%"{name}":%' for name in ("position", "group", "archived")]
    rows = tx.db.rows(
        "SELECT DISTINCT list_id FROM changes JOIN revisions ON revisions.id = revision "
        f"JOIN tasks ON tasks.id = task_id WHERE revision > ? AND {in_force} "
        'AND ("new" LIKE ? OR "new" LIKE ? OR "new" LIKE ?)',
        *(target.id, target.id, REGROUPED, *fields),
    )
    rearranged = {list_id for (list_id,) in rows}
    tx.placed.update(task.id for task in moved if task.list_id not in rearranged)
