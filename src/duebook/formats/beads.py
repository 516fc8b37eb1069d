"""beads' issues.jsonl."""

from msgspec import Struct

from duebook.book.tasks.fields import Priority
from duebook.book.transfer.imported_task import ImportedNote, ImportedTask, name_of
from duebook.book.transfer.task_import import Import
from duebook.formats.reading import decode_json, json_lines, read_priority, split_fields

SCALE: dict[str, Priority] = {"1": "high", "2": "medium", "3": "low"}
NEAREST_ON_SCALE: dict[str, Priority] = {"0": "high", "4": "low"}
IGNORED_FIELDS = ("_type", "content_hash", "dependency_count", "dependent_count", "comment_count")


class Link(Struct):
    depends_on_id: str
    type: str = "blocks"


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
    due_at: str | None = None
    created_at: str | None = None
    closed_at: str | None = None
    pinned: bool = False
    notes: str = ""
    comments: list[Comment] = []
    dependencies: list[Link] = []


def read(text: str) -> Import:
    entries: dict[tuple[str, str | None], ImportedTask] = {}
    not_issues: list[str] = []
    outdated: list[str] = []
    for line, part in json_lines(text):
        given = decode_json(part, dict[str, object], line)
        if given.get("_type", "issue") != "issue":
            not_issues.append(f"line {line}")
            continue
        entry = _entry(given, line)
        # A merge in git can leave two versions of one issue.
        if duplicate := entries.get((entry.key, entry.created_at)):
            older, entry = sorted((duplicate, entry), key=_updated_at)
            outdated.append(name_of(older))
        entries[entry.key, entry.created_at] = entry
    remarks = {
        "Left out, as it is not an issue": not_issues,
        "Left out, as the file has a newer version of it": outdated,
    }
    return Import(entries=list(entries.values()), remarks=remarks)


def _updated_at(entry: ImportedTask) -> str:
    return str(entry.extra.get("updated_at", ""))


def _entry(given: dict[str, object], line: int) -> ImportedTask:
    issue, extra = split_fields(given, Issue, line)
    extra = {name: value for name, value in extra.items() if name not in IGNORED_FIELDS}
    status, level = issue.status.strip().lower(), str(issue.priority)
    notes = [ImportedNote(issue.notes, None, issue.created_at)]
    for comment in issue.comments:
        notes.append(ImportedNote(comment.text, comment.author, comment.created_at))
    entry = ImportedTask(
        issue.title,
        where=f"line {line}",
        key=issue.id,
        # Old versions numbered each repository's issues from bd-1.
        identity=f"beads {issue.id} {(issue.created_at or '')[:10]}",
        description=issue.description,
        priority=read_priority(level, SCALE, extra) or NEAREST_ON_SCALE.get(level),
        tags=issue.labels,
        due=issue.due_at,
        pinned=issue.pinned,
        done=status == "closed",
        archived=status == "tombstone",
        created_at=issue.created_at,
        done_at=issue.closed_at,
        notes=notes,
        extra=extra,
    )
    for link in issue.dependencies:
        if link.type == "parent-child" and not entry.parent:
            entry.parent = link.depends_on_id
        elif link.type == "blocks":
            entry.after.append(link.depends_on_id)
        else:
            extra[link.type] = f"{extra.get(link.type, '')} {link.depends_on_id}"
    if status not in ("open", "closed"):
        extra["status"] = status
    extra["old id"] = issue.id
    return entry
