"""The ids of a plan's tasks: which are real, which repeat a task, and which make subtasks."""

from collections import Counter, defaultdict

from duebook.formats.markdown.candidates import Candidate
from duebook.formats.markdown.outline import WORD
from duebook.formats.markdown.titles import is_task_id

RANKS = {"heading": 0, "item": 1, "row": 2}


def drop_false_ids(tasks: list[Candidate]) -> None:
    """`UTF-8` and `P1` begin titles too. Ids have a prefix in common, and seldom repeat."""
    by_prefix: defaultdict[str, list[Candidate]] = defaultdict(list)
    for each in tasks:
        if each.kind == "item" and each.id and each.id.form == "code" and not is_task_id(each.id):
            by_prefix[each.id.prefix].append(each)
    for members in by_prefix.values():
        distinct = len({each.id for each in members})
        if distinct < 2 or distinct * 4 < len(members) * 3:
            for each in members:
                each.id = None


def without_repeats(tasks: list[Candidate], summaries: list[Candidate]) -> list[Candidate]:
    """A summary that lists the tasks again, as boxes or rows, only adds their status and links."""
    firsts: dict[str, Candidate] = {}
    replaced: dict[Candidate | None, Candidate] = {}
    for each in (*sorted(tasks, key=lambda each: RANKS[each.kind]), *summaries):
        if each.id and each.id.form != "step":
            first = firsts.setdefault(each.id.key, each)
            if first is not each and _repeats(each, first):
                replaced[each] = first
                first.status = first.status or each.status
                first.waits_for = first.waits_for or each.waits_for
    for each in tasks:
        each.parent = replaced.get(each.parent, each.parent)
    return [each for each in tasks if each not in replaced]


def _repeats(later: Candidate, first: Candidate) -> bool:
    """Plans count anew in each phase, so among tasks of one kind an equal number says nothing."""
    if later.kind == first.kind != "row" or not later.id or not first.id:
        return False
    is_by_name = is_task_id(later.id) or later.id.form == "code"
    if later.id.form == first.id.form == "phase":
        return later.kind != first.kind
    if is_by_name and later.id.text == first.id.text:
        return True
    words, others = ({*WORD.findall(each.task.text.lower())} for each in (later, first))
    return later.kind != first.kind and len(words & others) * 2 > len(words)


def nest_by_number(tasks: list[Candidate]) -> None:
    """Make 1.2 a subtask of the 1 before it, within one step."""
    latest: dict[str, Candidate] = {}
    for each in tasks:
        if each.id and each.id.form not in ("step", "phase"):
            parent = latest.get(each.id.key.rpartition(".")[0])
            if parent and not each.parent and parent.task.group == each.task.group:
                each.parent = parent
            latest[each.id.key] = each


def set_source_ids(tasks: list[Candidate]) -> None:
    """An id that repeats, as `Step 1` does, is told apart by its parent's id or else its step."""
    uses: Counter[str] = Counter()
    for each in tasks:
        if not each.id:
            continue
        name = each.id.text
        if each.id.form in ("step", "phase"):
            name = f"{each.id.form} {name}"
        if each.parent and (each.id.form == "step" or name.isdecimal()):
            name = f"{each.parent.task.source_id or each.parent.task.identity} / {name}"
        elif uses[name]:
            name = f"{' '.join(WORD.findall(each.task.group))} / {name}"
        uses[name] += 1
        if uses[name] == 1:
            each.task.source_id = name
