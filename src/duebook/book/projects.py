"""Finding the caller's project, and creating it at its first write."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from msgspec import structs

from duebook.book.errors import Refusal
from duebook.book.labels import PALETTE, PERSON
from duebook.book.records import Project, TaskList
from duebook.book.repository import Repository, find_repository
from duebook.book.tables import table_of
from duebook.book.text import name_key, one_line, quote, some

if TYPE_CHECKING:
    from duebook.book.work import Work

UNSAVED = 0
"""The id of a project, and of its first list, before anything is written to it."""
NO_PROJECT = "none"


class Projects:
    def __init__(self, work: Work) -> None:
        self.work = work
        self.by_id = {project.id: project for project in work.find(Project, "TRUE ORDER BY id")}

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
        raise Refusal(
            "PROJECT_NOT_FOUND",
            f"No project or git repository is called {quote(name)}. Projects that exist: "
            f"{some([quote(name) for name in names]) or 'none yet'}. Name one of them, give a "
            f'repository\'s folder, or say "{NO_PROJECT}".',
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
        caller = self.work.caller
        standing = caller.project and one_line(caller.project)
        name = (asked and one_line(asked)) or standing
        if not name:
            return caller.repository and self._of_repository(caller.repository)
        if name_key(name) == NO_PROJECT:
            return None
        if project := self.named(name):
            return project
        if re.match(r"[/\\~.]|file:|[a-zA-Z]:[/\\]", name):
            if repository := find_repository(name):
                return self._of_repository(repository)
            return self.require(name) if name != standing else None
        if caller.repository and name_key(name) == name_key(caller.repository.names()[0]):
            return self._of_repository(caller.repository)
        if standing and name_key(name) == name_key(standing) and self.is_free(name):
            return Project(UNSAVED, standing)
        return self.require(name)

    def save(self, project: Project) -> Project:
        """Store a new project with its built-in list. This is no change that undo would reverse."""
        work = self.work
        project = structs.replace(project, id=work.new_id(Project))
        table_of(Project).insert(work.db, [project])
        table_of(TaskList).insert(work.db, [first_list(work.new_id(TaskList), project.id)])
        self.by_id[project.id] = project
        return project

    def _of_repository(self, repository: Repository) -> Project:
        known = self.by_id.values()
        origin, folder = repository.origin, repository.folder
        found = next((p for p in known if origin and p.origin == origin), None)
        found = found or next((p for p in known if p.origin is None and p.folder == folder), None)
        if found is None:
            names = [one_line(name) for name in repository.names()]
            names.append(f"{names[0]}-{len(known) + 1}")
            return Project(UNSAVED, next(filter(self.is_free, names)), origin, folder)
        if found.origin != origin and self.work.writes:
            found = self.by_id[found.id] = structs.replace(found, origin=origin)
            table_of(Project).update(self.work.db, found, ["origin"])
        return self.survivor(found)


def first_list(list_id: int, project_id: int) -> TaskList:
    return TaskList(list_id, project_id, "", PALETTE[0], "wip")
