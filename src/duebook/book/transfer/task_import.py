"""The command that imports a source. All that is slow is done before the write lock is taken."""

from collections.abc import Callable
from functools import cached_property

from duebook.book.core.planning import PlannedWrite
from duebook.book.core.records import TaskList
from duebook.book.core.transaction import Transaction
from duebook.book.merge.recognition import PIPED, public_name, telling_name
from duebook.book.merge.sources import stored_source
from duebook.book.tasks.lists import target_list
from duebook.book.transfer.drafts import Draft, draft_of
from duebook.book.transfer.import_result import Imported
from duebook.book.transfer.imported_links import Outline, outline_of
from duebook.book.transfer.imported_task import ImportedTask
from duebook.book.transfer.known_tasks import KnownTasks, Origin
from duebook.book.transfer.limits import check_import_size
from duebook.book.transfer.reasons import Reason
from duebook.book.transfer.task_importer import TaskImporter
from duebook.book.transfer.their_tasks import Arrival
from duebook.common.text import one_line, quote, shorten

NAME_LENGTH = 1000


def _ignore(_: int) -> None:
    pass


class _Planned:
    """What `plan` has worked out."""

    def __init__(self) -> None:
        self.drafts: dict[int, Draft] | None = None
        self.known: KnownTasks | None = None
        self.known_as_of: object = None
        self.unchanged: Imported | None = None
        """The answer, if there is nothing to write."""


class Import(PlannedWrite[Imported], kw_only=True, dict=True):
    """One source, in one revision. A source that holds more than tasks extends `bring_in`."""

    entries: list[ImportedTask] = []
    remarks: dict[str, list[str]] = {}
    """What the reader left out, as in `Imported`."""
    format_name: str = ""
    file_name: str = ""
    """The file's full path, or else its name. Empty for standard input."""
    source: str = ""
    """The source's name, where its content or the person gives one. It outranks `file_name`."""
    has_lasting_ids: bool = False
    """An entry's `identity` is its tracker's id, so it may have come in another file before."""
    may_be_own: bool = False
    """It is an export with no uids, which this very book may have written."""
    is_in_lines: bool = False
    """It is a todo.txt, whose lines may stand for more than they hold."""
    lacks: list[str] = []
    """The fields of a task that this listing has no column for. They stay as they last came in."""
    steps_in_order: bool = False
    guessed: str = ""
    """A sentence, if the source has no structure of tasks and the reader had to guess."""
    list_name: str | None = None
    """The list for all new tasks, which is created if need be."""
    dry_run: bool = False
    may_remove_many: bool = False
    progress: Callable[[int], None] = _ignore
    """Called with the number of entries that were done since the last call."""

    def writes(self) -> bool:
        return not self.dry_run

    @cached_property
    def _outline(self) -> Outline:
        return outline_of(self.entries)

    @cached_property
    def _planned(self) -> _Planned:
        return _Planned()

    @property
    def source_name(self) -> str:
        return shorten(one_line(self.source or self.file_name), NAME_LENGTH) or PIPED

    def name_people(self, own_name: Callable[[], str]) -> None:
        """For a door to call first. Only another book's export says `owner` of someone else."""

    def check_size(self, tx: Transaction) -> None:
        check_import_size(self.entries)

    def plan(self, tx: Transaction) -> None:
        """An import that finds nothing to write is true as of this read, and is done."""
        self.check_size(tx)
        planned = self._planned
        planned.drafts = planned.known = planned.unchanged = None
        tx.begin_dry_run()
        if not self.has_anything_new(tx):
            result = self._new_result()
            self.bring_in(tx, result)
            planned.unchanged = None if tx.would_write else result

    def has_anything_new(self, tx: Transaction) -> bool:
        """If so there is surely something to write, which saves trying it first."""
        return any(found.is_new for found in self._known(tx).found.values())

    def apply(self, tx: Transaction) -> Imported:
        planned = self._planned
        if self.dry_run:
            self.check_size(tx)
            tx.begin_dry_run()
        elif planned.unchanged and planned.known:
            if planned.known.earlier_name is not None:
                stored_source(tx, planned.known.source)
            return planned.unchanged
        result = self._new_result()
        self.bring_in(tx, result)
        return result

    def _new_result(self) -> Imported:
        remarks = {reason: list(subjects) for reason, subjects in self.remarks.items() if subjects}
        return Imported(dry_run=self.dry_run, remarks=remarks, guessed=self.guessed)

    def bring_in(self, tx: Transaction, result: Imported) -> None:
        def list_called(name: str | None) -> TaskList:
            return target_list(tx, self.list_name or name or None, create=True)[0]

        self.bring_tasks(tx, result, list_called, {})

    def bring_tasks(
        self,
        tx: Transaction,
        result: Imported,
        list_called: Callable[[str | None], TaskList],
        removed_lists: dict[str | None, int],
    ) -> None:
        known = self._known(tx)
        if known.earlier_name and known.earlier_name != PIPED:
            earlier = quote(telling_name(known.earlier_name, self.source_name), NAME_LENGTH)
            result.remark(Reason.SAME_SOURCE, earlier)
        has_new = any(found.is_new for found in known.found.values())
        if known.lookalike and has_new:
            result.remark(Reason.NEW_SOURCE, quote(known.lookalike, NAME_LENGTH))
        arrival = Arrival(
            outline=self._outline,
            drafts=self._drafts(tx),
            known=known,
            source_name=public_name(self.source_name),
            is_book=self.is_book(),
            is_one_list=bool(self.list_name),
            is_in_lines=self.is_in_lines,
            lacks=self.lacks,
            steps_in_order=self.steps_in_order,
            list_called=list_called,
            removed_lists=removed_lists,
            progress=self.progress if tx.writes or self.dry_run else _ignore,
        )
        if has_new:
            self._planned.drafts = self._planned.known = None  # they are about to be used up
        TaskImporter(tx, arrival, result).run()

    def is_book(self) -> bool:
        """Whether the source is another book's export."""
        return False

    def project_of_tasks(self, tx: Transaction) -> int | None:
        """Whose tasks, with the person's own, the entries may stand for. None for anyone's."""
        return tx.visible.project_id

    def _drafts(self, tx: Transaction) -> dict[int, Draft]:
        planned, outline = self._planned, self._outline
        if planned.drafts is None:
            planned.drafts = {
                place: draft_of(tx, entry, outline.step_of(place))
                for place, entry in outline.entries.items()
                if one_line(entry.text)
            }
        return planned.drafts

    def _known(self, tx: Transaction) -> KnownTasks:
        """Found again if anyone has written since."""
        planned, project_id = self._planned, self.project_of_tasks(tx)
        as_of = (tx.latest_revision(), project_id)
        if planned.known is None or planned.known_as_of != as_of:
            planned.known = None  # to make room
            origin = Origin(
                format=self.format_name,
                name=self.source_name,
                is_named=bool(self.source),
                has_lasting_ids=self.has_lasting_ids,
                may_be_own=self.may_be_own,
                is_in_lines=self.is_in_lines,
                is_book=self.is_book(),
                project_id=project_id,
                list_name=self.list_name,
            )
            planned.known = KnownTasks(tx, origin, self._outline, self._drafts(tx))
            planned.known_as_of = as_of
        return planned.known
