"""What `gh issue list --json` prints. The issues of `gh api` and `gh search` are read too."""

import re
from typing import Any

from msgspec import Struct

from duebook.book.transfer.imported_task import ImportedNote, ImportedTask, name_of
from duebook.book.transfer.reasons import Reason
from duebook.book.transfer.task_import import Import
from duebook.common.text import LONG_TEXT_LIMIT
from duebook.formats.field_values import USUAL_PRIORITIES, fields_lacking, is_web_address
from duebook.formats.json_items import decode_json, json_lines, split_fields
from duebook.formats.statuses import apply_status, hold, meaning_of, settle_holds

DEFAULT_LIMIT = 30
"""How many issues gh lists without `--limit`."""
BODY_LIMIT = LONG_TEXT_LIMIT - 5000
"""GitHub allows more than duebook does. This leaves room for the fields below the body."""
REST_NAMES = {
    "html_url": "url",
    "user": "author",
    "state_reason": "stateReason",
    "created_at": "createdAt",
    "closed_at": "closedAt",
    "type": "issueType",
}
FIELD_SOURCES = {
    "description": "body",
    "done": "state closed closedAt",
    "done_at": "closedAt",
    "archived archive_reason": "stateReason",
    "tags priority in_review": "labels",
    "start": "labels blockedBy",
    "assignee": "assignees",
    "pinned": "isPinned",
    "parent": "parent subIssues",
    "after": "blockedBy blocking",
}
"""`--json` may ask for other keys each time."""
DROPPED = {"NOT_PLANNED": "Closed as not planned", "DUPLICATE": "Closed as a duplicate"}


class Named(Struct):
    """A person, label, type or milestone."""

    login: str | None = None
    name: str | None = None
    title: str | None = None


class Comment(Struct, rename="camel"):
    body: str = ""
    author: Named | str | None = None
    created_at: str | None = None
    is_minimized: bool = False


class Reference(Struct):
    number: int
    url: str = ""
    state: str = ""


class References(Struct):
    nodes: list[Reference] = []


class Issue(Struct, rename="camel"):
    number: int
    title: str
    url: str = ""
    body: str = ""
    state: str = ""
    closed: bool = False
    state_reason: str = ""
    created_at: str | None = None
    closed_at: str | None = None
    is_pinned: bool = False
    author: Named | str = ""
    assignees: list[Named | str] = []
    labels: list[Named | str] = []
    milestone: Named | str = ""
    issue_type: Named | str = ""
    comments: list[Comment] | int = []
    parent: Reference | None = None
    sub_issues: References | list[Reference] = []
    blocked_by: References | list[Reference] = []
    blocking: References | list[Reference] = []


def read(text: str) -> Import:
    issues: list[tuple[Issue, ImportedTask]] = []
    pull_requests: list[str] = []
    shortened: list[str] = []
    keys: set[str] = set()
    for line, part in json_lines(text):
        given = decode_json(part, dict[str, Any], line)
        if "pull_request" in given:
            pull_requests.append(f"line {line}")
            continue
        given |= {name: given[rest] for rest, name in REST_NAMES.items() if rest in given}
        keys.update(given)
        issue, _ = split_fields(given, Issue, line)
        issues.append((issue, entry := _entry(issue, line)))
        if _shorten(entry):
            shortened.append(name_of(entry))
    issues.sort(key=lambda pair: pair[0].number)  # gh lists the newest first
    repositories = {_repository(issue.url) for issue, _ in issues}
    _link(issues, has_urls="" not in repositories)
    entries = [entry for _, entry in issues]
    settle_holds(entries)
    remarks: dict[str, list[str]] = {
        Reason.NOT_AN_ISSUE: pull_requests,
        Reason.CUT_SHORT: shortened,
    }
    if len(issues) == DEFAULT_LIMIT:
        remarks[Reason.MORE_ISSUES] = ["--limit"]
    source = repositories.pop() if len(repositories) == 1 else ""
    lacks = fields_lacking(FIELD_SOURCES, keys)
    return Import(entries=entries, remarks=remarks, source=source, lacks=lacks)


def _repository(url: str) -> str:
    found = re.fullmatch(r"https?://(\S+)/(issues|pull)/[0-9]+", url)
    return found[1] if found else ""


def _name(given: Named | str | None) -> str:
    if isinstance(given, Named):
        return given.login or given.name or given.title or ""
    return given or ""


