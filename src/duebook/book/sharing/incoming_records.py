"""Merging the lists and the decisions of a branch with the project's."""

from collections import defaultdict
from collections.abc import Collection, Container, Iterator
from itertools import count
from typing import Any

from msgspec import structs

from duebook.book.core.list_names import BUILTIN, PALETTE, answers_to, read_color
from duebook.book.core.records import Decision, TaskList
from duebook.book.merge.past import Pasts
from duebook.book.sharing.files import (
    REMOVED,
    File,
    SharedDecision,
    SharedList,
    key_of,
)
from duebook.book.sharing.holdings import Holdings
from duebook.book.sharing.incoming import Arrival, Arrivals
from duebook.book.sharing.names import Names
from duebook.book.sharing.parcels import Received
from duebook.book.sharing.shares import SYNCED
from duebook.book.tasks.decisions import COUNT_LIMIT, read_decision
from duebook.book.tasks.lists import NAME_LIMIT, check_form
from duebook.book.transfer.drafts import instant
from duebook.book.transfer.limits import LIST_LIMIT, check_count
from duebook.book.transfer.names import name_in
from duebook.book.transfer.project_file import QUIET
from duebook.book.transfer.task_values import in_words
from duebook.common.errors import Code, Refusal
from duebook.common.text import name_key, one_line, quote


class RecordArrivals(Arrivals):
    """A list or decision that two books made alike is one."""

    limit: int

    def read(self, arrival: Arrival) -> Any:
        """The record as the file has it, cleaned."""
        raise NotImplementedError

    def bring(self, present: Collection[Any], needed: Container[str] = ()) -> None:
        tx, values_of = self._tx, self._holdings.own_values
        pasts: Pasts[Any] = Pasts(tx, self._kind, 0, values_of)
        seen = self._holdings.seen.of(self._kind, [each.id for each in present])
        matched = {each.seen.record_id for each in self.all}
        own = [each for each in present if each.id not in matched and each.title]
        unshared = {
            name_key(each.title): each
            for each in own
            if not (getattr(each, "builtin", None) or (each.id in seen and seen[each.id].base))
        }
        former, uids = self.former_ids(self.live()), self.free_uids(self.live())
        total = len(present) - sum(bool(each.ours and each.file.removed) for each in self.all)
        for arrival in self.live():
            try:
                wanted = self.read(arrival)
                check_count(total + (not arrival.ours), max(total, self.limit), f"{wanted.noun}s")
            except Refusal as refusal:
                self.skip(arrival, str(refusal))
                continue
            is_needed = key_of(arrival.file.path) in needed
            if not (arrival.ours or self.is_wanted(arrival, is_needed=is_needed)):
                continue
            record_id = arrival.seen.record_id
            if not arrival.ours and (twin := unshared.pop(name_key(wanted.title), None)):
                self._holdings.seen.drop([seen[twin.id]] if twin.id in seen else [])
                arrival.ours, arrival.values = twin, values_of(twin)
                arrival.seen.record_id, arrival.seen.base, arrival.seen.marks = twin.id, {}, {}
            if arrival.ours:
                self._merge(arrival, wanted, pasts)
                continue
            record_id = record_id if record_id in former else tx.new_id(self._kind)
            tx.insert(SYNCED, [structs.replace(wanted, id=record_id, uid=uids[arrival.file.path])])
            self.made(arrival, record_id, values_of(wanted))
            total += 1

    def _merge(self, arrival: Arrival, wanted: Any, pasts: Pasts[Any]) -> None:
        merged = self.merge(arrival, self._holdings.own_values(wanted), pasts)
        if "text" in merged.conflicts:  # its author and time go with the words
            merged.keep_ours(arrival.values, QUIET)
        taken = {name: getattr(wanted, name) for name in merged.taken}
        record = self._tx.update(SYNCED, arrival.ours, **taken)
        self._received.changed.update([arrival.file.path] if taken else ())
        named = (name for name in merged.conflicts if name not in QUIET)
        self.name_conflicts(record, {name: in_words(getattr(wanted, name)) for name in named})

    def _remove(self, arrival: Arrival) -> None:
        if record := arrival.ours and self._tx.get(self._kind, arrival.ours.id):
            self._tx.delete(SYNCED, [record])
            self._received.remarks.append(f"{self._name(record)} was removed elsewhere.")
        self.left(arrival)


