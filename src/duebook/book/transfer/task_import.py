"""The rules of every import: what is new, where it goes, and what waits for what."""

from collections import defaultdict
from collections.abc import Callable
from functools import cached_property
from itertools import groupby

from msgspec import structs

from duebook.book.core.graphs import depth_first
from duebook.book.core.planning import PlannedWrite
from duebook.book.core.records import Note, Task, TaskList
from duebook.book.core.tables import ROWS_PER_WRITE
from duebook.book.core.transaction import Transaction
from duebook.book.tasks.fields import step_name
from duebook.book.tasks.lists import target_list
from duebook.book.tasks.ordering import place_in_steps
from duebook.book.transfer.drafts import Draft, draft_of
from duebook.book.transfer.import_result import Imported, Previewed
from duebook.book.transfer.imported_links import (
    Links,
    Outline,
    Ranks,
    in_step_order,
    inherited,
    outline_of,
    with_links,
)
from duebook.book.transfer.imported_task import (
    ImportedTask,
    about,
    name_of,
)
from duebook.book.transfer.known_tasks import KnownTasks
from duebook.book.transfer.limits import check_import_size
from duebook.common.text import one_line, quote

PREVIEW_LIMIT = 200

Homes = dict[int, tuple[int, str]]
"""The list and the position of each new entry."""


class Import(PlannedWrite[Imported], kw_only=True, dict=True):
    """One source, in one revision. A source that holds more than tasks extends `bring_in`."""

    entries: list[ImportedTask] = []
    remarks: dict[str, list[str]] = {}
    """What the reader left out, as in `Imported`."""
    format_name: str = ""
    file_name: str = ""
    """The file's full path, or else its name. Empty for standard input."""
    source: str = ""
    """The source's name, where its content or the person gives one. It outranks `file_name`."""
    steps_in_order: bool = False
    guessed: str = ""
    """A sentence, if the source has no structure of tasks and the reader had to guess."""
    list_name: str | None = None
    """The list for all the tasks, which is created if need be."""
    dry_run: bool = False
    progress: Callable[[int], None] = lambda _: None
    """Called with the number of entries that were done since the last call."""

    def writes(self) -> bool:
        return not self.dry_run

    @cached_property
    def outline(self) -> Outline:
        return outline_of(self.entries)

    @cached_property
    def drafts(self) -> dict[int, Draft]:
        """By place, the entries that `plan` has checked already."""
        return {}

    def check_size(self, tx: Transaction) -> None:
        check_import_size(self.entries)

    def plan(self, tx: Transaction) -> None:
        self.check_size(tx)
        for place in _Importer(tx, self, Imported()).find_new():
            self.drafts[place] = draft_of(tx, self.entries[place], self.outline.steps[place])

    def apply(self, tx: Transaction) -> Imported:
        remarks = {reason: list(subjects) for reason, subjects in self.remarks.items() if subjects}
        result = Imported(dry_run=self.dry_run, remarks=remarks, guessed=self.guessed)
        if self.dry_run:
            self.check_size(tx)
            tx.begin_dry_run()
        self.bring_in(tx, result)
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
        self.ids: dict[int, int] = {}
        """The task that stands for each entry, new or not, by the entry's place."""

    def file(self) -> None:
        tx = self.tx
        places, steps, children = self.source.outline
        uids = self.find_new()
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
                draft, task_id = self._draft(place), self.ids[place]
                list_id, position = homes[place]
                tasks.append(
                    structs.replace(
                        draft.task,
                        id=task_id,
                        uid=uids[place],
                        list_id=list_id,
                        position=position,
                        after=[self.ids[other] for other in links.get(place, ())],
                    )
                )
                for note in draft.notes:
                    notes.append(structs.replace(note, id=tx.new_id(Note), task_id=task_id))
            tx.insert("imported", tasks)
            tx.insert("imported", notes)
            filed += tasks
            self.result.notes += len(notes)
            self.source.progress(len(tasks))
        self._summarise(filed)

    def _draft(self, place: int) -> Draft:
        entry = self.entries[place]
        draft = self.source.drafts.pop(place, None)
        draft = draft or draft_of(self.tx, entry, self.source.outline.steps[place])
        if entry.due and not draft.task.due:
            reason = "Kept in the description, as it is no single date such as 2027-05-04"
            self.result.remark(reason, f"{quote(entry.due, 40)} ({entry.where})")
        return draft

    def find_new(self) -> dict[int, str]:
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
        """A new entry's rank is where its step's new tasks begin, and a known one's its position.

        New tasks go to the end of their step, so a known task past them is in a later one.
        """
        lists = self.tx.visible.lists
        ordered = [
            place
            for place in sorted(new, key=homes.__getitem__)
            if lists[homes[place][0]].steps_in_order and not self.entries[place].archived
        ]
        ranks: Ranks = {}
        for _, run in groupby(ordered, lambda place: (homes[place][0], one_line(steps[place]))):
            places = list(run)
            ranks |= dict.fromkeys(places, homes[places[0]])
        keys = self.source.outline.places
        awaited = {keys.get(key, -1) for place in ordered for key in self.entries[place].after}
        known = {self.ids[place]: place for place in awaited - homes.keys() if place in self.ids}
        for task in self.tx.among(Task, known):
            if task.is_open:
                ranks[known[task.id]] = (task.list_id, task.position)
        return ranks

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
            tasks = [
                (self.ids[place], None if self.entries[place].archived else step_name(steps[place]))
                for place in places
            ]
            placement = place_in_steps(self.tx, self.tx.visible.lists[list_id], tasks)
            repeated = set(placement.repeated)
            for place, position in zip(places, placement.positions, strict=True):
                homes[place] = (list_id, position)
                if self.ids[place] in repeated:
                    reason = "Put under a second heading of its step, to keep the source's order"
                    self.result.remark(reason, name_of(self.entries[place]))
        return homes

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
