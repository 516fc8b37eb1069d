"""Ticking a box in a task's description."""

from duebook.book.core.records import Task
from duebook.book.core.transaction import Transaction
from duebook.book.tasks.boxes import Box, boxes_in, with_box
from duebook.book.tasks.changes.operations import TaskOp
from duebook.book.tasks.work.claims import refusal
from duebook.common.errors import Code
from duebook.common.text import quote


class Tick(TaskOp, tag="tick"):
    box: int
    """Its place among the description's boxes, from 0."""
    done: bool = True
    was: str | None = None
    """Its label as the caller last read it, by which it is found if it has moved since."""

    def compares_stored_values(self) -> bool:
        return self.was is not None

    def change(self, tx: Transaction, task: Task) -> tuple[str, str]:
        box = self._find(task)
        if box.checked != self.done:
            tx.update("edited", task, description=with_box(task.description, box, self.done))
        return f"{'ticked' if self.done else 'unticked'} a box of", f": {quote(box.label)}"

    def _find(self, task: Task) -> Box:
        boxes = boxes_in(task.description)
        if self.box < len(boxes) and self.was in (None, boxes[self.box].label):
            return boxes[self.box]
        if self.was is None:
            there = f"They go from 0 to {len(boxes) - 1}." if boxes else "It has none."
            raise refusal(
                Code.NOT_FOUND, task, f"has no box {self.box} in its description. {there}"
            )
        alike = [box for box in boxes if box.label == self.was]
        if len(alike) != 1:
            message = "has had its description changed by someone else."
            raise refusal(Code.CONFLICT, task, message, field="description")
        return alike[0]
