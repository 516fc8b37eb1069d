"""Creating, changing and removing lists."""

import re
from collections.abc import Sequence
from typing import Any

from msgspec import field

from duebook.book.core.command import (
    Batch,
    Command,
    Op,
    Outcome,
    Result,
    Write,
    needs,
    quote_subject,
)
from duebook.book.core.list_names import BUILTIN, PALETTE, answers_to, read_color
from duebook.book.core.records import Task, TaskList
from duebook.book.core.transaction import Transaction
from duebook.book.invariants.batch import apply_each
from duebook.book.invariants.check import refuse_if_holding_tasks
from duebook.book.tasks.fields import describe_edit
from duebook.book.tasks.list_info import ListInfo, describe_lists
from duebook.book.tasks.ordering import move_all
from duebook.common.caller import TODO_READ, TODO_WRITE
from duebook.common.errors import Code, Refusal
from duebook.common.text import name_key, one_line, quote

NAME_LIMIT = 120


def check_form(name: str) -> None:
    if not name:
        raise Refusal(Code.NAME_EMPTY, "A list needs a name.")
    if len(name) > NAME_LIMIT:
        raise Refusal(
            Code.TOO_LONG,
            f"A list's name has at most {NAME_LIMIT} characters.",
            field="name",
            limit=NAME_LIMIT,
        )
    if re.fullmatch(rf"{TaskList.prefix}\d+", name):
        raise Refusal(
            Code.NAME_TAKEN, f"{quote(name)} has the form of a list's key. Pick another.", name=name
        )


def check_name(
    tx: Transaction, name: str, owner: int | None, itself: TaskList | None = None
) -> None:
    check_form(name)
    reserved = (answers_to("", key) for key in BUILTIN if not itself or key != itself.builtin)
    others = {each.id for each in tx.visible.lists_called(name, owner)} - {itself and itself.id}
    if others or any(name_key(name) in names for names in reserved):
        raise Refusal(
            Code.NAME_TAKEN,
            f"A list is already called {quote(name)}. Pick another name.",
            name=name,
        )


def create_list(
    tx: Transaction,
    name: str,
    color: str | None,
    steps_in_order: bool = False,
    review: bool = False,
    uid: str = "",
) -> TaskList:
    owner, name = tx.visible.split_owner(one_line(name))
    check_name(tx, name, owner)
    siblings = tx.visible.lists.count_of(owner)
    color = read_color(color) if color else PALETTE[siblings % len(PALETTE)]
    created = TaskList(
        tx.new_id(TaskList),
        owner,
        name,
        color,
        None,
        steps_in_order,
        touched_at=tx.now,
        review=review,
        uid=uid,
    )
    tx.insert("created", [created])
    return created


def target_list(
    tx: Transaction, name: str | None, create: bool, color: str | None = None
) -> tuple[TaskList, bool]:
    """The list that new tasks go to, and whether it was created for them."""
    visible = tx.visible
    color = color and read_color(color)
    if name is None or not one_line(name):
        if create and name is not None:
            raise Refusal(
                Code.LIST_NAME_EMPTY,
                "The list name was empty. Name an existing list, or give the new one a name.",
            )
        return visible.default_list(visible.project_id), False
    if create and not visible.find_list(name):
        return create_list(tx, name, color), True
    advice = "Pick one of them, or call again with create_list: true to make a new one."
    return visible.require_list(name, advice), False


def _outcome(tx: Transaction, verb: str, task_list: TaskList) -> Outcome:
    name = tx.visible.label(task_list)
    return Outcome(
        message=f"{verb} the list {quote_subject(name)}", id=task_list.public_id, subject=name
    )


class CreateList(Op, tag="list.create"):
    name: str
    color: str | None = None
    steps_in_order: bool = False
    review: bool = False

    def apply(self, tx: Transaction) -> Outcome:
        created = create_list(tx, self.name, self.color, self.steps_in_order, self.review)
        return _outcome(tx, "created", created)


class EditList(Op, tag="list.edit"):
    list_name: str = field(name="list")
    name: str | None = None
    color: str | None = None
    steps_in_order: bool | None = None
    review: bool | None = None

    def apply(self, tx: Transaction) -> Outcome:
        found = tx.visible.require_list(self.list_name)
        fields: dict[str, Any] = {}
        if self.name is not None:
            fields["name"] = one_line(self.name)
            if fields["name"] or not found.builtin:  # an empty name resets a built-in list's
                check_name(tx, fields["name"], found.project_id, found)
        if self.color is not None:
            fields["color"] = read_color(self.color)
        if self.steps_in_order is not None:
            fields["steps_in_order"] = self.steps_in_order
        if self.review is not None:
            fields["review"] = self.review
        edited = tx.update("edited", found, **fields)
        if edited is found:
            name = tx.visible.label(found)
            raise Refusal(
                Code.NO_CHANGE, f"The list {quote_subject(name)} is already that way.", subject=name
            )
        outcome = _outcome(tx, "edited", edited)
        if tx.caller.may(TODO_READ):
            outcome.message += f": {describe_edit(found, edited, fields)}"
        return outcome


class RemoveList(Op, tag="list.remove"):
    list_name: str = field(name="list")

    def apply(self, tx: Transaction) -> Outcome:
        found = tx.visible.require_list(self.list_name)
        name = tx.visible.label(found)
        if found.builtin:
            raise Refusal(
                Code.LIST_IS_BUILTIN,
                f"{quote_subject(name)} is built in: it can be renamed, not removed.",
                subject=name,
            )
        refuse_if_holding_tasks(tx, found)  # before its archive is moved
        # Its archived tasks go to the default list, where they can still be restored.
        archived = tx.find(Task, "list_id = ? ORDER BY position", found.id)
        move_all(tx, archived, tx.visible.default_list(found.project_id))
        tx.delete("removed", [found])
        return _outcome(tx, "removed", found)


class ListsChanged(Batch):
    lists: list[str]


class UpdateLists(Write[ListsChanged]):
    access = needs(TODO_WRITE)
    example = '{"ops": [{"op": "list.edit", "list": "Sprint 12", "name": "Sprint 13"}]}'

    ops: list[CreateList | EditList | RemoveList]

    def operations(self) -> Sequence[Op]:
        return self.ops

    def apply(self, tx: Transaction) -> ListsChanged:
        return ListsChanged(apply_each(tx, self.ops), tx.visible.list_names())


class Lists(Result):
    lists: list[ListInfo]


class GetLists(Command[Lists]):
    access = needs(TODO_READ)

    def apply(self, tx: Transaction) -> Lists:
        return Lists(describe_lists(tx))
