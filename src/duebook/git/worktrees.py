"""A task's worktree. Nothing here touches the person's checkout."""

import os
import re
import shutil
import time
from collections.abc import Collection, Iterable
from contextlib import suppress
from hashlib import sha256
from typing import NamedTuple

from duebook.common.errors import Code, Refusal
from duebook.common.head import read_head
from duebook.common.text import quote
from duebook.git.clone import HEADS, PLANS, TASKS, Clone, failed
from duebook.git.program import Ran

FINISHED = "refs/duebook/finished/"
"""Under a task's uid while its agent's work is complete, and not yet handed in."""
MOUNT_POINT = re.compile(
    r"\.(git(ignore|config|modules)|geminiignore|(bash|zsh|ripgrep)rc|(z|bash_)?profile"
    r"|idea|vscode|mcp\.json|claude/[^/]+)"
)
"""The clients' sandboxes make these as empty files, to keep commands from writing there."""


class Status(NamedTuple):
    branch: str
    changed: list[str]
    conflicts: list[str]
    untracked: list[str]

    @property
    def paths(self) -> list[str]:
        return self.changed + self.conflicts + self.untracked


class Worktree:
    """What it must remember is kept beside its index, where a sandboxed agent cannot write."""

    def __init__(self, clone: Clone, name: str) -> None:
        if not re.fullmatch(r"\w[\w-]*", name):
            raise Refusal(Code.GIT_FAILED, f"The uid {quote(name)} cannot name a branch.")
        self._clone, self.common_dir = clone, clone.common_dir
        self.branch, self._finished = TASKS + name, FINISHED + name
        self._git_dir = clone.common_dir / "worktrees" / name
        self.folder = clone.folder / name
        self.is_new = False
        """Its branch has just been made, and no agent has run in it."""
        self._leftovers = self._git_dir / "duebook-leftovers"
        self._checking = self._git_dir / "duebook-checking"
        self._conflicted = self._git_dir / "duebook-conflicted"
        self._lent = self._git_dir / "duebook-lent"

    def _git(self, *arguments: str, ok: Collection[int] = (0,), stdin: bytes = b"") -> Ran:
        """Both folders are named, since an agent may have rewritten the file `.git`."""
        place = ["-C", str(self.folder), f"--git-dir={self._git_dir}", "--work-tree=."]
        return self._clone.run(*place, *arguments, ok=ok, stdin=stdin)

    def open(self, start: str, *, detached: bool = False) -> None:
        """Make it, unless an earlier run has. A branch that exists goes on from where it is."""
        clone, git_dir = self._clone, self._git_dir
        is_half_made = not (git_dir / "index").exists()
        if detached or is_half_made or not self.folder.exists():
            self._forget(with_files=detached or (is_half_made and git_dir.exists()))
            which = ["--detach", str(self.folder), start]
            if not detached:
                self._clear_locks()
                self.is_new = not clone.has(HEADS + self.branch)
                which = [str(self.folder), self.branch]
                if self.is_new:
                    which = ["--no-track", "-b", self.branch, str(self.folder), start]
            with clone.adding:
                clone.git("worktree", "add", "--quiet", *which)
        self.recover()

    def _forget(self, *, with_files: bool) -> None:
        with self._clone.adding:
            if self.folder.exists():
                # In one step, since a folder that is half deleted would pass for work. One that
                # git no longer knows of may hold some, and is put aside.
                ending = "gone" if with_files else "kept"
                self.folder.rename(f"{self.folder}-{time.time_ns()}.{ending}")
            with suppress(OSError):
                link = (self._git_dir / "gitdir").read_text("utf-8").strip()
                elsewhere = (self._git_dir / link).resolve()  # git may write it as relative
                if elsewhere.exists():
                    message = f"Its worktree is in {elsewhere.parent}. Move it to {self.folder}."
                    raise Refusal(Code.GIT_FAILED, message)
            shutil.rmtree(self._git_dir, ignore_errors=True)
        for folder in self._clone.folder.glob("*.gone"):
            shutil.rmtree(folder, ignore_errors=True)

    def discard(self) -> None:
        self._forget(with_files=True)

    def recover(self) -> None:
        """Clear what a program that was ended has left. Nothing may be running in it."""
        self._clear_locks()
        self._take_back()
        if self._checking.exists():
            self._undo_check()

    def _clear_locks(self) -> None:
        own = (f"worktrees/{self._git_dir.name}/{name}" for name in ("index", "HEAD"))
        self._clone.clear_locks(HEADS + self.branch, self._finished, *own)

    def status(self) -> Status:
        """Without the files that the set-up command or the check is known to leave."""
        options = ["--porcelain=v2", "-z", "--branch", "--no-renames", "--untracked-files=all"]
        listed = self._git("status", *options, "--ignore-submodules=dirty").output
        rows = os.fsdecode(listed).split("\0")
        headers = dict(row.split(" ", 2)[1:] for row in rows if row.startswith("# "))

        def paths(kind: str, fields: int) -> list[str]:
            return [row.split(" ", fields)[-1] for row in rows if row.startswith(kind)]

        leftovers = self.leftovers()
        untracked = [path for path in paths("? ", 1) if path not in leftovers]
        untracked = [path for path in untracked if not self._is_mount_point(path)]
        return Status(headers["branch.head"], paths("1 ", 8), paths("u ", 10), untracked)

    def _is_mount_point(self, path: str) -> bool:
        return bool(MOUNT_POINT.fullmatch(path)) and not (self.folder / path).lstat().st_size

    @property
    def is_set_up(self) -> bool:
        return self._leftovers.exists()

    def leftovers(self) -> set[str]:
        return (
            set(os.fsdecode(self._leftovers.read_bytes()).split("\0")) if self.is_set_up else set()
        )

    def mark_set_up(self, known: Iterable[str] = (), *, has_run: bool) -> None:
        """What the set-up command has made is never committed, and what it has edited is reset."""
        paths = list(known)
        if has_run:
            paths += self.status().untracked
            self._git("reset", "--quiet", "--hard")
        self._leftovers.write_bytes(os.fsencode("\0".join(paths)))

    def begin_check(self) -> None:
        """All is committed, so whatever changes from now until `recover` is the check's."""
        self._checking.touch()

    def _undo_check(self) -> None:
        status = self.status()
        if status.changed:
            self._git("reset", "--quiet", "--hard")
        for path in status.untracked:
            with suppress(OSError):
                (self.folder / path).unlink()
        self._checking.unlink()

    def lend(self, name: str, text: str) -> None:
        """Put a file in the worktree until `recover`, so that it is never committed."""
        path = self.folder / name
        if path.resolve() != self.folder.resolve() / name:
            raise Refusal(Code.BAD_CONFIG, f"{name} in the worktree is a link. Remove it.")
        record = os.fsencode(name) + (b"\0" + path.read_bytes() if path.exists() else b"")
        self._lent.write_bytes(record)
        path.parent.mkdir(exist_ok=True)
        path.write_text(text, "utf-8")

    def _take_back(self) -> None:
        if self._lent.exists():
            name, existed, content = self._lent.read_bytes().partition(b"\0")
            path = self.folder.resolve() / os.fsdecode(name)
            if name and path.resolve() == path:
                path.unlink(missing_ok=True)
                if existed:
                    path.parent.mkdir(exist_ok=True)
                    path.write_bytes(content)
            self._lent.unlink()

    def commit(self, message: str, status: Status | None = None) -> None:
        """Commit all that is left, and always on the task's own branch."""
        status = status or self.status()
        if status.branch != self.branch:
            self._git("symbolic-ref", "HEAD", HEADS + self.branch)
            status = self.status()
        if not (status.paths or (self._git_dir / "MERGE_HEAD").exists()):
            return
        listed = os.fsencode("".join(f"{path}\0" for path in status.paths))
        self._git("update-index", "--add", "--remove", "--replace", "-z", "--stdin", stdin=listed)
        options = ["--quiet", "--cleanup=whitespace", "--file=-"]
        ran = self._git("commit", *options, ok=(0, 1), stdin=message.encode())
        if ran.status and ran.errors:  # with nothing to commit, it writes no error
            raise failed(ran)

    def head(self) -> str:
        return read_head(str(self._git_dir)).commit or self._git("rev-parse", "HEAD").text

    def merge(self, branch: str) -> list[str]:
        """Gives the files that conflict, which are left as git leaves them."""
        options = ["--ff", "--commit", "--no-squash", "--no-edit", "--no-autostash"]
        message = f"Merge {branch}"
        self._conflicted.unlink(missing_ok=True)
        ran = self._git("merge", *options, "-m", message, HEADS + branch, ok=range(256))
        conflicts = self.status().conflicts if ran.status else []
        if ran.status and not conflicts:
            raise failed(ran)
        return conflicts

    def with_markers(self, plan: str) -> list[str]:
        """The files that still have the markers of a conflict with a plan's branch."""
        pattern = f"-G^>>>>>>> {HEADS}{PLANS}"
        options = ["--name-only", "-z", "--no-ext-diff", "--no-textconv", "--merge-base"]
        listed = self._git("diff", *options, pattern, HEADS + plan, "--").output
        return list(dict.fromkeys(filter(None, os.fsdecode(listed).split("\0"))))

    def own_changes(self, plan: str) -> list[str]:
        """The files that its commits change, beyond what a plan's branch has."""
        listed = self._git("diff", "--name-only", "-z", f"{HEADS}{plan}...HEAD", "--").output
        return os.fsdecode(listed).split("\0")[:-1]

    def is_finished(self) -> bool:
        """Not if the branch that was finished has since been deleted or reset."""
        on_branch = f"--merged={HEADS}{self.branch}"
        return not self.is_new and bool(self._clone.references(on_branch, self._finished))

    def mark_finished(self, is_finished: bool) -> None:
        if is_finished:
            self._clone.git("update-ref", self._finished, HEADS + self.branch)
        elif self._clone.has(self._finished):
            self._clone.git("update-ref", "-d", self._finished)

    def is_as_merged(self, conflicts: list[str]) -> bool:
        """Whether these files are as when this was first asked, after the merge that left them."""
        files = (self.folder / path for path in conflicts)
        digest = " ".join(sha256(file.read_bytes()).hexdigest() for file in files if file.is_file())
        if not self._conflicted.exists():
            self._conflicted.write_text(digest)
        return self._conflicted.read_text() == digest

    def is_merged(self, plan: str) -> bool:
        return not self._clone.count(HEADS + self.branch, f"^{HEADS}{plan}")

    def remove_if_merged(self, plan: str) -> bool:
        """With its branch, unless either holds anything that the plan's branch lacks."""
        clone = self._clone
        if not self.is_merged(plan):
            return False
        if self._git_dir.exists() and self.folder.exists():
            self.recover()
            status = self.status()
            has_submodules = (self._git_dir / "modules").exists()  # with commits of their own
            if status.paths or status.branch != self.branch or has_submodules:
                return False
        with suppress(Refusal, OSError):  # the person is using the one or the other
            self._forget(with_files=self._git_dir.exists())
            clone.refuse_if_checked_out(self.branch)
            both = f"delete {HEADS}{self.branch}\ndelete {self._finished}\n"
            clone.git("update-ref", "--stdin", stdin=both.encode())
            return True
        return False
