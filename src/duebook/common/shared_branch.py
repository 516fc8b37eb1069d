"""Noticing, from a clone's files alone, that one of its remotes has a shared backlog."""

import re
from pathlib import Path

from duebook.common.head import common_dir_of, has_reference
from duebook.common.repository import Repository

SYNC_BRANCH = "duebook/sync"
MOST_REMOTES = 5


def remote_with_backlog(repository: Repository) -> str | None:
    """By what the clone last fetched. `origin` comes before any other."""
    folder = common_dir_of(repository.git_dir)
    try:
        config = Path(folder, "config").read_text("utf-8", "replace")
    except OSError:
        return None
    # Other names are left out, since this one goes into a command that agents are told to run.
    names = re.findall(r'^\s*\[remote "(\w[\w./-]{0,60})"\]', config, re.MULTILINE)
    for name in sorted(names, key=lambda name: name != "origin")[:MOST_REMOTES]:
        if has_reference(folder, f"refs/remotes/{name}/{SYNC_BRANCH}"):
            return name
    return None


def invitation_to(remote: str) -> str:
    option = "" if remote == "origin" else f" --remote {remote}"
    return f"This repository has a shared backlog. `duebook sync{option}` brings it here."
