"""Markdown as a tree of harmless elements, so that a page never has to parse stored text."""

from markdown_it.token import Token
from msgspec import Struct

from duebook.book.tasks.boxes import MARK, boxes_among, markdown_parser

LINKS = ("http://", "https://", "mailto:")
DEPTH_LIMIT = 30
"""Emphasis nests without end. Deeper than this, text is given plain."""


class Element(Struct, omit_defaults=True):
    tag: str
    children: list["Element | str"]
    href: str | None = None
    start: int | None = None
    """The first number of an `ol`, unless it is 1."""
    box: int | None = None
    checked: bool | None = None
    label: str | None = None
    """An `input` has these three, which the operation `tick` takes back."""
    task: str | None = None
    title: str | None = None
    """For an `a` that leads to a task: its id and its title."""


def elements(markdown: str, *, tickable: bool = False) -> list[Element | str]:
    """With `tickable`, each box is an `input`. Otherwise it is a character."""
    blocks = markdown_parser().parse(markdown)
    for number, (box, words) in enumerate(boxes_among(blocks)):
        sign = "☑" if box.checked else "☐"
        words.content = MARK.sub(" " if tickable else f"{sign} ", words.content, count=1)
        if tickable:
            words.meta["box"] = Element(
                "input", [], box=number, checked=box.checked, label=box.label
            )
    levels: list[list[Element | str]] = [[]]
    for token in (part for block in blocks for part in block.children or [block]):
        if token.nesting < 0:
            levels.pop()
            continue
        if "box" in token.meta:
            levels[-1].append(token.meta["box"])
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
