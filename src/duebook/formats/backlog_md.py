"""Backlog.md: its `backlog` folder, or one task's file."""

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
    fields_of,
    priority_of,
    text_of,
)

FOLDERS = ("tasks", "completed", "drafts", "archive/tasks", "archive/drafts")
"""Ids are used again, and then mean the task in the earliest of these."""
BRACKET_LIMIT = 100
DONE = ("done", "completed", "closed")
DROPPED = ("cancelled", "canceled", "won't do", "wontfix", "rejected")
MARKERS = re.compile(r"^(<!-- [A-Z_:]+:(BEGIN|END) -->|## Description) *(\n|\Z)", re.MULTILINE)


class ChecklistItem(Struct):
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
    return Import(entries=[_entry(text, "line 1", "tasks")[1]])


def read_folder(root: Path) -> Import:
    """`root` is the `backlog` folder, the one above it, or its `tasks` folder."""
    candidates = (root / "backlog", root / ".backlog", root, root.resolve().parent)
    root = next((it for it in candidates if (it / "config.yml").exists()), root)
    root = root / "backlog" if (root / "backlog").is_dir() else root
    paths = [(folder, path) for folder in FOLDERS for path in sorted((root / folder).glob("*.md"))]
    paths = [(folder, path) for folder, path in paths if path.name.lower() != "readme.md"]
    if not paths:
        raise Refusal(
            Code.BAD_FILE, "It is a folder with no Backlog.md tasks. Name a file instead."
        )
    check_length(sum(path.stat().st_size for _, path in paths))
    found: list[tuple[list[float], ImportedTask]] = []
    keys: set[str] = set()
    for folder, path in paths:
        where = one_line(f"{folder}/{path.name}")
        with about(where):
            rank, entry = _entry(text_of(path.read_bytes()), where, folder)
        entry.key = "" if entry.key in keys else entry.key
        keys.add(entry.key)
        found.append((rank, entry))
    return Import(entries=[entry for _, entry in sorted(found, key=lambda pair: pair[0])])


def _entry(text: str, where: str, folder: str) -> tuple[list[float], ImportedTask]:
    """A task, and its rank: by the board's own order, then by number."""
    front = FRONT_MATTER.match(text)
    if not front:
        raise damaged(1, "the block of fields between two --- lines is missing")
    item, extra = fields_of(_yaml(front[1]), ChecklistItem, 1)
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
        priority=priority_of(item.priority, PRIORITIES, extra),
        tags=_several(item.labels),
        due=item.due_date or None,
        done=status in DONE or folder == "completed",
        archived=status in DROPPED or folder.startswith("archive"),
        created_at=item.created_date,
        done_at=item.updated_date,
        parent=_key(item.parent_task_id),
        after=[_key(other) for other in _several(item.dependencies)],
        extra=extra | {"milestone": item.milestone, "old id": item.id},
    )
    ordinal = item.ordinal if re.fullmatch(r"-?[0-9]+(\.[0-9]+)?", item.ordinal) else "inf"
    return [float(number) for number in (ordinal, *re.findall("[0-9]+", item.id))], entry


def _yaml(text: str) -> dict[str, Any]:
    # Backlog.md's own reader forgives `assignee: @name`, which is not YAML.
    text = re.sub(r"(?m)(^\w+: +\[?|^ *- +|(?<=\w), *(?=@[\w.-]+[],]))(@[\w.-]+)", r'\1"\2"', text)
    reader: Any = YAML(typ="base")  # every value stays text, so 3.10 is not 3.1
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


def _several(given: list[str] | str) -> list[str]:
    return list(filter(None, map(str.strip, given.split(",")))) if isinstance(given, str) else given


def _key(task_id: str) -> str:
    """`TASK-03`, `task-3` and `3` are one task."""
    return re.sub(r"\b0+(?=\d)", "", task_id.strip().lower()).removeprefix("task-")
