"""Backlog.md: its `backlog` folder, or one task's file."""

import math
import re
from pathlib import Path
from typing import Any

from msgspec import Struct
from ruamel.yaml import YAML, YAMLError

from duebook.book.transfer.imported_task import ImportedTask, about
from duebook.book.transfer.task_import import Import
from duebook.common.errors import Code, Refusal
from duebook.common.text import one_line
from duebook.formats.markdown import FRONT_MATTER
from duebook.formats.reading import (
    PRIORITIES,
    check_length,
    damaged,
    decode_text,
    read_priority,
    split_fields,
)

FOLDERS = ("tasks", "completed", "drafts", "archive/tasks", "archive/drafts")
"""Backlog.md reuses ids. A reused id refers to the task in the first of these folders."""
BRACKET_LIMIT = 100
DONE = ("done", "completed", "closed")
DROPPED = ("cancelled", "canceled", "won't do", "wontfix", "rejected")
MARKERS = re.compile(r"^(<!-- [A-Z_:]+:(BEGIN|END) -->|## Description) *(\n|\Z)", re.MULTILINE)
UNQUOTED_MENTION = re.compile(r"(?m)(^\w+: +\[?|^ *- +|(?<=\w), *(?=@[\w.-]+[],]))(@[\w.-]+)")

SortKey = list[float]


class FrontMatter(Struct):
    id: str
    title: str
    status: str = ""
    priority: str = ""
    labels: list[str] | str = []
    dependencies: list[str] | str = []
    parent_task_id: str = ""
    milestone: str = ""
    due_date: str = ""
    created_date: str = ""
    updated_date: str = ""
    ordinal: str = ""


def read(text: str) -> Import:
    _, entry = _entry(text, "line 1", "tasks")
    return Import(entries=[entry])


def read_folder(root: Path) -> Import:
    """Read every task file, in the order of the board."""
    root = _backlog_folder(root)
    paths = [
        (folder, path)
        for folder in FOLDERS
        for path in sorted((root / folder).glob("*.md"))
        if path.name.lower() != "readme.md"
    ]
    if not paths:
        raise Refusal(
            Code.BAD_FILE, "It is a folder with no Backlog.md tasks. Name a file instead."
        )
    check_length(sum(path.stat().st_size for _, path in paths))
    found: list[tuple[SortKey, ImportedTask]] = []
    keys: set[str] = set()
    for folder, path in paths:
        where = one_line(f"{folder}/{path.name}")
        with about(where):
            sort_key, entry = _entry(decode_text(path.read_bytes()), where, folder)
        if entry.key in keys:
            entry.key = ""
        keys.add(entry.key)
        found.append((sort_key, entry))
    return Import(entries=[entry for _, entry in sorted(found, key=lambda pair: pair[0])])


def _backlog_folder(given: Path) -> Path:
    """Find the `backlog` folder from itself, from its parent, or from its `tasks` folder."""
    candidates = (given / "backlog", given / ".backlog", given, given.resolve().parent)
    found = next((folder for folder in candidates if (folder / "config.yml").exists()), given)
    return found / "backlog" if (found / "backlog").is_dir() else found


def _entry(text: str, where: str, folder: str) -> tuple[SortKey, ImportedTask]:
    """Read one task file, giving its sort key and the task."""
    front = FRONT_MATTER.match(text)
    if not front:
        raise damaged(1, "the block of fields between two --- lines is missing")
    item, extra = split_fields(_read_yaml(front[1]), FrontMatter, 1)
    status = item.status.strip().lower()
    if status not in ("to do", "done"):
        extra["status"] = item.status
    if folder.endswith("drafts"):
        extra["status"] = "Draft"
    entry = ImportedTask(
        item.title,
        where=where,
        key=_key(item.id),
        identity=f"backlog.md {_key(item.id)} {item.created_date}",
        description=MARKERS.sub("", text[front.end() :]),
        priority=read_priority(item.priority, PRIORITIES, extra),
        tags=_as_list(item.labels),
        due=item.due_date or None,
        done=status in DONE or folder == "completed",
        archived=status in DROPPED or folder.startswith("archive"),
        created_at=item.created_date,
        done_at=item.updated_date,
        parent=_key(item.parent_task_id),
        after=[_key(other) for other in _as_list(item.dependencies)],
        extra=extra | {"milestone": item.milestone, "old id": item.id},
    )
    return _sort_key(item), entry


def _sort_key(item: FrontMatter) -> SortKey:
    """By position on the board, then by number. Tasks with no position come last."""
    has_position = re.fullmatch(r"-?[0-9]+(\.[0-9]+)?", item.ordinal)
    position = float(item.ordinal) if has_position else math.inf
    return [position, *map(float, re.findall("[0-9]+", item.id))]


def _read_yaml(text: str) -> dict[str, Any]:
    # Backlog.md's own reader accepts `assignee: @name`, which is not valid YAML.
    text = UNQUOTED_MENTION.sub(r'\1"\2"', text)
    # Every value stays text, so 3.10 is not 3.1. The optional C parser cannot `scan`.
    reader: Any = YAML(typ="base", pure=True)
    # Deep brackets take the parser seconds, and aliases can repeat a value until memory is full.
    if text.count("[") + text.count("{") > BRACKET_LIMIT:
        raise damaged(2, f"the fields have more than {BRACKET_LIMIT} brackets")
    try:
        if "*" in text and any(token.id == "<alias>" for token in reader.scan(text)):
            raise damaged(2, "the fields use a YAML alias", "Write the value out, or quote it.")
        return dict(reader.load(text))
    except (YAMLError, RecursionError, TypeError, ValueError) as error:
        mark = getattr(error, "problem_mark", None)
        cause = one_line(getattr(error, "problem", None) or "it is not a list of fields")
        raise damaged(2 + (mark.line if mark else 0), f"the YAML is broken ({cause})") from None


def _as_list(given: list[str] | str) -> list[str]:
    """A YAML list as it is, or the values of comma-separated text."""
    if isinstance(given, str):
        return [value.strip() for value in given.split(",") if value.strip()]
    return given


def _key(task_id: str) -> str:
    """Normalise an id, so that `TASK-03`, `task-3` and `3` are the same task."""
    return re.sub(r"\b0+(?=\d)", "", task_id.strip().lower()).removeprefix("task-")
