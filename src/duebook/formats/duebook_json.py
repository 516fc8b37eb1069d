"""duebook's own JSON: the whole book, or one project. docs/formats.md describes both."""

from typing import Any, Literal

from msgspec import Raw, Struct, json, structs

from duebook.book.core.projects import NO_PROJECT
from duebook.book.core.records import Decision, Event, Note, Project, Task, TaskList
from duebook.book.transfer import backup
from duebook.book.transfer.imported_task import ImportedTask
from duebook.book.transfer.parked_tasks import ask_for_entry, with_questions
from duebook.book.transfer.project_file import (
    GetProjectExport,
    PortableDecision,
    PortableList,
    PortableProject,
    export_decision,
    export_tasks,
)
from duebook.book.transfer.project_import import ImportBook, ImportProject
from duebook.book.transfer.task_import import Import
from duebook.common.errors import Code, Refusal
from duebook.formats.exporting import Run
from duebook.formats.json_items import LineFinder, decode_json
from duebook.formats.reading import damaged, decode_text

VERSION = 2

Arrays = dict[str, list[tuple[int, Any]]]
"""By name, the records of each array with their lines."""


class Header(Struct):
    duebook: int
    scope: Literal["book", "project"]
    checksum: str = ""
    project: PortableProject | None = None
    exported_by: str = ""


class StoredQuestion(Struct):
    """What `Task.question` must hold, which its type leaves open."""

    text: str
    options: list[str]
    author: str
    at: int


def write(run: Run, project: str) -> str:
    if project.strip().lower() == NO_PROJECT:
        return encode_book(run(backup.GetWholeBook(project=project)).rows).decode()
    found = run(GetProjectExport(project=project))
    header = {"scope": "project", "project": found.about}
    if found.exported_by:
        header["exported_by"] = found.exported_by
    arrays = {"lists": found.lists, "tasks": found.entries, "decisions": found.decisions}
    return _encode(header, arrays).decode()


def encode_book(rows: backup.Rows) -> bytes:
    return _encode({"scope": "book", "checksum": backup.checksum(rows)}, rows)


def _encode(header: dict[str, Any], arrays: dict[str, list[Any]]) -> bytes:
    """Write one record per line, so that a changed task is one changed line in a diff."""
    parts = [json.encode({"duebook": VERSION, **header})[1:-1]]
    for name, rows in arrays.items():
        lines = b",".join(b"\n" + json.encode(row) for row in rows)
        parts.append(b'"%s":[%s\n]' % (name.encode(), lines))
    return b"{%s}\n" % b",\n".join(parts)


def not_a_backup() -> Refusal:
    return Refusal(
        Code.BAD_FILE,
        "It is not a duebook backup: neither a snapshot nor the JSON export of a whole book. "
        "To add its tasks to the book, use `duebook import`.",
    )


def read_backup(data: bytes) -> backup.Rows:
    """The rows of a whole book's export, of any size, if they are as they were written."""
    try:
        text = decode_text(data, any_length=True)
    except Refusal as refusal:
        raise (not_a_backup() if "kind" in refusal.details else refusal) from None
    if not text.lstrip().startswith("{"):
        raise not_a_backup()
    top = decode_json(text, dict[str, Raw])
    if "duebook" not in top:
        raise not_a_backup()
    header = _read_header(text, top)
    if header.scope != "book":
        raise not_a_backup()
    rows = _rows(_read_arrays(text, top, backup.EXPORTED))
    if backup.checksum(rows) != header.checksum:
        raise Refusal(
            Code.BAD_FILE,
            "It is damaged, or was changed after its export. "
            "To check its tasks and add them to the book, use `duebook import`.",
        )
    return with_questions(rows) if header.duebook == 1 else rows


def _read_header(text: str, top: dict[str, Raw]) -> Header:
    version = bytes(top.get("duebook", b"")).decode()
    if version.isdigit() and version not in map(str, range(1, VERSION + 1)):
        raise damaged(1, f"the format's version is {version[:9]}", "Upgrade duebook to read it.")
    return decode_json(text, Header)


def _rows(arrays: Arrays) -> backup.Rows:
    return {name: [row for _, row in located] for name, located in arrays.items()}


def read(text: str) -> Import:
    top = decode_json(text, dict[str, Raw])
    header = _read_header(text, top)
    if header.scope == "project":
        kinds = {"lists": PortableList, "tasks": ImportedTask, "decisions": PortableDecision}
        return _read_project(header, _read_arrays(text, top, kinds))
    return _read_book(header, _read_arrays(text, top, backup.EXPORTED))


