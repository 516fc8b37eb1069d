"""Where the work most likely is, in a file that marks no tasks."""

from duebook.formats.markdown.lines import Line
from duebook.formats.markdown.outline import Section, plain_items, read_outline
from duebook.formats.markdown.task_headings import families, is_described, with_those_around
from duebook.formats.markdown.titles import ACTION_ITEMS, APPROACH, BACKGROUND, TASK_LIST, WORK


def likely_headings(sections: list[Section]) -> set[Section]:
    """Those that divide the plan's work, or else numbered ones with more than a list below."""
    if _lists_of_tasks(sections):
        return set()
    described = with_those_around({each for each in sections if is_described(each)})
    filled = with_those_around({each for each in sections if each.lines})
    choices: list[list[Section]] = []
    for family in families(sections):
        if len(parts := [each for each in family if each in filled and _divides_work(each)]) > 1:
            choices.append(parts)
        elif family[0].id and len(described.intersection(family)) * 2 > max(len(family), 2):
            choices.append(family)
    return set(max(choices, key=_rank)) if choices else set()


def are_chapters(headings: set[Section]) -> bool:
    """Whether only their numbers speak for them, as for those of any document."""
    return not any(each.is_phase or _divides_work(each) for each in headings)


def _divides_work(section: Section) -> bool:
    """As `1.2` does below a phase or `Approach`, or any heading below `Changes`."""
    parent = section.parent
    if not parent or parent.level < 2 or section.is_phase or BACKGROUND.fullmatch(section.title):
        return False
    is_numbered_part = bool(section.id and (parent.is_phase or APPROACH.fullmatch(parent.title)))
    return is_numbered_part or bool(WORK.fullmatch(parent.title))


def _rank(family: list[Section]) -> tuple[int, ...]:
    first = family[0]
    is_dotted = bool(first.id and "." in first.id.text)
    is_work = not are_chapters({first})
    return is_work and bool(first.id), is_work, is_dotted, first.is_phase, len(family)


def with_plain_items(lines: list[Line]) -> list[Section]:
    """The sections with their outermost list items, except where those are plainly no work."""
    sections = read_outline(lines, plain_items(lines))
    kept = (
        _lists_of_tasks(sections)
        or _lists_in_phases(sections)
        or lists_of_steps(sections)
        or {each for each in sections if each.items and not BACKGROUND.fullmatch(each.title)}
    )
    for section in sections:
        if kept and section not in kept:
            section.items = []
    return sections


def _lists(sections: list[Section]) -> list[Section]:
    return [each for each in sections if any(line.kind == "item" for line in each.lines)]


def _lists_of_tasks(sections: list[Section]) -> set[Section]:
    """The `Action items` of minutes, or the `Tasks` that each part of a plan has."""
    actions = {each for each in _lists(sections) if ACTION_ITEMS.fullmatch(each.title)}
    titled = {each for each in _lists(sections) if TASK_LIST.fullmatch(each.title)}
    if len(titled) < 2:
        return actions
    headings = {each for each in sections if each.level > 1 and TASK_LIST.fullmatch(each.title)}
    below = {each for each in _lists(sections) if headings.intersection(each.path())}
    return actions | titled | below


def _lists_in_phases(sections: list[Section]) -> set[Section]:
    found = {each for each in _lists(sections) if any(outer.is_phase for outer in each.path())}
    return found if sum(each.is_phase for each in sections) > 1 else set()


def lists_of_steps(sections: list[Section]) -> set[Section]:
    """The numbered lists below a heading such as `Steps`."""
    return {
        each
        for each in sections
        if each.level > 1
        and WORK.fullmatch(each.title)
        and any(line.kind == "item" and line.text[0].isdigit() for line in each.lines)
    }