def _entry(issue: Issue, line: int) -> ImportedTask:
    labels = [*map(_name, issue.labels)]
    assignee, *others = [*map(_name, issue.assignees)] or [None]
    comments = [] if isinstance(issue.comments, int) else issue.comments
    is_open = issue.state.strip().upper() == "OPEN"
    is_closed = not is_open and bool(issue.state or issue.closed or issue.closed_at)
    dropped = DROPPED.get(issue.state_reason.upper(), "") if is_closed else ""
    url = issue.url if is_web_address(issue.url) else ""
    entry = ImportedTask(
        issue.title,
        where=f"line {line}",
        source_id="" if url else f"#{issue.number}",
        uid=url,
        identity=f"github #{issue.number} {issue.title}",
        description=issue.body,
        tags=labels,
        assignee=assignee,
        url=url or None,
        pinned=issue.is_pinned,
        done=is_closed and not dropped,
        archived=bool(dropped),
        archive_reason=dropped,
        created_at=issue.created_at,
        done_at=issue.closed_at,
        notes=[
            ImportedNote(comment.body, _name(comment.author), comment.created_at)
            for comment in comments
            if not comment.is_minimized
        ],
        extra={
            "type": _name(issue.issue_type),
            "milestone": _name(issue.milestone),
            "author": _name(issue.author),
            "other assignees": others,
            "old id": f"#{issue.number}",
        },
    )
    for label in labels:
        _apply_label(entry, label)
    return entry


def _apply_label(entry: ImportedTask, label: str) -> None:
    """GitHub has no priority or status of its own, so projects say them in labels."""
    word = re.sub(r"^(priority|prio|status)\W+|\W+priority$", "", label.strip().lower())
    if word != label.lower() or re.fullmatch("p[0-4]", word):
        entry.priority = entry.priority or USUAL_PRIORITIES.get(word)
    meaning = meaning_of(word)
    names_review = meaning == "review" and "review" in word  # `testing` is a topic
    if entry.is_open and (names_review or meaning in ("held", "blocked")) and word != "template":
        apply_status(entry, label, meaning)


def _shorten(entry: ImportedTask) -> bool:
    """Cut what would refuse the whole listing each time, and say whether anything was."""
    was_long = len(entry.description) > BODY_LIMIT
    entry.description = entry.description[:BODY_LIMIT]
    for note in entry.notes:
        was_long |= len(note.text) > LONG_TEXT_LIMIT
        note.text = note.text[:LONG_TEXT_LIMIT]
    return was_long


def _link(issues: list[tuple[Issue, ImportedTask]], *, has_urls: bool) -> None:
    def key_of(issue: Issue | Reference) -> str:
        return issue.url if has_urls and issue.url else f"#{issue.number}"

    for issue, entry in issues:
        entry.key = key_of(issue)
    # A number alone means the issue that has it. Another repository's has its own url.
    by_key = {f"#{issue.number}": entry for issue, entry in issues}
    by_key |= {entry.key: entry for _, entry in issues}
    for issue, entry in issues:
        if issue.parent and (parent := by_key.get(key_of(issue.parent))):
            entry.parent = parent.key
        elif issue.parent:
            entry.extra["parent"] = key_of(issue.parent)
        for child in _nodes(issue.sub_issues):
            if key_of(child) in by_key:
                by_key[key_of(child)].parent = entry.key
        for blocked in _nodes(issue.blocking):
            if key_of(blocked) in by_key:
                by_key[key_of(blocked)].after.append(entry.key)
        blockers = {key_of(blocker): blocker for blocker in _nodes(issue.blocked_by)}
        _wait_for(entry, blockers, by_key)


def _wait_for(
    entry: ImportedTask, blockers: dict[str, Reference], by_key: dict[str, ImportedTask]
) -> None:
    """An open blocker that is not listed cannot be waited for, so it puts the task off."""
    entry.after += [by_key[key].key for key in blockers if key in by_key]
    unlisted = [
        key
        for key, blocker in blockers.items()
        if key not in by_key and blocker.state.upper() != "CLOSED"
    ]
    if unlisted:
        entry.extra["blocked by"] = unlisted
        hold(entry, "outside blocker")


def _nodes(given: References | list[Reference]) -> list[Reference]:
    return given.nodes if isinstance(given, References) else given
