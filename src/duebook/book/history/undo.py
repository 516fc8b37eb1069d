"""Reversing a revision with a new one, where that destroys nobody's later work."""

from typing import Any

from msgspec import convert, json, structs

from duebook.book.agenda.series import with_bounds
from duebook.book.auth import access
from duebook.book.core.command import Result, Write, needs
from duebook.book.core.derived import Pair
from duebook.book.core.records import (
    TRACKED,
    Checklist,
    ChecklistItem,
    Event,
    Note,
    Project,
    Record,
    Revision,
    Task,
    TaskList,
)
from duebook.book.core.tables import rows_among
from duebook.book.core.transaction import Transaction
from duebook.book.history.log import (
    Change,
    RevisionInfo,
    changes_of,
    describe_revision,
    in_words,
    latest_revision,
)
from duebook.book.tasks import dependencies
from duebook.book.tasks.lists import check_name
from duebook.common.caller import AGENDA_READ, AGENDA_WRITE, TODO_READ, TODO_WRITE
from duebook.common.errors import Code, Refusal
from duebook.common.text import name_key, quote

CHILDREN: dict[type[Record], tuple[type[Record], str]] = {
    TaskList: (Task, "list_id"),
    Checklist: (ChecklistItem, "checklist_id"),
    Task: (Note, "task_id"),
}
CHANGES_SHOWN = 10


class Undone(Result):
    undone: RevisionInfo
    kept: list[str]
    """What stays as it is, and why."""


class Undo(Write[Undone]):
    access = needs(TODO_READ, TODO_WRITE) + needs(AGENDA_READ, AGENDA_WRITE)

    revision: int | None = None
    """By default the person's own latest change here."""

    def apply(self, tx: Transaction) -> Undone:
        target = self._target(tx)
        access.check_undo(tx, target)
        changes = changes_of(tx, target.id, "TRUE ORDER BY sequence")
        shown = describe_revision(tx, target, changes[:CHANGES_SHOWN])
        erased = {c.task_id for c in changes if c.old is None and c.new is None}
        kept = [f"t{task_id} was deleted permanently" for task_id in sorted(filter(None, erased))]
        changes = [change for change in changes if change.old or change.new]
        try:
            _check_no_later_edit(tx, target, changes)
            kept += _reverse(tx, changes)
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
        self._mark(tx, target)
        return Undone(shown, kept)

    def _target(self, tx: Transaction) -> Revision:
        if self.revision is None:
            where, values = "NOT agent AND who = ?", list[Any]([tx.caller.who])
            if tx.visible.project_id is not None:
                where, values = f"{where} AND project_id = ?", [*values, tx.visible.project_id]
            pending = f"{where} AND undoes IS NULL AND undone_by IS NULL ORDER BY id DESC"
            if found := tx.first(Revision, pending, *values):
                return found
            raise Refusal(
                Code.NOTHING_TO_UNDO,
                "You have no change of your own to undo here. "
                "For an agent's, give its revision number from the log.",
            )
        found = tx.get(Revision, self.revision)
        if found is None:
            raise Refusal(
                Code.NOTHING_TO_UNDO, f"There is no revision {self.revision}. See the log."
            )
        if found.undone_by:
            raise Refusal(
                Code.NOTHING_TO_UNDO,
                f"Revision {found.id} was already undone by revision {found.undone_by}. "
                "Undo that one to bring it back.",
            )
        return found

    def _mark(self, tx: Transaction, target: Revision) -> None:
        """Note what is undone now. Undoing an undo puts the one before it back in force."""
        undone_by: int | None = latest_revision(tx) + 1
        step: Revision | None = target
        while step:
            tx.db.run("UPDATE revisions SET undone_by = ? WHERE id = ?", undone_by, step.id)
            undone_by = None if undone_by else step.id
            step = tx.get(Revision, step.undoes)


def _conflict(record: Record, what: str) -> Refusal:
    parts = [record.noun, record.public_id if isinstance(record, Task | Event) else ""]
    name = " ".join(filter(None, [*parts, record.title and quote(record.title)]))
    return Refusal(Code.UNDO_CONFLICT, f"The {name} {what}.")


def _check_no_later_edit(tx: Transaction, target: Revision, changes: list[Change]) -> None:
    """A field may have its old value by chance, so ask the history who wrote it last."""
    edited = {(c.kind.table, c.record_id, name) for c in changes if c.old for name in c.new or {}}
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


