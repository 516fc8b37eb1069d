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


class FirstRow(Struct):
    """The first rows of a transcript say where the agent was started."""

    cwd: str = ""
    source: Any = None
    payload: "FirstRow | None" = None


def recent_conversations(folder: Path, limit: int = 10) -> list[Recent]:
    """The latest conversations in the project of `folder` or, outside any, in that folder."""
    return list(islice(_conversations(folder.resolve()), limit))


def _conversations(folder: Path) -> Iterator[Recent]:
    project_of = cache(_project_of)
    claude = _home("CLAUDE_CONFIG_DIR", ".claude").glob("projects/*/*.jsonl")
    codex = _home("CODEX_HOME", ".codex").glob("sessions/*/*/*/rollout-*.jsonl")
    gemini = _home("GEMINI_CLI_HOME", "") / ".gemini"
    enclosing = {_claude_folder_name(str(each)): str(each) for each in (folder, *folder.parents)}
    gemini_folders = _gemini_folders(gemini)
    paths = [*claude, *codex, *gemini.glob("tmp/*/chats/session-*.json*")]
    for changed, path in sorted(((_modified_at(path), path) for path in paths), reverse=True):
        with suppress(OSError, Refusal):
            if path.parent.name == "chats":
                held_in = gemini_folders.get(path.parent.parent.name, "")
            else:
                held_in = _started_in(path)
            # Once a project has moved, Claude Code's folder for it is right and the rows are stale.
            if _claude_folder_name(held_in) != path.parent.name:
                held_in = enclosing.get(path.parent.name, held_in)
            if not held_in or project_of(held_in) != project_of(str(folder)):
                continue
            conversation = read_path(path)
            if conversation.turns:
                when = datetime.fromtimestamp(changed, UTC)
                yield Recent(str(path), conversation.source, conversation.title, when)


def _home(variable: str, name: str) -> Path:
    return Path(os.environ.get(variable) or Path.home() / name)


def _claude_folder_name(folder: str) -> str:
    """The name under which Claude Code keeps the transcripts of `folder`."""
    return re.sub(r"[^a-zA-Z0-9]", "-", folder)


def _modified_at(path: Path) -> float:
    try:
        return path.stat().st_mtime
    except OSError:
        return 0


def _gemini_folders(home: Path) -> dict[str, str]:
    """Each project's folder, by the short name that Gemini CLI gave it."""
    try:
        known = json.decode((home / "projects.json").read_bytes(), type=dict[str, dict[str, str]])
    except (OSError, *UNDECODABLE):
        return {}
    return {slug: folder for folder, slug in known.get("projects", {}).items()}


def _started_in(path: Path) -> str:
    with path.open("rb") as file:
        for row in json_lines(islice(file, 50), FirstRow, []):
            fields = row.payload or row
            if fields.cwd:
                return "" if "subagent" in str(fields.source) else fields.cwd
    return ""


def _project_of(folder: str) -> str:
    repository = find_repository(folder)
    return (repository.origin or repository.folder) if repository else os.path.normcase(folder)
