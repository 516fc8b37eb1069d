"""The operations on one task. Each has its own outcome in a batch."""

from typing import TYPE_CHECKING, Any, ClassVar

from msgspec import UNSET, UnsetType, defstruct, field, json, structs

from duebook.book.core.command import Op, Outcome, quote_subject
from duebook.book.core.inherited import parents_among
from duebook.book.core.positions import END
from duebook.book.core.records import Note, Task, TaskList
from duebook.book.core.steps import position_after, positions_before, steps_named
from duebook.book.core.transaction import Transaction, net_changes
from duebook.book.tasks.changes import subtasks
from duebook.book.tasks.changes.erase import (
    erase,
    only_in_history,
    repeats_with_its_text,
    words_that_remain,
)
from duebook.book.tasks.changes.links import read_after, read_parent
from duebook.book.tasks.fields import (
    ALIASES,
    EMPTY,
    FIELDS,
    TaskFields,
    check_dates,
    describe_edit,
    due_on_same_day,
    read_fields,
    step_name,
)
from duebook.book.tasks.info import describe_tasks
from duebook.book.tasks.ordering import end_of
from duebook.book.tasks.recurring.repeats import scheduled
from duebook.book.tasks.work import claims
from duebook.book.tasks.work.claims import refusal
from duebook.common.errors import Code, Refusal
from duebook.common.folders import without_folders
from duebook.common.text import join_limited, paragraphs, plural, quote

WAS_CUT = "; the text was too long, and is whole in the description"


class TaskOp(Op):
    task: str

    def apply(self, tx: Transaction) -> Outcome:
        task = tx.visible.require_task(self.task)
        written, saves = tx.change_count, len(tx.saved)
        verb, detail = self.change(tx, task)
        if tx.change_count == written:
            raise no_change(task)
        changes = net_changes(tx.saved[saves:], Task)
        changed = next((new for old, new in changes if old and old.id == task.id), task)
        detail = "; ".join([detail, *subtasks.settle_families(tx, [(task, changed)])])
        return task_outcome(verb, changed or task, detail)

    def change(self, tx: Transaction, task: Task) -> tuple[str, str]:
        """Make the change, and give the words that go before and after the task's name."""
        raise NotImplementedError


def no_change(task: Task) -> Refusal:
    return refusal(Code.NO_CHANGE, task, "is already in that state.")


def task_outcome(verb: str, task: Task, detail: str) -> Outcome:
    message = f"{verb} {task.public_id} {quote_subject(task.text)}{detail}"
    return Outcome(message=message, id=task.public_id, subject=task.text)


class GuardedOp(TaskOp, kw_only=True):
    was: dict[str, Any] = {}
    """Fields as the caller last read them. If one has changed since, the operation is refused."""

    def compares_stored_values(self) -> bool:
        return bool(self.was)

    def check_unchanged(self, tx: Transaction, task: Task) -> None:
        if self.was and (conflicts := changed_since_read(tx, [task], {task.id: self.was})):
            raise conflicts[task.id]


def changed_since_read(
    tx: Transaction, tasks: list[Task], was: dict[int, dict[str, Any]]
) -> dict[int, Refusal]:
    """By id, the refusal for each task that is no longer as the caller read it."""
    conflicts: dict[int, Refusal] = {}
    for task, info in zip(tasks, describe_tasks(tx, tasks, full=False), strict=True):
        now, seen = json.decode(json.encode([info, was[task.id]]))
        if name := next((name for name in seen if name in now and now[name] != seen[name]), None):
            message = f"has had its {name} changed by someone else."
            conflicts[task.id] = refusal(Code.CONFLICT, task, message, field=name)
    return conflicts


if TYPE_CHECKING:  # the type checker cannot follow generated fields
    WithEveryField = GuardedOp
else:
    WithEveryField = defstruct(
        "WithEveryField",
        [(each.name, each.type | UnsetType | None, UNSET) for each in structs.fields(TaskFields)],
        bases=(GuardedOp,),
    )


