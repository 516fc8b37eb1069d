"""Finding the task that each entry of an import stands for, or the uid of the one that it makes."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cached_property
from hashlib import sha256
from itertools import count
from pathlib import PurePath
from typing import NamedTuple

from msgspec import Struct, json, structs

from duebook.book.core.projects import UNSAVED
from duebook.book.core.records import Link, Source, Task
from duebook.book.core.tables import placeholders, rows_among
from duebook.book.core.transaction import Transaction
from duebook.book.merge.matching import Item, Matching, likeness
from duebook.book.merge.recognition import PIPED, Candidate, is_same_source, name_after
from duebook.book.merge.sources import ANY_FILE, source_called
from duebook.book.transfer.drafts import Draft
from duebook.book.transfer.imported_links import Outline
from duebook.book.transfer.imported_task import ImportedTask, valid_uid
from duebook.book.transfer.task_values import step_digest
from duebook.common.errors import Refusal
from duebook.common.text import one_line, shorten

ID_LENGTH = 100
OLD_ID = re.compile(r"^Old id: (\S+)$", re.MULTILINE)


def digest(*parts: object) -> str:
    """Stored uids are made with this, so it must never change."""
    return sha256(repr(parts).encode()).hexdigest()[:32]


def _key_of(source_id: str) -> str:
    return source_id and digest(source_id)[:16]


class Origin(NamedTuple):
    """Where an import comes from, and where it goes."""

    format: str
    name: str
    is_named: bool
    """The name is the source's own, whatever it holds."""
    has_lasting_ids: bool
    project_id: int | None
    """None for the whole book."""
    list_name: str | None


class Found(Struct, gc=False):
    identity: str
    uid: str
    """As derived from the entry. For a new task, one that is free."""
    key: str
    has_uid: bool
    item_id: str = ""
    task: Task | None = None
    link: Link | None = None
    is_erased: bool = False

    @property
    def is_new(self) -> bool:
        return not (self.task or self.is_erased)


class Earlier(NamedTuple):
    """What was once imported as an item. The task is None if it was deleted permanently."""

    item: Item
    task: Task | None
    link: Link | None


