"""Listing, renaming and merging projects."""

from msgspec import Struct

from duebook.book.core.command import Command, Result, Write, needs
from duebook.book.core.list_names import answers_to
from duebook.book.core.projects import check_length
from duebook.book.core.records import Checklist, Decision, Task, TaskList
from duebook.book.core.transaction import Transaction
from duebook.book.tasks.ordering import move_all
from duebook.common.caller import TODO_READ
from duebook.common.errors import Code, Refusal
from duebook.common.text import name_key, one_line, quote


class ProjectInfo(Struct):
    name: str
    origin: str | None
    folder: str | None
    open: int
    done: int
    current: bool


class ProjectList(Result):
    projects: list[ProjectInfo]


class ListProjects(Command[ProjectList]):
    access = needs(TODO_READ)

    def apply(self, tx: Transaction) -> ProjectList:
        rows = tx.db.rows(
            "SELECT project_id, sum(open_count), sum(done_count) FROM lists GROUP BY project_id"
        )
        counts = {row[0]: (int(row[1]), int(row[2])) for row in rows}
        shown: list[ProjectInfo] = []
        for project in tx.visible.projects.live():
            folder = None if tx.caller.grant else project.folder  # only the owner sees paths
            is_current = project.id == tx.visible.project_id
            shown.append(
                ProjectInfo(project.name, project.origin, folder, *counts[project.id], is_current)
            )
        return ProjectList(shown)


class RenameProject(Write[Result]):
    name: str
    new_name: str

    def apply(self, tx: Transaction) -> Result:
        projects = tx.visible.projects
        project, name = projects.require(self.name), one_line(self.new_name)
        check_length(name)
        if name_key(name) != name_key(project.name) and not projects.is_free(name):
            raise Refusal(Code.NAME_TAKEN, f"The name {quote(name)} is not free. Pick another.")
        tx.update("renamed", project, name=name)
        return Result()


class MergeProjects(Write[Result]):
    """Make two projects one, as after a repository has moved to another address."""

    name: str
    into: str
    widen: list[str] = []
    """The tokens and apps that may see both projects, as the refusal's `grants` names them."""

    def apply(self, tx: Transaction) -> Result:
        source, target = map(tx.visible.projects.require, (self.name, self.into))
        if source == target:
            raise Refusal(
                Code.NO_CHANGE, f"Both names mean {quote(source.name)}. Name two projects."
            )
        widened = tx.visible.projects.widened_by_merge(source, target)
        if not set(widened) <= set(self.widen):
            raise Refusal(
                Code.WIDENS_GRANT,
                f"Merging would open all of {quote(source.name)} and {quote(target.name)}, with "
                f"their history, to {', '.join(widened)}.",
                grants=widened,
            )
        existing = tx.find(TaskList, "project_id = ?", target.id)
        for each in tx.find(TaskList, "project_id = ? ORDER BY id", source.id):
            names = answers_to(each.name, each.builtin)
            twins = [twin for twin in existing if names & answers_to(twin.name, twin.builtin)]
            if twins:
                _merge_lists(tx, each, twins[0])
            else:
                tx.update("moved", each, project_id=target.id)
        has_items = "EXISTS (SELECT 1 FROM items WHERE checklist_id = checklists.id)"
        for checklist in tx.find(Checklist, f"project_id = ? AND {has_items}", source.id):
            tx.update("moved", checklist, project_id=target.id)
        for decision in tx.find(Decision, "project_id = ?", source.id):
            tx.update("moved", decision, project_id=target.id)
        tx.update("merged", source, merged_into=target.id)
        return Result()


def _merge_lists(tx: Transaction, source: TaskList, target: TaskList) -> None:
    """If either has its steps in order, or review, so has the result: no work may get past."""
    rules = {name: True for name in ("steps_in_order", "review") if getattr(source, name)}
    target = tx.update("edited", target, **rules)
    move_all(tx, tx.find(Task, "list_id = ? ORDER BY position", source.id), target)
    tx.delete("removed", [source])
