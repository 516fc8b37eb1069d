"""What the readers share: text from bytes, JSON, and errors that name their line."""

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, TypeVar

from msgspec import DecodeError, Raw, Struct, ValidationError, convert, json

from duebook.book.tasks.fields import Priority
from duebook.common.errors import Code, Refusal
from duebook.common.text import name_key, one_line

T = TypeVar("T")
S = TypeVar("S", bound=Struct)

FILE_LIMIT = 200 * 1000 * 1000
PRIORITIES: dict[str, Priority] = {"high": "high", "medium": "medium", "low": "low"}


def damaged(line: int, problem: str, advice: str = "Fix it, or export it again.") -> Refusal:
    return Refusal(Code.BAD_FILE, f"At line {line}, {problem}. {advice}", line=line)


def check_length(length: int) -> None:
    if length > FILE_LIMIT:
        raise Refusal(Code.TOO_LONG, f"It is over the limit of {FILE_LIMIT // 10**6} MB. Split it.")


def text_of(data: bytes) -> str:
    """With every line ending as a plain line feed."""
    check_length(len(data))
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise damaged(line, "the text is not UTF-8", "Save the file as UTF-8.") from None
    if (nul := text.find("\0")) >= 0:
        line = text.count("\n", 0, nul) + 1
        raise damaged(line, "there is something other than text", "Save the file as UTF-8.")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def json_of(text: str, kind: type[T], first_line: int = 1) -> T:
    try:
        return json.decode(text, type=kind)
    except ValidationError as error:
        raise damaged(
            first_line, f"the JSON is not of this format ({one_line(str(error))})"
        ) from None
    except (DecodeError, RecursionError) as error:
        byte = re.search(r"\(byte (\d+)\)", str(error))
        before = text.rstrip().encode()[: int(byte[1]) if byte else None]
        cause = "nested too deeply" if isinstance(error, RecursionError) else str(error)
        cause = re.sub(r"JSON is malformed: | \(byte \d+\)", "", cause).lower()
        raise damaged(first_line + before.count(b"\n"), f"the JSON is broken ({cause})") from None


class Objects:
    """Reads the objects of a JSON document in the order in which they stand, with their lines."""

    def __init__(self, text: str) -> None:
        self._data = text.encode()
        self._offset, self._line = 0, 1

    def each(self, parts: Iterable[Raw]) -> Iterator[tuple[int, str]]:
        for part in map(bytes, parts):
            start = max(self._offset, self._data.find(part, self._offset))
            self._line += self._data.count(b"\n", self._offset, start)
            self._offset = start + 1
            yield self._line, part.decode()


def json_lines(text: str) -> Iterator[tuple[int, str]]:
    """The objects of an array, or of a file with one a line."""
    if text.lstrip().startswith("["):
        return Objects(text).each(json_of(text, list[Raw]))
    lines = enumerate(text.split("\n"), 1)
    return ((number, line.rstrip().removesuffix(",")) for number, line in lines if line.strip())


def fields_of(given: dict[str, Any], kind: type[S], line: int) -> tuple[S, dict[str, Any]]:
    """The fields that `kind` has a place for, and the others. Null stands for absence."""
    given = {name: value for name, value in given.items() if value is not None}
    try:
        known = convert(given, kind, strict=False)
    except ValidationError as error:
        raise damaged(line, f"an item cannot be read ({one_line(str(error))})") from None
    names = kind.__struct_encode_fields__
    return known, {name: value for name, value in given.items() if name not in names}


def item_of(text: str, kind: type[S], line: int) -> tuple[S, dict[str, Any]]:
    return fields_of(json_of(text, dict[str, Any], line), kind, line)


def priority_of(
    given: object, scale: Mapping[str, Priority], extra: dict[str, Any]
) -> Priority | None:
    """A priority that duebook lacks is also put in `extra`."""
    word = name_key(str(given))
    if word and word not in scale:
        extra["priority"] = given
    return scale.get(word) or ("high" if word in ("critical", "urgent") else None)
