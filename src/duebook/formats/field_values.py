"""The values that several formats write alike: priorities, lists and web addresses."""

import re
from collections.abc import Container, Mapping
from typing import Any

from duebook.book.tasks.fields import URL_LENGTH, Priority
from duebook.common.text import name_key

PRIORITIES: dict[str, Priority] = {"high": "high", "medium": "medium", "low": "low"}
_PRIORITY_WORDS: dict[Priority, str] = {
    "high": "highest high critical urgent blocker important must p0 p1 haute élevée hoch alta 高",
    "medium": "medium med normal major moderate should p2 moyenne mittel media 中",
    "low": "lowest low minor trivial could p3 p4 p5 p6 p7 p8 p9 basse faible niedrig baja 低",
}
USUAL_PRIORITIES: dict[str, Priority] = {
    word: priority for priority, words in _PRIORITY_WORDS.items() for word in words.split()
}


def fields_lacking(sources: Mapping[str, str], given: Container[str]) -> list[str]:
    """For `Import.lacks`. `sources` has, for some fields of a task, the columns that give them."""
    lacking = (
        fields
        for fields, names in sources.items()
        if not any(name in given for name in names.split())
    )
    return [field for fields in lacking for field in fields.split()]


def read_priority(
    given: object, scale: Mapping[str, Priority], extra: dict[str, Any]
) -> Priority | None:
    """Look a priority up in `scale`. One that is not there is recorded in `extra`."""
    word = name_key(str(given))
    if word in scale:
        return scale[word]
    if word:
        extra["priority"] = given
    words = re.findall(r"\w+", word[:80])  # as in `🔴 High` or `2 - High`
    return next((USUAL_PRIORITIES[each] for each in words if each in USUAL_PRIORITIES), None)


def as_list(given: list[str] | str) -> list[str]:
    """A list as it is, or the values of comma-separated text."""
    if isinstance(given, str):
        return [value.strip() for value in given.split(",") if value.strip()]
    return given


def is_web_address(text: str) -> bool:
    return len(text) <= URL_LENGTH and bool(re.fullmatch(r"(?i)https?://[^\s/]\S*", text))
