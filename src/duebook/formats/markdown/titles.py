"""What the words of a title say: its id, such as `T012` or `Phase 2`, and what stands below it."""

import re
from typing import Literal

from msgspec import Struct

from duebook.common.text import one_line

TASK_WORDS = r"sub-?task|task|tâche|tarea|tarefa|aufgabe|задача|任务|任務|タスク|작업|태스크"
STEP_WORDS = r"step|étape|paso|passo|schritt|шаг|步骤|ステップ"
STORY_WORDS = r"(?:user )?story|issue|bug|fix|feature|item|ticket|pr|unit|slice|change"
PHASE_WORDS = (
    r"phase|stage|milestone|sprint|iteration|chunk|wave|part|week|day|session|fase|etapa|jalon|semaine"
    r"|фаза|этап|阶段|階段|里程碑|フェーズ|단계"
)
NUMBER = r"\d{1,9}+(?:\.\d{1,9}+){0,5}(?:[a-z](?![a-z]))?"
CODE = rf"[A-Z][A-Z0-9]{{0,11}}?(?:[-_.][A-Z][A-Z0-9]{{0,11}}?){{0,2}}[-_]?{NUMBER}"
"""`T012`, `AUTH-7`, `M1-T2`."""
_OTHER_NUMBER = r"(?<= )(?:[A-Z]|[IVX]+)|[一二三四五六七八九十]+"
_DECORATION = r"(?:[^\w\s]|[\s_]){0,12}+"
CAPITAL_STATUS = r"DONE|COMPLETED?|TODO|WIP|BLOCKED|DEFERRED|POSTPONED|ON HOLD|SKIPPED|CANCELL?ED"
_STATUS_FIRST = re.compile(rf"{_DECORATION}(?:(?:{CAPITAL_STATUS})\b|(?<=\[)[A-Za-z ]{{3,15}}\])")
_END = r"(?![A-Za-z0-9]|\s?[-–~]\s?[A-Z]*\d+\b(?!-))"
"""A range such as `T001-T004` is no id."""
_NAMED = re.compile(
    rf"{_DECORATION}(?i:(?P<task>{TASK_WORDS})|(?P<step>{STEP_WORDS})"
    rf"|(?P<story>{STORY_WORDS})(?=[ #]))"
    rf"[\s#_-]{{0,2}}(?P<id>{NUMBER}|{CODE}|(?<= )[A-Z](?=[:.]))(?![A-Za-z0-9])"
)
_PHASE = re.compile(
    rf"{_DECORATION}(?:\d+[.)] )?(?:(?i:{PHASE_WORDS})\s?(?P<id>{NUMBER}|{_OTHER_NUMBER})"
    r"(?![A-Za-z0-9])|第?(?P<before>[\d一二三四五六七八九十]+)\s?(?:阶段|階段|단계))"
)
_CODED = re.compile(rf"{_DECORATION}(?!([A-Z]+)\d++-\1\d)(?P<id>{CODE}){_END}")
_NUMBERED = re.compile(
    rf"{_DECORATION}(?P<id>\d{{1,9}}+(?=[.:)、][\s*])|(?=\d++\.\d){NUMBER})[.:)、*]*\s"
)
_TRAILING = re.compile(r"\s#(?P<id>T\d{1,9})(?:\s+\([^()]*\))*\s*$")

CRITERIA = re.compile(
    r"(?i)acceptance|criteria|done when|definition of done|\bDoD\b|\bACs?\b|crit[eèé]r[ei]"
    r"|验收|驗收|完成标准|完了条件|受け入れ|완료 (조건|기준)"
)
CHECKS = re.compile(
    r"(?i)^\W*(\w+ )?(verif(y|ication)|validation|checkpoint|self.review"
    r"|dependencies|prerequisites)\b"
)
CHECKLIST = re.compile(r"(?i)check ?list|[检檢]查清[单單]")
CLOSING_CHECKS = re.compile(
    rf"{CHECKLIST.pattern}|quality gate|readiness|sign.?off|^\W*(manual )?test(s|ing| plan)\b"
)
TESTS = re.compile(r"(?i)\b(test(s|ing)?|qa|verif\w+|validation|success)\b|测试|測試|验证|検証")
BACKGROUND = re.compile(
    r"(?i)\W*+(context|background|overview|references|attendees|participants|non-goals|risks"
    r"|out of scope|(table of )?contents|legend|assumptions|summary|current state|problem"
    r"|verification|open questions|(key |design )?decisions|(\w、)?(背景|风险))\W*"
)
ACTION_ITEMS = re.compile(r"(?i)\W*+action (items|points)\W*")
TASK_LIST = re.compile(rf"(?i)\W*+({TASK_WORDS})s?(\W++sub-?tasks)?\W*")
WORK = re.compile(
    r"(?i)[\W\d]*+(?:(?:proposed|detailed|code|required|implementation|execution|concrete) )?"
    rf"(?:changes|steps|implementation|plan|fixes|to-?dos?|(?:{TASK_WORDS})s?|step.by.step"
    r"|plan of work|files to (?:modify|change)|pendientes|cambios|pasos|étapes|schritte"
    r"|(?:实施|实现|执行)?步骤|(?:具体)?改动|実装(?:手順|ステップ)|変更内容|구현 (?:단계|계획))\W*"
)
"""A heading above a plan's work, as against its reasons and its design."""
APPROACH = re.compile(r"(?i)\W*+(?:(?:proposed|recommended) )?(?:approach|solution)\W*")

TITLE_LENGTH = 300

Form = Literal["task", "step", "story", "phase", "code", "number", "trailing"]


class Id(Struct, frozen=True, gc=False):
    form: Form
    text: str
    """As the file has it, without a word such as `Task`."""

    @property
    def prefix(self) -> str:
        """`AUTH-` of `AUTH-7`."""
        return re.split(r"\d", self.text, maxsplit=1)[0]

    @property
    def key(self) -> str:
        return id_key(self.text)


def id_key(text: str) -> str:
    """One spelling for `T003`, `#T3`, `TASK-003` and `3`."""
    bare = re.sub(r"^#?(?:t|task)?[-_ ]?(?=\d)", "", text.lower())
    return re.sub(r"(?<!\d)0+(?=\d)", "", bare)


def plain_spaces(text: str) -> str:
    """For matching text that was pasted from a web page or a terminal."""
    return text if text.isprintable() else one_line(text).replace("\xa0", " ")


def read_id(title: str) -> Id | None:
    title = plain_spaces(title)
    status = _STATUS_FIRST.match(title)
    if match := _NAMED.match(title) or (status and _NAMED.match(title, status.end())):
        return Id("task" if match["task"] else "step" if match["step"] else "story", match["id"])
    if match := _PHASE.match(title):
        return Id("phase", match["id"] or match["before"])
    if match := _CODED.match(title):
        return Id("code", match["id"])
    if match := _NUMBERED.match(title):
        return Id("number", match["id"])
    if "#T" in title and (match := _TRAILING.search(title[-TITLE_LENGTH:])):
        return Id("trailing", match["id"])
    return None


def is_task_id(found: Id | None) -> bool:
    """Whether the id alone says that what bears it is a task."""
    if not found:
        return False
    is_code = found.form == "code" and re.search(r"(^|[-_.])(T|TASK)[-_]?\d", found.text)
    return found.form == "task" or bool(is_code)


def introduces_checks(title: str) -> bool:
    """Whether the boxes below this title test a task's result, and are no work of their own."""
    title = plain_spaces(title[:TITLE_LENGTH])
    return bool(CRITERIA.search(title) or CHECKS.match(title))
