"""Bringing the tasks of one import in: new ones are filed, and known ones merged."""

from collections import defaultdict
from collections.abc import Iterable

from msgspec import structs

from duebook.book.core.records import Task
from duebook.book.core.tables import ROWS_PER_WRITE
from duebook.book.core.transaction import Transaction
from duebook.book.invariants.families import in_families
from duebook.book.merge.exchange import Outcome
from duebook.book.merge.past import PLACE
from duebook.book.merge.three_way import put
from duebook.book.tasks.recurring import repeats
from duebook.book.transfer.import_result import Imported
from duebook.book.transfer.imported_links import Wait, break_stored_loops, leave_out_loops
from duebook.book.transfer.imported_notes import new_notes
from duebook.book.transfer.imported_task import name_of
from duebook.book.transfer.placing import Placing, container_of
from duebook.book.transfer.reasons import Reason
from duebook.book.transfer.task_merge import Incoming, Merging, dated, within
from duebook.book.transfer.task_summary import summarise
from duebook.book.transfer.task_values import changed_fields, own_position, task_values
from duebook.book.transfer.their_tasks import Arrival, TheirTasks
from duebook.common.text import quote

IMPORTED, UPDATED = "imported", "updated"
"""The history's words."""


class TaskImporter:
    def __init__(self, tx: Transaction, arrival: Arrival, result: Imported) -> None:
        self._tx = tx
        self._arrival = arrival
        self._result = result
        self._theirs = TheirTasks(tx, arrival, result)
        self._incoming = self._theirs.incoming
        self._merging = {
            task_id: each for task_id, each in self._incoming.items() if isinstance(each, Merging)
        }

    def run(self) -> None:
        if self._merging:
            self._merge()
            self._join_renamed_steps()
            self._keep_one_level()
        elif self._arrival.steps_in_order:  # only at first, so that it can be switched off here
            self._order_steps()
        placing = self._place()
        self._remark_loops(leave_out_loops(placing.tasks, self._is_added, self._tx.visible.lists))
        self._write(placing)
        self._settle(placing.tasks)
        self._link(placing)
        summarise(self._tx, self._arrival, self._incoming.values(), placing, self._result)

    def _merge(self) -> None:
        tx = self._tx
        for exchange in self._theirs.exchanges.values():
            own = (each for each in self._merging.values() if each.exchange is exchange)
            exchange.pasts.load([each.old.id for each in own if each.needs_past])
        for each in self._merging.values():
            parent = each.wanted.parent
            each.merge(
                tx, self._incoming, has_new_parent=bool(parent) and parent not in self._merging
            )
            if each.task.list_id != each.old.list_id and each.task.list_id not in tx.visible.lists:
                each.task = structs.replace(each.task, list_id=self._theirs.home(each.entry))

    def _join_renamed_steps(self) -> None:
        """A new task joins the others of its step, where all of those are in another one here."""
        names: defaultdict[tuple[int, str], set[str]] = defaultdict(set)
        for each in self._merging.values():
            if not (each.task.parent or each.wanted.parent or each.task.archived):
                names[each.task.list_id, each.wanted.group].add(each.task.group)
        for task_id, each in self._incoming.items():
            task = each.task
            if task_id not in self._merging and task.group and not task.parent:
                ours = names.get((task.list_id, task.group), set())
                if len(ours) == 1 and (task.list_id, (name := min(ours))) not in names:
                    each.task = structs.replace(task, group=name)

    def _keep_one_level(self) -> None:
        """A parent may be a subtask here, or even this task's own."""
        moving = [
            each
            for each in self._incoming.values()
            if each.task.parent not in (None, each.found.task and each.found.task.parent)
        ]
        for each in moving:
            if isinstance(each, Merging) and self._head_of(each.task) is None:
                each.stay_where_it_is(self._tx)
        for each in moving:
            head = self._head_of(each.task)
            if head and head.id not in (each.task.id, each.task.parent):
                each.task = structs.replace(each.task, parent=head.id)

    def _head_of(self, task: Task) -> Task | None:
        """The top of its family, or None if its parents lead in a circle."""
        seen = {task.id}
        while task.parent:
            incoming = self._incoming.get(task.parent)
            parent = incoming.task if incoming else self._tx.get(Task, task.parent)
            if parent is None or parent.id in seen:
                return None
            seen.add(parent.id)
            task = parent
        return task

    def _order_steps(self) -> None:
        visible = self._tx.visible
        for list_id in {each.task.list_id for each in self._incoming.values()}:
            task_list = visible.lists[list_id]
            if task_list.open_count and not task_list.steps_in_order:
                self._result.remark(Reason.STEPS_IN_ORDER, quote(visible.address(task_list)))
            self._tx.update("edited", task_list, steps_in_order=True)

    def _place(self) -> Placing:
        merging = self._merging
        placing = Placing(
            self._tx,
            tasks={task_id: each.task for task_id, each in self._incoming.items()},
            before={task_id: each.old for task_id, each in merging.items()},
            strays={
                task_id
                for task_id, each in merging.items()
                if container_of(each.task) != container_of(each.wanted)
            },
            moved={task_id for task_id, each in merging.items() if each.was_moved_there()},
            is_held=lambda task_id: merging[task_id].is_held(),
            may_double=self._arrival.is_book,
        )
        for task_id in placing.repeated:
            self._result.remark(Reason.SECOND_HEADING, name_of(self._incoming[task_id].entry))
        return placing

    def _is_added(self, task_id: int, other: int) -> bool:
        if merging := self._merging.get(task_id):
            return other not in merging.old.after
        return task_id in self._incoming

    def _remark_loops(self, links: Iterable[Wait]) -> None:
        for link in links:
            names = (
                name_of(each.entry) if (each := self._incoming.get(task_id)) else f"t{task_id}"
                for task_id in link
            )
            self._result.remark(Reason.LINK_LOOP, " on ".join(names))

    def _write(self, placing: Placing) -> None:
        tx, tasks, before = self._tx, placing.tasks, placing.before
        progress = self._arrival.progress
        changed = [(old, tasks[old.id]) for old in before.values() if tasks[old.id] != old]
        tx.save(UPDATED, [(old, self._archived_alike(old, new)) for old, new in changed])
        filed = [dated(tx, task) for task in tasks.values() if task.id not in before]
        progress(len(self._arrival.outline.entries) - len(filed))
        if any(task.parent for task in filed):
            filed = in_families(tx, filed)
        for start in range(0, len(filed), ROWS_PER_WRITE):
            part = filed[start : start + ROWS_PER_WRITE]
            tx.insert(IMPORTED, part)
            tx.write_history()
            progress(len(part))
        tasks.update((task.id, task) for task in filed)
        notes, self._result.notes = new_notes(
            tx, self._incoming.values(), self._arrival.source_name
        )
        for start in range(0, len(notes), ROWS_PER_WRITE):
            tx.insert(IMPORTED, notes[start : start + ROWS_PER_WRITE])

    def _archived_alike(self, old: Task, new: Task) -> Task:
        """A subtask that is archived together with its parent comes back with it."""
        parent = self._merging.get(new.parent or 0)
        if parent and parent.task.archived > parent.old.archived and new.archived > old.archived:
            return structs.replace(new, archived_with_parent=True)
        return new

    def _settle(self, tasks: dict[int, Task]) -> None:
        """Let repeats and the invariants have their say, so that links are to tasks as they end."""
        tx = self._tx
        written = len(tx.saved)
        for each in self._merging.values():
            # A source that has the rule itself brings its own next task.
            if each.task.done > each.old.done and not (
                each.wanted.recurrence or self._arrival.is_book
            ):
                self._repeat(each.old.id)
        self._remark_loops(break_stored_loops(tx, self._is_added, UPDATED))
        for saved in tx.saved[written:]:
            if saved.kind is Task:
                tasks.update((new.id, new) for _, new in saved.pairs)

    def _repeat(self, task_id: int) -> None:
        tx = self._tx
        if self._merging[task_id].task.recurrence and (task := tx.get(Task, task_id)):
            sequel = repeats.plan_next(tx, task)
            tx.update(UPDATED, task, **sequel.fields)
            tx.insert(repeats.REPEATED, sequel.new_tasks)

    def _link(self, placing: Placing) -> None:
        for task_id, each in self._incoming.items():
            if isinstance(each, Merging):
                self._link_merged(each, placing.tasks[task_id], task_id in placing.arriving)
            else:
                self._link_new(each, placing.tasks[task_id])
        for exchange in self._theirs.exchanges.values():
            exchange.save_links()

    def _link_new(self, new: Incoming, task: Task) -> None:
        theirs, found = self._theirs, new.found
        exchange, item = (
            theirs.exchanges[found.has_uid],
            theirs.item_of(new.entry, found, new.wanted),
        )
        if not found.has_uid:
            item[PLACE] = own_position(task)
        result = within(task_values(task), self._incoming) if exchange.is_book else {}
        version = theirs.version_of(new.entry, found, new.wanted)
        exchange.link_new(task.id, found.key, item, version, result)

    def _link_merged(self, each: Merging, task: Task, has_arrived: bool) -> None:
        """A link keeps the position that an import last gave, to tell a move here from that."""
        old, found, link = each.old, each.found, each.found.link
        if each.is_own_export and not (link or each.merged.taken or each.merged.conflicts):
            return  # its uid finds the task, and the history gives the same base
        if found.has_uid:
            is_given = own_position(old) != own_position(task)
        else:
            is_given = has_arrived or not each.is_held()
        put(each.item, PLACE, own_position(task) if is_given else link and link.item.get(PLACE))
        outcome = Outcome({}, ())
        if each.exchange.is_book and (task is not old or each.needs_past):
            outcome = Outcome(within(task_values(task), self._incoming), changed_fields(old, task))
        each.exchange.link_merged(old, link, found.key, each.item, each.theirs, outcome)
