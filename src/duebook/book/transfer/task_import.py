"""The rules of every import: what is new, where it goes, and what waits for what."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable
from contextlib import nullcontext
from datetime import datetime, time
from hashlib import sha256
from itertools import groupby
from typing import Any, get_args

from msgspec import Struct, field

from duebook.book.core.command import Result, Write
from duebook.book.core.records import Note, Task, TaskList
from duebook.book.core.tables import ROWS_PER_WRITE
from duebook.book.core.transaction import Transaction
from duebook.book.tasks import dependencies
from duebook.book.tasks.fields import EMPTY, Priority, read_fields
from duebook.book.tasks.lists import target_list
from duebook.book.tasks.ordering import positions
from duebook.book.transfer.imported_links import (
    Links,
    Ranks,
    depth_first,
    families,
    in_step_order,
    inherited,
    with_links,
)
from duebook.book.transfer.imported_task import ImportedNote, ImportedTask, about, describe, name_of
from duebook.common.dates import Moment, read_moment, stored
from duebook.common.errors import Code, Refusal
from duebook.common.text import join_limited, one_line, paragraphs, plural, quote, shorten

REMARKS_SHOWN = 5
PREVIEW_LIMIT = 200
PRIORITY_VALUES = (None, *get_args(Priority))
AS_GIVEN = ("text", "priority", "tags", "alarm_minutes_before", "color", "pinned")

Homes = dict[int, tuple[int, str]]
"""The list and the position of each new entry."""


class Previewed(Struct):
    text: str
    list_name: str = field(name="list")
    group: str
    state: str


class Imported(Result):
    dry_run: bool = False
    restored: bool = False
    """An empty book was given a whole one, with its ids and history."""
    tasks: int = 0
    done: int = 0
    archived: int = 0
    notes: int = 0
    dependencies: int = 0
    events: int = 0
    known: int = 0
    """How many were in the book already, and were left as they are."""
    known_tasks: list[str] = []
    lists: list[str] = []
    remarks: dict[str, list[str]] = {}
    """What did not come in as it was written: each reason, and what it concerns."""
    preview: list[Previewed] = []
    """In a dry run, the first tasks."""

    def count(self, tasks: list[Task]) -> None:
        self.tasks = len(tasks)
        self.archived = sum(task.archived for task in tasks)
        self.done = sum(task.done and not task.archived for task in tasks)
        self.dependencies = sum(len(task.after) for task in tasks)

    def remark(self, reason: str, subject: str) -> None:
        self.remarks.setdefault(reason, []).append(subject)

    def sentences(self) -> list[str]:
        states = [f"{n:,} {s}" for s, n in (("done", self.done), ("archived", self.archived)) if n]
        tasks = plural(self.tasks, "task") + (f" ({', '.join(states)})" if states else "")
        others = {"dependency link": self.dependencies, "note": self.notes, "event": self.events}
        parts = [tasks] * bool(self.tasks) + [plural(n, noun) for noun, n in others.items() if n]
        into = (
            f" into {join_limited([quote(name) for name in self.lists], 5)}" if self.lists else ""
        )
        verb = "Would import" if self.dry_run else "Imported"
        if self.restored:
            lines = [f"{verb} the whole book, with its ids and history: {', '.join(parts)}."]
        elif parts:
            lines = [f"{verb} {', '.join(parts)}{into}."]
        else:
            lines = ["Nothing new to import." if self.known else "No tasks were found to import."]
        if self.known:
            which = (
                f" ({join_limited(self.known_tasks, REMARKS_SHOWN)})" if self.known_tasks else ""
            )
            lines.append(f"Already in the book, and left unchanged: {self.known:,}{which}.")
        return lines + [
            f"{why}: {join_limited(it, REMARKS_SHOWN)}." for why, it in self.remarks.items()
        ]


class Import(Write[Imported], kw_only=True):
    """One source, in one revision. A source that holds more than tasks extends `bring_in`."""

    entries: list[ImportedTask] = []
    remarks: dict[str, list[str]] = {}
    """What the reader left out, as in `Imported`."""
    list_name: str | None = None
    """The list for all the tasks, which is created if need be."""
    dry_run: bool = False
    progress: Callable[[int], None] = lambda _: None
    """Told each time that so many more entries are dealt with."""

    def apply(self, tx: Transaction) -> Imported:
        remarks = {reason: list(subjects) for reason, subjects in self.remarks.items() if subjects}
        result = Imported(dry_run=self.dry_run, remarks=remarks)
        with tx.dry_run() if self.dry_run else nullcontext():
            self.bring_in(tx, result)
        return result

    def bring_in(self, tx: Transaction, result: Imported) -> None:
        _Filing(tx, self, result).file()

    def list_called(self, tx: Transaction, name: str | None) -> TaskList:
        return target_list(tx, name, create=True)[0]


def digest(*parts: object) -> str:
    return sha256(repr(parts).encode()).hexdigest()[:32]


class _Filing:
    def __init__(self, tx: Transaction, source: Import, result: Imported) -> None:
        self.tx = tx
        self.source = source
        self.entries = source.entries
        self.result = result
        self.today = tx.local(tx.now)
        self.ids: dict[int, int] = {}
        """The task that stands for each entry, new or not, by the entry's place."""

    def file(self) -> None:
        tx = self.tx
        # Where two entries have one key, it means the first.
        places = {it.key: n for n, it in reversed(list(enumerate(self.entries))) if it.key}
        steps, children = families(self.entries, places)
        uids = self._find_new()
        new = [place for place in steps if place in uids]
        self.ids |= {place: tx.new_id(Task) for place in new}
        homes = self._homes(new)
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
        self._close(filed)

    def _find_new(self) -> dict[int, str]:
        """The uid of each entry that the caller does not have yet, by its place."""
        rows = self.tx.db.rows(
            "SELECT uid, tasks.id, project_id FROM tasks JOIN lists ON lists.id = list_id "
            "UNION ALL SELECT uid, NULL, project_id FROM erased"
        )
        here, projects = self.tx.visible.project_id, self.tx.visible.projects
        merged = (it for it in projects.by_id.values() if it.merged_into)
        own = [here, *(it.id for it in merged if projects.survivor(it).id == here)]
        known = {uid: task for uid, task, owner in rows if None in (here, owner) or owner in own}
        elsewhere = {row[0] for row in rows} - known.keys()
        seen: Counter[str] = Counter()
        uids: dict[int, str] = {}
        for place, entry in enumerate(self.entries):
            if not one_line(entry.text):
                self.result.remark("Left out, for having no text", entry.where)
                continue
            uid = entry.uid
            if not re.fullmatch(r"[0-9a-f]{32}", uid):
                uid = digest(uid or entry.identity or (entry.group, entry.text))
            seen[uid] += 1
            if seen[uid] > 1:
                uid = digest(uid, seen[uid])
            # Another project may have the same source, or have had it. A uid is for one task.
            copies = [digest(uid, "in", project) for project in own] if rows else []
            uid = next(filter(known.__contains__, copies), copies[0] if uid in elsewhere else uid)
            if uid not in known:
                uids[place] = uid
            elif known[uid] is None:
                self.result.remark("Left out, for having been deleted permanently", entry.where)
            else:
                self.ids[place] = known[uid]
                self.result.known += 1
                self.result.known_tasks.append(f"{Task.prefix}{known[uid]}")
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
        """What each new entry waits for, less the links that lead nowhere or close a loop."""
        wanted: dict[int, list[int]] = {}
        for place in new:
            entry = self.entries[place]
            for key in entry.after:
                if key not in places:
                    subject = f"{name_of(entry)} on {quote(key, 40)}"
                    self.result.remark("Dependency left out, as it is not in the source", subject)
            others = [*children.get(place, ()), *(places[k] for k in entry.after if k in places)]
            if others:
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

    def _homes(self, new: list[int]) -> Homes:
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
            keys = positions(self.tx, list_id, None, [self.ids[place] for place in places])
            homes |= {place: (list_id, key) for place, key in zip(places, keys, strict=True)}
        return homes

    def _fields(self, entry: ImportedTask, step: str) -> dict[str, Any]:
        extra, due = entry.extra, self._moment(entry.due)
        if entry.due and not due:
            extra = {**extra, "due": entry.due}
            reason = "Kept in the description, as it is no single date such as 2027-05-04"
            self.result.remark(reason, f"{quote(entry.due, 40)} ({entry.where})")
        given = {name: it for name in AS_GIVEN if (it := getattr(entry, name)) != EMPTY.get(name)}
        if entry.priority not in PRIORITY_VALUES:
            raise Refusal(Code.BAD_ARGUMENT, "A priority is high, medium or low.")
        if (entry.alarm_minutes_before or 0) < 0:
            raise Refusal(Code.BAD_ARGUMENT, "A reminder is 0 or more minutes ahead.")
        given |= {"group": step, "description": describe(entry.description, extra)}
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
            return read_moment(text, self.today) if text else None
        except Refusal:
            return None

    def _time(self, text: str | None) -> int:
        """In epoch milliseconds. What the source does not date happens now."""
        moment = self._moment(text)
        if moment and not isinstance(moment, datetime):
            moment = datetime.combine(moment, time(), self.tx.zone)
        return max(0, round(moment.timestamp() * 1000)) if moment else self.tx.now

    def _close(self, tasks: list[Task]) -> None:
        visible, result = self.tx.visible, self.result
        names = {
            it: visible.address(visible.lists[it]) for it in dict.fromkeys(t.list_id for t in tasks)
        }
        # `_links` does not see a loop through both the order of steps and another list.
        if any(visible.lists[list_id].steps_in_order for list_id in names):
            dependencies.check_tasks(self.tx, [task for task in tasks if task.after])
        result.lists = list(names.values())
        result.count(tasks)
        for task in tasks[: PREVIEW_LIMIT if result.dry_run else 0]:
            state = "archived" if task.archived else "done" if task.done else "open"
            result.preview.append(Previewed(task.text, names[task.list_id], task.group, state))
