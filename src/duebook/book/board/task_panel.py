"""One task with everything about it, ready to be laid out."""

from duebook.book.board.markdown import Element, elements
from duebook.book.board.relatives import Relatives, relatives_of
from duebook.book.board.task_links import link_task_ids
from duebook.book.core.command import Command, Result, needs
from duebook.book.core.records import Task
from duebook.book.core.transaction import Transaction
from duebook.book.tasks.info import TaskInfo, describe_tasks
from duebook.common.caller import TODO_READ


class TaskPanel(Result):
    task: TaskInfo
    description: list[Element | str]
    notes: list[list[Element | str]]
    """The text of each of the task's notes."""
    after: list[TaskInfo]
    relatives: Relatives


class GetTaskPanel(Command[TaskPanel]):
    access = needs(TODO_READ)

    task: str

    def apply(self, tx: Transaction) -> TaskPanel:
        found = tx.visible.require_task(self.task)
        (task,) = describe_tasks(tx, [found])
        after = [
            other for other in tx.among(Task, found.after) if other.list_id in tx.visible.lists
        ]
        notes = [elements(note.text) for note in task.notes]
        description = elements(task.description, tickable=True)
        link_task_ids(tx, description, *notes)
        return TaskPanel(
            task, description, notes, describe_tasks(tx, after, full=False), relatives_of(tx, found)
        )
