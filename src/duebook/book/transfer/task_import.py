"""The rules of every import: what is new, where it goes, and what waits for what."""

from collections import defaultdict
from collections.abc import Callable
from contextlib import nullcontext
from datetime import datetime, time
from itertools import groupby
from typing import Any

from duebook.book.core.command import Write
from duebook.book.core.graphs import depth_first
from duebook.book.core.records import Note, Task, TaskList
from duebook.book.core.tables import ROWS_PER_WRITE
from duebook.book.core.transaction import Transaction
from duebook.book.invariants.check import enforce_invariants
from duebook.book.tasks.fields import EMPTY, read_fields, step_name
from duebook.book.tasks.lists import target_list
from duebook.book.tasks.ordering import place_in_steps
from duebook.book.transfer.import_result import Imported, Previewed
from duebook.book.transfer.imported_links import (
    Links,
    Ranks,
    families,
    in_step_order,
    inherited,
    with_links,
)
from duebook.book.transfer.imported_task import (
    ImportedNote,
    ImportedTask,
    about,
    describe,
    name_of,
)
from duebook.book.transfer.known_tasks import KnownTasks
from duebook.common.dates import Moment, read_moment, stored
from duebook.common.errors import Refusal
from duebook.common.text import one_line, paragraphs, quote, shorten

PREVIEW_LIMIT = 200

Homes = dict[int, tuple[int, str]]
"""The list and the position of each new entry."""


class Import(Write[Imported], kw_only=True):
    """One source, in one revision. A source that holds more than tasks extends `bring_in`."""

    entries: list[ImportedTask] = []
    remarks: dict[str, list[str]] = {}
    """What the reader left out, as in `Imported`."""
    list_name: str | None = None
    """The list for all the tasks, which is created if need be."""
    dry_run: bool = False
    progress: Callable[[int], None] = lambda _: None
    """Called with the number of entries that were done since the last call."""

    def apply(self, tx: Transaction) -> Imported:
        remarks = {reason: list(subjects) for reason, subjects in self.remarks.items() if subjects}
        result = Imported(dry_run=self.dry_run, remarks=remarks)
        with tx.dry_run() if self.dry_run else nullcontext():
            self.bring_in(tx, result)
            enforce_invariants(tx)  # here, so that a dry run is refused as the real one would be
        return result

    def bring_in(self, tx: Transaction, result: Imported) -> None:
        _Importer(tx, self, result).file()

    def list_called(self, tx: Transaction, name: str | None) -> TaskList:
        return target_list(tx, name, create=True)[0]


