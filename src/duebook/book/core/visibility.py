"""What a caller sees of the book, and how its names and ids are understood."""

import re
from collections.abc import Sequence
from functools import cached_property

from msgspec import structs

from duebook.book.core.derived import CountChanges
from duebook.book.core.list_index import ListIndex
from duebook.book.core.list_names import BUILTIN, PERSON, answers_to
from duebook.book.core.projects import UNSAVED, Projects, first_list
from duebook.book.core.record_store import RecordStore
from duebook.book.core.records import (
    Calendar,
    Checklist,
    ChecklistItem,
    Event,
    Pair,
    Record,
    Session,
    Task,
    TaskList,
)
from duebook.book.core.tables import placeholders
from duebook.common.caller import AGENDA_READ, OWNER, TODO_READ, Caller
from duebook.common.errors import Code, Refusal
from duebook.common.repository import Repository
from duebook.common.text import join_limited, name_key, quote

FINISHED_AFTER = 14 * 24 * 3600 * 1000
UID_START = re.compile(r"\[?([0-9a-f]{7,32})\]?")
IS_SHOWN = "changes.kind <> 'links'"
"""Links are in the history only so that undo takes them along."""
IS_EVENT = "changes.kind = 'events'"
_LAST_OWNER = (
    "(SELECT coalesce(latest.project_id, 0) FROM changes AS latest WHERE {} "
    "ORDER BY latest.revision DESC, latest.sequence DESC LIMIT 1)"
)
_SAME_RECORD = (
    "latest.task_id IS NULL AND latest.kind = changes.kind AND latest.record_id = changes.record_id"
)
_SAME_TASK = "latest.task_id = changes.task_id AND latest.kind <> 'links'"
OWNER_NOW = f"""CASE WHEN changes.task_id IS NULL THEN {_LAST_OWNER.format(_SAME_RECORD)}
    ELSE coalesce(
        (SELECT coalesce(lists.project_id, 0) FROM tasks JOIN lists ON lists.id = tasks.list_id
            WHERE tasks.id = changes.task_id),
        {_LAST_OWNER.format(_SAME_TASK)}
    ) END"""
"""Where the record of a history row is now, or was when it was removed: a project's id, or 0.

A task is looked up itself, since it moves with its list and then has no row to say so.
"""


def task_number(task_id: str) -> int | None:
    match = re.fullmatch(r"\[?t?([0-9]{1,9})\]?", task_id.strip().lower())
    return int(match[1]) if match else None


