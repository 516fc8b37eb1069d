"""A file's bytes as text, within the limit of size, and the refusal that names a line."""

import re
from typing import IO

from duebook.common.errors import Code, Refusal
from duebook.formats.binary_files import refuse_binary

FILE_LIMIT = 200 * 1000 * 1000
ENCODINGS = {"utf_16": None, "cp1252": "Windows-1252", "gb18030": "GB 18030"}
"""What PowerShell and Excel save besides UTF-8, each with its name if it can only be guessed."""
SAVE_AS_UTF8 = "Save the file as UTF-8."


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
