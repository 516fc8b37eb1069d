"""Keeping a task's words from becoming HTML in Markdown, and reading them back as they were."""

import re
from collections.abc import Callable
from itertools import groupby

from markdown_it import MarkdownIt

from duebook.book.transfer.imported_task import ImportedTask
from duebook.common.text import LONG_TEXT_LIMIT

CODE_SPAN = re.compile(r"((?:(?<!\S)|(?<=\s\())`[^`|\n]+`(?!`))")

_parsers = [
    MarkdownIt(dialect, {"html": False}).disable(["inline", "reference"])
    for dialect in ("commonmark", "default")  # the second has tables
]


def escape(text: str) -> str:
    """For text of one line."""
    return _outside_spans(text, _escaped)


def unescape(text: str) -> str:
    return _outside_spans(text, _unescaped) if "lt;" in text else text


def escape_blocks(text: str) -> str:
    """For text that may have blocks of code, where `&lt;` would be shown as it is written."""
    return _outside_blocks(text, escape) if "<" in text or "lt;" in text else text


def unescape_blocks(text: str) -> str:
    return _outside_blocks(text, unescape) if "lt;" in text else text


def unescape_task(task: ImportedTask) -> None:
    """For a task of any plan. In one with fenced code, `&lt;` may be just what is meant."""
    task.text, task.group = unescape(task.text), unescape(task.group)
    if "```" not in task.description and "~~~" not in task.description:
        task.description = unescape(task.description)
    task.tags = [unescape(tag) for tag in task.tags]


def _escaped(part: str) -> str:
    return re.sub(r"<(?! )", "&lt;", re.sub("&(?=(amp;)*lt;)", "&amp;", part))


def _unescaped(part: str) -> str:
    return re.sub("&amp;(?=(amp;)*lt;)", "&", part.replace("&lt;", "<"))


def _outside_spans(text: str, change: Callable[[str], str]) -> str:
    """Change the text but for its code, if every renderer would agree on where that is."""
    parts = CODE_SPAN.split(text)
    if any(re.search(r"`|\][(:\[]", prose) for prose in parts[::2]):
        return change(text)
    parts[::2] = map(change, parts[::2])
    return "".join(parts)


def _outside_blocks(text: str, change: Callable[[str], str]) -> str:
    """Change the text but for the lines that every renderer would take for a block of code."""
    # A link's definition may end a paragraph or not, depending on the escapes themselves.
    if "]:" in text or len(text) > LONG_TEXT_LIMIT * 4:
        return change(text)
    code, code_beside_tables = (_code_lines(parser, text) for parser in _parsers)
    code &= code_beside_tables
    runs: list[str] = []
    for is_code, run in groupby(enumerate(text.split("\n")), lambda pair: pair[0] in code):
        lines = "\n".join(line for _, line in run)
        runs.append(lines if is_code else change(lines))
    return "\n".join(runs)


def _code_lines(parser: MarkdownIt, text: str) -> set[int]:
    blocks = (token for token in parser.parse(text) if token.type in ("fence", "code_block"))
    return {index for block in blocks if block.map for index in range(*block.map)}
