"""Filing a plan: new tasks, in order, all or nothing."""

import os
import re
from typing import ClassVar

from msgspec import Struct, field, structs

from duebook.book.core.command import Result, Write, check_size, needs
from duebook.book.core.records import Task
from duebook.book.core.transaction import Transaction
from duebook.book.tasks import dependencies
from duebook.book.tasks.fields import Priority, read_fields
from duebook.book.tasks.lists import target_list
from duebook.book.tasks.ordering import positions
from duebook.common.caller import TODO_WRITE
from duebook.common.errors import Code, Refusal
from duebook.common.text import one_line, quote


def new_uid() -> str:
    return os.urandom(16).hex()


class NewTask(Struct):
    shorthand: ClassVar[str] = "text"
    aliases: ClassVar[dict[str, str]] = {"dueAt": "due"}

    text: str
    group: str | None = None
    description: str | None = None
    priority: Priority | None = None
    tags: list[str] = []
    due: str | None = None
    after: list[str] = []
    """Task ids, or places in the same call such as `#2`."""
    alarm_minutes_before: int | None = None
    color: str | None = None
    pinned: bool = False


class Filed(Result):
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


class AddTasks(Write[Filed]):
    access = needs(TODO_WRITE)
    example = '{"tasks": [{"text": "Cut the CSS tokens", "group": "Build"}], "list": "Sprint 12"}'

    tasks: list[NewTask]
    list_name: str | None = field(name="list", default=None)
    create_list: bool = False
    color: str | None = None
    steps_in_order: bool | None = None
    before: str | None = None
    """A task of that list to put them ahead of, instead of at the end."""
    request_id: str | None = None

    def retry_id(self) -> str | None:
        return self.request_id

    def apply(self, tx: Transaction) -> Filed:
        check_size(self.tasks, "tasks")
        given = {place: task for place, task in enumerate(self.tasks, 1) if one_line(task.text)}
        if not given:
            raise Refusal(
                Code.EMPTY_PLAN,
                "Nothing to file: every task was blank after trimming. Give some text.",
            )
        target, created = target_list(tx, self.list_name, self.create_list, self.color)
        ahead_of = tx.visible.require_task(self.before) if self.before else None
        if ahead_of and ahead_of.list_id != target.id:
            raise Refusal(Code.BAD_ARGUMENT, f"{ahead_of.public_id} is in another list.")
        ids = {place: tx.new_id(Task) for place in given}
        keys = positions(tx, target.id, ahead_of and ahead_of.position, list(ids.values()))
        tasks: list[Task] = []
        was_cut: list[str] = []
        for (place, new), key in zip(given.items(), keys, strict=True):
            try:
                fields, too_long = read_fields(tx, structs.asdict(new))
                fields["after"] = read_after(tx, new.after, ids)
            except Refusal as refusal:
                raise Refusal(refusal.code, f"Task #{place}: {refusal}") from None
            tasks.append(Task(ids[place], new_uid(), target.id, key, created_at=tx.now, **fields))
            if too_long:
                was_cut.append(tasks[-1].public_id)
        if self.steps_in_order is not None:
            if self.steps_in_order and not target.steps_in_order:
                dependencies.check_steps(tx, target)
            tx.update("edited", target, steps_in_order=self.steps_in_order)
        tx.insert("filed", tasks)
        # Tasks added at the end that only look backwards cannot close a loop.
        if any(ahead_of or other >= task.id for task in tasks for other in task.after):
            dependencies.check_tasks(tx, tasks)
        return Filed(
            ids=[task.public_id for task in tasks],
            list_name=tx.visible.address(target),
            list_key=target.public_id,
            list_project=tx.visible.project_name(target.project_id),
            created=created,
            blank=len(self.tasks) - len(given),
            cut=was_cut,
            list_builtin=target.builtin,
        )


def read_after(tx: Transaction, given: list[str], places: dict[int, int]) -> list[int]:
    """The ids that `after` names. `places` has the id of each task in the same call."""
    check_size(given, "tasks to wait for")
    ids: list[int] = []
    for name in given:
        place = re.fullmatch(r"\s*#([0-9]{1,9})\s*", name)
        if name.strip().isdecimal() and len(places) > 1:
            raise Refusal(
                Code.BAD_ARGUMENT,
                f'after {quote(name)} reads two ways. Write "#{name}" for that task of this call, '
                f'or "t{name}" for the stored one.',
            )
        if not place:
            ids.append(tx.visible.require_task(name).id)
        elif int(place[1]) in places:
            ids.append(places[int(place[1])])
        else:
            raise Refusal(
                Code.TASK_NOT_FOUND,
                f'{quote(name)} is no task of this call. "#1" is the first task being filed; '
                'for a stored task give its id, such as "t12".',
            )
    return list(dict.fromkeys(ids))
