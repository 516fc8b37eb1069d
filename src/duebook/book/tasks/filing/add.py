"""Filing a plan: new tasks, in order, all or nothing."""

from collections.abc import Iterable
from functools import partial
from itertools import groupby
from operator import itemgetter
from typing import Any, ClassVar

from msgspec import field, structs

from duebook.book.core.command import Result, Write, check_size, needs
from duebook.book.core.records import Task, TaskList, new_uid
from duebook.book.core.steps import current_step, positions_before, step_at, steps_named
from duebook.book.core.transaction import Transaction
from duebook.book.invariants.families import in_families
from duebook.book.tasks.changes.links import read_after, read_parent
from duebook.book.tasks.changes.subtasks import check_parent, positions_under
from duebook.book.tasks.decisions import remember
from duebook.book.tasks.fields import ALIASES, TaskFields, check_dates, read_fields
from duebook.book.tasks.filing.filing_subtasks import Split, split_parents
from duebook.book.tasks.filing.origins import open_twins, with_origin
from duebook.book.tasks.lists import target_list
from duebook.book.tasks.ordering import Placement, place_in_steps
from duebook.book.tasks.recurring.repeats import scheduled
from duebook.book.tasks.work import claims
from duebook.common.caller import TODO_READ, TODO_WRITE
from duebook.common.errors import Code, Refusal
from duebook.common.text import join_limited, one_line

Stored = dict[int, dict[str, Any]]
"""The stored form of each new task's fields, by its id."""


class NewTask(TaskFields):
    """In `after`, `#2` is the second task of the same call."""

    shorthand: ClassVar[str] = "text"
    aliases: ClassVar[dict[str, str]] = ALIASES


class Filed(Result):
    """It is kept for retries, so it holds none of the tasks' words."""

    ids: list[str]
    list_name: str
    list_key: str
    list_project: str | None
    created: bool
    blank: int
    """How many were left out for having no text."""
    cut: list[str]
    """The tasks whose text or step was too long, and is whole in the description."""
    list_builtin: str | None = None
    joined: list[str] = []
    """The tasks that went into a step that the list already had."""
    repeated: list[str] = []
    """The tasks that stand under a second heading of their step, to keep the call's order."""
    after_all_steps: list[str] = []
    """Those with no step that the order of the list's steps holds back."""
    twins: dict[str, str] = {}
    """For a new task, an open one of its project that has the same text."""
    decisions: list[str] = []
    """The ids of those that were new."""
    splits: list[Split] = []

    def remarks(self) -> list[str]:
        remarks = [split.in_words() for split in self.splits[:10]]
        if self.joined:
            remarks.append(f"Joined an existing step: {join_limited(self.joined, 10)}.")
        if self.repeated:
            ids = join_limited(self.repeated, 10)
            remarks.append(f"Under a second heading of their step, to keep your order: {ids}.")
        if self.after_all_steps:
            ids = join_limited(self.after_all_steps, 10)
            remarks.append(f"With no step, these wait for every step before them: {ids}.")
        if self.twins:
            pairs = join_limited([f"{new} as {old}" for new, old in self.twins.items()], 5)
            remarks.append(f"Same text as an open task: {pairs}. Remove any that is a double.")
        if self.decisions:
            remarks.append(f"Decisions remembered: {join_limited(self.decisions, 10)}.")
        return remarks


class AddTasks(Write[Filed]):
    access = needs(TODO_WRITE)
    example = '{"tasks": [{"text": "Cut the CSS tokens", "group": "Build"}], "list": "Sprint 12"}'

    tasks: list[NewTask]
    list_name: str | None = field(name="list", default=None)
    create_list: bool = False
    color: str | None = None
    steps_in_order: bool | None = None
    review: bool | None = None
    decisions: list[str] = []
    before: str | None = None
    """A task of that list to put them ahead of."""
    request_id: str | None = None
    session: str | None = None

    def session_name(self) -> str | None:
        return self.session

    def retry_id(self) -> str | None:
        return self.request_id

    def answer_again(self, tx: Transaction, first: Filed) -> Filed:
        if tx.caller.grant and not tx.visible.find_list(first.list_key):  # it has left the project
            return structs.replace(first, list_name=first.list_key, list_project=None)
        return first

    def apply(self, tx: Transaction) -> Filed:
        check_size(self.tasks, "tasks")
        given = {place: task for place, task in enumerate(self.tasks, 1) if one_line(task.text)}
        if not given:
            raise Refusal(
                Code.EMPTY_PLAN,
                "Nothing to file: every task was blank after trimming. Give some text.",
            )
        tx.db.read_ahead(lambda: tx.visible.lists, partial(claims.held_by, tx, tx.session))
        stored, were_cut = _read_tasks(tx, given)
        target, created = self._target(tx, stored)
        ahead_of = tx.visible.require_task(self.before) if self.before else None
        positions, placement = _place(tx, target, ahead_of, stored)
        rules = {"steps_in_order": self.steps_in_order, "review": self.review}
        tx.update("edited", target, **{name: on for name, on in rules.items() if on is not None})
        as_given = [
            Task(each, new_uid(), target.id, positions.get(each, ""), created_at=tx.now, **fields)
            for each, fields in stored.items()
        ]
        tasks = with_origin(tx, as_given, in_families(tx, as_given))
        twins = open_twins(tx, tasks, target.project_id) if tx.caller.may(TODO_READ) else {}
        tx.fresh.update(stored)
        tx.insert("filed", tasks)
        decisions = remember(tx, target.project_id, self.decisions)
        return Filed(
            ids=_public(stored),
            list_name=tx.visible.address(target),
            list_key=target.public_id,
            list_project=tx.visible.project_name(target.project_id),
            created=created,
            blank=len(self.tasks) - len(given),
            cut=_public(were_cut),
            list_builtin=target.builtin,
            joined=_public(placement.joined),
            repeated=_public(placement.repeated),
            after_all_steps=_behind_steps(tx, target.id, tasks),
            twins=twins,
            decisions=[each.public_id for each in decisions],
            splits=split_parents(tx, as_given, tasks),
        )

    def _target(self, tx: Transaction, stored: Stored) -> tuple[TaskList, bool]:
        """Subtasks go to their parent's list, whichever was named."""
        parents = [fields["parent"] for fields in stored.values()]
        if all(parents) and (found := tx.among(Task, parents)):
            return tx.visible.lists[found[0].list_id], False
        return target_list(tx, self.list_name, self.create_list, self.color)


