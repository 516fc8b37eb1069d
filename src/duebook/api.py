"""The Python door. Methods take the arguments of the MCP tools, and give typed results."""

from collections.abc import Mapping, Sequence
from typing import Any

from duebook.book.book import Book
from duebook.book.caller import Caller
from duebook.book.checklists import ReadChecklist, Todo, TodosWritten, WriteChecklist
from duebook.book.command import Command, T
from duebook.book.decoding import decode
from duebook.book.filing import AddTasks, Filed
from duebook.book.history import ReadLog, ShownRevision
from duebook.book.listing import ListTasks
from duebook.book.lists import ChangeLists, ListsChanged, ShowLists, ShownList
from duebook.book.next_task import NextTask
from duebook.book.shown import ShownTask
from duebook.book.undo import Undo, Undone
from duebook.book.updating import TasksChanged, UpdateTasks
from duebook.settings import Settings

Fields = Mapping[str, Any]


class OpenBook(Book):
    """A book and the one caller who uses it. A refused call raises `duebook.Refusal`."""

    def __init__(self, settings: Settings, caller: Caller, **options: Any) -> None:
        super().__init__(settings.database, language=settings.language, **options)
        self.caller = caller

    def call(self, kind: type[Command[T]], /, **arguments: Any) -> T:
        return self.run(decode(kind, arguments), self.caller)

    def add(self, tasks: str | Sequence[str | Fields], **options: Any) -> Filed:
        """File tasks in order, as `backlog_add` does."""
        return self.call(AddTasks, tasks=tasks, **options)

    def tasks(self, **options: Any) -> list[ShownTask]:
        """The open tasks in order, or those that the options of `backlog_list` pick."""
        return self.call(ListTasks, **options).tasks

    def update(self, ops: Sequence[Fields], **options: Any) -> TasksChanged:
        """Apply the operations of `backlog_update`. Each has its own outcome."""
        return self.call(UpdateTasks, ops=ops, **options)

    def next(self, **options: Any) -> ShownTask | None:
        return self.call(NextTask, **options).task

    def lists(self, **options: Any) -> list[ShownList]:
        return self.call(ShowLists, **options).lists

    def update_lists(self, ops: Sequence[Fields], **options: Any) -> ListsChanged:
        """Apply the operations of `backlog_categories`."""
        return self.call(ChangeLists, ops=ops, **options)

    def todo_read(self, **options: Any) -> list[Todo]:
        return self.call(ReadChecklist, **options).todos

    def todo_write(self, todos: Sequence[Fields] | None = None, **options: Any) -> TodosWritten:
        return self.call(WriteChecklist, todos=todos, **options)

    def log(self, **options: Any) -> list[ShownRevision]:
        """The latest revisions, newest first."""
        return self.call(ReadLog, **options).revisions

    def undo(self, revision: int | None = None) -> Undone:
        return self.call(Undo, revision=revision)
