"""Where an import's tasks stand: in the source's order, around what was filed or moved here."""

from collections import Counter, defaultdict
from collections.abc import Callable, Container, Iterable, Iterator
from typing import Any

from msgspec import structs

from duebook.book.core.positions import subtask_key, under
from duebook.book.core.records import Task
from duebook.book.core.transaction import Transaction
from duebook.book.merge.order import is_ascending, longest_ascending, positions_for, woven
from duebook.book.tasks.ordering import place_in_steps

Run = tuple[str, list[int]]
"""A step's name, and its tasks."""


def container_of(task: Task) -> tuple[int | None, int, str]:
    return (task.parent, 0, "") if task.parent else (None, task.list_id, task.group)


class Placing:
    def __init__(
        self,
        tx: Transaction,
        *,
        tasks: dict[int, Task],
        before: dict[int, Task],
        strays: Container[int],
        moved: set[int],
        is_held: Callable[[int], bool],
        may_double: bool,
    ) -> None:
        """`tasks` are merged, and in the source's order. `before` has those that are not new.

        A stray is in another list, step or family than the source says. The source says that it has
        `moved` some, and a held task was moved here. Unless it `may_double` a step that the list
        has, what it has under a second heading of that name joins the first.
        """
        self._tx = tx
        self._may_double = may_double
        self._is_held = is_held
        self.tasks = tasks
        """With their positions, and with any other task that had to make room."""
        self.before = before
        self.arriving = {each for each, task in tasks.items() if _arrives(task, before.get(each))}
        self._moved = moved | (self.arriving & before.keys())
        self.out_of_order: set[int] = set()
        """The tasks that do not stand where the source has them, as one that is held may not."""
        self.repeated: list[int] = []
        """The tasks under a second heading of their step."""
        by_list: defaultdict[int, list[int]] = defaultdict(list)
        by_parent: defaultdict[int, list[int]] = defaultdict(list)
        for task in tasks.values():
            if task.id in self.arriving or task.id not in strays:
                (by_parent[task.parent] if task.parent else by_list[task.list_id]).append(task.id)
        settled_lists = {task.list_id for task in before.values()}
        for list_id, ids in by_list.items():
            if list_id not in settled_lists:
                self._file(list_id, ids)
            elif not self._is_in_place(ids):
                self._arrange_list(list_id, ids)
        for parent_id, ids in by_parent.items():
            if not self._is_in_place(ids):
                self._arrange_family(parent_id, ids)

    def _is_in_place(self, ids: list[int]) -> bool:
        positions = [self.tasks[each].position for each in ids]
        return self.arriving.isdisjoint(ids) and is_ascending(positions)

    def _file(self, list_id: int, ids: list[int]) -> None:
        tasks = (self.tasks[each] for each in ids)
        steps = [(task.id, None if task.archived else task.group) for task in tasks]
        placement = place_in_steps(self._tx, self._tx.visible.lists[list_id], steps)
        self.repeated += placement.repeated
        for task_id, position in zip(ids, placement.positions, strict=True):
            # In place, as a large import has no room for copies. An arriving task is ours alone.
            structs.force_setattr(self.tasks[task_id], "position", position)

    def _arrange_list(self, list_id: int, theirs: list[int]) -> None:
        """Tasks that stay in their step move only if that gives the source's order whole.

        Keeping steps in one piece may prevent it, and each import would then shuffle them anew.
        """
        stored = self._tx.find(Task, "list_id = ? AND parent IS NULL ORDER BY position", list_id)
        present, arriving = {task.id: task for task in stored}, self.arriving.intersection(theirs)
        runs = list(_runs(self.tasks[each] for each in theirs))
        free = _doubled(runs if self._may_double else ())
        theirs = _in_whole_steps(runs, free | _doubled(_runs(stored)), lambda _: 0)
        staying = [task for task in stored if task.id in arriving or task.id not in self.arriving]
        tasks = (
            self._in_steps(staying, theirs, arriving, free, self._moved) if arriving else staying
        )
        movable = [each for each in theirs if not self._stays_put(each)]
        for moved in (self._moved, ()):
            attempt = self._in_steps(tasks, theirs, set(), free, moved)
            places = {task.id: place for place, task in enumerate(attempt)}
            if is_ascending([places[each] for each in movable]):
                tasks = attempt
                break
        order = [task.id for task in tasks]
        self._note_disorder(order, theirs)
        positions = positions_for(order, {task.id: task.position for task in stored}, self._moved)
        for task_id, position in positions.items():
            self._put(task_id, present, position=position)

    def _in_steps(
        self,
        ours: list[Task],
        theirs: list[int],
        arriving: set[int],
        free: set[str],
        moved: Container[int],
    ) -> list[Task]:
        """Both orders woven together, with each step in one piece unless its name is `free`."""
        merged = {task.id: self.tasks.get(task.id, task) for task in ours}
        merged |= {each: self.tasks[each] for each in arriving}
        ids = woven([task.id for task in ours], theirs, self._stays_put, moved)
        runs = _runs(merged[each] for each in ids)
        anchors = set(theirs) - arriving
        order = _in_whole_steps(
            list(_told_apart(runs, ours, arriving, _doubled(_runs(ours)) - free)),
            free,
            lambda ids: (len(anchors.intersection(ids)), len(ids)),
        )
        return [merged[each] for each in order]

    def _stays_put(self, task_id: int) -> bool:
        return task_id not in self.arriving and self._is_held(task_id)

    def _arrange_family(self, parent_id: int, theirs: list[int]) -> None:
        parent = self.tasks.get(parent_id) or self._tx.get(Task, parent_id)
        if parent is None or parent.parent:  # the invariants move them beside it
            return
        is_new = parent_id in self.tasks and parent_id not in self.before
        stored = [] if is_new else self._tx.find(Task, "parent = ? ORDER BY position", parent_id)
        ours = [task.id for task in stored if task.id not in self.arriving]
        order = woven(ours, theirs, self._stays_put, self._moved)
        self._note_disorder(order, theirs)
        present = {task.id: task for task in stored}
        keys = positions_for(
            order, {task.id: subtask_key(task.position) for task in stored}, self._moved
        )
        place = {"list_id": parent.list_id, "group": parent.group}
        for task_id, key in keys.items():
            self._put(task_id, present, position=under(parent.position, key), **place)

    def _note_disorder(self, order: list[int], theirs: list[int]) -> None:
        places = {each: place for place, each in enumerate(order)}
        if not is_ascending([places[each] for each in theirs]):
            held = set(filter(self._stays_put, theirs))
            self.out_of_order |= set(theirs) - longest_ascending(theirs, places, held)

    def _put(self, task_id: int, present: dict[int, Task], **place: object) -> None:
        task = self.tasks.get(task_id) or present[task_id]
        placed = structs.replace(task, **place)
        if placed != task or task_id in self.arriving:
            self.tasks[task_id] = placed
            self._tx.placed.add(task_id)
            if task_id in present:
                self.before.setdefault(task_id, present[task_id])


