"""The boxes that can be ticked in a task's description."""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

MARK = re.compile(r"\[([ xX])\] ")


class Box(NamedTuple):
    line: int
    """Of the description, from 0."""
    checked: bool
    label: str
    """The Markdown that follows it on its line."""


@cache
def markdown_parser() -> "MarkdownIt":
    """The board draws with the same one, so both count the same boxes."""
    from markdown_it import MarkdownIt  # slow to import, and most descriptions have no box

    parser = MarkdownIt("commonmark", {"html": False, "breaks": True})
    return parser.enable(["table", "strikethrough"])


def boxes_among(blocks: "Sequence[Token]") -> "Iterator[tuple[Box, Token]]":
    """Each box with the text that begins with its mark. One in code, or escaped, is none."""
    for item, paragraph, line in zip(blocks, blocks[1:], blocks[2:], strict=False):
        is_item = (item.type, paragraph.type) == ("list_item_open", "paragraph_open")
        if is_item and line.map and line.children and (mark := MARK.match(line.content)):
            words = line.children[0]
            if words.type == "text" and words.content.startswith(mark[0]):
                label = line.content[mark.end() :].partition("\n")[0].strip()
                yield Box(line.map[0], mark[1] != " ", label), words


def boxes_in(description: str) -> list[Box]:
    if not MARK.search(description):
        return []
    return [box for box, _ in boxes_among(markdown_parser().parse(description))]


def count_unticked(description: str) -> int:
    return sum(not box.checked for box in boxes_in(description)) if "[ ]" in description else 0


def with_box(description: str, box: Box, checked: bool) -> str:
    """Only the marks of lists and quotes stand before a box, so it is its line's first."""
    lines = description.split("\n")
    lines[box.line] = MARK.sub("[x] " if checked else "[ ] ", lines[box.line], count=1)
    return "\n".join(lines)


def unticked(description: str) -> str:
    lines = description.split("\n")
    for box in boxes_in(description):
        lines[box.line] = MARK.sub("[ ] ", lines[box.line], count=1)
    return "\n".join(lines)
