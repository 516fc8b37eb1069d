"""The branches that `duebook work` keeps in the person's repository."""

import os
import re
import threading
from collections.abc import Collection, Iterable
from contextlib import suppress
from pathlib import Path

from duebook.common.errors import Code, Refusal
from duebook.common.head import common_dir_of, has_reference
from duebook.common.text import quote
from duebook.git.program import GitError, GitMissingError, Ran, run_git

SECONDS = 600
OUTPUT_BYTES = 2**28
HEADS = "refs/heads/"
PLANS, TASKS = "duebook/plan/", "duebook/task/"
# Nobody is there to answer a hook or to unlock a key, and an agent can edit a tracked hook.
UNATTENDED = {
    "core.hooksPath": os.devnull,
    "core.fsmonitor": "false",
    "commit.gpgSign": "false",
    "merge.verifySignatures": "false",
    "rerere.enabled": "false",
    "submodule.recurse": "false",
    "maintenance.auto": "false",
    "gc.auto": "0",
}


class Clone:
    """The person's repository, with a folder outside it for worktrees."""

    def __init__(self, git_dir: str, folder: Path, variables: dict[str, str]) -> None:
        self.folder = folder
        self._config, self._variables = dict(UNATTENDED), variables
        self.adding = threading.Lock()
        """git stumbles over a worktree that is half made or half removed."""
        own = f"--git-dir={git_dir}"
        self.common_dir = Path(common_dir_of(git_dir))
        self.head = self.run(own, "rev-parse", "-q", "--verify", "HEAD^{commit}", ok=(0, 1)).text
        if not self.head:
            message = "This repository has no commit for the work to start from. Make one."
            raise Refusal(Code.NO_REPOSITORY, message)
        if self.run(own, "var", "GIT_COMMITTER_IDENT", ok=(0, 128)).status:
            self._config |= {"user.name": "duebook", "user.email": "duebook@localhost"}

    def run(self, *arguments: str, ok: Collection[int] = (0,), stdin: bytes = b"") -> Ran:
        config = (("-c", f"{name}={value}") for name, value in self._config.items())
        try:
            ran = run_git(
                *(word for pair in config for word in pair),
                *arguments,
                seconds=SECONDS,
                stdin=stdin,
                variables=self._variables,
                most_bytes=OUTPUT_BYTES,
            )
        except GitError as error:
            cause = "is not installed" if isinstance(error, GitMissingError) else "did not answer"
            raise Refusal(Code.GIT_FAILED, f"git {cause}.") from error
        if ran.status not in ok:
            raise failed(ran)
        return ran

    def git(self, *arguments: str, stdin: bytes = b"") -> Ran:
        return self.run(f"--git-dir={self.common_dir}", *arguments, stdin=stdin)

    def references(self, *which: str) -> dict[str, str]:
        listed = self.git("for-each-ref", "--format=%(refname) %(objectname)", *which).text
        return dict(line.split(" ") for line in listed.split("\n") if line)

    def branches(self) -> dict[str, str]:
        """duebook's own, with their commits."""
        found = self.references(f"{HEADS}duebook")
        for name in ("duebook", PLANS[:-1], TASKS[:-1]):
            if HEADS + name in found:
                raise Refusal(
                    Code.GIT_FAILED,
                    f"git cannot keep branches under {name}/ while a branch is called {name}. "
                    f"Rename it: git branch -m {name} NEW-NAME",
                )
        return {name.removeprefix(HEADS): commit for name, commit in found.items()}

    def has(self, reference: str) -> bool:
        return has_reference(str(self.common_dir), reference)

    def commit_of(self, branch: str) -> str:
        """Empty if there is no such branch."""
        name = HEADS + branch
        return self.git("rev-parse", "--verify", name).text if self.has(name) else ""

    def refuse_if_checked_out(self, branch: str) -> None:
        """Moving or deleting it would change that checkout."""
        with self.adding:
            checkout = self.git("for-each-ref", "--format=%(worktreepath)", HEADS + branch).text
        if checkout:
            raise Refusal(
                Code.HELD,
                f"{branch} is checked out in {quote(checkout, 200)}, so no work can be added to "
                "it. Switch that checkout to another branch, and run this again.",
            )

    def move(self, branch: str, to: str, was: str) -> None:
        self.refuse_if_checked_out(branch)
        self.git("update-ref", "-m", "duebook work", HEADS + branch, to, was)

    def count(self, *revisions: str) -> int:
        return int(self.git("rev-list", "--count", "--ignore-missing", *revisions, "--").text)

    def contains(self, revision: str, commit: str) -> bool:
        """False also for a commit that is not in this repository."""
        asked = ("merge-base", "--is-ancestor", commit, revision)
        return not self.run(f"--git-dir={self.common_dir}", *asked, ok=(0, 1, 128)).status

    def mentions(self, revision: str, words: str, *, since: int) -> bool:
        """Whether the message of a commit made after that epoch second has these words."""
        return bool(
            self.count("--fixed-strings", f"--grep={words}", f"--max-age={since}", revision)
        )

    def has_had(self, reference: str, commit: str) -> bool:
        """Also if the person has amended that commit since."""
        return self.contains(reference, commit) or (
            self.has(reference)
            and commit in self.git("rev-list", "-g", reference, "--").text.split()
        )

    def clear_locks(self, *references: str) -> None:
        """Of a git that was killed. Only for references that no other process writes."""
        for name in references:
            # Where references are kept in tables, `refs/heads` is a file.
            with suppress(FileNotFoundError, NotADirectoryError):
                (self.common_dir / f"{name}.lock").unlink()


def failed(ran: Ran) -> Refusal:
    return Refusal(Code.GIT_FAILED, f"git failed: {quote(ran.errors or ran.text, 400)}")


def plan_branch(name: str, taken: Iterable[str]) -> str:
    """A valid name, which differs from those taken on a file system that ignores case too."""
    stem = PLANS + ("-".join(re.findall(r"\w+", name))[:50] or "list")
    names = (f"{stem}-{number}" if number > 1 else stem for number in range(1, 10**6))
    used = {each.casefold() for each in taken}
    return next(each for each in names if each.casefold() not in used)