class Edit(WithEveryField, tag="edit"):
    """A field that is left out stays as it is, and None clears one."""

    aliases: ClassVar[dict[str, str]] = ALIASES

    clear: list[str] = []

    def change(self, tx: Transaction, task: Task) -> tuple[str, str]:
        given = self._given(task)
        self.check_unchanged(tx, task)
        fields, was_cut = read_fields(tx, given, task.description)
        if fields.get("text") == "":
            raise refusal(Code.TEXT_EMPTY, task, "cannot be left with no text.")
        if fields.get("due") and task.due:
            fields["due"] = due_on_same_day(tx, given["due"], task.due)
        if "after" in fields:
            fields["after"] = read_after(tx, fields["after"], {}, task.after)
        if fields.get("parent"):
            fields["parent"] = read_parent(tx, fields["parent"], {})
            subtasks.check_parent(tx, task, fields["parent"])
        fields = scheduled(tx, fields, task, given)
        if "start" in fields or "due" in fields:
            check_dates(tx, fields.get("start", task.start), fields.get("due", task.due))
        changes = describe_edit(task, tx.update("edited", task, **fields), FIELDS)
        return "edited", f": {changes}{WAS_CUT if was_cut else ''}"

    def _given(self, task: Task) -> dict[str, Any]:
        values = {name: getattr(self, name) for name in FIELDS}
        given = {name: value for name, value in values.items() if value is not UNSET}
        for name in (ALIASES.get(each, each) for each in self.clear):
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


class Move(TaskOp, tag="move"):
    list_name: str | None = field(name="list", default=None)
    before: str | None = None
    group: str | UnsetType | None = UNSET
    parent: str | UnsetType | None = UNSET
    """None takes a subtask out of its family."""

    def change(self, tx: Transaction, task: Task) -> tuple[str, str]:
        if not (self.list_name or self.before) and self.group is UNSET and self.parent is UNSET:
            raise refusal(
                Code.BAD_ARGUMENT, task, "needs somewhere to go: give list, before or group."
            )
        ahead_of = tx.visible.require_task(self.before) if self.before else None
        target = self._target(tx, task, ahead_of)
        if parent := tx.get(Task, self._parent_id(tx, task, ahead_of)):
            return "moved", subtasks.move_under(tx, task, parent, ahead_of)
        if not (self.list_name or self.before) and self.group is UNSET:
            tx.update("moved", task, parent=None)
            return "moved", ""
        if ahead_of and ahead_of.parent:
            ahead_of = tx.get(Task, ahead_of.parent)
        return "moved", self._move_to(tx, task, target, ahead_of)

    def _parent_id(self, tx: Transaction, task: Task, ahead_of: Task | None) -> int | None:
        """The one that is named, else that of the subtask which it is put before, else its own."""
        if self.parent is not UNSET:
            return read_parent(tx, self.parent, {}) if self.parent else None
        beside = ahead_of or task
        if not beside.parent or beside.archived:
            return None
        in_its_step = self.group is UNSET or step_name(self.group or "") == beside.group
        in_its_list = self._target(tx, task, ahead_of).id == beside.list_id
        may_join = in_its_step and in_its_list and not parents_among(tx.db, [task.id])
        return beside.parent if may_join else None

    def _move_to(self, tx: Transaction, task: Task, target: TaskList, ahead_of: Task | None) -> str:
        # Put down inside another step, a task joins it rather than cutting it in two.
        group = (ahead_of or task).group if self.group is UNSET else self.group
        fields, was_cut = read_fields(tx, {"group": group}, task.description)
        before = ahead_of.position if ahead_of else self._spot(tx, task, target, fields["group"])
        if not _is_just_before(tx, task, target, before):
            (fields["position"],) = positions_before(tx, target.id, before, [task.id])
        tx.update("moved", task, list_id=target.id, parent=None, **fields)
        place = [f" to {quote(tx.visible.address(target))}"]
        if fields["group"] not in ("", task.group):
            place.append(f"step {quote(fields['group'])}")
        elif task.group and not fields["group"]:
            place.append("in no step")
        if ahead_of:
            place.append(f"before {ahead_of.public_id}")
        return ", ".join(place) + (WAS_CUT if was_cut else "")

    def _target(self, tx: Transaction, task: Task, ahead_of: Task | None) -> TaskList:
        visible = tx.visible
        if not self.list_name:
            return visible.lists[(ahead_of or task).list_id]
        target = visible.require_list(self.list_name)
        if ahead_of and ahead_of.list_id != target.id:
            address = quote(visible.address(target))
            raise refusal(Code.BAD_ARGUMENT, ahead_of, f"is not in {address}.")
        return target

    def _spot(self, tx: Transaction, task: Task, target: TaskList, name: str) -> str:
        """The end of the step that was asked for, or of its own step, or else of the list."""
        if self.group is UNSET and not task.group:
            return END
        steps = steps_named(tx, target.id, [name])
        return end_of(tx, target, steps[-1]) if steps else END


