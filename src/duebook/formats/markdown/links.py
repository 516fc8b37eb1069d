"""What waits for what in a plan: the dependencies that it states, and the order that it numbers."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cached_property
from itertools import product

from duebook.formats.markdown.candidates import Candidate
from duebook.formats.markdown.fields import set_field
from duebook.formats.markdown.lines import Line
from duebook.formats.markdown.tables import fields_by_id
from duebook.formats.markdown.titles import (
    CODE,
    NUMBER,
    STEP_WORDS,
    TASK_WORDS,
    TITLE_LENGTH,
    id_key,
    is_task_id,
    plain_spaces,
)

IN_WORDS = re.compile(
    r"(?i)(?:\bdepends? on|\bblocked by|(?<=[(\[（])(?:depends|deps?|after|requires|needs)|依赖于?)"
    r"\b[:：*\s]*+([^()\[\]（）;]{1,2000})"
)
_ID = rf"#?(?:{CODE}|{NUMBER})"
_WORD = rf"(?i:(?:{TASK_WORDS}|story|step)s?)\s?"
REFERENCE = re.compile(
    rf"(?<![A-Za-z0-9./-])(?P<word>{_WORD})?(?P<first>{_ID})"
    rf"(?:\s?(?:[-–~]|\.\.|to|through)\s?(?:{_WORD})?(?P<last>{_ID}))?(?![A-Za-z0-9])"
)
SEPARATOR = re.compile(r"[,;&+、，]|\band\b|<br ?/?>")
ASIDE = re.compile(r"\([^()]*\)")
PHASE = re.compile(r"(?i)phases? ?(\w+)")
PHASES = re.compile(r"(?i)\bphases ((?:\d{1,9}+|[-–,& ]|and|to|through)++)")
CAVEAT = re.compile(r"(?i)\. |;|\b(?:not|parallel|unlike|independent)\b")
SUBJECT = re.compile(rf"\W*+(?:{_WORD})?({_ID})[*:\s]++(?=(?i:depends|blocked by))")
PARALLEL = re.compile(r"\[P\]|\(P\)|(?i:[(\[]parallel[)\]])")
PLAN_OF_PHASE = re.compile(r"\W{0,3}([\d.]{1,9})-\d\d\b")
"""GSD's `02-01`, the first plan of phase 2."""
STEPS = re.compile(rf"(?i)(?<!next )\b({STEP_WORDS})s\W*$")
NUMBER_FIRST = re.compile(r"[#* ]*+\d++[.)] ")
RANGE_LIMIT = 100


class Links:
    def __init__(self, tasks: list[Candidate]) -> None:
        self._tasks = tasks
        self._by_id: dict[tuple[str | None, str], Candidate] = {}
        """By step and id, for plans that count anew in each step, and by None and id."""
        self._phases: dict[str, Candidate] = {}
        for each in sorted(tasks, key=lambda each: bool(each.parent)):
            if each.id and each.id.form == "phase":
                self._phases.setdefault(each.id.key, each)
            elif each.id and not (each.id.form == "step" and each.parent):
                for step, name in product((each.task.group, None), (each.id.text, each.id.key)):
                    self._by_id.setdefault((step, name), each)

    @cached_property
    def _by_title(self) -> dict[str, Candidate]:
        return {each.task.text.strip("*` ").casefold(): each for each in reversed(self._tasks)}

    def add_stated(self, loose_lines: list[Line]) -> None:
        """From each task's title and fields, from tables, and from `T005 depends on T003`."""
        for line in loose_lines:
            subject = SUBJECT.match(line.text) if line.kind != "code" else None
            if subject and (each := self._by_id.get((None, id_key(subject[1])))):
                each.waits_for = each.waits_for or []
                each.waits_for += IN_WORDS.findall(line.text)
        for name, field, text in fields_by_id(loose_lines):
            if each := self._by_id.get((None, id_key(name))):
                set_field(each, field, text)
        for each in self._tasks:
            for text in (*_said_in_words(each), *(each.waits_for or ())):
                each.task.after += self._keys(each, text)
            if each.task.after:
                each.waits_for = each.waits_for or []
            elif each.waits_for:  # it names no task, but libraries or the like
                each.waits_for = None
        by_key = {each.task.key: each for each in self._tasks}
        for each in self._tasks:
            for key in (key for text in each.blocks for key in self._keys(each, text)):
                if other := by_key.get(key):
                    other.task.after.append(each.task.key)

    def _keys(self, each: Candidate, text: str) -> Iterator[str]:
        """The keys of the tasks that `text` names. An id that no task has stands for itself."""
        for name in _phases_in(text):
            if (other := self._phases.get(id_key(name))) and other is not each:
                yield other.task.key
        for part in SEPARATOR.split(ASIDE.sub(" ", text)):
            part = part.strip("*_`[]. ")
            phase = PHASE.match(part)
            whole = (
                self._find(each, part)
                or self._by_title.get(part.casefold())
                or (phase and self._phases.get(id_key(phase[1])))
            )
            names = [] if whole else list(_ids_in(part))
            if whole and whole is not each:
                yield whole.task.key
            for name in names:
                other = self._find(each, name)
                if other and other is not each:
                    yield other.task.key
                elif not other and self._by_id and _is_like_an_id(name, each):
                    yield name

    def _find(self, each: Candidate, name: str) -> Candidate | None:
        """An id as it is written comes first, since `Task 1` may stand above a `T001`."""
        places = product((name, id_key(name)), (each.task.group, None))
        return next(filter(None, (self._by_id.get((step, key)) for key, step in places)), None)

    def add_numbered_order(self, *, has_phases: bool) -> None:
        """Let each numbered task wait for the one before. A run of `[P]` tasks goes together."""
        is_spec_kit = has_phases or any(PARALLEL.search(each.task.text) for each in self._tasks)
        runs: defaultdict[object, list[Candidate]] = defaultdict(list)
        for each in self._tasks:
            if _is_numbered(each, is_spec_kit):
                crosses_steps = each.kind == "heading" and not has_phases
                runs[each.parent, each.kind, crosses_steps or each.task.group].append(each)
        # Where a plan gives many dependencies it gives them all, and its numbers are only names.
        counts = Counter((each.kind, bool(each.parent)) for each in self._tasks)
        stating = Counter(
            (each.kind, bool(each.parent)) for each in self._tasks if each.waits_for is not None
        )
        for run in runs.values():
            level = (run[0].kind, bool(run[0].parent))
            if stating[level] * 3 < counts[level] and not _looks_ahead(run):
                _chain(run)