def _arrives(task: Task, old: Task | None) -> bool:
    """An archived task is in no step, so one that comes back needs a place."""
    if old is None or container_of(task) != container_of(old):
        return True
    return old.archived and not task.archived and not task.parent


def _doubled(runs: Iterable[Run]) -> set[str]:
    """The names that several steps have, on purpose. Any number of steps may have none."""
    counts = Counter(name for name, _ in runs)
    return {"", *(name for name, count in counts.items() if count > 1)}


def _told_apart(
    runs: Iterable[Run], ours: list[Task], arriving: set[int], names: set[str]
) -> Iterator[Run]:
    """The runs, with a name of its own for each of our steps that has one of these `names`.

    An arriving task joins the step that it stands in, or else the last before it.
    """
    steps: dict[int, str] = {}
    latest: dict[str, str] = {}
    unbound = arriving | {task.id for task in ours if task.archived}
    for number, (name, ids) in enumerate(_runs(ours)):
        if name in names:
            latest.setdefault(name, own_name := f"{name}\n{number}")
            steps |= {each: own_name for each in ids if each not in unbound}
    for name, ids in runs:
        if name not in names:
            yield name, ids
            continue
        latest[name] = next((steps[each] for each in ids if each in steps), latest[name])
        for each in ids:
            latest[name] = steps.get(each, latest[name])
            yield latest[name], [each]


def _in_whole_steps(
    runs: list[Run], doubled: set[str], weight: Callable[[list[int]], Any]
) -> list[int]:
    """The pieces of a step go to the first of the weightiest."""
    pieces: defaultdict[str, list[int]] = defaultdict(list)
    for number, (name, _) in enumerate(runs):
        pieces[name].append(number)
    homes = {max(each, key=lambda number: weight(runs[number][1])) for each in pieces.values()}
    order: list[int] = []
    for number, (name, ids) in enumerate(runs):
        if name in doubled:
            order += ids
        elif number in homes:
            order += [each for piece in pieces[name] for each in runs[piece][1]]
    return order


def _runs(tasks: Iterable[Task]) -> Iterator[Run]:
    """An archived task stays beside its neighbour."""
    name: str | None = None
    ids: list[int] = []
    for task in tasks:
        if not task.archived:
            if name not in (None, task.group):
                yield name or "", ids
                ids = []
            name = task.group
        ids.append(task.id)
    if ids:
        yield name or "", ids
