"""Finding the conversations that agents have had in a project, on this machine."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from functools import cache
from itertools import islice
from pathlib import Path
from typing import Any

from msgspec import Struct, json

from duebook.common.errors import Refusal
from duebook.common.repository import find_repository
from duebook.drafting.reading import UNDECODABLE, json_lines, read_path


class Recent(Struct):
    path: str
    source: str
    title: str
    changed: datetime


class Opening(Struct):
    """The first rows of a transcript say where the agent was started."""

    cwd: str = ""
    source: Any = None
    payload: "Opening | None" = None


def recent_conversations(folder: Path, limit: int = 10) -> list[Recent]:
    """Those held in the project of `folder` or, outside any, in that folder. Newest first."""
    return list(islice(_conversations(folder.resolve()), limit))


def _conversations(folder: Path) -> Iterator[Recent]:
    project_of = cache(_project_of)
    claude = _home("CLAUDE_CONFIG_DIR", ".claude").glob("projects/*/*.jsonl")
    codex = _home("CODEX_HOME", ".codex").glob("sessions/*/*/*/rollout-*.jsonl")
    gemini = _home("GEMINI_CLI_HOME", "") / ".gemini"
    named = {_dashed(str(each)): str(each) for each in (folder, *folder.parents)}
    slugs = _gemini_slugs(gemini)
    paths = [*claude, *codex, *gemini.glob("tmp/*/chats/session-*.json*")]
    for changed, path in sorted(((_changed(path), path) for path in paths), reverse=True):
        with suppress(OSError, Refusal):
            is_gemini = path.parent.name == "chats"
            held_in = slugs.get(path.parent.parent.name, "") if is_gemini else _started_in(path)
            if _dashed(held_in) != path.parent.name:  # Claude Code's, moved with its project
                held_in = named.get(path.parent.name, held_in)
            if held_in and project_of(held_in) == project_of(str(folder)):
                read = read_path(path)
                if read.turns:
                    when = datetime.fromtimestamp(changed, UTC)
                    yield Recent(str(path), read.source, read.title, when)


def _home(variable: str, name: str) -> Path:
    return Path(os.environ.get(variable) or Path.home() / name)


def _dashed(folder: str) -> str:
    return re.sub(r"[^a-zA-Z0-9]", "-", folder)


def _changed(path: Path) -> float:
    try:
        return path.stat().st_mtime
    except OSError:
        return 0


def _gemini_slugs(home: Path) -> dict[str, str]:
    try:
        known = json.decode((home / "projects.json").read_bytes(), type=dict[str, dict[str, str]])
    except (OSError, *UNDECODABLE):
        return {}
    return {slug: folder for folder, slug in known.get("projects", {}).items()}


def _started_in(path: Path) -> str:
    with path.open("rb") as file:
        for row in json_lines(islice(file, 50), Opening, []):
            if (opening := row.payload or row).cwd:
                return "" if "subagent" in str(opening.source) else opening.cwd
    return ""


def _project_of(folder: str) -> str:
    repository = find_repository(folder)
    return (repository.origin or repository.folder) if repository else os.path.normcase(folder)
