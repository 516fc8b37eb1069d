"""A task's commits, files and diff: what the book has noted, completed by asking git."""

import re
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Literal, NamedTuple

from msgspec import Struct, structs

from duebook.book.book import Book
from duebook.book.tasks.info import Commit
from duebook.book.tasks.work.evidence import ID_LENGTH, closed
from duebook.book.tasks.work.spans import GetNotedWork, NotedWork, Span, Work
from duebook.common.caller import Caller
from duebook.common.head import UNBORN, common_dir_of
from duebook.common.repository import find_repository, host_name
from duebook.common.text import join_limited, one_line, plural, shorten
from duebook.git.program import GitError, GitMissingError, GitTooSlowError
from duebook.git.reading import Git, GitCommit

SECONDS = 10
"""For all that one request asks of git."""
COMMITS_READ, COMMITS_SHOWN, FILES_SHOWN = 2000, 200, 500
DIFF_BYTES = 1_000_000
_UNSAFE = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]|\r(?!\n)")

UNAVAILABLE = {
    "NOT_NOTED": "The work was not done in a git repository that duebook could see.",
    "NOT_CLAIMED": "No claim marks where in the repository the work on it began.",
    "UNREADABLE": "HEAD could not be read: the checkout was gone or on another machine, or it "
    "keeps its references in a reftable.",
    "NO_REPOSITORY": "The repository is not on this machine, or has been moved.",
    "NO_GIT": "git is not installed here.",
    "NO_COMMIT": "The repository here lacks its commits. They may need fetching, or were dropped "
    "with their branch.",
    "TOO_SLOW": f"git did not answer within {SECONDS} seconds.",
}
"""Why commits are missing. No sentence names a path, since tokens read them too."""

NOTHING_CLAIMED = ("NOT_NOTED", "NOT_CLAIMED")
"""The causes that most tasks outside agents' work have."""

RemarkCode = Literal["SHARED", "BROUGHT_IN", "NOT_MADE_HERE", "WHOLE_RANGE", "CUT", "OWNERS_DIFF"]


class Remark(Struct):
    """What the list of commits does and does not hold. The code is for other languages."""

    code: RemarkCode
    text: str
    count: int = 0
    tasks: list[str] = []


class FileChange(Struct):
    path: str
    old_path: str | None
    added: int | None
    removed: int | None
    """Both are None for a binary file."""


class Evidence(Struct):
    task: str
    branch: str | None
    commits: list[Commit] = []
    """The oldest first."""
    files: list[FileChange] = []
    diff: str | None = None
    unavailable: str | None = None
    unavailable_code: str | None = None
    remarks: list[Remark] = []

    def lacks(self, code: str) -> None:
        self.unavailable_code, self.unavailable = code, UNAVAILABLE[code]


class EvidenceRequest(Struct):
    task: str
    diff: bool = False
    project: str | None = None


def get_evidence(book: Book, request: EvidenceRequest, caller: Caller) -> Evidence:
    noted = book.run(GetNotedWork([request.task], project=request.project), caller)
    (found,) = look_up(noted, caller, files=True, diff=request.diff)
    return found


def look_up(noted: NotedWork, caller: Caller, *, files: bool, diff: bool = False) -> list[Evidence]:
    """This waits for git, so a server calls it on a worker thread."""
    deadline = time.monotonic() + SECONDS
    return [_Inquiry(noted, work, caller, deadline).run(files, diff) for work in noted.work]


class _Found(NamedTuple):
    commit: GitCommit
    git: Git