class KnownTasks:
    """An entry with a uid is found by that, in any file. Others are found within their source."""

    def __init__(
        self, tx: Transaction, origin: Origin, outline: Outline, drafts: dict[int, Draft]
    ) -> None:
        self._tx = tx
        self._origin = origin
        self._outline = outline
        self._drafts = drafts
        here = origin.project_id
        merged = [] if here is None else tx.visible.projects.merged_with(here)
        self._projects = list(dict.fromkeys([here, *merged]))
        self.found = dict(_identities(outline, drafts))
        """By place, for each entry that has a draft."""
        self.shared_source = source_called(tx, origin.format, ANY_FILE)
        self.source = Source(UNSAVED, origin.format, origin.name)
        self.earlier_name: str | None = None
        """What the source was called, if it was recognised by its items."""
        self.is_another_plan = False
        self.absent: list[Task] = []
        """The source's tasks that it lacks now, in their order."""
        self.reworded: dict[int, str] = {}
        """By place, the former text of those that are known only by their like words."""
        self.may_be_cut: int | None = None
        """The last entry, if the source had more after it."""
        self._plain = [place for place in drafts if not self.found[place].has_uid]
        self._find_by_uid()
        if self._plain:
            self._find_in_source()
            if origin.has_lasting_ids:
                self._find_in_other_files()
            self._adopt()
        self._free_uids()

    @cached_property
    def _in_project(self) -> str:
        ids = ", ".join(str(each) for each in self._projects)
        is_whole_book = self._origin.project_id is None
        return "TRUE" if is_whole_book else f"(project_id IS NULL OR project_id IN ({ids}))"

    @cached_property
    def _by_uid(self) -> tuple[dict[str, int | None], set[str]]:
        """The id of each task here, None for one deleted permanently; and every uid in the book."""
        rows = self._tx.db.rows(
            f"SELECT tasks.uid, tasks.id, {self._in_project} FROM tasks "
            f"JOIN lists ON lists.id = list_id UNION ALL SELECT uid, NULL, {self._in_project} "
            "FROM erased"
        )
        return {uid: task for uid, task, is_here in rows if is_here}, {row[0] for row in rows}

    def _uid_here(self, uid: str) -> str | None:
        """A uid is for one task, so where another project has the same one, ours is a copy."""
        here, taken = self._by_uid
        if not taken:
            return None
        copies = (digest(uid, "in", project_id) for project_id in self._projects)
        return next((each for each in (*copies, uid) if each in here), None)

    def _links(self, source_ids: list[int]) -> list[Link]:
        """Those of tasks here, and of tasks that were deleted permanently here."""
        here = (
            f"SELECT tasks.id FROM tasks JOIN lists ON lists.id = list_id WHERE {self._in_project} "
            f"UNION ALL SELECT id FROM erased WHERE {self._in_project}"
        )
        where = f"kind = ? AND source_id IN ({placeholders(source_ids)}) AND record_id IN ({here})"
        return self._tx.find(Link, f"{where} ORDER BY id", Task.table, *source_ids)

    def _tasks(self, ids: list[int]) -> dict[int, Task]:
        return {task.id: task for task in self._tx.among(Task, ids)}

    def _find_by_uid(self) -> None:
        entries = [found for found in self.found.values() if found.has_uid]
        if not entries:
            return
        links = self._links([self.shared_source.id])
        by_key = {link.key: link for link in reversed(links)}
        by_task = {link.record_id: link for link in links}
        ids: dict[int, Found] = {}
        for found in entries:
            if link := by_key.get(found.key):
                task_id = link.record_id
            elif uid := self._uid_here(found.uid):
                task_id = self._by_uid[0][uid]
            else:
                continue
            found.is_erased = True  # unless its task is there
            if task_id and task_id not in ids:
                ids[task_id], found.link = found, by_task.get(task_id)
        for task in self._tx.among(Task, ids):
            ids[task.id].task, ids[task.id].is_erased = task, False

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
            items.append(Item(*known_as, task.text, list_name, step, task.is_open))
        return items

    def _find_in_source(self) -> None:
        origin = self._origin
        sources = self._tx.find(Source, "format = ? AND name <> ?", origin.format, ANY_FILE)
        named = self._candidates([each for each in sources if each.name == origin.name])
        best = self._best(named)
        is_certain = best and 2 * best[0].matching.shared > min(best[0].size, len(self._plain))
        if not (origin.is_named or is_certain):
            others = [each for each in sources if each.name != origin.name]
            best = self._best([*named, *self._candidates(others, only_related=True)])
        if best is None:
            self.is_another_plan = origin.name != PIPED and any(
                candidate.matching.is_another_plan for candidate, _ in named
            )
            return
        (source, matching, _, _), earlier = best
        self.source = structs.replace(source, name=name_after(origin.name, source))
        if source.name != origin.name:
            self.earlier_name = PurePath(source.name).name
        self._take_pairs(matching, earlier)
        self.absent = [task for old in matching.absent if (task := earlier[old].task)]
        last = self._plain.index(max(self._plain))
        if matching.absent and matching.pairs.get(last, len(earlier)) < matching.absent[-1]:
            self.may_be_cut = self._plain[last]

    def _best(
        self, candidates: list[tuple[Candidate, list[Earlier]]]
    ) -> tuple[Candidate, list[Earlier]] | None:
        name, is_named = self._origin.name, self._origin.is_named
        fitting = [
            each
            for each in candidates
            if is_named or is_same_source(name, len(self._plain), each[0])
        ]

        def fit(each: tuple[Candidate, list[Earlier]]) -> tuple[int, bool, bool, int]:
            source, matching, _, goes_elsewhere = each[0]
            return matching.shared, source.name == name, not goes_elsewhere, source.id

        return max(fitting, key=fit, default=None)

    def _candidates(
        self, sources: list[Source], only_related: bool = False
    ) -> list[tuple[Candidate, list[Earlier]]]:
        by_source: defaultdict[int, list[Link]] = defaultdict(list)
        for link in self._links([each.id for each in sources]) if sources else ():
            by_source[link.source_id].append(link)
        candidates: list[tuple[Candidate, list[Earlier]]] = []
        for source in sources:
            links = by_source[source.id]
            if links and (not only_related or any(map(self._is_related, links))):
                earlier = self._linked(links)
                matching = Matching([each.item for each in earlier], self._items)
                tasks = [earlier[old].task for old in matching.pairs.values()]
                candidate = Candidate(source, matching, len(links), self._goes_elsewhere(tasks))
                candidates.append((candidate, earlier))
        return candidates

    @cached_property
    def _signs(self) -> set[str]:
        return {sign for item in self._items for sign in (item.identity, item.text)}

    def _is_related(self, link: Link) -> bool:
        return link.item.get("identity") in self._signs or link.base.get("text") in self._signs

    def _linked(self, links: list[Link]) -> list[Earlier]:
        tasks = self._tasks([link.record_id for link in links])
        earlier: list[Earlier] = []
        for link in links:
            base, item = link.base, link.item
            known_as = (item.get("id", ""), link.key, item.get("identity", ""))
            step = None if "parent" in base else base.get("group", "")
            is_open = not ("done" in base or "archived" in base)
            as_it_was = Item(*known_as, base.get("text", ""), item.get("list", ""), step, is_open)
            earlier.append(Earlier(as_it_was, tasks.get(link.record_id), link))
        return _in_order(earlier)

    def _goes_elsewhere(self, tasks: list[Task | None]) -> bool:
        if not self._origin.list_name:
            return False
        try:
            named = self._tx.visible.find_list(self._origin.list_name)
        except Refusal:  # filing says so, if there is anything to file
            return False
        list_ids = {task.list_id for task in tasks if task}
        return bool(list_ids) and (named is None or named.id not in list_ids)

    def _take_pairs(self, matching: Matching, earlier: list[Earlier]) -> None:
        taken = {found.task.id for found in self.found.values() if found.task}
        reworded = set(matching.reworded)
        for new, old in matching.pairs.items():
            found, (item, task, link) = self.found[self._plain[new]], earlier[old]
            if found.is_new and not (task and task.id in taken):
                found.task, found.link, found.is_erased = task, link, task is None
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
        links = self._links([each.id for each in sources])
        for old, task, link in self._linked(
            [each for each in links if each.item.get("identity") in new]
        ):
            place, item = new[old.identity]
            found = self.found[place]
            if found.is_new and (
                old.text == item.text or not task or likeness(old, item, in_place=True)
            ):
                found.task, found.link, found.is_erased = task, link, task is None

    def _adopt(self) -> None:
        """Find the tasks that no file is linked to, by the uid that their import derived.

        They came before links were kept, or through another book.
        """
        hits: dict[int, int] = {}
        for place in self._plain:
            found = self.found[place]
            if found.is_new and (uid := self._uid_here(found.uid)):
                if (task_id := self._by_uid[0][uid]) is None:
                    found.is_erased = True
                else:
                    hits[task_id] = place
        by_import: defaultdict[int, list[int]] = defaultdict(list)
        first = "SELECT task_id, min(revision) FROM changes WHERE task_id IN ({}) GROUP BY task_id"
        unlinked = hits.keys() - self._in_files(list(hits))
        for task_id, revision in rows_among(self._tx.db, first, unlinked):
            by_import[revision].append(task_id)
        for revision, task_ids in sorted(by_import.items()):
            self._adopt_from(revision, {each: hits[each] for each in task_ids}, len(unlinked))

    def _in_files(self, task_ids: list[int]) -> set[int]:
        query = (
            "SELECT record_id FROM links JOIN sources ON sources.id = source_id "
            "WHERE kind = ? AND name <> ? AND record_id IN ({})"
        )
        return {row[0] for row in rows_among(self._tx.db, query, task_ids, Task.table, ANY_FILE)}

    def _adopt_from(self, revision: int, hits: dict[int, int], all_hits: int) -> None:
        """Of one earlier import's tasks, unless the two have a few in common only by chance."""
        filed = self._tx.db.rows(
            'SELECT task_id, "new" FROM changes WHERE revision = ? AND kind = ? AND "old" IS NULL',
            *(revision, Task.table),
        )
        tasks = self._tasks([task_id for task_id, _ in filed])
        smaller = min(len(filed), len(self._plain))
        if self._goes_elsewhere([tasks.get(task_id) for task_id in hits]):
            is_same = 2 * len(hits) > smaller and (all_hits > 1 or len(self._plain) == 1)
        else:
            is_same = 3 * len(hits) >= smaller
        if not (is_same or self._origin.has_lasting_ids):
            return
        for task_id, place in hits.items():
            self.found[place].task = tasks.get(task_id)
        if 2 * len(hits) >= len(filed) > len(hits):
            unlinked = tasks.keys() - self._in_files(list(tasks))
            as_filed = [json.decode(row, type=Task) for each, row in filed if each in unlinked]
            self._adopt_changed(as_filed, tasks, hits)

    def _adopt_changed(
        self, as_filed: list[Task], tasks: dict[int, Task], hits: dict[int, int]
    ) -> None:
        """The others of that import, whose items have been reworded or moved since."""
        items = dict(zip(self._plain, self._items, strict=True))
        ids = {item.id for item in self._items}
        here = set(self._by_uid[0].values())
        earlier: list[Earlier] = []
        for task in as_filed:
            if task.id in hits:
                earlier.append(Earlier(items[hits[task.id]], tasks[task.id], None))
            elif task.id in here:
                named = [*OLD_ID.findall(task.description), task.text.split()[0].rstrip(".:)")]
                item_id = next((each for each in named if each in ids), "")
                step = task.group and step_digest(task.group)
                item = Item(item_id, _key_of(item_id), task.uid, task.text, "", step, task.is_open)
                earlier.append(Earlier(item, tasks[task.id], None))
        earlier = _in_order(earlier)
        matching = Matching([each.item for each in earlier], self._items)
        if not matching.is_another_plan:
            self._take_pairs(matching, earlier)

    def _free_uids(self) -> None:
        given: set[str] = set()
        for found in self.found.values():
            if found.is_new:
                options = _uids_for(found.uid, self._origin.project_id)
                found.uid = next(
                    uid for uid in options if uid not in self._by_uid[1] and uid not in given
                )
                given.add(found.uid)


