"""Backlog.md: its `backlog` folder, or one task's file."""

import math
import re
from pathlib import Path
from typing import Any

from msgspec import Struct

from duebook.book.transfer.imported_task import ImportedTask, about
from duebook.book.transfer.task_import import Import
from duebook.common.errors import Code, Refusal
from duebook.common.text import one_line
from duebook.formats.field_values import PRIORITIES, as_list, read_priority
from duebook.formats.front_matter import FRONT_MATTER, read_yaml
from duebook.formats.json_items import split_fields
from duebook.formats.reading import check_length, damaged, decode_text
from duebook.formats.statuses import Meaning, Statuses, meaning_of

FOLDERS = ("tasks", "completed", "drafts", "archive/tasks", "archive/drafts")
"""Backlog.md reuses ids. A reused id refers to the task in the first of these folders."""
ROOT_CONFIG = "backlog.config.yml"
CONFIGS = ("config.yml", "config.yaml")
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
    assignee: list[str] | str = []
    parent_task_id: str = ""
    milestone: str = ""
    due_date: str = ""
    created_date: str = ""
    updated_date: str = ""
    ordinal: str = ""


def read(text: str) -> Import:
    statuses = Statuses()
    _, entry = _entry(text, "line 1", "tasks", statuses, {})
    return Import(entries=[entry], remarks=statuses.settle([entry]), has_lasting_ids=True)


def read_folder(given: Path) -> Import:
    """Read every task file, in the order of the board."""
    root, config = _find_backlog(given)
    statuses, meanings = Statuses(), _meanings(config)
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
            sort_key, entry = _entry(
                decode_text(path.read_bytes()), where, folder, statuses, meanings
            )
        if entry.key in keys:
            entry.key = entry.source_id = ""
        keys.add(entry.key)
        found.append((sort_key, entry))
    entries = [entry for _, entry in sorted(found, key=lambda pair: pair[0])]
    return Import(entries=entries, remarks=statuses.settle(entries), has_lasting_ids=True)


def _find_backlog(given: Path) -> tuple[Path, dict[str, str]]:
    """The `backlog` folder and its settings, from itself, its parent or its `tasks` folder."""
    for project in (given, *given.resolve().parents):
        if (project / ROOT_CONFIG).is_file():
            config = _read_config(project / ROOT_CONFIG)
            names = [config.get("backlog_directory", "").strip("\"' "), "backlog", ".backlog"]
            for folder in (project / name for name in names if name):
                is_meant = project == given or folder in (given.resolve(), given.resolve().parent)
                if folder.is_dir() and is_meant:
                    return folder, config
    for folder in (given / "backlog", given / ".backlog", given, given.resolve().parent):
        for name in CONFIGS:
            if (folder / name).is_file() and (folder != given or not (given / "backlog").is_dir()):
                return folder, _read_config(folder / name)
    is_tasks_folder = given.resolve().name == "tasks"
    candidates = (given / "backlog", given / ".backlog")
    default = given.resolve().parent if is_tasks_folder else given
    return next(filter(Path.is_dir, candidates), default), {}


def _read_config(path: Path) -> dict[str, str]:
    """Each setting's text. Backlog.md reads the file by its lines, so it need not be YAML."""
    with about(one_line(path.name)):
        text = decode_text(path.read_bytes())
    return dict(re.findall(r"(?m)^(\w+):(.*(?:\n[ \t-].*)*)", text))


def _meanings(config: dict[str, str]) -> dict[str, Meaning]:
    """By a project's own status, in lower case. The last is done, unless it plainly is not."""
    listed = re.sub(r"(?m)(^|\s)#.*|^\s*- ", ",", config.get("statuses", ""))
    names = [name for part in re.split(r"[][,\n]", listed) if (name := part.strip("\"' \t"))]
    meanings: dict[str, Meaning] = {name.lower(): meaning_of(name) or "open" for name in names}
    if names and meanings[names[-1].lower()] in ("open", "review"):
        has_done = "done" in meanings.values()
        if not (has_done and meaning_of(names[-1])):
            meanings[names[-1].lower()] = "done"
    return meanings


def _entry(
    text: str, where: str, folder: str, statuses: Statuses, meanings: dict[str, Meaning]
) -> tuple[SortKey, ImportedTask]:
    """Read one task file, giving its sort key and the task."""
    front = FRONT_MATTER.match(text)
    if not front:
        raise damaged(1, "the block of fields between two --- lines is missing")
    item, extra = split_fields(_read_yaml(front[1]), FrontMatter, 1)
    status = item.status.strip().lower()
    if status not in ("to do", "done"):
        extra["status"] = item.status
    if folder.endswith("drafts"):
        status, extra["status"] = "draft", "Draft"
    assignee, *others = as_list(item.assignee) or [None]
    entry = ImportedTask(
        item.title,
        where=where,
        key=_key(item.id),
        source_id=_key(item.id),
        identity=f"backlog.md {_key(item.id)} {item.created_date}",
        description=MARKERS.sub("", text[front.end() :]),
        priority=read_priority(item.priority, PRIORITIES, extra),
        tags=as_list(item.labels),
        due=item.due_date or None,
        assignee=assignee,
        done=folder == "completed",
        archived=folder.startswith("archive"),
        created_at=item.created_date,
        done_at=item.updated_date,
        parent=_key(item.parent_task_id),
        after=[_key(other) for other in as_list(item.dependencies)],
        extra=extra | {"milestone": item.milestone, "old id": item.id},
    )
    entry.extra["other assignees"] = others
    statuses.apply(entry, status, "held" if status == "draft" else meanings.get(status))
    return _sort_key(item), entry


def _sort_key(item: FrontMatter) -> SortKey:
    """By position on the board, then by number. Tasks with no position come last."""
    has_position = re.fullmatch(r"-?[0-9]+(\.[0-9]+)?", item.ordinal)
    position = float(item.ordinal) if has_position else math.inf
    return [position, *map(float, re.findall("[0-9]+", item.id))]


def _read_yaml(text: str) -> dict[str, Any]:
    # Backlog.md's own reader accepts `assignee: @name`, which is not valid YAML.
    return read_yaml(UNQUOTED_MENTION.sub(r'\1"\2"', text))


def _key(task_id: str) -> str:
    """Normalise an id, so that `TASK-03`, `task-3` and `3` are the same task."""
    return re.sub(r"\b0+(?=\d)", "", task_id.strip().lower()).removeprefix("task-")