class Visibility:
    """In a project: that project's lists, then the person's. In none: the whole book.

    A grant narrows either to its own project, and may leave out the person's lists.
    """

    def __init__(
        self,
        records: RecordStore,
        caller: Caller,
        asked: str | None,
        *,
        now: int,
        language: str,
        writes: bool,
    ) -> None:
        self._records = records
        self._caller = caller
        self._now = now
        self._writes = writes
        self.language = language
        """For the names of the built-in lists."""
        self.project = self.projects.of_caller(asked)
        self.named_repository = self.projects.named_repository
        self._created_project = False
        if self.project and self.project.id == UNSAVED and writes:
            self.project = self.projects.save(self.project)
            self._created_project = True
        self.project_id = self.project.id if self.project else None

    def own_repository(self) -> Repository | None:
        """The repository that the caller is in or has named, if the project is that one's."""
        repository = self.named_repository or self._caller.repository
        project = repository and self.project and self.projects.of_repository(repository)
        return repository if project and project.id == self.project_id else None

    def lookalike_notice(self) -> str | None:
        """For a new project that may be a known one, reached through another address."""
        project, repository = self.project, self.named_repository or self._caller.repository
        is_new = self._created_project or self.project_id == UNSAVED
        if not (is_new and project and project.folder and repository) or self._caller.grant:
            return None
        projects = self.projects
        # A folder alone proves nothing, since another repository may have been cloned into it.
        folders = (repository.folder, repository.own_folder)
        same_folder = (each for each in projects.by_id.values() if each.folder in folders)
        alike = dict.fromkeys(same_folder, "was in this folder, under another address")
        alike |= dict.fromkeys(
            projects.lookalikes(repository), "has this repository's path at another host"
        )
        for each, likeness in alike.items():
            other = projects.survivor(each)
            if projects.survivor(projects.by_id.get(project.id, project)) != other:
                return (
                    f"The project {quote(other.name)} {likeness}. "
                    "If they are one, join them here with `duebook projects merge "
                    f"{quote(project.name)} {quote(other.name)}`."
                )
        return None

    def drop_unused_project(self) -> None:
        """A write that changed nothing in a new project does not leave that project behind."""
        is_new = self._created_project
        if self.project and is_new and self.project.id not in self.projects.referred_to:
            self.projects.drop(self.project)

    @cached_property
    def projects(self) -> Projects:
        return Projects(self._records, self._caller, writes=self._writes)

    @cached_property
    def lists(self) -> ListIndex:
        """The visible lists by id, in the order in which they are shown."""
        if self.project_id is None:
            found = self._records.find(TaskList)
        else:
            here = "project_id = ? OR project_id IS NULL"
            found = self._records.find(TaskList, here, self.project_id)
        found = [each for each in found if self._is_in_view(each.project_id)]
        if self.project_id == UNSAVED:
            found.append(first_list(UNSAVED, UNSAVED))
        return ListIndex(found, first=self.project_id)

    @cached_property
    def _owners_by_name(self) -> dict[str, int | None]:
        owners = self.lists.owners()
        return {name_key(self.project_name(owner) or PERSON): owner for owner in owners}

    def list_if_read(self, list_id: int) -> TaskList | None:
        """A visible list, if that takes no query."""
        return self.lists.get(list_id) if "lists" in vars(self) else None

    def forget(self) -> None:
        """Read lists and projects again, after a change that `note_lists` was not told of."""
        for name in ("projects", "lists", "_owners_by_name"):
            vars(self).pop(name, None)

    def note_lists(self, pairs: Sequence[Pair]) -> None:
        """Keep the lists that were already read in step with these, once their rows are written."""
        if "lists" not in vars(self):
            return
        # Read back, since a record that was passed to `save` may have outdated counts.
        saved = self._records.among(TaskList, [new.id for _, new in pairs if new])
        owners = {each.project_id for pair in pairs for each in pair if each}
        had_lists = owners & self.lists.owners()
        for old, new in pairs:
            self.lists.discard((old or new).id)
        for each in saved:
            if self._is_in_view(each.project_id):
                self.lists.add(each)
        if had_lists != owners & self.lists.owners():
            vars(self).pop("_owners_by_name", None)

    def pretend_lists(self, lists: Sequence[TaskList]) -> None:
        """For a dry run: show lists that are not written."""
        for each in lists:
            self.lists.discard(each.id)
            self.lists.add(each)
        vars(self).pop("_owners_by_name", None)

    def add_to_counts(self, changes: CountChanges) -> None:
        """Keep the lists that were already read in step with a write to their tasks."""
        if "lists" not in vars(self):
            return
        for list_id, change in changes.items():
            if old := self.lists.get(list_id):
                counted = structs.replace(
                    old,
                    open_count=old.open_count + change["open"],
                    done_count=old.done_count + change["done"],
                    archived_count=old.archived_count + change["archived"],
                    touched_at=self._now,
                )
                self.lists.recount(counted)

    def shows(self, record: Record) -> bool:
        """Whether the caller's grant covers a record, whichever project the caller is in."""
        if self._caller.grant is None:
            return True
        if isinstance(record, Calendar):
            return False
        if isinstance(record, Event):
            return self._caller.may(AGENDA_READ)
        if isinstance(record, ChecklistItem):
            checklist = self._records.get(Checklist, record.checklist_id)
            return checklist is not None and self.shows(checklist)
        if isinstance(record, Checklist) and not self.opens(record):
            return False
        return self.is_granted(self._records.project_of(record))

    def opens(self, checklist: Checklist) -> bool:
        """Whether a checklist is visible to its own session, or on its task.

        It leaves with its task, except for the token whose agent is working from it.
        """
        grant = self._caller.grant
        if grant is None:
            return True
        if not self.is_granted(checklist.project_id):
            # Tokens for all projects write checklists in none, and hand them on to each other.
            is_shared = checklist.project_id is None and grant.project_id is None
            if not is_shared or self._was_the_owners(checklist):
                return False
        task = self._records.get(Task, checklist.task_id)
        if task is None or self.shows(task):
            return True
        session = self._records.get(Session, checklist.session_id)
        return session is not None and session.who == self._caller.who

    def granted_owners(self) -> list[int]:
        """The ids of the projects whose tasks a grant may read, and 0 for the person's."""
        if not self._caller.may(TODO_READ):
            return []
        return [*self.projects.by_id, 0] if self.is_granted(None) else list(self.projects.by_id)

    def granted_changes(self) -> tuple[str, list[int]]:
        """The SQL condition for the history rows that the caller's grant lets it read.

        The record must have been inside the grant then, and must be now. `PastWords` says which
        of a row's values are shown.
        """
        if self._caller.grant is None:
            return IS_SHOWN, []
        ids = self.granted_owners() or [-1]
        among = f"IN ({placeholders(ids)})"
        then_and_now = f"coalesce(changes.project_id, 0) {among} AND {OWNER_NOW} {among}"
        events = "TRUE" if self._caller.may(AGENDA_READ) else "FALSE"
        is_granted = f"CASE WHEN {IS_EVENT} THEN {events} ELSE {then_and_now} END"
        return f"({IS_SHOWN} AND changes.kind <> 'calendars' AND {is_granted})", [*ids, *ids]

    def changes_here(self) -> tuple[str, list[int]]:
        """As `granted_changes`, and only those of the caller's project and of the person."""
        granted, values = self.granted_changes()
        if self.project_id is None:
            return granted, values
        ids = self.projects.merged_with(self.project_id)
        here = f"(changes.project_id IS NULL OR changes.project_id IN ({placeholders(ids)}))"
        return f"{granted} AND {here}", [*values, *ids]

    def project_name(self, project_id: int | None) -> str | None:
        if project_id is None:
            return None
        project = self.project if project_id == UNSAVED else self.projects.by_id.get(project_id)
        return project and self.projects.survivor(project).name

    def label(self, task_list: TaskList) -> str:
        """A list's name, without its project."""
        return task_list.name or BUILTIN[task_list.builtin or "wip"][self.language]

    def address(self, task_list: TaskList) -> str:
        """The shortest name by which this caller can name a list."""
        label = self.label(task_list)
        if self.lists.meant_by(label) == {task_list.id}:
            return label
        return f"{self.project_name(task_list.project_id) or PERSON}/{label}"

    def heading(self, task_list: TaskList, address: str) -> str:
        """A list's name in a listing: with its project, unless that is the caller's own."""
        if task_list.project_id in (None, self.project_id):
            return address
        return f"{self.project_name(task_list.project_id)}/{self.label(task_list)}"

    def is_finished(self, task_list: TaskList) -> bool:
        is_idle = self._now - task_list.touched_at > FINISHED_AFTER
        return is_idle and not task_list.open_count and not task_list.builtin

    def is_worth_naming(self, task_list: TaskList) -> bool:
        """Replies leave out finished lists, and the empty In progress of other owners."""
        if task_list.builtin == "wip" and task_list.project_id != self.project_id:
            return task_list.open_count > 0
        return not self.is_finished(task_list)

    def default_list(self, project_id: int | None) -> TaskList:
        self._check_may_file(project_id)
        return self.lists.builtin("wip", project_id)

    def lists_called(self, name: str, project_id: int | None) -> list[TaskList]:
        """The lists of one owner that answer to a name, even outside the caller's project."""
        if self._is_in_view(project_id):
            return self.lists.called(name, project_id)
        owned = self._records.find(TaskList, "coalesce(project_id, 0) = ?", project_id or 0)
        return [each for each in owned if name_key(name) in answers_to(each.name, each.builtin)]

    def split_owner(self, name: str) -> tuple[int | None, str]:
        """The owner that an address such as `shop/Blog` names (else the caller's), and the rest."""
        prefixes = self._owners_by_name
        for slash in reversed(list(re.finditer("/", name[:500]))):
            if (prefix := name_key(name[: slash.start()])) in prefixes:
                return prefixes[prefix], name[slash.end() :].strip()
        self._check_may_file(self.project_id)
        return self.project_id, name

    def find_list(self, name: str) -> TaskList | None:
        if match := re.fullmatch(rf"{TaskList.prefix}([0-9]{{1,9}})", name):
            return self.lists.get(int(match[1]))
        found = self._lists_named(name)
        if not found and "/" in name:
            owner, rest = self.split_owner(name)
            found = self.lists.called(rest, owner)
        if len(found) > 1:
            names = [self.address(each) for each in found]
            raise Refusal(
                Code.LIST_NOT_FOUND,
                f"Several lists have that name: {_quoted(names)}. Pick one.",
                lists=names,
            )
        return found[0] if found else None

    def require_list(self, name: str, advice: str = "Pick one of them.") -> TaskList:
        if found := self.find_list(name):
            return found
        names = self.list_names()
        finished = sum(map(self.is_finished, self.lists.values()))
        unnamed = f" (and {finished} finished)" if finished else ""
        raise Refusal(
            Code.LIST_NOT_FOUND,
            f"No list by that name. Lists that exist: {_quoted(names)}{unnamed}. {advice}",
            lists=names,
        )

    def list_names(self) -> list[str]:
        return [self.address(each) for each in self.lists.values() if self.is_worth_naming(each)]

    def number_of(self, task_id: str) -> int | None:
        """The number that an id, or the start of a uid, stands for. None if it fits several."""
        found = self._with_uid_start(task_id)
        if not found:
            return task_number(task_id)
        return found[0].id if len(found) == 1 else None

    def _with_uid_start(self, task_id: str) -> list[Task]:
        """The tasks in view whose uid begins so, or else those of other projects."""
        if not (match := UID_START.fullmatch(task_id.strip().lower())):
            return []
        found = self._records.find(Task, "uid >= ? AND uid < ?", match[1], f"{match[1]}g")
        in_view = [task for task in found if task.list_id in self.lists]
        return in_view or [task for task in found if self.shows(task)]

    def require_task(self, task_id: str) -> Task:
        found = self._with_uid_start(task_id)
        if len(found) > 1:
            ids = sorted(task.public_id for task in found)
            raise Refusal(
                Code.TASK_NOT_FOUND,
                f"Several tasks have a uid that begins with {quote(task_id, 40)}: "
                f"{join_limited(ids, 10)}. Give one of those ids, or more of the uid.",
            )
        task = found[0] if found else self._records.get(Task, task_number(task_id))
        if task is None or not (task.list_id in self.lists or self.shows(task)):
            raise Refusal(
                Code.TASK_NOT_FOUND,
                f"No task has the id {quote(task_id, 40)}. {self._renumbered(task_id)}"
                "Use an id from the list of tasks.",
            )
        if task.list_id not in self.lists:
            project = self.project_name(self._records.project_of(task))
            raise Refusal(
                Code.TASK_NOT_FOUND,
                f"{self._renumbered(task_id)}{task.public_id} belongs to the project "
                f"{quote(project)}. Name that project for it.",
                project=project,
            )
        return task

    def _renumbered(self, task_id: str) -> str:
        """The id may come from a teammate's note or commit, and mean a task in view."""
        number = task_number(task_id)
        found = self._records.find(Task, "filed_as = ?", number) if number else []
        ids = [task.public_id for task in found if task.list_id in self.lists]
        return f"What is t{number} elsewhere is {join_limited(ids, 5)} here. " if ids else ""

    def is_granted(self, project_id: int | None) -> bool:
        """Whether the caller's grant covers a project or, for None, the person's lists."""
        grant = self._caller.grant
        if grant is None:
            return True
        return project_id in self.projects.by_id if project_id else grant.personal

    def _was_the_owners(self, checklist: Checklist) -> bool:
        rows = self._records.db.rows(
            "SELECT 1 FROM changes JOIN revisions ON revisions.id = revision "
            "WHERE task_id IS NULL AND kind = ? AND record_id = ? AND who = ? "
            "AND action IN ('began', 'copied', 'took over') LIMIT 1",
            *(Checklist.table, checklist.id, OWNER),
        )
        return bool(rows)

    def _is_in_view(self, project_id: int | None) -> bool:
        """Whether an owner's lists are among `lists`."""
        is_here = self.project_id is None or project_id in (None, self.project_id)
        return is_here and self.is_granted(project_id)

    def _check_may_file(self, project_id: int | None) -> None:
        if project_id is None and not self.is_granted(None):
            names = [project.name for project in self.projects.live()]
            raise Refusal(
                Code.PROJECT_NOT_FOUND,
                "The owner's own lists are not open to you, so name a project. Projects that "
                f"exist: {_quoted(names) or 'none yet'}.",
                projects=names,
            )

    def _lists_named(self, name: str) -> list[TaskList]:
        found = (self.lists[list_id] for list_id in self.lists.meant_by(name))
        return sorted(found, key=lambda each: (each.project_id or 0, each.id))


def _quoted(names: list[str]) -> str:
    return join_limited([quote(name) for name in names])
