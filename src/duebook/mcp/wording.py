"""Wording that several tools share, and keeping a reply within what clients will show."""

from collections.abc import Iterable

from msgspec import json

from duebook.book.core.command import Batch, Outcome
from duebook.common.errors import Code
from duebook.common.text import quote, shorten
from duebook.mcp.placeholder_replies import word_kept
from duebook.mcp.tool import Reply

PAGE_ROWS = 100
MOST_ROWS = 1000
PAGE_BYTES = 9700
"""Codex cuts a reply at 10 KiB. This leaves room for the envelope and a closing line."""
NAME_WIDTHS = (300, 80, 30, 8)
NOTHING_WRITTEN = "Nothing was written."


def rows_on_page(limit: int | None) -> int:
    return PAGE_ROWS if limit is None else min(limit, MOST_ROWS)


def size(text: str) -> int:
    """A line's bytes in JSON. Its two quotes count for the escaped line break."""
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
    tail = [line for line in (word_kept(batch.outcomes), *closing) if line]
    if not batch.applied:
        tail.append(NOTHING_WRITTEN)
    room = PAGE_BYTES - size("\n".join([head, *tail]))
    text = "\n".join([head, *_outcome_lines(batch.outcomes, room), *tail])
    return Reply(text, is_error=not batch.applied and batch.refused > 0)


def _outcome_lines(outcomes: list[Outcome], room: int) -> list[str]:
    """Shorten the names until every line fits. Failing that, list the refusals alone."""
    for width in NAME_WIDTHS:
        lines = [_outcome_line(outcome, width) for outcome in outcomes]
        if sum(map(size, lines)) <= room:
            return lines
    refused = [
        str(place) + _outcome_line(outcome, NAME_WIDTHS[-1]).removeprefix("-")
        for place, outcome in enumerate(outcomes, 1)
        if not outcome.ok
    ]
    lines = take_within_bytes(refused, room - 100)
    return [f"Too many to list. {len(lines)} of the refused ones, by their place:", *lines]


def _outcome_line(outcome: Outcome, width: int) -> str:
    sentence = outcome.shortened(width)
    if outcome.ok:
        return f"- {sentence}"
    verdict = "changed nothing" if outcome.code == Code.NO_CHANGE else "refused"
    return f"- {outcome.op} {verdict}: {sentence if width > 30 else shorten(sentence, 120)}"
