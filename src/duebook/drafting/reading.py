"""Telling what kind of conversation a file holds, and reading it."""

import io
import re
from codecs import BOM_UTF8
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import datetime
from pathlib import Path
from typing import Any, BinaryIO, TypeVar

from msgspec import DecodeError, Raw, ValidationError, json

from duebook.common.errors import Code, Refusal
from duebook.common.text import join_limited, quote, search_key
from duebook.drafting import transcripts
from duebook.drafting.conversation import Conversation, Turn, instant_of
from duebook.drafting.exports import ExportedConversation, Titled
from duebook.drafting.plain import read_plain_text
from duebook.formats.json_items import decode_json
from duebook.formats.reading import FILE_LIMIT, check_length, damaged, decode_text

T = TypeVar("T")

UNDECODABLE = (DecodeError, UnicodeError, RecursionError)
EXPORT_KEYS = {"mapping", "chat_messages"}
# Each agent's transcript, by the keys that only its rows have.
TRANSCRIPTS: dict[tuple[str, ...], tuple[str, type[Any], Callable[[Iterable[Any]], list[Turn]]]] = {
    ("type", "payload"): ("Codex", transcripts.CodexRow, transcripts.codex),
    ("projectHash",): ("Gemini CLI", transcripts.GeminiRow, transcripts.gemini),
    ("type", "message"): ("Claude Code", transcripts.ClaudeRow, transcripts.claude_code),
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
    """The index of the conversation that `choice` names. A refusal's details hold the titles."""
    if choice and re.fullmatch(r"[0-9]{1,9}", choice) and 0 < int(choice) <= len(titles):
        return int(choice) - 1
    wanted = search_key(choice or "")
    partial = [index for index, title in enumerate(titles) if wanted in search_key(title)]
    exact = [index for index in partial if wanted == search_key(titles[index])]
    matches = exact or partial
    if len(matches) == 1:
        return matches[0]
    named = [f"{index + 1} {quote(titles[index], 60)}" for index in matches or range(len(titles))]
    problem = "There are several conversations" if matches else f"No title has {quote(choice)}"
    raise Refusal(
        Code.WHICH_CONVERSATION,
        f"{problem}. Choose one by its number or title: {join_limited(named, 20)}.",
        titles=list(titles),
    )


def _read(file: BinaryIO, choice: str | None) -> Conversation:
    check_length(file.seek(0, io.SEEK_END))
    file.seek(0)
    head = file.read(4096)
    start = len(BOM_UTF8) if head.startswith(BOM_UTF8) else 0
    file.seek(start)
    if head.startswith(b"PK\3\4"):
        raise Refusal(
            Code.BAD_FILE, "This is a zip file. Unzip it, and give its conversations.json."
        )
    if re.match(rb'\s*\[\s*\{\s*"', head[start:]):
        return _read_export(file.read(), choice)
    if re.match(rb'\s*\{[ \t]*["\r\n]', head[start:]):
        is_indented = bool(re.match(rb"\s*\{\s*\n", head[start:]))
        return _read_objects(file, start, is_indented)
    if re.match(rb'(?:```|//|#).*\n[\s\[]*\{\s*"', head[start:]):
        raise damaged(1, "a comment or a code fence comes before the JSON", "Remove it.")
    text = decode_text(data := file.read())
    if text.lstrip().startswith(("{", "[")) and text.encode() != data:  # JSON in UTF-16
        return read_bytes(text.encode(), choice)
    return Conversation("text", read_plain_text(text))


def _read_objects(file: BinaryIO, start: int, is_indented: bool) -> Conversation:
    """Read a conversation that is one indented JSON object, or JSON Lines."""
    whole = file.read() if is_indented else b""
    skipped: list[int] = []

    def rows(kind: type[T]) -> Iterable[T]:
        file.seek(start)
        skipped.clear()
        return [_decode(whole, kind)] if whole else json_lines(file, kind, skipped)

    for row in rows(dict[str, Raw]):
        if EXPORT_KEYS & row.keys():
            return _decode(whole or json.encode(row), ExportedConversation).conversation()
        for keys, (source, kind, read) in TRANSCRIPTS.items():
            if row.keys() >= set(keys):
                turns = read(rows(kind))
                return Conversation(source, turns, damaged_lines=skipped, ended=_ended(file))
    file.seek(start)
    _decode(whole or file.readline(), Raw)  # if the JSON is broken, report that instead
    raise _not_a_conversation()


def _ended(file: BinaryIO) -> datetime | None:
    """The last time in a transcript. All three agents call it `timestamp`."""
    file.seek(max(0, file.seek(0, io.SEEK_END) - 2**16))
    times = re.findall(rb'"timestamp": ?"([\w:.+-]{20,40})"', file.read())
    return instant_of(times[-1].decode()) if times else None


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


def _read_export(data: bytes, choice: str | None) -> Conversation:
    """Decode only the chosen conversation, since an export holds years of them."""
    unread = _decode(data, list[Raw])
    if not EXPORT_KEYS & _decode(data, dict[str, Raw], unread[0]).keys():
        raise _not_a_conversation()
    titles = [titled.label for titled in _decode(data, list[Titled])]
    return _decode(data, ExportedConversation, unread[choose(titles, choice)]).conversation()


def _decode(data: bytes, kind: type[T], part: Raw | None = None) -> T:
    """Decode `data`, or only that `part` of it."""
    try:
        return json.decode(part or data, type=kind)
    except UNDECODABLE:  # decode it again as text, for a refusal that names the line
        decode_text(data)
        first_line = data.count(b"\n", 0, data.find(part or b"")) + 1
        return decode_json(decode_text(bytes(part or data)), kind, first_line)


def _not_a_conversation() -> Refusal:
    return Refusal(
        Code.BAD_FILE,
        "This JSON holds no conversation from Claude Code, Codex, Gemini CLI, ChatGPT or Claude. "
        "Give one of those, or paste the text.",
    )
