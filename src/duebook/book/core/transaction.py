"""One transaction. Every change to a record goes through here, and so into the history."""

from collections import Counter
from collections.abc import Callable, Collection, Generator, Sequence
from contextlib import contextmanager
from datetime import datetime
from functools import cached_property
from typing import Any, cast
from zoneinfo import ZoneInfo

from msgspec import structs

from duebook.book.core import derived
from duebook.book.core.records import (
    Checklist,
    ChecklistItem,
    Note,
    Project,
    Record,
    Revision,
    Session,
    Task,
    TaskList,
)
from duebook.book.core.tables import R, rows_among, table_of, to_json
from duebook.book.core.visibility import Visibility
from duebook.common.caller import Caller
from duebook.common.dates import from_epoch
from duebook.common.text import plural
from duebook.store.base import Store


class Transaction:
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
        self.db = db
        self.caller = caller
        self.now = now
        self.language = language
        self.writes = writes
        self.session: Session | None = None
        """The caller's session, once it has held a claim or a checklist."""
        self.undoes: int | None = None
        self.erased = False
        self.sets_reminder = False
        self._zone = zone
        self._changes: list[tuple[Any, ...]] = []
        self._tally: Counter[tuple[str, str]] = Counter()
        self._counters: dict[str, int] = {}
        self._projects_of: dict[tuple[type[Record], int], int | None] = {}
        self.visible = Visibility(self, project)

    @cached_property
    def zone(self) -> ZoneInfo:
        return self._zone()

    def local(self, milliseconds: int) -> datetime:
        return from_epoch(milliseconds, self.zone)

    @property
    def change_count(self) -> int:
        return len(self._changes)

    def find(self, kind: type[R], where: str = "TRUE", *parameters: Any) -> list[R]:
        table = table_of(kind)
        return table.records(self.db.rows(f"{table.select} WHERE {where}", *parameters))

    def first(self, kind: type[R], where: str, *parameters: Any) -> R | None:
        return next(iter(self.find(kind, f"{where} LIMIT 1", *parameters)), None)

    def get(self, kind: type[R], record_id: int | None) -> R | None:
        return None if record_id is None else self.first(kind, "id = ?", record_id)

    def among(self, kind: type[R], values: Collection[Any], column: str = "id") -> list[R]:
        """The records whose `column` is one of `values`, by id."""
        table = table_of(kind)
        rows = rows_among(self.db, f"{table.select} WHERE {column} IN ({{}})", values)
        return table.records(sorted(rows))

    def new_id(self, kind: type[Record]) -> int:
        name = kind.table
        if name not in self._counters:
            last = self.db.value("SELECT value FROM counters WHERE name = ?", name)
            self._counters[name] = last or 0
        self._counters[name] += 1
        return self._counters[name]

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

    def save(self, action: str, pairs: Sequence[derived.Pair]) -> None:
        """Write records of one kind, each given as it was and as it is to be."""
        if not pairs:
            return
        kind = type(cast(Record, pairs[0][0] or pairs[0][1]))
        table = table_of(kind)
        for old, new in pairs:
            was, now = (getattr(side, "alarm_minutes_before", None) for side in (old, new))
            self.sets_reminder |= now not in (None, was)
            record = new or old
            if old and new:
                names = [name for name in table.names if getattr(old, name) != getattr(new, name)]
                table.update(self.db, new, names)
                self._projects_of.pop((kind, record.id), None)  # it may have changed project
                old, new = ({name: getattr(side, name) for name in names} for side in (old, new))
            task_id = record.id if kind is Task else record.task_id if kind is Note else None
            place = (kind.table, record.id, self.project_of(record), task_id)
            self._changes.append((*place, action, old and to_json(old), new and to_json(new)))
        table.delete(self.db, [old for old, new in pairs if not new])
        table.insert(self.db, [new for old, new in pairs if not old])
        derived.refresh(self.db, self.now, kind, pairs)
        if kind is not Checklist:  # its items tell the story
            self._tally[action, kind.noun] += len(pairs)
        if kind in (TaskList, Project):
            self.visible.forget()
            self._projects_of.clear()

    def erase(self, task: Task) -> None:
        """Delete a task and its notes, and blank them throughout the history."""
        self.delete("erased", self.find(Note, "task_id = ?", task.id))
        self.delete("erased", [task])
        self.db.run("INSERT INTO erased VALUES (?, ?, ?)", task.id, task.uid, self.project_of(task))
        self.db.run('UPDATE changes SET "old" = NULL, "new" = NULL WHERE task_id = ?', task.id)
        self._changes = [(*c[:5], None, None) if c[3] == task.id else c for c in self._changes]
        self._rename_step_of(task)
        self.erased = True

    def _rename_step_of(self, task: Task) -> None:
        """An import names a step after the task that waits for it, so the name must go too."""
        is_cut = task.group.endswith("…") and task.text.startswith(task.group[:-1])
        if not task.after or not (is_cut or task.group == task.text):
            return
        name, project = f"Subtasks of {task.public_id}", self.project_of(task)
        old, new = (f'"group":{to_json(it)}' for it in (task.group, name))
        # As with the rest of an erasure, the history is changed and not added to.
        pairs = [
            (it, structs.replace(it, group=name))
            for it in self.find(Task, '"group" = ?', task.group)
            if self.project_of(it) == project
        ]
        for _, member in pairs:
            table_of(Task).update(self.db, member, ["group"])
        derived.refresh(self.db, self.now, Task, pairs)
        self.db.run(
            'UPDATE changes SET "old" = replace("old", ?, ?), "new" = replace("new", ?, ?) '
            "WHERE coalesce(project_id, 0) = ? "
            'AND (replace("old", ?, ?) <> "old" OR replace("new", ?, ?) <> "new")',
            *(old, new, old, new, project or 0, old, new, old, new),
        )
        self._changes = [
            (*c[:5], *(it and it.replace(old, new) for it in c[5:])) if c[2] == project else c
            for c in self._changes
        ]

    @contextmanager
    def dry_run(self) -> Generator[None]:
        """Keep nothing of what is written inside, which must be all that the command writes."""
        counters = dict(self._counters)
        self.db.run("SAVEPOINT rehearsal")
        yield
        self.db.run("ROLLBACK TO SAVEPOINT rehearsal")
        self._changes, self._counters = [], counters

    def project_of(self, record: Record) -> int | None:
        """The project that a record belongs to, or None for what is the person's own."""
        match record:
            case Task():
                key = (TaskList, record.list_id)
            case Note():
                key = (Task, record.task_id)
            case ChecklistItem():
                key = (Checklist, record.checklist_id)
            case Project():
                return record.id
            case _:
                return getattr(record, "project_id", None)
        if key not in self._projects_of:
            parent = self.get(*key)
            self._projects_of[key] = parent and self.project_of(parent)
        return self._projects_of[key]

    def write_history(self) -> int | None:
        """Record this transaction's changes as one revision, and give its number."""
        number = None
        if self._changes:
            number = self.new_id(Revision)
            table_of(Revision).insert(self.db, [self._revision(number)])
            self.db.run_many(
                "INSERT INTO changes VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
                ((number, sequence, *change) for sequence, change in enumerate(self._changes)),
            )
        self.db.run_many(
            "INSERT INTO counters VALUES (?, ?) "
            "ON CONFLICT (name) DO UPDATE SET value = excluded.value",
            self._counters.items(),
        )
        return number

    def _revision(self, number: int) -> Revision:
        parts = [f"{action} {plural(n, noun)}" for (action, noun), n in self._tally.items()]
        summary = ", ".join(parts) or "took over a checklist"
        return Revision(
            id=number,
            at=self.now,
            who=self.caller.who,
            client=self.caller.client,
            agent=self.caller.agent,
            session=self.caller.session,
            project_id=self.visible.project_id,
            summary=f"undid revision {self.undoes}" if self.undoes else summary,
            size=len(self._changes),
            undoes=self.undoes,
        )
