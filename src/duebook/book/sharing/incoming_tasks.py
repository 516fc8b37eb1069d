"""Merging the tasks of a branch, and their notes, with the project's."""

from collections.abc import Iterable
from hashlib import sha256
from typing import Any

from msgspec import structs

from duebook.book.core.positions import under
from duebook.book.core.records import Note, Pair, Task
from duebook.book.core.tables import ROWS_PER_WRITE
from duebook.book.merge.past import PLACE, Pasts
from duebook.book.merge.three_way import Merged, Values, put
from duebook.book.sharing.files import FOR_GOOD, File, SharedTask, key_of, path_of
from duebook.book.sharing.holdings import NOTES, WITH_PARENT, Holdings, linked_ids
from duebook.book.sharing.incoming import Arrival, Arrivals
from duebook.book.sharing.names import Names
from duebook.book.sharing.numbers import ids_for, numbered
from duebook.book.sharing.parcels import Received
from duebook.book.sharing.places import make_room, read_order
from duebook.book.sharing.shares import SYNCED
from duebook.book.tasks.changes.erase import erase, only_in_history
from duebook.book.tasks.info import with_options
from duebook.book.tasks.recurring.repeats import take_back
from duebook.book.tasks.recurring.series import series_of
from duebook.book.transfer.drafts import Draft, draft_of
from duebook.book.transfer.imported_links import Wait, break_stored_loops, leave_out_loops
from duebook.book.transfer.imported_notes import conflict_notes, ended_question
from duebook.book.transfer.imported_task import ImportedNote, name_of, valid_uid
from duebook.book.transfer.portable_evidence import with_all_spans
from duebook.book.transfer.task_merge import (
    WHERE,
    conflicting_values,
    dated,
    keep_consistent,
    merged_task,
)
from duebook.book.transfer.task_values import SETS, own_position
from duebook.common.errors import Code, Refusal
from duebook.common.text import join_limited, one_line, quote

OWN_FIELDS = (NOTES, PLACE, WITH_PARENT)
"""What is merged here, and not by an import."""
VERDICT = ("done", "in_review", "returned", "summary", "done_by", "done_at")
"""What an approval or a rejection writes. Half of each would be neither."""
MOST_PARENTS = 10
ELSEWHERE = "another clone"


