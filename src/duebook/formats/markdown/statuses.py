"""The marks, signs and asides by which a plan says where a task stands."""

import re
from functools import lru_cache
from typing import Literal

from duebook.book.transfer.imported_task import ImportedQuestion, ImportedTask
from duebook.formats.markdown.titles import CAPITAL_STATUS, CODE, NUMBER
from duebook.formats.statuses import Meaning, apply_status, meaning_of, word_of

Status = Literal[
    "open", "in progress", "done", "cancelled", "review", "question", "blocked", "deferred", "draft"
]
HELD_BACK: tuple[Status, ...] = ("blocked", "deferred", "draft", "cancelled")
BY_MEANING: dict[Meaning | None, Status] = {
    "open": "open",
    "done": "done",
    "dropped": "cancelled",
    "review": "review",
    "held": "deferred",
    "blocked": "blocked",
}
SIGNS: dict[Status, str] = {
    "open": "⬜☐🔲⏳",
    "in progress": "🔄🚧",
    "done": "✅✔✓☑☒",
    "review": "👀",
    "question": "❓",
    "blocked": "⛔🚫🛑",
    "deferred": "⏸⏭💤",
}
BY_SIGN: dict[str, Status] = {sign: status for status, signs in SIGNS.items() for sign in signs}
MARKS: dict[str, Status] = {
    **BY_SIGN,
    "": "open",
    "x": "done",
    "X": "done",
    "/": "in progress",
    "~": "in progress",
    "-": "cancelled",
    ">": "deferred",
    "!": "blocked",
    "?": "question",
}
"""What is between a box's brackets, where the file has no legend."""

_QUESTION = re.compile(r"question|needs?(clarification|decision|input|info)|unclear")
_IN_PROGRESS = re.compile(r"inprogress|wip|doing|started|encours|进行中|進行中")
_IN_TITLES = re.compile(
    r"done|completed?|finished|shipped|built|fait|terminee?s?|已?完成|完了|완료|todo|pending|inprogress|wip"
    r"|notstarted|encours|进行中|blocked|bloquee?|deferred|postponed|onhold|someday(maybe)?|icebox"
    r"|later|parked|paused|waiting(for)?|outofscope|готово|выполнено|hech[ao]s?|erledigt"
    r"|cancell?ed|skipped|dropped|wont(do|fix)|annulee?|已取消|(in|needs|awaiting)review"
)
"""The words that are a status even in a title, unlike `Testing`, `Review` or `Template`."""
_ASIDE = re.compile(r"[(\[（]([^()\[\]（）]+)[)\]）]|\*\*([^*]+)\*\*")
_LAST_PART = re.compile(r"(?:\s[-–—]\s|[❌⛔🚫⏸⏭])((?:[^-–—❌⛔🚫⏸⏭]|-(?=\d))++)$")
_IN_CAPITALS = re.compile(rf"\b(?:{CAPITAL_STATUS})(?=:| Task )|(?<=: )(?:{CAPITAL_STATUS})$")
_PARTICULARS = re.compile(r"[:,(（]| [-–—] | (?:to|until|by|on|for now)\b")
_STRUCK = re.compile(rf"(?:(?:{CODE}|{NUMBER})[.:]? )?~~[^~]+~~(\s*+[(–—-][^~]*)?")
_FILLER = re.compile(
    r"(?i)\b(tasks|items|work|features|issues|stories|steps|recently|already|currently|what was)\b"
)
_ASIDE_LENGTH = 100


def status_called(text: str) -> Status | None:
    """The status that `text` names."""
    word = word_of(text)
    if _QUESTION.fullmatch(word):
        return "question"
    if _IN_PROGRESS.fullmatch(word):
        return "in progress"
    return "draft" if word.startswith("draft") else BY_MEANING.get(meaning_of(text))


@lru_cache(1024)
def read_status(text: str) -> Status | None:
    """The status that a field or a cell begins with: `✅ Done on Monday`, `[x]`."""
    text = text.strip("*`_ ")
    box = re.match(r"\[ ?(\S?)\ufe0f? ?\]", text)
    words = re.findall(r"[^\W\d][\w'-]*", text[box.end() if box else 0 : _ASIDE_LENGTH])
    for start in (text, " ".join(words[:3]), " ".join(words[:2]), " ".join(words[:1])):
        if words and (status := status_called(start)):
            return status
    return MARKS.get(box[1]) if box else BY_SIGN.get(text[:1])


def status_as_title(text: str) -> Status | None:
    """The status of which a title, or a part of one, is the name."""
    if len(text) < _ASIDE_LENGTH and _IN_TITLES.fullmatch(word_of(text)):
        return status_called(text) or "done"  # such as the plural "Terminés"
    return None


def status_of_heading(title: str) -> Status | None:
    """What `Blocked tasks`, `Deferred (after launch)` or `Phase 4 ✅` says of the tasks below."""
    name = re.split(" / | for ", _FILLER.sub("", title).strip(), maxsplit=1)[0]
    return _status_first(name) or status_beside(title)


def _status_first(words: str) -> Status | None:
    """The status in `deferred to March` or `Done (in May)`."""
    return status_as_title(_PARTICULARS.split(words, maxsplit=1)[0])


def status_beside(title: str) -> Status | None:
    """The status that is written beside a title's words: `Sign in (deferred)`, `Sign in ✅`."""
    asides = [in_brackets or in_bold for in_brackets, in_bold in _ASIDE.findall(title)]
    for words in (*asides, *_LAST_PART.findall(title), *_IN_CAPITALS.findall(title)):
        if status := _status_first(words):
            return status
    if "✅" in title or re.search(r"\[[xX]\]\W*$", title[-20:]):
        return "done"
    if _STRUCK.fullmatch(title):
        return "cancelled"
    last = title.rstrip("*\ufe0f ")[-1:]
    first = BY_SIGN.get(title[:1])
    return BY_SIGN.get(last) or (first if first in ("done", *HELD_BACK) else None)


def set_status(task: ImportedTask, status: Status | None) -> None:
    if status == "question":
        task.question = ImportedQuestion(task.text)
    elif status:
        apply_status(task, status)
