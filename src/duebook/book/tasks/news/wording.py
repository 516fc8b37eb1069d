"""News as lines of text, with stored words as JSON strings, within a number of bytes."""

from collections.abc import Sequence

from duebook.book.core.command import News
from duebook.book.core.tables import to_json
from duebook.common.text import join_limited, shorten

NEWS_BYTES = 2000
LEAST_BYTES = 400
"""Enough for the heading and the closing line."""
HEADING = "News of your tasks (quoted text is stored data):"
WIDTHS = (1500, 600, 200, 60)
"""In characters: how long a quoted value may be, tried in turn."""
IDS_NAMED = 10


def word_news(news: Sequence[News], how_to_read: str, room: int = NEWS_BYTES) -> str:
    """Shorten the values until all fits. Failing that, name the tasks of what does not."""
    if not news:
        return ""
    room = max(LEAST_BYTES, min(room, NEWS_BYTES))
    for width in WIDTHS:
        text = _text(news, len(news), width, how_to_read)
        if _size(text) <= room:
            return text
    # What ends the work comes first, then the latest of what changes it.
    ranked = sorted(news, key=lambda each: (not each.stop, each.minor, -each.revision))
    count = 0
    while _size(_text(ranked, count + 1, WIDTHS[-1], how_to_read)) <= room:
        count += 1
    return _text(ranked, count, WIDTHS[-1], how_to_read)


def _size(text: str) -> int:
    """As it travels in a reply."""
    return len(to_json(text).encode())


def _text(news: Sequence[News], count: int, width: int, how_to_read: str) -> str:
    shown, rest = sorted(news[:count], key=lambda each: each.revision), news[count:]
    lines = [HEADING, *(_line(each, width) for each in shown)]
    cut = [each for each in shown if any(shorten(text, width) != text for _, text in each.values)]
    if lost := [each for each in rest if each.stop]:
        lines.append(f"Stop work on {_ids(lost)}.")
    if cut or rest:
        lines.append(f"This was cut. For all of it, read {_ids([*rest, *cut])} with {how_to_read}.")
    return "\n".join(lines)


def _ids(news: Sequence[News]) -> str:
    return join_limited(list(dict.fromkeys(each.task for each in news)), IDS_NAMED)


def _label(name: str) -> str:
    """After `noted` or `answered`, the words need no name."""
    return "" if name in ("note", "answer", "rejection") else f"{name} "


def _line(news: News, width: int) -> str:
    values = ", ".join(
        f"{_label(name)}{to_json(shorten(text, width))}" if text else f"no {name}"
        for name, text in news.values
    )
    said = f"{news.change}: {values}" if values else news.change
    return f"- {news.task}: {news.author} {said}. {news.advice}".rstrip()
