"""Making tasks of the chosen headings, boxes and rows, each with its parent and its lines."""

from collections import Counter

from msgspec import Struct

from duebook.book.transfer.reasons import Guess
from duebook.formats.markdown.candidates import Candidate, task_at
from duebook.formats.markdown.lines import Line
from duebook.formats.markdown.outline import Item, Section, identity_of
from duebook.formats.markdown.tables import Table
from duebook.formats.markdown.task_headings import is_check, is_prerequisite, overview_of_phases
from duebook.formats.markdown.titles import CHECKLIST, CLOSING_CHECKS, TASK_LIST, is_task_id


class Structure(Struct):
    sections: list[Section]
    tasks: list[Candidate] = []
    """In the file's order."""
    guessed: str = ""
    passed_over: list[Line] = []
    """The boxes and table rows that are no tasks, and in no description."""
    summaries: list[Candidate] = []
    """The rows that are no tasks, but may tell of one."""
    criteria: list[Line] = []
    """The boxes that stay in a task's description."""


class Collector:
    def __init__(
        self,
        structure: Structure,
        headings: set[Section],
        tables: dict[Section, list[Table]],
        taken: set[Section],
    ) -> None:
        self._structure = structure
        self._headings = headings
        self._tables = tables
        self._taken = taken
        self._owners: dict[Section | None, Candidate] = {}
        """The task that each section is, or is part of."""
        self._by_item: dict[Item | None, Candidate] = {}
        named = Counter(
            is_task_id(item.id)
            for section in structure.sections
            for item in section.items
            if not item.parent
        )
        self._has_named_tasks = bool(headings or taken) or named[True] > named[False]
        self._in_task_list = {
            section
            for section in structure.sections
            if section.items and any(map(_holds_work, section.path()))
        }
        """The sections with boxes below a heading such as `Tasks` or `Phase 2`."""
        phases = {each.id for each in headings}
        self._overview = {
            item for item in overview_of_phases(structure.sections) if item.id not in phases
        }
        """The boxes of phases that are steps, and no tasks."""

    def collect(self) -> None:
        for section in self._structure.sections:
            owner = self._owner(section)
            used = self._add_items(section, owner) | self._add_rows(section, owner)
            if owner:
                owner.body += [line for line in section.lines if line.number not in used]
        self._structure.tasks.sort(key=lambda task: task.line.number)

    def _owner(self, section: Section) -> Candidate | None:
        owner = self._owners.get(section.parent)
        if section in self._headings and section.parent:
            identity = identity_of(section.trail, "", section.title)
            task = task_at(section.heading, section.title, identity)
            heading = Candidate(
                task, "heading", section.heading, section.parent, section.trail, section.id
            )
            heading.box, heading.parent = section.box, owner
            owner = heading
            self._structure.tasks.append(owner)
        elif owner:
            owner.body.append(section.heading)
        if owner:
            self._owners[section] = owner
        return owner

    def _add_items(self, section: Section, owner: Candidate | None) -> set[int]:
        """Gives the numbers of the lines that became tasks or their descriptions."""
        used: set[int] = set()
        for item in section.items:
            if owner and is_check(item, section):
                self._structure.criteria.append(item.line)
                if not is_prerequisite(item, section):
                    owner.checks.append(item.box)
            elif item in self._overview or (not owner and self._is_closing_check(item, section)):
                self._structure.passed_over.append(item.line)
            else:
                task = task_at(item.line, item.box.text, item.identity)
                found = Candidate(task, "item", item.line, section, item.trail, item.id, item.box)
                found.parent = self._by_item.get(item.parent, owner)
                found.body = _own_lines(item) if owner else item.body
                self._by_item[item] = found
                self._structure.tasks.append(found)
                used.update(line.number for line in (item.line, *found.body))
        return used

    def _is_closing_check(self, item: Item, section: Section) -> bool:
        """Whether a box checks a plan whose tasks are elsewhere."""
        if item.parent:
            return item.parent not in self._by_item
        if is_task_id(item.id):
            return False
        if self._structure.guessed == Guess.HEADINGS:
            return True
        if not self._has_named_tasks:
            is_beside_tasks = bool(self._in_task_list) and section not in self._in_task_list
            is_checklist = section.level > 1 and bool(CHECKLIST.search(section.title))
            return is_beside_tasks and (is_checklist or is_check(item, section))
        is_closing = not section.id and section.level > 1 and CLOSING_CHECKS.search(section.title)
        return bool(is_closing) or is_check(item, section)

    def _add_rows(self, section: Section, owner: Candidate | None) -> set[int]:
        used: set[int] = set()
        for table in self._tables.get(section, ()):
            if section in self._taken and (table.is_sure or self._structure.guessed):
                for row in table.rows:
                    row.parent = owner
                self._structure.tasks += table.rows
                used.update(line.number for line in table.lines)
            elif not owner:
                self._structure.passed_over += [row.line for row in table.rows]
                self._structure.summaries += table.rows
        return used


def _holds_work(section: Section) -> bool:
    return section.level > 1 and (section.is_phase or bool(TASK_LIST.fullmatch(section.title)))


def _own_lines(item: Item) -> list[Line]:
    """A subtask's lines, up to the next field of the task around it, such as `**Files:**`."""
    if item.id and item.id.form == "step":
        return item.body
    for index, line in enumerate(item.body):
        if line.kind != "code" and line.indent <= item.box.indent and "**" in line.text[:6]:
            return item.body[:index]
    return item.body
