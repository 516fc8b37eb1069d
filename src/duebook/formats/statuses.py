"""What trackers and people mean by a status, and how a task that is not to be offered is held."""

import re
from collections import defaultdict
from functools import lru_cache
from typing import Literal

from duebook.book.tasks.fields import TAG_LENGTH
from duebook.book.transfer.imported_task import ImportedTask
from duebook.book.transfer.reasons import Reason
from duebook.common.dates import SOMEDAY
from duebook.common.text import cut, one_line, quote, search_key

Meaning = Literal["open", "done", "dropped", "review", "held", "blocked"]

PLANNED_START = "planned start"
"""Where the description keeps a start that a hold has replaced."""

_WORDS: dict[Meaning, str] = {
    "open": """open, opened, reopened, new, to do, pending, backlog, product backlog,
        sprint backlog, ready, ready to start, ready for dev, ready for development, ready for work,
        selected for development, not started, not yet started, yet to start, unstarted, not done,
        not complete, not completed, incomplete, unresolved, planned, planning, scheduled, queued,
        next, up next, next up, triage, needs triage, inbox, assigned, no status, in progress,
        progress, wip, doing, started, active, ongoing, underway, working, working on it,
        in development, in dev, partial, partially done, on track, at risk, off track, delayed,
        overdue, late, needs action, à faire, en cours, nouveau, ouvert, non commencé, pas commencé,
        offen, neu, zu erledigen, in arbeit, in bearbeitung, pendiente, por hacer, en curso,
        en progreso, sin empezar, tareas por hacer, pendente, a fazer, em andamento, 待办, 待处理,
        未开始, 未完成, 进行中, 处理中, 未着手, 未対応, 進行中, 対応中, 할 일, 진행 중,
        в работе, к выполнению, не начато, новая, da fare, in corso""",
    "done": """done, complete, completed, closed, resolved, fixed, finished, shipped, released,
        deployed, delivered, merged, implemented, verified, passed, published, terminé, terminée,
        fait, faite, fini, fermé, résolu, achevé, erledigt, fertig, abgeschlossen, geschlossen,
        hecho, listo, completado, completada, terminado, terminada, finalizado, finalizada, cerrado,
        resuelto, feito, concluído, concluída, 完成, 已完成, 已关闭, 已解决, 完了, 완료,
        готово, выполнено, сделано, завершено, закрыта, fatto, completato""",
    "dropped": """cancelled, canceled, won't do, won't fix, will not do, not doing, not planned,
        rejected, declined, duplicate, invalid, obsolete, abandoned, dropped, discarded, deleted,
        removed, archived, superseded, skipped, withdrawn, out of scope, not needed, not applicable,
        cannot reproduce, annulé, annulée, abandonné, hors périmètre, abgebrochen, storniert,
        cancelado, cancelada, 取消, 已取消, 中止, 취소, отменено, annullato""",
    "review": """review, in review, under review, needs review, ready for review, code review,
        in code review, peer review, pending review, awaiting review, waiting for review, to review,
        for review, reviewing, pending approval, awaiting approval, qa, in qa, ready for qa,
        testing, in testing, in test, ready for test, ready for testing, uat, en revue, à valider,
        à relire, en revisión, em revisão, in prüfung, 审核中, 待审核, 测试中, レビュー中""",
    "held": """deferred, postponed, on hold, hold, paused, parked, suspended, snoozed, shelved,
        later, someday, someday maybe, icebox, frozen, draft, template, en pause, reporté, suspendu,
        brouillon, zurückgestellt, pausiert, en pausa, pausado, 暂停, 搁置, 已暂停, 保留,
        보류, отложено, rinviato""",
    "blocked": """blocked, stuck, impeded, waiting, waiting for, waiting on someone else, bloqué,
        bloquée, en attente, blockiert, wartend, bloqueado, bloqueada, en espera, 阻塞, 已阻塞,
        等待中, заблокировано, bloccato""",
}
_SYMBOLS: dict[Meaning, str] = {
    "open": "⬜☐🔲🚧🔄⏳",
    "done": "✅✔✓☑",
    "held": "⏸",
    "blocked": "⛔",
}
_RESERVATION = re.compile(
    r"(?i)^\W*+(?:\d\d?(?:[.,]\d+)? ?%|(\d++) ?(?:/|of) ?(?!\1\b|0)\d++ )|\(\d\d? ?%\)"
    r"|^\W*+[a-z]++\W++\d\d? ?%\W*+$|\b(\d++) of (?!\2\b)\d"
    r"|[(:,–—-] ?([1-9]\d?)/(?!\3\b|0)\d\d?(?: [a-z]+s)?\W*+$|\b[1-9]\d*+(?: \w+)? left\b"
    r"|\b(?:except|but|not|partly|partially|in part|mostly|almost|pending|remaining|a?waiting"
    r"|needs|to ?do|to be|when|once|if|unless|sauf|mais|untested|unverified|blocked (?:on|by))\b"
    r"|(?<=\W)(?:reverted|reopened|wip|in progress|half|no|false|tests? fail(?:s|ing)?)\W*+$"
    r"|\bby (?:\w+day|tomorrow|next|(?:the )?end|eo[dwm])\b"
    r"|^\W*+complete (?:after|during|this|by \w* ?\d)"  # an order, unlike `Completed`
)
"""What takes `done` back: `80% done`, `Done except the tests`, `Complete by Friday`."""
_NO_RESERVATION = re.compile(
    r"(?i)https?://\S+|\bnot (?:a bug|an issue|needed|planned|reproducible)\b"
    r"|\b(?:0|no|none|nothing)(?: \w+)? (?:remaining|pending|to ?do|fail\w*)\b"
)


