"""Keeping a task's words from becoming HTML in Markdown, and reading them back as they were."""

import re
from collections.abc import Callable

from duebook.book.transfer.task_import import Import
from duebook.formats import markdown

CODE_SPAN = re.compile(r"((?:(?<!\S)|(?<=\s\())`[^`|\n]+`(?!`))")


def escape(text: str) -> str:
    def escaped(part: str) -> str:
        return re.sub(r"<(?! )", "&lt;", re.sub("&(?=(amp;)*lt;)", "&amp;", part))

    return _outside_code(text, escaped)


def _unescape(text: str) -> str:
    def unescaped(part: str) -> str:
        return re.sub("&amp;(?=(amp;)*lt;)", "&", part.replace("&lt;", "<"))

    if "lt;" not in text or any(map(markdown.FENCE.match, text.split("\n"))):
        return text
    return _outside_code(text, unescaped)


def _outside_code(text: str, change: Callable[[str], str]) -> str:
    """Change the text but for its code, if every renderer would agree on where that is."""
    parts = CODE_SPAN.split(text)
    if any(re.search(r"`|\][(:\[]", prose) for prose in parts[::2]):
        return change(text)
    parts[::2] = map(change, parts[::2])
    return "".join(parts)


def read(text: str) -> Import:
    """Read a plan, and undo the escapes. Its tasks are still known by their words as written."""
    plan = markdown.read(text)
    if "lt;" not in text:
        return plan
    for task in plan.entries:
        task.text, task.group = _unescape(task.text), _unescape(task.group)
        task.description = _unescape(task.description)
        task.tags = [_unescape(tag) for tag in task.tags]
    return plan
