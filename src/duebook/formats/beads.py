"""What beads' `bd export` prints, or `.beads/issues.jsonl`. `bd ready` says what is held back."""

from collections import defaultdict

from msgspec import Struct

from duebook.book.tasks.fields import Priority
from duebook.book.transfer.imported_task import ImportedNote, ImportedTask, name_of
from duebook.book.transfer.limits import LINK_LIMIT, check_count
from duebook.book.transfer.reasons import Reason
from duebook.book.transfer.task_import import Import
from duebook.formats.field_values import is_web_address, read_priority
from duebook.formats.json_items import decode_json, json_lines, split_fields
from duebook.formats.statuses import Meaning, Statuses, hold

SCALE: dict[str, Priority] = {"1": "high", "2": "medium", "3": "low"}
NEAREST_ON_SCALE: dict[str, Priority] = {"0": "high", "4": "low"}
IGNORED_FIELDS = ("_type", "content_hash", "dependency_count", "dependent_count", "comment_count")
OWN_STATUSES: dict[str, Meaning] = {"tombstone": "dropped", "pinned": "held", "hooked": "held"}
NOT_WORK = ("merge-request", "gate", "molecule", "message", "agent", "role", "rig")
"""The types of issue that are never ready."""


class Link(Struct):
    depends_on_id: str = ""
    type: str = "blocks"
    id: str = ""
    dependency_type: str = ""
    """`bd show --json` has these two in the place of the first two."""


class Comment(Struct):
    text: str
    author: str | None = None
    created_at: str | None = None


class Issue(Struct):
    id: str
    title: str
    description: str = ""
    status: str = "open"
    priority: int | str = ""
    labels: list[str] = []
    assignee: str | None = None
    due_at: str | None = None
    defer_until: str | None = None
    created_at: str | None = None
    closed_at: str | None = None
    close_reason: str = ""
    delete_reason: str = ""
    pinned: bool = False
    is_template: bool = False
    ephemeral: bool = False
    notes: str = ""
    comments: list[Comment] = []
    dependencies: list[Link] = []


def read(text: str) -> Import:
    versions: dict[tuple[str, str | None], tuple[Issue, ImportedTask]] = {}
    statuses = Statuses(unknown="held")
    not_issues: list[str] = []
    outdated: list[str] = []
    for line, part in json_lines(text):
        given = decode_json(part, dict[str, object], line)
        if given.get("_type", "issue") != "issue":
            not_issues.append(f"line {line}")
            continue
        issue, extra = split_fields(given, Issue, line)
        version = issue, _entry(issue, extra, line, statuses)
        # A merge in git can leave two versions of one issue.
        if duplicate := versions.get((issue.id, issue.created_at)):
            older, version = sorted((duplicate, version), key=_updated_at)
            outdated.append(name_of(older[1]))
        versions[issue.id, issue.created_at] = version
    _link(list(versions.values()))
    entries = [entry for _, entry in versions.values()]
    remarks = {
        Reason.NOT_AN_ISSUE: not_issues,
        Reason.OUTDATED: outdated,
    }
    return Import(entries=entries, remarks=remarks | statuses.settle(entries), has_lasting_ids=True)


def _updated_at(version: tuple[Issue, ImportedTask]) -> str:
    return str(version[1].extra.get("updated_at", ""))


def _entry(issue: Issue, extra: dict[str, object], line: int, statuses: Statuses) -> ImportedTask:
    extra = {name: value for name, value in extra.items() if name not in IGNORED_FIELDS}
    status, level = issue.status.strip().lower(), str(issue.priority).strip().lstrip("Pp")
    notes = [ImportedNote(issue.notes, None, issue.created_at)]
    for comment in issue.comments:
        notes.append(ImportedNote(comment.text, comment.author, comment.created_at))
    entry = ImportedTask(
        issue.title,
        where=f"line {line}",
        key=issue.id,
        source_id=issue.id,
        # Old versions numbered each repository's issues from bd-1.
        identity=f"beads {issue.id} {(issue.created_at or '')[:10]}",
        description=issue.description,
        priority=read_priority(level, SCALE, extra) or NEAREST_ON_SCALE.get(level),
        tags=issue.labels,
        assignee=issue.assignee,
        due=issue.due_at,
        start=issue.defer_until,
        pinned=issue.pinned,
        created_at=issue.created_at,
        done_at=issue.closed_at,
        summary=issue.close_reason if status == "closed" else "",
        archive_reason=issue.delete_reason if status == "tombstone" else "",
        notes=notes,
        extra=extra,
    )
    if is_web_address(reference := str(extra.get("external_ref", ""))):
        entry.url = reference
        del extra["external_ref"]
    if status == "deferred":
        hold(entry, status, issue.defer_until)
    else:
        statuses.apply(entry, status, OWN_STATUSES.get(status))
    if reason := _why_never_ready(issue, str(extra.get("issue_type", ""))):
        hold(entry, reason)
    if status not in ("open", "closed"):
        extra["status"] = status
    extra["old id"] = issue.id
    return entry


def _why_never_ready(issue: Issue, issue_type: str) -> str | None:
    reasons = {
        "template": issue.is_template,
        "pinned": issue.pinned,
        "ephemeral": issue.ephemeral,
        issue_type: issue_type in NOT_WORK,
    }
    return next((reason for reason, applies in reasons.items() if applies), None)


def _link(versions: list[tuple[Issue, ImportedTask]]) -> None:
    children: defaultdict[str, list[str]] = defaultdict(list)
    for issue, _ in versions:
        for link in issue.dependencies:
            link.depends_on_id = link.depends_on_id or link.id
            link.type = link.dependency_type or link.type
            if link.type == "parent-child":
                children[link.depends_on_id].append(issue.id)
    ids = {issue.id for issue, _ in versions}
    links = (link for issue, _ in versions for link in issue.dependencies)
    awaited = sum(len(children[link.depends_on_id]) for link in links if link.type == "waits-for")
    check_count(awaited, LINK_LIMIT, "dependencies")
    for issue, entry in versions:
        for link in issue.dependencies:
            other = link.depends_on_id
            if link.type == "parent-child" and not entry.parent and other in ids:
                entry.parent = other
            elif link.type == "discovered-from" and not entry.found_in and other in ids:
                entry.found_in = other
            elif link.type == "blocks":
                entry.after.append(other)
            else:
                entry.extra[link.type] = f"{entry.extra.get(link.type, '')} {other}"
            if link.type == "conditional-blocks":
                entry.after.append(other)
            elif link.type == "waits-for":  # for the issues that the other one spawns
                entry.after += [child for child in children[other] if child != issue.id]
