"""What a caller sees of the book, and how its names and ids are understood."""

from __future__ import annotations

import re
from functools import cached_property
from typing import TYPE_CHECKING

from duebook.book.core.list_names import BUILTIN, PERSON, answers_to
from duebook.book.core.projects import UNSAVED, Projects, first_list
from duebook.book.core.records import Checklist, Record, Task, TaskList
from duebook.common.caller import AGENDA_READ
from duebook.common.errors import Code, Refusal
from duebook.common.text import join_limited, name_key, quote

if TYPE_CHECKING:
    from duebook.book.core.transaction import Transaction

FINISHED_AFTER = 14 * 24 * 3600 * 1000


def task_number(task_id: str) -> int | None:
    match = re.fullmatch(r"\[?t?([0-9]{1,9})\]?", task_id.strip().lower())
    return int(match[1]) if match else None


class Visibility:
    """In a project: that project's lists, then the person's. In none: the whole book.

    A grant narrows either to its own project, and may leave out the person's lists.
    """

    def __init__(self, tx: Transaction, asked: str | None) -> None:
        self.tx = tx
        self.project = self.projects.of_caller(asked)
        self.created_project = False
        if self.project and self.project.id == UNSAVED and tx.writes:
            self.project = self.projects.save(self.project)
            self.created_project = True
        self.project_id = self.project.id if self.project else None

    @cached_property
    def projects(self) -> Projects:
        return Projects(self.tx)

    @cached_property
    def lists(self) -> dict[int, TaskList]:
        """The visible lists, in order. Their counts are as they were when first read."""
        if self.project_id is None:
            found = self.tx.find(TaskList)
        else:
            found = self.tx.find(TaskList, "project_id = ? OR project_id IS NULL", self.project_id)
        found = [each for each in found if self._is_granted(each.project_id)]
        if self.project_id == UNSAVED:
            found.append(first_list(UNSAVED, UNSAVED))
        found.sort(key=lambda it: (it.project_id != self.project_id, it.project_id or 0, it.id))
        return {each.id: each for each in found}

    @cached_property
    def _by_name(self) -> dict[str, list[TaskList]]:
        index: dict[str, list[TaskList]] = {}
        for each in self.lists.values():
            for key in answers_to(each.name, each.builtin):
                index.setdefault(key, []).append(each)
        return index

    def shows(self, record: Record) -> bool:
        """Whether the caller's grant covers a record, whichever project the caller is in."""
        if self.tx.caller.grant is None:
            return True
        if record.table == "events":
            return self.tx.caller.may(AGENDA_READ)
        return self._is_granted(self.tx.project_of(record))

    def opens(self, checklist: Checklist) -> bool:
        """Whether a session's or a task's checklist is in sight. One in no project always is."""
        return checklist.project_id is None or self._is_granted(checklist.project_id)

    def forget(self) -> None:
        """Read lists and projects again, after a change to one."""
        for name in ("projects", "lists", "_by_name"):
            vars(self).pop(name, None)

    def project_name(self, project_id: int | None) -> str | None:
        if project_id is None:
            return None
        project = self.project if project_id == UNSAVED else self.projects.by_id.get(project_id)
        return project and self.projects.survivor(project).name

    def label(self, task_list: TaskList) -> str:
        return task_list.name or BUILTIN[task_list.builtin or "wip"][self.tx.language]

    def address(self, task_list: TaskList) -> str:
        """The shortest name by which this caller can name a list."""
        label = self.label(task_list)
        if [each.id for each in self._called(label)] == [task_list.id]:
            return label
        return f"{self.project_name(task_list.project_id) or PERSON}/{label}"

    def is_finished(self, task_list: TaskList) -> bool:
        idle = self.tx.now - task_list.touched_at > FINISHED_AFTER
        return idle and not task_list.open_count and not task_list.builtin

    def is_worth_naming(self, task_list: TaskList) -> bool:
        """Replies leave out finished lists, and the empty In progress of other owners."""
        if task_list.builtin == "wip" and task_list.project_id != self.project_id:
            return task_list.open_count > 0
        return not self.is_finished(task_list)

    def default_list(self, project_id: int | None) -> TaskList:
        self._check_may_file(project_id)
        lists = self.lists.values()
        return next(it for it in lists if it.builtin == "wip" and it.project_id == project_id)

    def split_owner(self, name: str) -> tuple[int | None, str]:
        """The owner that an address such as `shop/Blog` names (else the caller's), and the rest."""
        owners = {each.project_id for each in self.lists.values()}
        prefixes = {name_key(self.project_name(owner) or PERSON): owner for owner in owners}
        for slash in reversed(list(re.finditer("/", name[:500]))):
            if (prefix := name_key(name[: slash.start()])) in prefixes:
                return prefixes[prefix], name[slash.end() :].strip()
        self._check_may_file(self.project_id)
        return self.project_id, name

    def find_list(self, name: str) -> TaskList | None:
        if match := re.fullmatch(rf"{TaskList.prefix}([0-9]{{1,9}})", name):
            return self.lists.get(int(match[1]))
        found = self._called(name)
        if not found and "/" in name:
            owner, rest = self.split_owner(name)
            found = [it for it in self._by_name.get(name_key(rest), []) if it.project_id == owner]
        if len(found) > 1:
            names = [self.address(each) for each in found]
            choices = join_limited([quote(name) for name in names])
            raise Refusal(
                Code.LIST_NOT_FOUND,
                f"Several lists have that name: {choices}. Pick one.",
                lists=names,
            )
        return found[0] if found else None

    def require_list(self, name: str, advice: str = "Pick one of them.") -> TaskList:
        if found := self.find_list(name):
            return found
        names = self.list_names()
        finished = sum(map(self.is_finished, self.lists.values()))
        raise Refusal(
            Code.LIST_NOT_FOUND,
            f"No list by that name. Lists that exist: {join_limited([quote(it) for it in names])}"
            f"{f' (and {finished} finished)' if finished else ''}. {advice}",
            lists=names,
        )

    def list_names(self) -> list[str]:
        return [self.address(each) for each in self.lists.values() if self.is_worth_naming(each)]

    def require_task(self, task_id: str) -> Task:
        task = self.tx.get(Task, task_number(task_id))
        if task is None or not (task.list_id in self.lists or self.shows(task)):
            raise Refusal(
                Code.TASK_NOT_FOUND,
                f"No task has the id {quote(task_id, 40)}. Use an id from the list of tasks.",
            )
        if task.list_id not in self.lists:
            project = quote(self.project_name(self.tx.project_of(task)))
            raise Refusal(
                Code.TASK_NOT_FOUND,
                f"{task.public_id} belongs to the project {project}. Name that project for it.",
            )
        return task

    def _is_granted(self, project_id: int | None) -> bool:
        grant = self.tx.caller.grant
        return not grant or (project_id in self.projects.by_id if project_id else grant.personal)

    def _check_may_file(self, project_id: int | None) -> None:
        if project_id is None and not self._is_granted(None):
            names = [project.name for project in self.projects.live()]
            raise Refusal(
                Code.PROJECT_NOT_FOUND,
                "The owner's own lists are not open to you, so name a project. Projects that "
                f"exist: {join_limited([quote(name) for name in names]) or 'none yet'}.",
                projects=names,
            )

    def _called(self, name: str) -> list[TaskList]:
        """The lists that a bare name could mean. The caller's own comes before any other."""
        found = self._by_name.get(name_key(name), [])
        return [each for each in found if each.project_id == self.project_id] or found
