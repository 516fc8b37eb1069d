"""Finding the task that each entry of an import stands for, or the uid of the one that it makes."""

from collections import defaultdict
from functools import cached_property
from typing import NamedTuple

from msgspec import structs

from duebook.book.core.projects import UNSAVED
from duebook.book.core.records import Link, Source, Task
from duebook.book.core.transaction import Transaction
from duebook.book.merge.matching import Item, Matching, likeness, numbered_under
from duebook.book.merge.recognition import Candidate, is_lookalike, is_same_source, name_after
from duebook.book.merge.sources import ANY_FILE, source_called
from duebook.book.transfer.adoption import Adoption
from duebook.book.transfer.drafts import Draft
from duebook.book.transfer.identities import Found, identities
from duebook.book.transfer.imported_links import Outline
from duebook.book.transfer.repeated_turns import match_turns
from duebook.book.transfer.task_index import Earlier, TaskIndex
from duebook.book.transfer.task_values import step_digest
from duebook.book.transfer.twins import Twins


class Origin(NamedTuple):
    """Where an import comes from, and where it goes."""

    format: str
    name: str
    is_named: bool
    """The name is the source's own, whatever it holds."""
    has_lasting_ids: bool
    may_be_own: bool
    is_in_lines: bool
    is_book: bool
    project_id: int | None
    """None for the whole book."""
    list_name: str | None