class ListArrivals(RecordArrivals):
    limit = LIST_LIMIT

    def __init__(
        self, holdings: Holdings, files: list[File], needed: set[str], received: Received
    ) -> None:
        """A list that was removed here comes back if tasks have been put in it: it is `needed`."""
        lists, given = holdings.lists(), {file.path for file in files}
        self._known = holdings.seen.at(holdings.seen.paths(TaskList))
        for path, seen in self._known.items():
            is_missed = key_of(path) in needed and seen.record_id not in lists
            if is_missed and path not in given and "name" in seen.base and REMOVED not in seen.base:
                marks = {name: frozenset(each) for name, each in seen.marks.items()}
                files = [*files, File(path, marks, "", SharedList(**seen.base), seen.unknown)]
        super().__init__(holdings, TaskList, files, received)
        self.bring(lists.values(), needed)

    def read(self, arrival: Arrival) -> TaskList:
        given: SharedList = arrival.file.record
        blank = TaskList(
            0, self._holdings.share.project_id, "", PALETTE[0], touched_at=self._tx.now
        )
        ours: TaskList = arrival.ours or blank
        wanted = structs.replace(ours, steps_in_order=given.steps_in_order, review=given.review)
        if ours.builtin:
            return wanted
        if key_of(arrival.file.path) in BUILTIN:
            raise Refusal(Code.BAD_FILE, "A project does not have that built-in list.")
        check_form(name := one_line(given.name))
        color = read_color(given.color) if given.color else ours.color
        return structs.replace(wanted, name=name, color=color)

    def ids(self) -> dict[str, int]:
        """By key. The id of a list that is gone is still its own."""
        seen = [*self._known.values(), *(each.seen for each in self.all if not each.is_skipped)]
        builtin = {
            each.builtin: each.id for each in self._holdings.lists().values() if each.builtin
        }
        return {key_of(each.path): each.record_id for each in seen} | builtin

    def finish(self) -> None:
        """Once the tasks are where they will stay."""
        for arrival in self.removals():
            ours = arrival.ours
            holds_tasks = "SELECT 1 FROM tasks WHERE list_id = ? LIMIT 1"
            if ours and (ours.builtin or self._tx.db.rows(holds_tasks, ours.id)):
                self.stays(arrival, "it is in use here")
            else:
                self._remove(arrival)
        if self.all:
            self._tell_names_apart()
        self.save()

    def _tell_names_apart(self) -> None:
        arrived = {each.seen.record_id for each in self.all}
        lists = self._holdings.lists().values()
        taken = {name for key in BUILTIN for name in answers_to("", key)}
        numbers = defaultdict[str, Iterator[int]](lambda: count(2))
        every = taken | {name_key(each.name) for each in lists}
        for each in sorted(lists, key=lambda each: (not each.builtin, each.id in arrived)):
            if name_key(each.name) in taken and each.id in arrived and not each.builtin:
                names = (
                    f"{each.name[: NAME_LIMIT - 10]} ({n})" for n in numbers[name_key(each.name)]
                )
                name = next(name for name in names if name_key(name) not in every)
                self._conflict(f"{self._name(each)} is now {quote(name)}: its name was taken.")
                each = self._tx.update("edited", each, name=name)
                every.add(name_key(name))
            taken.update(answers_to(each.name, each.builtin))


class DecisionArrivals(RecordArrivals):
    limit = COUNT_LIMIT

    def __init__(
        self, holdings: Holdings, files: list[File], names: Names, received: Received
    ) -> None:
        super().__init__(holdings, Decision, files, received)
        self._names = names

    def read(self, arrival: Arrival) -> Decision:
        given: SharedDecision = arrival.file.record
        tx, ours = self._tx, arrival.ours
        author = self._names.received_author(name_in(given.author), ours and ours.author)
        at = ours.at if ours and not given.at else instant(tx, given.at)
        project_id = self._holdings.share.project_id
        return Decision(0, "", project_id, read_decision(given.text), author or tx.caller.who, at)

    def run(self) -> None:
        self.bring(self._holdings.decisions())
        for arrival in self.removals():
            self._remove(arrival)
        self.save()
