"""Changing tasks: a batch of operations, each with its own outcome."""

from collections.abc import Sequence
from typing import Any, ClassVar

from msgspec import UNSET, UnsetType, field, json

from duebook.book.core import sessions
from duebook.book.core.command import Batch, Op, Outcome, Write, apply_each, needs, quote_subject
from duebook.book.core.records import Note, Task
from duebook.book.core.transaction import Transaction
from duebook.book.core.visibility import task_number
from duebook.book.history.log import in_sight
from duebook.book.tasks import claims, dependencies
from duebook.book.tasks.add import read_after
from duebook.book.tasks.claims import refusal
from duebook.book.tasks.fields import EMPTY, Priority, read_fields
from duebook.book.tasks.info import TaskInfo, describe_tasks
from duebook.book.tasks.ordering import end_of_step, positions
from duebook.common.caller import TODO_WRITE, author
from duebook.common.errors import Code, Refusal
from duebook.common.text import paragraphs, quote

WAS_CUT = "; the text was too long, and is whole in the description"


class TaskOp(Op):
    task: str

    def apply(self, tx: Transaction) -> Outcome:
        task = tx.visible.require_task(self.task)
        written = tx.change_count
        verb, detail = self.change(tx, task)
        if tx.change_count == written:
            raise refusal(Code.NO_CHANGE, task, "is already in that state.")
        subject = (tx.get(Task, task.id) or task).text
        message = f"{verb} {task.public_id} {quote_subject(subject)}{detail}"
        return Outcome(message=message, id=task.public_id, subject=subject)

    def change(self, tx: Transaction, task: Task) -> tuple[str, str]:
        """Make the change, and give the words that go before and after the task's name."""
        raise NotImplementedError


class Edit(TaskOp, tag="edit"):
    aliases: ClassVar[dict[str, str]] = {"dueAt": "due"}

    text: str | UnsetType | None = UNSET
    description: str | UnsetType | None = UNSET
    group: str | UnsetType | None = UNSET
    priority: Priority | UnsetType | None = UNSET
    tags: list[str] | UnsetType | None = UNSET
    due: str | UnsetType | None = UNSET
    after: list[str] | UnsetType | None = UNSET
    alarm_minutes_before: int | UnsetType | None = UNSET
    color: str | UnsetType | None = UNSET
    pinned: bool | UnsetType | None = UNSET
    clear: list[str] = []
    was: dict[str, Any] = {}
    """Fields as the caller last read them. If one has changed since, the edit is refused."""

    def compares_stored_values(self) -> bool:
        return bool(self.was)

    def change(self, tx: Transaction, task: Task) -> tuple[str, str]:
        given = self._given(task)
        self._check_unchanged(tx, task)
        fields, was_cut = read_fields(tx, given, task.description)
        if fields.get("text") == "":
            raise refusal(Code.TEXT_EMPTY, task, "cannot be left with no text.")
        if "after" in fields:
            fields["after"] = read_after(tx, fields["after"], {})
            if added := [other for other in fields["after"] if other not in task.after]:
                dependencies.check_links(tx, task, added)
        tx.update("edited", task, **fields)
        return "edited", WAS_CUT if was_cut else ""

    def _given(self, task: Task) -> dict[str, Any]:
        values = {name: getattr(self, name) for name in ("text", *EMPTY)}
        given = {name: value for name, value in values.items() if value is not UNSET}
        for name in (self.aliases.get(each, each) for each in self.clear):
            if name not in EMPTY:
                raise Refusal(
                    Code.BAD_ARGUMENT, f"clear takes {', '.join(EMPTY)}, not {quote(name)}."
                )
            if given.get(name):
                raise Refusal(Code.BAD_ARGUMENT, f"{name} is both set and cleared. Do one of them.")
            given[name] = None
        if not given:
            raise refusal(Code.BAD_ARGUMENT, task, "was given no field to change.")
        return given

    def _check_unchanged(self, tx: Transaction, task: Task) -> None:
        if self.was:
            (now,) = describe_tasks(tx, [task], full=False)
            for name, seen in self.was.items():
                if name in ("text", *EMPTY) and getattr(now, name) != seen:
                    raise refusal(
                        Code.CONFLICT, task, f"has had its {name} changed by someone else."
                    )


class Complete(TaskOp, tag="complete"):
    done: bool = True

    def change(self, tx: Transaction, task: Task) -> tuple[str, str]:
        if not self.done:
            tx.update("reopened", task, done=False, done_at=None)
            return "reopened", ""
        claims.check_may_take(tx, task)
        if not task.done:
            unclaimed = claims.unclaimed(tx, task)
            tx.update("completed", task, done=True, done_at=tx.now, **unclaimed)
        return "completed", ""


