"""The limits on any request's depth and size, checked before any work is done on it."""

from collections.abc import Collection, Mapping
from typing import Any, cast

from duebook.common.errors import Code, Refusal

REQUEST_LIMIT = 4 * 1024 * 1024
DEPTH_LIMIT = 64
VALUE_LIMIT = 200_000
NAME_LIMIT = 4096
"""For what is looked up by name. A project may be named by its folder's whole path."""
NAMES = frozenset({"list", "name", "new_name", "into", "project", "session", "resume"})
CONTAINERS = (dict, list, tuple, set)

TOO_LARGE = "The request is over the limit of 4 MB. Send it in parts."
TOO_DEEP = f"The request is nested over {DEPTH_LIMIT} levels deep. Send the deep part as text."


def check_request(value: object, depth: int = 0) -> None:
    """Refuse a request, or a part of one that stands inside `depth` arrays and objects."""
    level: list[Any] = [value]
    count = size = 0
    while level:
        depth += 1
        inside: list[Any] = []
        for item in level:
            if isinstance(item, str):
                size += len(item) if item.isascii() else len(item.encode(errors="replace"))
            elif isinstance(item, CONTAINERS):
                container = cast("Collection[Any]", item)
                count += len(container)
                _check_nesting(depth, count)
                inside += container
                if isinstance(container, dict):
                    inside += cast("Mapping[Any, Any]", container).values()
            if size > REQUEST_LIMIT:
                raise Refusal(Code.TOO_LONG, TOO_LARGE)
        level = inside


def _check_nesting(depth: int, count: int) -> None:
    if depth > DEPTH_LIMIT:
        raise Refusal(Code.BAD_ARGUMENT, TOO_DEEP)
    if count > VALUE_LIMIT:
        raise Refusal(
            Code.TOO_MANY,
            f"The request holds over {VALUE_LIMIT:,} values. Send it in parts.",
            limit=VALUE_LIMIT,
        )


def check_argument(name: str, value: object) -> None:
    if name in NAMES and isinstance(value, str) and len(value) > NAME_LIMIT:
        raise Refusal(
            Code.TOO_LONG,
            f"{name} has {len(value):,} characters, and no name or folder has over "
            f"{NAME_LIMIT:,}. Give a shorter one.",
        )