def _uids_for(uid: str, project_id: int | None) -> Iterator[str]:
    yield uid
    yield digest(uid, "in", project_id)
    yield from (digest(uid, "in", project_id, number) for number in count(2))


def _identities(outline: Outline, drafts: dict[int, Draft]) -> Iterator[tuple[int, Found]]:
    """Entries that are alike are numbered, in the source's order."""
    seen: Counter[str] = Counter()
    for place in sorted(drafts):
        entry = outline.entries[place]
        identity = uid = _identity_of(entry)
        seen[identity] += 1
        if seen[identity] > 1:
            uid = digest(identity, seen[identity])
        if entry.uid:
            yield place, Found(identity, uid, uid, has_uid=True)
        else:
            item_id = entry.source_id and shorten(one_line(entry.source_id), ID_LENGTH)
            yield place, Found(identity, uid, _key_of(item_id), False, item_id)


def _identity_of(entry: ImportedTask) -> str:
    return valid_uid(entry.uid) or digest(entry.uid or entry.identity or (entry.group, entry.text))


def _in_order(earlier: list[Earlier]) -> list[Earlier]:
    """As their tasks stand, with those that were deleted first."""
    return sorted(
        earlier, key=lambda each: (each.task.list_id, each.task.position) if each.task else (0, "")
    )
