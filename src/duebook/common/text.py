"""Making users' text safe to store, show and compare."""

import re
import unicodedata
from itertools import pairwise
from typing import Literal

from duebook.common.errors import Code, Refusal

LONG_TEXT_LIMIT = 50_000
MARK_LIMIT = 30
"""How many combining marks a character may carry, as in Unicode's stream-safe text format."""

# The patterns are left for `re` to compile when first used, since most commands need none.
# Terminal escape sequences, and what could reorder a line or cannot be encoded.
_HIDDEN = (
    r"\x1b\[[0-?]*[ -/]*[@-~]|\x1b\][^\x07\x1b\n]*(?:\x07|\x1b\\)"
    r"|[\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufeff]"
)
_CONTROLS = r"[\x00-\x1f\x7f-\x9f\u2028\u2029]+"
_LINE_ENDS = r"\r\n?|[\x0b\x0c\x85\u2028\u2029]"
_CONTROLS_IN_PARAGRAPHS = r"[\x00-\x08\x0e-\x1f\x7f-\x9f]"
_ACCENTS = r"[\u0300-\u036f]"
# All that is a combining mark or decomposes to one, along with symbols, which do no harm here.
_RUN_OF_MARKS = rf"(?:[^\w\x00-\x7f]|[\uff9e\uff9f]){{{MARK_LIMIT}}}"
_PLAIN_LETTERS = str.maketrans({"ø": "o", "œ": "oe", "æ": "ae", "ł": "l", "đ": "d", "ı": "i"})


def one_line(text: str) -> str:
    """`text` trimmed, with no line break, control character or terminal escape."""
    if not text.isprintable():
        text = re.sub(_CONTROLS, " ", re.sub(_HIDDEN, "", text))
    return text.strip()


def check_length(text: str, what: str) -> None:
    if len(text) > LONG_TEXT_LIMIT:
        raise Refusal(
            Code.TOO_LONG,
            f"The {what} has {len(text):,} characters, and the limit is {LONG_TEXT_LIMIT:,}. "
            "Shorten it, or keep the rest in a file and give its path.",
            limit=LONG_TEXT_LIMIT,
        )


def paragraphs(text: str, what: str) -> str:
    """Text of several lines, keeping line breaks and tabs but no other control character."""
    check_length(text, what)
    if not text.isprintable():
        text = re.sub(_LINE_ENDS, "\n", re.sub(_HIDDEN, "", text))
        text = re.sub(_CONTROLS_IN_PARAGRAPHS, "", text)
    return text.rstrip().lstrip("\n")


def cut(text: str, characters: int) -> str:
    """The start of `text`, counting characters as people see them.

    It also ends inside a pile of combining marks, which would count as one character.
    """
    if len(text) <= characters:
        return text
    from apsw.unicode import grapheme_next_break

    longest = MARK_LIMIT + 1
    start, end = text[: characters * longest + 1], 0
    for _ in range(characters):
        following = grapheme_next_break(start, end)
        if following > end + longest:
            return start[: end + longest]
        end = following
    return start[:end]


def shorten(text: str, characters: int) -> str:
    """`text` cut to this many characters, with an ellipsis if anything was cut."""
    # Four code points a character is ample, and bounds a pile of combining marks.
    start = cut(text, characters)[: characters * 4]
    return text if start == text else start.rstrip() + "…"


def quote(text: object, characters: int = 80) -> str:
    """Any value in quotes, shortened and on one line, for use in a message."""
    return f'"{shorten(one_line(str(text)), characters)}"'


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def join_limited(names: list[str], most: int = 40) -> str:
    """Join at most `most` names with commas, and say how many more there are."""
    rest = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(names[:most]) + rest


def normalize(form: Literal["NFC", "NFKC", "NFKD"], text: str) -> str:
    """Normalise a long run of combining marks in pieces, since sorting it takes quadratic time."""
    if text.isascii():
        return text
    if len(text) <= MARK_LIMIT:
        return unicodedata.normalize(form, text)
    bounds = [0, *(run.end() for run in re.finditer(_RUN_OF_MARKS, text)), len(text)]
    return "".join(unicodedata.normalize(form, text[start:end]) for start, end in pairwise(bounds))


def name_key(name: str) -> str:
    """Equal for names that differ only in case, outer spaces or Unicode form."""
    return normalize("NFKC", one_line(name).casefold()).casefold()


def word_key(name: str) -> str:
    """As `name_key`, and equal for `Claude Code` and `claude-code` too."""
    key = name_key(name)
    return re.sub(r"[\s_.@()-]+", "", key) or key


def search_key(text: str) -> str:
    """`text` without case or accents, and with nothing that LIKE takes for a wildcard."""
    if not text.isascii():
        text = re.sub(_ACCENTS, "", normalize("NFKD", text).casefold())
        text = normalize("NFC", text.translate(_PLAIN_LETTERS))
    # Wildcards become their full-width forms, which NFKD has removed from the text. An ESCAPE
    # clause would stop SQLite using its index.
    return text.lower().replace("%", "％").replace("_", "＿").replace("\\", "＼")
