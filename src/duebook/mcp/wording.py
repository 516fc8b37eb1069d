"""Wording that several tools share, and keeping a reply within what clients will show."""

from collections.abc import Iterable

from msgspec import json

from duebook.book.core.command import Batch, Outcome
from duebook.common.text import quote, shorten
from duebook.mcp.tool import Reply

PAGE_ROWS = 100
MOST_ROWS = 1000
PAGE_BYTES = 9700
"""Codex cuts a reply at 10 KiB. This leaves room for the envelope and a closing line."""
NOTHING_WRITTEN = "Nothing was written."


def size(text: str) -> int:
    """Bytes on the wire, with the line's own break."""
    return len(json.encode(text))


def take_within_bytes(blocks: Iterable[str], room: int) -> list[str]:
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
    room = PAGE_BYTES - size("\n".join([head, *tail]))
    lines: list[str] = []
    for width in (300, 80, 30, 8):
        lines = [_outcome_line(outcome, width) for outcome in batch.outcomes]
        if sum(map(size, lines)) <= room:
            break
    else:  # what was refused matters more than what went as asked
        refused = [f"{n}{it[1:]}" for n, it in enumerate(lines, 1) if not batch.outcomes[n - 1].ok]
        lines = take_within_bytes(refused, room - 100)
        lines.insert(0, f"Too many to list. {len(lines)} of the refused ones, by their place:")
    text = "\n".join([head, *lines, *tail])
    return Reply(text, is_error=not batch.applied and batch.refused > 0)


def _outcome_line(outcome: Outcome, width: int) -> str:
    sentence = outcome.shortened(width)
    if outcome.ok:
        return f"- {sentence}"
    return f"- {outcome.op} refused: {sentence if width > 30 else shorten(sentence, 120)}"