def _reverse(tx: Transaction, changes: list[Change]) -> list[str]:
    """Write the reverse of `changes`, and name the lists that stay for their later tasks."""
    plans = {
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
        leaving = {now.id: now for now, then in pairs if not then}
        if kind in CHILDREN:
            child, column = CHILDREN[kind]
            for parent_id in {getattr(it, column) for it in tx.among(child, leaving, column)}:
                parent = leaving.pop(parent_id)
                if kind is Task:
                    raise _conflict(parent, "has had a note added since")
                if kind is TaskList:
                    kept.append(f"the list {quote(parent.name)} holds later tasks")
        tx.delete("removed", list(leaving.values()))
    _check_tasks(tx, plans[Task])
    for pairs in plans.values():
        for now, then in pairs:
            if then and not isinstance(then, Task):
                _check_fits(tx, now, then)
    return kept


def _wind_back(tx: Transaction, kind: type[Record], changes: list[Change]) -> list[Pair]:
    """Each touched record as it is now and as it was, provided nobody has changed it since."""
    current = {it.id: it for it in tx.among(kind, {change.record_id for change in changes})}
    state: dict[int, Record | None] = {c.record_id: current.get(c.record_id) for c in changes}
    for change in reversed(changes):
        record = state[change.record_id]
        if change.new is None:
            restored = convert(change.old, kind)
            if record:
                raise _conflict(record, "is back already")
            # Counts start from nothing, and grow again as the children come back.
            blank = {name: 0 for name in kind.derived if name != "touched_at"}
            state[change.record_id] = structs.replace(restored, **blank)
        elif record is None:
            if change.old:
                raise Refusal(
                    Code.UNDO_CONFLICT, f"A {kind.noun} that it changed has been removed since."
                )
        else:
            then = change.new if change.old else structs.asdict(convert(change.new, kind))
            later = [n for n in then if n not in kind.derived and getattr(record, n) != then[n]]
            if later and not (kind is Checklist and change.old is None):
                raise _conflict(record, f"has been changed since ({in_words(kind, later)})")
            state[change.record_id] = structs.replace(record, **change.old) if change.old else None
    return [(current.get(key), then) for key, then in state.items() if current.get(key) != then]


def _check_tasks(tx: Transaction, pairs: list[Pair]) -> None:
    gone = {now.id: now for now, then in pairs if not then}
    for waiter, task_id in rows_among(tx.db, "SELECT * FROM waits WHERE on_id IN ({})", gone):
        raise _conflict(gone[task_id], f"is now waited for by t{waiter}")
    back = [then for _, then in pairs if then]
    lists = {each.id for each in tx.among(TaskList, {task.list_id for task in back})}
    for task in back:
        if task.holder and not task.is_open:
            raise _conflict(task, "would be closed while it is claimed")
        if task.list_id not in lists:
            raise _conflict(task, "was in a list that has been removed since")
    relinked = [then for now, then in pairs if now and then and set(then.after) - set(now.after)]
    if relinked:
        dependencies.check_tasks(tx, relinked)


def _check_fits(tx: Transaction, now: Record | None, then: Record) -> None:
    """Refuse a record whose name or place has been taken since."""
    match then:
        case TaskList(project_id=int(at)) if tx.visible.projects.by_id[at].merged_into:
            raise _conflict(then, "was in a project that has been merged into another since")
        case TaskList(name=name) if name and name != (now and now.title):
            check_name(tx, name, then.project_id, then)
        case Project():
            others = [p for p in tx.visible.projects.by_id.values() if p.id != then.id]
            if any(name_key(other.name) == name_key(then.name) for other in others):
                raise _conflict(then, "would have the name of another")
        case Event() if not now and len(tx.find(Event, "uid = ?", then.uid)) > 1:
            raise _conflict(then, "has been imported again since")
        case Note() if not tx.get(Task, then.task_id):
            raise _conflict(then, "belongs to a task that is gone")
        case Checklist() if len(tx.find(Checklist, "session_id = ?", then.session_id)) > 1:
            raise _conflict(then, "belongs to a session that has begun another")
        case ChecklistItem() if not now:
            siblings = tx.find(ChecklistItem, "checklist_id = ?", then.checklist_id)
            ids = [str(item.fields["id"]) for item in siblings]
            if not tx.get(Checklist, then.checklist_id) or len(set(ids)) < len(ids):
                raise _conflict(then, "has lost its place to a later one")
        case _:
            pass
