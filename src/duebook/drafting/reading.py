"""Telling what kind of conversation a file holds, and reading it."""

import io
import re
from codecs import BOM_UTF8
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, BinaryIO, TypeVar

from msgspec import DecodeError, Raw, ValidationError, json

from duebook.common.errors import Code, Refusal
from duebook.common.text import join_limited, quote, search_key
from duebook.drafting import transcripts
from duebook.drafting.conversation import Conversation, Turn
from duebook.drafting.exports import Exported, Heading
from duebook.drafting.plain import plain_text
from duebook.formats.reading import FILE_LIMIT, check_length, damaged, json_of, text_of

T = TypeVar("T")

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
                return read_bytes(file.read(FILE_LIMIT + 1), choice)
            return _read(file, choice)
    except OSError as error:
        raise Refusal(
            Code.BAD_FILE,
            f"{quote(path, 300)} could not be read: {error.strerror}. Check the path.",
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
        Code.WHICH_CONVERSATION,
        f"{problem}. Choose one by its number or title: {join_limited(named, 20)}.",
        titles=list(titles),
    )


def _read(file: BinaryIO, choice: str | None) -> Conversation:
    check_length(file.seek(0, io.SEEK_END))
    file.seek(0)
    head = file.read(4096)
    start = file.seek(len(BOM_UTF8) * head.startswith(BOM_UTF8))
    if head.startswith(b"PK\3\4"):
        raise Refusal(
            Code.BAD_FILE, "This is a zip file. Unzip it, and give its conversations.json."
        )
    if re.match(rb'\s*\[\s*\{\s*"', head[start:]):
        return _exported(file.read(), choice)
    if re.match(rb'\s*\{[ \t]*["\r\n]', head[start:]):
        return _from_objects(file, start, is_indented=bool(re.match(rb"\s*\{\s*\n", head[start:])))
    if re.match(rb'(?:```|//|#).*\n[\s\[]*\{\s*"', head[start:]):
        raise damaged(1, "a comment or a code fence stands before the JSON", "Remove it.")
    return Conversation("text", plain_text(text_of(file.read())))


def _from_objects(file: BinaryIO, start: int, is_indented: bool) -> Conversation:
    """A conversation written as one JSON object, or as one a line."""
    whole = file.read() if is_indented else b""
    skipped: list[int] = []

    def rows(kind: type[T]) -> Iterable[T]:
        file.seek(start)
        skipped.clear()
        return [_decode(whole, kind)] if whole else json_lines(file, kind, skipped)

    for row in rows(dict[str, Raw]):
        if EXPORT_KEYS & row.keys():
            return _decode(whole or json.encode(row), Exported).conversation()
        for keys, (source, kind, read) in TRANSCRIPTS.items():
            if row.keys() >= set(keys.split()):
                return Conversation(source, read(rows(kind)), damaged_lines=skipped)
    file.seek(start)
    _decode(whole or file.readline(), Raw)  # a damaged start is the likelier cause
    raise _unknown()


def json_lines(lines: Iterable[bytes], kind: type[T], skipped: list[int]) -> Iterator[T]:
    """The lines that are a `kind`. The numbers of those that are not JSON go to `skipped`."""
    decode = json.Decoder(kind).decode
    for number, line in enumerate(lines, 1):
        try:
            yield decode(line)
        except ValidationError:
            continue
        except UNDECODABLE:
            if line.strip() and line.endswith(b"\n"):  # the last line may be half written
                skipped.append(number)


def _exported(data: bytes, choice: str | None) -> Conversation:
    """Only the chosen conversation is decoded, since an export holds years of them."""
    unread = _decode(data, list[Raw])
    if not EXPORT_KEYS & _decode(data, dict[str, Raw], unread[0]).keys():
        raise _unknown()
    titles = [heading.label for heading in _decode(data, list[Heading])]
    return _decode(data, Exported, unread[choose(titles, choice)]).conversation()


def _decode(data: bytes, kind: type[T], part: Raw | None = None) -> T:
    try:
        return json.decode(part or data, type=kind)
    except UNDECODABLE:  # as text, it is refused with its line
        text_of(data)
        first_line = data.count(b"\n", 0, data.find(part or b"")) + 1
        return json_of(bytes(part or data).decode(), kind, first_line)


def _unknown() -> Refusal:
    return Refusal(
        Code.BAD_FILE,
        "This JSON holds no conversation from Claude Code, Codex, Gemini CLI, ChatGPT or Claude. "
        "Give one of those, or paste the text.",
    )
