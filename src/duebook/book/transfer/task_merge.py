"""Merging one entry of an import with the task that it stands for."""

from collections.abc import Container
from typing import Any

from msgspec import Struct, field, structs

from duebook.book.core.records import Note, Task
from duebook.book.core.transaction import Transaction
from duebook.book.merge.exchange import Exchange
from duebook.book.merge.past import NO_MARKS, PLACE, Version
from duebook.book.merge.three_way import Merged, Values, merge, put
from duebook.book.tasks.fields import read_fields
from duebook.book.tasks.info import with_options
from duebook.book.tasks.recurring.repeats import TIMING
from duebook.book.tasks.work import claims
from duebook.book.transfer.drafts import dates_fit
from duebook.book.transfer.identities import Found
from duebook.book.transfer.imported_task import ImportedTask
from duebook.book.transfer.own_lines import with_losses
from duebook.book.transfer.portable_evidence import with_their_spans
from duebook.book.transfer.task_values import (
    COLUMNS,
    SETS,
    in_words,
    named_fields,
    own_position,
    task_values,
)
from duebook.common.errors import Refusal

WHERE = ("parent", "list", "group")
"""These decide together where a task is, so a conflict in one holds the others back."""
WHEN = (*TIMING, "series")
WITH_DONE = ("done_at", "done_by")


class Incoming(Struct, gc=False):
    """An entry on its way into the book."""

    entry: ImportedTask
    found: Found
    notes: tuple[Note, ...]
    remarks: tuple[tuple[str, str], ...]
    wanted: Task
    """As the source has it."""
    task: Task
    """As it is to be."""


class Merging(Incoming, kw_only=True):
    """An entry whose task is in the book already."""

    old: Task
    exchange: Exchange[Task]
    theirs: Version
    item: Values
    """For its link."""
    is_line: bool
    merged: Merged = field(default_factory=lambda: Merged({}))

    @property
    def needs_past(self) -> bool:
        return self.exchange.needs_past(self.found.link, self.theirs)

    @property
    def is_own_export(self) -> bool:
        """Whether it is a task of this book, as a plainer format than JSON holds it."""
        return self.entry.uid == self.old.uid and not self.exchange.is_book

    @property
    def has_order(self) -> bool:
        """What is found by its uid comes from a tracker, whose order is only a sorting."""
        return self.exchange.is_book or not self.found.has_uid

    def is_held(self) -> bool:
        """Whether its place in the order is this book's to decide, as after a move here."""
        link = self.found.link
        if not self.has_order:
            return True
        if link and not self.exchange.is_book:
            return link.item.get(PLACE) != own_position(self.old)
        return not self._own_moves() <= self.theirs.marks.get(PLACE, NO_MARKS)

    def was_moved_there(self) -> bool:
        """Only another book says so. In a file, a move shows only in the order."""
        theirs = self.theirs.marks.get(PLACE)
        return bool(theirs and self.needs_past and self._own_moves() < theirs)

    def _own_moves(self) -> frozenset[str]:
        return self.exchange.pasts.of(self.old).marks.get(PLACE, NO_MARKS)

    def merge(self, tx: Transaction, present: Container[int], has_new_parent: bool) -> None:
        """`present` has the tasks of the source. A link to any other is not its to remove."""
        ours, theirs = task_values(self.old), self.theirs.values
        base = self.exchange.base_of(self.old, self.found.link, self.theirs)
        if self.needs_past:
            base = within(base, present)
            if not self.exchange.is_book:
                _adopt(base, theirs, place=ours if has_new_parent else theirs)
        if self.is_line:
            had = self.exchange.pasts.of(self.old).values if self.needs_past else [ours]
            base = with_losses(tx, base, theirs, had)
        as_filed = self._still_as_filed(ours)
        changed_there = [name for name in as_filed if theirs.get(name) != base.get(name)]
        if changed_there:
            base = base | {name: ours.get(name) for name in changed_there if name not in SETS}
        self.merged = merged = merge(base, ours, theirs, SETS)
        if not self.exchange.is_book:
            _keep_in_review(merged)
            _keep_series(merged, ours)
        if merged.taken:
            keep_consistent(tx, merged, ours)
            self._apply(tx)
        if as_filed := [name for name in as_filed if name in merged.kept]:
            merged.kept = [name for name in merged.kept if name not in as_filed]
            self.item["as_filed"] = {name: merged.values.get(name) for name in as_filed}

    def _still_as_filed(self, ours: Values) -> list[str]:
        """The fields in which an adopted task differs from its item though nobody has edited it."""
        link = self.found.link
        if link:
            as_filed: Values = link.item.get("as_filed", {})
            return [name for name, value in as_filed.items() if ours.get(name) == value]
        if self.exchange.is_book:
            return []
        edited = self.exchange.pasts.of(self.old).marks
        return [name for name in ours | self.theirs.values if name not in edited]

    def stay_where_it_is(self, tx: Transaction) -> None:
        self.merged.keep_ours(task_values(self.old), WHERE)
        self._apply(tx)

    def _apply(self, tx: Transaction) -> None:
        self.task = merged_task(tx, self.old, self.wanted, self.merged)

    def conflicting_values(self, tx: Transaction) -> dict[str, str]:
        return conflicting_values(tx, self.wanted, self.merged)


