"""Where a checkout's HEAD is and has been, read from git's files with no subprocess."""

import os
import re
from typing import NamedTuple

COMMIT_ID = re.compile(r"[0-9a-f]{40}(?:[0-9a-f]{24})?")
UNBORN = ""
"""Stands for the commit of a branch that has none yet."""
REFTABLE = "refs/heads/.invalid"
"""What HEAD names in a repository that keeps its references in a binary table."""
MOST_LINKS = 5
"""How many symbolic references git follows."""
REFLOG_LIMIT = 2**20
"""In bytes."""
_MAKES_A_COMMIT = (
    r"(commit|cherry-pick|revert|am)\b|.*? \((pick|reword|edit|squash|fixup|continue)\): "
)


class Head(NamedTuple):
    commit: str | None
    """None if it cannot be read."""
    branch: str | None


class Move(NamedTuple):
    """One line of HEAD's reflog."""

    old: str
    new: str
    message: str

    @property
    def made_a_commit(self) -> bool:
        """Other moves go to a commit that was there already, or merge one."""
        return re.match(_MAKES_A_COMMIT, self.message) is not None


def common_dir_of(git_dir: str) -> str:
    """The folder that has the objects and branches. It outlives a linked worktree's own."""
    folder, _, name = git_dir.rpartition("/")
    is_linked = folder.endswith("/worktrees") and name != ".git"
    return folder.removesuffix("/worktrees") if is_linked else git_dir


def read_head(git_dir: str) -> Head:
    target, name = _first_line(f"{git_dir}/HEAD"), ""
    for _ in range(MOST_LINKS):
        if not (target and target.startswith("ref: ")):
            break
        name = target.removeprefix("ref: ")
        if name == REFTABLE:
            return Head(None, None)
        target = _reference(common_dir_of(git_dir), name)
    branch = name.removeprefix("refs/heads/") if name.startswith("refs/heads/") else None
    if target is None and branch:
        return Head(UNBORN, branch)
    return Head(target if target and COMMIT_ID.fullmatch(target) else None, branch)


def has_reference(common_dir: str, name: str) -> bool:
    if _first_line(f"{common_dir}/reftable/tables.list") is None:
        return _reference(common_dir, name) is not None
    from duebook.common.reftable import is_in_tables

    return is_in_tables(f"{common_dir}/reftable", name.encode())


def reflog_length(git_dir: str) -> int:
    try:
        return os.stat(f"{git_dir}/logs/HEAD").st_size  # noqa: PTH116 - a Path costs as much again
    except (OSError, ValueError):
        return 0


def moves_since(git_dir: str, length: int) -> list[Move]:
    """What the reflog has gained since it had this length. Nothing if that is too much."""
    added = _read(f"{git_dir}/logs/HEAD", length, REFLOG_LIMIT) or b""
    if len(added) == REFLOG_LIMIT:
        return []
    lines = re.findall(r"^(\w+) (\w+) [^\t\n]*\t?(.*)", added.decode(errors="replace"), re.M)
    return [Move(old if old.strip("0") else UNBORN, new, message) for old, new, message in lines]


def _reference(common_dir: str, name: str) -> str | None:
    """What a reference holds. A file of its own is newer than a line of `packed-refs`."""
    if (loose := _first_line(f"{common_dir}/{name}")) is not None:
        return loose
    packed = _read(f"{common_dir}/packed-refs") or b""
    end = packed.find(f" {name}\n".encode(errors="surrogateescape"))
    return None if end < 0 else packed[packed.rfind(b"\n", 0, end) + 1 : end].decode("latin-1")


def _first_line(path: str) -> str | None:
    """Every claim reads two of these, and a file object would cost as much again."""
    try:
        descriptor = os.open(path, os.O_RDONLY)
        try:
            return os.read(descriptor, 4096).decode(errors="surrogateescape").strip()
        finally:
            os.close(descriptor)
    except (OSError, ValueError):
        return None


def _read(path: str, start: int = 0, most: int = -1) -> bytes | None:
    try:
        with open(path, "rb", buffering=0) as file:  # noqa: PTH123 - as above
            if start:
                file.seek(start)
            return file.read(most)
    except (OSError, ValueError):
        return None
