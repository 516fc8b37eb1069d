"""The entries of an import as tasks of this book: with ids, lists, parents and links."""

from collections import Counter
from collections.abc import Callable, Iterator
from functools import cached_property
from typing import NamedTuple

from msgspec import structs

from duebook.book.core.records import Link, Task, TaskList
from duebook.book.core.transaction import Transaction
from duebook.book.merge.exchange import Exchange
from duebook.book.merge.past import Version, as_marks
from duebook.book.merge.three_way import Values, put
from duebook.book.tasks.recurring.repeats import TIMING
from duebook.book.transfer.drafts import Draft
from duebook.book.transfer.identities import Found
from duebook.book.transfer.import_result import Imported
from duebook.book.transfer.imported_links import Outline
from duebook.book.transfer.imported_task import ImportedTask, about, name_of
from duebook.book.transfer.known_tasks import KnownTasks
from duebook.book.transfer.reasons import Reason
from duebook.book.transfer.task_merge import WHEN, WHERE, Incoming, Merging
from duebook.book.transfer.task_values import SETS, task_values, values_and_place
from duebook.common.text import paragraphs, quote

DATE_LENGTH = 100


class Arrival(NamedTuple):
    """What an import brings, read and checked."""

    outline: Outline
    drafts: dict[int, Draft]
    """By place. Those of new tasks are used up, since a large import has no room for both."""
    known: KnownTasks
    source_name: str
    is_book: bool
    is_one_list: bool
    """The caller has named the list for all new tasks."""
    is_in_lines: bool
    lacks: list[str]
    steps_in_order: bool
    list_called: Callable[[str | None], TaskList]
    """It makes the list if need be."""
    removed_lists: dict[str | None, int]
    """By what the entries call them, the ids of the source's lists that were removed here."""
    progress: Callable[[int], None]


