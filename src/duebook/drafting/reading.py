"""Telling what kind of conversation a file holds, and reading it."""

import io
import re
from codecs import BOM_UTF8
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, BinaryIO, TypeVar

from msgspec import DecodeError, Raw, ValidationError, json

from duebook.book.errors import Refusal
from duebook.book.text import quote, search_key, some
from duebook.drafting import transcripts
from duebook.drafting.conversation import Conversation, Turn
from duebook.drafting.exports import Exported, Heading
from duebook.drafting.plain import plain_text

T = TypeVar("T")

SIZE_LIMIT = 200 * 10**6
UNDECODABLE = (DecodeError, UnicodeError, RecursionError)
EXPORT_KEYS = {"mapping", "chat_messages"}
# Each agent's transcript, by the keys that only its rows have.
TRANSCRIPTS: dict[str, tuple[str, type[Any], Callable[[Iterable[Any]], list[Turn]]]] = {
    "type payload": ("Codex", transcripts.CodexRow, transcripts.codex),
    "projectHash": ("Gemini CLI", transcripts.GeminiRow, transcripts.gemini),
    "type message": ("Claude Code", transcripts.ClaudeRow, transcripts.claude_code),
}


def read_path(path: Path, choice: str | None = None) -> Conversation:
    """The conversation in a file. `choice` picks one of an export's, by number or title."""
    try:
        with path.open("rb") as file:
            if not file.seekable():
                return read_bytes(file.read(SIZE_LIMIT + 1), choice)
            return _read(file, choice)
    except OSError as error:
        raise Refusal(
            "BAD_FILE", f"{quote(path, 300)} could not be read: {error.strerror}. Check the path."
        ) from error


def read_bytes(data: bytes, choice: str | None = None) -> Conversation:
    """As `read_path`, for an upload or for pasted text in UTF-8."""
    return _read(io.BytesIO(data), choice)


def choose(titles: Sequence[str], choice: str | None) -> int:
    """The place of the conversation that `choice` names. A refusal's details hold the titles."""
    if choice and re.fullmatch(r"[0-9]{1,9}", choice) and 0 < int(choice) <= len(titles):
        return int(choice) - 1
    wanted = search_key(choice or "")
    places = [place for place, title in enumerate(titles) if wanted in search_key(title)]
    places = [place for place in places if wanted == search_key(titles[place])] or places
    if len(places) == 1:
        return places[0]
    named = [f"{place + 1} {quote(titles[place], 60)}" for place in places or range(len(titles))]
    problem = "There are several conversations" if places else f"No title has {quote(choice)}"
    raise Refusal(
        "WHICH_CONVERSATION",
        f"{problem}. Choose one by its number or title: {some(named, 20)}.",
        titles=list(titles),
    )


def _read(file: BinaryIO, choice: str | None) -> Conversation:
    if file.seek(0, io.SEEK_END) > SIZE_LIMIT:
        raise Refusal("TOO_LONG", "A conversation has at most 200 MB. Give only its last part.")
    file.seek(0)
    head = file.read(4096)
    start = file.seek(len(BOM_UTF8) * head.startswith(BOM_UTF8))
    if b"\0" in head[:8]:
        raise _not_text(1)
    if re.match(rb'\s*\[\s*\{\s*"', head[start:]):
        return _exported(_decode(file.read(), list[Raw]), choice)
    if re.match(rb'\s*\{[ \t]*["\r\n]', head[start:]):
        return _from_objects(file, start, is_indented=bool(re.match(rb"\s*\{\s*\n", head[start:])))
    try:
        return Conversation("text", plain_text(file.read().decode()))
    except UnicodeDecodeError as error:
        raise _not_text(error.object.count(b"\n", 0, error.start) + 1) from None


def _from_objects(file: BinaryIO, start: int, is_indented: bool) -> Conversation:
    """A conversation written as one JSON object, or as one a line."""
    whole = file.read() if is_indented else b""
    damaged: list[int] = []

    def rows(kind: type[T]) -> Iterable[T]:
        file.seek(start)
        damaged.clear()
        return [_decode(whole, kind)] if whole else json_lines(file, kind, damaged)

    for row in rows(dict[str, Raw]):
        if EXPORT_KEYS & row.keys():
            return _exported([Raw(json.encode(row))], None)
        for keys, (source, kind, read) in TRANSCRIPTS.items():
            if row.keys() >= set(keys.split()):
                return Conversation(source, read(rows(kind)), damaged_lines=damaged)
    file.seek(start)
    _decode(whole or file.readline(), Raw)  # a damaged start is the likelier cause
    raise _unknown()


def json_lines(lines: Iterable[bytes], kind: type[T], damaged: list[int]) -> Iterator[T]:
    """The lines that are a `kind`. The numbers of those that are not JSON go to `damaged`."""
    decode = json.Decoder(kind).decode
    for number, line in enumerate(lines, 1):
        try:
            yield decode(line)
        except ValidationError:
            continue
        except UNDECODABLE:
            if line.strip() and line.endswith(b"\n"):  # the last line may be half written
                damaged.append(number)


def _exported(all_of_them: list[Raw], choice: str | None) -> Conversation:
    if not EXPORT_KEYS & _decode(all_of_them[0], dict[str, Raw]).keys():
        raise _unknown()
    titles = [_decode(each, Heading).label for each in all_of_them]
    return _decode(all_of_them[choose(titles, choice)], Exported).conversation()


def _decode(data: bytes | Raw, kind: type[T]) -> T:
    try:
        return json.decode(data, type=kind)
    except UNDECODABLE as error:
        at = re.search(r"\(byte (\d+)\)|truncated", str(error))
        line = at and bytes(data).count(b"\n", 0, int(at[1] or len(data))) + 1
        raise Refusal(
            "BAD_FILE",
            f"The conversation is damaged{f' at line {line}' if line else ''}: {error}. "
            "Export it again, or paste its text.",
        ) from None


def _not_text(line: int) -> Refusal:
    return Refusal(
        "BAD_FILE", f"Line {line} is not UTF-8 text. Save it as UTF-8; unzip an export first."
    )


def _unknown() -> Refusal:
    return Refusal(
        "BAD_FILE",
        "This JSON holds no conversation from Claude Code, Codex, Gemini CLI, ChatGPT or Claude. "
        "Give one of those, or paste the text.",
    )
