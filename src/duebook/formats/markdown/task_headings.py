"""Which headings are tasks, as `Task 3: Add the route` is, and which only group them."""

import re
from collections import Counter, defaultdict

from duebook.formats.markdown.fields import field_called, fields_in
from duebook.formats.markdown.outline import LEAD, Item, Section
from duebook.formats.markdown.statuses import read_status, status_beside
from duebook.formats.markdown.titles import CRITERIA, introduces_checks, is_task_id

NOT_WORK = re.compile(r"(N?FR|REQ|ADR|AC|SC|DEC|RISK|TC|UC|[DQRV])[-_]?$")
"""The prefixes of requirements, decisions, risks, tests and the like."""
ASPECT = re.compile(r"(?i)\b(files?|goal|why|problem|fix|objective|deliverables?|done when)\W*:")
"""A label such as one piece of work has."""


def is_check(item: Item, section: Section) -> bool:
    """Whether a box is one of the criteria of the work that it stands under."""
    while item.parent:
        item = item.parent
    if is_task_id(item.id) or (item.id and item.id.form == "step"):
        return is_prerequisite(item, section)
    titles = [item.lead]
    for each in section.path():
        if (each.id and each.id.form != "number") or each.box or each.level == 1:
            break
        if not each.id or CRITERIA.search(each.title):  # "5. Validation" is a part of the work
            titles.append(each.title)
    return any(map(introduces_checks, titles))


def is_prerequisite(item: Item, section: Section) -> bool:
    return "after" in (field_called(item.lead), field_called(section.title))


def stated_tasks(sections: list[Section], with_tables: set[Section]) -> set[Section]:
    """The headings that the file marks as tasks: by a word, an id, a box or a status."""
    named = {each for each in sections if each.box or (is_task_id(each.id) and _is_one_task(each))}
    listing = {each for each in sections if any(is_task_id(item.id) for item in each.items)}
    with_boxes = {each for each in sections if _has_work(each)}
    holding_tasks = with_those_around(listing | with_tables) | _those_around(named)
    holding_boxes = with_those_around(with_boxes)
    found: set[Section] = set()
    # Innermost first, since a heading above tasks is their phase.
    for family in sorted(families(sections), key=lambda family: -family[0].level):
        free = [
            each
            for each in family
            if each not in holding_tasks and not named.intersection(each.path())
        ]
        marked = {each for each in free if _is_marked(each, has_boxes=each in holding_boxes)}
        is_marked = len(marked) >= max(2, len(family) / 2) and (
            not (named or listing) or all(map(_has_fields, marked))
        )
        lacks_only_boxes = family[0].id and sum(bool(each.box) for each in family) > len(free)
        if not (is_marked or lacks_only_boxes):
            continue
        members = {each for each in free if family[0].id or each in marked or _has_status(each)}
        found |= members
        holding_tasks |= _those_around(members)
    return named | found | (_listed_phases(sections) - holding_tasks)


def _listed_phases(sections: list[Section]) -> set[Section]:
    """The phases that an overview gives a box each, as a roadmap does."""
    listed = {item.id for item in overview_of_phases(sections)}
    return {each for each in sections if each.id in listed}


def overview_of_phases(sections: list[Section]) -> set[Item]:
    """The boxes such as `Phase 2` that stand for one heading elsewhere."""
    uses = Counter(each.id for each in sections if each.is_phase)
    phases = {phase for phase, count in uses.items() if count == 1}
    boxes = {
        item
        for section in sections
        for item in section.items
        if item.id in phases and not any(each.id in phases for each in section.path())
    }
    with_parts = {item.parent for section in sections for item in section.items}
    return boxes if len(boxes) > 1 and not boxes & with_parts else set()


def _is_one_task(section: Section) -> bool:
    """Not so if the boxes below it are its peers, as T002 is under the heading T001."""
    own = section.id
    if not own or own.form != "code":
        return True
    below = (item.id for item in section.items if item.id and not is_check(item, section))
    return not any(
        each.prefix == own.prefix and not each.text.startswith(own.text) for each in below
    )


def _has_work(section: Section) -> bool:
    return any(not is_check(item, section) for item in section.items)


def _those_around(sections: set[Section]) -> set[Section]:
    return {outer for section in sections for outer in section.path()[1:]}


def with_those_around(sections: set[Section]) -> set[Section]:
    return sections | _those_around(sections)


def families(sections: list[Section]) -> list[list[Section]]:
    """The headings of one level whose ids have one shape, or that have no id."""
    families: defaultdict[object, list[Section]] = defaultdict(list)
    for section in sections[1:]:
        if found := section.id:
            families[section.level, found.form, "-" in found.text].append(section)
        else:
            families[section.level, section.parent].append(section)
    return list(families.values())


def _has_fields(section: Section) -> bool:
    """Whether it states a status or its dependencies, before any box."""
    return any(
        (field == "status" and read_status(value)) or (field == "after" and section.id)
        for field, value in fields_in(section.opening_lines())
    )


def _has_status(section: Section) -> bool:
    """Also one that is not known, if no boxes follow."""
    return not section.items and any(field == "status" for field, _ in fields_in(section.lines))


def _is_marked(section: Section, *, has_boxes: bool) -> bool:
    found = section.id
    if not found or found.form == "phase":
        is_ticked = bool(found and status_beside(section.title) and is_described(section))
        return not has_boxes and (_has_fields(section) or is_ticked)
    if found.form == "code" and NOT_WORK.match(found.prefix):
        return False
    if _has_fields(section) or (found.form == "code" and "-" in found.text):
        return True
    return not has_boxes and (found.form in ("step", "story") or bool(status_beside(section.title)))


def is_described(section: Section) -> bool:
    """Whether what is under it tells of one piece of work, rather than listing several."""
    if not section.lines:
        return False
    bullets = [line for line in section.lines if line.kind == "item" and not line.indent]
    if section.items or not bullets or any(line.kind == "code" for line in section.lines):
        return True
    labelled = (line for line in section.lines if not line.indent and LEAD.match(line.text))
    return any(ASPECT.search(line.text) for line in labelled)
