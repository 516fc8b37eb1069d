"""The families among an import's entries, and the links between tasks that close no loop."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple

from msgspec import structs

from duebook.book.core.graphs import depth_first
from duebook.book.core.records import Task, TaskList
from duebook.book.core.transaction import Transaction, net_changes
from duebook.book.core.visibility import task_number
from duebook.book.invariants.check import enforce_invariants
from duebook.book.invariants.loops import refuse_new_loop
from duebook.book.transfer.imported_task import ImportedTask
from duebook.common.errors import Code, Refusal

HANDED_DOWN_LIMIT = 20
"""For one subtask. Without it, links would grow with the square of a deep family."""
SEARCH_LIMIT = 2_000_000
"""How many links are followed, in all, to find links that were left out needlessly."""

Wait = tuple[int, int]
"""A task, and one that it waits for."""
IsAdded = Callable[[int, int], bool]
"""Whether an import has added a link."""
Graph = defaultdict[int, list[int]]


class Outline(NamedTuple):
    entries: dict[int, ImportedTask]
    """By place in the source, in the order of filing: each family after its first task."""
    places: dict[str, int]
    """By key. Where two entries have one key, it means the first."""
    parents: dict[int, int]
    """One level deep."""

    def step_of(self, place: int) -> str:
        return self.entries[self.parents.get(place, place)].group


def outline_of(entries: list[ImportedTask]) -> Outline:
    """Deeper levels become siblings, which are held back as the level above them is."""
    numbered = reversed(list(enumerate(entries)))
    outline = Outline({}, {entry.key: place for place, entry in numbered if entry.key}, {})
    children: dict[int, list[int]] = {}
    roots: list[int] = []
    for place, entry in enumerate(entries):
        parent = outline.places.get(entry.parent or "")
        if parent is None:
            roots.append(place)
        else:
            children.setdefault(parent, []).append(place)
    # Entries that are each other's parents have no root, and would otherwise be lost.
    for root in [*roots, *children]:
        if root not in outline.entries:
            outline.entries[root] = entries[root]
            if root in children:
                _add_family(outline, entries, root, children)
    return outline


def _add_family(
    outline: Outline, entries: list[ImportedTask], root: int, children: dict[int, list[int]]
) -> None:
    family = {place for _, place, _ in depth_first([root], children)}
    pending = [(child, root) for child in reversed(children[root])]
    while pending:
        place, parent = pending.pop()
        if place in outline.entries:
            continue
        entry = entries[place]
        if parent != root:
            above = outline.entries[parent]
            # A link to a later task of the family may be to this one, or lead back to it.
            waits = [
                key
                for key in above.after[:HANDED_DOWN_LIMIT]
                if (other := outline.places.get(key, -1)) not in family or other in outline.entries
            ]
            after = list(dict.fromkeys([*entry.after, *waits]))
            entry = structs.replace(entry, after=after, start=entry.start or above.start)
        outline.entries[place], outline.parents[place] = entry, root
        pending += [(child, place) for child in reversed(children.get(place, ()))]


def leave_out_loops(
    tasks: dict[int, Task], is_added: IsAdded, lists: Mapping[int, TaskList]
) -> list[Wait]:
    """Take the links that would close a loop out of `tasks`, and give them."""
    dropped = closing_loops(tasks, is_added, lists)
    left_out = set(dropped)
    for task_id in {task_id for task_id, _ in dropped}:
        after = [other for other in tasks[task_id].after if (task_id, other) not in left_out]
        tasks[task_id] = structs.replace(tasks[task_id], after=after)
    return dropped


def closing_loops(
    tasks: Mapping[int, Task], is_added: IsAdded, lists: Mapping[int, TaskList]
) -> list[Wait]:
    """Those of the added links that must be left out, as far as these tasks show it."""
    added = [
        (task.id, other)
        for task in tasks.values()
        for other in task.after
        if is_added(task.id, other)
    ]
    if not added:
        return []
    backwards = {wait for wait in added if _is_against_steps(tasks, lists, *wait)}
    parents = {task.parent for task in tasks.values()}

    def start_of(task_id: int) -> int:
        """A parent's links hold up its start, for which its subtasks wait too."""
        return -task_id if task_id in parents else task_id

    firm: Graph = defaultdict(list)
    for task in tasks.values():
        if task.parent:
            firm[task.parent].append(task.id)
            firm[task.id].append(-task.parent)
        for other in task.after:
            if not is_added(task.id, other):
                firm[start_of(task.id)].append(other)
    edges = [(start_of(task), other) for task, other in added if (task, other) not in backwards]
    dropped = backwards | {(abs(start), other) for start, other in _cycle_edges(firm, edges)}
    return [wait for wait in added if wait in dropped]


