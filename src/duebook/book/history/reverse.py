"""Writing the reverse of some revisions' changes, or stopping for what has happened since."""

from collections.abc import Iterator
from functools import partial
from operator import eq
from typing import Any

from msgspec import convert, structs

from duebook.book.agenda.series import with_bounds
from duebook.book.core.differences import difference, value_of, with_values
from duebook.book.core.positions import subtask_key
from duebook.book.core.records import (
    PARENT_OF,
    TRACKED,
    Calendar,
    Checklist,
    Event,
    Note,
    Pair,
    Record,
    Revision,
    Task,
    TaskList,
)
from duebook.book.core.step_index import place_of
from duebook.book.core.transaction import Transaction
from duebook.book.core.visibility import task_number
from duebook.book.history.conflicts import (
    Blocked,
    Conflict,
    Misfits,
    Plans,
    conflict,
    is_absent,
    is_present,
    raise_if_any,
)
from duebook.book.history.later import LaterHistory
from duebook.book.history.log import Change, in_words
from duebook.book.invariants.check import enforce_invariants
from duebook.book.invariants.split_steps import REGROUPED
from duebook.common.errors import Refusal
from duebook.common.text import quote

TRACES_OF_A_CLAIM = ("former_holder", "branch", "evidence")
"""A claim that has ended leaves these behind. They are nobody's work, so they block nothing."""
FOLLOWING_A_PARENT = ("list_id", "group", "position")
"""A subtask's place is its parent's work, so it does not block undoing its filing."""
IN_A_FAMILY = ("parent", "position", "archived_with_parent")


def reverse(tx: Transaction, later: LaterHistory) -> list[str]:
    """Reverse the chosen revisions, or raise `Blocked` with some of that written.

    Gives a sentence for each list that stays, because it holds later tasks.
    """
    _check_no_later_edit(tx, later)
    plans = _wind_back(tx, later)
    plans[Event] = [(now, then and _with_bounds(later, then)) for now, then in plans[Event]]
    # Parents are written before their children, and deleted after them.
    for pairs in plans.values():
        tx.save("brought back", [(now, then) for now, then in pairs if not now])
        tx.save("reverted", [(now, then) for now, then in pairs if now and then])
    kept: list[str] = []
    for kind, pairs in reversed(plans.items()):
        leaving = [now for now, then in pairs if not then]
        if kind is Task:
            raise_if_any(_later_notes(tx, later, leaving))
        kept += _remove_childless(tx, kind, leaving)
    for now, then in plans[Calendar]:
        if not then:
            kept += _empty_calendar(tx, now)
    misfits = Misfits(tx, later, plans)
    raise_if_any(misfits.find())
    _keep_exact_order(tx, later.target, plans[Task])
    try:
        enforce_invariants(tx)
    except Refusal as refusal:
        in_loop = [task_number(task["id"]) or 0 for task in refusal.details.get("tasks", ())]
        raise Blocked([Conflict(str(refusal), misfits.in_loop(in_loop))]) from None
    return kept


def _empty_calendar(tx: Transaction, calendar: Calendar) -> list[str]:
    from duebook.book.calendars.removal import take_out_events  # it loads the importers

    _, kept = take_out_events(tx, calendar)
    return [f"{each.public_id} {quote(each.name)} was not yet in the calendar" for each in kept]


def _with_bounds(later: LaterHistory, event: Event) -> Event:
    """A series' old rule may not give an occurrence that was skipped or changed since."""
    try:
        return with_bounds(event)
    except Refusal as refusal:
        causes: set[int] = set()
        for field in Event.keyed:
            name = f"{field}.{refusal.details.get('key')}"
            causes |= later.to_undo_for((Event, event.id), name, lambda value: value is None)
        raise Blocked([Conflict(str(refusal), causes)]) from None


def _check_no_later_edit(tx: Transaction, later: LaterHistory) -> None:
    """A field may have its old value by chance, so ask the history who wrote it last."""
    if not (overwrites := list(later.overwrites())):
        return
    first, causes = overwrites[0], {each.revision for each in overwrites}
    kind, record_id = first.key
    if record := tx.get(kind, record_id):
        what = f"has been changed since ({in_words(kind, [first.field])})"
        raise Blocked([conflict(record, f"{what}, in revision {first.revision}", causes)])
    raise Blocked([_removed_since(kind, causes)])


def _removed_since(kind: type[Record], causes: set[int]) -> Conflict:
    return Conflict(f"A {kind.noun} that it changed has been removed since.", causes)


