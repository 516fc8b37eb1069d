"""A task's description, fields and status, from its box, its title and the lines below it."""

from duebook.book.transfer.reasons import Guess
from duebook.common.text import quote
from duebook.formats.markdown.boxes import PLAIN_MARKS, Boxes
from duebook.formats.markdown.candidates import Candidate
from duebook.formats.markdown.collecting import Structure
from duebook.formats.markdown.fields import fields_in, set_field
from duebook.formats.markdown.fields_line import take_fields_line
from duebook.formats.markdown.lines import text_of
from duebook.formats.markdown.outline import Section, Trail
from duebook.formats.markdown.statuses import (
    BY_SIGN,
    CLOSED,
    HELD_BACK,
    Status,
    read_status,
    set_status,
    status_beside,
    status_of_heading,
)
from duebook.formats.statuses import Statuses


class Details:
    def __init__(self, boxes: Boxes, structure: Structure) -> None:
        self._boxes = boxes
        self._sections = structure.sections
        self._has_real_boxes = structure.guessed != Guess.LIST_ITEMS
        self.guessed_marks: dict[str, str] = {}
        """By mark, how it was read."""

    def read(self, each: Candidate) -> None:
        if each.kind == "row":
            return
        if each.box and self._has_real_boxes:
            self._read_box(each)
        if each.body and not each.task.text:  # its words begin on the line below its box
            each.task.text, each.body = each.body[0].text.strip(), each.body[1:]
        if each.body:
            each.task.description = take_fields_line(each.task, text_of(each.body))
            for field, value in fields_in(each.body):
                # Below a box, these are as likely to be part of what the task is to build.
                if each.kind == "heading" or field in ("after", "blocks", "priority"):
                    set_field(each, field, value)
                elif field == "status" and read_status(value) in HELD_BACK:
                    each.status = each.status or read_status(value)
        if not each.status:
            each.status = self._status_in_title(each)
            # "Add the state - cancelled" reads both ways.
            if each.status == "cancelled" and "~~" not in each.task.text:
                words = f"{quote(each.task.text, 40)} as cancelled ({each.task.where})"
                self.guessed_marks[words] = words

    def _read_box(self, each: Candidate) -> None:
        if not (box := each.box):
            return
        is_numbered = bool(each.id and each.id.form != "trailing")
        status = self._boxes.status(box, has_number=is_numbered)
        if box.is_optional:
            each.task.tags = ["optional"]
        if box.mark:
            each.status = status
        if box.mark not in PLAIN_MARKS and status not in CLOSED:
            each.task.extra["marked"] = f"[{box.mark}]"
        if self._boxes.is_guess(box):
            words = f"[{box.mark}] as {status} (line {each.line.number})"
            self.guessed_marks.setdefault(box.mark + status, words)

    def _status_in_title(self, each: Candidate) -> Status | None:
        title = each.task.text
        status = status_beside(title)
        if each.kind == "heading":
            return status
        if self._has_real_boxes:  # an empty box is not done, whatever stands beside it
            return status if status in HELD_BACK else None
        return status or BY_SIGN.get(title[:1])

    def settle_statuses(self, tasks: list[Candidate]) -> dict[str, list[str]]:
        """A task that states no status has that of its heading, or else that of its boxes.

        Gives the remark on the statuses that are not known.
        """
        statuses = Statuses()
        trails = {each.trail for each in tasks}
        by_trail: dict[Trail, Status | None] = {
            trail: _status_of_headings([title for _, title in trail]) for trail in trails
        }
        by_section = _statuses_of_phases(self._sections)
        open_parts = {each.parent for each in tasks if each.status not in CLOSED}
        with_parts = {each.parent for each in tasks}
        # Where some boxes are ticked, an empty one is meant.
        ticked_off = {each.parent for each in tasks if each.box and each.status == "done"}
        for each in tasks:
            has_box = each.box and self._has_real_boxes
            parent, around = each.parent, by_trail[each.trail] or by_section[each.section]
            if parent and parent.kind == "heading" and parent.status == "done":
                if each.status not in CLOSED and not (has_box and parent in ticked_off):
                    each.status = "done"
            elif not each.status and not parent and (around != "done" or not has_box):
                each.status = around
            if not each.status and not has_box and each.kind == "heading":
                marks = [self._boxes.status(box, has_number=False) == "done" for box in each.checks]
                is_ticked = all(marks) and each not in open_parts
                if is_ticked and (marks or each in with_parts):
                    each.status = "done"
            each.task.parent = parent and parent.task.key
            set_status(each.task, each.status)
            if not each.status:
                statuses.apply(each.task, each.unknown_status)
        return statuses.settle([each.task for each in tasks])


def _statuses_of_phases(sections: list[Section]) -> dict[Section | None, Status | None]:
    """For each section, what the `Status:` line that opens its phase says."""
    found: dict[Section | None, Status | None] = {None: None}
    for section in sections:
        lines = section.opening_lines() if section.is_phase and section.level > 1 else []
        stated = next((value for field, value in fields_in(lines) if field == "status"), "")
        found[section] = read_status(stated) or found[section.parent]
    return found


def _status_of_headings(titles: list[str]) -> Status | None:
    """What the nearest heading such as `Done` or `Phase 4 (deferred)` says of the tasks below."""
    for title in reversed(titles):
        if status := status_of_heading(title):
            return status
    return None