def _is_against_steps(
    tasks: Mapping[int, Task], lists: Mapping[int, TaskList], task_id: int, other_id: int
) -> bool:
    """A later step of one list waits for the earlier ones already."""
    task, other = tasks[task_id], tasks[other_id]
    task_list = lists.get(task.list_id)
    if not (task_list and task_list.steps_in_order and task.is_open and other.is_open):
        return False
    task, other = (tasks.get(each.parent or 0, each) for each in (task, other))
    is_later = other.position > task.position and other.group != task.group
    return other.list_id == task.list_id and is_later


def _cycle_edges(firm: Graph, optional: list[Wait]) -> Iterator[Wait]:
    """Optional edges without which the graph has no cycle."""
    whole: Graph = defaultdict(list, {node: list(others) for node, others in firm.items()})
    for node, other in optional:
        whole[node].append(other)
    visited = list(depth_first(sorted(whole, key=abs), whole))
    if all(len(kept) == len(whole.get(node, ())) for _, node, kept in visited):
        return
    # The first order suits both where one can. The second departs from it where `firm` must.
    in_order = depth_first([node for _, node, _ in visited], firm)
    rank = {node: number for number, (_, node, _) in enumerate(in_order)}
    doubtful = [(node, other) for node, other in optional if rank[other] >= rank[node]]
    for node, other in optional:
        if rank[other] < rank[node]:
            firm[node].append(other)
    searches = SEARCH_LIMIT // (len(rank) + len(optional))
    for node, other in doubtful[:searches]:
        if any(reached == node for _, reached, _ in depth_first([other], firm)):
            yield node, other
        else:
            firm[node].append(other)
    yield from doubtful[searches:]


def break_stored_loops(
    tx: Transaction, is_added: IsAdded, action: str, *, at_any_task: bool = False
) -> Iterator[Wait]:
    """Enforce the invariants, taking out a link of each loop that runs through other tasks.

    An added one gives way first, and else one at a task that was just written. A loop with
    neither is refused, unless a link may be taken out `at_any_task`.
    """
    is_first = True
    while True:
        try:
            if is_first:
                is_first = False
                enforce_invariants(tx)
            else:
                refuse_new_loop(tx, net_changes(tx.saved, Task), net_changes(tx.saved, TaskList))
        except Refusal as refusal:
            is_loop = refusal.code == Code.LOOP
            if not (found := is_loop and _weakest_link(tx, refusal, is_added, at_any_task)):
                raise
            task, other = found
            tx.update(action, task, after=[each for each in task.after if each != other])
            yield task.id, other
        else:
            return


def _weakest_link(
    tx: Transaction, loop: Refusal, is_added: IsAdded, at_any_task: bool
) -> tuple[Task, int] | None:
    members = tx.among(Task, [task_number(task["id"]) for task in loop.details["tasks"]])
    ids = {task.id for task in members}
    parents = tx.among(Task, {task.parent for task in members if task.parent} - ids)
    links = [(task, other) for task in (*members, *parents) for other in task.after if other in ids]
    written = {new.id for _, new in net_changes(tx.saved, Task) if new}
    new = (link for link in links if is_added(link[0].id, link[1]))
    touched = (link for link in links if written & {link[0].id, link[1]})
    return next(new, None) or next(touched, None) or next(iter(links if at_any_task else ()), None)
