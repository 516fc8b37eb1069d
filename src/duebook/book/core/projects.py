"""Finding the caller's project, and creating it at its first write."""

import os
import re
from collections.abc import Iterator

from msgspec import structs

from duebook.book.core.list_names import PALETTE, PERSON
from duebook.book.core.record_store import RecordStore
from duebook.book.core.records import Project, TaskList, new_uid
from duebook.book.core.tables import placeholders, table_of
from duebook.common.caller import TODO_READ, TODO_WRITE, Caller
from duebook.common.errors import Code, Refusal
from duebook.common.repository import Repository, find_repository, folder_of
from duebook.common.text import join_limited, name_key, one_line, quote

UNSAVED = 0
"""The id of a project, and of its first list, before anything is written to it."""
NO_PROJECT = "none"
NAME_LIMIT = 120
ABSOLUTE = r"[/\\~]|file:/|[a-zA-Z]:[/\\]"


class Projects:
    """The projects that exist for a caller.

    With a grant for one project, that is only that one. With the agenda's scopes alone, none.
    """

    def __init__(self, records: RecordStore, caller: Caller, *, writes: bool) -> None:
        self._records = records
        self._caller = caller
        self._writes = writes
        self._has_tasks = caller.may(TODO_READ) or caller.may(TODO_WRITE)
        self._only: Project | None = None
        self.by_id: dict[int, Project] = {}
        self.referred_to: set[int] = set()
        self.named_repository: Repository | None = None
        """The one whose folder was given in place of a project's name."""
        if self._has_tasks:
            self.by_id = {each.id: each for each in records.find(Project, "TRUE ORDER BY id")}
        if self._has_tasks and caller.grant and caller.grant.project_id:
            self._only = self.survivor(self.by_id[caller.grant.project_id])
            self.by_id = {each: self.by_id[each] for each in self.merged_with(self._only.id)}

    def merged_with(self, project_id: int) -> list[int]:
        """The ids of a project and of all that were merged into it."""
        return [each.id for each in self.by_id.values() if self.survivor(each).id == project_id]

    def live(self) -> list[Project]:
        return [project for project in self.by_id.values() if project.merged_into is None]

    def named(self, name: str) -> Project | None:
        key = name_key(name)
        found = next((each for each in self.by_id.values() if name_key(each.name) == key), None)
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
            f"Name one of them{'' if self._caller.grant else otherwise}.",
            projects=names,
        )

    def survivor(self, project: Project) -> Project:
        """The project itself, or the one that it was merged into."""
        while project.merged_into is not None:
            project = self.by_id[project.merged_into]
        return project

    def widened_by_merge(self, source: Project, target: Project) -> list[str]:
        """The tokens, apps and remote that reach one of two projects, and would reach both."""
        ids = self.merged_with(source.id) + self.merged_with(target.id)
        reaches = f"project_id IN ({placeholders(ids)}) AND scopes LIKE '%todo:%' ORDER BY id"
        db = self._records.db
        tokens = db.rows(f"SELECT who FROM tokens WHERE kind = 'token' AND {reaches}", *ids)
        apps = db.rows(f"SELECT app_id FROM apps WHERE {reaches}", *ids)
        names = [f"the token {quote(name)}" for (name,) in tokens]
        if db.rows("SELECT 1 FROM shares WHERE project_id = ? AND NOT is_off", target.id):
            names.append(f"the readers of the git remote of {quote(target.name)}")
        return names + [f"the app {quote(name, 100)}" for (name,) in apps]

    def is_free(self, name: str) -> bool:
        return name_key(name) not in (NO_PROJECT, PERSON, "") and not self.named(name)

    def of_caller(self, asked: str | None) -> Project | None:
        """The project that the call names, else the caller's default, else its repository's."""
        caller = self._caller
        if not self._has_tasks:
            return None
        # Some clients pass `${workspaceFolder}` on as it is.
        default = "" if "${" in (caller.project or "") else one_line(caller.project or "")
        name = (asked and one_line(asked)) or default
        if self._only:
            return self.require(name) if name and name_key(name) != NO_PROJECT else self._only
        if not name:
            return caller.repository and self.of_repository(caller.repository)
        return self.chosen(name, may_create=name_key(name) == name_key(default))

    def worked_in(self) -> int | None:
        """The id of the project that the caller's repository is for, whatever the call names."""
        caller = self._caller
        if caller.repository is None:
            return None
        found = self.named(caller.project) if caller.project else None
        found = found or self._known_as(caller.repository)
        return found and self.survivor(found).id

    def chosen(self, name: str, *, may_create: bool) -> Project | None:
        """The project that a name or a folder means."""
        caller = self._caller
        if name_key(name) == NO_PROJECT:
            return None
        if project := self.named(name):
            return project
        if re.match(rf"{ABSOLUTE}|\.|file:", name):
            # Only the owner may look at this disk, and a relative path needs a local caller.
            may_look = not caller.grant and (not caller.remote or re.match(ABSOLUTE, name))
            if may_look and (repository := find_repository(name)):
                self.named_repository = repository
                return self.of_repository(repository)
            return None if may_look and may_create and _exists(name) else self.require(name)
        if caller.repository and name_key(name) == name_key(caller.repository.names()[0]):
            return self.of_repository(caller.repository)
        if not (may_create and self.is_free(name)):
            return self.require(name)
        check_length(name)
        return Project(UNSAVED, name)

    def save(self, project: Project) -> Project:
        """Store a new project with its built-in list. This is no change that undo would reverse."""
        records = self._records
        project = structs.replace(project, id=records.new_id(Project))
        table_of(Project).insert(records.db, [project])
        table_of(TaskList).insert(records.db, [first_list(records.new_id(TaskList), project.id)])
        self.by_id[project.id] = project
        return project

    def stored_id(self, project: Project) -> int:
        """The id of a project that a token or an app is about to refer to."""
        if project.id == UNSAVED:
            project = self.save(project)
        self.referred_to.add(project.id)
        return project.id

    def drop(self, project: Project) -> None:
        """Take back `save`, within the same transaction."""
        records = self._records
        (builtin,) = records.find(TaskList, "project_id = ?", project.id)
        for record in (builtin, project):
            table_of(type(record)).delete(records.db, [record])
            records.return_id(type(record), record.id)

    def of_repository(self, repository: Repository) -> Project:
        origin, folder = repository.origin, repository.folder
        found = self._known_as(repository)
        if found is None and repository.absent_source:  # as when a drive is unplugged
            for each in self.by_id.values():
                if each.folder == repository.absent_source:
                    return self.survivor(each)
        if found is None:
            names = [one_line(name) for name in repository.names()]
            names.append(f"{names[0]}-{len(self.by_id) + 1}")
            return Project(UNSAVED, next(filter(self.is_free, names)), origin, folder)
        located = structs.replace(
            found, origin=found.origin or origin, folder=found.folder or folder
        )
        if located != found and self._writes:
            found = self.by_id[found.id] = located
            table_of(Project).update(self._records.db, found, ["origin", "folder"])
        return self.survivor(found)

    def lookalikes(self, repository: Repository) -> Iterator[Project]:
        """Those whose origin differs from the repository's in its host alone."""
        host, _, path = (repository.origin or "").partition("/")
        for each in self.by_id.values():
            is_elsewhere = host and each.origin != repository.origin
            if is_elsewhere and (each.origin or "/").partition("/")[2] == path:
                yield each

    def _known_as(self, repository: Repository) -> Project | None:
        return next(self._candidates(repository), None)

    def _candidates(self, repository: Repository) -> Iterator[Project]:
        """By its origin, then by its folder, then by its name."""
        projects = self.by_id.values()
        if repository.origin:
            yield from (each for each in projects if each.origin == repository.origin)
            yield from (
                each for each in self.lookalikes(repository) if _same_host(each, repository)
            )
        without_origin = [each for each in projects if each.origin is None]
        # Some were stored by a client that gave no name for the host.
        for folder in (repository.folder, f":{repository.folder.partition(':')[2]}"):
            yield from (each for each in without_origin if each.folder == folder)
        # One that was made by its name alone, as over HTTP, is the first such repository's.
        short_name = name_key(repository.names()[0])
        for each in without_origin:
            if not each.folder and name_key(each.name) == short_name:
                yield each


def _same_host(*addressed: Project | Repository) -> bool:
    from duebook.common.ssh_hosts import real_host

    return len({real_host((each.origin or "").partition("/")[0]) for each in addressed}) == 1


def check_length(name: str) -> None:
    if len(name) > NAME_LIMIT:
        raise Refusal(Code.TOO_LONG, f"A project's name has at most {NAME_LIMIT} characters.")


def _exists(folder: str) -> bool:
    # Unlike `Path`'s, these two never raise.
    return os.path.isdir(os.path.expanduser(folder_of(folder)))  # noqa: PTH111, PTH112


def first_list(list_id: int, project_id: int) -> TaskList:
    return TaskList(list_id, project_id, "", PALETTE[0], "wip", uid=new_uid())
