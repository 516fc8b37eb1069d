"""Checking what callers give for a task's fields, and putting it in its stored form."""

from typing import Any, Literal

from duebook.book.core.list_names import read_color
from duebook.book.core.transaction import Transaction
from duebook.common.dates import read_moment, stored
from duebook.common.errors import Code, Refusal
from duebook.common.text import cut, name_key, one_line, paragraphs, quote

Priority = Literal["high", "medium", "low"]

CUT_AT = {"text": 300, "group": 80}
TAG_LIMIT, TAG_LENGTH = 50, 80
ALARM_LIMIT = 366 * 24 * 60
EMPTY: dict[str, Any] = {
    "description": "",
    "group": "",
    "tags": [],
    "after": [],
    "pinned": False,
    **dict.fromkeys(("priority", "due", "alarm_minutes_before", "color")),
}
"""The fields that can be cleared, and what that leaves."""


def read_fields(
    tx: Transaction, given: dict[str, Any], description: str = ""
) -> tuple[dict[str, Any], bool]:
    """The stored form of the given fields, and whether text had to be cut.

    What is cut is kept whole at the top of the description: the given one, else `description`.
    """
    fields = {
        name: EMPTY.get(name, "") if value in (None, "") else _read(tx, name, value)
        for name, value in given.items()
    }
    whole: list[str] = []
    for name, limit in CUT_AT.items():
        if name in fields and (start := cut(fields[name], limit)) != fields[name]:
            whole.append(given[name] if name == "text" else f"Step: {given[name]}")
            fields[name] = start.rstrip()
    if whole:
        kept = "\n\n".join([*whole, fields.get("description", description)])
        fields["description"] = paragraphs(kept, "text, with its description,")
    return fields, bool(whole)


def _read(tx: Transaction, name: str, value: Any) -> Any:
    match name:
        case "text" | "group":
            return one_line(value)
        case "description":
            return paragraphs(value, "description")
        case "tags":
            return _read_tags(value)
        case "due":
            return stored(read_moment(value, tx.local(tx.now)))
        case "color":
            return read_color(value)
        case "alarm_minutes_before" if value > ALARM_LIMIT:
            raise Refusal(
                Code.BAD_ARGUMENT, f"A reminder is at most {ALARM_LIMIT:,} minutes ahead."
            )
        case _:
            return value


def _read_tags(given: list[str]) -> list[str]:
    tags: dict[str, str] = {}
    for tag in filter(None, map(one_line, given)):
        if len(tag) > TAG_LENGTH:
            raise Refusal(
                Code.TOO_LONG, f"The tag {quote(tag, 20)} is over {TAG_LENGTH} characters."
            )
        tags.setdefault(name_key(tag), tag)
    if len(tags) > TAG_LIMIT:
        raise Refusal(Code.TOO_MANY, f"A task has at most {TAG_LIMIT} tags.")
    return list(tags.values())
