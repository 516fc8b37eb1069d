"""GSD's plans, which are divided by tags such as `<task>` where others have headings."""

import re
from itertools import pairwise

from duebook.formats.markdown.lines import Line
from duebook.formats.markdown.titles import is_task_id, read_id

TASK = re.compile(r"\s*+<task(?:\s++type=\"([^\"]*+)\")?(?:\s[^>]*+)?>\s*$")
NAME = re.compile(r"\s*+<(?:name|title|n)>([^\n]*)</\w+>\s*$")
PART = re.compile(r"<(\w+)>\s*$")
LEVEL = 2


def mark_tags_as_headings(lines: list[Line]) -> None:
    """Make a heading of each task's name, and of each part such as `<verification>`."""
    if not any(line.kind != "code" and TASK.match(line.text) for line in lines):
        return
    count, is_in_task = 0, False
    for line, below in pairwise([*lines, lines[-1]]):
        if line.kind in ("code", "comment"):
            continue
        if task := TASK.match(line.text):
            count, is_in_task = count + 1, True
            name = NAME.match(below.text)
            title = name[1].strip() if name else task[1] or ""
            _make_heading(line, title if is_task_id(read_id(title)) else f"Task {count}: {title}")
            if name:
                below.kind = "comment"
        elif line.text.strip() in ("</task>", "</tasks>"):
            is_in_task = False
            _make_heading(line, "")
        elif is_in_task and line.kind == "heading":
            line.kind = "text"
        elif not is_in_task and (part := PART.match(line.text)):
            _make_heading(line, part[1].replace("_", " "))


def _make_heading(line: Line, title: str) -> None:
    line.kind, line.level, line.title = "heading", LEVEL, title
