"""Turning the task ids in a description or a note into links."""

import re
from collections.abc import Iterator

from duebook.book.board.markdown import Element
from duebook.book.core.records import Task
from duebook.book.core.tables import rows_among
from duebook.book.core.transaction import Transaction

Nodes = list[Element | str]

# Not part of a longer word, a path or a file's name. Chinese puts no space around an id.
_TASK_ID = re.compile(r"(?<![A-Za-z\d_/.@-])t([1-9]\d{0,8})(?![A-Za-z\d_@]|\.[A-Za-z])")
_KEPT_AS_WRITTEN = ("a", "code", "pre")


def link_task_ids(tx: Transaction, *texts: Nodes) -> None:
    """Only a task that the caller can see becomes a link."""
    runs = [run for nodes in texts for run in _runs_of_prose(nodes)]
    words = (node for run in runs for node in run if isinstance(node, str))
    numbers = {int(number) for text in words for number in _TASK_ID.findall(text)}
    rows = rows_among(tx.db, "SELECT id, list_id, text FROM tasks WHERE id IN ({})", numbers)
    titles = {task_id: text for task_id, list_id, text in rows if list_id in tx.visible.lists}
    for run in runs:
        run[:] = [part for node in run for part in _with_links(node, titles)]


def _runs_of_prose(nodes: Nodes) -> Iterator[Nodes]:
    yield nodes
    for node in nodes:
        if isinstance(node, Element) and node.tag not in _KEPT_AS_WRITTEN:
            yield from _runs_of_prose(node.children)


def _with_links(node: Element | str, titles: dict[int, str]) -> Iterator[Element | str]:
    if isinstance(node, Element):
        yield node
        return
    start = 0
    for found in _TASK_ID.finditer(node):
        if (number := int(found[1])) in titles:
            yield node[start : found.start()]
            yield Element("a", [found[0]], task=f"{Task.prefix}{number}", title=titles[number])
            start = found.end()
    yield node[start:]
