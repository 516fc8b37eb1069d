"""The marks, signs and asides by which a plan says where a task stands."""

import re
from functools import lru_cache
from typing import Literal

from duebook.book.transfer.imported_task import ImportedQuestion, ImportedTask
from duebook.formats.markdown.titles import CAPITAL_STATUS, CODE, NUMBER
from duebook.formats.statuses import Meaning, apply_status, is_taken_back, meaning_of, word_of

Status = Literal[
    "open", "in progress", "done", "cancelled", "review", "question", "blocked", "deferred", "draft"
]
HELD_BACK: tuple[Status, ...] = ("blocked", "deferred", "draft", "cancelled")
CLOSED: dict[Status | None, Meaning] = {"done": "done", "cancelled": "dropped"}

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
    r"|cancell?ed|skipped|dropped|wont(do|fix)|not(doing|planned)|annulee?|horsperimetre|已取消"
    r"|(in|needs|awaiting)review"
)
"""The words that are a status even in a title, unlike `Testing`, `Review` or `Template`."""
_ASIDE = re.compile(r"[(\[（]([^()\[\]（）]+)[)\]）]|\*\*([^*]+)\*\*")
_LAST_PART = re.compile(r"(?:\s[-–—]\s|[❌⛔🚫⏸⏭])((?:[^-–—❌⛔🚫⏸⏭]|-(?=\d))++)$")
_IN_CAPITALS = re.compile(rf"\b(?:{CAPITAL_STATUS})(?=:| Task )|(?<=: )(?:{CAPITAL_STATUS})$")
_PARTICULARS = re.compile(r"[:,(（]| [-–—] | (?:to|until|by|on|for now)\b")
_STRUCK = re.compile(rf"(?:(?:{CODE}|{NUMBER})[.:]? )?~~[^~]+~~(\s*+[(–—-][^~]*)?")
_FILLER = re.compile(
    r"(?i)\b(tasks|items|work|features|issues|stories|steps|recently|already|currently|what was)\b"
    r"|^[一二三四五六七八九十]+、"
)
_MORE_WORDS = re.compile(
    r"(?i) ++(?!(?:on|in|into|to|at|by|as|of|for|with|via|per|and|since|after|during|because|due"
    r"|last|this|earlier|already|upstream|successfully|\w+day"
    r"|(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)\w*\.? \d+)\b)[a-z]"
)
"""After a status, they make it the start of something else: `Duplicate check needed`."""
_TICK = re.compile(r"✅\ufe0f?|\[[xX]\](?=[^\w`]{0,17}$)")
_NEXT_WORD = re.compile(r" (?!(?:by|see)\b)([a-z]+)")
_OPENS_TITLE = re.compile(
    r"[*_ ]*+(?:(?:\w+ )?[\w-]*\d[\w.]*+[*:) –—-]*+)?✅\ufe0f?[* ]*+([A-Z]\w*)"
)
"""The words after the tick of `Task 1: ✅ Retry when offline` are no remark on its status."""
_ENUMERATION = re.compile(r"[a-z]+(?:, [a-z]+)+")
_FINISHING = re.compile("tested|verified|reviewed|approved|merged|released|deployed|shipped")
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
    mark = MARKS.get(box[1]) if box else BY_SIGN.get(text[:1])
    return _unless_taken_back(_leading_status(text[box.end() if box else 0 :]) or mark, text)


def _leading_status(text: str) -> Status | None:
    words = list(re.finditer(r"[^\W\d][\w'-]*", text[:_ASIDE_LENGTH]))
    if words and (status := status_called(text)):
        return status
    for last in reversed(words[:3]):
        if status := status_called(text[words[0].start() : last.end()]):
            return None if status in CLOSED and _MORE_WORDS.match(text, last.end()) else status
    return None


def _unless_taken_back(status: Status | None, words: str) -> Status | None:
    return None if is_taken_back(CLOSED.get(status), words) else status


def status_as_title(text: str) -> Status | None:
    """The status of which a title, or a part of one, is the name."""
    if len(text) < _ASIDE_LENGTH and _IN_TITLES.fullmatch(word_of(text)):
        status = status_called(word_of(text)) or "done"  # such as the plural "Terminés"
        return _unless_taken_back(status, text)
    return None


def status_of_heading(title: str) -> Status | None:
    """What `Blocked tasks`, `Deferred (after launch)` or `Phase 4 ✅` says of the tasks below."""
    name = re.split(" / | for ", _FILLER.sub("", title).strip(), maxsplit=1)[0]
    return _status_first(name) or status_beside(title)


def _status_first(words: str) -> Status | None:
    """The status in `deferred to March` or `Done (in May)`."""
    status = status_as_title(_PARTICULARS.split(words, maxsplit=1)[0])
    if _ENUMERATION.fullmatch(words):  # "Show a badge (cancelled, refunded)", but "(done, tested)"
        others = words.split(", ")[1:]
        if status != "done" or not all(map(_FINISHING.fullmatch, others)):
            return None
    return _unless_taken_back(status, words)


def status_beside(title: str) -> Status | None:
    """The status that is written beside a title's words: `Sign in (deferred)`, `Sign in ✅`."""
    asides = [each[1] or each[2] for each in _ASIDE.finditer(title) if not _is_among_words(each)]
    for words in (*asides, *_LAST_PART.findall(title), *_IN_CAPITALS.findall(title)):
        if status := _status_first(words):
            return status
    if (tick := _TICK.search(title)) and not _is_among_words(tick):
        remark = title[tick.end() :] if tick.start() else ""
        if (opening := _OPENS_TITLE.match(title)) and status_called(opening[1]) != "done":
            remark = opening[1]  # "Partially complete" is no title
        return _unless_taken_back("done", remark)
    if _STRUCK.fullmatch(title):
        return "cancelled"
    last = title.rstrip("*\ufe0f ")[-1:]
    first = BY_SIGN.get(title[:1])
    return BY_SIGN.get(last) or (first if first in ("done", *HELD_BACK) else None)


def _is_among_words(found: re.Match[str]) -> bool:
    """As in `Hide **cancelled** meetings` and `Show ✅ beside it`, but not `Sign in ✅ merged`."""
    title, start = found.string, found.start()
    following = _NEXT_WORD.match(title, found.end())
    follows_word = title[max(0, start - 2) : start].strip().isalpha()
    return follows_word and following is not None and status_called(following[1]) != "done"


def set_status(task: ImportedTask, status: Status | None) -> None:
    if status == "question":
        task.question = ImportedQuestion(task.text)
    elif status:
        apply_status(task, status)
