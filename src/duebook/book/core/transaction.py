"""One transaction. Changes to tracked records go through `save`, and so into the history."""

from collections import Counter
from collections.abc import Callable, Container, Generator, Iterable, Sequence
from contextlib import contextmanager
from datetime import datetime
from functools import cached_property
from typing import Any, NamedTuple, cast
from zoneinfo import ZoneInfo

from msgspec import Struct, structs

from duebook.book.core import derived, search_index
from duebook.book.core.differences import difference
from duebook.book.core.record_store import RecordStore
from duebook.book.core.records import (
    Checklist,
    ChecklistItem,
    Link,
    Note,
    Pair,
    Project,
    Record,
    Revision,
    Session,
    Task,
    TaskList,
    with_uid,
)
from duebook.book.core.step_index import StepChanges
from duebook.book.core.tables import ROWS_PER_WRITE, R, run_among, table_of, to_json
from duebook.book.core.visibility import Visibility
from duebook.common.caller import Caller, author
from duebook.common.dates import from_epoch
from duebook.common.text import plural
from duebook.store.base import Store


class PendingChange(Struct, frozen=True, gc=False):
    """A row of the table `changes`, before its revision has a number."""

    kind: str
    record_id: int
    project_id: int | None
    task_id: int | None
    action: str
    old: str | None
    new: str | None


class Saved(NamedTuple):
    """One call of `Transaction.save`."""

    action: str
    kind: type[Record]
    pairs: Sequence[Pair]
    steps: StepChanges


def net_changes(saves: Iterable[Saved], kind: type[Record]) -> list[Pair]:
    """Each record as it was before the first of these saves, and after the last."""
    changes: dict[int, Pair] = {}
    for saved in saves:
        if saved.kind is kind:
            for pair in saved.pairs:
                record_id = (pair[0] or pair[1]).id
                earlier = changes.get(record_id)
                changes[record_id] = (earlier[0], pair[1]) if earlier else pair
    return [(old, new) for old, new in changes.values() if old or new]


def _is_ticking(saved: Saved) -> bool:
    return saved.kind is ChecklistItem and all(
        old and new and old.fields == new.fields and old.status != new.status
        for old, new in saved.pairs
    )


