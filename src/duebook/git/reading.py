"""Reading commits and their changes."""

import re
import time
from typing import NamedTuple

from duebook.common.head import COMMIT_ID, UNBORN
from duebook.git.program import OUTPUT_LIMIT, GitError, run_git

# A repository's own settings must start no program, and a partial clone must fetch nothing.
SETTINGS = ("-c", "core.fsmonitor=", "-c", "protocol.allow=never", "-c", "core.quotePath=false")
VARIABLES = {"GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": "", "GIT_OPTIONAL_LOCKS": "0"}
DIFF = ("diff-tree", "-r", "--find-renames", "--no-ext-diff", "--no-textconv", "--no-color")


class GitCommit(NamedTuple):
    id: str
    parent: str
    """`UNBORN` for a repository's first commit."""
    authored_at: str
    subject: str


class FileCounts(NamedTuple):
    path: str
    old_path: str | None
    added: int | None
    removed: int | None
    """Both are None for a binary file."""


class Output(NamedTuple):
    text: str
    was_cut: bool


class Git:
    """One repository. Every call ends by `deadline`, a time of the monotonic clock."""

    def __init__(self, git_dir: str, deadline: float) -> None:
        self._git_dir = git_dir
        self._deadline = deadline

    def commits(self, start: str, end: str, *, rewritten: bool, limit: int) -> list[GitCommit]:
        """The latest commits that `end` has and `start` lacks, oldest first and without merges.

        With `rewritten`, the copies that a rebase made of those of `start` are left out too.
        """
        if start == UNBORN:
            which = [_checked(end)]
        elif rewritten:
            which = ["--cherry-pick", "--right-only", f"{_checked(start)}...{_checked(end)}"]
        else:
            which = [f"{_checked(start)}..{_checked(end)}"]
        options = ["--no-merges", "--topo-order", f"--max-count={limit}", "--encoding=UTF-8"]
        listed = self._run("rev-list", *options, "--format=%x00%H%x00%P%x00%at%x00%s", *which, "--")
        rows = re.findall(r"^\0(\w+)\0(\w*)\0(-?\d*)\0(.*)", listed.text, re.MULTILINE)
        return [GitCommit(*row) for row in reversed(rows)]

    def files(self, start: str, end: str) -> list[FileCounts]:
        listed = self._run(*DIFF, "--numstat", "-z", *self._trees(start, end), "--")
        rows = re.findall(r"(\d+|-)\t(\d+|-)\t(?:\0([^\0]*)\0)?([^\0]*)\0", listed.text)
        return [
            FileCounts(path, old_path or None, _count(added), _count(removed))
            for added, removed, old_path, path in rows
        ]

    def diff(self, start: str, end: str, most_bytes: int) -> Output:
        return self._run(*DIFF, "--patch", *self._trees(start, end), "--", most_bytes=most_bytes)

    def _trees(self, start: str, end: str) -> list[str]:
        if start == UNBORN:
            start = self._run("hash-object", "-t", "tree", "--stdin").text.strip()  # the empty one
        return [_checked(start), _checked(end)]

    def _run(self, *arguments: str, most_bytes: int = OUTPUT_LIMIT) -> Output:
        ran = run_git(
            f"--git-dir={self._git_dir}",
            *SETTINGS,
            *arguments,
            seconds=self._deadline - time.monotonic(),
            variables=VARIABLES,
            most_bytes=most_bytes,
        )
        if ran.status and not ran.was_cut:
            raise GitError
        return Output(ran.output.decode(errors="replace"), ran.was_cut)


def _checked(commit_id: str) -> str:
    """What the book holds is never taken for an option."""
    if not COMMIT_ID.fullmatch(commit_id):
        raise GitError
    return commit_id


def _count(text: str) -> int | None:
    return None if text == "-" else int(text)