def _behind_steps(tx: Transaction, list_id: int, tasks: list[Task]) -> list[str]:
    stepless = [
        task for task in tasks if not (task.group or task.parent) and task.list_id == list_id
    ]
    step = current_step(tx, tx.visible.lists[list_id]) if stepless else None
    return [task.public_id for task in stepless if step and task.position >= step.end]


def _public(task_ids: Iterable[int]) -> list[str]:
    return [f"{Task.prefix}{task_id}" for task_id in task_ids]


def _read_tasks(tx: Transaction, given: dict[int, NewTask]) -> tuple[Stored, list[int]]:
    """`given` is by place in the call. Also gives the ids of the tasks whose text was cut."""
    ids = {place: tx.new_id(Task) for place in given}
    stored: Stored = {}
    were_cut: list[int] = []
    for place, new in given.items():
        try:
            typed = structs.asdict(new)
            fields, was_cut = read_fields(tx, typed)
            fields["after"] = read_after(tx, new.after, ids) if new.after else []
            fields["parent"] = read_parent(tx, new.parent, ids) if new.parent else None
            if fields["parent"]:
                check_parent(tx, None, fields["parent"])
            fields = scheduled(tx, fields, typed=typed)
            check_dates(tx, fields["start"], fields["due"])
        except Refusal as refusal:
            raise Refusal(refusal.code, f"Task #{place}: {refusal}", **refusal.details) from None
        stored[ids[place]] = fields
        if was_cut:
            were_cut.append(ids[place])
    return stored, were_cut


def _place(
    tx: Transaction, target: TaskList, ahead_of: Task | None, stored: Stored
) -> tuple[dict[int, str], Placement]:
    """The positions by id. Subtasks that get none go after their parent's others."""
    if ahead_of and (parent := tx.get(Task, ahead_of.parent)):
        are_siblings = all(fields["parent"] in (None, parent.id) for fields in stored.values())
        if are_siblings and parent.list_id == target.id and not parent.archived:
            for fields in stored.values():
                fields["parent"] = parent.id
            positions = positions_under(tx, parent, ahead_of, stored)
            return dict(zip(stored, positions, strict=True)), Placement(positions, [], [])
        ahead_of = parent
    heads = {task_id: fields for task_id, fields in stored.items() if not fields["parent"]}
    if ahead_of and heads:
        placement = _place_before(tx, target, ahead_of, heads)
    else:
        steps = [(task_id, fields["group"]) for task_id, fields in heads.items()]
        placement = place_in_steps(tx, target, steps)
    return dict(zip(heads, placement.positions, strict=True)), placement


def _place_before(tx: Transaction, target: TaskList, ahead_of: Task, stored: Stored) -> Placement:
    """Inside a step, tasks with no step of their own join it. Others go ahead of that step."""
    if ahead_of.list_id != target.id:
        raise Refusal(Code.BAD_ARGUMENT, f"{ahead_of.public_id} is in another list.")
    position = ahead_of.position
    step = step_at(tx, target.id, position)
    if step and step.start < position:
        if all(fields["group"] in ("", step.name) for fields in stored.values()):
            for fields in stored.values():
                fields["group"] = step.name
        elif step.name:
            position = step.start
    names = {fields["group"] for fields in stored.values()}
    repeated: list[int] = []
    if len(names) > 1:
        tx.placed.update(stored)  # joining their steps could change their order
        repeated = _repeating(tx, target, position, stored)
    return Placement(positions_before(tx, target.id, position, stored), [], repeated)


def _repeating(tx: Transaction, target: TaskList, position: str, stored: Stored) -> list[int]:
    """Those that, at `position`, stand apart from a step of their name that the list has."""
    tasks = [(task_id, fields["group"]) for task_id, fields in stored.items()]
    existing = steps_named(tx, target.id, {name for _, name in tasks if name})
    runs = [(name, [task_id for task_id, _ in run]) for name, run in groupby(tasks, itemgetter(1))]
    if any(step.name == runs[0][0] and step.end == position for step in existing):
        del runs[0]
    if any(step.name == runs[-1][0] and step.start == position for step in existing):
        del runs[-1]
    names = {step.name for step in existing}
    return [task_id for name, task_ids in runs if name in names for task_id in task_ids]