def _wind_back(tx: Transaction, later: LaterHistory) -> Plans:
    """Each touched record as it is now and as it was, provided nobody has changed it since."""
    touched: dict[type[Record], dict[int, list[tuple[int, Change]]]] = {
        kind: {} for kind in TRACKED.values()
    }
    for revision in sorted(later.chosen):
        for change in later.changes(revision):
            if change.old or change.new:
                touched[change.kind].setdefault(change.record_id, []).append((revision, change))
    plans: Plans = {kind: [] for kind in touched}
    conflicts: list[Conflict] = []
    short_lived: list[Record] = []
    for kind, by_record in touched.items():
        current = {record.id: record for record in tx.among(kind, by_record)}
        for record_id, changes in by_record.items():
            now = then = current.get(record_id)
            for revision, change in reversed(changes):
                if found := _conflict_with(tx, later, revision, change, then):
                    conflicts.append(found)
                    break
                if kind is TaskList and then and not now and not change.old:
                    short_lived.append(then)
                then = _before(change, then)
            if now != then:
                plans[kind].append((now, then))
    raise_if_any(conflicts)
    # A list that they both created and removed is needed by the later tasks that go back into it.
    needed = {then.list_id for _, then in plans[Task] if then}
    needed -= {then.id for _, then in plans[TaskList] if then}
    plans[TaskList] += {each.id: (None, each) for each in short_lived if each.id in needed}.values()
    return plans


def _conflict_with(
    tx: Transaction, later: LaterHistory, revision: int, change: Change, record: Record | None
) -> Conflict | None:
    """Whether a record is other than a change left it."""
    kind = change.kind
    to_undo_for = partial(later.to_undo_for, (kind, change.record_id), since=revision)
    if change.new is None:  # it was deleted
        return record and conflict(record, "is back already", to_undo_for("id", is_absent))
    if record is None:
        return _removed_since(kind, to_undo_for("id", is_present)) if change.old else None
    left = change.new if change.old else _as_created(convert(change.new, kind), record)
    changed = [
        name
        for name, value in left.items()
        if name not in kind.derived and value_of(record, name) != value
    ]
    if changed and isinstance(record, Task) and _is_orphaned(tx, record, left):
        changed = [name for name in changed if name not in IN_A_FAMILY]
    if not changed:
        return None
    causes = {each for name in changed for each in to_undo_for(name, partial(eq, left[name]))}
    return conflict(record, f"has been changed since ({in_words(kind, changed)})", causes)


def _is_orphaned(tx: Transaction, task: Task, left: dict[str, Any]) -> bool:
    """Whether undo could not put a task back under its parent, which was deleted permanently."""
    if task.parent:
        return False
    if left.get("parent"):
        return not tx.get(Task, left["parent"])
    return bool(subtask_key(left.get("position", "")) or left.get("archived_with_parent"))


def _as_created(created: Record, record: Record) -> dict[str, Any]:
    """The first values of the fields that have changed since, as far as they matter."""
    if created == record or isinstance(created, Checklist):
        return {}
    # Old history lacks the uids of lists and notes.
    ignored = [*TRACES_OF_A_CLAIM, "uid", "filed_as"]
    if isinstance(created, Task) and created.parent:
        ignored += FOLLOWING_A_PARENT
    names = [name for name in created.__struct_fields__ if name not in ignored]
    return difference(created, record, names)[0]


def _before(change: Change, record: Record | None) -> Record | None:
    """A record as it was before one change, given how it is after it."""
    kind = change.kind
    if change.new is None:
        # Counts start from nothing, and grow again as the children come back.
        counts = {name: 0 for name in kind.derived if name != "touched_at"}
        return structs.replace(convert(change.old, kind), **counts)
    return with_values(record, change.old) if record and change.old else None


def _later_notes(tx: Transaction, later: LaterHistory, tasks: list[Task]) -> Iterator[Conflict]:
    by_id = {task.id: task for task in tasks}
    for note in tx.among(Note, by_id, "task_id"):
        causes = later.to_undo_for((Note, note.id), "id", is_absent)
        yield conflict(by_id[note.task_id], "has had a note added since", causes)


def _remove_childless(tx: Transaction, kind: type[Record], records: list[Record]) -> list[str]:
    """Remove what the revisions created, except what has gained children since."""
    leaving = {record.id: record for record in records}
    kept: list[str] = []
    for child_kind, parent in PARENT_OF.items():
        children = tx.among(child_kind, leaving, parent.column) if parent.kind is kind else []
        for parent_id in {getattr(child, parent.column) for child in children}:
            record = leaving.pop(parent_id)
            if kind is TaskList:
                kept.append(f"the list {quote(record.title)} holds later tasks")
    tx.delete("removed", list(leaving.values()))
    return kept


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
