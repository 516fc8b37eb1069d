"""Finding the caller's project, and creating it at its first write."""

from __future__ import annotations

import os
import re
from typing import TYPE_CHECKING

from msgspec import structs

from duebook.book.core.list_names import PALETTE, PERSON
from duebook.book.core.records import Project, TaskList
from duebook.book.core.tables import table_of
from duebook.common.caller import TODO_READ, TODO_WRITE
from duebook.common.errors import Code, Refusal
from duebook.common.repository import Repository, find_repository, folder_of
from duebook.common.text import join_limited, name_key, one_line, quote

if TYPE_CHECKING:
    from duebook.book.core.transaction import Transaction

UNSAVED = 0
"""The id of a project, and of its first list, before anything is written to it."""
NO_PROJECT = "none"
NAME_LIMIT = 120
ABSOLUTE = r"[/\\~]|file:/|[a-zA-Z]:[/\\]"


class Projects:
    def __init__(self, tx: Transaction) -> None:
        self.tx = tx
        self._has_tasks = tx.caller.may(TODO_READ) or tx.caller.may(TODO_WRITE)
        known = tx.find(Project, "TRUE ORDER BY id") if self._has_tasks else []
        self.by_id = {project.id: project for project in known}
        """To a caller with one project no other exists, and to one with the agenda alone, none."""
        grant = tx.caller.grant if self._has_tasks else None
        self._only = (
            self.survivor(self.by_id[grant.project_id]) if grant and grant.project_id else None
        )
        if self._only:
            self.by_id = {n: p for n, p in self.by_id.items() if self.survivor(p) == self._only}

    def live(self) -> list[Project]:
        return [project for project in self.by_id.values() if project.merged_into is None]

    def named(self, name: str) -> Project | None:
        key = name_key(name)
        found = next((p for p in self.by_id.values() if name_key(p.name) == key), None)
        return found and self.survivor(found)

    def require(self, name: str) -> Project:
        if project := self.named(name):
            return project
        names = [project.name for project in self.live()]
        otherwise = f', give a repository\'s folder, or say "{NO_PROJECT}"'
        raise Refusal(
            Code.PROJECT_NOT_FOUND,
            f"No project or git repository is called {quote(name)}. Projects that exist: "
            f"{join_limited([quote(name) for name in names]) or 'none yet'}. "
            f"Name one of them{'' if self.tx.caller.grant else otherwise}.",
            projects=names,
        )

    def survivor(self, project: Project) -> Project:
        while project.merged_into is not None:
            project = self.by_id[project.merged_into]
        return project

    def is_free(self, name: str) -> bool:
        return name_key(name) not in (NO_PROJECT, PERSON, "") and not self.named(name)

    def of_caller(self, asked: str | None) -> Project | None:
        """The call's own choice, else the caller's standing one, else where the caller works."""
        caller = self.tx.caller
        if not self._has_tasks:
            return None
        # Some clients pass `${workspaceFolder}` on as it is.
        standing = "" if "${" in (caller.project or "") else one_line(caller.project or "")
        name = (asked and one_line(asked)) or standing
        if self._only:
            return self.require(name) if name and name_key(name) != NO_PROJECT else self._only
        if not name:
            return caller.repository and self._of_repository(caller.repository)
        return self.chosen(name, may_create=name_key(name) == name_key(standing))

    def chosen(self, name: str, *, may_create: bool) -> Project | None:
        """The project that a name or a folder means."""
        caller = self.tx.caller
        if name_key(name) == NO_PROJECT:
            return None
        if project := self.named(name):
            return project
        if re.match(rf"{ABSOLUTE}|\.|file:", name):
            # This disk is the owner's, and this working folder nobody's but a local caller's.
            may_look = not caller.grant and (not caller.remote or re.match(ABSOLUTE, name))
            if may_look and (repository := find_repository(name)):
                return self._of_repository(repository)
            return None if may_look and may_create and _exists(name) else self.require(name)
        if caller.repository and name_key(name) == name_key(caller.repository.names()[0]):
            return self._of_repository(caller.repository)
        if not (may_create and self.is_free(name)):
            return self.require(name)
        check_length(name)
        return Project(UNSAVED, name)

    def save(self, project: Project) -> Project:
        """Store a new project with its built-in list. This is no change that undo would reverse."""
        tx = self.tx
        project = structs.replace(project, id=tx.new_id(Project))
        table_of(Project).insert(tx.db, [project])
        table_of(TaskList).insert(tx.db, [first_list(tx.new_id(TaskList), project.id)])
        self.by_id[project.id] = project
        return project

    def stored_id(self, project: Project) -> int:
        return (self.save(project) if project.id == UNSAVED else project).id

    def _of_repository(self, repository: Repository) -> Project:
        known = self.by_id.values()
        origin, folder = repository.origin, repository.folder
        found = next((p for p in known if origin and p.origin == origin), None)
        found = found or next((p for p in known if p.origin is None and p.folder == folder), None)
        # One that was made by its name alone, as over HTTP, is the first such repository's.
        short = name_key(repository.names()[0])
        unplaced = (p for p in known if not (p.origin or p.folder))
        found = found or next((p for p in unplaced if name_key(p.name) == short), None)
        if found is None:
            names = [one_line(name) for name in repository.names()]
            names.append(f"{names[0]}-{len(known) + 1}")
            return Project(UNSAVED, next(filter(self.is_free, names)), origin, folder)
        placed = structs.replace(found, origin=origin, folder=found.folder or folder)
        if placed != found and self.tx.writes:
            found = self.by_id[found.id] = placed
            table_of(Project).update(self.tx.db, found, ["origin", "folder"])
        return self.survivor(found)


def check_length(name: str) -> None:
    if len(name) > NAME_LIMIT:
        raise Refusal(Code.TOO_LONG, f"A project's name has at most {NAME_LIMIT} characters.")


def _exists(folder: str) -> bool:
    # Unlike `Path`'s, these two never raise.
    return os.path.isdir(os.path.expanduser(folder_of(folder)))  # noqa: PTH111, PTH112


def first_list(list_id: int, project_id: int) -> TaskList:
    return TaskList(list_id, project_id, "", PALETTE[0], "wip")
