"""Merging the lists and the decisions of another book's export with this book's."""

from collections.abc import Callable
from typing import Generic, NamedTuple, TypeVar

from msgspec import json, structs

from duebook.book.core.list_names import PERSON, read_color
from duebook.book.core.records import Decision, Link, Project, TaskList, new_uid
from duebook.book.core.transaction import Transaction
from duebook.book.merge.exchange import Exchange, Outcome
from duebook.book.merge.past import Version, as_marks
from duebook.book.merge.sources import ANY_FILE, source_called
from duebook.book.merge.three_way import Merged, Values, merge
from duebook.book.tasks.decisions import COUNT_LIMIT, decisions_of, read_decision
from duebook.book.tasks.lists import check_name, create_list
from duebook.book.transfer.drafts import instant
from duebook.book.transfer.import_result import Imported
from duebook.book.transfer.imported_task import valid_uid
from duebook.book.transfer.limits import check_count
from duebook.book.transfer.names import name_in
from duebook.book.transfer.project_file import (
    FORMAT,
    QUIET,
    PortableDecision,
    PortableList,
    decision_values,
    list_values,
)
from duebook.book.transfer.reasons import Reason
from duebook.book.transfer.task_importer import IMPORTED, UPDATED
from duebook.book.transfer.task_values import in_words
from duebook.common.errors import Refusal
from duebook.common.text import name_key, one_line, quote

R = TypeVar("R", TaskList, Decision)


class Twin(NamedTuple, Generic[R]):
    record: R
    is_removed: bool


class RecordMerge(Generic[R]):
    """What lists and decisions have in common."""

    def __init__(
        self, tx: Transaction, kind: type[R], values_of: Callable[[R], Values], result: Imported
    ) -> None:
        self._tx = tx
        self._kind: type[R] = kind
        self._values_of: Callable[[R], Values] = values_of
        self._result = result
        source = source_called(tx, FORMAT, ANY_FILE)
        self.exchange: Exchange[R] = Exchange(tx, kind, source, values_of, is_book=True)
        links = tx.find(Link, "kind = ? AND source_id = ?", kind.table, source.id)
        self._links = {link.record_id: link for link in links}
        self._by_uid: dict[str, list[Twin[R]]] = {}
        for twin in (*(Twin(each, False) for each in tx.find(kind)), *self._removed()):
            link = self._links.get(twin.record.id)
            for uid in {twin.record.uid, link.key if link else ""} - {""}:
                self._by_uid.setdefault(uid, []).append(twin)
        self._merged: set[int] = set()

    def _removed(self) -> list[Twin[R]]:
        rows = self._tx.db.rows(
            'SELECT "old" FROM changes JOIN revisions ON revisions.id = revision WHERE kind = ? '
            'AND "new" IS NULL AND undoes IS NULL AND undone_by IS NULL',
            self._kind.table,
        )
        return [Twin(json.decode(old, type=self._kind), True) for (old,) in rows]

    def twin(self, uid: str, is_here: Callable[[int | None], bool]) -> Twin[R] | None:
        twins = self._by_uid.get(uid, ())
        return next((each for each in twins if is_here(each.record.project_id)), None)

    def free_uid(self, uid: str) -> str:
        """Empty if another record has it: this one is then a copy."""
        return "" if uid in self._by_uid else uid

    def add(self, record: R, uid: str, theirs: Version) -> None:
        self._merged.add(record.id)
        self.exchange.link_new(record.id, uid, {}, theirs, self._values_of(record))

    def merge(self, ours: R, uid: str, wanted: R, edits: dict[str, list[str]]) -> Merged | None:
        """None if the file has it twice, and this is the second time."""
        if ours.id in self._merged:
            return None
        self._merged.add(ours.id)
        link, theirs = self._links.get(ours.id), Version(as_marks(edits), self._values_of(wanted))
        base = self.exchange.base_of(ours, link, theirs)
        if not (link or edits) and uid not in ("", ours.uid):
            base = {}  # each book has made its own
        return merge(base, self._values_of(ours), theirs.values)

    def save(self, ours: R, uid: str, wanted: R, edits: dict[str, list[str]], merged: Merged) -> R:
        record = self._tx.update(
            UPDATED, ours, **{name: getattr(wanted, name) for name in merged.taken}
        )
        link, theirs = self._links.get(ours.id), Version(as_marks(edits), self._values_of(wanted))
        key = uid or (link.key if link else ours.uid)
        self.exchange.link_merged(
            ours, link, key, {}, theirs, Outcome(self._values_of(record), merged.taken)
        )
        kept = [name for name in merged.kept if name not in QUIET]
        conflicts = {
            name: in_words(getattr(wanted, name)) for name in merged.conflicts if name not in QUIET
        }
        title = self._tx.visible.label(record) if isinstance(record, TaskList) else record.title
        self._result.note_merge(record.public_id, title, merged.taken, kept, conflicts)
        return record


