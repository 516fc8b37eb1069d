"""Finding a replaced book's project in the restored one, for the grants that name it."""

from msgspec import json, structs

from duebook.book.core.projects import UNSAVED
from duebook.book.core.records import Project
from duebook.book.core.transaction import Transaction
from duebook.common.text import name_key

FormerNames = set[tuple[int, str]]
"""Each project's id, with each name that it has given up."""


def former_names(tx: Transaction) -> FormerNames:
    query = 'SELECT record_id, "old" FROM changes WHERE task_id IS NULL AND kind = ?'
    changes = [
        (number, json.decode(old or "{}")) for number, old in tx.db.rows(query, Project.table)
    ]
    return {(number, name_key(old["name"])) for number, old in changes if "name" in old}


class ProjectMatching:
    """The transaction is on the restored book. The rest is of the replaced one."""

    def __init__(self, tx: Transaction, replaced: list[Project], names: FormerNames | None) -> None:
        self._projects = tx.visible.projects
        self._replaced = {project.id: project for project in replaced}
        self._replaced_names = names
        self._restored_names = former_names(tx)
        self._made: set[int] = set()

    def granted(self, number: int) -> Project | None:
        """The project, made if need be. None if its grant would, or might, reach another."""
        projects, granted = self._projects, self._replaced[number]
        same = [each for each in projects.by_id.values() if self._is_same(each, granted)]
        if not same:
            if not projects.is_free(granted.name):
                return None
            made = projects.save(structs.replace(granted, id=UNSAVED, merged_into=None))
            self._made.add(made.id)
            return made
        found = max(
            same, key=lambda each: (each.origin == granted.origin, each.folder == granted.folder)
        )
        survivor = self._survivor(granted)
        reached = [each for each in self._replaced.values() if self._survivor(each) == survivor]
        for merged in projects.merged_with(projects.survivor(found).id):
            if not any(self._is_same(projects.by_id[merged], each) for each in reached):
                return None
        return found

    def _is_same(self, restored: Project, replaced: Project) -> bool:
        """By the origin, else by the folder, else by a name that can have meant no other."""
        if restored.origin and replaced.origin:
            return restored.origin == replaced.origin
        if restored.folder and replaced.folder:
            return restored.folder == replaced.folder
        if restored.name != replaced.name:
            return False
        if restored.id == replaced.id or restored.id in self._made:
            return True
        if self._replaced_names is None:
            return False
        was_anothers = _was_anothers(replaced, self._replaced_names)
        return not (was_anothers or _was_anothers(restored, self._restored_names))

    def _survivor(self, project: Project) -> Project:
        while project.merged_into is not None:
            project = self._replaced[project.merged_into]
        return project


def _was_anothers(project: Project, names: FormerNames) -> bool:
    key = name_key(project.name)
    return any(name == key and number != project.id for number, name in names)
