"""A list's picture as a Mermaid flowchart."""

import re
from collections.abc import Iterator
from itertools import groupby, pairwise

from duebook.book.tasks.info import TaskInfo
from duebook.book.tasks.queries.picture import Picture
from duebook.common.text import one_line, shorten

TASK_LIMIT, LINK_LIMIT = 100, 300
"""Mermaid refuses a chart of over 500 edges or 50,000 characters."""
LABEL_LENGTH = 60
ESCAPED_LENGTH = 120
STATE_STYLES = {
    "done": "fill:#f0f0f3,color:#646672",
    "review": "fill:#f3edfd,color:#7039bf",
    "question": "fill:#fdf3e4,color:#a24d05",
    "claimed": "fill:#edf1fe,color:#3556d4",
    "later": "fill:#f0f0f3,color:#1d1e23",
    "waiting": "fill:#ffffff,color:#1d1e23",
    "ready": "fill:#e6f5ec,color:#157347",
}
# Mermaid reads `direction LR` as a statement even between quotes.
_MAY_BE_SYNTAX = re.compile(r"[^\w ,.'/?-]|_|(?<=direction) ")


def _label(text: str, length: int = LABEL_LENGTH) -> str:
    """Users' text, with whatever could be syntax, Markdown or HTML written as a character code."""
    line = shorten(one_line(text), length)
    escaped = _MAY_BE_SYNTAX.sub(lambda found: f"#{ord(found[0])};", line)
    return escaped if len(escaped) <= ESCAPED_LENGTH else _label(text, length * 3 // 4)


def _node(task: TaskInfo) -> str:
    return f'{task.id}["{task.id} {_label(task.text)}<br>{task.state}"]'


def _nodes(picture: Picture) -> Iterator[str]:
    if not any(section.name for section in picture.sections):
        yield from (_node(task) for section in picture.sections for task in section.tasks)
        return
    for number, section in enumerate(picture.sections, 1):
        name = _label(section.name or "No step")
        yield f'subgraph step{number}["{number} · {name}"]'
        yield from (f"  {_node(task)}" for task in section.tasks)
        yield "end"
    if picture.steps_in_order:
        yield from (f"step{n} --> step{n + 1}" for n in range(1, len(picture.sections)))


def _links(picture: Picture) -> Iterator[str]:
    in_chain = set(pairwise(picture.chain))
    for link in picture.links:
        arrow = "==>" if (link.source, link.target) in in_chain else "-->"
        yield f"{link.source} {'-.->' if link.is_subtask else arrow} {link.target}"


def _styles(picture: Picture) -> Iterator[str]:
    tasks = [task for section in picture.sections for task in section.tasks]
    for state, run in groupby(sorted(tasks, key=lambda task: task.state), lambda task: task.state):
        yield f"classDef {state} {STATE_STYLES[state]},stroke:#9496a1"
        yield f"class {','.join(task.id for task in run)} {state}"
    if chain := [task.id for task in tasks if task.id in picture.chain]:
        yield "classDef chain stroke:#1d1e23,stroke-width:3px"
        yield f"class {','.join(chain)} chain"


def to_mermaid(picture: Picture) -> str:
    """Dotted arrows lead from a subtask to its parent. The longest open chain is drawn thick."""
    lines = [*_nodes(picture), *_links(picture), *_styles(picture)]
    return "\n".join(["flowchart LR", *(f"  {line}" for line in lines)])
