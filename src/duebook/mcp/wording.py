"""Wording that several tools share, and keeping a reply within what clients will show."""

from collections.abc import Iterable

from msgspec import json

from duebook.book.command import Batch
from duebook.book.text import quote
from duebook.mcp.tool import Reply

PAGE_ROWS = 100
MOST_ROWS = 1000
PAGE_BYTES = 9700
"""Codex cuts a reply at 10 KiB. This leaves room for the envelope and a closing line."""
NOTHING_WRITTEN = "Nothing was written."


def size(text: str) -> int:
    """Bytes on the wire, with the line's own break."""
    return len(json.encode(text))


def fitting(blocks: Iterable[str], room: int) -> list[str]:
    """The first blocks that fit in `room` bytes, and always at least part of one."""
    kept: list[str] = []
    for block in blocks:
        if (needed := size(block)) > room:
            return kept or [block[: room // 5] + "…"]
        kept.append(block)
        room -= needed
    return kept


def where(project: str | None) -> str:
    return f"Project: {quote(project)}." if project else "No project."


def word_batch(batch: Batch, *closing: str) -> Reply:
    """A line for each operation, with names as long as the page has room for."""
    head = f"{batch.applied} of {len(batch.outcomes)} change(s) applied."
    tail = [*filter(None, closing), *([] if batch.applied else [NOTHING_WRITTEN])]
    text = ""
    for width in (300, 80, 30, 8):
        lines = [
            f"- {'' if outcome.ok else f'{outcome.op} refused: '}"
            + outcome.sentence(lambda subject, width=width: quote(subject, width))
            for outcome in batch.outcomes
        ]
        text = "\n".join([head, *lines, *tail])
        if size(text) <= PAGE_BYTES:
            break
    return Reply(text, is_error=not batch.applied and batch.refused > 0)
