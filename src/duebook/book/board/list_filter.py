"""The filter of a list's view, and the tags and assignees that it can name."""

from msgspec import Struct, field

from duebook.book.core.command import Command, Result, needs
from duebook.book.core.tables import placeholders
from duebook.book.core.transaction import Transaction
from duebook.book.core.visibility import task_number
from duebook.book.tasks.filters import narrowing
from duebook.book.tasks.state import Sql, State, States, joined
from duebook.common.caller import TODO_READ
from duebook.common.errors import Code, Refusal
from duebook.common.text import name_key


class ListFilter(Struct, frozen=True):
    tags: list[str] = []
    state: State | None = None
    assignee: str | None = None
    first: str | None = None
    """Only this task, and those that were added after it."""

    def condition(self, tx: Transaction, states: States, list_id: int) -> Sql:
        """A name that no task has matches nothing, since an open view outlives its last task."""
        try:
            parts = [narrowing(tx, self.tags, self.assignee).condition]
        except Refusal as refusal:
            if refusal.code != Code.NO_SUCH_LABEL:
                raise
            return Sql("FALSE")
        if self.state:
            parts.append(states.where(self.state, list_id))
        if self.first:
            parts.append(Sql("id >= ?", (task_number(self.first) or 0,)))
        return joined(" AND ", parts)


class Labels(Result):
    tags: list[str]
    assignees: list[str]


class ListLabels(Command[Labels]):
    """The tags and assignees of the tasks outside the archive, in one list or in all."""

    access = needs(TODO_READ)

    list_name: str | None = field(name="list", default=None)

    def apply(self, tx: Transaction) -> Labels:
        visible = tx.visible
        lists = [visible.require_list(self.list_name).id] if self.list_name else list(visible.lists)
        in_view = f"NOT archived AND list_id IN ({placeholders(lists)})"
        tags = tx.db.rows(
            f"SELECT DISTINCT tag FROM task_tags JOIN tasks ON id = task_id WHERE {in_view}", *lists
        )
        assignees = tx.db.rows(
            f"SELECT min(assignee) FROM tasks WHERE assignee_key <> '' AND {in_view} "
            "GROUP BY assignee_key",
            *lists,
        )
        return Labels(_distinct([tag for (tag,) in tags]), _distinct([row[0] for row in assignees]))


def _distinct(names: list[str]) -> list[str]:
    by_key = {name_key(name): name for name in sorted(names)}
    return [by_key[key] for key in sorted(by_key)]
