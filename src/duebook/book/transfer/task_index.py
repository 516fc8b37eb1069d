"""The tasks that an import's entries may stand for: those of one project, and the person's own."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import chain, count
from typing import NamedTuple

from duebook.book.core.records import Link, Task, TaskList
from duebook.book.core.tables import placeholders
from duebook.book.core.transaction import Transaction
from duebook.book.merge.matching import Item, numbered_under
from duebook.book.merge.past import PLACE
from duebook.book.transfer.identities import digest
from duebook.common.errors import Refusal


class Earlier(NamedTuple):
    """What was once imported as an item. It has no task if that is erased or elsewhere."""

    item: Item
    task: Task | None
    link: Link | None


class Uids(NamedTuple):
    here: dict[str, int | None]
    """The id of each task here, or None for one that was deleted permanently."""
    taken: set[str]
    """Every uid in the book."""


def _as_it_was(link: Link, parent: Link | None) -> Item:
    base, item = link.base, link.item
    item_id, under = item.get("id", ""), ""
    if parent:
        under = numbered_under(item_id, parent.item.get("id", ""), parent.base.get("text", ""))
    return Item(
        *(item_id, link.key, item.get("identity", ""), base.get("text", ""), item.get("list", "")),
        step=None if "parent" in base else base.get("group", ""),
        is_open=not ("done" in base or "archived" in base),
        under=under,
        erased_words=item.get("words", ""),
    )


def _place_given(link: Link, parent: Link | None) -> tuple[int, str, str]:
    """Where the last import put its task, which is the source's order whatever has moved since."""
    head = parent or link
    own = link.item.get(PLACE, "") if parent else ""
    return head.base.get("list", 0), head.item.get(PLACE, ""), own


class TaskIndex:
    def __init__(self, tx: Transaction, project_id: int | None, list_name: str | None) -> None:
        """With no project they are the whole book's. `list_name` is what the caller names."""
        self._tx = tx
        self._project_id = project_id
        self._list_name = list_name
        merged = [] if project_id is None else tx.visible.projects.merged_with(project_id)
        self._projects = list(dict.fromkeys([project_id, *merged]))

    @cached_property
    def _in_project(self) -> str:
        ids = ", ".join(str(each) for each in self._projects)
        is_whole_book = self._project_id is None
        return "TRUE" if is_whole_book else f"(project_id IS NULL OR project_id IN ({ids}))"

    @cached_property
    def uids(self) -> Uids:
        rows = self._tx.db.rows(
            f"SELECT tasks.uid, tasks.id, {self._in_project} FROM tasks "
            f"JOIN lists ON lists.id = list_id UNION ALL SELECT uid, NULL, {self._in_project} "
            "FROM erased"
        )
        return Uids({uid: task for uid, task, is_here in rows if is_here}, {row[0] for row in rows})

    @cached_property
    def ids_here(self) -> set[int | None]:
        return set(self.uids.here.values())

    def ids_of(self, uid: str) -> list[int | None]:
        """The tasks here that an entry with this uid may have made, or None for an erased one.

        A uid is for one task, so where another had it already, ours is a copy. Copies come first.
        """
        here, taken = self.uids
        if not taken:
            return []
        copies = (digest(uid, "in", project_id) for project_id in self._projects)
        return [here[each] for each in (*copies, uid) if each in here]

    def links(self, source_ids: list[int], *, elsewhere: bool = False) -> list[Link]:
        """Those of tasks here, even if deleted permanently; or else those of other projects'."""
        there = f"NOT {self._in_project}" if elsewhere else self._in_project
        ids = (
            f"SELECT tasks.id FROM tasks JOIN lists ON lists.id = list_id WHERE {there} "
            f"UNION ALL SELECT id FROM erased WHERE {there}"
        )
        where = f"kind = ? AND source_id IN ({placeholders(source_ids)}) AND record_id IN ({ids})"
        return self._tx.find(Link, f"{where} ORDER BY id", Task.table, *source_ids)

    def tasks(self, ids: list[int]) -> dict[int, Task]:
        return {task.id: task for task in self._tx.among(Task, ids)}

    def list_id_of(self, name: str | None) -> int | None:
        try:
            found = name and (self._tx.visible.find_list(name) or self._list_elsewhere(name))
        except Refusal:  # filing says so
            return None
        return found.id if found else None

    def _list_elsewhere(self, address: str) -> TaskList | None:
        """The list that an export of the whole book calls `project/list`."""
        visible = self._tx.visible
        lists = (
            each
            for project in visible.projects.by_id.values()
            if address.startswith(prefix := f"{project.name}/")
            for each in visible.lists_called(address.removeprefix(prefix), project.id)
        )
        return next(lists, None)

    def repeating(self) -> list[Task]:
        """The turns of each task that has repeated here."""
        here = f"list_id IN (SELECT id FROM lists WHERE {self._in_project})"
        return self._tx.find(Task, f"series IS NOT NULL AND NOT archived AND {here}")

    def linked(self, here: list[Link], elsewhere: Sequence[Link] = ()) -> list[Earlier]:
        """The items of these links, in their source's order."""
        links = [*here, *elsewhere]
        by_task = {link.record_id: link for link in links}
        tasks = self.tasks([link.record_id for link in here])
        families = [(link, by_task.get(link.base.get("parent", 0))) for link in links]
        families.sort(key=lambda each: _place_given(*each))
        return [
            Earlier(_as_it_was(link, parent), tasks.get(link.record_id), link)
            for link, parent in families
        ]

    def goes_elsewhere(self, tasks: list[Task | None]) -> bool:
        """Whether the caller names a list that has none of these tasks."""
        if not self._list_name:
            return False
        try:
            named = self._tx.visible.find_list(self._list_name)
        except Refusal:  # filing says so, if there is anything to file
            return False
        list_ids = {task.list_id for task in tasks if task}
        return bool(list_ids) and (named is None or named.id not in list_ids)

    def free_uids(self, uid: str) -> Iterator[str]:
        """For a new task: the one that its entry derives, and then those of copies."""
        copies = (digest(uid, "in", self._project_id, number) for number in count(2))
        options = chain([uid, digest(uid, "in", self._project_id)], copies)
        return (each for each in options if each not in self.uids.taken)
