"""Taking in what another book exported: one project, or all of it."""

from collections.abc import Callable
from functools import partial

from msgspec import structs

from duebook.book.core.projects import UNSAVED, first_list
from duebook.book.core.records import (
    Calendar,
    ChecklistItem,
    Decision,
    Event,
    Note,
    Project,
    Task,
    TaskList,
    new_uid,
)
from duebook.book.core.transaction import Transaction
from duebook.book.tasks.lists import NAME_LIMIT
from duebook.book.transfer import backup
from duebook.book.transfer.event_checks import checked
from duebook.book.transfer.import_result import Imported
from duebook.book.transfer.imported_task import about
from duebook.book.transfer.limits import check_import_size
from duebook.book.transfer.names import Naming
from duebook.book.transfer.project_file import (
    FORMAT,
    PortableDecision,
    PortableList,
    PortableProject,
)
from duebook.book.transfer.project_records import DecisionMerge, ListMerge
from duebook.book.transfer.reasons import Reason
from duebook.book.transfer.task_import import Import
from duebook.common.errors import Code, Refusal
from duebook.common.text import one_line, plural, quote

UIDS_TRIED = 500


class ImportProject(Import, kw_only=True):
    """Tasks whose lists, and the projects of those, are made here as they were there."""

    format_name: str = FORMAT
    lists: dict[str, PortableList]
    """By what the entries call them."""
    decisions: list[PortableDecision] = []
    about: PortableProject | None = None
    exported_by: str = ""
    """Whom it calls `owner` and `me`."""

    def name_people(self, own_name: Callable[[], str]) -> None:
        if not self.exported_by:
            return
        theirs, ours = Naming(self.exported_by), Naming(own_name())
        if theirs.name == ours.name:
            return
        for entry in self.entries:
            theirs.send(entry)
            ours.receive(entry)
        for each in self.decisions:
            each.author = each.author and ours.received_author(theirs.sent_author(each.author))

    def is_book(self) -> bool:
        return True

    def check_size(self, tx: Transaction) -> None:
        check_import_size(self.entries, len(self.decisions), len(self.lists))

    def project_of_tasks(self, tx: Transaction) -> int | None:
        project = tx.visible.project or self._known_project(tx)
        return project and project.id

    def _known_project(self, tx: Transaction) -> Project | None:
        """The one that the file names or, if that has been renamed, the one with its tasks."""
        if self.about is None:
            return None
        if found := _same_project(tx, self.about):
            return found
        uids = [entry.uid for entry in self.entries[:UIDS_TRIED]]
        owners = (tx.project_of(task) for task in tx.among(Task, uids, "uid"))
        return tx.visible.projects.by_id.get(next(filter(None, owners), UNSAVED))

    def _project_for(
        self, tx: Transaction, given: PortableList | PortableDecision
    ) -> Project | None:
        """A project goes into the one that the caller is in, if any."""
        known = tx.visible.project or self._known_project(tx)
        return known or (
            given.project and (_same_project(tx, given.project) or _made(tx, given.project))
        )

    def bring_in(self, tx: Transaction, result: Imported) -> None:
        if self.list_name:
            super().bring_in(tx, result)
        else:
            self._bring_with_lists(tx, result)
        if self.about or not self.list_name:
            decisions = DecisionMerge(tx, result)
            for given in self.decisions:
                with about(f"The decision at {given.where}"):
                    project = self._project_for(tx, given)
                    decisions.bring(given, project and project.id)
            decisions.save_links()

    def _bring_with_lists(self, tx: Transaction, result: Imported) -> None:
        here = self.project_of_tasks(tx)
        lists = ListMerge(
            tx,
            partial(self._project_for, tx),
            lambda owner: owner == here or (here is None and self.about is None),
            result,
        )

        def list_called(key: str | None) -> TaskList:
            given = self.lists[key or ""]
            with about(
                f"The list at {given.where}" if given.where else f"The list {quote(given.name)}"
            ):
                return lists.bring(key or "", given)

        for key, given in self.lists.items():
            with about(f"The list at {given.where}"):
                lists.bring_known(key, given)
        for key, given in self.lists.items():
            if given.where and key not in lists.removed:
                list_called(key)
        self.bring_tasks(tx, result, list_called, lists.removed)
        lists.save_links()


