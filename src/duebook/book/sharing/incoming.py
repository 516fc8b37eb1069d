"""What the merges of a branch's tasks, lists and decisions have in common: what comes and goes."""

from collections.abc import Collection, Iterable
from typing import Any

from msgspec import Struct

from duebook.book.core.records import Task, TaskList, new_uid
from duebook.book.merge.past import PLACE, Pasts, Version
from duebook.book.merge.three_way import Merged, Values, merge
from duebook.book.sharing.files import FILED, FOR_GOOD, REMOVED, File, Kind, key_of
from duebook.book.sharing.holdings import WITH_PARENT, Holdings
from duebook.book.sharing.parcels import Received
from duebook.book.sharing.seen import Seen
from duebook.book.transfer.import_result import Difference
from duebook.book.transfer.task_values import QUIET
from duebook.common.text import one_line, quote

NO_EDITS = QUIET | {PLACE, WITH_PARENT, REMOVED, "found_in"}
"""A change to these does not keep a record from being removed."""


class Arrival(Struct, gc=False):
    file: File
    seen: Seen
    ours: Any = None
    """The record, if the project has it."""
    values: Values = {}
    """Of that record."""
    is_skipped: bool = False
    former_id: int = 0
    """Set if it has left this project, and comes back for being in use elsewhere."""