class _Importer:
    def __init__(self, tx: Transaction, source: Import, result: Imported) -> None:
        self.tx = tx
        self.source = source
        self.entries = source.entries
        self.result = result
        self.now = tx.local(tx.now)
        self.ids: dict[int, int] = {}
        """The task that stands for each entry, new or not, by the entry's place."""

    def file(self) -> None:
        tx = self.tx
        # Where two entries have one key, it means the first.
        numbered = reversed(list(enumerate(self.entries)))
        places = {entry.key: place for place, entry in numbered if entry.key}
        steps, children = families(self.entries, places)
        uids = self._find_new()
        new = [place for place in steps if place in uids]
        self.ids |= {place: tx.new_id(Task) for place in new}
        homes = self._homes(new, steps)
        links = self._links(new, places, children, self._ranks(new, steps, homes))
        self.source.progress(len(self.entries) - len(new))
        filed: list[Task] = []
        for start in range(0, len(new), ROWS_PER_WRITE):
            tasks: list[Task] = []
            notes: list[Note] = []
            for place in new[start : start + ROWS_PER_WRITE]:
                entry, task_id = self.entries[place], self.ids[place]
                with about(entry):
                    fields = self._fields(entry, steps[place])
                    notes += self._notes(entry.notes, task_id)
                after = [self.ids[other] for other in links.get(place, ())]
                tasks.append(Task(task_id, uids[place], *homes[place], after=after, **fields))
            tx.insert("imported", tasks)
            tx.insert("imported", notes)
            filed += tasks
            self.result.notes += len(notes)
            self.source.progress(len(tasks))
        self._summarise(filed)

    def _find_new(self) -> dict[int, str]:
        """The uid of each entry that the caller does not have yet, by its place."""
        known = KnownTasks(self.tx)
        uids: dict[int, str] = {}
        for place, entry in enumerate(self.entries):
            if not one_line(entry.text):
                self.result.remark("Left out, for having no text", entry.where)
                continue
            uid = known.uid_for(entry)
            if uid not in known.ids:
                uids[place] = uid
            elif (task_id := known.ids[uid]) is None:
                self.result.remark("Left out, for having been deleted permanently", entry.where)
            else:
                self.ids[place] = task_id
                self.result.known += 1
                self.result.known_tasks.append(f"{Task.prefix}{task_id}")
        return uids

    def _ranks(self, new: list[int], steps: dict[int, str], homes: Homes) -> Ranks:
        lists = self.tx.visible.lists
        ordered = [
            place
            for place in sorted(new, key=lambda place: homes[place][0])
            if lists[homes[place][0]].steps_in_order and not self.entries[place].archived
        ]
        runs = enumerate(groupby(ordered, lambda place: one_line(steps[place])))
        return {place: (homes[place][0], rank) for rank, (_, run) in runs for place in run}

    def _links(
        self, new: list[int], places: dict[str, int], children: Links, ranks: Ranks
    ) -> Links:
        """What each new entry waits for, without the links that lead nowhere or close a loop."""
        wanted: dict[int, list[int]] = {}
        for place in new:
            entry = self.entries[place]
            for key in entry.after:
                if key not in places:
                    subject = f"{name_of(entry)} on {quote(key, 40)}"
                    self.result.remark("Dependency left out, as it is not in the source", subject)
            named = [places[key] for key in entry.after if key in places]
            if others := [*children.get(place, ()), *named]:
                wanted[place] = [other for other in dict.fromkeys(others) if other in self.ids]
        possible = in_step_order(wanted, ranks)
        # Parents first, so that it is a subtask's link to its parent that gives way.
        starts = [*reversed([place for place in new if place in children]), *wanted]
        links = {place: kept for _, place, kept in depth_first(starts, possible)}
        for place, others in wanted.items():
            for other in sorted(set(others).difference(links[place])):
                subject = f"{name_of(self.entries[place])} on {name_of(self.entries[other])}"
                self.result.remark("Dependency left out, as it would close a loop", subject)
        handed_down = in_step_order(inherited(self.entries, new, links, children), ranks)
        return with_links(links, handed_down) if handed_down else links

    def _homes(self, new: list[int], steps: dict[int, str]) -> Homes:
        lists: dict[str | None, TaskList] = {}
        members: defaultdict[int, list[int]] = defaultdict(list)
        for place in new:
            name = self.source.list_name or self.entries[place].list_name or None
            if name not in lists:
                with about(self.entries[place]):
                    lists[name] = self.source.list_called(self.tx, name)
            members[lists[name].id].append(place)
        homes: Homes = {}
        for list_id, places in members.items():
            tasks = [(self.ids[place], step_name(steps[place])) for place in places]
            keys = place_in_steps(self.tx, self.tx.visible.lists[list_id], tasks).positions
            homes |= {place: (list_id, key) for place, key in zip(places, keys, strict=True)}
        return homes

    def _fields(self, entry: ImportedTask, step: str) -> dict[str, Any]:
        extra, due = entry.extra, self._moment(entry.due)
        if entry.due and not due:
            extra = {**extra, "due": entry.due}
            reason = "Kept in the description, as it is no single date such as 2027-05-04"
            self.result.remark(reason, f"{quote(entry.due, 40)} ({entry.where})")
        given = {
            name: value for name, empty in EMPTY.items() if (value := getattr(entry, name)) != empty
        }
        given |= {
            "text": entry.text,
            "group": step,
            "description": describe(entry.description, extra),
        }
        for name in ("due", "after"):  # these two never refuse an import, so they are read apart
            given.pop(name, None)
        return {
            **read_fields(self.tx, given)[0],
            "due": due and stored(due),
            "done": entry.done,
            "archived": entry.archived,
            "created_at": self._time(entry.created_at),
            "done_at": self._time(entry.done_at) if entry.done else None,
        }

    def _notes(self, notes: list[ImportedNote], task_id: int) -> list[Note]:
        return [
            Note(
                self.tx.new_id(Note),
                task_id,
                shorten(one_line(note.author or ""), 80) or self.tx.caller.who,
                self._time(note.at),
                text,
            )
            for note in notes
            if (text := paragraphs(note.text, "note"))
        ]

    def _moment(self, text: str | None) -> Moment | None:
        try:
            return read_moment(text, self.now) if text else None
        except Refusal:
            return None

    def _time(self, text: str | None) -> int:
        """In epoch milliseconds. What the source does not date happens now."""
        moment = self._moment(text)
        if moment and not isinstance(moment, datetime):
            moment = datetime.combine(moment, time(), self.tx.zone)
        return max(0, round(moment.timestamp() * 1000)) if moment else self.tx.now

    def _summarise(self, tasks: list[Task]) -> None:
        visible, result = self.tx.visible, self.result
        list_ids = dict.fromkeys(task.list_id for task in tasks)
        names = {list_id: visible.address(visible.lists[list_id]) for list_id in list_ids}
        result.lists = list(names.values())
        result.count(tasks)
        if result.dry_run:
            result.preview = [
                Previewed(task.text, names[task.list_id], task.group, task.status)
                for task in tasks[:PREVIEW_LIMIT]
            ]