def merged_task(tx: Transaction, old: Task, wanted: Task, merged: Merged) -> Task:
    """Ours, with the fields that the merge has taken from theirs."""
    fields: dict[str, Any] = {}
    for name in [*merged.taken, *(WHERE if "parent" in merged.taken else ())]:
        column = COLUMNS.get(name, name)
        fields[column] = merged.values.get(name, []) if name in SETS else getattr(wanted, column)
    if "evidence" in fields:
        fields["evidence"] = with_their_spans(old.evidence, fields["evidence"])
    return _settled(tx, structs.replace(old, **fields)) if fields else old


def conflicting_values(tx: Transaction, wanted: Task, merged: Merged) -> dict[str, str]:
    """What the source has, in words, in each field in which ours stays."""
    words: dict[str, str] = {}
    for name in named_fields(merged.conflicts):
        value: Any = getattr(wanted, COLUMNS.get(name, name))
        if name == "list":
            task_list = tx.visible.lists.get(value)
            value = tx.visible.label(task_list) if task_list else "a list that was removed here"
        elif name == "question":
            value = with_options(value["text"], value["options"]) if value else None
        elif name in ("parent", "found_in"):
            value = value and f"{Task.prefix}{value}"
        elif name == "tags":
            value = ", ".join(value)
        words[name] = in_words(value)
    return words


def within(values: Values, present: Container[int]) -> Values:
    """Without the links to tasks that a source lacks."""
    narrowed = dict(values)
    put(narrowed, "after", [each for each in values.get("after", ()) if each in present])
    if isinstance(found_in := values.get("found_in"), int) and found_in not in present:
        del narrowed["found_in"]
    return narrowed


def _adopt(base: Values, theirs: Values, place: Values) -> None:
    """Correct a base that came from the history, not from this source.

    A format may lack a field, and a reader may give other steps and families than it once did. So
    a task stays where it is, unless it goes under a parent that is new to the book.
    """
    for name in base.keys() - theirs.keys() - {"done"}:
        del base[name]
    for name in SETS:
        put(base, name, [each for each in base.get(name, ()) if each in theirs.get(name, ())])
    for name in WHERE:
        put(base, name, place.get(name))


def _keep_in_review(merged: Merged) -> None:
    """An agent ticks its plan as it goes, and that is no verdict on what it has submitted here."""
    if "done" in merged.taken and merged.values.keys() >= {"done", "in_review"}:
        merged.taken = [name for name in merged.taken if name not in ("done", *WITH_DONE)]
        del merged.values["done"]


def _keep_series(merged: Merged, ours: Values) -> None:
    """Theirs is only worked out from their dates, and knows no snooze or earlier turn."""
    if "series" in merged.taken and set(TIMING).isdisjoint(merged.taken):
        merged.taken.remove("series")
        put(merged.values, "series", ours.get("series"))


def keep_consistent(tx: Transaction, merged: Merged, ours: Values) -> None:
    """Changes that are each valid alone may not be so together. Theirs then gives way."""
    values = merged.values
    if "parent" in merged.taken + merged.conflicts and set(WHERE) & set(merged.conflicts):
        merged.keep_ours(ours, WHERE)
    if set(WHEN) & set(merged.taken):
        is_undated = "recurrence" in values and not values.keys() & {"due", "start"}
        if is_undated or not dates_fit(tx, values.get("start"), values.get("due")):
            merged.keep_ours(ours, WHEN)
    if "tags" in merged.taken:
        try:
            put(values, "tags", read_fields(tx, {"tags": values.get("tags")})[0]["tags"])
        except Refusal:
            merged.keep_ours(ours, ["tags"])


def _settled(tx: Transaction, task: Task) -> Task:
    """With what follows from its state, as when the same is done here."""
    fields: dict[str, Any] = {}
    if task.done:
        fields |= {"in_review": False, "returned": False}
    if task.done or task.in_review:
        fields["question"] = {}
    else:
        fields |= {"done_at": None, "done_by": None}
    if not task.archived:
        fields |= {"archive_reason": "", "archived_with_parent": False}
    if task.holder and (not task.is_open or task.in_review or task.question):
        fields |= claims.unclaimed(tx, task)
    return dated(tx, structs.replace(task, **fields))


def dated(tx: Transaction, task: Task) -> Task:
    """What the source does not date was done now."""
    is_undated = (task.done or task.in_review) and task.done_at is None
    return structs.replace(task, done_at=tx.now) if is_undated else task