class ListMerge:
    def __init__(
        self,
        tx: Transaction,
        project_of: Callable[[PortableList], Project | None],
        is_here: Callable[[int | None], bool],
        result: Imported,
    ) -> None:
        self._tx = tx
        self._project_of = project_of
        self._is_here = is_here
        self._records = RecordMerge(tx, TaskList, list_values, result)
        self.ids: dict[str, int] = {}
        """By what the entries call them."""
        self.removed: dict[str | None, int] = {}
        """Those that were removed here. One is made again only for a task that needs it."""

    def bring_known(self, key: str, given: PortableList) -> None:
        """These go first, so that a list that was renamed has given up its name."""
        twin = self._records.twin(valid_uid(given.uid), self._is_here)
        if twin and twin.is_removed:
            self.removed[key] = twin.record.id
        elif twin:
            self._merge(key, twin.record, given)

    def bring(self, key: str, given: PortableList) -> TaskList:
        if key not in self.ids:
            project = self._project_of(given)
            address = f"{project.name if project else PERSON}/{given.name}"
            found = self._tx.visible.find_list(address) or self._once_called(given, project)
            if found:
                self._merge(key, found, given)
            else:
                self._create(key, address, given)
        return self._tx.visible.lists[self.ids[key]]

    def _once_called(self, given: PortableList, project: Project | None) -> TaskList | None:
        """Without a uid, a list that was renamed here is known by its old name."""
        if given.uid:
            return None
        pasts, owner = self._records.exchange.pasts, project and project.id
        taken, lists = set(self.ids.values()), self._tx.visible.lists.values()
        owned = (each for each in lists if each.project_id == owner and each.id not in taken)
        return next((each for each in owned if pasts.of(each).has_had("name", given.name)), None)

    def _create(self, key: str, address: str, given: PortableList) -> None:
        uid = valid_uid(given.uid)
        created = create_list(
            self._tx,
            address,
            given.color,
            given.steps_in_order,
            review=given.review,
            uid=self._records.free_uid(uid),
        )
        self._records.add(created, uid, Version(as_marks(given.edits), list_values(created)))
        self.ids[key] = created.id

    def _merge(self, key: str, ours: TaskList, given: PortableList) -> None:
        self.ids[key] = ours.id
        if not given.where:
            return  # the file only names it
        uid = "" if ours.builtin else valid_uid(given.uid)
        wanted = structs.replace(
            ours,
            name=one_line(given.name),
            color=read_color(given.color) if given.color else ours.color,
            steps_in_order=given.steps_in_order,
            review=given.review,
        )
        if not (merged := self._records.merge(ours, uid, wanted, given.edits)):
            return
        if "name" in merged.taken:
            try:
                check_name(self._tx, wanted.name, ours.project_id, ours)
            except Refusal:
                merged.keep_ours(list_values(ours), ["name"])
        self._records.save(ours, uid, wanted, given.edits, merged)

    def save_links(self) -> None:
        self._records.exchange.save_links()


class DecisionMerge:
    def __init__(self, tx: Transaction, result: Imported) -> None:
        self._tx = tx
        self._result = result
        self._records = RecordMerge(tx, Decision, decision_values, result)
        self._by_text: dict[int | None, dict[str, Decision]] = {}

    def bring(self, given: PortableDecision, project_id: int | None) -> None:
        tx, uid = self._tx, valid_uid(given.uid)
        if project_id not in self._by_text:
            stored = decisions_of(tx, project_id)
            self._by_text[project_id] = {name_key(each.text): each for each in stored}
        by_text = self._by_text[project_id]
        author, text = name_in(given.author) or tx.caller.who, read_decision(given.text)
        wanted = Decision(0, uid, project_id, text, author, instant(tx, given.at))
        twin = self._records.twin(uid, lambda owner: owner == project_id)
        if twin and twin.is_removed:
            self._result.remark(Reason.REMOVED_HERE, f"{quote(text, 40)} ({given.where})")
        elif ours := twin.record if twin else by_text.get(name_key(text)):
            self._merge(ours, wanted if given.at else structs.replace(wanted, at=ours.at), given)
        else:
            check_count(len(by_text) + 1, COUNT_LIMIT, "decisions, with those of its project")
            free = self._records.free_uid(uid) or new_uid()
            added = by_text[name_key(text)] = structs.replace(
                wanted, id=tx.new_id(Decision), uid=free
            )
            tx.insert(IMPORTED, [added])
            self._records.add(added, uid, Version(as_marks(given.edits), decision_values(added)))
            self._result.decisions += 1

    def _merge(self, ours: Decision, wanted: Decision, given: PortableDecision) -> None:
        if merged := self._records.merge(ours, wanted.uid, wanted, given.edits):
            by_text = self._by_text[ours.project_id]
            if by_text.get(name_key(wanted.text), ours).id != ours.id:
                merged.keep_ours(decision_values(ours), ["text"])
            saved = self._records.save(ours, wanted.uid, wanted, given.edits, merged)
            by_text.pop(name_key(ours.text), None)
            by_text[name_key(saved.text)] = saved

    def save_links(self) -> None:
        self._records.exchange.save_links()