class KnownTasks:
    """An entry with a uid is found by that, in any file. Others are found within their source."""

    def __init__(
        self, tx: Transaction, origin: Origin, outline: Outline, drafts: dict[int, Draft]
    ) -> None:
        self._tx = tx
        self._origin = origin
        self._outline = outline
        self._drafts = drafts
        self._index = TaskIndex(tx, origin.project_id, origin.list_name)
        self.found = dict(identities(outline, drafts))
        """By place, for each entry that has a draft."""
        self.shared_source = source_called(tx, origin.format, ANY_FILE)
        self.source = Source(UNSAVED, origin.format, origin.name)
        self.earlier_name: str | None = None
        """What the source was called, if it was recognised by its items."""
        self.lookalike: str | None = None
        """The name of an earlier source that it is like, but was not taken for."""
        self.absent: list[Task] = []
        """The source's tasks that it lacks now, in their order."""
        self.reworded: dict[int, str] = {}
        """By place, the former text of those that are known only by their like words."""
        self.may_be_cut: int | None = None
        """The last entry, if the source had more after it."""
        self._plain = [place for place in drafts if not self.found[place].has_uid]
        self._elsewhere: list[Found] = []
        """The entries that are tasks of another project."""
        self._find_by_uid()
        if self._plain:
            self._find_in_source()
            if origin.has_lasting_ids:
                self._find_in_other_files()
            adoption = Adoption(
                tx, self._index, self.found, self._plain, lambda: self._items, self._take_pairs
            )
            adoption.adopt(origin.has_lasting_ids)
            if self.source.id != UNSAVED:
                match_turns(
                    self._index, {place: self.found[place] for place in self._plain}, drafts
                )
            if origin.may_be_own and not origin.list_name:
                self._find_own()
        if not (origin.is_book or origin.list_name):
            self._leave_out_other_projects()
        self._free_uids()

    def _find_by_uid(self) -> None:
        entries = [found for found in self.found.values() if found.has_uid]
        if not entries:
            return
        links = self._index.links([self.shared_source.id])
        by_key = {link.key: link for link in reversed(links)}
        by_task = {link.record_id: link for link in links}
        ids: dict[int, Found] = {}
        for found in entries:
            if link := by_key.get(found.key):
                task_id = link.record_id
            elif known := self._index.ids_of(found.uid):
                task_id = known[0]
            else:
                if found.uid in self._index.uids.taken:
                    self._elsewhere.append(found)
                continue
            found.is_gone = True  # unless its task is there
            if task_id and task_id not in ids:
                ids[task_id], found.link = found, by_task.get(task_id)
        for task in self._tx.among(Task, ids):
            ids[task.id].task, ids[task.id].is_gone = task, False

    @cached_property
    def _items(self) -> list[Item]:
        items: list[Item] = []
        for place in self._plain:
            found, task = self.found[place], self._drafts[place].task
            step = (
                None if place in self._outline.parents else task.group and step_digest(task.group)
            )
            list_name = self._outline.entries[place].list_name or ""
            known_as = (found.item_id, found.key, found.identity)
            under = ""
            if (parent := self._outline.parents.get(place)) in self._drafts:
                parent_text = self._drafts[parent].task.text
                under = numbered_under(found.item_id, self.found[parent].item_id, parent_text)
            items.append(Item(*known_as, task.text, list_name, step, task.is_open, under))
        return items

    def _find_in_source(self) -> None:
        origin = self._origin
        sources = self._tx.find(Source, "format = ? AND name <> ?", origin.format, ANY_FILE)
        candidates = self._candidates([each for each in sources if each.name == origin.name])
        best = self._best(candidates)
        if not (origin.is_named or (best and best[0].matching.is_mostly_shared)):
            others = [each for each in sources if each.name != origin.name]
            candidates += self._candidates(others, only_related=True)
            best = self._best(candidates)
        if best is None:
            alike = (each for each, _ in candidates if is_lookalike(origin.name, each))
            self.lookalike = next((each.source.name for each in alike), None)
            return
        (source, matching, _), earlier = best
        self.source = structs.replace(source, name=name_after(origin.name, source))
        if source.name != origin.name:
            self.earlier_name = source.name
        self._take_pairs(matching, earlier)
        self.absent = [task for old in matching.absent if (task := earlier[old].task)]
        last = self._plain.index(max(self._plain))
        if matching.absent and matching.pairs.get(last, len(earlier)) < matching.absent[-1]:
            self.may_be_cut = self._plain[last]

    def _best(
        self, candidates: list[tuple[Candidate, list[Earlier]]]
    ) -> tuple[Candidate, list[Earlier]] | None:
        name, is_named = self._origin.name, self._origin.is_named
        fitting = [each for each in candidates if is_named or is_same_source(name, each[0])]

        def fit(each: tuple[Candidate, list[Earlier]]) -> tuple[int, bool, bool, int]:
            source, matching, goes_elsewhere = each[0]
            return matching.shared, source.name == name, not goes_elsewhere, source.id

        return max(fitting, key=fit, default=None)

    def _candidates(
        self, sources: list[Source], only_related: bool = False
    ) -> list[tuple[Candidate, list[Earlier]]]:
        by_source: defaultdict[int, list[Link]] = defaultdict(list)
        for link in self._index.links([each.id for each in sources]) if sources else ():
            by_source[link.source_id].append(link)
        candidates: list[tuple[Candidate, list[Earlier]]] = []
        for source in sources:
            links = by_source[source.id]
            if links and (not only_related or any(map(self._is_related, links))):
                earlier = self._index.linked(links, self._index.links([source.id], elsewhere=True))
                matching = Matching([each.item for each in earlier], self._items)
                tasks = [earlier[old].task for old in matching.pairs.values()]
                candidate = Candidate(source, matching, self._index.goes_elsewhere(tasks))
                candidates.append((candidate, earlier))
        return candidates

    @cached_property
    def _signs(self) -> set[str]:
        return {sign for item in self._items for sign in (item.identity, item.text)}

    def _is_related(self, link: Link) -> bool:
        return link.item.get("identity") in self._signs or link.base.get("text") in self._signs

    def _take_pairs(self, matching: Matching, earlier: list[Earlier]) -> None:
        taken = {found.task.id for found in self.found.values() if found.task}
        reworded = set(matching.reworded)
        for new, old in matching.pairs.items():
            found, (item, task, link) = self.found[self._plain[new]], earlier[old]
            if found.is_new and not (task and task.id in taken):
                found.task, found.link, found.is_gone = task, link, task is None
                if new in reworded:
                    self.reworded[self._plain[new]] = item.text

    def _find_in_other_files(self) -> None:
        """Two trackers may have given out the same id, so the words must be alike too."""
        items = zip(self._plain, self._items, strict=True)
        new = {item.identity: (place, item) for place, item in items if self.found[place].is_new}
        if not new:
            return
        sources = self._tx.find(
            Source, "format = ? AND id <> ?", self._origin.format, self.source.id
        )
        links = self._index.links([each.id for each in sources])
        for old, task, link in self._index.linked(
            [each for each in links if each.item.get("identity") in new]
        ):
            place, item = new[old.identity]
            found = self.found[place]
            if found.is_new and (
                old.text == item.text or not task or likeness(old, item, in_place=True)
            ):
                found.task, found.link, found.is_gone = task, link, task is None

    def _find_own(self) -> None:
        """The tasks from which this book may have written the entries."""
        new = [place for place in self._plain if self.found[place].is_new]
        known = {place: found.task for place, found in self.found.items() if found.task}
        finder = Twins(self._tx, self._outline, self._drafts, new, known)
        is_in_lines = self._origin.is_in_lines
        twins = finder.filed_that_day() if is_in_lines else finder.in_their_lists(self._index)
        own: dict[int, Found] = {}
        for place, task in twins.items():
            found = self.found[place]
            if task.id in self._index.ids_here:
                own[task.id], found.task, found.is_twin = found, task, True
            else:
                self._elsewhere.append(found)
        if any(task.id in own for task in self.absent):  # reworded here, and exported again
            self.absent = [task for task in self.absent if task.id not in own]
            for link in self._index.links([self.source.id]):
                if link.record_id in own:
                    own[link.record_id].link = link

    def _leave_out_other_projects(self) -> None:
        """An export of the whole book has them too. One of another project alone is copied."""
        if self._elsewhere and any(map(self._is_original, self.found.values())):
            for found in self._elsewhere:
                found.is_gone = found.is_elsewhere = True

    def _is_original(self, found: Found) -> bool:
        """Whether the entry was written from its task, and not the task made from the entry."""
        if found.task is None:
            return False
        if found.has_uid:
            return found.task.uid == found.uid
        return found.was_exported and found.task.id not in self._index.ids_of(found.uid)

    def _free_uids(self) -> None:
        given: set[str] = set()
        for found in self.found.values():
            if found.is_new:
                if found.uid in self._index.uids.taken or found.uid in given:
                    found.uid = next(
                        uid for uid in self._index.free_uids(found.uid) if uid not in given
                    )
                given.add(found.uid)
