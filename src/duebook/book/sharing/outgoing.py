"""The files that the branch lacks: what was changed here, and what the branch has lost."""

import os
from hashlib import sha256
from typing import Any

from duebook.book.core.records import Decision, Task, TaskList
from duebook.book.core.tables import rows_among
from duebook.book.merge.past import as_edits, as_marks, joined
from duebook.book.merge.three_way import Values
from duebook.book.sharing.files import (
    FILE_LIMIT,
    FILED,
    FOR_GOOD,
    KINDS,
    REMOVED,
    File,
    Kind,
    SharedDecision,
    SharedList,
    SharedTask,
    key_of,
    kind_of,
    path_of,
    shared_task,
    write_file,
)
from duebook.book.sharing.holdings import Holdings, linked_ids
from duebook.book.sharing.names import Names
from duebook.book.sharing.numbers import number_of
from duebook.book.sharing.parcels import Outgoing
from duebook.book.sharing.seen import Seen, Sent
from duebook.book.transfer.imported_task import valid_uid
from duebook.book.transfer.project_file import export_decision, export_tasks
from duebook.book.transfer.task_values import own_position


class Collector:
    def __init__(self, holdings: Holdings, names: Names) -> None:
        self._holdings = holdings
        self._tx = holdings.tx
        self._names = names
        self._mark = os.urandom(4).hex()
        self._list_keys: dict[int, str] = {}
        self.outgoing = Outgoing(holdings.tx.latest_revision())

    def collect(self) -> Outgoing:
        holdings = self._holdings
        ids = {kind: set(holdings.changed[kind]) for kind in KINDS.values()}
        unsent = holdings.seen.at(holdings.share.unsent).values()
        for seen in unsent:
            if seen.record_id:
                ids[kind_of(seen.path)].add(seen.record_id)
            elif seen.behind:  # it was removed before this book joined
                self._add(seen, seen.base, None)
        self._lists(ids[TaskList])
        # A list that changes project takes its tasks along, with no change to their rows.
        moved = [
            seen.record_id
            for seen in self.outgoing.seen
            if seen.sent and (REMOVED in seen.sent.base or REMOVED in seen.base or not seen.base)
        ]
        taken_along = rows_among(self._tx.db, "SELECT id FROM tasks WHERE list_id IN ({})", moved)
        self._tasks(ids[Task] | {task_id for (task_id,) in taken_along})
        self._decisions(ids[Decision])
        return self.outgoing

    def _lists(self, ids: set[int]) -> None:
        lists = self._holdings.lists()
        seen = self._seen_of(TaskList, lists)
        self._list_keys = {list_id: key_of(each.path) for list_id, each in seen.items()}
        changed = {list_id: lists[list_id] for list_id in ids if list_id in lists}
        for list_id, values in self._holdings.values(TaskList, changed).items():
            if self._is_due(seen[list_id], values):
                self._add(seen[list_id], values, SharedList(**values))
        self._gone(TaskList, ids - lists.keys())

    def _decisions(self, ids: set[int]) -> None:
        decisions = self._holdings.records(Decision, ids) if ids else {}
        seen = self._seen_of(Decision, decisions)
        for number, values in self._holdings.values(Decision, decisions).items():
            if self._is_due(seen[number], values):
                given = export_decision(self._holdings.paths.in_decision(decisions[number]))
                author = self._names.sent_author(decisions[number].author)
                self._add(seen[number], values, SharedDecision(given.text, author, given.at))
        self._gone(Decision, ids - decisions.keys())

    def _tasks(self, ids: set[int]) -> None:
        holdings = self._holdings
        ids |= holdings.naming(ids)  # a link is in a file only while its other end is here
        tasks: dict[int, Task] = holdings.records(Task, ids)
        if erased := holdings.erased(ids - tasks.keys()):  # which may have renamed a step
            steps = [f"Subtasks of {Task.prefix}{each}" for each in erased]
            tasks |= holdings.records(Task, steps, '"group"')
        named = tasks | holdings.records(Task, linked_ids(tasks.values()) - tasks.keys())
        seen, values = self._seen_of(Task, named), holdings.values(Task, tasks, named)
        # A task that is named, and has no file yet, is among those that were changed.
        due = [task for task in tasks.values() if self._is_due(seen[task.id], values[task.id])]
        due = list(map(holdings.paths.in_task, due))
        notes = [holdings.paths.in_note(note) for task in due for note in holdings.notes[task.id]]
        keys = {task_id: key_of(each.path) for task_id, each in seen.items()}
        for task, entry in zip(due, export_tasks(due, notes, keys), strict=True):
            self._names.send(entry)
            own = seen[task.id]
            self.outgoing.lacks_records |= bool(holdings.undone_notes(own, values[task.id]))
            own.number = own.number or number_of(task)
            record = shared_task(
                entry,
                number=own.number,
                order=own_position(task),
                archived_with_parent=task.archived_with_parent,
            )
            record.list_name = None if task.parent else self._list_keys[task.list_id]
            record.group = "" if task.parent else task.group
            _keep_unmet(record, own, values[task.id])
            self._add(own, values[task.id], record)
        self._gone(Task, ids - tasks.keys())

    def _seen_of(self, kind: Kind, records: dict[int, Any]) -> dict[int, Seen]:
        """A record's file is named by its uid, unless a copy of it has that file."""
        files = self._holdings.seen
        seen = files.of(kind, records)
        paths = {
            each.id: path_of(kind, getattr(each, "builtin", None) or _key(each.uid))
            for each in records.values()
            if each.id not in seen
        }
        taken = files.at(paths.values())
        for record_id, path in paths.items():
            while (other := taken.get(path)) and self._holdings.records(kind, [other.record_id]):
                path = path_of(kind, _key(f"{path} {record_id}"))
                taken |= files.at([path])
            own = other or Seen(path)  # a file that has no record is taken over, as by a repeat
            own.record_id = record_id
            seen[record_id] = taken[path] = files.by_path[path] = own
        return seen

    def _is_due(self, seen: Seen, values: Values) -> bool:
        is_changed = seen.behind or values != seen.base
        return is_changed and seen.path not in self._holdings.share.damaged

    def _gone(self, kind: Kind, ids: set[int]) -> None:
        holdings = self._holdings
        erased = holdings.erased(ids) if kind is Task else set[int]()
        for record_id, seen in holdings.seen.of(kind, ids).items():
            if record_id not in ids:
                continue
            how = FOR_GOOD if record_id in erased else seen.base.get(REMOVED, "here")
            if REMOVED not in seen.base and holdings.arrival_was_undone(kind, record_id):
                self.outgoing.lacks_records = True
            elif self._is_due(seen, {REMOVED: how}) or (
                how == FOR_GOOD and seen.path in holdings.share.damaged
            ):
                self.outgoing.erased += how == FOR_GOOD != seen.base.get(REMOVED)
                if seen.base and REMOVED not in seen.base:
                    self.outgoing.removed.append(f"{kind.prefix}{record_id}")
                self._add(seen, {REMOVED: how}, None)

    def _add(self, seen: Seen, values: Values, record: object) -> None:
        names = [REMOVED] if record is None else values.keys() | seen.base.keys()
        edited = [name for name in names if values.get(name) != seen.base.get(name)]
        if not (seen.base or seen.marks):
            edited = [FILED] if record else [FILED, REMOVED]
        marks = joined(as_marks(seen.marks), dict.fromkeys(edited, frozenset([self._mark])))
        data = write_file(File(seen.path, marks, values.get(REMOVED, ""), record, seen.unknown))
        if len(data) > FILE_LIMIT:
            self.outgoing.too_large.append(f"{Task.prefix}{seen.record_id}")
            return
        seen.sent = Sent(self._mark, values, as_edits(marks))
        self.outgoing.files[seen.path] = data
        self.outgoing.seen.append(seen)


def _key(uid: str) -> str:
    return valid_uid(uid) or sha256(uid.encode()).hexdigest()[:32]


def _keep_unmet(record: SharedTask, seen: Seen, values: Values) -> None:
    """What the file names, and this book could not find, stays in it."""
    for name, given in seen.unmet.items():
        if name == "after":
            record.after = [*record.after, *(key for key in given if key not in record.after)]
        elif values.get(name) == seen.base.get(name):
            setattr(record, "list_name" if name == "list" else name, given)
