"""A project as it is exported, and taking in what another book exported."""

from datetime import UTC
from functools import cached_property

from msgspec import Struct, structs

from duebook.book.core.command import Command, Result
from duebook.book.core.list_names import PERSON
from duebook.book.core.projects import UNSAVED, first_list
from duebook.book.core.records import ChecklistItem, Event, Note, Project, Task, TaskList, new_uid
from duebook.book.core.transaction import Transaction
from duebook.book.tasks.lists import NAME_LIMIT, create_list
from duebook.book.transfer import backup
from duebook.book.transfer.event_checks import checked
from duebook.book.transfer.import_result import Imported
from duebook.book.transfer.imported_task import ImportedNote, ImportedTask, about
from duebook.book.transfer.limits import check_import_size
from duebook.book.transfer.task_import import Import
from duebook.common.dates import from_epoch, stored
from duebook.common.errors import Code, Refusal
from duebook.common.text import one_line, plural, quote

LAST_INSTANT = 10**14
"""A hand-edited time may lie beyond what a date can hold."""
SHARED = [
    name
    for name in ImportedTask.__struct_fields__
    if name in Task.__struct_fields__ and name not in ("parent", "found_in", "question")
]


class PortableProject(Struct, omit_defaults=True):
    name: str
    origin: str | None = None
    folder: str | None = None


class PortableList(Struct, omit_defaults=True):
    name: str
    color: str | None = None
    steps_in_order: bool = False
    project: PortableProject | None = None
    where: str = ""


def _instant(milliseconds: int) -> str:
    return stored(from_epoch(min(max(0, milliseconds), LAST_INSTANT), UTC))


def export_tasks(tasks: list[Task], notes: list[Note]) -> list[ImportedTask]:
    """Tasks without what holds only in their own book: ids, positions, claims and branches."""
    entries = {
        task.id: ImportedTask(**{name: getattr(task, name) for name in SHARED}) for task in tasks
    }
    for task in tasks:
        entry = entries[task.id]
        entry.created_at = _instant(task.created_at)
        entry.done_at = None if task.done_at is None else _instant(task.done_at)
        entry.after = [entries[other].uid for other in task.after if other in entries]
    for note in notes:
        if entry := entries.get(note.task_id):
            entry.notes.append(ImportedNote(note.text, note.author, _instant(note.at)))
    return [entries[task.id] for task in tasks]


class ProjectExport(Result):
    about: PortableProject
    lists: list[PortableList]
    entries: list[ImportedTask]


class GetProjectExport(Command[ProjectExport]):
    """A project's lists and tasks, the same from whichever book holds them."""

    def apply(self, tx: Transaction) -> ProjectExport:
        project = tx.visible.project
        if project is None:
            raise Refusal(Code.PROJECT_NOT_FOUND, "That is no project. Give its name or folder.")
        names = {
            each.id: "" if each.builtin else each.name
            for each in tx.visible.lists.values()
            if each.project_id == project.id
        }
        tasks = tx.among(Task, names, "list_id")
        tasks.sort(key=lambda task: (names[task.list_id], task.position))
        entries = export_tasks(tasks, tx.among(Note, [task.id for task in tasks], "task_id"))
        for task, entry in zip(tasks, entries, strict=True):
            entry.list_name = names[task.list_id] or None
        lists = [
            PortableList(name or "wip", each.color if name else None, each.steps_in_order)
            for name, each in sorted((names[key], tx.visible.lists[key]) for key in names)
            if name or each.steps_in_order
        ]
        return ProjectExport(PortableProject(project.name, project.origin), lists, entries)


class ImportWithLists(Import, kw_only=True):
    """Tasks whose lists, and the projects of those, are made here as they were there."""

    lists: dict[str, PortableList]
    """By what the entries call them."""

    def check_size(self, tx: Transaction) -> None:
        check_import_size(self.entries, lists=len(self.lists))

    def bring_in(self, tx: Transaction, result: Imported) -> None:
        super().bring_in(tx, result)
        used = {entry.list_name for entry in self.entries}
        for name, each in self.lists.items():
            if name not in used and not self.list_name:
                with about(f"The list at {each.where}"):
                    self.list_called(tx, name)

    def list_called(self, tx: Transaction, name: str | None) -> TaskList:
        if self.list_name:
            return super().list_called(tx, name)
        given = self.lists[name or ""]
        # A project goes into the one that the caller is in, if any.
        project = tx.visible.project or (given.project and _project(tx, given.project))
        address = f"{project.name if project else PERSON}/{given.name}"
        found = tx.visible.find_list(address)
        if found and found.builtin and given.steps_in_order and not found.open_count:
            return tx.update("edited", found, steps_in_order=True)
        return found or create_list(tx, address, given.color, given.steps_in_order)


def _project(tx: Transaction, given: PortableProject) -> Project:
    """The same project in this book, which is made if need be."""
    projects = tx.visible.projects
    name, origin, folder = (part and one_line(part) for part in structs.astuple(given))
    name = name[:NAME_LIMIT]
    for project in projects.by_id.values():
        if origin and project.origin == origin:
            return projects.survivor(project)
    named = projects.named(name)
    if named and not (origin and named.origin):  # two origins that differ are two projects
        return named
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
    return created


class ImportBook(ImportWithLists, kw_only=True):
    """A whole book. Its rows go in unchecked only if the checksum shows that nobody edited them."""

    rows: backup.Rows
    checksum: str
    event_lines: list[int]

    @cached_property
    def is_intact(self) -> bool:
        return self.checksum == backup.checksum(self.rows)

    def restores(self, tx: Transaction) -> bool:
        return self.is_intact and backup.is_empty(tx) and not self.list_name

    def check_size(self, tx: Transaction) -> None:
        """A backup of any size is restored: an empty book has no writers to keep out."""
        if not self.restores(tx):
            check_import_size(self.entries, len(self.rows[Event.table]), len(self.lists))

    def plan(self, tx: Transaction) -> None:
        if not self.restores(tx):
            super().plan(tx)

    def bring_in(self, tx: Transaction, result: Imported) -> None:
        if self.restores(tx):
            if not self.dry_run:
                backup.restore(tx, self.rows, self.progress)
            result.restored = True
            result.count(self.rows[Task.table])
            result.notes = len(self.rows[Note.table])
            result.events = len(self.rows[Event.table])
            return
        super().bring_in(tx, result)
        self._merge_events(tx, result)
        why = (
            "this book is not empty" if self.is_intact else "the file was changed after its export"
        )
        why = "a list was named" if self.list_name else why
        if result.tasks:
            checklists = plural(
                len({item.checklist_id for item in self.rows[ChecklistItem.table]}), "checklist"
            )
            result.remark(
                f"Left out, as {why}", f"the old ids, the history, claims and {checklists}"
            )

    def _merge_events(self, tx: Transaction, result: Imported) -> None:
        known = {event.uid for event in tx.find(Event)}
        new: list[Event] = []
        for line, event in zip(self.event_lines, self.rows[Event.table], strict=True):
            uid = one_line(event.uid) or new_uid()
            if uid in known:
                result.known += 1
                continue
            known.add(uid)
            with about(f"The event at line {line}"):
                new.append(checked(tx, structs.replace(event, id=tx.new_id(Event), uid=uid)))
        tx.insert("imported", new)
        result.events = len(new)