class TaskArrivals(Arrivals):
    def __init__(
        self, holdings: Holdings, files: list[File], names: Names, received: Received
    ) -> None:
        super().__init__(holdings, Task, files, received)
        self._names = names
        self._drafts: dict[str, Draft] = {}
        self._tasks: dict[int, Task] = {}
        """As they are to be."""
        self._before: dict[int, Task] = {}
        self._new_notes: list[Note] = []
        self._old_notes: list[Note] = []
        for arrival in self.live():
            try:
                if arrival.ours or self.is_wanted(arrival):
                    self._drafts[arrival.file.path] = self._draft(arrival)
            except Refusal as refusal:
                self.skip(arrival, str(refusal).removeprefix(f"{name_of(arrival.file.record)}: "))
        self._coming = [each for each in self.all if each.file.path in self._drafts]

    def _draft(self, arrival: Arrival) -> Draft:
        entry: SharedTask = arrival.file.record
        if not one_line(entry.text):
            raise Refusal(Code.TEXT_EMPTY, "A task needs some text.")
        if (asked := entry.question) and (entry.done or entry.in_review):  # closed by hand
            text = with_options(asked.text, asked.options)
            entry.notes = [*entry.notes, ImportedNote(text, asked.author, asked.at, "question")]
        for note in entry.notes:  # one that was written by hand gets the same uid in every book
            note.uid = valid_uid(note.uid) or sha256(note.text.encode()).hexdigest()[:32]
        self._names.receive(entry, arrival.ours)
        return draft_of(self._tx, entry, entry.group)

    def needed_lists(self) -> set[str]:
        """The keys of those in which a task was filed or changed elsewhere."""
        changed = (each for each in self._coming if not each.ours or each.seen.news_in(each.file))
        return {each.file.record.list_name for each in changed}

    def run(self, list_ids: dict[str, int]) -> None:
        tx = self._tx
        self._list_ids, self._lists = list_ids, self._holdings.lists()
        self._default_list = list_ids["wip"]
        leaving = self.removals()
        new = [each for each in self._coming if not each.ours]
        self._number(new)
        self._find_named()
        self._here -= {each.seen.record_id for each in leaving}
        uids = self.free_uids(new)
        pasts = Pasts(tx, Task, 0, self._holdings.own_values)
        wanted: dict[int, Task] = {}
        for arrival in self._coming:
            draft = self._drafts.pop(arrival.file.path)
            task = self._wanted(arrival, draft.task, uids.get(arrival.file.path, ""))
            notes = {note.uid: note for note in draft.notes}
            theirs = self._holdings.task_values(task, notes.values())
            if arrival.ours:
                self._merge(arrival, task, theirs, notes, pasts)
            else:
                wanted[task.id] = self._tasks[task.id] = task
                self._add_notes(task.id, notes.values())
                self.made(arrival, task.id, theirs)
        self._settle()
        self._received.unsent.update(
            each.seen.path
            for each in new
            if _place(self._tasks[each.seen.record_id]) != _place(wanted[each.seen.record_id])
        )
        self._write()
        self._remove(leaving)
        self._name_loops(break_stored_loops(tx, self._is_added, "edited", at_any_task=True))
        self.save()

    def _number(self, new: list[Arrival]) -> None:
        former = self.former_ids(new)
        fresh = [each for each in new if each.seen.record_id not in former]
        # These name a task that has left, and whose file is now another's.
        naming = self._holdings.naming({each.seen.record_id for each in fresh} - {0})
        self._received.unsent.update(
            it.path for it in self._holdings.seen.of(Task, naming).values()
        )
        ids = ids_for(self._tx, [each.file.record.number for each in fresh])
        for arrival, task_id in zip(fresh, ids, strict=True):
            arrival.seen.record_id = task_id

    def _find_named(self) -> None:
        """The id of each key that the files name, and which of those tasks the project has."""
        holdings = self._holdings
        known = (each for each in self.all if not each.is_skipped or each.seen.record_id)
        self._ids = {key_of(each.seen.path): each.seen.record_id for each in known}
        entries: list[SharedTask] = [each.file.record for each in self._coming]
        named = {key for each in entries for key in (*each.after, each.parent, each.found_in)}
        paths = [path_of(Task, key) for key in named - self._ids.keys() if key and valid_uid(key)]
        self._ids |= {
            key_of(path): each.record_id for path, each in holdings.seen.at(paths).items()
        }
        coming = {each.seen.record_id for each in self._coming}
        ids = {*self._ids.values(), *linked_ids([each.ours for each in self._coming if each.ours])}
        self._others: dict[int, Task] = holdings.records(Task, ids - coming)
        self._here = coming | self._others.keys()

    def _wanted(self, arrival: Arrival, draft: Task, uid: str) -> Task:
        """As the file has it. A task that is gone from here is named by the id that it had."""
        entry: SharedTask = arrival.file.record
        seen, ids, ours = arrival.seen, self._ids, arrival.ours
        seen.number, seen.unmet = entry.number, {}
        put(seen.unmet, "after", [key for key in entry.after if valid_uid(key) and key not in ids])
        for name, key in (("parent", entry.parent), ("found_in", entry.found_in)):
            if key and valid_uid(key) and key not in ids:
                seen.unmet[name] = key
        list_id = self._list_ids.get(entry.list_name or "")
        if entry.list_name and list_id is None and not entry.parent:
            seen.unmet["list"] = entry.list_name[:32]
        parent, order = ids.get(entry.parent or "") or None, read_order(entry.order)
        if ours and not entry.order:
            order = own_position(ours)
        after = dict.fromkeys(ids.get(key) for key in entry.after) if entry.after else {}
        list_id = list_id or (ours.list_id if ours else self._default_list)
        task = structs.replace(
            draft,
            id=seen.record_id,
            uid=uid,
            list_id=list_id,
            group=draft.group and self._holdings.own_step(list_id, draft.group),
            position=under("", order) if parent else order,
            parent=parent,
            after=[each for each in after if each and each != seen.record_id],
            found_in=ids.get(entry.found_in or "") or None,
            archived_with_parent=entry.archived_with_parent and entry.archived,
        )
        return numbered(task, entry.number)

    def _merge(
        self,
        arrival: Arrival,
        wanted: Task,
        theirs: Values,
        notes: dict[str, Note],
        pasts: Pasts[Task],
    ) -> None:
        tx, ours = self._tx, arrival.values
        old: Task = arrival.ours
        seen = arrival.seen
        spared = self._holdings.undone_notes(seen, ours)
        if NOTES not in seen.news_in(arrival.file):  # no book has taken one back
            spared |= {*ours.get(NOTES, ())} - notes.keys()
        if spared and NOTES in seen.base:
            seen.base = seen.base | {NOTES: [it for it in seen.base[NOTES] if it not in spared]}
        is_judged_twice = _verdicts_differ(arrival, theirs)
        merged = self.merge(arrival, theirs, pasts, (*SETS, NOTES))
        if is_judged_twice:
            merged.keep_ours(ours, VERDICT)
        if "archive_reason" in merged.values and "archived" not in merged.values:
            merged.keep_ours(ours, ["archived", "archive_reason", WITH_PARENT])
        if "series" in merged.conflicts:
            self._keep_one_next_turn(old, wanted, merged)
        keep_consistent(tx, merged, ours)
        stored, kept = self._holdings.notes[old.id], {*merged.values.get(NOTES, ())}
        self._old_notes += [note for note in stored if note.uid not in kept]
        had = {note.uid for note in stored}
        added = [note for uid, note in notes.items() if uid in kept and uid not in had]
        own = _own_fields(old, wanted, merged)
        moved_twice = {PLACE: "another place"} if PLACE in merged.conflicts else {}
        merged.taken = [name for name in merged.taken if name not in OWN_FIELDS]
        merged.conflicts = [name for name in merged.conflicts if name not in OWN_FIELDS]
        task = structs.replace(merged_task(tx, old, wanted, merged), **own)
        task = numbered(task, arrival.seen.number)
        conflicts = conflicting_values(tx, wanted, merged)
        if is_judged_twice:
            conflicts = {name: words for name, words in conflicts.items() if name not in VERDICT}
            conflicts["verdict"] = "approved" if wanted.done else "sent back"
        entry: SharedTask = arrival.file.record
        for name in conflicts.keys() & {"parent", "found_in"}:  # the note goes to other books
            conflicts[name] = one_line(getattr(entry, name) or "(none)")[:12]
        said = conflict_notes(tx, conflicts, ELSEWHERE)
        said += ended_question(tx, old, wanted, task, merged)
        texts = {note.text for note in (*stored, *added)}
        self._add_notes(old.id, [*added, *(note for note in said if note.text not in texts)])
        self.name_conflicts(old, conflicts or moved_twice)
        self._before[old.id], self._tasks[old.id] = old, task
        if old.is_open and task.archived:
            self._received.archived.append(f"{old.public_id} {quote(old.text, 40)}")
        if task != old or kept != had:
            self._received.changed.add(arrival.file.path)

    def _keep_one_next_turn(self, old: Task, wanted: Task, merged: Merged) -> None:
        """Completed in two books on different days, a repeating task has two next turns."""
        ours, theirs = (series and series.next for series in map(series_of, (old, wanted)))
        if not (ours and theirs and ours != theirs):
            return
        seen = self._holdings.seen.at([path_of(Task, ours)] if valid_uid(ours) else [])
        is_shared = ours in self._ids or any(each.base for each in seen.values())
        if not is_shared and take_back(self._tx, old).fields:
            merged.conflicts.remove("series")
            merged.taken.append("series")

    def _add_notes(self, task_id: int, notes: Iterable[Note]) -> None:
        self._new_notes += [
            structs.replace(note, id=self._tx.new_id(Note), task_id=task_id) for note in notes
        ]

    def _settle(self) -> None:
        """Changes that are each right alone may not be so together."""
        tasks, here = self._tasks, self._here
        for task in list(tasks.values()):
            old = self._before.get(task.id)
            fields: dict[str, Any] = {}
            if task.list_id not in self._lists:
                fields["list_id"] = old.list_id if old else self._default_list
            if task.parent and (task.parent not in here or self._is_rootless(task, old)):
                fields |= {"parent": None, "position": read_order("")}
                if old and old.parent != task.parent:
                    self.name_conflicts(old, {"parent": ""})
            if not here.issuperset(task.after):
                kept = old.after if old else ()
                fields["after"] = [each for each in task.after if each in here or each in kept]
            if task.found_in not in (None, old and old.found_in) and task.found_in not in here:
                fields["found_in"] = None
            if fields:
                tasks[task.id] = structs.replace(task, **fields)
        self._keep_unshared_links()
        holdings = self._holdings
        changed = holdings.records(Task, holdings.changed[Task]) if tasks else {}
        seen = holdings.seen.of(Task, changed)
        unshared = {each for each in changed if not (each in seen and seen[each].base)}
        moves = make_room(self._tx, tasks, self._before, unshared)
        self._moves: list[Pair] = [
            (task, structs.replace(task, position=moves[task.id]))
            for task in self._tx.among(Task, moves)
        ]
        # Only a book that has changed a list may regroup it, or two would undo each other's work.
        touched = {task.list_id for task in changed.values()}
        self._tx.placed.update(task.id for task in tasks.values() if task.list_id not in touched)
        self._drop_loops()

    def _keep_unshared_links(self) -> None:
        """The branch knows nothing of a link to a task of another project."""
        for arrival in self._coming:
            if old := arrival.ours:
                task = self._tasks[old.id]
                merged = {*task.after, *arrival.values.get("after", ())}
                own = [each for each in old.after if each not in merged]
                self._tasks[old.id] = structs.replace(task, after=[*task.after, *own])

    def _is_rootless(self, task: Task, old: Task | None) -> bool:
        """Whether a new parent leads in a circle, or on for longer than merged moves could."""
        if old and old.parent == task.parent:
            return False
        parent_id = task.parent
        for _ in range(MOST_PARENTS):
            parent = self._tasks.get(parent_id or 0) or self._tx.get(Task, parent_id)
            if not (parent_id := parent and parent.parent):
                return False
        return True

    def _is_added(self, task_id: int, other: int) -> bool:
        old = self._before.get(task_id)
        return other not in old.after if old else task_id in self._tasks

    def _drop_loops(self) -> None:
        """Those among these tasks, all at once. The invariants find the others, one at a time."""
        tasks = self._tasks

        def is_added(task_id: int, other: int) -> bool:
            return other in tasks and self._is_added(task_id, other)

        self._name_loops(leave_out_loops(tasks, is_added, self._lists))

    def _name_loops(self, links: Iterable[Wait]) -> None:
        for task_id, other in links:
            self._conflict(f"t{task_id} no longer waits for t{other}, as that closed a loop.")

    def _write(self) -> None:
        tx, before = self._tx, self._before
        tx.save(
            SYNCED,
            [(old, self._tasks[old.id]) for old in before.values() if self._tasks[old.id] != old],
        )
        tx.save("moved", self._moves)
        filed = [dated(tx, task) for task in self._tasks.values() if task.id not in before]
        if anew := [f"{it.public_id} (t{it.filed_as} elsewhere)" for it in filed if it.filed_as]:
            self._received.remarks.append(f"Numbered anew here: {join_limited(anew, 5)}.")
        for records in (filed, self._new_notes):
            for start in range(0, len(records), ROWS_PER_WRITE):
                tx.insert(SYNCED, records[start : start + ROWS_PER_WRITE])
                tx.write_history()
        tx.delete(SYNCED, self._old_notes)

    def _remove(self, leaving: list[Arrival]) -> None:
        """A subtask that stays leaves its parent first."""
        tx = self._tx
        ids = {each.ours.id for each in leaving if each.ours}
        orphans = [task for task in tx.among(Task, ids, "parent") if task.id not in ids]
        tx.save("moved", [(task, structs.replace(task, parent=None)) for task in orphans])
        names: list[str] = []
        for arrival in sorted(leaving, key=_subtasks_first):
            task_id, is_final = arrival.seen.record_id, arrival.file.removed == FOR_GOOD
            task = tx.get(Task, task_id) if arrival.ours else None
            if is_final and task_id and task_id not in self._erased:
                if task := task or only_in_history(tx, f"t{task_id}"):
                    erase(tx, task)
                    self._received.erased += 1
                    names.append(task.public_id)
            elif task:
                tx.delete(SYNCED, tx.find(Note, "task_id = ?", task_id))
                tx.delete(SYNCED, [task])
                names.append(f"{task.public_id} {quote(task.text, 40)}")
            self.left(arrival)
        for verb, named in (("Removed", names), ("Archived", self._received.archived)):
            if named:
                self._received.remarks.append(f"{verb} elsewhere: {join_limited(named, 20)}.")