def word_of(text: str) -> str:
    """The letters alone, so that `In-Progress`, `in_progress` and `🚧 In progress` are one word."""
    return re.sub(r"[\W\d_]+", "", search_key(text[:200]))


_MEANINGS: dict[str, Meaning] = {
    word_of(word): meaning for meaning, words in _WORDS.items() for word in words.split(",")
}
_MARKS: dict[str, Meaning] = {
    mark: meaning for meaning, marks in _SYMBOLS.items() for mark in marks
}


@lru_cache(1024)
def meaning_of(status: str) -> Meaning | None:
    """None for a status that is not known. A remark may follow it: `Done (in May)`."""
    meaning = _meaning_of_words(status)
    return None if is_taken_back(meaning, status) else meaning


def is_taken_back(meaning: Meaning | None, status: str) -> bool:
    """Whether a word that would close a task is doubted, or holds only in part."""
    sentence = _NO_RESERVATION.sub("", status[:100]).partition(". ")[0]
    if meaning == "done" and _RESERVATION.search(sentence):
        return True
    return meaning in ("done", "dropped") and bool(re.search(r"[?？](?!\w)", sentence))


def _meaning_of_words(status: str) -> Meaning | None:
    word = word_of(status)
    if not word:
        return _MARKS.get(status.strip()[:1])
    if word in _MEANINGS:
        return _MEANINGS[word]
    first, *rest = map(word_of, re.split(r"[(（:,/]| [-–—] ", status[:200], maxsplit=1))
    if _MEANINGS.get(first) == "done" and _MEANINGS.get("".join(rest)) == "dropped":
        return "dropped"
    if re.match("blocked(by|on)|waiting|awaiting", word):
        return "blocked"
    return _MEANINGS.get(first)


def apply_status(entry: ImportedTask, status: str, meaning: Meaning | None = None) -> None:
    """Give `entry` what its status means: by default, what the word usually does."""
    match meaning or meaning_of(status):
        case "done":
            entry.done = True
        case "dropped":
            entry.archived = True
        case "review":
            entry.in_review = entry.is_open
        case "held" | "blocked":
            hold(entry, status)
        case _:
            pass


def hold(entry: ImportedTask, reason: str, until: str | None = None) -> None:
    """Put an open task off, with the source's reason as a tag."""
    if entry.is_open:
        if entry.start not in (None, SOMEDAY, until):
            entry.extra[PLANNED_START] = entry.start
        entry.start = until or SOMEDAY
        entry.tags = [*entry.tags, _tag(reason)]


def _tag(reason: str) -> str:
    return cut(one_line(reason).lower(), TAG_LENGTH // 2)


def settle_holds(entries: list[ImportedTask]) -> None:
    """Call it once all of a source's entries have their statuses and links."""
    by_key = {entry.key: entry for entry in reversed(entries) if entry.key}
    for entry in entries:
        if entry.start == SOMEDAY:
            _leave_to_blockers(entry, by_key)
    _hold_descendants(entries, by_key)


def _leave_to_blockers(entry: ImportedTask, by_key: dict[str, ImportedTask]) -> None:
    """A blocked task that names an open blocker only waits, so that it is ready in its turn."""
    is_blocked = bool(entry.tags) and meaning_of(entry.tags[-1]) == "blocked"
    if is_blocked and any(key in by_key and by_key[key].is_open for key in entry.after):
        entry.start = entry.extra.pop(PLANNED_START, None)
        entry.tags = entry.tags[:-1]


def _hold_descendants(entries: list[ImportedTask], by_key: dict[str, ImportedTask]) -> None:
    """Hand down what the book does not. There, a subtask has only its outermost parent's start."""
    children: defaultdict[str, list[ImportedTask]] = defaultdict(list)
    for entry in entries:
        if entry.parent and entry.parent in by_key:
            children[entry.parent].append(entry)
    parents = [(entry, True) for entry in entries if entry.parent not in by_key]
    while parents:
        parent, is_outermost = parents.pop()
        for child in children.pop(parent.key, []):
            parents.append((child, False))
            if parent.archived and not child.done:
                child.archived = True
            if not child.is_open or child.in_review:
                continue
            if parent.in_review:
                hold(child, "parent in review")
            elif parent.start and not is_outermost:
                child.start = max(parent.start, child.start or "")


class Statuses:
    """Applies the statuses of one source, and names each that is not known, once."""

    def __init__(self, unknown: Literal["open", "held"] = "open") -> None:
        """`held` suits a tool that offers only the statuses that it knows."""
        self._unknown: Meaning = unknown
        self._places: dict[str, str] = {}

    def apply(self, entry: ImportedTask, status: str, meaning: Meaning | None = None) -> None:
        if not status.strip():
            return
        if not (meaning := meaning or meaning_of(status)):
            self._places.setdefault(status, entry.where)
        apply_status(entry, status, meaning or self._unknown)

    def settle(self, entries: list[ImportedTask]) -> dict[str, list[str]]:
        """As `settle_holds`, and give the remark on the unknown statuses."""
        settle_holds(entries)
        names = [f"{quote(status, 40)} ({where})" for status, where in self._places.items()]
        reason = Reason.STATUS_HELD if self._unknown == "held" else Reason.STATUS_OPEN
        return {reason: names} if names else {}
