"""What keeps an undo from being written, and which later revisions are the cause."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple

from duebook.book.core.records import (
    Calendar,
    Checklist,
    ChecklistItem,
    Event,
    Note,
    Pair,
    Project,
    Record,
    Task,
    TaskList,
)
from duebook.book.core.tables import rows_among
from duebook.book.core.transaction import Transaction
from duebook.book.history.later import ABSENT, LaterHistory
from duebook.book.tasks.lists import check_name
from duebook.common.errors import Refusal
from duebook.common.text import name_key, quote

Plans = dict[type[Record], list[Pair]]
"""By kind, each record as it is now and as it was then."""


class Conflict(NamedTuple):
    sentence: str
    revisions: set[int]
    """Undoing these as well removes it. Empty if nothing does."""


class Blocked(Exception):
    def __init__(self, conflicts: list[Conflict]) -> None:
        self.conflicts = conflicts


def raise_if_any(conflicts: Iterable[Conflict]) -> None:
    if found := list(conflicts):
        raise Blocked(found)


def conflict(record: Record, what: str, revisions: set[int]) -> Conflict:
    words = [record.noun]
    if isinstance(record, Task | Event):
        words.append(record.public_id)
    if record.title:
        words.append(quote(record.title))
    return Conflict(f"The {' '.join(words)} {what}.", revisions)


def is_absent(value: object) -> bool:
    return value is ABSENT


def is_present(value: object) -> bool:
    return value is not ABSENT


def _without(item: int) -> Callable[[Any], bool]:
    return lambda items: items is ABSENT or item not in items


class Misfits:
    """Looks at the book once the reverse is written, for records that do not fit into it."""

    def __init__(self, tx: Transaction, later: LaterHistory, plans: Plans) -> None:
        self._tx = tx
        self._later = later
        self._plans = plans

    def find(self) -> Iterator[Conflict]:
        yield from self._of_tasks(self._plans[Task])
        yield from self._of_parents(self._plans[Task])
        yield from self._of_subtasks(self._plans[Task])
        yield from self._of_fetched([now for now, then in self._plans[Event] if not then])
        for kind, pairs in self._plans.items():
            for now, then in pairs:
                if then and kind is not Task and (found := self._place_taken(now, then)):
                    yield found

    def in_loop(self, task_ids: list[int]) -> set[int]:
        """The later revisions that closed a loop. Undoing one of its causes is enough."""
        tasks = self._tx.among(Task, task_ids)
        tasks += self._tx.among(Task, {task.parent for task in tasks} - {None, *task_ids})
        lists = self._tx.among(TaskList, {task.list_id for task in tasks})
        links = (
            self._later.to_undo_for((Task, task.id), "after", _without(other))
            for task in tasks
            for other in task.after
            if other in task_ids
        )
        fields = [(each, "steps_in_order") for each in lists if each.steps_in_order]
        for name in ("parent", "done", "archived", "list_id", "group", "position"):
            fields += [(task, name) for task in tasks]
        others = (self._to_change(record, name) for record, name in fields)
        return next(filter(None, links), None) or next(filter(None, others), set[int]())

    def _to_change(self, record: Record, field: str) -> set[int]:
        value = getattr(record, field)
        return self._later.to_undo_for((type(record), record.id), field, lambda each: each != value)

    def _to_bring_back(self, kind: type[Record], record_id: int) -> set[int]:
        return self._later.to_undo_for((kind, record_id), "id", is_present)

    def _to_change_all(self, records: Iterable[Record], field: str) -> set[int]:
        return {number for record in records for number in self._to_change(record, field)}

    def _of_tasks(self, pairs: list[Pair]) -> Iterator[Conflict]:
        gone = {now.id: now for now, then in pairs if not then}
        links = "SELECT task_id, on_id FROM waits WHERE on_id IN ({})"
        for waiter, on_id in rows_among(self._tx.db, links, gone):
            causes = self._later.to_undo_for((Task, waiter), "after", _without(on_id))
            yield conflict(gone[on_id], f"is now waited for by t{waiter}", causes)
        back = [then for _, then in pairs if then]
        returning = {then.uid: then for now, then in pairs if then and not now}
        for other in self._tx.among(Task, returning, "uid"):
            if other.id != returning[other.uid].id:
                causes = self._to_change(other, "id")
                yield conflict(returning[other.uid], "has been imported again since", causes)
        lists = {each.id for each in self._tx.among(TaskList, {task.list_id for task in back})}
        for task in back:
            if task.holder and not task.is_open:
                causes = self._later.to_undo_for((Task, task.id), "holder", lambda held: not held)
                causes = causes or self._to_change(task, "done" if task.done else "archived")
                yield conflict(task, "would be closed while it is claimed", causes)
            if task.list_id not in lists:
                causes = self._to_bring_back(TaskList, task.list_id)
                yield conflict(task, "was in a list that has been removed since", causes)

    def _of_parents(self, pairs: list[Pair]) -> Iterator[Conflict]:
        """Tasks that can go back only without the subtasks that they have gained since."""
        changes = {now.id: (now, then) for now, then in pairs if now}
        restored = {then.id for _, then in pairs if then}
        for subtask in self._tx.among(Task, changes, "parent"):
            now, then = changes[subtask.parent or 0]
            if subtask.id in restored:
                continue
            if not then or then.parent:
                causes = self._to_change(subtask, "parent")
                yield conflict(now, f"has gained the subtask {subtask.public_id} since", causes)
            elif then.done > now.done and subtask.is_open:
                causes = self._to_change(subtask, "done") or self._to_change(subtask, "parent")
                if self._any_stands(causes):
                    yield conflict(now, f"would be done while {subtask.public_id} is open", causes)
            elif then.archived and subtask.holder:
                causes = self._to_change(subtask, "holder")
                yield conflict(subtask, "would be closed while it is claimed", causes)

    def _of_subtasks(self, pairs: list[Pair]) -> Iterator[Conflict]:
        """Subtasks that would go back to a parent which is not as it was then."""
        subtasks = [(now, then) for now, then in pairs if then and then.parent]
        parents = self._tx.among(Task, {then.parent for _, then in subtasks})
        by_id = {parent.id: parent for parent in parents}
        for now, then in subtasks:
            parent = by_id.get(then.parent)
            was_open_there = now is not None and now.is_open and now.parent == then.parent
            if not parent:
                what, causes = "is gone", self._to_bring_back(Task, then.parent)
            elif parent.parent:
                what, causes = "is now one itself", self._to_change(parent, "parent")
            elif parent.archived and not then.archived:
                what, causes = "has been archived since", self._to_change(parent, "archived")
            elif parent.done and then.is_open and not was_open_there:
                what, causes = "has been completed since", self._to_change(parent, "done")
                causes = causes if self._any_stands(causes) else set[int]()
            else:
                continue
            if causes:  # with nothing to undo, as for an erased parent, the invariants settle it
                name = f"{Task.prefix}{then.parent}"
                yield conflict(then, f"would be a subtask of {name}, which {what}", causes)

    def _any_stands(self, numbers: set[int]) -> bool:
        """If none does, the family was like that before: an import may give it so."""
        revisions = (self._later.revisions[number] for number in numbers)
        return any(not (each.undone_by or each.undoes) for each in revisions)

    def _place_taken(self, now: Record | None, then: Record) -> Conflict | None:
        tx = self._tx
        match then:
            case TaskList():
                return self._of_list(now, then)
            case Project() if others := _namesakes(then, tx.visible.projects.by_id.values()):
                causes = self._to_change_all(others, "name")
                return conflict(then, "would have the name of another", causes)
            case Calendar():
                return self._of_calendar(then)
            case Event() if not now or getattr(now, "calendar_id", None) != then.calendar_id:
                return self._of_event(then)
            case Note() if not tx.get(Task, then.task_id):
                causes = self._to_bring_back(Task, then.task_id) or self._to_change(then, "id")
                return conflict(then, "belongs to a task that is gone", causes)
            case Checklist() if others := self._others(then, "session_id"):
                causes = self._to_change_all(others, "session_id")
                return conflict(then, "belongs to a session that has begun another", causes)
            case ChecklistItem() if not now:
                return self._of_item(then)
            case _:
                return None

    def _others(self, record: Record, field: str) -> list[Record]:
        """The other records that have its value in a field."""
        where = f"{field} = ? AND id <> ?"
        return self._tx.find(type(record), where, getattr(record, field), record.id)

    def _of_calendar(self, then: Calendar) -> Conflict | None:
        if others := _namesakes(then, self._tx.find(Calendar)):
            causes = self._to_change_all(others, "name")
            return conflict(then, "would have the name of another", causes)
        if then.is_default and (others := self._others(then, "is_default")):
            causes = self._to_change_all(others, "is_default")
            return conflict(then, "would be the default, which another is now", causes)
        return None

    def _of_fetched(self, leaving: list[Event]) -> Iterator[Conflict]:
        """To undo the fetching of an event would delete it on its calendar's server."""
        later, calendars = self._later, {each.id for each in self._tx.find(Calendar)}
        by_id = {event.id: event for event in leaving if event.calendar_id in calendars}
        for number in later.chosen:
            if by_id and later.revisions[number].is_refresh:
                for change in later.changes(number):
                    if change.kind is Event and not change.old and change.record_id in by_id:
                        what = "came from a calendar, and would be deleted there too"
                        yield conflict(by_id[change.record_id], what, set())

    def _of_event(self, then: Event) -> Conflict | None:
        """An event that comes back, or goes back to another calendar."""
        if then.calendar_id and not self._tx.get(Calendar, then.calendar_id):
            causes = self._to_bring_back(Calendar, then.calendar_id)
            return conflict(then, "was in a calendar that has been removed since", causes)
        same = self._tx.find(Event, "uid = ? AND id <> ?", then.uid, then.id)
        if others := [each for each in same if each.calendar_id == then.calendar_id]:
            causes = self._to_change_all(others, "id")
            return conflict(then, "has been imported again since", causes)
        return None

    def _of_list(self, now: Record | None, then: TaskList) -> Conflict | None:
        tx = self._tx
        project = tx.visible.projects.by_id[then.project_id] if then.project_id else None
        if project and project.merged_into:
            causes = self._to_change(project, "merged_into")
            return conflict(
                then, "was in a project that has been merged into another since", causes
            )
        if not then.name or then.name == (now and now.title):
            return None
        try:
            check_name(tx, then.name, then.project_id, then)
        except Refusal as refusal:
            called = tx.visible.lists_called(then.name, then.project_id)
            others = [each for each in called if each.id != then.id]
            causes = self._to_change_all(others, "name")
            # A list whose creation is being undone stays for as long as it holds tasks.
            for task_list in [*others, then]:
                held = tx.find(Task, "list_id = ?", task_list.id)
                causes = causes or self._to_change_all(held, "list_id")
            return Conflict(str(refusal), causes)
        return None

    def _of_item(self, item: ChecklistItem) -> Conflict | None:
        what = "has lost its place to a later one"
        if not self._tx.get(Checklist, item.checklist_id):
            causes = self._to_bring_back(Checklist, item.checklist_id)
            return conflict(item, what, causes or self._to_change(item, "id"))
        siblings = self._tx.find(ChecklistItem, "checklist_id = ?", item.checklist_id)
        name = str(item.fields["id"])
        twins = [each for each in siblings if each.id != item.id and str(each.fields["id"]) == name]
        return conflict(item, what, self._to_change_all(twins, "id")) if twins else None


def _namesakes(record: Record, others: Iterable[Record]) -> list[Record]:
    key = name_key(record.title)
    return [other for other in others if other.id != record.id and name_key(other.title) == key]