def _same_project(tx: Transaction, given: PortableProject) -> Project | None:
    projects, origin = tx.visible.projects, given.origin and one_line(given.origin)
    for project in projects.by_id.values():
        if origin and project.origin == origin:
            return projects.survivor(project)
    named = projects.named(one_line(given.name)[:NAME_LIMIT])
    return None if origin and named and named.origin else named  # two origins are two projects


def _made(tx: Transaction, given: PortableProject) -> Project:
    projects = tx.visible.projects
    name, origin, folder = (part and one_line(part) for part in structs.astuple(given))
    name = name[:NAME_LIMIT]
    if not projects.is_free(name):
        name = f"{name}-{len(projects.by_id) + 1}"
    if not name or not projects.is_free(name):
        raise Refusal(
            Code.NAME_TAKEN, f"No project can be called {quote(name)}. Rename it in the file."
        )
    created = Project(UNSAVED, name, origin, folder)
    if tx.writes:
        created = projects.save(created)
        tx.visible.forget()
    else:  # a dry run
        created = structs.replace(created, id=tx.new_id(Project))
        projects.by_id[created.id] = created
        tx.visible.pretend_lists([first_list(tx.new_id(TaskList), created.id)])
        tx.would_write = True
    return created


class ImportBook(ImportProject, kw_only=True):
    """A whole book. Its rows go in unchecked only if the checksum shows that nobody edited them."""

    rows: backup.Rows
    is_intact: bool
    event_lines: list[int]

    def restores(self, tx: Transaction) -> bool:
        return self.is_intact and backup.is_empty(tx) and not self.list_name

    def check_size(self, tx: Transaction) -> None:
        """A backup of any size is restored: an empty book has no writers to keep out."""
        if not self.restores(tx):
            others = len(self.rows[Event.table]) + len(self.decisions)
            check_import_size(self.entries, others, len(self.lists))

    def has_anything_new(self, tx: Transaction) -> bool:
        return self.restores(tx) or super().has_anything_new(tx)

    def bring_in(self, tx: Transaction, result: Imported) -> None:
        if self.restores(tx):
            if not self.dry_run:
                backup.restore(tx, self.rows, self.progress)
            result.restored = True
            result.count(self.rows[Task.table])
            result.notes = len(self.rows[Note.table])
            result.events = len(self.rows[Event.table])
            result.decisions = len(self.rows[Decision.table])
            return
        super().bring_in(tx, result)
        self._add_events(tx, result)
        if result.tasks:
            why = Reason.BOOK_NOT_EMPTY if self.is_intact else Reason.FILE_CHANGED
            checklists = len({item.checklist_id for item in self.rows[ChecklistItem.table]})
            lost = f"the old ids, the history, claims and {plural(checklists, 'checklist')}"
            result.remark(Reason.LIST_NAMED if self.list_name else why, lost)

    def _add_events(self, tx: Transaction, result: Imported) -> None:
        known = {event.uid for event in tx.find(Event)}
        calendars: dict[int, Calendar] = {each.id: each for each in self.rows[Calendar.table]}
        for calendar in calendars.values():
            result.remark(Reason.CALENDAR_NOT_ADDED, quote(calendar.name))
        new: list[Event] = []
        for line, event in zip(self.event_lines, self.rows[Event.table], strict=True):
            calendar = calendars.get(event.calendar_id or 0)
            if calendar and calendar.kind == "feed":
                continue
            event = structs.replace(event, calendar_id=None, read_only="")
            uid = one_line(event.uid) or new_uid()
            if uid in known:
                result.known += 1
                continue
            known.add(uid)
            with about(f"The event at line {line}"):
                new.append(checked(tx, structs.replace(event, id=tx.new_id(Event), uid=uid)))
        tx.insert("imported", new)
        result.events = len(new)
