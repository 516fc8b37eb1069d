"""Reading a Markdown plan, by whichever structure it gives its tasks."""

from duebook.book.transfer.reasons import Reason
from duebook.book.transfer.task_import import Import
from duebook.formats.front_matter import FRONT_MATTER
from duebook.formats.markdown import ids, own_export, remarks
from duebook.formats.markdown.boxes import Boxes
from duebook.formats.markdown.cursor import read_todos
from duebook.formats.markdown.details import Details
from duebook.formats.markdown.escapes import unescape_task
from duebook.formats.markdown.lines import Line, parse_lines
from duebook.formats.markdown.links import Links
from duebook.formats.markdown.steps import are_in_order, set_steps
from duebook.formats.markdown.structure import find_structure
from duebook.formats.markdown.task_tags import mark_tags_as_headings


def read(text: str) -> Import:
    if own_export.is_export(text):
        return own_export.read(text)
    text = text.expandtabs(4)
    front_matter = FRONT_MATTER.match(text)
    lines = parse_lines(text, front_matter[0].rstrip().count("\n") + 2 if front_matter else 1)
    mark_tags_as_headings(lines)
    boxes = Boxes(lines)
    if front_matter and (plan := read_todos(front_matter)):
        plan.remarks[Reason.NOT_TAKEN] = remarks.names(
            line for line in lines if line.number in boxes.by_line
        )
        plan.remarks[Reason.UNDER_NO_TASK] = remarks.ranges(lines, [])
        return plan
    return _read_body(lines, boxes)


def _read_body(lines: list[Line], boxes: Boxes) -> Import:
    structure = find_structure(lines, boxes.by_line)
    details = Details(boxes, structure)
    ids.drop_false_ids(structure.tasks)
    for each in structure.tasks:
        details.read(each)
    tasks = ids.without_repeats(structure.tasks, structure.summaries)
    structure.passed_over += [each.line for each in {*structure.tasks}.difference(tasks)]
    structure.tasks = tasks
    set_steps(tasks)
    ids.nest_by_number(tasks)
    ids.set_source_ids(tasks)
    loose = remarks.loose_lines(structure)
    links = Links(tasks)
    links.add_stated(loose)
    in_order = are_in_order(tasks)
    unknown_statuses = details.settle_statuses(tasks)
    links.add_numbered_order(has_phases=in_order)
    for each in tasks:
        each.task.after[:] = dict.fromkeys(each.task.after)
        unescape_task(each.task)
    said = {
        Reason.NOT_TAKEN: remarks.names(remarks.not_taken(lines, structure)),
        Reason.CHECK: remarks.names(structure.criteria),
        Reason.MARK_GUESSED: list(details.guessed_marks.values()),
        **unknown_statuses,
        Reason.UNDER_NO_TASK: remarks.ranges(loose, tasks),
    }
    return Import(
        entries=[each.task for each in tasks],
        remarks={reason: subjects for reason, subjects in said.items() if subjects},
        steps_in_order=in_order,
        guessed=structure.guessed if tasks else "",
    )
