"""The tasks that one clause of prose commits someone to."""

import re

from duebook.drafting import phrases
from duebook.drafting.phrases import is_action, keywords

REASON = re.compile(r", (?!and |then |et |puis )| because | since | parce que | car | [—–-] |，")
"""Where an explanation starts, which is not part of the task."""
HEDGE_REACH = 12
"""How many characters after the opening words a hedge such as "maybe" still counts."""


def commitments(clause: str, promises: bool, requests: bool) -> list[str]:
    """The texts of the tasks in `clause`.

    Reminders always count, "I will" only with `promises`, and "can you" only with `requests`.
    """
    if left := phrases.LEFT_OVER.search(clause):
        return _as_tasks(re.split(r",(?: and| et)? |[，、]", left[1]))
    opening = None
    if not clause.endswith(("?", "？", ":", "：")):
        opening = phrases.REMINDER.search(clause)
        if promises and not opening:
            opening = phrases.PROMISE.search(clause) or phrases.NAMED_PERSON.search(clause)
            if not opening and phrases.PASSIVE.search(clause) and not phrases.HEDGE.search(clause):
                return [clause.rstrip(".!")]
    if requests:
        opening = opening or phrases.REQUEST.search(clause) or phrases.IMPERATIVE.match(clause)
    if not opening or phrases.HEDGE.search(clause[: opening.end() + HEDGE_REACH]):
        return []
    return _tasks_after(opening, clause)


def _tasks_after(opening: re.Match[str], clause: str) -> list[str]:
    """The tasks that follow opening words such as "I will"."""
    rest = re.sub(r"^(?:de |d')", "", clause[opening.end() :].strip())
    if opening[0].endswith(("occupe", "charge")) and not is_action(rest):
        rest = f"s'occuper{clause[opening.end() :]}"
    needs_verb = opening.re is phrases.IMPERATIVE or opening[0].lower() == "let's"
    if needs_verb and not is_action(rest):
        return []
    first, *others = phrases.THEN.split(rest)
    if opening[0].startswith("我") and not _as_task(first):
        # Chinese often puts the object first: 文档我来更新.
        topic = REASON.split(clause[: opening.start()])[-1].lstrip("那")
        if topic:
            first = first.rstrip("。吧") + topic
    return _as_tasks([first, *others])


def _as_tasks(pieces: list[str]) -> list[str]:
    return [text for piece in pieces if (text := _as_task(piece))]


def _as_task(words: str) -> str | None:
    """Tidy `words` into a task's text, or give None if they name nothing to do."""
    text = REASON.split(words.strip())[0].rstrip(".!?。！？吧 ")
    if phrases.NO_ACTION.match(text) or len(keywords(text)) < 2:
        return None
    # The French future is the infinitive and an ending: "réserverai".
    text = re.sub(r"^(\w+[ei]r)(?:ai|ons)\b", r"\1", text)
    return text[0].upper() + text[1:]
