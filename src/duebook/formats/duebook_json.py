"""duebook's own JSON: the whole book, or one project. docs/import-export.md describes both."""

from typing import Any, Literal

from msgspec import Raw, Struct, json, structs

from duebook.book.core.projects import NO_PROJECT
from duebook.book.core.records import Event, Note, Project, Task, TaskList
from duebook.book.transfer import backup
from duebook.book.transfer.imported_task import ImportedTask
from duebook.book.transfer.project_file import (
    GetProjectExport,
    ImportBook,
    ImportWithLists,
    PortableList,
    PortableProject,
    export_tasks,
)
from duebook.book.transfer.task_import import Import
from duebook.common.errors import Code, Refusal
from duebook.formats.exporting import Run
from duebook.formats.reading import LineFinder, damaged, decode_json, decode_text

VERSION = 1

Arrays = dict[str, list[tuple[int, Any]]]
"""By name, the records of each array with their lines."""


class Header(Struct):
    duebook: int
    scope: Literal["book", "project"]
    checksum: str = ""
    project: PortableProject | None = None


def write(run: Run, project: str) -> str:
    if project.strip().lower() == NO_PROJECT:
        return encode_book(run(backup.GetWholeBook(project=project)).rows).decode()
    found = run(GetProjectExport(project=project))
    header = {"scope": "project", "project": found.about}
    return _encode(header, {"lists": found.lists, "tasks": found.entries}).decode()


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
    return rows


def _read_header(text: str, top: dict[str, Raw]) -> Header:
    version = bytes(top.get("duebook", b"")).decode()
    if version.isdigit() and version != str(VERSION):
        raise damaged(1, f"the format's version is {version[:9]}", "Upgrade duebook to read it.")
    return decode_json(text, Header)


def _rows(arrays: Arrays) -> backup.Rows:
    return {name: [row for _, row in located] for name, located in arrays.items()}


def read(text: str) -> Import:
    top = decode_json(text, dict[str, Raw])
    header = _read_header(text, top)
    if header.scope == "project":
        return _read_project(
            header, _read_arrays(text, top, {"lists": PortableList, "tasks": ImportedTask})
        )
    return _read_book(header, _read_arrays(text, top, backup.EXPORTED))


def _read_arrays(text: str, top: dict[str, Raw], kinds: dict[str, Any]) -> Arrays:
    finder = LineFinder(text)
    arrays: Arrays = {name: [] for name in kinds}
    for name in top:
        if name not in kinds:
            continue
        start, array = next(finder.locate([top[name]]))
        parts = finder.locate(decode_json(array, list[Raw], start))
        arrays[name] = [(line, decode_json(part, kinds[name], line)) for line, part in parts]
    return arrays


def _read_project(header: Header, arrays: Arrays) -> Import:
    lists: dict[str, PortableList] = {
        task_list.name: structs.replace(task_list, project=header.project, where=f"line {line}")
        for line, task_list in arrays["lists"]
    }
    for line, entry in arrays["tasks"]:
        entry.where, entry.key = f"line {line}", entry.uid
        name = entry.list_name = entry.list_name or "wip"
        if name not in lists:
            lists[name] = PortableList(name, project=header.project)
    return ImportWithLists(entries=[entry for _, entry in arrays["tasks"]], lists=lists)


def _lists_by_id(arrays: Arrays) -> dict[str, PortableList]:
    projects: dict[int | None, PortableProject | None] = {None: None}
    for _, project in arrays[Project.table]:
        projects[project.id] = PortableProject(project.name, project.origin, project.folder)
    lists: dict[str, PortableList] = {}
    for line, row in arrays[TaskList.table]:
        if row.project_id not in projects:
            raise damaged(line, f"a list is in project {row.project_id}, which the file lacks")
        lists[str(row.id)] = PortableList(
            row.builtin or row.name,
            color=row.color,
            steps_in_order=row.steps_in_order,
            project=projects[row.project_id],
            where=f"line {line}",
        )
    return lists


def _read_book(header: Header, arrays: Arrays) -> Import:
    rows = _rows(arrays)
    lists = _lists_by_id(arrays)
    tasks = sorted(arrays[Task.table], key=lambda pair: (pair[1].list_id, pair[1].position))
    entries = export_tasks([task for _, task in tasks], rows[Note.table])
    seen: set[int] = set()
    for (line, task), entry in zip(tasks, entries, strict=True):
        if str(task.list_id) not in lists:
            raise damaged(line, f"a task is in list {task.list_id}, which the file lacks")
        if task.id in seen:
            raise damaged(line, f"a second task has the id {task.id}")
        seen.add(task.id)
        entry.where, entry.key, entry.list_name = f"line {line}", entry.uid, str(task.list_id)
    return ImportBook(
        project=NO_PROJECT,
        entries=entries,
        lists=lists,
        rows=rows,
        checksum=header.checksum,
        event_lines=[line for line, _ in arrays[Event.table]],
    )
