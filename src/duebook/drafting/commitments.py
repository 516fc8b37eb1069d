"""The tasks that one clause of prose commits someone to."""

import re

from duebook.drafting import phrases
from duebook.drafting.phrases import is_action, keywords

REASON = re.compile(r", (?!and |then |et |puis )| because | since | parce que | car | [—–-] |，")


def commitments(clause: str, promises: bool, requests: bool) -> list[str]:
    """Reminders always count; "I will" only with `promises`, and "can you" with `requests`."""
    if left := phrases.LEFT_OVER.search(clause):
        return list(filter(None, map(_as_task, re.split(r",(?: and| et)? |[，、]", left[1]))))
    opening = None
    if not clause.endswith(("?", "？", ":", "：")):
        opening = phrases.REMINDER.search(clause)
        if promises and not opening:
            opening = phrases.PROMISE.search(clause) or phrases.NAMED.search(clause)
            if not opening and phrases.PASSIVE.search(clause) and not phrases.HEDGE.search(clause):
                return [clause.rstrip(".!")]
    if requests:
        opening = opening or phrases.REQUEST.search(clause) or phrases.ORDER.match(clause)
    if not opening or phrases.HEDGE.search(clause[: opening.end() + 12]):
        return []
    rest = re.sub(r"^(?:de |d')", "", clause[opening.end() :].strip())
    if opening[0].endswith(("occupe", "charge")) and not is_action(rest):
        rest = f"s'occuper{clause[opening.end() :]}"
    if (opening.re is phrases.ORDER or opening[0].lower() == "let's") and not is_action(rest):
        return []
    # Chinese often puts the object first: 文档我来更新.
    topic = REASON.split(clause[: opening.start()])[-1].lstrip("那") * opening[0].startswith("我")
    first, *others = phrases.THEN.split(rest)
    text = _as_task(first) or (topic and _as_task(first.rstrip("。吧") + topic))
    return [each for each in (text, *map(_as_task, others)) if each]


def _as_task(words: str) -> str | None:
    text = REASON.split(words.strip())[0].rstrip(".!?。！？吧 ")
    if phrases.NO_ACTION.match(text) or len(keywords(text)) < 2:
        return None
    # The French future is the infinitive and an ending: "réserverai".
    text = re.sub(r"^(\w+[ei]r)(?:ai|ons)\b", r"\1", text)
    return text[0].upper() + text[1:]