def _own_fields(old: Task, wanted: Task, merged: Merged) -> dict[str, Any]:
    """The changes that an import's merge does not make."""
    own: dict[str, Any] = {}
    # A position means something only in the list, step or family that it was given in.
    is_apart = not {*WHERE}.isdisjoint(merged.kept + merged.conflicts)
    has_moved = not {"parent", "list"}.isdisjoint(merged.taken)
    if has_moved or (not is_apart and not {PLACE, "group"}.isdisjoint(merged.taken)):
        is_same = own_position(wanted) == own_position(old) and not has_moved
        own["position"] = old.position if is_same else wanted.position
    if "evidence" in merged.conflicts:
        own["evidence"] = with_all_spans(old.evidence, wanted.evidence)
    if WITH_PARENT in merged.taken:
        own[WITH_PARENT] = wanted.archived_with_parent
    if (wanted.question and "question" in merged.taken) or (
        wanted.in_review and not {"in_review", "done_by"}.isdisjoint(merged.taken)
    ):
        own["sent_by"] = None  # the agent here that sent the last one did not send this
    return own


def _verdicts_differ(arrival: Arrival, theirs: Values) -> bool:
    """Whether work in review was approved in one book, and sent back in the other."""
    seen, file, base = arrival.seen, arrival.file, arrival.seen.base
    if "in_review" in seen.lost_in(file) and "in_review" not in seen.news_in(file):
        return False  # the file is from before the review
    was, here, there = (
        [values.get(name) for name in ("done", "in_review", "done_at")]
        for values in (base, arrival.values, theirs)
    )
    return "in_review" in base and was not in (here, there) and here[0] != there[0]


def _subtasks_first(arrival: Arrival) -> tuple[bool, int]:
    """So that a permanent delete takes along none that was only removed."""
    return not (arrival.ours and arrival.ours.parent), arrival.seen.record_id


def _place(task: Task) -> tuple[object, ...]:
    """What settling may change."""
    home = task.parent or task.list_id
    return (task.parent, home, own_position(task), task.after, task.found_in)