class Transaction(RecordStore):
    def __init__(
        self,
        db: Store,
        caller: Caller,
        *,
        now: int,
        zone: Callable[[], ZoneInfo],
        language: str,
        project: str | None,
        writes: bool,
    ) -> None:
        super().__init__(db)
        self.caller = caller
        self.now = now
        self.writes = writes
        self.visible = Visibility(self, caller, project, now=now, language=language, writes=writes)
        self.session: Session | None = None
        """The caller's session, once it has changed something."""
        self.label = ""
        """What tells the caller from its client's other agents."""
        self.with_news: list[int] = []
        """The sessions whose news this call may hear, if they have any."""
        self.repeats_request = False
        """An earlier call had this `request_id`."""
        self.undoes: int | None = None
        self.is_refresh = False
        """Set by a command that takes in what was changed elsewhere, such as in a calendar."""
        self.erased: dict[int, range] = {}
        """The tasks deleted permanently, each with the revisions in which it was claimed."""
        self.placed: set[int] = set()
        """The tasks whose order the command has decided. The invariants do not move them."""
        self.fresh: set[int] = set()
        """New tasks that nothing saved before them can name, which spares them some searches."""
        self.saved: list[Saved] = []
        self.kept_back: list[tuple[str, Pair]] | None = None
        """Inside `saving_together`: each action and change that is yet to be saved."""
        self.would_write = False
        """Whether a dry run has had anything to save."""
        self._checked = 0
        self._savepoints = 0
        self._is_dry_run = False
        self._stale_words: set[int] = set()
        """The tasks to index again, which is done once however often each one changes."""
        self._changes: list[PendingChange] = []
        self._written: Counter[str] = Counter()
        """By kind, how many changes are in the table already."""
        self._zone = zone

    @cached_property
    def zone(self) -> ZoneInfo:
        return self._zone()

    def local(self, milliseconds: int) -> datetime:
        return from_epoch(milliseconds, self.zone)

    @property
    def author(self) -> str:
        """The caller, as notes, questions and completed tasks name it."""
        return author(self.caller.who, self.caller.client, self.caller.agent, self.label)

    @property
    def change_count(self) -> int:
        return len(self._changes) + self._written.total()

    def project_of(self, record: Record) -> int | None:
        if isinstance(record, Task) and (home := self.visible.list_if_read(record.list_id)):
            return home.project_id
        return super().project_of(record)

    def insert(self, action: str, records: Sequence[Record]) -> None:
        self.save(action, [(None, record) for record in records])

    def update(self, action: str, record: R, **fields: Any) -> R:
        """Change some fields. Where nothing differs, nothing is written and `record` comes back."""
        changed = structs.replace(record, **fields)
        if changed == record:
            return record
        self.save(action, [(record, changed)])
        return changed

    def delete(self, action: str, records: Sequence[Record]) -> None:
        self.save(action, [(record, None) for record in records])

    def save(self, action: str, pairs: Sequence[Pair]) -> None:
        """Write records of one kind, each given as it was and as it is to be."""
        if not pairs:
            return
        kind = type(cast(Record, pairs[0][0] or pairs[0][1]))
        if self._is_dry_run:
            self._pretend(kind, pairs)
            return
        if self.kept_back is not None and kind in (Task, Note) and all(new for _, new in pairs):
            self.kept_back += [(action, pair) for pair in pairs]
            return
        if kind in (TaskList, Note):
            pairs = [(old, new if old else with_uid(new)) for old, new in pairs]
        table = table_of(kind)
        for old, new in pairs:
            record = new or old
            if old and new:
                old, new = self._update_row(old, new)
            self._remember(action, record, old, new)
        table.delete(self.db, [old for old, new in pairs if not new])
        table.insert(self.db, [new for old, new in pairs if not old])
        effects = derived.refresh(self.db, self.now, kind, pairs, self._stale_words, self.fresh)
        # Nothing looks at links again, and a large import has no room to keep them.
        self.saved.append(Saved(action, kind, () if kind is Link else pairs, effects.steps))
        self.visible.add_to_counts(effects.counts)
        if kind is Project:
            self._forget_cached()
        elif kind is TaskList:
            self.visible.note_lists(pairs)
            self._projects_of.clear()

    @contextmanager
    def saving_together(self) -> Generator[list[tuple[str, Pair]]]:
        """Keep tasks and notes back to the end, since one large save is far cheaper than many.

        Until then a read gives the old rows. So each task may be changed only once, and none whose
        change reaches others, such as one that has subtasks.
        """
        kept_back: list[tuple[str, Pair]] = []
        self.kept_back = kept_back
        try:
            yield kept_back
        finally:
            self.kept_back = None
        saves: dict[tuple[str, str], list[Pair]] = {}
        for action, (old, new) in kept_back:
            saves.setdefault((action, new.table), []).append((old, new))
        for (action, _), pairs in saves.items():
            self.save(action, pairs)

    def begin_dry_run(self) -> None:
        """From here on `save` writes nothing, so a read can tell what a write would do."""
        self._is_dry_run = True

    def _pretend(self, kind: type[Record], pairs: Sequence[Pair]) -> None:
        """Only lists are remembered, so that a name goes on meaning the same one."""
        self.would_write = True
        if kind is TaskList:
            self.visible.pretend_lists([new for _, new in pairs])

    def _update_row(self, old: Record, new: Record) -> tuple[dict[str, Any], dict[str, Any]]:
        """Write the fields that differ, and give their old and new values."""
        table = table_of(type(new))
        names = table.differing(old, new)
        table.update(self.db, new, names)
        self._projects_of.pop((type(new), new.id), None)  # it may have changed project
        return difference(old, new, names)

    def _remember(self, action: str, record: Record, old: object, new: object) -> None:
        task_id = None
        if isinstance(record, Task):
            task_id = record.id
        elif isinstance(record, Note | Link):
            task_id = record.task_id
        self._changes.append(
            PendingChange(
                record.table,
                record.id,
                self.project_of(record),
                task_id,
                action,
                to_json(old) if old else None,
                to_json(new) if new else None,
            )
        )

    def _forget_cached(self) -> None:
        self.visible.forget()
        self._projects_of.clear()

    def take_unchecked(self) -> list[Saved]:
        """What was saved since the invariants were last checked."""
        unchecked = self.saved[self._checked :]
        self._checked = len(self.saved)
        return unchecked

    def blank_history(self, task_ids: set[int]) -> None:
        """Remove all that the history says of tasks, their notes and links. The rows stay."""
        blanking = 'UPDATE changes SET "old" = NULL, "new" = NULL WHERE task_id IN ({})'
        run_among(self.db, blanking, task_ids)
        self._changes = [
            structs.replace(change, old=None, new=None) if change.task_id in task_ids else change
            for change in self._changes
        ]

    def replace_in_history(
        self,
        project_id: int | None,
        text: str,
        replacement: str,
        except_tasks: Container[int | None] = (),
    ) -> None:
        """Replace some JSON text wherever a project's history has it."""
        found = self.db.rows(
            "SELECT task_id, revision, sequence FROM changes WHERE coalesce(project_id, 0) = ? "
            """AND (replace("old", ?, '') <> "old" OR replace("new", ?, '') <> "new")""",
            *(project_id or 0, text, text),
        )
        self.db.run_many(
            'UPDATE changes SET "old" = replace("old", ?, ?), "new" = replace("new", ?, ?) '
            "WHERE revision = ? AND sequence = ?",
            [
                (text, replacement, text, replacement, revision, sequence)
                for task_id, revision, sequence in found
                if task_id not in except_tasks
            ],
        )
        for index, change in enumerate(self._changes):
            if change.project_id == project_id and change.task_id not in except_tasks:
                old = change.old and change.old.replace(text, replacement)
                new = change.new and change.new.replace(text, replacement)
                self._changes[index] = structs.replace(change, old=old, new=new)

    def savepoint(self) -> Callable[[], None]:
        """Mark this point, and give the function that rolls back to it."""
        self._savepoints += 1
        name = f"point_{self._savepoints}"
        self.db.run(f"SAVEPOINT {name}")
        changes, saved = list(self._changes), list(self.saved)
        last_ids, placed = dict(self._last_ids), set(self.placed)
        rest = (self._checked, self.session, self.caller, self.erased, self._written)

        def roll_back() -> None:
            self.db.run(f"ROLLBACK TO SAVEPOINT {name}")
            self._changes, self.saved = list(changes), list(saved)
            self._last_ids, self.placed = dict(last_ids), set(placed)
            self._checked, self.session, self.caller, self.erased, self._written = rest
            self._forget_cached()

        return roll_back

    def finish(self) -> int | None:
        """Record the changes as one revision, and give its number if there were any."""
        number = None
        if self._written or (self._changes and not self._cancels_out()):
            self.write_history()
            number = self.new_id(Revision)
            table_of(Revision).insert(self.db, [self._revision(number)])
        else:
            self.visible.drop_unused_project()
        search_index.reindex(self.db, self._stale_words)
        self.save_counters()
        return number

    def _cancels_out(self) -> bool:
        """Whether every record is as it was, which would leave undo nothing to reverse."""
        if self.erased or self.undoes or len(self.saved) == 1:
            return False
        kinds = {saved.kind for saved in self.saved}
        pairs = (pair for kind in kinds for pair in net_changes(self.saved, kind))
        return Link not in kinds and all(old == new for old, new in pairs)

    def write_history(self) -> None:
        """Store the changes so far, for the coming revision. A long write saves memory this way."""
        if not self._changes:
            return
        revision, first = self.new_id(Revision), self._written.total()
        self.return_id(Revision, revision)
        columns = ("revision", "sequence", *PendingChange.__struct_fields__)
        for start in range(0, len(self._changes), ROWS_PER_WRITE):
            part = enumerate(self._changes[start : start + ROWS_PER_WRITE], first + start)
            rows = [(revision, sequence, *structs.astuple(change)) for sequence, change in part]
            self.db.insert_rows("changes", columns, rows)
        self._written = self._written + Counter(change.kind for change in self._changes)
        self._changes = []

    def _revision(self, number: int) -> Revision:
        return Revision(
            id=number,
            at=self.now,
            who=self.caller.who,
            client=self.caller.client,
            agent=self.caller.agent,
            session=self.caller.session,
            project_id=self.visible.project_id,
            summary=f"undid revision {self.undoes}" if self.undoes else self._summary(),
            size=self.change_count - self._written[Link.table] or self.change_count,
            undoes=self.undoes,
            label=self.label,
            only_ticks=not self.undoes and all(map(_is_ticking, self.saved)),
            is_refresh=self.is_refresh,
        )

    def _summary(self) -> str:
        counts: Counter[tuple[str, str]] = Counter()
        for saved in self.saved:
            if saved.kind not in (Checklist, Link):  # a checklist's items are counted
                counts[saved.action, saved.kind.noun] += len(saved.pairs)
        parts = [f"{action} {plural(count, noun)}" for (action, noun), count in counts.items()]
        if not parts and self.saved[0].kind is Link:
            return f"matched {plural(self.change_count, 'item')} with a source"
        return ", ".join(parts) or "took over a checklist"
