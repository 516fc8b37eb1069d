"""Decoding a model's call, and noting what its ignored placeholders left in place."""

from typing import Any, TypeVar

from msgspec import Struct, structs

from duebook.book.agenda.edit import EditEvent
from duebook.book.agenda.fields import CLEARABLE
from duebook.book.agenda.lookup import find_key, require_event
from duebook.book.agenda.series import occurrence_at
from duebook.book.agents.checklist_checks import REQUIRED
from duebook.book.agents.checklists import Todo
from duebook.book.agents.write_checklist import WriteChecklist
from duebook.book.core.command import Command, Op, Outcome, quote_subject
from duebook.book.core.decoding import decode
from duebook.book.core.placeholders import Padding, is_empty
from duebook.book.core.transaction import Transaction
from duebook.book.tasks.changes.completion import Complete
from duebook.book.tasks.changes.operations import Edit, Move
from duebook.book.tasks.fields import ALIASES, EMPTY
from duebook.book.tasks.filing.add import AddTasks
from duebook.book.tasks.lists import EditList
from duebook.common.caller import AGENDA_READ, TODO_READ
from duebook.common.errors import Code, Refusal
from duebook.common.text import quote

C = TypeVar("C", bound=Command[Any])
Change = Edit | Move | EditList | EditEvent

KEPT = "kept"
"""The key, in an outcome's details, of its `Kept`."""
ALARM = "alarm_minutes_before"


class Kept(Struct):
    """The stored values of one task, list or event that placeholders did not empty."""

    name: str
    fields: list[str]


def decode_tool_call(kind: type[C], arguments: Any) -> tuple[C, set[str]]:
    """The command, and the arguments outside its operations that may have been meant after all."""
    doubtful: set[str] = set()

    def note(decoded: Struct, padding: Padding) -> Struct:
        if not isinstance(decoded, Op):
            doubtful.update(padding.doubtful)
        if isinstance(decoded, WriteChecklist):
            return _checklist_write(decoded, padding)
        if isinstance(decoded, AddTasks) and decoded.create_list:
            return _with_required_name(decoded, padding)
        if isinstance(decoded, Complete) and padding.doubtful:
            return PaddedComplete(**structs.asdict(decoded))
        if isinstance(decoded, Change) and _needs_stored_values(decoded, padding):
            return PaddedOp(decoded, padding)
        return decoded

    return decode(kind, arguments, note), doubtful


def _with_required_name(command: AddTasks, padding: Padding) -> AddTasks:
    """A list that is to be created needs a name, so a blank one is no placeholder."""
    name = padding.ignored.get("list_name")
    if isinstance(name, str) and not name.strip():
        return structs.replace(command, list_name=name)
    return command


def _checklist_write(command: WriteChecklist, padding: Padding) -> WriteChecklist:
    if padding.ignored.get("todos") is not None:
        return structs.replace(command, todos=[], merge=True)
    if command.merge and command.todos:
        return structs.replace(command, todos=list(map(_changed_fields, command.todos)))
    return command


def _changed_fields(todo: Todo) -> Todo:
    """Keys of the agent's own are data, so their empty values stay."""
    optional = set(REQUIRED) - {"id"}
    return {key: value for key, value in todo.items() if key not in optional or not is_empty(value)}


def _needs_stored_values(op: Change, padding: Padding) -> bool:
    return bool(padding.ignored) or (isinstance(op, EditList) and op.name == "")


class PaddedComplete(Complete, tag="complete"):
    """A completion whose `done: false` was taken for padding. It may as well be a retry."""

    def apply(self, tx: Transaction) -> Outcome:
        try:
            return super().apply(tx)
        except Refusal as refusal:
            if refusal.code == Code.NO_CHANGE and tx.caller.may(TODO_READ):
                refusal.details[KEPT] = Kept(refusal.details["id"], ["done"])
            raise


class Target(Struct):
    id: str
    name: str
    """As a later edit must name it to reach the same values."""
    title: str
    filled: list[str]
    """The fields that have a value, of those that can be emptied."""
    may_read: bool


class PaddedOp(Op):
    """Stands in a batch for a change from which placeholders were taken out."""

    change: Change
    padding: Padding

    @property
    def op(self) -> str:
        return self.change.op

    def compares_stored_values(self) -> bool:
        return self.change.compares_stored_values()

    def apply(self, tx: Transaction) -> Outcome:
        target = _target(tx, self.change)
        cleared = [ALIASES.get(name, name) for name in getattr(self.change, "clear", [])]
        kept = [name for name in target.filled if name in self.padding.ignored]
        kept = [name for name in kept if name not in cleared]
        is_told = kept and target.may_read
        try:
            outcome = self._as_meant(tx, target).apply(tx)
        except Refusal as refusal:
            if is_told and refusal.code == Code.NO_CHANGE:
                refusal.details[KEPT] = Kept(target.name, kept)
            raise
        if is_told:
            outcome.details = outcome.details | {KEPT: Kept(self._name(target, outcome), kept)}
        return outcome

    def _name(self, target: Target, outcome: Outcome) -> str:
        """The change may have renamed a list, or split off a series with an id of its own."""
        if isinstance(self.change, EditList):
            return quote(outcome.subject)
        return outcome.id if outcome.id and outcome.id != target.id else target.name

    def _as_meant(self, tx: Transaction, target: Target) -> Op:
        change, padding = self.change, self.padding
        left_nothing = padding.left_nothing
        if isinstance(change, EditList) and change.name == "":
            left_nothing = not tx.visible.require_list(change.list_name).builtin
        if left_nothing:
            message = f"{target.id} {quote_subject(target.title)} was given only empty values."
            if ALARM in padding.doubtful:
                message += f" For a reminder at the time itself, send {ALARM}: 0 alone."
            raise Refusal(Code.NO_CHANGE, message, id=target.id, subject=target.title)
        # Beside a new time, 0 is a reminder at that time, unless it would replace another.
        if ALARM in padding.doubtful and not padding.is_plain and ALARM not in target.filled:
            return structs.replace(change, **{ALARM: 0})
        return change


def _target(tx: Transaction, change: Change) -> Target:
    if isinstance(change, EditEvent):
        return _event_target(tx, change)
    may_read = tx.caller.may(TODO_READ)
    if isinstance(change, EditList):
        found = tx.visible.require_list(change.list_name)
        has = {
            "name": found.builtin and found.name,
            "steps_in_order": found.steps_in_order,
            "review": found.review,
        }
        filled = [name for name in has if has[name]]
        label = tx.visible.label(found)
        return Target(found.public_id, quote(label), label, filled, may_read)
    task = tx.visible.require_task(change.task)
    filled = [name for name in EMPTY if getattr(task, name) != EMPTY[name]]
    return Target(task.public_id, task.public_id, task.text, filled, may_read)


def _event_target(tx: Transaction, change: EditEvent) -> Target:
    event = require_event(tx, change.event_id)
    key = find_key(tx, event, change.occurrence) if change.occurrence else None
    shown = occurrence_at(event, key, tx.zone)
    filled = [name for name in CLEARABLE if getattr(shown, name) not in (None, "")]
    if shown.all_day and not change.start:  # a start with a time ends "all day" by itself
        filled.append("all_day")
    name = event.public_id
    if key and not change.whole_series:
        name += f" with occurrence {quote(change.occurrence, 40)}"
        if change.following:
            name += " and following"
        elif "recurrence" in filled:  # only a series has one
            filled.remove("recurrence")
    return Target(event.public_id, name, shown.title, filled, tx.caller.may(AGENDA_READ))
