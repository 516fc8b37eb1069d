"""Telling the empty values that a model means from those that only fill unused arguments.

Where the two cannot be told apart, the reading that destroys nothing wins. docs/agents.md has the
rule as callers need it.
"""

import re
from collections.abc import Collection, Mapping
from typing import Any, Literal, cast, get_args

from msgspec import UNSET, Struct, json
from msgspec.structs import FieldInfo

from duebook.book.core.command import Op
from duebook.common.text import one_line

_BLANK = r' *+(?:" *+"|null) *+'
EMPTY_JSON = rf"0|false|{_BLANK}|\{{ *\}}|\[(?:{_BLANK}(?:,{_BLANK})*+| *)\]"
ALSO_VALUES: dict[str, Any] = {"alarm_minutes_before": 0, "todos": [], "name": ""}
"""Besides `false`, the empty values that have a documented meaning."""
FREE_TEXT = ("search", "group")
"""Outside a change, "0" and "false" are likely words here."""
NEVER_EMPTY = ("text", "title", "all_day", "timezone")
"""A kind of operation may name more, as `never_empty`."""
OVERWRITING = ("todos", "steps_in_order", "review")
"""The arguments that replace something stored, though they are not in an operation."""
TARGETS = ("project", "session", "request_id", "occurrence", "following", "whole_series", "was")
"""Optional arguments that say what a change is made to, and are no change themselves."""
EITHER_WAY = ("following", "merge")
"""Flags whose `false` is a choice too (this occurrence alone; replace), so no sign of padding."""
MOST_NULLS = 2
"""More nulls than this, beside a new value, are padding."""

Role = Literal["value", "target", "placeholder", "doubtful", "clearing null", "idle null"]


class Padding(Struct):
    """What was taken out of one object."""

    ignored: dict[str, Any]
    """By argument, the value that was sent."""
    doubtful: list[str]
    """Those of them that have a documented meaning too."""
    is_plain: bool
    """Other empty values show that they were not meant."""
    left_nothing: bool
    """What remains asks for no change."""


NO_PADDING = Padding({}, [], is_plain=False, left_nothing=False)


def is_empty(value: object) -> bool:
    """Whether it is null, `""`, `[]`, `{}`, `0` or `false`, or one of them as JSON text."""
    if isinstance(value, str) and value[:1].isalpha() and value[0] not in "fn":
        return False  # the usual case, and every argument comes here
    parsed = _parsed_if_empty(value)
    if isinstance(parsed, list):
        return all(map(is_blank, cast(list[Any], parsed)))
    return is_blank(parsed) or not parsed


def is_blank(item: object) -> bool:
    """Control characters count for nothing, since they are not stored."""
    return item is None or (isinstance(item, str) and not one_line(item))


def _parsed_if_empty(value: object) -> object:
    if isinstance(value, str) and re.fullmatch(EMPTY_JSON, text := one_line(value)):
        return json.decode(text)
    return value


def without_padding(
    kind: type[Struct],
    fields: Mapping[str, FieldInfo],
    of_other_ops: Collection[str],
    given: dict[str, Any],
) -> tuple[dict[str, Any], Padding]:
    """The arguments that were meant. `fields` has the object's own, under all their names."""
    if not any(map(is_empty, given.values())):
        return given, NO_PADDING
    is_op = issubclass(kind, Op)
    roles = {
        key: _role(kind, fields[key], value) if key in fields else _stray_role(value)
        for key, value in given.items()
        if key in fields or key in of_other_ops
    }

    def having(role: Role) -> list[str]:
        return [key for key in roles if roles[key] == role]

    values, doubtful, nulls = having("value"), having("doubtful"), having("clearing null")
    overwrites = is_op or any(key in OVERWRITING for key in doubtful)
    is_plain = bool(having("placeholder")) or (overwrites and len(doubtful) > 1)
    # Nulls cast no doubt on `false` or `0`: a model that pads with null means its other values.
    unmeant = doubtful if is_plain or (overwrites and values) else []
    ignored = [*having("placeholder"), *having("idle null"), *unmeant]
    if ignored or (values and len(nulls) > MOST_NULLS):
        ignored += nulls
    meant = {key: value for key, value in given.items() if key not in ignored}
    return meant, Padding(
        {fields[key].name: given[key] for key in ignored if key in fields},
        unmeant,
        is_plain,
        left_nothing=all(roles.get(key) == "target" for key in meant),
    )


def _stray_role(value: object) -> Role:
    """For an argument of another operation. With a real value it stays, to be refused."""
    if not is_empty(value):
        return "value"
    return "idle null" if value is None else "placeholder"


def _role(kind: type[Struct], field: FieldInfo, value: object) -> Role:
    is_op = issubclass(kind, Op)
    if field.required:
        return "target" if is_op else "value"
    if not is_empty(value):
        return "target" if field.name in TARGETS else "value"
    if field.name in EITHER_WAY and (value is False or value == "false"):
        return "target"
    if value is None:
        can_clear = field.default is UNSET and field.name not in (
            *NEVER_EMPTY,
            *getattr(kind, "never_empty", ()),
        )
        return "clearing null" if can_clear else "idle null"
    if field.name in FREE_TEXT and not is_op and value in ("0", "false"):
        return "doubtful"
    parsed = _parsed_if_empty(value)
    is_flag = bool in (field.type, *get_args(field.type)) and field.default is not False
    meaningful = False if is_flag else ALSO_VALUES.get(field.name, UNSET)
    is_documented = type(parsed) is type(meaningful) and parsed == meaningful
    return "doubtful" if is_documented and (parsed != "" or value == "") else "placeholder"
