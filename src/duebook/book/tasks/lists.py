"""Creating, changing and removing lists."""

import re
from typing import Any

from msgspec import Struct, field

from duebook.book.core.command import Batch, Command, Op, Outcome, Result, Write, apply_each
from duebook.book.core.list_names import BUILTIN, PALETTE, answers_to, read_color
from duebook.book.core.records import Task, TaskList
from duebook.book.core.transaction import Work
from duebook.book.tasks import dependencies
from duebook.book.tasks.ordering import move_all
from duebook.common.errors import Refusal
from duebook.common.text import name_key, one_line, plural, quote

NAME_LIMIT = 120


class ShownList(Struct):
    key: str
    """Names this list for any caller, whatever it is renamed to."""
    name: str
    address: str
    project: str | None
    color: str
    builtin: str | None
    steps_in_order: bool
    open: int
    done: int
    archived: int
    finished: bool
    worth_naming: bool


def show_lists(work: Work) -> list[ShownList]:
    view = work.view
    return [
        ShownList(
            key=each.public_id,
            name=view.label(each),
            address=view.address(each),
            project=view.project_name(each.project_id),
            color=each.color,
            builtin=each.builtin,
            steps_in_order=each.steps_in_order,
            open=each.open_count,
            done=each.done_count,
            archived=each.archived_count,
            finished=view.is_finished(each),
            worth_naming=view.is_worth_naming(each),
        )
        for each in view.lists.values()
    ]


def check_name(work: Work, name: str, owner: int | None, itself: TaskList | None = None) -> None:
    if not name:
        raise Refusal("NAME_EMPTY", "A list needs a name.")
    if len(name) > NAME_LIMIT:
        raise Refusal("TOO_LONG", f"A list's name has at most {NAME_LIMIT} characters.")
    if re.fullmatch(rf"{TaskList.prefix}\d+", name):
        raise Refusal("NAME_TAKEN", f"{quote(name)} has the form of a list's key. Pick another.")
    key = name_key(name)
    rivals = [answers_to("", each) for each in BUILTIN if not itself or each != itself.builtin]
    rivals += [
        answers_to(each.name, each.builtin)
        for each in work.find(TaskList, "coalesce(project_id, 0) = ?", owner or 0)
        if not itself or each.id != itself.id
    ]
    if any(key in names for names in rivals):
        raise Refusal(
            "NAME_TAKEN", f"A list is already called {quote(name)}. Pick another name.", name=name
        )


def create_list(work: Work, name: str, color: str | None, steps_in_order: bool = False) -> TaskList:
    owner, name = work.view.split_owner(one_line(name))
    check_name(work, name, owner)
    siblings = sum(each.project_id == owner for each in work.view.lists.values())
    color = read_color(color) if color else PALETTE[siblings % len(PALETTE)]
    created = TaskList(
        work.new_id(TaskList), owner, name, color, None, steps_in_order, touched_at=work.now
    )
    work.insert("created", [created])
    return created


def target_list(
    work: Work, name: str | None, create: bool, color: str | None = None
) -> tuple[TaskList, bool]:
    """The list that new tasks go to, and whether it was created for them."""
    view = work.view
    color = color and read_color(color)
    if name is None or not one_line(name):
        if create and name is not None:
            raise Refusal(
                "LIST_NAME_EMPTY",
                "The list name was empty. Name an existing list, or give the new one a name.",
            )
        return view.default_list(view.project_id), False
    if create and not view.find_list(name):
        return create_list(work, name, color), True
    advice = "Pick one of them, or call again with create_list: true to make a new one."
    return view.require_list(name, advice), False


def _outcome(work: Work, verb: str, task_list: TaskList) -> Outcome:
    name = work.view.label(task_list)
    return Outcome(message=f"{verb} the list {{}}", id=task_list.public_id, subject=name)


class CreateList(Op, tag="list.create"):
    name: str
    color: str | None = None
    steps_in_order: bool = False

    def apply(self, work: Work) -> Outcome:
        return _outcome(
            work, "created", create_list(work, self.name, self.color, self.steps_in_order)
        )


class EditList(Op, tag="list.edit"):
    list_name: str = field(name="list")
    name: str | None = None
    color: str | None = None
    steps_in_order: bool | None = None

    def apply(self, work: Work) -> Outcome:
        found = work.view.require_list(self.list_name)
        fields: dict[str, Any] = {}
        if self.name is not None:
            fields["name"] = one_line(self.name)
            if fields["name"] or not found.builtin:  # no name gives a built-in its own again
                check_name(work, fields["name"], found.project_id, found)
        if self.color is not None:
            fields["color"] = read_color(self.color)
        if self.steps_in_order is not None:
            fields["steps_in_order"] = self.steps_in_order
            if self.steps_in_order and not found.steps_in_order:
                dependencies.check_steps(work, found)
        edited = work.update("edited", found, **fields)
        if edited is found:
            raise Refusal(
                "NO_CHANGE", "The list {} is already that way.", subject=work.view.label(found)
            )
        return _outcome(work, "edited", edited)


class RemoveList(Op, tag="list.remove"):
    list_name: str = field(name="list")

    def apply(self, work: Work) -> Outcome:
        found = work.view.require_list(self.list_name)
        name = work.view.label(found)
        if found.builtin:
            raise Refusal(
                "LIST_IS_BUILTIN", "{} is built in: it can be renamed, not removed.", subject=name
            )
        if count := found.open_count + found.done_count:
            raise Refusal(
                "LIST_NOT_EMPTY",
                f"The list {{}} still holds {plural(count, 'task')} ({found.done_count:,} done) "
                "and was not removed. Move or remove them first.",
                subject=name,
                count=count,
            )
        # Its archive stays within reach of `restore`.
        archived = work.find(Task, "list_id = ? ORDER BY position", found.id)
        move_all(work, archived, work.view.default_list(found.project_id))
        work.delete("removed", [found])
        return _outcome(work, "removed", found)


class ListsChanged(Batch):
    lists: list[str]


class ChangeLists(Write[ListsChanged]):
    example = '{"ops": [{"op": "list.edit", "list": "Sprint 12", "name": "Sprint 13"}]}'

    ops: list[CreateList | EditList | RemoveList]

    def apply(self, work: Work) -> ListsChanged:
        return ListsChanged(apply_each(work, self.ops), work.view.list_names())


class Lists(Result):
    lists: list[ShownList]


class ShowLists(Command[Lists]):
    def apply(self, work: Work) -> Lists:
        return Lists(show_lists(work))
