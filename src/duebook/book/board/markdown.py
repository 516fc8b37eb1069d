"""Markdown as a tree of harmless elements, so that a page never has to parse stored text."""

from markdown_it import MarkdownIt
from markdown_it.token import Token
from msgspec import Struct

LINKS = ("http://", "https://", "mailto:")
BOXES = {"[ ] ": "☐ ", "[x] ": "☑ "}
DEPTH_LIMIT = 30
"""Emphasis nests without end. Deeper than this, text is given plain."""

_parser = MarkdownIt("commonmark", {"html": False, "breaks": True})
_parser.enable(["table", "strikethrough"])


class Element(Struct, omit_defaults=True):
    tag: str
    children: list["Element | str"]
    href: str | None = None
    start: int | None = None
    """The first number of an `ol`, unless it is 1."""


def elements(markdown: str) -> list[Element | str]:
    blocks = _parser.parse(markdown)
    for item, line in zip(blocks, blocks[2:], strict=False):
        if item.type == "list_item_open" and line.children:
            words = line.children[0]
            if words.type == "text" and (box := BOXES.get(words.content[:4].lower())):
                words.content = box + words.content[4:]
    levels: list[list[Element | str]] = [[]]
    for token in (part for block in blocks for part in block.children or [block]):
        if token.nesting < 0:
            levels.pop()
            continue
        element = _element(token) if len(levels) < DEPTH_LIMIT else None
        if element or token.content:
            levels[-1].append(element or token.content)
        if token.nesting > 0:
            levels.append(element.children if element else levels[-1])
    return levels[0]


def _element(token: Token) -> Element | None:
    if token.tag in ("a", "img"):  # an image becomes a link to it, so nothing is fetched unasked
        address = str(token.attrs.get("href") or token.attrs.get("src") or "")
        label: list[Element | str] = [token.content or address] if token.tag == "img" else []
        return Element("a", label, address) if address.lower().startswith(LINKS) else None
    if token.hidden or not token.tag:
        return None
    if token.tag == "ol" and "start" in token.attrs:
        return Element("ol", [], start=int(token.attrs["start"]))
    tag = "pre" if token.block and token.tag == "code" else token.tag
    return Element(tag, [token.content] if token.content else [])
