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
from duebook.formats.exporting import Run
from duebook.formats.reading import Objects, damaged, json_of

VERSION = 1

Arrays = dict[str, list[tuple[int, Any]]]
"""By name, the records of each array with their lines."""


class Head(Struct):
    duebook: int
    scope: Literal["book", "project"]
    checksum: str = ""
    project: PortableProject | None = None


def write(run: Run, project: str) -> str:
    if project.strip().lower() == NO_PROJECT:
        rows = run(backup.GetWholeBook(project=project)).rows
        return _document({"scope": "book", "checksum": backup.checksum(rows)}, rows)
    found = run(GetProjectExport(project=project))
    head = {"scope": "project", "project": found.about}
    return _document(head, {"lists": found.lists, "tasks": found.entries})


def _document(head: dict[str, Any], arrays: dict[str, list[Any]]) -> str:
    """One record a line, so that a changed task is one changed line in a diff."""
    parts = [json.encode({"duebook": VERSION, **head})[1:-1]]
    for name, rows in arrays.items():
        lines = b",".join(b"\n" + json.encode(row) for row in rows)
        parts.append(b'"%s":[%s\n]' % (name.encode(), lines))
    return (b"{%s}\n" % b",\n".join(parts)).decode()


def read(text: str) -> Import:
    top = json_of(text, dict[str, Raw])
    if (version := bytes(top.get("duebook", b"")).decode()).isdigit() and version != str(VERSION):
        raise damaged(1, f"the format's version is {version[:9]}", "Upgrade duebook to read it.")
    head = json_of(text, Head)
    if head.scope == "project":
        return _project(head, _arrays(text, top, {"lists": PortableList, "tasks": ImportedTask}))
    return _book(head, _arrays(text, top, backup.CARRIED))


def _arrays(text: str, top: dict[str, Raw], kinds: dict[str, Any]) -> Arrays:
    objects = Objects(text)
    arrays: Arrays = {name: [] for name in kinds}
    for name in filter(kinds.__contains__, top):
        start, array = next(objects.each([top[name]]))
        parts = objects.each(json_of(array, list[Raw], start))
        arrays[name] = [(line, json_of(part, kinds[name], line)) for line, part in parts]
    return arrays


def _project(head: Head, arrays: Arrays) -> Import:
    lists: dict[str, PortableList] = {
        each.name: structs.replace(each, project=head.project, where=f"line {line}")
        for line, each in arrays["lists"]
    }
    for line, entry in arrays["tasks"]:
        entry.where, entry.key = f"line {line}", entry.uid
        name = entry.list_name = entry.list_name or "wip"
        if name not in lists:
            lists[name] = PortableList(name, project=head.project)
    return ImportWithLists(entries=[entry for _, entry in arrays["tasks"]], lists=lists)


def _book(head: Head, arrays: Arrays) -> Import:
    rows = {name: [row for _, row in placed] for name, placed in arrays.items()}
    owners: dict[int | None, PortableProject | None] = {None: None}
    owners |= {it.id: PortableProject(it.name, it.origin, it.folder) for it in rows[Project.table]}
    lists: dict[str, PortableList] = {}
    for line, each in arrays[TaskList.table]:
        if each.project_id not in owners:
            raise damaged(line, f"a list is in project {each.project_id}, which the file lacks")
        name, owner = each.builtin or each.name, owners[each.project_id]
        lists[str(each.id)] = PortableList(
            name, each.color, each.steps_in_order, owner, f"line {line}"
        )
    placed = sorted(arrays[Task.table], key=lambda pair: (pair[1].list_id, pair[1].position))
    entries = export_tasks([task for _, task in placed], rows[Note.table])
    seen: set[int] = set()
    for (line, task), entry in zip(placed, entries, strict=True):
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
        checksum=head.checksum,
        event_lines=[line for line, _ in arrays[Event.table]],
    )
