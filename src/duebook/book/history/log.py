"""Reading the history: who changed what, and when."""

from collections.abc import Iterable
from datetime import datetime
from typing import Any

from msgspec import Struct, convert, json, to_builtins

from duebook.book.agenda import fields as event_fields
from duebook.book.core import sessions
from duebook.book.core.command import Command, Result, needs
from duebook.book.core.differences import field_of
from duebook.book.core.past_words import Fields, PastWords, without_past_words
from duebook.book.core.records import TRACKED, Checklist, Event, Record, Revision, Task, TaskList
from duebook.book.core.transaction import Transaction
from duebook.common.caller import AGENDA_READ, TODO_READ
from duebook.common.text import one_line, plural, quote, shorten

LABELS = {
    "list_id": "list",
    "holder": "claim",
    "former_holder": "claim",
    "evidence": "claim",
    "done_at": "done",
    "archived_with_parent": "archived",
    "series": "recurrence",
    "is_default": "default",
}
"""The stored fields that people know by another name."""
TICKS_COUNTED = 200


class Change(Struct):
    """One record's part in a revision. Both sides are None for a task deleted permanently."""

    kind: type[Record]
    record_id: int
    task_id: int | None
    action: str
    old: Fields
    new: Fields


class ChangeInfo(Struct):
    kind: str
    id: str | None
    action: str
    title: str
    detail: str
    old: Fields
    new: Fields


class RevisionInfo(Struct):
    revision: int
    at: datetime
    author: str
    who: str
    client: str
    agent: bool
    session: str | None
    project: str | None
    summary: str
    undoes: int | None
    undone_by: int | None
    size: int
    """How many changes it has, of which `changes` may be only the first."""
    changes: list[ChangeInfo]


def changes_of(
    tx: Transaction, revision: int, where: str = "TRUE", *parameters: Any
) -> list[Change]:
    rows = tx.db.rows(
        'SELECT kind, record_id, task_id, action, "old", "new" FROM changes '
        f"WHERE revision = ? AND {where}",
        *(revision, *parameters),
    )
    return [
        Change(
            TRACKED[kind], record, task, action, old and json.decode(old), new and json.decode(new)
        )
        for kind, record, task, action, old, new in rows
    ]


class Log(Result):
    revisions: list[RevisionInfo]
    """The newest first."""
    latest: int
    folded: int = 0
    """How many revisions among these were left out, as they only tick a checklist."""
    more_folded: bool = False
    """The count has stopped short."""


class ListRevisions(Command[Log]):
    access = needs(TODO_READ) + needs(AGENDA_READ)

    task: str | None = None
    since: int = 0
    before: int | None = None
    limit: int = 20
    changes: int = 10
    """How many of each revision's changes to give."""
    checklists: bool = False
    """Also give the revisions that only tick a checklist."""

    def apply(self, tx: Transaction) -> Log:
        where, values = tx.visible.changes_here()
        latest = tx.latest_revision()
        chosen = f"EXISTS (SELECT 1 FROM changes WHERE revision = revisions.id AND {where})"
        if self.task:
            tx.visible.require_task(self.task)
            where, values = tx.visible.granted_changes()
            where, values = f"{where} AND task_id = ?", [*values, tx.visible.number_of(self.task)]
            chosen = f"id IN (SELECT revision FROM changes WHERE {where})"
        folds, before = not (self.checklists or self.task), self.before or latest + 1
        unfolded = "NOT only_ticks" if folds else "TRUE"
        revisions = tx.find(
            Revision,
            f"id > ? AND id < ? AND {unfolded} AND {chosen} ORDER BY id DESC LIMIT ?",
            *(self.since, before, *values, self.limit),
        )
        first = f"{where} ORDER BY sequence LIMIT ?"
        shown = [
            describe_revision(tx, each, changes_of(tx, each.id, first, *values, self.changes))
            for each in revisions
        ]
        if not folds:
            return Log(shown, latest)
        is_full = revisions and len(revisions) == self.limit
        since = revisions[-1].id if is_full else self.since
        return Log(shown, latest, *_count_ticks(tx, since, before))


def _count_ticks(tx: Transaction, since: int, before: int) -> tuple[int, bool]:
    """How many visible revisions between two only tick a checklist, and if there may be more."""
    where, values = tx.visible.changes_here()
    rows = tx.db.rows(
        f"SELECT EXISTS (SELECT 1 FROM changes WHERE revision = revisions.id AND {where}) "
        "FROM revisions WHERE id > ? AND id < ? AND only_ticks ORDER BY id DESC LIMIT ?",
        *(*values, since, before, TICKS_COUNTED + 1),
    )
    count = sum(is_visible for (is_visible,) in rows[:TICKS_COUNTED])
    return count, count > 0 and len(rows) > TICKS_COUNTED