def _said_in_words(each: Candidate) -> Iterator[str]:
    """What follows `depends on` in a title, or in a row's other cells, to the sentence's end."""
    yield from IN_WORDS.findall(plain_spaces(each.task.text))
    if each.kind == "row":
        for cell in each.task.extra.values():
            yield from (text.partition(". ")[0] for text in IN_WORDS.findall(plain_spaces(cell)))


def _is_like_an_id(name: str, each: Candidate) -> bool:
    """`AUTH-7` is one in a plan that has such ids. Elsewhere it may as well be `UTF-8`."""
    has_code = bool(each.id and each.id.form == "code")
    return bool(re.match(r"#?(T|TASK-)?\d", name) or (has_code and re.match(r"[A-Z]+-\d", name)))


def _phases_in(text: str) -> Iterator[str]:
    """The numbers in `Phases 3 and 4` or `Phases 1-3`."""
    for listed in PHASES.findall(CAVEAT.split(text, maxsplit=1)[0]):
        for part in SEPARATOR.split(listed):
            yield from _ids_in(part.strip())


def _ids_in(part: str) -> Iterator[str]:
    """A bare number is an id only at the start, since `Node 20` is a dependency too."""
    for match in REFERENCE.finditer(part):
        first, last = match["first"], match["last"]
        rest = part[match.end() : match.end() + 12].strip()
        is_alone = not match.start() and not re.match(r"(?!complete|done|must)\w", rest)
        if match["word"] or is_alone or not first.lstrip("#")[0].isdigit():
            yield first
            if last:
                yield from _range_after(first, last)


def _range_after(first: str, last: str) -> list[str]:
    """T009 and T010, for T008 and T010."""
    stem = first.rstrip("0123456789")
    low, high = first[len(stem) :], last[len(last.rstrip("0123456789")) :]
    if not low or not high or not stem.endswith(last.removesuffix(high)):
        return [last]
    between = range(int(low) + 1, int(high))[:RANGE_LIMIT]
    return [stem + str(number).zfill(len(low)) for number in (*between, int(high))]


def _is_numbered(each: Candidate, is_spec_kit: bool) -> bool:
    """A code such as BUG-12 says nothing of order, and neither does a row's number."""
    if each.parent and each.parent.id and (plan := PLAN_OF_PHASE.match(each.task.text)):
        return id_key(plan[1]) == each.parent.id.key
    if (
        each.kind != "row"
        and STEPS.search(each.section.title[:TITLE_LENGTH])
        and NUMBER_FIRST.match(each.line.text)
    ):
        return True
    if each.kind == "row" or not each.id:
        return bool(each.box and each.box.is_numbered)
    if each.id.form == "code":
        return is_spec_kit and is_task_id(each.id)
    return each.id.form in ("task", "step", "phase") or (
        each.id.form == "number" and each.kind == "item"
    )


def _looks_ahead(run: list[Candidate]) -> bool:
    """Whether a task waits for a later one, so that the file's order is not that of the work."""
    places = {each.task.key: place for place, each in enumerate(run)}
    return any(
        places.get(key, 0) > places[each.task.key] for each in run for key in each.task.after
    )


def _chain(run: list[Candidate]) -> None:
    before: list[str] = []
    """What the latest task that is not parallel left to wait for."""
    parallel: list[str] = []
    for each in run:
        is_parallel = bool(PARALLEL.search(each.task.text))
        if each.waits_for is None and each.status not in ("in progress", "review"):
            each.task.after += before if is_parallel else parallel or before
        if each.status in ("cancelled", "deferred") or (each.box and each.box.is_optional):
            continue  # nothing should wait for what may never be done
        if is_parallel or each.waits_for is not None:
            parallel.append(each.task.key)
        else:
            before, parallel = [each.task.key], []