class Arrivals:
    """The files of one kind, each with what the book has of it."""

    def __init__(
        self, holdings: Holdings, kind: Kind, files: Collection[File], received: Received
    ) -> None:
        self._holdings = holdings
        self._tx = holdings.tx
        self._kind = kind
        self._received = received
        seen = holdings.seen.at(file.path for file in files)
        records = holdings.records(kind, [each.record_id for each in seen.values()])
        keys = [key_of(file.path) for file in files if file.path not in seen]
        self._twins = self._unlinked(keys)
        self.all: list[Arrival] = []
        for file in files:
            arrival = Arrival(file, seen.get(file.path) or Seen(file.path))
            arrival.seen.notice(file)
            if twin := self._twins.get(key_of(file.path)):
                arrival.seen.record_id, records[twin.id] = twin.id, twin
            arrival.ours = records.get(arrival.seen.record_id)
            self.all.append(arrival)
        values = holdings.values(kind, records)
        for arrival in self.all:
            arrival.values = values.get(arrival.seen.record_id, {})
        self._erased: set[int] = set()
        if kind is Task:
            self._find_erased()

    def _unlinked(self, keys: list[str]) -> dict[str, Any]:
        """By key, the records that came here by another way, such as an import."""
        holdings = self._holdings
        found = holdings.records(self._kind, keys, "uid")
        if self._kind is TaskList:
            found |= holdings.records(TaskList, keys, "builtin")
        linked = holdings.seen.of(self._kind, found)
        unlinked = (each for each in found.values() if each.id not in linked)
        return {getattr(each, "builtin", None) or each.uid: each for each in unlinked}

    def _find_erased(self) -> None:
        """One that was deleted permanently before the project was shared has no link."""
        gone = [each for each in self.all if not each.ours]
        query = "SELECT uid, id FROM erased WHERE coalesce(project_id, 0) = ?"
        by_uid = dict(self._tx.db.rows(query, self._holdings.share.project_id or 0) if gone else ())
        linked = self._holdings.seen.of(Task, list(by_uid.values()))
        for each in gone:
            erased = by_uid.get(key_of(each.file.path), 0)
            if not each.seen.record_id and erased not in linked:
                each.seen.record_id = erased
        self._erased = self._holdings.erased({each.seen.record_id for each in gone})

    def live(self) -> list[Arrival]:
        return [each for each in self.all if not each.file.removed]

    def skip(self, arrival: Arrival, reason: str) -> None:
        self._received.damaged[arrival.file.path] = reason
        arrival.is_skipped = True

    def is_wanted(self, arrival: Arrival, *, is_needed: bool = False) -> bool:
        """For a file whose record the project lacks: whether to make it."""
        seen, file = arrival.seen, arrival.file
        if not (seen.link_id or seen.record_id):
            return True
        is_edited = not NO_EDITS.issuperset(seen.news_in(file))
        if seen.record_id in self._erased and seen.base.get(REMOVED) != FOR_GOOD:
            if is_edited:
                name = f"The task {Task.prefix}{seen.record_id}"
                self._conflict(f"{name} was changed elsewhere, but stays deleted permanently.")
        elif REMOVED in seen.base:
            is_older = REMOVED in seen.lost_in(file) and REMOVED not in seen.news_in(file)
            seen.behind = is_older and not (is_edited and seen.base[REMOVED] != FOR_GOOD)
            if not seen.behind:
                arrival.former_id = seen.record_id if is_edited or is_needed else 0
                return True
        elif is_edited or is_needed:
            arrival.former_id = seen.record_id
            return True
        elif self._holdings.arrival_was_undone(self._kind, seen.record_id):
            return True
        seen.add_marks(file.marks)
        self._received.unsent.add(seen.path)
        return False

    def former_ids(self, arrivals: Iterable[Arrival]) -> set[int]:
        """Those under which records can come back, so that all that names them still holds."""
        ids = {each.seen.record_id for each in arrivals} - self._erased - {0}
        return ids - {each.id for each in self._tx.among(self._kind, ids)}

    def free_uids(self, arrivals: Collection[Arrival]) -> dict[str, str]:
        """By path. Where another project has the uid, the record that is made is a copy."""
        keys = {each.file.path: key_of(each.file.path) for each in arrivals}
        taken = {each.uid for each in self._tx.among(self._kind, keys.values(), "uid")}
        return {path: new_uid() if key in taken else key for path, key in keys.items()}

    def made(self, arrival: Arrival, record_id: int, theirs: Values) -> None:
        seen = arrival.seen
        if former_id := arrival.former_id:
            noun, prefix = self._kind.noun, self._kind.prefix
            copy = "" if record_id == former_id else f" as a copy, {prefix}{record_id}"
            self._conflict(
                f"The {noun} {prefix}{former_id} had left the project here, but is back{copy}: "
                "it is in use elsewhere."
            )
        if seen.link_id:
            self._received.unsent.add(seen.path)  # and so the tasks that name it
        was_removed = seen.marks.get(REMOVED) if REMOVED in seen.lost_in(arrival.file) else None
        seen.record_id, seen.base, seen.marks = record_id, {}, {}
        seen.move_on(arrival.file, theirs)
        if was_removed:  # and others have yet to hear that it is back
            seen.base, seen.marks = theirs | {REMOVED: "here"}, seen.marks | {REMOVED: was_removed}
        self._received.changed.add(seen.path)

    def merge(
        self, arrival: Arrival, theirs: Values, pasts: Pasts[Any], sets: Collection[str] = ()
    ) -> Merged:
        """Where the branch gives no base, the record's own history does."""
        seen, file = arrival.seen, arrival.file
        if seen.shares_a_past(file):
            base = seen.base_for(file, theirs, sets)
        else:
            base = pasts.of(arrival.ours).base_for(Version({}, theirs), sets)
            base |= {name: [] for name in sets}
            base[PLACE] = arrival.values.get(PLACE)
        seen.move_on(file, theirs)
        self._received.unsent.add(seen.path)
        return merge(base, arrival.values, theirs, sets)

    def name_conflicts(self, record: Any, theirs: dict[str, str]) -> None:
        if theirs:
            words = "; ".join(map(one_line, theirs.values()))
            title = self._title(record)
            difference = Difference("conflict", record.public_id, title, list(theirs), words)
            # Only a task has a note that keeps the whole of theirs.
            told = difference.in_words() if self._kind is Task else difference.in_words(len(words))
            self._conflict(f"Changed here and elsewhere, and left as it is here: {told}.")

    def removals(self) -> list[Arrival]:
        """Those that the branch has removed, and that are as it last had them."""
        leaving: list[Arrival] = []
        for arrival in self.all:
            seen, file = arrival.seen, arrival.file
            if not file.removed:
                continue
            lost, was_removed = seen.lost_in(file), seen.base.get(REMOVED)
            self._received.unsent.update([seen.path] if seen.record_id or lost else ())
            if REMOVED in lost and REMOVED not in seen.news_in(file):
                seen.behind = True
                continue
            is_edited = arrival.ours and (bool(lost) or self._is_edited(arrival))
            seen.base = (seen.base if arrival.ours else {}) | {REMOVED: file.removed}
            # Its other marks stand for values that it does not hold.
            seen.add_marks({name: file.marks.get(name, frozenset()) for name in (FILED, REMOVED)})
            seen.behind = False
            if not is_edited:
                leaving.append(arrival)
            elif not was_removed:
                self.stays(arrival, "it was changed here")
        return leaving

    def _is_edited(self, arrival: Arrival) -> bool:
        base, ours = arrival.seen.base, arrival.values
        if not arrival.seen.shares_a_past(arrival.file) or REMOVED in base:
            return True
        names = (base.keys() | ours.keys()) - NO_EDITS - {"after"}
        has_new_links = not {*ours.get("after", ())} <= {*base.get("after", ())}
        return has_new_links or any(base.get(name) != ours.get(name) for name in names)

    def stays(self, arrival: Arrival, reason: str) -> None:
        self._conflict(f"{self._name(arrival.ours)} was removed elsewhere, but stays: {reason}.")

    def left(self, arrival: Arrival) -> None:
        seen = arrival.seen
        seen.base, seen.unknown, seen.unmet = {REMOVED: arrival.file.removed}, {}, {}
        seen.add_marks(arrival.file.marks)
        if arrival.ours:
            self._received.changed.add(seen.path)
            self._received.removed += 1

    def save(self) -> None:
        seen = [each.seen for each in self.all if not each.is_skipped]
        self._holdings.seen.by_path |= {each.path: each for each in seen}
        self._holdings.seen.save(seen)

    def _conflict(self, sentence: str) -> None:
        self._received.conflicts.append(sentence)

    def _title(self, record: Any) -> str:
        return self._tx.visible.label(record) if self._kind is TaskList else record.title

    def _name(self, record: Any) -> str:
        return f"The {record.noun} {record.public_id} {quote(self._title(record), 40)}"
