"""Noticing, from a clone's files alone, that one of its remotes has a shared backlog."""

import re
from fnmatch import fnmatchcase
from pathlib import Path

from duebook.common.head import common_dir_of, has_reference
from duebook.common.repository import Repository

SYNC_BRANCH = "duebook/sync"
MOST_REMOTES = 5
CANNOT_TELL = (
    "This clone does not fetch every branch, so it would not show a shared backlog. "
    "`duebook sync --dry-run` looks for one."
)


def _config(folder: str) -> str:
    try:
        return Path(folder, "config").read_text("utf-8", "replace")
    except OSError:
        return ""


def remote_with_backlog(repository: Repository) -> str | None:
    """By what the clone last fetched. `origin` comes before any other."""
    folder = common_dir_of(repository.git_dir)
    config = _config(folder)
    # Other names are left out, since this one goes into a command that agents are told to run.
    names = re.findall(r'^\s*\[remote "(\w[\w./-]{0,60})"\]', config, re.MULTILINE)
    for name in sorted(names, key=lambda name: name != "origin")[:MOST_REMOTES]:
        if has_reference(folder, f"refs/remotes/{name}/{SYNC_BRANCH}"):
            return name
    return None


def invitation_in(repository: Repository, *, has_tasks: bool) -> str | None:
    """A shallow or single-branch clone cannot tell, and no remote is asked before a yes."""
    if remote := remote_with_backlog(repository):
        option = "" if remote == "origin" else f" --remote {remote}"
        return f"This repository has a shared backlog. `duebook sync{option}` brings it here."
    if has_tasks:
        return None
    config = _config(common_dir_of(repository.git_dir))
    fetched = re.findall(r"^\s*fetch\s*=\s*\+?(\S+):", config, re.MULTILINE)
    if fetched and not any(fnmatchcase(f"refs/heads/{SYNC_BRANCH}", each) for each in fetched):
        return CANNOT_TELL
    return None
