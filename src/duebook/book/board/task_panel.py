"""One task with everything about it, ready to be laid out."""

from duebook.book.board.markdown import Element, elements
from duebook.book.core.command import Command, Result
from duebook.book.core.records import Task
from duebook.book.core.transaction import Work
from duebook.book.tasks.info import ShownTask, show_tasks


class Details(Result):
    task: ShownTask
    description: list[Element | str]
    notes: list[list[Element | str]]
    """The text of each of the task's notes."""
    after: list[ShownTask]


class ShowDetails(Command[Details]):
    task: str

    def apply(self, work: Work) -> Details:
        found = work.view.require_task(self.task)
        (task,) = show_tasks(work, [found])
        after = [it for it in work.among(Task, found.after) if it.list_id in work.view.lists]
        notes = [elements(note.text) for note in task.notes]
        return Details(task, elements(task.description), notes, show_tasks(work, after, full=False))
