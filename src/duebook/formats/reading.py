"""What the readers share: text from bytes, JSON, and errors that name their line."""

import re
from collections.abc import Callable, Container, Iterable, Iterator, Mapping
from itertools import accumulate
from typing import IO, Any, TypeVar, cast

from msgspec import DecodeError, Raw, Struct, ValidationError, convert, json

from duebook.book.tasks.fields import URL_LENGTH, Priority
from duebook.common.errors import Code, Refusal
from duebook.common.text import name_key, one_line
from duebook.formats.binary_files import refuse_binary

T = TypeVar("T")
S = TypeVar("S", bound=Struct)

FILE_LIMIT = 200 * 1000 * 1000
ENCODINGS = {"utf_16": None, "cp1252": "Windows-1252", "gb18030": "GB 18030"}
"""What PowerShell and Excel save besides UTF-8, each with its name if it can only be guessed."""
SAVE_AS_UTF8 = "Save the file as UTF-8."
PRIORITIES: dict[str, Priority] = {"high": "high", "medium": "medium", "low": "low"}
_PRIORITY_WORDS: dict[Priority, str] = {
    "high": "highest high critical urgent blocker important p0 p1 haute élevée hoch alta 高",
    "medium": "medium med normal major moderate p2 moyenne mittel media 中",
    "low": "lowest low minor trivial p3 p4 basse faible niedrig baja 低",
}
USUAL_PRIORITIES: dict[str, Priority] = {
    word: priority for priority, words in _PRIORITY_WORDS.items() for word in words.split()
}
LINK_FIELDS = ("dependencies", "dependsOn", "depends_on", "blockedBy", "blocked_by")
_ITEM = json.Decoder(dict[str, Any], float_hook=lambda number: number.removesuffix(".0"))
"""It keeps decimals as they are written, since the ids 1.1 and 1.10 differ."""


def damaged(line: int, problem: str, advice: str = "Fix it, or export it again.") -> Refusal:
    """The refusal for a file that cannot be read, naming the line."""
    return Refusal(Code.BAD_FILE, f"At line {line}, {problem}. {advice}", line=line)


def check_length(length: int) -> None:
    if length > FILE_LIMIT:
        raise Refusal(
            Code.TOO_LONG,
            f"It is over the limit of {FILE_LIMIT // 10**6} MB. Split it.",
            field="file",
            limit=FILE_LIMIT,
        )


def is_own_export(data: bytes) -> bool:
    """Whether it begins as duebook's JSON does. What duebook wrote, it reads at any length."""
    return bool(re.match(rb'(\xef\xbb\xbf)?\s*\{\s*"duebook":\s*\d+,\s*"scope":', data[:200]))


def read_limited(file: IO[bytes]) -> bytes:
    """A file's bytes, or enough of them to show that it is over the limit."""
    data = file.read(FILE_LIMIT + 1)
    return data + file.read() if is_own_export(data) else data


def decode_file(data: bytes, name: str = "") -> tuple[str, str | None]:
    """A file's text, with line feeds, and its encoding if that had to be guessed."""
    refuse_binary(data, name)
    guessed = None
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        # Only now: given short UTF-8 such as "a’b", the library prefers another reading.
        from charset_normalizer import from_bytes

        match = from_bytes(data, cp_isolation=list(ENCODINGS), preemptive_behaviour=False).best()
        if match is None:
            line = data.count(b"\n", 0, error.start) + 1
            raise damaged(line, "the text's encoding is not known", SAVE_AS_UTF8) from None
        text, guessed = str(match), ENCODINGS[match.encoding]
    if (nul := text.find("\0")) >= 0:
        line = text.count("\n", 0, nul) + 1
        raise damaged(line, "there is a NUL byte, which text cannot hold", SAVE_AS_UTF8)
    return text.replace("\r\n", "\n").replace("\r", "\n"), guessed


def decode_text(data: bytes, *, any_length: bool = False) -> str:
    if not any_length:
        check_length(len(data))
    return decode_file(data)[0]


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


def is_web_address(text: str) -> bool:
    return len(text) <= URL_LENGTH and bool(re.fullmatch(r"(?i)https?://[^\s/]\S*", text))
