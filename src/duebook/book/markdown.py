"""Markdown as a tree of harmless elements, so that a page never has to parse stored text."""

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode
from msgspec import Struct

LINKS = ("http://", "https://", "mailto:")

_parser = MarkdownIt("commonmark", {"html": False, "breaks": True})
_parser.enable(["table", "strikethrough"])


class Element(Struct, omit_defaults=True):
    tag: str
    children: list["Element | str"]
    href: str | None = None


def elements(markdown: str) -> list[Element | str]:
    return _children(SyntaxTreeNode(_parser.parse(markdown)))


def _children(node: SyntaxTreeNode) -> list[Element | str]:
    return [part for child in node.children for part in _convert(child)]


def _convert(node: SyntaxTreeNode) -> list[Element | str]:
    match node.type:
        case "text":
            return [node.content]
        case "code_inline":
            return [Element("code", [node.content])]
        case "fence" | "code_block":
            return [Element("pre", [node.content])]
        case "link" | "image":  # an image becomes a link to it, and so is never fetched unasked
            address = str(node.attrs.get("href") or node.attrs.get("src") or "")
            label = _children(node) or [address]
            return [Element("a", label, address)] if address.lower().startswith(LINKS) else label
        case _ if node.hidden or not node.tag:
            return _children(node)
        case _:
            return [Element(node.tag, _children(node))]
