"""The items of a JSON file, each with its line, and their known and unknown fields."""

import re
from collections.abc import Callable, Iterable, Iterator
from itertools import accumulate
from typing import Any, TypeVar, cast

from msgspec import DecodeError, Raw, Struct, ValidationError, convert, json

from duebook.common.text import one_line
from duebook.formats.field_values import as_list
from duebook.formats.reading import damaged

T = TypeVar("T")
S = TypeVar("S", bound=Struct)

LINK_FIELDS = ("dependencies", "dependsOn", "depends_on", "blockedBy", "blocked_by")
_ITEM = json.Decoder(dict[str, Any], float_hook=lambda number: number.removesuffix(".0"))
"""It keeps decimals as they are written, since the ids 1.1 and 1.10 differ."""


def decode_json(text: str, kind: type[T], first_line: int = 1) -> T:
    """Decode JSON that starts at `first_line` of its file."""
    return _decode(lambda: json.decode(text, type=kind), text, first_line)


def _decode(decode: Callable[[], T], text: str, first_line: int) -> T:
    try:
        return decode()
    except ValidationError as error:
        problem = f"the JSON is not of this format ({one_line(str(error))})"
        raise damaged(first_line, problem) from None
    except (DecodeError, RecursionError) as error:
        before_error = text.rstrip().encode()
        if offset := re.search(r"\(byte (\d+)\)", str(error)):
            before_error = before_error[: int(offset[1])]
        line = first_line + before_error.count(b"\n")
        cause = "nested too deeply" if isinstance(error, RecursionError) else str(error)
        cause = re.sub(r"JSON is malformed: | \(byte \d+\)", "", cause).lower()
        raise damaged(line, f"the JSON is broken ({cause})") from None


class LineFinder:
    """Finds the line of each value in a JSON document. Ask for them in the document's order."""

    def __init__(self, text: str) -> None:
        self._data = text.encode()
        self._offset, self._line = 0, 1

    def locate(self, parts: Iterable[Raw]) -> Iterator[tuple[int, str]]:
        """The first line and the text of each part."""
        for part in map(bytes, parts):
            start = max(self._offset, self._data.find(part, self._offset))
            self._line += self._data.count(b"\n", self._offset, start)
            self._offset = start + 1
            yield self._line, part.decode()

    def items_of(self, array: Raw) -> Iterator[tuple[int, str]]:
        line, text = next(self.locate([array]))
        return self.locate(decode_json(text, list[Raw], line))


def json_lines(text: str) -> Iterator[tuple[int, str]]:
    """The line and text of each object, in a JSON array, in JSON Lines or pretty-printed."""
    if text.lstrip().startswith("["):
        return LineFinder(text).locate(decode_json(text, list[Raw]))
    is_pretty = re.match(r"\s*+\{[ \t]*+\n", text)
    parts = re.split(r"(?<=\n\})\n" if is_pretty else r"\n", text)
    numbers = accumulate((part.count("\n") + 1 for part in parts), initial=1)
    return (
        (number, part.rstrip().removesuffix(","))
        for number, part in zip(numbers, parts, strict=False)
        if part.strip()
    )


def split_fields(given: dict[str, Any], kind: type[S], line: int) -> tuple[S, dict[str, Any]]:
    """Split `given` into a `kind` and the fields that `kind` lacks. Null counts as missing."""
    given = {name: value for name, value in given.items() if value is not None}
    try:
        known = convert(given, kind, strict=False)
    except ValidationError as error:
        raise damaged(line, f"an item cannot be read ({one_line(str(error))})") from None
    names = kind.__struct_encode_fields__
    return known, {name: value for name, value in given.items() if name not in names}


def decode_item(text: str, kind: type[S], line: int) -> tuple[S, dict[str, Any]]:
    """Decode a JSON object into a `kind` and the fields that `kind` lacks."""
    return split_fields(_decode(lambda: _ITEM.decode(text), text, line), kind, line)


def take_text(fields: dict[str, Any], *names: str) -> str:
    """Remove and give the first of these fields that is text. Any other value stays."""
    name = next((name for name in names if isinstance(fields.get(name), str)), None)
    return fields.pop(name) if name else ""


def take_links(fields: dict[str, Any]) -> list[str]:
    """Remove and give the ids that an item waits for, under any of the field's usual names."""
    ids: list[str] = []
    for name in LINK_FIELDS:
        given: Any = fields.pop(name, [])
        for other in cast(list[Any], given) if isinstance(given, list) else as_list(str(given)):
            named = cast(dict[str, Any], other) if isinstance(other, dict) else {}
            ids.append(str(named.get("id", cast(object, other))).strip())
    return ids