def _is_just_before(tx: Transaction, task: Task, target: TaskList, position: str) -> bool:
    if task.list_id != target.id or task.parent:
        return False
    return position in (task.position, position_after(tx, target.id, task.position))


class Remove(TaskOp, tag="remove"):
    permanent: bool = False
    text: str | None = None
    """Why. The archive shows it."""

    def apply(self, tx: Transaction) -> Outcome:
        if self.permanent and (task := only_in_history(tx, self.task)):
            erase(tx, task)
            detail = f" permanently from the history{words_that_remain(tx, task)}"
            return task_outcome("deleted", task, detail)
        return super().apply(tx)

    def change(self, tx: Transaction, task: Task) -> tuple[str, str]:
        if task.holder:
            claims.check_may_take(tx, task)
        subtasks.check_may_take_subtasks(tx, task)
        if not self.permanent:
            reason = paragraphs(self.text or "", "reason") or task.archive_reason
            unclaimed = claims.unclaimed(tx, task)
            tx.update("archived", task, archived=True, archive_reason=reason, **unclaimed)
            return "archived", ": it can be restored"
        detail = " permanently: it is not in the archive"
        erased_before, repeats = len(tx.erased), repeats_with_its_text(tx, task)
        if renamed := erase(tx, task):
            detail += f", and the step that was named after it is now {quote(renamed)}"
        if count := len(tx.erased) - erased_before - 1:
            detail += f"; its {plural(count, 'subtask')} went with it"
        if repeats:
            ids = join_limited([each.public_id for each in repeats], 10)
            detail += f"; its words are still in its repeats: {ids}"
        return "deleted", detail + words_that_remain(tx, task)


class Restore(TaskOp, tag="restore"):
    def change(self, tx: Transaction, task: Task) -> tuple[str, str]:
        tx.update("restored", task, archived=False, archived_with_parent=False, archive_reason="")
        return "restored", f" to {quote(tx.visible.address(tx.visible.lists[task.list_id]))}"


def as_shared(tx: Transaction, text: str) -> str:
    """An agent of `duebook work` names files by full paths, which teammates should not get."""
    return without_folders(text) if tx.caller.task else text


def new_note(tx: Transaction, task: Task, text: str, kind: str = "") -> Note:
    return Note(tx.new_id(Note), task.id, tx.author, tx.now, as_shared(tx, text), kind)


class AddNote(TaskOp, tag="note"):
    text: str

    def change(self, tx: Transaction, task: Task) -> tuple[str, str]:
        if not (text := paragraphs(self.text, "note")):
            raise refusal(Code.TEXT_EMPTY, task, "was given a blank note.")
        tx.insert("added", [new_note(tx, task, text)])
        return "noted on", ""


class Claim(TaskOp, tag="claim"):
    def change(self, tx: Transaction, task: Task) -> tuple[str, str]:
        claims.claim(tx, task)
        detail = f"; work began on the branch {task.branch}" if task.branch else ""
        replies = "task_id = ? AND kind IN ('answer', 'rejection') ORDER BY id DESC"
        if task.returned and (reply := tx.first(Note, replies, task.id)):
            detail += f"; the person's {reply.kind}: {quote(reply.text, 300)}"
        return "claimed", detail


class Release(GuardedOp, tag="release"):
    text: str | None = None
    """A note for whoever takes it next."""

    def change(self, tx: Transaction, task: Task) -> tuple[str, str]:
        claims.check_may_take(tx, task)
        self.check_unchanged(tx, task)
        note = paragraphs(self.text or "", "note")
        tx.update("released", task, **claims.unclaimed(tx, task))
        if not note:
            return "released", ""
        tx.insert("added", [new_note(tx, task, note)])
        return "released", ", with your note"