def _read_arrays(text: str, top: dict[str, Raw], kinds: dict[str, Any]) -> Arrays:
    finder = LineFinder(text)
    arrays: Arrays = {name: [] for name in kinds}
    for name in top:
        if name in kinds:
            parts = finder.items_of(top[name])
            arrays[name] = [(line, decode_json(part, kinds[name], line)) for line, part in parts]
    return arrays


def _read_project(header: Header, arrays: Arrays) -> Import:
    """Entries call a list by its uid, which stays when it is renamed."""
    project = header.project
    lists: dict[str, PortableList] = {"wip": PortableList("wip", project=project)}
    keys: dict[str, str] = {}
    for line, given in arrays["lists"]:
        key = keys[given.name] = given.uid or given.name
        lists[key] = structs.replace(given, project=project, where=f"line {line}")
    for line, entry in arrays["tasks"]:
        entry.where, entry.key = f"line {line}", entry.uid
        name = entry.list_name or "wip"
        entry.list_name = keys.get(name, name)
        lists.setdefault(entry.list_name, PortableList(name, project=project))
        if header.duebook == 1:
            ask_for_entry(entry)
    decisions = [
        structs.replace(given, project=project, where=f"line {line}")
        for line, given in arrays["decisions"]
    ]
    entries = [entry for _, entry in arrays["tasks"]]
    return ImportProject(
        entries=entries,
        lists=lists,
        decisions=decisions,
        about=project,
        exported_by=header.exported_by,
    )


def _owners(arrays: Arrays, kind: type[TaskList | Decision]) -> list[PortableProject | None]:
    """The project of each list, or of each decision."""
    projects: dict[int | None, PortableProject | None] = {None: None}
    for _, project in arrays[Project.table]:
        projects[project.id] = PortableProject(project.name, project.origin, project.folder)
    for line, row in arrays[kind.table]:
        if row.project_id not in projects:
            problem = f"a {kind.noun} is in project {row.project_id}, which the file lacks"
            raise damaged(line, problem)
    return [projects[row.project_id] for _, row in arrays[kind.table]]


def _lists_by_id(arrays: Arrays) -> dict[int, PortableList]:
    rows = zip(arrays[TaskList.table], _owners(arrays, TaskList), strict=True)
    return {
        row.id: PortableList(
            row.builtin or row.name,
            uid=row.uid,
            color=row.color,
            steps_in_order=row.steps_in_order,
            review=row.review,
            project=project,
            where=f"line {line}",
        )
        for (line, row), project in rows
    }


def _read_book(header: Header, arrays: Arrays) -> Import:
    rows = _rows(arrays)
    is_intact = backup.checksum(rows) == header.checksum
    if header.duebook == 1:
        rows = with_questions(rows if is_intact else rows | {backup.StoredChange.table: []})
    lists = _lists_by_id(arrays)
    keys = {list_id: f"{list_id} {each.uid}" for list_id, each in lists.items()}
    located = zip((line for line, _ in arrays[Task.table]), rows[Task.table], strict=True)
    tasks = sorted(located, key=lambda pair: (pair[1].list_id, pair[1].position))
    seen: set[int] = set()
    for line, task in tasks:
        if task.list_id not in lists:
            raise damaged(line, f"a task is in list {task.list_id}, which the file lacks")
        if task.id in seen:
            raise damaged(line, f"a second task has the id {task.id}")
        if task.question:
            decode_json(json.encode(task.question).decode(), StoredQuestion, line)
        seen.add(task.id)
    entries = export_tasks([task for _, task in tasks], rows[Note.table])
    for (line, task), entry in zip(tasks, entries, strict=True):
        entry.where, entry.key, entry.list_name = f"line {line}", entry.uid, keys[task.list_id]
    owned = zip(arrays[Decision.table], _owners(arrays, Decision), strict=True)
    return ImportBook(
        project=NO_PROJECT,
        entries=entries,
        lists={keys[list_id]: each for list_id, each in lists.items()},
        decisions=[
            structs.replace(export_decision(row), project=project, where=f"line {line}")
            for (line, row), project in owned
        ],
        rows=rows,
        is_intact=is_intact,
        event_lines=[line for line, _ in arrays[Event.table]],
    )