class _Inquiry:
    """Gathers one task's evidence."""

    def __init__(self, noted: NotedWork, work: Work, caller: Caller, deadline: float) -> None:
        self._noted = noted
        self._work = work
        self._caller = caller
        self._deadline = deadline
        self._evidence = Evidence(work.task, work.branch)
        self._spans = [
            closed(span, noted.now) if span.ended is None and work.is_held else span
            for span in work.noted.spans
        ]
        self._found: list[_Found] = []
        self._left_out: set[str] = set()

    def run(self, files: bool, diff: bool) -> Evidence:
        evidence = self._evidence
        if not self._spans and self._work.is_finished:
            evidence.lacks("NOT_NOTED")
        if self._work.is_held and self._spans and self._spans[-1].has_commits:
            evidence.branch = self._spans[-1].branch  # the book learns of it when the claim ends
        for span in _joined(self._spans):
            self._add_commits(span)
        self._remark_on_commits()
        self._found = self._found[-COMMITS_SHOWN:]
        evidence.commits = [
            Commit(commit.id, shorten(one_line(commit.subject), 300)) for commit, _ in self._found
        ]
        if diff and self._caller.grant:
            self._remark("OWNERS_DIFF", "Only the book's owner is shown the diff.")
        try:
            if files:
                self._add_files()
            if diff and not self._caller.grant:
                self._add_diff()
        except GitError as error:
            evidence.lacks(_cause(error))
        return evidence

    def _remark(self, code: RemarkCode, text: str, count: int = 0) -> None:
        if (remark := Remark(code, text, count)) not in self._evidence.remarks:
            self._evidence.remarks.append(remark)

    def _add_commits(self, span: Span) -> None:
        if span.began is None:
            self._evidence.lacks("NOT_CLAIMED")
        elif span.start is None or span.end is None:
            self._evidence.lacks("UNREADABLE")
        elif span.end not in (span.start, UNBORN):
            is_same_branch = span.began_on == span.branch
            cause = "NO_REPOSITORY"
            for git in self._repositories(span):
                try:
                    commits = git.commits(
                        span.start, span.end, rewritten=is_same_branch, limit=COMMITS_READ
                    )
                except GitError as error:
                    cause = _cause(error)
                else:
                    self._keep(self._made_in(span, commits), git)
                    return
            self._evidence.lacks(cause)

    def _repositories(self, span: Span) -> Iterator[Git]:
        """Where the work was done, and then the other clones that may have its commits."""
        host, _, folder = (self._work.project_folder or "").partition(":")
        clones = [self._caller.repository, find_repository(folder) if host == host_name() else None]
        git_dirs = [span.git_dir] if span.host == host_name() else []
        git_dirs += [clone.git_dir for clone in clones if clone]
        for git_dir in dict.fromkeys(map(common_dir_of, git_dirs)):
            if Path(git_dir).is_dir():
                yield Git(git_dir, self._deadline)

    def _made_in(self, span: Span, commits: list[GitCommit]) -> list[GitCommit]:
        """Those of a range's commits that are taken for the task's own."""
        if span.made is None:
            if commits:
                self._remark(
                    "WHOLE_RANGE",
                    "These are all the commits that HEAD gained. With no reflog to tell by, any "
                    "that a merge or a rebase brought in are among them.",
                )
            return commits
        own = [commit for commit in commits if commit.id[:ID_LENGTH] in span.made]
        if commits and not any(each.has_commits for each in self._spans):
            self._remark(
                "NOT_MADE_HERE",
                "No commit was made in the checkout itself. These came by a merge, a pull or a "
                "change of branch, and may be others' work.",
            )
            return commits
        self._left_out |= {commit.id for commit in commits if commit not in own}
        return own

    def _keep(self, commits: list[GitCommit], git: Git) -> None:
        """A commit takes the place of an earlier claim's that it was rebased or amended from."""
        marks = {(commit.authored_at, commit.subject) for commit in commits}
        earlier = [
            each
            for each in self._found
            if (each.commit.authored_at, each.commit.subject) not in marks
        ]
        self._found = [*earlier, *(_Found(commit, git) for commit in commits)]

    def _remark_on_commits(self) -> None:
        ids = {commit.id for commit, _ in self._found}
        if others := self._shared_with({each[:ID_LENGTH] for each in ids}):
            text = (
                f"The same checkout was in use for {join_limited(others, 10)} at the same time, "
                "so some of these commits may belong there."
            )
            self._evidence.remarks.append(Remark("SHARED", text, len(others), others))
        if count := len(self._left_out - ids):
            text = f"Left out: {plural(count, 'commit')} that a merge, pull or rebase brought in."
            self._remark("BROUGHT_IN", text, count)
        if len(ids) > COMMITS_SHOWN or self._work.noted.dropped:
            self._remark("CUT", "Only the latest commits are given.")

    def _shared_with(self, ids: set[str]) -> list[str]:
        return [
            task_id
            for task_id, spans in self._noted.neighbours.items()
            if ids
            and task_id != self._work.task
            and any(self._may_share(other, ids) for other in spans)
        ]

    def _may_share(self, other: Span, ids: set[str]) -> bool:
        if other.ended is None and other.began is not None:
            other = closed(other, self._noted.now)
        if other.made is not None:
            return not ids.isdisjoint(other.made)
        return other.has_moved and any(_overlap(span, other) for span in self._spans)

    def _runs(self) -> Iterator[tuple[Git, str, str]]:
        """Where each unbroken chain of the commits starts and ends."""
        start = None
        for (commit, git), following in zip(self._found, [*self._found[1:], None], strict=False):
            start = commit.parent if start is None else start
            if following is None or following.commit.parent != commit.id:
                yield git, start, commit.id
                start = None

    def _add_files(self) -> None:
        files: dict[str, FileChange] = {}
        for git, start, end in self._runs():
            for path, old_path, added, removed in git.files(start, end):
                change = FileChange(one_line(path), old_path and one_line(old_path), added, removed)
                if earlier := files.pop(old_path or path, None):
                    change.old_path = earlier.old_path or change.old_path
                    change.added = _sum(earlier.added, added)
                    change.removed = _sum(earlier.removed, removed)
                files[path] = change
        self._evidence.files = [files[path] for path in sorted(files)[:FILES_SHOWN]]
        if len(files) > FILES_SHOWN:
            self._remark(
                "CUT", f"Only {FILES_SHOWN} of {len(files):,} files are given.", len(files)
            )

    def _add_diff(self) -> None:
        """Characters that a terminal would obey, or that reorder a line, are spelled out."""
        parts: list[str] = []
        room = DIFF_BYTES
        for git, start, end in self._runs():
            text, was_cut = git.diff(start, end, max(0, room))
            parts.append(text[: text.rfind("\n") + 1])
            room -= len(text.encode())
            if was_cut:
                self._remark("CUT", "The diff is cut at 1 MB. git has the rest.")
                break
        whole = _UNSAFE.sub(lambda match: f"<U+{ord(match[0]):04X}>", "".join(parts))
        self._evidence.diff = whole if self._found else None


def _joined(spans: Sequence[Span]) -> list[Span]:
    """A span that goes on from where the one before ended is one range with it.

    So a commit that the later one amended or rebased is listed once, as it is now.
    """
    joined: list[Span] = []
    for span in spans:
        last = joined[-1] if joined else None
        if last and last.has_moved and last.end == span.start and last.branch == span.branch:
            made = None if last.made is None or span.made is None else last.made + span.made
            joined[-1] = structs.replace(span, start=last.start, began_on=last.began_on, made=made)
        else:
            joined.append(span)
    return joined


def _overlap(one: Span, other: Span) -> bool:
    if (one.host, one.git_dir) != (other.host, other.git_dir):
        return False
    return max(one.began or 0, other.began or 0) < min(one.ended or 0, other.ended or 0)


def _cause(error: GitError) -> str:
    if isinstance(error, GitMissingError):
        return "NO_GIT"
    return "TOO_SLOW" if isinstance(error, GitTooSlowError) else "NO_COMMIT"


def _sum(one: int | None, other: int | None) -> int | None:
    return None if one is None or other is None else one + other
