"""Naming each task's step after its phase or heading, and telling whether steps go in order."""

from collections import Counter
from itertools import groupby, pairwise

from duebook.formats.markdown.candidates import Candidate
from duebook.formats.markdown.outline import Section, Trail
from duebook.formats.markdown.titles import read_id


def set_steps(tasks: list[Candidate]) -> None:
    outermost = [each for each in tasks if not each.parent]
    names = _names_by_trail({each.trail for each in outermost})
    if len(names) == 1 and outermost[0].kind == "heading":
        # The nearest heading is whichever came last, such as "Constraints". The title says more.
        names = {trail: trail[0][1] if trail else "" for trail in names}
    phases = _phases({each.section for each in outermost})
    for each in tasks:
        task, phase = each.task, phases.get(each.section)
        if each.parent:
            task.group = each.parent.task.group
        elif phase and not task.group:
            task.group = phase.title
            if each.trail and each.trail[-1][1] != phase.title and each.section is not phase:
                task.extra["section"] = each.trail[-1][1]
        elif not task.group:
            task.group = names[each.trail]


def _names_by_trail(trails: set[Trail]) -> dict[Trail, str]:
    """The nearest heading. One such as "Goals" that repeats needs the one above it too."""
    uses = Counter(trail[-1][1] for trail in trails if trail)
    names: dict[Trail, str] = {}
    for trail in trails:
        is_repeated = trail and uses[trail[-1][1]] > 1
        names[trail] = " / ".join(title for _, title in trail[-2 if is_repeated else -1 :])
    return names


def _phases(sections: set[Section]) -> dict[Section, Section]:
    """Each section's outermost phase, apart from one that is around the whole plan."""
    around = {
        section: [each for each in reversed(section.path()) if _is_phase(each)]
        for section in sections
    }
    outermost = {phases[0] for phases in around.values() if phases}
    found: dict[Section, Section] = {}
    for section, phases in around.items():
        if len(outermost) == 1 and (len(phases) > 1 or (phases and phases[0].level == 1)):
            phases = phases[1:]
        if phases:
            found[section] = phases[0]
    return found


def _is_phase(section: Section) -> bool:
    return bool(section.id and section.id.form in ("phase", "step"))


def are_in_order(tasks: list[Candidate]) -> bool:
    """Whether most tasks are in numbered phases that follow each other, as their links do."""
    runs = [list(run) for _, run in groupby(tasks, lambda each: each.task.group)]
    phases = [(run, number) for run in runs if (number := _phase_number(run[0])) is not None]
    if len(phases) < 2 or sum(len(run) for run, _ in phases) * 2 < len(tasks):
        return False
    if len({run[0].task.group for run in runs}) < len(runs):
        return False
    if any(later and later < earlier for (_, earlier), (_, later) in pairwise(phases)):
        return False
    places = {each.task.key: place for place, run in enumerate(runs) for each in run}
    return all(
        places.get(key, 0) <= places[each.task.key] for each in tasks for key in each.task.after
    )


def _phase_number(first: Candidate) -> list[int] | None:
    """The number of a task's phase, empty for a letter. None where its step is no phase."""
    step = read_id(first.task.group.rpartition(" / ")[2]) or read_id(first.task.group)
    if not step:
        return None
    # OpenSpec's "2. Build" is a phase, since it holds task 2.1. "2. Frontend" may be just a topic.
    holds_its_number = first.id and first.id.key.startswith(f"{step.key}.")
    if step.form in ("phase", "step") or (
        step.form == "number" and (holds_its_number or "." in step.text)
    ):
        return [int(part) for part in step.text.split(".") if part.isdecimal()]
    return None