class TheirTasks:
    def __init__(self, tx: Transaction, arrival: Arrival, result: Imported) -> None:
        self._tx = tx
        self._arrival = arrival
        self._outline, self._known = arrival.outline, arrival.known
        self._result = result
        known = arrival.known
        self.exchanges = {
            has_uid: Exchange(
                tx, Task, source, values_and_place, sets=SETS, is_book=arrival.is_book and has_uid
            )
            for has_uid, source in ((True, known.shared_source), (False, known.source))
        }
        """For the entries that have a uid, and for those that have none."""
        self._ids = dict(self._numbered())
        """The task that stands for each entry, new or not, by the entry's place."""
        self._homes = self._earlier_homes()
        self.incoming: dict[int, Incoming] = {}
        """By task, in the order of filing."""
        for place, task_id in self._ids.items():
            self.incoming[task_id] = self._read(place, task_id)

    def home(self, entry: ImportedTask) -> int:
        """The list for a new task."""
        if entry.list_name not in self._homes:
            with about(entry):
                self._homes[entry.list_name] = self._arrival.list_called(entry.list_name).id
        return self._homes[entry.list_name]

    def version_of(self, entry: ImportedTask, found: Found, wanted: Task) -> Version:
        is_book = self.exchanges[found.has_uid].is_book
        return Version(as_marks(entry.edits or {}) if is_book else {}, task_values(wanted))

    def item_of(self, entry: ImportedTask, found: Found, wanted: Task) -> Values:
        """What its link keeps of an entry, to know it again."""
        item: Values = {} if found.has_uid else {"identity": found.identity}
        if found.was_exported:
            item["exported"] = True
        if found.item_id:
            item["id"] = found.item_id
        if entry.list_name and self._goes_by_name(entry, found):
            item["list"] = entry.list_name
        if (entry.due or entry.start or entry.recurrence) and not entry.series:
            written = [getattr(entry, name) for name in TIMING]
            if entry.recurrence or written != [getattr(wanted, name) for name in TIMING]:
                item["dates"] = [each and each[:DATE_LENGTH] for each in written]
        return item

    def _goes_by_name(self, entry: ImportedTask, found: Found) -> bool:
        """Another book's task is in that book's list, unless the caller has put it in another."""
        if not self.exchanges[found.has_uid].is_book:
            return True
        if found.link:
            return found.link.item.get("list") == entry.list_name
        return self._arrival.is_one_list

    def _numbered(self) -> Iterator[tuple[int, int]]:
        for place, entry in self._outline.entries.items():
            found = self._known.found.get(place)
            if found is None:
                self._result.remark(Reason.NO_TEXT, entry.where)
            elif found.is_erased:
                self._result.remark(Reason.ERASED, entry.where)
            elif found.is_gone:
                self._result.remark(Reason.MOVED_AWAY, name_of(entry))
            else:
                yield place, found.task.id if found.task else self._tx.new_id(Task)

    def _earlier_homes(self) -> dict[str | None, int]:
        """New items go where the source's others went, whatever that list is called by now."""
        if self._arrival.is_book or self._arrival.is_one_list:
            return {}
        lists = self._tx.visible.lists
        counts: Counter[tuple[str | None, int]] = Counter()
        for place in self._ids:
            task, link = (found := self._known.found[place]).task, found.link
            if task and link and "list" in link.base:
                was = link.base["list"]
                counts[link.item.get("list"), was if was in lists else task.list_id] += 1
            elif task and not (link or found.has_uid):
                counts[self._outline.entries[place].list_name, task.list_id] += 1
        return dict(home for home, _ in reversed(counts.most_common()))

    def _read(self, place: int, task_id: int) -> Incoming:
        entry, found = self._outline.entries[place], self._known.found[place]
        drafts = self._arrival.drafts
        draft = drafts[place] if found.task else drafts.pop(place)
        parent = self._ids.get(self._outline.parents.get(place, -1))
        wanted = structs.replace(
            draft.task,
            id=task_id,
            uid=found.uid,
            list_id=self.incoming[parent].wanted.list_id if parent else self._list(entry, found),
            parent=parent,
            after=self._awaited(entry, place) if entry.after else draft.task.after,
            found_in=(
                entry.found_in and self._ids.get(self._outline.places.get(entry.found_in, -1))
            )
            or None,
        )
        if found.task is None:
            return Incoming(entry, found, draft.notes, draft.remarks, wanted, wanted)
        is_own = entry.uid == found.task.uid
        if is_own and entry.extra:  # which are fields that the task has already
            description = paragraphs(entry.description, "description")
            wanted = structs.replace(wanted, description=description)
        merging = Merging(
            *(entry, found, draft.notes, draft.remarks, wanted, found.task),
            old=found.task,
            exchange=self.exchanges[found.has_uid],
            theirs=self.version_of(entry, found, wanted),
            item=self.item_of(entry, found, wanted),
            is_line=self._arrival.is_in_lines,
        )
        link = found.link
        if link and not merging.exchange.is_book and merging.theirs.values != link.base:
            self._keep_unsaid(merging, place, link)
        return merging

    def _awaited(self, entry: ImportedTask, place: int) -> list[int]:
        ids: dict[int, None] = {}
        for key in entry.after:
            other = self._outline.places.get(key)
            if other is None:
                subject = f"{name_of(entry)} on {quote(key, 40)}"
                self._result.remark(Reason.LINK_NOT_IN_SOURCE, subject)
            elif other in self._ids and self._outline.parents.get(other) != place:
                ids[self._ids[other]] = None  # a parent waits for its subtasks without a link
        return list(ids)

    def _list(self, entry: ImportedTask, found: Found) -> int:
        """The list that the source has a task in. One that the caller names moves no known task."""
        arrival, old, link = self._arrival, found.task, found.link
        if old is None:
            return self.home(entry)
        is_unchanged = link is not None and link.item.get("list") == entry.list_name
        was = link and (is_unchanged or arrival.is_one_list) and link.base.get("list")
        if was and (was in self._tx.visible.lists or not arrival.is_book):
            return was
        if arrival.is_one_list:
            return old.list_id
        if arrival.is_book:
            return arrival.removed_lists.get(entry.list_name) or self.home(entry)
        return old.list_id if is_unchanged or not link else self.home(entry)

    @cached_property
    def _present(self) -> set[int]:
        return set(self._ids.values())

    def _keep_unsaid(self, merging: Merging, place: int, link: Link) -> None:
        """Take for unchanged what differs only since the source is partial, or says `tomorrow`."""
        entry, theirs, places = merging.entry, merging.theirs.values, self._outline.places
        base, item = link.base, link.item
        unsaid = list(self._arrival.lacks)
        if "dates" in item and item["dates"] == merging.item.get("dates"):
            unsaid += WHEN
        lacks_parent = "parent" in unsaid or (entry.parent and entry.parent not in places)
        if lacks_parent and "parent" in base:
            unsaid += WHERE
        if place == self._known.may_be_cut and (cut := _cut_fields(merging, base)):
            self._result.remark(Reason.CUT_OFF, name_of(entry))
            unsaid += cut
            merging.item |= {name: item[name] for name in ("identity", "dates") if name in item}
        for name in unsaid:
            put(theirs, name, base.get(name))
        if "after" not in unsaid and any(key not in places for key in entry.after):
            given, present = theirs.get("after", []), self._present
            was = [each for each in base.get("after", ()) if each in given or each not in present]
            put(theirs, "after", list(dict.fromkeys([*was, *given])))


def _cut_fields(merging: Merging, base: Values) -> list[str]:
    """The fields in which an entry is the beginning of what it was."""
    theirs = merging.theirs.values
    cut = [name for name in base.keys() - theirs.keys() if name not in ("done", *WHERE)]
    if base["text"] != theirs["text"] and base["text"].startswith(theirs["text"]):
        cut.append("text")
    is_changed = theirs.get("description") != base.get("description")
    if is_changed and merging.old.description.startswith(merging.wanted.description):
        cut.append("description")
    return cut
