"""The names and colours of lists."""

import re
from functools import lru_cache

from duebook.common.errors import Code, Refusal
from duebook.common.text import name_key, quote

PERSON = "me"
"""Stands for the person in a list's address, as in `me/In progress`."""
BUILTIN = {
    "wip": {"en": "In progress", "fr": "En cours", "zh": "进行中"},
    "personal": {"en": "Personal", "fr": "Perso", "zh": "个人"},
    "other": {"en": "Other", "fr": "Autre", "zh": "其他"},
}
COLORS = {
    "blue": "#3b82f6",
    "green": "#10b981",
    "orange": "#f59e0b",
    "purple": "#8b5cf6",
    "pink": "#ec4899",
    "teal": "#14b8a6",
    "red": "#ef4444",
    "yellow": "#eab308",
}
PALETTE = tuple(COLORS.values())


@lru_cache(maxsize=4096)
def answers_to(name: str, builtin: str | None) -> frozenset[str]:
    """The keys of all the names that a list goes by."""
    names = [name, builtin, *BUILTIN[builtin].values()] if builtin else [name]
    return frozenset(name_key(each) for each in names if each)


def read_color(text: str) -> str:
    color = text.strip().lower()
    color = COLORS.get(color, color).removeprefix("#")
    if not re.fullmatch(r"([0-9a-f]{3}){1,2}", color):
        raise Refusal(
            Code.BAD_COLOR, f"{quote(text)} is no colour. Write #3b82f6, or {', '.join(COLORS)}."
        )
    return "#" + (color if len(color) == 6 else "".join(digit * 2 for digit in color))