def describe_revision(tx: Transaction, revision: Revision, changes: list[Change]) -> RevisionInfo:
    summary, size = _summary_and_size(tx, revision)
    # Whoever began a session chose its name, perhaps for work elsewhere.
    shows_session = tx.caller.grant is None or revision.who == tx.caller.who
    past = PastWords(tx)
    return RevisionInfo(
        revision=revision.id,
        at=tx.local(revision.at),
        author=sessions.author_of(tx, revision),
        who=revision.who,
        client=revision.client,
        agent=revision.agent,
        session=revision.session if shows_session else None,
        project=tx.visible.project_name(revision.project_id),
        summary=summary,
        undoes=revision.undoes,
        undone_by=revision.undone_by,
        size=size,
        changes=[_describe_change(tx, change, past) for change in changes],
    )


def _summary_and_size(tx: Transaction, revision: Revision) -> tuple[str, int]:
    """Of as much of a revision as the caller may read."""
    if tx.caller.grant is None:
        return revision.summary, revision.size
    where, values = tx.visible.granted_changes()
    counts = tx.db.rows(
        f"SELECT action, kind, count(*) FROM changes WHERE revision = ? AND {where} "
        "GROUP BY action, kind ORDER BY min(sequence)",
        *(revision.id, *values),
    )
    size = sum(count for _, _, count in counts)
    if size == revision.size or revision.undoes:
        return revision.summary, size
    parts = [f"{action} {plural(count, TRACKED[kind].noun)}" for action, kind, count in counts]
    return ", ".join(parts), size


def _last_known(tx: Transaction, change: Change) -> Record | None:
    """The record as it is now or, if it was deleted since, as it was then."""
    if record := tx.get(change.kind, change.record_id):
        return record
    last = tx.db.value(
        'SELECT "old" FROM changes WHERE kind = ? AND record_id = ? AND "new" IS NULL '
        "ORDER BY revision DESC LIMIT 1",
        *(change.kind.table, change.record_id),
    )
    return last and json.decode(last, type=change.kind)


def _describe_change(tx: Transaction, change: Change, past: PastWords) -> ChangeInfo:
    kind, old, new = change.kind, change.old, change.new
    if not (old or new) or past.are_readable(kind, change.record_id, change.task_id):
        title = _title_then(tx, change)
    else:
        record = past.visible_now(kind, change.record_id)
        title = _title(tx, record) if record else "(removed, or moved elsewhere)"
        old, new = without_past_words(old, record), without_past_words(new, record)
    is_edit = bool(old and new)
    old, new = _shown(tx, old), _shown(tx, new)
    if change.task_id:
        public_id = f"{Task.prefix}{change.task_id}"
    else:
        public_id = f"{kind.prefix}{change.record_id}" if kind.prefix else None
    return ChangeInfo(
        kind=kind.noun,
        id=public_id,
        action=change.action,
        title=title,
        detail=_detail(tx, change, new) if new and is_edit and kind is not Checklist else "",
        old=old,
        new=new,
    )


def _shown(tx: Transaction, fields: Fields) -> Fields:
    """A task's `evidence` names this machine's folders, and `found_in` may be out of sight."""
    hidden = ["evidence"]
    if fields and tx.caller.grant and fields.get("found_in"):
        origin = tx.get(Task, fields["found_in"])
        hidden += [] if origin and tx.visible.shows(origin) else ["found_in"]
    return fields and {name: value for name, value in fields.items() if name not in hidden}


def _title_then(tx: Transaction, change: Change) -> str:
    """The record's name as the change left it."""
    fields = change.new or change.old
    if change.old and change.new:  # an edit holds only the fields that changed
        latest = _last_known(tx, change)
        fields = latest and {**to_builtins(latest), **change.new}
    return _title(tx, convert(fields, change.kind)) if fields else "(deleted permanently)"


def _title(tx: Transaction, record: Record) -> str:
    title = tx.visible.label(record) if isinstance(record, TaskList) else record.title
    return shorten(one_line(title), 300)


def _detail(tx: Transaction, change: Change, new: dict[str, Any]) -> str:
    target = tx.get(TaskList, new.get("list_id"))
    if target and tx.visible.shows(target):
        return f"to {quote(tx.visible.label(target))}"
    return in_words(change.kind, new) if change.action in ("edited", "reverted") else ""


def in_words(kind: type[Record], fields: Iterable[str]) -> str:
    """Stored fields, by the names that people know."""
    labels = event_fields.LABELS if kind is Event else LABELS
    words = (labels.get(name, name) for name in map(field_of, fields) if name not in kind.derived)
    return ", ".join(dict.fromkeys(words))
