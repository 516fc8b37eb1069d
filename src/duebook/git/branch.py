"""One branch of one remote, worked on in a bare repository of duebook's own.

The person's clone only lends its settings. Nothing is written to it, so no `git push --mirror`
from there can publish a private plan.
"""

import hashlib
import os
import re
import shutil
import time
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from duebook.common.errors import Code, Refusal
from duebook.common.head import COMMIT_ID
from duebook.common.shared_branch import SYNC_BRANCH
from duebook.common.text import one_line, plural, shorten
from duebook.git.program import GitMissingError, GitTooSlowError, Ran, run_git
from duebook.git.remote import NAME, SILENT_ASKPASS, Remote, Setting, without_credentials

ANSWER_SECONDS = 30
TRANSFER_SECONDS = 300
"""Also the time that a person has to type a password."""
LISTING_LIMIT = 64 * 2**20
FILES_LIMIT = 512 * 2**20
"""Both in bytes."""
THERE = "refs/heads/there"
"""The branch as the remote last had it."""
WRITTEN = "refs/heads/written"
OWN_SETTINGS = {
    "core.hooksPath": os.devnull,
    "core.fsmonitor": "",
    "core.logAllRefUpdates": "false",
    "gc.autoDetach": "false",
    "maintenance.auto": "false",
    "push.pushOption": "",
}
OF_NO_USE = re.compile(
    r"hint:|To |Done$|failed to push some|Please make sure|and the repository exists"
    r"|Could not read from remote repository"
)


class Files(NamedTuple):
    found: dict[str, bytes]
    removed: list[str]
    unreadable: list[str]
    """Over the size limit, or not plain files."""


