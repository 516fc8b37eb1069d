"""Naming what a Markdown file has that did not become a task."""

import re
from bisect import bisect
from collections.abc import Iterable
from itertools import groupby

from duebook.common.text import quote
from duebook.formats.markdown import guesses
from duebook.formats.markdown.candidates import Candidate
from duebook.formats.markdown.collecting import Structure
from duebook.formats.markdown.lines import ITEM_WITH_BOX, Line
from duebook.formats.markdown.outline import Section
from duebook.formats.markdown.task_headings import with_those_around
from duebook.formats.markdown.titles import is_task_id, read_id

OPEN_WORK = re.compile(
    r"(?i)\W*+(to.?dos?|tasks|now|next|next steps|pending|in progress|backlog)\W*"
)
MARGIN = re.compile(r"[\s>|#]*+(?:[-*+] |\d+[.)] )?")


def loose_lines(structure: Structure) -> list[Line]:
    """The lines that are no task, no heading or label, and in no description."""
    used = {line.number for each in structure.tasks for line in (each.line, *each.body)}
    used.update(line.number for line in structure.passed_over)
    for each in (*structure.tasks, *structure.summaries):
        if each.kind == "row":
            used.update((each.line.number - 2, each.line.number - 1))  # the header, if it is first
    return [
        line
        for section in structure.sections
        for line in section.lines
        if line.number not in used and line.kind != "rule" and line.number not in section.labels
    ]


def not_taken(lines: list[Line], structure: Structure) -> list[Line]:
    taken = {each.line.number: each for each in structure.tasks}
    explained = {line.number for line in structure.criteria} | taken.keys()
    explained.update(number for section in structure.sections for number in section.labels)
    passed_over = {
        line.number
        for line in (*structure.passed_over, *_listed_as_open(structure), *_other_work(structure))
    }
    return [
        line
        for line in lines
        if line.number not in explained
        and (line.number in passed_over or _looks_like_task(line, taken))
    ]


def _listed_as_open(structure: Structure) -> list[Line]:
    """Where tasks are boxes, the loose items with none below a heading such as `To do`."""
    if any(each.kind != "item" for each in structure.tasks):
        return []
    described = {line.number for each in structure.tasks for line in each.body}
    return [
        line
        for section in structure.sections
        if OPEN_WORK.fullmatch(section.title)
        for line in section.lines
        if line.kind == "item" and not line.indent and line.number not in described
    ]


def _other_work(structure: Structure) -> list[Line]:
    """The headings that tell of work and gave no task, such as a `Step 2` with no boxes."""
    sections, tasks = structure.sections, structure.tasks
    if any(each.kind == "row" for each in tasks):
        return []
    rivals = {each for each in sections if each.id and each.id.form in ("phase", "step")}
    if not any(each.kind == "heading" or each.id for each in tasks):
        likely = guesses.likely_headings(sections)
        rivals |= guesses.lists_of_steps(sections)
        rivals |= set[Section]() if guesses.are_chapters(likely) else likely
    headings = {each.line.number for each in tasks}
    with_tasks = with_those_around({each.section for each in tasks})
    covered = {each.id for each in (*tasks, *with_tasks) if each.id}
    return [
        section.heading
        for section in rivals - with_tasks
        if section.lines
        and section.level > 1
        and section.id not in covered
        and not any(each.heading.number in headings for each in section.path())
    ]


def _looks_like_task(line: Line, taken: dict[int, Candidate]) -> bool:
    """A box or a task's heading that is hidden, or an item with no box in a list of boxes."""
    if line.kind in ("code", "comment", "heading"):
        is_heading = line.text.startswith("#") and is_task_id(read_id(line.text.lstrip("# ")))
        return is_heading or bool(ITEM_WITH_BOX.match(line.text))
    neighbours = (taken.get(line.number - 1), taken.get(line.number + 1))
    return line.kind == "item" and any(
        other and other.kind == "item" and other.line.indent == line.indent for other in neighbours
    )


def names(lines: Iterable[Line]) -> list[str]:
    return [f"{quote(MARGIN.sub('', line.text, 1), 40)} (line {line.number})" for line in lines]


def ranges(lines: list[Line], tasks: list[Candidate]) -> list[str]:
    """The lines between one task and the next, as `lines 7-9`."""
    starts = [each.line.number for each in tasks]
    found: list[str] = []
    for _, run in groupby((line.number for line in lines), lambda number: bisect(starts, number)):
        first, *others = run
        found.append(f"lines {first}-{others[-1]}" if others else f"line {first}")
    return found
