"""JSON with the comments and trailing commas that editors allow, changed without losing them."""

import json
import re
from typing import Any, NamedTuple, cast

STRING = r'("(?:[^"\\]|\\.)*+"?)'
COMMENT = r"//.*|/\*(?s:.*?)(?:\*/|\Z)"
TRAILING_COMMA = r",(?=\s*[}\]])"
BETWEEN_VALUES = re.compile(r"[\s,:]*")


class Member(NamedTuple):
    """Where a member of an object starts, and where its value starts and ends."""

    start: int
    value: int
    end: int


def _blanked(text: str, unwanted: str) -> str:
    def string_or_spaces(match: re.Match[str]) -> str:
        return match[1] or re.sub(".", " ", match[0])

    return re.sub(f"{STRING}|{unwanted}", string_or_spaces, text)


def strict_json(text: str) -> str:
    """With spaces for the comments and trailing commas, so that all else keeps its place."""
    return _blanked(_blanked(text, COMMENT), TRAILING_COMMA)


def changed_to(text: str, wanted: dict[str, Any], indent: str) -> str:
    """`text`, rewritten only in the members that differ from `wanted`."""
    if not strict_json(text).strip():
        text += "\n{}\n"
    while True:
        plain = _blanked(text, COMMENT)
        changed = _first_change(text, plain, plain.index("{"), wanted, indent, 1)
        if changed is None:
            return text
        text = changed


def _members(plain: str, opening: int) -> tuple[dict[str, tuple[Member, Any]], int]:
    """The members of the object that opens there, and where it closes."""
    strict, decoder = _blanked(plain, TRAILING_COMMA), json.JSONDecoder()

    def skip(place: int) -> int:
        return cast(re.Match[str], BETWEEN_VALUES.match(strict, place)).end()

    members: dict[str, tuple[Member, Any]] = {}
    start = skip(opening + 1)
    while strict[start] != "}":
        key, after_key = decoder.raw_decode(strict, start)
        value, end = decoder.raw_decode(strict, skip(after_key))
        members[key] = Member(start, skip(after_key), end), value
        start = skip(end)
    return members, start


def _first_change(
    text: str, plain: str, opening: int, wanted: dict[str, Any], indent: str, depth: int
) -> str | None:
    margin = "\n" + indent * depth

    def written(value: object) -> str:
        lines = json.dumps(value, indent=indent, ensure_ascii=False, allow_nan=False)
        return lines.replace("\n", margin)

    members, closing = _members(plain, opening)
    comma_before = 0
    for key, (member, value) in members.items():
        comma_after = plain.find(",", member.end, closing)
        if key not in wanted:
            before, after = text[: member.start].rstrip(" \t"), text[member.end :]
            if comma_after >= 0:
                after = text[member.end : comma_after] + text[comma_after + 1 :]
            elif comma_before:
                before = before[:comma_before] + before[comma_before + 1 :]
            return before + after.removeprefix("\n" if before.endswith("\n") else "")
        if isinstance(value, dict) and isinstance(wanted[key], dict) and value != wanted[key]:
            return _first_change(text, plain, member.value, wanted[key], indent, depth + 1)
        if value != wanted[key]:
            return text[: member.value] + written(wanted[key]) + text[member.end :]
        comma_before = comma_after
    for key in [key for key in wanted if key not in members][:1]:
        ending = "," if members else "" if "\n" in text[opening:closing] else margin[: -len(indent)]
        added = f"{margin}{written(key)}: {written(wanted[key])}{ending}"
        return text[: opening + 1] + added + text[opening + 1 :]
    return None