class Move(TaskOp, tag="move"):
    list_name: str | None = field(name="list", default=None)
    before: str | None = None
    group: str | UnsetType | None = UNSET

    def change(self, tx: Transaction, task: Task) -> tuple[str, str]:
        visible = tx.visible
        if not self.list_name and not self.before and self.group is UNSET:
            raise refusal(
                Code.BAD_ARGUMENT, task, "needs somewhere to go: give list, before or group."
            )
        ahead_of = visible.require_task(self.before) if self.before else None
        target = visible.lists[(ahead_of or task).list_id]
        if self.list_name:
            target = visible.require_list(self.list_name)
        if ahead_of and ahead_of.list_id != target.id:
            raise refusal(
                Code.BAD_ARGUMENT, ahead_of, f"is not in {quote(visible.address(target))}."
            )
        # Set down inside another step, a task joins it rather than cutting it in two.
        group = (ahead_of or task).group if self.group is UNSET else self.group
        fields, was_cut = read_fields(tx, {"group": group}, task.description)
        if ahead_of:
            before = ahead_of.position
        elif self.group is not UNSET or (target.id != task.list_id and task.group):
            before = end_of_step(tx, task, target.id, fields["group"])
        else:
            before = None
        if not self._is_just_before(tx, task, target.id, before):
            (fields["position"],) = positions(tx, target.id, before, [task.id])
        tx.update("moved", task, list_id=target.id, **fields)
        place = f" to {quote(visible.address(target))}"
        place += (
            f", step {quote(fields['group'])}" if fields["group"] != task.group and group else ""
        )
        place += f", before {ahead_of.public_id}" if ahead_of else ""
        return "moved", place + (WAS_CUT if was_cut else "")

    @staticmethod
    def _is_just_before(tx: Transaction, task: Task, list_id: int, before: str | None) -> bool:
        following = "SELECT min(position) FROM tasks WHERE list_id = ? AND position > ?"
        return task.list_id == list_id and before in (
            task.position,
            tx.db.value(following, list_id, task.position),
        )


class Remove(TaskOp, tag="remove"):
    permanent: bool = False

    def apply(self, tx: Transaction) -> Outcome:
        if self.permanent and (task := _only_in_history(tx, self.task)):
            tx.erase(task)
            message = (
                f"deleted {task.public_id} {quote_subject(task.text)} permanently from the history"
            )
            return Outcome(message=message, id=task.public_id, subject=task.text)
        return super().apply(tx)

    def change(self, tx: Transaction, task: Task) -> tuple[str, str]:
        if task.holder:
            claims.check_may_take(tx, task)
        if self.permanent:
            tx.erase(task)
            return "deleted", " permanently: it is not in the archive"
        tx.update("archived", task, archived=True, **claims.unclaimed(tx, task))
        return "archived", ": it can be restored"


def _only_in_history(tx: Transaction, task_id: str) -> Task | None:
    """A task whose filing was undone. Its words are still in the history."""
    number = task_number(task_id)
    if tx.get(Task, number):
        return None
    where, ids = in_sight(tx)
    last = tx.db.value(
        'SELECT "old" FROM changes WHERE task_id = ? AND kind = ? AND "new" IS NULL '
        f"AND {where} ORDER BY revision DESC LIMIT 1",
        *(number, Task.table, *ids),
    )
    return last and json.decode(last, type=Task)


class Restore(TaskOp, tag="restore"):
    def change(self, tx: Transaction, task: Task) -> tuple[str, str]:
        tx.update("restored", task, archived=False)
        return "restored", f" to {quote(tx.visible.address(tx.visible.lists[task.list_id]))}"


def _add_note(tx: Transaction, task: Task, text: str) -> None:
    caller = tx.caller
    name = author(caller.who, caller.client, caller.agent)
    tx.insert("added", [Note(tx.new_id(Note), task.id, name, tx.now, text)])


class AddNote(TaskOp, tag="note"):
    text: str

    def change(self, tx: Transaction, task: Task) -> tuple[str, str]:
        if not (text := paragraphs(self.text, "note")):
            raise refusal(Code.TEXT_EMPTY, task, "was given a blank note.")
        _add_note(tx, task, text)
        lost = tx.caller.agent and sessions.is_own(tx, task.former_holder)
        return "noted on", "; your claim on it was handed on" if lost else ""


class Claim(TaskOp, tag="claim"):
    def change(self, tx: Transaction, task: Task) -> tuple[str, str]:
        claims.claim(tx, task)
        return "claimed", f"; work began on the branch {task.branch}" if task.branch else ""


class Release(TaskOp, tag="release"):
    text: str | None = None
    """Why it cannot be done. This holds the task back until a person has looked."""

    def change(self, tx: Transaction, task: Task) -> tuple[str, str]:
        claims.check_may_take(tx, task)
        reason = paragraphs(self.text or "", "reason")
        tags = read_fields(tx, {"tags": [*task.tags, claims.NEEDS_PERSON]})[0] if reason else {}
        tx.update("released", task, **claims.unclaimed(tx, task), **tags)
        if reason:
            _add_note(tx, task, reason)
        return "released", f" and tagged it {claims.NEEDS_PERSON}" if reason else ""


class TasksChanged(Batch):
    ready: list[TaskInfo]
    """The tasks that this batch stopped holding up."""


class UpdateTasks(Write[TasksChanged]):
    access = needs(TODO_WRITE)
    example = '{"ops": [{"op": "complete", "task": "t12"}]}'

    ops: list[Edit | Complete | Move | Remove | Restore | AddNote | Claim | Release]
    session: str | None = None

    def session_name(self) -> str | None:
        return self.session

    def operations(self) -> Sequence[Op]:
        return self.ops

    def apply(self, tx: Transaction) -> TasksChanged:
        closing = {task_number(op.task) for op in self.ops if isinstance(op, Complete | Remove)}
        were_open = [task for task in tx.among(Task, closing - {None}) if task.is_open]
        steps = dependencies.current_steps(tx, were_open)
        outcomes = apply_each(tx, self.ops)
        still_open = {t.id for t in tx.among(Task, [t.id for t in were_open]) if t.is_open}
        closed = [task for task in were_open if task.id not in still_open]
        ready = dependencies.made_ready(tx, closed, steps) if closed else []
        return TasksChanged(outcomes, describe_tasks(tx, ready, full=False))
