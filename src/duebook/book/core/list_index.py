"""The lists that a caller sees, found by id, owner or name in constant time."""

from collections.abc import Iterable, Iterator, KeysView, Mapping
from itertools import chain

from duebook.book.core.list_names import answers_to
from duebook.book.core.records import TaskList
from duebook.common.text import name_key

Owner = int | None
"""A project's id, or None for the person."""


class ListIndex(Mapping[int, TaskList]):
    """Lists by id, in the order in which they are shown: those of `first`, then by owner and id."""

    def __init__(self, lists: Iterable[TaskList], first: Owner) -> None:
        self._first = first
        self._by_id: dict[int, TaskList] = {}
        self._by_owner: dict[Owner, set[int]] = {}
        self._by_name: dict[str, dict[Owner, set[int]]] | None = None
        self._builtin: dict[tuple[Owner, str], int] = {}
        self._order: list[int] | None = None
        for each in lists:
            self.add(each)

    def __getitem__(self, list_id: int) -> TaskList:
        return self._by_id[list_id]

    def __contains__(self, list_id: object) -> bool:
        return list_id in self._by_id

    def __len__(self) -> int:
        return len(self._by_id)

    def __iter__(self) -> Iterator[int]:
        if self._order is None:
            owners = sorted(self._by_owner, key=lambda owner: (owner != self._first, owner or 0))
            self._order = [each for owner in owners for each in sorted(self._by_owner[owner])]
        return iter(self._order)

    def add(self, task_list: TaskList) -> None:
        self._by_id[task_list.id] = task_list
        self._by_owner.setdefault(task_list.project_id, set()).add(task_list.id)
        if task_list.builtin:
            self._builtin[task_list.project_id, task_list.builtin] = task_list.id
        if self._by_name is not None:
            _index_names(self._by_name, task_list)
        self._order = None

    def discard(self, list_id: int) -> None:
        if not (task_list := self._by_id.pop(list_id, None)):
            return
        _take_out(self._by_owner, task_list)
        if task_list.builtin:
            del self._builtin[task_list.project_id, task_list.builtin]
        if self._by_name is not None:
            for key in answers_to(task_list.name, task_list.builtin):
                _take_out(self._by_name[key], task_list)
        self._order = None

    def recount(self, task_list: TaskList) -> None:
        """Replace a list with one that differs only in its derived fields."""
        self._by_id[task_list.id] = task_list

    def owners(self) -> KeysView[Owner]:
        return self._by_owner.keys()

    def count_of(self, owner: Owner) -> int:
        return len(self._by_owner.get(owner, ()))

    def builtin(self, name: str, owner: Owner) -> TaskList:
        return self._by_id[self._builtin[owner, name]]

    def called(self, name: str, owner: Owner) -> list[TaskList]:
        return [self._by_id[each] for each in sorted(self._ids_called(name).get(owner, ()))]

    def meant_by(self, name: str) -> set[int]:
        """The ids that a bare name could mean. The lists of `first` come before any other."""
        by_owner = self._ids_called(name)
        return set(by_owner.get(self._first) or chain(*by_owner.values()))

    def _ids_called(self, name: str) -> dict[Owner, set[int]]:
        if self._by_name is None:
            self._by_name = {}
            for each in self._by_id.values():
                _index_names(self._by_name, each)
        return self._by_name.get(name_key(name), {})


def _index_names(index: dict[str, dict[Owner, set[int]]], task_list: TaskList) -> None:
    for key in answers_to(task_list.name, task_list.builtin):
        index.setdefault(key, {}).setdefault(task_list.project_id, set()).add(task_list.id)


def _take_out(ids: dict[Owner, set[int]], task_list: TaskList) -> None:
    ids[task_list.project_id].remove(task_list.id)
    if not ids[task_list.project_id]:
        del ids[task_list.project_id]
