"""What a caller may not have meant by a write to the agenda."""

from typing import Any, Literal

from msgspec import Struct

RemarkCode = Literal[
    "CALENDAR_BEHIND",
    "CALENDAR_HIDDEN",
    "CLASH",
    "DAYS_MERGED",
    "EXCEPTIONS_DROPPED",
    "FIRST_IS_EXCEPTION",
    "HOUR_SKIPPED",
    "HOUR_TWICE",
    "IN_THE_PAST",
    "NO_SUMMER_TIME",
    "START_MOVED",
    "TITLE_CUT",
]


class Remark(Struct):
    """`text` is for agents and the command line. The board words the code and the values itself."""

    code: RemarkCode
    text: str
    values: dict[str, Any] = {}