class Branch:
    """One process at a time may use a `folder`. It is a cache, which can be deleted."""

    def __init__(
        self, remote: Remote, folder: Path, *, author: str, may_prompt: bool = False
    ) -> None:
        self._remote = remote
        self._folder = folder
        self._author = author
        self._may_prompt = may_prompt
        self._hash = "sha256" if (folder / "sha256").exists() else "sha1"
        self._settings: list[Setting] | None = None
        self._tip: str | None = None

    def fetch(self) -> str | None:
        """The remote's latest commit, or None if it has no such branch."""
        self._tip = self._ask().get(SYNC_BRANCH)
        if self._tip is None:
            return None
        self._hash = "sha1" if len(self._tip) == 40 else "sha256"
        known = self._git("rev-parse", "--verify", f"{THERE}^{{commit}}", check=False)
        if known.status:
            self._discard()  # it is empty, or damaged
        if self._tip != known.text:
            options = ["--quiet", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules"]
            self._reach("fetch", *options, NAME, f"+refs/heads/{SYNC_BRANCH}:{THERE}")
            self._tip = self._git("rev-parse", "--verify", THERE).text
            self._tidy()
        return self._tip

    def check_answers(self) -> None:
        self._ask()

    def descends(self, commit: str, ancestor: str) -> bool:
        """False for a branch that was rewound or replaced since `ancestor`."""
        asked = ("merge-base", "--is-ancestor", _checked(ancestor), _checked(commit))
        return commit == ancestor or not self._git(*asked, check=False).status

    def files(self, commit: str, *, since: str | None = None, most_bytes: int) -> Files:
        """A commit's files, or those that differ from `since`, each of at most `most_bytes`."""
        start = _checked(since) if since else self._empty_tree
        listed = self._git("diff-tree", "-r", "-z", "--no-renames", start, _checked(commit), "--")
        rows = re.findall(r":\d+ (\d+) \w+ (\w+) \w\0([^\0]*)\0", listed.text)
        plain = {path: blob for mode, blob, path in rows if mode.startswith("100")}
        found = self._read(plain, most_bytes)
        removed = [path for mode, _, path in rows if mode == "000000"]
        others = [path for mode, _, path in rows if mode != "000000" and path not in found]
        return Files(found, removed, others)

    def read(self, commit: str, paths: list[str], *, most_bytes: int) -> dict[str, bytes]:
        """Those of `paths` that the commit has as files of at most `most_bytes`."""
        names = {path: f"{_checked(commit)}:{path}" for path in paths if path.isprintable()}
        return self._read(names, most_bytes)

    def write(self, parent: str | None, files: Mapping[str, bytes | None], message: str) -> str:
        """A new commit, in which `files` are written or, where None, removed."""
        name, email = (
            re.sub(r"[<>]", "", one_line(text))
            for text in (self._author, self._remote.email or "duebook@localhost")
        )
        head = f"commit {WRITTEN}\nmark :1\ncommitter {name} <{email}> {int(time.time())} +0000\n"
        parts = [head.encode(errors="replace"), _data(message.encode())]
        if parent:
            parts.append(f"from {_checked(parent)}\n".encode())
        for path, content in files.items():
            quoted = path.replace("\\", r"\\").replace('"', r"\"").replace("\n", r"\n").encode()
            if content is None:
                parts.append(b'D "%s"\n' % quoted)
            else:
                parts += [b'M 100644 inline "%s"\n' % quoted, _data(content)]
        no_commit = "0" * len(self._empty_tree)  # which leaves no reference behind
        parts.append(f"\nget-mark :1\nreset {WRITTEN}\nfrom {no_commit}\n\ndone\n".encode())
        stream = b"".join(parts)
        return self._git("fast-import", "--quiet", "--force", "--done", stdin=stream).text

    def push(self, commit: str) -> bool:
        """True once the remote has it. False if the race was lost: fetch and write again."""
        options = ["--porcelain", "--no-verify", "--no-signed", "--no-follow-tags"]
        target = f"{_checked(commit)}:refs/heads/{SYNC_BRANCH}"
        ran = self._reach("push", *options, "--recurse-submodules=no", NAME, target, check=False)
        if "does not support this repository's hash algorithm" in ran.errors:
            self._hash = "sha256" if self._hash == "sha1" else "sha1"  # an empty remote hides it
            return False
        if ran.status:
            # Hosts word a lost race in many ways, and a reply can be lost. The branch tells.
            there = self._ask()
            if there.get(SYNC_BRANCH) == self._tip:
                raise self._refused(ran, is_in_the_way="duebook" in there)
            if there.get(SYNC_BRANCH) != commit:
                return False
        self._tip = commit
        self._git("update-ref", THERE, commit, check=False)  # it only saves a fetch
        self._tidy()
        return True

    @property
    def _empty_tree(self) -> str:
        return hashlib.new(self._hash, b"tree 0\0").hexdigest()

    def _ask(self) -> dict[str, str]:
        asked = ("ls-remote", "--heads", NAME, f"refs/heads/{SYNC_BRANCH}", "refs/heads/duebook")
        listed = self._reach(*asked, seconds=ANSWER_SECONDS).text
        return {name: id for id, name in re.findall(r"^(\w+)\trefs/heads/(.*)", listed, re.M)}

    def _read(self, names: dict[str, str], most_bytes: int) -> dict[str, bytes]:
        if not names:
            return {}
        asked = "\n".join(names.values()).encode()
        lines = self._git("cat-file", "--batch-check", "--buffer", stdin=asked).text.split("\n")
        rows = zip(names, (re.fullmatch(r"(\w+) blob (\d+)", line) for line in lines), strict=True)
        wanted = [(path, it[1], int(it[2])) for path, it in rows if it and int(it[2]) <= most_bytes]
        if sum(size for _, _, size in wanted) > FILES_LIMIT:
            raise _too_large()
        asked = "\n".join(blob for _, blob, _ in wanted).encode()
        output = self._git("cat-file", "--batch", "--buffer", stdin=asked, most=2 * FILES_LIMIT)
        found, end = dict[str, bytes](), -1
        for path, _, size in wanted:
            start = output.output.index(b"\n", end + 1) + 1
            found[path] = output.output[start : (end := start + size)]
        return found

    def _tidy(self) -> None:
        self._git("gc", "--auto", "--quiet", check=False)

    def _reach(self, *arguments: str, check: bool = True, seconds: int = TRANSFER_SECONDS) -> Ran:
        if self._settings is None:
            self._settings = self._remote.settings_for(self._git_dir())
            for lock in self._folder.glob("*/refs/heads/*.lock"):  # of a git that was killed
                lock.unlink()
        seconds = TRANSFER_SECONDS if self._may_prompt else seconds
        ran = self._git(*arguments, check=False, seconds=seconds)
        if ran.status and check:
            advice = "Nothing is lost: the work stays here, and goes with the next sync."
            raise self._failure("Could not reach", _reason(ran), advice)
        return ran

    def _git(
        self,
        *arguments: str,
        check: bool = True,
        stdin: bytes = b"",
        most: int = LISTING_LIMIT,
        seconds: int = TRANSFER_SECONDS,
    ) -> Ran:
        # Settings go in variables, since other users can read a command line.
        first = int(os.environ.get("GIT_CONFIG_COUNT") or 0)
        settings = [*(self._settings or ()), *OWN_SETTINGS.items()]
        variables = {"LANGUAGE": "en", "GIT_CONFIG_COUNT": str(first + len(settings))}
        for number, (key, value) in enumerate(settings, first):
            variables |= {f"GIT_CONFIG_KEY_{number}": key, f"GIT_CONFIG_VALUE_{number}": value}
        if self._remote.askpass_is_silent:
            variables["GIT_ASKPASS"] = self._remote.askpass
        try:
            ran = run_git(
                f"--git-dir={self._git_dir()}",
                *arguments,
                folder=self._remote.clone,
                seconds=seconds,
                stdin=stdin,
                variables=variables,
                most_bytes=most,
                may_prompt=self._may_prompt,
            )
        except (GitTooSlowError, GitMissingError) as error:
            late = f"no answer came in {plural(seconds, 'second')}"
            reason = late if isinstance(error, GitTooSlowError) else "git did not start"
            raise self._failure("Could not reach", reason, "The work stays here.") from error
        if ran.was_cut:
            raise _too_large()
        if check and (ran.status or re.search(r"^error: ", ran.errors, re.MULTILINE)):
            self._discard()
            advice = "Nothing is lost: the next sync fetches a new copy."
            raise self._failure("Git failed on the copy of", _reason(ran), advice)
        return ran

    def _discard(self) -> None:
        shutil.rmtree(self._folder / self._hash, ignore_errors=True)

    def _git_dir(self) -> Path:
        """Laid out as gitrepository-layout says, so that no template or default applies."""
        git_dir = self._folder / self._hash
        if not (git_dir / "HEAD").exists():
            config = "[core]\nbare = true\nrepositoryFormatVersion = 1\n[extensions]\n"
            try:
                self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
                for name in ("objects", "refs"):
                    (git_dir / name).mkdir(parents=True, exist_ok=True)
                (git_dir / "config").write_text(f"{config}objectFormat = {self._hash}\n", "utf-8")
                (git_dir / "HEAD.new").write_text(f"ref: {THERE}\n", "utf-8")
                (git_dir / "HEAD.new").replace(git_dir / "HEAD")
            except OSError as error:
                message = f"{git_dir} could not be written: {error.strerror}."
                raise Refusal(Code.BAD_FILE, message) from error
        return git_dir

    def _refused(self, ran: Ran, *, is_in_the_way: bool) -> Refusal:
        advice = "The work stays here, and goes once the push is allowed."
        if is_in_the_way:
            advice = f"Its branch `duebook` is in the way of `{SYNC_BRANCH}`: rename that one."
        return self._failure("Could not push to", _reason(ran), advice)

    def _failure(self, verb: str, reason: str, advice: str) -> Refusal:
        remote = self._remote
        is_withheld = remote.askpass and not (self._may_prompt or remote.askpass_is_silent)
        if is_withheld and "terminal prompts disabled" in reason:
            advice += (
                " Git's askpass program was not run, since it might open a window. If it answers "
                f"by itself, run `git config --global {SILENT_ASKPASS} true`."
            )
        return Refusal(Code.GIT_FAILED, f"{verb} {self._remote.address}: {reason}. {advice}")


def _reason(ran: Ran) -> str:
    """What git and the remote said, as part of one sentence."""
    rejected = re.findall(r"^!\t.*\t\[.*\] \((.*)\)", ran.text, re.MULTILINE)
    lines = [
        re.sub(r"^((remote|fatal|error|warning):\s*)+", "", one_line(line)).rstrip(".: ")
        for line in [*ran.errors.splitlines(), *rejected]
    ]
    useful = dict.fromkeys(line for line in lines if line and not OF_NO_USE.match(line))
    return shorten(without_credentials("; ".join(useful)), 400) or "git gave no reason"


def _too_large() -> Refusal:
    return Refusal(
        Code.TOO_LONG,
        f"The branch {SYNC_BRANCH} has over {FILES_LIMIT // 2**20} MiB, or too many files, so "
        "nothing was read. Remove what does not belong there.",
    )


def _data(content: bytes) -> bytes:
    return b"data %d\n%s\n" % (len(content), content)


def _checked(commit_id: str) -> str:
    """What the book holds is never taken for an option."""
    if not COMMIT_ID.fullmatch(commit_id):
        raise Refusal(Code.GIT_FAILED, "The last commit that was shared has no valid id.")
    return commit_id
